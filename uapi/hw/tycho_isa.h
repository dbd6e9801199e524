/* SPDX-License-Identifier: MIT */
/* How shader instructions are encoded. tycho_isa_table.h lists them. */
#ifndef TYCHO_ISA_H
#define TYCHO_ISA_H

#include <linux/types.h>

#define TYCHO_WARP_LANES 32
#define TYCHO_MAX_REGISTERS 255
#define TYCHO_MAX_PARAM_BYTES 4096
#define TYCHO_MAX_CODE_BYTES (4 << 20)
#define TYCHO_MAX_LOCAL_BYTES (512 << 10)
#define TYCHO_BARRIERS 16
/* Lanes step aside after this many yields, or iterations that are all alike. */
#define TYCHO_YIELD_PATIENCE 16

/* A predicate field is a number, 0 to 15, and a bit that inverts the value. */
#define TYCHO_PREDICATES 15
#define TYCHO_PREDICATE_TRUE 15
#define TYCHO_PREDICATE_NUMBER 0x0f
#define TYCHO_PREDICATE_NOT 0x10

/* Generic addresses reach the other spaces through 4 GiB windows. */
#define TYCHO_WINDOW_SHARED 0x10000000000ULL
#define TYCHO_WINDOW_LOCAL 0x20000000000ULL
#define TYCHO_WINDOW_PARAM 0x30000000000ULL

/* Every arithmetic result that is not a number has these bits. */
#define TYCHO_NAN_F16 0x7fffU
#define TYCHO_NAN_F32 0x7fffffffU
#define TYCHO_NAN_F64 0x7fffffffffffffffULL

/**
 * struct tycho_instruction - 16 bytes, little-endian; unused fields are zero
 * @operation: the opcode in bits 0-10, the guard predicate in bits 11-15
 * @d: the first destination register, or the destination predicate
 * @kinds: an &enum tycho_source_kind in two bits for each source
 * @source: sources a, b and c, read as their kind says
 * @modifiers: the ``TYCHO_MOD_*`` fields that the opcode's format allows
 * @immediate: a long source, an address offset, a branch target or texel offsets
 */
struct tycho_instruction {
	__u16 operation;
	__u8 d;
	__u8 kinds;
	__u16 source[3];
	__u16 modifiers;
	__u32 immediate;
};

#define TYCHO_OPCODE_MASK 0x7ff
#define TYCHO_GUARD_SHIFT 11
#define TYCHO_KIND_BITS 2

/**
 * enum tycho_source_kind - what a source field holds
 * @TYCHO_SOURCE_REGISTER: the first register's number, or a predicate field
 * @TYCHO_SOURCE_PARAM: a byte offset into the parameters, a multiple of 4
 * @TYCHO_SOURCE_SHORT: the value itself, sign-extended to 32 bits
 * @TYCHO_SOURCE_LONG: zero; the value is the instruction's immediate
 */
enum tycho_source_kind {
	TYCHO_SOURCE_REGISTER,
	TYCHO_SOURCE_PARAM,
	TYCHO_SOURCE_SHORT,
	TYCHO_SOURCE_LONG,
};

/**
 * enum tycho_operand - the type of an operand
 * @TYCHO_OPERAND_NONE: there is none
 * @TYCHO_OPERAND_W: 32 bits, in one register
 * @TYCHO_OPERAND_X: a 64-bit integer in any two consecutive registers, low word
 *	first; an immediate is sign-extended
 * @TYCHO_OPERAND_D: a double, held likewise; an immediate is its high word
 * @TYCHO_OPERAND_P: a predicate
 * @TYCHO_OPERAND_M: memory data: W up to 32 bits, X for 64, and four
 *	consecutive registers for 128
 * @TYCHO_OPERAND_Q: four consecutive registers
 */
enum tycho_operand {
	TYCHO_OPERAND_NONE,
	TYCHO_OPERAND_W,
	TYCHO_OPERAND_X,
	TYCHO_OPERAND_D,
	TYCHO_OPERAND_P,
	TYCHO_OPERAND_M,
	TYCHO_OPERAND_Q,
};

/* A comparison, atomic, shuffle, special register or the like; see the format. */
#define TYCHO_MOD_FUNCTION 0x001f
/* A store's function: its block may be run again from its start even so. */
#define TYCHO_MOD_IDEMPOTENT 0x0001
#define TYCHO_MOD_ROUND 0x0060
#define TYCHO_MOD_ROUND_SHIFT 5
/* Single-precision subnormals, read or written, become zeros of their sign. */
#define TYCHO_MOD_FTZ 0x0080
/* Clamp: floats to [+0, 1] with NaN as +0, integers to the signed range. */
#define TYCHO_MOD_SAT 0x0100
#define TYCHO_MOD_SIGNED 0x0200
/* The base-2 logarithm of a memory access's bytes, 0 to 4. */
#define TYCHO_MOD_SIZE 0x1c00
#define TYCHO_MOD_SIZE_SHIFT 10
#define TYCHO_MOD_NEGATE_A 0x2000
#define TYCHO_MOD_NEGATE_B 0x4000
#define TYCHO_MOD_NEGATE_C 0x8000

enum tycho_round {
	TYCHO_ROUND_NEAREST_EVEN,
	TYCHO_ROUND_ZERO,
	TYCHO_ROUND_DOWN,
	TYCHO_ROUND_UP,
};

