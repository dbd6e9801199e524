// SPDX-License-Identifier: MIT
#include "runtime/cuda/launch.h"

#include <string.h>
#include <sys/param.h>

#include "runtime/cuda/cooperative.h"
#include "runtime/cuda/graph/capture.h"
#include "runtime/cuda/launch_errors.h"
#include "runtime/cuda/nested/nesting.h"
#include "runtime/cuda/output.h"
#include "runtime/cuda/registry.h"
#include "runtime/cuda/stream.h"
#include "runtime/cuda/texture/texture.h"

/* Our frames are larger than nvcc's, since a call keeps no registers. */
#define STACK_FACTOR 2
/* A stack, as in a<<<...>>>(f()), where f() launches a kernel too. */
#define MAX_CONFIGURATIONS 16

static __thread struct launch_shape configurations[MAX_CONFIGURATIONS];
static __thread unsigned int configuration_count;
static __thread char setup_params[TYCHO_MAX_PARAM_BYTES];

int push_configuration(
	dim3 grid, dim3 block, size_t shared_bytes,
	cudaStream_t stream) __asm__("__cudaPushCallConfiguration");
int push_configuration_per_thread(
	dim3 grid, dim3 block, size_t shared_bytes,
	cudaStream_t stream) __asm__("__cudaPushCallConfiguration_ptds");
int pop_configuration(
	dim3 *grid, dim3 *block, size_t *shared_bytes,
	cudaStream_t *stream) __asm__("__cudaPopCallConfiguration");

uint32_t launch_extra_stack(const struct tycho_kernel_record *record)
{
	size_t limit = context->limits[cudaLimitStackSize];

	if (!record->stack_bytes || limit <= DEFAULT_STACK_BYTES)
		return 0;
	return MIN(roundup(STACK_FACTOR * limit, TYCHO_LOCAL_UNIT_BYTES),
		   TYCHO_MAX_LOCAL_BYTES - record->local_bytes);
}

static cudaError_t check_features(const struct gpu_kernel *kernel)
{
	uint32_t missing = gpu_kernel_record(kernel)->features &
			   ~runtime.chip->features;

	if (!missing)
		return cudaSuccess;
	return cuda_explain(cudaErrorNoKernelImageForDevice,
			    "kernel %s needs %s; %s has capability %u.%u",
			    gpu_kernel_name(kernel),
			    missing & TYCHO_FEATURE_DEVICE_LAUNCH ?
				    "capability 3.5, for device-side launch" :
				    "capability 1.3, for double precision",
			    runtime.chip->name, runtime.chip->capability / 10,
			    runtime.chip->capability % 10);
}

static cudaError_t check_shape(CUfunction function,
			       const struct launch_shape *s)
{
	const struct tycho_kernel_record *record =
		gpu_kernel_record(function->kernel);
	const struct tycho_launch launch = {
		.code_bytes = TYCHO_CODE_ALIGN,
		.grid = { s->grid.x, s->grid.y, s->grid.z },
		.block = { s->block.x, s->block.y, s->block.z },
		.registers = record->registers,
		.shared_bytes = record->shared_bytes +
				MIN(s->shared_bytes, (size_t)INT_MAX),
	};

	if (record->required_block[0] &&
	    memcmp(record->required_block, launch.block, sizeof(launch.block)))
		return cudaErrorInvalidValue;
	if (function->max_dynamic_shared_bytes >= 0 &&
	    s->shared_bytes > (size_t)function->max_dynamic_shared_bytes)
		return cudaErrorInvalidValue;
	return launch_error(runtime.chip, &launch, record->max_threads);
}

static int submit(struct command *command, struct gpu_queue *queue,
		  uint32_t launch_flags)
{
	struct gpu_launch *call = &((struct launch *)command)->call;

	call->flags = launch_flags;
	return gpu_queue_launch(queue, call);
}

