// SPDX-License-Identifier: MIT
#include "profile.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

#include "error.h"
#include "gpu_profile.h"
#include "object.h"
#include "tycho_isa.h"

#define MAX_SPARES 64

struct pending {
	TAILQ_ENTRY(pending) link;
	const struct gpu_queue *queue;
	uint64_t job;
	/* A child of fork() must not write its parent's records again. */
	pid_t process;
	/* They start alike. */
	union {
		struct gpu_profile_record record;
		struct gpu_profile_copy copy;
	};
	/* What the GPU writes: a launch's counters, or a copy's two times. */
	struct gpu_buffer *counters;
	/* Copied, as the module may be gone by the time that they are written. */
	char *names;
	size_t name_bytes;
};

static pthread_once_t once = PTHREAD_ONCE_INIT;
static pthread_mutex_t lock;
static TAILQ_HEAD(, pending) pendings = TAILQ_HEAD_INITIALIZER(pendings);
/*
 * Records that have been written, kept for their buffers, oldest first. To make and
 * free a buffer takes several times as long as a launch, and Linux finishes the
 * freeing in some later tick. The program would see both in its own timings.
 */
static TAILQ_HEAD(, pending) spares = TAILQ_HEAD_INITIALIZER(spares);
static unsigned int spare_count;
static LIST_HEAD(, gpu_device) devices;
static char *path;

static void read_environment(void)
{
	const char *value = secure_getenv(GPU_PROFILE_VARIABLE);

	pthread_mutex_init(&lock, NULL);
	path = value && *value ? strdup(value) : NULL;
}

static bool profiling(void)
{
	pthread_once(&once, read_environment);
	return path;
}

static int copy_names(struct pending *pending, const struct gpu_kernel *kernel)
{
	FILE *out = open_memstream(&pending->names, &pending->name_bytes);
	const struct gpu_line *lines = kernel->object->lines;

	if (!out)
		return gpu_fail_memory();
	fprintf(out, "%s%c", kernel->name, 0);
	for (size_t i = 0; i < kernel->object->line_count; i++) {
		uint32_t words[] = { lines[i].offset, lines[i].line };
		bool same = i && lines[i].file == lines[i - 1].file;

		fwrite(words, sizeof(words), 1, out);
		fprintf(out, "%s%c", same ? "" : lines[i].file, 0);
	}
	while (ftell(out) % sizeof(uint64_t) && fputc(0, out) != EOF)
		;
	return fclose(out) ? gpu_fail_memory() : 0;
}

static void free_pending(struct pending *pending)
{
	gpu_buffer_destroy(pending->counters);
	free(pending->names);
	free(pending);
}

static struct pending *remove_spare(struct pending *spare)
{
	TAILQ_REMOVE(&spares, spare, link);
	spare_count--;
	return spare;
}

/* A child of fork() must leave its parent's buffers alone. */
static void drop_spare(struct pending *spare)
{
	if (spare->process != getpid())
		spare->counters = NULL;
	free_pending(remove_spare(spare));
}

static void add_spare(struct pending *spare)
{
	if (spare_count == MAX_SPARES)
		drop_spare(TAILQ_FIRST(&spares));
	free(spare->names);
	*spare = (struct pending){ .process = spare->process,
				   .counters = spare->counters };
	TAILQ_INSERT_TAIL(&spares, spare, link);
	spare_count++;
}

/* Returns one whose buffer starts with so many zeros, or NULL. */
static struct pending *take_spare(const struct gpu_device *device, size_t bytes)
{
	struct pending *spare;

	pthread_mutex_lock(&lock);
	TAILQ_FOREACH(spare, &spares, link)
		if (spare->counters->device == device &&
		    spare->counters->bytes >= bytes)
			break;
	if (spare)
		memset(remove_spare(spare)->counters->cpu, 0, bytes);
	pthread_mutex_unlock(&lock);
	return spare;
}

