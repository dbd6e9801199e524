// SPDX-License-Identifier: MIT
#include "fixture.h"

#define BLOCKS 60
#define THREADS 160
#define OUTPUT_BYTES (sizeof(uint32_t) * BLOCKS * THREADS)

static struct gpu_object *object;
static uint32_t undisturbed[BLOCKS * THREADS];

static void start_tangle(struct fixture *fixture)
{
	int iterations = 40;
	struct gpu_arg args[] = { GPU_ARG(fixture->data.address),
				  GPU_ARG(iterations) };
	struct gpu_launch launch = { NULL,
				     { BLOCKS },
				     { THREADS },
				     .arg_count = COUNT(args),
				     .args = args };

	memset(fixture->words, 0, OUTPUT_BYTES);
	assert_int_equal(gpu_object_kernel(object, "tangle", &launch.kernel),
			 0);
	assert_int_equal(rig_start(fixture->rig, &launch), 0);
}

static void finish_tangle(struct fixture *fixture)
{
	assert_int_equal(rig_wait(fixture->rig, &fixture->rig->queue, NULL), 0);
}

/* With two SMs, some blocks are still to start at most preemptions. */
static struct fixture *prepare(void **state)
{
	struct fixture *fixture = fixture_change_chip(state, "sms=2");

	rig_load(fixture->rig, object);
	start_tangle(fixture);
	finish_tangle(fixture);
	memcpy(undisturbed, fixture->words, OUTPUT_BYTES);
	for (size_t i = 1; i < COUNT(undisturbed); i++)
		assert_int_not_equal(undisturbed[i], undisturbed[i - 1]);
	return fixture;
}

static const struct tycho_timing *timing_of(const struct rig *rig)
{
	return &rig->control->slots[rig->queue.slot].timing;
}

/* Fills the chip's registers, predicates and shared memory with ones. */
static void write_intruder(struct code *code)
{
	code->launch.grid[0] = 4;
	code->launch.block[0] = 1024;
	code->launch.shared_bytes = 24576;
	EMIT(code, S2R, 0, .modifiers = TYCHO_SPECIAL_TID_X);
	EMIT(code, SHL, 0, R(0), IMM(2));
	for (uint32_t offset = 0; offset < 24576; offset += 4096)
		EMIT(code, STS, 0, R(0), IMM(-1), .modifiers = SIZE_32,
		     .immediate = offset);
	for (unsigned int i = 0; i < CODE_REGISTERS; i++)
		EMIT(code, MOV, i, IMM(-1));
	for (unsigned int i = 0; i < TYCHO_PREDICATES; i++)
		EMIT(code, POR, i, PT, PT);
	EMIT(code, BAR, 0, IMM(0), IMM(0), PT);
	EMIT(code, EXIT);
}

static void preempt(struct fixture *fixture, const struct code *intruder,
		    struct rig_queue *urgent)
{
	struct rig *rig = fixture->rig;
	uint8_t slot = rig->queue.slot;

	switch (fixture_random(fixture) % 3) {
	case 0:
		code_submit(intruder, urgent);
		assert_int_equal(rig_wait(rig, urgent, NULL), 0);
		return;
	case 1:
		rig_run_list(rig, 0, NULL);
		rig_run_for(rig, 2000);
		break;
	default:
		rig_slot_command(rig, TYCHO_COMMAND_UNBIND, slot);
		slot = fixture_random(fixture) % urgent->slot;
		rig_bind(rig, &rig->queue, slot);
	}
	rig_run_list(rig, 2, (uint8_t[]){ urgent->slot, slot });
}

static void run_until_resumed(struct rig *rig, uint32_t switches)
{
	while (timing_of(rig)->switches == switches &&
	       !rig_finished(rig, &rig->queue))
		rig_run_for(rig, 200);
}

static void a_thousand_preemptions_change_no_bit(void **state)
{
	struct fixture *fixture = prepare(state);
	struct rig *rig = fixture->rig;
	uint32_t resumptions = 0;
	struct rig_space space;
	struct rig_queue urgent;
	struct code intruder;

	rig_space_init(rig, &space);
	rig_queue_init(rig, &urgent, &space);
	rig_bind(rig, &urgent, TYCHO_SLOTS - 1);
	code_init(&intruder, rig, &space);
	write_intruder(&intruder);
	rig_run_list(rig, 2, (uint8_t[]){ urgent.slot, rig->queue.slot });

	while (resumptions < 1000) {
		start_tangle(fixture);
		while (!rig_finished(rig, &rig->queue)) {
			struct tycho_timing before;

			rig_run_for(rig, fixture_random(fixture) % 12000);
			before = *timing_of(rig);
			preempt(fixture, &intruder, &urgent);
			if (timing_of(rig)->preemptions == before.preemptions)
				continue;
			run_until_resumed(rig, before.switches);
			resumptions++;
		}
		finish_tangle(fixture);
		assert_memory_equal(fixture->words, undisturbed, OUTPUT_BYTES);
	}
}

