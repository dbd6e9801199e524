// SPDX-License-Identifier: MIT
#include "lib/isa/isa.h"

#define F(format) TYCHO_FORMAT_##format

static const struct isa_opcode opcodes[TYCHO_OP_COUNT] = {
#define TYCHO_OP(name, number, mnemonic, unit, d, a, b, c, format, meaning) \
	[number] = { mnemonic,                                              \
		     meaning,                                               \
		     TYCHO_UNIT_##unit,                                     \
		     TYCHO_OPERAND_##d,                                     \
		     { TYCHO_OPERAND_##a, TYCHO_OPERAND_##b,                \
		       TYCHO_OPERAND_##c },                                 \
		     format },
#include "tycho_isa_table.h"
#undef TYCHO_OP
};

const struct isa_opcode *isa_opcode(unsigned int opcode)
{
	if (opcode >= TYCHO_OP_COUNT || !opcodes[opcode].mnemonic)
		return NULL;
	return &opcodes[opcode];
}

unsigned int isa_operand_words(enum tycho_operand type, unsigned int modifiers)
{
	switch (type) {
	case TYCHO_OPERAND_W:
		return 1;
	case TYCHO_OPERAND_X:
	case TYCHO_OPERAND_D:
		return 2;
	case TYCHO_OPERAND_Q:
		return 4;
	case TYCHO_OPERAND_M:
		return (isa_access_bytes(modifiers) + 3) / 4;
	default:
		return 0;
	}
}

/* How many values the function field may take. */
static unsigned int function_count(const struct isa_opcode *info)
{
	if (info->format & F(COMPARE))
		return 2 * TYCHO_COMPARE_UNORDERED;
	if (info->format & F(ATOMIC))
		return TYCHO_ATOMIC_COUNT;
	if (info->format & F(SHUFFLE))
		return TYCHO_SHUFFLE_COUNT;
	if (info->format & F(SPECIAL))
		return TYCHO_SPECIAL_COUNT;
	if (info->format & F(SAMPLE))
		return TYCHO_SAMPLE_COUNT;
	if (info->format & F(GATHER))
		return TYCHO_GATHER_COUNT;
	return info->format & F(IDEMPOTENT) ? 2 : 1;
}

static const char *check_modifiers(const struct isa_opcode *info,
				   unsigned int modifiers)
{
	unsigned int allowed = TYCHO_MOD_FUNCTION, format = info->format;
	unsigned int bytes = isa_access_bytes(modifiers);

	allowed |= format & F(ROUND) ? TYCHO_MOD_ROUND : 0;
	allowed |= format & F(FTZ) ? TYCHO_MOD_FTZ : 0;
	allowed |= format & F(SAT) ? TYCHO_MOD_SAT : 0;
	allowed |= format & F(SIGNED) ? TYCHO_MOD_SIGNED : 0;
	allowed |= format & F(MEMORY) ? TYCHO_MOD_SIZE : 0;
	for (int i = 0; i < 3; i++)
		if (format & F(NEGATE) && info->source[i])
			allowed |= TYCHO_MOD_NEGATE_A << i;

	if (modifiers & ~allowed)
		return "a modifier that the opcode does not take";
	if ((modifiers & TYCHO_MOD_FUNCTION) >= function_count(info))
		return "no such function";
	if (bytes > 16 || (format & F(ATOMIC) && bytes != 4 && bytes != 8))
		return "no such access size";
	return NULL;
}

static const char *check_source(const struct tycho_instruction *instruction,
				const struct isa_opcode *info, int index,
				unsigned int registers,
				unsigned int param_bytes)
{
	enum tycho_source_kind kind = isa_source_kind(instruction, index);
	enum tycho_operand type = info->source[index];
	unsigned int words = isa_operand_words(type, instruction->modifiers);
	unsigned int field = instruction->source[index];

	if (type == TYCHO_OPERAND_NONE)
		return kind || field ? "a source too many" : NULL;
	if (type == TYCHO_OPERAND_P)
		return kind || field >= 2 * TYCHO_PREDICATE_NOT ?
			       "no such predicate" :
			       NULL;
	if (kind == TYCHO_SOURCE_REGISTER)
		return field + words > registers ? "no such register" : NULL;
	if (words > 2)
		return "128 bits must come from registers";
	/* The last word of the parameters may be partly padding. */
	if (kind == TYCHO_SOURCE_PARAM &&
	    (field % 4 || field + 4 * (words - 1) >= param_bytes))
		return "no such parameter";
	if (kind == TYCHO_SOURCE_LONG &&
	    (field || info->format & (F(MEMORY) | F(OFFSETS))))
		return "a misplaced long immediate";
	return NULL;
}

static const char *
check_destination(const struct tycho_instruction *instruction,
		  const struct isa_opcode *info, unsigned int registers)
{
	unsigned int words = isa_operand_words(info->d, instruction->modifiers);

	if (info->d == TYCHO_OPERAND_NONE)
		return instruction->d ? "a destination too many" : NULL;
	if (info->d == TYCHO_OPERAND_P)
		return instruction->d >= TYCHO_PREDICATES ?
			       "no such predicate" :
			       NULL;
	return instruction->d + words > registers ? "no such register" : NULL;
}

const char *isa_check(const struct tycho_instruction *instruction,
		      unsigned int registers, unsigned int param_bytes)
{
	const struct isa_opcode *info =
		isa_opcode(instruction->operation & TYCHO_OPCODE_MASK);
	bool has_immediate;
	const char *reason;

	if (!info)
		return "no such opcode";
	reason = check_modifiers(info, instruction->modifiers);
	if (!reason)
		reason = check_destination(instruction, info, registers);
	has_immediate = info->format & (F(MEMORY) | F(TARGET) | F(OFFSETS));
	for (int i = 0; i < 3 && !reason; i++) {
		reason = check_source(instruction, info, i, registers,
				      param_bytes);
		has_immediate |= isa_source_kind(instruction, i) ==
				 TYCHO_SOURCE_LONG;
	}
	if (reason)
		return reason;
	if (instruction->kinds >> (3 * TYCHO_KIND_BITS) ||
	    (instruction->immediate && !has_immediate))
		return "an unused field is not zero";
	if (info->format & F(TARGET) &&
	    instruction->immediate % sizeof(*instruction))
		return "a misaligned target";
	if (info->format & F(OFFSETS) &&
	    instruction->immediate > TYCHO_TEXEL_OFFSETS(-1, -1, -1))
		return "an unused field is not zero";
	return NULL;
}
