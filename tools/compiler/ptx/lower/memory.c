// SPDX-License-Identifier: MIT
/* Loads, stores and atomics. */
#include <sys/param.h>

#include "compiler/ptx/lower/lower.h"

#define MAX_ELEMENTS 4
#define MAX_WORDS 8
#define MAX_ACCESS_BYTES 16

struct access {
	enum ptx_space space;
	struct ptx_type type;
	unsigned int count;
	unsigned int bytes;
	bool is_volatile;
	bool is_invariant;
	bool is_idempotent;
	bool acquires;
	/*
	 * The access is to param at param_offset, if that parameter is kept in
	 * values rather than in memory. Otherwise it is to address.
	 */
	const struct ptx_symbol *param;
	uint32_t param_offset;
	struct operand address;
	const struct origin *origin;
};

static const struct {
	uint16_t load, store, atomic;
} opcodes[] = {
	[PTX_GLOBAL] = { TYCHO_OP_LDG, TYCHO_OP_STG, TYCHO_OP_ATOMG },
	[PTX_CONST] = { TYCHO_OP_LDC },
	[PTX_SHARED] = { TYCHO_OP_LDS, TYCHO_OP_STS, TYCHO_OP_ATOMS },
	[PTX_LOCAL] = { TYCHO_OP_LDL, TYCHO_OP_STL },
	[PTX_PARAM] = { TYCHO_OP_LDP },
	[PTX_GENERIC] = { TYCHO_OP_LD, TYCHO_OP_ST, TYCHO_OP_ATOM },
};

/* Fences a release here; the caller fences an acquire afterwards. */
static void take_ordering(struct lowering *l, struct access *a)
{
	enum {
		WEAK,
		VOLATILE,
		RELAXED,
		ACQUIRE,
		ACQ_REL,
		RELEASE
	};
	int order = choose(l, "weak volatile relaxed acquire acq_rel release");

	take(l, "cta gpu sys");
	a->is_volatile = order > WEAK || take(l, "cv cg");
	a->acquires = order == ACQUIRE || order == ACQ_REL;
	if (order >= ACQ_REL)
		compute(l, MEMBAR, 0, { 0 });
	a->is_invariant = take(l, "nc");
	while (take(l, "ca cg cs lu cv wb wt L2::64B L2::128B L2::256B") ||
	       take(l,
		    "L1::evict_normal L1::evict_unchanged L1::no_allocate") ||
	       take(l, "L1::evict_first L1::evict_last"))
		;
}

static struct operand register_address(struct lowering *l, struct access *a,
				       const struct ptx_operand *o)
{
	bool is_offset = a->space >= PTX_SHARED && a->space <= PTX_PARAM;
	bool is_word = is_offset && o->symbol && o->symbol->type.bits == 32;
	struct ptx_operand name = *o;
	struct operand base;

	name.kind = PTX_NAME;
	name.bits = 0;
	base = read_operand(l, &name, is_word ? U32 : U64);
	/* A function's parameter moves to its frame when it gets an address. */
	if (a->space == PTX_PARAM && !l->instance->function->is_kernel)
		a->space = PTX_LOCAL;
	return compute(l, IADD, 0, is_offset ? low(base) : base, imm(o->bits));
}

static void locate_variable(struct lowering *l, struct access *a,
			    const struct ptx_operand *o)
{
	const struct ptx_symbol *variable = o->symbol;

	if (variable->kind != PTX_VARIABLE ||
	    (a->space != variable->space && a->space != PTX_GENERIC))
		refuse(l, "'%s' is not a variable of that state space",
		       o->name);
	if (variable->space == PTX_PARAM &&
	    (o->bits > variable->bytes || a->bytes > variable->bytes - o->bits))
		refuse(l, "the access lies outside '%s'", o->name);
	if (a->space == PTX_PARAM && !variable->in_frame) {
		a->param = variable;
		a->param_offset = o->bits;
		if ((variable->offset + o->bits) % MIN(a->bytes, 4))
			refuse(l, "the access to '%s' is misaligned", o->name);
		return;
	}
	a->address = address_of(l, o);
	if (a->space == PTX_GENERIC)
		a->address = generic_address(l, a->address, space_of(variable));
	else
		a->space = space_of(variable);
}

static struct access begin_access(struct lowering *l, unsigned int index,
				  const char *types)
{
	const struct ptx_operand *o = operand_at(l, index);
	struct access a = { .space = take_space(l) };

	a.type = take_type(l, types);
	a.count = 1U << (choose(l, "v2 v4") + 1);
	a.bytes = a.count * a.type.bits / 8;
	take_ordering(l, &a);
	if (o->kind != PTX_ADDRESS &&
	    !(o->kind == PTX_NAME && o->symbol && o->symbol->is_array))
		refuse(l, "expected an address in brackets");
	if (!o->name)
		a.address = ir_constant(2, o->bits);
	else if (!o->symbol || ptx_is_register(o->symbol))
		a.address = register_address(l, &a, o);
	else
		locate_variable(l, &a, o);
	if (!a.param && a.space >= PTX_SHARED && a.space <= PTX_PARAM)
		a.address = low(a.address);
	if (!a.param)
		a.origin = origin_of(l, o);
	return a;
}

