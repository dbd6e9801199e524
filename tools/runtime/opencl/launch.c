// SPDX-License-Identifier: MIT
/* From an NDRange to launches: one, unless it has more work-groups than a grid can. */
#include <string.h>
#include <sys/param.h>

#include "runtime/opencl/kernel.h"
#include "runtime/opencl/memory.h"
#include "runtime/opencl/request.h"

/* With no size given, a work-group has up to this many; an SM then holds several. */
#define USUAL_THREADS 256
/* Their packets must fit one job. */
#define MAX_LAUNCHES (TYCHO_MAX_JOB_BYTES / TYCHO_MAX_PACKET_BYTES - 1)
/* They are large and pinned. Further launches that print are held. */
#define MAX_PRINT_BUFFERS 16

struct range {
	cl_uint dimensions;
	const size_t *offset, *global, *local;
};

struct launch {
	struct work work;
	cl_context context;
	struct gpu_launch call;
	struct clc_environment environment;
	struct allocation print_buffer;
	/* The environment's comes first. Their values follow. */
	struct gpu_arg args[];
};

static void set_grid(struct launch *l)
{
	const struct clc_environment *e = &l->environment;

	for (int axis = 0; axis < 3; axis++)
		l->call.grid[axis] = MIN(e->groups[axis] - e->first_group[axis],
					 runtime.chip->max_grid[axis]);
}

static bool next_grid(struct launch *l)
{
	struct clc_environment *e = &l->environment;

	for (int axis = 0; axis < 3; axis++) {
		e->first_group[axis] += l->call.grid[axis];
		if (e->first_group[axis] < e->groups[axis]) {
			set_grid(l);
			return true;
		}
		e->first_group[axis] = 0;
	}
	return false;
}

static int submit(struct work *work, struct gpu_queue *queue,
		  uint32_t launch_flags)
{
	struct launch *l = (struct launch *)work;
	int error;

	l->call.flags = launch_flags;
	do {
		error = gpu_queue_launch(queue, &l->call);
	} while (!error && next_grid(l));
	return error;
}

static cl_int take_print_buffer(struct work *work)
{
	struct launch *l = (struct launch *)work;

	if (l->context->print_buffers == MAX_PRINT_BUFFERS ||
	    pool_take(DEVICE_PRINT_BYTES, MEMORY_SYSTEM, &l->print_buffer))
		return l->context->print_buffers ? CL_QUEUED :
						   CL_OUT_OF_RESOURCES;
	l->context->print_buffers++;
	clc_print_reset((struct clc_print_buffer *)l->print_buffer.cpu,
			DEVICE_PRINT_BYTES);
	l->environment.print_buffer = l->print_buffer.address;
	return CL_SUCCESS;
}

/* Even after a fault, when what a kernel printed is worth the most. */
static void print(struct work *work)
{
	struct launch *l = (struct launch *)work;

	if (!l->print_buffer.slab)
		return;
	clc_print_flush((struct clc_print_buffer *)l->print_buffer.cpu,
			DEVICE_PRINT_BYTES, stdout);
	fflush(stdout);
	pool_free(&l->print_buffer);
	l->context->print_buffers--;
}

static const struct work_type silent_launch = { .submit = submit,
						.is_launch = true };
static const struct work_type printing_launch = { .submit = submit,
						  .release = print,
						  .reserve = take_print_buffer,
						  .is_launch = true };

static void choose_block(cl_kernel kernel, const size_t global[3],
			 size_t local[3])
{
	size_t room = MIN(USUAL_THREADS, kernel_most_threads(kernel));

	for (int axis = 0; axis < 3; axis++) {
		local[axis] = MIN(MIN(room, global[axis] ?: 1),
				  runtime.chip->max_block[axis]);
		while (global[axis] % local[axis])
			local[axis]--;
		room /= local[axis];
	}
}

static cl_int check_block(cl_kernel kernel, const size_t global[3],
			  const size_t local[3])
{
	const size_t *required = kernel->source->required_size;

	for (int axis = 0; axis < 3; axis++)
		if (!local[axis] || global[axis] % local[axis] ||
		    (required[0] && local[axis] != required[axis]))
			return CL_INVALID_WORK_GROUP_SIZE;
	for (int axis = 0; axis < 3; axis++)
		if (local[axis] > runtime.chip->max_block[axis])
			return CL_INVALID_WORK_ITEM_SIZE;
	return local[0] * local[1] * local[2] > kernel_most_threads(kernel) ?
		       CL_INVALID_WORK_GROUP_SIZE :
		       CL_SUCCESS;
}

