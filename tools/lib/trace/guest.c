// SPDX-License-Identifier: MIT
#include "lib/trace/guest.h"

#include <inttypes.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>

#include "lib/trace/ftrace.h"
#include "tycho_drm.h"

#define DRIVER_PREFIX "tycho_"
#define CORE(name) [_IOC_NR(DRM_IOCTL_##name)] = #name
#define OURS(name) [DRM_COMMAND_BASE + DRM_TYCHO_##name] = #name

static const char *const ioctl_names[_IOC_NRMASK + 1] = {
	CORE(VERSION),
	CORE(GEM_CLOSE),
	CORE(GET_CAP),
	CORE(PRIME_HANDLE_TO_FD),
	CORE(PRIME_FD_TO_HANDLE),
	CORE(SYNCOBJ_CREATE),
	CORE(SYNCOBJ_DESTROY),
	CORE(SYNCOBJ_WAIT),
	CORE(SYNCOBJ_TIMELINE_WAIT),
	OURS(QUERY),
	OURS(BO_CREATE),
	OURS(BO_MMAP_OFFSET),
	OURS(BO_USERPTR),
	OURS(BO_ADVISE),
	OURS(VM_CREATE),
	OURS(VM_DESTROY),
	OURS(VM_BIND),
	OURS(QUEUE_CREATE),
	OURS(QUEUE_DESTROY),
	OURS(QUEUE_SUBMIT),
	OURS(QUEUE_QUERY),
	OURS(WAIT_VALUE),
	OURS(SET_WEIGHT),
};

/* Each processor has a track for its tasks, and one for its interrupts. */
static unsigned int cpu_track(const struct log_event *event, bool interrupts)
{
	return 2 * event->cpu + interrupts;
}

static unsigned int queue_track(uint64_t queue)
{
	return TRACE_FIRST_QUEUE_TRACK + queue;
}

/* The event is the task's last, as it leaves the processor. */
static void add_task(const struct trace_window *window,
		     const struct trace_log *log, const struct log_event *event)
{
	const struct log_entry *start =
		log_find(log, LOG_SWITCHES, event->cpu, 0, event->ns - 1);
	char args[32];

	if (!start || !event->thread)
		return;
	snprintf(args, sizeof(args), "\"pid\":%u", event->process);
	trace_add_slice(window,
			&(struct trace_slice){
				TRACE_CPU_GROUP, cpu_track(event, false),
				start->event->ns, event->ns, "task", args },
			"%s", event->command);
}

static void add_interrupt(const struct trace_window *window,
			  const struct trace_log *log,
			  const struct log_event *end)
{
	const struct log_entry *start =
		log_find(log, LOG_INTERRUPTS, end->cpu, 0, end->ns);

	if (start)
		trace_add_slice(window,
				&(struct trace_slice){ TRACE_CPU_GROUP,
						       cpu_track(end, true),
						       start->event->ns,
						       end->ns, "interrupt" },
				"%s", log_text(start->event, "name="));
}

static void add_ioctl(const struct trace_window *window,
		      const struct trace_log *log, const struct log_event *end)
{
	const struct log_entry *start =
		log_find(log, LOG_IOCTLS, end->thread, 0, end->ns);
	unsigned int request = start ? log_drm_request(start->event) : 0;
	char args[64];

	if (!request)
		return;
	snprintf(args, sizeof(args), "\"request\":\"%#x\",\"result\":%" PRId64,
		 request, (int64_t)log_number(end, "= "));
	trace_add_slice(
		window,
		&(struct trace_slice){ TRACE_FIRST_PROCESS_GROUP + end->process,
				       end->thread, start->event->ns, end->ns,
				       "ioctl", args },
		"%s", ioctl_names[_IOC_NR(request)] ?: "ioctl");
}

/* A job's slice lasts for as long as it is the oldest in its queue's ring. */
static void add_job(const struct trace_window *window,
		    const struct trace_log *log, const struct log_event *post)
{
	uint64_t queue = log_number(post, "queue=");
	uint64_t job = log_number(post, "job=");
	const struct log_entry *owner =
		log_find(log, LOG_OWNERS, queue, 0, UINT64_MAX);
	const struct log_entry *before =
		log_find(log, LOG_ENDS, queue, job - 1, UINT64_MAX);
	const struct log_entry *end =
		log_find(log, LOG_ENDS, queue, job, UINT64_MAX);
	char args[32];

	if (!owner || !end)
		return;
	snprintf(args, sizeof(args), "\"error\":%" PRId64,
		 (int64_t)log_number(end->event, "error="));
	trace_add_slice(
		window,
		&(struct trace_slice){
			TRACE_FIRST_PROCESS_GROUP + owner->event->process,
			queue_track(queue),
			MAX(post->ns, before ? before->event->ns : 0),
			end->event->ns, "job", args },
		"job %" PRIu64, job);
}

