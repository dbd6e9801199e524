// SPDX-License-Identifier: MIT
#include "emulator/execute/filter.h"

#include "emulator/execute/cube.h"

/* From here on, a single has no fraction. */
#define FARTHEST_TEXEL 0x1p23F

/* Two neighbouring texels on one axis, and the second one's share. */
struct taps {
	u32v indices[2];
	/* The lanes in which each lies in the border, or off its cube's face. */
	uint32_t outside[2];
	f32v share;
};

struct neighbours {
	struct level level;
	struct taps taps[AXES];
	/* The lanes that need the second taps. */
	uint32_t linear;
};

static bool is_seamless(const struct filter *filter)
{
	return filter->view.state.shape == TYCHO_VIEW_CUBE &&
	       !(filter->sampler.flags & TYCHO_SAMPLER_CUBE_SEAMS);
}

/* The quotient may round up to the next whole number, but no further. */
FORCE_INLINE u32v modulo(u32v index, u32v size)
{
	u32v rest = index - floored(to_floats(index) / to_floats(size)) * size;

	return pick((s32v)rest, rest + size, rest);
}

FORCE_INLINE u32v apply_address_mode(unsigned int mode, u32v index, u32v size)
{
	switch (mode) {
	case TYCHO_ADDRESS_WRAP:
		return modulo(index, size);
	case TYCHO_ADDRESS_CLAMP:
		return pick((s32v)index, splat(0),
			    unsigned_min(index, size - 1));
	case TYCHO_ADDRESS_MIRROR:
		index = modulo(index, 2 * size);
		return unsigned_min(index, 2 * size - 1 - index);
	case TYCHO_ADDRESS_MIRROR_ONCE:
		return unsigned_min(pick((s32v)index, ~index, index), size - 1);
	default:
		return index;
	}
}

FORCE_INLINE void find_taps(const struct filter *filter,
			    const struct point *point, int axis, u32v size,
			    s32v linear, struct taps *taps)
{
	unsigned int mode = filter->sampler.address_modes[axis];
	f32v position = point->at[axis];
	u32v first;

	if (!(filter->sampler.flags & TYCHO_SAMPLER_UNNORMALIZED))
		position *= to_floats(size);
	position = pick_floats(either_is_nan(position, position), (f32v){},
			       position);
	position = clamped(position, -FARTHEST_TEXEL, FARTHEST_TEXEL);
	position = pick_floats(linear, position - 0.5F, position);
	first = floored(position);
	taps->share = position - to_floats(first);
	first += point->offsets[axis];
	if (unlikely(is_seamless(filter))) {
		first = pick(linear, first, unsigned_min(first, size - 1));
		mode = TYCHO_ADDRESS_BORDER;
	}
#pragma GCC unroll 2
	for (uint32_t n = 0; n < 2; n++) {
		uint32_t outside = condition_bits(first + n >= size);

		taps->indices[n] =
			outside ? apply_address_mode(mode, first + n, size) :
				  first + n;
		taps->outside[n] = mode == TYCHO_ADDRESS_BORDER ? outside : 0;
	}
}

FORCE_INLINE void find_neighbours(const struct filter *filter,
				  const struct point *point, u32v level,
				  s32v linear, struct neighbours *found)
{
	found->level = view_level(&filter->view, level);
	found->linear = condition_bits(linear);
#pragma GCC unroll 3
	for (int axis = 0; axis < AXES; axis++) {
		struct taps *taps = &found->taps[axis];

		taps->indices[0] = splat(0);
		taps->outside[0] = 0;
		if (axis < filter->view.axes)
			find_taps(filter, point, axis, found->level.sizes[axis],
				  linear, taps);
	}
}

/* Channels that the format lacks are not the border's either. */
static void paint_border(const struct filter *filter, uint32_t lanes,
			 struct colors *colors)
{
	uint32_t format = filter->view.state.format;
	union texel border = format_blank(format);

	for (uint32_t n = 0; n < CHANNELS; n++) {
		if (n < tycho_format_channels(format))
			border.words[n] = filter->sampler.border[n];
		colors->channels[n] =
			(f32v)pick_lanes(lanes, 0, splat(border.words[n]),
					 (u32v)colors->channels[n]);
	}
}

static void compare(const struct filter *filter, const struct point *point,
		    struct colors *colors)
{
	f32v ours = point->reference, red = colors->channels[0];
	s32v outcome = ((ours < red) & TYCHO_COMPARE_LESS) |
		       ((ours == red) & TYCHO_COMPARE_EQUAL) |
		       ((ours > red) & TYCHO_COMPARE_GREATER);

	outcome |= (outcome == 0) & TYCHO_COMPARE_UNORDERED;
	colors->channels[0] =
		pick_floats((outcome & filter->sampler.compare) != 0,
			    (f32v){} + 1, (f32v){});
}

