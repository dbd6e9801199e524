/* SPDX-License-Identifier: MIT */
/*
 * Long quanta, which make the emulator faster and are no part of the hardware.
 *
 * While one long kernel has the chip to itself, and its threads do not
 * wait for one another, nothing comes of the SMs' meetings but new blocks. The
 * quantum then grows, so that an SM runs many blocks while the host has its state
 * cached, and threads meet less often. It shrinks again before the kernel ends, and
 * never reaches past a timer of the guest's or the firmware's.
 */
#ifndef QUANTUM_H
#define QUANTUM_H

#include "emulator/engine/engine.h"

/* The most that the next quantum may have. */
uint64_t quantum_cycles(const struct engine *engine);

/* In a long quantum: times the blocks that have ended by their traffic. */
void quantum_pace_blocks(struct sm *sm);
/* Hands out blocks within a long quantum. Returns whether the SMs have more to do. */
bool quantum_refill(struct engine *engine);

/* After a quantum of some cycles, and before the link forgets its traffic. */
void quantum_note_end(struct engine *engine, uint64_t cycles);

#endif
