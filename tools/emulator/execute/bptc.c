// SPDX-License-Identifier: MIT
/*
 * BC6H and BC7. A block's first bits choose a mode, which says how wide its fields
 * are. A partition splits the texels into up to three subsets with two endpoints
 * each, and a texel's index picks a point between those of its subset.
 */
#include "emulator/execute/compressed.h"
#include "emulator/execute/half.h"

#define BLOCK_TEXELS (TYCHO_BLOCK_TEXELS * TYCHO_BLOCK_TEXELS)
#define PARTITIONS 64
#define WEIGHT_BITS 6

/* Each texel's subset, in one bit or two, from the least significant. */
static const uint16_t two_subsets[PARTITIONS] = {
	0xcccc, 0x8888, 0xeeee, 0xecc8, 0xc880, 0xfeec, 0xfec8, 0xec80,
	0xc800, 0xffec, 0xfe80, 0xe800, 0xffe8, 0xff00, 0xfff0, 0xf000,
	0xf710, 0x008e, 0x7100, 0x08ce, 0x008c, 0x7310, 0x3100, 0x8cce,
	0x088c, 0x3110, 0x6666, 0x366c, 0x17e8, 0x0ff0, 0x718e, 0x399c,
	0xaaaa, 0xf0f0, 0x5a5a, 0x33cc, 0x3c3c, 0x55aa, 0x9696, 0xa55a,
	0x73ce, 0x13c8, 0x324c, 0x3bdc, 0x6996, 0xc33c, 0x9966, 0x0660,
	0x0272, 0x04e4, 0x4e40, 0x2720, 0xc936, 0x936c, 0x39c6, 0x639c,
	0x9336, 0x9cc6, 0x817e, 0xe718, 0xccf0, 0x0fcc, 0x7744, 0xee22,
};

static const uint32_t three_subsets[PARTITIONS] = {
	0xaa685050, 0x6a5a5040, 0x5a5a4200, 0x5450a0a8, 0xa5a50000, 0xa0a05050,
	0x5555a0a0, 0x5a5a5050, 0xaa550000, 0xaa555500, 0xaaaa5500, 0x90909090,
	0x94949494, 0xa4a4a4a4, 0xa9a59450, 0x2a0a4250, 0xa5945040, 0x0a425054,
	0xa5a5a500, 0x55a0a0a0, 0xa8a85454, 0x6a6a4040, 0xa4a45000, 0x1a1a0500,
	0x0050a4a4, 0xaaa59090, 0x14696914, 0x69691400, 0xa08585a0, 0xaa821414,
	0x50a4a450, 0x6a5a0200, 0xa9a58000, 0x5090a0a8, 0xa8a09050, 0x24242424,
	0x00aa5500, 0x24924924, 0x24499224, 0x50a50a50, 0x500aa550, 0xaaaa4444,
	0x66660000, 0xa5a0a5a0, 0x50a050a0, 0x69286928, 0x44aaaa44, 0x66666600,
	0xaa444444, 0x54a854a8, 0x95809580, 0x96969600, 0xa85454a8, 0x80959580,
	0xaa141414, 0x96960000, 0xaaaa1414, 0xa05050a0, 0xa0a5a5a0, 0x96000000,
	0x40804080, 0xa9a8a9a8, 0xaaaaaa44, 0x2a4a5254,
};

/*
 * One texel of each subset is its anchor, whose index lacks the top bit. That of
 * the first is texel 0. These are of the second of two, and of the second and the
 * third of three.
 */
static const uint8_t anchors[][PARTITIONS] = {
	{ 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15,
	  15, 2,  8,  2,  2,  8,  8,  15, 2,  8,  2,  2,  8,  8,  2,  2,
	  15, 15, 6,  8,  2,  8,  15, 15, 2,  8,  2,  2,  2,  15, 15, 6,
	  6,  2,  6,  8,  15, 15, 2,  2,  15, 15, 15, 15, 15, 2,  2,  15 },
	{ 3, 3,	 15, 15, 8, 3,	15, 15, 8,  8,	6,  6,	6,  5,	3,  3,
	  3, 3,	 8,  15, 3, 3,	6,  10, 5,  8,	8,  6,	8,  5,	15, 15,
	  8, 15, 3,  5,	 6, 10, 8,  15, 15, 3,	15, 5,	15, 15, 15, 15,
	  3, 15, 5,  5,	 5, 8,	5,  10, 5,  10, 8,  13, 15, 12, 3,  3 },
	{ 15, 8, 8,  3,	 15, 15, 3,  8,	 15, 15, 15, 15, 15, 15, 15, 8,
	  15, 8, 15, 3,	 15, 8,	 15, 8,	 3,  15, 6,  10, 15, 15, 10, 8,
	  15, 3, 15, 10, 10, 8,	 9,  10, 6,  15, 8,  15, 3,  6,	 6,  8,
	  15, 3, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 3,  15, 15, 8 },
};