static struct launch *new_launch(CUfunction function,
				 const struct launch_shape *s)
{
	static const struct command_type type = { .submit = submit,
						  .overlaps = true };
	const struct tycho_kernel_record *record =
		gpu_kernel_record(function->kernel);
	size_t args_bytes = record->param_count * sizeof(struct gpu_arg);
	struct launch *l = command_new(&context->queues, &type,
				       sizeof(*l) + args_bytes +
					       roundup(record->param_bytes,
						       sizeof(uint64_t)));

	if (!l)
		return NULL;
	l->function = function;
	l->params = (char *)l->args + args_bytes;
	l->call = (struct gpu_launch){
		.kernel = function->kernel,
		.grid = { s->grid.x, s->grid.y, s->grid.z },
		.block = { s->block.x, s->block.y, s->block.z },
		.shared_bytes = s->shared_bytes,
		.arg_count = record->param_count,
		.args = l->args,
		.extra_stack_bytes = launch_extra_stack(record),
	};
	for (uint32_t n = 0; n < record->param_count; n++) {
		const struct tycho_param_record *p =
			gpu_kernel_param(function->kernel, n);

		l->args[n] =
			(struct gpu_arg){ l->params + p->offset, p->bytes };
	}
	return l;
}

cudaError_t launch_read_extra(void **extra, void **arguments, void **packed,
			      size_t *packed_bytes)
{
	size_t bytes = 0;

	*packed = NULL;
	for (; extra && *extra != CU_LAUNCH_PARAM_END; extra += 2) {
		if (arguments || !extra[1])
			return cudaErrorInvalidValue;
		if (*extra == CU_LAUNCH_PARAM_BUFFER_POINTER)
			*packed = extra[1];
		else if (*extra == CU_LAUNCH_PARAM_BUFFER_SIZE)
			/* Programs point to an int as well as to a size_t. */
			bytes = *(unsigned int *)extra[1];
		else
			return cudaErrorInvalidValue;
	}
	*packed_bytes = *packed ? bytes : 0;
	return cudaSuccess;
}

cudaError_t launch_pack(CUfunction function, void **arguments,
			const void *packed, size_t packed_bytes, char *params)
{
	const struct gpu_kernel *kernel = function->kernel;

	for (uint32_t n = 0; n < gpu_kernel_record(kernel)->param_count; n++) {
		const struct tycho_param_record *p =
			gpu_kernel_param(kernel, n);

		if (p->kind == TYCHO_PARAM_SHARED ||
		    (arguments ? !arguments[n] :
				 p->offset + p->bytes > packed_bytes))
			return cudaErrorInvalidValue;
		memcpy(params + p->offset,
		       arguments ? arguments[n] : (char *)packed + p->offset,
		       p->bytes);
	}
	return cudaSuccess;
}

cudaError_t launch_check(CUfunction function, const struct launch_shape *shape)
{
	cudaError_t error = check_features(function->kernel);

	if (function->module->context != context)
		return cudaErrorInvalidResourceHandle;
	error = error ?: check_shape(function, shape);
	if (error || !shape->is_cooperative)
		return error;
	return cooperative_check(function, shape);
}

cudaError_t launch_function(CUfunction function, struct launch_shape shape,
			    void **arguments, const void *packed,
			    size_t packed_bytes)
{
	const struct tycho_kernel_record *record =
		gpu_kernel_record(function->kernel);
	const struct work work = {
		cudaGraphNodeTypeKernel,
		.kernel = { function, shape, arguments,
			    arguments ? NULL : (void *)packed, packed_bytes },
	};
	cudaError_t error;
	struct launch *l;

	if (is_capturing(&shape.stream))
		return capture_add(shape.stream, &work);
	error = launch_check(function, &shape);
	error = error ?: module_prepare(function->module);
	error = error ?: textures_update();
	if (error)
		return error;
	l = new_launch(function, &shape);
	if (!l)
		return cudaErrorMemoryAllocation;
	error = launch_pack(function, arguments, packed, packed_bytes,
			    l->params);
	if (!error && shape.is_cooperative)
		error = cooperative_adopt(l);
	if (!error && record->features & TYCHO_FEATURE_DEVICE_LAUNCH)
		error = nesting_adopt(l);
	if (error) {
		command_put(&l->command);
		return error;
	}
	output_flush(context);
	error = stream_add(shape.stream, command_get(&l->command));
	if (!error && cuda.launches_block)
		error = stream_wait_for(&l->command);
	command_put(&l->command);
	return error;
}

