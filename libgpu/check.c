// SPDX-License-Identifier: MIT
#include "check.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "error.h"
#include "object.h"

#define MOST_FRAMES 16

struct gpu_checker {
	LIST_ENTRY(gpu_checker) link;
	/* A child of fork() must not speak for its parent. */
	pid_t process;
	int fd;
	bool has_news;
	size_t length;
	char unsent[16384];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, gpu_checker) checkers;

/* If the checker has gone, the program runs on without it. */
static void send_all(struct gpu_checker *checker, const char *data,
		     size_t bytes)
{
	while (bytes && checker->process == getpid()) {
		ssize_t sent = TEMP_FAILURE_RETRY(
			send(checker->fd, data, bytes, MSG_NOSIGNAL));

		if (sent < 0)
			return;
		data += sent;
		bytes -= sent;
	}
}

static void send_unsent(struct gpu_checker *checker)
{
	send_all(checker, checker->unsent, checker->length);
	checker->length = 0;
}

static void put(struct gpu_checker *checker, const void *data, size_t bytes)
{
	checker->has_news = true;
	if (bytes > sizeof(checker->unsent) - checker->length) {
		send_unsent(checker);
		send_all(checker, data, bytes);
		return;
	}
	memcpy(checker->unsent + checker->length, data, bytes);
	checker->length += bytes;
}

static void put_record(struct gpu_checker *checker,
		       struct gpu_check_record record)
{
	put(checker, &record, sizeof(record));
}

/* The calls in the first file that is no part of the runtime. Returns the text's length. */
static size_t describe_callers(char *text, size_t room)
{
	const struct link_map *caller = NULL;
	struct dl_find_object own, found;
	void *frames[MOST_FRAMES];
	int count = backtrace(frames, MOST_FRAMES), length = 0;

	if (_dl_find_object((void *)describe_callers, &own))
		return 0;
	for (int i = 0; i < count && length < (int)room &&
			!_dl_find_object(frames[i], &found);
	     i++) {
		const struct link_map *file = found.dlfo_link_map;

		if (file == own.dlfo_link_map ||
		    strstr(file->l_name, "/libcudart."))
			continue;
		if (caller && file != caller)
			break;
		if (!caller)
			length = snprintf(text, room, "%s\n", file->l_name);
		caller = file;
		/* The byte before a return address is in the call. */
		if (length < (int)room)
			length += snprintf(
				text + length, room - length, "%#zx\n",
				(uintptr_t)frames[i] - 1 - file->l_addr);
	}
	return length < (int)room ? length : 0;
}

bool gpu_check_is_wanted(const struct gpu_device *device)
{
	return device->checker;
}

void gpu_check_note(struct gpu_device *device, enum gpu_check_event event,
		    uint64_t address, uint64_t bytes)
{
	int saved_errno = errno;
	char text[PATH_MAX];
	size_t length;

	if (!device->checker)
		return;
	length = event >= GPU_CHECK_CLAIM ?
			 describe_callers(text, sizeof(text)) :
			 0;
	pthread_mutex_lock(&lock);
	put_record(device->checker,
		   (struct gpu_check_record){ event, length, address, bytes });
	put(device->checker, text, length);
	/* A crash may follow. */
	if (event >= GPU_CHECK_BAD_FREE)
		send_unsent(device->checker);
	pthread_mutex_unlock(&lock);
	errno = saved_errno;
}

void gpu_check_note_module(const struct gpu_module *module)
{
	struct gpu_checker *checker = module->device->checker;
	const struct gpu_object *object = module->object;
	uint64_t addresses[GPU_SEGMENT_COUNT];

	if (!checker)
		return;
	for (int i = 0; i < GPU_SEGMENT_COUNT; i++)
		addresses[i] =
			module->segments[i] ? module->segments[i]->address : 0;
	pthread_mutex_lock(&lock);
	put_record(checker, (struct gpu_check_record){
				    GPU_CHECK_MODULE,
				    sizeof(addresses) + object->file_bytes });
	put(checker, addresses, sizeof(addresses));
	put(checker, object->file, object->file_bytes);
	pthread_mutex_unlock(&lock);
}

void gpu_check_flush(struct gpu_device *device)
{
	struct gpu_checker *checker = device->checker;
	char answer;

	if (!checker)
		return;
	pthread_mutex_lock(&lock);
	if (checker->has_news && checker->process == getpid()) {
		put_record(checker,
			   (struct gpu_check_record){ GPU_CHECK_AWAIT_ANSWER });
		send_unsent(checker);
		/* NOLINTNEXTLINE(clang-analyzer-unix.BlockInCriticalSection): no job may pass */
		TEMP_FAILURE_RETRY(recv(checker->fd, &answer, 1, 0));
		checker->has_news = false;
	}
	pthread_mutex_unlock(&lock);
}

static int connect_to(const char *name, uint64_t *number)
{
	struct sockaddr_un address = { AF_UNIX };
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0), err;

	snprintf(address.sun_path + 1, sizeof(address.sun_path) - 1, "%s",
		 name);
	errno = ECONNRESET;
	if (fd >= 0 &&
	    !connect(fd, (struct sockaddr *)&address,
		     offsetof(struct sockaddr_un, sun_path) + 1 +
			     strlen(address.sun_path + 1)) &&
	    TEMP_FAILURE_RETRY(recv(fd, number, sizeof(*number),
				    MSG_WAITALL)) == sizeof(*number))
		return fd;
	err = gpu_fail_errno(
		"cannot reach the tycho check that " GPU_CHECK_VARIABLE
		" names");
	if (fd >= 0)
		close(fd);
	return err;
}

int gpu_check_open(struct gpu_device *device)
{
	static const struct gpu_buffer_options options = {
		GPU_BUFFER_SYSTEM | GPU_BUFFER_READ_ONLY,
		.address = GPU_CHECK_ADDRESS
	};
	const char *name = secure_getenv(GPU_CHECK_VARIABLE);
	struct gpu_checker *checker;
	struct gpu_buffer *mark;
	int fd;

	if (!name || !*name)
		return 0;
	fd = gpu_buffer_create(device, sizeof(uint64_t), &options, &mark) ?:
		     connect_to(name, mark->cpu);
	if (fd < 0)
		return fd;
	checker = calloc(1, sizeof(*checker));
	if (!checker) {
		close(fd);
		return gpu_fail_memory();
	}
	checker->process = getpid();
	checker->fd = fd;
	device->checker = checker;
	pthread_mutex_lock(&lock);
	LIST_INSERT_HEAD(&checkers, checker, link);
	pthread_mutex_unlock(&lock);
	return 0;
}

void gpu_check_close(struct gpu_device *device)
{
	struct gpu_checker *checker = device->checker;

	if (!checker)
		return;
	pthread_mutex_lock(&lock);
	LIST_REMOVE(checker, link);
	send_unsent(checker);
	pthread_mutex_unlock(&lock);
	close(checker->fd);
	free(checker);
	device->checker = NULL;
}

static __attribute__((__destructor__)) void note_exit(void)
{
	struct gpu_checker *checker;

	if (LIST_EMPTY(&checkers) || LIST_FIRST(&checkers)->process != getpid())
		return;
	pthread_mutex_lock(&lock);
	LIST_FOREACH(checker, &checkers, link) {
		put_record(checker,
			   (struct gpu_check_record){ GPU_CHECK_EXIT });
		send_unsent(checker);
	}
	pthread_mutex_unlock(&lock);
}
