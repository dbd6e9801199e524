/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Tracepoints. A queue is named by its fences' context, a job by that and its
 * number, and an address space by its serial number.
 */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM tycho

#if !defined(TYCHO_TRACE_H) || defined(TRACE_HEADER_MULTI_READ)
#define TYCHO_TRACE_H

#include <linux/dma-fence.h>
#include <linux/tracepoint.h>

#include "tycho_device.h"

/* clang-format off */

DECLARE_EVENT_CLASS(tycho_job,
		    TP_PROTO(const struct dma_fence *fence),
		    TP_ARGS(fence),
		    TP_STRUCT__entry(__field(u64, queue)
				     __field(u64, job)
				     __field(int, error)),
		    TP_fast_assign(__entry->queue = fence->context;
				   __entry->job = fence->seqno;
				   __entry->error = fence->error;),
		    TP_printk("queue=%llu job=%llu error=%d", __entry->queue,
			      __entry->job, __entry->error));

/* The submit ioctl has accepted a job. */
DEFINE_EVENT(tycho_job, tycho_job_submit,
	     TP_PROTO(const struct dma_fence *fence), TP_ARGS(fence));

/* Its dependencies are met, and it goes into the ring. */
DEFINE_EVENT(tycho_job, tycho_job_run,
	     TP_PROTO(const struct dma_fence *fence), TP_ARGS(fence));

/* It is in the ring, with its packets at that address. The slot may be -1. */
TRACE_EVENT(tycho_job_post,
	    TP_PROTO(const struct dma_fence *fence, int slot,
		     const struct tycho_ring_entry *job_entry),
	    TP_ARGS(fence, slot, job_entry),
	    TP_STRUCT__entry(__field(u64, queue)
			     __field(u64, job)
			     __field(u64, address)
			     __field(u32, size)
			     __field(int, slot)),
	    TP_fast_assign(__entry->queue = fence->context;
			   __entry->job = fence->seqno;
			   __entry->address = job_entry->address;
			   __entry->size = job_entry->bytes;
			   __entry->slot = slot;),
	    TP_printk("queue=%llu job=%llu slot=%d address=%#llx size=%u",
		      __entry->queue, __entry->job, __entry->slot,
		      __entry->address, __entry->size));

/* Its fence is about to signal. */
DEFINE_EVENT(tycho_job, tycho_job_done,
	     TP_PROTO(const struct dma_fence *fence), TP_ARGS(fence));

DECLARE_EVENT_CLASS(tycho_mailbox,
		    TP_PROTO(const struct tycho_mailbox *mailbox),
		    TP_ARGS(mailbox),
		    TP_STRUCT__entry(__field(u64, posted)
				     __field(u64, done)),
		    TP_fast_assign(__entry->posted = mailbox->posted;
				   __entry->done = mailbox->done;),
		    TP_printk("commands_posted=%llu commands_done=%llu",
			      __entry->posted, __entry->done));

DEFINE_EVENT(tycho_mailbox, tycho_doorbell,
	     TP_PROTO(const struct tycho_mailbox *mailbox), TP_ARGS(mailbox));

DEFINE_EVENT(tycho_mailbox, tycho_interrupt,
	     TP_PROTO(const struct tycho_mailbox *mailbox), TP_ARGS(mailbox));

DECLARE_EVENT_CLASS(tycho_slot,
		    TP_PROTO(u64 queue, u32 slot),
		    TP_ARGS(queue, slot),
		    TP_STRUCT__entry(__field(u64, queue)
				     __field(u32, slot)),
		    TP_fast_assign(__entry->queue = queue;
				   __entry->slot = slot;),
		    TP_printk("queue=%llu slot=%u", __entry->queue,
			      __entry->slot));

/* The firmware is asked to put a queue in a slot. */
DEFINE_EVENT(tycho_slot, tycho_slot_bind,
	     TP_PROTO(u64 queue, u32 slot), TP_ARGS(queue, slot));

/* It is asked to take the queue out. */
DEFINE_EVENT(tycho_slot, tycho_slot_evict,
	     TP_PROTO(u64 queue, u32 slot), TP_ARGS(queue, slot));

/* It has done so. */
DEFINE_EVENT(tycho_slot, tycho_slot_free,
	     TP_PROTO(u64 queue, u32 slot), TP_ARGS(queue, slot));

/* The policy has decided which queues should run, the most urgent first. */
TRACE_EVENT(tycho_plan,
	    TP_PROTO(const char *policy, u32 slice_ns, const u64 *queues,
		     unsigned int count),
	    TP_ARGS(policy, slice_ns, queues, count),
	    TP_STRUCT__entry(__string(policy, policy)
			     __field(u32, slice_ns)
			     __dynamic_array(u64, queues, count)),
	    TP_fast_assign(__assign_str(policy);
			   __entry->slice_ns = slice_ns;
			   memcpy(__get_dynamic_array(queues), queues,
				  count * sizeof(*queues));),
	    TP_printk("policy=%s slice_ns=%u queues=%s", __get_str(policy),
		      __entry->slice_ns,
		      __print_array(__get_dynamic_array(queues),
				    __get_dynamic_array_len(queues) / sizeof(u64),
				    sizeof(u64))));

