/* SPDX-License-Identifier: MIT */
/* Finds and reads the texels of a struct tycho_view, a chunk at a time. */
#ifndef VIEW_H
#define VIEW_H

#include "emulator/execute/texture_unit.h"

/* Two by two, row by row. */
#define SQUARE_TEXELS 4

/* A descriptor that has passed its checks, while one instruction uses it. */
struct view {
	struct issue *issue;
	struct tycho_view state;
	/* Those along which texels have neighbours; a cube has two. */
	int axes;
	/* Of a texel or block, and the base-2 logarithm of its side. */
	uint32_t bytes, block_shift;
	/* Where each level starts in a layer. */
	u32v level_offsets[CHUNKS];
	/* All its texels, if they lie in one piece; and the last one's offset. */
	const uint8_t *host;
	uint32_t last_offset;
	/* For each channel of a small UNORM texel: its lowest bit, and all ones. */
	bool is_small_unorm;
	uint32_t shifts[CHANNELS], masks[CHANNELS];
};

/* Each lane's own mipmap level. */
struct level {
	u32v sizes[AXES];
	u32v offset, row_bytes, slice_bytes;
};

/* Where each lane's texel is: the offset of its block, and its number there. */
struct texel_address {
	u32v offset, in_block;
	/* Other lanes may have any address, and get any colour. */
	struct part part;
};

/* False on a fault, which is the lane's. */
bool ON_PATH(view_load)(struct view *view, struct issue *issue,
			unsigned int lane, uint64_t address);
/* Reads up to a square of texels. The host overlaps the reads of several. */
void ON_PATH(view_read)(const struct view *view, const struct texel_address *at,
			int count, struct colors *colors);

FORCE_INLINE u32v view_blocks(const struct view *view, u32v texels)
{
	return ((texels - 1) >> view->block_shift) + 1;
}

/* Numbers must be under 32. */
FORCE_INLINE struct level view_level(const struct view *view, u32v number)
{
	const struct tycho_view *state = &view->state;
	const uint32_t sizes[] = { state->width, state->height, state->depth };
	struct level level;

#pragma GCC unroll 3
	for (int axis = 0; axis < AXES; axis++) {
		level.sizes[axis] = splat(sizes[axis]) >> number;
		level.sizes[axis] -= (u32v)(level.sizes[axis] == 0);
	}
	level.offset = permute_lanes(view->level_offsets, number);
	level.row_bytes = view_blocks(view, level.sizes[0]) *
			  (view->bytes * state->samples);
	if (state->pitch_bytes)
		level.row_bytes = pick(number == 0, splat(state->pitch_bytes),
				       level.row_bytes);
	level.slice_bytes = level.row_bytes * view_blocks(view, level.sizes[1]);
	return level;
}

/* In a multisampled view, x counts samples. */
FORCE_INLINE void view_locate(const struct view *view,
			      const struct level *level, const u32v at[AXES],
			      u32v layer, struct texel_address *address)
{
	address->offset = level->offset +
			  layer * (uint32_t)view->state.layer_pitch +
			  at[2] * level->slice_bytes +
			  (at[1] >> view->block_shift) * level->row_bytes +
			  (at[0] >> view->block_shift) * view->bytes;
	address->in_block = at[1] % TYCHO_BLOCK_TEXELS * TYCHO_BLOCK_TEXELS +
			    at[0] % TYCHO_BLOCK_TEXELS;
}

/* The channel of the result, after the swizzle. */
FORCE_INLINE f32v view_swizzle(const struct view *view,
			       const struct colors *colors, int channel)
{
	enum tycho_swizzle from = view->state.swizzle[channel];

	if (from <= TYCHO_SWIZZLE_ALPHA)
		return colors->channels[from];
	if (from == TYCHO_SWIZZLE_ZERO)
		return (f32v){};
	return (f32v)splat(format_blank(view->state.format).words[ALPHA]);
}

/* Neighbouring lanes share texels, so each level costs one texel's traffic. */
FORCE_INLINE uint32_t view_traffic(const struct view *view, uint32_t texels)
{
	return howmany(texels * view->bytes, 1U << 2 * view->block_shift);
}

#endif
