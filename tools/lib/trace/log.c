// SPDX-License-Identifier: MIT
#include "lib/trace/log.h"

#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>

#include "lib/trace/ftrace.h"
#include "tycho_drm.h"

/* ftrace pads a command to this width. It may hold any character. */
#define COMMAND_COLUMNS 16
#define COUNTS_HEADER "# entries-in-buffer/entries-written: "
#define MAX_ENTRIES_PER_EVENT 2

const char *log_text(const struct log_event *event, const char *label)
{
	const char *found = strstr(event->fields, label);

	return found ? found + strlen(label) : "";
}

uint64_t log_number(const struct log_event *event, const char *label)
{
	return strtoull(log_text(event, label), NULL, 0);
}

bool log_is_marker(const struct log_event *event, const char *start)
{
	return !strcmp(event->name, "tracing_mark_write") &&
	       !strncmp(event->fields, start, strlen(start));
}

/* Its fields are such as "NR 16 (3, c0306448, 7ffd0, 0, 0, 0)". */
unsigned int log_drm_request(const struct log_event *event)
{
	unsigned int request = strtoul(log_text(event, ", "), NULL, 16);

	return _IOC_TYPE(request) == DRM_IOCTL_BASE ? request : 0;
}

/* Reads the number after the next such mark, and moves past it. */
static uint64_t take_number(char **at, char mark)
{
	*at = strchrnul(*at, mark);
	return **at ? strtoull(*at + 1, at, 10) : 0;
}

static bool parse_line(char *line, struct log_event *event)
{
	char *at, *name_end;

	if (strlen(line) <= COMMAND_COLUMNS)
		return false;
	at = line + COMMAND_COLUMNS;
	if (*at != '-')
		return false;
	/* NOLINTNEXTLINE(*ArrayBound): there is an event for each line. */
	event->thread = take_number(&at, '-');
	event->process = take_number(&at, '(') ?: event->thread;
	event->cpu = take_number(&at, '[');
	event->ns = take_number(&at, ']');
	/* A counter is printed as it is, but a clock as seconds with six decimals. */
	if (*at == '.')
		event->ns =
			(event->ns * 1000000 + take_number(&at, '.')) * 1000;
	name_end = *at == ':' && at[1] ? strstr(at + 2, ": ") : NULL;
	if (!name_end)
		return false;
	line[COMMAND_COLUMNS] = '\0';
	*name_end = '\0';
	event->command = line + strspn(line, " ");
	event->name = at + 2;
	event->fields = name_end + 2;
	return true;
}

static void parse_counts(struct trace_log *log, char *line)
{
	uint64_t kept = take_number(&line, ':');
	uint64_t written = take_number(&line, '/');

	log->dropped += written > kept ? written - kept : 0;
}

static void add(struct trace_log *log, const struct log_event *event,
		enum log_index index, uint64_t key, uint64_t second_key)
{
	log->entries[log->entry_count++] =
		(struct log_entry){ index, key, second_key, event };
}

static void index_annotation(struct trace_log *log,
			     const struct log_event *event)
{
	uint64_t id = log_number(event, "id=");

	add(log, event, LOG_CLIENTS, event->process, event->thread);
	if (log_is_marker(event, FTRACE_END))
		add(log, event, LOG_RANGE_ENDS, event->process, id);
	else if (log_is_marker(event, FTRACE_THREAD))
		add(log, event, LOG_THREAD_NAMES, event->process, id);
}

