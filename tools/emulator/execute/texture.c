// SPDX-License-Identifier: MIT
/* The tex instructions. All but the reading of texels is done a chunk at a time. */
#include "emulator/execute/image.h"
#include "emulator/execute/texture_unit.h"

#define MAX_LEVELS 14

_Static_assert(TYCHO_MAX_SURFACE_SIZE < 1 << MAX_LEVELS, "too few levels");
_Static_assert(32ULL * TYCHO_MAX_SURFACE_SIZE * TYCHO_MAX_SURFACE_SIZE <=
		       UINT32_MAX,
	       "offsets need more than 32 bits");

struct sampler {
	struct issue *issue;
	unsigned int lane;
	struct tycho_texture texture;
	u32v level_offsets[CHUNKS];
	/* All its texels, if they lie in one piece; and the last one's offset. */
	const uint8_t *host;
	uint32_t last_offset;
	uint32_t bytes_charged;
};

/* Two neighbouring texels on one axis, and the second one's share. */
struct taps {
	u32v first, second;
	f32v share;
};

static bool load_texture(struct sampler *sampler, uint64_t address)
{
	struct tycho_texture *texture = &sampler->texture;
	uint32_t error = tycho_in_part(TYCHO_PART_TEXTURE, TYCHO_STATE_ADDRESS);
	uint32_t offset = 0;

	if (!(address % TYCHO_TEXTURE_ALIGN)) {
		memcpy(texture,
		       texture_read(sampler->issue, sampler->lane, address),
		       sizeof(*texture));
		error = tycho_texture_check(texture);
	}
	if (error && texture->format & TYCHO_IMAGE_MARK)
		return false;
	if (!descriptor_passes(sampler->issue, sampler->lane, address, error))
		return false;

	for (uint32_t i = 0; i < texture->levels; i++) {
		((uint32_t *)sampler->level_offsets)[i] = offset;
		offset += MAX(texture->width >> i, 1) *
			  MAX(texture->height >> i, 1) *
			  tycho_pixel_bytes(texture->format);
	}
	sampler->host = find_texels(sampler->issue, texture->address, offset);
	sampler->last_offset = offset - tycho_pixel_bytes(texture->format);
	return true;
}

/* Into 0 to 1, whatever it was. */
FORCE_INLINE f32v normalise(f32v coordinate, bool clamp)
{
	f32v whole;

	if (clamp)
		return clamped(coordinate, 0, 1);
	coordinate =
		pick_floats((coordinate < 0x1p23F) & (coordinate > -0x1p23F),
			    coordinate, (f32v){});
	whole = to_floats(truncated(coordinate));
	return coordinate - pick_floats(whole > coordinate, whole - 1, whole);
}

/* Without the linear filter, only the first counts. */
FORCE_INLINE struct taps find_taps(f32v coordinate, u32v size, s32v linear,
				   bool clamp)
{
	f32v scaled = coordinate * to_floats(size), position = scaled + 0.5F;
	u32v second = truncated(position), last = size - 1;
	u32v first = pick(second == 0, clamp ? splat(0) : last, second - 1);

	return (struct taps){
		pick(linear, first, unsigned_min(truncated(scaled), last)),
		pick(second == size, clamp ? last : splat(0), second),
		position - to_floats(second),
	};
}

/* One texel for each lane of a chunk: first its offset, and then its words. */
struct texels {
	u32v offsets, words[4];
};

static void read_by_lanes(struct sampler *sampler, struct part part,
			  struct texels *texels, size_t words)
{
	memset(texels->words, 0, sizeof(texels->words));
	for_each_bit(i, part.lanes) {
		const uint32_t *texel;

		sampler->lane = part.chunk * CHUNK_LANES + i;
		texel = texture_read(sampler->issue, sampler->lane,
				     sampler->texture.address +
					     texels->offsets[i]);
		for (size_t word = 0; word < words; word++)
			texels->words[word][i] = texel[word];
	}
}

