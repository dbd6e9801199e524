// SPDX-License-Identifier: MIT
/* The vertices that a geometry shader gets, against the equations of Vulkan's specification. */
#include "studio.h"
#include "tycho_batch_layout.h"

#define INDICES 400
#define INSTANCES 2
#define RECORDS (SCENE_RECORDED_PRIMITIVES * SCENE_RECORDED_INVOCATIONS)

struct order {
	uint32_t at[6];
};

static uint32_t primitives_in(uint32_t topology, uint32_t n)
{
	const int counts[] = {
		[TYCHO_TOPOLOGY_POINTS] = n,
		[TYCHO_TOPOLOGY_LINES] = n / 2,
		[TYCHO_TOPOLOGY_LINE_STRIP] = n - 1,
		[TYCHO_TOPOLOGY_TRIANGLES] = n / 3,
		[TYCHO_TOPOLOGY_TRIANGLE_STRIP] = n - 2,
		[TYCHO_TOPOLOGY_TRIANGLE_FAN] = n - 2,
		[TYCHO_TOPOLOGY_LINES_ADJACENT] = n / 4,
		[TYCHO_TOPOLOGY_LINE_STRIP_ADJACENT] = n - 3,
		[TYCHO_TOPOLOGY_TRIANGLES_ADJACENT] = n / 6,
		[TYCHO_TOPOLOGY_TRIANGLE_STRIP_ADJACENT] = ((int)n - 4) / 2,
	};

	return counts[topology] > 0 ? counts[topology] : 0;
}

static struct order in_adjacent_strip(uint32_t i, uint32_t count)
{
	uint32_t v = 2 * i, next = i + 1 == count ? v + 5 : v + 6;

	if (!i)
		return (struct order){ { 0, 1, 2, next, 4, 3 } };
	if (i % 2)
		return (struct order){ { v, v + 3, v + 4, next, v + 2,
					 v - 2 } };
	return (struct order){ { v, v - 2, v + 2, next, v + 4, v + 3 } };
}

/* With the provoking vertex first. */
static struct order order_of(uint32_t topology, uint32_t i, uint32_t count)
{
	uint32_t first = i * tycho_topology_vertices(topology);

	switch (topology) {
	case TYCHO_TOPOLOGY_TRIANGLE_STRIP:
		return (struct order){ { i, i + 1 + i % 2, i + 2 - i % 2 } };
	case TYCHO_TOPOLOGY_TRIANGLE_FAN:
		return (struct order){ { i + 1, i + 2, 0 } };
	case TYCHO_TOPOLOGY_TRIANGLE_STRIP_ADJACENT:
		return in_adjacent_strip(i, count);
	case TYCHO_TOPOLOGY_LINE_STRIP:
	case TYCHO_TOPOLOGY_LINE_STRIP_ADJACENT:
		first = i;
		break;
	default:
		break;
	}
	return (struct order){ { first, first + 1, first + 2, first + 3,
				 first + 4, first + 5 } };
}

/* Turns a triangle until its last corner is the newest, which keeps its winding. */
static struct order with_provoking_last(uint32_t topology, struct order order)
{
	uint32_t vertices = tycho_topology_vertices(topology),
		 step = vertices / 3;

	while (vertices % 3 == 0 && (order.at[2 * step] < order.at[0] ||
				     order.at[2 * step] < order.at[step])) {
		struct order before = order;

		for (uint32_t i = 0; i < vertices; i++)
			order.at[i] = before.at[(i + step) % vertices];
	}
	return order;
}

static void predict(const struct scene_draw *draw, struct scene_record *record)
{
	const uint32_t *indices = draw->inputs[SCENE_INDICES].data;
	uint32_t topology = draw->state.topology, end;

	for (uint32_t start = 0; start < INDICES; start = end + 1) {
		uint32_t count;

		for (end = start; end < INDICES && indices[end] != UINT32_MAX;)
			end++;
		count = primitives_in(topology, end - start);
		for (uint32_t n = 0; n < count * SCENE_RECORDED_INVOCATIONS;
		     n++, record++) {
			struct order order =
				order_of(topology,
					 n / SCENE_RECORDED_INVOCATIONS, count);

			if (!(draw->state.raster_flags &
			      TYCHO_RASTER_PROVOKING_FIRST))
				order = with_provoking_last(topology, order);
			record->runs = 1;
			for (uint32_t i = 0;
			     i < tycho_topology_vertices(topology); i++)
				record->vertex_ids[i] =
					indices[start + order.at[i]] +
					draw->counts.base_vertex;
		}
	}
}