static void index_event(struct trace_log *log, const struct log_event *event)
{
	uint64_t queue = log_number(event, "queue=");
	uint64_t job = log_number(event, "job=");
	const char *name = event->name;

	if (!strcmp(name, "sched_switch")) {
		add(log, event, LOG_SWITCHES, event->cpu, 0);
	} else if (!strcmp(name, "irq_handler_entry")) {
		add(log, event, LOG_INTERRUPTS, event->cpu, 0);
	} else if (!strcmp(name, "sys_enter")) {
		add(log, event, LOG_IOCTLS, event->thread, 0);
		if (log_drm_request(event))
			add(log, event, LOG_CLIENTS, event->process,
			    event->thread);
	} else if (!strcmp(name, "tycho_job_submit")) {
		add(log, event, LOG_SUBMISSIONS, queue, job);
		add(log, event, LOG_OWNERS, queue, 0);
	} else if (!strcmp(name, "tycho_job_post")) {
		add(log, event, LOG_POSTS, queue, 0);
		add(log, event, LOG_SLOTS, log_number(event, "slot="), 0);
	} else if (!strcmp(name, "tycho_job_done")) {
		add(log, event, LOG_ENDS, queue, job);
	} else if (!strcmp(name, "tycho_slot_bind")) {
		add(log, event, LOG_SLOTS, log_number(event, "slot="), 0);
	} else if (log_is_marker(event, FTRACE_ANNOTATION)) {
		index_annotation(log, event);
	} else if (!strcmp(name, "tracing_mark_write")) {
		add(log, event, LOG_KERNELS,
		    log_number(event, "kernel address="), event->process);
	}
}

static int compare_numbers(uint64_t a, uint64_t b)
{
	return (a > b) - (a < b);
}

static int compare_keys(const struct log_entry *a, const struct log_entry *b)
{
	return compare_numbers(a->index, b->index)     ?:
		       compare_numbers(a->key, b->key) ?:
		       compare_numbers(a->second_key, b->second_key);
}

static int compare_entries(const void *left, const void *right)
{
	const struct log_entry *a = left, *b = right;

	return compare_keys(a, b) ?:
				    compare_numbers(a->event->ns, b->event->ns);
}

bool log_parse(struct trace_log *log, const char *text, size_t bytes)
{
	size_t lines = 1;
	char *rest, *line;

	for (size_t i = 0; i < bytes; i++)
		lines += text[i] == '\n';
	*log = (struct trace_log){
		.text = strndup(bytes ? text : "", bytes),
		.events = calloc(lines, sizeof(*log->events)),
		.entries = calloc(lines * MAX_ENTRIES_PER_EVENT,
				  sizeof(*log->entries)),
	};
	if (!log->text || !log->events || !log->entries)
		return false;
	for (rest = log->text; (line = strsep(&rest, "\n"));) {
		struct log_event *event = &log->events[log->event_count];

		if (!strncmp(line, COUNTS_HEADER, strlen(COUNTS_HEADER))) {
			parse_counts(log, line);
		} else if (parse_line(line, event)) {
			index_event(log, event);
			log->event_count++;
		}
	}
	qsort(log->entries, log->entry_count, sizeof(*log->entries),
	      compare_entries);
	return true;
}

void log_release(struct trace_log *log)
{
	free(log->text);
	free(log->events);
	free(log->entries);
}

/* The first entry that compares above the wanted one, or level with it too. */
static const struct log_entry *bisect(const struct trace_log *log,
				      const struct log_entry *wanted, int least)
{
	size_t low = 0, high = log->entry_count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (compare_entries(&log->entries[middle], wanted) >= least)
			high = middle;
		else
			low = middle + 1;
	}
	return &log->entries[low];
}

const struct log_entry *log_find(const struct trace_log *log,
				 enum log_index index, uint64_t key,
				 uint64_t second_key, uint64_t ns)
{
	const struct log_entry wanted = { index, key, second_key,
					  &(struct log_event){ ns } };
	const struct log_entry *after = bisect(log, &wanted, 1);

	return after == log->entries || compare_keys(after - 1, &wanted) ?
		       NULL :
		       after - 1;
}

const struct log_entry *log_seek(const struct trace_log *log,
				 enum log_index index, uint64_t key)
{
	return bisect(log,
		      &(struct log_entry){ index, key, 0,
					   &(struct log_event){ 0 } },
		      0);
}
