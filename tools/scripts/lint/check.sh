#!/bin/sh
# SPDX-License-Identifier: MIT
# Usage: check.sh CHECK FILE...
# Runs one check, and prints its output in one piece if it fails.
set -u

cache=${TYCHO_CACHE:-build/cache}
database=build/obj/compile_commands.json
newline='
'

# What checkpatch is not to report. clang-format decides the layout, and cannot
# always please it.
layout=OPEN_ENDED_LINE,PARENTHESIS_ALIGNMENT
# Outside kernel/ also: more layout, for it does not know our types;
outside_kernel=SPACING,BRACKET_SPACE,LINE_SPACING,TRAILING_STATEMENTS
# advice to use what only the kernel has, and to avoid volatile;
outside_kernel=$outside_kernel,PREFER_DEFINED_ATTRIBUTE_MACRO,PREFER_FALLTHROUGH
outside_kernel=$outside_kernel,STRCPY,STRNCPY,ARRAY_SIZE,SSCANF_TO_KSTRTO
outside_kernel=$outside_kernel,CONST_STRUCT,VOLATILE
# and misfires: on help texts, on a word that is also the function's name, on
# "struct section section" and on the macros that expand a table.
outside_kernel=$outside_kernel,SPLIT_STRING,EMBEDDED_FUNCTION_NAME,REPEATED_WORD
outside_kernel=$outside_kernel,MACRO_ARG_UNUSED,COMPLEX_MACRO

# What exceptions.txt lists for a file, each word followed by a comma.
exceptions() {
	awk -v file="$1" 'NF && index(file, $1) == 1 {
		for (i = 2; i <= NF; i++) printf "%s,", $i
	}' "$(dirname "$0")/exceptions.txt"
}

# applies CHECK FILE
applies() {
	! exceptions "$2" | grep -qw "$1"
}

tidy() {
	clang-tidy-22 --quiet --extra-arg=-fno-caret-diagnostics "$@"
}

checkpatch() {
	# Its SPDX check needs a kernel tree; check_licence stands in.
	perl "$cache/scripts/scripts/checkpatch.pl" --no-tree --terse --quiet \
		--show-types --no-summary --ignore SPDX_LICENSE_TAG "$@"
}

