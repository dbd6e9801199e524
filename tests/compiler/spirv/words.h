/* SPDX-License-Identifier: MIT */
/* Writes a compute shader word by word, for what glslang would never make. */
#ifndef SPIRV_WORDS_H
#define SPIRV_WORDS_H

#include <spirv/unified1/spirv.h>

#include "bench.h"

/* The ids that begin_module() and declare_types() define. */
enum {
	MAIN = 1,
	GLSL,
	VOID,
	FUNCTION,
	BOOL,
	UINT,
	FLOAT,
	UVEC2,
	WORDS,
	BUFFER,
	TO_BUFFER,
	TO_WORD,
	OUT,
	ZERO,
	ONE,
	TRUE,
	ENTRY,
	/* From here, a test may number its own. new_id() starts at 1000. */
	A,
	B,
	C,
	D,
	E,
	F,
	G,
	H,
};

extern uint32_t module_words[];

/* These return the word at which the instruction starts. */
uint32_t add_instruction(SpvOp opcode, const uint32_t *operands, size_t count);
#define OP(name, ...)                                                   \
	add_instruction(SpvOp##name, (const uint32_t[]){ __VA_ARGS__ }, \
			sizeof((const uint32_t[]){ __VA_ARGS__ }) / 4)
#define BARE(name) add_instruction(SpvOp##name, NULL, 0)

uint32_t new_id(void);
/* An instruction with a new result, which this gives. */
#define VALUE(name, type, ...)                    \
	({                                        \
		uint32_t _id = new_id();          \
		OP(name, type, _id, __VA_ARGS__); \
		_id;                              \
	})

/* In this order. Annotations may follow the first, and declarations the second. */
void begin_module(void);
void declare_types(void);
void begin_function(uint32_t id, uint32_t label);
void end_function(void);
/* Stores a word at the next place of out. */
void put(uint32_t id);

#endif