/*
 * Bits 0, 1 and 2 of the corner choose the second tap in x, y and z. Returns the
 * lanes that get the border instead.
 */
FORCE_INLINE uint32_t locate_corner(const struct filter *filter,
				    struct part part, const struct point *point,
				    const struct neighbours *around, int corner,
				    struct texel_address *address)
{
	u32v at[AXES], face = point->face;
	uint32_t outside = 0;

#pragma GCC unroll 3
	for (int axis = 0; axis < AXES; axis++) {
		at[axis] = around->taps[axis].indices[corner >> axis & 1];
		outside |= around->taps[axis].outside[corner >> axis & 1];
	}
	outside &= part.lanes;
	if (unlikely(outside && is_seamless(filter))) {
		cube_cross_edge(around->level.sizes[0], &face, at);
		outside = 0;
	}
	view_locate(&filter->view, &around->level, at, point->layer + face,
		    address);
	address->part = (struct part){ part.chunk, part.lanes & ~outside };
	return outside;
}

/* Only three texels meet at a cube's corner. The fourth is their mean. */
static void fill_cube_corners(const struct taps *taps,
			      struct colors square[SQUARE_TEXELS])
{
	for (int i = 0; i < SQUARE_TEXELS; i++) {
		uint32_t lanes = taps[0].outside[i & 1] &
				 taps[1].outside[i / 2];

		for (int n = 0; n < CHANNELS && lanes; n++) {
			f32v sum = square[i ^ 1].channels[n] +
				   square[i ^ 2].channels[n] +
				   square[i ^ 3].channels[n];

			square[i].channels[n] = (f32v)pick_lanes(
				lanes, 0, chunk_out(sum / 3, 0),
				(u32v)square[i].channels[n]);
		}
	}
}

/* Reads the first texels of a slice's square. Only linear lanes go past one. */
static void read_square(const struct filter *filter, struct part part,
			const struct point *point,
			const struct neighbours *around, int slice, int texels,
			struct colors square[SQUARE_TEXELS])
{
	struct texel_address addresses[SQUARE_TEXELS];
	uint32_t borders[SQUARE_TEXELS];
	int first = slice * SQUARE_TEXELS;

	borders[0] =
		locate_corner(filter, part, point, around, first, addresses);
	part.lanes &= around->linear;
	for (int i = 1; i < texels; i++)
		borders[i] = locate_corner(filter, part, point, around,
					   first + i, &addresses[i]);
	ON_PATH(view_read)(&filter->view, addresses, texels, square);
	for (int i = 0; i < texels; i++) {
		if (unlikely(borders[i]))
			paint_border(filter, borders[i], &square[i]);
		if (unlikely(filter->compares))
			compare(filter, point, &square[i]);
	}
	if (unlikely(is_seamless(filter)) && texels == SQUARE_TEXELS &&
	    !tycho_format_is_integer(filter->view.state.format))
		fill_cube_corners(around->taps, square);
}

static void filter_slice(const struct filter *filter, struct part part,
			 const struct point *point,
			 const struct neighbours *around, int slice,
			 struct colors *colors)
{
	uint32_t linear = part.lanes & around->linear;
	int texels = !linear ? 1 : filter->view.axes == 1 ? 2 : SQUARE_TEXELS;
	const struct taps *taps = around->taps;
	struct colors square[SQUARE_TEXELS];

	read_square(filter, part, point, around, slice, texels, square);
	if (texels > 1)
		mix(&square[0], &square[1], taps[0].share, linear);
	if (texels > 2) {
		mix(&square[2], &square[3], taps[0].share, linear);
		mix(&square[0], &square[2], taps[1].share, linear);
	}
#pragma GCC unroll 4
	for (int n = 0; n < CHANNELS; n++)
		colors->channels[n] = square[0].channels[n];
}

void ON_PATH(filter_level)(const struct filter *filter, struct part part,
			   const struct point *point, u32v level, s32v linear,
			   struct colors *colors)
{
	struct neighbours around;
	struct colors behind;

	find_neighbours(filter, point, level, linear, &around);
	filter_slice(filter, part, point, &around, 0, colors);
	part.lanes &= around.linear;
	if (filter->view.axes < AXES || !part.lanes)
		return;
	filter_slice(filter, part, point, &around, 1, &behind);
	mix(colors, &behind, around.taps[2].share, part.lanes);
}

void ON_PATH(filter_gather)(const struct filter *filter, struct part part,
			    const struct point *point,
			    struct colors square[SQUARE_TEXELS])
{
	struct neighbours around;

	find_neighbours(filter, point, splat(0), (s32v)splat(~0U), &around);
	read_square(filter, part, point, &around, 0, SQUARE_TEXELS, square);
}
