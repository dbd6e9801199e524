// SPDX-License-Identifier: MIT
#include "runtime/cuda/nested/log.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "gpu_profile.h"

#define LOG_BYTES (32 << 20)

struct launch_log {
	LIST_ENTRY(launch_log) link;
	CUmodule module;
	struct gpu_buffer *buffer;
	struct command *last_root;
	/* The only one that may report it: not a child of fork(), and none after exit. */
	pid_t process;
};

static LIST_HEAD(, launch_log) logs;

/* Instructions are worth counting only if they have source lines. */
static uint32_t counted_instructions(CUmodule module)
{
	const struct gpu_object *object = gpu_module_object(module->gpu);
	uint32_t bytes = gpu_object_segment_bytes(object, GPU_SEGMENT_CODE);
	const char *file;
	uint32_t line;

	for (; bytes; bytes -= TYCHO_CODE_ALIGN)
		if (!gpu_object_line(object, bytes - TYCHO_CODE_ALIGN, &file,
				     &line))
			break;
	return bytes / TYCHO_CODE_ALIGN;
}

cudaError_t launch_log_create(CUmodule module, struct nest_settings *settings,
			      struct launch_log **result)
{
	/* It leaves device memory to the program. */
	static const struct gpu_buffer_options options = { GPU_BUFFER_SYSTEM };
	struct launch_log *log;

	*result = NULL;
	if (!gpu_profile_is_wanted())
		return cudaSuccess;
	log = calloc(1, sizeof(*log));
	if (!log || gpu_buffer_create(runtime.device, LOG_BYTES, &options,
				      &log->buffer)) {
		free(log);
		return cudaErrorMemoryAllocation;
	}
	log->module = module;
	log->process = getpid();
	LIST_INSERT_HEAD(&logs, log, link);
	settings->log = gpu_pointer(gpu_buffer_address(log->buffer));
	settings->log_bytes = LOG_BYTES - sizeof(struct nest_log);
	settings->counted_instructions = counted_instructions(module);
	*result = log;
	return cudaSuccess;
}

/* A stray kernel could have written anything there. Returns the bytes in use. */
static size_t report(const struct launch_log *log)
{
	const struct nest_log *header = gpu_buffer_cpu(log->buffer);
	uint64_t used = MIN(header->used_bytes, LOG_BYTES - sizeof(*header));
	struct gpu_profile_record record = { .chip = *runtime.chip };

	if (log->process != getpid())
		return 0;
	record.ended = !log->last_root ||
		       (command_is_done(log->last_root) &&
			!log->module->context->queues.failure);
	for (uint64_t at = 0; at + sizeof(struct nest_log_entry) <= used;) {
		const struct nest_log_entry *entry =
			(const void *)((const char *)(header + 1) + at);

		record.launch = entry->launch;
		record.host_ns = entry->queued_ns;
		at += nest_log_entry_bytes(record.launch.counted_instructions);
		if (at > used || entry->kernel >= log->module->function_count ||
		    gpu_profile_report(
			    log->module->functions[entry->kernel].kernel,
			    &record, (const void *)(entry + 1)))
			break;
	}
	if (header->lost_entries)
		cuda_explain(0,
			     "the profile lacks %" PRIu64
			     " nested launches, for which its log had no room",
			     header->lost_entries);
	return sizeof(*header) + used;
}

void launch_log_follow(struct launch_log *log, struct command *root)
{
	if (!log)
		return;
	if (command_is_done(log->last_root))
		memset(gpu_buffer_cpu(log->buffer), 0, report(log));
	command_put(log->last_root);
	log->last_root = command_get(root);
}

void launch_log_destroy(struct launch_log *log)
{
	if (!log)
		return;
	report(log);
	LIST_REMOVE(log, link);
	command_put(log->last_root);
	gpu_buffer_destroy(log->buffer);
	free(log);
}

/* The lock may be held, by a call that has made the program exit. */
static __attribute__((__destructor__)) void report_at_exit(void)
{
	struct launch_log *log;

	LIST_FOREACH(log, &logs, link) {
		report(log);
		log->process = 0;
	}
}
