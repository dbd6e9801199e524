// SPDX-License-Identifier: MIT
/*
 * DMA needs pages that never move. Linux may move even mlock()ed ones, but not
 * those that a pipe refers to, so they are all spliced into one.
 */
#include "tycho/probe/space.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

/* Room for page tables, and to find two adjacent pages for the root. */
#define SPARE_BYTES (4 << 20)
#define PAGEMAP_FRAME ((1ULL << 55) - 1)
/* It needs every level of table, and the top bit of an address. */
#define FIRST_ADDRESS 0x8140200000ULL

static bool pin(struct space *space)
{
	struct iovec all = { space->pool.memory, space->pool.bytes };

	memset(all.iov_base, 0, all.iov_len);
	if (pipe2(space->pins, O_CLOEXEC) ||
	    fcntl(space->pins[1], F_SETPIPE_SZ, (int)all.iov_len) < 0)
		return false;
	while (all.iov_len) {
		ssize_t count =
			vmsplice(space->pins[1], &all, 1, SPLICE_F_NONBLOCK);

		if (count < 0)
			return false;
		all.iov_base = (char *)all.iov_base + count;
		all.iov_len -= count;
	}
	return true;
}

static bool read_frames(struct space *space)
{
	size_t pages = space->pool.bytes / TYCHO_PAGE_BYTES;
	size_t bytes = pages * sizeof(*space->pool.frames);
	off_t first = (off_t)((uintptr_t)space->pool.memory / TYCHO_PAGE_BYTES *
			      sizeof(*space->pool.frames));
	int fd = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
	bool known = fd >= 0 && pread(fd, space->pool.frames, bytes, first) ==
					(ssize_t)bytes;

	if (fd >= 0)
		close(fd);
	for (size_t i = 0; known && i < pages; i++) {
		space->pool.frames[i] = (space->pool.frames[i] & PAGEMAP_FRAME)
					<< TYCHO_PAGE_SHIFT;
		/* Zero is what Linux tells the unprivileged. */
		known = space->pool.frames[i];
		errno = EPERM;
	}
	return known;
}

/* The root table is two pages, which must be neighbours for the device too. */
static bool find_root(struct space *space)
{
	for (size_t i = 0; i + 1 < SPARE_BYTES / 2 / TYCHO_PAGE_BYTES; i++) {
		if (space->pool.frames[i + 1] ==
		    space->pool.frames[i] + TYCHO_PAGE_BYTES) {
			space->root = space->pool.frames[i];
			space->root_end = (i + 2) * TYCHO_PAGE_BYTES;
			return true;
		}
	}
	errno = ENOMEM;
	return false;
}

bool space_create(struct space *space, size_t bytes)
{
	size_t pages =
		howmany(bytes + bytes / 256 + SPARE_BYTES, TYCHO_PAGE_BYTES);
	int error = EOPNOTSUPP;

	*space = (struct space){ .pool.bytes = pages * TYCHO_PAGE_BYTES,
				 .pins = { -1, -1 } };
	space->pool.frames = calloc(pages, sizeof(*space->pool.frames));
	space->pool.memory = aligned_alloc(TYCHO_LARGE_PAGE_BYTES,
					   roundup(pages * TYCHO_PAGE_BYTES,
						   TYCHO_LARGE_PAGE_BYTES));
	if (space->pool.frames && space->pool.memory &&
	    getpagesize() == TYCHO_PAGE_BYTES) {
		madvise(space->pool.memory, TYCHO_LARGE_PAGE_BYTES,
			MADV_HUGEPAGE);
		if (pin(space) && read_frames(space) && find_root(space)) {
			space_clear(space);
			return true;
		}
	}
	if (getpagesize() == TYCHO_PAGE_BYTES)
		error = errno;
	space_destroy(space);
	errno = error;
	return false;
}

void space_destroy(struct space *space)
{
	for (int i = 0; i < 2; i++)
		if (space->pins[i] >= 0)
			close(space->pins[i]);
	free(space->pool.frames);
	free(space->pool.memory);
	*space = (struct space){ .pins = { -1, -1 } };
}

void space_clear(struct space *space)
{
	memset(space->pool.memory, 0, space->pool.used_bytes);
	space->pool.used_bytes = space->root_end;
	space->next_address = FIRST_ADDRESS;
}

volatile uint64_t *space_entry(struct space *space, uint64_t address, int level)
{
	return page_table_entry(&space->pool, space->root, address, level);
}

struct buffer space_map(struct space *space, size_t bytes, uint64_t flags)
{
	uint64_t address = space->next_address + TYCHO_PAGE_BYTES;

	space->next_address = address + roundup(bytes, TYCHO_PAGE_BYTES);
	return (struct buffer){ page_table_map(&space->pool, space->root,
					       address, bytes, flags),
				address };
}

struct buffer space_upload(struct space *space, const void *data, size_t bytes,
			   uint64_t flags)
{
	struct buffer buffer = space_map(space, bytes, flags);

	memcpy(buffer.cpu, data, bytes);
	return buffer;
}
