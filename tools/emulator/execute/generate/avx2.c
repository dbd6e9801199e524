// SPDX-License-Identifier: MIT
#include <stdlib.h>

#include "emulator/base/bits.h"
#include "emulator/execute/generate/x86.h"

#define HOST(name) ZYDIS_MNEMONIC_##name
#define EMIT_AS(code, mnemonic, ...) \
	x86_emit(code, mnemonic, (x86_operand[]){ __VA_ARGS__, {} })
#define EMIT(code, name, ...) EMIT_AS(code, HOST(name), __VA_ARGS__)

#define VECTOR_BYTES (4 * AVX2_LANES)
#define FIRST_MASK X86_VECTORS
/* Mask 0 means all lanes, so its number is free for a temporary. */
#define TEMPORARY FIRST_MASK
/* The frame has each vector's spill slot, then what moves bit N to lane N's top. */
#define SHIFTS_SLOT X86_VECTORS
#define SHIFTS 0x18191a1b1c1d1e1f
#define FRAME_BYTES ((SHIFTS_SLOT + 1) * VECTOR_BYTES)
/* Masks 1 to 6 are in r10 to r15, of which a function must keep the last four. */
#define FIRST_KEPT ZYDIS_REGISTER_R12

/* AVX-512's tests of integers. */
enum {
	EQUAL,
	LESS,
	LESS_OR_EQUAL,
	NEVER,
	NEGATED
};

static x86_operand ymm(unsigned int number)
{
	return x86_register(ZYDIS_REGISTER_YMM0 + number);
}

static x86_operand low_half(x86_operand vector)
{
	return x86_register(vector.reg.value - ZYDIS_REGISTER_YMM0 +
			    ZYDIS_REGISTER_XMM0);
}

static x86_operand slot(size_t number)
{
	return x86_memory(ZYDIS_REGISTER_RSP, number * VECTOR_BYTES,
			  VECTOR_BYTES);
}

static bool is_in_class(x86_operand operand, ZydisRegisterClass class)
{
	return operand.type == ZYDIS_OPERAND_TYPE_REGISTER &&
	       ZydisRegisterGetClass(operand.reg.value) == class;
}

/* Of a vector or a mask. */
static unsigned int number_of(x86_operand operand)
{
	return ZydisRegisterGetId(operand.reg.value) +
	       (is_in_class(operand, ZYDIS_REGCLASS_MASK) ? FIRST_MASK : 0);
}

static struct avx2_register *holder_of(struct x86_code *code,
				       unsigned int number)
{
	for (int i = 0; i < AVX2_REGISTERS; i++)
		if (code->avx2.registers[i].is_used &&
		    code->avx2.registers[i].holds == number)
			return &code->avx2.registers[i];
	return NULL;
}

static x86_operand use(struct x86_code *code, struct avx2_register *holder)
{
	holder->last_use = ++code->avx2.uses;
	return ymm(holder - code->avx2.registers);
}

static bool is_free(const struct x86_code *code,
		    const struct avx2_register *holder)
{
	return !holder->is_used || (holder->holds < FIRST_MASK &&
				    !(code->busy & BIT(holder->holds)));
}

/*
 * Takes a free register, or the one that was used longest ago. So it spares the
 * operands of this instruction, and a mask that the last one left only in a vector.
 */
static struct avx2_register *take_register(struct x86_code *code,
					   unsigned int number)
{
	struct avx2_register *all = code->avx2.registers, *taken = all;

	for (int i = 1; i < AVX2_REGISTERS && !is_free(code, taken); i++)
		if (is_free(code, &all[i]) || all[i].last_use < taken->last_use)
			taken = &all[i];
	if (!is_free(code, taken) && taken->is_dirty &&
	    taken->holds < FIRST_MASK)
		EMIT(code, VMOVDQA, slot(taken->holds), ymm(taken - all));
	*taken = (struct avx2_register){ number, .is_used = true };
	return taken;
}

static x86_operand to_write(struct x86_code *code, unsigned int number)
{
	struct avx2_register *holder = holder_of(code, number) ?:
					       take_register(code, number);

	holder->is_dirty = true;
	if (number > FIRST_MASK)
		code->avx2.masks_in_bits &= ~BIT(number - FIRST_MASK);
	return use(code, holder);
}

static x86_operand bits_of(unsigned int number)
{
	return x86_register(ZYDIS_REGISTER_R9D + number - FIRST_MASK);
}

