// SPDX-License-Identifier: MIT
/* From a call of a kernel to a launch packet, or to the reason for a refusal. */
#include <string.h>

#include "encode.h"
#include "object.h"
#include "tycho_occupancy.h"

/* Past this, fewer blocks run at once than the SMs could hold. */
#define LOCAL_BUDGET_BYTES (64 << 20)

static int check_kernel(const struct tycho_kernel_record *record,
			const struct tycho_limits *chip)
{
	uint32_t missing = record->features & ~chip->features;

	if (missing & TYCHO_FEATURE_DOUBLE)
		return gpu_refuse("needs double precision, which %s lacks",
				  chip->name);
	if (missing)
		return gpu_refuse("needs features %#x, which %s lacks", missing,
				  chip->name);
	return 0;
}

static int encode_arg(const struct tycho_param_record *param,
		      const struct gpu_arg *arg, unsigned int number,
		      char *params, uint64_t *shared_bytes)
{
	uint64_t align = param->pointee_align ?: 1;

	if (param->kind == TYCHO_PARAM_SHARED) {
		if (arg->value || !arg->bytes || arg->bytes > UINT32_MAX)
			return gpu_refuse(
				"argument %u is local memory, and takes a size but no value",
				number);
		*shared_bytes = (*shared_bytes + align - 1) & -align;
		memcpy(params + param->offset, shared_bytes, param->bytes);
		*shared_bytes += arg->bytes;
		return 0;
	}
	if (!arg->value)
		return gpu_refuse("argument %u has no value", number);
	if (arg->bytes != param->bytes)
		return gpu_refuse(
			"argument %u has %zu bytes; the kernel takes %u",
			number, arg->bytes, param->bytes);
	memcpy(params + param->offset, arg->value, param->bytes);
	return 0;
}

static int encode_args(const struct gpu_launch *launch, void *params,
		       uint64_t *shared_bytes)
{
	const struct tycho_kernel_record *record = &launch->kernel->record;
	uint32_t count = launch->args ? launch->arg_count : 0;

	if (count != record->param_count)
		return gpu_refuse("takes %u arguments, not %u",
				  record->param_count, count);
	if (record->param_bytes)
		memset(params, 0, record->param_bytes);
	*shared_bytes = (uint64_t)record->shared_bytes + launch->shared_bytes;
	for (uint32_t i = 0; i < count; i++) {
		if (encode_arg(gpu_kernel_param(launch->kernel, i),
			       &launch->args[i], i + 1, params, shared_bytes))
			return -EINVAL;
	}
	return 0;
}

static int refuse_shape(const char *what, const uint32_t shape[3],
			const uint32_t most[3], const char *chip)
{
	int axis = 0;

	while (axis < 2 && shape[axis] && shape[axis] <= most[axis])
		axis++;
	if (!shape[axis])
		return gpu_refuse("%s %c is 0; it must be at least 1", what,
				  'x' + axis);
	return gpu_refuse("%s %c is %u; %s allows %u", what, 'x' + axis,
			  shape[axis], chip, most[axis]);
}

static uint32_t block_threads(const struct tycho_launch *grid)
{
	return grid->block[0] * grid->block[1] * grid->block[2];
}

static int check_limits(const struct tycho_launch *grid, uint64_t shared_bytes,
			const struct tycho_limits *chip)
{
	switch (tycho_launch_check(chip, grid)) {
	case TYCHO_LAUNCH_OK:
		return 0;
	case TYCHO_LAUNCH_GRID:
		return refuse_shape("grid", grid->grid, chip->max_grid,
				    chip->name);
	case TYCHO_LAUNCH_BLOCK:
		return refuse_shape("block", grid->block, chip->max_block,
				    chip->name);
	case TYCHO_LAUNCH_THREADS:
		return gpu_refuse("a block has %u threads; %s allows %u",
				  block_threads(grid), chip->name,
				  chip->threads_per_block);
	case TYCHO_LAUNCH_REGISTERS:
		return gpu_refuse("a thread needs %u registers; %s allows %u",
				  grid->registers, chip->name,
				  chip->registers_per_thread);
	case TYCHO_LAUNCH_REGISTER_FILE:
		return gpu_refuse(
			"a block of %u threads with %u registers each does not fit the %u registers of an SM of %s",
			block_threads(grid), grid->registers,
			chip->registers_per_sm, chip->name);
	case TYCHO_LAUNCH_SHARED:
		return gpu_refuse(
			"a block needs %ju bytes of shared memory; %s allows %u",
			(uintmax_t)shared_bytes, chip->name,
			chip->shared_bytes_per_block);
	case TYCHO_LAUNCH_LOCAL:
		return gpu_refuse(
			"a thread needs %u bytes of local memory; %s allows %u",
			grid->local_bytes, chip->name, TYCHO_MAX_LOCAL_BYTES);
	default:
		return gpu_refuse("the code or parameters are too large for %s",
				  chip->name);
	}
}

static int check_launch_bounds(const struct tycho_launch *grid,
			       const struct tycho_kernel_record *record)
{
	const uint32_t *required = record->required_block;

	if (required[0] && (grid->block[0] != required[0] ||
			    grid->block[1] != (required[1] ?: 1) ||
			    grid->block[2] != (required[2] ?: 1)))
		return gpu_refuse(
			"the block is %u,%u,%u; the kernel requires %u,%u,%u",
			grid->block[0], grid->block[1], grid->block[2],
			required[0], required[1] ?: 1, required[2] ?: 1);
	if (record->max_threads && block_threads(grid) > record->max_threads)
		return gpu_refuse(
			"a block has %u threads; the kernel's launch bounds allow %u",
			block_threads(grid), record->max_threads);
	return 0;
}