check_checkpatch() {
	result=0
	for file; do
		applies checkpatch "$file" || continue
		case $file in
		kernel/*) checkpatch --strict --ignore "$layout,$(exceptions "$file")" -f "$file" ;;
		*) checkpatch --ignore "$outside_kernel,$(exceptions "$file")" -f "$file" ;;
		esac || result=1
	done
	return $result
}

check_layers() {
	awk -f "$(dirname "$0")/layers.awk" "$(dirname "$0")/layers.txt" "$@"
}

# The files of the tree that a page of the manual names have to exist.
# shellcheck disable=SC2016 # the backquotes are the manual's
check_paths() {
	! grep -HnoE '(^|[ `(])(Documentation|firmware|kernel|libgpu|tests|tools|uapi)/[a-z0-9_/-]*(\.(c|cl|config|cu|h|rst|sh|txt))?[`)]' "$@" |
		while IFS=: read -r file line path; do
			path=$(echo "$path" | tr -d ' `()')
			[ -e "$path" ] || echo "$file:$line: there is no $path"
		done | grep .
}

check_licence() {
	result=0
	for file; do
		case $file in
		kernel/* | Kbuild) licence='GPL-2.0 OR MIT' ;;
		*) licence='.*MIT' ;;
		esac
		head -n 2 "$file" | grep -q "SPDX-License-Identifier: $licence" || {
			echo "$file:1: no SPDX line for ${licence#.\*}"
			result=1
		}
	done
	return $result
}

# Of a compiler's command line, the flags that say what a file means.
meaningful_flags() {
	while [ $# -gt 0 ]; do
		case $1 in
		-include | -isystem) printf '%s\n' "$1" "$2" ;;
		-mno-stv) ;; # Only GCC has it.
		-[IDUm]* | -std=* | -isystem* | -ffreestanding) printf '%s\n' "$1" ;;
		esac
		shift
	done
}

# Enters the directory where a file is compiled, and sets flags to a line for
# each. Where Meson does not compile it, a compile_flags.txt in or above its
# directory has them.
enter_build_of() {
	command=$(jq -r --arg file "../../$1" \
		'first(.[] | select(.file == $file)).command' "$database")
	if [ -n "$command" ]; then
		flags=$(eval "meaningful_flags $command")
		cd build/obj || return
		return 0
	fi
	directory=$1
	while [ "$directory" != . ]; do
		directory=$(dirname "$directory")
		if [ -f "$directory/compile_flags.txt" ]; then
			flags=$(cat "$directory/compile_flags.txt")
			cd "$directory" || return
			return 0
		fi
	done
	echo "$1: not compiled by Meson, and there is no compile_flags.txt"
	return 1
}

check_tidy() (
	applies tidy "$1" || exit 0
	file=$PWD/$1
	enter_build_of "$1" || exit
	IFS=$newline
	# shellcheck disable=SC2086 # a list of lines
	tidy "$file" -- $flags
)

sparse_file() (
	applies sparse "$1" || exit 0
	file=$PWD/$1
	enter_build_of "$1" || exit
	IFS=$newline
	# The firmware is 32-bit and has only the compiler's own headers.
	flags=$(echo "$flags" | sed "s|^--target=.*|-m32\\n-U__i386__|
		s|^-isystem\\(.\\)|-I\\1|
		s|^-ffreestanding|-U__STDC_HOSTED__\\n-nostdinc\\n-I$(gcc -print-file-name=include)|")
	# shellcheck disable=SC2086 # a list of lines
	sparse -Wsparse-error -Wno-unknown-attribute -Wno-vla \
		-Wno-declaration-after-statement -Wno-universal-initializer \
		-Wno-memcpy-max-count -D__STDC_NO_VLA__ '-D__builtin_cpu_supports(x)=0' $flags "$file"
)

check_sparse() {
	result=0
	for file; do
		sparse_file "$file" || result=1
	done
	return $result
}

check_kbuild() {
	tools/scripts/setup/module.sh "$cache/guest" build/lint -s W=1 KCFLAGS=-Werror \
		C=2 CF=-Wsparse-error
}

# With the definitions that Kbuild used for the file in check_kbuild.
check_kernel_tidy() {
	applies tidy "$1" || return 0
	file=$1
	command=build/lint/$(dirname "$file")/.$(basename "$file" .c).o.cmd
	[ -f "$command" ] || {
		echo "$file: not compiled by Kbuild"
		return 1
	}
	eval "set -- $(head -n 1 "$command" | grep -o -- ' -D[^ ]*' | tr -d '\n')"
	generated=$cache/guest/headers
	for common in "$cache"/guest/usr/src/*-common; do
		for suffix in '' /uapi; do
			set -- "$@" -isystem "$common/arch/x86/include$suffix" \
				-isystem "$generated/arch/x86/include/generated$suffix" \
				-isystem "$common/include$suffix"
		done
		set -- "$@" -isystem "$common/include/uapi/drm"
	done
	# The two checks left out trip over Linux's own macros.
	tidy --checks=-bugprone-casting-through-void,-bugprone-sizeof-expression \
		"$file" -- "$@" -std=gnu11 -nostdinc -fshort-wchar -O2 -w \
		-isystem "$generated/include" -isystem "$generated/include/generated/uapi" \
		-include linux/kconfig.h -include linux/compiler_types.h \
		-Ikernel -Iuapi -Iuapi/hw -Ifirmware/interface
}
run_check() {
	check=$1
	shift
	case $check in
	checkpatch) check_checkpatch "$@" ;;
	flake8) flake8 --max-line-length 100 "$@" ;;
	format) clang-format-22 --dry-run --Werror "$@" ;;
	kbuild) check_kbuild ;;
	kernel-tidy) check_kernel_tidy "$@" ;;
	layers) check_layers "$@" ;;
	mypy) mypy --strict --cache-dir build/mypy "$@" ;;
	paths) check_paths "$@" ;;
	licence) check_licence "$@" ;;
	shellcheck) shellcheck --format=gcc "$@" ;;
	sparse) check_sparse "$@" ;;
	tidy) check_tidy "$@" ;;
	*) return 1 ;;
	esac
}

output=$(run_check "$@" 2>&1) || {
	printf -- '--- %s\n%s\n' "$1" "$output" | grep -Ev 'warnings? generated\.$|: note: (Assuming|Taking|Loop|Left side)' >&2
	exit 1
}