FORCE_INLINE void read_texels(struct sampler *sampler, struct part part,
			      u32v offsets, struct texels *texels)
{
	size_t words = sampler->texture.format == TYCHO_PIXEL_RGBA32F ? 4 : 1;
	struct sm *sm = sampler->issue->sm;

	/* Idle lanes read too, and may have any offset. */
	texels->offsets = unsigned_min(offsets, splat(sampler->last_offset));
	if (unlikely(sm->timed))
		for_each_bit(i, part.lanes)
			texels_add(&sm->texels, sampler->texture.address +
							texels->offsets[i]);
	if (unlikely(!sampler->host)) {
		read_by_lanes(sampler, part, texels, words);
		return;
	}
	for (size_t word = 0; word < words; word++)
		read_each(sampler->host + 4 * word, 4,
			  (const uint32_t *)&texels->offsets,
			  (uint32_t *)&texels->words[word]);
}

FORCE_INLINE struct colors colors_of(const struct texels *texels,
				     uint32_t format)
{
	struct colors colors = { { (f32v)texels->words[0],
				   [3] = (f32v){} + 1 } };

#pragma GCC unroll 4
	for (int i = 0; i < 4; i++) {
		if (format == TYCHO_PIXEL_RGBA32F)
			colors.channels[i] = (f32v)texels->words[i];
		else if (format != TYCHO_PIXEL_R32F)
			colors.channels[i] =
				to_floats(texels->words[0] >> 8 * i & 255) /
				255;
	}
	return colors;
}

/* Neighbouring lanes share texels, so each level costs one texel's traffic. */
static struct colors sample_level(struct sampler *sampler, struct part part,
				  u32v level, const f32v *at, s32v linear)
{
	const struct tycho_texture *texture = &sampler->texture;
	uint32_t bytes = tycho_pixel_bytes(texture->format);
	u32v width = splat(texture->width) >> level,
	     height = splat(texture->height) >> level;
	struct part filtered = { part.chunk,
				 part.lanes & condition_bits(linear) };
	struct colors upper, lower, right;
	u32v start = permute_lanes(sampler->level_offsets, level), row;
	uint32_t format = texture->format;
	struct texels texels[4];
	struct taps x, y;

	width -= (u32v)(width == 0);
	height -= (u32v)(height == 0);
	x = find_taps(at[0], width, linear,
		      texture->flags & TYCHO_TEXTURE_CLAMP_U);
	y = find_taps(at[1], height, linear,
		      texture->flags & TYCHO_TEXTURE_CLAMP_V);
	sampler->bytes_charged += bytes * count_bits(part.lanes);

	row = start + y.first * width * bytes;
	read_texels(sampler, part, row + x.first * bytes, &texels[0]);
	if (!filtered.lanes)
		return colors_of(&texels[0], format);
	read_texels(sampler, filtered, row + x.second * bytes, &texels[1]);
	row = start + y.second * width * bytes;
	read_texels(sampler, filtered, row + x.first * bytes, &texels[2]);
	read_texels(sampler, filtered, row + x.second * bytes, &texels[3]);

	upper = colors_of(&texels[0], format);
	right = colors_of(&texels[1], format);
	mix(&upper, &right, x.share, filtered.lanes);
	lower = colors_of(&texels[2], format);
	right = colors_of(&texels[3], format);
	mix(&lower, &right, x.share, filtered.lanes);
	mix(&upper, &lower, y.share, filtered.lanes);
	return upper;
}

static struct colors sample(struct sampler *sampler, struct part part,
			    const f32v *coordinates, f32v detail)
{
	uint32_t flags = sampler->texture.flags;
	s32v linear = (pick(detail > 0, splat(TYCHO_TEXTURE_MINIFY_LINEAR),
			    splat(TYCHO_TEXTURE_MAGNIFY_LINEAR)) &
		       flags) != 0;
	f32v at[2] = { normalise(coordinates[part.chunk],
				 flags & TYCHO_TEXTURE_CLAMP_U),
		       normalise(coordinates[CHUNKS + part.chunk],
				 flags & TYCHO_TEXTURE_CLAMP_V) };
	struct colors colors, smaller;
	u32v level;

	detail = clamped(detail, 0, (float)sampler->texture.levels - 1);
	if (!(flags & TYCHO_TEXTURE_MIPMAP_LINEAR))
		return sample_level(sampler, part, nearest_level(detail), at,
				    linear);
	level = truncated(detail);
	colors = sample_level(sampler, part, level, at, linear);
	part.lanes &= condition_bits(detail != to_floats(level));
	if (!part.lanes)
		return colors;
	smaller = sample_level(sampler, part, level + 1, at, linear);
	mix(&colors, &smaller, detail - to_floats(level), part.lanes);
	return colors;
}

