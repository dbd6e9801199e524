/* SPDX-License-Identifier: MIT */
/*
 * The engine: the SMs, the workloads that the firmware has loaded, and the
 * distributor that hands their blocks to the SMs; and beside them the copy engines.
 *
 * Device time advances a quantum at a time; quantum.h says how long. In
 * each, the engine hands out blocks, runs every SM to the quantum's end, and
 * retires the blocks that have ended. If that makes room for more, it does so
 * again. SMs run on several host threads, and all else on one, between those
 * runs; so the number of threads changes no device time.
 */
#ifndef ENGINE_H
#define ENGINE_H

#include "emulator/check/check.h"
#include "emulator/core/emulator.h"
#include "emulator/engine/copy.h"
#include "emulator/engine/losses.h"
#include "emulator/engine/workload.h"
#include "emulator/engine/workers.h"

/* The grids_* registers. */
struct grid_flags {
	uint32_t waiting, restoring, issued, ended, drained;
};

struct engine {
	const struct chip *chip;
	const struct executor *executor;
	struct mmu mmu;
	struct link link;
	struct copy_engines copies;
	struct sm *sms;
	struct workers *workers;
	unsigned int next_sm;
	/* NULL under fast timing. */
	struct cycle_model *model;

	struct observer observer;
	struct checker checker;

	struct workload *workloads[TYCHO_GRIDS];
	uint32_t loaded;
	/* The draw or clear that is loaded, if any. */
	struct workload *drawing;
	/* Each space's SMs; the last, for TYCHO_NO_SPACE, has all the chip's. */
	__uint128_t space_sms[TYCHO_SLOTS + 1];
	__uint128_t graphics_sms;
	struct tycho_switch_costs costs[TYCHO_SLOTS + 1];
	struct losses losses[TYCHO_SLOTS];
	/* Saved context that is in L2, and has yet to reach memory. */
	double write_back_bytes;
	/* What the display engine takes of memory's bandwidth. */
	double display_bytes_per_cycle;
	/* When an eviction that waits for blocks to end must be tried again. */
	uint64_t eviction_cycle;
	/* For quantum.h: how long nothing has happened, and the blocks left at the last look. */
	uint64_t steady_cycles, last_unstarted;
	struct grid_flags flags;
	/* Set when the flags change, or a copy ends; the reader clears them. */
	bool flags_changed, copy_ended;
	uint64_t cycle;
	/* EMULATOR_QUANTUM_NS, in cycles. */
	uint64_t usual_quantum;
};

#define for_each_sm(sm, engine)             \
	for (struct sm *sm = (engine)->sms; \
	     sm < (engine)->sms + (engine)->chip->limits.sms; sm++)

static inline unsigned int engine_space_of(const struct engine *engine,
					   const struct workload *work)
{
	return work->space - engine->mmu.spaces;
}

static inline struct workload *engine_workload_of(const struct engine *engine,
						  const struct block *block)
{
	return engine->workloads[block->grid->index];
}

/* distributor.c. Returns whether a block has started, or an SM changed mode. */
bool engine_distribute(struct engine *engine);

/* engine.c: letting time pass. */
int engine_init(struct engine *engine, const struct chip *chip,
		const struct bus *bus, const struct executor *executor,
		unsigned int threads);
void engine_release(struct engine *engine);
bool engine_busy(const struct engine *engine);
/* Runs one quantum, up to the given cycle; less if all its work ends sooner. */
void engine_run_quantum(struct engine *engine, uint64_t until_cycle);
void engine_catch_up(struct engine *engine, uint64_t cycle);
/* Stops a workload's warps from issuing, or lets them go on. */
void engine_hold_workload(struct engine *engine, struct workload *work,
			  bool held);
void engine_remove_block(struct engine *engine, struct sm *sm,
			 struct block *block);

/* What a command takes in device time, how much it moved, and its fault. */
struct outcome {
	uint64_t cycles;
	uint64_t bytes;
	struct tycho_fault fault;
	/* What a save of every register would have moved besides. */
	int64_t spared_bytes;
};

/* The arguments of a command that loads a workload. */
struct load_request {
	enum tycho_engine_command command;
	unsigned int index;
	const struct space *space;
	uint64_t context_address;
	union load_buffer {
		struct tycho_launch launch;
		uint64_t draw_address;
		struct tycho_clear clear;
	} buffer;
};

/* commands.c: see enum tycho_engine_command. */
/* How a workload is to give way, and to whom. */
struct preemption {
	/* TYCHO_PREEMPT_* bits. */
	uint32_t flags;
	uint64_t deadline_cycle;
	/* The space whose costs it adds to, or TYCHO_NO_SPACE. */
	unsigned int space;
};

/* Returns false if the mask has an SM that the chip lacks. */
bool engine_attach(struct engine *engine, unsigned int space, uint64_t root,
		   const struct tycho_sm_mask *mask);
/* What the part of a transfer that is in system memory takes. */
uint64_t engine_link_cycles(const struct engine *engine,
			    const struct transfer *transfer);
/* Lets a change to the workloads show in the registers at once. */
void engine_settle(struct engine *engine);
/* Brings the blocks' state up to date, before some are chosen to leave. */
void engine_interrupt(struct engine *engine);
struct outcome engine_transfer_outcome(const struct engine *engine,
				       const struct transfer *transfer);
bool engine_can_load(const struct engine *engine,
		     const struct load_request *request);
struct outcome engine_load_workload(struct engine *engine,
				    const struct load_request *request);
void engine_start_workload(struct engine *engine, struct workload *work,
			   uint32_t rank);
void engine_drain_workload(struct engine *engine, struct workload *work,
			   unsigned int space);
void engine_free_workload(struct engine *engine, struct workload *work);
/* Tells the observer, if there is one; the times are filled in. */
void engine_note_activity(const struct engine *engine, struct activity activity,
			  uint64_t start_cycle, uint64_t end_cycle);
struct tycho_grid_report engine_report_workload(const struct engine *engine,
						const struct workload *work);
struct outcome engine_stop_copy(struct engine *engine, unsigned int index,
				struct tycho_copy_report *report);
void engine_reset(struct engine *engine);

/* save.c. The first returns whether it is better to let some blocks end. */
bool engine_plan_save(struct engine *engine, const struct workload *work,
		      const struct preemption *how);
struct outcome engine_stop_workload(struct engine *engine,
				    struct workload *work, unsigned int space);
struct outcome engine_save_workload(struct engine *engine,
				    struct workload *work,
				    const struct preemption *how);

struct eviction {
	uint64_t stop_cycles;
	uint32_t losers;
	bool waits;
};

/* eviction.c */
struct outcome engine_evict_for(struct engine *engine, struct workload *work,
				const struct preemption *how,
				struct eviction *eviction);

#endif
