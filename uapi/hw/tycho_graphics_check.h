/* SPDX-License-Identifier: MIT */
/* Which graphics state the device accepts. Each check names the wrong field. */
#ifndef TYCHO_GRAPHICS_CHECK_H
#define TYCHO_GRAPHICS_CHECK_H

#include "tycho_batch_layout.h"

/* Numbered from 1, and only ever added to. */
#define TYCHO_STATE_FIELDS(X)                           \
	X(WIDTH, "width")                               \
	X(HEIGHT, "height")                             \
	X(FLAGS, "flags")                               \
	X(FORMAT, "format")                             \
	X(ADDRESS, "address")                           \
	X(PITCH, "pitch")                               \
	X(BLEND_OPERATION, "operation")                 \
	X(SOURCE_FACTOR, "source_factor")               \
	X(TARGET_FACTOR, "target_factor")               \
	X(DEPTH_COMPARE, "depth_compare")               \
	X(VIEWPORT, "viewport")                         \
	X(SCISSOR, "scissor")                           \
	X(TOPOLOGY, "topology")                         \
	X(VERTEX_VARYINGS, "vertex_varyings")           \
	X(GEOMETRY_TOPOLOGY, "geometry_topology")       \
	X(GEOMETRY_VERTICES, "geometry_vertices")       \
	X(GEOMETRY_VARYINGS, "geometry_varyings")       \
	X(POINT_SIZE, "point_size")                     \
	X(RESERVED, "reserved")                         \
	X(SHADER, "shader")                             \
	X(INDEX_BYTES, "index_bytes")                   \
	X(INDEX_ADDRESS, "index_address")               \
	X(AREA, "area")                                 \
	X(LEVELS, "levels")                             \
	X(DEPTH, "depth")                               \
	X(LAYERS, "layers")                             \
	X(LAYER_PITCH, "layer_pitch")                   \
	X(SHAPE, "shape")                               \
	X(SAMPLES, "samples")                           \
	X(SWIZZLE, "swizzle")                           \
	X(SIZE, "size")                                 \
	X(ADDRESS_MODES, "address_modes")               \
	X(COMPARE, "compare")                           \
	X(LINE_WIDTH, "line_width")                     \
	X(OCCLUSION_ADDRESS, "occlusion_address")       \
	X(STENCIL_FACES, "stencil_faces")               \
	X(DEPTH_BIAS, "depth_bias")                     \
	X(INTERPOLATION, "interpolation")               \
	X(SPECIAL, "special")                           \
	X(LOGIC_OPERATION, "logic_operation")           \
	X(POLYGON_MODE, "polygon_mode")                 \
	X(GEOMETRY_LANES, "geometry_lanes")             \
	X(GEOMETRY_INVOCATIONS, "geometry_invocations") \
	X(RASTER_FLAGS, "raster_flags")                 \
	X(OUTPUT_FLAGS, "output_flags")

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
	TYCHO_PART_STENCIL,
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

	if (!bytes || (surface->format - 1 >= TYCHO_PIXEL_R32F &&
		       !tycho_format_is_drawable(surface->format)))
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
	if (blend->source_factor > TYCHO_BLEND_SOURCE_ALPHA_SATURATE)
		return TYCHO_STATE_SOURCE_FACTOR;
	if (blend->target_factor > TYCHO_BLEND_SOURCE_ALPHA_SATURATE)
		return TYCHO_STATE_TARGET_FACTOR;
	return 0;
}

/* One of a pipeline's surfaces, by its index in layer_pitches. */
static inline __u32 tycho_layers_check(const struct tycho_pipeline *pipeline,
				       const struct tycho_surface *surface,
				       __u32 index)
{
	__u32 columns = pipeline->width *
			(pipeline->samples > 1 ? pipeline->samples : 1);
	__u32 field = tycho_surface_check(surface, columns);
	__u32 bytes = tycho_pixel_bytes(surface->format);
	__u32 pitch = pipeline->layer_pitches[index];

	if (field)
		return field;
	if (pitch % bytes ||
	    (pipeline->layers > 1 &&
	     pitch < (__u64)surface->pitch * (pipeline->height - 1) +
			     (__u64)columns * bytes))
		return TYCHO_STATE_LAYER_PITCH;
	return 0;
}

