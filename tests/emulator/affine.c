// SPDX-License-Identifier: MIT
/* Random kernels of index arithmetic, with affine values and on the plain path. */
#include "fixture.h"

#define KERNELS 800
#define BLOCKS 6
#define MOST_THREADS 256
#define PARTS 8
#define VALUES 10
#define PREDICATES 3
#define SHARED_BYTES 12288
#define MEMORY_BYTES (2 * TYCHO_LARGE_PAGE_BYTES)

/* The values follow, at first_value. */
enum {
	X,
	Y,
	BLOCK,
	THREAD,
	SUM,
	ADDRESS,
	FIXED_REGISTERS = ADDRESS + 2
};

static unsigned int first_value;

static uint32_t below(struct fixture *fixture, uint32_t limit)
{
	return fixture_random(fixture) % limit;
}

#define ONE_OF(fixture, array) (array)[below(fixture, COUNT(array))]

/* Never the last, so that it may begin a pair. */
static unsigned int any_value(struct fixture *fixture)
{
	return first_value + below(fixture, VALUES - 1);
}

/* Near where a block's threads would differ in a sign, a carry or an order. */
static uint32_t any_edge(struct fixture *fixture)
{
	static const uint32_t edges[] = { 0, 0, 1U << 31, 1U << 30 };
	uint32_t edge = ONE_OF(fixture, edges), reach = 2 << below(fixture, 9);

	return edge + below(fixture, 2 * reach) - reach;
}

static struct operand any_source(struct fixture *fixture,
				 enum tycho_operand type)
{
	static const int constants[] = { 0, 1, 2, 4, 15, 31, 32, 64, 255, -1 };

	if (type == TYCHO_OPERAND_NONE)
		return (struct operand){};
	if (type == TYCHO_OPERAND_P)
		return (struct operand)P(below(fixture, PREDICATES) |
					 below(fixture, 2) *
						 TYCHO_PREDICATE_NOT);
	if (below(fixture, 3))
		return (struct operand)R(any_value(fixture));
	return (struct operand)IMM(ONE_OF(fixture, constants));
}

static unsigned int any_guard(struct fixture *fixture)
{
	return below(fixture, 8) ? 0 : IF(below(fixture, PREDICATES));
}

static void emit_affine(struct code *code, unsigned int d, int x, int y,
			uint32_t base)
{
	EMIT(code, IMAD, d, R(X), IMM(x), LONG(base));
	EMIT(code, IMAD, d, R(Y), IMM(y), R(d));
}

static void emit_new_value(struct fixture *fixture, unsigned int d)
{
	static const int steps[] = { 0, 0, 0, 0, 1, 1, -1, 4, -16, 30000 };
	int x = ONE_OF(fixture, steps), y = ONE_OF(fixture, steps);

	emit_affine(&fixture->code, d, x, y, any_edge(fixture));
	EMIT(&fixture->code, IADD, d, R(d), R(BLOCK));
	if (below(fixture, 2))
		EMIT(&fixture->code, MOV, d + 1, IMM(-(int)below(fixture, 2)));
}

