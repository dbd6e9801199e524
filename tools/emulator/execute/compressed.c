// SPDX-License-Identifier: MIT
/* In BC1 to BC5, a texel's index picks a point between a block's two endpoints. */
#include "emulator/execute/compressed.h"

#include <string.h>
#include <sys/param.h>

/* The formats of 16 bytes are two independent halves. */
static uint64_t half_of(const void *block, size_t which)
{
	uint64_t bits;

	memcpy(&bits, (const char *)block + which * sizeof(bits), sizeof(bits));
	return bits;
}

/* Indices 0 and 1 are the endpoints, and the others lie evenly between them. */
static float between(int first, int second, int index, int steps, int unit)
{
	int weight = index == 1 ? steps : MAX(index - 1, 0);

	return (float)(first * (steps - weight) + second * weight) /
	       (float)(steps * unit);
}

/* In BC1, endpoints in rising order make the last index black and transparent. */
static union texel decode_color(uint64_t bits, unsigned int number, bool is_bc1)
{
	static const int shifts[] = { 11, 5, 0 }, masks[] = { 31, 63, 31 };
	int first = (uint16_t)bits, second = (uint16_t)(bits >> 16);
	int index = (int)(bits >> (32 + 2 * number) & 3);
	int steps = is_bc1 && first <= second ? 2 : 3;
	union texel texel = { .reals[ALPHA] = 1 };

	if (index > steps)
		return (union texel){ 0 };
	for (int n = 0; n < ALPHA; n++)
		texel.reals[n] = between(first >> shifts[n] & masks[n],
					 second >> shifts[n] & masks[n], index,
					 steps, masks[n]);
	return texel;
}

/* Endpoints in rising order make the last two indices the least and the most. */
static float decode_channel(uint64_t bits, unsigned int number, bool is_signed)
{
	int sign = is_signed ? 128 : 0, unit = is_signed ? 127 : 255;
	int first = ((uint8_t)bits ^ sign) - sign;
	int second = ((uint8_t)(bits >> 8) ^ sign) - sign;
	int index = (int)(bits >> (16 + 3 * number) & 7);
	int steps = first > second ? 7 : 5;

	if (index > steps)
		return index == 7 ? 1 : is_signed ? -1 : 0;
	return between(MAX(first, -unit), MAX(second, -unit), index, steps,
		       unit);
}

static union texel decode(uint32_t format, const void *block,
			  unsigned int number)
{
	bool is_signed = TYCHO_FORMAT_KIND(format) == TYCHO_CHANNEL_SNORM;
	union texel texel = format_blank(format);
	uint64_t first = half_of(block, 0);

	switch (TYCHO_FORMAT_LAYOUT(format)) {
	case TYCHO_LAYOUT_BC1_RGB:
		texel = decode_color(first, number, true);
		texel.reals[ALPHA] = 1;
		return texel;
	case TYCHO_LAYOUT_BC1_RGBA:
		return decode_color(first, number, true);
	case TYCHO_LAYOUT_BC2:
		texel = decode_color(half_of(block, 1), number, false);
		texel.reals[ALPHA] = (float)(first >> 4 * number & 15) / 15;
		return texel;
	case TYCHO_LAYOUT_BC3:
		texel = decode_color(half_of(block, 1), number, false);
		texel.reals[ALPHA] = decode_channel(first, number, false);
		return texel;
	case TYCHO_LAYOUT_BC4:
	case TYCHO_LAYOUT_BC5:
		for (uint32_t n = 0; n < tycho_format_channels(format); n++)
			texel.reals[n] = decode_channel(half_of(block, n),
							number, is_signed);
		return texel;
	case TYCHO_LAYOUT_BC6H_UNSIGNED:
		return bc6h_texel(block, number, false);
	case TYCHO_LAYOUT_BC6H_SIGNED:
		return bc6h_texel(block, number, true);
	default:
		texel = bc7_texel(block, number);
		for (int n = 0; n < CHANNELS; n++)
			texel.reals[n] = (float)texel.words[n] / 255;
		return texel;
	}
}

union texel compressed_texel(uint32_t format, const void *block,
			     unsigned int number)
{
	union texel texel = decode(format, block, number);

	for (int n = 0; n < ALPHA && format & TYCHO_FORMAT_SRGB; n++)
		texel.reals[n] =
			srgb_to_linear[(int)(texel.reals[n] * 510 + 1) / 2];
	return texel;
}
