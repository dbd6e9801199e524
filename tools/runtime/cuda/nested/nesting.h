/* SPDX-License-Identifier: MIT */
/* The host's part in dynamic parallelism. device/nest.h has the design. */
#ifndef NESTING_H
#define NESTING_H

#include "runtime/cuda/launch.h"

/* Makes a launch the root of nested ones. It may wait for all other work. */
cudaError_t nesting_adopt(struct launch *launch);
void nesting_free(CUmodule module);

#endif
