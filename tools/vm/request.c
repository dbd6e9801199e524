// SPDX-License-Identifier: MIT
/*
 * A request travels as its settings, then its strings with their NULs. A list
 * of strings follows its length.
 */
#include "vm/request.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

static void put_string(FILE *out, const char *text)
{
	fwrite(text, 1, strlen(text) + 1, out);
}

static void put_list(FILE *out, char *const *list)
{
	size_t count = 0;

	while (list[count])
		count++;
	fwrite(&count, sizeof(count), 1, out);
	for (size_t i = 0; i < count; i++)
		put_string(out, list[i]);
}

bool request_send(struct channel *channel, const struct request *request)
{
	size_t size, sent = 0, length;
	char *bytes;
	FILE *out = open_memstream(&bytes, &size);

	if (!out)
		return false;
	fwrite(&request->settings, sizeof(request->settings), 1, out);
	put_string(out, request->directory);
	put_string(out, request->program);
	put_string(out, request->firmware);
	put_string(out, request->libraries);
	put_string(out, request->vkcube);
	put_string(out, request->modules);
	put_string(out, request->driver_parameters);
	put_list(out, request->arguments);
	put_list(out, request->environment);
	if (fclose(out))
		return false;

	do {
		length = MIN(size - sent, CHANNEL_BLOCK_BYTES);
		channel_send(channel, MESSAGE_REQUEST, 0, bytes + sent, length);
		sent += length;
	} while (length);
	free(bytes);
	return true;
}

static void take(char **cursor, void *value, size_t size)
{
	memcpy(value, *cursor, size);
	*cursor += size;
}

static char *take_string(char **cursor)
{
	char *text = *cursor;

	*cursor += strlen(text) + 1;
	return text;
}

static char **take_list(char **cursor)
{
	size_t count;
	char **list;

	take(cursor, &count, sizeof(count));
	list = calloc(count + 1, sizeof(*list));
	for (size_t i = 0; list && i < count; i++)
		list[i] = take_string(cursor);
	return list;
}

bool request_receive(struct channel *channel, struct request *request)
{
	struct message message;
	bool received;
	char *cursor;
	size_t size;
	FILE *out = open_memstream(&cursor, &size);

	if (!out)
		return false;
	while ((received = channel_receive(channel, &message)) &&
	       message.length)
		fwrite(message.data, 1, message.length, out);
	if (fclose(out) || !received)
		return false;

	take(&cursor, &request->settings, sizeof(request->settings));
	request->directory = take_string(&cursor);
	request->program = take_string(&cursor);
	request->firmware = take_string(&cursor);
	request->libraries = take_string(&cursor);
	request->vkcube = take_string(&cursor);
	request->modules = take_string(&cursor);
	request->driver_parameters = take_string(&cursor);
	request->arguments = take_list(&cursor);
	request->environment = take_list(&cursor);
	return request->arguments && request->environment;
}
