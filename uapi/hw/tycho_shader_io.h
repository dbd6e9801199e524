/* SPDX-License-Identifier: MIT */
/*
 * A shader is a kernel whose blocks are one warp each, with a lane for each
 * vertex, primitive or pixel. The pipeline leaves its inputs in the block's
 * shared memory, and takes its outputs from there; these start as zeros.
 *
 * That memory is rows of one word for each lane. Shaders include this file, so
 * it holds only numbers.
 */
#ifndef TYCHO_SHADER_IO_H
#define TYCHO_SHADER_IO_H

#define TYCHO_IO_ROW_BYTES 128
/* A vertex is x, y, z and w in clip space, and then its varyings. */
#define TYCHO_IO_POSITION_WORDS 4

/* Row 0 is not by lane. These are its words. */
#define TYCHO_IO_OUTPUT_ROW 0
#define TYCHO_IO_OUTPUT_WORDS 1 /* of one vertex or pixel */
#define TYCHO_IO_OUTPUT_VERTICES 2 /* that a geometry shader has room for */

/* A vertex shader's rows. */
#define TYCHO_IO_VERTEX_ID 1
#define TYCHO_IO_INSTANCE_ID 2
#define TYCHO_IO_VERTEX_OUTPUT 3

/*
 * A geometry shader's rows, with TYCHO_IO_INSTANCE_ID. Word w of the
 * primitive's vertex v is in row TYCHO_IO_GEOMETRY_INPUT + 3 * w + v. The
 * emitted vertices follow each other from the output row.
 */
#define TYCHO_IO_PRIMITIVE_ID 1 /* counts from 0 in each instance */
#define TYCHO_IO_EMITTED 3 /* out: how many vertices */
#define TYCHO_IO_STRIP_STARTS 4 /* out: bit n, if vertex n begins a new strip */
#define TYCHO_IO_GEOMETRY_INPUT 5

/*
 * With a pipeline's geometry_lanes, a batch has only so many lanes, which leaves
 * each more room. Row 0 keeps its size, and the others have a word for each of
 * those lanes. An input word takes a row for each of the primitive's vertices:
 * 1, 2, 3, 4 or 6. An emitted vertex has one more word at its end, which is not
 * zero if it begins a new strip.
 */
#define TYCHO_IO_INVOCATION_ID 4 /* in place of TYCHO_IO_STRIP_STARTS */
/* Two more words of row 0. */
#define TYCHO_IO_LANES 3
#define TYCHO_IO_INPUT_VERTICES 4
/* The most memory that such a batch may take. */
#define TYCHO_IO_MAX_GEOMETRY_BYTES 16384

/*
 * A pixel shader's rows. Each four lanes are a quad: the pixels (x, y),
 * (x + 1, y), (x, y + 1) and (x + 1, y + 1), with x and y even. From the output
 * row there are four rows for each target.
 */
#define TYCHO_IO_PIXEL_X 1 /* the centre, as a float */
#define TYCHO_IO_PIXEL_Y 2
#define TYCHO_IO_PIXEL_DEPTH 3 /* in and out */
#define TYCHO_IO_PIXEL_INVERSE_W 4
#define TYCHO_IO_PIXEL_FLAGS 5 /* in and out */
#define TYCHO_IO_PIXEL_INPUT 6

#define TYCHO_PIXEL_FRONT 1
/* Outside the primitive: it runs only so that its quad has derivatives. */
#define TYCHO_PIXEL_HELPER 2
#define TYCHO_PIXEL_DISCARD 4
/* From here, a bit for each sample that is covered. */
#define TYCHO_PIXEL_COVERED_SHIFT 8
/* From here the shader may set a bit for each sample to drop. */
#define TYCHO_PIXEL_DROPPED_SHIFT 16

#endif
