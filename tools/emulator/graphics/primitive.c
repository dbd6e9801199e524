// SPDX-License-Identifier: MIT
#include "emulator/graphics/primitive.h"

static bool peek_assembled(const struct draw *draw, const struct batch *batch,
			   struct primitive *primitive)
{
	uint32_t item = draw->stages[VERTEX].record->item;
	uint32_t slots = draw->corner_slots;
	unsigned int lane = 0;

	if (item >= batch->record.primitives)
		return false;
	primitive->corner_count =
		slots > 3 ? slots :
			    count_corners(draw->record.draw.pipeline.topology);
	primitive->stride = TYCHO_WARP_LANES;
	for (uint32_t slot = 0; slot < slots; slot++) {
		lane = batch->record.corners[item * slots + slot] %
		       TYCHO_WARP_LANES;
		primitive->corners[slot] =
			&batch->rows[TYCHO_IO_VERTEX_OUTPUT][lane];
	}
	primitive->instance = batch->rows[TYCHO_IO_INSTANCE_ID][lane];
	primitive->id = ((uint64_t)batch->record.first_primitive + item) %
			MAX(draw->primitives_per_instance, 1);
	return true;
}

/* This and the next two are about the lane that the geometry stage has got to. */
static const uint32_t *emitted_word(const struct stage *stage,
				    const struct batch *batch, uint32_t vertex,
				    uint32_t word)
{
	return batch_word(stage, batch,
			  stage->layout.output_row +
				  vertex * stage->layout.output_words + word,
			  stage->record->item);
}

static bool begins_strip(const struct draw *draw, const struct batch *batch,
			 uint32_t vertex)
{
	const struct stage *stage = &draw->stages[GEOMETRY];

	if (draw->record.draw.pipeline.geometry_lanes)
		return *emitted_word(stage, batch, vertex,
				     stage->layout.output_words - 1);
	return batch->rows[TYCHO_IO_STRIP_STARTS][stage->record->item] >>
		       vertex &
	       1;
}

/* The primitive, if any, that its next emitted vertex completes. */
static bool completes_primitive(struct draw *draw, const struct batch *batch,
				struct primitive *primitive)
{
	const struct tycho_pipeline *pipeline = &draw->record.draw.pipeline;
	enum tycho_topology topology = pipeline->geometry_topology;
	const struct stage *stage = &draw->stages[GEOMETRY];
	uint32_t vertex = stage->record->vertex, count;
	uint32_t *first = &draw->record.emitted_strip;

	/* The former holds at each lane's first vertex. */
	if (*first > vertex || begins_strip(draw, batch, vertex))
		*first = vertex;
	count = count_primitives(topology, vertex - *first + 1);
	if (!count)
		return false;
	primitive->corner_count = count_corners(topology);
	primitive->stride = stage->layout.lanes;
	for (unsigned int corner = 0; corner < 3; corner++)
		primitive->corners[corner] = emitted_word(
			stage, batch,
			*first + corner_vertex(topology,
					       provokes_first(pipeline),
					       count - 1, corner),
			0);
	return true;
}

static bool peek_emitted(struct draw *draw, const struct batch *batch,
			 struct primitive *primitive)
{
	const struct stage *stage = &draw->stages[GEOMETRY];
	struct tycho_stage_record *at = stage->record;

	for (; at->item < batch->record.lanes; at->item++, at->vertex = 0) {
		uint32_t emitted = MIN(*batch_word(stage, batch,
						   TYCHO_IO_EMITTED, at->item),
				       stage->layout.output_vertices);

		for (; at->vertex < emitted; at->vertex++)
			if (completes_primitive(draw, batch, primitive))
				return true;
	}
	return false;
}

bool peek_primitive(struct draw *draw, int index, enum unit unit,
		    struct primitive *primitive)
{
	struct stage *stage = &draw->stages[index];
	const struct batch *batch;

	while ((batch = stage_finished(stage))) {
		wait_for(&draw->clocks[unit], batch);
		if (!unit_has_time(draw, unit))
			return false;
		if (index == VERTEX ? peek_assembled(draw, batch, primitive) :
				      peek_emitted(draw, batch, primitive))
			return true;
		stage_free_oldest(stage, draw->clocks[unit]);
	}
	return false;
}

void take_primitive(struct draw *draw, int index, enum unit unit)
{
	struct tycho_stage_record *at = draw->stages[index].record;
	uint32_t invocations =
		unit == GATHERER ?
			draw->record.draw.pipeline.geometry_invocations :
			1;

	if (++at->vertex >= invocations && index == VERTEX) {
		at->item++;
		at->vertex = 0;
	}
	draw->clocks[unit] += draw->hardware.chip->primitive_cycles;
}
