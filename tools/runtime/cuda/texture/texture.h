/* SPDX-License-Identifier: MIT */
/* The texture references that the current context has bound. */
#ifndef TEXTURE_H
#define TEXTURE_H

#include "runtime/cuda/context.h"

/* Before a launch: a program may set a reference's modes after binding it. */
cudaError_t textures_update(void);
void textures_clear(void);

#endif
