// SPDX-License-Identifier: MIT
/* A draw to and from the context image: see tycho_hw_draw.h. */
#include "emulator/graphics/draw.h"
#include "emulator/sm/context.h"

static bool is_running(const struct stage *stage, uint32_t age)
{
	return age < stage->record->launched &&
	       !stage_batch(stage, age)->record.done;
}

/* Both directions. A running batch's rows go with its block. */
static void copy_stage(struct transfer *transfer, const struct stage *stage)
{
	struct grid *grid = stage->grid;
	uint64_t table = context_block_address(grid, stage->capacity);
	uint32_t count = MIN(stage->record->closed + 1, stage->capacity);

	context_copy_params(transfer, grid);
	for (uint32_t age = 0; age < count; age++) {
		struct batch *batch = stage_batch(stage, age);
		uint32_t number = batch - stage->batches;

		mmu_copy(transfer, table + number * sizeof(batch->record),
			 &batch->record, sizeof(batch->record));
		if (batch->record.lanes && !is_running(stage, age))
			mmu_copy(transfer,
				 context_block_address(grid, number) +
					 sizeof(struct tycho_block_record),
				 batch->rows, stage->io_bytes);
	}
}

static uint64_t record_address(const struct draw *draw)
{
	return draw->hardware.context_address + TYCHO_CONTEXT_GRID;
}

/* Both directions. */
static bool copy_record(struct transfer *transfer, struct draw *draw)
{
	const size_t bytes = offsetof(struct tycho_draw_record, restart);
	struct tycho_draw_record *record = &draw->record;

	return mmu_copy(transfer, record_address(draw), record, bytes) &&
	       (!draw_restarts(draw) ||
		mmu_copy(transfer, record_address(draw) + bytes,
			 &record->restart, sizeof(record->restart)));
}

void draw_save(struct draw *draw, struct transfer *transfer)
{
	copy_record(transfer, draw);
	for (int i = 0; i < TYCHO_DRAW_STAGES; i++)
		if (draw->stages[i].grid)
			copy_stage(transfer, &draw->stages[i]);
}

/* Lanes and pixels in a batch are checked where they are used. */
static bool batch_valid(const struct draw *draw, int index, uint32_t age)
{
	const struct stage *stage = &draw->stages[index];
	const struct tycho_batch *batch = &stage_batch(stage, age)->record;
	bool closed = age < stage->record->closed;

	if (batch->done && age >= stage->record->launched)
		return false;
	if (closed ? batch->lanes - 1 >= stage->layout.lanes :
		     batch->lanes >= stage->layout.lanes)
		return false;
	if (index == VERTEX)
		return batch->primitives <=
			       (closed ? TYCHO_BATCH_CORNERS /
						 draw->corner_slots :
					 0) &&
		       (closed || !batch->lanes);
	return index != PIXEL || !(batch->lanes % 4);
}

static bool restore_stage(struct draw *draw, struct transfer *transfer,
			  int index)
{
	const struct stage *stage = &draw->stages[index];
	const struct tycho_stage_record *record = stage->record;

	if (record->oldest >= stage->capacity ||
	    record->closed > stage->capacity ||
	    record->launched > record->closed)
		return false;
	copy_stage(transfer, stage);
	for (uint32_t age = 0; age < stage->capacity; age++) {
		if (!batch_valid(draw, index, age))
			return false;
		if (is_running(stage, age))
			grid_mark_saved(stage->grid, stage_batch(stage, age) -
							     stage->batches);
	}
	return true;
}

void draw_restore(struct draw *draw, struct transfer *transfer)
{
	bool valid = copy_record(transfer, draw) &&
		     (draw->record.magic == TYCHO_DRAW_MAGIC ||
		      draw_is_clear(draw)) &&
		     !draw_prepare(draw);

	for (int i = 0; valid && i < TYCHO_DRAW_STAGES; i++)
		valid = !draw->stages[i].grid ||
			restore_stage(draw, transfer, i);
	context_require(transfer, valid, record_address(draw));
}
