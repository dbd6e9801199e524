// SPDX-License-Identifier: MIT
/*
 * Instructions that only rearrange the words of values. They make no code, so they
 * serve for constants too.
 */
#include <string.h>

#include "compiler/spirv/module.h"

/* Follows the indices from operand n on; returns the first word of the part. */
static uint32_t find_part(struct spirv_module *m,
			  const struct spirv_type **type, uint32_t n)
{
	uint32_t first = 0;

	for (; n < m->now.count; n++) {
		const struct spirv_type *whole = *type;
		uint32_t index = m->now.operands[n];

		if (index >= whole->count)
			spirv_fail(m,
				   "index %u is beyond the %u parts of an %s",
				   index, whole->count,
				   spirv_opcode_name(whole->kind));
		*type = whole->members ? whole->members[index].type :
					 whole->element;
		first += whole->members ? whole->members[index].first_word :
					  index * whole->element->words;
	}
	return first;
}

static void construct(struct spirv_module *m)
{
	uint32_t wanted = spirv_result_type(m)->words, count = 0;
	struct operand *words = spirv_new_words(m, wanted);

	for (uint32_t n = 0; n < m->now.count; n++) {
		const struct spirv_value *part = spirv_data(m, n);

		if (part->type->words > wanted - count)
			spirv_fail(m,
				   "it has more than its type's %u components",
				   wanted);
		memcpy(words + count, part->words,
		       part->type->words * sizeof(*words));
		count += part->type->words;
	}
	spirv_define_as(m, words, count);
}

static void extract(struct spirv_module *m)
{
	/* Not spirv_data(), which would count the whole of a large array each time. */
	const struct spirv_value *whole = spirv_value(m, spirv_literal(m, 0));
	const struct spirv_type *type = whole->type;
	uint32_t first;

	if (!type->is_data)
		spirv_data(m, 0);
	first = find_part(m, &type, 1);
	spirv_define_as(m, whole->words + first, type->words);
}

static void insert(struct spirv_module *m)
{
	const struct spirv_value *whole = spirv_data(m, 1);
	const struct spirv_type *type = whole->type;
	uint32_t first = find_part(m, &type, 2);
	const struct operand *part = spirv_words(m, 0, type->words);

	spirv_define_as(m, whole->words, whole->type->words);
	memcpy(spirv_id(m, m->now.result)->value->words + first, part,
	       type->words * sizeof(*part));
}

static void shuffle(struct spirv_module *m)
{
	const struct spirv_value *a = spirv_data(m, 0), *b = spirv_data(m, 1);
	uint32_t count = m->now.count - 2;
	struct operand *words = spirv_new_words(m, count);

	for (uint32_t n = 0; n < count; n++) {
		uint32_t index = m->now.operands[2 + n];

		if (index == UINT32_MAX)
			words[n] = imm(0);
		else if (index < a->type->words)
			words[n] = a->words[index];
		else if (index - a->type->words < b->type->words)
			words[n] = b->words[index - a->type->words];
		else
			spirv_fail(m, "there is no component %u", index);
	}
	spirv_define_as(m, words, count);
}

static void transpose(struct spirv_module *m)
{
	const struct spirv_value *matrix = spirv_data(m, 0);
	uint32_t columns = matrix->type->count, count = matrix->type->words;
	struct operand words[16];

	if (matrix->type->kind != SpvOpTypeMatrix)
		spirv_fail(m, "%%%u is not a matrix", m->now.operands[0]);
	for (uint32_t n = 0; n < count; n++)
		words[n] = matrix->words[n % columns * (count / columns) +
					 n / columns];
	spirv_define_as(m, words, count);
}

static void reinterpret(struct spirv_module *m)
{
	const struct spirv_type *type = spirv_result_type(m);
	const struct operand *words = spirv_words(m, 0, type->words);

	spirv_define(m, (struct spirv_value){ type, (struct operand *)words });
}

static void define_zeros(struct spirv_module *m)
{
	uint32_t count = spirv_result_type(m)->words;
	struct operand *words = spirv_define_words(m);

	for (uint32_t n = 0; n < count; n++)
		words[n] = imm(0);
}

bool spirv_rearrange(struct spirv_module *m, SpvOp opcode)
{
	switch (opcode) {
	case SpvOpCompositeConstruct:
	case SpvOpConstantComposite:
	case SpvOpSpecConstantComposite:
		construct(m);
		break;
	case SpvOpCompositeExtract:
		extract(m);
		break;
	case SpvOpCompositeInsert:
		insert(m);
		break;
	case SpvOpVectorShuffle:
		shuffle(m);
		break;
	case SpvOpTranspose:
		transpose(m);
		break;
	case SpvOpBitcast:
		reinterpret(m);
		break;
	case SpvOpCopyObject:
		spirv_define(m, *spirv_value(m, spirv_literal(m, 0)));
		break;
	case SpvOpUndef:
	case SpvOpConstantNull:
		/* Optimizers leave unused ones of any type. */
		if (spirv_type(m, m->now.type)->is_data)
			define_zeros(m);
		break;
	default:
		return false;
	}
	return true;
}
