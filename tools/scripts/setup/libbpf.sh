#!/bin/sh
# SPDX-License-Identifier: MIT
# Usage: libbpf.sh CACHE
# Unpacks the libbpf of bookworm-backports into CACHE/libbpf, unless it is there
# already, and prints that path. Debian 12's own knows no struct_ops in modules.
set -eu

# shellcheck source=mirror.sh
. "$(dirname "$0")/mirror.sh"

echo "$(realpath -m "$1")/libbpf"
begin_unpacking "$1" libbpf
use_suites bookworm-backports
private_apt_get download libbpf-dev
dpkg-deb -x libbpf-dev*.deb root
finish_unpacking root/usr
