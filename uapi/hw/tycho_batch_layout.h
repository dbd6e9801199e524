/* SPDX-License-Identifier: MIT */
/* How many of the rows of tycho_shader_io.h a draw's state gives each stage. */
#ifndef TYCHO_BATCH_LAYOUT_H
#define TYCHO_BATCH_LAYOUT_H

#include "tycho_graphics.h"
#include "tycho_occupancy.h"
#include "tycho_shader_io.h"

/**
 * struct tycho_batch_layout - the shared memory of a stage's batches
 * @lanes: the most that a batch has, and the words in each row but row 0
 * @input_vertices: of a geometry shader: the rows that each input word takes
 * @output_row: where the outputs start
 * @output_words: the rows of each output vertex or pixel
 * @output_vertices: how many of those a lane has room for
 */
struct tycho_batch_layout {
	__u32 lanes;
	__u32 input_vertices;
	__u32 output_row;
	__u32 output_words;
	__u32 output_vertices;
};

static inline int tycho_draw_has_stage(const struct tycho_draw *draw,
				       __u32 stage)
{
	return stage != TYCHO_STAGE_GEOMETRY ||
	       draw->shaders[stage - TYCHO_STAGE_VERTEX].code_bytes;
}

static inline __u32 tycho_target_count(const struct tycho_pipeline *pipeline)
{
	__u32 count = 0;

	while (count < TYCHO_MAX_TARGETS &&
	       pipeline->targets[count].surface.format)
		count++;
	return count;
}

/* Of one primitive, with those adjacent to it. */
static inline __u32 tycho_topology_vertices(__u32 topology)
{
	switch (topology) {
	case TYCHO_TOPOLOGY_POINTS:
		return 1;
	case TYCHO_TOPOLOGY_LINES:
	case TYCHO_TOPOLOGY_LINE_STRIP:
		return 2;
	case TYCHO_TOPOLOGY_LINES_ADJACENT:
	case TYCHO_TOPOLOGY_LINE_STRIP_ADJACENT:
		return 4;
	case TYCHO_TOPOLOGY_TRIANGLES_ADJACENT:
	case TYCHO_TOPOLOGY_TRIANGLE_STRIP_ADJACENT:
		return 6;
	default:
		return 3;
	}
}

/* Those that reach the rasteriser, and so the pixel shader. */
static inline __u32 tycho_pixel_varyings(const struct tycho_draw *draw)
{
	return tycho_draw_has_stage(draw, TYCHO_STAGE_GEOMETRY) ?
		       draw->pipeline.geometry_varyings :
		       draw->pipeline.vertex_varyings;
}

static inline struct tycho_batch_layout
tycho_stage_layout(const struct tycho_draw *draw, __u32 stage)
{
	const struct tycho_pipeline *pipeline = &draw->pipeline;
	struct tycho_batch_layout layout = {
		TYCHO_WARP_LANES, 0, TYCHO_IO_VERTEX_OUTPUT,
		TYCHO_IO_POSITION_WORDS + pipeline->vertex_varyings, 1
	};

	if (stage == TYCHO_STAGE_PIXEL) {
		layout.output_row =
			TYCHO_IO_PIXEL_INPUT + tycho_pixel_varyings(draw);
		layout.output_words = 4 * tycho_target_count(pipeline);
		if (!layout.output_words &&
		    pipeline->output_flags & TYCHO_OUTPUT_ALPHA_TO_COVERAGE)
			layout.output_words = 4;
	} else if (stage == TYCHO_STAGE_GEOMETRY) {
		layout.input_vertices = 3;
		if (pipeline->geometry_lanes) {
			layout.lanes = pipeline->geometry_lanes;
			layout.input_vertices =
				tycho_topology_vertices(pipeline->topology);
		}
		layout.output_row = TYCHO_IO_GEOMETRY_INPUT +
				    layout.input_vertices * layout.output_words;
		layout.output_words = TYCHO_IO_POSITION_WORDS +
				      pipeline->geometry_varyings +
				      !!pipeline->geometry_lanes;
		layout.output_vertices = pipeline->geometry_vertices;
	}
	return layout;
}

static inline __u32 tycho_batch_bytes(struct tycho_batch_layout layout)
{
	__u32 rows = layout.output_row +
		     layout.output_words * layout.output_vertices;

	return tycho_round_up(TYCHO_IO_ROW_BYTES +
				      (rows - 1) * layout.lanes * 4,
			      TYCHO_IO_ROW_BYTES);
}

#endif
