// SPDX-License-Identifier: MIT
/*
 * A file is named after its key's checksum, and holds the whole key, so that two keys
 * with one name only displace each other. A guest cannot fill the disk: past a limit,
 * the files that were used longest ago go.
 */
#include "compiler/builder/cache.h"

#include <fcntl.h>
#include <glob.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/checksum.h"
#include "lib/outfile.h"
#include "lib/words.h"

#define MAX_CACHE_BYTES (512L << 20)
#define MAX_ENTRY_BYTES (32L << 20)
/* What a file counts for at least, which bounds their number. */
#define MIN_ENTRY_BYTES (64L << 10)
#define SUFFIX ".entry"

/* The key, the product and the log follow. */
struct header {
	uint64_t product_bytes, product_sum;
	uint64_t log_bytes;
};

static const char *absolute_setting(const char *variable, const char *below)
{
	const char *value = secure_getenv(variable);

	return value && *value == '/' ? text_of("%s%s", value, below) : NULL;
}

/* NULL unless it is our own. */
static const char *find_directory(void)
{
	const char *top =
		absolute_setting("TYCHO_CACHE", "")		     ?:
			absolute_setting("XDG_CACHE_HOME", "/tycho") ?:
			absolute_setting("HOME", "/.cache/tycho");
	struct stat status;
	char *path;

	if (!top)
		return NULL;
	path = text_of("%s/programs/", top);
	for (char *slash = path; (slash = strchr(slash + 1, '/'));)
		mkdir(text_of("%.*s", (int)(slash - path), path), 0700);
	return !stat(path, &status) && status.st_uid == geteuid() ? path : NULL;
}

static const char *path_of(const char *directory, const struct text *key)
{
	return text_of("%s%016" PRIx64 SUFFIX, directory,
		       checksum(key->data, key->bytes));
}

static struct text copy_of(const char *data, size_t bytes)
{
	char *copy = calloc(1, bytes + 1);

	return (struct text){ copy ? memcpy(copy, data, bytes) : NULL, bytes };
}

static bool read_entry(const struct text *file, struct cache_entry *entry)
{
	size_t start = sizeof(struct header) + entry->key.bytes;
	struct header header;

	if (file->bytes < start)
		return false;
	memcpy(&header, file->data, sizeof(header));
	if (memcmp(file->data + sizeof(header), entry->key.data,
		   entry->key.bytes) != 0 ||
	    header.product_bytes > file->bytes - start ||
	    header.log_bytes != file->bytes - start - header.product_bytes ||
	    header.product_sum !=
		    checksum(file->data + start, header.product_bytes))
		return false;
	entry->product = copy_of(file->data + start, header.product_bytes);
	entry->log = copy_of(file->data + start + header.product_bytes,
			     header.log_bytes);
	return entry->product.data;
}

bool cache_find(struct cache_entry *entry)
{
	const char *directory = find_directory(), *path;
	struct text file;
	bool is_found;

	if (!directory)
		return false;
	path = path_of(directory, &entry->key);
	is_found = !file_read(path, MAX_ENTRY_BYTES, &file) &&
		   read_entry(&file, entry);
	if (is_found)
		utimensat(AT_FDCWD, path, NULL, 0);
	free(file.data);
	return is_found;
}

struct file_use {
	const char *path;
	time_t when;
	off_t bytes;
};

static int latest_first(const void *a, const void *b)
{
	time_t first = ((const struct file_use *)a)->when;
	time_t second = ((const struct file_use *)b)->when;

	return (first < second) - (first > second);
}

static void trim(const char *directory)
{
	struct file_use *files;
	off_t total = 0;
	glob_t found;

	if (glob(text_of("%s*" SUFFIX, directory), GLOB_NOSORT, NULL, &found))
		return;
	files = calloc(found.gl_pathc, sizeof(*files));
	for (size_t n = 0; files && n < found.gl_pathc; n++) {
		struct stat status = { 0 };

		stat(found.gl_pathv[n], &status);
		files[n] = (struct file_use){ found.gl_pathv[n],
					      status.st_mtime, status.st_size };
	}
	if (files)
		qsort(files, found.gl_pathc, sizeof(*files), latest_first);
	for (size_t n = 0; files && n < found.gl_pathc; n++) {
		total += MAX(files[n].bytes, MIN_ENTRY_BYTES);
		if (total > MAX_CACHE_BYTES)
			unlink(files[n].path);
	}
	free(files);
	globfree(&found);
}

static void print_entry(FILE *out, const void *subject)
{
	const struct cache_entry *entry = subject;
	const struct header header = {
		entry->product.bytes,
		checksum(entry->product.data, entry->product.bytes),
		entry->log.bytes,
	};

	fwrite(&header, sizeof(header), 1, out);
	fwrite(entry->key.data, 1, entry->key.bytes, out);
	fwrite(entry->product.data, 1, entry->product.bytes, out);
	fwrite(entry->log.data ?: "", 1, entry->log.bytes, out);
}

void cache_add(const struct cache_entry *entry)
{
	const char *directory = find_directory();

	if (directory &&
	    sizeof(struct header) + entry->key.bytes + entry->product.bytes +
			    entry->log.bytes <=
		    MAX_ENTRY_BYTES &&
	    !outfile_print(path_of(directory, &entry->key), print_entry, entry))
		trim(directory);
}
