// SPDX-License-Identifier: MIT
/*
 * The hardware has nothing for these. A grid that fits on its SMs gets all its blocks
 * started once other work has ended or given way, and those that are preempted come
 * back. So it is enough to refuse a grid that does not fit, and to run a context's
 * cooperative grids one at a time: two could each hold half of the room for ever. That
 * also lets all of a module's kernels use one barrier.
 */
#include "runtime/cuda/cooperative.h"

#include "cooperative_groups/tycho_grid.h"
#include "tycho_occupancy.h"

/* A grid's size is within the chip's limits, so this cannot overflow. */
static uint64_t volume(dim3 size)
{
	return (uint64_t)size.x * size.y * size.z;
}

cudaError_t cooperative_check(CUfunction function,
			      const struct launch_shape *shape)
{
	const struct tycho_kernel_record *record =
		gpu_kernel_record(function->kernel);
	struct tycho_footprint block = tycho_block_footprint(
		runtime.chip, volume(shape->block), record->registers,
		record->shared_bytes + shape->shared_bytes);

	if (record->features & TYCHO_FEATURE_DEVICE_LAUNCH)
		return cuda_explain(
			cudaErrorNotSupported,
			"kernel %s launches others, and so cannot be cooperative",
			gpu_kernel_name(function->kernel));
	if (volume(shape->grid) >
	    (uint64_t)block.blocks_per_sm * gpu_device_sm_count(runtime.device))
		return cudaErrorCooperativeLaunchTooLarge;
	return cudaSuccess;
}

static uint64_t block_count(const struct gpu_launch *call)
{
	return volume((dim3){ call->grid[0], call->grid[1], call->grid[2] });
}

/* libgpu gives a launch only so much local memory, and holds back further blocks. */
static cudaError_t check_local_memory(const struct gpu_launch *call)
{
	char params[TYCHO_MAX_PARAM_BYTES];
	struct tycho_packet_launch packet;
	uint64_t bytes;
	int error =
		gpu_launch_encode(call, runtime.chip, &packet, params, &bytes);

	if (error || !bytes || packet.launch.local_blocks >= block_count(call))
		return cuda_from_errno(error);
	return cuda_explain(
		cudaErrorCooperativeLaunchTooLarge,
		"there is local memory for only %u blocks of kernel %s at once",
		packet.launch.local_blocks, gpu_kernel_name(call->kernel));
}

static int write_word(struct gpu_queue *queue, uint64_t address, uint64_t value)
{
	const struct tycho_packet_write write = {
		{ TYCHO_PACKET_WRITE, sizeof(write) }, address, value
	};

	return gpu_queue_packets(queue, &write, sizeof(write));
}

static int submit(struct command *command, struct gpu_queue *queue,
		  uint32_t launch_flags)
{
	const struct launch *l = (struct launch *)command;
	const struct region *barrier =
		module_variable(l->function->module, TYCHO_GRID_BARRIER);
	uint64_t arrivals, blocks;
	int error;

	/* No kernel of the module uses this_grid(). */
	if (!barrier)
		return gpu_queue_launch(queue, &l->call);
	arrivals = barrier->memory.address +
		   offsetof(struct __tycho_grid_barrier, arrivals);
	blocks = barrier->memory.address +
		 offsetof(struct __tycho_grid_barrier, blocks);
	error = gpu_queue_begin(queue) ?: write_word(queue, arrivals, 0);
	error = error ?: write_word(queue, blocks, block_count(&l->call));
	error = error ?: gpu_queue_launch(queue, &l->call);
	error = error ?: write_word(queue, blocks, 0);
	return error ?: gpu_queue_submit(queue);
}

cudaError_t cooperative_adopt(struct launch *launch)
{
	static const struct command_type type = { .submit = submit };
	cudaError_t error = check_local_memory(&launch->call);

	if (error)
		return error;
	if (command_need(&launch->command, context->last_cooperative))
		return cudaErrorMemoryAllocation;
	launch->command.type = &type;
	command_put(context->last_cooperative);
	context->last_cooperative = command_get(&launch->command);
	return cudaSuccess;
}
