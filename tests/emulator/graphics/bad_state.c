// SPDX-License-Identifier: MIT
/* Addresses and state that reach the device without libgpu's checks. */
#include <math.h>

#include "studio.h"
#include "tycho_graphics_check.h"

#define NAN_BITS 0x7fc00000
#define UNMAPPED 0x5000000000ULL

/* The rig's copy of a posted draw, which the device has not yet read. */
static struct tycho_draw *post(struct studio *studio)
{
	const struct rig_queue *queue = &studio->rig->queue;
	const struct tycho_packet_draw *packet =
		(void *)((char *)queue->packets.cpu +
			 queue->jobs_posted % RIG_RING_ENTRIES * RIG_JOB_BYTES);

	assert_int_equal(
		rig_start_draw(studio->rig, &studio->staged.draws[0].call), 0);
	return (void *)((char *)queue->draws.cpu +
			(packet->address - queue->draws.address));
}

static struct tycho_fault
expect_fault(struct studio *studio, enum tycho_fault_kind kind, uint32_t detail)
{
	struct tycho_fault fault = {};

	assert_int_equal(rig_wait(studio->rig, &studio->rig->queue, &fault),
			 -EFAULT);
	assert_int_equal(fault.kind, kind);
	assert_int_equal(fault.detail, detail);
	return fault;
}

static void expect_unmapped(struct studio *studio, enum tycho_requester by,
			    enum tycho_access access, uint64_t from,
			    uint64_t bytes)
{
	struct tycho_fault fault =
		expect_fault(studio, TYCHO_FAULT_UNMAPPED, by);

	assert_int_equal(fault.access, access);
	assert_in_range(fault.address, from, from + bytes - 1);
}

static struct picture prepare(struct studio *studio)
{
	studio_begin_busy(studio)->counts.vertices = 300;
	studio_draw(studio);
	return studio_picture(studio);
}

static void assert_still_draws(struct studio *studio, struct picture *expected)
{
	studio_draw(studio);
	assert_true(studio_shows(studio, expected));
	picture_release(expected);
}

static void indices_and_vertices_outside_memory_fault(void **state)
{
	struct studio *studio = *state;
	struct picture picture = prepare(studio);
	struct rig_buffer *inputs = studio->staged.draws[0].inputs;
	uint16_t *indices = inputs[SCENE_INDICES].cpu;

	post(studio)->index_address = UNMAPPED;
	expect_unmapped(studio, TYCHO_REQUESTER_INDEX, TYCHO_ACCESS_READ,
			UNMAPPED, 1);
	/* Off the end of the buffer's two pages. */
	post(studio)->counts.vertices = UINT32_MAX;
	expect_unmapped(studio, TYCHO_REQUESTER_INDEX, TYCHO_ACCESS_READ,
			inputs[SCENE_INDICES].address + 2 * TYCHO_PAGE_BYTES,
			1);
	post(studio)->counts_address = UNMAPPED;
	expect_unmapped(studio, TYCHO_REQUESTER_PROGRAM, TYCHO_ACCESS_READ,
			UNMAPPED, 1);

	indices[100] = UINT16_MAX;
	post(studio);
	expect_unmapped(studio, TYCHO_REQUESTER_PROGRAM, TYCHO_ACCESS_READ,
			inputs[SCENE_VERTICES].address +
				UINT16_MAX * sizeof(struct scene_vertex),
			sizeof(struct scene_vertex));
	assert_still_draws(studio, &picture);
}

static void textures_outside_memory_fault(void **state)
{
	struct studio *studio = *state;
	struct picture picture = prepare(studio);
	struct staged_draw *draw = &studio->staged.draws[0];
	struct tycho_texture *texture = draw->descriptor.cpu;

	texture->address = UNMAPPED;
	post(studio);
	expect_unmapped(studio, TYCHO_REQUESTER_TEXTURE, TYCHO_ACCESS_READ,
			UNMAPPED,
			studio->scene.draws[0].inputs[SCENE_TEXELS].bytes);
	draw->arguments.texture = 2 * UNMAPPED;
	post(studio);
	expect_unmapped(studio, TYCHO_REQUESTER_TEXTURE, TYCHO_ACCESS_READ,
			2 * UNMAPPED, 1);
	assert_still_draws(studio, &picture);
}

