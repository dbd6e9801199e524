#!/bin/sh
# SPDX-License-Identifier: MIT
# Usage: interface.sh host|guest
# Prints what programs may rely on, a sorted line for each item. It leaves files
# in the current directory.
set -eu

build=$(realpath "$(dirname "$0")/../../build")

ask_clang() {
	clang-22 -I"$build/include" -I/usr/include/libdrm "$@"
}

fields() {
	ask_clang -fsyntax-only -Xclang -fdump-record-layouts-complete headers.c |
		awk -F ' [|] ' '
		$2 ~ /^(struct|union) / { name = $2 }
		name ~ / (drm_tycho|gpu)_[a-z_]*$/ && $2 ~ /^  [^ ]/ && $2 !~ / (pad|reserved)$/ {
			print name, "at", $1 + 0 ":", substr($2, 3)
		}'
}

functions() {
	ask_clang -fsyntax-only -Xclang -ast-dump=json headers.c |
		jq -r '.inner[] | select(.kind == "FunctionDecl" and (.name | startswith("gpu_"))) |
			"function \(.name): \(.type.qualType)"'
	nm -D --defined-only "$build/lib/libgpu.so.0" | awk '$2 == "T" { print "symbol", $3 }'
}

constants() {
	{
		cat headers.c
		echo 'int main(void) {'
		cat "$build"/include/gpu*.h "$build/include/tycho_drm.h" |
			sed -nE 's/^(#define |\t)((DRM_TYCHO|GPU)_[A-Z_0-9]+)(,| [^"]).*/\2/p' |
			sed 's/.*/__builtin_printf("constant & %lld\\n", (long long)&);/'
		echo '}'
	} >constants.c
	ask_clang constants.c -o constants
	./constants
}

options() {
	for command in 'cc --object' $(tycho --help | sed -n 's/^  \([a-z]*\) .*/\1/p'); do
		# shellcheck disable=SC2086 # one command has two words
		tycho $command --help | grep -oE '(^ +|, )--?[a-zA-Z][a-zA-Z_-]*' |
			sed "s/^[ ,]*/option $command /"
	done
}

# keys NAME FILE
keys() {
	jq -r --arg name "$1" 'paths | select(last | type == "string") |
		"key \($name) \(map(strings // "[]") | join("."))"' "$2"
}

on_host() {
	printf '#include <%s>\n' gpu.h gpu_graphics.h gpu_object.h gpu_profile.h \
		tycho_drm.h >headers.c
	fields
	functions
	constants
	options
	tycho occupancy --chip gk110 --threads 256 --regs 32 --json >occupancy.json
	keys occupancy occupancy.json
}

on_guest() {
	tycho info --json >info.json
	tycho top --json --delay-ms 10 >top.json
	tycho latency -q -l 20 --json=latency.json >/dev/null
	tycho prof -q --json=prof.json -- "$build/share/tycho/examples/saxpy" >/dev/null
	for command in info top latency prof; do
		keys $command $command.json
	done
}

"on_$1" >interface
LC_ALL=C sort -u interface