static void free_spares(const struct gpu_device *device)
{
	struct pending *spare, *next;

	for (spare = TAILQ_FIRST(&spares); spare; spare = next) {
		next = TAILQ_NEXT(spare, link);
		if (spare->counters->device == device)
			drop_spare(spare);
	}
}

/* Opened each time, since the program may close any descriptor. */
static void append(const struct iovec *parts, int count, size_t bytes)
{
	int fd = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);

	if (fd < 0 || writev(fd, parts, count) != (ssize_t)bytes)
		fprintf(stderr, "libgpu: a record is missing from %s: %m\n",
			path);
	if (fd >= 0)
		close(fd);
}

static size_t counter_bytes_for(size_t instructions)
{
	return sizeof(struct tycho_counters) +
	       instructions * sizeof(struct tycho_instruction_counters);
}

static void write_launch(struct pending *pending, const void *counters)
{
	size_t counter_bytes =
		counter_bytes_for(pending->record.launch.counted_instructions);
	const struct iovec parts[] = {
		{ &pending->record, sizeof(pending->record) },
		{ (void *)counters, counter_bytes },
		{ pending->names, pending->name_bytes },
	};

	pending->record.bytes =
		sizeof(pending->record) + counter_bytes + pending->name_bytes;
	append(parts, 3, pending->record.bytes);
}

int gpu_profile_is_wanted(void)
{
	return profiling();
}

int gpu_profile_report(const struct gpu_kernel *kernel,
		       const struct gpu_profile_record *record,
		       const struct tycho_counters *counters)
{
	struct pending ended = { .record = *record };
	int err;

	if (!profiling())
		return 0;
	ended.record.magic = GPU_PROFILE_MAGIC;
	err = copy_names(&ended, kernel);
	if (!err)
		write_launch(&ended, counters);
	free(ended.names);
	return err;
}

static void write_copy(struct pending *pending)
{
	const uint64_t *times = pending->counters->cpu;
	struct gpu_profile_copy *copy = &pending->copy;

	copy->start_ns = times[0];
	copy->end_ns = times[1];
	append(&(struct iovec){ copy, copy->bytes }, 1, copy->bytes);
}

static void write_paging(const struct gpu_device *device)
{
	struct gpu_profile_paging record = { GPU_PROFILE_PAGING_MAGIC,
					     .bytes = sizeof(record) };
	struct drm_tycho_memory_info info;

	if (device->profiled_in != getpid() ||
	    gpu_device_memory(device, &info, sizeof(info)) ||
	    !memcmp(&info.paging, &record.paging, sizeof(info.paging)))
		return;
	record.paging = info.paging;
	append(&(struct iovec){ &record, record.bytes }, 1, record.bytes);
}

/* With no queue, that is every queue's. */
static void collect(const struct gpu_queue *queue, bool going)
{
	struct pending *pending, *next;
	int saved_errno = errno;

	pthread_mutex_lock(&lock);
	for (pending = TAILQ_FIRST(&pendings); pending; pending = next) {
		next = TAILQ_NEXT(pending, link);
		if ((queue && pending->queue != queue) ||
		    pending->process != getpid())
			continue;
		pending->record.ended = gpu_queue_ended_job(pending->queue) >=
					pending->job;
		if (!pending->record.ended && !going)
			break;
		if (pending->record.magic == GPU_PROFILE_MAGIC)
			write_launch(pending, pending->counters->cpu);
		else
			write_copy(pending);
		TAILQ_REMOVE(&pendings, pending, link);
		if (pending->record.ended)
			add_spare(pending);
		else
			free_pending(pending);
	}
	pthread_mutex_unlock(&lock);
	errno = saved_errno;
}

void gpu_profile_collect(const struct gpu_queue *queue, bool going)
{
	if (profiling())
		collect(queue, going);
}

void gpu_profile_open(struct gpu_device *device)
{
	if (!profiling())
		return;
	device->profiled_in = getpid();
	pthread_mutex_lock(&lock);
	LIST_INSERT_HEAD(&devices, device, link);
	pthread_mutex_unlock(&lock);
}

