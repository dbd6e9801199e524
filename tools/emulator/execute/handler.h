/* SPDX-License-Identifier: MIT */
/*
 * The instructions, and what their handlers are written with.
 *
 * An instruction is decoded once, into a struct op that points to its handler:
 * a function that executes it for all 32 lanes, as a few of the host's vectors.
 * Most are one line, such as
 *
 *   VECTOR_OP(iadd, LO(a) + LO(b))
 *
 * and an entry in their file's table by opcode. Branches, barriers and whatever
 * else changes a PC have no handler, and go to control.c. Where the operands
 * are affine (sm/affine.h), derive.c or rows.c may do the work once for a
 * block.
 */
#ifndef HANDLER_H
#define HANDLER_H

#include "emulator/base/bits.h"
#include "emulator/execute/lanes.h"
#include "emulator/sm/sm.h"

/* One of the warps that execute an instruction together. */
struct member {
	struct warp *warp;
	uint8_t *registers;
	/* The active lanes whose guard is true. */
	uint32_t mask;
};

/*
 * A gang is a set of warps of one grid that are at the same PC, such as the
 * eight warps of a 256-thread block between two barriers. It is a device of the
 * emulator's, and no part of the hardware: a handler loops over all its
 * members, which spreads the cost of finding the instruction, and lets the host
 * overlap their work and their cache misses.
 */
struct gang {
	struct sm *sm;
	struct grid *grid;
	uint64_t warp_slots;
	/* The affine registers of the members' block, or NULL. */
	struct affine_regs *affine;
	/* All 32 lanes of every member are active. */
	bool is_full;
	/*
	 * AFFINE_WHOLE_BLOCK if is_full and no warp of the block is missing;
	 * else 0.
	 */
	uint64_t whole;
	/*
	 * The PC at which it formed; and the lowest at which other lanes or
	 * warps wait, where the gang stops so that they can join it.
	 */
	uint32_t pc, reconvergence_pc;
	/* It stalls at an access once the SM's quantum_bytes has reached this. */
	int64_t byte_limit;
	struct member *end;
	struct member members[CHIP_MAX_WARPS_PER_SM];
};

#define for_each_member(member, gang)                                    \
	for (__auto_type member = (gang)->members; member < (gang)->end; \
	     member++)

/* One warp's execution of an instruction. The compiler keeps it in registers. */
struct issue {
	uint8_t *registers;
	uint32_t mask;
	const struct tlb *tlb;
	uint64_t stamp;
	struct sm *sm;
	struct warp *warp;
	struct block *block;
	struct grid *grid;
	/* The page that the warp before used, which this one is likely to. */
	struct host_page *last_page;
	/* For passing the work on to a function that is not inlined. */
	const struct op *op;
	const struct gang *gang;
	const struct member *member;
};

FORCE_INLINE struct issue issue_for_gang(const struct op *op,
					 const struct gang *gang)
{
	return (struct issue){
		.tlb = gang->sm->tlb,
		.stamp = gang->grid->space->stamp,
		.sm = gang->sm,
		.grid = gang->grid,
		.op = op,
		.gang = gang,
	};
}

FORCE_INLINE struct issue issue_for_member(struct issue issue,
					   const struct member *member)
{
	issue.registers = member->registers;
	issue.mask = member->mask;
	issue.warp = member->warp;
	issue.block = member->warp->block;
	issue.member = member;
	return issue;
}

/* Each returns NULL for opcodes that are not its own. */
op_handler ON_PATH(choose_move)(enum tycho_opcode opcode, const struct op *op);
op_handler ON_PATH(choose_integer)(enum tycho_opcode opcode, struct op *op);
op_handler ON_PATH(choose_compare)(enum tycho_opcode opcode,
				   const struct op *op);
op_handler ON_PATH(choose_float)(enum tycho_opcode opcode, struct op *op);
op_handler ON_PATH(choose_double)(enum tycho_opcode opcode, struct op *op);
op_handler ON_PATH(choose_conversion)(enum tycho_opcode opcode, struct op *op);
op_handler ON_PATH(choose_special)(enum tycho_opcode opcode,
				   const struct op *op);
op_handler ON_PATH(choose_memory)(enum tycho_opcode opcode,
				  const struct op *op);
op_handler ON_PATH(choose_plain_access)(enum tycho_opcode opcode);
op_handler ON_PATH(choose_atomic)(enum tycho_opcode opcode,
				  const struct op *op);
op_handler ON_PATH(choose_texture)(enum tycho_opcode opcode);
op_handler ON_PATH(choose_sample)(enum tycho_opcode opcode);
op_handler ON_PATH(add_probe)(enum tycho_opcode opcode, struct op *op,
			      op_handler handler);
op_handler ON_PATH(choose_derivation)(enum tycho_opcode opcode, struct op *op);
op_handler ON_PATH(choose_rows)(const struct grid *grid,
				enum tycho_opcode opcode, struct op *op);

#define GANG_HANDLER(name)                                           \
	static const struct member *name(const struct op *op,        \
					 const struct gang *gang,    \
					 const struct member *first, \
					 const struct member *end)

/*
 * A handler's body serves one warp. It returns op + 1, or NULL if it has left
 * the instruction undone. No store can change its copies of the two structures,
 * so their fields are loaded once for the gang.
 */