/* Stops the kernel part of the way, and returns its save area. */
static uint8_t *save_tangle(struct fixture *fixture)
{
	start_tangle(fixture);
	rig_run_for(fixture->rig, 30000);
	rig_slot_command(fixture->rig, TYCHO_COMMAND_UNBIND, 0);
	return fixture->rig->queue.context.cpu;
}

static void resume(struct rig *rig)
{
	rig_bind(rig, &rig->queue, 0);
	rig_run_list(rig, 1, (uint8_t[]){ 0 });
}

static size_t differing_blocks(const struct fixture *fixture)
{
	size_t count = 0;

	for (size_t i = 0; i < COUNT(undisturbed); i += THREADS)
		count += memcmp(&fixture->words[i], &undisturbed[i],
				THREADS * sizeof(uint32_t)) != 0;
	return count;
}

static void corrupting_the_save_area_changes_the_result(void **state)
{
	struct fixture *fixture = prepare(state);
	uint8_t *area = save_tangle(fixture);
	struct tycho_grid_record *grid = (void *)(area + TYCHO_CONTEXT_GRID);
	uint8_t *shared =
		area + TYCHO_CONTEXT_BLOCKS + sizeof(struct tycho_block_record);
	uint32_t *registers = (void *)(shared + grid->launch.shared_bytes +
				       TYCHO_WARP_RECORD_BYTES);
	struct tycho_register_group saved =
		((struct tycho_register_forms *)registers)[-1].groups[0];
	size_t changed = 0;

	resume(fixture->rig);
	finish_tangle(fixture);
	assert_int_equal(differing_blocks(fixture), 0);

	assert_in_range(__builtin_popcount(saved.live), 1,
			grid->launch.registers);

	/* Lane 2 of the first block's first warp, one whole register at a time. */
	for (size_t i = 0; i < grid->launch.registers && i < 32; i++) {
		uint32_t *next = registers;

		save_tangle(fixture);
		saved = ((struct tycho_register_forms *)registers)[-1].groups[0];
		for (size_t before = 0; before < i; before++)
			if (saved.live >> before & 1)
				next += saved.series >> before & 1 ?
						2 :
						TYCHO_WARP_LANES;
		if ((saved.live & ~saved.series) >> i & 1)
			next[2] ^= 1 << 22;
		resume(fixture->rig);
		if (!rig_wait(fixture->rig, &fixture->rig->queue, NULL)) {
			assert_in_range(differing_blocks(fixture), 0, 1);
			changed += differing_blocks(fixture);
		}
	}
	assert_true(changed);

	/* The number of iterations. */
	save_tangle(fixture);
	area[TYCHO_CONTEXT_PARAMS + 8] += 2;
	resume(fixture->rig);
	finish_tangle(fixture);
	assert_true(differing_blocks(fixture) > BLOCKS / 2);
}

static void shared_memory_comes_back_from_the_save_area(void **state)
{
	struct fixture *fixture = *state;
	struct code *code = &fixture->code;
	uint32_t *shared = (void *)((char *)fixture->rig->queue.context.cpu +
				    TYCHO_CONTEXT_BLOCKS +
				    sizeof(struct tycho_block_record));

	code->launch.shared_bytes = 8;
	EMIT(code, STS, 0, IMM(0), IMM(77), .modifiers = SIZE_32);
	EMIT(code, LDS, 0, IMM(4), .modifiers = SIZE_32);
	EMIT(code, ISETP, 0, R(0), IMM(0), .modifiers = EQUAL);
	EMIT(code, BRA, .immediate = 16, .guard = IF(0));
	EMIT(code, STG, 0, PARAM(0), R(0), .modifiers = SIZE_32);
	EMIT(code, EXIT);
	code_submit(code, &fixture->rig->queue);
	rig_run_for(fixture->rig, 10000);
	rig_slot_command(fixture->rig, TYCHO_COMMAND_UNBIND, 0);
	assert_int_equal(shared[0], 77);
	shared[1] = 1234;
	resume(fixture->rig);
	finish_tangle(fixture);
	assert_int_equal(fixture->words[0], 1234);
}

