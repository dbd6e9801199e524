#!/bin/sh
# SPDX-License-Identifier: MIT
# Runs clpeak under cycle timing on a chip that is set up as a Tesla K40c, and prints its
# figures beside the board's. CLPEAK picks tests by their options, as in CLPEAK=compute-dp.
#
# clpeak has no option for its sizes, but takes them from the device. So the arithmetic runs
# on one SM, whose rate is multiplied by 15, and the rest on a card of 64 MiB.
# shellcheck source=../../tap.sh
. "$(dirname "$0")/../../tap.sh"

sms=15
limit_s=3600

# From results/NVIDIA_CUDA/Tesla_K40c.log of clpeak, in the order of its lines.
published() {
	case $1 in
	global-bandwidth) echo 207.57 213.87 218.45 178.41 127.86 ;;
	compute-sp) echo 2798.13 3495.13 3340.98 3481.63 3168.49 ;;
	compute-dp) echo 1427.69 1426.97 1423.42 1418.63 1408.26 ;;
	compute-integer) echo 715.75 715.52 715.50 715.39 715.43 ;;
	transfer-bandwidth) echo 5.93 5.86 ;;
	kernel-latency) echo 9.27 ;;
	esac
}

# measure TEST: writes its rows, of a name, the board's figure and ours.
measure() {
	case $1 in
	compute-*) size=sms=1 scale=$sms ;;
	*) size=sms=$sms scale=1 ;;
	esac
	exits 0 timeout "$limit_s" tycho vm --timing cycle --chip gk110 --set "$size" \
		--set clock_mhz=745 --set memory_gb_per_s=288 --set memory_mib=64 -- clpeak "--$1"
	cp stdout "$1.log"
	equal "$(cat stderr)$(grep -i 'tests skipped' stdout)" ''
	sed '1,/Clock frequency/d' stdout | awk -F : -v scale=$scale -v board="$(published "$1")" '
		BEGIN { count = split(board, figures, " ") }
		NF == 2 && n < count {
			gsub(/^ +| +$/, "", $1)
			printf "%s | %s | %.2f\n", $1, figures[++n], $2 * scale
		}
		END { exit n != count }' >"$1.rows"
}

# is_near_the_board TEST FACTOR
is_near_the_board() {
	measure "$1"
	awk -F '|' -v most="$2" '$3 > $2 * most || $3 < $2 / most { print; far = 1 }
		END { exit far }' "$1.rows"
}

if ! command -v clpeak >/dev/null; then
	skip clpeak 'the package clpeak is not installed'
	finish
	exit
fi
for test in ${CLPEAK:-global-bandwidth compute-sp compute-dp compute-integer \
	transfer-bandwidth kernel-latency}; do
	case $test in
	compute-*) factor=1.15 ;;
	global-*) factor=1.5 ;;
	*) factor=2 ;;
	esac
	check "--$test runs to its end, within a factor of $factor of the board" \
		is_near_the_board "$test" $factor
	[ ! -f "$test.rows" ] || sed 's/^/# /' "$test.rows"
done
finish