static cudaError_t launch_kernel(const void *kernel, struct launch_shape shape,
				 void **arguments, const void *packed,
				 size_t packed_bytes)
{
	CUfunction function;

	shape.host_function = kernel;
	return LOCKED(registry_function(kernel, &function) ?:
			      launch_function(function, shape, arguments,
					      packed, packed_bytes));
}

cudaError_t cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block,
			     void **arguments, size_t shared_bytes,
			     cudaStream_t stream)
{
	const struct launch_shape shape = { grid, block, shared_bytes, stream };

	return launch_kernel(kernel, shape, arguments, NULL, 0);
}

cudaError_t cudaLaunchCooperativeKernel(const void *kernel, dim3 grid,
					dim3 block, void **arguments,
					size_t shared_bytes,
					cudaStream_t stream)
{
	const struct launch_shape shape = { grid, block, shared_bytes, stream,
					    .is_cooperative = true };

	return launch_kernel(kernel, shape, arguments, NULL, 0);
}

cudaError_t cudaConfigureCall(dim3 grid, dim3 block, size_t shared_bytes,
			      cudaStream_t stream)
{
	if (configuration_count == MAX_CONFIGURATIONS)
		return cuda_result(cudaErrorInvalidConfiguration);
	if (!stream && default_is_per_thread)
		stream = cudaStreamPerThread;
	configurations[configuration_count++] =
		(struct launch_shape){ grid, block, shared_bytes, stream };
	return cudaSuccess;
}

int push_configuration(dim3 grid, dim3 block, size_t shared_bytes,
		       cudaStream_t stream)
{
	return cudaConfigureCall(grid, block, shared_bytes, stream);
}

int push_configuration_per_thread(dim3 grid, dim3 block, size_t shared_bytes,
				  cudaStream_t stream)
{
	return cudaConfigureCall(grid, block, shared_bytes,
				 stream ?: cudaStreamPerThread);
}

/* With none, the launch that follows has an empty grid, and fails. */
int pop_configuration(dim3 *grid, dim3 *block, size_t *shared_bytes,
		      cudaStream_t *stream)
{
	struct launch_shape shape = { 0 };

	if (configuration_count)
		shape = configurations[--configuration_count];
	*grid = shape.grid;
	*block = shape.block;
	*shared_bytes = shape.shared_bytes;
	*stream = shape.stream;
	return 0;
}

cudaError_t cudaSetupArgument(const void *argument, size_t bytes, size_t offset)
{
	if (!argument || offset > sizeof(setup_params) ||
	    bytes > sizeof(setup_params) - offset)
		return cuda_result(cudaErrorInvalidValue);
	memcpy(setup_params + offset, argument, bytes);
	return cudaSuccess;
}

cudaError_t cudaLaunch(const void *kernel)
{
	if (!configuration_count)
		return cuda_result(cudaErrorMissingConfiguration);
	return launch_kernel(kernel, configurations[--configuration_count],
			     NULL, setup_params, sizeof(setup_params));
}

static int shared_room(CUfunction function)
{
	return (int)(runtime.chip->shared_bytes_per_block -
		     gpu_kernel_record(function->kernel)->shared_bytes);
}

cudaError_t function_attributes(CUfunction function,
				struct cudaFuncAttributes *attributes)
{
	const struct tycho_kernel_record *record =
		gpu_kernel_record(function->kernel);
	const struct tycho_limits *chip = runtime.chip;