static void a_damaged_save_area_fails_only_its_queue(void **state)
{
	static const size_t starts[] = { TYCHO_CONTEXT_GRID,
					 TYCHO_CONTEXT_BLOCKS,
					 TYCHO_CONTEXT_BLOCKS + 784,
					 TYCHO_CONTEXT_BLOCKS + 1136 };
	struct fixture *fixture = prepare(state);
	struct rig *rig = fixture->rig;
	int refusals = 0;

	for (int trial = 0; trial < 300; trial++) {
		uint8_t *area = save_tangle(fixture) + starts[trial % 4];

		for (int i = 0; i < 3; i++)
			area[fixture_random(fixture) % 128] ^=
				1 << fixture_random(fixture) % 8;
		resume(rig);
		rig_run_for(rig, 20000);
		assert_int_equal(rig->control->core.state, TYCHO_CORE_RUNNING);
		refusals += rig->control->slots[0].fault.kind ==
			    TYCHO_FAULT_CONTEXT;
		rig_renew_queue(rig, &rig->queue);
	}
	assert_true(refusals > 30);
	start_tangle(fixture);
	finish_tangle(fixture);
	assert_int_equal(differing_blocks(fixture), 0);
}

static void paths_and_threads_agree_on_bits_and_device_time(void **state)
{
	static const struct rig_options ways[] = {
		{ .widest_path = EMULATOR_PLAIN },
		{ .widest_path = EMULATOR_PORTABLE },
		{ .widest_path = EMULATOR_AVX2 },
		{ .widest_path = EMULATOR_EAGER },
		{ .widest_path = EMULATOR_EAGER_AVX2 },
		{ .threads = 1 },
		{ .threads = 4 }
	};
	struct rig_options usual = fixture_options;
	uint64_t end_ns = 0;

	for (size_t i = 0; i < COUNT(ways); i++) {
		struct fixture *fixture;

		fixture_options = ways[i];
		fixture = fixture_change_chip(state, "sms=4");
		fixture_options = usual;
		rig_load(fixture->rig, object);
		start_tangle(fixture);
		finish_tangle(fixture);
		if (!i) {
			memcpy(undisturbed, fixture->words, OUTPUT_BYTES);
			end_ns = timing_of(fixture->rig)->last_instruction_ns;
		}
		assert_int_equal(differing_blocks(fixture), 0);
		assert_int_equal(timing_of(fixture->rig)->last_instruction_ns,
				 end_ns);
	}
}

static void a_new_block_finds_only_zeros_on_the_chip(void **state)
{
	struct fixture *fixture = fixture_change_chip(state, "sms=2");
	struct code *code = &fixture->code;
	struct tycho_launch shape;

	write_intruder(code);
	fixture_run(fixture);
	shape = code->launch;
	code->launch.code_bytes = 0;
	for (unsigned int i = 1; i < CODE_REGISTERS; i++)
		EMIT(code, OR, 0, R(0), R(i));
	for (unsigned int i = 0; i < TYCHO_PREDICATES; i++)
		EMIT(code, SEL, 0, IMM(1), R(0), P(i));
	EMIT(code, S2R, 1, .modifiers = TYCHO_SPECIAL_TID_X);
	EMIT(code, SHL, 1, R(1), IMM(2));
	for (uint32_t offset = 0; offset < shape.shared_bytes; offset += 4096) {
		EMIT(code, LDS, 2, R(1), .modifiers = SIZE_32,
		     .immediate = offset);
		EMIT(code, OR, 0, R(0), R(2));
	}
	code_thread_index(code, 2);
	code_store_word(code, 0, 2);
	memset(fixture->words, 1, 4096 * sizeof(uint32_t));
	fixture_run(fixture);
	for (int thread = 0; thread < 4096; thread++)
		assert_int_equal(fixture->words[thread], 0);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest preemption[] = {
		RIG_TEST(a_thousand_preemptions_change_no_bit),
		RIG_TEST(corrupting_the_save_area_changes_the_result),
		RIG_TEST(shared_memory_comes_back_from_the_save_area),
		RIG_TEST(a_damaged_save_area_fails_only_its_queue),
		RIG_TEST(paths_and_threads_agree_on_bits_and_device_time),
		RIG_TEST(a_new_block_finds_only_zeros_on_the_chip),
	};
	int failures;

	if (argc != 2 || gpu_object_read(argv[1], &object))
		rig_fail("usage: preemption tangle.gpu");
	fixture_options.threads = 2;
	failures = cmocka_run_group_tests(preemption, NULL, NULL);
	gpu_object_free(object);
	return failures != 0;
}
