#!/bin/sh
# SPDX-License-Identifier: MIT
# Usage: scenes.sh SCENES-PROGRAM CHIP [WORD]...
# Runs the scenes on Tycho, and then compares them with lavapipe's. scenes/main.c
# explains the words.

scenes=$1
chip=$2
shift 2
lavapipe=/usr/share/vulkan/icd.d/lvp_icd.x86_64.json

if [ ! -f $lavapipe ]; then
	echo '1..0 # SKIP the package mesa-vulkan-drivers is not installed'
	exit
fi
export CMOCKA_MESSAGE_OUTPUT=TAP
tycho vm --clock free --chip "$chip" -- "$scenes" record "$@"
status=$?
VK_ICD_FILENAMES=$lavapipe "$scenes" compare "$@" && exit $status