/* What is left of a block, from the least significant bit. */
struct fields {
	unsigned __int128 bits;
};

/* One texel's place in a block's partition. */
struct membership {
	unsigned int number, subset;
	/* A bit for each of the block's anchors. */
	uint32_t anchors;
};

static uint32_t take(struct fields *fields, unsigned int width)
{
	uint32_t value = (uint32_t)fields->bits & low_bits(width);

	fields->bits >>= width;
	return value;
}

/* Of a row of fields, gives one and passes over the others. */
static uint32_t take_one_of(struct fields *fields, unsigned int width,
			    unsigned int which, unsigned int count)
{
	uint32_t value = (uint32_t)(fields->bits >> which * width) &
			 low_bits(width);

	fields->bits >>= count * width;
	return value;
}

static struct membership
find_subset(unsigned int subsets, unsigned int partition, unsigned int number)
{
	if (subsets == 2)
		return (struct membership){ number,
					    two_subsets[partition] >> number &
						    1,
					    1 | BIT(anchors[0][partition]) };
	if (subsets == 3)
		return (struct membership){
			number, three_subsets[partition] >> 2 * number & 3,
			1 | BIT(anchors[1][partition]) |
				BIT(anchors[2][partition])
		};
	return (struct membership){ number, 0, 1 };
}

/* Passes over all the indices, and gives the second endpoint's 64ths for one. */
static int take_weight(struct fields *fields, unsigned int width,
		       struct membership texel)
{
	unsigned int before =
		texel.number * width -
		count_bits(texel.anchors & (BIT(texel.number) - 1));
	bool is_anchor = texel.anchors & BIT(texel.number);
	uint32_t most = low_bits(width);
	uint32_t index = (uint32_t)(fields->bits >> before) & most >> is_anchor;

	fields->bits >>= BLOCK_TEXELS * width - count_bits(texel.anchors);
	return (int)(((index << WEIGHT_BITS) + most / 2) / most);
}

static int interpolate(const int ends[2], int weight)
{
	const int whole = 1 << WEIGHT_BITS;

	return (ends[0] * (whole - weight) + ends[1] * weight + whole / 2) >>
	       WEIGHT_BITS;
}

/* The number of subsets, and then the widths of the fields in their order. */
static const struct bc7_mode {
	uint8_t subsets, partition, rotation, selection, color, alpha;
	/* One more low bit for all channels of an endpoint, or of a subset's two. */
	uint8_t own_low, shared_low;
	uint8_t index, second_index;
} bc7_modes[] = {
	{ 3, 4, 0, 0, 4, 0, 1, 0, 3, 0 }, { 2, 6, 0, 0, 6, 0, 0, 1, 3, 0 },
	{ 3, 6, 0, 0, 5, 0, 0, 0, 2, 0 }, { 2, 6, 0, 0, 7, 0, 1, 0, 2, 0 },
	{ 1, 0, 2, 1, 5, 6, 0, 0, 2, 3 }, { 1, 0, 2, 0, 7, 8, 0, 0, 2, 2 },
	{ 1, 0, 0, 0, 7, 7, 1, 0, 4, 0 }, { 2, 6, 0, 0, 5, 5, 1, 0, 2, 0 },
};

/* Gives a subset's endpoints in 8 bits. */
static void take_bc7_ends(struct fields *fields, const struct bc7_mode *mode,
			  unsigned int subset, int ends[CHANNELS][2])
{
	const unsigned int widths[] = { mode->color, mode->color, mode->color,
					mode->alpha };
	unsigned int low_width = mode->own_low + mode->shared_low;
	uint32_t pairs[CHANNELS], lows;

	for (int n = 0; n < CHANNELS; n++)
		pairs[n] = take_one_of(fields, 2 * widths[n], subset,
				       mode->subsets);
	lows = take_one_of(fields, 2 * mode->own_low + mode->shared_low, subset,
			   mode->subsets);
	lows *= mode->shared_low ? 3 : 1;
	for (int n = 0; n < CHANNELS; n++) {
		unsigned int width = widths[n] + low_width;

		for (int end = 0; end < 2; end++) {
			uint32_t value = pairs[n] >> end * widths[n] &
					 low_bits(widths[n]);

			value = (value << low_width | (lows >> end & 1))
				<< (8 - width);
			ends[n][end] = widths[n] ?
					       (int)(value | value >> width) :
					       UINT8_MAX;
		}
	}
}

