/* SPDX-License-Identifier: MIT */
/*
 * Graphics: pipeline state, textures, and the packets that draw and clear.
 * Zero is a usable value for every field that allows it.
 *
 * Window coordinates are in pixels, with row 0 first in memory and pixel
 * centres at halves. The defaults are OpenGL's: a vertex is visible within
 * -w <= x, y, z <= w, and a primitive's last vertex gives its flat values.
 */
#ifndef TYCHO_GRAPHICS_H
#define TYCHO_GRAPHICS_H

#include "tycho_format.h"
#include "tycho_object.h"
#include "tycho_packets.h"

#define TYCHO_MAX_TARGETS 4
#define TYCHO_MAX_SURFACE_SIZE 8192
/* The varyings of any stage; and the most with a geometry shader but no geometry_lanes. */
#define TYCHO_MAX_STAGE_VARYINGS 144
#define TYCHO_MAX_VARYINGS 32
#define TYCHO_MAX_DISTANCES 8
#define TYCHO_MAX_LAYERS 2048
#define TYCHO_MAX_LINE_WIDTH 256
#define TYCHO_MAX_POINT_SIZE 256
#define TYCHO_SUBPIXEL_BITS 8
#define TYCHO_MAX_SAMPLES 4
/* What a geometry shader may emit without geometry_lanes: vertices, and words in all. */
#define TYCHO_MAX_EMITTED_VERTICES 32
#define TYCHO_MAX_EMITTED_WORDS 256
/* With them. */
#define TYCHO_MAX_GEOMETRY_VERTICES 256
#define TYCHO_MAX_GEOMETRY_INVOCATIONS 32

/**
 * enum tycho_pixel_format - how a pixel or texel is stored
 * @TYCHO_PIXEL_NONE: the surface is not there
 * @TYCHO_PIXEL_RGBA8: four bytes, red first, with 255 as 1
 * @TYCHO_PIXEL_RGBA32F: four singles
 * @TYCHO_PIXEL_R32F: one single, which reads as (r, 0, 0, 1); also for depth
 */
enum tycho_pixel_format {
	TYCHO_PIXEL_NONE,
	TYCHO_PIXEL_RGBA8,
	TYCHO_PIXEL_RGBA32F,
	TYCHO_PIXEL_R32F,
};

static inline __u32 tycho_pixel_bytes(__u32 format)
{
	if (format & TYCHO_FORMAT_MARK)
		return tycho_format_bytes(format);
	return format == TYCHO_PIXEL_RGBA32F ? 16 : 4;
}

/**
 * struct tycho_surface - rows of pixels
 * @address: the first pixel, a multiple of the pixel's size
 * @pitch: bytes from one row to the next, likewise
 * @format: an &enum tycho_pixel_format, or from TYCHO_FORMAT()
 */
struct tycho_surface {
	__u64 address;
	__u32 pitch;
	__u32 format;
};

/**
 * struct tycho_rectangle - pixels of a surface
 * @x: the first column
 * @y: the first row
 * @width: columns
 * @height: rows
 */
struct tycho_rectangle {
	__u32 x;
	__u32 y;
	__u32 width;
	__u32 height;
};

/**
 * struct tycho_viewport - where x, y and z over w, from -1 to 1, land
 * @x: the window x of -1, within twice %TYCHO_MAX_SURFACE_SIZE of 0
 * @y: the window y of -1, likewise
 * @width: from there to the x of 1, likewise; negative mirrors the picture
 * @height: from there to the y of 1, likewise
 * @near_depth: the depth of -1, from 0 to 1
 * @far_depth: the depth of 1, likewise
 */
struct tycho_viewport {
	float x;
	float y;
	float width;
	float height;
	float near_depth;
	float far_depth;
};