static void emit_arithmetic(struct fixture *fixture)
{
	static const enum tycho_opcode opcodes[] = {
		TYCHO_OP_MOV,	    TYCHO_OP_MOV_64,	TYCHO_OP_PACK,
		TYCHO_OP_EXTEND,    TYCHO_OP_SEL,	TYCHO_OP_S2R,
		TYCHO_OP_PAND,	    TYCHO_OP_POR,	TYCHO_OP_PXOR,
		TYCHO_OP_ISETP,	    TYCHO_OP_ISETP,	TYCHO_OP_ISETP,
		TYCHO_OP_IADD,	    TYCHO_OP_ISUB,	TYCHO_OP_IMUL,
		TYCHO_OP_IMAD,	    TYCHO_OP_IMIN,	TYCHO_OP_IMAX,
		TYCHO_OP_AND,	    TYCHO_OP_OR,	TYCHO_OP_XOR,
		TYCHO_OP_SHL,	    TYCHO_OP_SHR,	TYCHO_OP_IADD_64,
		TYCHO_OP_IMAD_WIDE, TYCHO_OP_IMAD_WIDE, TYCHO_OP_SHL_64,
		TYCHO_OP_BALLOT,    TYCHO_OP_SHFL,	TYCHO_OP_CLOCK,
		TYCHO_OP_ISUB_64,   TYCHO_OP_IMUL_64,	TYCHO_OP_IDIV,
		TYCHO_OP_SEL_64,    TYCHO_OP_ISETP_64,	TYCHO_OP_I2D,
		TYCHO_OP_FFMA,
	};
	struct line line = { ONE_OF(fixture, opcodes) };
	const struct isa_opcode *info = isa_opcode(line.opcode);

	line.d = info->d == TYCHO_OPERAND_P ? below(fixture, PREDICATES) :
					      any_value(fixture);
	line.a = any_source(fixture, info->source[0]);
	line.b = any_source(fixture, info->source[1]);
	line.c = any_source(fixture, info->source[2]);
	line.guard = any_guard(fixture);
	if (info->format & TYCHO_FORMAT_SIGNED && below(fixture, 2))
		line.modifiers |= TYCHO_MOD_SIGNED;
	if (info->format & TYCHO_FORMAT_SAT && !below(fixture, 4))
		line.modifiers |= TYCHO_MOD_SAT;
	if (info->format & TYCHO_FORMAT_COMPARE)
		line.modifiers |= below(fixture, 16);
	if (info->format & TYCHO_FORMAT_SPECIAL)
		line.modifiers |= below(fixture, TYCHO_SPECIAL_COUNT);
	code_emit(&fixture->code, line);
}

/* Mostly rows, around the border of two pages. A few fault. */
static void emit_access(struct fixture *fixture)
{
	static const int across[] = { 0, 1, 1, 1, 2, 9 };
	static const int down[] = { 0, 1, 16, 17, 20, 32, 64, -32 };
	bool global = below(fixture, 3), store = !below(fixture, 3);
	uint32_t size = below(fixture, 2) ? 2 : below(fixture, 5);
	int bytes = 1 << size, x = ONE_OF(fixture, across);
	int y = bytes > 4 && !global ? (int)below(fixture, 3) :
				       ONE_OF(fixture, down);
	unsigned int values = first_value + below(fixture, VALUES - 3);
	struct code *code = &fixture->code;
	struct line line = { .a = R(ADDRESS),
			     .modifiers = size << TYCHO_MOD_SIZE_SHIFT,
			     .guard = any_guard(fixture) };

	if (bytes > 4 && !global)
		x = x > 0;
	if (!store && bytes < 4 && below(fixture, 2))
		line.modifiers |= TYCHO_MOD_SIGNED;
	emit_affine(code, ADDRESS, x, y, below(fixture, 24));
	if (global) {
		EMIT(code, IMAD_WIDE, ADDRESS, R(ADDRESS), IMM(bytes), PARAM(8),
		     TYCHO_MOD_SIGNED);
		line.opcode = store		? TYCHO_OP_STG :
			      below(fixture, 4) ? TYCHO_OP_LDG :
						  TYCHO_OP_LDC;
		line.immediate =
			TYCHO_LARGE_PAGE_BYTES - 16 * below(fixture, 500);
	} else {
		EMIT(code, IMUL, ADDRESS, R(ADDRESS), IMM(bytes));
		line.opcode = store ? TYCHO_OP_STS : TYCHO_OP_LDS;
		line.immediate = 2048 + 16 * below(fixture, 120);
		if (!below(fixture, 3))
			line.guard = UNLESS(below(fixture, PREDICATES));
	}
	line.immediate += below(fixture, 200) ? 0 : 2;
	if (store)
		line.b = (struct operand)R(values);
	else if (bytes > 4)
		line.d = values;
	else
		line.d = below(fixture, 2) ? ADDRESS : any_value(fixture);
	code_emit(code, line);
	if (!store && line.d == ADDRESS)
		EMIT(code, MOV, any_value(fixture), R(ADDRESS));
}

