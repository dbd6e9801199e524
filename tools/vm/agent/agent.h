/* SPDX-License-Identifier: MIT */
/* The agent: process 1 of the guest, which runs one command for the host. */
#ifndef AGENT_H
#define AGENT_H

#include "vm/request.h"

/* The guest's own files; below /dev, since the root is read-only. */
#define VM_DIRECTORY "/dev/vm"
/* For sockets, such as a Wayland compositor's. */
#define RUNTIME_DIRECTORY VM_DIRECTORY "/run"

struct command {
	pid_t pid;
	/* The master of its terminal, or -1. */
	int terminal;
	/* Its standard input is that terminal. */
	bool has_keyboard;
};

/* Tells the launcher what failed, with errno if that is not 0. */
_Noreturn void fail(const char *format, ...)
	__attribute__((__format__(printf, 1, 2)));

/* Mounts the kernel's file systems and returns the port to the launcher. */
int system_start(void);
/* Loads the modules, and makes the host's files our root. */
void system_enter(const struct request *request);
void system_load_driver(const char *parameters);
bool system_is_tainted(void);

/* Starts the command, with its standard streams on the channel's. */
struct command command_start(const struct request *request,
			     struct channel *channel);
void command_signal(const struct command *command, int number);
/* Passes Ctrl-C on. Returns whether it went to an interactive program. */
bool command_interrupt(const struct command *command);
/* Whether these keys hold a Ctrl-Z that is not for an interactive program. */
bool command_should_suspend(const struct command *command, const char *keys,
			    size_t count);

#endif
