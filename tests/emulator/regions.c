// SPDX-License-Identifier: MIT
/* Generated code: long runs of random arithmetic, against the plain path. */
#include "fixture.h"

#define KERNELS 150
#define BLOCKS 3
#define MOST_THREADS 256
/* More than the host has vectors, and than can be affine. */
#define VALUES 56
#define PREDICATES 3

enum {
	THREAD = VALUES,
	ADDRESS = THREAD + 2,
	LEFT = ADDRESS + 2,
	REGISTERS
};

static enum emulator_path eager_path;

static uint32_t below(struct fixture *fixture, uint32_t limit)
{
	return fixture_random(fixture) % limit;
}

/* With few registers, results are soon used again. */
static struct operand any_source(struct fixture *fixture,
				 enum tycho_operand type, uint32_t registers)
{
	if (type == TYCHO_OPERAND_NONE)
		return (struct operand){};
	if (type == TYCHO_OPERAND_P)
		return (struct operand)P(below(fixture, PREDICATES) |
					 below(fixture, 2) *
						 TYCHO_PREDICATE_NOT);
	if (below(fixture, 5))
		return (struct operand)R(below(fixture, registers - 1));
	return (struct operand)IMM(below(fixture, 80) - 8);
}

static void emit_arithmetic(struct fixture *fixture, uint32_t registers)
{
	static const enum tycho_opcode ranges[][2] = {
		{ TYCHO_OP_MOV, TYCHO_OP_SEL_64 },
		{ TYCHO_OP_PAND, TYCHO_OP_IMAD },
		{ TYCHO_OP_IMIN, TYCHO_OP_SHR },
		{ TYCHO_OP_IADD_64, TYCHO_OP_IMAD_WIDE },
		{ TYCHO_OP_AND_64, TYCHO_OP_FSQRT },
		{ TYCHO_OP_FADD, TYCHO_OP_FSQRT },
		{ TYCHO_OP_DADD, TYCHO_OP_DSQRT },
	};
	const enum tycho_opcode *range = ranges[below(fixture, COUNT(ranges))];
	struct line line = { range[0] +
			     below(fixture, range[1] - range[0] + 1) };
	const struct isa_opcode *info = isa_opcode(line.opcode);
	uint32_t bits = fixture_random(fixture);

	line.d = below(fixture,
		       info->d == TYCHO_OPERAND_P ? PREDICATES : registers - 1);
	line.a = any_source(fixture, info->source[0], registers);
	line.b = any_source(fixture, info->source[1], registers);
	line.c = any_source(fixture, info->source[2], registers);
	if (!below(fixture, 5))
		line.guard = IF(any_source(fixture, TYCHO_OPERAND_P, 0).value);
	if (info->format & TYCHO_FORMAT_SIGNED)
		line.modifiers |= bits & TYCHO_MOD_SIGNED;
	if (info->format & TYCHO_FORMAT_NEGATE)
		line.modifiers |= bits &
				  (TYCHO_MOD_NEGATE_A | TYCHO_MOD_NEGATE_B |
				   (info->source[2] ? TYCHO_MOD_NEGATE_C : 0));
	if (info->format & TYCHO_FORMAT_COMPARE)
		line.modifiers |=
			1 + bits % (line.opcode >= TYCHO_OP_FSETP ? 14 : 6);
	code_emit(&fixture->code, line);
}

