// SPDX-License-Identifier: MIT
/*
 * A slab allocator. A buffer for each allocation would take a page at least,
 * and one of the 65,530 mappings that Linux allows a process. The lists of free
 * slots are kept outside the slabs, where a kernel's stray store cannot reach.
 */
#include "runtime/common/pool.h"

#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/queue.h>
#include <sys/sysinfo.h>

#define SLAB_BYTES (128 << 10)
#define MIN_SLOTS 4
/* Anything larger is a slab's only slot. */
#define MAX_SHARING_BYTES (256 << 10)
#define LARGE_BYTES (16 << 20)
#define QUARANTINE_BYTES (32 << 20)

struct slab {
	/* In its size class, while it has a free slot. */
	LIST_ENTRY(slab) link;
	struct size_class *class;
	struct gpu_buffer *buffer;
	size_t slot_bytes;
	unsigned int slots, free_count;
	uint16_t free_slots[];
};

LIST_HEAD(size_class, slab);

/* Indexed by the kind of memory, and by a slot's size. */
static struct size_class classes[MEMORY_KINDS]
				[MAX_SHARING_BYTES / MEMORY_ALIGN + 1];

/* Under `tycho check` a freed slot waits here, oldest first, so that a use of it shows. */
struct waiting_slot {
	STAILQ_ENTRY(waiting_slot) link;
	struct allocation allocation;
};

static STAILQ_HEAD(, waiting_slot)
	quarantine = STAILQ_HEAD_INITIALIZER(quarantine);
static size_t quarantined_bytes;

static const struct gpu_buffer_options options[MEMORY_KINDS] = {
	[MEMORY_DEVICE] = { GPU_BUFFER_DEVICE | GPU_BUFFER_SHAREABLE },
	[MEMORY_SYSTEM] = { GPU_BUFFER_SYSTEM },
	[MEMORY_HOST] = { GPU_BUFFER_SYSTEM | GPU_BUFFER_SAME_ADDRESS },
	[MEMORY_MANAGED] = { GPU_BUFFER_MANAGED | GPU_BUFFER_SAME_ADDRESS },
};

/* Pinned pages cannot be swapped, so more would bring the OOM killer. */
static size_t unused_system_bytes(const struct sysinfo *system)
{
	FILE *file = fopen("/proc/meminfo", "re");
	unsigned long kib = 0;
	char line[128];

	while (file && !kib && fgets(line, sizeof(line), file))
		if (!strncmp(line, "MemAvailable:", strlen("MemAvailable:")))
			kib = strtoul(strchr(line, ':') + 1, NULL, 10);
	if (file)
		fclose(file);
	return kib ? kib << 10 : (size_t)system->freeram * system->mem_unit;
}

int pool_available(size_t *bytes)
{
	struct drm_tycho_memory_info info;
	int error = gpu_device_memory(runtime.device, &info, sizeof(info));

	if (!error)
		*bytes = MIN(info.free_bytes,
			     info.max_device_bytes - info.device_bytes);
	return error;
}

static bool would_exhaust_system(size_t bytes)
{
	struct sysinfo system = { 0 };

	return bytes >= LARGE_BYTES && !sysinfo(&system) &&
	       bytes > unused_system_bytes(&system);
}

static struct slab *new_slab(size_t slot_bytes, unsigned int slots,
			     enum memory_kind kind)
{
	struct slab *slab =
		calloc(1, sizeof(*slab) + slots * sizeof(*slab->free_slots));

	if (!slab ||
	    (kind != MEMORY_DEVICE && would_exhaust_system(slot_bytes)) ||
	    gpu_buffer_create(runtime.device, slot_bytes * slots,
			      &options[kind], &slab->buffer)) {
		free(slab);
		return NULL;
	}
	slab->slot_bytes = slot_bytes;
	slab->slots = slots;
	while (slots)
		slab->free_slots[slab->free_count++] = --slots;
	return slab;
}

static void free_slab(struct slab *slab)
{
	if (slab->class)
		LIST_REMOVE(slab, link);
	gpu_buffer_destroy(slab->buffer);
	free(slab);
}

/*
 * Sizes go 1024, 1280, 1536, 1792, 2048 and so on, which wastes a fifth at
 * most.
 */
static size_t slot_size(size_t bytes)
{
	size_t step = MEMORY_ALIGN;

	while (step * 8 <= bytes)
		step *= 2;
	return roundup(bytes, step);
}

/* Under `tycho check` a stray access must not land in a neighbour. Alignment is kept. */
static size_t red_zone_bytes(size_t bytes)
{
	if (!gpu_check_is_wanted(runtime.device))
		return 0;
	return MIN(MAX(bytes & -bytes, MEMORY_ALIGN), TYCHO_PAGE_BYTES);
}

