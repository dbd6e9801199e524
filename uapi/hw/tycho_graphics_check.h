/* SPDX-License-Identifier: MIT */
/* Which graphics state the device accepts. Each check names the wrong field. */
#ifndef TYCHO_GRAPHICS_CHECK_H
#define TYCHO_GRAPHICS_CHECK_H

#include "tycho_graphics.h"
#include "tycho_occupancy.h"
#include "tycho_shader_io.h"

/* Numbered from 1, and only ever added to. */
#define TYCHO_STATE_FIELDS(X)                     \
	X(WIDTH, "width")                         \
	X(HEIGHT, "height")                       \
	X(FLAGS, "flags")                         \
	X(FORMAT, "format")                       \
	X(ADDRESS, "address")                     \
	X(PITCH, "pitch")                         \
	X(BLEND_OPERATION, "operation")           \
	X(SOURCE_FACTOR, "source_factor")         \
	X(TARGET_FACTOR, "target_factor")         \
	X(DEPTH_COMPARE, "depth_compare")         \
	X(VIEWPORT, "viewport")                   \
	X(SCISSOR, "scissor")                     \
	X(TOPOLOGY, "topology")                   \
	X(VERTEX_VARYINGS, "vertex_varyings")     \
	X(GEOMETRY_TOPOLOGY, "geometry_topology") \
	X(GEOMETRY_VERTICES, "geometry_vertices") \
	X(GEOMETRY_VARYINGS, "geometry_varyings") \
	X(POINT_SIZE, "point_size")               \
	X(RESERVED, "reserved")                   \
	X(SHADER, "shader")                       \
	X(INDEX_BYTES, "index_bytes")             \
	X(INDEX_ADDRESS, "index_address")         \
	X(AREA, "area")                           \
	X(LEVELS, "levels")                       \
	X(DEPTH, "depth")                         \
	X(LAYERS, "layers")                       \
	X(LAYER_PITCH, "layer_pitch")             \
	X(SHAPE, "shape")                         \
	X(SAMPLES, "samples")                     \
	X(SWIZZLE, "swizzle")                     \
	X(SIZE, "size")                           \
	X(ADDRESS_MODES, "address_modes")         \
	X(COMPARE, "compare")

enum tycho_state_field {
	TYCHO_STATE_OK,
#define TYCHO_STATE_ENUMERATOR(name, text) TYCHO_STATE_##name,
	TYCHO_STATE_FIELDS(TYCHO_STATE_ENUMERATOR)
#undef TYCHO_STATE_ENUMERATOR
};

/* Whose field it is. */
enum tycho_state_part {
	TYCHO_PART_DRAW,
	TYCHO_PART_TARGET, /* and the next three */
	TYCHO_PART_DEPTH = TYCHO_PART_TARGET + TYCHO_MAX_TARGETS,
	TYCHO_PART_SHADER, /* and the next two */
	TYCHO_PART_CLEAR = TYCHO_PART_SHADER + TYCHO_DRAW_STAGES,
	TYCHO_PART_TEXTURE,
	TYCHO_PART_VIEW,
	TYCHO_PART_SAMPLER,
};

/* A check gives 0, or the field in the low byte and its part in the next. */
#define TYCHO_STATE_PART_SHIFT 8

static inline __u32 tycho_in_part(__u32 part, __u32 field)
{
	return field ? part << TYCHO_STATE_PART_SHIFT | field : 0;
}

static inline __u32 tycho_surface_check(const struct tycho_surface *surface,
					__u32 width)
{
	__u32 bytes = tycho_pixel_bytes(surface->format);

	if (!surface->format || surface->format > TYCHO_PIXEL_R32F)
		return TYCHO_STATE_FORMAT;
	if (surface->address % bytes)
		return TYCHO_STATE_ADDRESS;
	if (surface->pitch % bytes || surface->pitch / bytes < width)
		return TYCHO_STATE_PITCH;
	return 0;
}

static inline __u32 tycho_blend_check(const struct tycho_blend *blend)
{
	if (blend->operation > TYCHO_BLEND_MAX)
		return TYCHO_STATE_BLEND_OPERATION;
	if (blend->source_factor > TYCHO_BLEND_ONE_MINUS_TARGET_ALPHA)
		return TYCHO_STATE_SOURCE_FACTOR;
	if (blend->target_factor > TYCHO_BLEND_ONE_MINUS_TARGET_ALPHA)
		return TYCHO_STATE_TARGET_FACTOR;
	return 0;
}

