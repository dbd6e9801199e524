#!/bin/sh
# SPDX-License-Identifier: MIT
# Usage: register.sh ETC-DIRECTORY [LIBRARY-DIRECTORY]
# Tells OpenCL's loader of the platform. With no directory, the dynamic linker finds it.
set -eu

umask 022
library=libtycho-opencl.so.0
[ $# -eq 1 ] || library=$(realpath -ms "$2")/$library
mkdir -p "$1/OpenCL/vendors"
echo "$library" >"$1/OpenCL/vendors/tycho.icd"
