// SPDX-License-Identifier: MIT
/*
 * An engine reaches only pinned memory. A small copy of the program's memory passes
 * through a staging buffer; for a large one, that memory is pinned while the command
 * lasts. A mapped file cannot be, and is staged whole. Past the limit of pinned memory
 * the CPU copies through the BAR.
 */
#include "runtime/opencl/transfer.h"

#include <string.h>
#include <sys/param.h>

#include "runtime/common/box.h"

#define MAX_STAGED_BYTES (64 << 10)

/* A chip with two engines can copy in both directions at once. */
enum {
	UPLOAD_ENGINE,
	DOWNLOAD_ENGINE
};

struct transfer {
	struct work work;
	/* Either may have no rows. */
	struct tycho_copy by_engine, by_cpu;
	struct allocation staged;
	struct gpu_buffer *pinned;
};

struct fill {
	struct work work;
	struct tycho_copy box;
	size_t word_count;
	uint64_t words[DEVICE_ALIGN_BYTES / sizeof(uint64_t)];
};

static void copy_by_cpu(struct work *work)
{
	box_move(&((struct transfer *)work)->by_cpu);
}

static int submit_copy(struct work *work, struct gpu_queue *queue,
		       uint32_t launch_flags)
{
	return gpu_queue_copy_box(queue, &((struct transfer *)work)->by_engine);
}

static void release(struct work *work)
{
	struct transfer *t = (struct transfer *)work;

	if (t->staged.slab)
		pool_free(&t->staged);
	gpu_buffer_destroy(t->pinned);
}

static const struct work_type device_copy = { .submit = submit_copy };
static const struct work_type upload = { copy_by_cpu, submit_copy, NULL,
					 release };
static const struct work_type download = { NULL, submit_copy, copy_by_cpu,
					   release, .writes_host = true };
static const struct work_type cpu_copy = { copy_by_cpu, .runs_on_cpu = true };

struct tycho_copy transfer_box(const struct box_end *to,
			       const struct box_end *from,
			       const size_t region[3])
{
	return (struct tycho_copy){ to->at, from->at, region[0], region[1],
				    region[2] };
}

/* From a box's first byte to its last. */
static uint64_t extent_bytes(const struct tycho_copy *box,
			     const struct tycho_copy_end *end)
{
	return box_offset(end, box->rows - 1, box->slices - 1) + box->row_bytes;
}

/* The rows of each end are in rising order, so one pass over both will do. */
static bool overlaps(const struct tycho_copy *box)
{
	uint64_t rows = (uint64_t)box->rows * box->slices, a = 0, b = 0;

	if (box->to.address >=
		    box->from.address + extent_bytes(box, &box->from) ||
	    box->from.address >= box->to.address + extent_bytes(box, &box->to))
		return false;
	while (a < rows && b < rows) {
		uint64_t to =
			box->to.address +
			box_offset(&box->to, a % box->rows, a / box->rows);
		uint64_t from =
			box->from.address +
			box_offset(&box->from, b % box->rows, b / box->rows);

		if (to + box->row_bytes <= from)
			a++;
		else if (from + box->row_bytes <= to)
			b++;
		else
			return true;
	}
	return false;
}

/* What the CPU's address of a byte is more than the GPU's. */
static uint64_t cpu_offset(const struct allocation *allocation)
{
	return (uintptr_t)allocation->cpu - allocation->address;
}

static bool stage(struct transfer *t, bool uploads)
{
	if (pool_take(box_bytes(&t->by_engine), MEMORY_SYSTEM, &t->staged))
		return false;
	if (uploads) {
		t->by_cpu = t->by_engine;
		box_split(&t->staged, &t->by_cpu, &t->by_engine);
		t->by_cpu.to.address += cpu_offset(&t->staged);
	} else {
		box_split(&t->staged, &t->by_engine, &t->by_cpu);
		t->by_cpu.from.address += cpu_offset(&t->staged);
	}
	return true;
}

static bool pin(struct transfer *t, struct tycho_copy_end *host, bool uploads)
{
	const struct gpu_buffer_options options = {
		uploads ? GPU_BUFFER_READ_ONLY : 0
	};
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): it was a pointer. */
	void *start = (void *)host->address;

	if (gpu_buffer_wrap(runtime.device, start,
			    extent_bytes(&t->by_engine, host), &options,
			    &t->pinned))
		return false;
	host->address = gpu_buffer_address(t->pinned);
	return true;
}

