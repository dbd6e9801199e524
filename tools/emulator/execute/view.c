// SPDX-License-Identifier: MIT
#include "emulator/execute/view.h"

#include "emulator/execute/compressed.h"
#include "emulator/execute/cube.h"

#define MULTISAMPLES 4

static enum tycho_state_field check_sides(const struct tycho_view *view)
{
	bool is_cube = view->shape == TYCHO_VIEW_CUBE;

	if (view->shape > TYCHO_VIEW_CUBE)
		return TYCHO_STATE_SHAPE;
	if (view->width - 1 >= TYCHO_MAX_IMAGE_WIDTH)
		return TYCHO_STATE_WIDTH;
	if (view->height - 1 >=
		    (view->shape == TYCHO_VIEW_1D ? 1 : TYCHO_MAX_IMAGE_SIZE) ||
	    (is_cube && view->height != view->width))
		return TYCHO_STATE_HEIGHT;
	if (view->depth - 1 >=
	    (view->shape == TYCHO_VIEW_3D ? TYCHO_MAX_IMAGE_SIZE : 1))
		return TYCHO_STATE_DEPTH;
	if (view->layers - 1 >= TYCHO_MAX_IMAGE_SIZE ||
	    (is_cube && view->layers % CUBE_FACES))
		return TYCHO_STATE_LAYERS;
	if (view->levels - 1U >= 32 ||
	    !((view->width | view->height | view->depth) >> (view->levels - 1)))
		return TYCHO_STATE_LEVELS;
	return TYCHO_STATE_OK;
}

static enum tycho_state_field check_view(const struct tycho_view *view)
{
	uint32_t misaligned = tycho_format_bytes(view->format) - 1;

	if (!tycho_format_is_valid(view->format))
		return TYCHO_STATE_FORMAT;
	if (view->address & misaligned)
		return TYCHO_STATE_ADDRESS;
	if (view->pitch_bytes & misaligned)
		return TYCHO_STATE_PITCH;
	if (view->layer_pitch & misaligned ||
	    view->layer_pitch > TYCHO_MAX_VIEW_BYTES)
		return TYCHO_STATE_LAYER_PITCH;
	if (view->samples != 1 &&
	    (view->samples != MULTISAMPLES || view->shape != TYCHO_VIEW_2D ||
	     view->levels > 1 || tycho_format_is_compressed(view->format)))
		return TYCHO_STATE_SAMPLES;
	for (int channel = 0; channel < CHANNELS; channel++)
		if (view->swizzle[channel] > TYCHO_SWIZZLE_ONE)
			return TYCHO_STATE_SWIZZLE;
	if (view->pad | view->reserved[0] | view->reserved[1] |
	    view->reserved[2] | view->reserved[3])
		return TYCHO_STATE_RESERVED;
	return check_sides(view);
}

static uint64_t blocks_along(const struct view *view, uint32_t side,
			     unsigned int level)
{
	return ((MAX(side >> level, 1) - 1) >> view->block_shift) + 1;
}

/* Finds where the levels start, and where the last layer ends. */
static enum tycho_state_field lay_out(struct view *view)
{
	const struct tycho_view *state = &view->state;
	uint64_t bytes = 0;

	for_each_chunk(i)
		view->level_offsets[i] = splat(0);
	for (unsigned int level = 0; level < state->levels; level++) {
		uint64_t row = blocks_along(view, state->width, level) *
			       view->bytes * state->samples;

		if (!level && state->pitch_bytes && state->pitch_bytes < row)
			return TYCHO_STATE_PITCH;
		((uint32_t *)view->level_offsets)[level] = bytes;
		bytes += (level ? row : MAX(state->pitch_bytes, row)) *
			 blocks_along(view, state->height, level) *
			 MAX(state->depth >> level, 1);
		if (bytes > TYCHO_MAX_VIEW_BYTES)
			return TYCHO_STATE_SIZE;
	}
	bytes += (state->layers - 1) * state->layer_pitch;
	view->last_offset = bytes - view->bytes;
	return bytes > TYCHO_MAX_VIEW_BYTES ? TYCHO_STATE_SIZE : TYCHO_STATE_OK;
}

static void find_channels(struct view *view)
{
	uint32_t format = view->state.format, shift = 0;

	view->is_small_unorm = view->bytes <= 4 &&
			       TYCHO_FORMAT_KIND(format) == TYCHO_CHANNEL_UNORM;
	for (int at = 0; at < CHANNELS && view->is_small_unorm; at++) {
		int channel = format_channel_at(format, at);

		view->shifts[channel] = shift;
		view->masks[channel] = low_bits(tycho_format_bits(format, at));
		shift += tycho_format_bits(format, at);
	}
}

