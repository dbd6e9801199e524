// SPDX-License-Identifier: MIT
/* The port has one user at a time, so it is left closed between exchanges. */
#include <err.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/monitor/port.h"
#include "tycho/check/check.h"

#define BUSY_TRIES 1000
#define BUSY_PAUSE_US 1000

void tell(struct session *session, const struct client *client,
	  enum check_event event, uint64_t id, uint64_t flags, uint64_t address,
	  uint64_t bytes)
{
	if (!session->outbox)
		session->outbox = open_memstream(&session->unsent.data,
						 &session->unsent.bytes);
	if (!session->outbox)
		err(EXIT_FAILURE, "cannot go on");
	fprintf(session->outbox,
		"check %x %" PRIx64 " %" PRIx64 " %" PRIx64 " %" PRIx64
		" %" PRIx64 "\n",
		event, client->number, id, flags, address, bytes);
}

static int open_port(void)
{
	int fd = monitor_port_open();

	for (int tries = 0; fd < 0 && errno == EBUSY && tries < BUSY_TRIES;
	     tries++) {
		usleep(BUSY_PAUSE_US);
		fd = monitor_port_open();
	}
	return fd;
}

/* Returns NULL, or what has gone wrong. */
static const char *exchange(struct session *session,
			    const struct client *client, int fd)
{
	static struct check_finding findings[CHECK_FINDINGS_AT_ONCE];
	static char answer[MONITOR_LINE_BYTES];
	size_t count = CHECK_FINDINGS_AT_ONCE;
	char line[MONITOR_LINE_BYTES];

	snprintf(line, sizeof(line), "check-findings %" PRIx64, client->number);
	if (session->outbox && (fflush(session->outbox) ||
				!monitor_port_tell(fd, &session->unsent)))
		return strerror(errno);
	if (session->outbox)
		fseek(session->outbox, 0, SEEK_SET);
	while (count == CHECK_FINDINGS_AT_ONCE) {
		if (!monitor_port_ask(fd, line, answer))
			return answer;
		count = strtoul(answer + strlen("ok"), NULL, 10);
		if (count > CHECK_FINDINGS_AT_ONCE ||
		    (count && !monitor_port_read(fd, "check-read\n", findings,
						 count * sizeof(*findings))))
			return "the emulator does not answer";
		for (size_t i = 0; i < count; i++)
			report_finding(session, &findings[i]);
	}
	return NULL;
}

void consult_emulator(struct session *session, const struct client *client)
{
	int fd = open_port();
	const char *problem = fd < 0 ? strerror(errno) :
				       exchange(session, client, fd);

	if (fd >= 0)
		close(fd);
	if (problem && !session->has_failed)
		warnx("cannot check: %s", problem);
	session->has_failed |= problem != NULL;
}
