// SPDX-License-Identifier: MIT
/* The CPU's half of printf(). A kernel may have written anything into the buffer. */
#include "compiler/devlib/opencl/print.h"

#include <sys/param.h>

#include "runtime/opencl/compiler/compiler.h"

#define MAX_STYLE_LENGTH 48

/* Moves past so many bytes and their padding; NULL if they are not there. */
static const char *take(struct text *rest, size_t bytes)
{
	const char *start = rest->data;

	if (bytes > rest->bytes || CLC_PRINT_PADDED(bytes) > rest->bytes)
		return NULL;
	rest->data += CLC_PRINT_PADDED(bytes);
	rest->bytes -= CLC_PRINT_PADDED(bytes);
	return start;
}

static const char *take_string(struct text *rest)
{
	return take(rest, strnlen(rest->data, rest->bytes) + 1);
}

static void put_element(FILE *out, const char *format,
			const struct clc_conversion *c, const char *data)
{
	bool is_integer = strchr("diouxX", c->letter);
	unsigned int unused_bits = 64 - 8 * c->element_bytes;
	char one[MAX_STYLE_LENGTH + sizeof("lld")];
	union {
		unsigned long long bits;
		float single;
		double real;
		void *pointer;
	} value = { 0 };

	snprintf(one, sizeof(one), "%.*s%s%c",
		 (int)MIN(c->style_length, MAX_STYLE_LENGTH), format,
		 is_integer ? "ll" : "", c->letter);
	if (c->letter == 's') {
		fprintf(out, one, data);
		return;
	}
	memcpy(&value, data, c->element_bytes);
	if (c->is_real)
		fprintf(out, one,
			c->element_bytes == sizeof(float) ? value.single :
							    value.real);
	else if (c->letter == 'd' || c->letter == 'i')
		fprintf(out, one,
			(long long)(value.bits << unused_bits) >> unused_bits);
	else if (is_integer)
		fprintf(out, one, value.bits);
	else if (c->letter == 'c')
		fprintf(out, one, (int)value.bits);
	else
		fprintf(out, one, value.pointer);
}

static void put_record(FILE *out, struct text rest, unsigned int real_bytes)
{
	const char *format = take_string(&rest), *data;
	struct clc_conversion c;

	while (format && *format) {
		size_t plain = strcspn(format, "%");

		fwrite(format, 1, plain, out);
		format += plain;
		if (!*format || !clc_read_conversion(format, real_bytes, &c))
			return;
		data = c.letter == 's' ? take_string(&rest) :
					 take(&rest, c.bytes);
		if (!data)
			return;
		if (c.letter == '%')
			fputc('%', out);
		for (size_t n = 0; c.bytes && n < c.elements; n++) {
			if (n)
				fputc(',', out);
			put_element(out, format, &c,
				    data + n * c.element_bytes);
		}
		format += c.length;
	}
}

void clc_print_reset(struct clc_print_buffer *buffer, size_t bytes)
{
	buffer->capacity_bytes = MIN(bytes - sizeof(*buffer), INT32_MAX);
	buffer->used_bytes = 0;
}

void clc_print_flush(struct clc_print_buffer *buffer, size_t bytes, FILE *out)
{
	struct text rest = { buffer->records,
			     MIN(buffer->used_bytes, bytes - sizeof(*buffer)) };
	struct clc_print_record record;
	const char *header;

	while ((header = take(&rest, sizeof(record)))) {
		struct text body = { rest.data };

		memcpy(&record, header, sizeof(record));
		body.bytes = record.bytes - sizeof(record);
		if (!take(&rest, body.bytes))
			break;
		if (!record.real_bytes)
			continue;
		put_record(out, body,
			   record.real_bytes == sizeof(float) ? sizeof(float) :
								sizeof(double));
	}
	if (buffer->used_bytes)
		fflush(out);
	clc_print_reset(buffer, bytes);
}