	if (!attributes)
		return cudaErrorInvalidValue;
	*attributes = (struct cudaFuncAttributes){
		.sharedSizeBytes = record->shared_bytes,
		.constSizeBytes = function->module->constant_bytes,
		.localSizeBytes = record->local_bytes,
		.maxThreadsPerBlock = (int)runtime_most_threads(record),
		.numRegs = (int)record->registers,
		.ptxVersion = (int)chip->capability,
		.binaryVersion = (int)chip->capability,
		.maxDynamicSharedSizeBytes = function->max_dynamic_shared_bytes,
		.preferredShmemCarveout = function->shared_carveout,
	};
	if (function->max_dynamic_shared_bytes < 0)
		attributes->maxDynamicSharedSizeBytes = shared_room(function);
	return cudaSuccess;
}

static cudaError_t kernel_attributes(const void *kernel,
				     struct cudaFuncAttributes *attributes)
{
	CUfunction function;
	cudaError_t error = registry_function(kernel, &function) ?:
				    function_attributes(function, attributes);

	/* CUB's host code chooses by it, as its kernels did by __CUDA_ARCH__. */
	if (!error && registry_capability(kernel))
		attributes->ptxVersion = registry_capability(kernel);
	return error;
}

cudaError_t cudaFuncGetAttributes(struct cudaFuncAttributes *attributes,
				  const void *kernel)
{
	return LOCKED(kernel_attributes(kernel, attributes));
}

static cudaError_t set_attribute(CUfunction function,
				 enum cudaFuncAttribute attribute, int value)
{
	if (attribute == cudaFuncAttributeMaxDynamicSharedMemorySize &&
	    value >= 0 && value <= shared_room(function))
		function->max_dynamic_shared_bytes = value;
	else if (attribute == cudaFuncAttributePreferredSharedMemoryCarveout &&
		 value >= -1 && value <= 100)
		function->shared_carveout = value;
	else
		return cudaErrorInvalidValue;
	return cudaSuccess;
}

cudaError_t cudaFuncSetAttribute(const void *kernel,
				 enum cudaFuncAttribute attribute, int value)
{
	CUfunction function;

	return LOCKED(registry_function(kernel, &function) ?:
			      set_attribute(function, attribute, value));
}

/* A preference, which a chip with a fixed split disregards. */
cudaError_t cudaFuncSetCacheConfig(const void *kernel,
				   enum cudaFuncCache preference)
{
	CUfunction function;

	if ((unsigned int)preference > cudaFuncCachePreferEqual)
		return cuda_result(cudaErrorInvalidValue);
	return LOCKED(registry_function(kernel, &function));
}

cudaError_t cudaFuncSetSharedMemConfig(const void *kernel,
				       enum cudaSharedMemConfig preference)
{
	CUfunction function;

	if ((unsigned int)preference > cudaSharedMemBankSizeEightByte)
		return cuda_result(cudaErrorInvalidValue);
	return LOCKED(registry_function(kernel, &function));
}

cudaError_t function_occupancy(CUfunction function, int threads,
			       size_t shared_bytes, int *blocks)
{
	const struct tycho_kernel_record *record =
		gpu_kernel_record(function->kernel);
	const struct launch_shape shape = { { 1, 1, 1 },
					    { threads, 1, 1 },
					    shared_bytes };

	if (!blocks || threads <= 0)
		return cudaErrorInvalidValue;
	*blocks = 0;
	if (!check_shape(function, &shape))
		*blocks = (int)tycho_block_footprint(
				  runtime.chip, threads, record->registers,
				  record->shared_bytes + shared_bytes)
				  .blocks_per_sm;
	return cudaSuccess;
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks,
							  const void *kernel,
							  int threads,
							  size_t shared_bytes)
{
	CUfunction function;

	return LOCKED(registry_function(kernel, &function) ?:
			      function_occupancy(function, threads,
						 shared_bytes, blocks));
}

/* The flags are about a cache that never limits our blocks. */
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
	int *blocks, const void *kernel, int threads, size_t shared_bytes,
	unsigned int flags)
{
	if (flags & ~cudaOccupancyDisableCachingOverride)
		return cuda_result(cudaErrorInvalidValue);
	return cudaOccupancyMaxActiveBlocksPerMultiprocessor(
		blocks, kernel, threads, shared_bytes);
}
