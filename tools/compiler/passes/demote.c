// SPDX-License-Identifier: MIT
/*
 * The later passes list the values that are live in each block, so thousands of
 * values that live across thousands of blocks would cost their product. Such
 * values fit no registers anyway, and go to local memory from the start.
 */
#include "compiler/passes/passes.h"

/*
 * If any block has more live values than the first, all keep at most the
 * second.
 */
#define TOO_MANY_LIVE 1024
#define KEPT_LIVE 64

static struct instruction slot_access(const struct kernel *k,
				      unsigned int opcode, uint32_t offset,
				      struct operand part)
{
	return (struct instruction){
		.opcode = opcode,
		.modifiers = size_modifier(4U * (part.words ?: 1)),
		.offset = (int32_t)(offset + 4 * part.first),
		.in = { ir_frame(k) },
	};
}

static struct operand load(struct kernel *k, struct instruction *user,
			   uint32_t offset, struct operand use)
{
	struct instruction i = slot_access(k, TYCHO_OP_LDL, offset, use);
	struct instruction test = { .opcode = TYCHO_OP_ISETP,
				    .modifiers = TYCHO_COMPARE_GREATER };

	i.d = ir_new_value(k, use.words ?: 1);
	ir_insert(k, user, &i);
	if (use.words)
		return i.d;
	test.d = ir_new_value(k, 0);
	test.in[0] = i.d;
	test.in[1] = ir_constant(1, 0);
	ir_insert(k, user, &test);
	return use.negated ? ir_not(test.d) : test.d;
}

static void store(struct kernel *k, struct instruction *writer, uint32_t offset)
{
	bool is_copy = writer->opcode == IR_COPY;
	struct operand value = is_copy ? writer->in[0] : writer->d;
	struct instruction i = slot_access(k, TYCHO_OP_STL, offset, writer->d);
	struct instruction *next = writer->next;
	struct instruction select = {
		.opcode = TYCHO_OP_SEL,
		.in = { ir_constant(1, 1), ir_constant(1, 0), value },
	};

	i.in[1] = value;
	if (!writer->d.words) {
		select.d = ir_new_value(k, 1);
		i.in[1] = ir_insert(k, next, &select)->d;
	}
	i.location = writer->location;
	ir_insert(k, next, &i);
	if (is_copy)
		ir_remove(writer);
}

void demote_variables(struct kernel *k)
{
	struct id_list victims;
	uint32_t *offsets, values = k->values.count;

	if (values <= TOO_MANY_LIVE ||
	    !find_excess_live(k, TOO_MANY_LIVE).count)
		return;
	victims = find_excess_live(k, KEPT_LIVE);
	/* Each is 1 + the offset in the frame, or 0. */
	offsets = arena_new(k->scratch, uint32_t, values);
	for (uint32_t n = 0; n < victims.count; n++) {
		const struct value *value = &k->values.at[victims.at[n]];
		uint32_t bytes = 4U * (value->words ?: 1);

		k->record.local_bytes = align_up(k->record.local_bytes, bytes);
		offsets[victims.at[n]] = 1 + k->record.local_bytes;
		k->record.local_bytes += bytes;
	}
	for_each_block(block, k) {
		for_each_instruction(i, block) {
			for_each_input(input, i)
				if (is_value(*input) && offsets[input->id])
					*input = load(k, i,
						      offsets[input->id] - 1,
						      *input);
			if (offsets[i->d.id])
				store(k, i, offsets[i->d.id] - 1);
		}
	}
}