union texel bc7_texel(const void *block, unsigned int number)
{
	unsigned int mode_bits = *(const uint8_t *)block, rotation, selection;
	int ends[CHANNELS][2], weights[2];
	const struct bc7_mode *mode;
	struct membership place;
	struct fields fields;
	union texel texel;

	if (!mode_bits)
		return (union texel){ 0 };
	mode = &bc7_modes[lowest_bit(mode_bits)];
	memcpy(&fields.bits, block, sizeof(fields.bits));
	take(&fields, lowest_bit(mode_bits) + 1);
	place = find_subset(mode->subsets, take(&fields, mode->partition),
			    number);
	rotation = take(&fields, mode->rotation);
	selection = take(&fields, mode->selection);
	take_bc7_ends(&fields, mode, place.subset, ends);
	weights[0] = take_weight(&fields, mode->index, place);
	weights[1] = mode->second_index ?
			     take_weight(&fields, mode->second_index, place) :
			     weights[0];
	for (unsigned int n = 0; n < CHANNELS; n++)
		texel.words[n] = interpolate(
			ends[n], weights[(n == ALPHA) != selection]);
	/* A rotation of 1, 2 or 3 swaps alpha with red, green or blue. */
	for (unsigned int n = 0; n < ALPHA; n++) {
		uint32_t word = texel.words[n];

		if (rotation == n + 1) {
			texel.words[n] = texel.words[ALPHA];
			texel.words[ALPHA] = word;
		}
	}
	return texel;
}

/* clang-format off */
/* The channels of endpoints 0 and 1, and of the second subset's 2 and 3. */
enum bc6h_field {
	NO_FIELD, R0, R1, R2, R3, G0, G1, G2, G3, B0, B1, B2, B3, BC6H_FIELDS
};

/*
 * How each mode scatters the endpoints, after its own bits. { R0, 9, 0 } is ten bits
 * of a field that start with bit 0 and end with bit 9.
 */