static struct slab *slab_with_room(size_t bytes, enum memory_kind kind)
{
	struct size_class *class;
	struct slab *slab;

	if (bytes > MAX_SHARING_BYTES - red_zone_bytes(bytes))
		return new_slab(bytes, 1, kind);
	bytes = slot_size(bytes + red_zone_bytes(bytes));
	class = &classes[kind][bytes / MEMORY_ALIGN];
	if (!LIST_EMPTY(class))
		return LIST_FIRST(class);
	slab = new_slab(bytes, MAX(SLAB_BYTES / bytes, MIN_SLOTS), kind);
	if (slab) {
		gpu_check_note(runtime.device, GPU_CHECK_DIVIDE,
			       gpu_buffer_address(slab->buffer), 0);
		slab->class = class;
		LIST_INSERT_HEAD(class, slab, link);
	}
	return slab;
}

static int take_slot(struct slab *slab, size_t bytes, struct allocation *result)
{
	size_t offset;

	if (!slab)
		return -ENOMEM;
	offset = slab->free_slots[--slab->free_count] * slab->slot_bytes;
	*result = (struct allocation){
		gpu_buffer_address(slab->buffer) + offset,
		(char *)gpu_buffer_cpu(slab->buffer) + offset, slab
	};
	if (slab->class)
		gpu_check_note(runtime.device, GPU_CHECK_ALLOCATE,
			       result->address, bytes);
	if (slab->class && !slab->free_count)
		LIST_REMOVE(slab, link);
	return 0;
}

int pool_take(size_t bytes, enum memory_kind kind, struct allocation *result)
{
	return take_slot(slab_with_room(bytes, kind), bytes, result);
}

int pool_take_slab(size_t bytes, enum memory_kind kind,
		   struct allocation *result)
{
	return take_slot(new_slab(bytes, 1, kind), bytes, result);
}

/* A slab's only slot comes zeroed from the driver. */
int pool_allocate(size_t bytes, enum memory_kind kind,
		  struct allocation *result)
{
	int error = pool_take(bytes, kind, result);

	if (!error && result->slab->class)
		memset(result->cpu, 0, bytes);
	return error;
}

static void free_slot(const struct allocation *allocation)
{
	struct slab *slab = allocation->slab;
	size_t offset = allocation->address - gpu_buffer_address(slab->buffer);

	if (slab->class && !slab->free_count)
		LIST_INSERT_HEAD(slab->class, slab, link);
	slab->free_slots[slab->free_count++] = offset / slab->slot_bytes;
	if (slab->free_count < slab->slots)
		return;
	/* A class keeps its last slab, for a loop that allocates and frees. */
	if (!slab->class || LIST_FIRST(slab->class) != slab ||
	    LIST_NEXT(slab, link))
		free_slab(slab);
}

int pool_advise(const struct allocation *allocation, size_t offset,
		size_t bytes, enum drm_tycho_advice advice)
{
	struct gpu_buffer *buffer = allocation->slab->buffer;

	return gpu_buffer_advise(buffer,
				 allocation->address -
					 gpu_buffer_address(buffer) + offset,
				 bytes, advice);
}

static void shorten_quarantine(size_t most_bytes)
{
	while (quarantined_bytes > most_bytes) {
		struct waiting_slot *oldest = STAILQ_FIRST(&quarantine);

		STAILQ_REMOVE_HEAD(&quarantine, link);
		quarantined_bytes -= oldest->allocation.slab->slot_bytes;
		free_slot(&oldest->allocation);
		free(oldest);
	}
}

void pool_free(const struct allocation *allocation)
{
	struct waiting_slot *waiting = NULL;

	if (allocation->slab->class && gpu_check_is_wanted(runtime.device)) {
		gpu_check_note(runtime.device, GPU_CHECK_FREE,
			       allocation->address, 0);
		waiting = malloc(sizeof(*waiting));
	}
	if (!waiting) {
		free_slot(allocation);
		return;
	}
	waiting->allocation = *allocation;
	STAILQ_INSERT_TAIL(&quarantine, waiting, link);
	quarantined_bytes += allocation->slab->slot_bytes;
	shorten_quarantine(QUARANTINE_BYTES);
}

int pool_export(const struct allocation *allocation, int *fd, size_t *offset)
{
	const struct gpu_buffer *buffer = allocation->slab->buffer;

	*offset = allocation->address - gpu_buffer_address(buffer);
	return gpu_buffer_export(buffer, fd);
}

void pool_close(void)
{
	shorten_quarantine(0);
	for (int kind = 0; kind < MEMORY_KINDS; kind++)
		for (size_t n = 0; n <= MAX_SHARING_BYTES / MEMORY_ALIGN; n++)
			while (!LIST_EMPTY(&classes[kind][n]))
				free_slab(LIST_FIRST(&classes[kind][n]));
}
