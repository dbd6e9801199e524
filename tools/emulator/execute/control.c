// SPDX-License-Identifier: MIT
/* A warp's control logic: the instructions that steer it, one warp at a time. */
#include "emulator/base/clock.h"
#include "emulator/execute/control.h"
#include "emulator/execute/spin.h"
#include "emulator/sm/probe.h"

#define INSTRUCTION_BYTES ((uint32_t)sizeof(struct tycho_instruction))
#define ONE_CALL (1U << TYCHO_PC_DEPTH_SHIFT)

/* A control instruction that some lanes execute. */
struct step {
	const struct op *op;
	struct issue *issue;
	uint32_t lanes;
	/* The PC of the instruction after it. */
	uint32_t next;
	uint64_t cycle;
};

static uint32_t first_lane_of(const struct step *step, int index)
{
	const uint32_t *values = source(step->op, step->issue, index);

	return values[lowest_bit(step->lanes)];
}

static void fail_step(const struct step *step, enum tycho_fault_kind kind)
{
	fail(step->issue, lowest_bit(step->lanes),
	     (struct tycho_fault){ .kind = kind });
}

static void send_lanes(const struct step *step, uint32_t lanes, uint32_t depth,
		       uint32_t offset)
{
	const struct tycho_launch *launch = &step->issue->grid->record.launch;

	if (offset < launch->code_bytes && !(offset % INSTRUCTION_BYTES)) {
		park(step->issue->warp, lanes,
		     depth | offset / INSTRUCTION_BYTES);
		return;
	}
	fail(step->issue, lowest_bit(lanes),
	     (struct tycho_fault){
		     .kind = offset % INSTRUCTION_BYTES ?
				     TYCHO_FAULT_MISALIGNED :
				     TYCHO_FAULT_OUT_OF_RANGE,
		     .access = TYCHO_ACCESS_EXECUTE,
		     .address = launch->code_address + offset,
	     });
}

/* The call depth saturates, which can only delay reconvergence. */
static void jump(const struct step *step, enum tycho_opcode opcode)
{
	const struct op *op = step->op;
	const uint32_t *a = source(op, step->issue, 0);
	bool call = opcode == TYCHO_OP_CALL || opcode == TYCHO_OP_CALLX;
	uint32_t depth = step->next & PC_DEPTH, left = step->lanes;

	if (call && depth)
		depth -= ONE_CALL;
	else if (opcode == TYCHO_OP_RET && depth != PC_DEPTH)
		depth += ONE_CALL;

	if (opcode == TYCHO_OP_BRA || opcode == TYCHO_OP_CALL) {
		send_lanes(step, left, depth, op->immediate);
		left = 0;
	}
	while (left && !step->issue->block->fault.kind) {
		uint32_t offset = a[lowest_bit(left)];
		uint32_t together = left & lanes_equal_to(a, offset);

		send_lanes(step, together, depth, offset);
		left &= ~together;
	}
	if (call)
		fill_lanes(destination(op, step->issue),
			   (step->next & TYCHO_PC_INSTRUCTION) *
				   INSTRUCTION_BYTES,
			   step->lanes);
}

static void end_lanes(const struct step *step)
{
	struct issue *issue = step->issue;
	struct warp *warp = issue->warp;

	warp->state.alive &= ~step->lanes;
	warp->active &= ~step->lanes;
	issue->block->live_threads -= count_bits(step->lanes);
	release_synced_lanes(warp);
	open_full_barriers(issue->sm, issue->block, step->cycle);
}

static void yield(const struct step *step)
{
	struct warp *warp = step->issue->warp;

	if (warp_unblocked_lanes(warp) == step->lanes ||
	    ++warp->state.yields < TYCHO_YIELD_PATIENCE)
		return;
	warp->state.yields = 0;
	warp->state.yielded |= step->lanes;
	park(warp, step->lanes, step->next);
}

