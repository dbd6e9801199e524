// SPDX-License-Identifier: MIT
/* The command's process: its streams, terminal and environment. */
#include <errno.h>
#include <fcntl.h>
#include <pty.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "vm/agent/agent.h"

#define EXIT_CANNOT_RUN 126
#define EXIT_NOT_FOUND 127

static int copy_descriptor(int fd)
{
	int copy = fcntl(fd, F_DUPFD_CLOEXEC, 0);

	if (copy < 0)
		fail("cannot copy a descriptor");
	return copy;
}

/* Returns the slave, or -1 if no stream is a terminal. */
static int open_terminal(const struct request_settings *settings, int *master)
{
	int slave = -1;

	*master = -1;
	if (!settings->is_terminal[STDOUT_FILENO] &&
	    !settings->is_terminal[STDERR_FILENO])
		return -1;
	if (openpty(master, &slave, NULL, &settings->modes, &settings->window))
		fail("cannot open a terminal");
	fcntl(*master, F_SETFD, FD_CLOEXEC);
	fcntl(slave, F_SETFD, FD_CLOEXEC);
	return slave;
}

/* Returns the command's end of the stream. */
static int open_stream(struct channel *channel, int number, int master,
		       int slave)
{
	bool outgoing = number != STDIN_FILENO;
	int ours, theirs, ends[2];

	if (slave >= 0) {
		ours = copy_descriptor(master);
		theirs = copy_descriptor(slave);
	} else {
		if (pipe2(ends, O_CLOEXEC))
			fail("cannot make a pipe");
		ours = ends[!outgoing];
		theirs = ends[outgoing];
	}
	fcntl(ours, F_SETFL, O_NONBLOCK);
	channel_open_stream(channel, number, ours, outgoing);
	return theirs;
}

/* An empty entry would stand for the current directory. */
static void set_search_path(const char *name, const char *first,
			    const char *second)
{
	char *path;

	if (asprintf(&path, "%s%s%s", first, *first && *second ? ":" : "",
		     second) < 0)
		_exit(EXIT_CANNOT_RUN);
	setenv(name, path, 1);
	free(path);
}

static void set_environment(char **inherited)
{
	environ = inherited;
	set_search_path("PATH", VM_DIRECTORY "/bin",
			getenv("PATH") ?: "/usr/bin:/bin");
	set_search_path("LD_LIBRARY_PATH", getenv("LD_LIBRARY_PATH") ?: "",
			VM_DIRECTORY "/lib");
	setenv("TMPDIR", VM_DIRECTORY "/tmp", 1);
	setenv("XDG_RUNTIME_DIR", RUNTIME_DIRECTORY, 1);
	/* The host's window systems are out of reach. */
	unsetenv("DISPLAY");
	unsetenv("WAYLAND_DISPLAY");
	setenv("TYCHO_VM", VM_DIRECTORY, 1);
}

static _Noreturn void execute(const struct request *request, const int *fds,
			      int slave)
{
	const char *name = request->arguments[0];
	sigset_t none;
	int error;

	setsid();
	if (slave >= 0)
		ioctl(slave, TIOCSCTTY, 0);
	for (int i = 0; i < CHANNEL_STREAMS; i++)
		dup2(fds[i], i);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	umask(request->settings.umask);
	/* Linux would let each sleep last 50 us more, which is several switches. */
	if (request->settings.shares_clock)
		prctl(PR_SET_TIMERSLACK, 1);
	set_environment(request->environment);

	execvp(name, request->arguments);
	error = errno;
	fprintf(stderr, "tycho vm: %s: %s\n", name, strerror(error));
	_exit(error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}

struct command command_start(const struct request *request,
			     struct channel *channel)
{
	const struct request_settings *settings = &request->settings;
	struct command command = {
		.has_keyboard = settings->is_terminal[STDIN_FILENO],
	};
	int slave = open_terminal(settings, &command.terminal);
	int fds[CHANNEL_STREAMS];

	for (int i = 0; i < CHANNEL_STREAMS; i++) {
		if (i == STDERR_FILENO && settings->merge_output) {
			fds[i] = copy_descriptor(fds[STDOUT_FILENO]);
			channel_open_stream(channel, i, -1, true);
		} else {
			fds[i] = open_stream(channel, i, command.terminal,
					     settings->is_terminal[i] ? slave :
									-1);
		}
	}

	/* The slave stays open here, or the master could report a hang-up. */
	command.pid = fork();
	if (command.pid < 0)
		fail("cannot start the command");
	if (!command.pid)
		execute(request, fds, slave);
	for (int i = 0; i < CHANNEL_STREAMS; i++)
		close(fds[i]);
	return command;
}

void command_signal(const struct command *command, int number)
{
	/* It may not have made its process group yet. */
	if (kill(-command->pid, number))
		kill(command->pid, number);
}

/* A shell or debugger edits its own input, or has a job in the foreground. */
static bool is_interactive(const struct command *command,
			   const struct termios *modes)
{
	return !(modes->c_lflag & ICANON) ||
	       tcgetpgrp(command->terminal) != command->pid;
}

bool command_interrupt(const struct command *command)
{
	struct termios modes;

	if (!tcgetattr(command->terminal, &modes) &&
	    is_interactive(command, &modes) &&
	    write(command->terminal, &modes.c_cc[VINTR], 1) == 1)
		return true;
	command_signal(command, SIGINT);
	return false;
}

/* With no shell above it in the guest, Linux would not stop the command. */
bool command_should_suspend(const struct command *command, const char *keys,
			    size_t count)
{
	struct termios modes;

	return !tcgetattr(command->terminal, &modes) && modes.c_lflag & ISIG &&
	       modes.c_cc[VSUSP] != _POSIX_VDISABLE &&
	       memchr(keys, modes.c_cc[VSUSP], count) &&
	       !is_interactive(command, &modes);
}
