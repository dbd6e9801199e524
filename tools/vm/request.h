/* SPDX-License-Identifier: MIT */
/* What the launcher asks of the agent. */
#ifndef REQUEST_H
#define REQUEST_H

#include <sys/ioctl.h>
#include <sys/types.h>
#include <termios.h>
#include <time.h>

#include "vm/channel.h"

struct request_settings {
	bool load_driver;
	bool traces;
	bool shares_clock;
	/* Standard output and error are one file, so their order matters. */
	bool merge_output;
	bool is_terminal[CHANNEL_STREAMS];
	struct termios modes;
	struct winsize window;
	struct timespec time;
	/* Fresh entropy, since all runs from one snapshot start with the same. */
	uint8_t seed[32];
	mode_t umask;
};

struct request {
	struct request_settings settings;
	const char *directory;
	/* The running tycho, and the directories of its firmware and CUDA library. */
	const char *program;
	const char *firmware;
	const char *libraries;
	/* A build of it that needs no window system; it may not exist. */
	const char *vkcube;
	/* The directory of tycho.ko, and its parameters. */
	const char *modules;
	const char *driver_parameters;
	char **arguments;
	char **environment;
};

/* Both return false on failure. A received request is never freed. */
bool request_send(struct channel *channel, const struct request *request);
bool request_receive(struct channel *channel, struct request *request);

#endif
