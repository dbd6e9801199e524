/* SPDX-License-Identifier: MIT */
/*
 * The shared variables that a kernel's subroutines name. Each kernel lays out
 * shared memory for itself, and a variable's offset is a constant in the code. So
 * these come first, in an order that depends only on the subroutines, and kernels
 * with the same list can call the same code.
 */
#ifndef SHARED_LAYOUT_H
#define SHARED_LAYOUT_H

#include "compiler/ptx/lower/lower.h"

/* Sets each function's uses_shared, and each call graph's shared_layout. */
void plan_shared_layouts(struct unit *unit, struct module *module);
/* Gives the variables their offsets, before any others of the kernel. */
void place_shared_layout(struct lowering *l);

#endif