static const struct bc6h_run {
	uint8_t field, last, first;
} bc6h_modes[32][22] = {
	[0] = {
		{ G2, 4, 4 }, { B2, 4, 4 }, { B3, 4, 4 }, { R0, 9, 0 },
		{ G0, 9, 0 }, { B0, 9, 0 }, { R1, 4, 0 }, { G3, 4, 4 },
		{ G2, 3, 0 }, { G1, 4, 0 }, { B3, 0, 0 }, { G3, 3, 0 },
		{ B1, 4, 0 }, { B3, 1, 1 }, { B2, 3, 0 }, { R2, 4, 0 },
		{ B3, 2, 2 }, { R3, 4, 0 }, { B3, 3, 3 },
	},
	[1] = {
		{ G2, 5, 5 }, { G3, 5, 4 }, { R0, 6, 0 }, { B3, 1, 0 },
		{ B2, 4, 4 }, { G0, 6, 0 }, { B2, 5, 5 }, { B3, 2, 2 },
		{ G2, 4, 4 }, { B0, 6, 0 }, { B3, 3, 3 }, { B3, 4, 5 },
		{ R1, 5, 0 }, { G2, 3, 0 }, { G1, 5, 0 }, { G3, 3, 0 },
		{ B1, 5, 0 }, { B2, 3, 0 }, { R2, 5, 0 }, { R3, 5, 0 },
	},
	[2] = {
		{ R0, 9, 0 }, { G0, 9, 0 }, { B0, 9, 0 }, { R1, 4, 0 },
		{ R0, 10, 10 }, { G2, 3, 0 }, { G1, 3, 0 }, { G0, 10, 10 },
		{ B3, 0, 0 }, { G3, 3, 0 }, { B1, 3, 0 }, { B0, 10, 10 },
		{ B3, 1, 1 }, { B2, 3, 0 }, { R2, 4, 0 }, { B3, 2, 2 },
		{ R3, 4, 0 }, { B3, 3, 3 },
	},
	[6] = {
		{ R0, 9, 0 }, { G0, 9, 0 }, { B0, 9, 0 }, { R1, 3, 0 },
		{ R0, 10, 10 }, { G3, 4, 4 }, { G2, 3, 0 }, { G1, 4, 0 },
		{ G0, 10, 10 }, { G3, 3, 0 }, { B1, 3, 0 }, { B0, 10, 10 },
		{ B3, 1, 1 }, { B2, 3, 0 }, { R2, 3, 0 }, { B3, 0, 0 },
		{ B3, 2, 2 }, { R3, 3, 0 }, { G2, 4, 4 }, { B3, 3, 3 },
	},
	[10] = {
		{ R0, 9, 0 }, { G0, 9, 0 }, { B0, 9, 0 }, { R1, 3, 0 },
		{ R0, 10, 10 }, { B2, 4, 4 }, { G2, 3, 0 }, { G1, 3, 0 },
		{ G0, 10, 10 }, { B3, 0, 0 }, { G3, 3, 0 }, { B1, 4, 0 },
		{ B0, 10, 10 }, { B2, 3, 0 }, { R2, 3, 0 }, { B3, 2, 1 },
		{ R3, 3, 0 }, { B3, 3, 4 },
	},
	[14] = {
		{ R0, 8, 0 }, { B2, 4, 4 }, { G0, 8, 0 }, { G2, 4, 4 },
		{ B0, 8, 0 }, { B3, 4, 4 }, { R1, 4, 0 }, { G3, 4, 4 },
		{ G2, 3, 0 }, { G1, 4, 0 }, { B3, 0, 0 }, { G3, 3, 0 },
		{ B1, 4, 0 }, { B3, 1, 1 }, { B2, 3, 0 }, { R2, 4, 0 },
		{ B3, 2, 2 }, { R3, 4, 0 }, { B3, 3, 3 },
	},
	[18] = {
		{ R0, 7, 0 }, { G3, 4, 4 }, { B2, 4, 4 }, { G0, 7, 0 },
		{ B3, 2, 2 }, { G2, 4, 4 }, { B0, 7, 0 }, { B3, 4, 3 },
		{ R1, 5, 0 }, { G2, 3, 0 }, { G1, 4, 0 }, { B3, 0, 0 },
		{ G3, 3, 0 }, { B1, 4, 0 }, { B3, 1, 1 }, { B2, 3, 0 },
		{ R2, 5, 0 }, { R3, 5, 0 },
	},
	[22] = {
		{ R0, 7, 0 }, { B3, 0, 0 }, { B2, 4, 4 }, { G0, 7, 0 },
		{ G2, 4, 5 }, { B0, 7, 0 }, { G3, 5, 5 }, { B3, 4, 4 },
		{ R1, 4, 0 }, { G3, 4, 4 }, { G2, 3, 0 }, { G1, 5, 0 },
		{ G3, 3, 0 }, { B1, 4, 0 }, { B3, 1, 1 }, { B2, 3, 0 },
		{ R2, 4, 0 }, { B3, 2, 2 }, { R3, 4, 0 }, { B3, 3, 3 },
	},
	[26] = {
		{ R0, 7, 0 }, { B3, 1, 1 }, { B2, 4, 4 }, { G0, 7, 0 },
		{ B2, 5, 5 }, { G2, 4, 4 }, { B0, 7, 0 }, { B3, 4, 5 },
		{ R1, 4, 0 }, { G3, 4, 4 }, { G2, 3, 0 }, { G1, 4, 0 },
		{ B3, 0, 0 }, { G3, 3, 0 }, { B1, 5, 0 }, { B2, 3, 0 },
		{ R2, 4, 0 }, { B3, 2, 2 }, { R3, 4, 0 }, { B3, 3, 3 },
	},
	[30] = {
		{ R0, 5, 0 }, { G3, 4, 4 }, { B3, 1, 0 }, { B2, 4, 4 },
		{ G0, 5, 0 }, { G2, 5, 5 }, { B2, 5, 5 }, { B3, 2, 2 },
		{ G2, 4, 4 }, { B0, 5, 0 }, { G3, 5, 5 }, { B3, 3, 3 },
		{ B3, 4, 5 }, { R1, 5, 0 }, { G2, 3, 0 }, { G1, 5, 0 },
		{ G3, 3, 0 }, { B1, 5, 0 }, { B2, 3, 0 }, { R2, 5, 0 },
		{ R3, 5, 0 },
	},
	[3] = {
		{ R0, 9, 0 }, { G0, 9, 0 }, { B0, 9, 0 }, { R1, 9, 0 },
		{ G1, 9, 0 }, { B1, 9, 0 },
	},
	[7] = {
		{ R0, 9, 0 }, { G0, 9, 0 }, { B0, 9, 0 }, { R1, 8, 0 },
		{ R0, 10, 10 }, { G1, 8, 0 }, { G0, 10, 10 }, { B1, 8, 0 },
		{ B0, 10, 10 },
	},
	[11] = {
		{ R0, 9, 0 }, { G0, 9, 0 }, { B0, 9, 0 }, { R1, 7, 0 },
		{ R0, 10, 11 }, { G1, 7, 0 }, { G0, 10, 11 }, { B1, 7, 0 },
		{ B0, 10, 11 },
	},
	[15] = {
		{ R0, 9, 0 }, { G0, 9, 0 }, { B0, 9, 0 }, { R1, 3, 0 },
		{ R0, 10, 15 }, { G1, 3, 0 }, { G0, 10, 15 }, { B1, 3, 0 },
		{ B0, 10, 15 },
	},
};
/* clang-format on */

