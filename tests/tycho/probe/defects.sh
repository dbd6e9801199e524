#!/bin/sh
# SPDX-License-Identifier: MIT
# Usage: defects.sh DEFECTIVE
# One guest has a sound GPU on vfio-user, and one for each defect.
# shellcheck disable=SC2016 # quoted for the guest's shell
# shellcheck source=../../tap.sh
. "$(dirname "$0")/../../tap.sh"
# shellcheck source=../../emulator/pci/serve.sh
. "$(dirname "$0")/../../emulator/pci/serve.sh"

defective=$1
# Each with the check that must catch it.
defects='no-interrupt:interrupt no-privilege:mmu-faults stale-tlb:invalidation
	stuck-bit:save-restore always-master:bus-master no-function-reset:function-reset
	flat-copies:copy-engines copies-restart:page-fault lost-move:paging-engine
	slow-frames:vblank no-srgb:clear lost-stencil:draw-restore'

set --
slot=10
for pair in $defects; do
	serve "gpu$slot" "$defective" "${pair%:*}" --carrier vfio-user --chip gt200 --set memory_mib=64
	device=$(sed -n "s/^-device '\(.*\)'\$/\1/p" "gpu$slot.arguments" |
		jq -c --arg slot "$slot" '.addr = $slot')
	set -- "$@" --qemu-arg=-device --qemu-arg="$device"
	slot=$(printf %x $((0x$slot + 1)))
done

boot() {
	tycho vm --clock free --carrier vfio-user --no-module "$@" -- sh -c '
		tycho probe >sound; echo $? >sound.status
		for device in /sys/bus/pci/devices/0000:00:1[0-9a-e].0; do
			slot=${device##*:}
			tycho probe --device "${device##*/}" --timeout 4000 >"report${slot%.0}"
			echo $? >"status${slot%.0}"
		done'
}

passes_everything() {
	cat sound
	equal "$(cat sound.status) $(grep '^ok' sound | grep -vc SKIP)" "0 $(tycho probe --list | wc -l)"
}

# caught SLOT CHECK
caught() {
	cat "report$1"
	equal "$(cat "status$1") $(sed -n 's/^not ok [0-9]* - \([^ ]*\).*/\1/p' "report$1")" "1 $2"
}

check 'the guest boots with a GPU for each' boot "$@"
check 'the sound one passes every check' passes_everything
slot=10
for pair in $defects; do
	check "${pair%:*} fails ${pair#*:}, and nothing else" caught "$slot" "${pair#*:}"
	slot=$(printf %x $((0x$slot + 1)))
done
finish
