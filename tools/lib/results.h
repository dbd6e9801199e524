/* SPDX-License-Identifier: MIT */
/*
 * The results of a subcommand that has --json, --csv and --svg. A path is NULL for a
 * result that is not wanted, and "-" for standard output.
 */
#ifndef RESULTS_H
#define RESULTS_H

#include <stdint.h>
#include <stdio.h>

#include "lib/json_writer.h"

typedef void result_printer(FILE *out, const void *subject);

/* These two say why they return false. One path twice is a usage_error(). */
bool results_check(const char *const *paths, size_t count);
bool result_write(const char *path, result_printer *print, const void *subject);

/* Then nothing else may be printed there. */
bool results_take_stdout(const char *const *paths, size_t count);

/* The subject is a struct json_object. */
void result_print_json(FILE *out, const void *subject);
/* So that a spreadsheet too takes it as text. */
void print_csv_text(FILE *out, const char *text);

/*
 * Sorts the times, and adds an object with their min, avg, p50, p99 and max.
 * Percentiles are by nearest rank. With no time, all are null.
 */
void result_add_times(struct json_object *to, const char *key, uint64_t *times,
		      size_t count);

/* For reading results back: a member, or what stands for a missing one. */
static inline struct json_object *member(struct json_object *of,
					 const char *key)
{
	return json_object_object_get(of, key);
}

static inline double number_in(struct json_object *of, const char *key)
{
	return json_object_get_double(member(of, key));
}

#define for_each_element(element, array)                                      \
	for (size_t element##_index = 0;                                      \
	     ((element) = json_object_array_get_idx(array, element##_index)); \
	     element##_index++)

#endif