static void add_decision(const struct trace_window *window,
			 const struct log_event *event)
{
	static const char *const names[] = {
		"tycho_plan",	    "tycho_run_list", "tycho_slot_bind",
		"tycho_slot_evict", "tycho_doorbell", "tycho_queue_fail",
		"tycho_reset",	    "tycho_move",     "tycho_gpu_fault",
		"tycho_cpu_fault",
	};

	for (size_t i = 0; i < sizeof(names) / sizeof(*names); i++)
		if (!strcmp(event->name, names[i]))
			trace_add_instant(window, TRACE_DRIVER_GROUP, 0,
					  event->ns,
					  event->name + strlen(DRIVER_PREFIX),
					  event->fields);
}

/* A range that has not ended lasts until the log does. */
static void add_annotation(const struct trace_window *window,
			   const struct trace_log *log,
			   const struct log_event *event)
{
	const char *name = log_text(event, " name=");
	const struct log_entry *end =
		log_find(log, LOG_RANGE_ENDS, event->process,
			 log_number(event, "id="), UINT64_MAX);
	const struct log_event *last = end ? end->event :
					     &log->events[log->event_count - 1];
	struct trace_annotation a = {
		{ TRACE_FIRST_PROCESS_GROUP + event->process, event->thread,
		  event->ns, MAX(last->ns, event->ns) },
		.id = event - log->events,
		.name = name,
		.name_bytes = strcspn(name, "\t"),
	};

	a.text = name + a.name_bytes + !!name[a.name_bytes];
	if (log_is_marker(event, FTRACE_PUSH))
		trace_add_annotation(window, &a, TRACE_NESTED_RANGE);
	else if (log_is_marker(event, FTRACE_BEGIN))
		trace_add_annotation(window, &a, TRACE_FREE_RANGE);
	else if (log_is_marker(event, FTRACE_MARK))
		trace_add_annotation(window, &a, TRACE_MARK);
}

static void name_thread(FILE *out, const struct trace_log *log,
			const struct log_event *event)
{
	const struct log_entry *named = log_find(log, LOG_THREAD_NAMES,
						 event->process, event->thread,
						 UINT64_MAX);

	trace_name_track(out, TRACE_FIRST_PROCESS_GROUP + event->process,
			 event->thread, "%s, thread %u",
			 named ? log_text(named->event, " name=") :
				 event->command,
			 event->thread);
}

static void name_tracks(FILE *out, const struct trace_log *log)
{
	const struct log_entry *end = log->entries + log->entry_count;

	trace_name_group(out, TRACE_CPU_GROUP, "CPU");
	trace_name_group(out, TRACE_DRIVER_GROUP, "Driver");
	trace_name_track(out, TRACE_DRIVER_GROUP, 0, "scheduler");
	/* An entry is passed over if the next has the same keys. */
	for (const struct log_entry *at = log->entries; at < end; at++) {
		const struct log_event *event = at->event;
		unsigned int group = TRACE_FIRST_PROCESS_GROUP + event->process;
		bool key_ends = at + 1 == end || at[1].index != at->index ||
				at[1].key != at->key;

		if (!key_ends && at[1].second_key == at->second_key)
			continue;
		if (at->index == LOG_SWITCHES || at->index == LOG_INTERRUPTS)
			trace_name_track(
				out, TRACE_CPU_GROUP,
				cpu_track(event, at->index == LOG_INTERRUPTS),
				"CPU %02u%s", event->cpu,
				at->index == LOG_INTERRUPTS ? " interrupts" :
							      "");
		if (at->index == LOG_CLIENTS)
			name_thread(out, log, event);
		if (at->index == LOG_CLIENTS && key_ends)
			trace_name_group(out, group, "%s, process %u",
					 event->command, event->process);
		if (at->index == LOG_OWNERS &&
		    log_find(log, LOG_POSTS, at->key, 0, UINT64_MAX))
			trace_name_track(out, group, queue_track(at->key),
					 "queue %" PRIu64, at->key);
	}
}

void trace_add_guest(const struct trace_window *window,
		     const struct trace_log *log)
{
	name_tracks(window->out, log);
	for (size_t i = 0; i < log->event_count; i++) {
		const struct log_event *event = &log->events[i];

		if (!strcmp(event->name, "sched_switch"))
			add_task(window, log, event);
		else if (!strcmp(event->name, "irq_handler_exit"))
			add_interrupt(window, log, event);
		else if (!strcmp(event->name, "sys_exit"))
			add_ioctl(window, log, event);
		else if (!strcmp(event->name, "tycho_job_post"))
			add_job(window, log, event);
		else if (log_is_marker(event, FTRACE_ANNOTATION))
			add_annotation(window, log, event);
		else
			add_decision(window, event);
	}
}
