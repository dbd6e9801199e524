// SPDX-License-Identifier: MIT
/* Gathering commands into jobs, and submitting those. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <xf86drm.h>

#include "check.h"
#include "error.h"
#include "object.h"
#include "profile.h"
#include "queue.h"
#include "tycho_isa.h"

#define MAX_COMMAND_BYTES \
	(TYCHO_MAX_JOB_BYTES - sizeof(struct tycho_packet_write))
#define MAX_SHARED_LOCAL_BYTES (64 << 20)

static struct gpu_jobs jobs_of(const struct gpu_queue *queue)
{
	return (struct gpu_jobs){
		.open = queue->submitted + 1,
		.ended = gpu_queue_ended_job(queue),
	};
}

static int append(struct gpu_queue *queue, const void *packets, size_t bytes)
{
	size_t total = queue->packet_bytes + bytes;

	if (total > queue->packet_room) {
		char *grown = realloc(queue->packets, 2 * total);

		if (!grown)
			return gpu_fail_memory();
		queue->packets = grown;
		queue->packet_room = 2 * total;
	}
	memcpy(queue->packets + queue->packet_bytes, packets, bytes);
	queue->packet_bytes = total;
	return 0;
}

static int send_job(struct gpu_queue *queue, struct gpu_jobs jobs)
{
	struct drm_tycho_queue_submit args = {
		.queue_id = queue->id,
		.size = queue->packet_bytes,
		.syncs = { (uintptr_t)queue->syncs, queue->sync_count,
			   sizeof(*queue->syncs) },
	};
	uint64_t address;
	int err;

	err = gpu_scratch_upload(&queue->scratch, jobs, queue->packets,
				 queue->packet_bytes, &address);
	if (err)
		return err;
	args.address = address;
	gpu_check_flush(queue->device);
	while (drmIoctl(queue->device->fd, DRM_IOCTL_TYCHO_QUEUE_SUBMIT,
			&args)) {
		if (errno == ECANCELED)
			return gpu_queue_explain_failure(queue);
		/* At the limit on unfinished jobs, wait for half of this queue's. */
		if (errno != ENOSPC || ++jobs.ended >= jobs.open)
			return gpu_fail_errno("cannot submit a job");
		jobs.ended += (jobs.open - jobs.ended) / 2;
		err = gpu_queue_wait_job(queue, jobs.ended, GPU_WAIT_FOREVER);
		if (err)
			return err;
	}
	__atomic_store_n(&queue->submitted, jobs.open, __ATOMIC_RELEASE);
	return 0;
}

static int close_job(struct gpu_queue *queue)
{
	struct gpu_jobs jobs = jobs_of(queue);
	struct tycho_packet_write end = {
		.header = { TYCHO_PACKET_WRITE, sizeof(end) },
		.address = queue->progress->address,
		.value = jobs.open,
	};
	int err = append(queue, &end, sizeof(end)) ?: send_job(queue, jobs);

	queue->packet_bytes = 0;
	queue->sync_count = 0;
	queue->job_is_open = false;
	return err;
}

static int add_to_next_job(struct gpu_queue *queue, const void *packets,
			   size_t bytes)
{
	if (bytes > MAX_COMMAND_BYTES - queue->packet_bytes)
		return gpu_fail(-E2BIG, "a job may have %d MiB of packets",
				TYCHO_MAX_JOB_BYTES >> 20);
	return append(queue, packets, bytes);
}

static int add_command(struct gpu_queue *queue, const void *packets,
		       size_t bytes)
{
	int err = add_to_next_job(queue, packets, bytes);

	return err || queue->job_is_open ? err : close_job(queue);
}

int gpu_queue_begin(struct gpu_queue *queue)
{
	if (queue->job_is_open)
		return gpu_fail(-EINVAL, "the queue has an open job already");
	queue->job_is_open = true;
	return 0;
}

int gpu_queue_submit(struct gpu_queue *queue)
{
	if (!queue->job_is_open)
		return gpu_fail(-EINVAL, "the queue has no open job to submit");
	return close_job(queue);
}

static int upload(struct gpu_queue *queue, const void *data, size_t bytes,
		  __u64 *address)
{
	uint64_t uploaded = 0;
	int err = bytes ? gpu_scratch_upload(&queue->scratch, jobs_of(queue),
					     data, bytes, &uploaded) :
			  0;

	*address = uploaded;
	return err;
}

static int borrow_local(struct gpu_queue *queue, uint64_t bytes,
			uint64_t *address)
{
	*address = 0;
	return bytes ? gpu_scratch_local(&queue->scratch, jobs_of(queue), bytes,
					 address) :
		       0;
}

