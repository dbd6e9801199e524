/* SPDX-License-Identifier: MIT */
/*
 * tycho check stands between programs and the emulator. It hears of their memory and
 * code as gpu_check.h describes, and passes on what the emulator needs by
 * lib/monitor/check_protocol.h. The findings that come back have only numbers, to which
 * it adds names and source lines. As in a compiler, little is ever freed.
 */
#ifndef TYCHO_CHECK_H
#define TYCHO_CHECK_H

#include <stdio.h>

#include "gpu_check.h"
#include "gpu_object.h"
#include "lib/file.h"
#include "lib/monitor/check_protocol.h"

struct known_allocation {
	uint64_t address, bytes;
	const struct client *client;
	/* The callers, as in gpu_check.h; NULL unless the program itself has done so. */
	const char *claimed_by, *released_by;
	bool is_freed;
};

/* What an instruction's source names. */
struct variable {
	const char *name;
	enum tycho_memory memory;
	uint64_t address, bytes;
};

struct known_module {
	struct gpu_object *object;
	/* One for each instruction that names a variable, in order. */
	struct named_access {
		uint32_t offset;
		struct variable variable;
	} *accesses;
	size_t access_count;
};

/* A process's connection, for one device. */
struct client {
	int fd;
	uint64_t number;
	const char *program;
	/* A tree of the numbers of its allocations, by address. */
	void *by_address;
	/* The start of a record that has not all come, and the size of its buffer. */
	struct text received;
	size_t room;
	/* So many of the session's came before its last fault, and are no leaks. */
	size_t allocations_at_fault;
	bool has_exited;
};

/* Numbers count from 1. */
struct session {
	unsigned int tools;
	struct known_allocation *allocations;
	size_t allocation_count;
	struct known_module *modules;
	size_t module_count;

	/* Lines for the emulator that have not been sent. */
	FILE *outbox;
	struct text unsent;

	/* A tree of the problems and places that have been reported. */
	void *reported;
	size_t report_count;
	bool has_had_client, lacks_lines;
	/* Something has kept a program from being checked. */
	bool has_failed;
};

/* Makes room for one more in an array that has so many. */
void *grown(void *array, size_t count, size_t element_bytes);

/* clients.c. The second returns false once the client has gone. */
struct client *client_accept(struct session *session, int listener);
bool client_serve(struct session *session, struct client *client);
void client_end(struct session *session, struct client *client);

/* modules.c. The text is that of GPU_CHECK_MODULE. */
bool module_add(struct session *session, const struct client *client,
		const struct text *text);

/* emulator.c */
void tell(struct session *session, const struct client *client,
	  enum check_event event, uint64_t id, uint64_t flags, uint64_t address,
	  uint64_t bytes);
/* Sends what has been told, and reports what has been found. */
void consult_emulator(struct session *session, const struct client *client);

/* report.c */
void report_finding(struct session *session,
		    const struct check_finding *finding);
void report_bad_call(struct session *session, const struct client *client,
		     const struct gpu_check_record *record,
		     const char *callers);
void report_leaks(struct session *session, const struct client *client);

/* places.c: "FILE:LINE", or else the best that is known. */
const char *device_place(struct session *session, uint32_t module,
			 uint32_t offset);
const char *host_place(struct session *session, const struct client *client,
		       const char *callers);
const char *readable_name(const char *symbol);

#endif
