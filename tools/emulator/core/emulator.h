/* SPDX-License-Identifier: MIT */
/*
 * The whole GPU, as a library that knows nothing of QEMU or of the host's
 * clock.
 *
 * It has two halves: a RISC-V core that runs the firmware, and the engine,
 * which runs kernels and draws at the firmware's command. The caller supplies a
 * bus, rings the doorbell, and calls emulator_step() to let device time pass.
 * The engine is brought up to the core's time whenever the firmware looks at
 * it. A display engine runs beside them, on the same clock.
 *
 * One thread at a time may call it.
 */
#ifndef EMULATOR_H
#define EMULATOR_H

#include <stdbool.h>
#include <stdint.h>

#include "emulator/memory/bus.h"
#include "lib/chip/chip.h"
#include "tycho_object.h"

/* The step of device time after which the SMs usually meet. */
#define EMULATOR_QUANTUM_NS 1000
#define EMULATOR_FOREVER UINT64_MAX

struct display;
struct emulator;

/* From a block's arrival on an SM until it ends or is preempted, in device time. */
struct block_residency {
	enum tycho_stage stage;
	unsigned int slot;
	unsigned int sm;
	/* Its index among the SM's blocks, which no other has meanwhile. */
	unsigned int block_slot;
	/* Of its kernel's first instruction. */
	uint64_t code_address;
	uint64_t start_ns;
	uint64_t end_ns;
};

enum activity_kind {
	/* From waking to waiting again. */
	ACTIVITY_FIRMWARE,
	/* A grid's time on the chip. */
	ACTIVITY_KERNEL,
	ACTIVITY_DRAW,
	/* The work of a copy engine, and of the paging engine. */
	ACTIVITY_COPY,
	ACTIVITY_MOVE,
	/* The engine's commands. */
	ACTIVITY_LOAD,
	ACTIVITY_RESTORE,
	ACTIVITY_STOP,
	ACTIVITY_SAVE,
	ACTIVITY_EVICT,
	ACTIVITY_DRAIN,
};

/* The first four are masks of the link's directions. */
enum copy_route {
	ROUTE_WITHIN_DEVICE,
	ROUTE_TO_DEVICE,
	ROUTE_TO_SYSTEM,
	ROUTE_WITHIN_SYSTEM,
	ROUTE_FILL,
};

/* Something else that took device time. */
struct activity {
	enum activity_kind kind;
	uint16_t slot;
	/* Or the number of a copy engine. */
	uint16_t grid;
	/* What a command moved, and how much more it would have with every register. */
	uint32_t bytes;
	int32_t spared_bytes;
	/* Of a grid's first instruction, and its packet; either may be 0. */
	uint64_t code_address, packet_address;
	uint64_t start_ns;
	uint64_t end_ns;
	enum copy_route route;
	/* The kernel or copy ended here at a page fault. */
	bool wants_pages;
};

/* Called as each residency or activity ends, on the thread that runs the emulator. */
struct observer {
	void (*block_left)(void *context,
			   const struct block_residency *residency);
	void *context;
	void (*activity_ended)(void *context, const struct activity *activity);
};

/* The monitor, which may be all zeros. */
struct screen_config {
	/* Its native size; zeros for the default. */
	uint32_t width, height;
	/* Called likewise as each frame begins, and when the display goes off. */
	void (*show)(void *context, const struct display *display);
	void *context;
};

/* Builds of the instructions, widest first. They give the same bits. */
enum emulator_path {
	EMULATOR_AVX512,
	EMULATOR_AVX2,
	EMULATOR_PORTABLE,
	/* Portable, and without affine values: the reference for the others. */
	EMULATOR_PLAIN,
	/* For tests: the first two, with code generated for all that runs twice. */
	EMULATOR_EAGER,
	EMULATOR_EAGER_AVX2,
	EMULATOR_PATHS
};

struct emulator_config {
	const struct chip *chip;
	const struct bus *bus;
	/* Threads that run SMs, the caller's among them; 0 counts as 1. */
	unsigned int threads;
	/* A narrower one is used if the host lacks it. */
	enum emulator_path widest_path;
	/* Optional. */
	struct observer observer;
	struct screen_config screen;
};

/* The chip and the bus are copied. Returns NULL, with errno set, on failure. */
struct emulator *emulator_create(const struct emulator_config *config);
void emulator_destroy(struct emulator *emulator);

/* "avx512", "avx2", "portable", "plain", "eager-avx512" or "eager-avx2". */
const char *emulator_path(const struct emulator *emulator);

/* The bus's reset: both memories are as new, but device time goes on. */
void emulator_power_on(struct emulator *emulator);

/* Drops every address that the bus's find() has given. */
void emulator_forget_memory(struct emulator *emulator);

void emulator_ring_doorbell(struct emulator *emulator);

/* Device time. */
uint64_t emulator_time_ns(const struct emulator *emulator);

/*
 * Works for about limit_ns of device time, or a quantum if that is less;
 * an engine command is not cut short. Returns early on going idle.
 */
void emulator_step(struct emulator *emulator, uint64_t limit_ns);

/* How long it will have nothing to do unless rung; 0 while it is busy. */
uint64_t emulator_idle_ns(const struct emulator *emulator);

bool emulator_firmware_is_awake(const struct emulator *emulator);

/* Lets up to that much device time pass, if it is idle. */
void emulator_pass_time(struct emulator *emulator, uint64_t ns);

/* Takes a step toward a device time, busy or idle. Returns false if it is there. */
bool emulator_advance(struct emulator *emulator, uint64_t until_ns);

#endif
