// SPDX-License-Identifier: MIT
/* The stencil test and the depth test. */
#include "emulator/graphics/output.h"

#define SINGLE_BITS 32

struct depth_test {
	struct plane plane;
	/* Each lane's. For UNORM they are the whole numbers to store, which singles hold exactly. */
	f32v depths[CHUNKS];
	uint32_t compare;
	bool writes;
};

FORCE_INLINE unsigned int outcome(float ours, float stored)
{
	if (ours <= stored)
		return ours < stored ? TYCHO_COMPARE_LESS : TYCHO_COMPARE_EQUAL;
	return TYCHO_COMPARE_GREATER;
}

static uint32_t depth_bits(uint32_t format)
{
	return format & TYCHO_FORMAT_MARK ? tycho_format_bits(format, 0) :
					    SINGLE_BITS;
}

static void move_to_sample(const struct pixels *pixels, float *depths)
{
	const float *offset = sample_offsets[pixels->sample];

	for (int quad = 0; quad < TYCHO_BATCH_QUADS; quad++) {
		const float *slopes = pixels->batch->record.depth_slopes[quad];
		float change = slopes[0] * offset[0] + slopes[1] * offset[1];

		for (int pixel = 0; pixel < 4; pixel++)
			*depths++ += change;
	}
}

static void prepare_depths(const struct draw *draw, const struct pixels *pixels,
			   struct depth_test *test)
{
	const struct tycho_pipeline *pipeline = &draw->record.draw.pipeline;
	const struct tycho_viewport *view = &pipeline->viewport;
	const f32v *row =
		(const f32v *)pixels->batch->rows[TYCHO_IO_PIXEL_DEPTH];
	uint32_t flags = pipeline->output_flags,
		 bits = depth_bits(pipeline->depth.format);
	float *depths = (float *)test->depths, least = 0, most = 1;

	ON_PATH(find_plane)(draw, pixels, TYCHO_LAYER_PITCH_DEPTH,
			    &test->plane);
	test->compare = pipeline->depth_compare;
	test->writes = !(pipeline->flags & TYCHO_PIPELINE_DEPTH_READ_ONLY);
	for_each_chunk(i)
		test->depths[i] = row[i];
	if (draw->samples > 1 && (flags & TYCHO_OUTPUT_EARLY_TESTS ||
				  !(flags & TYCHO_OUTPUT_SHADER_DEPTH)))
		move_to_sample(pixels, depths);
	if (flags & TYCHO_OUTPUT_DEPTH_CLAMP) {
		least = MIN(view->near_depth, view->far_depth);
		most = MAX(view->near_depth, view->far_depth);
	}
	for_each_chunk(i)
		test->depths[i] = clamp_chunk(test->depths[i], least, most);
	/* Rounded as a clear's value is, so that the two compare equal. */
	for_each_bit(lane, bits < SINGLE_BITS ? pixels->lanes : 0)
		depths[lane] =
			(float)lrint(depths[lane] * (double)low_bits(bits));
}

FORCE_INLINE float load_depth(const void *memory, uint32_t bits)
{
	if (bits == SINGLE_BITS)
		return *(const float *)memory;
	if (bits == 16)
		return *(const uint16_t *)memory;
	return (float)(*(const int32_t *)memory & (int32_t)low_bits(bits));
}

FORCE_INLINE void store_depth(void *memory, uint32_t bits, float depth)
{
	if (bits == SINGLE_BITS)
		*(float *)memory = depth;
	else if (bits == 16)
		*(uint16_t *)memory = (uint16_t)depth;
	else
		*(int32_t *)memory = (int32_t)depth;
}

FORCE_INLINE bool passes_depth(struct draw *draw, const struct pixels *pixels,
			       const struct depth_test *test, size_t lane,
			       uint32_t bits)
{
	float depth = ((const float *)test->depths)[lane];
	void *stored = reach_pixel(draw, &test->plane, pixels, lane,
				   TYCHO_ACCESS_READ);

	if (!stored ||
	    !(test->compare & outcome(depth, load_depth(stored, bits))))
		return false;
	if (!test->writes)
		return true;
	stored = reach_pixel(draw, &test->plane, pixels, lane,
			     TYCHO_ACCESS_WRITE);
	if (stored)
		store_depth(stored, bits, depth);
	return stored;
}

