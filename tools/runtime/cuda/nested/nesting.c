// SPDX-License-Identifier: MIT
#include "runtime/cuda/nested/nesting.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "runtime/cuda/device/nest.h"
#include "runtime/cuda/stream.h"

/* Past this, fewer of a grid's blocks run at once than the SMs could hold. */
#define LOCAL_BUDGET_BYTES (16 << 20)

struct nest_memory {
	/* The kernels, the step's local memory, the children and the workspace. */
	struct gpu_buffer *buffer;
	/* Those that it was sized for. */
	size_t limits[LIMIT_COUNT];
	uint64_t nest_address;
	struct tycho_launch step;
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

static cudaError_t allocate(CUmodule module, struct nest_memory *memory,
			    struct nest *nest, CUfunction step)
{
	uint64_t depth = context->limits[cudaLimitDevRuntimeSyncDepth];
	uint64_t pending =
		context->limits[cudaLimitDevRuntimePendingLaunchCount];
	uint64_t share = local_share(module), step_local, children, workspace;
	uint64_t end, address;
	struct nest_kernel *kernels;

	memory->step = describe_kernel(step->kernel).launch;
	step_local = roundup(module->function_count * sizeof(*kernels),
			     TYCHO_PAGE_BYTES);
	children = step_local +
		   (uint64_t)memory->step.local_bytes * TYCHO_WARP_LANES;
	workspace = roundup(children + pending * sizeof(struct nest_child),
			    TYCHO_PAGE_BYTES);
	end = workspace + share +
	      depth * (share + tycho_context_bytes(runtime.chip));
	if (gpu_buffer_create(runtime.device, end, NULL, &memory->buffer))
		return cudaErrorMemoryAllocation;

	address = gpu_buffer_address(memory->buffer);
	kernels = gpu_buffer_cpu(memory->buffer);
	for (size_t n = 0; n < module->function_count; n++)
		kernels[n] = describe_kernel(module->functions[n].kernel);
	memory->step.local_address = address + step_local;
	*nest = (struct nest){
		.chip = *runtime.chip,
		.kernels = gpu_pointer(address),
		.children = gpu_pointer(address + children),
		.kernel_count = module->function_count,
		.most_pending = pending,
		.workspace = address + workspace,
		.workspace_end = address + end,
		.local_share = share,
	};
	memcpy(memory->limits, context->limits, sizeof(context->limits));
	return cudaSuccess;
}

static cudaError_t prepare(CUmodule module)
{
	CUfunction step = module_function(module, NEST_STEP_KERNEL);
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
	error = step && bytes == sizeof(struct nest) ?
			allocate(module, memory, nest, step) :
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

static int add_loop(struct gpu_queue *queue, const struct nest_memory *memory)
{
	uint64_t next = memory->nest_address + offsetof(struct nest, next);
	const struct loop {
		struct tycho_packet_launch step;
		struct tycho_packet_indirect run;
		struct tycho_packet_repeat repeat;
	} loop = {
		{ { TYCHO_PACKET_LAUNCH, sizeof(loop.step) }, memory->step },
		{ { TYCHO_PACKET_INDIRECT, sizeof(loop.run) }, next },
		{ { TYCHO_PACKET_REPEAT, sizeof(loop.repeat) },
		  next + offsetof(struct tycho_indirect, action),
		  offsetof(struct loop, repeat) },
	};

	return gpu_queue_packets(queue, &loop, sizeof(loop));
}

static int submit(struct command *command, struct gpu_queue *queue,
		  uint32_t launch_flags)
{
	const struct launch *l = (struct launch *)command;
	CUmodule module = l->function->module;
	uint64_t root =
		module->nest->nest_address + offsetof(struct nest, root);
	struct nest_request request = { l->function - module->functions,
					l->call.shared_bytes };
	int error = gpu_queue_begin(queue);

	memcpy(request.grid, l->call.grid, sizeof(request.grid));
	memcpy(request.block, l->call.block, sizeof(request.block));
	error = error ?:
			write_words(
				queue, root, l->params,
				gpu_kernel_record(l->call.kernel)->param_bytes);
	error = error ?:
			write_words(queue,
				    root + offsetof(struct nest_child, request),
				    &request, sizeof(request));
	error = error ?: add_loop(queue, module->nest);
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
	command_put(module->nest->last_root);
	module->nest->last_root = command_get(&launch->command);
	return cudaSuccess;
}

void nesting_free(CUmodule module)
{
	if (!module->nest)
		return;
	command_put(module->nest->last_root);
	gpu_buffer_destroy(module->nest->buffer);
	free(module->nest);
	module->nest = NULL;
}
