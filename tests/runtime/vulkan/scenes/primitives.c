// SPDX-License-Identifier: MIT
/* From vertices to fragments: assembly, shaders, clipping and rasterisation. */
#include "scene.h"

/* Clipping makes vertices that are off the grid of sixteenths. */
#define CLIPPED_TOLERANCE ((struct tolerance){ 3.0 / 255, 0.01 })

#define FLAT .fragment = "flat_frag"

static const VkPipelineRasterizationProvokingVertexStateCreateInfoEXT last = {
	.sType = TYPE(
		PIPELINE_RASTERIZATION_PROVOKING_VERTEX_STATE_CREATE_INFO_EXT),
	.provokingVertexMode = VK_PROVOKING_VERTEX_MODE_LAST_VERTEX_EXT,
};

static void triangles(void)
{
	DRAW("list");
	DRAW("strip", TOPOLOGY(TRIANGLE_STRIP));
	DRAW("fan", TOPOLOGY(TRIANGLE_FAN));
	DRAW("list with adjacency", TOPOLOGY(TRIANGLE_LIST_WITH_ADJACENCY));
	DRAW("strip with adjacency", TOPOLOGY(TRIANGLE_STRIP_WITH_ADJACENCY));
	DRAW("left-over vertices", .first_vertex = 5, .vertex_count = 17);
	DRAW("back culled", .raster.cullMode = VK_CULL_MODE_BACK_BIT);
	DRAW("front culled", .raster.cullMode = VK_CULL_MODE_FRONT_BIT);
	DRAW("clockwise strip", TOPOLOGY(TRIANGLE_STRIP),
	     .raster.cullMode = VK_CULL_MODE_BACK_BIT,
	     .raster.frontFace = VK_FRONT_FACE_CLOCKWISE);
}

static void points(void)
{
	DRAW("small", TOPOLOGY(POINT_LIST), .vertex_count = MESH_VERTICES);
	DRAW("large", TOPOLOGY(POINT_LIST), .push[0][3] = 6);
	DRAW("coordinates", TOPOLOGY(POINT_LIST), .push[0][3] = 7,
	     .fragment = "sprite_frag");
	DRAW("polygon mode", .raster.polygonMode = VK_POLYGON_MODE_POINT,
	     .push[0][3] = 3, .raster.cullMode = VK_CULL_MODE_BACK_BIT);
}

static void lines(void)
{
	tolerance = LINE_TOLERANCE;
	DRAW("list", TOPOLOGY(LINE_LIST), LINE_MODE(BRESENHAM));
	DRAW("strip", TOPOLOGY(LINE_STRIP), LINE_MODE(BRESENHAM),
	     .vertex_count = 12);
	DRAW("list with adjacency", TOPOLOGY(LINE_LIST_WITH_ADJACENCY),
	     LINE_MODE(BRESENHAM));
	DRAW("strip with adjacency", TOPOLOGY(LINE_STRIP_WITH_ADJACENCY),
	     LINE_MODE(BRESENHAM), .vertex_count = 9, .first_vertex = 40);
	DRAW("wide rectangles", TOPOLOGY(LINE_LIST), LINE_MODE(RECTANGULAR),
	     .raster.lineWidth = 5, FLAT);
	DRAW("wide Bresenham", TOPOLOGY(LINE_LIST), LINE_MODE(BRESENHAM),
	     .raster.lineWidth = 3, FLAT);
	DRAW("polygon mode", .raster.polygonMode = VK_POLYGON_MODE_LINE,
	     LINE_MODE(BRESENHAM), .vertex_count = 12, .first_vertex = 24);
}

static void interpolation(void)
{
	DRAW("linear", .fragment = "linear_frag");
	DRAW("flat list", FLAT);
	DRAW("flat strip", FLAT, TOPOLOGY(TRIANGLE_STRIP));
	DRAW("flat fan", FLAT, TOPOLOGY(TRIANGLE_FAN));
	DRAW("last of a list", FLAT, .raster.pNext = &last);
	DRAW("last of a strip", FLAT, TOPOLOGY(TRIANGLE_STRIP),
	     .raster.pNext = &last);
	DRAW("last of a fan", FLAT, TOPOLOGY(TRIANGLE_FAN),
	     .raster.pNext = &last);
	DRAW("position and facing", .fragment = "position_frag");
	DRAW("discard", .fragment = "discard_frag");
	DRAW("derivatives", COVER("derivatives_frag"));
	DRAW("most components", .vertex = "wide_vert", .fragment = "wide_frag");
	tolerance = LINE_TOLERANCE;
	DRAW("last of a line", FLAT, TOPOLOGY(LINE_LIST),
	     LINE_MODE(BRESENHAM, .pNext = &last));
}