/* From the longer of the steps to the quad's next pixel in x and in y. */
FORCE_INLINE f32v quad_details(const struct tycho_texture *texture, f32v u,
			       f32v v)
{
	f32v longest = {};
	f64v detail;

#pragma GCC unroll 2
	for (int next = 1; next <= 2; next++) {
		f32v along_u = step_in_quad(u, next) * (float)texture->width;
		f32v along_v = step_in_quad(v, next) * (float)texture->height;
		f32v squared = along_u * along_u + along_v * along_v;

		longest = pick_floats(squared > longest, squared, longest);
	}
	if (!condition_bits(longest > 1))
		return (f32v){};
	detail = ON_PATH(logarithm)(singles_to_doubles(longest, false)) / 2;
	return pick_floats(longest > 1, doubles_to_singles(detail, detail),
			   (f32v){});
}

static void sample_lanes(struct sampler *sampler, const f32v *coordinates,
			 const f32v *details, uint32_t lanes, u32v *result)
{
	int width = lanes_at_a_time(sampler->issue, sampler->host);

	for (int first = 0; first < TYCHO_WARP_LANES; first += width) {
		int chunk = first / CHUNK_LANES;
		uint32_t some = lanes & low_bits(width) << first;
		struct part part = { chunk, chunk_mask(some, chunk) };
		struct colors colors;

		if (!some)
			continue;
		colors = sample(
			sampler, part, coordinates,
			details ? details[chunk] :
				  quad_details(&sampler->texture,
					       coordinates[chunk],
					       coordinates[CHUNKS + chunk]));
		for (int i = 0; i < 4; i++) {
			u32v *out = &result[i * CHUNKS + chunk];

			*out = pick_lanes(some, chunk,
					  chunk_out(colors.channels[i], 0),
					  *out);
		}
	}
}

static const struct op *read_texture(const struct op *op, struct issue *issue,
				     const f32v *details)
{
	const uint32_t *b = source(op, issue, 1);
	const f32v *a = source(op, issue, 0);
	struct sampler sampler = { issue };
	u32v result[4 * CHUNKS] = {};

	for (uint32_t left = issue->mask, lanes; left; left &= ~lanes) {
		unsigned int lane = lowest_bit(left);

		lanes = left & lanes_equal_to(b, b[lane]) &
			lanes_equal_to(b + TYCHO_WARP_LANES, X(b) >> 32);
		sampler.lane = lane;
		if (!load_texture(&sampler, X(b)))
			return issue->block->fault.kind ?
				       NULL :
				       ON_PATH(read_images)(op, issue, NULL,
							    details);
		sample_lanes(&sampler, a, details, lanes, result);
	}
	if (issue->block->fault.kind)
		return NULL;
	issue->sm->quantum_bytes += sampler.bytes_charged;
	pay_for_link(issue);
	return put_result(op, issue, result, 4);
}

HANDLER(tex)
{
	return read_texture(op, issue, NULL);
}

HANDLER(tex_level)
{
	return read_texture(op, issue, source(op, issue, 2));
}

HANDLER(tex_image)
{
	const uint32_t *a = source(op, issue, 0);

	return ON_PATH(read_images)(op, issue, a + 2L * TYCHO_WARP_LANES,
				    a + 3L * TYCHO_WARP_LANES);
}

op_handler ON_PATH(choose_texture)(enum tycho_opcode opcode)
{
	if (opcode == TYCHO_OP_TEX_IMAGE)
		return tex_image;
	if (opcode == TYCHO_OP_TEX)
		return tex;
	return opcode == TYCHO_OP_TEX_LEVEL ? tex_level : NULL;
}
