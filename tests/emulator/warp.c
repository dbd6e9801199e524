// SPDX-License-Identifier: MIT
/* Instructions that look across a warp, or at the machine. */
#include "instructions.h"

/* As CUDA's __shfl functions describe it, by segments of a width. */
static int expected_lane(enum tycho_shuffle mode, int lane, int operand,
			 int width)
{
	int first = lane / width * width, within = lane - first;

	switch (mode) {
	case TYCHO_SHUFFLE_INDEX:
		return first + operand % width;
	case TYCHO_SHUFFLE_UP:
		return within >= operand ? lane - operand : lane;
	case TYCHO_SHUFFLE_DOWN:
		return within + operand < width ? lane + operand : lane;
	default:
		return (lane ^ operand) < first + width ? lane ^ operand : lane;
	}
}

static void check_shuffle(struct fixture *fixture, enum tycho_shuffle mode,
			  int width)
{
	int bounds = (32 - width) << 8 | (mode == TYCHO_SHUFFLE_UP ? 0 : 31);
	struct code *code = &fixture->code;

	/* Each of 32 warps tries another operand. */
	code_begin(code);
	code->launch.block[0] = 1024;
	code_thread_index(code, 0);
	EMIT(code, SHR, 3, R(0), IMM(5));
	EMIT(code, IMUL, 2, R(0), LONG(0x01234567));
	EMIT(code, SHFL, 2, R(2), R(3), IMM(bounds), mode);
	code_store_word(code, 2, 0);
	fixture_run(fixture);
	for (int thread = 0; thread < 1024; thread++) {
		int lane = expected_lane(mode, thread % 32, thread / 32, width);

		assert_int_equal(fixture->words[thread],
				 (thread / 32 * 32 + lane) * 0x01234567U);
	}
}

static void shuffles_follow_cuda_for_every_width_and_operand(void **state)
{
	for (int mode = 0; mode < TYCHO_SHUFFLE_COUNT; mode++)
		for (int width = 1; width <= 32; width *= 2)
			check_shuffle(*state, mode, width);
}

static void a_ballot_holds_the_executing_lanes_that_agree(void **state)
{
	struct fixture *fixture = *state;
	struct code *code = &fixture->code;

	for (int trial = 0; trial < 20; trial++) {
		uint64_t masks = trial ? fixture_random(fixture) : UINT64_MAX;
		uint32_t guard = masks, votes = masks >> 32;

		code_begin(code);
		code->params[1] = masks;
		code_thread_index(code, 0);
		for (unsigned int p = 0; p < 2; p++) {
			EMIT(code, BFE, 3, PARAM(8 + 4 * p), R(0), IMM(1));
			EMIT(code, ISETP, p, R(3), IMM(1), .modifiers = EQUAL);
		}
		EMIT(code, BALLOT, 2, P(1), .guard = IF(0));
		code_store_word(code, 2, 0);
		fixture_run(fixture);
		for (int lane = 0; lane < 32; lane++)
			assert_int_equal(fixture->words[lane],
					 guard >> lane & 1 ? guard & votes : 0);
	}
}

static void check_specials(const uint32_t *got, uint32_t block, uint32_t thread)
{
	const uint32_t expected[] = {
		thread % 5,  thread / 5 % 3, thread / 15, 5, 3, 7,
		block % 4,   block / 4 % 2,  block / 8,	  4, 2, 3,
		thread % 32,
	};

	assert_memory_equal(got, expected, sizeof(expected));
	/* The 24 blocks are dealt to 13 SMs, and each has four warps. */
	assert_int_equal(got[TYCHO_SPECIAL_SMID], block % 13);
	assert_int_equal(got[TYCHO_SPECIAL_WARPID],
			 block / 13 * 4 + thread / 32);
	assert_int_equal(got[TYCHO_SPECIAL_NWARPID], 64);
	assert_int_equal(got[TYCHO_SPECIAL_NSMID], 13);
	assert_int_equal(got[TYCHO_SPECIAL_SHARED_BYTES], 100);
}