static void route(struct transfer *t, cl_mem memory, bool uploads)
{
	struct tycho_copy *box = &t->by_engine;
	struct tycho_copy_end *host = uploads ? &box->from : &box->to;
	struct tycho_copy_end *device = uploads ? &box->to : &box->from;
	cl_mem pinned =
		memory_find_pinned(host->address, extent_bytes(box, host));

	box->engine = uploads ? UPLOAD_ENGINE : DOWNLOAD_ENGINE;
	t->work.type = uploads ? &upload : &download;
	t->work.host_start = host->address;
	t->work.host_end = host->address + extent_bytes(box, host);
	if (pinned) {
		work_use(&t->work, pinned);
		host->address -= cpu_offset(&pinned->storage);
		return;
	}
	if ((box_bytes(box) > MAX_STAGED_BYTES && pin(t, host, uploads)) ||
	    stage(t, uploads))
		return;
	device->address += cpu_offset(&memory->storage);
	t->by_cpu = *box;
	t->work.type = &cpu_copy;
}

cl_int transfer_enqueue(const struct request *r, const struct box_end *to,
			const struct box_end *from, const size_t region[3])
{
	struct tycho_copy box = transfer_box(to, from, region);
	struct transfer *t;

	if (to->memory && from->memory && overlaps(&box))
		return CL_MEM_COPY_OVERLAP;
	t = work_new(r->queue, &device_copy, sizeof(*t), 3);
	if (!t)
		return CL_OUT_OF_HOST_MEMORY;
	t->by_engine = box;
	work_use(&t->work, to->memory);
	work_use(&t->work, from->memory);
	if (!to->memory || !from->memory)
		route(t, to->memory ?: from->memory, to->memory);
	return request_enqueue(r, &t->work);
}

/* An engine's pattern has 8 bytes. A longer one is written once, and then doubled. */
static int fill_long_pattern(const struct fill *f, struct gpu_queue *queue)
{
	const struct tycho_copy *box = &f->box;
	struct tycho_copy rest = { box->to,
				   { box->to.address },
				   box->row_bytes };
	uint64_t start = box->to.address, done = 0;
	int error = 0;

	for (size_t n = 0; n < f->word_count; n++, done += sizeof(*f->words))
		error = error ?:
				gpu_queue_fill(queue, start + done, f->words[n],
					       sizeof(*f->words));
	for (; done < box->row_bytes; done *= 2)
		error = error ?:
				gpu_queue_copy(queue, start + done, start,
					       MIN(done,
						   box->row_bytes - done));
	/* With no pitches, every row comes from the first. */
	rest.to.address = start + box->to.row_pitch;
	rest.rows = box->rows - 1;
	if (rest.rows)
		error = error ?: gpu_queue_copy_box(queue, &rest);
	rest.to.address = start + box->to.slice_pitch;
	rest.rows = box->rows;
	rest.slices = box->slices - 1;
	if (rest.slices)
		error = error ?: gpu_queue_copy_box(queue, &rest);
	return error;
}

static int submit_fill(struct work *work, struct gpu_queue *queue,
		       uint32_t launch_flags)
{
	const struct fill *f = (struct fill *)work;

	return f->word_count > 1 ? fill_long_pattern(f, queue) :
				   gpu_queue_copy_box(queue, &f->box);
}

cl_int transfer_enqueue_fill(const struct request *r, const struct box_end *to,
			     const size_t region[3], const void *pattern,
			     size_t pattern_bytes)
{
	static const struct work_type type = { .submit = submit_fill };
	struct fill *f = work_new(r->queue, &type, sizeof(*f), 1);

	if (!f)
		return CL_OUT_OF_HOST_MEMORY;
	work_use(&f->work, to->memory);
	for (size_t at = 0; at < DEVICE_ALIGN_BYTES; at += pattern_bytes)
		memcpy((char *)f->words + at, pattern, pattern_bytes);
	f->word_count = howmany(pattern_bytes, sizeof(*f->words));
	f->box = transfer_box(to, &(struct box_end){ 0 }, region);
	f->box.pattern = f->words[0];
	f->box.fills = 1;
	return request_enqueue(r, &f->work);
}
