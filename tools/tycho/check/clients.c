// SPDX-License-Identifier: MIT
/* The records of the programs that are being checked. */
#include <err.h>
#include <errno.h>
#include <search.h>
#include <stdlib.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <unistd.h>

#include "lib/words.h"
#include "tycho/check/check.h"

struct numbered {
	uint64_t address;
	size_t number;
};

void *grown(void *array, size_t count, size_t element_bytes)
{
	if (count & (count - 1))
		return array;
	array = reallocarray(array, 2 * count + 1, element_bytes);
	if (!array)
		err(EXIT_FAILURE, "cannot go on");
	return array;
}

struct client *client_accept(struct session *session, int listener)
{
	struct client *client = grown(NULL, 0, sizeof(*client));
	socklen_t length = sizeof(struct ucred);
	struct ucred peer;

	*client =
		(struct client){ accept4(listener, NULL, NULL, SOCK_CLOEXEC) };
	if (client->fd < 0 ||
	    getsockopt(client->fd, SOL_SOCKET, SO_PEERCRED, &peer, &length) ||
	    getrandom(&client->number, sizeof(client->number), GRND_INSECURE) <
		    0)
		err(EXIT_FAILURE, "cannot hear from the program");
	client->program = realpath(text_of("/proc/%d/exe", peer.pid), NULL) ?:
				  "a program";
	tell(session, client, CHECK_BEGIN, 0, session->tools, 0, 0);
	send(client->fd, &client->number, sizeof(client->number), MSG_NOSIGNAL);
	return client;
}

static int compare_entries(const void *left, const void *right)
{
	const struct numbered *a = left, *b = right;

	return (a->address > b->address) - (a->address < b->address);
}

static void add_allocation(struct session *session, struct client *client,
			   const struct gpu_check_record *record)
{
	struct numbered *entry = grown(NULL, 0, sizeof(*entry)), **found;

	session->allocations = grown(session->allocations,
				     session->allocation_count,
				     sizeof(*session->allocations));
	session->allocations[session->allocation_count++] =
		(struct known_allocation){ record->address, record->bytes,
					   client };
	entry->address = record->address;
	found = tsearch(entry, &client->by_address, compare_entries);
	if (!found)
		err(EXIT_FAILURE, "cannot go on");
	if (*found != entry)
		free(entry);
	(*found)->number = session->allocation_count;
	tell(session, client, CHECK_ALLOCATE, session->allocation_count, 0,
	     record->address, record->bytes);
}

/* The same few callers come again and again, so each text is kept once. */
static const char *kept(const char *callers)
{
	static void *texts;
	int (*compare)(const void *a, const void *b) = (void *)strcmp;
	const char **found =
		tfind(callers, &texts, compare) ?:
			tsearch(text_of("%s", callers), &texts, compare);

	return found ? *found : "";
}

static void change_allocation(struct session *session, struct client *client,
			      const struct gpu_check_record *record,
			      const char *callers)
{
	struct numbered **found = tfind(&(struct numbered){ record->address },
					&client->by_address, compare_entries);
	struct known_allocation *allocation;

	if (!found)
		return;
	allocation = &session->allocations[(*found)->number - 1];
	if (record->event == GPU_CHECK_CLAIM)
		allocation->claimed_by = kept(callers);
	else if (record->event == GPU_CHECK_RELEASE)
		allocation->released_by = kept(callers);
	else
		tell(session, client, CHECK_ALLOCATE + record->event, 0, 0,
		     record->address, 0);
	allocation->is_freed |= record->event == GPU_CHECK_FREE ||
				record->event == GPU_CHECK_DIVIDE;
}

static bool obey(struct session *session, struct client *client,
		 const struct gpu_check_record *record, const struct text *text)
{
	switch (record->event) {
	case GPU_CHECK_ALLOCATE:
		add_allocation(session, client, record);
		return true;
	case GPU_CHECK_FREE ... GPU_CHECK_RELEASE:
		change_allocation(session, client, record, text->data);
		return true;
	case GPU_CHECK_BAD_FREE ... GPU_CHECK_BAD_COPY:
		report_bad_call(session, client, record, text->data);
		return true;
	case GPU_CHECK_FAULT:
		client->allocations_at_fault = session->allocation_count;
		return true;
	case GPU_CHECK_MODULE:
		return module_add(session, client, text);
	case GPU_CHECK_AWAIT_ANSWER:
		consult_emulator(session, client);
		send(client->fd, "", 1, MSG_NOSIGNAL);
		return true;
	case GPU_CHECK_EXIT:
		client->has_exited = true;
		return true;
	default:
		return false;
	}
}

/* Takes the whole records at the start of what has come, and keeps the rest. */
static bool obey_all(struct session *session, struct client *client)
{
	struct text *in = &client->received;
	struct gpu_check_record record;
	size_t at = 0;

	while (in->bytes - at >= sizeof(record)) {
		struct text text;
		bool is_understood;

		memcpy(&record, in->data + at, sizeof(record));
		if (record.text_bytes > in->bytes - at - sizeof(record))
			break;
		text = (struct text){ grown(NULL, 0, record.text_bytes + 1UL),
				      record.text_bytes };
		*(char *)mempcpy(text.data, in->data + at + sizeof(record),
				 text.bytes) = '\0';
		is_understood = obey(session, client, &record, &text);
		free(text.data);
		if (!is_understood)
			return false;
		at += sizeof(record) + record.text_bytes;
	}
	in->bytes -= at;
	if (at)
		memmove(in->data, in->data + at, in->bytes);
	return true;
}

bool client_serve(struct session *session, struct client *client)
{
	const size_t most = 1 << 16;
	struct text *in = &client->received;
	ssize_t count;

	if (client->room - in->bytes < most) {
		client->room = 2 * in->bytes + most;
		in->data = grown(in->data, 0, client->room);
	}
	count = TEMP_FAILURE_RETRY(
		recv(client->fd, in->data + in->bytes, most, 0));
	if (count <= 0)
		return false;
	in->bytes += count;
	if (obey_all(session, client))
		return true;
	warnx("cannot check %s: its records make no sense", client->program);
	session->has_failed = true;
	return false;
}

void client_end(struct session *session, struct client *client)
{
	tell(session, client, CHECK_END, 0, client->has_exited, 0, 0);
	consult_emulator(session, client);
	if (client->has_exited)
		report_leaks(session, client);
	tdestroy(client->by_address, free);
	free(client->received.data);
	close(client->fd);
}
