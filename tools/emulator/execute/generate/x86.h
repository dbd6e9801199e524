/* SPDX-License-Identifier: MIT */
/* Writing x86-64 code, with Zydis as the encoder. */
#ifndef X86_H
#define X86_H

#include <Zydis/Zydis.h>
#include <stdbool.h>
#include <stdint.h>

#include "emulator/execute/generate/avx2.h"

#define X86_VECTORS 32

struct x86_code {
	uint8_t *bytes;
	size_t length, room;
	/* Words in a vector: 16 with AVX-512, or AVX2_LANES. */
	unsigned int lanes;
	/* The mask of the vectors that are in use. */
	uint32_t busy;
	struct avx2_state avx2;
};

typedef ZydisEncoderOperand x86_operand;

static inline x86_operand x86_register(ZydisRegister name)
{
	return (x86_operand){ ZYDIS_OPERAND_TYPE_REGISTER, .reg.value = name };
}

static inline x86_operand zmm(unsigned int number)
{
	return x86_register(ZYDIS_REGISTER_ZMM0 + number);
}

/* As a write mask, number 0 means all lanes. */
static inline x86_operand opmask(unsigned int number)
{
	return x86_register(ZYDIS_REGISTER_K0 + number);
}

static inline x86_operand x86_memory(ZydisRegister base, size_t offset,
				     uint16_t bytes)
{
	return (x86_operand){ ZYDIS_OPERAND_TYPE_MEMORY,
			      .mem = { .base = base,
				       .displacement = (int64_t)offset,
				       .size = bytes } };
}

static inline x86_operand x86_immediate(int64_t value)
{
	return (x86_operand){ ZYDIS_OPERAND_TYPE_IMMEDIATE, .imm.s = value };
}

/* The operands end with one that is all zeros. */
void x86_emit(struct x86_code *code, ZydisMnemonic mnemonic,
	      const x86_operand *operands);
/* The same, but rewritten if the host lacks AVX-512. */
void x86_encode(struct x86_code *code, ZydisMnemonic mnemonic,
		const x86_operand *operands);

#define X86_AS(code, mnemonic, ...) \
	x86_encode(code, mnemonic, (x86_operand[]){ __VA_ARGS__, {} })
#define X86(code, name, ...) X86_AS(code, ZYDIS_MNEMONIC_##name, __VA_ARGS__)

/* The start and the end of a function. */
void x86_enter(struct x86_code *code);
void x86_return(struct x86_code *code);

/* A conditional jump to an earlier length of the code. */
void x86_jump_back(struct x86_code *code, ZydisMnemonic mnemonic,
		   size_t target);

/* Copies code to pages of its own, which can run but not be written; or gives NULL. */
void *x86_map(const struct x86_code *code);

#endif