/* Launches that may run together have a part each. */
static int share_local(struct gpu_queue *queue,
		       struct tycho_packet_launch *packet, uint64_t bytes,
		       uint64_t *address)
{
	uint64_t offset = queue->shared_local_bytes;
	int err;

	if (offset + bytes > MAX_SHARED_LOCAL_BYTES &&
	    packet->header.flags & TYCHO_LAUNCH_EARLY)
		packet->header.flags = TYCHO_LAUNCH_OPEN;
	if (!(packet->header.flags & TYCHO_LAUNCH_EARLY))
		offset = 0;
	queue->shared_local_bytes = offset + bytes;
	err = borrow_local(queue, bytes ? offset + bytes : 0, address);
	*address += bytes ? offset : 0;
	return err;
}

static int supply_addresses(struct gpu_queue *queue,
			    const struct gpu_kernel *kernel,
			    struct tycho_launch *grid, const void *params,
			    uint64_t local_address)
{
	const struct gpu_module *module = kernel->object->module;

	if (!module || module->device != queue->device)
		return gpu_fail(-EINVAL, "%s: not loaded on the queue's device",
				kernel->name);
	gpu_module_relocate(module, grid);
	grid->local_address += local_address;
	return upload(queue, params, grid->param_bytes, &grid->param_address);
}

static int check_has_sms(const struct gpu_queue *queue)
{
	if (queue->flags & GPU_QUEUE_COPY)
		return gpu_fail(-EINVAL,
				"a copy queue cannot launch, draw or clear");
	return 0;
}

int gpu_queue_launch(struct gpu_queue *queue, const struct gpu_launch *launch)
{
	char params[TYCHO_MAX_PARAM_BYTES];
	uint64_t local_bytes, local_address;
	struct tycho_packet_dispatch whole;
	struct tycho_packet_launch *packet = &whole.packet;
	int err;

	err = check_has_sms(queue);
	err = err   ?:
		      gpu_launch_encode(launch, &queue->device->limits, packet,
					params, &local_bytes);
	err = err ?: share_local(queue, packet, local_bytes, &local_address);
	err = err   ?:
		      supply_addresses(queue, launch->kernel, &packet->launch,
				       params, local_address);
	if (!err)
		err = gpu_profile_launch(queue, launch->kernel,
					 &packet->launch);
	if (err)
		return err;
	packet->header.flags |= queue->preempt_flags;
	whole.grid_address = launch->grid_address;
	return add_command(queue, &whole, packet->header.bytes);
}

int gpu_queue_draw(struct gpu_queue *queue, const struct gpu_draw *draw)
{
	const struct gpu_kernel *kernels[] = { draw->vertex.kernel,
					       draw->geometry.kernel,
					       draw->pixel.kernel };
	struct tycho_packet_draw packet = {
		.header = { TYCHO_PACKET_DRAW, sizeof(packet),
			    queue->preempt_flags },
	};
	char params[TYCHO_DRAW_STAGES][TYCHO_MAX_PARAM_BYTES];
	uint64_t local_bytes, local_address;
	struct tycho_draw encoded;
	int err;

	err = check_has_sms(queue);
	err = err   ?:
		      gpu_draw_encode(draw, &queue->device->limits, &encoded,
				      params, &local_bytes);
	err = err ?: borrow_local(queue, local_bytes, &local_address);
	for (int i = 0; i < TYCHO_DRAW_STAGES && !err; i++) {
		if (kernels[i])
			err = supply_addresses(queue, kernels[i],
					       &encoded.shaders[i], params[i],
					       local_address);
	}
	err = err ?: upload(queue, &encoded, sizeof(encoded), &packet.address);
	return err ?: add_command(queue, &packet, sizeof(packet));
}

int gpu_queue_clear(struct gpu_queue *queue, const struct tycho_clear *clear)
{
	struct tycho_packet_clear packet;
	int err = check_has_sms(queue) ?: gpu_clear_encode(clear, &packet);

	packet.header.flags = queue->preempt_flags;
	return err ?: add_command(queue, &packet, sizeof(packet));
}

static int check_copy(const struct tycho_copy *copy)
{
	const struct tycho_copy_end *from = &copy->from;
	uint64_t bytes;

	if (__builtin_mul_overflow(copy->row_bytes,
				   (uint64_t)copy->rows * copy->slices,
				   &bytes) ||
	    !bytes || bytes > TYCHO_MAX_COPY_BYTES)
		return gpu_fail(-EINVAL, "a copy has from 1 to %llu bytes",
				TYCHO_MAX_COPY_BYTES);
	if (copy->fills > 1 ||
	    (copy->fills ? from->address | from->row_pitch | from->slice_pitch :
			   copy->pattern))
		return gpu_fail(
			-EINVAL,
			"a copy has a source, and a fill has a pattern");
	return 0;
}

