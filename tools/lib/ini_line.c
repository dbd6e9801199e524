// SPDX-License-Identifier: MIT
#include "lib/ini_line.h"

#include <ctype.h>
#include <stdbool.h>

#include "lib/file.h"

/* CRLF and a lone CR both come as LF. */
static int next_character(FILE *file)
{
	int c = getc(file);

	if (c != '\r')
		return c;
	c = getc(file);
	if (c != '\n' && c != EOF)
		ungetc(c, file);
	return '\n';
}

const char *ini_read_line(FILE *file, unsigned int number, char *line, int room)
{
	bool in_comment = false, in_section = false;
	int length = 0, seen = 0, c;

	while ((c = next_character(file)) != EOF && c != '\n') {
		in_section = length ? in_section && c != ']' : c == '[';
		in_comment |= !in_section && (c == '#' || c == ';');
		if (!c)
			return "not UTF-8 text";
		if (++seen > 4096 || length + 3 >= room)
			return "the line is too long";
		if (!in_comment && (length || !isspace(c)))
			line[length++] = (char)c;
		if (number == 1 && seen == length &&
		    byte_order_mark_bytes(line, length))
			length = 0;
	}
	line[length] = '\0';
	return number > 10000 ? "more than 10000 lines" : NULL;
}