static const struct ptx_operand *
elements_of(struct lowering *l, const struct access *a, unsigned int index)
{
	const struct ptx_operand *o = operand_at(l, index);

	if (a->count != (o->kind == PTX_VECTOR ? o->items.count : 1))
		refuse(l, "expected %u element%s", a->count,
		       a->count == 1 ? "" : "s");
	return o->kind == PTX_VECTOR ? o->items.at : o;
}

/* The instruction for the bytes of an access from a multiple of 16 on. */
static struct instruction piece(struct lowering *l, const struct access *a,
				unsigned int opcode, unsigned int start)
{
	if (!opcode)
		refuse(l, "the state space does not allow it");
	return (struct instruction){
		.opcode = opcode,
		.modifiers = size_modifier(MIN(a->bytes, MAX_ACCESS_BYTES)),
		.origin = a->origin,
		.is_volatile = a->is_volatile,
		.is_invariant = a->is_invariant,
		.offset = (int32_t)start,
		.in = { a->address },
	};
}

static void load_memory(struct lowering *l, const struct access *a,
			struct operand *words)
{
	for (unsigned int at = 0; at < a->bytes; at += MAX_ACCESS_BYTES) {
		struct instruction i = piece(l, a, opcodes[a->space].load, at);

		if (a->count == 1 && a->bytes < 4)
			i.modifiers |= sign_of(a->type);
		i.d = ir_new_value(l->kernel, isa_operand_words(TYCHO_OPERAND_M,
								i.modifiers));
		append(l, i);
		for (unsigned int word = 0; word < i.d.words; word++)
			*words++ = ir_part(i.d, word, 1);
	}
}

/* Returns the bit of the first word at which the data start. */
static unsigned int load_param(struct lowering *l, const struct access *a,
			       struct operand *words)
{
	uint32_t byte = a->param->offset + a->param_offset;

	for (uint32_t word = 0; word * 4 < a->bytes; word++) {
		if (a->param->is_kernel_param)
			words[word] =
				(struct operand){ OPERAND_PARAM, 1,
						  .bits = 4ULL *
							  (byte / 4 + word) };
		else
			words[word] =
				read_param_word(l, a->param, byte / 4 + word);
	}
	return byte % 4 * 8;
}

void lower_ld(struct lowering *l)
{
	struct access a = begin_access(l, 1, DATA_TYPES " f16");
	const struct ptx_operand *elements = elements_of(l, &a, 0);
	struct operand words[MAX_WORDS];
	unsigned int bit = 0;

	if (a.param)
		bit = load_param(l, &a, words);
	else
		load_memory(l, &a, words);
	if (a.acquires)
		compute(l, MEMBAR, 0, { 0 });
	for (unsigned int i = 0; i < a.count; i++, bit += a.type.bits)
		write_loosely(l, &elements[i], a.type,
			      unpack_element(l, words, bit, a.type.bits));
}

static void store_param(struct lowering *l, const struct access *a,
			struct operand *words)
{
	uint32_t first = a->param_offset / 4;

	if (a->bytes < 4)
		words[0] = compute(l, BFI, 0, words[0],
				   read_param_word(l, a->param, first),
				   imm(a->bytes * 8 << 8 |
				       a->param_offset % 4 * 8));
	for (uint32_t word = 0; word * 4 < a->bytes; word++)
		write_param_word(l, a->param, first + word, words[word]);
}

static void store_memory(struct lowering *l, const struct access *a,
			 const struct operand *words)
{
	for (unsigned int at = 0; at < a->bytes; at += MAX_ACCESS_BYTES) {
		struct instruction i = piece(l, a, opcodes[a->space].store, at);
		const struct operand *w = &words[at / 4];

		if (a->is_idempotent && ir_format(&i) & TYCHO_FORMAT_IDEMPOTENT)
			i.modifiers |= TYCHO_MOD_IDEMPOTENT;
		i.in[1] = a->bytes > 4 ? compute(l, PACK, 0, w[0], w[1]) : w[0];
		if (a->bytes > 8)
			i.in[1] = append(l, ir_join(l->kernel, i.in[1], w[2],
						    w[3]))
					  ->d;
		append(l, i);
	}
}

void lower_st(struct lowering *l)
{
	struct access a = begin_access(l, 0, DATA_TYPES " f16");
	const struct ptx_operand *elements = elements_of(l, &a, 1);
	struct operand values[MAX_ELEMENTS], words[MAX_WORDS] = { 0 };

	/* Our own qualifier, with which a program vouches for a store itself. */
	a.is_idempotent = take(l, "idempotent");
	for (unsigned int i = 0; i < a.count; i++)
		values[i] = read_loosely(l, &elements[i], a.type);
	pack_elements(l, values, a.count, a.type.bits, words);
	if (a.param)
		store_param(l, &a, words);
	else
		store_memory(l, &a, words);
}