bool ON_PATH(view_load)(struct view *view, struct issue *issue,
			unsigned int lane, uint64_t address)
{
	struct tycho_view *state = &view->state;
	enum tycho_state_field error = TYCHO_STATE_ADDRESS;

	if (!(address % TYCHO_VIEW_ALIGN)) {
		memcpy(state, texture_read(issue, lane, address),
		       sizeof(*state));
		view->bytes = tycho_format_bytes(state->format);
		view->block_shift = tycho_format_is_compressed(state->format) ?
					    lowest_bit(TYCHO_BLOCK_TEXELS) :
					    0;
		error = check_view(state) ?: lay_out(view);
	}
	if (!descriptor_passes(issue, lane, address,
			       tycho_in_part(TYCHO_PART_VIEW, error)))
		return false;
	view->issue = issue;
	view->axes = state->shape == TYCHO_VIEW_1D ? 1 :
		     state->shape == TYCHO_VIEW_3D ? AXES :
						     2;
	view->host = find_texels(issue, state->address,
				 view->last_offset + view->bytes);
	find_channels(view);
	return true;
}

/* Serves every format, and texels that lie anywhere. */
static void read_by_lanes(const struct view *view,
			  const struct texel_address *at, struct colors *colors)
{
	uint32_t format = view->state.format;
	struct part part = at->part;

	for (int n = 0; n < CHANNELS; n++)
		colors->channels[n] = (f32v){};
	leave_vector_code();
	for_each_bit(i, part.lanes) {
		uint32_t offset = ((const uint32_t *)&at->offset)[i];
		const void *memory =
			view->host ? view->host + offset :
				     texture_read(view->issue,
						  part.chunk * CHUNK_LANES + i,
						  view->state.address + offset);
		union texel texel =
			view->block_shift ?
				compressed_texel(
					format, memory,
					((const uint32_t *)&at->in_block)[i]) :
				format_unpack(format, memory);

		for (int n = 0; n < CHANNELS; n++)
			((uint32_t *)&colors->channels[n])[i] = texel.words[n];
	}
}

FORCE_INLINE u32v read_lanes(const void *host, u32v offsets)
{
	u32v values;

	read_each(host, 4, (const uint32_t *)&offsets, (uint32_t *)&values);
	return values;
}

/* Idle lanes read too. */
FORCE_INLINE u32v offsets_inside(const struct view *view,
				 const struct texel_address *at)
{
	return unsigned_min(at->offset, splat(view->last_offset));
}

/* These two give exactly what format_unpack() would. */
FORCE_INLINE void read_small_unorm(const struct view *view,
				   const struct texel_address *at, int count,
				   struct colors *colors)
{
	bool is_srgb = view->state.format & TYCHO_FORMAT_SRGB;
	u32v offsets[SQUARE_TEXELS], words[SQUARE_TEXELS];

	for (int i = 0; i < count; i++) {
		const uint32_t *from = (const uint32_t *)&offsets[i];

		offsets[i] = offsets_inside(view, &at[i]);
		if (likely(view->bytes == 4))
			read_each(view->host, 4, from, (uint32_t *)&words[i]);
		else if (view->bytes == 2)
			read_each(view->host, 2, from, (uint32_t *)&words[i]);
		else
			read_each(view->host, 1, from, (uint32_t *)&words[i]);
	}
#pragma GCC unroll 4
	for (int n = 0; n < CHANNELS; n++) {
		uint32_t mask = view->masks[n],
			 shift = mask ? view->shifts[n] : 0;

		for (int i = 0; i < count; i++) {
			u32v bits = words[i] >> shift & mask;
			f32v *out = &colors[i].channels[n];

			if (unlikely(!mask))
				*out = (f32v){} + (float)(n == ALPHA);
			else if (unlikely(is_srgb && n != ALPHA))
				*out = (f32v)read_lanes(srgb_to_linear,
							bits * 4);
			else
				*out = to_floats(bits) / (float)mask;
		}
	}
}

static void read_words(const struct view *view, const struct texel_address *at,
		       struct colors *colors)
{
	union texel blank = format_blank(view->state.format);

	for (size_t n = 0; n < CHANNELS; n++)
		colors->channels[n] =
			(f32v)(4 * n < view->bytes ?
				       read_lanes(view->host + 4 * n,
						  offsets_inside(view, at)) :
				       splat(blank.words[n]));
}

void ON_PATH(view_read)(const struct view *view, const struct texel_address *at,
			int count, struct colors *colors)
{
	struct sm *sm = view->issue->sm;

	for (int i = 0; i < count && unlikely(sm->timed); i++)
		for_each_bit(lane, at[i].part.lanes)
			texels_add(&sm->texels,
				   view->state.address + at[i].offset[lane]);
	if (likely(view->host && view->is_small_unorm)) {
		read_small_unorm(view, at, count, colors);
		return;
	}
	for (int i = 0; i < count; i++) {
		if (view->host &&
		    tycho_format_bits(view->state.format, 0) == 32)
			read_words(view, &at[i], &colors[i]);
		else
			read_by_lanes(view, &at[i], &colors[i]);
	}
}