static void spin(const struct step *step, enum tycho_opcode opcode)
{
	const uint32_t *a = source(step->op, step->issue, 0);
	struct warp *warp = step->issue->warp;
	uint32_t lanes = step->lanes;

	if (opcode == TYCHO_OP_SPIN_ENTER)
		spin_enter(warp, lanes);
	else if (opcode == TYCHO_OP_SPIN_WATCH)
		spin_watch(warp, lanes, a);
	else if (opcode == TYCHO_OP_SPIN_ACQUIRE)
		spin_acquire(warp, lanes, a,
			     source_predicate(step->op, step->issue, 1));
	else if (opcode == TYCHO_OP_SPIN_RELEASE)
		spin_release(warp, lanes, a, step->next);
	else
		spin_repeat(warp, lanes, a[lowest_bit(lanes)], step->next);
}

static void sync_lanes(const struct step *step, enum tycho_opcode opcode)
{
	struct warp *warp = step->issue->warp;
	uint32_t waiting = warp->state.at_sync;

	if (step->lanes == warp->state.alive)
		return;
	write_lanes(warp->waits, source(step->op, step->issue, 0), step->lanes);
	warp->state.at_sync |= step->lanes;
	park(warp, step->lanes, step->next);
	release_synced_lanes(warp);
	/* The shuffle or vote that follows would miss the lanes elsewhere. */
	if (opcode == TYCHO_OP_WARPSYNC_ALIGNED &&
	    waiting & ~warp->state.at_sync &
		    ~lanes_equal_to(warp->pcs, step->next))
		fail_step(step, TYCHO_FAULT_DEADLOCK);
}

static void use_barrier(const struct step *step, enum tycho_opcode opcode)
{
	struct issue *issue = step->issue;
	struct warp *warp = issue->warp;
	uint32_t number = first_lane_of(step, 0);
	struct tycho_barrier *barrier;

	if (number >= TYCHO_BARRIERS) {
		fail_step(step, TYCHO_FAULT_INSTRUCTION);
		return;
	}
	barrier = &issue->block->barriers[number];
	if (opcode == TYCHO_OP_BAR_TALLY) {
		fill_lanes(destination(step->op, issue), barrier->last_tally,
			   step->lanes);
		return;
	}
	if (opcode == TYCHO_OP_BAR) {
		barrier->tally += count_bits(
			step->lanes & source_predicate(step->op, issue, 2));
		fill_lanes(warp->waits, number, step->lanes);
		warp->state.at_barrier |= step->lanes;
		if (step->lanes != warp->state.alive)
			park(warp, step->lanes, step->next);
	}
	barrier->arrived += opcode == TYCHO_OP_BAR ? count_bits(step->lanes) :
						     TYCHO_WARP_LANES;
	barrier->expected = MIN(first_lane_of(step, 1), UINT16_MAX);
	issue->block->busy_barriers |= BIT(number);
	open_full_barriers(issue->sm, issue->block, step->cycle);
}

static void read_time(const struct step *step, uint64_t time)
{
	uint8_t *d = destination(step->op, step->issue);

	fill_lanes(d, time, step->lanes);
	fill_lanes(d + TYCHO_REGISTER_BYTES, time >> 32, step->lanes);
}

static void fall_asleep(const struct step *step)
{
	struct warp *warp = step->issue->warp;
	struct sm *sm = step->issue->sm;

	warp->wake_cycle =
		step->cycle + ns_to_cycles(sm->chip, first_lane_of(step, 0));
	warp->sleep_result = destination(step->op, step->issue);
	warp->sleep_lanes = step->lanes;
	fill_lanes(warp->sleep_result, 0, step->lanes);
	warp->ready_cycle = MAX(warp->ready_cycle, warp->wake_cycle);
	if (warp->wake_cycle < sm->quantum_end)
		return;
	sm->sleeping |= BIT64(warp->warp_slot);
	sm->wake_cycle = MIN(sm->wake_cycle, warp->wake_cycle);
}

