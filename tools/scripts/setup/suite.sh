#!/bin/sh
# SPDX-License-Identifier: MIT
# Usage: suite.sh CACHE NAME SUITE PACKAGE...
# Unpacks packages of a later Debian, such as trixie-backports, with all that
# they depend on into CACHE/NAME, unless that is there already. Its programs run
# from there, with its own libraries. Nothing is installed, and no privilege is
# needed.
set -eu

# shellcheck source=mirror.sh
. "$(dirname "$0")/mirror.sh"

# Puts a script in a program's place, which runs it through the suite's loader.
wrap() {
	mv "root$1" "root$1.elf"
	cat >"root$1" <<-END
		#!/bin/sh
		self=\$(realpath "\$0")
		libraries=\${self%'$1'}/usr/lib/x86_64-linux-gnu
		exec "\$libraries/ld-linux-x86-64.so.2" --library-path "\$libraries" \\
		--argv0 "\$0" "\$self.elf" "\$@"
	END
	chmod +x "root$1"
}

unpack() {
	for package in archives/*.deb; do
		dpkg-deb -x "$package" root
	done
	find root/usr -type f -perm -u+x ! -name '*.so*' | while read -r file; do
		if readelf -l "$file" 2>/dev/null | grep -q INTERP; then
			wrap "${file#root}"
		fi
	done
}

begin_unpacking "$1" "$2"
suite=$3
shift 3
echo "Unpacking $* of $suite into $result"
use_suites "${suite%-backports}" "$suite"
private_apt_get install -y --download-only --no-install-recommends -t "$suite" "$@"
unpack
finish_unpacking root
