#!/bin/sh
# SPDX-License-Identifier: MIT
# shellcheck source=../../tap.sh
. "$(dirname "$0")/../../tap.sh"

if /usr/bin/python3 -c 'import pyopencl' 2>/dev/null; then
	# Its caches need a place that the guest can write.
	XDG_CACHE_HOME=$PWD exec tycho vm --clock free -- \
		/usr/bin/python3 -B "$(dirname "$0")/pyopencl_arrays.py"
fi
skip PyOpenCL 'the package python3-pyopencl is not installed'
finish
