// SPDX-License-Identifier: MIT
/*
 * The event is a page that the processes share. A record takes the next number there,
 * and its stream's thread marks that number when the work before it has ended.
 *
 * A syncobj would not do: it holds a fence, which must signal in a bounded time, and a
 * stream's kernels may run for ever. Nor would a wait on the device, which is slow to
 * notice another address space's write, and would outlast a recorder that was killed.
 */
#include "runtime/cuda/ipc/event.h"

#include <errno.h>
#include <linux/futex.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/pidfd.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/cuda/event.h"
#include "runtime/cuda/ipc/handle.h"
#include "runtime/cuda/stream.h"

/* Records in different streams end in any order, so each has a word for a while. */
#define RECORD_WORDS 512
/* How long a wait may overlook that the recorder has died. */
#define POLL_NS 100000000

/* The first has number 1. */
union record {
	struct {
		uint32_t number;
		pid_t process;
	};
	/* Both, to be read or written at once. */
	uint64_t bits;
};

struct event_page {
	enum ipc_kind kind;
	union record latest;
	/* Word n % RECORD_WORDS becomes n when record n happens. */
	uint32_t ended[RECORD_WORDS];
};

struct shared_event {
	unsigned int references;
	int fd;
	struct event_page *page;
};

/* A record or a wait, in a stream. */
struct event_command {
	struct command command;
	struct shared_event *event;
	union record record;
};

/* Takes over the file, also on failure. */
static cudaError_t map(int fd, struct shared_event **result)
{
	struct shared_event *event = malloc(sizeof(*event));
	void *page = event ? mmap(NULL, sizeof(struct event_page),
				  PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0) :
			     MAP_FAILED;

	if (page == MAP_FAILED) {
		free(event);
		close(fd);
		return cudaErrorMemoryAllocation;
	}
	*event = (struct shared_event){ 1, fd, page };
	*result = event;
	return cudaSuccess;
}

cudaError_t shared_event_create(struct shared_event **event)
{
	int fd;

	return ipc_create_file(IPC_EVENT, sizeof(struct event_page), &fd) ?:
		       map(fd, event);
}

void shared_event_put(struct shared_event *event)
{
	if (!event || --event->references)
		return;
	munmap(event->page, sizeof(*event->page));
	close(event->fd);
	free(event);
}

static union record latest(const struct shared_event *event)
{
	return (union record){ .bits = __atomic_load_n(&event->page->latest.bits,
						       __ATOMIC_ACQUIRE) };
}

static uint32_t *word_of(const struct shared_event *event, union record record)
{
	return &event->page->ended[record.number % RECORD_WORDS];
}

/* The numbers wrap. */
static bool has_reached(uint32_t word, union record record)
{
	return (int32_t)(word - record.number) >= 0;
}

/* Its work has then been cancelled, so there is nothing left to wait for. */
static bool has_died(pid_t process)
{
	struct pollfd exit = { pidfd_open(process, 0), POLLIN };
	bool is_dead = exit.fd < 0 ? errno == ESRCH : poll(&exit, 1, 0) > 0;

	if (exit.fd >= 0)
		close(exit.fd);
	return is_dead;
}

static void sleep_until(const struct shared_event *event, union record record)
{
	const struct timespec timeout = { 0, POLL_NS };
	uint32_t *word = word_of(event, record), seen;

	while (!has_reached(seen = __atomic_load_n(word, __ATOMIC_ACQUIRE),
			    record) &&
	       !has_died(record.process))
		syscall(SYS_futex, word, FUTEX_WAIT, seen, &timeout);
}

bool shared_event_is_done(struct shared_event *event)
{
	union record record = latest(event);

	return has_reached(__atomic_load_n(word_of(event, record),
					   __ATOMIC_ACQUIRE),
			   record) ||
	       has_died(record.process);
}

