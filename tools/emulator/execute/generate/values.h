/* SPDX-License-Identifier: MIT */
/*
 * Where a warp's values are, as the code for a region is written.
 *
 * That code serves one chunk of lanes at a time. It loads a register into a
 * vector when it is first read, and gives each result a new vector. Only what is
 * left in the registers at the end is stored.
 */
#ifndef VALUES_H
#define VALUES_H

#include "emulator/execute/generate/x86.h"
#include "emulator/execute/handler.h"

/* The arguments of region->run(). */
#define AT_MEMBER ZYDIS_REGISTER_RDI
#define AT_END ZYDIS_REGISTER_RSI
#define AT_CONSTANTS ZYDIS_REGISTER_RDX
#define AT_UNIFORMS ZYDIS_REGISTER_RCX
/* Of the current member: these go up with each chunk. */
#define AT_REGISTERS ZYDIS_REGISTER_R8
#define AT_WARP ZYDIS_REGISTER_R9

/* What the host's mask registers hold. The last three are for one instruction. */
#define EVERY_LANE opmask(0)
#define ACTIVE_LANES opmask(1)
#define IDLE_LANES opmask(2)
#define GUARDED_LANES opmask(3)
#define MASK_A opmask(4)
#define MASK_B opmask(5)
#define NAN_LANES opmask(6)

/* A vector's number plus one, so that 0 is none. */
typedef uint8_t vector;

/* A chunk of 64-bit values fills two vectors. */
struct wide {
	vector halves[2];
};

/* How an instruction reads an operand: as a number, any NaN is as good as another. */
enum reading {
	AS_BITS,
	AS_NUMBER
};

/* A register may be in a vector, or be one word of a wide value, or both. */
struct binding {
	vector word;
	struct wide wide;
	bool is_high_word;
	bool is_changed;
};

struct values {
	struct x86_code code;
	struct region *region;
	size_t constant_count;

	struct binding bindings[TYCHO_MAX_REGISTERS];
	/* None from this number on is in use. */
	unsigned int binding_count;
	/* The region's uniforms that it has not yet overwritten. */
	uint64_t uniforms;
	/* Masks of the vectors whose NaNs are still the host's. */
	uint32_t raw_singles, raw_doubles;
};

static inline x86_operand in(vector number)
{
	return zmm(number - 1);
}

/* Makes sure that one instruction will find so many vectors free. */
void values_begin_op(struct values *values, unsigned int vectors);
/* Stores the registers that have changed. */
void values_flush(struct values *values);

vector new_vector(struct values *values);
/* Notes that it holds a result of floating-point arithmetic, of 4 or 8 bytes. */
void mark_raw(struct values *values, vector result, unsigned int bytes);
vector constant_vector(struct values *values, uint64_t value,
		       unsigned int bytes);

/* The offset of a struct op_source, or an op's d, counts bytes. */
vector read_register(struct values *values, size_t offset,
		     enum reading reading);
vector read_word(struct values *values, const struct op *op, int source,
		 int word, enum reading reading);
struct wide read_wide(struct values *values, const struct op *op, int source,
		      enum reading reading);
struct wide join_words(struct values *values, vector low, vector high);
vector word_of_wide(struct values *values, struct wide wide, bool high);
/* The same vector, with the GPU's NaN in the place of any of the host's. */
vector as_bits(struct values *values, vector value);

void write_word(struct values *values, size_t offset, vector word);
void write_wide(struct values *values, size_t offset, struct wide wide);

/* Predicates stay in memory. */
x86_operand predicate_memory(const struct values *values, unsigned int field);
void read_predicate(struct values *values, x86_operand mask,
		    unsigned int field);

/* lower.c */
void lower(struct values *values, const struct op *op);

#endif
