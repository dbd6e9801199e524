// SPDX-License-Identifier: MIT
/* Makes a kernel and its launch of a fuzzer's input. */
#include "victim.h"

#define MAX_INSTRUCTIONS 64

/* Most bits are illegal, so fields are cut to size unless the input says not. */
static void emit(struct code *code, struct input *input)
{
	struct tycho_instruction *instruction = EMIT(code, EXIT);
	unsigned int choice = take(input, 1);
	unsigned int opcode = take(input, 1) % TYCHO_OP_COUNT;
	const struct isa_opcode *info = isa_opcode(opcode);
	uint64_t raw[2];

	if (choice == UINT8_MAX || !info) {
		raw[0] = take(input, 8);
		raw[1] = take(input, 8);
		memcpy(instruction, raw, sizeof(raw));
		return;
	}
	instruction->operation =
		opcode | (choice & 0x40 ? choice & 0x13 : TYCHO_PREDICATE_TRUE)
				 << TYCHO_GUARD_SHIFT;
	instruction->d = info->d ? take(input, 1) % 8 : 0;
	for (int i = 0; i < 3 && info->source[i]; i++) {
		unsigned int source = take(input, 1);

		instruction->kinds |= source >> 6 << i * TYCHO_KIND_BITS;
		instruction->source[i] = source & (source >> 6 ? 0x3c : 7);
	}
	instruction->modifiers = take(input, 2);
	instruction->immediate = choice & 0x80 ? take(input, 4) :
						 16 * (take(input, 1) % 64);
	if (isa_check(instruction, CODE_REGISTERS, sizeof(code->params)))
		instruction->immediate = 0;
	if (isa_check(instruction, CODE_REGISTERS, sizeof(code->params)))
		instruction->modifiers = 0;
}

void victim_run_any_kernel(struct victim *victim, struct input *input)
{
	struct code *code = &victim->code;
	uint64_t first_ns = 1000 + 20 * take(input, 1);

	code->launch.grid[0] = 1 + take(input, 1) % 8;
	code->launch.block[0] = 1 + take(input, 1);
	code->launch.shared_bytes = 8 * take(input, 1);
	code->launch.local_bytes = 16 * (take(input, 1) % 16);
	code->launch.local_blocks = 1 + take(input, 1) % 4;
	code->params[1] = TYCHO_WINDOW_SHARED * (take(input, 1) % 5);
	code->params[2] = victim->forbidden.address;
	code->params[3] = take(input, 8);
	code_thread_index(code, 2);
	EMIT(code, IMAD_WIDE, 0, R(2), IMM(4), PARAM(0));
	EMIT(code, ISETP, 0, R(2), IMM(20), .modifiers = LESS);
	for (int i = 0; i < MAX_INSTRUCTIONS && input->bytes; i++)
		emit(code, input);
	EMIT(code, EXIT);
	code_submit(code, &victim->rig->queue);
	victim_finish(victim, first_ns);
}