FORCE_INLINE uint32_t passing_depths(struct draw *draw,
				     const struct pixels *pixels,
				     const struct depth_test *test,
				     uint32_t bits)
{
	uint32_t passed = 0;

	for_each_bit(lane, pixels->lanes)
		if (passes_depth(draw, pixels, test, lane, bits))
			passed |= BIT(lane);
	return passed;
}

static uint8_t operate(enum tycho_stencil_operation operation, uint8_t stored,
		       uint8_t reference)
{
	switch (operation) {
	case TYCHO_STENCIL_ZERO:
		return 0;
	case TYCHO_STENCIL_REPLACE:
		return reference;
	case TYCHO_STENCIL_INCREMENT_CLAMP:
		return stored + (stored < UINT8_MAX);
	case TYCHO_STENCIL_DECREMENT_CLAMP:
		return stored - (stored > 0);
	case TYCHO_STENCIL_INVERT:
		return ~stored;
	case TYCHO_STENCIL_INCREMENT_WRAP:
		return stored + 1;
	case TYCHO_STENCIL_DECREMENT_WRAP:
		return stored - 1;
	default:
		return stored;
	}
}

/*
 * Two lanes may have the same pixel, so each takes both tests before the next
 * begins. Sets the lanes that get to the depth test, if there is one, and returns
 * the stencil buffer's bytes that it has moved.
 */
static uint32_t test_stencils(struct draw *draw, struct pixels *pixels,
			      const struct depth_test *depth,
			      uint32_t *depth_tested)
{
	const struct tycho_pipeline *pipeline = &draw->record.draw.pipeline;
	uint32_t bits = depth_bits(pipeline->depth.format);
	uint32_t bytes = count_bits(pixels->lanes), passed = 0;
	struct plane plane;

	ON_PATH(find_plane)(draw, pixels, TYCHO_LAYER_PITCH_STENCIL, &plane);
	*depth_tested = 0;
	for_each_bit(lane, pixels->lanes) {
		const struct tycho_stencil *face =
			&pipeline->stencil_faces[pixels->batch->record.back >>
							 lane &
						 1];
		uint8_t *memory = reach_pixel(draw, &plane, pixels, lane,
					      TYCHO_ACCESS_READ);
		uint8_t stored, operation = face->fail, changes;

		if (!memory)
			continue;
		stored = *memory;
		if (face->compare &
		    outcome((float)(face->reference & face->compare_mask),
			    (float)(stored & face->compare_mask))) {
			bool passes = !depth || passes_depth(draw, pixels,
							     depth, lane, bits);

			operation = passes ? face->pass : face->depth_fail;
			*depth_tested |= BIT(lane);
			passed |= (uint32_t)passes << lane;
		}
		changes =
			(operate(operation, stored, face->reference) ^ stored) &
			face->write_mask;
		if (!changes)
			continue;
		memory = reach_pixel(draw, &plane, pixels, lane,
				     TYCHO_ACCESS_WRITE);
		if (memory)
			*memory = stored ^ changes;
		bytes++;
	}
	pixels->lanes = passed;
	return bytes;
}

uint32_t ON_PATH(test_depth_stencil)(struct draw *draw, struct pixels *pixels)
{
	const struct tycho_pipeline *pipeline = &draw->record.draw.pipeline;
	uint32_t format = pipeline->depth.format, bits = depth_bits(format);
	uint32_t tested = pixels->lanes, bytes = 0;
	struct depth_test depth;

	if (format)
		prepare_depths(draw, pixels, &depth);
	if (pipeline->stencil.format)
		bytes = test_stencils(draw, pixels, format ? &depth : NULL,
				      &tested);
	else if (format && bits == SINGLE_BITS)
		pixels->lanes =
			passing_depths(draw, pixels, &depth, SINGLE_BITS);
	else if (format)
		pixels->lanes = passing_depths(draw, pixels, &depth, bits);
	if (!format)
		return bytes;
	return bytes + tycho_pixel_bytes(format) *
			       (count_bits(tested) +
				depth.writes * count_bits(pixels->lanes));
}
