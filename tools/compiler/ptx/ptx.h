/* SPDX-License-Identifier: MIT */
/* A PTX module as it was written, with its names resolved. */
#ifndef PTX_H
#define PTX_H

#include "compiler/ir/module.h"

#define PTX_MAX_MODIFIERS 16

struct ptx_type {
	/* 'b', 'u', 's', 'f' or, with one bit, 'p'. */
	char kind;
	uint8_t bits;
};

enum ptx_space {
	PTX_GLOBAL,
	PTX_CONST,
	PTX_SHARED,
	PTX_LOCAL,
	PTX_PARAM,
	PTX_REG,
	PTX_GENERIC,
};

#define PTX_MEMORY_SPACES "global const shared local param"

enum ptx_symbol_kind {
	PTX_VARIABLE,
	/* The declaration of %r<count>. */
	PTX_REGISTER_RANGE,
	PTX_LABEL,
	PTX_BRANCH_TARGETS,
	PTX_FUNCTION,
};

/* A variable's address, within the initial value of another. */
struct ptx_pointer {
	uint64_t offset;
	struct ptx_symbol *target;
	uint64_t addend;
};

struct ptx_symbol {
	const char *name;
	struct ptx_scope *scope;
	struct ptx_symbol *hash_next;
	enum ptx_symbol_kind kind;
	struct source_location location;

	enum ptx_space space;
	struct ptx_type type;
	/* Of a vector; 1 for a scalar. */
	uint32_t elements;
	uint32_t range;
	uint64_t bytes;
	uint32_t align;
	bool is_array;
	bool is_extern;
	bool is_visible;
	bool is_managed;
	/* A function whose address is taken. */
	bool is_addressed;
	/* A .texref or .surfref: a struct tycho_image, named by its address. */
	bool is_image;
	bool is_kernel_param;
	/* A local variable, or a parameter whose address is taken. */
	bool in_frame;
	/* Within its section, frame, kernel's parameters or shared memory. */
	uint64_t offset;
	/* Among its function's slots, or its module's variables. */
	uint32_t index;
	/* Each kernel lays out shared memory anew; offset is for this one. */
	const struct function *offset_for;
	/* What .ptr says; PTX_REG where there is none. */
	enum ptx_space pointee_space;
	uint32_t pointee_align;
	/* The start of the initial value; zeros follow. */
	VECTOR(uint8_t) data;
	VECTOR(struct ptx_pointer) pointers;

	VECTOR(const char *) targets;
	struct ptx_function *function;
};

enum ptx_operand_kind {
	PTX_INTEGER,
	PTX_SINGLE,
	PTX_DOUBLE,
	/* With no symbol, a special register, a later label or a mistake. */
	PTX_NAME,
	PTX_SINK,
	/* [symbol + bits], or [bits] */
	PTX_ADDRESS,
	/* { items }, ( items ) and item | item */
	PTX_VECTOR,
	PTX_LIST,
	PTX_PAIR,
	/* [item, items], of which any may be a vector */
	PTX_TEXTURE,
};

struct ptx_operand {
	enum ptx_operand_kind kind;
	bool negated;
	/* Of an integer, for the operators of a constant expression. */
	bool is_unsigned;
	uint8_t element;
	const char *name;
	struct ptx_symbol *symbol;
	/* A constant, or what is added to a symbol. */
	uint64_t bits;
	VECTOR(struct ptx_operand) items;
};

/* An instruction; or with no mnemonic, a label or a .param declaration. */
struct ptx_statement {
	struct source_location location;
	const struct mnemonic *mnemonic;
	struct ptx_symbol *declared;
	struct ptx_scope *scope;
	struct ptx_operand *guard;
	VECTOR(const char *) modifiers;
	VECTOR(struct ptx_operand) operands;
};

struct ptx_callee {
	struct ptx_function *function;
	bool is_indirect;
};

struct ptx_function {
	struct function base;
	bool is_kernel;
	bool is_defined;
	bool is_weak;
	/* Among its module's kernels, or its other functions. */
	uint32_t number;
	VECTOR(struct ptx_symbol *) params;
	VECTOR(struct ptx_symbol *) results;
	VECTOR(struct ptx_statement *) body;
	/* Its registers, labels and parameters. */
	uint32_t slots;
	uint32_t frame_bytes;
	uint32_t frame_align;
	uint32_t param_bytes;

	/* By slot, once origin_of() has needed them. */
	struct ptx_symbol **origins;

	/* The rest is from plan_calls(). The size is 0 if no kernel reaches it. */
	uint64_t inlined_size;
	VECTOR(struct ptx_callee) callees;
	uint32_t call_sites;
	uint32_t call_depth;
	bool being_measured;
	bool being_reached;
	/* It is never inlined. */
	bool stands_alone;
	/* The last kernel that reached it, and that had it as a subroutine. */
	const struct function *reached_by;
	const struct function *subroutine_of;
};

struct ptx_module {
	struct module base;
	/* Those defined in global and constant memory. */
	VECTOR(struct ptx_symbol *) variables;
	/* The functions whose addresses are taken. */
	VECTOR(struct ptx_symbol *) addressed;
	struct ptx_symbol **buckets;
	uint32_t bucket_count;
	uint32_t symbol_count;
};

static inline struct ptx_function *ptx_function_of(struct function *function)
{
	return (struct ptx_function *)function;
}

static inline const struct ptx_module *
ptx_module_of(const struct module *module)
{
	return (const struct ptx_module *)module;
}

struct ptx_module *ptx_parse(struct unit *unit);

/* What stands for a function in device code. Fails if it is not defined. */
uint64_t ptx_function_address(struct unit *unit, const struct ptx_function *f);

/* The innermost declaration of a name, or NULL. */
struct ptx_symbol *ptx_find(const struct ptx_module *module,
			    const struct ptx_scope *scope, const char *name);

/* The index of a word among choices that spaces separate, or -1. */
int ptx_choice(const char *word, const char *choices);
bool ptx_type_named(const char *word, struct ptx_type *type);

/* A constant's bits as a type. Fails if it cannot have that type. */
uint64_t ptx_constant_bits(struct unit *unit,
			   const struct ptx_operand *constant,
			   struct ptx_type type);

static inline bool ptx_is_register(const struct ptx_symbol *symbol)
{
	return symbol && symbol->kind == PTX_VARIABLE &&
	       symbol->space == PTX_REG;
}

/* The lowering's entry for an instruction, or NULL if it has none. */
const struct mnemonic *mnemonic_find(const char *name);

#endif
