/* SPDX-License-Identifier: MIT */
/*
 * A shader stage's ring of batches: filled by the unit before it, run on the
 * SMs in any order, and read in their first order by the unit after it.
 */
#ifndef STAGE_H
#define STAGE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "emulator/sm/grid.h"
#include "tycho_hw_draw.h"

struct batch {
	struct tycho_batch record;
	/* The block's shared memory, by rows. */
	uint32_t (*rows)[TYCHO_WARP_LANES];
	/* When it was last closed, finished or freed. */
	uint64_t cycle;
};

struct stage {
	/* NULL if the draw lacks this stage. */
	struct grid *grid;
	struct tycho_stage_record *record;
	struct batch *batches;
	uint32_t capacity;
	uint32_t io_bytes;
	struct tycho_batch_layout layout;
	/* What every batch's row 0 starts as. */
	uint32_t header[TYCHO_IO_INPUT_VERTICES + 1];
};

/* A unit's own device time, in cycles. */
static inline void wait_for(double *clock, const struct batch *batch)
{
	if (*clock < (double)batch->cycle)
		*clock = (double)batch->cycle;
}

static inline struct batch *stage_batch(const struct stage *stage, uint32_t age)
{
	uint32_t number = stage->record->oldest + age;

	return &stage->batches[number < stage->capacity ?
				       number :
				       number - stage->capacity];
}

/* A lane's word of any row but row 0, however many lanes the stage has. */
static inline uint32_t *batch_word(const struct stage *stage,
				   const struct batch *batch, size_t row,
				   uint32_t lane)
{
	return (uint32_t *)(batch->rows + 1) + (row - 1) * stage->layout.lanes +
	       lane;
}

/* Gives a stage's closed batches to its grid, as blocks. */
extern const struct block_source stage_blocks;

/* Takes its memory, once the numbers above are set. */
void stage_allocate(struct stage *stage);
void stage_release(struct stage *stage);

/* The batch being filled, cleared if it is new; NULL if all are in use. */
struct batch *stage_filling(struct stage *stage, double *clock);
/* That batch if it has any lanes, or NULL. */
struct batch *stage_begun(const struct stage *stage);
/* Lets that batch run, if it has any lanes. */
bool stage_close(struct stage *stage, double clock);

/* The oldest batch, if its shader has ended, or NULL. */
static inline struct batch *stage_finished(const struct stage *stage)
{
	struct batch *batch = stage_batch(stage, 0);

	return stage->record->launched && batch->record.done ? batch : NULL;
}

void stage_free_oldest(struct stage *stage, double clock);
bool stage_empty(const struct stage *stage);

#endif
