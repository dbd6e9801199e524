// SPDX-License-Identifier: MIT
#include "emulator/sm/program.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "emulator/base/allocate.h"
#include "emulator/sm/executor.h"
#include "emulator/sm/affine.h"
#include "emulator/sm/grid.h"
#include "lib/isa/isa.h"

#define CONSTANTS_PER_PAGE 32

/* Each constant is a low and a high word, like a pair of registers. */
struct constant_page {
	uint32_t constants[CONSTANTS_PER_PAGE][2 * TYCHO_WARP_LANES];
	unsigned int used;
	struct constant_page *next;
};

void program_init(struct program *program, uint32_t code_bytes)
{
	program->op_count = code_bytes / sizeof(struct tycho_instruction);
	/* Unlike allocate(), calloc() leaves the pages of unused code alone. */
	program->ops = must_have(calloc(program->op_count, sizeof(struct op)));
	program->hot_spots =
		must_have(calloc(program->op_count, sizeof(struct hot_spot)));
	pthread_mutex_init(&program->lock, NULL);
}

void program_release(struct program *program)
{
	while (program->constants) {
		struct constant_page *page = program->constants;

		program->constants = page->next;
		free(page);
	}
	while (program->regions) {
		struct region *region = program->regions;

		program->regions = region->next;
		if (region->pages)
			munmap(region->pages, region->page_bytes);
		free(region->constants);
		free(region);
	}
	pthread_mutex_destroy(&program->lock);
	free(program->hot_spots);
	free(program->ops);
}

static struct op_source constant(struct program *program, uint64_t value)
{
	uint32_t low = value, high = value >> 32;
	const uint32_t **cached =
		&program->constant_cache[(value * 0x9e3779b97f4a7c15 >> 32) %
					 CONSTANT_CACHE_ENTRIES];
	struct constant_page *page = program->constants;
	uint32_t *lanes;

	if (*cached && (*cached)[0] == low &&
	    (*cached)[TYCHO_WARP_LANES] == high)
		return (struct op_source){ .offset = (uintptr_t)*cached };

	if (!page || page->used == CONSTANTS_PER_PAGE) {
		page = allocate(sizeof(*page));
		page->next = program->constants;
		program->constants = page;
	}
	lanes = page->constants[page->used++];
	for (int lane = 0; lane < TYCHO_WARP_LANES; lane++) {
		lanes[lane] = low;
		lanes[TYCHO_WARP_LANES + lane] = high;
	}
	*cached = lanes;
	return (struct op_source){ .offset = (uintptr_t)lanes };
}

static struct op_source
decode_source(struct grid *grid, const struct tycho_instruction *instruction,
	      enum tycho_operand type, int index)
{
	size_t words = isa_operand_words(type, instruction->modifiers);
	uintptr_t field = instruction->source[index];
	uint64_t value = 0;

	if (type == TYCHO_OPERAND_NONE || type == TYCHO_OPERAND_P)
		return (struct op_source){ .offset = field };

	switch (isa_source_kind(instruction, index)) {
	case TYCHO_SOURCE_REGISTER:
		return (struct op_source){ UINTPTR_MAX,
					   field * TYCHO_REGISTER_BYTES };
	case TYCHO_SOURCE_PARAM:
		memcpy(&value, grid->params + field, 4 * words);
		return constant(&grid->program, value);
	case TYCHO_SOURCE_SHORT:
		value = (int16_t)field;
		break;
	case TYCHO_SOURCE_LONG:
		value = (int32_t)instruction->immediate;
		break;
	}
	return constant(&grid->program,
			type == TYCHO_OPERAND_D ? value << 32 : value);
}

static bool chip_has(const struct chip *chip, const struct isa_opcode *info)
{
	return info->unit != TYCHO_UNIT_DOUBLE ||
	       chip->limits.features & TYCHO_FEATURE_DOUBLE;
}

static bool fetch(const struct grid *grid, uint32_t index,
		  struct tycho_instruction *instruction,
		  struct tycho_fault *fault)
{
	const struct tycho_launch *launch = &grid->record.launch;
	uint64_t address = grid_code_address(grid, index);
	struct transfer transfer = { grid->space, TYCHO_ACCESS_EXECUTE };
	enum tycho_fault_kind kind;

