#!/bin/sh
# SPDX-License-Identifier: MIT
# tycho chrt, on a CUDA program that knows nothing of it. Times are on the shared clock.

if [ -z "${TYCHO_VM:-}" ]; then
	tycho cc "$(dirname "$0")/periodic.cu" -o periodic && exec tycho vm -- "$0"
	exit
fi

# shellcheck source=../../tap.sh
. "$(dirname "$0")/../../tap.sh"
# shellcheck source=../../libgpu/commands.sh
. "$(dirname "$0")/../../libgpu/commands.sh"

# start_hog [OPTION]...: leaves its ID in $hog.
start_hog() {
	mkfifo "$TMPDIR/ready"
	tycho chrt "$@" -- ./periodic >"$TMPDIR/ready" &
	hog=$!
	# shellcheck disable=SC2064 # it does not change
	trap "kill $hog" EXIT
	read -r _ <"$TMPDIR/ready"
	rm "$TMPDIR/ready"
}

slow_us() {
	tycho chrt "$@" -- ./periodic 20 | cut -d ' ' -f 1
}

# Its device time and the CPU time, in nanoseconds.
reading() {
	echo "$(awk '/^drm-engine-gpu/ { print $2 }' /proc/"$1"/fdinfo/*) $(date +%s%N)"
}

# has_share PID LEAST MOST: in percent.
has_share() {
	share=$(echo "$(reading "$1") $(sleep 0.6 && reading "$1")" |
		awk '{ printf "%.0f", 100 * ($3 - $1) / ($4 - $2) }')
	echo "share: $share"
	[ "$share" -ge "$2" ] && [ "$share" -le "$3" ]
}

a_priority_hides_a_saturating_neighbour() {
	alone=$(slow_us)
	start_hog
	equal=$(slow_us)
	urgent=$(slow_us --priority high)
	echo "alone $alone, equal $equal, urgent $urgent" | tee latencies
	[ "$equal" -gt $((alone + 400)) ]
	[ "$urgent" -le $((alone + 30)) ]
}

a_deadline_does_so_under_edf() {
	alone=$(slow_us)
	start_hog
	tycho policy set deadline
	[ "$(slow_us --deadline-us 1000)" -le $((alone + 30)) ]
}

weights_divide_the_gpu() {
	tycho policy set fair
	tycho chrt --weight 300 -- timeout 5 ./periodic >/dev/null &
	heavy=$!
	start_hog
	sleep 0.2
	has_share $hog 22 28
	kill $heavy
}

streams_share_one_budget() {
	tycho policy set priority
	tycho policy load "$TYCHO_DATA_DIR/examples/policies/edf_cbs.bpf.c"
	start_hog --budget-us 600 --period-us 2000
	has_share $hog 28 32
	tycho policy unload
	has_share $hog 28 32
}

sms_are_kept_to_and_settings_nest() {
	equal "$(tycho chrt --sms 1,3-5 -- tycho chrt -p low -- ./periodic 1 | cut -d ' ' -f 2)" 4
}

# given_way METHOD ITS-OWN: whether any block was saved, and any restarted.
given_way() {
	tycho chrt --method "$1" -- tycho latency -q -l 20 --load-committed 0 --method "$2" --json=- |
		jq -c '[.saved_blocks.max > 0, .restarted_blocks.max > 0]'
}

a_method_replaces_the_program_s_own() {
	equal "$(given_way save drain)" '[true,false]'
	equal "$(given_way drain restart)" '[false,false]'
	contains "$(given_way restart drain)" ',true]'
	equal "$(given_way drain auto)" '[false,false]'
}

as_nobody() {
	setpriv --reuid 65534 --regid 65534 --clear-groups "$@"
}

only_lowering_needs_no_privilege() {
	chmod 666 /dev/dri/renderD*
	for options in '-p high' '-p 1' '--weight 101' '--deadline-us 500' '--period-us 2000'; do
		# shellcheck disable=SC2086 # a list of words
		fails 125 CAP_SYS_NICE as_nobody tycho chrt $options -- echo ran
	done
	exits 0 as_nobody tycho chrt -p low --sms 0 -- true
}

mistakes_are_named() {
	fails 125 'none past 12' tycho chrt --sms 13 -- echo ran
	fails 2 '--sms takes' tycho chrt --sms 1,,2 -- true
	fails 2 '--priority takes' tycho chrt -p 100 -- true
	fails 2 'needs a --period-us' tycho chrt --budget-us 100 -- true
	fails 2 'save, drain or restart' tycho chrt --method kill -- true
	fails 125 TYCHO_CHRT_METHOD env TYCHO_CHRT_METHOD=3 tycho chrt -- echo ran
	fails 127 'cannot run' tycho chrt -- ./absent
	fails 3 'tycho policy set fair' tycho chrt --weight 50 -- sh -c 'exit 3'
}

check 'a priority hides a saturating neighbour' a_priority_hides_a_saturating_neighbour
sed 's/^/# us: /' latencies
check 'a deadline does so under EDF' a_deadline_does_so_under_edf
check 'weights divide the GPU' weights_divide_the_gpu
check 'streams share one budget' streams_share_one_budget
check 'SMs are kept to, and settings nest' sms_are_kept_to_and_settings_nest
check "a method replaces the program's own" a_method_replaces_the_program_s_own
check 'only lowering needs no privilege' only_lowering_needs_no_privilege
check 'mistakes are named' mistakes_are_named
finish