static cl_int set_shape(struct launch *l, cl_kernel kernel,
			const struct range *range)
{
	size_t global[3] = { 1, 1, 1 }, local[3] = { 1, 1, 1 }, launches = 1;
	struct clc_environment *e = &l->environment;
	cl_int error;

	e->work_dim = range->dimensions;
	for (cl_uint axis = 0; axis < range->dimensions; axis++) {
		global[axis] = range->global ? range->global[axis] : 0;
		local[axis] = range->local ? range->local[axis] : 0;
		e->global_offset[axis] = range->offset ? range->offset[axis] :
							 0;
		if (e->global_offset[axis] > SIZE_MAX - global[axis])
			return CL_INVALID_GLOBAL_OFFSET;
	}
	if (!range->local && kernel->source->required_size[0])
		memcpy(local, kernel->source->required_size, sizeof(local));
	else if (!range->local)
		choose_block(kernel, global, local);
	error = check_block(kernel, global, local);
	for (int axis = 0; axis < 3 && !error; axis++) {
		size_t groups = global[axis] / local[axis];

		launches *= howmany(groups, runtime.chip->max_grid[axis]);
		if (groups > UINT32_MAX || launches > MAX_LAUNCHES)
			error = CL_INVALID_GLOBAL_WORK_SIZE;
		e->groups[axis] = groups;
		l->call.block[axis] = local[axis];
	}
	set_grid(l);
	return error;
}

static cl_int set_args(struct launch *l, cl_kernel kernel)
{
	size_t count = kernel->source->arg_count;
	char *values = (char *)&l->args[count + 1];

	memcpy(values, kernel->values, kernel->value_bytes);
	l->args[0] = (struct gpu_arg)GPU_ARG(l->environment);
	for (size_t n = 0; n < count; n++) {
		const struct clc_arg *declared = &kernel->source->args[n];
		const struct kernel_arg *arg = &kernel->args[n];
		bool is_image = declared->kind == CLC_ARG_IMAGE;
		cl_mem memory = arg->memory;

		if (!arg->is_set ||
		    (memory &&
		     memory_check(memory, kernel->program->context, is_image)))
			return CL_INVALID_KERNEL_ARGS;
		if (declared->kind == CLC_ARG_LOCAL)
			l->args[n + 1] =
				(struct gpu_arg){ NULL, arg->local_bytes };
		else
			l->args[n + 1] = (struct gpu_arg){ values + arg->offset,
							   declared->bytes };
		if (!memory)
			continue;
		work_use(&l->work, memory);
		memcpy(values + arg->offset,
		       is_image ? &memory->image.descriptor.address :
				  &memory->storage.address,
		       sizeof(uint64_t));
	}
	l->call.kernel = kernel->code;
	l->call.args = l->args;
	l->call.arg_count = count + 1;
	return CL_SUCCESS;
}

/* A refusal at submission would fail the whole context. */
static cl_int check_resources(const struct launch *l, cl_context context)
{
	char params[TYCHO_MAX_PARAM_BYTES];
	struct tycho_packet_launch packet;
	uint64_t local_bytes;

	if (!gpu_launch_encode(&l->call, runtime.chip, &packet, params,
			       &local_bytes))
		return CL_SUCCESS;
	return context_explain(context, CL_OUT_OF_RESOURCES, gpu_error());
}

static cl_int check_kernel(cl_command_queue queue, cl_kernel kernel)
{
	if (object_check(&kernel_type, kernel))
		return CL_INVALID_KERNEL;
	if (kernel->program->context != queue->context)
		return CL_INVALID_CONTEXT;
	return device_list_has(&kernel->program->devices, queue->device) ?
		       CL_SUCCESS :
		       CL_INVALID_PROGRAM_EXECUTABLE;
}

static cl_int enqueue(const struct request *r, cl_kernel kernel,
		      const struct range *range)
{
	size_t count = kernel->source->arg_count + 1;
	struct launch *l;
	cl_int error;

	if (range->dimensions < 1 || range->dimensions > 3)
		return CL_INVALID_WORK_DIMENSION;
	l = work_new(r->queue,
		     kernel->source->prints ? &printing_launch : &silent_launch,
		     sizeof(*l) + count * sizeof(*l->args) +
			     kernel->value_bytes,
		     count);
	if (!l)
		return CL_OUT_OF_HOST_MEMORY;
	l->context = r->queue->context;
	work_use(&l->work, kernel->program->module);
	error = set_args(l, kernel) ?: set_shape(l, kernel, range);
	/* Since OpenCL 2.1, an empty range is no error. */
	if (!error &&
	    !(l->call.grid[0] && l->call.grid[1] && l->call.grid[2])) {
		work_free(&l->work);
		return request_enqueue_marker(r);
	}
	error = error ?: check_resources(l, r->queue->context);
	if (!error)
		return request_enqueue(r, &l->work);
	work_free(&l->work);
	return error;
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel,
			      cl_uint dimensions, const size_t *offset,
			      const size_t *global, const size_t *local,
			      cl_uint wait_count, const cl_event *waits,
			      cl_event *event)
{
	const struct request r = { queue, CL_COMMAND_NDRANGE_KERNEL, wait_count,
				   waits, event };
	const struct range range = { dimensions, offset, global, local };

	return ENQUEUE(&r, check_kernel(queue, kernel) ?:
				   enqueue(&r, kernel, &range));
}

cl_int clEnqueueTask(cl_command_queue queue, cl_kernel kernel,
		     cl_uint wait_count, const cl_event *waits, cl_event *event)
{
	const struct request r = { queue, CL_COMMAND_TASK, wait_count, waits,
				   event };
	const size_t one = 1;
	const struct range range = { 1, NULL, &one, &one };

	return ENQUEUE(&r, check_kernel(queue, kernel) ?:
				   enqueue(&r, kernel, &range));
}
