// SPDX-License-Identifier: MIT
/* Which instructions a region has, and its loop over a gang's members. */
#include "emulator/execute/generate/regions.h"

#include "emulator/execute/generate/values.h"

/* A guest's program gets at most so many, each of a page or a few. */
#define MOST_REGIONS 1024
/* Clang's sanitizer reads the bytes before a function that it calls. */
#define PADDING_BYTES 16

/* It sets a constant, such as a coefficient. Ending a region there would not pay. */
static bool is_constant(const struct op *op)
{
	return !op->reads && op->opcode >= TYCHO_OP_MOV &&
	       op->opcode <= TYCHO_OP_PACK;
}

/* A region ends before an instruction that the gang can run once for all its threads. */
static uint32_t count_ops(const struct gang *gang, const struct op *first,
			  uint32_t most)
{
	uint64_t known =
		gang->affine ? gang->affine->known | AFFINE_WHOLE_BLOCK : 0;
	uint32_t count = 1;

	known &= ~first->writes;
	for (uint32_t i = 1; i < most && first[i].fits_region; i++) {
		const struct op *op = &first[i];

		if (!is_constant(op)) {
			if (op->run_affine && !(op->needs & ~known))
				break;
			count = i + 1;
		}
		known &= ~op->writes;
	}
	return count;
}

static void list_operands(struct region *region, const struct op *first)
{
	for (const struct op *op = first; op < first + region->op_count; op++) {
		region->reads |= op->reads & ~region->writes;
		region->inferable &= ~op->writes;
		if (is_constant(op))
			region->inferable |= op->writes &
					     low_bits(AFFINE_REGISTERS);
		else if (op != first && op->run_affine &&
			 !(op->needs & region->writes))
			region->derivable[region->derivable_count++] =
				op->needs;
		region->writes |= op->writes;
	}
}

static uint64_t uniforms_of(const struct gang *gang)
{
	uint64_t uniforms = 0;

	for_each_bit(number, gang->affine ? gang->affine->known &
						    low_bits(AFFINE_REGISTERS) :
					    0)
		if (is_uniform(gang->affine->of[number]))
			uniforms |= BIT64(number);
	return uniforms;
}

static void advance(struct x86_code *code, ZydisRegister pointer, int64_t bytes)
{
	X86(code, ADD, x86_register(pointer), x86_immediate(bytes));
}

static void write_chunks(struct values *values, const struct op *first)
{
	/* The warp's active lanes that are still to do. The loop ends when there is none. */
	const x86_operand lanes = x86_register(ZYDIS_REGISTER_EAX);
	struct x86_code *code = &values->code;
	size_t top;

	X86(code, MOV, lanes,
	    x86_memory(AT_MEMBER, offsetof(struct member, mask), 4));
	top = code->length;
	X86(code, KMOVW, ACTIVE_LANES, lanes);
	X86(code, KNOTW, IDLE_LANES, ACTIVE_LANES);
	for (uint32_t i = 0; i < values->region->op_count; i++)
		lower(values, &first[i]);
	values_flush(values);
	advance(code, AT_REGISTERS, 4 * (int64_t)code->lanes);
	advance(code, AT_WARP, code->lanes / 8);
	X86(code, SHR, lanes, x86_immediate(code->lanes));
	x86_jump_back(code, ZYDIS_MNEMONIC_JNZ, top);
}

static void write_loop(struct values *values, const struct op *first)
{
	struct x86_code *code = &values->code;
	size_t top;

	while (code->length < PADDING_BYTES)
		X86(code, INT3, {});
	x86_enter(code);
	top = code->length;
	X86(code, MOV, x86_register(AT_REGISTERS),
	    x86_memory(AT_MEMBER, offsetof(struct member, registers), 8));
	X86(code, MOV, x86_register(AT_WARP),
	    x86_memory(AT_MEMBER, offsetof(struct member, warp), 8));
	write_chunks(values, first);
	advance(code, AT_MEMBER, sizeof(struct member));
	X86(code, CMP, x86_register(AT_MEMBER), x86_register(AT_END));
	x86_jump_back(code, ZYDIS_MNEMONIC_JB, top);
	x86_return(code);
}

/* Each replacement has fewer instructions or uniforms, so there is a last one. */
static const struct region *make_region(const struct gang *gang,
					const struct op *op, size_t most_ops,
					const struct region *old)
{
	struct program *program = &gang->grid->program;
	uint32_t most = MIN(old ? old->op_count : REGION_MOST_OPS, most_ops);
	uint32_t count = count_ops(gang, op, most);
	struct values values = { .code.lanes = gang->grid->executor->lanes };
	struct region *region;

	if (count < gang->grid->executor->shortest_region ||
	    program->region_count == MOST_REGIONS)
		return NULL;
	region = allocate(sizeof(*region));
	region->op_count = count;
	list_operands(region, op);
	region->uniforms = region->reads & uniforms_of(gang) &
			   (old ? old->uniforms : UINT64_MAX);
	values.region = region;
	values.uniforms = region->uniforms;
	write_loop(&values, op);
	region->pages = x86_map(&values.code);
	region->page_bytes = values.code.length;
	free(values.code.bytes);

	region->next = program->regions;
	program->regions = region;
	program->region_count++;
	if (!region->pages)
		return NULL;
	region->run = (void *)((char *)region->pages + PADDING_BYTES);
	return region;
}

void region_generate(const struct gang *gang, const struct op *op,
		     size_t most_ops)
{
	struct program *program = &gang->grid->program;
	struct hot_spot *spot = &program->hot_spots[op - program->ops];
	const struct region *region;

	pthread_mutex_lock(&program->lock);
	region = spot->region;
	/* Another SM may have been here first. */
	if (!region || !region_suits(region, gang, most_ops)) {
		region = make_region(gang, op, most_ops, region);
		__atomic_store_n(&spot->region, region, __ATOMIC_RELEASE);
	}
	__atomic_store_n(&spot->runs, region ? 0 : COLD, __ATOMIC_RELAXED);
	pthread_mutex_unlock(&program->lock);
}
