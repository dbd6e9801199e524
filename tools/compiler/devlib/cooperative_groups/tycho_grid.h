/* SPDX-License-Identifier: MIT */
/* What a grid's barrier and the CUDA library, which sets it up, both know. */
#ifndef TYCHO_GRID_H
#define TYCHO_GRID_H

/* The symbol of a module's barrier. */
#define TYCHO_GRID_BARRIER "__tycho_grid_barrier"
/* Between a waiting block's looks, which leaves its SM to those that still work. */
#define TYCHO_GRID_SLEEP_NS 500

struct __tycho_grid_barrier {
	/* Of blocks, since the launch. */
	unsigned long long arrivals;
	/* How many the grid has while a cooperative launch runs, and otherwise 0. */
	unsigned long long blocks;
};

#endif
