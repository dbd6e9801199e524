#!/bin/sh
# SPDX-License-Identifier: MIT
# shellcheck source=../../tap.sh
. "$(dirname "$0")/../../tap.sh"

skip 'every format reads as in llvmpipe' 'built without libosmesa6-dev'
finish
