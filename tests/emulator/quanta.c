// SPDX-License-Identifier: MIT
/* Long quanta, against the same kernels in quanta of the usual length. */
#include <sys/param.h>

#include "fixture.h"

#define THREADS 256
#define LONGEST_NS (16 * EMULATOR_QUANTUM_NS)

enum {
	THREAD,
	LEFT = THREAD + 2,
	VALUE,
	ADDRESS
};

struct shape {
	uint32_t blocks, threads;
	/* Each thread loops so often, and up to spread times more in some blocks. */
	uint32_t iterations, spread;
	/* In each iteration. */
	uint32_t loads, additions;
};

struct outcome {
	uint64_t device_ns, longest_step_ns;
};

static void emit_kernel(struct code *code, struct shape shape)
{
	uint32_t top;

	code_begin(code);
	code->launch.grid[0] = shape.blocks;
	code->launch.block[0] = shape.threads;
	code_thread_index(code, THREAD);
	EMIT(code, AND, THREAD, R(THREAD), LONG(FIXTURE_DATA_BYTES / 4 - 1));
	EMIT(code, IMAD_WIDE, ADDRESS, R(THREAD), IMM(4), PARAM(0));
	EMIT(code, S2R, LEFT, .modifiers = TYCHO_SPECIAL_CTAID_X);
	EMIT(code, IMUL, LEFT, R(LEFT), LONG(2654435761U));
	EMIT(code, IMULHI, LEFT, R(LEFT), LONG(shape.spread));
	EMIT(code, IADD, LEFT, R(LEFT), LONG(shape.iterations));
	top = code_here(code);
	for (uint32_t i = 0; i < shape.loads; i++)
		EMIT(code, LDG, VALUE, R(ADDRESS), .modifiers = SIZE_32);
	for (uint32_t i = 0; i < shape.additions; i++)
		EMIT(code, IADD, VALUE, R(VALUE), IMM(1));
	EMIT(code, IADD, LEFT, R(LEFT), IMM(-1));
	EMIT(code, ISETP, 0, R(LEFT), IMM(0), .modifiers = EQUAL);
	EMIT(code, BRA, .immediate = top, .guard = UNLESS(0));
}

static struct outcome run_in_steps(struct fixture *fixture, uint64_t limit_ns)
{
	struct rig *rig = fixture->rig;
	const struct tycho_timing *timing = &rig->control->slots[0].timing;
	struct outcome outcome = {};

	rig_run_for(rig, 5000);
	code_submit(&fixture->code, &rig->queue);
	while (!emulator_idle_ns(rig->emulator)) {
		uint64_t before = emulator_time_ns(rig->emulator);
		bool by_firmware = emulator_firmware_is_awake(rig->emulator);

		emulator_step(rig->emulator, limit_ns);
		if (!by_firmware)
			outcome.longest_step_ns =
				MAX(outcome.longest_step_ns,
				    emulator_time_ns(rig->emulator) - before);
	}
	outcome.device_ns =
		timing->last_instruction_ns - timing->first_instruction_ns;
	return outcome;
}

static void kernels_take_as_long_within_two_percent(void **state)
{
	static const struct shape shapes[] = {
		{ 6000, THREADS, 1, 0, 3, 1 },	{ 3000, THREADS, 1, 0, 1, 120 },
		{ 2000, THREADS, 1, 8, 2, 30 }, { 20000, 32, 2, 3, 1, 20 },
		{ 400, 1024, 3, 0, 4, 50 },	{ 110, THREADS, 100, 0, 0, 40 },
	};
	struct fixture *fixture = *state;

	for (size_t i = 0; i < COUNT(shapes); i++) {
		struct outcome usual, longer;

		emit_kernel(&fixture->code, shapes[i]);
		EMIT(&fixture->code, EXIT);
		usual = run_in_steps(fixture, EMULATOR_QUANTUM_NS);
		longer = run_in_steps(fixture, 100 * LONGEST_NS);
		print_message("%zu ns, and %zu in quanta of up to %zu\n",
			      usual.device_ns, longer.device_ns,
			      longer.longest_step_ns);
		assert_in_range(usual.longest_step_ns, 1,
				EMULATOR_QUANTUM_NS + 1);
		assert_in_range(longer.longest_step_ns, 3 * EMULATOR_QUANTUM_NS,
				LONGEST_NS + 1);
		assert_in_range(longer.device_ns, usual.device_ns * 0.98,
				usual.device_ns * 1.02);
	}
}