	if (index >= grid->program.op_count)
		kind = TYCHO_FAULT_OUT_OF_RANGE;
	else if (!mmu_copy(&transfer, address, instruction,
			   sizeof(*instruction)))
		kind = transfer.fault.kind;
	else if (isa_check(instruction, launch->registers,
			   launch->param_bytes) ||
		 !chip_has(grid->chip, isa_opcode(instruction->operation &
						  TYCHO_OPCODE_MASK)))
		kind = TYCHO_FAULT_INSTRUCTION;
	else
		return true;

	*fault = (struct tycho_fault){ .kind = kind,
				       .access = TYCHO_ACCESS_EXECUTE,
				       .address = address };
	return false;
}

static uint64_t operand_affine_bits(enum tycho_operand type, unsigned int field,
				    unsigned int modifiers, bool *beyond)
{
	unsigned int words = isa_operand_words(type, modifiers);

	if (type == TYCHO_OPERAND_P)
		return affine_predicate_bit(field);
	*beyond |= words && field + words > AFFINE_REGISTERS;
	return affine_register_bits(field, words);
}

/* Sets op->reads and op->writes. Returns whether every operand can be affine. */
static bool list_affine_bits(const struct tycho_instruction *instruction,
			     const struct isa_opcode *info, struct op *op)
{
	bool beyond = false;

	op->reads = affine_predicate_bit(op->guard);
	for (int i = 0; i < 3; i++)
		if (isa_source_kind(instruction, i) == TYCHO_SOURCE_REGISTER)
			op->reads |= operand_affine_bits(info->source[i],
							 instruction->source[i],
							 op->modifiers,
							 &beyond);
	op->writes = operand_affine_bits(info->d, instruction->d, op->modifiers,
					 &beyond);
	/* These may leave some lanes' results as they were. */
	if (op->guard != TYCHO_PREDICATE_TRUE ||
	    info->unit == TYCHO_UNIT_MEMORY || info->unit == TYCHO_UNIT_CONTROL)
		op->reads |= op->writes;
	return !beyond;
}

/* The compiler marks each loop that polls memory with a spin or a yield. */
static bool synchronises(enum tycho_opcode opcode)
{
	static const bool table[TYCHO_OP_COUNT] = {
		[TYCHO_OP_MEMBAR] = true,     [TYCHO_OP_YIELD] = true,
		[TYCHO_OP_SPIN_ENTER] = true, [TYCHO_OP_SWAP] = true,
		[TYCHO_OP_SLEEP] = true,      [TYCHO_OP_CLOCK] = true,
		[TYCHO_OP_TIMER] = true,
	};

	return table[opcode];
}

static void decode(struct grid *grid,
		   const struct tycho_instruction *instruction, struct op *op)
{
	unsigned int opcode = instruction->operation & TYCHO_OPCODE_MASK;
	const struct isa_opcode *info = isa_opcode(opcode);
	op_handler run;

	for (int i = 0; i < 3; i++)
		op->sources[i] =
			decode_source(grid, instruction, info->source[i], i);
	op->d = instruction->d;
	if (info->d != TYCHO_OPERAND_P)
		op->d *= TYCHO_REGISTER_BYTES;
	op->modifiers = instruction->modifiers;
	op->guard = instruction->operation >> TYCHO_GUARD_SHIFT;
	op->immediate = (int32_t)instruction->immediate;
	if (list_affine_bits(instruction, info, op) && grid->tracks_affine)
		op->run_affine =
			grid->executor->choose_affine(grid, opcode, op);

	run = grid->executor->choose(grid, opcode, op);
	grid->program.synchronises |= synchronises(opcode);

	/*
	 * Other SMs read these two without the lock, and then the rest. A handler
	 * copies the whole op, so run comes last.
	 */
	__atomic_store_n(&op->opcode, opcode, __ATOMIC_RELEASE);
	__atomic_store_n(&op->run, run, __ATOMIC_RELEASE);
}

bool program_decode(struct grid *grid, uint32_t index,
		    struct tycho_fault *fault)
{
	struct program *program = &grid->program;
	struct tycho_instruction instruction;
	bool decoded;

	pthread_mutex_lock(&program->lock);
	decoded = index < program->op_count && program->ops[index].opcode;
	if (!decoded && fetch(grid, index, &instruction, fault)) {
		decode(grid, &instruction, &program->ops[index]);
		decoded = true;
	}
	pthread_mutex_unlock(&program->lock);
	return decoded;
}
