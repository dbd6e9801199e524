/* SPDX-License-Identifier: MIT */
/* Reading whole files. To write one, see outfile.h. */
#ifndef FILE_H
#define FILE_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

struct text {
	char *data;
	size_t bytes;
};

/*
 * Reads to the end, and adds a NUL that bytes leaves out. Pipes work too.
 * Returns 0 or a negative errno; with -EFBIG, text has the file's beginning.
 * The caller frees the data, even after a failure.
 */
int file_read(const char *path, size_t max_bytes, struct text *text);
int file_read_fd(int fd, size_t max_bytes, struct text *text);

/*
 * For the one-line files of /sys and /proc: as much as fits, without the final
 * newline. If the file cannot be read, it gives "" and returns false.
 */
bool file_read_line(const char *path, char *line, size_t room);

/* Some editors start UTF-8 text with this mark. Returns its length, or 0 for none. */
static inline size_t byte_order_mark_bytes(const char *text, size_t bytes)
{
	static const char mark[] = "\xef\xbb\xbf";
	const size_t length = sizeof(mark) - 1;

	return bytes >= length && !memcmp(text, mark, length) ? length : 0;
}

#endif
