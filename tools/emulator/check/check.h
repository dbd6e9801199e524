/* SPDX-License-Identifier: MIT */
/*
 * The checker behind `tycho check`, as the engine and the monitor see it. It is no
 * part of the hardware, and changes no result.
 *
 * lib/monitor/check_protocol.h says how it hears of a process's allocations and
 * code. It puts a probe on each grid of that process, tests every access against
 * them, and keeps what it finds until it is asked.
 */
#ifndef CHECK_H
#define CHECK_H

#include <sys/queue.h>

#include "emulator/sm/grid.h"
#include "lib/monitor/check_protocol.h"

/* It starts as zeros. */
struct checker {
	/* The newest first. */
	LIST_HEAD(, check_process) processes;
	/* While any grid has a probe, the SMs must run on one thread. */
	unsigned int probed_grids;
	/* Of all processes. Both have limits. */
	size_t shadow_bytes, site_count;
};

struct check_message {
	uint64_t event, process, id, flags, address, bytes;
};

/* Returns false if it makes no sense. */
bool checker_hear(struct checker *checker, const struct check_message *message);
/* Moves up to CHECK_FINDINGS_AT_ONCE of a process's findings. Returns how many. */
size_t checker_take_findings(struct checker *checker, uint64_t number,
			     struct check_finding *findings);
/* No grid may be loaded. */
void checker_release(struct checker *checker);

/* For a grid that has been loaded or restored, and for one that leaves the chip. */
void checker_attach(struct checker *checker, struct grid *grid,
		    bool is_restored);
void checker_detach(struct grid *grid);

void checker_note_copy(struct checker *checker, const struct space *space,
		       const struct tycho_copy *copy);

#endif
