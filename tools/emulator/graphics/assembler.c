// SPDX-License-Identifier: MIT
/* The units that fill batches of vertices, and of primitives. */
#include "emulator/base/bits.h"
#include "emulator/graphics/primitive.h"

#define RECENT_VERTICES 256

/* Where in the batch a vertex may already be. */
struct recent {
	uint8_t lanes[RECENT_VERTICES];
};

static inline uint32_t fetch_index(struct draw *draw, uint32_t index_in_draw)
{
	const struct tycho_draw *state = &draw->record.draw;
	uint64_t element = (uint64_t)state->counts.first + index_in_draw;
	const void *index = draw_reach(
		draw, state->index_address + element * state->index_bytes,
		state->index_bytes, TYCHO_ACCESS_READ, TYCHO_REQUESTER_INDEX);

	if (!index)
		return 0;
	return state->index_bytes == 2 ? *(const uint16_t *)index :
					 *(const uint32_t *)index;
}

static uint32_t fetch_vertex(struct draw *draw, uint32_t index_in_draw)
{
	const struct tycho_draw *state = &draw->record.draw;

	if (!state->index_bytes)
		return state->counts.first + index_in_draw;
	return state->counts.base_vertex + fetch_index(draw, index_in_draw);
}

/* Returns the vertex's lane, or one past the last if there is no room. */
static unsigned int lane_for(struct batch *batch, struct recent *recent,
			     uint32_t vertex, uint32_t instance)
{
	uint8_t *lane = &recent->lanes[vertex % RECENT_VERTICES];

	if (*lane < batch->record.lanes &&
	    batch->rows[TYCHO_IO_VERTEX_ID][*lane] == vertex &&
	    batch->rows[TYCHO_IO_INSTANCE_ID][*lane] == instance)
		return *lane;
	if (batch->record.lanes == TYCHO_WARP_LANES)
		return TYCHO_WARP_LANES;
	*lane = batch->record.lanes++;
	batch->rows[TYCHO_IO_VERTEX_ID][*lane] = vertex;
	batch->rows[TYCHO_IO_INSTANCE_ID][*lane] = instance;
	return *lane;
}

static void next_instance(struct tycho_draw_record *record)
{
	record->instance++;
	record->primitive = 0;
	record->restart = (struct tycho_restart_cursor){};
}

/* Without primitive restart, an instance is one strip. */
static struct tycho_restart_cursor current_strip(const struct draw *draw)
{
	if (draw_restarts(draw))
		return draw->record.restart;
	return (struct tycho_restart_cursor){ 0, draw->record.primitive };
}

/* Where in the draw the strip's next primitive ends. */
static uint64_t primitive_end(const struct draw *draw,
			      struct tycho_restart_cursor strip)
{
	enum tycho_topology topology = draw->record.draw.pipeline.topology;

	return strip.first + (uint64_t)strip.primitive * vertex_step(topology) +
	       tycho_topology_vertices(topology);
}

static bool ends_strip(struct draw *draw, uint64_t index_in_draw)
{
	const struct tycho_draw *state = &draw->record.draw;

	return index_in_draw >= state->counts.vertices ||
	       (draw_restarts(draw) &&
		fetch_index(draw, index_in_draw) ==
			low_bits(8 * state->index_bytes));
}

/* If the strip ends before its next primitive does, goes on to the next strip. */
static bool restart_strip(struct draw *draw)
{
	struct tycho_draw_record *record = &draw->record;
	struct tycho_restart_cursor *strip = &record->restart;
	uint64_t end = primitive_end(draw, *strip);
	uint64_t at =
		strip->primitive ?
			end - vertex_step(record->draw.pipeline.topology) :
			strip->first;

	while (at < end && !ends_strip(draw, at))
		at++;
	if (at == end)
		return false;
	if (at < record->draw.counts.vertices)
		*strip = (struct tycho_restart_cursor){ at + 1 };
	else
		next_instance(record);
	return true;
}

/* Where in the draw each vertex of the next primitive is. */
static void find_vertices(struct draw *draw, uint32_t *vertices)
{
	const struct tycho_pipeline *pipeline = &draw->record.draw.pipeline;
	enum tycho_topology topology = pipeline->topology;
	struct tycho_restart_cursor strip = current_strip(draw);
	bool first = provokes_first(pipeline), is_last = false;

	if (draw->corner_slots == 3) {
		for (unsigned int i = 0; i < 3; i++)
			vertices[i] =
				strip.first + corner_vertex(topology, first,
							    strip.primitive, i);
		return;
	}
	if (topology == TYCHO_TOPOLOGY_TRIANGLE_STRIP_ADJACENT)
		is_last = ends_strip(draw, primitive_end(draw, strip)) ||
			  ends_strip(draw, primitive_end(draw, strip) + 1);
	for (unsigned int i = 0; i < draw->corner_slots; i++)
		vertices[i] = strip.first + adjacent_vertex(topology, first,
							    strip.primitive,
							    is_last, i);
}

