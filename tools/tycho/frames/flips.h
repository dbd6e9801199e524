/* SPDX-License-Identifier: MIT */
/* The frames that the display has shown, as the driver's tracepoints tell of them. */
#ifndef FRAMES_FLIPS_H
#define FRAMES_FLIPS_H

#include "lib/trace/log.h"

/* What the log must hold, up to a NULL. */
extern const char *const flips_events[];

/* A new picture on the primary plane. Times are CPU time. */
struct flip {
	uint64_t ns;
	/* Since the flip before. */
	uint64_t interval_ns, missed;
	/* From the submission of its first job to the end of its last, if it has any. */
	uint64_t render_ns;
	bool has_jobs;
};

struct flips {
	/* Those after the warm-up. The caller frees the list. */
	struct flip *list;
	size_t count;
	/* Those in it. */
	size_t skipped;
};

/*
 * Leaves out the log's first warm_up flips, at least 1, and as many from each mode set
 * on. A frame's jobs are those that the process which commits it has submitted since
 * it committed the one before. Returns false if there is no memory.
 */
bool flips_find(struct flips *flips, const struct trace_log *log,
		uint64_t warm_up);

#endif
