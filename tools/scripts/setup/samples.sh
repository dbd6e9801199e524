#!/bin/sh
# SPDX-License-Identifier: MIT
# Usage: samples.sh CACHE
# Unpacks NVIDIA's CUDA samples, as Debian 12 packages them, into CACHE/samples,
# unless they are there already.
set -eu

# shellcheck source=mirror.sh
. "$(dirname "$0")/mirror.sh"

begin_unpacking "$1" samples
echo "Unpacking nvidia-cuda-samples into $result"
component=contrib
use_suites bookworm
private_apt_get download nvidia-cuda-samples
dpkg-deb -x nvidia-cuda-samples*.deb root
finish_unpacking root/usr/share/doc/nvidia-cuda-toolkit/examples