/* A vector or a mask comes in a register. Other operands stay as they are. */
static x86_operand to_read(struct x86_code *code, x86_operand operand)
{
	struct avx2_register *holder;
	unsigned int number;
	x86_operand vector;

	if (operand.type != ZYDIS_OPERAND_TYPE_REGISTER)
		return operand;
	number = number_of(operand);
	holder = holder_of(code, number);
	if (holder)
		return use(code, holder);
	vector = use(code, take_register(code, number));
	if (number < FIRST_MASK) {
		EMIT(code, VMOVDQA, vector, slot(number));
		return vector;
	}
	/* A comparison's result was not used at once, and has lost its register. */
	if (!(code->avx2.masks_in_bits & BIT(number - FIRST_MASK)))
		abort();
	EMIT(code, VMOVD, low_half(vector), bits_of(number));
	EMIT(code, VPBROADCASTD, vector, low_half(vector));
	EMIT(code, VPSLLVD, vector, vector, slot(SHIFTS_SLOT));
	return vector;
}

/* Not for a comparison of doubles, which would give two bits for each lane. */
static x86_operand bits_to_read(struct x86_code *code, x86_operand mask)
{
	unsigned int number = number_of(mask);

	if (!(code->avx2.masks_in_bits & BIT(number - FIRST_MASK)))
		EMIT(code, VMOVMSKPS, bits_of(number), to_read(code, mask));
	code->avx2.masks_in_bits |= BIT(number - FIRST_MASK);
	return bits_of(number);
}

static x86_operand bits_to_write(struct x86_code *code, x86_operand mask)
{
	unsigned int number = number_of(mask);
	struct avx2_register *stale = holder_of(code, number);

	if (stale)
		stale->is_used = false;
	code->avx2.masks_in_bits |= BIT(number - FIRST_MASK);
	return bits_of(number);
}

static void move_mask(struct x86_code *code, x86_operand to, x86_operand from)
{
	if (to.type == ZYDIS_OPERAND_TYPE_MEMORY)
		EMIT(code, MOV, to,
		     x86_register(bits_to_read(code, from).reg.value -
				  ZYDIS_REGISTER_R10D + ZYDIS_REGISTER_R10B));
	else
		EMIT_AS(code,
			from.type == ZYDIS_OPERAND_TYPE_MEMORY ? HOST(MOVZX) :
								 HOST(MOV),
			bits_to_write(code, to), from);
}

/* NOT has one source, ANDN two, and the others commute. */
static void combine_masks(struct x86_code *code, ZydisMnemonic mnemonic,
			  const x86_operand *operands)
{
	x86_operand a = bits_to_read(code, operands[1]);
	x86_operand b = operands[2].type ? bits_to_read(code, operands[2]) :
					   operands[2];
	x86_operand d = bits_to_write(code, operands[0]);

	if (mnemonic == HOST(ANDN)) {
		EMIT(code, ANDN, d, a, b);
	} else if (b.type && b.reg.value == d.reg.value) {
		EMIT_AS(code, mnemonic, d, a);
	} else {
		if (a.reg.value != d.reg.value)
			EMIT(code, MOV, d, a);
		EMIT_AS(code, mnemonic, d, b);
	}
}

/* AVX2 tests only for equal, and for greater with a sign. */
static void compare_integers(struct x86_code *code, bool is_signed,
			     const x86_operand *operands)
{
	x86_operand a = to_read(code, operands[2]);
	x86_operand b = to_read(code, operands[3]);
	x86_operand result = to_write(code, TEMPORARY), bits;
	int64_t test = operands[4].imm.s & ~NEGATED;
	bool is_negated = operands[4].imm.s & NEGATED;

	if (test == EQUAL) {
		EMIT(code, VPCMPEQD, result, a, b);
	} else if (test == NEVER) {
		EMIT(code, VPXOR, result, a, a);
	} else if (is_signed) {
		EMIT(code, VPCMPGTD, result, test == LESS ? b : a,
		     test == LESS ? a : b);
		is_negated ^= test != LESS;
	} else {
		EMIT_AS(code, test == LESS ? HOST(VPMAXUD) : HOST(VPMINUD),
			result, a, b);
		EMIT(code, VPCMPEQD, result, result, a);
		is_negated ^= test == LESS;
	}
	bits = bits_to_write(code, operands[0]);
	EMIT(code, VMOVMSKPS, bits, result);
	if (is_negated)
		EMIT(code, NOT, bits);
}

static void blend(struct x86_code *code, x86_operand to, x86_operand mask,
		  x86_operand no, x86_operand yes)
{
	no = to_read(code, no);
	mask = to_read(code, mask);
	/* The encoding has a fourth register in an immediate byte. */
	mask.reg.is4 = ZYAN_TRUE;
	EMIT(code, VBLENDVPS, to_write(code, number_of(to)), no, yes, mask);
}