TRACE_EVENT(tycho_run_list,
	    TP_PROTO(const struct tycho_run_list *list),
	    TP_ARGS(list),
	    TP_STRUCT__entry(__field(u32, id)
			     __field(u32, slice_ns)
			     __dynamic_array(u8, slots, list->count)),
	    TP_fast_assign(__entry->id = list->id;
			   __entry->slice_ns = list->slice_ns;
			   memcpy(__get_dynamic_array(slots), list->slots,
				  list->count);),
	    TP_printk("id=%u slice_ns=%u slots=%s", __entry->id,
		      __entry->slice_ns,
		      __print_array(__get_dynamic_array(slots),
				    __get_dynamic_array_len(slots), 1)));

TRACE_EVENT(tycho_queue_fail,
	    TP_PROTO(u64 queue, int error),
	    TP_ARGS(queue, error),
	    TP_STRUCT__entry(__field(u64, queue)
			     __field(int, error)),
	    TP_fast_assign(__entry->queue = queue;
			   __entry->error = error;),
	    TP_printk("queue=%llu error=%d", __entry->queue, __entry->error));

TRACE_EVENT(tycho_reset,
	    TP_PROTO(const char *symptom),
	    TP_ARGS(symptom),
	    TP_STRUCT__entry(__string(symptom, symptom)),
	    TP_fast_assign(__assign_str(symptom);),
	    TP_printk("the firmware %s", __get_str(symptom)));

DECLARE_EVENT_CLASS(tycho_range,
		    TP_PROTO(u64 vm, u64 address, u64 size),
		    TP_ARGS(vm, address, size),
		    TP_STRUCT__entry(__field(u64, vm)
				     __field(u64, address)
				     __field(u64, size)),
		    TP_fast_assign(__entry->vm = vm;
				   __entry->address = address;
				   __entry->size = size;),
		    TP_printk("vm=%llu address=%#llx size=%#llx", __entry->vm,
			      __entry->address, __entry->size));

/* A range's entries are being written. */
DEFINE_EVENT(tycho_range, tycho_vm_map,
	     TP_PROTO(u64 vm, u64 address, u64 size),
	     TP_ARGS(vm, address, size));

/* They are being cleared. */
DEFINE_EVENT(tycho_range, tycho_vm_unmap,
	     TP_PROTO(u64 vm, u64 address, u64 size),
	     TP_ARGS(vm, address, size));

/* The device has forgotten an address space's old entries. */
TRACE_EVENT(tycho_vm_invalidated,
	    TP_PROTO(u64 vm),
	    TP_ARGS(vm),
	    TP_STRUCT__entry(__field(u64, vm)),
	    TP_fast_assign(__entry->vm = vm;),
	    TP_printk("vm=%llu", __entry->vm));

/* A client's buffer has moved onto the card, or off it, in so much CPU time. */
TRACE_EVENT(tycho_move,
	    TP_PROTO(u64 client, u64 size, bool to_device, bool evicted, u64 ns),
	    TP_ARGS(client, size, to_device, evicted, ns),
	    TP_STRUCT__entry(__field(u64, client)
			     __field(u64, size)
			     __field(u64, ns)
			     __field(bool, to_device)
			     __field(bool, evicted)),
	    TP_fast_assign(__entry->client = client;
			   __entry->size = size;
			   __entry->ns = ns;
			   __entry->to_device = to_device;
			   __entry->evicted = evicted;),
	    TP_printk("client=%llu size=%llu to=%s evicted=%d ns=%llu",
		      __entry->client, __entry->size,
		      __entry->to_device ? "device" : "system",
		      __entry->evicted, __entry->ns));

DECLARE_EVENT_CLASS(tycho_fault,
		    TP_PROTO(u64 client, u64 address),
		    TP_ARGS(client, address),
		    TP_STRUCT__entry(__field(u64, client)
				     __field(u64, address)),
		    TP_fast_assign(__entry->client = client;
				   __entry->address = address;),
		    TP_printk("client=%llu address=%#llx", __entry->client,
			      __entry->address));

/* A kernel or copy waits for the page at this GPU address. */
DEFINE_EVENT(tycho_fault, tycho_gpu_fault,
	     TP_PROTO(u64 client, u64 address), TP_ARGS(client, address));

/* The CPU has touched managed memory that is on the card, at this address. */
DEFINE_EVENT(tycho_fault, tycho_cpu_fault,
	     TP_PROTO(u64 client, u64 address), TP_ARGS(client, address));

/* A process asks for a framebuffer on the primary plane, or with 0 for none. */
TRACE_EVENT(tycho_commit,
	    TP_PROTO(u32 fb),
	    TP_ARGS(fb),
	    TP_STRUCT__entry(__field(u32, fb)),
	    TP_fast_assign(__entry->fb = fb;),
	    TP_printk("fb=%u", __entry->fb));

/* That has been latched. The blank's number and CPU time are those of DRM's event. */
TRACE_EVENT(tycho_flip,
	    TP_PROTO(u32 fb, u64 vblank, ktime_t time, bool modeset),
	    TP_ARGS(fb, vblank, time, modeset),
	    TP_STRUCT__entry(__field(u64, vblank)
			     __field(s64, ns)
			     __field(u32, fb)
			     __field(bool, modeset)),
	    TP_fast_assign(__entry->vblank = vblank;
			   __entry->ns = ktime_to_ns(time);
			   __entry->fb = fb;
			   __entry->modeset = modeset;),
	    TP_printk("fb=%u vblank=%llu ns=%lld modeset=%d", __entry->fb,
		      __entry->vblank, __entry->ns, __entry->modeset));

/* clang-format on */

#endif

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH .
#define TRACE_INCLUDE_FILE tycho_trace
#include <trace/define_trace.h>