static void post_clear(struct studio *studio, struct tycho_clear clear)
{
	struct tycho_packet_clear packet = {
		{ TYCHO_PACKET_CLEAR, sizeof(packet) }, clear
	};

	rig_submit(studio->rig, &studio->rig->queue, &packet, sizeof(packet));
}

static void surfaces_outside_memory_or_read_only_fault(void **state)
{
	struct studio *studio = *state;
	struct picture picture = prepare(studio);
	struct tycho_surface *surfaces = studio->staged.surfaces;
	uint64_t bytes = surfaces[0].pitch * studio->scene.height;
	uint64_t read_only =
		rig_map(studio->rig, &studio->rig->space, bytes, TYCHO_PTE_READ)
			.address;
	struct tycho_clear clear = { surfaces[0], { 0, 0, 8, 8 } };

	post(studio)->pipeline.targets[0].surface.address = UNMAPPED;
	expect_unmapped(studio, TYCHO_REQUESTER_TARGET, TYCHO_ACCESS_READ,
			UNMAPPED, bytes);
	post(studio)->pipeline.depth.address = UNMAPPED;
	expect_unmapped(studio, TYCHO_REQUESTER_DEPTH, TYCHO_ACCESS_READ,
			UNMAPPED, bytes);
	post(studio)->pipeline.targets[0].surface.address = read_only;
	expect_fault(studio, TYCHO_FAULT_PROTECTION, TYCHO_REQUESTER_TARGET);
	studio->staged.draws[0].pipeline.depth_compare = TYCHO_COMPARE_GREATER;
	post(studio)->pipeline.depth.address = read_only;
	expect_fault(studio, TYCHO_FAULT_PROTECTION, TYCHO_REQUESTER_DEPTH);

	clear.surface.address = UNMAPPED;
	post_clear(studio, clear);
	expect_unmapped(studio, TYCHO_REQUESTER_TARGET, TYCHO_ACCESS_WRITE,
			UNMAPPED, 1);
	clear.surface.address = read_only;
	post_clear(studio, clear);
	expect_fault(studio, TYCHO_FAULT_PROTECTION, TYCHO_REQUESTER_TARGET);
	assert_still_draws(studio, &picture);
}

static void stencils_and_counters_outside_memory_fault(void **state)
{
	struct studio *studio = *state;
	struct tycho_pipeline *pipeline = &studio->staged.draws[0].pipeline;

	studio_begin_busier(studio);
	studio_stage(studio);
	post(studio)->pipeline.stencil.address = UNMAPPED;
	expect_unmapped(studio, TYCHO_REQUESTER_STENCIL, TYCHO_ACCESS_READ,
			UNMAPPED,
			pipeline->layer_pitches[TYCHO_LAYER_PITCH_STENCIL]);
	post(studio)->pipeline.occlusion_address = UNMAPPED;
	expect_unmapped(studio, TYCHO_REQUESTER_OCCLUSION, TYCHO_ACCESS_ATOMIC,
			UNMAPPED, 1);
}

struct wrong_word {
	size_t offset, bytes;
	uint32_t value, field, part;
};

