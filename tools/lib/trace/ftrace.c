// SPDX-License-Identifier: MIT
#include "lib/trace/ftrace.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* For all processors together: some 250,000 events. */
#define EVENTS_KIB 12288
#define NAMES_KIB 2048
/* On the shared clock, this counts device time. */
#define DEVICE_CLOCK "x86-tsc"

/* libgpu names the kernels in an instance apart, where no event can displace them. */
static const struct {
	const char *names, *events;
} instances[] = {
	[FTRACE_COMMAND] = { FTRACE_INSTANCES "tycho-names-trace",
			     FTRACE_COMMAND_EVENTS },
	[FTRACE_MACHINE] = { FTRACE_INSTANCES "tycho-names-vm",
			     FTRACE_MACHINE_EVENTS },
};

static int set(const char *instance, const char *file, const char *value)
{
	char path[PATH_MAX];
	int fd, err;

	snprintf(path, sizeof(path), "%s/%s", instance, file);
	fd = open(path, O_WRONLY | O_CLOEXEC);
	if (fd < 0)
		return -errno;
	err = write(fd, value, strlen(value)) < 0 ? -errno : 0;
	close(fd);
	return err;
}

static int create(const char *instance, long kib, bool keeps_latest,
		  const char *clock)
{
	char size[32];
	const char *const settings[][2] = {
		{ "buffer_size_kb", size },
		{ "options/overwrite", keeps_latest ? "1" : "0" },
		{ "options/irq-info", "0" },
		{ "options/record-tgid", "1" },
		{ "trace_clock", clock },
	};
	int err = mkdir(instance, 0755) ? -errno : 0;

	snprintf(size, sizeof(size), "%ld",
		 kib / sysconf(_SC_NPROCESSORS_CONF));
	for (size_t i = 0; i < sizeof(settings) / sizeof(*settings) && !err;
	     i++)
		err = set(instance, settings[i][0], settings[i][1]);
	return err;
}

static int enable_events(const char *instance)
{
	static const char *const events[] = {
		"events/sched/sched_switch/enable",
		"events/irq/irq_handler_entry/enable",
		"events/irq/irq_handler_exit/enable",
		"events/raw_syscalls/enable",
	};
	char filter[32];
	int err;

	snprintf(filter, sizeof(filter), "id == %d", SYS_ioctl);
	err = set(instance, "events/raw_syscalls/filter", filter);
	for (size_t i = 0; i < sizeof(events) / sizeof(*events) && !err; i++)
		err = set(instance, events[i], "1");
	if (err)
		return err;
	err = set(instance, "events/tycho/enable", "1");
	/* A guest need not have the driver. */
	return err == -ENOENT ? 0 : err;
}

int ftrace_start(enum ftrace_user user, bool shares_clock)
{
	const char *events = instances[user].events;
	int err;

	ftrace_end(user);
	err = create(instances[user].names, NAMES_KIB, false, DEVICE_CLOCK) ?:
		      create(events, EVENTS_KIB, user == FTRACE_COMMAND,
			     DEVICE_CLOCK);
	return err || !shares_clock ? err : enable_events(events);
}

static int append(const char *instance, struct text *log)
{
	char path[PATH_MAX], *grown = NULL;
	struct text part;
	int err;

	snprintf(path, sizeof(path), "%s/trace", instance);
	err = file_read(path, FTRACE_MAX_BYTES - log->bytes, &part);
	if (!err)
		grown = realloc(log->data, log->bytes + part.bytes + 1);
	if (grown) {
		memcpy(grown + log->bytes, part.data, part.bytes + 1);
		*log = (struct text){ grown, log->bytes + part.bytes };
	}
	free(part.data);
	return err ?: grown ? 0 : -ENOMEM;
}

int ftrace_read(enum ftrace_user user, struct text *log)
{
	*log = (struct text){ 0 };
	return set(instances[user].events, "tracing_on", "0") ?:
		       append(instances[user].names, log)     ?:
		       append(instances[user].events, log);
}

void ftrace_end(enum ftrace_user user)
{
	rmdir(instances[user].names);
	rmdir(instances[user].events);
}

int ftrace_record(struct ftrace_recording *recording, const char *const *events)
{
	const char *instance = recording->instance;
	char path[PATH_MAX];
	int err;

	/* One that was killed has left its instance, but no longer holds it. */
	if (rmdir(instance) && errno != ENOENT)
		return -errno;
	err = create(instance, EVENTS_KIB, true, "mono");
	for (; *events && !err; events++)
		err = set(instance, "set_event", *events);
	snprintf(path, sizeof(path), "%s/tracing_on", instance);
	if (!err) {
		recording->fd = open(path, O_RDONLY | O_CLOEXEC);
		err = recording->fd < 0 ? -errno : 0;
	}
	if (err)
		rmdir(instance);
	return err;
}

int ftrace_finish(struct ftrace_recording *recording, struct text *log)
{
	int err;

	*log = (struct text){ 0 };
	err = set(recording->instance, "tracing_on", "0") ?:
		      append(recording->instance, log);
	close(recording->fd);
	rmdir(recording->instance);
	return err;
}