#define HANDLER(name)                                                         \
	FORCE_INLINE const struct op *name##_body(const struct op *op,        \
						  struct issue *issue);       \
	GANG_HANDLER(name)                                                    \
	{                                                                     \
		const struct issue shared = issue_for_gang(op, gang);         \
		const struct op copy = *op;                                   \
		struct host_page last_page = {};                              \
		do {                                                          \
			struct issue issue = issue_for_member(shared, first); \
			issue.last_page = &last_page;                         \
			if (unlikely(!name##_body(&copy, &issue)))            \
				break;                                        \
		} while (++first < end);                                      \
		return first;                                                 \
	}                                                                     \
	FORCE_INLINE const struct op *name##_body(const struct op *op,        \
						  struct issue *issue)

FORCE_INLINE const void *source(const struct op *op, const struct issue *issue,
				int index)
{
	const struct op_source *in = &op->sources[index];

	/* NOLINTNEXTLINE(performance-no-int-to-ptr): see struct op_source. */
	return (const void *)(((uintptr_t)issue->registers & in->in_registers) +
			      in->offset);
}

/* For a choose function: whether a source is fixed, and then its low word. */
static inline bool constant_source(const struct op *op, int index,
				   uint32_t *value)
{
	if (op->sources[index].in_registers)
		return false;
	*value = *(const uint32_t *)source(op, &(struct issue){}, index);
	return true;
}

FORCE_INLINE void *destination(const struct op *op, const struct issue *issue)
{
	return issue->registers + op->d;
}

FORCE_INLINE uint32_t predicate(const struct warp *warp, uintptr_t field)
{
	return warp->state.predicates[field & TYCHO_PREDICATE_NUMBER] ^
	       (field & TYCHO_PREDICATE_NOT ? ALL_LANES : 0);
}

FORCE_INLINE uint32_t source_predicate(const struct op *op,
				       const struct issue *issue, int index)
{
	return predicate(issue->warp, op->sources[index].offset);
}

FORCE_INLINE const struct op *put_predicate(const struct op *op,
					    struct issue *issue, uint32_t value)
{
	uint32_t *d = &issue->warp->state.predicates[op->d];

	*d ^= (*d ^ value) & issue->mask;
	return op + 1;
}

FORCE_INLINE const struct op *put_result(const struct op *op,
					 const struct issue *issue,
					 const u32v *result, int words)
{
	u32v *d = destination(op, issue);
	uint32_t mask = issue->mask;

#pragma GCC unroll 4
	for (int word = 0; word < words; word++)
		write_lanes(d + word * CHUNKS, result + word * CHUNKS, mask);
	return op + 1;
}

FORCE_INLINE unsigned int function_of(const struct op *op)
{
	return op->modifiers & TYCHO_MOD_FUNCTION;
}

FORCE_INLINE bool is_signed(const struct op *op)
{
	return op->modifiers & TYCHO_MOD_SIGNED;
}

#define SOURCES(type)                                                     \
	const type *a __attribute__((__unused__)) = source(op, issue, 0); \
	const type *b __attribute__((__unused__)) = source(op, issue, 1); \
	const type *c __attribute__((__unused__)) = source(op, issue, 2)

/* In the expressions below, the current chunk of a source's two words. */
#define LO(source) ((source)[i])
#define HI(source) ((source)[CHUNKS + i])

#define VECTOR_OP(name, expression)                      \
	HANDLER(name)                                    \
	{                                                \
		SOURCES(u32v);                           \
		u32v result[CHUNKS];                     \
		for_each_chunk(i)                        \
			result[i] = (u32v)(expression);  \
		return put_result(op, issue, result, 1); \
	}

/* The high word's expression may use the low word's value, as LO(result). */
#define WIDE_VECTOR_OP(name, low, high)                  \
	HANDLER(name)                                    \
	{                                                \
		SOURCES(u32v);                           \
		u32v result[2 * CHUNKS];                 \
		for_each_chunk(i) {                      \
			LO(result) = (u32v)(low);        \
			HI(result) = (u32v)(high);       \
		}                                        \
		return put_result(op, issue, result, 2); \
	}

/* In the next, the current lane of a source of 32 or 64 bits. */
#define W(source) ((source)[lane])
#define X(source) \
	((uint64_t)(source)[TYCHO_WARP_LANES + lane] << 32 | (source)[lane])

/* For what has no vector form; the compiler may still find one. */
#define LANE_OP(name, words, expression)                            \
	HANDLER(name)                                               \
	{                                                           \
		SOURCES(uint32_t);                                  \
		u32v result[2 * CHUNKS];                            \
		uint32_t *out = (uint32_t *)result;                 \
		for_each_lane(lane) {                               \
			uint64_t value = (expression);              \
			out[lane] = value;                          \
			out[TYCHO_WARP_LANES + lane] = value >> 32; \
		}                                                   \
		return put_result(op, issue, result, words);        \
	}

/* A table of these, by opcode, serves most choose functions. */
struct handlers {
	op_handler plain;
	/* If there is one, for instructions that have a modifier. */
	op_handler modified;
};

FORCE_INLINE op_handler choose_from(const struct handlers *handlers,
				    const struct op *op)
{
	return op->modifiers && handlers->modified ? handlers->modified :
						     handlers->plain;
}

/* Ends the warp's block with a fault of one of its lanes. Returns NULL. */
FORCE_INLINE const struct op *fail(struct issue *issue, unsigned int lane,
				   struct tycho_fault fault)
{
	fault.thread = issue->warp->index * TYCHO_WARP_LANES + lane;
	issue->block->fault = fault;
	return NULL;
}

#endif
