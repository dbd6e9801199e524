// SPDX-License-Identifier: MIT
/* Encodes a kernel whose values have their registers. */
#include "compiler/backend/encode.h"

#include <sys/param.h>

/*
 * A kernel that recurses gets this many bytes of stack, or this many of its
 * largest frames if that is more. A launch may add to it.
 */
#define RECURSION_BYTES 2048
#define RECURSION_FRAMES 24

struct branch {
	uint32_t index;
	const struct block *target;
};

struct encoder {
	struct kernel *kernel;
	struct program *program;
	VECTOR(struct branch) branches;
};

static _Noreturn void fail(struct encoder *e, const struct instruction *i,
			   const char *reason)
{
	e->kernel->unit->location = *i->location;
	unit_fail(e->kernel->unit, "internal error in %s: %s",
		  isa_opcode(i->opcode)->mnemonic, reason);
}

static unsigned int register_field(const struct kernel *k, struct operand o)
{
	if (o.kind == OPERAND_FRAME)
		return FRAME_REGISTER;
	if (is_value(o))
		return (value_of(k, o)->reg + o.first) |
		       (o.negated ? TYCHO_PREDICATE_NOT : 0);
	return TYCHO_PREDICATE_TRUE |
	       (equals_constant(o, 0) ? TYCHO_PREDICATE_NOT : 0);
}

static void encode_source(struct encoder *e, const struct instruction *i, int n,
			  struct tycho_instruction *out)
{
	const struct isa_opcode *form = isa_opcode(i->opcode);
	struct operand o = i->in[n];

	if (o.words != isa_operand_words(form->source[n], i->modifiers) ||
	    !o.kind != !form->source[n])
		fail(e, i, "a source of the wrong width");
	if (o.kind == OPERAND_PARAM) {
		out->kinds |= TYCHO_SOURCE_PARAM << n * TYCHO_KIND_BITS;
		out->source[n] = o.bits;
	} else if (is_value(o) || o.kind == OPERAND_FRAME ||
		   form->source[n] == TYCHO_OPERAND_P) {
		out->source[n] = register_field(e->kernel, o);
	} else if (o.kind && !ir_encode_constant(out, form, n, o.bits)) {
		fail(e, i, "no room for a constant");
	}
}

static void note_features(struct encoder *e, const struct instruction *i)
{
	struct unit *unit = e->kernel->unit;
	const struct tycho_limits *chip = unit->options->chip;

	if (isa_opcode(i->opcode)->unit != TYCHO_UNIT_DOUBLE)
		return;
	e->kernel->record.features |= TYCHO_FEATURE_DOUBLE;
	if (chip->features & TYCHO_FEATURE_DOUBLE)
		return;
	unit->location = *i->location;
	unit_fail(unit, "double precision needs capability 1.3; %s lacks it",
		  chip->name);
}

static uint32_t next_offset(const struct encoder *e)
{
	return e->program->code.count * sizeof(struct tycho_instruction);
}

static void note_access(struct encoder *e, const struct instruction *i)
{
	struct noted_access noted = { next_offset(e) };

	if (!(isa_opcode(i->opcode)->format & TYCHO_FORMAT_MEMORY))
		return;
	if (i->origin)
		noted.origin = *i->origin;
	noted.origin.flags |= i->is_volatile ? TYCHO_ACCESS_VOLATILE : 0;
	if (noted.origin.flags)
		vector_push(&e->kernel->unit->module, &e->program->accesses,
			    noted);
}

static struct tycho_instruction *encode(struct encoder *e,
					const struct instruction *i)
{
	struct kernel *k = e->kernel;
	struct tycho_instruction out = {
		.operation = i->opcode | register_field(k, i->in[GUARD])
						 << TYCHO_GUARD_SHIFT,
		.d = i->d.kind ? register_field(k, i->d) : 0,
		.modifiers = i->modifiers,
		.immediate = i->offset,
	};
	const char *reason;

	for (int n = 0; n < SOURCES; n++)
		encode_source(e, i, n, &out);
	reason = isa_check(&out, k->record.registers, k->record.param_bytes);
	if (reason)
		fail(e, i, reason);
	note_features(e, i);
	if (e->program->code.count == TYCHO_MAX_CODE_BYTES / sizeof(out))
		unit_fail(
			k->unit,
			"'%s' takes the module's code past the limit of %d bytes",
			k->function->name, TYCHO_MAX_CODE_BYTES);
	note_line(k->unit, e->program, i->location);
	note_access(e, i);
	vector_push(&k->unit->module, &e->program->code, out);
	return &e->program->code.at[e->program->code.count - 1];
}

