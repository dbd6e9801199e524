// SPDX-License-Identifier: MIT
/* The host's code for each instruction that a region may have. */
#include "emulator/execute/floating.h"
#include "emulator/execute/generate/regions.h"
#include "emulator/execute/generate/values.h"
#include "lib/isa/isa.h"

#define NEEDS_HANDLER (TYCHO_MOD_ROUND | TYCHO_MOD_FTZ | TYCHO_MOD_SAT)
#define OUTCOMES \
	(TYCHO_COMPARE_LESS | TYCHO_COMPARE_EQUAL | TYCHO_COMPARE_GREATER)

struct lowering;
typedef void (*lower_function)(struct values *values, const struct op *op,
			       const struct lowering *how);

struct lowering {
	lower_function lower;
	ZydisMnemonic plain, if_signed;
	/* In a multiply-add of integers. */
	ZydisMnemonic add;
	enum reading reading;
};

static ZydisMnemonic mnemonic_of(const struct op *op,
				 const struct lowering *how)
{
	return is_signed(op) ? how->if_signed : how->plain;
}

static vector apply(struct values *values, ZydisMnemonic mnemonic, vector a,
		    vector b)
{
	vector result = new_vector(values);

	X86_AS(&values->code, mnemonic, in(result), EVERY_LANE, in(a),
	       b ? in(b) : (x86_operand){});
	return result;
}

static vector blend(struct values *values, x86_operand lanes, vector yes,
		    vector no)
{
	vector result = new_vector(values);

	X86(&values->code, VPBLENDMD, in(result), lanes, in(no), in(yes));
	return result;
}

static void put_word(struct values *values, const struct op *op, size_t word,
		     vector result)
{
	size_t offset = op->d + word * TYCHO_REGISTER_BYTES;

	if (op->guard != TYCHO_PREDICATE_TRUE)
		result = blend(values, GUARDED_LANES, as_bits(values, result),
			       read_register(values, offset, AS_BITS));
	write_word(values, offset, result);
}

static void put_wide(struct values *values, const struct op *op,
		     struct wide result)
{
	if (op->guard == TYCHO_PREDICATE_TRUE) {
		write_wide(values, op->d, result);
		return;
	}
	for (int word = 0; word < 2; word++)
		put_word(values, op, word, word_of_wide(values, result, word));
}

/* The result is in MASK_A. */
static void put_mask(struct values *values, const struct op *op)
{
	x86_operand lanes = op->guard == TYCHO_PREDICATE_TRUE ? ACTIVE_LANES :
								GUARDED_LANES;
	struct x86_code *code = &values->code;

	read_predicate(values, MASK_B, op->d);
	X86(code, KANDW, MASK_A, lanes, MASK_A);
	X86(code, KANDNW, MASK_B, lanes, MASK_B);
	X86(code, KORW, MASK_A, MASK_A, MASK_B);
	X86(code, KMOVW, predicate_memory(values, op->d), MASK_A);
}

/* On one vector of each operand, whose lanes have 4 or 8 bytes. */
static vector calculate(struct values *values, const struct op *op,
			const struct lowering *how, vector *operands,
			unsigned int bytes)
{
	vector result;

	for (int i = 0; i < 3; i++) {
		vector sign;

		if (!operands[i] || !negation(op->modifiers, i))
			continue;
		sign = constant_vector(values, BIT64(8 * bytes - 1), bytes);
		X86(&values->code, VPXORD, in(sign), EVERY_LANE, in(sign),
		    in(operands[i]));
		operands[i] = sign;
	}
	if (operands[2] && how->reading == AS_NUMBER) {
		result = apply(values, ZYDIS_MNEMONIC_VMOVAPS, operands[2], 0);
		X86_AS(&values->code, how->plain, in(result), EVERY_LANE,
		       in(operands[0]), in(operands[1]));
	} else {
		result = apply(values, mnemonic_of(op, how), operands[0],
			       operands[1]);
	}
	if (how->add)
		X86_AS(&values->code, how->add, in(result), EVERY_LANE,
		       in(result), in(operands[2]));
	if (how->reading == AS_NUMBER)
		mark_raw(values, result, bytes);
	return result;
}

static void on_words(struct values *values, const struct op *op,
		     const struct lowering *how)
{
	vector operands[3] = {};

	for (int i = 0; i < 3 && isa_opcode(op->opcode)->source[i]; i++)
		operands[i] = read_word(values, op, i, 0, how->reading);
	put_word(values, op, 0, calculate(values, op, how, operands, 4));
}

