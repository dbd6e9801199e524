// SPDX-License-Identifier: MIT
/* What needs an SM. One kernel, of twelve opcodes, serves all of it. */
#include <stddef.h>

#include "tycho/probe/assembly.h"
#include "tycho/probe/checks.h"
#include "tycho_packets.h"

#define THREADS TYCHO_WARP_LANES
#define BLOCKS 4
#define REGISTERS 8
#define FACTOR 1664525

/* The page that the kernel works on. */
struct board {
	uint32_t starts;
	uint32_t heartbeat;
	/* The kernel waits for this. */
	uint32_t go;
	uint32_t results[BLOCKS * THREADS];
};

struct params {
	uint64_t board;
	uint32_t seed;
	uint32_t pad;
};

struct run {
	struct queue queue;
	struct buffer page;
	volatile struct board *board;
	uint32_t seed;
};

#define BOARD offsetof(struct params, board)
#define SEED offsetof(struct params, seed)
#define LOOP (8 * sizeof(struct tycho_instruction))

static const struct tycho_instruction code[] = {
	/* r4 is the thread's index. It leaves a value in r5, and in shared memory. */
	{ OP(S2R), 2, .modifiers = TYCHO_SPECIAL_TID_X },
	{ OP(S2R), 3, .modifiers = TYCHO_SPECIAL_CTAID_X },
	{ OP(IMAD), 4, KINDS(REGISTER, SHORT, REGISTER), { 3, THREADS, 2 } },
	{ OP(IMAD), 5, KINDS(REGISTER, LONG, PARAM), { 4, 0, SEED }, 0, FACTOR },
	{ OP(SHL), 6, KINDS(REGISTER, SHORT, REGISTER), { 2, 2 } },
	{ OP(IMAD), 7, KINDS(REGISTER, REGISTER, PARAM), { 5, 5, SEED } },
	{ OP(STS), 0, KINDS(REGISTER, REGISTER, REGISTER), { 6, 7 }, WORD },
	{ OP(ATOMG),
	  0,
	  KINDS(PARAM, SHORT, REGISTER),
	  { BOARD, 1 },
	  WORD | TYCHO_ATOMIC_ADD },
	/* LOOP */
	{ OP(ATOMG),
	  0,
	  KINDS(PARAM, SHORT, REGISTER),
	  { BOARD, 1 },
	  WORD | TYCHO_ATOMIC_ADD,
	  offsetof(struct board, heartbeat) },
	{ OP(LDG),
	  0,
	  KINDS(PARAM, REGISTER, REGISTER),
	  { BOARD },
	  WORD,
	  offsetof(struct board, go) },
	{ OP(ISETP),
	  0,
	  KINDS(REGISTER, SHORT, REGISTER),
	  { 0, 0 },
	  TYCHO_COMPARE_EQUAL },
	{ GUARDED(BRA, 0), .immediate = LOOP },
	/* The result is the sum of the two. */
	{ OP(LDS), 7, KINDS(REGISTER, REGISTER, REGISTER), { 6 }, WORD },
	{ OP(IADD), 5, KINDS(REGISTER, REGISTER, REGISTER), { 5, 7 } },
	{ OP(IMAD_WIDE),
	  0,
	  KINDS(REGISTER, SHORT, PARAM),
	  { 4, sizeof(uint32_t), BOARD } },
	{ OP(STG),
	  0,
	  KINDS(REGISTER, REGISTER, REGISTER),
	  { 0, 5 },
	  WORD,
	  offsetof(struct board, results) },
	{ OP(EXIT) },
};