static void encode_address(struct encoder *e, struct instruction i)
{
	struct tycho_instruction *out;

	vector_push(&e->kernel->unit->module, &e->program->relocations,
		    { next_offset(e), i.in[0].id, i.in[0].bits });
	/*
	 * Stand-ins, which encode as a long source and a short one. The loader
	 * puts the address there.
	 */
	i.opcode = TYCHO_OP_PACK;
	i.in[0] = ir_constant(1, INT32_MAX);
	i.in[1] = ir_constant(1, 0);
	out = encode(e, &i);
	out->immediate = 0;
}

static void encode_wide_constant(struct encoder *e, struct instruction i)
{
	const struct isa_opcode *pack = isa_opcode(TYCHO_OP_PACK);
	struct operand d = i.d, constant = i.in[0];
	struct tycho_instruction trial = { 0 };

	i.in[0] = ir_part(constant, 0, 1);
	i.in[1] = ir_part(constant, 1, 1);
	if (ir_encode_constant(&trial, pack, 0, i.in[0].bits) &&
	    ir_encode_constant(&trial, pack, 1, i.in[1].bits)) {
		i.opcode = TYCHO_OP_PACK;
		encode(e, &i);
		return;
	}
	i.opcode = TYCHO_OP_MOV;
	i.in[1] = (struct operand){ 0 };
	for (int word = 0; word < 2; word++) {
		i.d = ir_part(d, word, 1);
		i.in[0] = ir_part(constant, word, 1);
		encode(e, &i);
	}
}

static void encode_copy(struct encoder *e, struct instruction i)
{
	static const uint16_t moves[] = { TYCHO_OP_PAND, TYCHO_OP_MOV,
					  TYCHO_OP_MOV_64 };

	if (i.in[0].kind == OPERAND_ADDRESS) {
		encode_address(e, i);
	} else if (i.d.words == 2 && is_constant(i.in[0])) {
		encode_wide_constant(e, i);
	} else {
		i.opcode = moves[i.d.words / 2 + !!i.d.words];
		if (!i.d.words)
			i.in[1] = ir_constant(0, 1);
		encode(e, &i);
	}
}

static struct operand fixed_register(struct kernel *k, int16_t reg)
{
	struct operand operand = ir_new_value(k, 1);

	value_of(k, operand)->reg = reg;
	return operand;
}

static uint32_t frame_bytes(const struct kernel *k)
{
	return align_up(k->record.local_bytes, k->graph->frame_align);
}

static void encode_call(struct encoder *e, struct instruction call)
{
	struct kernel *k = e->kernel;
	struct instruction step = {
		.opcode = TYCHO_OP_IADD,
		.location = call.location,
		.d = fixed_register(k, FRAME_REGISTER),
		.in = { ir_frame(k), ir_constant(1, frame_bytes(k)) },
	};
	uint32_t number = call.offset;

	encode(e, &step);
	vector_push(&k->unit->module, &e->program->calls,
		    e->program->code.count);
	call.d = fixed_register(k, LINK_REGISTER);
	call.offset = 0;
	encode(e, &call)->immediate = number;
	step.opcode = TYCHO_OP_ISUB;
	if (is_subroutine(k))
		encode(e, &step);
}

/* Stores the return address in the frame, or loads it. */
static void encode_link(struct encoder *e, unsigned int opcode,
			const struct source_location *location)
{
	struct instruction i = { .opcode = opcode,
				 .modifiers = size_modifier(4),
				 .location = location,
				 .in = { ir_frame(e->kernel) } };

	*(opcode == TYCHO_OP_LDL ? &i.d : &i.in[1]) =
		fixed_register(e->kernel, LINK_REGISTER);
	encode(e, &i);
}

static void encode_return(struct encoder *e, struct instruction i)
{
	encode_link(e, TYCHO_OP_LDL, i.location);
	i.in[0] = fixed_register(e->kernel, LINK_REGISTER);
	encode(e, &i);
}

static bool only_exits(const struct block *block)
{
	return !block || (block->first == block->last && !block->successors[0]);
}

static void encode_branch(struct encoder *e, const struct block *block,
			  struct operand guard, const struct block *target)
{
	struct instruction i = { .opcode = TYCHO_OP_EXIT,
				 .location = block->last->location };

