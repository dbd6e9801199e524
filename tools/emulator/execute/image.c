// SPDX-License-Identifier: MIT
/* The texture unit's reads of a struct tycho_image, a lane at a time. */
#include "emulator/execute/image.h"

#include <math.h>

#include "emulator/execute/texture_unit.h"

#define WEIGHT_STEPS 256

struct reader {
	struct issue *issue;
	unsigned int lane;
	struct tycho_image image;
	/* As a view would give it. */
	uint32_t format;
	/* Of the level being read; a missing dimension has one texel. */
	uint64_t address;
	uint64_t pitch_bytes;
	int64_t sizes[AXES];
	/* How many axes are filtered. */
	int axes;
};

static uint32_t texel_bytes(const struct tycho_image *image)
{
	return TYCHO_IMAGE_CHANNEL_BYTES(image->format) *
	       TYCHO_IMAGE_CHANNELS(image->format);
}

static bool is_1_2_or_4(uint32_t number)
{
	return number == 1 || number == 2 || number == 4;
}

static enum tycho_state_field check_image(const struct tycho_image *image)
{
	uint32_t kind = TYCHO_IMAGE_KIND(image->format);
	uint32_t bytes = TYCHO_IMAGE_CHANNEL_BYTES(image->format);
	uint32_t longest = MAX(MAX(image->width, image->height), image->depth);

	if ((image->format & ~0xfffU) != TYCHO_IMAGE_MARK ||
	    kind > TYCHO_CHANNEL_FLOAT || !is_1_2_or_4(bytes) ||
	    !is_1_2_or_4(TYCHO_IMAGE_CHANNELS(image->format)) ||
	    bytes == (kind == TYCHO_CHANNEL_FLOAT ? 1 :
		      kind >= TYCHO_CHANNEL_UNORM ? 4 :
						    0))
		return TYCHO_STATE_FORMAT;
	if (image->width - 1 >= TYCHO_MAX_IMAGE_WIDTH)
		return TYCHO_STATE_WIDTH;
	if (image->height > TYCHO_MAX_IMAGE_SIZE ||
	    image->depth > TYCHO_MAX_IMAGE_SIZE)
		return TYCHO_STATE_HEIGHT;
	if (image->levels - 1 >= 32 || !(longest >> (image->levels - 1)))
		return TYCHO_STATE_LEVELS;
	if ((image->address | image->pitch_bytes) % texel_bytes(image))
		return TYCHO_STATE_ADDRESS;
	if (image->flags & ~TYCHO_IMAGE_FLAGS || image->pad ||
	    image->reserved ||
	    (image->address_modes[0] | image->address_modes[1] |
	     image->address_modes[2]) > TYCHO_ADDRESS_BORDER)
		return TYCHO_STATE_FLAGS;
	return 0;
}

static uint32_t format_of(const struct tycho_image *image)
{
	static const uint8_t layouts[][3] = {
		{ TYCHO_LAYOUT_8, TYCHO_LAYOUT_8_8, TYCHO_LAYOUT_8_8_8_8 },
		{ TYCHO_LAYOUT_16, TYCHO_LAYOUT_16_16,
		  TYCHO_LAYOUT_16_16_16_16 },
		{ TYCHO_LAYOUT_32, TYCHO_LAYOUT_32_32,
		  TYCHO_LAYOUT_32_32_32_32 },
	};

	return TYCHO_FORMAT(layouts[TYCHO_IMAGE_CHANNEL_BYTES(image->format) /
				    2][TYCHO_IMAGE_CHANNELS(image->format) / 2],
			    TYCHO_IMAGE_KIND(image->format));
}

static bool load_image(struct reader *r, uint64_t address)
{
	enum tycho_state_field error = TYCHO_STATE_ADDRESS;

	if (!(address % TYCHO_IMAGE_ALIGN)) {
		memcpy(&r->image, texture_read(r->issue, r->lane, address),
		       sizeof(r->image));
		error = check_image(&r->image);
	}
	if (!descriptor_passes(r->issue, r->lane, address,
			       tycho_in_part(TYCHO_PART_TEXTURE, error)))
		return false;
	r->format = format_of(&r->image);
	r->axes = r->image.height ? 2 : 1;
	if (r->image.depth && !(r->image.flags & TYCHO_IMAGE_LAYERED))
		r->axes = AXES;
	return true;
}

static void choose_level(struct reader *r, uint32_t level)
{
	const struct tycho_image *image = &r->image;

	r->address = image->address;
	r->sizes[0] = image->width;
	r->sizes[1] = image->height ?: 1;
	r->sizes[2] = image->depth ?: 1;
	r->pitch_bytes = image->pitch_bytes ?: r->sizes[0] * texel_bytes(image);
	while (level--) {
		r->address += r->pitch_bytes * r->sizes[1] * r->sizes[2];
		for (int axis = 0; axis < r->axes; axis++)
			r->sizes[axis] = MAX(r->sizes[axis] / 2, 1);
		r->pitch_bytes = r->sizes[0] * texel_bytes(image);
	}
}

static union texel fetch(struct reader *r, const int64_t at[AXES])
{
	uint64_t address = r->address +
			   (at[2] * r->sizes[1] + at[1]) * r->pitch_bytes +
			   at[0] * texel_bytes(&r->image);

	if (r->issue->sm->timed)
		texels_add(&r->issue->sm->texels, address);
	leave_vector_code();
	return format_unpack(r->format,
			     texture_read(r->issue, r->lane, address));
}