static inline __u32 tycho_target_count(const struct tycho_pipeline *pipeline)
{
	__u32 count = 0;

	while (count < TYCHO_MAX_TARGETS &&
	       pipeline->targets[count].surface.format)
		count++;
	return count;
}

static inline __u32 tycho_surfaces_check(const struct tycho_pipeline *pipeline)
{
	__u32 i, field;

	for (i = 0; i < TYCHO_MAX_TARGETS; i++) {
		const struct tycho_target *target = &pipeline->targets[i];

		if (!target->surface.format)
			continue;
		field = i < tycho_target_count(pipeline) ?
				tycho_surface_check(&target->surface,
						    pipeline->width) :
				(__u32)TYCHO_STATE_FORMAT;
		field = field ? field : tycho_blend_check(&target->color);
		field = field ? field : tycho_blend_check(&target->alpha);
		if (field)
			return tycho_in_part(TYCHO_PART_TARGET + i, field);
	}
	if (!pipeline->depth.format)
		return 0;
	if (pipeline->depth.format != TYCHO_PIXEL_R32F)
		return tycho_in_part(TYCHO_PART_DEPTH, TYCHO_STATE_FORMAT);
	return tycho_in_part(TYCHO_PART_DEPTH,
			     tycho_surface_check(&pipeline->depth,
						 pipeline->width));
}

/* False for NaN. */
static inline int tycho_within(float value, float least, float most)
{
	return value >= least && value <= most;
}

static inline int tycho_viewport_valid(const struct tycho_viewport *viewport)
{
	const float most = 2 * TYCHO_MAX_SURFACE_SIZE;

	return tycho_within(viewport->x, -most, most) &&
	       tycho_within(viewport->y, -most, most) &&
	       tycho_within(viewport->width, -most, most) &&
	       tycho_within(viewport->height, -most, most) &&
	       viewport->width != 0 && viewport->height != 0 &&
	       tycho_within(viewport->near_depth, 0, 1) &&
	       tycho_within(viewport->far_depth, 0, 1);
}

static inline int tycho_rectangle_valid(const struct tycho_rectangle *area)
{
	return (__u64)area->x + area->width <= TYCHO_MAX_SURFACE_SIZE &&
	       (__u64)area->y + area->height <= TYCHO_MAX_SURFACE_SIZE;
}

static inline __u32 tycho_pipeline_check(const struct tycho_pipeline *pipeline)
{
	__u32 i;

	if (pipeline->width - 1 >= TYCHO_MAX_SURFACE_SIZE)
		return TYCHO_STATE_WIDTH;
	if (pipeline->height - 1 >= TYCHO_MAX_SURFACE_SIZE)
		return TYCHO_STATE_HEIGHT;
	if (pipeline->flags & ~TYCHO_PIPELINE_FLAGS)
		return TYCHO_STATE_FLAGS;
	if (pipeline->depth_compare >= TYCHO_COMPARE_UNORDERED)
		return TYCHO_STATE_DEPTH_COMPARE;
	if (!tycho_viewport_valid(&pipeline->viewport))
		return TYCHO_STATE_VIEWPORT;
	if (!tycho_rectangle_valid(&pipeline->scissor))
		return TYCHO_STATE_SCISSOR;
	if (pipeline->topology > TYCHO_TOPOLOGY_POINTS)
		return TYCHO_STATE_TOPOLOGY;
	if (pipeline->vertex_varyings > TYCHO_MAX_VARYINGS)
		return TYCHO_STATE_VERTEX_VARYINGS;
	if (!tycho_within(pipeline->point_size, 0, TYCHO_MAX_POINT_SIZE))
		return TYCHO_STATE_POINT_SIZE;
	for (i = 0; i < sizeof(pipeline->reserved) / sizeof(__u32); i++)
		if (pipeline->reserved[i])
			return TYCHO_STATE_RESERVED;
	return tycho_surfaces_check(pipeline);
}

