/* SPDX-License-Identifier: MIT */
/* The emulator's end of lib/monitor/protocol.h. */
#ifndef MONITOR_H
#define MONITOR_H

#include <sys/socket.h>

#include "emulator/core/monitor_check.h"
#include "emulator/core/monitor_trace.h"

struct monitor {
	/* A socket, or -1 for none. It becomes -1 when the peer has gone. */
	int fd;
	size_t length;
	char line[MONITOR_LINE_BYTES];
	struct monitor_trace trace;
	struct monitor_check check;
};

/* A peer that reads no answers must not stop the device. */
static inline void monitor_reply(int fd, const void *data, size_t bytes)
{
	send(fd, data, bytes, MSG_DONTWAIT | MSG_NOSIGNAL);
}

/* Reads what has arrived, and answers each whole line. */
void monitor_serve(struct monitor *monitor, struct emulator *emulator);

#endif
