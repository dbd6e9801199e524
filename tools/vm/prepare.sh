#!/bin/sh
# SPDX-License-Identifier: MIT
# Usage: prepare.sh qemu lockstep | qemu vfio-user | qemu smp | kernel DIRECTORY |
#                   snapshot QEMU TEXT
# For `tycho vm`, from share/tycho/vm. Prints the path of a QEMU that can share the
# GPU's clock; of one that has vfio-user; of one that is sound with a thread for
# each processor, or an empty line; of a guest made from the Linux that is built in
# DIRECTORY, which serves as a DIRECTORY too and is then taken as it is; or of the
# snapshot of the boot that TEXT describes.
set -eu

here=$(dirname "$(realpath "$0")")
system_qemu='qemu-system-x86_64'
kept_snapshots=8

fail() {
	echo "tycho vm: $*" >&2
	exit 1
}

# A checkout has build/cache.
find_cache() {
	case ${TYCHO_CACHE:-} in
	/*) cache=$TYCHO_CACHE ;;
	*)
		cache=${here%/share/tycho/vm}/cache
		[ -d "$cache/guest" ] || cache=${XDG_CACHE_HOME:-$HOME/.cache}/tycho
		;;
	esac
}

# The library answers if that QEMU exports all that it calls.
runs_in_lockstep() {
	LD_PRELOAD=/proc/self/fd/9 "$1" --version 9<"$here/clock.so" 2>/dev/null |
		grep -qx lockstep
}

has_vfio_user() {
	$system_qemu -device help 2>/dev/null | grep -q vfio-user-pci
}

# Before 8.1, a processor can translate an instruction while another rewrites
# it, and keep the old one. Linux then oopses on an int3 that it has removed.
is_sound_with_smp() {
	version=$($system_qemu --version 2>/dev/null | sed -n 's/^QEMU emulator version //p')
	printf '%s\n' 8.1 "$version" | sort -C -V
}

print_newer_qemu() {
	qemu=$cache/qemu/run
	if [ ! -x "$qemu" ]; then
		"$here/suite.sh" "$cache" qemu trixie-backports qemu-system-x86 || return
		cat >"$qemu.$$" <<-'END'
			#!/bin/sh
			usr=${0%/*}/usr
			export QEMU_MODULE_DIR="$usr/lib/x86_64-linux-gnu/qemu"
			exec "$usr/bin/qemu-system-x86_64" -L "$usr/share/qemu" -L "$usr/share/seabios" "$@"
		END
		chmod +x "$qemu.$$" && mv "$qemu.$$" "$qemu" || return
	fi
	echo "$qemu"
}

prepare_lockstep_qemu() {
	if runs_in_lockstep $system_qemu; then
		echo $system_qemu
	elif qemu=$(print_newer_qemu) && runs_in_lockstep "$qemu"; then
		echo "$qemu"
	else
		fail "$(command -v $system_qemu || echo $system_qemu) cannot share the GPU's clock," \
			"and no other QEMU could be unpacked; install Debian's, or use '--clock free'"
	fi
}

prepare_vfio_user_qemu() {
	if has_vfio_user; then
		echo $system_qemu
	else
		print_newer_qemu || fail "vfio-user needs QEMU 10.1 or later on the PATH"
	fi
}

prepare_smp_qemu() {
	if is_sound_with_smp; then
		echo $system_qemu
	elif ! print_newer_qemu; then
		echo "tycho vm: with no QEMU 8.1 or later, the processors share one thread" >&2
		echo
	fi
}

require_options() {
	missing=
	for option in MODULES BLK_DEV_INITRD DEVTMPFS TMPFS TMPFS_XATTR OVERLAY_FS \
		DEBUG_FS TRACING PCI_MSI SERIAL_8250_CONSOLE \
		VIRTIO_PCI VIRTIO_CONSOLE NET_9P_VIRTIO 9P_FS \
		DRM_BUDDY DRM_EXEC DRM_GPUVM DRM_KMS_HELPER DRM_SCHED DRM_TTM; do
		grep -q "^CONFIG_$option=" "$1" || missing="$missing CONFIG_$option"
	done
	[ -z "$missing" ] || fail "$1 lacks$missing"
}

# QEMU starts an ELF kernel only through its PVH entry.
find_image() {
	if grep -q '^CONFIG_PVH=y' "$1/.config" && [ -f "$1/vmlinux" ]; then
		echo "$1/vmlinux"
	elif [ -f "$1/arch/x86/boot/bzImage" ]; then
		echo "$1/arch/x86/boot/bzImage"
	else
		fail "$1 has no arch/x86/boot/bzImage"
	fi
}

prepare_kernel() {
	if [ -f "$1/initramfs" ] && [ -f "$1/vmlinux" ] && [ ! -f "$1/.config" ]; then
		realpath "$1"
		return
	fi
	[ -f "$1/.config" ] || fail "$1 is not a build of Linux: it has no .config"
	linux=$(realpath "$1")
	require_options "$linux/.config"
	image=$(find_image "$linux")
	guest=$cache/guests/$(printf '%s\n' "$here" "$linux" | cksum | cut -d ' ' -f 1)
	mkdir -p "$guest"
	exec 9>"$guest/lock"
	flock 9
	ln -sfn "$linux" "$guest/headers"
	ln -sfn "$linux" "$guest/kernel"
	ln -sfn "$image" "$guest/vmlinux"
	ln -sfn "$here/busybox" "$guest/busybox"
	(cd -P "$here/../driver" && "$here/module.sh" "$guest" "$guest/module" -s) ||
		fail "the driver does not build against $1"
	"$here/initramfs.sh" "$guest" "$here/tycho-agent" "$guest/module/tycho.ko" \
		"$guest/initramfs"
	echo "$guest"
}

# Makes room for a new one, at the cost of those that were used longest ago.
# shellcheck disable=SC2012 # the names are hexadecimal
prepare_snapshot() {
	qemu=$(stat -Lc '%i %s %y' "$(command -v "$1")")
	name=$(printf '%s\n' "$qemu" "$2" | sha256sum | head -c 32)
	mkdir -p "$cache/snapshots" 2>/dev/null
	cd "$cache/snapshots"
	[ -w . ] || exit
	if [ -f "$name" ]; then
		touch -c "$name"
	else
		ls -t | tail -n +$kept_snapshots | xargs -r rm -f
	fi
	echo "$PWD/$name"
}

find_cache
case $1/$2 in
qemu/lockstep) prepare_lockstep_qemu ;;
qemu/vfio-user) prepare_vfio_user_qemu ;;
qemu/smp) prepare_smp_qemu ;;
kernel/*) prepare_kernel "$2" ;;
snapshot/*) prepare_snapshot "$2" "$3" ;;
esac