struct bc6h_ends {
	uint32_t values[BC6H_FIELDS];
	unsigned int widths[BC6H_FIELDS];
};

static void take_bc6h_ends(struct fields *fields, const struct bc6h_run *run,
			   struct bc6h_ends *ends)
{
	for (; run->field; run++) {
		unsigned int width = abs(run->last - run->first) + 1;
		uint32_t *value = &ends->values[run->field];

		if (run->last >= run->first)
			*value |= take(fields, width) << run->first;
		else
			for (int bit = run->first; bit >= run->last; bit--)
				*value |= take(fields, 1) << bit;
		ends->widths[run->field] += width;
	}
}

/* Widens an endpoint to 16 bits, of which one may be its sign. */
static int unquantize(uint32_t bits, unsigned int width, bool is_signed)
{
	int value = is_signed ? with_sign(bits, width) : (int)bits;
	int size = abs(value);

	if (width == 16 || !value)
		return value;
	if (size >= (int)low_bits(width - is_signed))
		size = is_signed ? INT16_MAX : UINT16_MAX;
	else
		size = (2 * size + 1) << (15 - width);
	return value < 0 ? -size : size;
}

/* A field narrower than its channel's first is a difference from that. */
static int bc6h_end(const struct bc6h_ends *ends, unsigned int first,
		    unsigned int end, bool is_signed)
{
	unsigned int width = ends->widths[first];
	uint32_t bits = ends->values[first + end];

	if (ends->widths[first + end] < width)
		bits = (ends->values[first] +
			with_sign(bits, ends->widths[first + end])) &
		       low_bits(width);
	return unquantize(bits, width, is_signed);
}

union texel bc6h_texel(const void *block, unsigned int number, bool is_signed)
{
	union texel texel = { .reals[ALPHA] = 1 };
	struct membership place;
	struct bc6h_ends ends = { 0 };
	struct fields fields;
	unsigned int mode;
	int weight;

	memcpy(&fields.bits, block, sizeof(fields.bits));
	mode = take(&fields, fields.bits & 2 ? 5 : 2);
	if (!bc6h_modes[mode]->field)
		return texel;
	take_bc6h_ends(&fields, bc6h_modes[mode], &ends);
	place = ends.widths[R2] ? find_subset(2, take(&fields, 5), number) :
				  find_subset(1, 0, number);
	weight = take_weight(&fields, ends.widths[R2] ? 3 : 4, place);
	for (int n = 0; n < ALPHA; n++) {
		int pair[2], value;

		for (int end = 0; end < 2; end++)
			pair[end] = bc6h_end(&ends, R0 + n * (G0 - R0),
					     2 * place.subset + end, is_signed);
		value = interpolate(pair, weight);
		/* The scale makes the greatest value the greatest finite half. */
		texel.reals[n] =
			from_half(abs(value) * 31 >> (is_signed ? 5 : 6) |
				  (value < 0 ? HALF_SIGN : 0));
	}
	return texel;
}
