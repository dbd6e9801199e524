/* SPDX-License-Identifier: MIT */
/*
 * What the parts of the lowering from SPIR-V to the IR share. Vectors, matrices and
 * aggregates become their scalars, and every call is inlined.
 *
 * A kernel is a prologue, the entry point's body and an epilogue. The prologue grows as
 * the body first needs each input or descriptor, and the epilogue stores the outputs.
 */
#ifndef SPIRV_LOWER_H
#define SPIRV_LOWER_H

#include "compiler/spirv/module.h"
#include "compiler/spirv/read.h"

#define SIGN_BIT 0x80000000U
#define ROUND_TO(direction) (TYCHO_ROUND_##direction << TYCHO_MOD_ROUND_SHIFT)

struct buffer {
	struct operand address, bytes;
};

/* Where a vertex's attribute lies. */
struct attribute_place {
	struct operand address, is_inside;
};

struct lowering {
	struct spirv_module *module;
	struct kernel *kernel;
	const struct spirv_pipeline *pipeline;
	/* Instructions go to the end of this one. */
	struct block *block;
	struct block *prologue, *epilogue;
	/* The function that is being inlined, and how deep it is. */
	struct call *call;
	uint32_t call_depth;
	uint32_t instructions;

	struct operand lane;
	/* The address of this lane's word in row 0 of the inputs and outputs. */
	struct operand column;
	/* A variable with a fragment's TYCHO_PIXEL_* bits. */
	struct operand flags;
	/* A geometry shader's variables: vertices so far, and if the next starts a strip. */
	struct operand emitted, starts_strip;
	/* Inputs of the first vertex that the prologue has already. */
	struct operand inputs[SLOT_COUNT];
	struct attribute_place attributes[SHADER_VERTEX_ATTRIBUTES];
	/* The variable of each slot that is written. */
	const struct operand *outputs;
};

/* build.c. Predicates and words are converted to whichever a source must be. */
struct operand emit_instruction(struct lowering *l, struct instruction model);
struct operand emit_operation(struct lowering *l, unsigned int opcode,
			      unsigned int modifiers,
			      const struct operand sources[SOURCES]);
struct operand as_word(struct lowering *l, struct operand scalar);
struct operand as_predicate(struct lowering *l, struct operand scalar);
/* Makes one operand of 1, 2 or 4 words. */
struct operand join_into_one(struct lowering *l, const struct operand *words,
			     unsigned int count);
struct operand *new_variables(struct lowering *l, uint32_t count);
void set_variable(struct lowering *l, struct operand variable,
		  struct operand value);
/* Its value now, which later assignments leave alone. */
struct operand get_variable(struct lowering *l, struct operand variable);
struct operand load_from(struct lowering *l, unsigned int opcode,
			 struct operand address, size_t offset,
			 unsigned int bytes);
/* A load or atomic of one word, which gives 0 where its guard is false. */
struct operand zero_unless(struct lowering *l, struct operand value,
			   struct operand guard);
struct block *new_block(struct lowering *l);
/* Returns the block that was current, which the caller puts back. */
struct block *enter_prologue(struct lowering *l);

#define emit(l, opcode, modifiers, ...)                 \
	emit_operation(l, TYCHO_OP_##opcode, modifiers, \
		       (struct operand[SOURCES]){ __VA_ARGS__ })

static inline struct operand single(float number)
{
	union {
		float number;
		uint32_t bits;
	} both = { number };

	return imm(both.bits);
}

static inline struct operand parameter(size_t offset, unsigned int words)
{
	return (struct operand){ OPERAND_PARAM, words, .bits = offset };
}

#define float_add(l, a, b) emit(l, FADD, 0, a, b)
#define float_subtract(l, a, b) emit(l, FADD, TYCHO_MOD_NEGATE_B, a, b)
#define float_multiply(l, a, b) emit(l, FMUL, 0, a, b)
#define float_divide(l, a, b) emit(l, FDIV, 0, a, b)
#define float_negate(l, a) emit(l, XOR, 0, a, imm(SIGN_BIT))
#define float_abs(l, a) emit(l, AND, 0, a, imm(~SIGN_BIT))
#define float_less(l, a, b) emit(l, FSETP, IS_LESS, a, b)
#define pick(l, condition, yes, no) emit(l, SEL, 0, yes, no, condition)

/* arithmetic.c: an operation on each component. */
#define MAX_OPERATION_SOURCES 4

struct operation {
	uint8_t sources;
	/* One instruction of the machine, unless there is a function. */
	uint16_t opcode, modifiers;
	struct operand (*build)(struct lowering *l, const struct operand *x);
	/* A bit for each source that may be one scalar for all components. */
	uint8_t scalars;
};