void shared_event_synchronize(struct shared_event *event)
{
	event->references++;
	pthread_mutex_unlock(&runtime.lock);
	sleep_until(event, latest(event));
	pthread_mutex_lock(&runtime.lock);
	shared_event_put(event);
}

/* Also after a failure, or the other processes would wait for ever. */
static void announce(struct command *command, int failure)
{
	const struct event_command *c = (struct event_command *)command;
	uint32_t *word = word_of(c->event, c->record);
	uint32_t seen = __atomic_load_n(word, __ATOMIC_RELAXED);

	while (c->record.process && !has_reached(seen, c->record) &&
	       !__atomic_compare_exchange_n(word, &seen, c->record.number, true,
					    __ATOMIC_RELEASE, __ATOMIC_RELAXED))
		;
	syscall(SYS_futex, word, FUTEX_WAKE, INT_MAX);
}

static void await(struct command *command, int failure)
{
	const struct event_command *c = (struct event_command *)command;

	if (!failure)
		sleep_until(c->event, c->record);
}

static void release(struct command *command)
{
	shared_event_put(((struct event_command *)command)->event);
}

/* The stream's thread needs the lock, so the caller may still fill in the record. */
static cudaError_t add(struct shared_event *event, cudaStream_t stream,
		       const struct command_type *type, union record **record)
{
	struct event_command *c =
		command_new(&context->queues, type, sizeof(*c));

	if (!c)
		return cudaErrorMemoryAllocation;
	c->event = event;
	event->references++;
	*record = &c->record;
	return stream_add(stream, &c->command);
}

cudaError_t shared_event_record(struct shared_event *event, cudaStream_t stream)
{
	static const struct command_type type = { .perform = announce,
						  .release = release };
	union record *record, seen = latest(event);
	cudaError_t error = add(event, stream, &type, &record);

	if (error)
		return error;
	do
		*record = (union record){ { seen.number + 1, getpid() } };
	while (!__atomic_compare_exchange_n(
		&event->page->latest.bits, &seen.bits, record->bits, true,
		__ATOMIC_RELEASE, __ATOMIC_RELAXED));
	return cudaSuccess;
}

cudaError_t shared_event_wait(struct shared_event *event, cudaStream_t stream)
{
	static const struct command_type type = { .perform = await,
						  .release = release };
	union record *record;
	cudaError_t error;

	if (shared_event_is_done(event))
		return stream_enter(&stream);
	error = add(event, stream, &type, &record);
	if (!error)
		*record = latest(event);
	return error;
}

static cudaError_t get_handle(cudaIpcEventHandle_t *opaque, cudaEvent_t event)
{
	if (!opaque || !event->shared)
		return opaque ? cudaErrorInvalidResourceHandle :
				cudaErrorInvalidValue;
	ipc_write_handle(opaque, (struct ipc_handle){
					 IPC_EVENT, .fd = event->shared->fd });
	return cudaSuccess;
}

cudaError_t cudaIpcGetEventHandle(cudaIpcEventHandle_t *handle,
				  cudaEvent_t event)
{
	return LOCKED(event_check(event) ?: get_handle(handle, event));
}

static cudaError_t open_handle(cudaEvent_t *event,
			       const cudaIpcEventHandle_t *opaque)
{
	struct shared_event *shared;
	struct ipc_handle handle;
	int fd;
	cudaError_t error = ipc_read_handle(opaque, IPC_EVENT, &handle) ?:
				    ipc_open(&handle, &fd);

	if (error)
		return error;
	if (!ipc_file_is(fd, IPC_EVENT, sizeof(struct event_page))) {
		close(fd);
		return cudaErrorInvalidValue;
	}
	return map(fd, &shared) ?:
				  event_create(event,
					       cudaEventInterprocess |
						       cudaEventDisableTiming,
					       shared);
}

cudaError_t cudaIpcOpenEventHandle(cudaEvent_t *event,
				   cudaIpcEventHandle_t handle)
{
	return LOCKED(event ? open_handle(event, &handle) :
			      cudaErrorInvalidValue);
}
