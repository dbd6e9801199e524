// SPDX-License-Identifier: MIT
/* tycho check: runs a program, and reports its kernels' misuse of memory and barriers. */
#include <err.h>
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/pidfd.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "lib/monitor/port.h"
#include "lib/options.h"
#include "lib/process.h"
#include "tycho/check/check.h"
#include "tycho/commands.h"

#define MOST_CLIENTS 256
/* So that a program that hangs has its reports too. */
#define LOOK_INTERVAL_MS 100

static const char usage[] =
	"Usage: tycho check [--tool NAME]... [--] COMMAND [ARGUMENT]...\n\n"
	"Runs COMMAND, and reports on standard error what its kernels, and those of its\n"
	"children, do wrong. Run it inside 'tycho vm', on a program built with -g.\n";

static const char notes[] =
	"Tools:\n"
	"  memory   accesses out of bounds or after a free, bad frees and copies, leaks\n"
	"  race     races in shared and global memory\n"
	"  sync     barriers and warp masks that do not match\n"
	"  init     reads of memory that nothing has written\n\n"
	"The exit status is COMMAND's, or 1 if that is 0 and there is a report.\n";

enum {
	COMMAND,
	LISTENER,
	FIRST_CLIENT
};

static unsigned int tools_of(const struct words *names)
{
	static const char *const all[] = { "memory", "race", "sync", "init" };
	unsigned int tools = 0;

	for (size_t i = 0; i < names->count; i++)
		for (size_t bit = 0; bit < sizeof(all) / sizeof(*all); bit++)
			tools |= !strcmp(names->at[i], all[bit]) << bit;
	return tools ?: CHECK_MEMORY | CHECK_RACE | CHECK_SYNC;
}

/* An address of Linux's choosing in the abstract namespace leaves no file behind. */
static int listen_for_programs(void)
{
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
	struct sockaddr_un address = { AF_UNIX };
	socklen_t length = sizeof(address);

	if (fd < 0 ||
	    bind(fd, (struct sockaddr *)&address, sizeof(address.sun_family)) ||
	    listen(fd, MOST_CLIENTS) ||
	    getsockname(fd, (struct sockaddr *)&address, &length) ||
	    setenv(GPU_CHECK_VARIABLE, address.sun_path + 1, true))
		err(EXIT_FAILURE, "cannot listen for the program");
	return fd;
}

/* Until the command has ended, and nothing that it has sent is left. */
static void serve(struct session *session, struct pollfd *fds)
{
	struct client *clients[FIRST_CLIENT + MOST_CLIENTS];
	nfds_t count = FIRST_CLIENT;

	for (;;) {
		int ready = poll(fds, count,
				 fds[COMMAND].fd < 0  ? 0 :
				 count > FIRST_CLIENT ? LOOK_INTERVAL_MS :
							-1);

		if (!ready && fds[COMMAND].fd < 0)
			break;
		for (nfds_t i = FIRST_CLIENT; !ready && i < count; i++)
			consult_emulator(session, clients[i]);
		if (ready <= 0)
			continue;
		if (fds[COMMAND].revents)
			fds[COMMAND].fd = -1;
		for (nfds_t i = count; i-- > FIRST_CLIENT;) {
			if (!fds[i].revents ||
			    client_serve(session, clients[i]))
				continue;
			client_end(session, clients[i]);
			fds[i] = fds[--count];
			clients[i] = clients[count];
		}
		if (fds[LISTENER].revents) {
			clients[count] =
				client_accept(session, fds[LISTENER].fd);
			fds[count] =
				(struct pollfd){ clients[count]->fd, POLLIN };
			count++;
			session->has_had_client = true;
		}
		fds[LISTENER].events =
			count < FIRST_CLIENT + MOST_CLIENTS ? POLLIN : 0;
	}
	while (count > FIRST_CLIENT)
		client_end(session, clients[--count]);
}

/* Unlike SIG_IGN, a handler is not inherited by the command. */
static void carry_on(int number)
{
}

static int check_command(struct session *session, char **command)
{
	struct pollfd fds[FIRST_CLIENT + MOST_CLIENTS] = {
		[LISTENER] = { listen_for_programs(), POLLIN }
	};
	pid_t child;
	int status;

	if (signal(SIGINT, carry_on) == SIG_IGN)
		signal(SIGINT, SIG_IGN);
	child = process_start((const char *const *)command, NULL, false);
	if (child < 0)
		return process_wait(child);
	fds[COMMAND] = (struct pollfd){ pidfd_open(child, 0), POLLIN };
	if (fds[COMMAND].fd < 0)
		err(EXIT_FAILURE, "cannot wait for %s", *command);
	serve(session, fds);
	status = process_wait(child);

	if (!session->has_had_client)
		warnx("nothing was checked: the command did not open the GPU with this release's libgpu");
	else if (!session->has_failed || session->report_count)
		warnx("%zu problem%s%s", session->report_count,
		      session->report_count == 1 ? "" : "s",
		      session->lacks_lines ?
			      "; for source lines, build with 'tycho cc -g'" :
			      "");
	return status ?: session->report_count || session->has_failed;
}

int command_check(int argc, char **argv)
{
	struct words tools = {};
	const struct command_option options[] = {
		{ "--tool NAME", "what to look for; default: all but init",
		  .list = &tools, .choices = "memory, race, sync or init" },
		{ NULL },
	};
	const struct command_line line = { usage, notes, options,
					   .runs_command = true };
	char **command = options_parse(&line, argc, argv);
	struct session session = { tools_of(&tools) };
	int fd;

	if (!*command)
		usage_error("no command to run");
	fd = monitor_port_open();
	if (fd < 0 && errno == ENODEV)
		return failure(
			"no emulator found; run this with 'tycho vm -- COMMAND'");
	if (fd < 0 && errno != EBUSY)
		return failure("cannot open the monitor: %m");
	if (fd >= 0)
		close(fd);
	return check_command(&session, command);
}
