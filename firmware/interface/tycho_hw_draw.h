/* SPDX-License-Identifier: MIT */
/*
 * The context image of a draw or clear.
 *
 * Each shader stage has a ring of batches. A batch is one block's work: its
 * struct tycho_batch and its shared memory. Set-up's results are not saved,
 * since they follow from the oldest batch.
 *
 * The draw's record lies at TYCHO_CONTEXT_GRID. The save area from
 * TYCHO_CONTEXT_PARAMS on is four equal quarters of whole pages: one for the
 * vertex stage, one for geometry and two for pixels. Each holds the shader's
 * parameters (4 KiB), a block's record for each batch, and then the batches'
 * own records. Of a batch that is not running, only the shared memory in the
 * block's record is written.
 */
#ifndef TYCHO_HW_DRAW_H
#define TYCHO_HW_DRAW_H

#include "tycho_graphics_check.h"
#include "tycho_hw_context.h"

#define TYCHO_DRAW_MAGIC 0x57415244 /* "DRAW" */
#define TYCHO_CLEAR_MAGIC 0x52414c43 /* "CLAR" */
#define TYCHO_BATCH_PRIMITIVES 64
#define TYCHO_BATCH_CORNERS (3 * TYCHO_BATCH_PRIMITIVES)
#define TYCHO_BATCH_QUADS (TYCHO_WARP_LANES / 4)
#define TYCHO_TILE_PIXELS 16

/**
 * struct tycho_batch - what the pipeline knows of a block
 * @lanes: its threads
 * @done: 1 once its shader has ended
 * @primitives: of vertices: how many primitives they make
 * @first_primitive: of vertices: the first one's number in its instance
 * @corners: of vertices: three lanes for each primitive, or four or six if a
 *	geometry shader is to have the adjacent vertices
 * @covered: of pixels: for each sample, the lanes in which it is covered
 * @back: of pixels: the lanes of back faces
 * @quads: of pixels: each quad's least x and y
 * @layers: of pixels: each quad's layer
 * @depth_slopes: of pixels with several samples: how much each quad's depth
 *	changes from a column to the next, and from a row to the next
 */
struct tycho_batch {
	__u32 lanes;
	__u32 done;
	union {
		struct {
			__u32 primitives;
			__u32 first_primitive;
			__u8 corners[TYCHO_BATCH_CORNERS];
		};
		struct {
			__u32 covered[TYCHO_MAX_SAMPLES];
			__u32 back;
			__u16 quads[TYCHO_BATCH_QUADS][2];
			__u16 layers[TYCHO_BATCH_QUADS];
			float depth_slopes[TYCHO_BATCH_QUADS][2];
		};
	};
};

/**
 * struct tycho_stage_record - a ring of batches
 * @oldest: the number of the oldest
 * @launched: how many, from there, have been given to an SM
 * @closed: how many are complete; the next, if it has lanes, is being filled
 * @item: the oldest one's next primitive, or for geometry its lane
 * @vertex: that primitive's next invocation, or that lane's next emitted vertex
 */
struct tycho_stage_record {
	__u32 oldest;
	__u32 launched;
	__u32 closed;
	__u32 item;
	__u32 vertex;
};

/**
 * struct tycho_raster_cursor - where the rasteriser is in a primitive
 * @triangle: the triangle of the fan that clipping has made; for a polygon that is
 *	drawn as lines or points, each of those has two
 * @tile: the tile, counted by rows over that triangle's bounding box
 * @quad: the quad, counted by rows over the part of the box in that tile
 */
struct tycho_raster_cursor {
	__u32 triangle;
	__u32 tile;
	__u32 quad;
};

/**
 * struct tycho_restart_cursor - where the assembler is among restarted strips
 * @first: the position in the draw of the current strip's first index
 * @primitive: that strip's next primitive
 */
struct tycho_restart_cursor {
	__u32 first;
	__u32 primitive;
};

/**
 * struct tycho_draw_record - how far a draw or clear has got
 * @magic: %TYCHO_DRAW_MAGIC or %TYCHO_CLEAR_MAGIC
 * @instance: the next instance to assemble, from 0; or the next row to clear
 * @primitive: its next primitive; or that row's next column
 * @raster: the rasteriser
 * @stages: each stage's batches
 * @emitted_strip: the vertex that began the strip which the geometry stage is in
 * @draw: the draw, with any indirect counts filled in
 * @clear: or the clear
 * @restart: written only for a draw with primitive restart
 */
struct tycho_draw_record {
	__u32 magic;
	__u32 instance;
	__u32 primitive;
	struct tycho_raster_cursor raster;
	struct tycho_stage_record stages[TYCHO_DRAW_STAGES];
	__u32 emitted_strip;
	union {
		struct tycho_draw draw;
		struct tycho_clear clear;
	};
	struct tycho_restart_cursor restart;
};

TYCHO_ASSERT_SIZE(tycho_pipeline, 384);
TYCHO_ASSERT_SIZE(tycho_draw, 736);
TYCHO_ASSERT_SIZE(tycho_clear, 48);
TYCHO_ASSERT_SIZE(tycho_texture, TYCHO_TEXTURE_ALIGN);
TYCHO_ASSERT_SIZE(tycho_batch, 208);
TYCHO_ASSERT_SIZE(tycho_draw_record, 832);

#endif
