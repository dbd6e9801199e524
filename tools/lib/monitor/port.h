/* SPDX-License-Identifier: MIT */
/* The guest's end of the emulator's monitor. */
#ifndef PORT_H
#define PORT_H

#include <stdbool.h>

#include "lib/file.h"
#include "lib/monitor/protocol.h"

/* Returns a descriptor, or -1 with errno set; ENODEV outside tycho vm. */
int serial_port_open(const char *wanted);

static inline int monitor_port_open(void)
{
	return serial_port_open(MONITOR_PORT_NAME);
}

/* Sends a line and gives the answer; or, if it fails or is refused, the reason. */
bool monitor_port_ask(int fd, const char *line,
		      char answer[MONITOR_LINE_BYTES]);

/* The same, for a line of a word and the data's size, and then the data. */
bool monitor_port_send(int fd, const char *word, const struct text *data,
		       char answer[MONITOR_LINE_BYTES]);

/* Sends whole lines that have no answer. On failure it sets errno. */
bool monitor_port_tell(int fd, const struct text *lines);

/* Sends a line, with its newline, whose answer is so many bytes and no line. */
bool monitor_port_read(int fd, const char *line, void *to, size_t bytes);

#endif