static void steer(const struct step *step, enum tycho_opcode opcode)
{
	switch (opcode) {
	case TYCHO_OP_EXIT:
		end_lanes(step);
		break;
	case TYCHO_OP_BRA:
	case TYCHO_OP_BRX:
	case TYCHO_OP_CALL:
	case TYCHO_OP_CALLX:
	case TYCHO_OP_RET:
		jump(step, opcode);
		break;
	case TYCHO_OP_YIELD:
		yield(step);
		break;
	case TYCHO_OP_SPIN_ENTER ... TYCHO_OP_SPIN_REPEAT:
		spin(step, opcode);
		break;
	case TYCHO_OP_WARPSYNC:
	case TYCHO_OP_WARPSYNC_ALIGNED:
		sync_lanes(step, opcode);
		break;
	case TYCHO_OP_BAR:
	case TYCHO_OP_BAR_ARRIVE:
	case TYCHO_OP_BAR_TALLY:
		use_barrier(step, opcode);
		break;
	case TYCHO_OP_SLEEP:
		fall_asleep(step);
		break;
	case TYCHO_OP_CLOCK:
		read_time(step, step->cycle);
		break;
	case TYCHO_OP_TIMER:
		read_time(step,
			  cycles_to_ns(step->issue->sm->chip, step->cycle));
		break;
	default:
		fail_step(step, TYCHO_FAULT_TRAP);
	}
}

void ON_PATH(run_control)(const struct op *op, const struct gang *gang,
			  const struct member *member, uint64_t cycle)
{
	struct issue issue = issue_for_member(issue_for_gang(op, gang), member);
	struct warp *warp = member->warp;
	uint32_t active = warp->active, at_sync = warp->state.at_sync;
	uint32_t busy_barriers = issue.block->busy_barriers;
	struct probe *probe = gang->grid->probe;
	struct step step = {
		.op = op,
		.issue = &issue,
		.lanes = active & predicate(warp, op->guard),
		.next = ++warp->pc,
		.cycle = cycle,
	};

	if (step.lanes)
		steer(&step, op->opcode);
	if (warp->active != active)
		park(warp, warp->active, step.next);

	if (!warp_unblocked_lanes(warp) && issue.block->live_threads &&
	    !(issue.block->live_warp_slots & issue.sm->runnable &
	      ~BIT64(warp->warp_slot)))
		fail_step(&step, TYCHO_FAULT_DEADLOCK);
	if (issue.block->fault.kind)
		locate_fault(warp, step.next - 1);
	if (unlikely(probe) && step.lanes) {
		leave_vector_code();
		probe->step(probe, &(struct probed_step){
					   op, issue.sm, warp, step.lanes,
					   busy_barriers, at_sync });
	}
}

uint32_t ON_PATH(next_instruction)(struct warp *warp)
{
	have_active_lanes(warp);
	leave_vector_code();
	return warp->pc & TYCHO_PC_INSTRUCTION;
}

uint32_t ON_PATH(run_warp)(struct sm *sm, struct warp *warp, uint64_t cycle,
			   uint32_t limit)
{
	struct block *block = warp->block;
	uint32_t issued = 0;
	struct gang gang;

	gang.sm = sm;
	gang.grid = block->grid;
	gang.warp_slots = BIT64(warp->warp_slot);
	gang.affine = NULL;
	gang.whole = 0;
	gang.byte_limit = sm->quantum_byte_limit;
	gang.end = gang.members + 1;
	/* A barrier that opens may leave the warp to wait for a later clock. */
	while (issued < limit && warp->ready_cycle <= cycle &&
	       !block->fault.kind && have_active_lanes(warp)) {
		struct progress progress;

		gang.members[0] =
			(struct member){ warp, warp->registers, warp->active };
		gang.pc = warp->pc;
		gang.reconvergence_pc = warp->reconvergence_pc;
		progress = ON_PATH(run_gang)(&gang, limit - issued, 1);
		issued += progress.issued;
		if (progress.undone) {
			if (block->fault.kind)
				handle_access_fault(sm, warp);
			break;
		}
		if (progress.unhandled && needs_control(progress.unhandled))
			ON_PATH(run_control)(
				progress.unhandled, &gang, gang.members,
				cycle + (uint64_t)issued++ * sm->issue_cycles);
		else if (progress.unhandled || !progress.issued)
			decode_next(warp);
	}
	leave_vector_code();
	return issued;
}
