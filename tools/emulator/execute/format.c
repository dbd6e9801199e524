// SPDX-License-Identifier: MIT
#include "emulator/execute/format.h"

#include "emulator/execute/half.h"

/* Of every float narrower than a single. */
#define EXPONENT_BITS 5
#define EXPONENT_BIAS 15
/* 9_9_9_E5 has three fractions with no leading 1, and then their exponent. */
#define SHARED_FRACTION_BITS 9
#define SHARED_EXPONENT_SHIFT (3 * SHARED_FRACTION_BITS)
#define SHARED_MOST 65408.0F

float srgb_to_linear[256];
/* The least value that is nearer to each code than to the one before. */
static double srgb_thresholds[256];

static double decode_srgb(double encoded)
{
	return encoded <= 0.04045 ? encoded / 12.92 :
				    pow((encoded + 0.055) / 1.055, 2.4);
}

__attribute__((__constructor__)) static void fill_srgb_tables(void)
{
	for (int code = 0; code < 256; code++) {
		srgb_to_linear[code] = (float)decode_srgb(code / 255.0);
		srgb_thresholds[code] = decode_srgb((code - 0.5) / 255);
	}
}

static uint32_t encode_srgb(float value)
{
	uint32_t code = 0;

	for (uint32_t step = 128; step; step /= 2)
		code += value >= srgb_thresholds[code + step] ? step : 0;
	return code;
}

static bool is_srgb(uint32_t format, int channel)
{
	return format & TYCHO_FORMAT_SRGB && channel != ALPHA;
}

FORCE_INLINE float unpack_real(uint32_t kind, uint32_t bits, uint32_t width)
{
	if (kind == TYCHO_CHANNEL_UNORM)
		return (float)bits / (float)low_bits(width);
	if (kind == TYCHO_CHANNEL_SNORM)
		return MAX((float)with_sign(bits, width) /
				   (float)low_bits(width - 1),
			   -1);
	/* Floats of 10 and 11 bits are halves without the sign and the last bits. */
	return from_half(width == 16 ? bits : (uint64_t)bits << 15 >> width);
}

static union texel unpack_shared_exponent(uint32_t word)
{
	float unit = two_to_the((int)(word >> SHARED_EXPONENT_SHIFT) -
				EXPONENT_BIAS - SHARED_FRACTION_BITS);
	union texel texel = { .reals[ALPHA] = 1 };

	for (int n = 0; n < ALPHA; n++, word >>= SHARED_FRACTION_BITS)
		texel.reals[n] =
			(float)(word & low_bits(SHARED_FRACTION_BITS)) * unit;
	return texel;
}

/* A copy of a constant size is a move, where any other would be a call. */
FORCE_INLINE void copy_texel(void *to, const void *from, uint32_t bytes)
{
	if (bytes == 4)
		memcpy(to, from, 4);
	else if (bytes == 1)
		memcpy(to, from, 1);
	else if (bytes == 2)
		memcpy(to, from, 2);
	else if (bytes == 8)
		memcpy(to, from, 8);
	else
		memcpy(to, from, 16);
}

FORCE_INLINE union texel unpack(enum tycho_layout layout, uint32_t format,
				const void *memory)
{
	uint32_t kind = TYCHO_FORMAT_KIND(format), words[CHANNELS] = { 0 };
	union texel texel = format_blank(format);
	uint32_t first = 0;

	copy_texel(words, memory, tycho_format_bytes(layout));
	if (layout == TYCHO_LAYOUT_9_9_9_E5)
		return unpack_shared_exponent(words[0]);
#pragma GCC unroll 4
	for (int at = 0; at < CHANNELS; at++) {
		uint32_t width = tycho_format_bits(layout, at);
		uint32_t bits = words[first / 32] >> first % 32 &
				low_bits(width);
		int n = format_channel_at(format, at);

		if (!width)
			break;
		if (kind == TYCHO_CHANNEL_UNSIGNED || width == 32)
			texel.words[n] = bits;
		else if (kind == TYCHO_CHANNEL_SIGNED)
			texel.words[n] = with_sign(bits, width);
		else if (is_srgb(format, n))
			texel.reals[n] = srgb_to_linear[bits];
		else
			texel.reals[n] = unpack_real(kind, bits, width);
		first += width;
	}
	return texel;
}

