// SPDX-License-Identifier: MIT
/* The inner loop: a gang runs on for as long as its warps stay together. */
#include "emulator/execute/control.h"
#include "emulator/execute/generate/regions.h"

FORCE_INLINE uint32_t pc_of(const struct gang *gang, const struct op *op)
{
	return (gang->pc & PC_DEPTH) | (uint32_t)(op - gang->grid->program.ops);
}

FORCE_INLINE const struct op *reconvergence_op(const struct gang *gang)
{
	const struct program *program = &gang->grid->program;

	return program->ops +
	       MIN(gang->reconvergence_pc - (gang->pc & PC_DEPTH),
		   program->op_count);
}

/*
 * In a warp whose lanes disagree, those that are behind go on and the others
 * wait ahead. Returns NULL if the warps then differ.
 */
static const struct op *diverge(struct gang *gang, const struct op *op)
{
	bool backward = op->target <= op;
	const struct op *behind = backward ? op->target : op + 1;
	const struct op *ahead = backward ? op + 1 : op->target;
	uint32_t here = pc_of(gang, behind), there = pc_of(gang, ahead);
	bool together = true;

	gang->is_full = false;
	gang->whole = 0;
	for_each_member(member, gang) {
		struct warp *warp = member->warp;
		uint32_t taken = member->mask & predicate(warp, op->guard);
		uint32_t waiting = backward ? member->mask & ~taken : taken;

		if (waiting == member->mask) {
			warp->pc = there;
			together = false;
			continue;
		}
		warp->pc = here;
		park(warp, waiting, there);
		if (waiting)
			warp->reconvergence_pc =
				MIN(warp->reconvergence_pc, there);
		member->mask = warp->active;
	}
	gang->reconvergence_pc = MIN(gang->reconvergence_pc, there);
	return together ? behind : NULL;
}

/* Whether any lane of the gang executes an instruction, and any does not. */
struct verdict {
	uint32_t some, not_all;
};

FORCE_INLINE struct verdict test_guard(const struct gang *gang,
				       const struct op *op)
{
	struct verdict verdict = {};

	if (op->guard == TYCHO_PREDICATE_TRUE)
		return (struct verdict){ .some = true };
	if (gang->affine &&
	    gang->affine->known & affine_predicate_bit(op->guard)) {
		uint32_t guard = predicate_affine(gang, op->guard);

		return (struct verdict){ guard, ~guard };
	}
	for_each_member(member, gang) {
		uint32_t guard = predicate(member->warp, op->guard);

		verdict.some |= member->mask & guard;
		verdict.not_all |= member->mask & ~guard;
	}
	return verdict;
}

/* A plain barrier holds nobody up if the gang is a whole block. */
FORCE_INLINE bool pass_barrier(const struct gang *gang, const struct op *op)
{
	struct block *block = gang->members->warp->block;
	uint32_t number;

	if (gang->warp_slots != block->live_warp_slots || gang->grid->probe ||
	    block->busy_barriers || !is_plain_barrier(op, &number))
		return false;
	if (!gang->whole)
		for_each_member(member, gang)
			if (member->mask != member->warp->state.alive)
				return false;
	block->barriers[number] =
		(struct tycho_barrier){ .last_tally = block->live_threads };
	return true;
}

static bool decode(struct grid *grid, const struct op *op)
{
	struct tycho_fault fault;

	leave_vector_code();
	return program_decode(grid, op - grid->program.ops, &fault);
}

/* NULL if it has to run on the warps' own registers. */
FORCE_INLINE const struct member *try_affine(const struct gang *gang,
					     const struct op *op)
{
	if (unlikely(op->uses_bandwidth &
		     (gang->sm->quantum_bytes >= gang->byte_limit))) {
		gang->sm->stalled |= gang->warp_slots;
		return gang->members;
	}
	if (gang->affine && op->run_affine && are_affine(gang, op))
		return op->run_affine(op, gang, gang->members, gang->end);
	return NULL;
}

/* Returns how many instructions it ran. Its last must issue within the cycles. */
FORCE_INLINE uint32_t try_region(const struct gang *gang, const struct op *op,
				 const struct op *end, uint32_t cycles,
				 uint32_t pace)
{
	const struct region *region = region_at(gang, op, end - op);

	if (!region || (region->op_count - 1) * pace >= cycles)
		return 0;
	region_run(region, gang);
	return region->op_count;
}

struct progress ON_PATH(run_gang)(struct gang *gang, uint32_t cycles,
				  uint32_t pace)
{
	const struct op *op =
		gang->grid->program.ops + (gang->pc & TYCHO_PC_INSTRUCTION);
	const struct op *end = reconvergence_op(gang);
	/* A region starts only at the first of a run of arithmetic. */
	const struct op *within_run = NULL;
	struct progress progress = {};
	uint32_t pc;

	while (progress.issued * pace < cycles && op < end) {
		op_handler run = __atomic_load_n(&op->run, __ATOMIC_ACQUIRE);
		struct verdict verdict;

		if (likely(run)) {
			const struct member *done = try_affine(gang, op);

			if (!done) {
				uint32_t count =
					op->fits_region && op != within_run ?
						try_region(
							gang, op, end,
							cycles -
								progress.issued *
									pace,
							pace) :
						0;

				op += count;
				progress.issued += count;
				if (count)
					continue;
				within_run = op + op->fits_region;
				if (gang->affine)
					prepare_operands(gang, op);
				done = run(op, gang, gang->members, gang->end);
			}
			if (unlikely(done != gang->end)) {
				progress.undone = done;
				break;
			}
			op++;
			progress.issued++;
			continue;
		}
		/*
		 * Which SM decodes first is chance, so decoding must not stop a
		 * gang.
		 */
		if (unlikely(!needs_control(op))) {
			if (decode(gang->grid, op))
				continue;
			progress.unhandled = op;
			break;
		}
		verdict = test_guard(gang, op);
		if (!verdict.some ||
		    (op->opcode == TYCHO_OP_BAR && !verdict.not_all &&
		     pass_barrier(gang, op))) {
			op++;
		} else if (op->opcode != TYCHO_OP_BRA || !op->target) {
			progress.unhandled = op;
			break;
		} else if (!verdict.not_all) {
			op = op->target;
		} else {
			op = diverge(gang, op);
			if (!op)
				return (struct progress){ progress.issued + 1 };
			end = reconvergence_op(gang);
		}
		progress.issued++;
	}
	pc = pc_of(gang, op);
	for_each_member(member, gang)
		member->warp->pc =
			pc + (progress.undone && member < progress.undone);
	return progress;
}