static void emit_straight(struct fixture *fixture)
{
	for (uint32_t left = 1 + below(fixture, 8); left; left--) {
		uint32_t kind = below(fixture, 8);

		if (kind < 4)
			emit_arithmetic(fixture);
		else if (kind < 6)
			emit_new_value(fixture, any_value(fixture));
		else
			emit_access(fixture);
	}
}

static void emit_control(struct fixture *fixture)
{
	struct code *code = &fixture->code;
	struct tycho_instruction *skip;
	uint32_t kind = below(fixture, 12);

	if (kind < 4) {
		skip = EMIT(code, BRA, .guard = IF(below(fixture, PREDICATES)));
		emit_straight(fixture);
		skip->immediate = code_here(code);
	} else if (kind < 7) {
		EMIT(code, BAR, 0, IMM(0), IMM(0), PT);
	} else if (kind < 8) {
		EMIT(code, ISETP, PREDICATES, R(THREAD),
		     IMM(16 * below(fixture, 6)), .modifiers = LESS);
		EMIT(code, EXIT, .guard = IF(PREDICATES));
	}
}

/*
 * Stores a hash of the values and predicates. The guard keeps the sum from being
 * an affine value, so that each is written out.
 */
static void emit_summary(struct code *code, int part)
{
	for (unsigned int i = 0; i < VALUES; i++)
		EMIT(code, IMAD, SUM, R(SUM), IMM(31), R(first_value + i),
		     .guard = UNLESS(PREDICATES));
	for (unsigned int i = 0; i < PREDICATES; i++)
		EMIT(code, IADD, SUM, R(SUM), IMM(1 << i), .guard = IF(i));
	EMIT(code, IMAD_WIDE, ADDRESS, R(THREAD), IMM(4), PARAM(0));
	EMIT(code, STG, 0, R(ADDRESS), R(SUM), .modifiers = SIZE_32,
	     .immediate = 4 * part * BLOCKS * MOST_THREADS);
}

/* So that a load from the wrong place does not find the same zero. */
static void emit_shared_pattern(struct code *code)
{
	EMIT(code, IMUL, ADDRESS, R(THREAD), IMM(4));
	for (int offset = 2048; offset < SHARED_BYTES / 2; offset += 640) {
		EMIT(code, IADD, SUM, R(ADDRESS), IMM(offset));
		EMIT(code, STS, 0, R(ADDRESS), R(SUM), .modifiers = SIZE_32,
		     .immediate = offset);
	}
}

static void emit_kernel(struct fixture *fixture, uint64_t seed)
{
	static const uint32_t shapes[][3] = {
		{ 256, 1, 1 }, { 160, 1, 1 }, { 16, 16, 1 }, { 16, 10, 1 },
		{ 32, 6, 1 },  { 64, 3, 1 },  { 48, 4, 1 },  { 16, 3, 4 },
	};
	struct code *code = &fixture->code;
	const uint32_t *shape = shapes[seed % COUNT(shapes)];

	fixture->seed = seed;
	/* Some straddle the last register that can be affine. */
	first_value = below(fixture, 4) ? FIXED_REGISTERS : 42;
	code_begin(code);
	code->launch.grid[0] = BLOCKS;
	memcpy(code->launch.block, shape, sizeof(shapes[0]));
	code->launch.registers = 56;
	code->launch.shared_bytes = SHARED_BYTES;
	EMIT(code, S2R, X, .modifiers = TYCHO_SPECIAL_TID_X);
	EMIT(code, S2R, Y, .modifiers = TYCHO_SPECIAL_TID_Y);
	EMIT(code, S2R, BLOCK, .modifiers = TYCHO_SPECIAL_CTAID_X);
	EMIT(code, IMAD, THREAD, R(Y), IMM(shape[0]), R(X));
	emit_shared_pattern(code);
	EMIT(code, IMAD, THREAD, R(BLOCK), IMM(MOST_THREADS), R(THREAD));
	for (unsigned int i = 1; i < VALUES - 1; i++)
		emit_new_value(fixture, first_value + i);
	for (int part = 0; part < PARTS; part++) {
		emit_straight(fixture);
		emit_control(fixture);
		if (part == PARTS - 1 || below(fixture, 2))
			emit_summary(code, part);
	}
	EMIT(code, EXIT);
}