void gpu_profile_close(struct gpu_device *device)
{
	if (!device->profiled_in)
		return;
	write_paging(device);
	pthread_mutex_lock(&lock);
	LIST_REMOVE(device, link);
	free_spares(device);
	pthread_mutex_unlock(&lock);
}

static __attribute__((__destructor__)) void collect_at_exit(void)
{
	struct gpu_device *device;

	if (!path)
		return;
	collect(NULL, true);
	pthread_mutex_lock(&lock);
	LIST_FOREACH(device, &devices, link) {
		write_paging(device);
		device->profiled_in = -1;
	}
	pthread_mutex_unlock(&lock);
}

/* For the queue's next job. The counters leave device memory to the program. */
static int new_pending(struct gpu_queue *queue, size_t counter_bytes,
		       struct pending **pending)
{
	static const struct gpu_buffer_options options = { GPU_BUFFER_SYSTEM };
	int err;

	collect(queue, false);
	*pending = take_spare(queue->device, counter_bytes) ?:
			   calloc(1, sizeof(**pending));
	if (!*pending)
		return gpu_fail_memory();
	(*pending)->queue = queue;
	(*pending)->job = gpu_queue_last_job(queue) + 1;
	(*pending)->process = getpid();
	if ((*pending)->counters)
		return 0;
	err = gpu_buffer_create(queue->device, counter_bytes, &options,
				&(*pending)->counters);
	if (err)
		free(*pending);
	return err;
}

static void add_pending(struct pending *pending)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	pending->record.host_ns = now.tv_sec * 1000000000ULL + now.tv_nsec;
	pthread_mutex_lock(&lock);
	TAILQ_INSERT_TAIL(&pendings, pending, link);
	pthread_mutex_unlock(&lock);
}

int gpu_profile_launch(struct gpu_queue *queue, const struct gpu_kernel *kernel,
		       struct tycho_launch *launch)
{
	size_t instructions =
		kernel->object->line_count ?
			launch->code_bytes / sizeof(struct tycho_instruction) :
			0;
	struct pending *pending;
	int err;

	if (!profiling() || launch->counters_address)
		return 0;
	err = new_pending(queue, counter_bytes_for(instructions), &pending);
	if (err)
		return err;
	err = copy_names(pending, kernel);
	if (err) {
		free_pending(pending);
		return err;
	}
	launch->counters_address = pending->counters->address;
	launch->counted_instructions = instructions;
	pending->record = (struct gpu_profile_record){
		.magic = GPU_PROFILE_MAGIC,
		.chip = queue->device->limits,
		.launch = *launch,
	};
	add_pending(pending);
	return 0;
}

static enum gpu_profile_place place_of(struct gpu_device *device,
				       uint64_t address)
{
	enum gpu_profile_place place = GPU_PROFILE_NOWHERE;
	const struct gpu_buffer *buffer;

	pthread_mutex_lock(&device->lock);
	TAILQ_FOREACH(buffer, &device->buffers, link) {
		if (address - buffer->address >= buffer->mapped_bytes)
			continue;
		place = GPU_PROFILE_DEVICE;
		if (buffer->flags & GPU_BUFFER_SYSTEM)
			place = GPU_PROFILE_SYSTEM;
		if (buffer->flags & GPU_BUFFER_MANAGED)
			place = GPU_PROFILE_MANAGED;
		break;
	}
	pthread_mutex_unlock(&device->lock);
	return place;
}

int gpu_profile_copy(struct gpu_queue *queue, const struct tycho_copy *copy,
		     uint64_t *times)
{
	struct pending *pending;
	int err;

	if (!profiling())
		return 0;
	err = new_pending(queue, 2 * sizeof(uint64_t), &pending);
	if (err)
		return err;
	*times = pending->counters->address;
	pending->copy = (struct gpu_profile_copy){
		.magic = GPU_PROFILE_COPY_MAGIC,
		.bytes = sizeof(pending->copy),
		.copy = *copy,
		.to = place_of(queue->device, copy->to.address),
		.from = place_of(queue->device, copy->from.address),
	};
	add_pending(pending);
	return 0;
}