/* An operand of one word is extended with zeros. */
static void on_pairs(struct values *values, const struct op *op,
		     const struct lowering *how)
{
	const enum tycho_operand *types = isa_opcode(op->opcode)->source;
	vector operands[2][3] = {};
	struct wide result;

	for (int i = 0; i < 3 && types[i]; i++) {
		struct wide wide;

		if (types[i] == TYCHO_OPERAND_W) {
			vector low = read_word(values, op, i, 0, AS_BITS);

			wide = join_words(values, low,
					  constant_vector(values, 0, 4));
		} else {
			wide = read_wide(values, op, i, how->reading);
		}
		operands[0][i] = wide.halves[0];
		operands[1][i] = wide.halves[1];
	}
	for (int half = 0; half < 2; half++)
		result.halves[half] =
			calculate(values, op, how, operands[half], 8);
	put_wide(values, op, result);
}

/* A move needs no code: the register gets the vector of its source. */
static void move(struct values *values, const struct op *op,
		 const struct lowering *how)
{
	bool is_wide = op->opcode != TYCHO_OP_MOV;
	vector low = read_word(values, op, 0, 0, AS_NUMBER), high = 0;

	if (op->opcode == TYCHO_OP_MOV_64)
		high = read_word(values, op, 0, 1, AS_NUMBER);
	else if (op->opcode == TYCHO_OP_PACK)
		high = read_word(values, op, 1, 0, AS_NUMBER);
	else if (is_wide && is_signed(op))
		high = apply(values, ZYDIS_MNEMONIC_VPSRAVD,
			     as_bits(values, low),
			     constant_vector(values, 31, 4));
	else if (is_wide)
		high = constant_vector(values, 0, 4);
	put_word(values, op, 0, low);
	if (is_wide)
		put_word(values, op, 1, high);
}

static void choose(struct values *values, const struct op *op,
		   const struct lowering *how)
{
	int words = op->opcode == TYCHO_OP_SEL ? 1 : 2;
	vector results[2];

	read_predicate(values, MASK_A, op->sources[2].offset);
	for (int word = 0; word < words; word++) {
		vector yes = read_word(values, op, 0, word, AS_BITS);

		results[word] = blend(values, MASK_A, yes,
				      read_word(values, op, 1, word, AS_BITS));
	}
	for (int word = 0; word < words; word++)
		put_word(values, op, word, results[word]);
}

static void compare(struct values *values, const struct op *op,
		    const struct lowering *how)
{
	/* The host's numbers for the tests, by the outcomes for which they hold. */
	static const uint8_t of_integers[] = { 3, 1, 0, 2, 6, 4, 5, 7 };
	static const uint8_t of_singles[] = { 11, 1, 0, 2,  14, 12, 13, 7,
					      3,  9, 8, 10, 6,	4,  5,	15 };
	vector a = read_word(values, op, 0, 0, how->reading);
	vector b = read_word(values, op, 1, 0, how->reading);

	X86_AS(&values->code, mnemonic_of(op, how), MASK_A, EVERY_LANE, in(a),
	       in(b),
	       x86_immediate(
		       how->reading == AS_NUMBER ?
			       of_singles[function_of(op) &
					  (OUTCOMES | TYCHO_COMPARE_UNORDERED)] :
			       of_integers[function_of(op) & OUTCOMES]));
	put_mask(values, op);
}

static void on_predicates(struct values *values, const struct op *op,
			  const struct lowering *how)
{
	read_predicate(values, MASK_A, op->sources[0].offset);
	read_predicate(values, MASK_B, op->sources[1].offset);
	X86_AS(&values->code, how->plain, MASK_A, MASK_A, MASK_B);
	put_mask(values, op);
}

#define HOST(name) ZYDIS_MNEMONIC_##name
#define NUMBERS(lower, name) { lower, HOST(name), .reading = AS_NUMBER }

