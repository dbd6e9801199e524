/* SPDX-License-Identifier: MIT */
/* A device, and what lies in its address space. */
#ifndef GPU_DEVICE_H
#define GPU_DEVICE_H

#include <pthread.h>
#include <stdbool.h>
#include <sys/queue.h>

#include "gpu.h"
#include "tycho_drm.h"

struct gpu_buffer {
	struct gpu_device *device;
	TAILQ_ENTRY(gpu_buffer) link;
	uint32_t flags;
	/* One for each managed page, or else one; none for an alias or a range. */
	uint32_t *handles;
	size_t handle_count;
	void *cpu;
	size_t bytes;
	/* The whole pages that the GPU has, and where in them cpu points. */
	uint64_t address;
	uint64_t mapped_bytes;
	size_t offset;
	/* The memory is the caller's, and is not ours to unmap. */
	bool wrapped;
};

struct gpu_module {
	struct gpu_device *device;
	LIST_ENTRY(gpu_module) link;
	struct gpu_object *object;
	/* NULL where a segment is empty. */
	struct gpu_buffer *segments[GPU_SEGMENT_COUNT];
	/* An alias of the constant segment, once a copy has needed one. */
	struct gpu_buffer *writable_constants;
};

/* What gpu_chrt.h's variables hold; zeros for those that are not set. */
struct gpu_chrt {
	bool has_priority, has_params, has_sms, has_method;
	uint64_t priority[2], weight, deadline_ns, budget_ns[2], method;
	uint64_t sms[TYCHO_MAX_SMS / 32];
};

struct gpu_device {
	int fd;
	uint32_t vm_id;
	struct tycho_limits limits;
	struct drm_tycho_driver_info driver;
	struct gpu_chrt chrt;
	/* While a profiler is to hear of it: its opener, and profile.c's list. */
	pid_t profiled_in;
	LIST_ENTRY(gpu_device) link;
	/* NULL unless the program runs under `tycho check`. */
	struct gpu_checker *checker;
	/* Only then can two buffers have one handle; buffer.c has its lock. */
	bool has_imported;
	/* Guards everything below. */
	pthread_mutex_t lock;
	/* In order of address. */
	TAILQ_HEAD(gpu_buffer_list, gpu_buffer) buffers;
	/* The search for a free address starts after this one, if not NULL. */
	struct gpu_buffer *search_after;
	/* A checker must see uses of freed buffers, so their addresses are taken last. */
	uint64_t unused_address;
	LIST_HEAD(, gpu_module) modules;
	LIST_HEAD(, gpu_queue) queues;
};

/* Takes the buffer's address range, first choosing one if its address is 0. */
int gpu_address_reserve(struct gpu_buffer *buffer);
void gpu_address_release(struct gpu_buffer *buffer);

/* Maps a buffer that is not managed a second time, for the GPU to write. */
int gpu_buffer_alias(const struct gpu_buffer *buffer,
		     struct gpu_buffer **alias);

/* Gives a launch the addresses of its code and its table of live registers. */
void gpu_module_relocate(const struct gpu_module *module,
			 struct tycho_launch *launch);

/* Sets gpu_error(). */
void gpu_fault_describe(struct gpu_device *device,
			const struct tycho_fault *fault);

#endif
