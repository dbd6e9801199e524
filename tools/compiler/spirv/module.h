/* SPDX-License-Identifier: MIT */
/*
 * A SPIR-V module, read for one entry point. Its types, constants and variables are
 * decoded once. The bodies of functions stay as words, which lower/ walks for each
 * call that it inlines.
 *
 * Nothing in the words is trusted. An operand is reached only through the functions
 * here, which check that it exists, is of the right sort, and is defined on every
 * path to its use.
 */
#ifndef SPIRV_MODULE_H
#define SPIRV_MODULE_H

#include <spirv/unified1/spirv.h>

#include "compiler/ir/build.h"
#include "compiler/spirv/grammar.h"
#include "compiler/spirv/slots.h"
#include "tycho_batch_layout.h"

#define SPIRV_MAX_BYTES (16 << 20)
/* The specification's own limit. */
#define SPIRV_MAX_ID_BOUND 0x3fffff
/* A step is one word of an instruction or of a value, with calls inlined. */
#define SPIRV_MAX_STEPS 4000000
#define SPIRV_MAX_INSTRUCTIONS 250000
/* A larger type can only lie in a buffer, and be read in parts. */
#define SPIRV_MAX_TYPE_WORDS (TYCHO_MAX_LOCAL_BYTES / 4)

/* All that change the code have numbers below this. */
#define SPIRV_DECORATIONS 64

struct spirv_decorations {
	/* A bit for each SpvDecoration. */
	uint64_t present;
	uint32_t spec_id;
	uint32_t array_stride;
	uint32_t matrix_stride;
	uint32_t built_in;
	uint32_t location;
	uint32_t component;
	uint32_t index;
	uint32_t binding;
	uint32_t set;
	uint32_t offset;
};

struct spirv_member {
	const struct spirv_type *type;
	uint32_t first_word;
	struct spirv_decorations decorations;
};

struct spirv_type {
	/* The opcode that declared it. */
	SpvOp kind;
	/* It holds numbers and booleans, and few enough that it can have values. */
	bool is_data;
	/* Those scalars, if so. */
	uint32_t words;
	/* Of components, columns, elements or members; 0 for a runtime array. */
	uint32_t count;
	uint32_t depth;
	/* Also what a pointer points to, and a sampled image's image. */
	const struct spirv_type *element;
	struct spirv_member *members;
	struct spirv_decorations decorations;
	SpvStorageClass storage_class;
	/* An image's. */
	SpvDim dimensions;
	SpvImageFormat format;
	bool is_arrayed;
};

struct spirv_variable {
	/* Of what it holds. */
	const struct spirv_type *type;
	SpvStorageClass storage_class;
	struct spirv_decorations decorations;
	const struct spirv_value *initializer;
	/* Not 0 if the code names it; of a structure, a bit for each member. */
	uint64_t used;
	/* For an input or output: the slot of each word of one vertex. */
	uint8_t *slots;
	uint32_t slot_count;

	/* Lowering gives it a home at its first use: values, an address or a binding. */
	bool has_home;
	struct operand *words;
	/* In local or shared memory. */
	uint32_t address;
	const struct spirv_binding *binding;
	/* The first few of its descriptors, as they are loaded. */
	struct buffer *buffers;
};

/*
 * Logical SPIR-V cannot store or choose between pointers, so the variable is always
 * known. Without an explicit layout, each scalar takes 4 bytes and there are no gaps.
 */
struct spirv_pointer {
	struct spirv_variable *variable;
	const struct spirv_type *type;
	/* Into an array of descriptors; none until an index has been given. */
	struct operand descriptor;
	/* The place is offset + dynamic bytes. */
	uint32_t offset;
	/* If there is one: a multiple of step, and outside buffers at most reach. */
	struct operand dynamic;
	uint32_t step, reach;
	/* From the member that it leads through. */
	uint32_t matrix_stride;
	bool is_row_major;
	bool is_volatile;
	/* From OpImageTexelPointer: the address, and whether the texel exists. */
	struct operand texel, is_inside;
};

enum {
	/* The words of an image or sampler are addresses of descriptors. */
	HANDLE_VIEW,
	HANDLE_SAMPLER,
	HANDLE_WORDS
};

struct spirv_value {
	const struct spirv_type *type;
	/* Its scalars in order. A boolean is a predicate, or a word that is 0 or 1. */
	struct operand *words;
	const struct spirv_pointer *pointer;
};

struct spirv_block_list {
	struct spirv_block **at;
	uint32_t count;
	uint32_t capacity;
};

struct spirv_block {
	struct spirv_function *function;
	/* The words at which its first and last instructions start. */
	uint32_t first, last;
	/* The label that its OpSelectionMerge names, or 0. */
	uint32_t merge;

	/* From spirv_analyze_flow(). The order is 0 if nothing leads to it. */
	uint32_t order;
	struct spirv_block_list successors, predecessors;
	struct spirv_block *dominator;
	uint32_t tree_index, tree_size;

	/* In the copy that is being lowered: where it starts, and where it ends. */
	struct block *entry, *exit;
};

struct spirv_function {
	const struct spirv_type *result;
	VECTOR(uint32_t) parameters;
	/* In the module's order; after spirv_analyze_flow(), in reverse postorder. */
	struct spirv_block_list blocks;
	bool is_being_lowered;
};

struct spirv_member_decorations {
	struct spirv_member_decorations *next;
	uint32_t member;
	const struct spirv_decorations *decorations;
};

struct spirv_id {
	/* The word at which its definition starts; 0 until that has been read. */
	uint32_t at;
	SpvOp opcode;
	/* NULL outside functions. A function's parameters are in its first block. */
	struct spirv_block *block;
	struct spirv_decorations *decorations;
	struct spirv_member_decorations *members;
	const struct spirv_type *type;
	struct spirv_function *function;
	const struct spirv_value *value;
};