/* Starts the kernel on a new queue in slot 0, and waits until it is in its loop. */
static bool start(struct bench *bench, struct run *run, uint32_t seed)
{
	struct tycho_packet_launch packet = {
		{ TYCHO_PACKET_LAUNCH, sizeof(packet) },
		{ .code_bytes = sizeof(code),
		  .grid = { BLOCKS, 1, 1 },
		  .block = { THREADS, 1, 1 },
		  .registers = REGISTERS,
		  .shared_bytes = THREADS * sizeof(uint32_t),
		  .param_bytes = sizeof(struct params) },
	};
	struct params params = { .seed = seed };

	run->page = space_map(&bench->space, sizeof(struct board),
			      SPACE_READ_WRITE);
	run->board = run->page.cpu;
	run->seed = seed;
	params.board = run->page.address;
	packet.launch.code_address = space_upload(&bench->space, code,
						  sizeof(code),
						  TYCHO_PTE_EXECUTE)
					     .address;
	packet.launch.param_address = space_upload(&bench->space, &params,
						   sizeof(params),
						   TYCHO_PTE_READ)
					      .address;
	if (!queue_start(bench, &run->queue, 0))
		return false;
	queue_submit(bench, &run->queue, &packet, sizeof(packet));
	return bench_await_change(bench, &run->board->heartbeat,
				  "the kernel's count");
}

static bool finish(struct bench *bench, const struct run *run)
{
	run->board->go = 1;
	if (!queue_finish(bench, &run->queue))
		return false;
	for (uint32_t i = 0; i < BLOCKS * THREADS; i++) {
		uint32_t value = i * FACTOR + run->seed;

		if (!bench_expect(bench, run->board->results[i],
				  value + value * value + run->seed,
				  "a thread's result"))
			return false;
	}
	return bench_expect(bench, run->board->starts,
			    (uint64_t)BLOCKS * THREADS,
			    "the number of threads started");
}

bool check_kernel(struct bench *bench)
{
	struct run run;

	return bench_boot(bench) && start(bench, &run, 1) &&
	       finish(bench, &run);
}

/* The kernel's page is exchanged under it. */
bool check_invalidation(struct bench *bench)
{
	const struct tycho_command invalidate = { TYCHO_COMMAND_INVALIDATE,
						  .slot_mask = 1 };
	volatile struct board *other;
	struct run run;

	if (!bench_boot(bench) || !start(bench, &run, 2))
		return false;
	other = space_map(&bench->space, sizeof(*other), 0).cpu;
	*space_entry(&bench->space, run.page.address, TYCHO_TABLE_LEVELS - 1) =
		dma_pool_address(&bench->space.pool, other) | SPACE_READ_WRITE |
		TYCHO_PTE_VALID;
	return bench_command(bench, &invalidate) &&
	       bench_expect_still(bench, &run.board->heartbeat,
				  "the page taken away") &&
	       bench_await_change(bench, &other->heartbeat,
				  "the page put in its place");
}

/* Another kernel has the chip meanwhile, and the first returns to another slot. */
bool check_save_restore(struct bench *bench)
{
	struct run first, second;

	return bench_boot(bench) && start(bench, &first, 3) &&
	       queue_unbind(bench, &first.queue) &&
	       bench_expect_still(bench, &first.board->heartbeat,
				  "a saved kernel's count") &&
	       start(bench, &second, 4) && finish(bench, &second) &&
	       queue_unbind(bench, &second.queue) &&
	       queue_bind(bench, &first.queue,
			  bench->identity.limits.hardware_queues - 1) &&
	       finish(bench, &first);
}

bool check_reset(struct bench *bench)
{
	struct run run;

	return bench_boot(bench) && start(bench, &run, 5) &&
	       bench_reset(bench, false) &&
	       bench_expect_still(bench, &run.board->heartbeat,
				  "after a reset, the kernel's count") &&
	       check_kernel(bench);
}

bool check_bus_master(struct bench *bench)
{
	struct run run;

	if (!bench_boot(bench) || !start(bench, &run, 6))
		return false;
	card_allow_dma(&bench->card, false);
	return bench_expect_still(bench, &run.board->heartbeat,
				  "without bus mastering, the kernel's count");
}

bool check_function_reset(struct bench *bench)
{
	struct run run;

	if (!bench_boot(bench) || !start(bench, &run, 7))
		return false;
	if (!card_reset_function(&bench->card))
		return bench_fail(bench,
				  "the device offers no function-level reset");
	return bench_expect(bench, bench->control->core.state,
			    TYCHO_CORE_HALTED, "core.state") &&
	       bench_expect(bench, bench->control->firmware.ready, 0,
			    "firmware.ready") &&
	       bench_expect_still(bench, &run.board->heartbeat,
				  "the kernel's count") &&
	       check_identity(bench) && check_kernel(bench);
}
