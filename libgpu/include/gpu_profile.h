/* SPDX-License-Identifier: MIT */
/*
 * How a profiler sees a program's work. If the environment variable below names a
 * file, libgpu gives counters to every launch that has none, and timestamps to every
 * copy. It appends a record to the file once it learns that one has ended, and
 * another when a device is closed or the program exits.
 */
#ifndef GPU_PROFILE_H
#define GPU_PROFILE_H

#include <stdint.h>

#include "tycho_counters.h"
#include "tycho_drm.h"
#include "tycho_packets.h"
#include "tycho_reports.h"

#define GPU_PROFILE_VARIABLE "TYCHO_PROFILE"
/* Each changes with the layout of anything in its kind of record. */
#define GPU_PROFILE_MAGIC 0x31465250
#define GPU_PROFILE_COPY_MAGIC 0x31595043
#define GPU_PROFILE_PAGING_MAGIC 0x31474150

/**
 * struct gpu_profile_record - the start of a launch's record
 * @magic: %GPU_PROFILE_MAGIC
 * @ended: 0 if its job failed, or was still to end when its queue went
 * @bytes: the whole record's size, a multiple of 8
 * @host_ns: when it was queued, by ``CLOCK_MONOTONIC``
 * @chip: the device's limits
 * @launch: what was launched
 *
 * There follow a &struct tycho_counters with its instructions, and the kernel's
 * name with a NUL. Each source line then comes as two unaligned 32-bit words,
 * the offset and line of a &struct tycho_line_record, and its file's name with a
 * NUL. An empty name repeats the one before.
 */
struct gpu_profile_record {
	uint32_t magic;
	uint32_t ended;
	uint64_t bytes;
	uint64_t host_ns;
	struct tycho_limits chip;
	struct tycho_launch launch;
};

/**
 * enum gpu_profile_place - the kind of buffer at one end of a copy
 * @GPU_PROFILE_NOWHERE: none, as for a fill's source
 * @GPU_PROFILE_DEVICE: one that prefers the card
 * @GPU_PROFILE_SYSTEM: one in system memory
 * @GPU_PROFILE_MANAGED: a managed one
 */
enum gpu_profile_place {
	GPU_PROFILE_NOWHERE,
	GPU_PROFILE_DEVICE,
	GPU_PROFILE_SYSTEM,
	GPU_PROFILE_MANAGED,
};

/**
 * struct gpu_profile_copy - the record of a copy or fill
 * @magic: %GPU_PROFILE_COPY_MAGIC
 * @ended: as for a launch
 * @bytes: the record's size
 * @host_ns: as for a launch
 * @copy: the copy
 * @to: an &enum gpu_profile_place
 * @from: likewise
 * @start_ns: the device time at which its queue reached it
 * @end_ns: that at which it had ended, after any wait for its engine or for pages
 */
struct gpu_profile_copy {
	uint32_t magic;
	uint32_t ended;
	uint64_t bytes;
	uint64_t host_ns;
	struct tycho_copy copy;
	uint32_t to;
	uint32_t from;
	uint64_t start_ns;
	uint64_t end_ns;
};

/**
 * struct gpu_profile_paging - the record of a device whose buffers have moved
 * @magic: %GPU_PROFILE_PAGING_MAGIC
 * @pad: zero
 * @bytes: the record's size
 * @paging: its moves and page faults
 */
struct gpu_profile_paging {
	uint32_t magic;
	uint32_t pad;
	uint64_t bytes;
	struct drm_tycho_paging paging;
};

struct gpu_kernel;

/**
 * gpu_profile_is_wanted() - ask whether the program runs under a profiler
 *
 * Return: 1 or 0.
 */
int gpu_profile_is_wanted(void);

/**
 * gpu_profile_report() - append the record of a launch that libgpu did not see
 * @kernel: what ran, as by an indirect or table packet
 * @record: all of its record but the magic number and the size
 * @counters: its counters, with those of its ``counted_instructions``
 *
 * Without a profiler it does nothing.
 *
 * Return: 0, or ``-ENOMEM``.
 */
int gpu_profile_report(const struct gpu_kernel *kernel,
		       const struct gpu_profile_record *record,
		       const struct tycho_counters *counters);

#endif
