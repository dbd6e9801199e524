// SPDX-License-Identifier: MIT
#include "lib/monitor/port.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <libgen.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define ANSWER_MS 30000
#define ERROR_PREFIX "error: "

int serial_port_open(const char *wanted)
{
	char path[64] = "", name[64];
	glob_t names = { 0 };

	glob("/sys/class/virtio-ports/*/name", 0, NULL, &names);
	for (size_t i = 0; i < names.gl_pathc; i++) {
		if (file_read_line(names.gl_pathv[i], name, sizeof(name)) &&
		    !strcmp(name, wanted))
			snprintf(path, sizeof(path), "/dev/%s",
				 basename(dirname(names.gl_pathv[i])));
	}
	globfree(&names);
	errno = ENODEV;
	return *path ? open(path, O_RDWR | O_CLOEXEC) : -1;
}

static bool read_line(int fd, char line[MONITOR_LINE_BYTES])
{
	struct pollfd port = { .fd = fd, .events = POLLIN };
	size_t length = 0;

	while (!length || line[length - 1] != '\n') {
		ssize_t count = 0;

		if (TEMP_FAILURE_RETRY(poll(&port, 1, ANSWER_MS)) == 1)
			count = read(fd, line + length,
				     MONITOR_LINE_BYTES - length);
		if (count <= 0)
			return false;
		length += count;
	}
	line[length - 1] = '\0';
	return true;
}

static bool write_all(int fd, const struct text *data)
{
	for (size_t done = 0; done < data->bytes;) {
		ssize_t count = TEMP_FAILURE_RETRY(
			write(fd, data->data + done, data->bytes - done));

		if (count < 0)
			return false;
		done += count;
	}
	return true;
}

static bool ask(int fd, const char *line, const struct text *data,
		char answer[MONITOR_LINE_BYTES])
{
	struct pollfd port = { .fd = fd, .events = POLLOUT };
	char reply[MONITOR_LINE_BYTES];

	/* With the emulator gone, a write would wait for ever. */
	if (poll(&port, 1, ANSWER_MS) != 1 || port.revents != POLLOUT ||
	    dprintf(fd, "%c%s\n", MONITOR_RESTART, line) < 0 ||
	    !write_all(fd, data) || !read_line(fd, reply))
		strcpy(reply, ERROR_PREFIX "the emulator does not answer");
	if (strncmp(reply, ERROR_PREFIX, strlen(ERROR_PREFIX)) != 0) {
		snprintf(answer, MONITOR_LINE_BYTES, "%s", reply);
		return true;
	}
	snprintf(answer, MONITOR_LINE_BYTES, "%s",
		 reply + strlen(ERROR_PREFIX));
	return false;
}

bool monitor_port_ask(int fd, const char *line, char answer[MONITOR_LINE_BYTES])
{
	return ask(fd, line, &(struct text){ 0 }, answer);
}

bool monitor_port_send(int fd, const char *word, const struct text *data,
		       char answer[MONITOR_LINE_BYTES])
{
	char line[MONITOR_LINE_BYTES];

	snprintf(line, sizeof(line), "%s %zu", word, data->bytes);
	return ask(fd, line, data, answer);
}

bool monitor_port_tell(int fd, const struct text *lines)
{
	char restart = MONITOR_RESTART;

	return !lines->bytes || (write_all(fd, &(struct text){ &restart, 1 }) &&
				 write_all(fd, lines));
}

bool monitor_port_read(int fd, const char *line, void *to, size_t bytes)
{
	struct pollfd port = { fd, POLLIN };

	if (!write_all(fd, &(struct text){ (char *)line, strlen(line) }))
		return false;
	for (size_t done = 0; done < bytes;) {
		ssize_t count = 0;

		if (TEMP_FAILURE_RETRY(poll(&port, 1, ANSWER_MS)) == 1)
			count = TEMP_FAILURE_RETRY(
				read(fd, (char *)to + done, bytes - done));
		if (count <= 0)
			return false;
		done += count;
	}
	return true;
}
