// SPDX-License-Identifier: MIT
#include "lib/process.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define EXIT_CANNOT_RUN 126
#define EXIT_NOT_FOUND 127
#define EXIT_SIGNAL_BASE 128
#define MAX_OUTPUT_BYTES ((size_t)256 << 20)

static int cannot(const char *action, const char *program, int error)
{
	warnx("cannot %s %s: %s", action, program, strerror(error));
	return -error;
}

static void detach(posix_spawnattr_t *attributes)
{
	sigset_t signals;

	sigemptyset(&signals);
	sigaddset(&signals, SIGHUP);
	sigaddset(&signals, SIGINT);
	sigaddset(&signals, SIGTERM);
	posix_spawnattr_setsigdefault(attributes, &signals);
	posix_spawnattr_setflags(attributes,
				 POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);
}

pid_t process_start(const char *const *argv, const int *streams, bool detached)
{
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	struct sigaction on_child;
	int error = 0;
	pid_t pid = 0;

	/* If our parent left it ignored, there would be no status to wait for. */
	if (!sigaction(SIGCHLD, NULL, &on_child) &&
	    on_child.sa_handler == SIG_IGN)
		signal(SIGCHLD, SIG_DFL);
	posix_spawn_file_actions_init(&actions);
	posix_spawnattr_init(&attributes);
	if (detached)
		detach(&attributes);
	for (int n = 0; streams && n <= STDERR_FILENO && !error; n++) {
		if (streams[n] == PROCESS_NULL)
			error = posix_spawn_file_actions_addopen(
				&actions, n, "/dev/null", O_RDWR, 0);
		else if (fcntl(streams[n], F_GETFD) >= 0) /* Not closed. */
			error = posix_spawn_file_actions_adddup2(&actions,
								 streams[n], n);
	}
	if (!error)
		error = posix_spawnp(&pid, argv[0], &actions, &attributes,
				     (char *const *)argv, environ);
	posix_spawnattr_destroy(&attributes);
	posix_spawn_file_actions_destroy(&actions);
	return error ? cannot("run", argv[0], error) : pid;
}

static int wait_status(pid_t pid)
{
	int status = W_EXITCODE(EXIT_CANNOT_RUN, 0);

	TEMP_FAILURE_RETRY(waitpid(pid, &status, 0));
	return status;
}

int process_wait(pid_t pid)
{
	int status;

	if (pid < 0)
		return pid == -ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
	status = wait_status(pid);
	return WIFSIGNALED(status) ? EXIT_SIGNAL_BASE + WTERMSIG(status) :
				     WEXITSTATUS(status);
}

static volatile sig_atomic_t watched;

/* The terminal's signals reach the command by themselves. */
static void pass_on(int number)
{
	if (number == SIGTERM && watched > 0)
		kill(watched, number);
}

int process_watch(const char *const *argv, const int *streams, bool *ran)
{
	const struct sigaction action = { .sa_handler = pass_on,
					  .sa_flags = SA_RESTART };
	int status;

	sigaction(SIGINT, &action, NULL);
	sigaction(SIGTERM, &action, NULL);
	watched = process_start(argv, streams, false);
	*ran = watched > 0;
	status = process_wait(watched);
	watched = 0;
	return status;
}

int process_run(const char *const *argv, const int *streams)
{
	pid_t pid = process_start(argv, streams, false);
	int status = pid < 0 ? pid : wait_status(pid);

	if (status > 0 && WIFSIGNALED(status))
		warnx("%s: %s", argv[0], strsignal(WTERMSIG(status)));
	return status;
}

/* Files in memory, unlike pipes, never make either side wait for the other. */
int process_capture(const char *const *argv, const struct text *input,
		    struct text *output, struct text *errors)
{
	struct text *results[] = { NULL, output, errors };
	int streams[] = { 0, 0, STDERR_FILENO }, count = errors ? 3 : 2, status;

	for (int n = 0; n < count; n++) {
		streams[n] = memfd_create("stream", MFD_CLOEXEC);
		if (streams[n] < 0)
			err(EXIT_FAILURE, "cannot run %s", argv[0]);
	}
	if (pwrite(streams[0], input->data, input->bytes, 0) <
	    (ssize_t)input->bytes)
		status = cannot("run", argv[0], errno);
	else
		status = process_run(argv, streams);
	close(streams[0]);
	for (int n = 1; n < count; n++) {
		int error;

		lseek(streams[n], 0, SEEK_SET);
		error = -file_read_fd(streams[n], MAX_OUTPUT_BYTES, results[n]);
		if (error && !status)
			status = -cannot("read the output of", argv[0], error);
		close(streams[n]);
	}
	return status;
}
