// SPDX-License-Identifier: MIT
/*
 * Usage: cube_picture FILE.png
 * Succeeds if the picture could be a demo's cube: something of many colours, in the
 * middle of an even grey.
 */
#include <png.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MIN_COLOURS 50
#define MIN_SHARE 0.03
#define MAX_SHARE 0.7

int main(int argc, char **argv)
{
	static bool is_seen[1 << 24];
	png_image png = { .version = PNG_IMAGE_VERSION };
	size_t covered = 0, colours = 0, on_sides = 0, count;
	bool is_grey, has_centre;
	png_byte(*rgb)[3];
	double share;

	if (argc != 2 || !png_image_begin_read_from_file(&png, argv[1])) {
		printf("cannot read the picture: %s\n", png.message);
		return 2;
	}
	png.format = PNG_FORMAT_RGB;
	count = (size_t)png.width * png.height;
	rgb = calloc(count, sizeof(*rgb));
	png_image_finish_read(&png, NULL, rgb, 0, NULL);
	for (size_t i = 0; i < count; i++) {
		size_t colour = rgb[i][0] << 16 | rgb[i][1] << 8 | rgb[i][2];

		if (!memcmp(rgb[i], rgb[0], 3))
			continue;
		covered++;
		on_sides += (i + 1) % png.width < 2;
		colours += !is_seen[colour];
		is_seen[colour] = true;
	}
	is_grey = rgb[0][0] && rgb[0][0] == rgb[0][1] && rgb[0][0] == rgb[0][2];
	has_centre = memcmp(rgb[png.height / 2 * png.width + png.width / 2],
			    rgb[0], 3);
	share = (double)covered / count;
	printf("on %02x%02x%02x, %zu colours cover %.0f%%, %s the centre and %zu pixels of the sides\n",
	       rgb[0][0], rgb[0][1], rgb[0][2], colours, 100 * share,
	       has_centre ? "with" : "without", on_sides);
	free(rgb);
	return !(is_grey && has_centre && !on_sides && colours >= MIN_COLOURS &&
		 share >= MIN_SHARE && share <= MAX_SHARE);
}
