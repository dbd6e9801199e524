#!/bin/sh
# SPDX-License-Identifier: MIT
# Usage: install.sh DIRECTORY
# From the top of a built tree, installs the programs and the guest. They find
# one another by relative paths, so DIRECTORY can be moved afterwards.
set -eu

tycho=build/bin/tycho
version=$($tycho --version | cut -d ' ' -f 2)

# manual_page COMMAND SUMMARY: from its --help, so that the two cannot differ.
manual_page() {
	page=$(echo "$1" | tr ' ' -)
	PATH=$PWD/build/bin:$PATH help2man --no-info --version-string="$version" \
		--source="Tycho $version" --name="$2" "$1" |
		sed "s/^\.TH [^\"]*\"/.TH $(echo "$page" | tr '[:lower:]' '[:upper:]') \"/
			/^\.SH NAME/ { n; s/^.* \\\\- /$page \\\\- /; }" \
			>"$destination/share/man/man1/$page.1"
}

install_manual() {
	mkdir -p "$destination/share/man/man1"
	manual_page tycho 'an open GPU, its emulator and its tools'
	$tycho --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]\)/\1/p' |
		while read -r name summary; do
			manual_page "tycho $name" "$summary"
		done
}

install_dkms() {
	source=$destination/src/tycho-$version
	rm -rf "$source"
	mkdir -p "$source/firmware"
	cp -r Kbuild kernel uapi "$source"
	cp -r firmware/interface "$source/firmware"
	sed "s/@VERSION@/$version/" tools/scripts/setup/dkms.conf >"$source/dkms.conf"
}

umask 022
mkdir -p "$1"
destination=$(realpath "$1")
meson install -C build/obj --destdir "$destination" --no-rebuild --quiet
install -Dm644 -t "$destination/share/tycho/vm" \
	build/share/tycho/vm/vmlinux build/share/tycho/vm/initramfs
install -Dm644 -t "$destination/share/tycho/vm/modules" build/share/tycho/vm/modules/*.ko
install -t "$destination/share/tycho/vm" build/share/tycho/vm/busybox
[ ! -f build/share/tycho/vm/vkcube ] ||
	install -t "$destination/share/tycho/vm" build/share/tycho/vm/vkcube
install -Dm644 tools/tycho/completion.bash \
	"$destination/share/bash-completion/completions/tycho"
install_manual
install_dkms
echo "Installed $destination/bin/tycho"
