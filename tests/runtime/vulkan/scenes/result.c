// SPDX-License-Identifier: MIT
#include <math.h>
#include <png.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "result.h"

#define ZOOM 4

static const struct {
	uint32_t channels, channel_bytes;
	bool is_exact;
} kinds[] = {
	[KIND_RGBA8] = { 4, 1 },       [KIND_FLOATS] = { 4, 4 },
	[KIND_WORDS] = { 4, 4, true }, [KIND_BYTE] = { 1, 1, true },
	[KIND_DEPTH16] = { 1, 2 },     [KIND_DEPTH24] = { 1, 4 },
	[KIND_DEPTH32] = { 1, 4 },
};

size_t kind_bytes(enum kind kind)
{
	return kinds[kind].channels * kinds[kind].channel_bytes;
}

size_t result_bytes(const struct result *result)
{
	return sizeof(*result) + result->pixel_count * kind_bytes(result->kind);
}

static double channel(const struct result *result, size_t pixel, size_t index)
{
	size_t bytes = kinds[result->kind].channel_bytes;
	union {
		uint32_t word;
		float real;
	} value = {};

	memcpy(&value,
	       result->pixels + pixel * kind_bytes(result->kind) +
		       index * bytes,
	       bytes);
	switch (result->kind) {
	case KIND_RGBA8:
		return value.word / 255.0;
	case KIND_DEPTH16:
		return value.word / 65535.0;
	case KIND_DEPTH24:
		return (value.word & 0xffffff) / 16777215.0;
	case KIND_FLOATS:
	case KIND_DEPTH32:
		return value.real;
	default:
		return value.word;
	}
}

static bool pixels_agree(const struct result *a, size_t in_a,
			 const struct result *b, size_t in_b)
{
	double error = kinds[a->kind].is_exact ? 0 : a->tolerance.error;

	for (size_t i = 0; i < kinds[a->kind].channels; i++) {
		double x = channel(a, in_a, i), y = channel(b, in_b, i);

		/* So written that a NaN agrees with nothing. */
		if (!(fabs(x - y) <= error * fmax(1, fmin(fabs(x), fabs(y)))))
			return false;
	}
	return true;
}

double result_difference(const struct result *a, const struct result *b)
{
	size_t strays = 0;

	if (a->kind != b->kind || a->pixel_count != b->pixel_count)
		return 1;
	for (size_t i = 0; i < a->pixel_count; i++)
		strays += !pixels_agree(a, i, b, i);
	return (double)strays / a->pixel_count;
}

bool result_is_blank(const struct result *result)
{
	size_t commonest = 0, votes = 0, others = 0;

	/* Boyer and Moore's majority vote. */
	for (size_t i = 0; i < result->pixel_count; i++) {
		if (!votes)
			commonest = i;
		votes += !votes || pixels_agree(result, i, result, commonest) ?
				 1 :
				 -1;
	}
	for (size_t i = 0; i < result->pixel_count; i++)
		others += !pixels_agree(result, i, result, commonest);
	return others <= result->tolerance.strays * result->pixel_count;
}

static uint8_t shade(const struct result *result, size_t pixel, size_t index)
{
	double value =
		channel(result, pixel, index % kinds[result->kind].channels);

	/* Near integers get far shades. */
	if (kinds[result->kind].is_exact)
		return (uint32_t)value * 2654435761u >> 24;
	return 255 * fmin(fmax(value, 0), 1);
}

void result_write_comparison(const struct result *a, const struct result *b,
			     const char *path)
{
	png_image png = {
		.version = PNG_IMAGE_VERSION,
		.width = 3 * a->width * ZOOM,
		.height = (a->pixel_count + a->width - 1) / a->width * ZOOM,
		.format = PNG_FORMAT_RGB,
	};
	uint8_t (*rgb)[3] = calloc((size_t)png.width * png.height, 3);

	for (size_t i = 0; i < (size_t)png.width * png.height; i++) {
		size_t x = i % png.width / ZOOM, y = i / png.width / ZOOM;
		size_t pixel = y * a->width + x % a->width;
		size_t panel = x / a->width;

		for (size_t c = 0; c < 3 && pixel < a->pixel_count; c++)
			rgb[i][c] = panel < 2 ? shade(panel ? b : a, pixel, c) :
						255 * !pixels_agree(a, pixel, b,
								    pixel);
	}
	if (!png_image_write_to_file(&png, path, 0, rgb, 0, NULL))
		fprintf(stderr, "# %s: %s\n", path, png.message);
	free(rgb);
}
