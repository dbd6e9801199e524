// SPDX-License-Identifier: MIT
/*
 * An entry holds its whole key, then the object, then a checksum. The key is all
 * that the object depends on: this library's build, the chip and the input.
 */
#include "runtime/common/cache.h"

#include <fcntl.h>
#include <inttypes.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/checksum.h"
#include "lib/outfile.h"

struct bytes {
	char *data;
	size_t count;
};

/* The notes of the object that holds this code have its build ID. */
static int write_build(struct dl_phdr_info *info, size_t size, void *out)
{
	uintptr_t own = (uintptr_t)write_build - info->dlpi_addr;
	bool is_ours = false;

	for (int n = 0; n < info->dlpi_phnum; n++)
		is_ours |= own - info->dlpi_phdr[n].p_vaddr <
			   info->dlpi_phdr[n].p_memsz;
	for (int n = 0; is_ours && n < info->dlpi_phnum; n++)
		if (info->dlpi_phdr[n].p_type == PT_NOTE)
			/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
			fwrite((void *)(info->dlpi_addr +
					info->dlpi_phdr[n].p_vaddr),
			       info->dlpi_phdr[n].p_memsz, 1, out);
	return is_ours;
}

static bool make_key(const struct translator_text *texts, size_t count,
		     const struct translator_options *options,
		     struct bytes *key)
{
	FILE *out = open_memstream(&key->data, &key->count);

	if (!out)
		return false;
	dl_iterate_phdr(write_build, out);
	fwrite(options->chip, sizeof(*options->chip), 1, out);
	fprintf(out, "%u %zu\n", options->max_registers, count);
	for (size_t n = 0; n < count; n++) {
		if (texts[n].is_library)
			continue;
		fprintf(out, "%zu\n", texts[n].bytes);
		fwrite(texts[n].text, texts[n].bytes, 1, out);
	}
	return !fclose(out);
}

static bool is_own_directory(char *path)
{
	struct stat status;

	for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		mkdir(path, 0700);
		*slash = '/';
	}
	mkdir(path, 0700);
	return !stat(path, &status) && status.st_uid == geteuid() &&
	       !access(path, W_OK);
}

static bool try_directory(char *path, size_t room, const char *top,
			  const char *below)
{
	return top && *top &&
	       (size_t)snprintf(path, room, "%s%s", top, below) < room &&
	       is_own_directory(path);
}

static bool find_directory(char *path, size_t room, const char *preferred)
{
	if (try_directory(path, room, preferred, "") ||
	    try_directory(path, room, secure_getenv("XDG_CACHE_HOME"),
			  "/tycho") ||
	    try_directory(path, room, secure_getenv("HOME"), "/.cache/tycho"))
		return true;
	snprintf(path, room, "/tmp/tycho-cache-%u", geteuid());
	return is_own_directory(path);
}

static bool read_entry(const char *path, struct bytes key,
		       struct translator_result *result)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	char *entry = NULL;
	struct stat status;
	bool is_sound = false;
	uint64_t sum;

	if (fd < 0)
		return false;
	if (!fstat(fd, &status) &&
	    (size_t)status.st_size > key.count + sizeof(sum))
		entry = malloc(status.st_size);
	if (entry && read(fd, entry, status.st_size) == status.st_size) {
		size_t bytes = status.st_size - sizeof(sum) - key.count;

		memcpy(&sum, entry + key.count + bytes, sizeof(sum));
		is_sound = !memcmp(entry, key.data, key.count) &&
			   sum == checksum(entry + key.count, bytes);
		memmove(entry, entry + key.count, bytes);
		*result = (struct translator_result){ entry, bytes };
	}
	close(fd);
	if (!is_sound)
		free(entry);
	return is_sound;
}

struct entry {
	struct bytes key;
	const struct translator_result *result;
};

static void print_entry(FILE *out, const void *subject)
{
	const struct entry *entry = subject;
	uint64_t sum = checksum(entry->result->object, entry->result->bytes);

	fwrite(entry->key.data, entry->key.count, 1, out);
	fwrite(entry->result->object, entry->result->bytes, 1, out);
	fwrite(&sum, sizeof(sum), 1, out);
}

int cache_translate(const char *directory, const struct translator_text *texts,
		    size_t count, const struct translator_options *options,
		    struct translator_result *result)
{
	struct entry entry = { .result = result };
	char found[4000], path[4096];
	bool has_cache = find_directory(found, sizeof(found), directory) &&
			 make_key(texts, count, options, &entry.key);
	int error = 0;

	if (has_cache)
		snprintf(path, sizeof(path), "%s/%016" PRIx64, found,
			 checksum(entry.key.data, entry.key.count));
	if (!has_cache || !read_entry(path, entry.key, result)) {
		error = translate_linked(texts, count, options, result);
		if (!error && has_cache)
			outfile_print(path, print_entry, &entry);
	}
	free(entry.key.data);
	return error;
}