enum tycho_topology {
	TYCHO_TOPOLOGY_TRIANGLES,
	TYCHO_TOPOLOGY_TRIANGLE_STRIP,
	TYCHO_TOPOLOGY_LINES,
	TYCHO_TOPOLOGY_LINE_STRIP,
	TYCHO_TOPOLOGY_POINTS,
	TYCHO_TOPOLOGY_TRIANGLE_FAN,
	TYCHO_TOPOLOGY_LINES_ADJACENT,
	TYCHO_TOPOLOGY_LINE_STRIP_ADJACENT,
	TYCHO_TOPOLOGY_TRIANGLES_ADJACENT,
	TYCHO_TOPOLOGY_TRIANGLE_STRIP_ADJACENT,
};

enum tycho_blend_factor {
	TYCHO_BLEND_ZERO,
	TYCHO_BLEND_ONE,
	TYCHO_BLEND_SOURCE,
	TYCHO_BLEND_ONE_MINUS_SOURCE,
	TYCHO_BLEND_SOURCE_ALPHA,
	TYCHO_BLEND_ONE_MINUS_SOURCE_ALPHA,
	TYCHO_BLEND_TARGET,
	TYCHO_BLEND_ONE_MINUS_TARGET,
	TYCHO_BLEND_TARGET_ALPHA,
	TYCHO_BLEND_ONE_MINUS_TARGET_ALPHA,
	TYCHO_BLEND_CONSTANT,
	TYCHO_BLEND_ONE_MINUS_CONSTANT,
	TYCHO_BLEND_CONSTANT_ALPHA,
	TYCHO_BLEND_ONE_MINUS_CONSTANT_ALPHA,
	TYCHO_BLEND_SOURCE_ALPHA_SATURATE,
};

/* The last two take no factors. */
enum tycho_blend_operation {
	TYCHO_BLEND_REPLACE,
	TYCHO_BLEND_ADD,
	TYCHO_BLEND_SUBTRACT,
	TYCHO_BLEND_REVERSE_SUBTRACT,
	TYCHO_BLEND_MIN,
	TYCHO_BLEND_MAX,
};

/**
 * struct tycho_blend - how a shader's value joins that in the target
 * @operation: an &enum tycho_blend_operation
 * @source_factor: the &enum tycho_blend_factor for the shader's value
 * @target_factor: that for the target's
 */
struct tycho_blend {
	__u32 operation;
	__u32 source_factor;
	__u32 target_factor;
};

/**
 * struct tycho_target - a render target
 * @surface: its pixels
 * @color: blending for red, green and blue
 * @alpha: blending for alpha
 */
struct tycho_target {
	struct tycho_surface surface;
	struct tycho_blend color;
	struct tycho_blend alpha;
};

enum tycho_stencil_operation {
	TYCHO_STENCIL_KEEP,
	TYCHO_STENCIL_ZERO,
	TYCHO_STENCIL_REPLACE,
	TYCHO_STENCIL_INCREMENT_CLAMP,
	TYCHO_STENCIL_DECREMENT_CLAMP,
	TYCHO_STENCIL_INVERT,
	TYCHO_STENCIL_INCREMENT_WRAP,
	TYCHO_STENCIL_DECREMENT_WRAP,
};

/**
 * struct tycho_stencil - the stencil test for one face
 * @compare: the ``TYCHO_COMPARE_*`` outcomes, of @reference against the buffer's
 *	value, for which a sample passes
 * @compare_mask: the bits of both that are compared
 * @write_mask: the bits that an operation may change
 * @reference: the reference
 * @fail: the &enum tycho_stencil_operation for a sample that fails
 * @depth_fail: that for one which then fails the depth test
 * @pass: that for one which passes both
 * @pad: zero
 */
struct tycho_stencil {
	__u8 compare;
	__u8 compare_mask;
	__u8 write_mask;
	__u8 reference;
	__u8 fail;
	__u8 depth_fail;
	__u8 pass;
	__u8 pad;
};

/**
 * struct tycho_depth_bias - added to a triangle's depths
 * @constant: times the least step of the depth buffer's format
 * @slope: times the triangle's steepest change of depth for a pixel
 * @clamp: if positive the greatest sum of those, if negative the least
 */
