// SPDX-License-Identifier: MIT
/*
 * A request and its reply are each a line of JSON. They share an ID, since a client
 * that was killed may have left half a request, or a reply.
 */
#include "lib/builder.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/clock.h"
#include "lib/json_writer.h"
#include "lib/monitor/port.h"
#include "lib/process.h"
#include "lib/words.h"

#define BUSY_WAIT_US 10000
#define MAX_REQUEST_BYTES (32 << 20)

/* json-c keeps any bytes in a string. */
static struct json_object *bytes_json(const struct text *text)
{
	return json_object_new_string_len(text->data ?: "", (int)text->bytes);
}

static void add_bytes(struct json_object *to, const char *key,
		      const struct text *text)
{
	json_object_object_add(to, key, bytes_json(text));
}

static void send_message(int fd, struct json_object *message)
{
	dprintf(fd, "\n%s\n", json_object_to_json_string(message));
	json_object_put(message);
}

/* Returns NULL when the other end has gone. */
static struct json_object *receive_reply(FILE *in)
{
	struct json_object *message = NULL;
	char *line = NULL;
	size_t room = 0;

	while (!message && getline(&line, &room, in) > 0)
		message = json_tokener_parse(line);
	free(line);
	return message;
}

/* tycho-builder reads the request, and prints the product and the log. */
static bool run_here(const char *program, struct json_object *request,
		     struct text *product, struct text *log)
{
	const char *const argv[] = { program, NULL };
	struct text input;

	input.data = (char *)json_object_to_json_string_length(
		request, JSON_C_TO_STRING_PLAIN, &input.bytes);
	return !process_capture(argv, &input, product, log);
}

/* We run in directories that the guest can write, so nothing may be loaded from there. */
static void drop_relative_paths(const char *variable)
{
	char *rest = text_of("%s", getenv(variable) ?: ""), *path;
	const char *kept = "";

	while ((path = strsep(&rest, ":;")))
		if (*path == '/')
			kept = text_of("%s:%s", kept, path);
	if (*kept)
		setenv(variable, kept + 1, true);
	else
		unsetenv(variable);
}

void builder_serve(const char *program, int fd)
{
	char *line = malloc(MAX_REQUEST_BYTES), *shared = getcwd(NULL, 0);
	FILE *in = fdopen(fd, "r");

	drop_relative_paths("PATH");
	drop_relative_paths("LD_LIBRARY_PATH");
	while (in && line && fgets(line, MAX_REQUEST_BYTES, in)) {
		struct json_object *request = json_tokener_parse(line), *reply;
		struct text product, log;

		if (!json_object_is_type(request, json_type_object)) {
			json_object_put(request);
			continue;
		}
		json_add_text(request, "guest_writes", shared);
		reply = json_object_new_object();
		json_add_bool(reply, "built",
			      run_here(program, request, &product, &log));
		json_add_text(reply, "id", text_in(request, "id"));
		add_bytes(reply, "product", &product);
		add_bytes(reply, "log", &log);
		send_message(fd, reply);
		json_object_put(request);
		free(product.data);
		free(log.data);
	}
	if (in)
		fclose(in);
	free(shared);
	free(line);
}

static bool take_bytes(struct json_object *from, const char *key,
		       struct text *text)
{
	text->bytes =
		json_object_get_string_len(json_object_object_get(from, key));
	text->data = calloc(1, text->bytes + 1);
	if (text->data)
		memcpy(text->data, text_in(from, key), text->bytes);
	return text->data;
}

static bool refuse(struct text *log, const char *reason)
{
	log->data = strdup(reason);
	log->bytes = log->data ? strlen(log->data) : 0;
	return false;
}

static bool ask_host(FILE *port, struct json_object *request,
		     struct text *product, struct text *log)
{
	struct json_object *reply;
	char id[32];
	bool built;

	snprintf(id, sizeof(id), "%llu", (unsigned long long)monotonic_ns());
	json_add_text(request, "id", id);
	if (strlen(json_object_to_json_string(request)) >= MAX_REQUEST_BYTES)
		return refuse(
			log,
			"the host takes at most 32 MiB of sources and binaries at once\n");
	send_message(fileno(port), json_object_get(request));
	while ((reply = receive_reply(port)) &&
	       strcmp(text_in(reply, "id"), id) != 0)
		json_object_put(reply);
	if (!reply)
		return refuse(log, "the host does not answer\n");
	built = take_bytes(reply, "log", log) &&
		take_bytes(reply, "product", product) &&
		json_object_get_boolean(json_object_object_get(reply, "built"));
	json_object_put(reply);
	return built;
}

static struct json_object *file_json(const struct builder_file *file)
{
	struct json_object *json = json_object_new_object();

	json_add_text(json, "name", file->name);
	json_add_text(json, "text", file->text);
	return json;
}

static void add_step(struct json_object *request, const struct builder_job *job)
{
	struct json_object *inputs = json_add_array(request, "inputs");

	json_add_text(request, "step", job->step);
	add_bytes(request, "chip",
		  &(struct text){ (char *)job->chip, sizeof(*job->chip) });
	for (size_t n = 0; n < job->input_count; n++)
		json_object_array_add(inputs, bytes_json(&job->inputs[n]));
}

static struct json_object *request_of(const struct builder_job *job)
{
	struct json_object *request = json_object_new_object();
	struct json_object *headers = json_add_array(request, "headers");
	struct json_object *options = json_add_array(request, "options");
	char *directory = getcwd(NULL, 0);

	json_add_text(request, "language", job->language);
	json_add_text(request, "directory", directory);
	json_add_count(request, "capability", job->capability);
	json_object_object_add(request, "source", file_json(&job->source));
	for (size_t n = 0; n < job->header_count; n++)
		json_object_array_add(headers, file_json(&job->headers[n]));
	for (size_t n = 0; n < job->option_count; n++)
		json_object_array_add(options,
				      json_object_new_string(job->options[n]));
	if (job->step)
		add_step(request, job);
	free(directory);
	return request;
}

/* One client has it at a time. Returns NULL outside a guest. */
static FILE *open_port(void)
{
	int fd;

	while ((fd = serial_port_open(BUILDER_PORT_NAME)) < 0 && errno == EBUSY)
		usleep(BUSY_WAIT_US);
	return fd < 0 ? NULL : fdopen(fd, "r");
}

bool builder_run(const char *program, const struct builder_job *job,
		 struct text *product, struct text *log)
{
	struct json_object *request = request_of(job);
	FILE *port = open_port();
	bool built;

	*product = (struct text){ 0 };
	*log = (struct text){ 0 };
	built = port ? ask_host(port, request, product, log) :
		       run_here(program, request, product, log);
	if (port)
		fclose(port);
	json_object_put(request);
	return built;
}