static void clipping(void)
{
	const VkPipelineRasterizationDepthClipStateCreateInfoEXT unclipped = {
		TYPE(PIPELINE_RASTERIZATION_DEPTH_CLIP_STATE_CREATE_INFO_EXT),
	}, clipped = { unclipped.sType, .depthClipEnable = true };
	struct buffer large = new_mesh(2), behind = new_mesh(1);
	struct vertex *vertex = behind.cpu;

	for (int i = 0; i < MESH_VERTICES; i += 6)
		vertex[i].position[3] = -0.5f;
	DRAW("scissor", .scissor = { { 7, 13 }, { 41, 30 } });
	DRAW("viewport", .viewport = { 16, -8, 32, 64, 0, 1 });
	DRAW("flipped viewport", .viewport = { 0, SIZE, SIZE, -SIZE, 0, 1 },
	     .raster.cullMode = VK_CULL_MODE_BACK_BIT);
	tolerance = CLIPPED_TOLERANCE;
	DRAW("view volume", .vertices = large);
	DRAW("behind the eye", .vertices = behind);
	DRAW("to the viewport", .vertices = large,
	     .viewport = { 16, 16, 32, 32, 0, 1 });
	DRAW("depth clamped", .vertices = large, DEPTH(D32_SFLOAT),
	     .raster.depthClampEnable = true);
	DRAW("depth not clipped", .vertices = large,
	     .raster.pNext = &unclipped);
	DRAW("clamped and clipped", .vertices = large, .first_vertex = 24,
	     .raster.depthClampEnable = true, .raster.pNext = &clipped);
	DRAW("clip distances", .vertex = "clip_vert");
	DRAW("cull distances", .vertex = "cull_vert", .vertex_count = 48);
}

struct indices {
	VkIndexType type;
	bool restarts;
	uint32_t base;
};

static void bind_indices(const struct indices *how)
{
	struct buffer buffer = new_buffer(64 * sizeof(uint32_t), NULL);

	for (uint32_t i = 0; i < 64; i++) {
		uint32_t index = how->base + (random_word() >> 27);

		if (how->restarts && (i % 7 == 6 || i % 11 == 0))
			index = UINT32_MAX;
		if (how->type == VK_INDEX_TYPE_UINT16)
			((uint16_t *)buffer.cpu)[i] = index;
		else
			buffer.words[i] = index;
	}
	vkCmdBindIndexBuffer(commands, buffer.handle, 8, how->type);
}

static void draw_indexed(const struct draw *draw)
{
	const struct indices *how = draw->argument;

	bind_indices(how);
	vkCmdDrawIndexed(commands, draw->vertex_count, 1, 3, 5 - how->base, 0);
}

#define INDEXED(bits, ...)                                    \
	.record = draw_indexed, .argument = &(struct indices) \
	{                                                     \
		VK_INDEX_TYPE_UINT##bits, __VA_ARGS__         \
	}
#define RESTARTING(topology, bits)                                   \
	TOPOLOGY(topology), .assembly.primitiveRestartEnable = true, \
			    INDEXED(bits, true)

static void indices(void)
{
	DRAW("16 bits", INDEXED(16));
	DRAW("32 bits", INDEXED(32));
	DRAW("past 24 bits", INDEXED(32, .base = 0x7f000000));
	DRAW("restarted strip", RESTARTING(TRIANGLE_STRIP, 16),
	     .raster.cullMode = VK_CULL_MODE_BACK_BIT);
	DRAW("restarted fan", RESTARTING(TRIANGLE_FAN, 32));
	tolerance = LINE_TOLERANCE;
	DRAW("restarted lines", RESTARTING(LINE_STRIP, 16),
	     LINE_MODE(BRESENHAM), .vertex_count = 16);
}

/* The colours come from a second binding, one for each instance. */
static void draw_instances(const struct draw *draw)
{
	struct buffer colours = new_random_buffer(256);
	const VkDeviceSize offset = 12;

	vkCmdBindVertexBuffers(commands, 3, 1, &colours.handle, &offset);
	vkCmdDraw(commands, 6, 7, 0, draw->first_instance);
}

