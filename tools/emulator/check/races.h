/* SPDX-License-Identifier: MIT */
/*
 * Data races within a grid.
 *
 * A *shadow* keeps, for each word of an allocation or of a block's shared memory, the
 * last write, the last atomic and two reads. A new access races with one of those if
 * either writes, they are by different threads, and nothing orders them. What orders
 * them is:
 *
 * - in one block, a barrier;
 * - in one warp, also a warpsync or fence, or that either access is volatile;
 * - anywhere, a fence by the first one's block, and an atomic or polling read by the
 *   second one's, both after the first access;
 * - if the first is a read, likewise with an atomic or volatile write for the fence.
 *   Within a block, only a polling read then counts.
 *
 * The last two rules do not ask whether that read saw the first block's signal, as
 * vector clocks would. So they may miss a race, but never invent one, and their cost
 * does not grow with the number of threads.
 */
#ifndef RACES_H
#define RACES_H

#include <sys/queue.h>

#include "emulator/sm/probe.h"

struct allocation;
struct block_watch;
struct run;
struct shadow;

/* The allocation is NULL for shared memory. */
void races_check(struct run *run, struct block_watch *block,
		 const struct probed_access *access, uint32_t lanes,
		 struct allocation *allocation);
/* Also for a block's start. */
void races_note_barrier(struct run *run, struct block_watch *block);
void races_note_fence(struct run *run, const struct block_watch *block);

/* shadow.c */
void shadow_free(struct shadow *shadow);

#endif