/* Some registers are the same in all threads, and some lanes leave the loop early. */
static void emit_kernel(struct fixture *fixture, uint64_t seed)
{
	struct code *code = &fixture->code;
	uint32_t registers, top;

	fixture->seed = seed;
	registers = seed % 2 ? 8 : VALUES;
	code_begin(code);
	code->launch.registers = REGISTERS;
	code->launch.grid[0] = BLOCKS;
	code->launch.block[0] = seed % 3 ? MOST_THREADS :
					   1 + below(fixture, MOST_THREADS);
	code_thread_index(code, THREAD);
	for (int i = 0; i < VALUES; i++) {
		if (below(fixture, 3))
			EMIT(code, IMUL, i, R(THREAD),
			     LONG((uint32_t)fixture_random(fixture)));
		else
			EMIT(code, MOV, i,
			     LONG((uint32_t)fixture_random(fixture)));
	}
	EMIT(code, AND, LEFT, R(THREAD), IMM(below(fixture, 2) * 17));
	top = code_here(code);
	for (uint32_t left = 1 + below(fixture, 90); left; left--)
		emit_arithmetic(fixture, registers);
	EMIT(code, IADD, LEFT, R(LEFT), IMM(-8));
	EMIT(code, ISETP, PREDICATES, R(LEFT), IMM(-20),
	     .modifiers = LESS | TYCHO_MOD_SIGNED);
	EMIT(code, BRA, .immediate = top, .guard = UNLESS(PREDICATES));

	for (int i = 0; i < PREDICATES; i++)
		EMIT(code, XOR, VALUES - 1, R(VALUES - 1), IMM(1 << i),
		     .guard = IF(i));
	EMIT(code, IMAD_WIDE, ADDRESS, R(THREAD), IMM(4 * VALUES), PARAM(0));
	for (int i = 0; i < VALUES; i += 4)
		EMIT(code, STG, 0, R(ADDRESS), R(i), .modifiers = SIZE_128,
		     .immediate = 4 * i);
}

static struct fixture *use_path(void **state, enum emulator_path path)
{
	struct fixture *fixture;

	fixture_options = (struct rig_options){ .widest_path = path };
	fixture = fixture_change_chip(state, "sms=2");
	fixture_options = (struct rig_options){};
	return fixture;
}

static uint64_t hash_of_run(struct fixture *fixture, uint64_t seed)
{
	uint64_t hash;

	emit_kernel(fixture, seed);
	fixture_run(fixture);
	hash = emulator_time_ns(fixture->rig->emulator);
	for (uint32_t i = 0; i < BLOCKS * MOST_THREADS * VALUES; i++)
		hash = (hash ^ fixture->words[i]) * 0x100000001b3;
	return hash;
}

static void regions_change_no_bit_or_device_time(void **state)
{
	struct fixture *fixture = use_path(state, EMULATOR_PLAIN);
	uint64_t expected[KERNELS];

	for (int seed = 0; seed < KERNELS; seed++)
		expected[seed] = hash_of_run(fixture, seed);
	fixture = use_path(state, eager_path);
	for (int seed = 0; seed < KERNELS; seed++)
		if (hash_of_run(fixture, seed) != expected[seed])
			fail_msg("kernel %d differs", seed);
}

/* Those with these permissions, and no file. */
static int count_mappings(const char *permissions)
{
	FILE *maps = fopen("/proc/self/maps", "re");
	char line[1024];
	int count = 0;

	assert_non_null(maps);
	while (maps && fgets(line, sizeof(line), maps))
		count += strstr(line, permissions) && !strpbrk(line, "/[");
	if (maps)
		fclose(maps);
	return count;
}

static void
a_hot_loop_has_code_that_nothing_can_write_until_it_ends(void **state)
{
	struct fixture *fixture = use_path(state, eager_path == EMULATOR_EAGER ?
							  EMULATOR_AVX512 :
							  EMULATOR_AVX2);
	struct code *code = &fixture->code;
	uint32_t top;

	code_begin(code);
	code->launch.block[0] = MOST_THREADS;
	EMIT(code, S2R, 0, .modifiers = TYCHO_SPECIAL_LANEID);
	top = code_here(code);
	for (int i = 0; i < 2; i++) {
		EMIT(code, IMAD, 1, R(1), R(1), R(0));
		EMIT(code, XOR, 1, R(1), R(0));
	}
	EMIT(code, IADD, 2, R(2), IMM(1));
	EMIT(code, ISETP, 0, R(2), IMM(5000), .modifiers = LESS);
	EMIT(code, BRA, .immediate = top, .guard = IF(0));
	EMIT(code, EXIT);
	code_submit(code, &fixture->rig->queue);
	rig_run_for(fixture->rig, 30000);
	assert_true(count_mappings(" r-xp ") > 0);
	assert_int_equal(count_mappings(" rwx"), 0);
	assert_int_equal(rig_wait(fixture->rig, &fixture->rig->queue, NULL), 0);
	assert_int_equal(count_mappings(" r-xp "), 0);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		RIG_TEST(regions_change_no_bit_or_device_time),
		RIG_TEST(
			a_hot_loop_has_code_that_nothing_can_write_until_it_ends),
	};

	if (!fixture_choose_path(argc, argv))
		return 0;
	eager_path = fixture_options.widest_path;
	return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