struct tycho_depth_bias {
	float constant;
	float slope;
	float clamp;
};

/**
 * struct tycho_interpolation - how many varyings are interpolated in other ways
 * @centroid: with perspective, at a covered sample if the pixel is partly covered
 * @linear: without perspective
 * @linear_centroid: both
 * @flat: not at all
 *
 * They are the last varyings, in this order.
 */
struct tycho_interpolation {
	__u8 centroid;
	__u8 linear;
	__u8 linear_centroid;
	__u8 flat;
};

/**
 * struct tycho_special_varyings - varyings that the rasteriser uses
 * @point_size: one more than the index of a point's side; 0 for none
 * @point_coordinate: likewise of two that a point replaces, with values that run
 *	from 0 at its top left corner to 1
 * @layer: likewise of the integer that picks the layer to draw in
 * @primitive_id: likewise of a flat one that is replaced with the primitive's
 *	number in its instance; not with a geometry shader
 * @distances: the index of the first clip distance, which the others and then
 *	the cull distances follow
 * @clip_distances: how many; nothing is drawn where one is negative
 * @cull_distances: how many; a primitive is dropped if one is negative at all its
 *	corners. Both together are at most %TYCHO_MAX_DISTANCES.
 * @pad: zero
 */
struct tycho_special_varyings {
	__u8 point_size;
	__u8 point_coordinate;
	__u8 layer;
	__u8 primitive_id;
	__u8 distances;
	__u8 clip_distances;
	__u8 cull_distances;
	__u8 pad;
};

enum tycho_polygon_mode {
	TYCHO_POLYGON_FILL,
	TYCHO_POLYGON_LINES,
	TYCHO_POLYGON_POINTS,
};

/* A front face runs anticlockwise when x/w points right and y/w up. */
#define TYCHO_PIPELINE_CULL_FRONT (1 << 0)
#define TYCHO_PIPELINE_CULL_BACK (1 << 1)
#define TYCHO_PIPELINE_FRONT_CLOCKWISE (1 << 2)
#define TYCHO_PIPELINE_SCISSOR (1 << 3)
#define TYCHO_PIPELINE_DEPTH_READ_ONLY (1 << 4)
#define TYCHO_PIPELINE_FLAGS 0x1f

/* z is visible from 0 to w, and 0 lands at the viewport's near depth. */
#define TYCHO_RASTER_Z_FROM_ZERO (1 << 0)
/* z does not clip. */
#define TYCHO_RASTER_NO_DEPTH_CLIP (1 << 1)
/* A primitive's first vertex gives its flat values. */
#define TYCHO_RASTER_PROVOKING_FIRST (1 << 2)
/* An index of all ones ends the strip or fan. */
#define TYCHO_RASTER_PRIMITIVE_RESTART (1 << 3)
/* A line is widened at right angles, rather than along an axis. */
#define TYCHO_RASTER_RECTANGULAR_LINES (1 << 4)
#define TYCHO_RASTER_FLAGS 0x1f

/* Depths are clamped to the viewport's. */
#define TYCHO_OUTPUT_DEPTH_CLAMP (1 << 0)
/* The pixel shader sets the depth, which then holds for all its samples. */
#define TYCHO_OUTPUT_SHADER_DEPTH (1 << 1)
/* The tests come before the shader, which cannot undo them; pixels that fail are helpers. */
#define TYCHO_OUTPUT_EARLY_TESTS (1 << 2)
/* Target 0's alpha says what share of the samples stays covered. */
#define TYCHO_OUTPUT_ALPHA_TO_COVERAGE (1 << 3)
/* Every target's alpha then becomes 1. */
#define TYCHO_OUTPUT_ALPHA_TO_ONE (1 << 4)
/* Integer and linear normalized targets take the logic operation; none blends. */
#define TYCHO_OUTPUT_LOGIC (1 << 5)
#define TYCHO_OUTPUT_FLAGS 0x3f

