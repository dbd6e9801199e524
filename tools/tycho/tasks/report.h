/* SPDX-License-Identifier: MIT */
/* The results of `tycho tasks`. A printer's subject is named in its comment. */
#ifndef TASKS_REPORT_H
#define TASKS_REPORT_H

#include <stdio.h>

#include "lib/results.h"
#include "tycho/tasks/outcome.h"

#define TASKS_FILE_VERSION 1
#define TASKS_DISCLAIMER "Times are a model's, and were not measured on a chip."

/* report.c: one run. The caller owns the object, to which it adds what it knows. */
struct json_object *outcome_json(const struct outcome *outcome);
/* The run's object. */
void run_print_table(FILE *out, const void *subject);
/* The outcome. */
void outcome_print_csv(FILE *out, const void *subject);
void outcome_print_trace(FILE *out, const void *subject);

/* gantt.c: the outcome. */
void gantt_print(FILE *out, const void *subject);

/*
 * runs.c: an array of runs. Adds those of a file, or prints why it cannot. seen starts as
 * an empty object, and is for finding a random set that is given twice.
 */
bool runs_read(struct json_object *runs, struct json_object *seen,
	       const char *path);
void runs_print_table(FILE *out, const void *subject);
void runs_print_csv(FILE *out, const void *subject);

/* The random sets of one label and utilisation. */
struct runs_point {
	const char *label;
	double percent;
	unsigned int sets, without_miss, analysed, schedulable;
};

/* In the order of the labels' first runs, and then of utilisation. Free the result. */
struct runs_point *runs_summarise(struct json_object *runs, size_t *count);

/* figure.c: such an array. */
void figure_print(FILE *out, const void *subject);

#endif
