#!/bin/sh
# SPDX-License-Identifier: MIT
# The options of tycho vm.
# shellcheck disable=SC2016 # quoted for the guest's shell

# shellcheck source=../tap.sh
. "$(dirname "$0")/../tap.sh"

# refuses MESSAGE OPTION...
refuses() {
	message=$1
	shift
	exits 2 tycho vm "$@"
	contains "$(cat stderr)" "$message"
}

reports_missing_guest() {
	mkdir data
	ln -s "$TYCHO_DATA_DIR/chips" data
	exits 125 env TYCHO_DATA_DIR="$PWD/data" tycho vm --clock free -- true
	contains "$(cat stderr)" "$PWD/data/vm/vmlinux: No such file"
}

reports_missing_qemu() {
	exits 125 env PATH=/nowhere "$(command -v tycho)" vm --clock free -- true
	contains "$(cat stderr)" 'cannot run qemu-system-x86_64: No such file'
}

explains_unfit_kernels() {
	mkdir linux
	exits 125 tycho vm --kernel linux -- true
	contains "$(cat stderr)" 'linux is not a build of Linux'
	echo CONFIG_MODULES=y >linux/.config
	exits 125 tycho vm --kernel linux -- true
	contains "$(cat stderr)" '.config lacks CONFIG_BLK_DEV_INITRD'
}

shows_what_qemu_refuses() {
	exits 125 tycho vm --qemu-arg -no-such-option -- true
	contains "$(cat stderr)" '-no-such-option: invalid option'
}

shapes_the_machine() {
	exits 0 tycho vm --no-module --cpus 3 --memory 512 --kernel-arg one=1 \
		--kernel-arg two.x=2 --timing fast --carrier ivshmem --verbose -- sh -c '
		echo "$(nproc) cpus"
		awk "/MemTotal/ { print int(\$2 / 1024 / 256 + 1) * 256, \"MiB\" }" /proc/meminfo
		grep -o "one=1 two.x=2" /proc/cmdline
		[ -e /sys/module/tycho ] || echo unloaded'
	equal "$(tr '\n' , <stdout)" '3 cpus,512 MiB,one=1 two.x=2,unloaded,'
	contains "$(cat stderr)" 'Linux version 6.12'
}

# QEMU 7.2 gets the flags wrong after it, too seldom for a test to wait for the crash.
only_linux_is_kept_from_cmpxchg16b() {
	exits 0 tycho vm --carrier ivshmem -- sh -c '
		grep -cw cx16 /proc/cpuinfo
		/lib64/ld-linux-x86-64.so.2 --help | grep -c "x86-64-v2 (supported"'
	equal "$(xargs <stdout)" '0 1'
}

# More than 2 GiB of RAM, so that some of it lies above 4 GiB.
overrides_reach_the_device() {
	exits 0 tycho vm --set memory_gb_per_s=77 --set sms=3 --threads 2 \
		--memory 3072 --module-arg job_timeout_ms=4321 -- tycho info --json
	equal "$(jq -c '[.memory_gb_per_s, .sms, .job_timeout_ms]' stdout)" '[77,3,4321]'
}

check 'an unknown carrier is named' refuses "not 'usb'" --carrier usb
check 'an IOMMU needs vfio-user' refuses 'needs --carrier vfio-user' --iommu
check 'an unfit kernel is explained' explains_unfit_kernels
check 'an unknown timing is named' refuses "not 'slow'" --timing slow
check 'an unknown chip is named' refuses gk999 --chip gk999
check 'an unknown key is named' refuses colour --set colour=red
check 'a missing value is reported' refuses '--chip needs a value' --chip
check 'a trace needs a name' refuses '--trace needs a file' --trace=
check 'zero threads are refused' refuses --threads --threads 0
check 'too little memory is refused' refuses --memory --memory 16
check 'an overlong kernel argument is refused' \
	refuses 'at most' --kernel-arg "$(printf %2000d 0)"
check 'a missing guest is reported' reports_missing_guest
check 'a missing QEMU is reported' reports_missing_qemu
check "QEMU's complaint is shown" shows_what_qemu_refuses
check 'the options shape the machine' shapes_the_machine
check 'Linux is kept from CMPXCHG16B, and programs are not' only_linux_is_kept_from_cmpxchg16b
check 'chip overrides and module parameters take effect' overrides_reach_the_device
finish
