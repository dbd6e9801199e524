#!/bin/sh
# SPDX-License-Identifier: MIT
# tycho frames, on Debian's modetest and on vkcube. The monitor is 800x600, whose frame
# is 1056 x 628 pixels at 40 MHz in VESA's table.

# shellcheck source=../../tap.sh
. "$(dirname "$0")/../../tap.sh"
# shellcheck source=../../libgpu/commands.sh
. "$(dirname "$0")/../../libgpu/commands.sh"

refresh_ns=16579200

# modetest flips until its input ends. It is stopped once, for six refreshes and the
# time that sleep takes to start, while a flip is pending.
a_pause_is_counted_as_missed_refreshes() {
	mkfifo "$TMPDIR/input"
	# shellcheck disable=SC2016 # for that shell
	exits 0 tycho frames --label paused --warm-up 2 --json=paused.json --csv=paused.csv -- sh -c '
		modetest -M tycho -s DVI-D-1:800x600 -v <"$TMPDIR/input" >/dev/null &
		exec 3>"$TMPDIR/input"
		sleep 0.5 && kill -STOP $! && sleep 0.1 && kill -CONT $! && sleep 0.1
		exec 3>&-
		wait'
	holds paused.json '.file_version == 1 and .clock == "shared"'
	missed=$(jq .missed paused.json)
	holds paused.json '.missed >= 5 and .missed <= 7'
	holds paused.json '.frames == (.flips | length) and .refreshes == .frames + .missed'
	holds paused.json "[.flips[] | .interval_ns - (.missed + 1) * $refresh_ns | fabs] | max < 3000"
	holds paused.json "(.interval_ns.max / $refresh_ns | round) == .missed + 1 and .render_ns.max == null"
	contains "$(cat stdout)" "$missed of $(jq .refreshes paused.json) refreshes missed"
	equal "$(grep -c ",$missed,,.paused.$" paused.csv)" 1
}

a_renderer_s_frames_have_their_jobs_times() {
	tycho frames --warm-up 2 --json=- -- sh -c 'echo noise; vkcube --c 5' >cube.json
	holds cube.json '.frames == 3 and .missed == 0'
	# Writing 800x600 pixels alone takes 17 us, at 40 in a cycle.
	holds cube.json '.render_ns | .min > 17000 and .max < 2000000'
	fails 125 'the warm-up took all 2 frames' tycho frames -- vkcube --c 2
}

runs_are_merged() {
	exits 0 tycho frames merge paused.json paused.json --json=two.json
	exits 0 tycho frames merge two.json paused.json --svg=all.svg --panel 'a = b=1,2.5,73'
	equal "$(grep -c '^paused: ' stdout)" 3
	contains "$(cat all.svg)" '>a = b<'
	contains "$(cat all.svg)" '>73<'
	for values in 1 1,2,3 1,x '1,' 1,nan 1,-1; do
		fails 2 'each of the 2 runs' tycho frames merge two.json --panel "a=$values"
	done
	fails 1 'up to 16 runs' tycho frames merge two.json two.json two.json two.json \
		two.json two.json two.json two.json two.json
	fails 1 'not a result' tycho frames merge paused.csv
}

mistakes_are_named() {
	fails 125 'showed no frame' tycho frames --json=none.json -- true
	[ ! -e none.json ]
	fails 3 'showed no frame' tycho frames -- sh -c 'exit 3'
	fails 127 absent tycho frames -- ./absent
	fails 125 "another 'tycho frames'" tycho frames -- tycho frames -- echo ran
	fails 125 absent/f tycho frames --svg=absent/f -- echo ran
	fails 125 'needs root' setpriv --reuid 65534 --regid 65534 --clear-groups \
		tycho frames -- echo ran
	fails 2 'give a command' tycho frames
	fails 2 '--panel is for' tycho frames --panel a=1 -- true
	fails 1 'cannot read' tycho frames merge absent.json
}

one_that_is_killed_hinders_no_other() {
	# shellcheck disable=SC2016 # for that shell
	exits 137 tycho frames -- sh -c 'kill -KILL $PPID'
	fails 125 'showed no frame' tycho frames -- true
	[ ! -e /sys/kernel/tracing/instances/tycho-frames ]
}

if command -v modetest >/dev/null; then
	check 'a pause is counted as missed refreshes' a_pause_is_counted_as_missed_refreshes
	check 'runs are merged' runs_are_merged
else
	skip 'a pause is counted, and runs are merged' 'modetest is not installed'
fi
if command -v vkcube >/dev/null; then
	check "a renderer's frames have their jobs' times" a_renderer_s_frames_have_their_jobs_times
else
	skip "a renderer's frames have their jobs' times" 'vkcube is not installed'
fi
check 'mistakes are named' mistakes_are_named
check 'one that is killed hinders no other' one_that_is_killed_hinders_no_other
finish
