// SPDX-License-Identifier: MIT
#include "instructions.h"

static void every_opcode_has_been_tested(void **state)
{
	for (int opcode = 1; opcode < TYCHO_OP_COUNT; opcode++)
		if (!code_has_used(opcode))
			fail_msg("no test has %s",
				 isa_opcode(opcode)->mnemonic);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest coverage[] = {
		cmocka_unit_test(every_opcode_has_been_tested),
	};
	int failures;

	if (!fixture_choose_path(argc, argv))
		return 0;
	failures = test_arithmetic();
	failures += test_memory();
	failures += test_control();
	failures += test_warp();
	failures += test_texture();
	failures += test_image();
	failures += test_random_views();
	failures += test_bad_views();
	return failures + cmocka_run_group_tests(coverage, NULL, NULL) != 0;
}
