// SPDX-License-Identifier: MIT
#include "fixture.h"

static void assert_prints(const struct tycho_instruction *instruction,
			  const char *expected)
{
	char text[200] = {};
	FILE *out = fmemopen(text, sizeof(text), "w");

	assert_non_null(out);
	isa_print(out, instruction);
	fclose(out);
	assert_string_equal(text, expected);
}

/* Stored code objects depend on these bits. */
static void encodings_are_those_of_the_manual(void **state)
{
	static const struct {
		uint32_t words[4];
		const char *text;
	} cases[] = {
		{ { 0x00007802 }, "exit" },
		{ { 0x00009004, 0, 0, 0x120 }, "@!p2 bra 0x0120" },
		{ { 0x0c037848, 1, 0x81a00005, 0x40200000 },
		  "ffma.rz.ftz.sat r3, r1, 0x40200000, -r5" },
		{ { 0x1804783b, 0xfffc0000, 0x02000008 },
		  "imad.wide.s r[4:5], r0, -4, param[8]" },
		{ { 0x00087868, 2, 0x10000000, 0xfffffff0 },
		  "ldg.128 r[8:11], [r[2:3]-16]" },
		{ { 0x0001781f, 0x00030002, 0x000c0000 },
		  "fsetp.gtu p1, r2, r3" },
		{ { 0x00007815, 0, 0x00070000 }, "s2r r0, %ctaid.y" },
		{ { 0x0400787f, 0x00100004, 0x00010008, 0x7f1 },
		  "sample.compare r[0:3], r[4:7], param[16], r[8:11], (1, -1, 7)" },
		{ { 0 },
		  ".word 0x00000000, 0x00000000, 0x00000000, 0x00000000 // no such opcode" },
	};

	for (size_t i = 0; i < COUNT(cases); i++) {
		struct tycho_instruction instruction;

		memcpy(&instruction, cases[i].words, sizeof(instruction));
		assert_prints(&instruction, cases[i].text);
	}
}

static void unused_bits_must_be_zero(void **state)
{
	const struct tycho_instruction nop = { TYCHO_OP_NOP };

	assert_null(isa_check(&nop, 1, 0));
	for (size_t bit = 16; bit < 8 * sizeof(nop); bit++) {
		struct tycho_instruction changed = nop;

		((uint8_t *)&changed)[bit / 8] ^= 1 << bit % 8;
		assert_non_null(isa_check(&changed, TYCHO_MAX_REGISTERS, 4096));
	}
}

int main(void)
{
	const struct CMUnitTest isa[] = {
		cmocka_unit_test(encodings_are_those_of_the_manual),
		cmocka_unit_test(unused_bits_must_be_zero),
	};

	return cmocka_run_group_tests(isa, NULL, NULL) != 0;
}