/* Returns -1 for the border. */
static int64_t address_texel(const struct reader *r, int axis, int64_t index)
{
	enum tycho_address_mode mode = r->image.address_modes[axis];
	int64_t size = r->sizes[axis];

	if (likely(index >= 0 && index < size))
		return index;
	if (mode == TYCHO_ADDRESS_BORDER)
		return -1;
	if (mode == TYCHO_ADDRESS_CLAMP ||
	    !(r->image.flags & TYCHO_IMAGE_NORMALIZED))
		return MAX(MIN(index, size - 1), 0);
	index = (index % (2 * size) + 2 * size) % (2 * size);
	if (index < size)
		return index;
	return mode == TYCHO_ADDRESS_WRAP ? index - size : 2 * size - 1 - index;
}

static union texel mix_texels(union texel a, union texel b, float share)
{
	for (int n = 0; n < CHANNELS; n++)
		a.reals[n] = a.reals[n] * (1 - share) + b.reals[n] * share;
	return a;
}

static bool is_filtered(const struct tycho_image *image, uint32_t flag)
{
	return image->flags & flag &&
	       TYCHO_IMAGE_KIND(image->format) >= TYCHO_CHANNEL_UNORM;
}

/* Fixes the axes from this one down, and reads the texel that they name. */
static union texel filter(struct reader *r, const float *coordinates, int axis,
			  int64_t at[AXES])
{
	bool is_linear = is_filtered(&r->image, TYCHO_IMAGE_LINEAR);
	union texel texels[2];
	int64_t steps, share;
	double position;

	if (axis < 0)
		return fetch(r, at);
	position = isnan(coordinates[axis]) ? 0 : coordinates[axis];
	if (r->image.flags & TYCHO_IMAGE_NORMALIZED)
		position *= (double)r->sizes[axis];
	position = MAX(MIN(position, 0x1p40), -0x1p40);
	steps = is_linear ?
			(int64_t)floor((position - 0.5) * WEIGHT_STEPS + 0.5) :
			(int64_t)floor(position) * WEIGHT_STEPS;
	share = steps & (WEIGHT_STEPS - 1);
	for (int n = 0; n <= !!share; n++) {
		at[axis] = address_texel(r, axis,
					 (steps - share) / WEIGHT_STEPS + n);
		if (at[axis] < 0)
			memcpy(texels[n].words, r->image.border,
			       sizeof(*texels));
		else
			texels[n] = filter(r, coordinates, axis - 1, at);
	}
	return share ? mix_texels(texels[0], texels[1],
				  (float)share / WEIGHT_STEPS) :
		       texels[0];
}

static union texel sample_level(struct reader *r,
				const union texel *coordinates, uint32_t level)
{
	int64_t at[AXES] = { 0 };

	choose_level(r, level);
	if (r->image.flags & TYCHO_IMAGE_LAYERED)
		at[2] = MIN(coordinates->words[2], r->sizes[2] - 1);
	r->issue->sm->quantum_bytes += texel_bytes(&r->image);
	return filter(r, coordinates->reals, r->axes - 1, at);
}

/* NaN becomes the least level. */
static float bias_and_clamp(const struct tycho_image *image, float level)
{
	float least = (float)image->min_level / TYCHO_LEVEL_STEPS;
	float greatest = (float)image->levels - 1 -
			 (float)image->level_margin / TYCHO_LEVEL_STEPS;

	level += (float)image->level_bias / TYCHO_LEVEL_STEPS;
	level = level > least ? level : least;
	return MAX(MIN(level, greatest), 0);
}

static union texel sample(struct reader *r, const union texel *coordinates)
{
	union texel lower;
	float level;

	if (r->image.levels == 1)
		return sample_level(r, coordinates, 0);
	level = bias_and_clamp(&r->image, coordinates->reals[3]);
	if (!is_filtered(&r->image, TYCHO_IMAGE_MIPMAP_LINEAR))
		level = ceilf(level + 0.5F) - 1;
	lower = sample_level(r, coordinates, (uint32_t)level);
	if (level == floorf(level))
		return lower;
	return mix_texels(lower,
			  sample_level(r, coordinates, (uint32_t)level + 1),
			  level - floorf(level));
}

/* Outside the image, this gives zeros. */
static union texel fetch_exactly(struct reader *r,
				 const union texel *coordinates)
{
	int64_t at[AXES];

	if (coordinates->words[3] >= r->image.levels)
		return (union texel){ 0 };
	choose_level(r, coordinates->words[3]);
	for (int axis = 0; axis < AXES; axis++) {
		at[axis] = coordinates->words[axis];
		if (at[axis] >= r->sizes[axis])
			return (union texel){ 0 };
	}
	r->issue->sm->quantum_bytes += texel_bytes(&r->image);
	return fetch(r, at);
}

const struct op *ON_PATH(read_images)(const struct op *op, struct issue *issue,
				      const void *z, const void *level)
{
	const uint32_t *a = source(op, issue, 0), *b = source(op, issue, 1);
	const uint32_t *parts[] = { a, a + TYCHO_WARP_LANES, z, level };
	struct reader r = { issue };
	u32v result[CHANNELS * CHUNKS] = {};
	uint64_t loaded = 0;

	for_each_bit(lane, issue->mask) {
		union texel coordinates, texel;

		r.lane = lane;
		if ((!loaded || X(b) != loaded) && !load_image(&r, X(b)))
			return NULL;
		loaded = X(b);
		for (int n = 0; n < CHANNELS; n++)
			coordinates.words[n] = parts[n] ? parts[n][lane] : 0;
		texel = is_signed(op) ? fetch_exactly(&r, &coordinates) :
					sample(&r, &coordinates);
		for (unsigned int n = 0; n < CHANNELS; n++)
			((uint32_t *)result)[n * TYCHO_WARP_LANES + lane] =
				texel.words[n];
	}
	if (issue->block->fault.kind)
		return NULL;
	pay_for_link(issue);
	return put_result(op, issue, result, CHANNELS);
}
