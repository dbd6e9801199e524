// SPDX-License-Identifier: MIT
#include "emulator/graphics/stage.h"

#include <math.h>

#include "emulator/base/allocate.h"

void stage_allocate(struct stage *stage)
{
	uint8_t *memory = reserve((size_t)stage->capacity * stage->io_bytes);

	stage->batches = allocate(stage->capacity * sizeof(*stage->batches));
	for (size_t i = 0; i < stage->capacity; i++)
		stage->batches[i].rows = (void *)(memory + i * stage->io_bytes);
}

void stage_release(struct stage *stage)
{
	if (stage->batches)
		free(stage->batches[0].rows);
	free(stage->batches);
}

struct batch *stage_filling(struct stage *stage, double *clock)
{
	struct batch *batch;

	if (stage->record->closed == stage->capacity)
		return NULL;
	batch = stage_batch(stage, stage->record->closed);
	if (batch->record.lanes)
		return batch;
	wait_for(clock, batch);
	memset(batch->rows, 0, stage->io_bytes);
	memcpy(batch->rows, stage->header, sizeof(stage->header));
	return batch;
}

struct batch *stage_begun(const struct stage *stage)
{
	struct batch *batch;

	if (!stage->grid || stage->record->closed == stage->capacity)
		return NULL;
	batch = stage_batch(stage, stage->record->closed);
	return batch->record.lanes ? batch : NULL;
}

bool stage_close(struct stage *stage, double clock)
{
	struct batch *batch = stage_begun(stage);

	if (!batch)
		return false;
	batch->cycle = (uint64_t)ceil(clock);
	stage->record->closed++;
	return true;
}

void stage_free_oldest(struct stage *stage, double clock)
{
	struct tycho_stage_record *record = stage->record;
	struct batch *batch = stage_batch(stage, 0);

	batch->record = (struct tycho_batch){};
	batch->cycle = (uint64_t)ceil(clock);
	*record = (struct tycho_stage_record){
		.oldest = stage_batch(stage, 1) - stage->batches,
		.launched = record->launched - 1,
		.closed = record->closed - 1,
	};
}

bool stage_empty(const struct stage *stage)
{
	return !stage->grid || !stage_batch(stage, 0)->record.lanes;
}

static bool has_block(const void *context)
{
	const struct stage *stage = context;

	return stage->record->launched < stage->record->closed;
}

static void take_block(void *context, struct block_order *order)
{
	struct stage *stage = context;
	const struct batch *batch =
		order->saved ? &stage->batches[order->number] :
			       stage_batch(stage, stage->record->launched++);

	order->number = batch - stage->batches;
	order->threads = batch->record.lanes;
	order->shared = batch->rows;
	order->ready_cycle = batch->cycle;
}

static void finish_block(void *context, uint32_t number, uint64_t cycle)
{
	struct stage *stage = context;

	stage->batches[number].record.done = true;
	stage->batches[number].cycle = cycle;
}

const struct block_source stage_blocks = { has_block, take_block,
					   finish_block };
