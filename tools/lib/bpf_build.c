// SPDX-License-Identifier: MIT
/*
 * A request and its reply are each a line of JSON. They share an ID, since a client
 * that was killed may have left half a request, or a reply.
 */
#include "lib/bpf_build.h"

#include <err.h>
#include <errno.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/clock.h"
#include "lib/datadir.h"
#include "lib/json_writer.h"
#include "lib/monitor/port.h"
#include "lib/process.h"
#include "lib/words.h"

/* The source may be in the guest alone, so clang is given its text. */
static bool run_clang(const char *path, const char *directory,
		      const char *source, struct text *object,
		      struct text *errors)
{
	char *own = datadir_path("bpf"), *uapi = datadir_path("driver/uapi");
	const char *const argv[] = { getenv("TYCHO_CLANG") ?: "clang-22",
				     "--target=bpf",
				     "-mcpu=v3",
				     "-O2",
				     "-g",
				     "-Wall",
				     "-D__TARGET_ARCH_x86",
				     "-iquote",
				     directory,
				     "-I",
				     own ?: ".",
				     "-I",
				     uapi ?: ".",
				     "-idirafter",
				     "/usr/include/x86_64-linux-gnu",
				     "-x",
				     "c",
				     "-c",
				     "-",
				     "-o",
				     "-",
				     NULL };
	struct text input;
	FILE *out = open_memstream(&input.data, &input.bytes);
	bool built;

	if (!out)
		err(EXIT_FAILURE, NULL);
	fputs("#line 1 \"", out);
	for (; *path; path++)
		fprintf(out, "\\%03o", (unsigned char)*path);
	fprintf(out, "\"\n%s",
		source + byte_order_mark_bytes(source, strlen(source)));
	fclose(out);
	built = !process_capture(argv, &input, object, errors);
	free(input.data);
	free(own);
	free(uapi);
	return built;
}

/* json-c keeps any bytes in a string. */
static void add_bytes(struct json_object *to, const char *key,
		      const struct text *text)
{
	json_object_object_add(to, key,
			       json_object_new_string_len(text->data ?: "",
							  (int)text->bytes));
}

static void send_message(int fd, struct json_object *message)
{
	dprintf(fd, "\n%s\n", json_object_to_json_string(message));
	json_object_put(message);
}

/* Returns NULL when the other end has gone. */
static struct json_object *receive_message(FILE *in)
{
	struct json_object *message = NULL;
	char *line = NULL;
	size_t room = 0;

	while (!message && getline(&line, &room, in) > 0)
		message = json_tokener_parse(line);
	free(line);
	return message;
}

void bpf_build_serve(int fd)
{
	FILE *in = fdopen(fd, "r");
	struct json_object *request;

	while (in && (request = receive_message(in))) {
		struct json_object *reply = json_object_new_object();
		struct text object = { 0 }, errors = { 0 };

		json_add_bool(reply, "built",
			      run_clang(text_in(request, "path"),
					text_in(request, "directory"),
					text_in(request, "source"), &object,
					&errors));
		json_add_text(reply, "id", text_in(request, "id"));
		add_bytes(reply, "object", &object);
		add_bytes(reply, "errors", &errors);
		send_message(fd, reply);
		json_object_put(request);
		free(object.data);
		free(errors.data);
	}
	if (in)
		fclose(in);
}

static bool take_reply(struct json_object *reply, struct text *object)
{
	struct json_object *bytes = json_object_object_get(reply, "object");

	fputs(text_in(reply, "errors"), stderr);
	object->bytes = json_object_get_string_len(bytes);
	object->data = malloc(object->bytes + 1);
	if (!object->data)
		err(EXIT_FAILURE, NULL);
	memcpy(object->data, text_in(reply, "object"), object->bytes);
	return json_object_get_boolean(json_object_object_get(reply, "built"));
}

static bool ask_host(FILE *port, const char *path, const char *directory,
		     const char *source, struct text *object)
{
	const char *id = text_of("%llu", (unsigned long long)monotonic_ns());
	struct json_object *message = json_object_new_object();
	bool built;

	json_add_text(message, "id", id);
	json_add_text(message, "path", path);
	json_add_text(message, "directory", directory);
	json_add_text(message, "source", source);
	send_message(fileno(port), message);
	while ((message = receive_message(port)) &&
	       strcmp(text_in(message, "id"), id) != 0)
		json_object_put(message);
	if (!message) {
		warnx("the host does not answer");
		return false;
	}
	built = take_reply(message, object);
	json_object_put(message);
	return built;
}

bool bpf_build(const char *path, const char *source, struct text *object)
{
	char *directory = realpath(dirname(text_of("%s", path)), NULL);
	int fd = serial_port_open(BPF_BUILD_PORT_NAME);
	FILE *port = fd < 0 ? NULL : fdopen(fd, "r");
	bool built =
		port ? ask_host(port, path, directory, source, object) :
		       run_clang(path, directory ?: ".", source, object, NULL);

	if (port)
		fclose(port);
	free(directory);
	if (!built)
		warnx("cannot compile %s", path);
	return built;
}
