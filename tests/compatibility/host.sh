#!/bin/sh
# SPDX-License-Identifier: MIT
# What a release offered and stored still serves, as far as no device is needed.

# shellcheck source=../tap.sh
. "$(dirname "$0")/../tap.sh"
# shellcheck source=../libgpu/commands.sh
. "$(dirname "$0")/../libgpu/commands.sh"
# shellcheck source=releases.sh
. "$(dirname "$0")/releases.sh"

interface_is_kept() {
	still_offers "$1" host
}

# 65,536 registers hold 8 blocks of 256 threads with 32 each.
chip_file_opens() {
	tycho occupancy --chip "$1/chip.ini" --threads 256 --regs 32 --json >occupancy.json
	holds occupancy.json '.blocks_per_sm == 8'
}

check_each_release 'structures, constants, functions and options are kept' interface_is_kept
check_each_release 'a chip file opens' chip_file_opens
finish
