/* SPDX-License-Identifier: MIT */
/* A device that lasts from one input to the next, for a client to abuse. */
#ifndef VICTIM_H
#define VICTIM_H

#include "assembler.h"
#include "fuzz.h"

#define VICTIM_DATA_BYTES (64 << 10)

struct victim {
	struct rig *rig;
	/* Its parameter 0 is the data's address. */
	struct code code;
	struct rig_buffer data;
	/* Mapped for the client, but privileged. */
	struct rig_buffer forbidden;
};

/* With an empty kernel, and data that is all zeros. */
struct victim *victim_begin(void);

/*
 * Lets the submitted job run for a while, and through a save and a restore.
 * Requires that it has harmed nothing but its own queue, which is renewed.
 */
void victim_finish(struct victim *victim, uint64_t first_ns);

/* Any instructions in any shape of launch, and then victim_finish(). */
void victim_run_any_kernel(struct victim *victim, struct input *input);

#endif
