// SPDX-License-Identifier: MIT
#include "compiler/builder/opencl.h"

#include <err.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "compiler/builder/cache.h"
#include "compiler/opencl/program.h"
#include "compiler/translator.h"
#include "lib/json_writer.h"

#define MAX_REGISTERS 255
#define MAX_LIMIT (1 << 24)
#define MAX_LOG_BYTES (16 << 20)

static struct text bytes_of(struct json_object *string)
{
	return (struct text){ (char *)json_object_get_string(string),
			      json_object_get_string_len(string) };
}

/* The translator divides by these limits, and sizes tables with them. */
static bool is_possible(const struct tycho_limits *chip)
{
	const uint32_t limits[] = {
		chip->registers_per_sm,	   chip->register_unit,
		chip->warp_granularity,	   chip->warps_per_sm,
		chip->blocks_per_sm,	   chip->threads_per_block,
		chip->shared_bytes_per_sm, chip->shared_unit_bytes,
	};

	for (size_t n = 0; n < sizeof(limits) / sizeof(*limits); n++)
		if (!limits[n] || limits[n] > MAX_LIMIT)
			return false;
	return memchr(chip->name, 0, sizeof(chip->name)) &&
	       chip->registers_per_thread >= TRANSLATOR_MIN_REGISTERS &&
	       chip->registers_per_thread <= MAX_REGISTERS;
}

static struct tycho_limits chip_of(struct json_object *request)
{
	struct text bytes = bytes_of(json_object_object_get(request, "chip"));
	struct tycho_limits chip = { 0 };

	if (bytes.bytes == sizeof(chip))
		memcpy(&chip, bytes.data, sizeof(chip));
	if (!is_possible(&chip))
		errx(EXIT_FAILURE, "the request describes no possible chip");
	return chip;
}

static bool link_inputs(struct json_object *request,
			const struct tycho_limits *chip, enum binary_type type,
			struct text *binary)
{
	struct text *inputs;
	size_t count = 0;
	bool done;

	while (element_in(request, "inputs", count))
		count++;
	inputs = calloc(count + 1, sizeof(*inputs));
	if (!inputs)
		err(EXIT_FAILURE, NULL);
	for (size_t n = 0; n < count; n++)
		inputs[n] = bytes_of(element_in(request, "inputs", n));
	done = opencl_link(inputs, count, chip, type, binary);
	free(inputs);
	return done;
}

static bool run_step(struct json_object *request,
		     const struct frontend_job *source,
		     const struct tycho_limits *chip, struct text *binary)
{
	const char *step = text_in(request, "step");

	if (!strcmp(step, "compile"))
		return opencl_compile(*source, chip, BINARY_OBJECT, binary);
	if (!strcmp(step, "build"))
		return opencl_compile(*source, chip, BINARY_EXECUTABLE, binary);
	if (!strcmp(step, "archive"))
		return link_inputs(request, chip, BINARY_LIBRARY, binary);
	if (!strcmp(step, "link"))
		return link_inputs(request, chip, BINARY_EXECUTABLE, binary);
	warnx("no step is called '%s'", step);
	return false;
}

static int log_fd = -1, errors_fd;

/* Gives standard error back. */
static struct text end_log(void)
{
	struct text log = { 0 };

	if (log_fd < 0)
		return log;
	dup2(errors_fd, STDERR_FILENO);
	lseek(log_fd, 0, SEEK_SET);
	file_read_fd(log_fd, MAX_LOG_BYTES, &log);
	close(errors_fd);
	close(log_fd);
	log_fd = -1;
	return log;
}

/* The translator exits if it runs out of memory, say. */
static void print_unfinished_log(void)
{
	struct text log = end_log();

	fputs(log.data ?: "", stderr);
	free(log.data);
}

/* The log is kept too, so that a second build has the first one's warnings. */
static bool run_logged(struct json_object *request,
		       const struct frontend_job *source,
		       const struct tycho_limits *chip,
		       struct cache_entry *entry)
{
	bool done;

	log_fd = memfd_create("log", 0);
	errors_fd = dup(STDERR_FILENO);
	if (log_fd < 0 || errors_fd < 0 || dup2(log_fd, STDERR_FILENO) < 0)
		err(EXIT_FAILURE, "cannot keep a log");
	atexit(print_unfinished_log);
	done = run_step(request, source, chip, &entry->product);
	entry->log = end_log();
	return done;
}

static void put_version(FILE *key, const char *path)
{
	struct stat status;

	if (path && !stat(path, &status))
		fprintf(key, "%ld %ld.%ld\n", status.st_size,
			status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

static void put_tools(FILE *key, const struct frontend_job *source)
{
	struct words libraries = frontend_libraries(source);

	fprintf(key, "%s\n", frontend_clang());
	put_version(key, "/proc/self/exe");
	for (size_t n = 0; n < libraries.count; n++)
		put_version(key, libraries.at[n]);
}

/*
 * A key is all that the binary depends on, the headers' text too. A guest could change
 * a header while clang runs, and then change it back. So the request names the directory
 * that the guest can write, and its entry serves only guests that share the same one.
 */
static bool make_key(struct json_object *request,
		     const struct frontend_job *source, struct text *key)
{
	FILE *out = open_memstream(&key->data, &key->bytes);
	struct text expanded = { 0 };
	bool done = true;

	if (!out)
		err(EXIT_FAILURE, NULL);
	json_object_object_del(request, "id");
	json_object_object_del(request, "directory");
	put_tools(out, source);
	if (!element_in(request, "inputs", 0))
		done = frontend_preprocess(source, &expanded);
	fprintf(out, "%s\n%s", json_object_to_json_string(request),
		expanded.data ?: "");
	free(expanded.data);
	return !fclose(out) && done;
}

/* Not if someone has saved a header in the meantime. */
static void add_if_unchanged(struct json_object *request,
			     const struct frontend_job *source,
			     const struct cache_entry *entry)
{
	struct text key = { 0 };

	if (make_key(request, source, &key) &&
	    !strcmp(key.data, entry->key.data))
		cache_add(entry);
	free(key.data);
}

bool serve_opencl(struct json_object *request, const char *path,
		  const struct words *flags)
{
	const struct tycho_limits chip = chip_of(request);
	const struct frontend_job source = opencl_source(path, flags, &chip);
	struct cache_entry entry = { 0 };
	bool done = make_key(request, &source, &entry.key);

	if (done && !cache_find(&entry)) {
		done = run_logged(request, &source, &chip, &entry);
		if (done)
			add_if_unchanged(request, &source, &entry);
	}
	fputs(entry.log.data ?: "", stderr);
	done = done &&
	       fwrite(entry.product.data, entry.product.bytes, 1, stdout) &&
	       !fflush(stdout);
	free(entry.key.data);
	free(entry.product.data);
	free(entry.log.data);
	return done;
}