struct spirv_instruction {
	uint32_t at, next;
	SpvOp opcode;
	/* Ids, or 0. */
	uint32_t type, result;
	/* The words after those. */
	const uint32_t *operands;
	uint32_t count;
};

struct spirv_module {
	/* The kernel that it becomes. */
	struct function base;
	struct unit *unit;
	enum spirv_stage stage;
	const struct spirv_shader *shader;
	uint32_t word_count;
	uint32_t id_bound;
	struct spirv_id ***id_pages;
	uint32_t steps;
	/* The instruction that is being read or lowered, and its block. */
	struct spirv_instruction now;
	struct spirv_block *block;

	/* The entry point, and the word at which its OpEntryPoint starts. */
	uint32_t entry, entry_at;
	const uint32_t *interface_ids;
	uint32_t interface_count;
	bool kills;
	bool has_derivatives;
	bool has_early_tests;
	uint32_t block_size[3];
	/* A geometry shader's. */
	uint32_t output_vertices, invocations;
	enum tycho_topology input_topology, output_topology;
	bool has_input_topology;

	/* From spirv_assign_slots(); reads has an enum spirv_interpolation. */
	VECTOR(struct spirv_variable *) outputs;
	uint8_t reads[SLOT_COUNT];
	bool writes[SLOT_COUNT];
	/* From spirv_link(). */
	struct spirv_vertex input, output;
	/* Of any stage but the geometry shader, only the lanes are known. */
	struct tycho_batch_layout layout;
};

/* module.c. Both name the instruction: it is malformed, or needs what we lack. */
_Noreturn void spirv_fail(struct spirv_module *m, const char *format, ...)
	__attribute__((__format__(printf, 2, 3)));
_Noreturn void spirv_lack(struct spirv_module *m, const char *format, ...)
	__attribute__((__format__(printf, 2, 3)));
void spirv_spend(struct spirv_module *m, uint64_t steps);
/* Makes the instruction that starts at this word the current one. */
void spirv_seek(struct spirv_module *m, uint32_t at);
/* Operand n of the current instruction. */
uint32_t spirv_literal(struct spirv_module *m, uint32_t n);
/* It need not be defined yet. */
struct spirv_id *spirv_id(struct spirv_module *m, uint32_t id);
const struct spirv_type *spirv_type(struct spirv_module *m, uint32_t id);
/* Of the current instruction's result; it must be data. */
const struct spirv_type *spirv_result_type(struct spirv_module *m);
const struct spirv_value *spirv_value(struct spirv_module *m, uint32_t id);
/* These take the number of an operand, which must be of the sort that they give. */
const struct spirv_value *spirv_data(struct spirv_module *m, uint32_t n);
const struct operand *spirv_words(struct spirv_module *m, uint32_t n,
				  uint32_t count);
uint32_t spirv_constant(struct spirv_module *m, uint32_t n);
const struct spirv_pointer *spirv_pointer(struct spirv_module *m, uint32_t n);
struct operand *spirv_new_words(struct spirv_module *m, uint32_t count);
/* Gives the current instruction's result its value. */
void spirv_define(struct spirv_module *m, struct spirv_value value);
/* The same for data. Returns the words, to be filled in. */
struct operand *spirv_define_words(struct spirv_module *m);
/* The same, with words that must be as many as the result's. */
void spirv_define_as(struct spirv_module *m, const struct operand *words,
		     uint32_t count);
void spirv_define_pointer(struct spirv_module *m,
			  const struct spirv_pointer *pointer);

/* parse.c */
void spirv_parse(struct spirv_module *m);

/* decoration.c: reads an annotation; false if the instruction is none. */
bool spirv_read_annotation(struct spirv_module *m);
void spirv_merge_decorations(struct spirv_decorations *into,
			     const struct spirv_decorations *from);
/* Those of the current instruction's result. */
struct spirv_decorations spirv_result_decorations(struct spirv_module *m);

static inline bool spirv_has(const struct spirv_decorations *decorations,
			     SpvDecoration decoration)
{
	return decorations->present >> decoration & 1;
}

/* type.c */
void spirv_read_type(struct spirv_module *m);
/* Reads an OpVariable. */
struct spirv_variable *spirv_read_variable(struct spirv_module *m);

static inline bool spirv_is_array(const struct spirv_type *type)
{
	return type->kind == SpvOpTypeArray ||
	       type->kind == SpvOpTypeRuntimeArray;
}

static inline uint64_t spirv_member_bit(uint32_t member)
{
	return 1ULL << (member < 63 ? member : 63);
}

/* constant.c */
void spirv_read_constant(struct spirv_module *m);
/* Computes an operation on integers or booleans; false for any other. */
bool spirv_fold(SpvOp opcode, const struct operand *sources, uint32_t *result);

/* composite.c: an instruction that only rearranges words; false if it is none. */
bool spirv_rearrange(struct spirv_module *m, SpvOp opcode);

/* flow.c */
struct spirv_block *spirv_label(struct spirv_module *m, uint32_t id);
void spirv_analyze_flow(struct spirv_module *m, struct spirv_function *f);

static inline bool spirv_dominates(const struct spirv_block *a,
				   const struct spirv_block *b)
{
	return a->function == b->function &&
	       b->tree_index - a->tree_index < a->tree_size;
}

/* slots.c */
void spirv_assign_slots(struct spirv_module *m);

/* link.c: the modules are those of a draw; the geometry shader may be NULL. */
void spirv_link(struct spirv_module *vertex, struct spirv_module *geometry,
		struct spirv_module *fragment, struct tycho_pipeline *state);

#endif
