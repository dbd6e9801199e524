#!/bin/sh
# SPDX-License-Identifier: MIT
# Usage: probe.sh SERVER
# tycho probe on ivshmem, beside a device that has the same ID and is not ours.
# shellcheck disable=SC2016 # quoted for the guest's shell
# shellcheck source=../../tap.sh
. "$(dirname "$0")/../../tap.sh"

server=$1
specification=$(dirname "$0")/../../../Documentation

cites_real_sections() {
	tycho probe --list >list
	test "$(wc -l <list)" -ge 10
	while IFS=' :' read -r _ page section; do
		grep -x "$section" "$specification/$page.rst"
	done <list
}

refuses_other_firmware() {
	exits 1 tycho probe --firmware "$0"
	contains "$(cat stderr)" 'probe.sh: not Tycho firmware'
}

boot() {
	yes other | head -c 1M >other.memory
	sha256sum other.memory >sums
	"$server" other.socket other.memory tycho vm \
		--qemu-arg=-chardev --qemu-arg=socket,id=other,path=other.socket \
		--qemu-arg=-device --qemu-arg=ivshmem-doorbell,chardev=other,addr=10 -- sh -c '
		other=/sys/bus/pci/devices/0000:00:10.0
		cp $other/config before
		tycho probe >held 2>&1; echo "status $?" >>held
		rmmod tycho
		tycho probe --device 00:10.0 >other 2>&1; echo "status $?" >>other
		tycho probe >report 2>&1; echo "status $?" >>report
		cp $other/config after
		insmod $TYCHO_VM/modules/tycho.ko && "$TYCHO_DATA_DIR/examples/saxpy"'
}

# ends FILE STATUS TEXT
ends() {
	contains "$(cat "$1")" "status $2"
	contains "$(cat "$1")" "$3"
}

passes() {
	ends report 0 'ok 17 - save-restore'
	contains "$(cat report)" ' - scan-out'
	equal "$(grep -c SKIP report)" 2
}

leaves_the_other_alone() {
	ends other 1 '0000:00:10.0 is not a Tycho GPU'
	sha256sum -c sums
	cmp before after
}

check 'each check cites a section that exists' cites_real_sections
check 'a file that is not firmware is named' refuses_other_firmware
check 'the driver works after a probe' boot
check 'a device that the driver holds is refused' ends held 1 'is held by a driver'
check 'the emulator passes all that ivshmem can' passes
check "another's device is refused, and is unchanged" leaves_the_other_alone
finish
