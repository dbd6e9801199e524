// SPDX-License-Identifier: MIT
#include <stdint.h>
#include <string.h>

#include "lib/isa/isa.h"

static const char *const comparisons[] = {
	"false", "lt",	"eq",  "le",  "gt",  "ne",  "ge",  "num",
	"nan",	 "ltu", "equ", "leu", "gtu", "neu", "geu", "true",
};

static const char *const atomics[TYCHO_ATOMIC_COUNT] = {
	"add", "min", "max",  "inc", "dec",  "and",
	"or",  "xor", "exch", "cas", "fadd",
};

static const char *const shuffles[TYCHO_SHUFFLE_COUNT] = {
	"idx",
	"up",
	"down",
	"bfly",
};

static const char *const samples[TYCHO_SAMPLE_COUNT] = { "texels", "compare" };

static const char *const gathers[TYCHO_GATHER_COUNT] = {
	"red", "green", "blue", "alpha", "compare",
};

static const char *const specials[TYCHO_SPECIAL_COUNT] = {
	"tid.x",   "tid.y",   "tid.z",	 "ntid.x",   "ntid.y",	 "ntid.z",
	"ctaid.x", "ctaid.y", "ctaid.z", "nctaid.x", "nctaid.y", "nctaid.z",
	"laneid",  "warpid",  "smid",	 "nwarpid",  "nsmid",	 "shared_bytes",
};

const char *isa_function_name(unsigned int format, unsigned int function)
{
	if (format & TYCHO_FORMAT_COMPARE && function < 16)
		return comparisons[function];
	if (format & TYCHO_FORMAT_ATOMIC && function < TYCHO_ATOMIC_COUNT)
		return atomics[function];
	if (format & TYCHO_FORMAT_SHUFFLE && function < TYCHO_SHUFFLE_COUNT)
		return shuffles[function];
	if (format & TYCHO_FORMAT_SPECIAL && function < TYCHO_SPECIAL_COUNT)
		return specials[function];
	if (format & TYCHO_FORMAT_SAMPLE && function < TYCHO_SAMPLE_COUNT)
		return samples[function];
	if (format & TYCHO_FORMAT_GATHER && function < TYCHO_GATHER_COUNT)
		return gathers[function];
	if (format & TYCHO_FORMAT_IDEMPOTENT &&
	    function == TYCHO_MOD_IDEMPOTENT)
		return "idempotent";
	return NULL;
}

static void print_modifiers(FILE *out, unsigned int format,
			    unsigned int modifiers)
{
	static const char *const roundings[] = { "", ".rz", ".rm", ".rp" };
	const char *function =
		isa_function_name(format, modifiers & TYCHO_MOD_FUNCTION);

	if (function && !(format & TYCHO_FORMAT_SPECIAL))
		fprintf(out, ".%s", function);
	fputs(roundings[(modifiers & TYCHO_MOD_ROUND) >> TYCHO_MOD_ROUND_SHIFT],
	      out);
	if (modifiers & TYCHO_MOD_FTZ)
		fputs(".ftz", out);
	if (modifiers & TYCHO_MOD_SAT)
		fputs(".sat", out);
	if (modifiers & TYCHO_MOD_SIGNED)
		fputs(".s", out);
	if (format & TYCHO_FORMAT_MEMORY)
		fprintf(out, ".%u", 8 * isa_access_bytes(modifiers));
}

static void print_predicate(FILE *out, unsigned int field)
{
	unsigned int number = field & TYCHO_PREDICATE_NUMBER;

	if (field & TYCHO_PREDICATE_NOT)
		fputc('!', out);
	if (number == TYCHO_PREDICATE_TRUE)
		fputs("pt", out);
	else
		fprintf(out, "p%u", number);
}

static void print_register(FILE *out, unsigned int first, unsigned int words)
{
	if (!words)
		print_predicate(out, first);
	else if (words == 1)
		fprintf(out, "r%u", first);
	else
		fprintf(out, "r[%u:%u]", first, first + words - 1);
}

static void print_source(FILE *out, const struct tycho_instruction *instruction,
			 enum tycho_operand type, int index)
{
	unsigned int field = instruction->source[index];

	if (instruction->modifiers & TYCHO_MOD_NEGATE_A << index)
		fputc('-', out);
	switch (isa_source_kind(instruction, index)) {
	case TYCHO_SOURCE_REGISTER:
		print_register(out, field,
			       isa_operand_words(type, instruction->modifiers));
		break;
	case TYCHO_SOURCE_PARAM:
		fprintf(out, "param[%u]", field);
		break;
	case TYCHO_SOURCE_SHORT:
		fprintf(out, "%d", (int16_t)field);
		break;
	case TYCHO_SOURCE_LONG:
		fprintf(out, "0x%08x%s", instruction->immediate,
			type == TYCHO_OPERAND_D ? "00000000" : "");
		break;
	}
}

static void print_operands(FILE *out, const struct isa_opcode *info,
			   const struct tycho_instruction *instruction)
{
	unsigned int modifiers = instruction->modifiers;
	const char *separator = " ";

	if (info->d) {
		fputs(separator, out);
		print_register(out, instruction->d,
			       isa_operand_words(info->d, modifiers));
		separator = ", ";
	}
	for (int i = 0; i < 3 && info->source[i]; i++) {
		bool address = !i && info->format & TYCHO_FORMAT_MEMORY;

		fprintf(out, "%s%s", separator, address ? "[" : "");
		print_source(out, instruction, info->source[i], i);
		if (address && instruction->immediate)
			fprintf(out, "%+d", (int32_t)instruction->immediate);
		if (address)
			fputc(']', out);
		separator = ", ";
	}
	if (info->format & TYCHO_FORMAT_SPECIAL)
		fprintf(out, ", %%%s",
			specials[modifiers & TYCHO_MOD_FUNCTION]);
	if (info->format & TYCHO_FORMAT_TARGET)
		fprintf(out, "%s0x%04x", separator, instruction->immediate);
	if (info->format & TYCHO_FORMAT_OFFSETS && instruction->immediate)
		fprintf(out, ", (%d, %d, %d)",
			TYCHO_TEXEL_OFFSET(instruction->immediate, 0),
			TYCHO_TEXEL_OFFSET(instruction->immediate, 1),
			TYCHO_TEXEL_OFFSET(instruction->immediate, 2));
}

void isa_print(FILE *out, const struct tycho_instruction *instruction)
{
	const struct isa_opcode *info =
		isa_opcode(instruction->operation & TYCHO_OPCODE_MASK);
	unsigned int guard = instruction->operation >> TYCHO_GUARD_SHIFT;
	const char *reason = isa_check(instruction, TYCHO_MAX_REGISTERS,
				       TYCHO_MAX_PARAM_BYTES);
	uint32_t words[4];

	if (reason) {
		memcpy(words, instruction, sizeof(words));
		fprintf(out, ".word 0x%08x, 0x%08x, 0x%08x, 0x%08x // %s",
			words[0], words[1], words[2], words[3], reason);
		return;
	}
	if (guard != TYCHO_PREDICATE_TRUE) {
		fputc('@', out);
		print_predicate(out, guard);
		fputc(' ', out);
	}
	fputs(info->mnemonic, out);
	print_modifiers(out, info->format, instruction->modifiers);
	print_operands(out, info, instruction);
}