#define ONE_INSTRUCTION(sources, opcode, modifiers) \
	{ sources, TYCHO_OP_##opcode, modifiers }
#define BUILT_BY(sources, function) { sources, .build = function }

void lower_operation(struct lowering *l, const struct operation *operation);
/* These return false if the instruction is none of theirs. */
bool lower_arithmetic(struct lowering *l);

/* matrix.c: products, and the functions of whole vectors and matrices. */
bool lower_product(struct lowering *l);
bool lower_geometric(struct lowering *l, uint32_t function);

/* glsl.c: OpExtInst. */
void lower_extended(struct lowering *l);

/* maths.c: false if the GLSL.std.450 function is not transcendental. */
bool lower_transcendental_function(struct lowering *l, uint32_t function);

/* packing.c. A kind is an enum tycho_channel_kind. */
bool lower_packing(struct lowering *l, uint32_t function);
/* The field holds the channel, extended with its sign if it has one. */
struct operand decode_channel(struct lowering *l, struct operand field,
			      unsigned int kind, unsigned int bits);
/* Fills in count * bits / 32 words. */
void encode_channels(struct lowering *l, const struct operand *channels,
		     unsigned int count, unsigned int kind, unsigned int bits,
		     struct operand *words);

static inline unsigned int sign_of_channel(unsigned int kind)
{
	return kind == TYCHO_CHANNEL_SIGNED || kind == TYCHO_CHANNEL_SNORM ?
		       TYCHO_MOD_SIGNED :
		       0;
}

/* pointer.c */
bool has_explicit_layout(const struct spirv_variable *variable);
bool points_to_descriptors(const struct spirv_pointer *p);
void lower_access_chain(struct lowering *l);
void lower_array_length(struct lowering *l);
/* The byte offset of each word of what it points to, less the dynamic part. */
uint32_t *find_offsets(struct lowering *l, const struct spirv_pointer *p);

/* variable.c */
void lower_variable(struct lowering *l);
void find_home(struct lowering *l, struct spirv_variable *variable);
void load_words(struct lowering *l, const struct spirv_pointer *p,
		struct operand *words);
void store_words(struct lowering *l, const struct spirv_pointer *p,
		 const struct operand *words);
void lower_load(struct lowering *l);
void lower_store(struct lowering *l);
void lower_copy_memory(struct lowering *l);

/* memory.c: variables that lie in memory, and texels. */
void load_from_memory(struct lowering *l, const struct spirv_pointer *p,
		      struct operand *words);
void store_to_memory(struct lowering *l, const struct spirv_pointer *p,
		     const struct operand *words);
struct operand update_memory(struct lowering *l, const struct spirv_pointer *p,
			     unsigned int modifiers, struct operand b,
			     struct operand c);
/* The guard for a write that others could see. The one given may be none. */
struct operand unless_helper(struct lowering *l, struct operand guard);

/* atomic.c */
bool lower_atomic(struct lowering *l);
void lower_barrier(struct lowering *l);

/* descriptor.c */
struct buffer find_buffer(struct lowering *l, const struct spirv_pointer *p);
/* Of an image, a sampler or both. */
struct spirv_value find_handle(struct lowering *l,
			       const struct spirv_pointer *p);

/* inputs.c */
uint32_t row_offset(const struct lowering *l, uint32_t row);
void begin_inputs(struct lowering *l);
struct operand read_slot(struct lowering *l, uint32_t slot, uint32_t vertex);

/* attribute.c */
struct operand read_attribute(struct lowering *l, uint32_t location,
			      uint32_t component);

/* outputs.c */
void begin_outputs(struct lowering *l);
void finish_outputs(struct lowering *l);
void lower_emit_vertex(struct lowering *l);
void lower_end_primitive(struct lowering *l);

/* image.c: whatever takes an image and no sampler. */
bool lower_image(struct lowering *l);
/* Operand n, which must be of this kind of type. */
const struct spirv_value *handle_at(struct lowering *l, uint32_t n, SpvOp kind);
/* Those of the coordinates that are not the layer. */
unsigned int count_axes(const struct spirv_type *image);

/* The optional operands of an image instruction; NULL where there is none. */
struct image_operands {
	const struct operand *bias, *level, *gradients[2], *offset, *offsets,
		*sample;
};

struct image_operands read_image_operands(struct lowering *l, uint32_t n,
					  const struct spirv_type *image);
/* Operand n, which may have more components than are needed. */
const struct operand *coordinates_at(struct lowering *l, uint32_t n,
				     uint32_t count);
/* The result is the first words of the four. */
void define_texel(struct lowering *l, struct operand texel);

/* sample.c */
bool lower_sample(struct lowering *l);

/* instruction.c: any that does not change the flow of control. */
void lower_plain_instruction(struct lowering *l);
void require_stage(struct lowering *l, enum spirv_stage stage);

/* control.c: the module's lower(). */
void lower_shader(struct kernel *k);

#endif