/* Which SM gets the longest of the last blocks is chance, in quanta of any length. */
static void uneven_blocks_take_as_long_on_average(void **state)
{
	struct fixture *fixture = *state;
	uint64_t usual_ns = 0, longer_ns = 0;

	for (uint32_t i = 0; i < 12; i++) {
		emit_kernel(&fixture->code,
			    (struct shape){ 300 + 7 * i, THREADS, 1,
					    150 + 10 * i, 0, 30 });
		EMIT(&fixture->code, EXIT);
		usual_ns +=
			run_in_steps(fixture, EMULATOR_QUANTUM_NS).device_ns;
		longer_ns += run_in_steps(fixture, LONGEST_NS).device_ns;
	}
	assert_in_range(longer_ns, usual_ns * 0.98, usual_ns * 1.02);
}

static void paths_and_threads_agree_on_device_time(void **state)
{
	uint64_t expected_ns = 0;

	for (int way = 0; way < 2 * EMULATOR_PATHS; way++) {
		struct fixture *fixture;
		struct outcome outcome;

		fixture_options =
			(struct rig_options){ .widest_path = way / 2,
					      .threads = 1 + way % 2 };
		fixture = fixture_change_chip(state, "sms=3");
		emit_kernel(&fixture->code,
			    (struct shape){ 600, THREADS, 1, 5, 2, 20 });
		EMIT(&fixture->code, EXIT);
		outcome = run_in_steps(fixture, LONGEST_NS);
		assert_true(outcome.longest_step_ns > 3 * EMULATOR_QUANTUM_NS);
		expected_ns = expected_ns ?: outcome.device_ns;
		assert_int_equal(outcome.device_ns, expected_ns);
	}
	fixture_options = (struct rig_options){};
}

static void threads_that_may_wait_keep_short_quanta(void **state)
{
	const struct line signals[] = {
		{ TYCHO_OP_SPIN_ENTER },
		{ TYCHO_OP_YIELD },
		{ TYCHO_OP_MEMBAR },
		{ TYCHO_OP_TIMER, ADDRESS },
	};
	struct fixture *fixture = *state;

	for (size_t i = 0; i < COUNT(signals); i++) {
		emit_kernel(&fixture->code,
			    (struct shape){ 3000, THREADS, 1, 0, 3, 1 });
		code_emit(&fixture->code, signals[i]);
		EMIT(&fixture->code, EXIT);
		assert_in_range(
			run_in_steps(fixture, LONGEST_NS).longest_step_ns, 1,
			EMULATOR_QUANTUM_NS + 1);
		assert_true(rig_finished(fixture->rig, &fixture->rig->queue));
	}
}

static void a_late_fault_names_its_block(void **state)
{
	struct fixture *fixture = *state;
	struct code *code = &fixture->code;

	emit_kernel(code, (struct shape){ 20000, THREADS, 1, 0, 3, 1 });
	EMIT(code, S2R, LEFT, .modifiers = TYCHO_SPECIAL_CTAID_X);
	EMIT(code, ISETP, 0, R(LEFT), IMM(9000), .modifiers = EQUAL);
	EMIT(code, TRAP, .guard = IF(0));
	assert_int_equal(
		fixture_run_to_fault(fixture, TYCHO_FAULT_TRAP).block[0], 9000);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		RIG_TEST(kernels_take_as_long_within_two_percent),
		RIG_TEST(uneven_blocks_take_as_long_on_average),
		RIG_TEST(paths_and_threads_agree_on_device_time),
		RIG_TEST(threads_that_may_wait_keep_short_quanta),
		RIG_TEST(a_late_fault_names_its_block),
	};

	return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