static uint64_t least(uint64_t a, uint64_t b)
{
	return a < b ? a : b;
}

static uint64_t size_local_memory(struct tycho_launch *grid,
				  const struct tycho_limits *chip)
{
	struct tycho_footprint block = tycho_block_footprint(
		chip, block_threads(grid), grid->registers, grid->shared_bytes);
	uint64_t block_bytes =
		(uint64_t)grid->local_bytes * block.warps * TYCHO_WARP_LANES;
	uint64_t most, blocks = 1;

	if (!block_bytes)
		return 0;
	most = least((uint64_t)chip->sms * block.blocks_per_sm,
		     LOCAL_BUDGET_BYTES / block_bytes ?: 1);
	for (int axis = 0; axis < 3; axis++)
		blocks = least(blocks * grid->grid[axis], most);
	grid->local_blocks = (uint32_t)blocks;
	return blocks * block_bytes;
}

struct tycho_launch gpu_describe_grid(const struct gpu_launch *launch,
				      uint64_t shared_bytes)
{
	const struct gpu_kernel *kernel = launch->kernel;
	uint64_t local_bytes = (uint64_t)kernel->record.local_bytes +
			       launch->extra_stack_bytes;

	return (struct tycho_launch){
		.code_bytes = kernel->object->segments[GPU_SEGMENT_CODE].bytes,
		.entry = kernel->record.entry,
		.grid = { launch->grid[0], launch->grid[1] ?: 1,
			  launch->grid[2] ?: 1 },
		.block = { launch->block[0], launch->block[1] ?: 1,
			   launch->block[2] ?: 1 },
		.registers = launch->registers > kernel->record.registers ?
				     launch->registers :
			     kernel->record.registers ?:
							1,
		.shared_bytes = least(shared_bytes, UINT32_MAX),
		.param_bytes = kernel->record.param_bytes,
		.local_bytes = least(local_bytes, UINT32_MAX),
		.local_blocks = local_bytes ? 1 : 0,
		.counted_instructions = launch->counted_instructions,
		.counters_address = launch->counters_address,
		.live_address = kernel->record.live_offset,
		.live_entry_bytes = kernel->record.live_entry_bytes,
	};
}

static int encode(const struct gpu_launch *launch,
		  const struct tycho_limits *chip, struct tycho_launch *grid,
		  void *params)
{
	const struct tycho_kernel_record *record = &launch->kernel->record;
	uint64_t shared_bytes;

	if (launch->reserved[0] | launch->reserved[1] | launch->reserved[2])
		return gpu_refuse("the launch's reserved words are not zero");
	if (launch->flags & ~(GPU_LAUNCH_OPEN | GPU_LAUNCH_EARLY))
		return gpu_refuse("the launch has unknown flags");
	if (check_kernel(record, chip) ||
	    encode_args(launch, params, &shared_bytes))
		return -EINVAL;
	if (launch->grid_address % sizeof(*launch->grid))
		return gpu_refuse("grid address %#jx is no multiple of 4",
				  (uintmax_t)launch->grid_address);
	*grid = gpu_describe_grid(launch, shared_bytes);
	/* Its local memory must do for any grid. */
	if (launch->grid_address)
		memcpy(grid->grid, chip->max_grid, sizeof(grid->grid));
	return check_limits(grid, shared_bytes, chip) ?:
		       check_launch_bounds(grid, record);
}

int gpu_launch_encode(const struct gpu_launch *launch,
		      const struct tycho_limits *chip,
		      struct tycho_packet_launch *packet, void *params,
		      uint64_t *local_bytes)
{
	if (!launch->kernel)
		return gpu_refuse("the launch names no kernel");
	if (encode(launch, chip, &packet->launch, params))
		return gpu_refuse("%s: %s", launch->kernel->name, gpu_error());
	packet->header = (struct tycho_packet_header){
		.type = TYCHO_PACKET_LAUNCH,
		.bytes = sizeof(*packet),
		.flags = launch->flags,
	};
	*local_bytes = size_local_memory(&packet->launch, chip);
	if (launch->grid_address) {
		packet->header.type = TYCHO_PACKET_DISPATCH;
		packet->header.bytes = sizeof(struct tycho_packet_dispatch);
		memset(packet->launch.grid, 0, sizeof(packet->launch.grid));
	}
	return 0;
}

int gpu_shader_encode(const struct gpu_shader *shader,
		      const struct tycho_limits *chip,
		      struct tycho_launch *launch, void *params,
		      uint64_t *local_bytes)
{
	const struct gpu_launch warps = {
		.kernel = shader->kernel,
		.grid = { chip->sms, chip->blocks_per_sm },
		.block = { TYCHO_WARP_LANES },
		.arg_count = least(shader->arg_count, UINT32_MAX),
		.args = shader->args,
	};

	if (encode(&warps, chip, launch, params))
		return -EINVAL;
	if (launch->shared_bytes)
		return gpu_refuse(
			"has %u bytes of shared memory, where a shader's inputs and outputs lie",
			launch->shared_bytes);
	*local_bytes = size_local_memory(launch, chip);
	return 0;
}
