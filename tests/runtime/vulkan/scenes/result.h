/* SPDX-License-Identifier: MIT */
/* A picture or a list of numbers that a scene has made, and how two are compared. */
#ifndef RESULT_H
#define RESULT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* What a pixel is. */
enum kind {
	KIND_RGBA8,
	KIND_FLOATS, /* four */
	KIND_WORDS, /* four, which must be equal whatever the tolerance */
	KIND_BYTE, /* likewise */
	KIND_DEPTH16,
	KIND_DEPTH24,
	KIND_DEPTH32,
};

/*
 * Two results agree if all but a share of their pixels, the strays, are within an
 * error in every channel. For values above 1, the error is relative.
 */
struct tolerance {
	double error, strays;
};

struct result {
	char label[96];
	enum kind kind;
	uint32_t width, pixel_count;
	struct tolerance tolerance;
	/* Each result is one block of memory, and of its file. */
	uint8_t pixels[];
};

size_t kind_bytes(enum kind kind);
size_t result_bytes(const struct result *result);
/* The share of pixels that are past the error of a. */
double result_difference(const struct result *a, const struct result *b);
/* Whether it would agree with a picture of just one of its colours. */
bool result_is_blank(const struct result *result);
/* Side by side: a, b, and in white where they differ. */
void result_write_comparison(const struct result *a, const struct result *b,
			     const char *path);

#endif
