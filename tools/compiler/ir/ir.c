// SPDX-License-Identifier: MIT
#include "compiler/ir/ir.h"

#define TWINS(pair)                                                            \
	pair(SEL, SEL_64) pair(ISETP, ISETP_64) pair(IADD, IADD_64) pair(      \
		ISUB, ISUB_64) pair(IMUL, IMUL_64) pair(IMULHI, IMULHI_64)     \
		pair(IDIV, IDIV_64) pair(IREM, IREM_64) pair(                  \
			IMIN, IMIN_64) pair(IMAX, IMAX_64) pair(AND, AND_64)   \
			pair(OR, OR_64) pair(XOR, XOR_64) pair(                \
				SHL, SHL_64) pair(SHR, SHR_64) pair(FSETP,     \
								    DSETP)     \
				pair(FADD, DADD) pair(FMUL, DMUL) pair(        \
					FFMA, DFMA) pair(FDIV, DDIV)           \
					pair(FSQRT, DSQRT) pair(               \
						FMIN, DMIN) pair(FMAX, DMAX)   \
						pair(FROUND, DROUND) pair(I2F, \
									  L2F) \
							pair(I2D, L2D) pair(   \
								F2I, D2I)      \
								pair(F2L, D2L)

#define WIDEN(narrow, wide) [TYCHO_OP_##narrow] = TYCHO_OP_##wide,
#define NARROW(narrow, wide) [TYCHO_OP_##wide] = TYCHO_OP_##narrow,

unsigned int ir_wide_opcode(unsigned int opcode)
{
	static const uint16_t twins[IR_JOIN + 1] = { TWINS(WIDEN) };

	return twins[opcode] ?: opcode;
}

unsigned int ir_narrow_opcode(unsigned int opcode)
{
	static const uint16_t twins[IR_JOIN + 1] = { TWINS(NARROW) };

	return twins[opcode] ?: opcode;
}

unsigned int ir_format(const struct instruction *i)
{
	return i->opcode < IR_COPY ? isa_opcode(i->opcode)->format : 0;
}

bool ir_has_effect(const struct instruction *i)
{
	return !i->d.kind || i->is_volatile || i->opcode == TYCHO_OP_SLEEP ||
	       (ir_format(i) & TYCHO_FORMAT_ATOMIC);
}

struct operand ir_whole_value(const struct kernel *k, uint32_t id)
{
	return (struct operand){ .kind = OPERAND_VALUE,
				 .words = k->values.at[id].words,
				 .id = id };
}

struct kernel ir_new_kernel(struct unit *unit, const struct module *module,
			    struct call_graph *graph, struct function *function)
{
	arena_clear(&unit->kernel);
	arena_clear(&unit->scratch);
	return (struct kernel){ .unit = unit,
				.arena = &unit->kernel,
				.scratch = &unit->scratch,
				.module = module,
				.graph = graph,
				.function = function };
}

struct operand ir_new_value(struct kernel *k, unsigned int words)
{
	vector_push(k->arena, &k->values,
		    { .words = words, .reg = NO_REGISTER });
	return ir_whole_value(k, k->values.count - 1);
}

struct operand ir_part(struct operand operand, unsigned int first,
		       unsigned int words)
{
	if (is_constant(operand))
		return ir_constant(words, operand.bits >> 32 * first);
	if (is_value(operand))
		operand.first += first;
	else
		operand.bits += 4ULL * first;
	operand.words = words;
	return operand;
}

struct operand ir_not(struct operand predicate)
{
	if (is_constant(predicate))
		predicate.bits ^= 1;
	else
		predicate.negated = !predicate.negated;
	return predicate;
}

bool ir_same(struct operand a, struct operand b)
{
	return a.kind == b.kind && a.words == b.words && a.first == b.first &&
	       a.negated == b.negated && a.id == b.id && a.bits == b.bits;
}

bool ir_is_whole(const struct kernel *k, struct operand operand)
{
	return is_value(operand) && !operand.negated &&
	       operand.words == value_of(k, operand)->words;
}

struct block *ir_new_block(struct kernel *k)
{
	struct block *block = arena_new(k->arena, struct block, 1);
	struct instruction *end = arena_new(k->arena, struct instruction, 1);

	end->opcode = TYCHO_OP_EXIT;
	end->block = block;
	end->location = &k->function->location;
	block->first = end;
	block->last = end;
	block->index = k->blocks.count;
	vector_push(k->arena, &k->blocks, block);
	return block;
}

void ir_jump(struct block *from, struct block *to)
{
	from->last->opcode = TYCHO_OP_BRA;
	from->last->in[GUARD] = (struct operand){ 0 };
	from->successors[0] = to;
	from->successors[1] = NULL;
}

void ir_branch(struct block *from, struct operand condition, struct block *yes,
	       struct block *no)
{
	ir_jump(from, equals_constant(condition, 0) ? no : yes);
	if (is_value(condition) && yes != no) {
		from->last->in[GUARD] = condition;
		from->successors[1] = no;
	}
}

struct instruction *ir_insert(struct kernel *k, struct instruction *before,
			      const struct instruction *model)
{
	struct instruction *i = arena_new(k->arena, struct instruction, 1);

	*i = *model;
	i->block = before->block;
	i->location = model->location ?: before->location;
	i->previous = before->previous;
	i->next = before;
	*(i->previous ? &i->previous->next : &i->block->first) = i;
	before->previous = i;
	if (is_value(i->d))
		value_of(k, i->d)->definition = i;
	return i;
}

struct instruction *ir_insert_copy(struct kernel *k, struct instruction *before,
				   struct operand d, struct operand source)
{
	struct instruction copy = { .opcode = IR_COPY,
				    .d = d,
				    .in = { source } };

	return ir_insert(k, before, &copy);
}

/* The last of a block is never removed. */
void ir_remove(struct instruction *i)
{
	*(i->previous ? &i->previous->next : &i->block->first) = i->next;
	i->next->previous = i->previous;
}

bool ir_encode_constant(struct tycho_instruction *out,
			const struct isa_opcode *form, int n, uint64_t bits)
{
	bool is_double = form->source[n] == TYCHO_OPERAND_D;
	int32_t word = (int32_t)(is_double ? bits >> 32 : bits);

	if (is_double ? (uint32_t)bits :
			form->source[n] != TYCHO_OPERAND_W &&
				bits != (uint64_t)word)
		return false;
	if (word == (int16_t)word) {
		out->kinds |= TYCHO_SOURCE_SHORT << n * TYCHO_KIND_BITS;
		out->source[n] = word;
		return true;
	}
	if (form->format & (TYCHO_FORMAT_MEMORY | TYCHO_FORMAT_OFFSETS) ||
	    (out->immediate && out->immediate != (uint32_t)word))
		return false;
	out->kinds |= TYCHO_SOURCE_LONG << n * TYCHO_KIND_BITS;
	out->immediate = word;
	return true;
}
