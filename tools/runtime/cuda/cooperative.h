/* SPDX-License-Identifier: MIT */
/* Cooperative launches, whose blocks may wait for each other. */
#ifndef COOPERATIVE_H
#define COOPERATIVE_H

#include "runtime/cuda/launch.h"

/* For a shape that an ordinary launch could have. */
cudaError_t cooperative_check(CUfunction function,
			      const struct launch_shape *shape);
/* Turns an ordinary launch into one, before it is added to its stream. */
cudaError_t cooperative_adopt(struct launch *launch);

#endif
