#!/bin/sh
# SPDX-License-Identifier: MIT
# tycho tasks under the built-in policies, against schedules worked out by hand.
# shellcheck disable=SC2016 # quoted for jq

# shellcheck source=../../tap.sh
. "$(dirname "$0")/../../tap.sh"
# shellcheck source=../../libgpu/commands.sh
. "$(dirname "$0")/../../libgpu/commands.sh"

# near(US): a time in ns is that, and no more than the overheads longer.
near='def near(us): . >= us * 1000 and . <= us * 1030 + 60000;'

# check_timed NAME COMMAND...
check_timed() {
	if [ -e /proc/lockdep ]; then
		skip "$1" "a debug kernel's overheads are too long for these schedules"
	else
		check "$@"
	fi
}

# Liu and Layland's kind of set: the responses are 1, 3 and 10 ms.
textbook() {
	printf '[run]\nduration_ms = 26\n'
	printf '[t%s]\nperiod_us = %s\ngpu_us = %s\npriority = %s\n' \
		1 4000 1000 30 2 6500 2000 20 3 13000 3000 10
}

fixed_priorities_give_the_textbook_responses() {
	textbook >set.ini
	exits 0 tycho tasks set.ini --json=r.json --csv=r.csv --svg=r.svg --trace=t.json
	holds r.json "$near"'.policy == "priority" and .clock == "shared" and .schedulable and
		(.tasks | map(.jobs) == [7, 4, 2] and all(.misses == 0) and
			(map(.response_ns.max) | (.[0] | near(1000)) and (.[1] | near(3000)) and
				(.[2] | near(10000))) and
			all(.response_ns.max <= .bound_ns and .response_ns.max >= 0.95 * .bound_ns) and
			(.[2].utilization - 3 / 13 | fabs) < 0.005 and .[2].preemptions >= 3)'
	equal "$(wc -l <r.csv)" 14
	equal "$(grep -c "stroke='#222'" r.svg)" 25
	equal "$(grep -c '"cat":"periodic"' t.json)" 13
}

a_file_as_people_type_it_gives_the_same() {
	exits 0 tycho tasks set.ini --json=r.json
	textbook | sed 's/period_us = 4000/Period_US=4 ms ; fast/; s/gpu_us = 3000/\tgpu_us = 0.003s/
		s/^\[run\]/\xef\xbb\xbf [ RUN ] # all\n/; s/^\[t1\]/[=a;"b" <\&>]/; s/$/\r/' >'my set.ini'
	exits 0 tycho tasks 'my set.ini' --json=typed.json --csv=r.csv --svg=r.svg
	holds typed.json '.tasks[0].name == "=a;\"b\" <&>"'
	contains "$(cat r.csv)" "\"'=a;\"\"b\"\" <&>\",0,0,4000000,0,"
	contains "$(cat r.svg)" '&#60;&#38;&#62;'
	jq -s . r.json typed.json >both.json
	holds both.json 'map(.tasks | map(.response_ns.p50)) | transpose |
		all(.[0] / .[1] - 1 | fabs < 0.01)'
}

# Rate-monotonic priorities miss with this set, of 96%, and EDF does not.
edf_meets_what_priorities_miss() {
	printf '[run]\nduration_ms = 35\n[a]\nperiod_us = 5000\ngpu_us = 2000\npriority = 2
		[b]\nperiod_us = 7000\ngpu_us = 3900\npriority = 1' >set.ini
	exits 0 tycho tasks set.ini --json=r.json
	holds r.json '.schedulable == false and (.tasks | map(.misses) == [0, 1])'
	tycho policy set deadline
	status=0
	tycho tasks set.ini --json=r.json || status=$?
	tycho policy set priority
	equal $status 0
	holds r.json '.misses == 0 and .schedulable and all(.tasks[]; .response_ns.max <= .bound_ns)'
}

an_overloaded_set_ends_on_time() {
	printf '[run]\nduration_ms = 10\n[a]\nperiod_us = 1000\ngpu_us = 3000' >set.ini
	exits 0 tycho tasks set.ini --json=r.json
	holds r.json '.tasks[0] | .jobs == 10 and .completed == 3 and .misses == 10'
}

a_budget_is_kept_alone_and_beside_an_endless_kernel() {
	printf '[run]\nduration_ms = 60\n[a]\nperiod_us = 2000\ngpu_us = 20000\nbudget_us = 600\n' >set.ini
	for _ in alone beside; do
		exits 0 tycho tasks set.ini --json=r.json
		holds r.json '.tasks[0].utilization - 0.3 | fabs <= 0.02'
		printf '[hog]\npriority = low\nperiod_us = 1 s\ngpu_us = 60 ms\n' >>set.ini
	done
	holds r.json '.tasks[1].utilization > 0.65'
}

masks_copies_and_draws_keep_their_bounds() {
	printf '[run]\nduration_ms = 12\n[a]\nperiod_us = 2000\ngpu_us = 900\nsms = 0-3\nmode = graphics
		[b]\nperiod_us = 3000\ngpu_us = 2500\nsms = 4-12\nblock_us = 500\npriority = high' >set.ini
	exits 0 tycho tasks set.ini --json=r.json
	holds r.json "$near"'.tasks | all(.preemptions == 0 and .response_ns.max <= .bound_ns) and
		(map(.response_ns.max) | (.[0] | near(900)) and (.[1] | near(2500)))'
	exits 0 tycho tasks set.ini --json=r.json --set a.copy_in_kib=600 --set a.copy_out_kib=600 \
		--set a.cpu_us=100
	holds r.json "$near"'.tasks[0].response_ns.p50 | near(900 + 2 * 102.4 + 100)'
}