static inline __u32 tycho_depth_check(const struct tycho_pipeline *pipeline)
{
	switch (pipeline->depth.format) {
	case TYCHO_PIXEL_NONE:
		return 0;
	case TYCHO_PIXEL_R32F:
	case TYCHO_FORMAT(TYCHO_LAYOUT_32, TYCHO_CHANNEL_FLOAT):
	case TYCHO_FORMAT(TYCHO_LAYOUT_24, TYCHO_CHANNEL_UNORM):
	case TYCHO_FORMAT(TYCHO_LAYOUT_16, TYCHO_CHANNEL_UNORM):
		return tycho_layers_check(pipeline, &pipeline->depth,
					  TYCHO_LAYER_PITCH_DEPTH);
	default:
		return TYCHO_STATE_FORMAT;
	}
}

static inline __u32 tycho_stencil_check(const struct tycho_pipeline *pipeline)
{
	switch (pipeline->stencil.format) {
	case TYCHO_PIXEL_NONE:
		return 0;
	case TYCHO_FORMAT(TYCHO_LAYOUT_8, TYCHO_CHANNEL_UNSIGNED):
		return tycho_layers_check(pipeline, &pipeline->stencil,
					  TYCHO_LAYER_PITCH_STENCIL);
	default:
		return TYCHO_STATE_FORMAT;
	}
}

