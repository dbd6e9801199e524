// SPDX-License-Identifier: MIT
#include "runtime/cuda/nested/nesting.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>

#include "runtime/cuda/device/nest.h"
#include "runtime/cuda/nested/log.h"
#include "runtime/cuda/stream.h"

/* Past this, fewer of a grid's blocks run at once than the SMs could hold. */
#define LOCAL_BUDGET_BYTES (16 << 20)
/* Room for operations, unless the limit on pending launches asks for more. */
#define OPERATIONS_BUDGET_BYTES (8 << 20)
/* A program may ask for a larger parameter buffer than its kernels need. */
#define LEAST_PARAM_BYTES 256

struct nest_memory {
	/* The kernels, the manager's memory, the operations, the arena and the stack. */
	struct gpu_buffer *buffer;
	/* Those that it was sized for. */
	size_t limits[LIMIT_COUNT];
	uint64_t nest_address;
	uint64_t root_address;
	struct launch_log *log;
	/*
	 * The latest launch from the host. Each waits for the one before, since
	 * they all share this memory.
	 */
	struct command *last_root;
};

static struct nest_kernel describe_kernel(const struct gpu_kernel *kernel)
{
	const struct tycho_kernel_record *record = gpu_kernel_record(kernel);
	struct nest_kernel described = { .max_threads = record->max_threads };

	gpu_kernel_locate(kernel, &described.launch);
	described.launch.local_bytes += launch_extra_stack(record);
	return described;
}

/* Enough for the largest block of any kernel, and if it can be, a full chip. */
static uint64_t local_share(CUmodule module)
{
	const struct tycho_limits *chip = runtime.chip;
	uint64_t most = 0, bytes;

	for (size_t n = 0; n < module->function_count; n++)
		most = MAX(most, describe_kernel(module->functions[n].kernel)
					 .launch.local_bytes);
	bytes = MIN(most * chip->sms * chip->warps_per_sm * TYCHO_WARP_LANES,
		    LOCAL_BUDGET_BYTES);
	return roundup(MAX(bytes, most * chip->threads_per_block),
		       TYCHO_PAGE_BYTES);
}

/*
 * The limit is for each grid, so there should be room for every grid of the table
 * to reach it. Each of those also keeps its ancestors' operations.
 */
static void size_operations(CUmodule module, struct nest_settings *settings)
{
	uint64_t pending =
		MIN(context->limits[cudaLimitDevRuntimePendingLaunchCount],
		    INT32_MAX / 2);
	uint32_t params = 0;
	uint64_t count;

	for (size_t n = 0; n < module->function_count; n++)
		params = MAX(params,
			     gpu_kernel_record(module->functions[n].kernel)
				     ->param_bytes);
	settings->pointer_offset = roundup(params, sizeof(uint64_t));
	settings->usable_entries = nest_has_pointers(settings) ?
					   ~(1U << TYCHO_TABLE_MANAGER) :
					   1U << NEST_LONE_ENTRY;
	params = settings->pointer_offset + sizeof(uint64_t);
	settings->operation_bytes =
		sizeof(struct nest_operation) +
		roundup(MAX(params, LEAST_PARAM_BYTES), NEST_PARAM_ALIGN);
	count = MIN(TYCHO_TABLE_GRIDS * pending,
		    OPERATIONS_BUDGET_BYTES / settings->operation_bytes);
	settings->operation_count =
		MAX(count, pending) +
		(uint64_t)TYCHO_TABLE_GRIDS * (NEST_MAX_DEPTH + 1);
	settings->most_pending = (int32_t)pending;
}

/* Returns the offset of so many more bytes of the buffer. */
static uint64_t reserve(uint64_t *end, uint64_t bytes)
{
	uint64_t start = *end;

	*end = roundup(start + bytes, TYCHO_PAGE_BYTES);
	return start;
}

static cudaError_t allocate(CUmodule module, struct nest_memory *memory,
			    struct nest_settings *settings,
			    struct tycho_indirect *manager)
{
	uint64_t depth = context->limits[cudaLimitDevRuntimeSyncDepth];
	uint64_t chip_bytes = tycho_context_bytes(runtime.chip);
	uint64_t grid_bytes = settings->local_share + chip_bytes;
	uint64_t end = 0, operations, address;

	/* Units are rounded up, so twice the chip's state is to fill it once. */
	settings->unit_bytes = roundup(
		(grid_bytes + chip_bytes) / NEST_ARENA_UNITS, TYCHO_PAGE_BYTES);
	settings->waiting_bytes = depth * grid_bytes;
	reserve(&end, module->function_count * sizeof(struct nest_kernel));
	manager->launch.local_address = reserve(
		&end, (uint64_t)manager->launch.local_bytes * TYCHO_WARP_LANES);
	manager->swap_address = reserve(
		&end, tycho_grid_context_bytes(runtime.chip, &manager->launch));
	operations = reserve(&end, (settings->operation_count + 1ULL) *
					   settings->operation_bytes);
	settings->arena =
		reserve(&end, NEST_ARENA_UNITS * settings->unit_bytes);
	settings->stack = reserve(&end, settings->waiting_bytes + grid_bytes);
	if (gpu_buffer_create(runtime.device, end, NULL, &memory->buffer))
		return cudaErrorMemoryAllocation;

	address = gpu_buffer_address(memory->buffer);
	manager->launch.local_address += address;
	manager->swap_address += address;
	settings->kernels = gpu_pointer(address);
	settings->operations = gpu_pointer(address + operations);
	settings->arena += address;
	settings->stack += address;
	memory->root_address = (uintptr_t)nest_operation_at(
		settings, settings->operation_count);
	return cudaSuccess;
}

