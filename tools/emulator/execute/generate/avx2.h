/* SPDX-License-Identifier: MIT */
/*
 * The rest of generate/ writes AVX-512. For a host that has only AVX2, each of those
 * instructions is rewritten here, on 8 lanes in the place of 16.
 *
 * AVX-512's 32 vectors share AVX2's 16 registers, and spill to the stack. Its masks
 * live in general registers, or in vectors whose lanes' top bits count, or in both.
 */
#ifndef AVX2_H
#define AVX2_H

#include <Zydis/Zydis.h>
#include <stdbool.h>
#include <stdint.h>

#define AVX2_LANES 8
#define AVX2_REGISTERS 16

struct x86_code;

struct avx2_state {
	struct avx2_register {
		/* A vector's number, or 32 plus a mask's. */
		uint8_t holds;
		bool is_used;
		/* The stack does not have its value. */
		bool is_dirty;
		uint32_t last_use;
	} registers[AVX2_REGISTERS];
	uint32_t uses;
	/* The masks whose general registers are up to date. */
	uint8_t masks_in_bits;
};

bool avx2_can_rewrite(ZydisMnemonic mnemonic);
void avx2_rewrite(struct x86_code *code, ZydisMnemonic mnemonic,
		  const ZydisEncoderOperand *operands);
/* A function's stack frame. */
void avx2_enter(struct x86_code *code);
void avx2_leave(struct x86_code *code);

#endif