static bool add_primitive(struct draw *draw, struct batch *batch,
			  struct recent *recent)
{
	struct tycho_draw_record *record = &draw->record;
	uint32_t instance =
		record->draw.counts.first_instance + record->instance;
	uint32_t slots = draw->corner_slots, lanes_before = batch->record.lanes;
	uint32_t vertices[MAX_PRIMITIVE_VERTICES] = {};

	find_vertices(draw, vertices);
	for (uint32_t slot = 0; slot < slots; slot++) {
		unsigned int lane = lane_for(batch, recent,
					     fetch_vertex(draw, vertices[slot]),
					     instance);

		if (lane == TYCHO_WARP_LANES || draw->fault.kind) {
			batch->record.lanes = lanes_before;
			return false;
		}
		batch->record.corners[batch->record.primitives * slots + slot] =
			lane;
	}
	batch->record.primitives++;
	record->restart.primitive++;
	if (++record->primitive >= draw->primitives_per_instance)
		next_instance(record);
	return true;
}

static bool has_primitives(const struct draw *draw)
{
	return draw->primitives_per_instance &&
	       draw->record.instance < draw->record.draw.counts.instances;
}

/*
 * Returns its steps, each of which adds a primitive or passes a restart. With
 * restarts a batch keeps to one instance, as only then do its primitives' numbers
 * follow from the first's.
 */
static uint32_t fill_batch(struct draw *draw, struct batch *batch)
{
	uint32_t most = TYCHO_BATCH_CORNERS / draw->corner_slots, steps = 0;
	uint32_t instance = draw->record.instance;
	bool restarts = draw_restarts(draw);
	struct recent recent = {};

	batch->record.first_primitive = draw->record.primitive;
	while (steps < most &&
	       (restarts ? draw->record.instance == instance :
			   has_primitives(draw)) &&
	       ((restarts && restart_strip(draw)) ||
		add_primitive(draw, batch, &recent))) {
		draw->clocks[ASSEMBLER] +=
			draw->hardware.chip->primitive_cycles;
		steps++;
	}
	return steps;
}

bool run_assembler(struct draw *draw)
{
	const struct tycho_draw *state = &draw->record.draw;
	uint32_t step_bytes =
		vertex_step(state->pipeline.topology) * state->index_bytes;
	struct stage *stage = &draw->stages[VERTEX];
	double *clock = &draw->clocks[ASSEMBLER];
	bool progress = false;
	struct batch *batch;

	while (has_primitives(draw) && unit_has_time(draw, ASSEMBLER) &&
	       memory_has_room(draw) && (batch = stage_filling(stage, clock))) {
		uint32_t steps = fill_batch(draw, batch);

		draw_charge_memory(draw, steps * step_bytes);
		stage_close(stage, *clock);
		progress |= steps > 0;
	}
	return progress;
}

static void gather(const struct draw *draw, struct batch *batch,
		   const struct primitive *primitive)
{
	const struct stage *stage = &draw->stages[GEOMETRY];
	const struct stage *source = &draw->stages[VERTEX];
	uint32_t lane = batch->record.lanes++;
	size_t row = TYCHO_IO_GEOMETRY_INPUT;

	*batch_word(stage, batch, TYCHO_IO_PRIMITIVE_ID, lane) = primitive->id;
	*batch_word(stage, batch, TYCHO_IO_INSTANCE_ID, lane) =
		primitive->instance;
	if (draw->record.draw.pipeline.geometry_lanes)
		*batch_word(stage, batch, TYCHO_IO_INVOCATION_ID, lane) =
			source->record->vertex;
	for (size_t word = 0; word < source->layout.output_words; word++)
		for (uint32_t i = 0; i < stage->layout.input_vertices; i++)
			*batch_word(stage, batch, row++, lane) =
				corner_word(primitive, i, word);
}

bool run_gatherer(struct draw *draw)
{
	struct stage *stage = &draw->stages[GEOMETRY];
	double *clock = &draw->clocks[GATHERER];
	struct primitive primitive;
	bool progress = false;
	struct batch *batch;

	while (peek_primitive(draw, VERTEX, GATHERER, &primitive) &&
	       (batch = stage_filling(stage, clock))) {
		gather(draw, batch, &primitive);
		take_primitive(draw, VERTEX, GATHERER);
		if (batch->record.lanes == stage->layout.lanes)
			stage_close(stage, *clock);
		progress = true;
	}
	return progress;
}