static cudaError_t set_up(CUmodule module, struct nest_memory *memory,
			  struct nest *nest, CUfunction manager_function)
{
	struct nest_settings settings = {
		.chip = *runtime.chip,
		.kernel_count = module->function_count,
		.local_share = local_share(module),
	};
	struct tycho_indirect manager = {
		TYCHO_INDIRECT_LAUNCH,
		.launch = describe_kernel(manager_function->kernel).launch,
	};
	struct nest_kernel *kernels;
	cudaError_t error;

	manager.launch.param_address =
		memory->nest_address + offsetof(struct nest, settings);
	size_operations(module, &settings);
	error = allocate(module, memory, &settings, &manager);
	error = error ?: launch_log_create(module, &settings, &memory->log);
	if (error) {
		gpu_buffer_destroy(memory->buffer);
		return error;
	}
	kernels = gpu_buffer_cpu(memory->buffer);
	for (size_t n = 0; n < module->function_count; n++) {
		kernels[n] = describe_kernel(module->functions[n].kernel);
		if (nest_has_pointers(&settings))
			kernels[n].launch.param_bytes =
				settings.pointer_offset + sizeof(uint64_t);
	}
	*nest = (struct nest){ settings,
			       .table.grids[TYCHO_TABLE_MANAGER] = manager };
	memcpy(memory->limits, context->limits, sizeof(context->limits));
	return cudaSuccess;
}

static cudaError_t prepare(CUmodule module)
{
	CUfunction manager = module_function(module, NEST_MANAGER_KERNEL);
	struct nest_memory *memory;
	cudaError_t error;
	size_t bytes = 0;
	void *nest;

	if (module->nest && memcmp(module->nest->limits, context->limits,
				   sizeof(context->limits))) {
		error = streams_wait_all();
		if (error)
			return error;
		nesting_free(module);
	}
	if (module->nest)
		return cudaSuccess;
	memory = calloc(1, sizeof(*memory));
	if (!memory)
		return cudaErrorMemoryAllocation;
	gpu_module_symbol(module->gpu, NEST_SYMBOL, &nest,
			  &memory->nest_address, &bytes);
	error = manager && bytes == sizeof(struct nest) ?
			set_up(module, memory, nest, manager) :
			cudaErrorInvalidKernelImage;
	if (error)
		free(memory);
	else
		module->nest = memory;
	return error;
}

static int write_words(struct gpu_queue *queue, uint64_t address,
		       const void *words, size_t bytes)
{
	struct tycho_packet_write write = { { TYCHO_PACKET_WRITE,
					      sizeof(write) } };
	int error = 0;

	for (size_t at = 0; at < bytes && !error; at += sizeof(write.value)) {
		write.address = address + at;
		memcpy(&write.value, (const char *)words + at,
		       sizeof(write.value));
		error = gpu_queue_packets(queue, &write, sizeof(write));
	}
	return error;
}

/* A profiler puts launches in order by this. */
static int write_time(struct gpu_queue *queue, uint64_t address)
{
	struct timespec now;
	uint64_t ns;

	clock_gettime(CLOCK_MONOTONIC, &now);
	ns = now.tv_sec * 1000000000ULL + now.tv_nsec;
	return write_words(queue, address, &ns, sizeof(ns));
}

static int write_root(struct gpu_queue *queue, const struct launch *l,
		      uint64_t root)
{
	struct nest_request request = { l->function -
						l->function->module->functions,
					l->call.shared_bytes };
	int error = write_words(queue, root + sizeof(struct nest_operation),
				l->params,
				gpu_kernel_record(l->call.kernel)->param_bytes);

	if (error)
		return error;
	memcpy(request.grid, l->call.grid, sizeof(request.grid));
	memcpy(request.block, l->call.block, sizeof(request.block));
	return write_words(queue,
			   root + offsetof(struct nest_operation, request),
			   &request, sizeof(request));
}

static int submit(struct command *command, struct gpu_queue *queue,
		  uint32_t launch_flags)
{
	const struct launch *l = (struct launch *)command;
	const struct nest_memory *memory = l->function->module->nest;
	const struct tycho_packet_table packet = {
		{ TYCHO_PACKET_TABLE, sizeof(packet) },
		memory->nest_address + offsetof(struct nest, table),
	};
	int error = gpu_queue_begin(queue);

	error = error ?: write_root(queue, l, memory->root_address);
	if (!error && memory->log)
		error = write_time(queue,
				   memory->nest_address +
					   offsetof(struct nest, queued_ns));
	error = error ?: gpu_queue_packets(queue, &packet, sizeof(packet));
	return error ?: gpu_queue_submit(queue);
}

cudaError_t nesting_adopt(struct launch *launch)
{
	static const struct command_type type = { .submit = submit };
	CUmodule module = launch->function->module;
	cudaError_t error = prepare(module);

	error = error ?:
			cuda_from_errno(command_need(&launch->command,
						     module->nest->last_root));
	if (error)
		return error;
	launch->command.type = &type;
	launch_log_follow(module->nest->log, &launch->command);
	command_put(module->nest->last_root);
	module->nest->last_root = command_get(&launch->command);
	return cudaSuccess;
}

void nesting_free(CUmodule module)
{
	if (!module->nest)
		return;
	launch_log_destroy(module->nest->log);
	command_put(module->nest->last_root);
	gpu_buffer_destroy(module->nest->buffer);
	free(module->nest);
	module->nest = NULL;
}
