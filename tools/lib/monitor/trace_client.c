// SPDX-License-Identifier: MIT
/* The port has one user at a time, so it is left closed while the trace runs. */
#include "lib/monitor/trace_client.h"

#include <err.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "lib/clock.h"
#include "lib/monitor/port.h"
#include "lib/trace/ftrace.h"
#include "lib/trace/writer.h"

static bool fail(const char *reason)
{
	warnx("cannot trace: %s", reason);
	return false;
}

static int open_port(void)
{
	int fd = monitor_port_open();

	if (fd < 0)
		fail(errno == ENODEV ?
			     "no emulator found; run this with 'tycho vm -- COMMAND'" :
			     strerror(errno));
	return fd;
}

static bool tell(const char *line)
{
	char answer[MONITOR_LINE_BYTES];
	int fd = open_port();
	bool done;

	if (fd < 0)
		return false;
	done = monitor_port_ask(fd, line, answer) || fail(answer);
	close(fd);
	return done;
}

bool trace_client_start(struct trace_client *trace)
{
	int err;

	trace->started = tell("trace-start");
	if (!trace->started)
		return false;
	err = ftrace_start(FTRACE_COMMAND, clock_is_shared());
	if (err) {
		warnx("cannot trace: ftrace: %s", strerror(-err));
		trace_client_end(trace);
	}
	return !err;
}

static bool send_log(int fd)
{
	char answer[MONITOR_LINE_BYTES];
	struct text log;
	int err = ftrace_read(FTRACE_COMMAND, &log);
	bool sent = !err && monitor_port_send(fd, "trace-log", &log, answer);

	free(log.data);
	return sent || fail(err ? strerror(-err) : answer);
}

static bool fetch(struct trace_client *trace, int fd, const char *line,
		  bool whole)
{
	char answer[MONITOR_LINE_BYTES], *rest;
	uint64_t dropped;

	if (!monitor_port_ask(fd, line, answer))
		return fail(answer);
	trace->bytes = strtoull(answer + strlen("ok"), &rest, 10);
	dropped = strtoull(rest, &rest, 10);
	trace->has_work = strtoul(rest, NULL, 10);
	trace->text = calloc(1, trace->bytes + 1);
	if (!trace->text)
		return fail("out of memory");
	for (size_t at = 0; at < trace->bytes; at += MONITOR_TRACE_CHUNK_BYTES)
		if (!monitor_port_read(fd, "trace-read\n", trace->text + at,
				       MIN(trace->bytes - at,
					   MONITOR_TRACE_CHUNK_BYTES)))
			return fail("the emulator does not answer");
	if (whole && dropped)
		warnx("the trace is cut: it lacks its oldest %" PRIu64
		      " events",
		      dropped);
	return true;
}

bool trace_client_fetch(struct trace_client *trace, uint64_t from_ns,
			uint64_t to_ns)
{
	char line[MONITOR_LINE_BYTES];
	int fd = open_port();
	bool done;

	if (fd < 0)
		return false;
	snprintf(line, sizeof(line), "trace-stop %" PRIu64 " %" PRIu64, from_ns,
		 to_ns);
	done = send_log(fd) && fetch(trace, fd, line, !from_ns);
	close(fd);
	return done;
}

void trace_client_print(FILE *out, const void *subject)
{
	const struct trace_client *trace = subject;
	const char *second = strstr(trace->text, TRACE_SEPARATOR);
	size_t opening = second ? second - trace->text : 0;

	fwrite(trace->text, 1, opening, out);
	if (trace->print_more)
		trace->print_more(out, trace->more);
	fwrite(trace->text + opening, 1, trace->bytes - opening, out);
}

void trace_client_end(struct trace_client *trace)
{
	if (trace->started) {
		ftrace_end(FTRACE_COMMAND);
		tell("trace-end");
	}
	trace->started = false;
	free(trace->text);
}