int gpu_queue_copy_box(struct gpu_queue *queue, const struct tycho_copy *copy)
{
	struct tycho_packet_copy packet = {
		{ TYCHO_PACKET_COPY, sizeof(packet) }, *copy
	};
	struct timed_copy {
		struct tycho_packet_timestamp start;
		struct tycho_packet_copy copy;
		struct tycho_packet_timestamp end;
	} timed;
	uint64_t times = 0;
	int err;

	packet.copy.rows = copy->rows ?: 1;
	packet.copy.slices = copy->slices ?: 1;
	err = check_copy(&packet.copy) ?:
		      gpu_profile_copy(queue, &packet.copy, &times);
	if (err || !times)
		return err ?: add_command(queue, &packet, sizeof(packet));
	timed = (struct timed_copy){
		{ { TYCHO_PACKET_TIMESTAMP, sizeof(timed.start) }, times },
		packet,
		{ { TYCHO_PACKET_TIMESTAMP, sizeof(timed.end) },
		  times + sizeof(uint64_t) },
	};
	return add_command(queue, &timed, sizeof(timed));
}

int gpu_queue_copy(struct gpu_queue *queue, uint64_t to, uint64_t from,
		   uint64_t bytes)
{
	const struct tycho_copy copy = { { to }, { from }, bytes };

	return gpu_queue_copy_box(queue, &copy);
}

int gpu_queue_fill(struct gpu_queue *queue, uint64_t to, uint64_t pattern,
		   uint64_t bytes)
{
	const struct tycho_copy fill = {
		{ to }, .row_bytes = bytes, .pattern = pattern, .fills = 1
	};

	return gpu_queue_copy_box(queue, &fill);
}

int gpu_queue_after(struct gpu_queue *queue, const struct gpu_queue *other,
		    uint64_t job)
{
	const struct tycho_packet_wait packet = {
		{ TYCHO_PACKET_WAIT, sizeof(packet) },
		other->progress->address,
		job,
	};

	if (!(queue->flags & GPU_QUEUE_LONG_RUNNING))
		return gpu_fail(
			-EINVAL,
			"only a long-running queue can wait for another");
	if (other->device != queue->device)
		return gpu_fail(-EINVAL, "the queues are of different devices");
	if (job > gpu_queue_last_job(other))
		return gpu_fail(-EINVAL, "job %" PRIu64 " was never submitted",
				job);
	return add_to_next_job(queue, &packet, sizeof(packet));
}

static int add_sync(struct gpu_queue *queue, struct drm_tycho_sync sync)
{
	struct drm_tycho_sync *grown =
		reallocarray(queue->syncs, queue->sync_count + 1, sizeof(sync));

	if (!grown)
		return gpu_fail_memory();
	queue->syncs = grown;
	grown[queue->sync_count++] = sync;
	return 0;
}

int gpu_queue_wait_syncobj(struct gpu_queue *queue, uint32_t handle,
			   uint64_t point)
{
	return add_sync(queue, (struct drm_tycho_sync){ handle, 0, point });
}

int gpu_queue_signal_syncobj(struct gpu_queue *queue, uint32_t handle,
			     uint64_t point)
{
	if (queue->flags & GPU_QUEUE_LONG_RUNNING)
		return gpu_fail(-EINVAL,
				"a long-running queue cannot signal a syncobj");
	return add_sync(queue, (struct drm_tycho_sync){
				       handle, DRM_TYCHO_SYNC_SIGNAL, point });
}

int gpu_queue_timestamp(struct gpu_queue *queue, uint64_t address)
{
	struct tycho_packet_timestamp packet = {
		.header = { TYCHO_PACKET_TIMESTAMP, sizeof(packet) },
		.address = address,
	};

	if (address % sizeof(uint64_t))
		return gpu_fail(-EINVAL,
				"timestamp address %#" PRIx64
				" is no multiple of 8",
				address);
	return add_command(queue, &packet, sizeof(packet));
}

int gpu_queue_packets(struct gpu_queue *queue, const void *packets,
		      size_t bytes)
{
	if (!bytes)
		return gpu_fail(-EINVAL, "no packets to queue");
	/* A wrong size could swallow the packet that marks the job's end. */
	for (size_t at = 0; at < bytes;) {
		struct tycho_packet_header header = { 0 };

		if (bytes - at >= sizeof(header))
			memcpy(&header, (const char *)packets + at,
			       sizeof(header));
		if (!header.bytes || header.bytes % TYCHO_PACKET_ALIGN ||
		    header.bytes > bytes - at)
			return gpu_fail(
				-EINVAL,
				"the packet at offset %zu has a bad size", at);
		at += header.bytes;
	}
	return add_command(queue, packets, bytes);
}
