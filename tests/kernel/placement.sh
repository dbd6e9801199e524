#!/bin/sh
# SPDX-License-Identifier: MIT
# Usage: placement.sh PROGRAM [function]
# Runs test_placement.c, or test_display_recovery.c, in a guest with a small card.
exec tycho vm --clock free --set memory_mib=64 ${2:+--carrier vfio-user} -- "$@"
