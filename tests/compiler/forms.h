/* SPDX-License-Identifier: MIT */
/*
 * Checks single PTX instructions against a reference, on edge and random
 * values, with their sources in registers and as constants.
 */
#ifndef FORMS_H
#define FORMS_H

#include "workbench.h"

#define MAX_SOURCES 4

struct type {
	char kind;
	unsigned int bits;
};

struct form {
	/* PTX in which d is the result and A, B, C and E are the sources. */
	char text[200];
	struct type result;
	struct type sources[MAX_SOURCES];
	/* Signed sources come sign-extended. */
	uint64_t (*reference)(const struct form *form, const uint64_t *x);
	/* Tells the reference what to do. */
	int variant;
	unsigned int ulps;
};

/* types: those of the result and sources, as in "u32 f64 p1". */
struct form *add_form(uint64_t (*reference)(const struct form *,
					    const uint64_t *),
		      int variant, const char *types, const char *format, ...)
	__attribute__((__format__(printf, 4, 5)));
/* Checks, and forgets, the forms that have been added. */
void check_forms(void);

/* Fills in each T of the pattern, and each W with the type twice as wide. */
const char *with_type(const char *pattern, const char *type);

static inline bool has(const struct form *form, const char *part)
{
	return strstr(form->text, part);
}

double real_of(uint64_t bits, struct type type);
/* Rounds in the current direction. */
uint64_t bits_of(long double real, struct type type);
/* Any NaN is as good as another. */
bool within_ulps(uint64_t actual, uint64_t expected, struct type type,
		 unsigned int ulps);

#endif