struct outcome {
	uint64_t output, memory, saved, end_ns;
	struct tycho_fault fault;
};

static uint64_t hash_of(const uint32_t *words, size_t count)
{
	uint64_t hash = 0;

	for (size_t i = 0; i < count; i++)
		hash = (hash ^ words[i]) * 0x100000001b3;
	return hash;
}

/* Every other kernel is saved, and restored, on its way. */
static struct outcome run_kernel(struct fixture *fixture, uint64_t seed,
				 const uint32_t *border)
{
	struct rig *rig = fixture->rig;
	const uint32_t *area = rig->queue.context.cpu;
	struct outcome outcome = {};

	emit_kernel(fixture, seed);
	code_submit(&fixture->code, &rig->queue);
	if (seed / 8 % 2) {
		rig_run_for(rig, 1000 + below(fixture, 4000));
		rig_slot_command(rig, TYCHO_COMMAND_UNBIND, 0);
		outcome.saved =
			hash_of(area + TYCHO_CONTEXT_BLOCKS / 4, 1 << 15);
		rig_bind(rig, &rig->queue, 0);
		rig_run_list(rig, 1, (uint8_t[]){ 0 });
	}
	if (rig_wait(rig, &rig->queue, &outcome.fault))
		rig_renew_queue(rig, &rig->queue);
	outcome.output =
		hash_of(fixture->words, (size_t)PARTS * BLOCKS * MOST_THREADS);
	outcome.memory = hash_of(border - 4096, 8192);
	outcome.end_ns = emulator_time_ns(rig->emulator);
	return outcome;
}

static void run_kernels(void **state, enum emulator_path path,
			struct outcome *outcomes)
{
	struct fixture *fixture;
	struct rig_buffer memory;
	uint32_t *words;

	fixture_options = (struct rig_options){ .widest_path = path };
	/* Its one SM stalls often. */
	fixture = fixture_change_chip(state, "sms=1");
	memory = rig_alloc_large(fixture->rig, MEMORY_BYTES);
	words = memory.cpu;
	for (uint32_t i = 0; i < MEMORY_BYTES / 4; i++)
		words[i] = i * 2654435761U;
	fixture->code.params[1] = memory.address;
	for (int seed = 0; seed < KERNELS; seed++)
		outcomes[seed] =
			run_kernel(fixture, seed, words + MEMORY_BYTES / 8);
}

static void affine_values_change_no_bit_fault_or_device_time(void **state)
{
	static struct outcome plain[KERNELS], quick[KERNELS];
	int faults = 0, saves = 0;

	run_kernels(state, EMULATOR_PLAIN, plain);
	for (int path = 0; path < EMULATOR_PATHS; path++) {
		if (path == EMULATOR_PLAIN)
			continue;
		run_kernels(state, path, quick);
		for (int seed = 0; seed < KERNELS; seed++)
			if (memcmp(&quick[seed], &plain[seed], sizeof(*plain)))
				fail_msg("path %d differs on kernel %d", path,
					 seed);
	}
	for (int seed = 1; seed < KERNELS; seed++) {
		faults += plain[seed].fault.kind != 0;
		saves += plain[seed].saved &&
			 plain[seed].saved != plain[seed - 1].saved;
	}
	print_message("%d faults, %d saves\n", faults, saves);
	assert_in_range(faults, 1, KERNELS / 4);
	assert_in_range(saves, KERNELS / 8, KERNELS);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		RIG_TEST(affine_values_change_no_bit_fault_or_device_time),
	};

	return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