/* Each layout gets a copy of the code, in which the widths are constants. */
#define UNPACKER(name, ...)                                                   \
	static union texel unpack_##name(uint32_t format, const void *memory) \
	{                                                                     \
		return unpack(TYCHO_LAYOUT_##name, format, memory);           \
	}
TYCHO_LAYOUTS(UNPACKER)

union texel format_unpack(uint32_t format, const void *memory)
{
#define UNPACKER_NAME(name, ...) unpack_##name,
	static union texel (*const unpackers[])(
		uint32_t, const void *) = { TYCHO_LAYOUTS(UNPACKER_NAME) };

	return unpackers[TYCHO_FORMAT_LAYOUT(format)](format, memory);
}

/* NaN becomes 0. */
static double clamp(float value, float least, float most)
{
	return isnan(value) ? 0 : MAX(MIN(value, most), least);
}

static uint32_t pack_unsigned_float(float value, uint32_t width)
{
	int fraction_bits = (int)width - EXPONENT_BITS;
	uint32_t infinity = low_bits(EXPONENT_BITS) << fraction_bits;

	if (isnan(value))
		return low_bits(width);
	if (value <= 0)
		return 0;
	if (isinf(value))
		return infinity;
	return MIN(to_small_float(value, fraction_bits,
				  TYCHO_ROUND_NEAREST_EVEN),
		   infinity - 1);
}

static uint32_t pack_channel(uint32_t kind, uint32_t word, uint32_t width)
{
	int64_t most = (int64_t)low_bits(width), most_signed = most / 2;
	float value = as_float(word);

	switch (kind) {
	case TYCHO_CHANNEL_UNSIGNED:
		return MIN(word, most);
	case TYCHO_CHANNEL_SIGNED:
		return MAX(MIN((int32_t)word, most_signed), -most_signed - 1);
	case TYCHO_CHANNEL_UNORM:
		return lrint(clamp(value, 0, 1) * (double)most);
	case TYCHO_CHANNEL_SNORM:
		return lrint(clamp(value, -1, 1) * (double)most_signed);
	default:
		if (width == 10 || width == 11)
			return pack_unsigned_float(value, width);
		return width == 16 ? to_half(value, TYCHO_ROUND_NEAREST_EVEN) :
				     word;
	}
}

static uint32_t shared_fraction(double value, int exponent)
{
	return (uint32_t)(ldexp(value, EXPONENT_BIAS + SHARED_FRACTION_BITS -
					       exponent) +
			  0.5);
}

static uint32_t pack_shared_exponent(union texel texel)
{
	double values[ALPHA], largest = 0;
	uint32_t word = 0;
	int exponent = 0;

	for (int n = 0; n < ALPHA; n++) {
		values[n] = clamp(texel.reals[n], 0, SHARED_MOST);
		largest = MAX(largest, values[n]);
	}
	if (largest > 0)
		exponent = MAX(ilogb(largest) + 1 + EXPONENT_BIAS, 0);
	exponent += shared_fraction(largest, exponent) ==
		    BIT(SHARED_FRACTION_BITS);
	for (int n = 0; n < ALPHA; n++)
		word |= shared_fraction(values[n], exponent)
			<< n * SHARED_FRACTION_BITS;
	return word | (uint32_t)exponent << SHARED_EXPONENT_SHIFT;
}

void format_pack(uint32_t format, union texel texel, void *memory)
{
	uint32_t words[CHANNELS] = { 0 }, first = 0;

	if (TYCHO_FORMAT_LAYOUT(format) == TYCHO_LAYOUT_9_9_9_E5) {
		words[0] = pack_shared_exponent(texel);
		memcpy(memory, words, sizeof(*words));
		return;
	}
	for (int at = 0; at < CHANNELS && tycho_format_bits(format, at); at++) {
		uint32_t width = tycho_format_bits(format, at);
		int n = format_channel_at(format, at);
		uint32_t bits = is_srgb(format, n) ?
					encode_srgb(texel.reals[n]) :
					pack_channel(TYCHO_FORMAT_KIND(format),
						     texel.words[n], width);

		words[first / 32] |= (bits & low_bits(width)) << first % 32;
		first += width;
	}
	copy_texel(memory, words, tycho_format_bytes(format));
}
