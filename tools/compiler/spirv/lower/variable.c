// SPDX-License-Identifier: MIT
/*
 * Where each variable lives, and loads and stores of those that live in values. There a
 * dynamic index is a chain of selections, among all the places that it could name.
 */
#include "compiler/spirv/lower/lower.h"

/* A larger variable goes to local memory, unless it is an input or an output. */
#define MAX_WORDS_IN_VALUES 64
/* So that a vec4 is one access. */
#define VARIABLE_ALIGN 16

static uint32_t take_memory(struct lowering *l, uint32_t *used, uint32_t limit,
			    const struct spirv_variable *variable)
{
	uint32_t address = align_up(*used, VARIABLE_ALIGN);

	*used = address + 4 * variable->type->words;
	if (*used > limit)
		spirv_lack(l->module, "the %s variables take over %u bytes",
			   spirv_storage_class_name(variable->storage_class),
			   limit);
	return address;
}

void find_home(struct lowering *l, struct spirv_variable *variable)
{
	struct tycho_kernel_record *record = &l->kernel->record;
	SpvStorageClass class = variable->storage_class;
	uint32_t words = variable->type->words;
	struct block *before;

	if (variable->has_home)
		return;
	variable->has_home = true;
	if ((class == SpvStorageClassInput || class == SpvStorageClassOutput) &&
	    !variable->slots)
		spirv_fail(l->module, "the entry point does not list this %s",
			   spirv_storage_class_name(class));
	if (class == SpvStorageClassInput) {
		variable->words = spirv_new_words(l->module, words);
	} else if (class == SpvStorageClassWorkgroup) {
		require_stage(l, SPIRV_COMPUTE);
		variable->address = take_memory(
			l, &record->shared_bytes,
			l->kernel->unit->options->chip->shared_bytes_per_block,
			variable);
	} else if (has_explicit_layout(variable)) {
		return;
	} else if (class == SpvStorageClassOutput ||
		   words <= MAX_WORDS_IN_VALUES) {
		variable->words = new_variables(l, words);
	} else {
		variable->address = take_memory(l, &record->local_bytes,
						TYCHO_MAX_LOCAL_BYTES,
						variable);
	}
	if (!variable->initializer)
		return;
	before = class == SpvStorageClassFunction ? l->block :
						    enter_prologue(l);
	store_words(l, &(struct spirv_pointer){ variable, variable->type },
		    variable->initializer->words);
	l->block = before;
}

void lower_variable(struct lowering *l)
{
	find_home(l, spirv_read_variable(l->module));
}

static struct operand word_of(struct lowering *l,
			      struct spirv_variable *variable, uint32_t offset)
{
	uint32_t n = offset / 4;

	if (!variable->words[n].kind)
		variable->words[n] =
			read_slot(l, variable->slots[n % variable->slot_count],
				  n / variable->slot_count);
	return variable->words[n];
}

static void load_from_values(struct lowering *l, const struct spirv_pointer *p,
			     struct operand *words)
{
	bool can_change = p->variable->storage_class != SpvStorageClassInput;
	uint32_t count = p->type->words;

	for (uint32_t n = 0; n < count; n++) {
		words[n] = word_of(l, p->variable, p->offset + 4 * n);
		if (can_change && !p->reach)
			words[n] = get_variable(l, words[n]);
	}
	for (uint32_t at = p->step; at && at <= p->reach; at += p->step) {
		struct operand is_it =
			emit(l, ISETP, IS_EQUAL, p->dynamic, imm(at));

		for (uint32_t n = 0; n < count; n++)
			words[n] = pick(l, is_it,
					word_of(l, p->variable,
						p->offset + at + 4 * n),
					words[n]);
	}
}

static void store_to_values(struct lowering *l, const struct spirv_pointer *p,
			    const struct operand *words)
{
	const struct operand *place = p->variable->words + p->offset / 4;
	uint32_t count = p->type->words;

	if (!p->reach) {
		for (uint32_t n = 0; n < count; n++)
			set_variable(l, place[n], words[n]);
		return;
	}
	for (uint32_t at = 0; at <= p->reach; at += p->step) {
		struct operand is_it =
			emit(l, ISETP, IS_EQUAL, p->dynamic, imm(at));

		for (uint32_t n = 0; n < count; n++)
			set_variable(l, place[at / 4 + n],
				     pick(l, is_it, words[n],
					  place[at / 4 + n]));
	}
}

void load_words(struct lowering *l, const struct spirv_pointer *p,
		struct operand *words)
{
	if (!p->texel.kind)
		find_home(l, p->variable);
	if (p->variable->words)
		load_from_values(l, p, words);
	else
		load_from_memory(l, p, words);
}

void store_words(struct lowering *l, const struct spirv_pointer *p,
		 const struct operand *words)
{
	if (p->variable->storage_class == SpvStorageClassInput)
		spirv_fail(l->module, "an input cannot be written");
	if (!p->texel.kind)
		find_home(l, p->variable);
	if (p->variable->words)
		store_to_values(l, p, words);
	else
		store_to_memory(l, p, words);
}

/* Operand n, under the memory access that a later operand may give. */
static struct spirv_pointer accessed(struct lowering *l, uint32_t n,
				     uint32_t access)
{
	struct spirv_module *m = l->module;
	struct spirv_pointer p = *spirv_pointer(m, n);

	if (!p.type->is_data)
		spirv_fail(
			m,
			"%%%u does not point to at most %d numbers or booleans",
			m->now.operands[n], SPIRV_MAX_TYPE_WORDS);
	if (access < m->now.count)
		p.is_volatile |= m->now.operands[access] &
				 SpvMemoryAccessVolatileMask;
	return p;
}

void lower_load(struct lowering *l)
{
	struct spirv_module *m = l->module;
	struct spirv_pointer p = *spirv_pointer(m, 0);

	if (p.variable->storage_class == SpvStorageClassUniformConstant) {
		spirv_define(m, find_handle(l, &p));
		return;
	}
	p = accessed(l, 0, 1);
	if (spirv_result_type(m)->words != p.type->words)
		spirv_fail(m, "its type is not what %%%u points to",
			   m->now.operands[0]);
	load_words(l, &p, spirv_define_words(m));
}

void lower_store(struct lowering *l)
{
	struct spirv_pointer p = accessed(l, 0, 2);

	store_words(l, &p, spirv_words(l->module, 1, p.type->words));
}

void lower_copy_memory(struct lowering *l)
{
	struct spirv_pointer to = accessed(l, 0, 2), from = accessed(l, 1, 2);
	struct operand *words = spirv_new_words(l->module, from.type->words);

	if (to.type->words != from.type->words)
		spirv_fail(l->module, "it copies %u components to %u",
			   from.type->words, to.type->words);
	load_words(l, &from, words);
	store_words(l, &to, words);
}
