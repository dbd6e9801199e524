/* SPDX-License-Identifier: MIT */
/*
 * The intermediate representation (IR): the machine's own instructions in basic
 * blocks, on any number of values rather than on registers. A value is one, two
 * or four 32-bit words, or a predicate, which counts as no words. A front end
 * may assign a variable many times; the "ssa" pass then gives each assignment a
 * value of its own.
 */
#ifndef IR_H
#define IR_H

#include "compiler/ir/module.h"
#include "lib/isa/isa.h"

enum ir_opcode {
	/* d = a, of any width; a may be any constant or address. */
	IR_COPY = TYCHO_OP_COUNT,
	IR_PHI,
	/* Four words from a pair and two single ones. */
	IR_JOIN,
};

enum operand_kind {
	OPERAND_NONE,
	OPERAND_VALUE,
	OPERAND_CONSTANT,
	/* bits is an offset into the kernel's parameters. */
	OPERAND_PARAM,
	/* The address of the module's variable number id, plus bits. */
	OPERAND_ADDRESS,
	/* Where a subroutine's frame starts in local memory. */
	OPERAND_FRAME,
};

struct operand {
	uint8_t kind;
	/*
	 * The part of the value that is meant: words = 1 and first = 1 is the
	 * high half of a pair. A predicate has 0 words.
	 */
	uint8_t words;
	uint8_t first;
	bool negated;
	uint32_t id;
	uint64_t bits;
};

/* The variable that an access is meant for; see struct tycho_access_record. */
struct origin {
	const char *name;
	uint32_t flags, start, bytes;
};

struct phi_input {
	struct block *from;
	struct operand operand;
};

#define SOURCES 3
/*
 * The guard is the predicate under which an instruction runs, and one more
 * input. In lanes where it is false, the destination d is undefined.
 */
#define GUARD SOURCES
#define INPUTS (SOURCES + 1)

struct instruction {
	struct instruction *previous;
	struct instruction *next;
	struct block *block;
	const struct source_location *location;
	/* NULL unless it is an access, and that is known. */
	const struct origin *origin;
	uint16_t opcode;
	uint16_t modifiers;
	/* A load that may see another thread's store. */
	bool is_volatile;
	/* A load of what nothing writes while the kernel runs. */
	bool is_invariant;
	bool is_needed;
	/* For a call, the number of the function. */
	int32_t offset;
	struct operand d;
	struct operand in[INPUTS];
	VECTOR(struct phi_input) phi;
};

struct id_list {
	uint32_t *at;
	uint32_t count;
	uint32_t capacity;
};

struct block_list {
	struct block **at;
	uint32_t count;
	uint32_t capacity;
};

/*
 * A block ends in exit, or in a bra that goes to successors[0] if its guard
 * holds and else to successors[1].
 */
struct block {
	struct instruction *first;
	struct instruction *last;
	struct block *successors[2];
	/* Its index in the kernel's list. */
	uint32_t index;

	/* From analyze_flow(). */
	struct block_list predecessors;
	struct block *dominator;
	/* Its preorder number in the dominator tree, and its subtree's size. */
	uint32_t tree_index;
	uint32_t tree_size;
	/* The header of the innermost loop around it, or that it heads. */
	struct block *loop;
	uint32_t loop_depth;

	/* From analyze_liveness(), in ascending order, until the pass ends. */
	struct id_list live_in;
	struct id_list live_out;
};

#define NO_REGISTER (-1)

struct value {
	/* Its only definition, while the kernel is in SSA form. */
	struct instruction *definition;
	uint8_t words;
	/* It may be assigned many times, before SSA form. */
	bool is_variable;
	bool feeds_phi;
	/* It carries a spilled value to or from one instruction. */
	bool is_reload;
	int16_t reg;
	/* For the value that replaces a phi's inputs, the phi's result. */
	uint32_t phi_result;
};

/*
 * The layout of a thread's local memory. Its first word holds the address of
 * dynamic shared memory, and the second is the device library's. Then come the
 * arguments or results of the latest call, the kernel's frame, and a frame for
 * each subroutine that is running.
 */
#define LOCAL_DYNAMIC_SHARED 0
#define LOCAL_ARGUMENTS 8
/* A subroutine's frame starts with this. */
#define RETURN_ADDRESS_BYTES 4
/*
 * A call preserves only the frame register, and leaves its return address in
 * the link register.
 */
#define FRAME_REGISTER 0
#define LINK_REGISTER 1

/* A kernel, or a subroutine, on its way through the passes. */
struct kernel {
	struct unit *unit;
	struct arena *arena;
	struct arena *scratch;
	const struct module *module;
	struct call_graph *graph;
	struct function *function;
	/* The entry comes first. */
	struct block_list blocks;
	/* Value 0 is never used. */
	VECTOR(struct value) values;
	struct tycho_kernel_record record;
};

