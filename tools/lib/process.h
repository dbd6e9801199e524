/* SPDX-License-Identifier: MIT */
/*
 * Running other programs. argv ends with a NULL, its first word is looked up in
 * PATH, and no shell sees it. A program that cannot be started is reported on
 * standard error, and the result is a negative errno.
 */
#ifndef PROCESS_H
#define PROCESS_H

#include <sys/types.h>

#include "lib/file.h"

/* In place of a descriptor: /dev/null. */
#define PROCESS_NULL (-1)

/*
 * streams has its standard input, output and error, or is NULL for our own. A
 * detached process leads its own group, where the terminal's Ctrl-C does not
 * reach, and does not inherit our ignoring of SIGHUP, SIGINT and SIGTERM.
 */
pid_t process_start(const char *const *argv, const int *streams, bool detached);

/*
 * Takes what process_start() returned, and gives the status that a shell would:
 * the program's own, 128 plus a signal, 127 for not found or 126 for not run.
 */
int process_wait(pid_t pid);

/*
 * Starts a command that is being measured, and waits as above. From now on we outlive
 * SIGINT and SIGTERM, which end only the command, so that its results can be written.
 */
int process_watch(const char *const *argv, const int *streams, bool *ran);

/* Starts a tool and waits. Returns 0 if it succeeds. Reports a fatal signal. */
int process_run(const char *const *argv, const int *streams);

/*
 * The same, with its streams in memory. The caller frees the data of output and
 * errors. If errors is NULL, they go to our standard error.
 */
int process_capture(const char *const *argv, const struct text *input,
		    struct text *output, struct text *errors);

#endif
