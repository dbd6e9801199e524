/* SPDX-License-Identifier: MIT */
/*
 * Writes Chrome's trace JSON, which Perfetto shows. A trace has groups of tracks
 * ("processes" and "threads" in the format), and on each track slices of time.
 */
#ifndef TRACE_WRITER_H
#define TRACE_WRITER_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* Viewers treat group 0 specially. */
#define TRACE_FIRST_SM_GROUP 1
#define TRACE_FIRMWARE_GROUP 200
#define TRACE_COPIES_GROUP 250
#define TRACE_FIRST_SLOT_GROUP 300
#define TRACE_PROBES_GROUP 400
#define TRACE_CPU_GROUP 500
#define TRACE_DRIVER_GROUP 600
/* The guest's processes, by ID. Their tracks are their threads, by ID, and queues. */
#define TRACE_FIRST_PROCESS_GROUP 10000000
#define TRACE_FIRST_QUEUE_TRACK 10000000

/* Every event but the first begins with this, so more can be spliced in there. */
#define TRACE_SEPARATOR ",\n"

/* A trace, of which only what lies between two times is written. */
struct trace_window {
	FILE *out;
	uint64_t from_ns, to_ns;
};

struct trace_slice {
	unsigned int group, track;
	uint64_t start_ns, end_ns;
	const char *category;
	/* Members of a JSON object, such as "\"bytes\":64"; or NULL. */
	const char *args;
};

/* What a program has said of itself. */
struct trace_annotation {
	/* Only its track and times count. */
	struct trace_slice slice;
	/* No two share one. */
	uint64_t id;
	const char *name, *text;
	size_t name_bytes;
};

enum trace_annotation_kind {
	TRACE_MARK,
	TRACE_NESTED_RANGE,
	/* It may overlap others in any way, so viewers find it a track in its group. */
	TRACE_FREE_RANGE,
};

#define TRACE_PRINTF(n) __attribute__((__format__(printf, n, n + 1)))

/* Begins the file, whose first event names the firmware's group. */
void trace_begin(FILE *out);
void trace_name_group(FILE *out, unsigned int group, const char *format, ...)
	TRACE_PRINTF(3);
void trace_name_track(FILE *out, unsigned int group, unsigned int track,
		      const char *format, ...) TRACE_PRINTF(4);
/* Cuts it to the window. Returns false if it lies outside. */
bool trace_add_slice(const struct trace_window *window,
		     const struct trace_slice *slice, const char *format, ...)
	TRACE_PRINTF(3);
/* A moment on one track, with a text that describes it. */
void trace_add_instant(const struct trace_window *window, unsigned int group,
		       unsigned int track, uint64_t ns, const char *name,
		       const char *text);
void trace_add_annotation(const struct trace_window *window,
			  const struct trace_annotation *annotation,
			  enum trace_annotation_kind kind);
/* An arrow between two slices that enclose these starts. No two share an ID. */
void trace_add_arrow(const struct trace_window *window, uint64_t id,
		     const struct trace_slice *from,
		     const struct trace_slice *to);
/* A line across all tracks. */
void trace_add_marker(FILE *out, uint64_t ns, const char *name);

/* How many events found no room. */
struct trace_losses {
	uint64_t blocks, activities, guest_events;
};

void trace_end(FILE *out, bool shares_clock, struct trace_losses losses);

#endif
