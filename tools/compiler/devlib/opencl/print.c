// SPDX-License-Identifier: MIT
/* The device's half of printf(). */
#include "compiler/devlib/opencl/print.h"

#include <stdarg.h>

#include "compiler/devlib/opencl/environment.h"

int print(CONSTANT const char *format, ...) __asm__("printf");
int print_singles(CONSTANT const char *format,
		  ...) __asm__("__tycho_printf_singles");

/* With no record, these only count bytes. */
static __u32 put_bytes(GLOBAL char *record, __u32 at, const char *data,
		       __u32 bytes)
{
#pragma nounroll
	for (__u32 n = 0; record && n < bytes; n++)
		record[at + n] = data[n];
	return at + CLC_PRINT_PADDED(bytes);
}

static __u32 put_string(GLOBAL char *record, __u32 at, const char *text)
{
	__u32 length = 0;

	while (text[length])
		length++;
	return put_bytes(record, at, text, length + 1);
}

/* Returns the record's size, or 0 for a bad format. */
static __u32 put_call(GLOBAL char *record, const char *format,
		      const char *arguments, __u32 real_bytes)
{
	__u32 at = put_string(record, sizeof(struct clc_print_record), format);
	struct clc_conversion c;

	for (; *format; format += c.length) {
		c.length = 1;
		if (*format != '%')
			continue;
		if (!clc_read_conversion(format, real_bytes, &c))
			return 0;
		if (!c.bytes)
			continue;
		arguments += -(size_t)arguments & (c.bytes - 1);
		if (c.letter == 's') {
			CONSTANT const char *text =
				*(CONSTANT const char *const *)arguments;

			at = put_string(record, at,
					text ? (const char *)text : "(null)");
		} else {
			at = put_bytes(record, at, arguments, c.bytes);
		}
		arguments += c.bytes;
	}
	return at;
}

/* Returns NULL if the buffer is full. */
static GLOBAL char *reserve(__u32 bytes)
{
	GLOBAL struct clc_print_buffer *buffer =
		/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
		(GLOBAL void *)ENVIRONMENT_64(print_buffer);
	__u32 used;

	if (!buffer)
		return NULL;
	used = *(GLOBAL volatile __u32 *)&buffer->used_bytes;
	do {
		if (bytes > buffer->capacity_bytes - used)
			return NULL;
	} while (!__atomic_compare_exchange_n(
		&buffer->used_bytes, &used, used + bytes, false,
		__ATOMIC_RELAXED, __ATOMIC_RELAXED));
	return &buffer->records[used];
}

/* On this target a va_list points to the arguments, each aligned to its size. */
static __attribute__((__noinline__)) int
record_call(const char *format, va_list arguments, __u32 real_bytes)
{
	GLOBAL char *record = NULL;
	__u32 bytes;

	/* The first iteration measures, and the second writes. */
#pragma nounroll
	for (;;) {
		bytes = put_call(record, format, arguments, real_bytes);
		if (record)
			break;
		record = bytes ? reserve(bytes) : NULL;
		if (!record)
			return -1;
		*(GLOBAL volatile struct clc_print_record *)record =
			(struct clc_print_record){ bytes };
	}
	*(GLOBAL struct clc_print_record *)record =
		(struct clc_print_record){ bytes, real_bytes };
	return 0;
}

#define PRINT(name, REAL)                                             \
	int name(CONSTANT const char *format, ...)                    \
	{                                                             \
		va_list arguments;                                    \
		int result;                                           \
                                                                      \
		va_start(arguments, format);                          \
		result = record_call((const char *)format, arguments, \
				     sizeof(REAL));                   \
		va_end(arguments);                                    \
		return result;                                        \
	}

/* clang-format off */
PRINT(print, double)
PRINT(print_singles, float)
/* clang-format on */
