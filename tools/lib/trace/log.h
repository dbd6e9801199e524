/* SPDX-License-Identifier: MIT */
/* The log of ftrace.h, parsed and indexed. The guest wrote it, so it is not trusted. */
#ifndef TRACE_LOG_H
#define TRACE_LOG_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* One line, such as "saxpy-87 (87) [000] 1500123: tycho_job_done: queue=3 job=1". */
struct log_event {
	uint64_t ns;
	unsigned int cpu, thread, process;
	const char *command, *name, *fields;
};

/* Events can be looked up in these indexes, each by the keys that it lists. */
enum log_index {
	LOG_SWITCHES, /* processor */
	LOG_INTERRUPTS, /* processor; the handlers' starts */
	LOG_IOCTLS, /* thread; their starts */
	LOG_CLIENTS, /* process, thread; the starts of DRM's ioctls, and annotations */
	LOG_SUBMISSIONS, /* queue, job */
	LOG_OWNERS, /* queue; the same events */
	LOG_POSTS, /* queue; jobs that go into its ring */
	LOG_ENDS, /* queue, job */
	LOG_SLOTS, /* slot; events that show which queue has it */
	LOG_RANGE_ENDS, /* process, ID; the annotations of ftrace.h */
	LOG_THREAD_NAMES, /* process, thread; likewise */
	LOG_KERNELS, /* address, process; libgpu's names */
};

struct log_entry {
	uint64_t index, key, second_key;
	const struct log_event *event;
};

struct trace_log {
	char *text;
	/* The kernels' names, and then the rest in order of time. */
	struct log_event *events;
	size_t event_count;
	/* In order of index, keys and time. */
	struct log_entry *entries;
	size_t entry_count;
	/* Events that found no room in ftrace's buffers. */
	uint64_t dropped;
};

/* Skips lines that make no sense. Returns false if there is no memory. */
bool log_parse(struct trace_log *log, const char *text, size_t bytes);
/* Whether or not that succeeded. */
void log_release(struct trace_log *log);

/* The last entry with these keys that is no later than ns, or NULL. */
const struct log_entry *log_find(const struct trace_log *log,
				 enum log_index index, uint64_t key,
				 uint64_t second_key, uint64_t ns);
/* The first entry whose index and key are no less; or the end of the entries. */
const struct log_entry *log_seek(const struct trace_log *log,
				 enum log_index index, uint64_t key);

/* What follows a label such as "job=" in the event's fields; "" or 0 if none does. */
const char *log_text(const struct log_event *event, const char *label);
uint64_t log_number(const struct log_event *event, const char *label);
/* Whether a program wrote it, and it begins so. */
bool log_is_marker(const struct log_event *event, const char *start);
/* The request of an ioctl's start, if it is for DRM; or 0. */
unsigned int log_drm_request(const struct log_event *event);

#endif
