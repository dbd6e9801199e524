// SPDX-License-Identifier: MIT
#include "emulator/core/monitor_trace.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "emulator/core/device.h"
#include "emulator/core/monitor.h"
#include "emulator/core/timeline.h"
#include "lib/trace/ftrace.h"

#define LOG "trace-log "
#define STOP "trace-stop "
#define NO_MEMORY "error: out of memory\n"

static void forget(struct monitor_trace *trace, struct emulator *emulator)
{
	if (trace->recording)
		emulator->engine.observer = trace->recording->next;
	free(trace->recording);
	free(trace->text);
	free(trace->log);
	*trace = (struct monitor_trace){ trace->shares_clock };
}

static const char *start(struct monitor_trace *trace, struct emulator *emulator)
{
	forget(trace, emulator);
	trace->recording = calloc(1, sizeof(*trace->recording));
	if (!trace->recording)
		return NO_MEMORY;
	trace->recording->keeps_latest = true;
	trace->recording->next = emulator->engine.observer;
	emulator->engine.observer = recording_observer(trace->recording);
	return "ok\n";
}

/* Returns NULL if the log is to follow. */
static const char *expect_log(struct monitor_trace *trace, const char *count)
{
	size_t bytes = strtoull(count, NULL, 10);

	if (bytes > FTRACE_MAX_BYTES)
		return "error: the log is too long\n";
	free(trace->log);
	trace->log = malloc(bytes + 1);
	trace->log_bytes = 0;
	trace->log_awaited = trace->log ? bytes : 0;
	if (!trace->log)
		return NO_MEMORY;
	return bytes ? NULL : "ok\n";
}

void monitor_trace_add_to_log(struct monitor_trace *trace, char byte, int fd)
{
	trace->log[trace->log_bytes++] = byte;
	if (!--trace->log_awaited)
		monitor_reply(fd, "ok\n", strlen("ok\n"));
}

/* Returns false if there is no memory. */
static bool print(const struct timeline *timeline, const char *times,
		  struct text *text)
{
	struct trace_window window = { open_memstream(&text->data,
						      &text->bytes) };
	char *rest;

	if (!window.out)
		return false;
	window.from_ns = strtoull(times, &rest, 10);
	window.to_ns = strtoull(rest, NULL, 10);
	timeline_print(timeline, &window);
	return !(ferror(window.out) | fclose(window.out));
}

static const char *stop(struct monitor_trace *trace, struct emulator *emulator,
			const char *times)
{
	const struct recording *recording = trace->recording;
	struct trace_log log;
	const struct timeline timeline = { recording, &emulator->chip.limits,
					   &log, trace->shares_clock };
	struct text text = { 0 };
	static char answer[64];
	bool printed;

	if (!recording)
		return "error: no trace has been started\n";
	printed = log_parse(&log, trace->log, trace->log_bytes) &&
		  print(&timeline, times, &text);
	snprintf(answer, sizeof(answer), "ok %zu %" PRIu64 " %d\n", text.bytes,
		 MAX(recording->block_count, RECORDING_BLOCKS) -
			 RECORDING_BLOCKS +
			 MAX(recording->activity_count, RECORDING_ACTIVITIES) -
			 RECORDING_ACTIVITIES + log.dropped,
		 recording_has_work(recording));
	log_release(&log);
	forget(trace, emulator);
	trace->text = text.data;
	trace->bytes = printed ? text.bytes : 0;
	return printed ? answer : NO_MEMORY;
}

bool monitor_trace_obey(struct monitor_trace *trace, struct emulator *emulator,
			const char *line, int fd)
{
	size_t chunk =
		MIN(trace->bytes - trace->sent, MONITOR_TRACE_CHUNK_BYTES);
	const char *answer = "ok\n";

	if (!strcmp(line, "trace-read")) {
		if (chunk)
			monitor_reply(fd, trace->text + trace->sent, chunk);
		trace->sent += chunk;
		return true;
	}
	if (!strcmp(line, "trace-start"))
		answer = start(trace, emulator);
	else if (!strncmp(line, LOG, strlen(LOG)))
		answer = expect_log(trace, line + strlen(LOG));
	else if (!strncmp(line, STOP, strlen(STOP)))
		answer = stop(trace, emulator, line + strlen(STOP));
	else if (!strcmp(line, "trace-end"))
		forget(trace, emulator);
	else
		return false;
	if (answer)
		monitor_reply(fd, answer, strlen(answer));
	return true;
}
