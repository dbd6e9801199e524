// SPDX-License-Identifier: MIT
#include "runtime/opencl/work.h"

#include <sys/param.h>

#include "lib/clock.h"

const struct work_type marker_work;

static int submit(struct command *command, struct gpu_queue *queue,
		  uint32_t launch_flags)
{
	struct work *work = (struct work *)command;
	uint64_t times = work->times.address;
	int error = gpu_queue_begin(queue);

	if (!error && times)
		error = gpu_queue_timestamp(queue, times);
	if (!error && work->type->submit)
		error = work->type->submit(work, queue,
					   times ? 0 : launch_flags);
	if (!error && times)
		error = gpu_queue_timestamp(queue, times + sizeof(uint64_t));
	return error ?: gpu_queue_submit(queue);
}

void *work_new(cl_command_queue queue, const struct work_type *type,
	       size_t bytes, size_t most_objects)
{
	static const struct command_type launch = { .submit = submit,
						    .overlaps = true };
	static const struct command_type other = { .submit = submit };
	struct work *work;

	bytes = roundup(bytes, sizeof(void *));
	work = command_new(&queue->context->group,
			   type->is_launch ? &launch : &other,
			   bytes + most_objects * sizeof(void *));
	if (!work)
		return NULL;
	work->type = type;
	work->objects = (void **)((char *)work + bytes);
	if (queue->flags & CL_QUEUE_PROFILING_ENABLE &&
	    pool_take(2 * sizeof(uint64_t), MEMORY_SYSTEM, &work->times)) {
		command_put(&work->command);
		return NULL;
	}
	return work;
}

void work_use(struct work *work, void *object)
{
	work->objects[work->object_count++] = object_use(object);
}

void work_free(struct work *work)
{
	if (work->type->release)
		work->type->release(work);
	if (work->times.slab)
		pool_free(&work->times);
	while (work->object_count)
		object_end_use(work->objects[--work->object_count]);
	command_put(&work->command);
}

/* Only on the shared clock can the CPU read device time. Otherwise the start stands in. */
static uint64_t device_now_ns(const struct work *work)
{
	return work->times.slab && clock_is_shared() ? read_tsc() : UINT64_MAX;
}

void work_note_queued(cl_event event)
{
	event->queued_ns = device_now_ns(event->work);
}

void work_submit(cl_event event)
{
	struct work *work = event->work;

	event->submit_ns = device_now_ns(work);
	if (work->type->prepare)
		work->type->prepare(work);
	command_run(&work->command, event->queue->hardware);
}

/* Unlike command_is_done(), it is false for a job that a failure has cut short. */
bool work_has_ended(const struct work *work)
{
	const struct command *command = &work->command;

	return command->job &&
	       command->job <= gpu_queue_ended_job(command->queue->gpu);
}

void work_finish(cl_event event)
{
	struct work *work = event->work;
	const uint64_t *times = (const uint64_t *)work->times.cpu;

	if (work->type->finish)
		work->type->finish(work);
	if (!times)
		return;
	event->submit_ns = MIN(event->submit_ns, times[0]);
	event->queued_ns = MIN(event->queued_ns, event->submit_ns);
	event->start_ns = work->type->runs_on_cpu ? event->submit_ns : times[0];
	event->end_ns = times[1];
}