static inline __u32 tycho_geometry_check(const struct tycho_pipeline *pipeline)
{
	__u32 words = TYCHO_IO_POSITION_WORDS + pipeline->geometry_varyings;

	if (pipeline->geometry_topology != TYCHO_TOPOLOGY_TRIANGLE_STRIP &&
	    pipeline->geometry_topology != TYCHO_TOPOLOGY_LINE_STRIP &&
	    pipeline->geometry_topology != TYCHO_TOPOLOGY_POINTS)
		return TYCHO_STATE_GEOMETRY_TOPOLOGY;
	if (pipeline->geometry_varyings > TYCHO_MAX_VARYINGS)
		return TYCHO_STATE_GEOMETRY_VARYINGS;
	if (pipeline->geometry_vertices - 1 >= TYCHO_MAX_EMITTED_VERTICES ||
	    pipeline->geometry_vertices * words > TYCHO_MAX_EMITTED_WORDS)
		return TYCHO_STATE_GEOMETRY_VERTICES;
	return 0;
}

static inline int tycho_draw_has_stage(const struct tycho_draw *draw,
				       __u32 stage)
{
	return stage != TYCHO_STAGE_GEOMETRY ||
	       draw->shaders[stage - TYCHO_STAGE_VERTEX].code_bytes;
}

/* A shader's launch with the ignored fields set as for one warp. */
static inline struct tycho_launch
tycho_shader_launch(struct tycho_launch shader)
{
	int axis;

	for (axis = 0; axis < 3; axis++) {
		shader.grid[axis] = 1;
		shader.block[axis] = axis ? 1 : TYCHO_WARP_LANES;
	}
	shader.shared_bytes = 0;
	return shader;
}

static inline __u32 tycho_draw_check(const struct tycho_limits *chip,
				     const struct tycho_draw *draw)
{
	__u32 i, error = tycho_pipeline_check(&draw->pipeline);

	if (!error && tycho_draw_has_stage(draw, TYCHO_STAGE_GEOMETRY))
		error = tycho_geometry_check(&draw->pipeline);
	for (i = 0; i < TYCHO_DRAW_STAGES && !error; i++) {
		struct tycho_launch launch =
			tycho_shader_launch(draw->shaders[i]);

		if (tycho_draw_has_stage(draw, TYCHO_STAGE_VERTEX + i) &&
		    (launch.counters_address || launch.counted_instructions ||
		     tycho_launch_check(chip, &launch)))
			error = tycho_in_part(TYCHO_PART_SHADER + i,
					      TYCHO_STATE_SHADER);
	}
	if (error || !draw->index_bytes)
		return error;
	if (draw->index_bytes != 2 && draw->index_bytes != 4)
		return TYCHO_STATE_INDEX_BYTES;
	return draw->index_address % draw->index_bytes ?
		       TYCHO_STATE_INDEX_ADDRESS :
		       TYCHO_STATE_OK;
}

static inline __u32 tycho_clear_check(const struct tycho_clear *clear)
{
	if (!tycho_rectangle_valid(&clear->area))
		return tycho_in_part(TYCHO_PART_CLEAR, TYCHO_STATE_AREA);
	return tycho_in_part(
		TYCHO_PART_CLEAR,
		tycho_surface_check(&clear->surface,
				    clear->area.x + clear->area.width));
}

static inline __u32 tycho_texture_check(const struct tycho_texture *texture)
{
	struct tycho_surface texels = { texture->address, 0, texture->format };
	__u32 field = tycho_surface_check(&texels, 0);

	if (texture->width - 1 >= TYCHO_MAX_SURFACE_SIZE)
		field = TYCHO_STATE_WIDTH;
	else if (texture->height - 1 >= TYCHO_MAX_SURFACE_SIZE)
		field = TYCHO_STATE_HEIGHT;
	else if (texture->levels - 1 >= 32 ||
		 !((texture->width | texture->height) >> (texture->levels - 1)))
		field = TYCHO_STATE_LEVELS;
	else if (texture->flags & ~TYCHO_TEXTURE_FLAGS)
		field = TYCHO_STATE_FLAGS;
	else if (texture->pad)
		field = TYCHO_STATE_RESERVED;
	return tycho_in_part(TYCHO_PART_TEXTURE, field);
}

#endif