#define for_each_block(b, kernel)                                      \
	for (struct block **b##_at = (kernel)->blocks.at, *b,          \
			  **b##_end = b##_at + (kernel)->blocks.count; \
	     b##_at < b##_end && (b = *b##_at, true); b##_at++)

/*
 * Neighbours in a block mostly lie side by side in the arena. Fetching ahead there
 * keeps a walk of a large kernel from waiting for memory at each link.
 */
static inline void ir_prefetch(const struct instruction *i, int direction)
{
	uintptr_t ahead = (uintptr_t)i + direction * 12 * (intptr_t)sizeof(*i);

	for (size_t at = 0; at < sizeof(*i); at += 64)
		__builtin_prefetch((const void *)(ahead + at));
}

/* The body may remove the instruction; what it adds is not visited. */
#define for_each_instruction(i, b)                          \
	for (struct instruction *i = (b)->first, *i##_next; \
	     i && (ir_prefetch(i, 1), i##_next = i->next, true); i = i##_next)

#define for_each_successor(s, b)                          \
	for (struct block **s##_at = (b)->successors, *s; \
	     s##_at < (b)->successors + 2 && (s = *s##_at); s##_at++)

/* Every operand that the instruction reads, a phi's too. */
#define for_each_input(o, i)                                   \
	for (struct input_cursor o##_at = { 0 }; !o##_at.done; \
	     o##_at.done = true)                               \
		for (struct operand *o = ir_input(i, 0); o;    \
		     o = ir_input(i, ++o##_at.next))

struct input_cursor {
	uint32_t next;
	bool done;
};

/* The nth operand that the instruction reads, or NULL past the last. */
static inline struct operand *ir_input(struct instruction *i, uint32_t n)
{
	if (i->opcode == IR_PHI)
		return n < i->phi.count ? &i->phi.at[n].operand : NULL;
	return n < INPUTS ? &i->in[n] : NULL;
}

static inline struct operand ir_constant(unsigned int words, uint64_t bits)
{
	return (struct operand){ .kind = OPERAND_CONSTANT,
				 .words = words,
				 .bits = bits & low_mask(32 * words ?: 1) };
}

static inline bool is_subroutine(const struct kernel *k)
{
	return k->function != k->graph->kernel;
}

/* Where the frame starts in local memory. */
static inline struct operand ir_frame(const struct kernel *k)
{
	return is_subroutine(k) ? (struct operand){ OPERAND_FRAME, 1 } :
				  ir_constant(1, 0);
}

static inline bool is_value(struct operand operand)
{
	return operand.kind == OPERAND_VALUE;
}

static inline bool is_constant(struct operand operand)
{
	return operand.kind == OPERAND_CONSTANT;
}

static inline bool equals_constant(struct operand operand, uint64_t bits)
{
	return is_constant(operand) &&
	       operand.bits == ir_constant(operand.words, bits).bits;
}

static inline struct value *value_of(const struct kernel *k,
				     struct operand operand)
{
	return &k->values.at[operand.id];
}

static inline bool dominates(const struct block *a, const struct block *b)
{
	return b->tree_index - a->tree_index < a->tree_size;
}

static inline bool only_jumps(const struct block *block)
{
	return block->first == block->last && block->successors[0] &&
	       !block->successors[1];
}

static inline unsigned int size_modifier(unsigned int bytes)
{
	return __builtin_ctz(bytes) << TYCHO_MOD_SIZE_SHIFT;
}

/* One with no blocks yet. This frees the memory of the one before. */
struct kernel ir_new_kernel(struct unit *unit, const struct module *module,
			    struct call_graph *graph,
			    struct function *function);

struct operand ir_new_value(struct kernel *k, unsigned int words);
struct operand ir_whole_value(const struct kernel *k, uint32_t id);
/* Some of the words of anything but an address. */
struct operand ir_part(struct operand operand, unsigned int first,
		       unsigned int words);
struct operand ir_not(struct operand predicate);
bool ir_same(struct operand a, struct operand b);
bool ir_is_whole(const struct kernel *k, struct operand operand);

/* The new block only exits. */
struct block *ir_new_block(struct kernel *k);
void ir_jump(struct block *from, struct block *to);
void ir_branch(struct block *from, struct operand condition, struct block *yes,
	       struct block *no);

/* Adds a copy of the model before an instruction. */
struct instruction *ir_insert(struct kernel *k, struct instruction *before,
			      const struct instruction *model);
struct instruction *ir_insert_copy(struct kernel *k, struct instruction *before,
				   struct operand d, struct operand source);
void ir_remove(struct instruction *i);

/* The 64-bit or 32-bit form of an opcode, as IADD_64 of IADD; else itself. */
unsigned int ir_wide_opcode(unsigned int opcode);
unsigned int ir_narrow_opcode(unsigned int opcode);
unsigned int ir_format(const struct instruction *i);
bool ir_has_effect(const struct instruction *i);
/*
 * Encodes a constant as source n; false if the instruction has no room for it.
 */
bool ir_encode_constant(struct tycho_instruction *out,
			const struct isa_opcode *form, int n, uint64_t bits);

void ir_print(FILE *out, const struct kernel *k);

#endif
