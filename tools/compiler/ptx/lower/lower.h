/* SPDX-License-Identifier: MIT */
/* What the parts of the lowering from PTX to the IR share. */
#ifndef LOWER_H
#define LOWER_H

#include "compiler/ir/build.h"
#include "compiler/ptx/ptx.h"

#define TYPE(kind, bits) ((struct ptx_type){ kind, bits })
#define PRED TYPE('p', 1)
#define U32 TYPE('u', 32)
#define U64 TYPE('u', 64)

#define SIGNED_TYPES "s8 s16 s32 s64"
#define INTEGER_TYPES "u8 u16 u32 u64 " SIGNED_TYPES
#define BIT_TYPES "b8 b16 b32 b64"
#define FLOAT_TYPES "f32 f64"
/* A pair of halves is read as a .b32. */
#define HALF_TYPES "f16 f16x2"
#define DATA_TYPES BIT_TYPES " " INTEGER_TYPES " " FLOAT_TYPES
#define ROUNDINGS "rn rz rm rp"

/* What a register, parameter or label stands for. */
union slot {
	/* A parameter has one for each word, and this is the first. */
	uint32_t variable;
	struct block *block;
};

/* One inlined copy of a function. */
struct instance {
	const struct ptx_function *function;
	union slot *slots;
	uint32_t frame;
	struct block *end;
};

struct lowering {
	struct kernel *kernel;
	struct unit *unit;
	struct instance *instance;
	struct block *block;
	const struct ptx_statement *statement;
	/* The statement's modifiers that have been understood. */
	uint32_t taken;
	/* Variables for the carry flag and where dynamic shared memory starts. */
	struct operand carry;
	struct operand dynamic_shared;
};

struct mnemonic {
	const char *name;
	void (*lower)(struct lowering *l);
	/* For an instruction that takes floats too. */
	void (*lower_float)(struct lowering *l);
	/* Tells apart the instructions that share a function. */
	unsigned int variant;
	unsigned int least_operands;
	unsigned int most_operands;
	/* For an instruction that takes halves too. */
	void (*lower_half)(struct lowering *l);
};

/* The variants of lower_video(). */
enum video_operation {
	VIDEO_ADD,
	VIDEO_SUB,
	VIDEO_MIN,
	VIDEO_MAX,
	VIDEO_ABSDIFF,
	VIDEO_AVERAGE,
	VIDEO_SET,
};

/* statement.c: modifiers */
_Noreturn void refuse(struct lowering *l, const char *format, ...)
	__attribute__((__format__(printf, 2, 3)));
/* Takes the first modifier among the choices: its index there, or -1. */
int choose(struct lowering *l, const char *choices);
int must_choose(struct lowering *l, const char *choices);
bool take(struct lowering *l, const char *choices);
/* Whether one is still to be taken. */
bool has_modifier(const struct lowering *l, const char *choices);
struct ptx_type take_type(struct lowering *l, const char *choices);
/* TYCHO_MOD_FTZ or TYCHO_MOD_SAT, if it is there and the type is .f32. */
unsigned int take_ftz(struct lowering *l, struct ptx_type type);
unsigned int take_sat(struct lowering *l, struct ptx_type type);
void lower_statement(struct lowering *l, const struct ptx_statement *s);

/* build.c: instructions */
struct instruction *append(struct lowering *l, struct instruction model);
struct operand append_operation(struct lowering *l, unsigned int opcode,
				unsigned int modifiers,
				const struct operand sources[SOURCES]);
void assign(struct lowering *l, struct operand variable, struct operand value);
/* Fills a word above a narrow type with zeros or with its sign. */
struct operand extended(struct lowering *l, struct operand value,
			struct ptx_type type);
/* Extends or cuts a value of a type to one word or two. */
struct operand resized(struct lowering *l, struct operand value,
		       struct ptx_type type, unsigned int words);

#define compute(l, opcode, modifiers, ...)                \
	append_operation(l, TYCHO_OP_##opcode, modifiers, \
			 (struct operand[SOURCES]){ __VA_ARGS__ })

static inline unsigned int words_of(struct ptx_type type)
{
	return type.kind == 'p' ? 0 : (type.bits + 31U) / 32;
}

static inline unsigned int sign_of(struct ptx_type type)
{
	return type.kind == 's' ? TYCHO_MOD_SIGNED : 0;
}

