/* SPDX-License-Identifier: MIT */
/* Makes instructions for a front end, which then inserts them. */
#ifndef IR_BUILD_H
#define IR_BUILD_H

#include "compiler/ir/ir.h"

#define IS_LESS TYCHO_COMPARE_LESS
#define IS_EQUAL TYCHO_COMPARE_EQUAL
#define IS_GREATER TYCHO_COMPARE_GREATER
#define IS_UNEQUAL (IS_LESS | IS_GREATER)

/* A constant, which takes the width of whichever source it is used for. */
static inline struct operand imm(uint64_t bits)
{
	return (struct operand){ OPERAND_CONSTANT, .words = 1, .bits = bits };
}

static inline struct operand low(struct operand pair)
{
	return ir_part(pair, 0, 1);
}

static inline struct operand high(struct operand pair)
{
	return ir_part(pair, 1, 1);
}

/*
 * Its result is a new value. Picks the opcode's 64-bit twin if the first or second
 * source is a pair.
 */
struct instruction ir_operation(struct kernel *k, unsigned int opcode,
				unsigned int modifiers,
				const struct operand sources[SOURCES]);
struct instruction ir_join(struct kernel *k, struct operand pair,
			   struct operand third, struct operand fourth);

struct operand ir_new_variable(struct kernel *k, unsigned int words);
struct instruction ir_assignment(struct operand variable, struct operand value);

#endif
