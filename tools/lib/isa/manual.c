// SPDX-License-Identifier: MIT
/* Prints the manual's tables of instructions, as reStructuredText. */
#include "lib/isa/isa.h"

static const char *const units[] = { "control", "integer", "single",
				     "double",	"special", "memory" };

static const struct {
	enum tycho_format flag;
	const char *name;
} format_names[] = {
	{ TYCHO_FORMAT_COMPARE, "compare" },
	{ TYCHO_FORMAT_ATOMIC, "atomic" },
	{ TYCHO_FORMAT_SHUFFLE, "shuffle" },
	{ TYCHO_FORMAT_SPECIAL, "special" },
	{ TYCHO_FORMAT_IDEMPOTENT, "idempotent" },
	{ TYCHO_FORMAT_ROUND, "round" },
	{ TYCHO_FORMAT_FTZ, "ftz" },
	{ TYCHO_FORMAT_SAT, "sat" },
	{ TYCHO_FORMAT_SIGNED, "signed" },
	{ TYCHO_FORMAT_NEGATE, "negate" },
	{ TYCHO_FORMAT_MEMORY, "memory" },
	{ TYCHO_FORMAT_TARGET, "target" },
	{ TYCHO_FORMAT_OFFSETS, "offsets" },
	{ TYCHO_FORMAT_SAMPLE, "sample" },
	{ TYCHO_FORMAT_GATHER, "gather" },
};

#define FORMAT_COUNT (sizeof(format_names) / sizeof(format_names[0]))

static void print_opcode(int opcode, const struct isa_opcode *info)
{
	static const char types[] = "-WXDPMQ";

	printf("   * - %d\n     - ``%s``\n     - ``%c %c%c%c``\n     -", opcode,
	       info->mnemonic, types[info->d], types[info->source[0]],
	       types[info->source[1]], types[info->source[2]]);
	for (size_t i = 0; i < FORMAT_COUNT; i++)
		if (info->format & format_names[i].flag)
			printf(" %s", format_names[i].name);
	printf("\n     - %s\n     - ", units[info->unit]);
	for (const char *c = info->meaning; *c; c++)
		printf("%s%c", *c == '*' || *c == '|' ? "\\" : "", *c);
	putchar('\n');
}

static void print_functions(enum tycho_format format, const char *name)
{
	if (!isa_function_name(format, 0))
		return;
	printf("\n%s\n  ", name);
	for (unsigned int i = 0; isa_function_name(format, i); i++)
		printf("%s %u ``%s``", i ? "," : "", i,
		       isa_function_name(format, i));
	putchar('\n');
}

int main(void)
{
	puts(".. list-table::\n   :header-rows: 1\n\n   * - No.\n     - Name\n"
	     "     - d abc\n     - Format\n     - Unit\n     - Meaning");
	for (int opcode = 0; opcode < TYCHO_OP_COUNT; opcode++)
		if (isa_opcode(opcode))
			print_opcode(opcode, isa_opcode(opcode));
	puts("\nThe function field's values, by format:");
	for (size_t i = 0; i < FORMAT_COUNT; i++)
		print_functions(format_names[i].flag, format_names[i].name);
	return fflush(stdout) != 0;
}