/* Where the depth and stencil buffers come in a pipeline's layer_pitches. */
#define TYCHO_LAYER_PITCH_DEPTH TYCHO_MAX_TARGETS
#define TYCHO_LAYER_PITCH_STENCIL (TYCHO_MAX_TARGETS + 1)

/**
 * struct tycho_pipeline - the fixed-function state of a draw
 * @targets: the render targets; those in use come first
 * @depth: the depth buffer: one single, or one UNORM of 16 or 24 bits; or none
 *	for no depth test
 * @width: the columns of all those surfaces
 * @height: their rows
 * @flags: ``TYCHO_PIPELINE_*`` bits
 * @depth_compare: the ``TYCHO_COMPARE_*`` outcomes, of a pixel's depth against
 *	the buffer's, for which it passes
 * @viewport: where the picture lies; nothing is drawn outside it
 * @scissor: nor outside this, with %TYCHO_PIPELINE_SCISSOR
 * @topology: the &enum tycho_topology of the vertices
 * @vertex_varyings: words that the vertex shader writes beside the position
 * @geometry_topology: what the geometry shader emits: points, or either strip
 * @geometry_vertices: the most that it emits for one primitive
 * @geometry_varyings: words that it writes for each beside the position
 * @flat_varyings: a bit for each of the first 32 that is not interpolated
 * @point_size: the side of a point, in pixels; 0 counts as 1
 * @line_width: likewise for a line
 * @stencil: the stencil buffer: one unsigned byte, or none for no stencil test
 * @occlusion_address: if not zero, 64 bits at a multiple of 8, to which the
 *	samples that pass both tests are added
 * @stencil_faces: the stencil test for front faces, and for back faces
 * @blend_constant: red, green, blue and alpha
 * @depth_bias: the depth bias
 * @interpolation: the pixel shader's varyings that are not plain
 * @special: varyings that have a meaning for the rasteriser
 * @layer_pitches: bytes from one layer of each surface to the next
 * @layers: of all the surfaces; 0 counts as 1. Nothing is drawn past the last.
 * @masked_channels: bit 4t + c keeps channel c of target t as it is
 * @samples: 4, which lie side by side in each pixel of each surface; 0 or 1 for one
 * @masked_samples: a bit for each sample that is never covered
 * @logic_operation: with %TYCHO_OUTPUT_LOGIC, bit 2s + t is the result for a
 *	source's bit s and a target's bit t
 * @polygon_mode: an &enum tycho_polygon_mode
 * @geometry_lanes: 0, or the lanes of a geometry shader's batch: a power of two
 *	up to 32. tycho_shader_io.h has the layout that this gives, which is the
 *	only one with room for adjacent vertices.
 * @geometry_invocations: with those, how often it runs for each primitive, up to
 *	32; 0 counts as 1
 * @raster_flags: ``TYCHO_RASTER_*`` bits
 * @output_flags: ``TYCHO_OUTPUT_*`` bits
 * @reserved: zero
 */
struct tycho_pipeline {
	struct tycho_target targets[TYCHO_MAX_TARGETS];
	struct tycho_surface depth;
	__u32 width;
	__u32 height;
	__u32 flags;
	__u32 depth_compare;
	struct tycho_viewport viewport;
	struct tycho_rectangle scissor;
	__u32 topology;
	__u32 vertex_varyings;
	__u32 geometry_topology;
	__u32 geometry_vertices;
	__u32 geometry_varyings;
	__u32 flat_varyings;
	float point_size;
	float line_width;
	struct tycho_surface stencil;
	__u64 occlusion_address;
	struct tycho_stencil stencil_faces[2];
	float blend_constant[4];
	struct tycho_depth_bias depth_bias;
	struct tycho_interpolation interpolation;
	struct tycho_special_varyings special;
	__u32 layer_pitches[TYCHO_MAX_TARGETS + 2];
	__u16 layers;
	__u16 masked_channels;
	__u8 samples;
	__u8 masked_samples;
	__u8 logic_operation;
	__u8 polygon_mode;
	__u8 geometry_lanes;
	__u8 geometry_invocations;
	__u8 raster_flags;
	__u8 output_flags;
	__u32 reserved[1];
};

