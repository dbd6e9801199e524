// SPDX-License-Identifier: MIT
#include "picture.h"

#include <err.h>
#include <math.h>
#include <png.h>
#include <stdlib.h>
#include <string.h>

#include "emulator/graphics/pixel.h"

/* So that rounding does not push two steps of a byte past the tolerance. */
#define SLACK 1e-6
#define MAGNIFICATION 32

static size_t pixel_count(const struct picture *picture)
{
	return (size_t)picture->width * picture->height;
}

static size_t surface_bytes(const struct picture *picture, int surface)
{
	return pixel_count(picture) *
	       tycho_pixel_bytes(picture->formats[surface]);
}

void picture_init(struct picture *picture, const struct scene *scene)
{
	*picture = (struct picture){ scene->width * scene->samples,
				     scene->height * scene->layers };
	for (int i = 0; i < SCENE_SURFACES; i++) {
		picture->formats[i] = scene->formats[i];
		picture->pixels[i] = calloc(1, surface_bytes(picture, i));
		if (!picture->pixels[i])
			err(1, "making a picture");
	}
}

void picture_release(struct picture *picture)
{
	for (int i = 0; i < SCENE_SURFACES; i++)
		free(picture->pixels[i]);
}

bool picture_identical(const struct picture *a, const struct picture *b)
{
	for (int i = 0; i < SCENE_SURFACES; i++)
		if (memcmp(a->pixels[i], b->pixels[i], surface_bytes(a, i)))
			return false;
	return a->samples_passed == b->samples_passed;
}

/* Integers count as 3 in 255, so that any difference shows. sRGB stays encoded. */
static union texel decode(uint32_t format, const void *memory)
{
	union texel texel =
		format_unpack(full_format(format) & ~TYCHO_FORMAT_SRGB, memory);

	for (int i = 0; i < 4 && channel_kind(format) <= TYCHO_CHANNEL_SIGNED;
	     i++)
		texel.reals[i] = (float)(int32_t)texel.words[i] * 3 / 255;
	return texel;
}

static const void *pixel_of(const struct picture *picture, int surface,
			    size_t pixel)
{
	return (const char *)picture->pixels[surface] +
	       pixel * tycho_pixel_bytes(picture->formats[surface]);
}

/* A surface of one channel is grey. */
static double channel_of(const struct picture *picture, int surface,
			 size_t pixel, int channel)
{
	uint32_t format = picture->formats[surface];

	return decode(format, pixel_of(picture, surface, pixel))
		.reals[tycho_format_channels(full_format(format)) > 1 ? channel :
									0];
}

/* How much a format's step is greater than the tolerance, at most. */
static double coarseness(uint32_t format)
{
	/* Two steps: llvmpipe blends these in 8 bits, and rounds each product. */
	if (format == FORMAT(8_8, SNORM))
		return 2.0 / 127 / PICTURE_TOLERANCE;
	switch (TYCHO_FORMAT_LAYOUT(full_format(format))) {
	case TYCHO_LAYOUT_4_4_4_4:
		return 1.0 / 15 / PICTURE_TOLERANCE;
	case TYCHO_LAYOUT_5_6_5:
	case TYCHO_LAYOUT_5_5_5_1:
	case TYCHO_LAYOUT_11_11_10:
		return 1.0 / 31 / PICTURE_TOLERANCE;
	default:
		return 1;
	}
}

static double distance_between(uint32_t format, const void *a, const void *b)
{
	union texel first = decode(format, a), second = decode(format, b);
	double most = 0;

	for (int i = 0; i < 4; i++) {
		double gap = fabs((double)first.reals[i] - second.reals[i]);

		if (isnan(gap))
			return INFINITY;
		most = gap > most ? gap : most;
	}
	return most / coarseness(format);
}

static double distance(const struct picture *a, const struct picture *b,
		       int surface, size_t pixel)
{
	return distance_between(a->formats[surface],
				pixel_of(a, surface, pixel),
				pixel_of(b, surface, pixel));
}

double picture_difference(const struct picture *a, const struct picture *b)
{
	size_t strays = 0;

	for (size_t pixel = 0; pixel < pixel_count(a); pixel++) {
		bool stray = false;

		for (int i = 0; i < SCENE_SURFACES; i++)
			stray |= a->formats[i] &&
				 distance(a, b, i, pixel) >
					 PICTURE_TOLERANCE + SLACK;
		strays += stray;
	}
	return (double)strays / pixel_count(a);
}

double picture_coverage(const struct picture *picture,
			const struct scene *scene)
{
	uint32_t format = picture->formats[0];
	union texel value, background;
	size_t covered = 0;

	memcpy(&value, scene->background, sizeof(value));
	format_pack(full_format(format), value, &background);
	for (size_t pixel = 0; pixel < pixel_count(picture); pixel++)
		covered += distance_between(format, pixel_of(picture, 0, pixel),
					    &background) >
			   PICTURE_TOLERANCE + SLACK;
	return (double)covered / pixel_count(picture);
}

static uint8_t to_byte(double value)
{
	return lrint(255 * fmin(fmax(value, 0), 1));
}

/* Strays are red. */
static void paint_comparison(const struct picture *a, const struct picture *b,
			     int surface, uint8_t (*out)[3])
{
	for (size_t pixel = 0; pixel < pixel_count(a); pixel++) {
		size_t left = pixel + pixel / a->width * 2 * a->width;
		double gap = distance(a, b, surface, pixel);

		for (int i = 0; i < 3; i++) {
			out[left][i] =
				to_byte(channel_of(a, surface, pixel, i));
			out[left + a->width][i] =
				to_byte(channel_of(b, surface, pixel, i));
			out[left + 2 * a->width][i] =
				to_byte(gap > PICTURE_TOLERANCE + SLACK ?
						!i :
						gap * MAGNIFICATION);
		}
	}
}

void picture_write_comparison(const struct picture *a, const struct picture *b,
			      const char *path)
{
	uint8_t (*out)[3] =
		calloc(3 * pixel_count(a) * SCENE_SURFACES, sizeof(*out));
	png_image image = { .version = PNG_IMAGE_VERSION,
			    .width = 3 * a->width,
			    .format = PNG_FORMAT_RGB };

	if (!out)
		err(1, "%s", path);
	for (int i = 0; i < SCENE_SURFACES; i++) {
		if (!a->formats[i])
			continue;
		paint_comparison(a, b, i,
				 out + (size_t)image.width * image.height);
		image.height += a->height;
	}
	if (!png_image_write_to_file(&image, path, 0, out, 0, NULL))
		errx(1, "%s: %s", path, image.message);
	free(out);
}