static inline unsigned int variant(const struct lowering *l)
{
	return l->statement->mnemonic->variant;
}

/* operand.c. The bits of a word above a narrow type are undefined. */
const struct ptx_operand *operand_at(struct lowering *l, unsigned int n);
void expect_operands(struct lowering *l, unsigned int count);
struct operand read_operand(struct lowering *l, const struct ptx_operand *o,
			    struct ptx_type type);
void write_operand(struct lowering *l, const struct ptx_operand *o,
		   struct ptx_type type, struct operand value);
/* ld, st and cvt also take registers that are wider than their type. */
struct operand read_loosely(struct lowering *l, const struct ptx_operand *o,
			    struct ptx_type type);
void write_loosely(struct lowering *l, const struct ptx_operand *o,
		   struct ptx_type type, struct operand value);
struct operand source(struct lowering *l, unsigned int n, struct ptx_type type);
struct operand extended_source(struct lowering *l, unsigned int n,
			       struct ptx_type type);
void set_result(struct lowering *l, struct ptx_type type, struct operand value);
/* Writes the d of "d|p", and returns p or NULL. */
const struct ptx_operand *set_first_result(struct lowering *l,
					   struct ptx_type type,
					   struct operand value);

/* address.c */
/* A pair, within the variable's own space. */
struct operand address_of(struct lowering *l, const struct ptx_operand *o);
enum ptx_space space_of(const struct ptx_symbol *variable);
struct operand generic_address(struct lowering *l, struct operand address,
			       enum ptx_space space);
/* Takes the instruction's state space, or returns PTX_GENERIC. */
enum ptx_space take_space(struct lowering *l);

/* origin.c: NULL if it is not known. A shared variable must have had its address taken. */
const struct origin *origin_of(struct lowering *l,
			       const struct ptx_operand *address);

/* special.c: OPERAND_NONE if there is no such register. */
struct operand read_special(struct lowering *l, const char *name);

/* param.c: the frame, and parameters that are not a kernel's. */
struct operand frame_address(struct lowering *l, uint32_t offset);
struct ptx_operand name_of(struct ptx_symbol *formal);
/* Of what a call passes or receives there. */
uint32_t passed_words(const struct ptx_operand *o);
/* Copies between operands of two instances. */
void pass(struct lowering *l, struct instance *from,
	  const struct ptx_operand *a, struct instance *to,
	  const struct ptx_operand *d, const struct ptx_symbol *formal);
/* These two move *offset on through the area of a subroutine's arguments. */
void store_passed(struct lowering *l, const struct ptx_operand *a,
		  const struct ptx_symbol *formal, uint32_t *offset);
void load_passed(struct lowering *l, const struct ptx_operand *d,
		 const struct ptx_symbol *formal, uint32_t *offset);
struct operand read_param_word(struct lowering *l,
			       const struct ptx_symbol *param, uint32_t word);
void write_param_word(struct lowering *l, const struct ptx_symbol *param,
		      uint32_t word, struct operand value);
void clear_param(struct lowering *l, const struct ptx_symbol *param);

static inline uint32_t param_words(const struct ptx_symbol *param)
{
	return (param->bytes + 3) / 4;
}

/* plan.c */
struct call_operands {
	const struct ptx_operand *results;
	const struct ptx_operand *callee;
	const struct ptx_operand *arguments;
	/* How many of the statement's operands these are. */
	uint32_t count;
};

/* Decides which functions are inlined, and fills in each kernel's call graph. */
void plan_calls(struct unit *unit, struct ptx_module *module);
struct call_operands call_operands(const struct ptx_statement *call);
/* Whether an indirect call could be to this function. */
bool call_matches(const struct call_operands *call,
		  const struct ptx_function *f);

/* call.c: the module's lower(). */
void lower_kernel(struct kernel *k);

/* control.c */
struct block *label_block(struct lowering *l, const struct ptx_symbol *label);
void fall_into(struct lowering *l, struct block *block);

/* move.c: narrow elements packed into words, and back. */
void pack_elements(struct lowering *l, const struct operand *elements,
		   unsigned int count, unsigned int bits,
		   struct operand *words);
struct operand unpack_element(struct lowering *l, const struct operand *words,
			      unsigned int bit, unsigned int bits);

