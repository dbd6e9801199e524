// SPDX-License-Identifier: MIT
#include "runtime/cuda/transfer.h"

#include <stdlib.h>
#include <sys/param.h>

#include "runtime/common/box.h"
#include "runtime/cuda/stream.h"

#define STAGING_BYTES (1 << 20)
/* Past this many, a copy waits for its stream before it takes another. */
#define MAX_STAGING_BUFFERS 16
/* An upload of up to this much is staged in memory of its own, and never waits. */
#define SMALL_BYTES (64 << 10)

struct staging {
	SLIST_ENTRY(staging) link;
	struct allocation memory;
	/* A stream has it until this is done. */
	struct command *use;
	uint64_t stream_id;
	/* The CPU has it. */
	bool is_taken;
};

struct transfer {
	struct command command;
	struct tycho_copy copy;
	/* Of a small upload. */
	struct allocation staged;
};

void transfer_by_cpu(const struct tycho_copy *copy)
{
	pthread_mutex_unlock(&runtime.lock);
	box_move(copy);
	pthread_mutex_lock(&runtime.lock);
}

static int submit(struct command *command, struct gpu_queue *queue,
		  uint32_t launch_flags)
{
	return gpu_queue_copy_box(queue, &((struct transfer *)command)->copy);
}

static void release(struct command *command)
{
	const struct allocation *staged = &((struct transfer *)command)->staged;

	if (staged->slab)
		pool_free(staged);
}

static struct transfer *new_transfer(const struct tycho_copy *copy)
{
	static const struct command_type type = { .submit = submit,
						  .release = release };
	struct transfer *t = command_new(&context->queues, &type, sizeof(*t));

	if (t)
		t->copy = *copy;
	return t;
}

cudaError_t transfer_queue(const struct tycho_copy *copy, cudaStream_t stream)
{
	struct transfer *t = new_transfer(copy);

	return t ? stream_add_copy(stream, &t->command, copy->engine) :
		   cudaErrorMemoryAllocation;
}

static struct staging *find_idle(unsigned int *count)
{
	struct staging *staging;

	*count = 0;
	SLIST_FOREACH(staging, &context->staging, link)
	{
		if (!staging->is_taken && command_is_done(staging->use))
			return staging;
		++*count;
	}
	return NULL;
}

static struct staging *new_staging(void)
{
	struct staging *staging = calloc(1, sizeof(*staging));

	if (!staging ||
	    pool_take(STAGING_BYTES, MEMORY_HOST, &staging->memory)) {
		free(staging);
		return NULL;
	}
	SLIST_INSERT_HEAD(&context->staging, staging, link);
	return staging;
}

/* It waits for no other stream, which might in turn be waiting for this copy. */
static cudaError_t take_staging(cudaStream_t stream, struct staging **result)
{
	unsigned int count;
	struct staging *staging = find_idle(&count);

	if (!staging && count >= MAX_STAGING_BUFFERS) {
		cudaError_t error = stream_wait(stream);

		if (error)
			return error;
		staging = find_idle(&count);
	}
	staging = staging ?: new_staging();
	if (!staging)
		return cudaErrorMemoryAllocation;
	staging->stream_id = 0;
	staging->is_taken = true;
	*result = staging;
	return cudaSuccess;
}

static cudaError_t queue_staged(const struct tycho_copy *copy,
				struct staging *staging, cudaStream_t stream)
{
	struct transfer *t = new_transfer(copy);

	if (!t)
		return cudaErrorMemoryAllocation;
	command_put(staging->use);
	staging->use = command_get(&t->command);
	return stream_add_copy(stream, &t->command, copy->engine);
}

/* The largest box from an offset on that a staging buffer holds. */
static struct tycho_copy piece_at(const struct tycho_copy *copy, uint64_t done)
{
	uint64_t slice_bytes = copy->row_bytes * copy->rows;
	uint64_t x = done % copy->row_bytes, z = done / slice_bytes;
	uint64_t y = done % slice_bytes / copy->row_bytes;
	struct tycho_copy piece = *copy;

	piece.to.address += box_offset(&copy->to, y, z) + x;
	piece.from.address += box_offset(&copy->from, y, z) + x;
	piece.row_bytes = MIN(copy->row_bytes - x, STAGING_BYTES);
	piece.rows = MIN(copy->rows - y, STAGING_BYTES / copy->row_bytes ?: 1);
	piece.slices = MIN(copy->slices - z, STAGING_BYTES / slice_bytes ?: 1);
	return piece;
}