/**
 * struct tycho_draw_counts - which vertices to draw
 * @vertices: how many for each instance; those that complete no primitive are
 *	ignored
 * @instances: how many instances
 * @first: the first vertex, or the first element of the indices
 * @base_vertex: added to each index, modulo 2^32
 * @first_instance: the first instance's number
 */
struct tycho_draw_counts {
	__u32 vertices;
	__u32 instances;
	__u32 first;
	__u32 base_vertex;
	__u32 first_instance;
};

/* The stages of a draw, in order, are %TYCHO_STAGE_VERTEX and the next two. */
#define TYCHO_DRAW_STAGES 3

/**
 * struct tycho_draw - all that a draw needs; the device copies it at the start
 * @pipeline: the fixed-function state
 * @shaders: each stage's kernel, less its grid, block and shared memory, which
 *	are ignored; a geometry shader with no code is not there
 * @index_address: the indices, aligned to their size
 * @counts_address: if not zero, the &struct tycho_draw_counts to use instead
 * @counts: otherwise, these
 * @index_bytes: 2 or 4, or 0 for a draw without indices
 */
struct tycho_draw {
	struct tycho_pipeline pipeline;
	struct tycho_launch shaders[TYCHO_DRAW_STAGES];
	__u64 index_address;
	__u64 counts_address;
	struct tycho_draw_counts counts;
	__u32 index_bytes;
};

/**
 * struct tycho_packet_draw - draw, in graphics mode, to the last pixel
 * @header: %TYCHO_PACKET_DRAW, with any ``TYCHO_PREEMPT_*`` flags
 * @address: the &struct tycho_draw
 */
struct tycho_packet_draw {
	struct tycho_packet_header header;
	__u64 address;
};

/**
 * struct tycho_clear - pixels to set to one value
 * @surface: the surface
 * @area: the pixels; each sample of a multisampled surface counts as a column
 * @value: red, green, blue and alpha, or the depth; for a format of integers,
 *	their bits
 */
struct tycho_clear {
	struct tycho_surface surface;
	struct tycho_rectangle area;
	float value[4];
};

/**
 * struct tycho_packet_clear - clear, in graphics mode
 * @header: %TYCHO_PACKET_CLEAR, with any ``TYCHO_PREEMPT_*`` flags
 * @clear: what
 */
struct tycho_packet_clear {
	struct tycho_packet_header header;
	struct tycho_clear clear;
};

/* Without a bit: the nearest texel, the nearest level, coordinates that wrap. */
#define TYCHO_TEXTURE_MAGNIFY_LINEAR (1 << 0)
#define TYCHO_TEXTURE_MINIFY_LINEAR (1 << 1)
#define TYCHO_TEXTURE_MIPMAP_LINEAR (1 << 2)
#define TYCHO_TEXTURE_CLAMP_U (1 << 3)
#define TYCHO_TEXTURE_CLAMP_V (1 << 4)
#define TYCHO_TEXTURE_FLAGS 0x1f
#define TYCHO_TEXTURE_ALIGN 32

/**
 * struct tycho_texture - what ``tex`` reads, at a multiple of 32 in GPU memory
 * @address: level 0, aligned to a texel. Rows have no gaps, and each level
 *	follows the one before, with each side halved, rounded down, but at
 *	least 1.
 * @width: level 0's columns
 * @height: its rows
 * @levels: from 1 up to those that end at one texel
 * @format: an &enum tycho_pixel_format
 * @flags: ``TYCHO_TEXTURE_*`` bits
 * @pad: zero
 */
struct tycho_texture {
	__u64 address;
	__u32 width;
	__u32 height;
	__u32 levels;
	__u32 format;
	__u32 flags;
	__u32 pad;
};

#endif
