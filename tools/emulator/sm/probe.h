/* SPDX-License-Identifier: MIT */
/*
 * A probe sees a grid's accesses and synchronisation, and changes no result. It is
 * no part of the hardware: check/ has the only one.
 */
#ifndef PROBE_H
#define PROBE_H

#include "emulator/sm/warp.h"

struct sm;

/* Those lanes of an instruction whose addresses have the same upper word. */
struct probed_access {
	/* Each lane's address is high + lows[lane]. */
	uint32_t lows[TYCHO_WARP_LANES]
		__attribute__((__aligned__(HOST_LINE_BYTES)));
	uint64_t high;
	uint32_t least, most;
	uint32_t lanes, misaligned;
	const struct op *op;
	const struct warp *warp;
	enum tycho_memory memory;
	enum tycho_access kind;
	uint32_t bytes;
};

/* A fence, or an instruction that steers a warp. Most branches are not shown. */
struct probed_step {
	const struct op *op;
	const struct sm *sm;
	const struct warp *warp;
	uint32_t lanes;
	/* The block's and the warp's fields of these names, before the instruction. */
	uint32_t busy_barriers, at_sync;
};

struct probe {
	/* Before the access, and again if the warp has to try again. */
	void (*access)(struct probe *probe, const struct probed_access *access);
	/* After the instruction. */
	void (*step)(struct probe *probe, const struct probed_step *step);
};

#endif