static void check_order(struct studio *studio, uint32_t topology, uint8_t flags)
{
	struct scene_draw *draw = studio_begin_counting(studio, 1, 1, topology);
	struct scene_record expected[RECORDS] = {}, *found;

	draw->index_bytes = sizeof(uint32_t);
	for (int i = 0; i < INDICES; i++)
		scene_add_index(&studio->scene,
				flags & TYCHO_RASTER_PRIMITIVE_RESTART &&
						!studio_below(studio, 9) ?
					UINT32_MAX :
					studio_below(studio, 60));
	draw->counts.instances = INSTANCES;
	draw->counts.base_vertex = 1000;
	draw->shaders[SCENE_VERTEX] = "vertex_numbered";
	scene_set_geometry(draw, "geometry_recording", TYCHO_TOPOLOGY_POINTS,
			   1);
	draw->state.geometry_lanes = 1 << studio_below(studio, 6);
	draw->state.geometry_invocations = SCENE_RECORDED_INVOCATIONS;
	draw->state.raster_flags = flags;
	draw->matrix.rows[0][0] = tycho_topology_vertices(topology);
	memset(scene_append(&draw->inputs[SCENE_INSTANCES],
			    INSTANCES * sizeof(expected)),
	       0, INSTANCES * sizeof(expected));

	studio_draw(studio);
	predict(draw, expected);
	assert_int_equal(expected[20].runs, 1);
	found = studio->staged.draws[0].inputs[SCENE_INSTANCES].cpu;
	for (int i = 0; i < INSTANCES; i++)
		if (memcmp(found + i * RECORDS, expected, sizeof(expected)))
			fail_msg(
				"topology %u with flags %#x is wrong in instance %d",
				topology, flags, i);
}

static void check_topologies(struct studio *studio, uint8_t flags)
{
	for (uint32_t i = 0; i <= TYCHO_TOPOLOGY_TRIANGLE_STRIP_ADJACENT; i++) {
		check_order(studio, i, flags);
		check_order(studio, i, flags | TYCHO_RASTER_PROVOKING_FIRST);
	}
}

static void every_topology_has_vulkans_order(void **state)
{
	check_topologies(*state, 0);
}

static void restarts_begin_a_strip_and_keep_the_primitives_numbers(void **state)
{
	check_topologies(*state, TYCHO_RASTER_PRIMITIVE_RESTART);
}

static void a_draw_of_nothing_but_restarts_can_be_stopped(void **state)
{
	struct studio *studio = *state;
	struct scene_draw *draw = studio_begin_counting(
		studio, 1, 1, TYCHO_TOPOLOGY_TRIANGLE_FAN);
	struct rig *rig = studio->rig;

	draw->index_bytes = sizeof(uint16_t);
	for (int i = 0; i < INDICES; i++)
		scene_add_index(&studio->scene, UINT16_MAX);
	draw->counts.instances = UINT32_MAX;
	draw->state.raster_flags = TYCHO_RASTER_PRIMITIVE_RESTART;
	studio_stage(studio);
	assert_int_equal(rig_start_draw(rig, &studio->staged.draws[0].call), 0);
	rig_run_for(rig, 20000);
	rig_slot_command(rig, TYCHO_COMMAND_UNBIND, rig->queue.slot);
	assert_true(
		((struct tycho_queue_record *)rig->queue.context.cpu)->has_grid);
}

int main(void)
{
	const struct CMUnitTest vertex_order[] = {
		STUDIO_TEST(every_topology_has_vulkans_order),
		STUDIO_TEST(
			restarts_begin_a_strip_and_keep_the_primitives_numbers),
		STUDIO_TEST(a_draw_of_nothing_but_restarts_can_be_stopped),
	};

	return cmocka_run_group_tests(vertex_order, NULL, NULL) != 0;
}