/* Returns the word that was there. */
static struct operand swap_word(struct lowering *l, const struct access *a,
				struct operand expected, struct operand value)
{
	struct instruction i = piece(l, a, opcodes[a->space].atomic, 0);

	i.modifiers |= TYCHO_ATOMIC_CAS;
	i.is_volatile = false;
	i.d = ir_new_value(l->kernel, 1);
	i.in[1] = expected;
	i.in[2] = value;
	return append(l, i)->d;
}

/* The result of atom.add on halves, or of atom.cas.b16, given the old value. */
static struct operand narrow_result(struct lowering *l, struct ptx_type type,
				    bool is_cas, struct operand old)
{
	struct operand b = extended_source(l, variant(l) + 1, type);

	if (!is_cas)
		return add_halves(l, type, old, b);
	return compute(l, SEL, 0, source(l, 3, type), old,
		       compute(l, ISETP, IS_EQUAL, old, b));
}

/*
 * The hardware's atomics know neither halves nor less than a word. So these guess the
 * word that holds the value, and swap in a new one, until the guess is right.
 */
void lower_narrow_atom(struct lowering *l)
{
	unsigned int at = variant(l);
	bool is_cas = must_choose(l, at ? "add cas" : "add");
	struct access a = begin_access(l, at, is_cas ? "b16" : HALF_TYPES);
	struct block *retry = ir_new_block(l->kernel);
	struct block *done = ir_new_block(l->kernel);
	struct operand guess = ir_new_variable(l->kernel, 1), shift = imm(0);
	struct operand old, word, seen, is_right;

	if (a.count > 1 || a.param)
		refuse(l, "vectors and parameters are not supported");
	if (!is_cas)
		must_choose(l, "noftz");
	expect_operands(l, at + 2 + is_cas);
	if (a.bytes == 2) {
		shift = compute(l, SHL, 0,
				compute(l, AND, 0, low(a.address), imm(2)),
				imm(3));
		a.address = compute(l, AND, 0, a.address, imm(~2ULL));
		a.bytes = 4;
	}
	assign(l, guess, imm(0));
	fall_into(l, retry);
	old = extended(l, compute(l, SHR, 0, guess, shift), a.type);
	word = compute(l, BFI, 0, narrow_result(l, a.type, is_cas, old), guess,
		       compute(l, OR, 0, shift, imm(a.type.bits << 8)));
	seen = swap_word(l, &a, guess, word);
	is_right = compute(l, ISETP, IS_EQUAL, seen, guess);
	assign(l, guess, seen);
	ir_branch(l->block, is_right, done, retry);
	l->block = done;
	if (a.acquires)
		compute(l, MEMBAR, 0, { 0 });
	if (at)
		set_result(l, a.type, old);
}

static void lower_wide_atom(struct lowering *l)
{
	unsigned int at = variant(l);
	enum tycho_atomic function =
		must_choose(l, at ? "add min max inc dec and or xor exch cas" :
				    "add min max inc dec and or xor");
	bool is_add = function == TYCHO_ATOMIC_ADD;
	bool is_cas = function == TYCHO_ATOMIC_CAS;
	struct access a = begin_access(l, at,
				       is_add ? "u32 s32 u64 s64 f32 f64" :
						"b32 u32 s32 b64 u64 s64");
	struct instruction i = piece(l, &a, opcodes[a.space].atomic, 0);

	if (a.count > 1)
		refuse(l, "vectors are not supported");
	expect_operands(l, at + 2 + is_cas);
	i.modifiers |= a.type.kind == 'f' ? TYCHO_ATOMIC_FADD : function;
	if (function == TYCHO_ATOMIC_MIN || function == TYCHO_ATOMIC_MAX)
		i.modifiers |= sign_of(a.type);
	i.is_volatile = false;
	i.d = ir_new_value(l->kernel, words_of(a.type));
	i.in[1] = source(l, at + 1, a.type);
	i.in[2] = is_cas ? source(l, at + 2, a.type) :
			   ir_constant(i.d.words, 0);
	append(l, i);
	if (a.acquires)
		compute(l, MEMBAR, 0, { 0 });
	if (at)
		set_result(l, a.type, i.d);
}

/* atom, whose variant is 1 since it has a result, and red. */
void lower_atom(struct lowering *l)
{
	if (has_modifier(l, "b16"))
		lower_narrow_atom(l);
	else
		lower_wide_atom(l);
}

/* There is no cache to fill. */
void lower_prefetch(struct lowering *l)
{
	take_space(l);
	must_choose(l, "L1 L2");
	if (operand_at(l, 0)->kind != PTX_ADDRESS)
		refuse(l, "expected an address in brackets");
}