/* A comparison is the set of outcomes for which it is true. */
#define TYCHO_COMPARE_LESS 1
#define TYCHO_COMPARE_EQUAL 2
#define TYCHO_COMPARE_GREATER 4
#define TYCHO_COMPARE_UNORDERED 8

/* What an atomic stores, given the old value and sources b and c. */
enum tycho_atomic {
	TYCHO_ATOMIC_ADD,
	TYCHO_ATOMIC_MIN,
	TYCHO_ATOMIC_MAX,
	TYCHO_ATOMIC_INC, /* old >= b ? 0 : old + 1 */
	TYCHO_ATOMIC_DEC, /* old == 0 || old > b ? b : old - 1 */
	TYCHO_ATOMIC_AND,
	TYCHO_ATOMIC_OR,
	TYCHO_ATOMIC_XOR,
	TYCHO_ATOMIC_EXCH,
	TYCHO_ATOMIC_CAS, /* old == b ? c : old */
	TYCHO_ATOMIC_FADD, /* to nearest; global singles flush subnormals */
	TYCHO_ATOMIC_COUNT
};

enum tycho_shuffle {
	TYCHO_SHUFFLE_INDEX,
	TYCHO_SHUFFLE_UP,
	TYCHO_SHUFFLE_DOWN,
	TYCHO_SHUFFLE_BUTTERFLY,
	TYCHO_SHUFFLE_COUNT
};

/* What is filtered: the texels, or how the reference compares with their red. */
enum tycho_sample {
	TYCHO_SAMPLE_TEXELS,
	TYCHO_SAMPLE_COMPARE,
	TYCHO_SAMPLE_COUNT
};

enum tycho_gather {
	TYCHO_GATHER_RED,
	TYCHO_GATHER_GREEN,
	TYCHO_GATHER_BLUE,
	TYCHO_GATHER_ALPHA,
	TYCHO_GATHER_COMPARE,
	TYCHO_GATHER_COUNT
};

/* An immediate that adds from -8 to 7 texels on each axis. */
#define TYCHO_TEXEL_OFFSETS(x, y, z) \
	(((x) & 15) | ((y) & 15) << 4 | ((z) & 15) << 8)
#define TYCHO_TEXEL_OFFSET(immediate, axis) \
	((int)(((immediate) >> 4 * (axis) & 15) ^ 8) - 8)

enum tycho_special {
	TYCHO_SPECIAL_TID_X,
	TYCHO_SPECIAL_TID_Y,
	TYCHO_SPECIAL_TID_Z,
	TYCHO_SPECIAL_NTID_X,
	TYCHO_SPECIAL_NTID_Y,
	TYCHO_SPECIAL_NTID_Z,
	TYCHO_SPECIAL_CTAID_X,
	TYCHO_SPECIAL_CTAID_Y,
	TYCHO_SPECIAL_CTAID_Z,
	TYCHO_SPECIAL_NCTAID_X,
	TYCHO_SPECIAL_NCTAID_Y,
	TYCHO_SPECIAL_NCTAID_Z,
	TYCHO_SPECIAL_LANEID,
	TYCHO_SPECIAL_WARPID, /* its slot on the SM; a restore may change it */
	TYCHO_SPECIAL_SMID, /* likewise */
	TYCHO_SPECIAL_NWARPID,
	TYCHO_SPECIAL_NSMID,
	TYCHO_SPECIAL_SHARED_BYTES,
	TYCHO_SPECIAL_COUNT
};

/* An opcode's format is a set of these: its modifiers and its immediate. */
enum tycho_format {
	TYCHO_FORMAT_PLAIN = 0,
	TYCHO_FORMAT_ROUND = 1 << 0,
	TYCHO_FORMAT_FTZ = 1 << 1,
	TYCHO_FORMAT_SAT = 1 << 2,
	TYCHO_FORMAT_SIGNED = 1 << 3,
	TYCHO_FORMAT_NEGATE = 1 << 4,
	TYCHO_FORMAT_COMPARE = 1 << 5,
	TYCHO_FORMAT_ATOMIC = 1 << 6, /* 32 and 64 bits only */
	TYCHO_FORMAT_SHUFFLE = 1 << 7,
	TYCHO_FORMAT_SPECIAL = 1 << 8,
	/* Has a size, and the address is a + immediate: no source is long. */
	TYCHO_FORMAT_MEMORY = 1 << 9,
	/* The immediate is a byte offset from the start of the code. */
	TYCHO_FORMAT_TARGET = 1 << 10,
	TYCHO_FORMAT_IDEMPOTENT = 1 << 11,
	/* The immediate is from TYCHO_TEXEL_OFFSETS(): no source is long. */
	TYCHO_FORMAT_OFFSETS = 1 << 12,
	TYCHO_FORMAT_SAMPLE = 1 << 13,
	TYCHO_FORMAT_GATHER = 1 << 14,
};

enum tycho_unit {
	TYCHO_UNIT_CONTROL,
	TYCHO_UNIT_INTEGER,
	TYCHO_UNIT_SINGLE,
	TYCHO_UNIT_DOUBLE,
	TYCHO_UNIT_SPECIAL,
	TYCHO_UNIT_MEMORY,
};

/* Opcode 0 is illegal for ever, so that zeroed memory does not run. */
enum tycho_opcode {
	TYCHO_OP_ILLEGAL,
#define TYCHO_OP(name, number, ...) TYCHO_OP_##name = (number),
#include "tycho_isa_table.h"
#undef TYCHO_OP
	TYCHO_OP_COUNT
};

#endif