#define WRONG(type, member, value, field, part)                              \
	{ offsetof(struct type, member), sizeof(((struct type *)0)->member), \
	  value, TYCHO_STATE_##field, TYCHO_PART_##part }
#define IN_DRAW(...) WRONG(tycho_draw, __VA_ARGS__)

static void spoil(void *state, const struct wrong_word *wrong)
{
	memcpy((char *)state + wrong->offset, &wrong->value,
	       wrong->bytes < sizeof(wrong->value) ? wrong->bytes :
						     sizeof(wrong->value));
}

static void expect_refusal(struct studio *studio,
			   const struct wrong_word *wrong)
{
	expect_fault(studio, TYCHO_FAULT_STATE,
		     wrong->part << TYCHO_STATE_PART_SHIFT | wrong->field);
}

static void an_impossible_draw_faults_with_its_field(void **state)
{
	static const struct wrong_word wrongs[] = {
		IN_DRAW(pipeline.width, 0, WIDTH, DRAW),
		IN_DRAW(pipeline.height, 8193, HEIGHT, DRAW),
		IN_DRAW(pipeline.flags, 1U << 31, FLAGS, DRAW),
		IN_DRAW(pipeline.depth_compare, 8, DEPTH_COMPARE, DRAW),
		IN_DRAW(pipeline.viewport.x, NAN_BITS, VIEWPORT, DRAW),
		IN_DRAW(pipeline.viewport.height, 0, VIEWPORT, DRAW),
		IN_DRAW(pipeline.scissor.x, UINT32_MAX, SCISSOR, DRAW),
		IN_DRAW(pipeline.topology, 10, TOPOLOGY, DRAW),
		IN_DRAW(pipeline.vertex_varyings, 33, VERTEX_VARYINGS, DRAW),
		IN_DRAW(pipeline.geometry_topology, 0, GEOMETRY_TOPOLOGY, DRAW),
		IN_DRAW(pipeline.geometry_vertices, 26, GEOMETRY_VERTICES,
			DRAW),
		IN_DRAW(pipeline.geometry_varyings, 33, GEOMETRY_VARYINGS,
			DRAW),
		IN_DRAW(pipeline.point_size, NAN_BITS, POINT_SIZE, DRAW),
		IN_DRAW(pipeline.reserved[0], 1, RESERVED, DRAW),
		IN_DRAW(pipeline.targets[0].surface.format, 4, FORMAT, TARGET),
		IN_DRAW(pipeline.targets[0].surface.address, 4, ADDRESS,
			TARGET),
		IN_DRAW(pipeline.targets[0].surface.pitch, 16, PITCH, TARGET),
		IN_DRAW(pipeline.targets[0].color.operation, 6, BLEND_OPERATION,
			TARGET),
		IN_DRAW(pipeline.targets[0].color.source_factor, 15,
			SOURCE_FACTOR, TARGET),
		IN_DRAW(pipeline.targets[0].alpha.target_factor, 15,
			TARGET_FACTOR, TARGET),
		IN_DRAW(pipeline.targets[2].surface.format, 1, FORMAT,
			TARGET + 2),
		IN_DRAW(pipeline.depth.format, 1, FORMAT, DEPTH),
		IN_DRAW(shaders[0].code_bytes, 0, SHADER, SHADER),
		IN_DRAW(shaders[1].param_bytes, 1 << 20, SHADER, SHADER + 1),
		IN_DRAW(shaders[2].registers, 1000, SHADER, SHADER + 2),
		IN_DRAW(pipeline.geometry_invocations, 2, GEOMETRY_INVOCATIONS,
			DRAW),
		IN_DRAW(pipeline.topology, TYCHO_TOPOLOGY_LINES_ADJACENT,
			GEOMETRY_LANES, DRAW),
		IN_DRAW(index_bytes, 3, INDEX_BYTES, DRAW),
		IN_DRAW(index_address, 1, INDEX_ADDRESS, DRAW),
	};
	struct studio *studio = *state;
	struct picture picture = prepare(studio);

	for (size_t i = 0; i < COUNT(wrongs); i++) {
		spoil(post(studio), &wrongs[i]);
		expect_refusal(studio, &wrongs[i]);
		assert_true(studio_shows(studio, &picture));
	}
	assert_still_draws(studio, &picture);
}

static void impossible_options_fault_with_their_field(void **state)
{
	static const struct wrong_word wrongs[] = {
		IN_DRAW(pipeline.vertex_varyings, 145, VERTEX_VARYINGS, DRAW),
		IN_DRAW(pipeline.geometry_varyings, 145, GEOMETRY_VARYINGS,
			DRAW),
		IN_DRAW(pipeline.geometry_vertices, 257, GEOMETRY_VERTICES,
			DRAW),
		IN_DRAW(pipeline.geometry_lanes, 3, GEOMETRY_LANES, DRAW),
		IN_DRAW(pipeline.geometry_lanes, 16, GEOMETRY_LANES, DRAW),
		IN_DRAW(pipeline.geometry_lanes, 64, GEOMETRY_LANES, DRAW),
		IN_DRAW(pipeline.geometry_invocations, 33, GEOMETRY_INVOCATIONS,
			DRAW),
		IN_DRAW(pipeline.line_width, NAN_BITS, LINE_WIDTH, DRAW),
		IN_DRAW(pipeline.depth_bias.slope, NAN_BITS, DEPTH_BIAS, DRAW),
		IN_DRAW(pipeline.depth_bias.constant, NAN_BITS, DEPTH_BIAS,
			DRAW),
		IN_DRAW(pipeline.occlusion_address, 4, OCCLUSION_ADDRESS, DRAW),
		IN_DRAW(pipeline.stencil_faces[0].compare, 8, STENCIL_FACES,
			DRAW),
		IN_DRAW(pipeline.stencil_faces[0].fail, 8, STENCIL_FACES, DRAW),
		IN_DRAW(pipeline.stencil_faces[1].depth_fail, 8, STENCIL_FACES,
			DRAW),
		IN_DRAW(pipeline.stencil_faces[1].pass, 8, STENCIL_FACES, DRAW),
		IN_DRAW(pipeline.stencil_faces[1].pad, 1, STENCIL_FACES, DRAW),
		IN_DRAW(pipeline.interpolation.linear, 7, INTERPOLATION, DRAW),
		IN_DRAW(pipeline.special.point_size, 7, SPECIAL, DRAW),
		IN_DRAW(pipeline.special.point_coordinate, 6, SPECIAL, DRAW),
		IN_DRAW(pipeline.special.layer, 7, SPECIAL, DRAW),
		IN_DRAW(pipeline.special.primitive_id, 1, SPECIAL, DRAW),
		IN_DRAW(pipeline.special.cull_distances, 7, SPECIAL, DRAW),
		IN_DRAW(pipeline.special.pad, 1, SPECIAL, DRAW),
		IN_DRAW(pipeline.layers, 2049, LAYERS, DRAW),
		IN_DRAW(pipeline.samples, 2, SAMPLES, DRAW),
		IN_DRAW(pipeline.logic_operation, 16, LOGIC_OPERATION, DRAW),
		IN_DRAW(pipeline.polygon_mode, 3, POLYGON_MODE, DRAW),
		IN_DRAW(pipeline.raster_flags, 0x20, RASTER_FLAGS, DRAW),
		IN_DRAW(pipeline.output_flags, 0x40, OUTPUT_FLAGS, DRAW),
		IN_DRAW(pipeline.targets[0].surface.format,
			FORMAT(BC1_RGB, UNORM), FORMAT, TARGET),
		IN_DRAW(pipeline.targets[0].surface.format, FORMAT(32, UNORM),
			FORMAT, TARGET),
		IN_DRAW(pipeline.targets[0].surface.pitch, 16 * 96, PITCH,
			TARGET),
		IN_DRAW(pipeline.layer_pitches[0], 0x1000008, LAYER_PITCH,
			TARGET),
		IN_DRAW(pipeline.layer_pitches[4], 0, LAYER_PITCH, DEPTH),
		IN_DRAW(pipeline.depth.format, FORMAT(16, FLOAT), FORMAT,
			DEPTH),
		IN_DRAW(pipeline.stencil.format, FORMAT(8, UNORM), FORMAT,
			STENCIL),
		IN_DRAW(pipeline.stencil.pitch, 4 * 96 - 1, PITCH, STENCIL),
	};
	struct studio *studio = *state;

	studio_begin_busier(studio);
	studio_draw(studio);
	for (size_t i = 0; i < COUNT(wrongs); i++) {
		spoil(post(studio), &wrongs[i]);
		expect_refusal(studio, &wrongs[i]);
	}
}

static void an_impossible_clear_or_texture_faults_with_its_field(void **state)
{
	static const struct wrong_word clears[] = {
		WRONG(tycho_clear, area.y, UINT32_MAX, AREA, CLEAR),
		WRONG(tycho_clear, area.x, 4 * 8192, AREA, CLEAR),
		WRONG(tycho_clear, surface.format, FORMAT(BC2, UNORM), FORMAT,
		      CLEAR),
		WRONG(tycho_clear, area.width, 1000, PITCH, CLEAR),
		WRONG(tycho_clear, surface.format, 0, FORMAT, CLEAR),
		WRONG(tycho_clear, surface.address, 8, ADDRESS, CLEAR),
	};
	static const struct wrong_word textures[] = {
		WRONG(tycho_texture, address, 2, ADDRESS, TEXTURE),
		WRONG(tycho_texture, width, 0, WIDTH, TEXTURE),
		WRONG(tycho_texture, height, 8193, HEIGHT, TEXTURE),
		WRONG(tycho_texture, levels, 9, LEVELS, TEXTURE),
		WRONG(tycho_texture, format, 0, FORMAT, TEXTURE),
		WRONG(tycho_texture, format, FORMAT(8, UNORM), FORMAT, TEXTURE),
		WRONG(tycho_texture, flags, 32, FLAGS, TEXTURE),
	};
	struct studio *studio = *state;
	struct picture picture = prepare(studio);

	for (size_t i = 0; i < COUNT(clears); i++) {
		struct tycho_clear clear = { studio->staged.surfaces[0],
					     { 0, 0, 8, 8 } };

		spoil(&clear, &clears[i]);
		post_clear(studio, clear);
		expect_refusal(studio, &clears[i]);
	}
	for (size_t i = 0; i < COUNT(textures); i++) {
		studio_stage(studio);
		spoil(studio->staged.draws[0].descriptor.cpu, &textures[i]);
		post(studio);
		expect_refusal(studio, &textures[i]);
	}
	assert_still_draws(studio, &picture);
}

/* Mostly small or near a limit, since random bits are refused at once. */
static void change_a_word(struct studio *studio, void *state, size_t bytes)
{
	uint32_t index = studio_below(studio, bytes / sizeof(uint32_t));
	uint32_t *word = (uint32_t *)state + index;
	float number = scene_random(&studio->scene, -1, 1);

	number = ldexpf(number, studio_below(studio, 16));
	switch (studio_below(studio, 5)) {
	case 0:
		*word ^= 1U << studio_below(studio, 32);
		break;
	case 1:
		*word = (1U << studio_below(studio, 14)) -
			studio_below(studio, 3);
		break;
	case 2:
		memcpy(word, &number, sizeof(*word));
		break;
	default:
		*word = studio_below(studio, 1 + studio_below(studio, 33));
	}
}

static void change_draw(struct studio *studio, struct tycho_draw *draw)
{
	size_t first = offsetof(struct tycho_draw, pipeline.depth);
	size_t last = offsetof(struct tycho_draw, pipeline.reserved);

	change_a_word(studio, draw, sizeof(*draw));
	for (uint32_t left = studio_below(studio, 6); left; left--) {
		struct tycho_draw before = *draw;

		change_a_word(studio, (char *)draw + first, last - first);
		if (tycho_draw_check(rig_limits(studio->rig), draw))
			*draw = before;
	}
}

static void random_state_harms_only_its_own_draw(void **state)
{
	struct studio *studio = *state;
	uint32_t kinds_seen = 0;
	struct picture picture;
	struct rig *rig;

	studio_change_chip(studio, "sms=2");
	rig = studio->rig;
	picture = prepare(studio);
	for (int trial = 0; trial < 3000; trial++) {
		struct tycho_texture *texture, intact;

		if (trial == 1500) {
			assert_still_draws(studio, &picture);
			studio_begin_busier(studio);
			studio_draw(studio);
			picture = studio_picture(studio);
		}
		texture = studio->staged.draws[0].descriptor.cpu;
		intact = *texture;
		if (trial % 8 == 0)
			change_a_word(studio, texture, sizeof(*texture));
		change_draw(studio, post(studio));
		rig_run_for(rig, 12000);
		assert_int_equal(rig->control->core.state, TYCHO_CORE_RUNNING);
		kinds_seen |= 1 << rig->control->slots[0].fault.kind;
		rig_renew_queue(rig, &rig->queue);
		*texture = intact;
	}
	assert_true(kinds_seen & 1 << TYCHO_FAULT_NONE);
	assert_true(kinds_seen & 1 << TYCHO_FAULT_STATE);
	assert_true(kinds_seen & 1 << TYCHO_FAULT_UNMAPPED);
	assert_true(kinds_seen & 1 << TYCHO_FAULT_OUT_OF_RANGE);
	assert_still_draws(studio, &picture);
}

int main(void)
{
	const struct CMUnitTest bad_state[] = {
		STUDIO_TEST(indices_and_vertices_outside_memory_fault),
		STUDIO_TEST(textures_outside_memory_fault),
		STUDIO_TEST(surfaces_outside_memory_or_read_only_fault),
		STUDIO_TEST(stencils_and_counters_outside_memory_fault),
		STUDIO_TEST(an_impossible_draw_faults_with_its_field),
		STUDIO_TEST(impossible_options_fault_with_their_field),
		STUDIO_TEST(
			an_impossible_clear_or_texture_faults_with_its_field),
		STUDIO_TEST(random_state_harms_only_its_own_draw),
	};

	return cmocka_run_group_tests(bad_state, NULL, NULL) != 0;
}
