// SPDX-License-Identifier: MIT
#include "tycho/frames/flips.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

const char *const flips_events[] = {
	"tycho:tycho_commit",
	"tycho:tycho_flip",
	"tycho:tycho_job_submit",
	"tycho:tycho_job_done",
	NULL,
};

/* The first event with the name from here on, or the end. */
static const struct log_event *next_called(const struct log_event *event,
					   const struct log_event *end,
					   const char *name)
{
	while (event < end && strcmp(event->name, name) != 0)
		event++;
	return event;
}

/* Commits are latched in order, but one may fail after its tracepoint. NULL for none. */
static const struct log_event *commit_of(const struct log_event *flip,
					 const struct log_event *from)
{
	for (; (from = next_called(from, flip, "tycho_commit")) < flip; from++)
		if (log_number(from, "fb=") == log_number(flip, "fb="))
			return from;
	return NULL;
}

/* A job that only binds memory has no end in the log, and does not count. */
static void time_jobs(struct flip *flip, const struct trace_log *log,
		      const struct log_event *job,
		      const struct log_event *commit)
{
	uint64_t start_ns = UINT64_MAX;

	for (; (job = next_called(job, commit, "tycho_job_submit")) < commit;
	     job++) {
		const struct log_entry *end =
			log_find(log, LOG_ENDS, log_number(job, "queue="),
				 log_number(job, "job="), UINT64_MAX);

		if (!end || job->process != commit->process)
			continue;
		start_ns = MIN(start_ns, job->ns);
		flip->render_ns =
			MAX(flip->render_ns, end->event->ns - start_ns);
		flip->has_jobs = true;
	}
}

static uint64_t growth(const struct log_event *before,
		       const struct log_event *after, const char *label)
{
	return log_number(after, label) - log_number(before, label);
}

bool flips_find(struct flips *flips, const struct trace_log *log,
		uint64_t warm_up)
{
	const struct log_event *end = log->events + log->event_count;
	/* The last flip, and where the events of the next frame begin. */
	const struct log_event *shown = NULL, *from = log->events;
	uint64_t to_skip = warm_up;

	*flips = (struct flips){ calloc(log->event_count + 1,
					sizeof(*flips->list)) };
	if (!flips->list)
		return false;
	for (const struct log_event *event = log->events;
	     (event = next_called(event, end, "tycho_flip")) < end; event++) {
		const struct log_event *commit = commit_of(event, from);
		struct flip flip = { log_number(event, "ns=") };

		if (commit) {
			time_jobs(&flip, log, from, commit);
			from = commit + 1;
		}
		if (log_number(event, "modeset=")) {
			shown = NULL;
			to_skip = warm_up;
		}
		/* A program may commit the same picture again, to move its cursor. */
		if (!log_number(event, "fb=") ||
		    (shown && !growth(shown, event, "fb=") && !flip.has_jobs))
			continue;
		if (!shown || to_skip) {
			to_skip--;
			flips->skipped++;
		} else {
			flip.interval_ns = growth(shown, event, "ns=");
			flip.missed =
				MAX(growth(shown, event, "vblank="), 1) - 1;
			flips->list[flips->count++] = flip;
		}
		shown = event;
	}
	return true;
}