# It starts in the room of blocks that end, and so evicts the rest while it runs.
what_auto_loses_leaves_out_the_urgent_job() {
	printf '[run]\nduration_ms = 5\n[a]\nperiod_us = 503\ngpu_us = 200\npriority = high
		method = auto\n[b]\nperiod_us = 5000\ngpu_us = 5000\nblock_us = 30' >set.ini
	exits 0 tycho tasks set.ini --json=r.json
	holds r.json '.tasks[1] | .preemptions >= 9 and .lost_ns > 0 and .lost_ns < 10 * 13000'
}

# Each arrives while the last runs, and the most urgent comes last.
draining_tasks_run_in_order() {
	printf '[run]\nduration_ms = 3\n' >set.ini
	printf '[t%s]\nperiod_us = 3000\ngpu_us = 400\nmethod = drain\noffset_us = %s\npriority = %s\n' \
		1 150 4 2 100 3 3 50 2 4 0 1 >>set.ini
	exits 0 tycho tasks set.ini --json=r.json
	holds r.json '.tasks | map(.response_ns.max / 400000 | round) == [2, 3, 4, 1] and
		all(.response_ns.max <= .bound_ns)'
	# The second would save, but waits behind the first for the last one's block.
	exits 0 tycho tasks set.ini --json=r.json --set t2.method=save --set t3.offset_us=2000 \
		--set t1.offset_us=50 --set t4.gpu_us=1000
	holds r.json '.tasks[1] | .response_ns.max > 1600000 and .response_ns.max <= .bound_ns'
}

a_wrong_analysis_is_owned_up_to() {
	textbook >set.ini
	exits 0 tycho tasks set.ini --set t1.priority=1 --analysis period --json=r.json
	contains "$(cat stdout)" 'A bound was exceeded'
	holds r.json '.schedulable == false'
}

# It is outranked for two periods with most of a budget left.
a_budget_is_not_saved_up() {
	printf '[run]\nduration_ms = 8\n[a]\nperiod_us = 2000\ngpu_us = 1500\nbudget_us = 900
		[b]\nperiod_us = 8000\ngpu_us = 3900\noffset_us = 200\npriority = high' >set.ini
	exits 0 tycho tasks set.ini --json=r.json
	holds r.json '.tasks[0].response_ns.min | . > 6000000 and . < 6700000'
}

# So short a period meets every tick. Linux may have other work in one run of them all.
the_tools_own_start_delays_no_job() {
	printf '[run]\nduration_ms = 12\n[a]\nperiod_us = 100\ngpu_us = 50' >set.ini
	for run in $(seq 20); do
		exits 0 tycho tasks set.ini --json="run-$run.json"
	done
	jq -s 'map(.tasks[0].response_ns | .max - .p50) | sort' run-*.json >delays.json
	holds delays.json 'length == 20 and .[-2] < 20000'
}

a_kernel_of_ones_own_runs() {
	mkdir -p 'a dir'
	cp "$TYCHO_DATA_DIR/examples/saxpy.gpu" 'a dir'
	printf '[run]\nduration_ms = 3\n[a]\nperiod_us = 1000\nkernel = saxpy.gpu %s' \
		'saxpy --grid 64 --block 256 i32:16384 f32:2 zero:64K zero:64K' >'a dir/set.ini'
	exits 0 tycho tasks 'a dir/set.ini' --json=r.json
	holds r.json '.tasks[0] | .completed == 3 and .gpu_ns > 1000 and .response_ns.max <= .bound_ns'
	sed -i 's/ saxpy / absent /' 'a dir/set.ini'
	fails 1 'a dir/set.ini:3: [a]' tycho tasks 'a dir/set.ini'
}

random_sets_follow_from_their_seeds() {
	options='--random 2 --periods-ms 2,5 --tasks 3'
	# shellcheck disable=SC2086 # a list of words
	tycho tasks $options --utilization 40,70 --json=all.json &&
		tycho tasks $options --utilization 70 --json=part.json
	jq -s . all.json part.json >both.json
	holds both.json 'map(.runs | map(.tasks | map(.period_ns))) | .[0][2:] == .[1] and .[1][0] != .[1][1]'
	holds all.json '.runs | length == 4 and all(.random.utilization_percent as $percent | .tasks |
		(map(100 * .gpu_ns / .period_ns) | add - $percent | fabs < 0.5) and
		all(.response_ns.max <= .bound_ns))'
}

check_timed 'fixed priorities give the textbook responses' fixed_priorities_give_the_textbook_responses
check_timed 'a file as people type it gives the same' a_file_as_people_type_it_gives_the_same
check_timed 'EDF meets what priorities miss' edf_meets_what_priorities_miss
check 'an overloaded set ends on time' an_overloaded_set_ends_on_time
check 'a budget is kept, alone and beside an endless kernel' \
	a_budget_is_kept_alone_and_beside_an_endless_kernel
check_timed 'masks, copies and draws keep their bounds' masks_copies_and_draws_keep_their_bounds
check 'what auto loses leaves out the urgent job' what_auto_loses_leaves_out_the_urgent_job
check_timed 'draining tasks run in order' draining_tasks_run_in_order
check 'a wrong analysis is owned up to' a_wrong_analysis_is_owned_up_to
check 'a budget is not saved up' a_budget_is_not_saved_up
check_timed "the tool's own start delays no job" the_tools_own_start_delays_no_job
check "a kernel of one's own runs" a_kernel_of_ones_own_runs
check_timed 'random sets follow from their seeds' random_sets_follow_from_their_seeds
finish
