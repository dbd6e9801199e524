/* SPDX-License-Identifier: MIT */
/* The guest's part of a trace: a log of Linux's tracepoints, as ftrace prints it. */
#ifndef FTRACE_H
#define FTRACE_H

#include "lib/file.h"

#define FTRACE_INSTANCES "/sys/kernel/tracing/instances/"
#define FTRACE_COMMAND_EVENTS FTRACE_INSTANCES "tycho-trace"
#define FTRACE_MACHINE_EVENTS FTRACE_INSTANCES "tycho-vm"

/*
 * A program annotates a trace by writing a line to the trace_marker of those two, such
 * as "annotation begin id=7 name=solve". The ID pairs an end with the
 * process's begin or push, or is that of the thread that is named. A tab after the
 * name begins a description.
 */
#define FTRACE_ANNOTATION "annotation "
/* A range that nests with its thread's others, and one that need not. */
#define FTRACE_PUSH FTRACE_ANNOTATION "push "
#define FTRACE_BEGIN FTRACE_ANNOTATION "begin "
#define FTRACE_END FTRACE_ANNOTATION "end "
#define FTRACE_MARK FTRACE_ANNOTATION "mark "
#define FTRACE_THREAD FTRACE_ANNOTATION "thread "

/* More than its buffers can come to as text. */
#define FTRACE_MAX_BYTES (64 << 20)

/* Each has instances of its own, so that both can run at once. */
enum ftrace_user {
	/* `tycho trace`, which keeps the latest events. */
	FTRACE_COMMAND,
	/* `tycho vm --trace`, which keeps the first. */
	FTRACE_MACHINE,
};

/*
 * These two return 0 or a negative errno. Without a shared clock the log could not
 * be put beside the device's, so it gets only the kernels' names.
 */
int ftrace_start(enum ftrace_user user, bool shares_clock);
/* Stops it. The caller frees the data. */
int ftrace_read(enum ftrace_user user, struct text *log);
void ftrace_end(enum ftrace_user user);

/* A log of just some events, in CPU time. It keeps the latest. */
struct ftrace_recording {
	/* A directory in FTRACE_INSTANCES. */
	const char *instance;
	/* While it is open, nobody can remove that. */
	int fd;
};

/*
 * events has names such as "tycho:tycho_flip", up to a NULL. Returns 0, -EBUSY if
 * another process has the instance, or another negative errno.
 */
int ftrace_record(struct ftrace_recording *recording,
		  const char *const *events);
/* Ends it, and returns 0 or a negative errno. The caller frees the data. */
int ftrace_finish(struct ftrace_recording *recording, struct text *log);

#endif