static const struct lowering lowerings[TYCHO_OP_COUNT] = {
	[TYCHO_OP_MOV] = { move },
	[TYCHO_OP_MOV_64] = { move },
	[TYCHO_OP_PACK] = { move },
	[TYCHO_OP_EXTEND] = { move },
	[TYCHO_OP_SEL] = { choose },
	[TYCHO_OP_SEL_64] = { choose },
	[TYCHO_OP_PAND] = { on_predicates, HOST(KANDW) },
	[TYCHO_OP_POR] = { on_predicates, HOST(KORW) },
	[TYCHO_OP_PXOR] = { on_predicates, HOST(KXORW) },
	[TYCHO_OP_ISETP] = { compare, HOST(VPCMPUD), HOST(VPCMPD) },
	[TYCHO_OP_FSETP] = NUMBERS(compare, VCMPPS),
	[TYCHO_OP_IADD] = { on_words, HOST(VPADDD) },
	[TYCHO_OP_ISUB] = { on_words, HOST(VPSUBD) },
	[TYCHO_OP_IMUL] = { on_words, HOST(VPMULLD) },
	[TYCHO_OP_IMAD] = { on_words, HOST(VPMULLD), .add = HOST(VPADDD) },
	[TYCHO_OP_IMIN] = { on_words, HOST(VPMINUD), HOST(VPMINSD) },
	[TYCHO_OP_IMAX] = { on_words, HOST(VPMAXUD), HOST(VPMAXSD) },
	[TYCHO_OP_IABS] = { on_words, HOST(VPABSD) },
	[TYCHO_OP_AND] = { on_words, HOST(VPANDD) },
	[TYCHO_OP_OR] = { on_words, HOST(VPORD) },
	[TYCHO_OP_XOR] = { on_words, HOST(VPXORD) },
	[TYCHO_OP_SHL] = { on_words, HOST(VPSLLVD) },
	[TYCHO_OP_SHR] = { on_words, HOST(VPSRLVD), HOST(VPSRAVD) },
	[TYCHO_OP_CLZ] = { on_words, HOST(VPLZCNTD) },
	[TYCHO_OP_I2F] = { on_words, HOST(VCVTUDQ2PS), HOST(VCVTDQ2PS) },
	[TYCHO_OP_IADD_64] = { on_pairs, HOST(VPADDQ) },
	[TYCHO_OP_ISUB_64] = { on_pairs, HOST(VPSUBQ) },
	[TYCHO_OP_IMUL_64] = { on_pairs, HOST(VPMULLQ) },
	[TYCHO_OP_IMAD_WIDE] = { on_pairs, HOST(VPMULUDQ), HOST(VPMULDQ),
				 HOST(VPADDQ) },
	[TYCHO_OP_AND_64] = { on_pairs, HOST(VPANDQ) },
	[TYCHO_OP_OR_64] = { on_pairs, HOST(VPORQ) },
	[TYCHO_OP_XOR_64] = { on_pairs, HOST(VPXORQ) },
	[TYCHO_OP_SHL_64] = { on_pairs, HOST(VPSLLVQ) },
	[TYCHO_OP_SHR_64] = { on_pairs, HOST(VPSRLVQ), HOST(VPSRAVQ) },
	[TYCHO_OP_FADD] = NUMBERS(on_words, VADDPS),
	[TYCHO_OP_FMUL] = NUMBERS(on_words, VMULPS),
	[TYCHO_OP_FFMA] = NUMBERS(on_words, VFMADD231PS),
	[TYCHO_OP_FDIV] = NUMBERS(on_words, VDIVPS),
	[TYCHO_OP_FSQRT] = NUMBERS(on_words, VSQRTPS),
	[TYCHO_OP_DADD] = NUMBERS(on_pairs, VADDPD),
	[TYCHO_OP_DMUL] = NUMBERS(on_pairs, VMULPD),
	[TYCHO_OP_DFMA] = NUMBERS(on_pairs, VFMADD231PD),
	[TYCHO_OP_DDIV] = NUMBERS(on_pairs, VDIVPD),
	[TYCHO_OP_DSQRT] = NUMBERS(on_pairs, VSQRTPD),
};

bool region_may_hold(const struct executor *executor, const struct op *op,
		     enum tycho_opcode opcode)
{
	const struct lowering *how = &lowerings[opcode];

	return executor->shortest_region && how->lower &&
	       !(op->modifiers & NEEDS_HANDLER) &&
	       (executor->lanes != AVX2_LANES ||
		avx2_can_rewrite(mnemonic_of(op, how)));
}

/* No fewer than lower() takes. */
static unsigned int vectors_needed(const struct op *op)
{
	const struct isa_opcode *info = isa_opcode(op->opcode);
	unsigned int words = isa_operand_words(info->d, 0);
	/* For the result; and under a guard its words, the old ones, and their blend. */
	unsigned int count =
		words * (op->guard == TYCHO_PREDICATE_TRUE ? 1 : 4) + 1;

	/* To load an operand, to widen or join it, and to negate it. */
	for (int i = 0; i < 3 && info->source[i]; i++)
		count += (words == 2 ? 4 : 1) +
			 (negation(op->modifiers, i) ? words : 0);
	return count;
}

void lower(struct values *values, const struct op *op)
{
	values_begin_op(values, vectors_needed(op));
	if (op->guard != TYCHO_PREDICATE_TRUE) {
		read_predicate(values, GUARDED_LANES, op->guard);
		X86(&values->code, KANDW, GUARDED_LANES, GUARDED_LANES,
		    ACTIVE_LANES);
	}
	lowerings[op->opcode].lower(values, op, &lowerings[op->opcode]);
}