static cudaError_t upload_small(struct tycho_copy copy, cudaStream_t stream)
{
	struct transfer *t = new_transfer(&copy);

	if (!t || pool_take(box_bytes(&copy), MEMORY_HOST, &t->staged)) {
		free(t);
		return cudaErrorMemoryAllocation;
	}
	box_split(&t->staged, &copy, &t->copy);
	transfer_by_cpu(&copy);
	return stream_add_copy(stream, &t->command, copy.engine);
}

cudaError_t transfer_upload(const struct tycho_copy *copy, cudaStream_t stream)
{
	cudaError_t error = cudaSuccess;

	if (box_bytes(copy) <= SMALL_BYTES)
		return upload_small(*copy, stream);
	for (uint64_t done = 0; done < box_bytes(copy) && !error;) {
		struct tycho_copy by_cpu = piece_at(copy, done), by_engine;
		struct staging *staging;

		error = take_staging(stream, &staging);
		if (error)
			break;
		box_split(&staging->memory, &by_cpu, &by_engine);
		transfer_by_cpu(&by_cpu);
		error = queue_staged(&by_engine, staging, stream);
		staging->is_taken = false;
		done += box_bytes(&by_cpu);
	}
	return error;
}

struct download {
	struct staging *staging;
	struct tycho_copy by_cpu;
};

static cudaError_t start_download(struct download *d, struct tycho_copy piece,
				  cudaStream_t stream)
{
	cudaError_t error = take_staging(stream, &d->staging);

	if (error)
		return error;
	box_split(&d->staging->memory, &piece, &d->by_cpu);
	return queue_staged(&piece, d->staging, stream);
}

/* After an error it only gives the buffer back. */
static cudaError_t finish_download(struct download *d, cudaError_t error)
{
	if (!d->staging)
		return error;
	error = error ?: stream_wait_for(d->staging->use);
	if (!error)
		transfer_by_cpu(&d->by_cpu);
	d->staging->is_taken = false;
	return error;
}

/* The engine brings each piece while the CPU copies out the one before. */
cudaError_t transfer_download(const struct tycho_copy *copy,
			      cudaStream_t stream)
{
	cudaError_t error = cudaSuccess;
	struct download before = { 0 };

	for (uint64_t done = 0; done < box_bytes(copy) && !error;) {
		struct tycho_copy piece = piece_at(copy, done);
		struct download next = { 0 };

		error = finish_download(&before,
					start_download(&next, piece, stream));
		before = next;
		done += box_bytes(&piece);
	}
	return finish_download(&before, error);
}

static void perform(struct command *command, int failure)
{
	if (!failure)
		box_move(&((struct transfer *)command)->copy);
}

cudaError_t transfer_defer_to_cpu(const struct tycho_copy *copy,
				  cudaStream_t stream)
{
	static const struct command_type type = { .perform = perform };
	struct transfer *t = command_new(&context->queues, &type, sizeof(*t));

	if (!t)
		return cudaErrorMemoryAllocation;
	t->copy = *copy;
	return stream_add(stream, &t->command);
}

/* A stream's deferred copies follow one another, so one buffer serves them all. */
static struct staging *staging_for_deferred(cudaStream_t stream)
{
	struct staging *staging;
	unsigned int count;

	SLIST_FOREACH(staging, &context->staging, link)
	if (staging->stream_id == stream->id)
		return staging;
	return find_idle(&count) ?: new_staging();
}

cudaError_t transfer_defer(const struct tycho_copy *copy, bool uploads,
			   cudaStream_t stream)
{
	struct staging *staging = staging_for_deferred(stream);
	cudaError_t error = cudaSuccess;

	if (!staging)
		return cudaErrorMemoryAllocation;
	for (uint64_t done = 0; done < box_bytes(copy) && !error;) {
		struct tycho_copy first = piece_at(copy, done), second;

		box_split(&staging->memory, &first, &second);
		if (uploads)
			error = transfer_defer_to_cpu(&first, stream) ?:
					transfer_queue(&second, stream);
		else
			error = transfer_queue(&first, stream) ?:
					transfer_defer_to_cpu(&second, stream);
		done += box_bytes(&first);
	}
	command_put(staging->use);
	staging->use = command_get(stream->last);
	staging->stream_id = stream->id;
	return error;
}

void transfers_clear(void)
{
	struct staging *staging;

	while ((staging = SLIST_FIRST(&context->staging))) {
		SLIST_REMOVE_HEAD(&context->staging, link);
		command_put(staging->use);
		pool_free(&staging->memory);
		free(staging);
	}
}
