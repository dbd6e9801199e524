/* SPDX-License-Identifier: MIT */
/*
 * OpenCL's printf() leaves a record for the CPU to format: a header, the format, and
 * the bytes of each argument. Strings are copied. Each part is padded to 8 bytes.
 */
#ifndef OPENCL_PRINT_H
#define OPENCL_PRINT_H

#include <stdbool.h>

#include "compiler/devlib/opencl_abi.h"

#define CLC_PRINT_PADDED(bytes) (((bytes) + 7) & ~7U)

struct clc_print_record {
	/* With the header. */
	__u32 bytes;
	/*
	 * The size of a float that is no vector: 8, or 4 on a chip without doubles. It is 0
	 * until the record is whole, which a fault in another warp may prevent.
	 */
	__u32 real_bytes;
};

/* %[flags][width][.precision][vN][hh|h|hl|l]letter */
struct clc_conversion {
	/* The length up to the end of the precision, and of the whole. */
	unsigned int style_length, length;
	char letter;
	bool is_real;
	/* 1 for a scalar. */
	unsigned int elements;
	unsigned int element_bytes;
	/* What the argument takes, and is aligned to: at least an int's, if a scalar. */
	unsigned int bytes;
};

static inline bool clc_is_one_of(char c, const char *set)
{
	while (*set && *set != c)
		set++;
	return *set;
}

/* Reads "v4" or its like, if it is there. */
static inline const char *clc_read_vector(const char *at,
					  unsigned int *elements)
{
	*elements = 1;
	if (*at != 'v')
		return at;
	if (at[1] == '1' && at[2] == '6') {
		*elements = 16;
		return at + 3;
	}
	if (!clc_is_one_of(at[1], "2348"))
		return at;
	*elements = at[1] - '0';
	return at + 2;
}

/* Gives 0 bytes if there is no length modifier. */
static inline const char *clc_read_length(const char *at, unsigned int *bytes)
{
	/* Not OpenCL C, but what people write for a size_t. */
	if (*at == 'z' || (*at == 'l' && at[1] == 'l')) {
		*bytes = 8;
		return at + 1 + (*at == 'l');
	}
	*bytes = *at == 'l'   ? 8 :
		 *at != 'h'   ? 0 :
		 at[1] == 'h' ? 1 :
		 at[1] == 'l' ? 4 :
				2;
	return at + (*bytes == 1 || *bytes == 4 ? 2 : !!*bytes);
}

/* The text starts with a '%'. Returns false if OpenCL has no such conversion. */
static inline bool clc_read_conversion(const char *text,
				       unsigned int real_bytes,
				       struct clc_conversion *c)
{
	const char *at = text + 1;
	unsigned int size;

	while ((*at >= '0' && *at <= '9') || clc_is_one_of(*at, "-+ #."))
		at++;
	c->style_length = at - text;
	at = clc_read_length(clc_read_vector(at, &c->elements), &size);
	c->letter = *at;
	c->length = at + 1 - text;
	c->is_real = clc_is_one_of(*at, "fFeEgGaA");
	if (c->elements > 1) {
		c->element_bytes = size ?: 4;
		c->bytes =
			c->element_bytes * (c->elements + (c->elements == 3));
		return c->is_real ? c->element_bytes >= 4 :
				    clc_is_one_of(*at, "diouxX");
	}
	c->element_bytes = c->is_real		    ? real_bytes :
			   *at == 's' || *at == 'p' ? 8 :
			   size			    ?:
						      4;
	c->bytes = *at == '%' ? 0 : c->element_bytes == 8 ? 8 : 4;
	return c->is_real || clc_is_one_of(*at, "diouxXcsp%");
}

#endif
