// SPDX-License-Identifier: MIT
/*
 * A guest's requests are served one at a time, so one that never ends would hold up all
 * others: a template that recurses, say, or an #include of a FIFO.
 */
#include "compiler/builder/limits.h"

#include <err.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "lib/words.h"

#define DEFAULT_SECONDS 300
#define MEMORY_BYTES (4UL << 30)
#define OUTPUT_BYTES (256UL << 20)

static const char *farewell;
/* Standard error, which may be redirected later. */
static int errors;

/* Our process group is our caller's too, so the children are ended one by one. */
static void give_up(int signal)
{
	int fd = open("/proc/thread-self/children", O_RDONLY);
	pid_t child = 0;
	char c;

	while (read(fd, &c, 1) == 1) {
		if (c == ' ' && child)
			kill(child, SIGKILL);
		child = c == ' ' ? 0 : child * 10 + c - '0';
	}
	_exit(write(errors, farewell, strlen(farewell)) < 0 ? 2 : EXIT_FAILURE);
}

static unsigned int allowed_seconds(void)
{
	const char *text = getenv("TYCHO_BUILD_SECONDS");
	char *end;
	long seconds;

	if (!text || !*text)
		return DEFAULT_SECONDS;
	seconds = strtol(text, &end, 10);
	if (*end || seconds < 1 || seconds >= INT_MAX)
		errx(EXIT_FAILURE,
		     "TYCHO_BUILD_SECONDS must be a positive number");
	return seconds;
}

static void lower_limit(int resource, rlim_t most)
{
	struct rlimit limit;

	if (!getrlimit(resource, &limit) && limit.rlim_cur > most)
		setrlimit(resource, &(struct rlimit){ most, most });
}

void set_limits(void)
{
	unsigned int seconds = allowed_seconds();
	struct rlimit files;
	sigset_t none;

	setenv("TMPDIR", "/nonexistent", true);
	lower_limit(RLIMIT_CORE, 0);
	/* This one holds even if we are killed and clang is not. */
	lower_limit(RLIMIT_CPU, seconds + 1);
	/* Output goes to files in memory, which the next limit does not count. */
	lower_limit(RLIMIT_FSIZE, OUTPUT_BYTES);
	/* The sanitizer reserves terabytes. */
#ifndef __SANITIZE_ADDRESS__
	lower_limit(RLIMIT_AS, MEMORY_BYTES);
#endif
	/* Each header takes a descriptor. */
	if (!getrlimit(RLIMIT_NOFILE, &files)) {
		files.rlim_cur = files.rlim_max;
		setrlimit(RLIMIT_NOFILE, &files);
	}
	farewell = text_of(
		"tycho-builder: gave up after %u s; TYCHO_BUILD_SECONDS on the host allows more\n",
		seconds);
	errors = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
	/* A runtime may call us from a thread that blocks signals. */
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	signal(SIGALRM, give_up);
	alarm(seconds);
}
