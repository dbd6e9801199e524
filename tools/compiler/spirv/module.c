// SPDX-License-Identifier: MIT
/* Checked access to a module's instructions, ids and values. */
#include "compiler/spirv/module.h"

#include <errno.h>
#include <stdarg.h>
#include <string.h>

/* Ids may be sparse, so their table is made page by page. */
#define IDS_PER_PAGE 64
/* A pointer takes the memory of about so many words of a value. */
#define POINTER_STEPS 8

static _Noreturn void fail_with(struct spirv_module *m, const char *reason)
{
	m->unit->location =
		(struct source_location){ .line = m->now.at, .text = m->stage };
	if (!m->now.at)
		unit_fail(m->unit, "%s", reason);
	unit_fail(m->unit, "%s: %s", spirv_opcode_name(m->now.opcode), reason);
}

void spirv_fail(struct spirv_module *m, const char *format, ...)
{
	char reason[256];
	va_list args;

	va_start(args, format);
	vsnprintf(reason, sizeof(reason), format, args);
	va_end(args);
	fail_with(m, reason);
}

void spirv_lack(struct spirv_module *m, const char *format, ...)
{
	char reason[256];
	va_list args;

	va_start(args, format);
	vsnprintf(reason, sizeof(reason), format, args);
	va_end(args);
	m->unit->status = -EOPNOTSUPP;
	fail_with(m, reason);
}

void spirv_spend(struct spirv_module *m, uint64_t steps)
{
	if (steps > SPIRV_MAX_STEPS - m->steps)
		spirv_lack(
			m,
			"with calls inlined, the shader's instructions and values have over %d words",
			SPIRV_MAX_STEPS);
	m->steps += steps;
}

void spirv_seek(struct spirv_module *m, uint32_t at)
{
	const uint32_t *words = m->shader->words + at;
	uint32_t count = words[0] >> SpvWordCountShift;
	SpvOp opcode = words[0] & SpvOpCodeMask;
	int results = spirv_result_words(opcode);

	m->now = (struct spirv_instruction){ at, at + count, opcode };
	if (results < 0)
		spirv_fail(m, "there is no opcode %u", opcode);
	if (count <= (uint32_t)results)
		spirv_fail(m, "a length of %u words is too short", count);
	if (count > m->word_count - at)
		spirv_fail(m, "it runs past the end of the module");
	m->now.type = results == 2 ? words[1] : 0;
	m->now.result = results ? words[results] : 0;
	m->now.operands = words + 1 + results;
	m->now.count = count - 1 - results;
	if (results && !m->now.result)
		spirv_fail(m, "its result is id 0");
}

uint32_t spirv_literal(struct spirv_module *m, uint32_t n)
{
	if (n >= m->now.count)
		spirv_fail(m, "an operand is missing");
	return m->now.operands[n];
}

struct spirv_id *spirv_id(struct spirv_module *m, uint32_t id)
{
	struct arena *arena = &m->unit->module;
	struct spirv_id ***page, **entry;

	if (!id || id >= m->id_bound)
		spirv_fail(m, "id %u is not from 1 to below the bound of %u",
			   id, m->id_bound);
	if (!m->id_pages)
		m->id_pages = arena_new(arena, struct spirv_id **,
					m->id_bound / IDS_PER_PAGE + 1);
	page = &m->id_pages[id / IDS_PER_PAGE];
	if (!*page)
		*page = arena_new(arena, struct spirv_id *, IDS_PER_PAGE);
	entry = &(*page)[id % IDS_PER_PAGE];
	if (!*entry)
		*entry = arena_new(arena, struct spirv_id, 1);
	return *entry;
}

const struct spirv_type *spirv_type(struct spirv_module *m, uint32_t id)
{
	const struct spirv_type *type = spirv_id(m, id)->type;

	if (!type)
		spirv_fail(m, "%%%u is not a type that has been declared", id);
	return type;
}