static void draw_indirect(const struct draw *draw)
{
	/* With a stride of 5 words. The second draws nothing. */
	static const uint32_t plain[] = { 0, 6, 2, 3, 1, 0,  3, 0,
					  0, 0, 0, 9, 1, 30, 4 };
	static const int32_t indexed[] = { 0, 6, 2, 3, 7, 1, 9, 1, 12, 40, 5 };

	if (draw->argument)
		bind_indices(draw->argument);
	if (draw->argument && !is_tycho()) {
		/* In Mesa 22's lavapipe an indirect draw misses the indices' offset. */
		for (const int32_t *n = indexed + 1;
		     n < indexed + COUNT(indexed); n += 5)
			vkCmdDrawIndexed(commands, n[0], n[1], n[2], n[3],
					 n[4]);
	} else if (draw->argument) {
		vkCmdDrawIndexedIndirect(
			commands, new_buffer(sizeof(indexed), indexed).handle,
			4, 2, 20);
	} else {
		vkCmdDrawIndirect(commands,
				  new_buffer(sizeof(plain), plain).handle, 4, 3,
				  20);
	}
}

static void draw_computed(const struct draw *draw)
{
	const struct buffer *call = draw->argument;

	vkCmdDrawIndirect(commands, call->handle, 0, 1, 0);
}

#define SHIFTED .push[0] = { 1 / 16.0f, -1 / 32.0f }

static void instances(void)
{
	const VkVertexInputBindingDescription bindings[] = {
		{ 0, sizeof(struct vertex) },
		{ 3, 8, VK_VERTEX_INPUT_RATE_INSTANCE },
	};
	const VkVertexInputAttributeDescription attributes[] = {
		{ 0, 0, VK_FORMAT_R32G32B32A32_SFLOAT },
		{ 1, 3, RGBA8, 4 },
	};
	const VkPipelineVertexInputStateCreateInfo input = {
		TYPE(PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO),
		.vertexBindingDescriptionCount = 2, bindings, 2, attributes
	};
	struct buffer call = new_buffer(sizeof(VkDrawIndirectCommand), NULL);

	DRAW("index", SHIFTED, .vertex_count = 6, .instance_count = 5,
	     .first_instance = 2);
	DRAW("attributes", SHIFTED, .input = &input, .record = draw_instances,
	     .first_instance = 3);
	DRAW("indirect", SHIFTED, .record = draw_indirect);
	DRAW("indexed indirect", SHIFTED, .record = draw_indirect,
	     .argument = &(struct indices){ VK_INDEX_TYPE_UINT16 });
	dispatch("call_comp", SET(BIND_BUFFER(STORAGE_BUFFER, call)), 1);
	DRAW("written by a shader", SHIFTED, .record = draw_computed,
	     .argument = &call);
}

static void geometry(void)
{
	DRAW("sprites", .geometry = "sprites_geom", TOPOLOGY(POINT_LIST));
	DRAW("invocations", .geometry = "invocations_geom", .vertex_count = 6);
	DRAW("adjacent triangles", .geometry = "adjacent_triangles_geom",
	     TOPOLOGY(TRIANGLE_STRIP_WITH_ADJACENCY), .vertex_count = 12);
	DRAW("adjacent lines", .geometry = "adjacent_lines_geom",
	     TOPOLOGY(LINE_LIST_WITH_ADJACENCY));
	DRAW("large points", .geometry = "points_geom", TOPOLOGY(LINE_LIST));
	DRAW("256 vertices", .geometry = "longest_geom", TOPOLOGY(POINT_LIST),
	     .vertex_count = 40, .fragment = "white_frag");
	DRAW("primitive numbers", .fragment = "primitive_frag");
	DRAW("layers", .geometry = "layers_geom", .layers = 3, DEPTH(D16_UNORM),
	     .fragment = "layer_frag");
	tolerance = LINE_TOLERANCE;
	DRAW("outlines", .geometry = "outlines_geom", LINE_MODE(BRESENHAM),
	     .vertex_count = 9);
}

const struct scene primitive_scenes[] = {
	{ "triangles", triangles },
	{ "points", points },
	{ "lines", lines },
	{ "interpolation", interpolation },
	{ "clipping", clipping },
	{ "indices", indices },
	{ "instances", instances },
	{ "geometry", geometry },
	{},
};
