/* SPDX-License-Identifier: MIT */
/* The results of `tycho frames`. A run is a JSON object, and all else is made from that. */
#ifndef FRAMES_REPORT_H
#define FRAMES_REPORT_H

#include "lib/results.h"
#include "tycho/frames/flips.h"

#define FRAMES_FILE_VERSION 1
#define FRAMES_MAX_RUNS 16
#define FRAMES_MAX_PANELS 4

/* A figure from elsewhere for each run, such as the throughput of a load. */
struct frames_panel {
	const char *title;
	double values[FRAMES_MAX_RUNS];
};

struct frames_report {
	/* An array. */
	struct json_object *runs;
	struct frames_panel panels[FRAMES_MAX_PANELS];
	size_t panel_count;
};

/* There must be a flip. The caller owns the object. */
struct json_object *frames_describe(const struct flips *flips,
				    const char *label, uint64_t warm_up);
/* Adds the runs of a file, or prints why it cannot. */
bool frames_read(struct json_object *runs, const char *path);

/* The subject of each is a struct frames_report. */
void frames_print_table(FILE *out, const void *subject);
void frames_print_csv(FILE *out, const void *subject);
void frames_print_svg(FILE *out, const void *subject);

#endif
