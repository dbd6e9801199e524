#!/bin/sh
# SPDX-License-Identifier: MIT
# Usage: pause.sh PROGRAM
# Stops the machine for longer than the driver's timeouts, as a host's sleep does.
# shellcheck source=tests/tap.sh
. "$(dirname "$0")/../tap.sh"

program=$1

# The emulator stops first and goes on last, so the driver is waiting for it.
survives_a_pause_in() {
	rm -f ready paused
	tycho vm --clock free -- "$program" "$1" &
	launcher=$!
	until [ -e ready ]; do
		kill -0 "$launcher"
		sleep 0.05
	done
	emulator=$(pgrep -P "$launcher" tycho-emulator)
	# By its arguments, since one from a later Debian runs under its loader's name.
	qemu=$(pgrep -P "$launcher" -f 'qemu-system.* -nodefaults')
	kill -STOP "$emulator"
	touch paused
	sleep 0.3
	kill -STOP "$qemu"
	sleep 5.5
	kill -CONT "$qemu"
	sleep 0.2
	kill -CONT "$emulator"
	wait "$launcher"
}

check 'a job and the firmware outlast a pause' survives_a_pause_in job
check 'a device that is resuming outlasts one' survives_a_pause_in resume
finish
