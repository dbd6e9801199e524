/* SPDX-License-Identifier: MIT */
/* The whole device, as the core's own files share it. */
#ifndef DEVICE_H
#define DEVICE_H

#include "emulator/core/riscv.h"
#include "emulator/display/display.h"
#include "emulator/engine/engine.h"

struct emulator {
	struct chip chip;
	struct bus bus;
	/* The engine's cycle lags the core's until the firmware looks at it. */
	struct riscv core;
	struct engine engine;
	struct display display;
	struct screen_config screen;
	struct tycho_engine registers;
	uint64_t timer_cycle;
	/* Since when the core has been running; 0 while it is not. */
	uint64_t awake_cycle;
	uint32_t reset_sequence;
	/* For traces: each slot's last read of user memory, which precedes a load. */
	uint64_t last_reads[TYCHO_SLOTS];

	/* The carrier's own; those in the bus lose interrupts on demand. */
	void (*interrupt)(void *carrier);
	void *carrier;
	unsigned int interrupts_to_lose;
	bool unplugged;
};

void emulator_report_core(const struct emulator *emulator,
			  enum tycho_core_state state);
void emulator_wake_on_event(struct emulator *emulator);
/* Tells the engine and the observer of a new frame, or that there are no more. */
void emulator_report_frame(struct emulator *emulator);

/* Gathers, and returns, the events that the firmware has yet to read. */
uint32_t registers_collect_events(struct emulator *emulator);

/* The core's read and write functions. */
bool registers_read(void *emulator, uint32_t address, uint32_t *value);
bool registers_write(void *emulator, uint32_t address, uint32_t value);

#endif