/* The operands are a destination, a write mask and the sources. */
static void on_vectors(struct x86_code *code, ZydisMnemonic mnemonic,
		       const x86_operand *operands)
{
	x86_operand rewritten[ZYDIS_ENCODER_MAX_OPERANDS] = { operands[0] };
	bool is_masked = operands[1].reg.value != ZYDIS_REGISTER_K0;

	for (int i = 2; operands[i].type; i++)
		rewritten[i - 1] = to_read(code, operands[i]);
	if (mnemonic == HOST(VFMADD231PS) || mnemonic == HOST(VFMADD231PD))
		to_read(code, operands[0]);
	if (operands[0].type == ZYDIS_OPERAND_TYPE_REGISTER)
		rewritten[0] = to_write(
			code, is_masked ? TEMPORARY : number_of(operands[0]));
	x86_emit(code, mnemonic, rewritten);
	if (is_masked)
		blend(code, operands[0], operands[1], operands[0],
		      rewritten[0]);
}

/* AVX2's name for the same work. */
static ZydisMnemonic renamed(ZydisMnemonic mnemonic)
{
	static const ZydisMnemonic pairs[][2] = {
		{ HOST(VMOVDQA32), HOST(VMOVDQA) },
		{ HOST(VPANDD), HOST(VPAND) },
		{ HOST(VPANDQ), HOST(VPAND) },
		{ HOST(VPORD), HOST(VPOR) },
		{ HOST(VPORQ), HOST(VPOR) },
		{ HOST(VPXORD), HOST(VPXOR) },
		{ HOST(VPXORQ), HOST(VPXOR) },
		{ HOST(KANDW), HOST(AND) },
		{ HOST(KANDNW), HOST(ANDN) },
		{ HOST(KORW), HOST(OR) },
		{ HOST(KXORW), HOST(XOR) },
		{ HOST(KNOTW), HOST(NOT) },
	};

	for (size_t i = 0; i < sizeof(pairs) / sizeof(*pairs); i++)
		if (pairs[i][0] == mnemonic)
			return pairs[i][1];
	return mnemonic;
}

bool avx2_can_rewrite(ZydisMnemonic mnemonic)
{
	return mnemonic != HOST(VPLZCNTD) && mnemonic != HOST(VCVTUDQ2PS) &&
	       mnemonic != HOST(VPMULLQ) && mnemonic != HOST(VPSRAVQ);
}

void avx2_rewrite(struct x86_code *code, ZydisMnemonic mnemonic,
		  const x86_operand *operands)
{
	if (mnemonic == HOST(KMOVW))
		move_mask(code, operands[0], operands[1]);
	else if (!operands[0].type ||
		 !is_in_class(operands[1], ZYDIS_REGCLASS_MASK))
		x86_emit(code, mnemonic, operands);
	else if (mnemonic == HOST(VPCMPD) || mnemonic == HOST(VPCMPUD))
		compare_integers(code, mnemonic == HOST(VPCMPD), operands);
	else if (mnemonic == HOST(VPBLENDMD))
		blend(code, operands[0], operands[1], operands[2],
		      to_read(code, operands[3]));
	else if (is_in_class(operands[0], ZYDIS_REGCLASS_MASK) &&
		 !is_in_class(operands[2], ZYDIS_REGCLASS_ZMM))
		combine_masks(code, renamed(mnemonic), operands);
	else
		on_vectors(code, renamed(mnemonic), operands);
}

void avx2_enter(struct x86_code *code)
{
	const x86_operand stack = x86_register(ZYDIS_REGISTER_RSP);
	const x86_operand frame = x86_register(ZYDIS_REGISTER_RBP);
	const x86_operand shifts = x86_register(ZYDIS_REGISTER_RAX);

	for (ZydisRegister kept = FIRST_KEPT; kept <= ZYDIS_REGISTER_R15;
	     kept++)
		EMIT(code, PUSH, x86_register(kept));
	EMIT(code, PUSH, frame);
	EMIT(code, MOV, frame, stack);
	EMIT(code, SUB, stack, x86_immediate(FRAME_BYTES));
	EMIT(code, AND, stack, x86_immediate(-VECTOR_BYTES));
	EMIT(code, MOV, shifts, x86_immediate(SHIFTS));
	EMIT(code, VMOVQ, low_half(ymm(0)), shifts);
	EMIT(code, VPMOVZXBD, ymm(0), low_half(ymm(0)));
	EMIT(code, VMOVDQA, slot(SHIFTS_SLOT), ymm(0));
}

void avx2_leave(struct x86_code *code)
{
	EMIT(code, LEAVE, {});
	for (ZydisRegister kept = ZYDIS_REGISTER_R15; kept >= FIRST_KEPT;
	     kept--)
		EMIT(code, POP, x86_register(kept));
}
