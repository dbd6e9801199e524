// SPDX-License-Identifier: MIT
/*
 * Usage: primaries_picture FILE.png
 * Succeeds if red, green and blue each have a part of the picture, as in a demo's
 * triangle or gears.
 */
#include <png.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#define MIN_SHARE 0.002
/* By which a channel must exceed both of the others. */
#define MIN_LEAD 80

int main(int argc, char **argv)
{
	png_image png = { .version = PNG_IMAGE_VERSION };
	size_t count, leads[3] = { 0 };
	bool has_all = true;
	png_byte(*rgb)[3];

	if (argc != 2 || !png_image_begin_read_from_file(&png, argv[1])) {
		printf("cannot read the picture: %s\n", png.message);
		return 2;
	}
	png.format = PNG_FORMAT_RGB;
	count = (size_t)png.width * png.height;
	rgb = calloc(count, sizeof(*rgb));
	png_image_finish_read(&png, NULL, rgb, 0, NULL);
	for (int c = 0; c < 3; c++) {
		for (size_t i = 0; i < count; i++)
			leads[c] += rgb[i][c] >
					    rgb[i][(c + 1) % 3] + MIN_LEAD &&
				    rgb[i][c] > rgb[i][(c + 2) % 3] + MIN_LEAD;
		has_all &= leads[c] >= MIN_SHARE * count;
	}
	printf("of %zu pixels, %zu are red, %zu green and %zu blue\n", count,
	       leads[0], leads[1], leads[2]);
	free(rgb);
	return !has_all;
}