	i.in[GUARD] = guard;
	if (!only_exits(target)) {
		i.opcode = TYCHO_OP_BRA;
		vector_push(e->kernel->scratch, &e->branches,
			    { e->program->code.count, target });
	}
	encode(e, &i);
}

/* A block that only exits is left out, since no branch goes there. */
static const struct block *following(const struct kernel *k,
				     const struct block *block)
{
	for (uint32_t n = block->index + 1; n < k->blocks.count; n++)
		if (!only_exits(k->blocks.at[n]))
			return k->blocks.at[n];
	return block == k->blocks.at[0] ? NULL : k->blocks.at[0];
}

static void encode_ending(struct encoder *e, const struct block *block)
{
	const struct block *next = following(e->kernel, block);
	const struct block *yes = block->successors[0],
			   *no = block->successors[1];
	struct operand guard = block->last->in[GUARD], always = { 0 };

	if (no && (yes == next || (no != next && no->index < yes->index))) {
		encode_branch(e, block, ir_not(guard), no);
	} else if (no) {
		encode_branch(e, block, guard, yes);
		yes = no;
	}
	if (!yes || yes != next)
		encode_branch(e, block, always, yes);
}

void use_version(struct call_graph *graph, struct function *subroutine,
		 const struct subroutine_version *version)
{
	subroutine->entry = version->entry;
	graph->features |= version->features;
	graph->registers = MAX(graph->registers, version->registers);
	graph->stack_bytes = MIN(graph->stack_bytes + version->frame_bytes,
				 TYCHO_MAX_LOCAL_BYTES);
	graph->largest_frame_bytes =
		MAX(graph->largest_frame_bytes, version->frame_bytes);
}

static void finish_call_graph(struct kernel *k, struct program *program)
{
	struct tycho_kernel_record *record = &k->record;
	const struct call_graph *graph = k->graph;
	uint64_t stack = graph->stack_bytes;

	while (program->calls.count) {
		struct tycho_instruction *call =
			&program->code
				 .at[program->calls.at[--program->calls.count]];

		call->immediate =
			k->module->functions.at[call->immediate]->entry;
	}
	if (graph->recurses)
		stack += MAX(RECURSION_BYTES,
			     RECURSION_FRAMES * graph->largest_frame_bytes);
	if (stack) {
		record->local_bytes = frame_bytes(k);
		record->stack_bytes =
			MIN(stack, TYCHO_MAX_LOCAL_BYTES - record->local_bytes);
		record->local_bytes += record->stack_bytes;
	}
	record->features |= graph->features;
	record->registers = MAX(record->registers, graph->registers);
	vector_push(&k->unit->module, &program->kernels, *record);
}

static void encode_function(struct kernel *k, struct program *program)
{
	uint32_t *starts = arena_new(k->scratch, uint32_t, k->blocks.count);
	struct encoder e = { k, program };

	k->record.entry = next_offset(&e);
	end_line(k->unit, program);
	if (is_subroutine(k))
		encode_link(&e, TYCHO_OP_STL, &k->function->location);
	for_each_block(block, k) {
		if (block->index && only_exits(block))
			continue;
		starts[block->index] = next_offset(&e);
		for (struct instruction *i = block->first; i->next;
		     i = i->next) {
			if (i->opcode == IR_COPY)
				encode_copy(&e, *i);
			else if (i->opcode == TYCHO_OP_CALL)
				encode_call(&e, *i);
			else if (i->opcode == TYCHO_OP_RET)
				encode_return(&e, *i);
			else
				encode(&e, i);
		}
		encode_ending(&e, block);
	}
	for (uint32_t n = 0; n < e.branches.count; n++)
		program->code.at[e.branches.at[n].index].immediate =
			starts[e.branches.at[n].target->index];
	k->record.code_bytes = next_offset(&e) - k->record.entry;
	if (k->unit->texts[k->function->location.text].is_library)
		vector_push(&k->unit->module, &program->accesses,
			    { k->record.entry,
			      { .flags = TYCHO_ACCESS_LIBRARY,
				.bytes = k->record.code_bytes } });
}

struct subroutine_version encode_subroutine(struct kernel *k,
					    struct program *program)
{
	encode_function(k, program);
	return (struct subroutine_version){ .entry = k->record.entry,
					    .code_bytes = k->record.code_bytes,
					    .features = k->record.features,
					    .registers = k->record.registers,
					    .frame_bytes = frame_bytes(k) };
}

void encode_kernel(struct kernel *k, struct program *program)
{
	encode_function(k, program);
	finish_call_graph(k, program);
}