static void special_registers_describe_the_thread_and_chip(void **state)
{
	const int record_bytes = 4 * TYCHO_SPECIAL_COUNT;
	struct fixture *fixture = *state;
	struct code *code = &fixture->code;

	memcpy(code->launch.grid, (uint32_t[]){ 4, 2, 3 }, 12);
	memcpy(code->launch.block, (uint32_t[]){ 5, 3, 7 }, 12);
	code->launch.shared_bytes = 100;
	for (unsigned int i = 0; i < TYCHO_SPECIAL_COUNT; i++)
		EMIT(code, S2R, i, .modifiers = i);
	for (int i = 5; i >= 0; i--) {
		unsigned int id = i < 3 ? i : i + 3;

		EMIT(code, IMAD, 20, R(20), R(id + 3), R(id));
	}
	EMIT(code, IMAD_WIDE, 20, R(20), IMM(record_bytes), PARAM(0));
	for (unsigned int i = 0; i < TYCHO_SPECIAL_COUNT; i++)
		EMIT(code, STG, 0, R(20), R(i), .modifiers = SIZE_32,
		     .immediate = 4 * i);
	fixture_run(fixture);
	for (size_t i = 0; i < 24 * 105UL; i++)
		check_specials(&fixture->words[i * TYCHO_SPECIAL_COUNT],
			       i / 105, i % 105);
}

static void the_clocks_count_one_cycle_per_instruction(void **state)
{
	struct fixture *fixture = *state;
	const uint64_t *times = fixture->data.cpu;
	struct code *code = &fixture->code;
	uint64_t start_ns;

	/* Past 32 bits. */
	rig_run_for(fixture->rig, 10000000000);
	start_ns = emulator_time_ns(fixture->rig->emulator);
	EMIT(code, CLOCK, 0);
	EMIT(code, TIMER, 2);
	for (int i = 0; i < 704; i++)
		EMIT(code, NOP);
	EMIT(code, CLOCK, 4);
	EMIT(code, TIMER, 6);
	EMIT(code, STG, 0, PARAM(0), R(0), .modifiers = SIZE_128);
	EMIT(code, STG, 0, PARAM(0), R(4), .modifiers = SIZE_128,
	     .immediate = 16);
	fixture_run(fixture);
	assert_int_equal(times[2] - times[0], 706);
	assert_int_equal(times[3] - times[1], 1000);
	assert_int_equal(times[1], (times[0] + 1) * 1000 / 706);
	assert_in_range(times[1], start_ns,
			emulator_time_ns(fixture->rig->emulator));
}

static void a_sleep_takes_its_time_and_leaves_none(void **state)
{
	struct fixture *fixture = *state;
	const uint64_t *times = fixture->data.cpu;
	struct code *code = &fixture->code;

	EMIT(code, MOV, 4, IMM(1));
	EMIT(code, TIMER, 0);
	EMIT(code, SLEEP, 4, LONG(123456));
	EMIT(code, SLEEP, 5, IMM(100));
	EMIT(code, TIMER, 2);
	EMIT(code, STG, 0, PARAM(0), R(0), .modifiers = SIZE_128);
	EMIT(code, STG, 0, PARAM(0), R(4), .modifiers = SIZE_64,
	     .immediate = 16);
	fixture_run(fixture);
	/* Cycle timing adds the latencies of the instructions themselves. */
	assert_in_range(times[1] - times[0], 123550,
			getenv("RIG_TIMING") ? 123570 : 123562);
	assert_int_equal(times[2], 0);
}

int test_warp(void)
{
	const struct CMUnitTest warp[] = {
		RIG_TEST(shuffles_follow_cuda_for_every_width_and_operand),
		RIG_TEST(a_ballot_holds_the_executing_lanes_that_agree),
		RIG_TEST(special_registers_describe_the_thread_and_chip),
		RIG_TEST(the_clocks_count_one_cycle_per_instruction),
		RIG_TEST(a_sleep_takes_its_time_and_leaves_none),
	};

	return cmocka_run_group_tests(warp, NULL, NULL);
}