const struct spirv_type *spirv_result_type(struct spirv_module *m)
{
	const struct spirv_type *type = spirv_type(m, m->now.type);

	if (!type->is_data)
		spirv_fail(m,
			   "its result must be at most %d numbers or booleans",
			   SPIRV_MAX_TYPE_WORDS);
	return type;
}

const struct spirv_value *spirv_value(struct spirv_module *m, uint32_t id)
{
	const struct spirv_id *found = spirv_id(m, id);
	const struct spirv_block *block = found->block;

	/* A phi reads its values at the end of another block. */
	if (block && (!m->block || !spirv_dominates(block, m->block) ||
		      (block == m->block && found->at >= m->now.at &&
		       m->now.opcode != SpvOpPhi)))
		spirv_fail(m, "%%%u is not defined on every path to here", id);
	if (!found->value)
		spirv_fail(m, "%%%u is not a value that has been defined", id);
	return found->value;
}

const struct spirv_value *spirv_data(struct spirv_module *m, uint32_t n)
{
	const struct spirv_value *value = spirv_value(m, spirv_literal(m, n));

	if (!value->type->is_data)
		spirv_fail(m, "%%%u does not consist of numbers or booleans",
			   m->now.operands[n]);
	spirv_spend(m, value->type->words);
	return value;
}

const struct operand *spirv_words(struct spirv_module *m, uint32_t n,
				  uint32_t count)
{
	const struct spirv_value *value = spirv_data(m, n);

	if (value->type->words != count)
		spirv_fail(m, "%%%u has %u components, where %u are needed",
			   m->now.operands[n], value->type->words, count);
	return value->words;
}

uint32_t spirv_constant(struct spirv_module *m, uint32_t n)
{
	struct operand word = *spirv_words(m, n, 1);

	if (!is_constant(word))
		spirv_fail(m, "%%%u is not a constant", m->now.operands[n]);
	return word.bits;
}

const struct spirv_pointer *spirv_pointer(struct spirv_module *m, uint32_t n)
{
	const struct spirv_value *value = spirv_value(m, spirv_literal(m, n));

	if (!value->pointer)
		spirv_fail(m, "%%%u is not a pointer", m->now.operands[n]);
	return value->pointer;
}

/* What is made within a function is needed only until its kernel is lowered. */
static struct arena *arena_of_values(struct spirv_module *m)
{
	return m->block ? &m->unit->scratch : &m->unit->module;
}

struct operand *spirv_new_words(struct spirv_module *m, uint32_t count)
{
	spirv_spend(m, count);
	return arena_new(arena_of_values(m), struct operand, count);
}

void spirv_define(struct spirv_module *m, struct spirv_value value)
{
	struct spirv_value *kept =
		arena_new(arena_of_values(m), struct spirv_value, 1);

	*kept = value;
	spirv_id(m, m->now.result)->value = kept;
}

struct operand *spirv_define_words(struct spirv_module *m)
{
	const struct spirv_type *type = spirv_result_type(m);
	struct operand *words = spirv_new_words(m, type->words);

	spirv_define(m, (struct spirv_value){ type, words });
	return words;
}

void spirv_define_as(struct spirv_module *m, const struct operand *words,
		     uint32_t count)
{
	uint32_t wanted = spirv_result_type(m)->words;

	if (wanted != count)
		spirv_fail(m, "it gives %u components, and its type has %u",
			   count, wanted);
	memcpy(spirv_define_words(m), words, count * sizeof(*words));
}

void spirv_define_pointer(struct spirv_module *m,
			  const struct spirv_pointer *pointer)
{
	const struct spirv_type *type = spirv_type(m, m->now.type);
	struct spirv_pointer *kept =
		arena_new(arena_of_values(m), struct spirv_pointer, 1);

	if (type->kind != SpvOpTypePointer)
		spirv_fail(m, "its type is not a pointer");
	spirv_spend(m, POINTER_STEPS);
	*kept = *pointer;
	spirv_define(m, (struct spirv_value){ type, .pointer = kept });
}