static inline __u32 tycho_surfaces_check(const struct tycho_pipeline *pipeline)
{
	__u32 i, field;

	for (i = 0; i < TYCHO_MAX_TARGETS; i++) {
		const struct tycho_target *target = &pipeline->targets[i];

		if (!target->surface.format)
			continue;
		field = i < tycho_target_count(pipeline) ?
				tycho_layers_check(pipeline, &target->surface,
						   i) :
				(__u32)TYCHO_STATE_FORMAT;
		field = field ? field : tycho_blend_check(&target->color);
		field = field ? field : tycho_blend_check(&target->alpha);
		if (field)
			return tycho_in_part(TYCHO_PART_TARGET + i, field);
	}
	field = tycho_depth_check(pipeline);
	if (field)
		return tycho_in_part(TYCHO_PART_DEPTH, field);
	return tycho_in_part(TYCHO_PART_STENCIL, tycho_stencil_check(pipeline));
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

static inline int tycho_stencil_face_valid(const struct tycho_stencil *face)
{
	return face->compare < TYCHO_COMPARE_UNORDERED && !face->pad &&
	       face->fail <= TYCHO_STENCIL_DECREMENT_WRAP &&
	       face->depth_fail <= TYCHO_STENCIL_DECREMENT_WRAP &&
	       face->pass <= TYCHO_STENCIL_DECREMENT_WRAP;
}

static inline __u32 tycho_raster_check(const struct tycho_pipeline *pipeline)
{
	if (!tycho_viewport_valid(&pipeline->viewport))
		return TYCHO_STATE_VIEWPORT;
	if (!tycho_rectangle_valid(&pipeline->scissor))
		return TYCHO_STATE_SCISSOR;
	if (!tycho_within(pipeline->point_size, 0, TYCHO_MAX_POINT_SIZE))
		return TYCHO_STATE_POINT_SIZE;
	if (!tycho_within(pipeline->line_width, 0, TYCHO_MAX_LINE_WIDTH))
		return TYCHO_STATE_LINE_WIDTH;
	if (__builtin_isnan(pipeline->depth_bias.constant) ||
	    __builtin_isnan(pipeline->depth_bias.slope))
		return TYCHO_STATE_DEPTH_BIAS;
	if (pipeline->layers > TYCHO_MAX_LAYERS)
		return TYCHO_STATE_LAYERS;
	if (pipeline->samples > 1 && pipeline->samples != TYCHO_MAX_SAMPLES)
		return TYCHO_STATE_SAMPLES;
	if (pipeline->polygon_mode > TYCHO_POLYGON_POINTS)
		return TYCHO_STATE_POLYGON_MODE;
	if (pipeline->raster_flags & ~TYCHO_RASTER_FLAGS)
		return TYCHO_STATE_RASTER_FLAGS;
	return 0;
}

static inline __u32 tycho_output_check(const struct tycho_pipeline *pipeline)
{
	if (pipeline->depth_compare >= TYCHO_COMPARE_UNORDERED)
		return TYCHO_STATE_DEPTH_COMPARE;
	if (!tycho_stencil_face_valid(&pipeline->stencil_faces[0]) ||
	    !tycho_stencil_face_valid(&pipeline->stencil_faces[1]))
		return TYCHO_STATE_STENCIL_FACES;
	if (pipeline->occlusion_address % sizeof(__u64))
		return TYCHO_STATE_OCCLUSION_ADDRESS;
	if (pipeline->logic_operation > 0xf)
		return TYCHO_STATE_LOGIC_OPERATION;
	if (pipeline->output_flags & ~TYCHO_OUTPUT_FLAGS)
		return TYCHO_STATE_OUTPUT_FLAGS;
	return 0;
}

static inline __u32 tycho_pipeline_check(const struct tycho_pipeline *pipeline)
{
	__u32 field;

	if (pipeline->width - 1 >= TYCHO_MAX_SURFACE_SIZE)
		return TYCHO_STATE_WIDTH;
	if (pipeline->height - 1 >= TYCHO_MAX_SURFACE_SIZE)
		return TYCHO_STATE_HEIGHT;
	if (pipeline->flags & ~TYCHO_PIPELINE_FLAGS)
		return TYCHO_STATE_FLAGS;
	if (pipeline->topology > TYCHO_TOPOLOGY_TRIANGLE_STRIP_ADJACENT)
		return TYCHO_STATE_TOPOLOGY;
	if (pipeline->vertex_varyings > TYCHO_MAX_STAGE_VARYINGS)
		return TYCHO_STATE_VERTEX_VARYINGS;
	if (pipeline->reserved[0])
		return TYCHO_STATE_RESERVED;
	field = tycho_raster_check(pipeline);
	field = field ? field : tycho_output_check(pipeline);
	return field ? field : tycho_surfaces_check(pipeline);
}

/* Without geometry_lanes, all 32 lanes must find room in a batch. */
static inline __u32
tycho_whole_warp_check(const struct tycho_pipeline *pipeline)
{
	__u32 words = TYCHO_IO_POSITION_WORDS + pipeline->geometry_varyings;

	if (pipeline->vertex_varyings > TYCHO_MAX_VARYINGS)
		return TYCHO_STATE_VERTEX_VARYINGS;
	if (pipeline->geometry_varyings > TYCHO_MAX_VARYINGS)
		return TYCHO_STATE_GEOMETRY_VARYINGS;
	if (pipeline->geometry_vertices > TYCHO_MAX_EMITTED_VERTICES ||
	    pipeline->geometry_vertices * words > TYCHO_MAX_EMITTED_WORDS)
		return TYCHO_STATE_GEOMETRY_VERTICES;
	if (pipeline->geometry_invocations > 1)
		return TYCHO_STATE_GEOMETRY_INVOCATIONS;
	if (tycho_topology_vertices(pipeline->topology) > 3)
		return TYCHO_STATE_GEOMETRY_LANES;
	return 0;
}

static inline __u32 tycho_geometry_check(const struct tycho_pipeline *pipeline)
{
	__u32 lanes = pipeline->geometry_lanes;

	if (pipeline->geometry_topology != TYCHO_TOPOLOGY_TRIANGLE_STRIP &&
	    pipeline->geometry_topology != TYCHO_TOPOLOGY_LINE_STRIP &&
	    pipeline->geometry_topology != TYCHO_TOPOLOGY_POINTS)
		return TYCHO_STATE_GEOMETRY_TOPOLOGY;
	if (pipeline->geometry_varyings > TYCHO_MAX_STAGE_VARYINGS)
		return TYCHO_STATE_GEOMETRY_VARYINGS;
	if (pipeline->geometry_vertices - 1 >= TYCHO_MAX_GEOMETRY_VERTICES)
		return TYCHO_STATE_GEOMETRY_VERTICES;
	if (pipeline->geometry_invocations > TYCHO_MAX_GEOMETRY_INVOCATIONS)
		return TYCHO_STATE_GEOMETRY_INVOCATIONS;
	if (lanes > TYCHO_WARP_LANES || lanes & (lanes - 1))
		return TYCHO_STATE_GEOMETRY_LANES;
	return lanes ? 0 : tycho_whole_warp_check(pipeline);
}

/* Whether every varying that the state names is there. */
static inline __u32 tycho_varyings_check(const struct tycho_draw *draw)
{
	const struct tycho_interpolation *kinds = &draw->pipeline.interpolation;
	const struct tycho_special_varyings *special = &draw->pipeline.special;
	int distances = special->clip_distances + special->cull_distances;
	int count = (int)tycho_pixel_varyings(draw);

	if (kinds->centroid + kinds->linear + kinds->linear_centroid +
		    kinds->flat >
	    count)
		return TYCHO_STATE_INTERPOLATION;
	if (special->point_size > count || special->layer > count ||
	    (special->point_coordinate && special->point_coordinate >= count) ||
	    special->primitive_id > count ||
	    (special->primitive_id &&
	     tycho_draw_has_stage(draw, TYCHO_STAGE_GEOMETRY)) ||
	    distances > TYCHO_MAX_DISTANCES ||
	    special->distances + distances > count || special->pad)
		return TYCHO_STATE_SPECIAL;
	return 0;
}

/*
 * A batch must fit the chip's shared memory if it has geometry_lanes, or more than
 * TYCHO_MAX_VARYINGS. Every chip takes the others.
 */
static inline __u32 tycho_batches_check(const struct tycho_limits *chip,
					const struct tycho_draw *draw)
{
	const struct tycho_pipeline *pipeline = &draw->pipeline;
	int geometry = tycho_draw_has_stage(draw, TYCHO_STAGE_GEOMETRY);
	__u32 most = chip->shared_bytes_per_block;

	if (pipeline->vertex_varyings > TYCHO_MAX_VARYINGS &&
	    tycho_batch_bytes(tycho_stage_layout(draw, TYCHO_STAGE_VERTEX)) >
		    most)
		return TYCHO_STATE_VERTEX_VARYINGS;
	if (tycho_pixel_varyings(draw) > TYCHO_MAX_VARYINGS &&
	    tycho_batch_bytes(tycho_stage_layout(draw, TYCHO_STAGE_PIXEL)) >
		    most)
		return geometry ? TYCHO_STATE_GEOMETRY_VARYINGS :
				  TYCHO_STATE_VERTEX_VARYINGS;
	if (most > TYCHO_IO_MAX_GEOMETRY_BYTES)
		most = TYCHO_IO_MAX_GEOMETRY_BYTES;
	if (geometry && pipeline->geometry_lanes &&
	    tycho_batch_bytes(tycho_stage_layout(draw, TYCHO_STAGE_GEOMETRY)) >
		    most)
		return TYCHO_STATE_GEOMETRY_LANES;
	return 0;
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
	error = error ? error : tycho_varyings_check(draw);
	error = error ? error : tycho_batches_check(chip, draw);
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
	const struct tycho_rectangle *area = &clear->area;
	struct tycho_surface surface = clear->surface;

	/* No draw can write this format, but a clear can, as any other of its size. */
	if (surface.format ==
	    TYCHO_FORMAT(TYCHO_LAYOUT_9_9_9_E5, TYCHO_CHANNEL_FLOAT))
		surface.format = TYCHO_PIXEL_RGBA8;
	if ((__u64)area->x + area->width >
		    (__u64)TYCHO_MAX_SAMPLES * TYCHO_MAX_SURFACE_SIZE ||
	    (__u64)area->y + area->height > TYCHO_MAX_SURFACE_SIZE)
		return tycho_in_part(TYCHO_PART_CLEAR, TYCHO_STATE_AREA);
	return tycho_in_part(TYCHO_PART_CLEAR,
			     tycho_surface_check(&surface,
						 area->x + area->width));
}

static inline __u32 tycho_texture_check(const struct tycho_texture *texture)
{
	struct tycho_surface texels = { texture->address, 0, texture->format };
	__u32 field = texture->format > TYCHO_PIXEL_R32F ?
			      (__u32)TYCHO_STATE_FORMAT :
			      tycho_surface_check(&texels, 0);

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