/* float.c */
struct operand float_constant(struct ptx_type type, float value);
/* Applies TYCHO_MOD_FTZ and TYCHO_MOD_SAT to a single. */
struct operand finish_single(struct lowering *l, struct operand value,
			     unsigned int modifiers);
struct operand hyperbolic_tangent(struct lowering *l, struct operand single);

/* compare.c */
/* Returns TYCHO_COMPARE_* bits. */
unsigned int take_comparison(struct lowering *l, struct ptx_type type);
/* Applies any .and, .or or .xor with the last operand to both. */
void combine_with_predicate(struct lowering *l, struct operand results[2]);
/* Sets results[0] from the comparison, and results[1] from its opposite. */
void compare_and_combine(struct lowering *l, struct operand results[2]);
/* Writes "p" or "p|q". */
void set_predicates(struct lowering *l, const struct operand results[2]);

/* half.c */
/* .relu: a negative single becomes 0, and NaN stays. */
struct operand rectified(struct lowering *l, struct operand single);
struct operand add_halves(struct lowering *l, struct ptx_type type,
			  struct operand a, struct operand b);

/* The instructions, which mnemonics.c lists. */
void lower_cvta(struct lowering *l);
void lower_isspacep(struct lowering *l);
void lower_logic(struct lowering *l);
void lower_not(struct lowering *l);
void lower_cnot(struct lowering *l);
void lower_lop3(struct lowering *l);
void lower_shl(struct lowering *l);
void lower_shr(struct lowering *l);
void lower_shf(struct lowering *l);
void lower_prmt(struct lowering *l);
void lower_bfe(struct lowering *l);
void lower_bfi(struct lowering *l);
void lower_brev(struct lowering *l);
void lower_popc(struct lowering *l);
void lower_clz(struct lowering *l);
void lower_bmsk(struct lowering *l);
void lower_szext(struct lowering *l);
void lower_bfind(struct lowering *l);
void lower_call(struct lowering *l);
void lower_setp(struct lowering *l);
void lower_set(struct lowering *l);
void lower_testp(struct lowering *l);
void lower_bra(struct lowering *l);
void lower_brx(struct lowering *l);
void lower_ret(struct lowering *l);
void lower_exit(struct lowering *l);
void lower_trap(struct lowering *l);
void lower_membar(struct lowering *l);
void lower_bar(struct lowering *l);
void lower_cvt(struct lowering *l);
void lower_float_add(struct lowering *l);
void lower_float_mul(struct lowering *l);
void lower_fma(struct lowering *l);
void lower_float_div(struct lowering *l);
void lower_sqrt(struct lowering *l);
void lower_float_extreme(struct lowering *l);
void lower_transcendental(struct lowering *l);
void lower_reciprocal(struct lowering *l);
void lower_float_neg(struct lowering *l);
void lower_float_abs(struct lowering *l);
void lower_copysign(struct lowering *l);
void lower_tanh(struct lowering *l);
void lower_half_add(struct lowering *l);
void lower_half_mul(struct lowering *l);
void lower_half_fma(struct lowering *l);
void lower_half_neg(struct lowering *l);
void lower_half_abs(struct lowering *l);
void lower_half_extreme(struct lowering *l);
void lower_half_approximation(struct lowering *l);
void lower_half_setp(struct lowering *l);
void lower_half_set(struct lowering *l);
void lower_add(struct lowering *l);
void lower_addc(struct lowering *l);
void lower_mul(struct lowering *l);
void lower_mul24(struct lowering *l);
void lower_signed_binary(struct lowering *l);
void lower_sad(struct lowering *l);
void lower_neg(struct lowering *l);
void lower_abs(struct lowering *l);
void lower_ld(struct lowering *l);
void lower_st(struct lowering *l);
void lower_atom(struct lowering *l);
void lower_narrow_atom(struct lowering *l);
void lower_prefetch(struct lowering *l);
void lower_mov(struct lowering *l);
void lower_selp(struct lowering *l);
void lower_slct(struct lowering *l);
void lower_tex(struct lowering *l);
void lower_tld4(struct lowering *l);
void lower_video(struct lowering *l);
void lower_shfl(struct lowering *l);
void lower_vote(struct lowering *l);
void lower_activemask(struct lowering *l);
void lower_swap(struct lowering *l);
void lower_match(struct lowering *l);
void lower_nanosleep(struct lowering *l);
void lower_sleep(struct lowering *l);

#endif
