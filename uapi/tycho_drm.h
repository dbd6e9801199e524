/* SPDX-License-Identifier: MIT */
#ifndef TYCHO_DRM_H
#define TYCHO_DRM_H

#include "drm.h"
#include "tycho_reports.h"

#if defined(__cplusplus)
extern "C" {
#endif

/**
 * DOC: Extending the interface
 *
 * Ioctls, flags and query types are only ever added. A structure grows only at
 * its end, by fields for which zero means the old behaviour. Padding and
 * unknown flags must be zero, or the call fails with ``EINVAL``. Arrays carry
 * their stride: a short element is extended with zeros, and a long one must end
 * in zeros, or the call fails with ``E2BIG``.
 *
 * An unknown handle or ID gives ``ENOENT``, a bad pointer ``EFAULT``, and a
 * device that is gone ``ENODEV``.
 */

/* An array with more elements, or longer ones, fails with E2BIG. */
#define DRM_TYCHO_MAX_ARRAY_COUNT 65536
#define DRM_TYCHO_MAX_ARRAY_STRIDE 4096

#define DRM_TYCHO_QUERY 0x00
#define DRM_TYCHO_BO_CREATE 0x01
#define DRM_TYCHO_BO_MMAP_OFFSET 0x02
#define DRM_TYCHO_VM_CREATE 0x03
#define DRM_TYCHO_VM_DESTROY 0x04
#define DRM_TYCHO_VM_BIND 0x05
#define DRM_TYCHO_QUEUE_CREATE 0x06
#define DRM_TYCHO_QUEUE_DESTROY 0x07
#define DRM_TYCHO_QUEUE_SUBMIT 0x08
#define DRM_TYCHO_QUEUE_QUERY 0x09
#define DRM_TYCHO_WAIT_VALUE 0x0a
#define DRM_TYCHO_SET_WEIGHT 0x0b
#define DRM_TYCHO_BO_USERPTR 0x0c
#define DRM_TYCHO_BO_ADVISE 0x0d
#define DRM_TYCHO_QUEUE_SET_SMS 0x0e
#define DRM_TYCHO_QUEUE_SET_PARAMS 0x0f
#define DRM_TYCHO_CAPTURE 0x10

#define DRM_IOCTL_TYCHO(number, type) \
	DRM_IOWR(DRM_COMMAND_BASE + DRM_TYCHO_##number, struct drm_tycho_##type)

#define DRM_IOCTL_TYCHO_QUERY DRM_IOCTL_TYCHO(QUERY, query)
#define DRM_IOCTL_TYCHO_BO_CREATE DRM_IOCTL_TYCHO(BO_CREATE, bo_create)
#define DRM_IOCTL_TYCHO_BO_MMAP_OFFSET \
	DRM_IOCTL_TYCHO(BO_MMAP_OFFSET, bo_mmap_offset)
#define DRM_IOCTL_TYCHO_VM_CREATE DRM_IOCTL_TYCHO(VM_CREATE, vm_create)
#define DRM_IOCTL_TYCHO_VM_DESTROY DRM_IOCTL_TYCHO(VM_DESTROY, vm_destroy)
#define DRM_IOCTL_TYCHO_VM_BIND DRM_IOCTL_TYCHO(VM_BIND, vm_bind)
#define DRM_IOCTL_TYCHO_QUEUE_CREATE DRM_IOCTL_TYCHO(QUEUE_CREATE, queue_create)
#define DRM_IOCTL_TYCHO_QUEUE_DESTROY \
	DRM_IOCTL_TYCHO(QUEUE_DESTROY, queue_destroy)
#define DRM_IOCTL_TYCHO_QUEUE_SUBMIT DRM_IOCTL_TYCHO(QUEUE_SUBMIT, queue_submit)
#define DRM_IOCTL_TYCHO_QUEUE_QUERY DRM_IOCTL_TYCHO(QUEUE_QUERY, queue_query)
#define DRM_IOCTL_TYCHO_WAIT_VALUE DRM_IOCTL_TYCHO(WAIT_VALUE, wait_value)
#define DRM_IOCTL_TYCHO_SET_WEIGHT DRM_IOCTL_TYCHO(SET_WEIGHT, set_weight)
#define DRM_IOCTL_TYCHO_BO_USERPTR DRM_IOCTL_TYCHO(BO_USERPTR, bo_userptr)
#define DRM_IOCTL_TYCHO_BO_ADVISE DRM_IOCTL_TYCHO(BO_ADVISE, bo_advise)
#define DRM_IOCTL_TYCHO_QUEUE_SET_SMS \
	DRM_IOCTL_TYCHO(QUEUE_SET_SMS, queue_set_sms)
#define DRM_IOCTL_TYCHO_QUEUE_SET_PARAMS \
	DRM_IOCTL_TYCHO(QUEUE_SET_PARAMS, queue_set_params)
#define DRM_IOCTL_TYCHO_CAPTURE DRM_IOCTL_TYCHO(CAPTURE, capture)

/**
 * struct drm_tycho_array - an array in user memory
 * @pointer: its address
 * @count: its elements
 * @stride: the size of one
 */
struct drm_tycho_array {
	__u64 pointer;
	__u32 count;
	__u32 stride;
};

/**
 * enum drm_tycho_query_type - what can be asked of the device
 * @DRM_TYCHO_QUERY_LIMITS: a &struct tycho_limits
 * @DRM_TYCHO_QUERY_DRIVER: a &struct drm_tycho_driver_info
 * @DRM_TYCHO_QUERY_MODES: a &struct tycho_modes, whose counts are of all
 *	clients' work since the driver was bound, across resets
 * @DRM_TYCHO_QUERY_STATUS: a &struct drm_tycho_status
 * @DRM_TYCHO_QUERY_MEMORY: a &struct drm_tycho_memory_info
 */
enum drm_tycho_query_type {
	DRM_TYCHO_QUERY_LIMITS,
	DRM_TYCHO_QUERY_DRIVER,
	DRM_TYCHO_QUERY_MODES,
	DRM_TYCHO_QUERY_STATUS,
	DRM_TYCHO_QUERY_MEMORY,
};

/**
 * struct drm_tycho_driver_info - versions, and the driver's own limits
 * @va_start: the lowest address that user space may map
 * @va_end: the address after the highest
 * @firmware_version: major << 16 | minor << 8 | patch
 * @interface_version: of the interface between driver, firmware and hardware
 * @job_timeout_ms: an ordinary job's default and greatest timeout, in device time
 * @priorities: bit n is set if the caller may use priority n
 * @max_queues: the most queues that this file may have; then ``ENOSPC``
 * @max_address_spaces: likewise
 * @max_jobs: likewise, of jobs and queued binds that have not ended
 * @slots: how many queues, of all files, the device can have in hand at once
 * @max_pinned_bytes: the most memory that this file's buffers, save areas, page
 *	tables, mappings and binds may take; then ``ENOMEM``. A buffer made with
 *	%DRM_TYCHO_BO_DEVICE counts only while it is off the card.
 */
struct drm_tycho_driver_info {
	__u64 va_start;
	__u64 va_end;
	__u32 firmware_version;
	__u32 interface_version;
	__u32 job_timeout_ms;
	__u32 priorities;
	__u32 max_queues;
	__u32 max_address_spaces;
	__u32 max_jobs;
	__u32 slots;
	__u64 max_pinned_bytes;
};

/**
 * struct drm_tycho_paging - how a file's buffers have moved, since it was opened
 * @moves_to_device: the moves onto the card
 * @bytes_to_device: their bytes
 * @moves_to_system: the moves off it
 * @bytes_to_system: their bytes
 * @evictions: those of the latter that made room for something else
 * @move_ns: the CPU time that moves both ways have taken
 * @gpu_faults: how often a kernel or copy has stopped for absent pages
 * @cpu_faults: how often the CPU's access has taken a managed buffer off the card
 */
struct drm_tycho_paging {
	__u64 moves_to_device;
	__u64 bytes_to_device;
	__u64 moves_to_system;
	__u64 bytes_to_system;
	__u64 evictions;
	__u64 move_ns;
	__u64 gpu_faults;
	__u64 cpu_faults;
};

/**
 * struct drm_tycho_memory_info - device memory, and this file's use of it
 * @card: the hardware's figures
 * @buffer_bytes: the part that buffers and save areas can have; the rest is for
 *	page tables and rings
 * @free_bytes: what no file has of that now
 * @resident_bytes: what this file has
 * @max_device_bytes: the most that its %DRM_TYCHO_BO_DEVICE buffers may come to
 * @device_bytes: what they do come to, wherever they are
 * @paging: its moves and faults
 */
struct drm_tycho_memory_info {
	struct tycho_memory_limits card;
	__u64 buffer_bytes;
	__u64 free_bytes;
	__u64 resident_bytes;
	__u64 max_device_bytes;
	__u64 device_bytes;
	struct drm_tycho_paging paging;
};

/**
 * enum drm_tycho_slot_state - what a slot is doing
 * @DRM_TYCHO_SLOT_FREE: it has no queue
 * @DRM_TYCHO_SLOT_IDLE: its queue has no work
 * @DRM_TYCHO_SLOT_WAITING: its queue waits for the chip, a value or a page
 * @DRM_TYCHO_SLOT_RUNNING: its queue's work is being executed
 */
enum drm_tycho_slot_state {
	DRM_TYCHO_SLOT_FREE,
	DRM_TYCHO_SLOT_IDLE,
	DRM_TYCHO_SLOT_WAITING,
	DRM_TYCHO_SLOT_RUNNING,
};

/**
 * struct drm_tycho_slot_info - a slot, and its queue; all zeros if it is free
 * @client_id: the ``drm-client-id`` of the queue's file
 * @state: an &enum drm_tycho_slot_state
 * @priority: the queue's &enum drm_tycho_priority
 * @mode: the &enum tycho_mode of its latest work
 * @jobs: those in its ring
 */
struct drm_tycho_slot_info {
	__u64 client_id;
	__u32 state;
	__u32 priority;
	__u32 mode;
	__u32 jobs;
};

/**
 * struct drm_tycho_status - the device now, and counts since the driver took it
 * @policy: the scheduling policy's name, ended by a NUL
 * @device_ns: the device time that all queues have used
 * @switches: how often a queue has got the GPU
 * @preemptions: how often one has been stopped and saved
 * @busy_queues: the queues that have work, with or without a slot
 * @resets: how often the device has had to be reset
 * @ecc_corrected: one-bit errors, since the device was powered on
 * @ecc_uncorrected: two-bit errors; likewise
 * @slots: the slots
 *
 * Without ``CAP_PERFMON``, "all queues" are those of the caller's user, and
 * other users' slots look free.
 */
struct drm_tycho_status {
	char policy[16];
	__u64 device_ns;
	__u64 switches;
	__u64 preemptions;
	__u32 busy_queues;
	__u32 resets;
	__u32 ecc_corrected;
	__u32 ecc_uncorrected;
	struct drm_tycho_slot_info slots[32];
};

/**
 * struct drm_tycho_query - ask about the device
 * @type: an &enum drm_tycho_query_type
 * @size: in, the room at @pointer, of which any surplus is zeroed; out, the
 *	size of the driver's structure
 * @pointer: where the answer goes, or zero to learn only the size
 */
struct drm_tycho_query {
	__u32 type;
	__u32 size;
	__u64 pointer;
};

/*
 * It counts against the file's share of device memory instead of its pinned
 * bytes, and gets its memory at once.
 */
#define DRM_TYCHO_BO_DEVICE (1 << 0)
/* It prefers system memory, which the GPU reaches over the link. */
#define DRM_TYCHO_BO_SYSTEM (1 << 1)
/*
 * It moves, whole, to the CPU or the GPU when that touches it. Only the kernels and
 * copies of long-running queues can wait for this; any other access by the GPU
 * may fail with TYCHO_FAULT_ABSENT. It cannot be exported.
 */
#define DRM_TYCHO_BO_MANAGED (1 << 2)

/**
 * struct drm_tycho_bo_create - make a buffer, full of zeros
 * @size: in, its bytes; out, those rounded up to whole pages
 * @flags: one ``DRM_TYCHO_BO_*`` bit, or none. Unless it says otherwise, the
 *	buffer prefers device memory, and is in system memory while that is full.
 *	Its contents, GPU addresses and CPU mappings follow it.
 * @exclusive_vm_id: if not zero, the only address space that may map it; such
 *	a buffer cannot be exported
 * @handle: out, its GEM handle
 * @pad: zero
 */
struct drm_tycho_bo_create {
	__u64 size;
	__u32 flags;
	__u32 exclusive_vm_id;
	__u32 handle;
	__u32 pad;
};

/* The memory need not be writable, and maps need DRM_TYCHO_MAP_READ_ONLY. */
#define DRM_TYCHO_USERPTR_READ_ONLY (1 << 0)

/**
 * struct drm_tycho_bo_userptr - make a buffer of the caller's own memory
 * @pointer: its CPU address, a multiple of the CPU's page size
 * @size: its bytes, likewise
 * @flags: %DRM_TYCHO_USERPTR_READ_ONLY or zero
 * @handle: out, its GEM handle
 *
 * The pages that are there now are pinned until the buffer is freed. It cannot
 * be exported or given to mmap(). ``EFAULT`` means that part of the range is not
 * mapped, lacks the permission, is a device's memory or another buffer's, or is
 * to be written and belongs to a file on disk.
 */
struct drm_tycho_bo_userptr {
	__u64 pointer;
	__u64 size;
	__u32 flags;
	__u32 handle;
};

/**
 * enum drm_tycho_advice - where a buffer should be
 * @DRM_TYCHO_ADVICE_MOVE_TO_DEVICE: move it now, if room can be made
 * @DRM_TYCHO_ADVICE_MOVE_TO_SYSTEM: move it now. If it prefers the card, it goes
 *	back when its address space next has work.
 * @DRM_TYCHO_ADVICE_PREFER_DEVICE: make the card its preferred place; the CPU
 *	reaches a managed buffer there without moving it
 * @DRM_TYCHO_ADVICE_PREFER_SYSTEM: likewise for system memory, and the GPU
 * @DRM_TYCHO_ADVICE_PREFER_NEITHER: let a managed buffer follow its use again
 * @DRM_TYCHO_ADVICE_KEEP_MAPPED: let the GPU reach a managed buffer wherever it
 *	is, without moving it
 * @DRM_TYCHO_ADVICE_DO_NOT_KEEP_MAPPED: undo that
 */
enum drm_tycho_advice {
	DRM_TYCHO_ADVICE_MOVE_TO_DEVICE,
	DRM_TYCHO_ADVICE_MOVE_TO_SYSTEM,
	DRM_TYCHO_ADVICE_PREFER_DEVICE,
	DRM_TYCHO_ADVICE_PREFER_SYSTEM,
	DRM_TYCHO_ADVICE_PREFER_NEITHER,
	DRM_TYCHO_ADVICE_KEEP_MAPPED,
	DRM_TYCHO_ADVICE_DO_NOT_KEEP_MAPPED,
};

/**
 * struct drm_tycho_bo_advise - move a buffer, or say where it belongs
 * @handle: a buffer that this file made with ``BO_CREATE``, or ``EINVAL``
 * @advice: an &enum drm_tycho_advice. A move fails with ``ENOMEM`` if there is
 *	no room, and with ``EIO`` if the buffer has been lost to an ECC error.
 */
struct drm_tycho_bo_advise {
	__u32 handle;
	__u32 advice;
};

/**
 * struct drm_tycho_bo_mmap_offset - find a buffer's offset for mmap()
 * @handle: the buffer
 * @pad: zero
 * @offset: out, the offset
 */
struct drm_tycho_bo_mmap_offset {
	__u32 handle;
	__u32 pad;
	__u64 offset;
};

/**
 * struct drm_tycho_vm_create - make an empty address space
 * @flags: zero
 * @id: out, its ID, never zero
 */
struct drm_tycho_vm_create {
	__u32 flags;
	__u32 id;
};

/**
 * struct drm_tycho_vm_destroy - unmap everything and give up an address space
 * @id: the address space; queues that still use it will fault
 * @pad: zero
 */
struct drm_tycho_vm_destroy {
	__u32 id;
	__u32 pad;
};

/**
 * enum drm_tycho_bind_type - a change to an address space
 * @DRM_TYCHO_BIND_MAP: map part of a buffer, replacing what was in the range
 * @DRM_TYCHO_BIND_UNMAP: unmap whatever is in the range
 */
enum drm_tycho_bind_type {
	DRM_TYCHO_BIND_MAP,
	DRM_TYCHO_BIND_UNMAP,
};

#define DRM_TYCHO_MAP_READ_ONLY (1 << 0)
#define DRM_TYCHO_MAP_EXECUTE (1 << 1)

/**
 * struct drm_tycho_bind_op - one change; offsets and sizes are whole 4 KiB pages
 * @type: an &enum drm_tycho_bind_type
 * @flags: ``DRM_TYCHO_MAP_*`` bits; zero for an unmap
 * @handle: the buffer; zero for an unmap
 * @pad: zero
 * @offset: where in the buffer the mapping starts; zero for an unmap
 * @address: the range's first GPU address
 * @size: its bytes
 */
struct drm_tycho_bind_op {
	__u32 type;
	__u32 flags;
	__u32 handle;
	__u32 pad;
	__u64 offset;
	__u64 address;
	__u64 size;
};

/*
 * Return at once, and apply the operations after the syncobjs and the address
 * space's earlier queued binds. Immediate binds do not wait for queued ones.
 */
#define DRM_TYCHO_BIND_QUEUED (1 << 0)

/**
 * struct drm_tycho_vm_bind - change an address space
 * @vm_id: the address space
 * @flags: %DRM_TYCHO_BIND_QUEUED, or zero for a change in effect on return
 * @ops: &struct drm_tycho_bind_op elements, applied in order; if one is wrong,
 *	none is applied. Killing the caller may leave only the first ones applied.
 * @syncs: &struct drm_tycho_sync elements, for a queued bind only. Its fence has
 *	``-ECANCELED`` if the address space is destroyed first.
 */
struct drm_tycho_vm_bind {
	__u32 vm_id;
	__u32 flags;
	struct drm_tycho_array ops;
	struct drm_tycho_array syncs;
};

/**
 * enum drm_tycho_priority - a higher queue takes the GPU from a lower one
 * @DRM_TYCHO_PRIORITY_LOW: for background work
 * @DRM_TYCHO_PRIORITY_NORMAL: the usual one
 * @DRM_TYCHO_PRIORITY_HIGH: needs ``CAP_SYS_NICE``, or ``EACCES``
 * @DRM_TYCHO_PRIORITY_REALTIME: likewise
 */
enum drm_tycho_priority {
	DRM_TYCHO_PRIORITY_LOW,
	DRM_TYCHO_PRIORITY_NORMAL,
	DRM_TYCHO_PRIORITY_HIGH,
	DRM_TYCHO_PRIORITY_REALTIME,
};

/* Jobs have no timeout and signal no syncobj: see DRM_TYCHO_WAIT_VALUE. */
#define DRM_TYCHO_QUEUE_LONG_RUNNING (1 << 0)
/*
 * Jobs may not launch, draw or clear. It needs no save area, and runs beside any
 * other client's work under every built-in policy.
 */
#define DRM_TYCHO_QUEUE_COPY (1 << 1)

#define DRM_TYCHO_NORMAL_DEADLINE_NS 100000000ULL
#define DRM_TYCHO_MAX_DEADLINE_NS 10000000000ULL

/**
 * struct drm_tycho_queue_create - make a queue, whose jobs run in order
 * @vm_id: its address space
 * @flags: ``DRM_TYCHO_QUEUE_LONG_RUNNING``, ``DRM_TYCHO_QUEUE_COPY``, both or zero
 * @priority: an &enum drm_tycho_priority
 * @timeout_ms: the most device time that a job's own share of the GPU may come to,
 *	up to the driver's limit; zero for that limit, and for a long-running queue
 * @id: out, its ID, never zero
 * @pad: zero
 * @deadline_ns: for the deadline policy, the CPU time in which a job should
 *	end, up to 10 s. Zero gives 1 s, 100 ms, 10 ms or 1 ms, by priority. Less
 *	than 100 ms needs ``CAP_SYS_NICE``.
 */
struct drm_tycho_queue_create {
	__u32 vm_id;
	__u32 flags;
	__u32 priority;
	__u32 timeout_ms;
	__u32 id;
	__u32 pad;
	__u64 deadline_ns;
};

/**
 * struct drm_tycho_queue_destroy - give up a queue, and cancel its jobs
 * @id: the queue
 * @pad: zero
 */
struct drm_tycho_queue_destroy {
	__u32 id;
	__u32 pad;
};

/**
 * struct drm_tycho_queue_set_sms - hold a queue to some of the SMs
 * @queue_id: the queue, which has all of them at first
 * @pad: zero
 * @sms: the SMs; none, or one that the chip lacks, gives ``EINVAL``
 *
 * Work that is running is saved and goes on there. On return none is elsewhere.
 */
struct drm_tycho_queue_set_sms {
	__u32 queue_id;
	__u32 pad;
	struct tycho_sm_mask sms;
};

#define DRM_TYCHO_MAX_LEVEL 99
#define DRM_TYCHO_MIN_BUDGET_NS 50000ULL
#define DRM_TYCHO_MAX_PERIOD_NS 1000000000ULL

/* All the file's queues that have this flag draw on one budget. */
#define DRM_TYCHO_PARAMS_SHARED_BUDGET (1 << 0)

/**
 * struct drm_tycho_queue_set_params - set all that a policy knows a queue by
 * @queue_id: the queue, which may be running
 * @flags: %DRM_TYCHO_PARAMS_SHARED_BUDGET or zero
 * @priority: an &enum drm_tycho_priority
 * @level: up to 99; within a priority, a greater one is more urgent
 * @deadline_ns: as in &struct drm_tycho_queue_create, but zero gives the period
 *	if there is one
 * @period_ns: the CPU time between its jobs, up to 1 s; or zero
 * @budget_ns: the most device time that it gets in each period, from 50 us to
 *	all of that; or zero for no limit. Periods count from its next job, and what
 *	it overruns in one comes out of the next.
 *
 * Anything above level 0 of the normal priority, a deadline below 100 ms and any
 * period need ``CAP_SYS_NICE``, or give ``EACCES``.
 */
struct drm_tycho_queue_set_params {
	__u32 queue_id;
	__u32 flags;
	__u32 priority;
	__u32 level;
	__u64 deadline_ns;
	__u64 period_ns;
	__u64 budget_ns;
};

/* Signal the syncobj when the job ends, instead of waiting for it first. */
#define DRM_TYCHO_SYNC_SIGNAL (1 << 0)

/**
 * struct drm_tycho_sync - a syncobj that a job or bind waits for or signals
 * @handle: the syncobj
 * @flags: %DRM_TYCHO_SYNC_SIGNAL or zero
 * @point: the point on its timeline, or zero for a binary syncobj
 */
struct drm_tycho_sync {
	__u32 handle;
	__u32 flags;
	__u64 point;
};

/**
 * struct drm_tycho_queue_submit - queue a job; ``ECANCELED`` if the queue failed
 * @queue_id: the queue
 * @flags: zero
 * @address: the GPU address of the job's packets, a multiple of 8
 * @size: their bytes, a multiple of 8; zero for a job that only synchronises
 * @pad: zero
 * @syncs: &struct drm_tycho_sync elements
 */
struct drm_tycho_queue_submit {
	__u32 queue_id;
	__u32 flags;
	__u64 address;
	__u32 size;
	__u32 pad;
	struct drm_tycho_array syncs;
};

/**
 * enum drm_tycho_queue_query_type - what can be asked of a queue
 * @DRM_TYCHO_QUEUE_QUERY_STATE: a &struct drm_tycho_queue_state
 * @DRM_TYCHO_QUEUE_QUERY_TIMING: a &struct tycho_timing. Once the queue has had
 *	work at the same time as another user's, ``request_ns``, ``stop_ns``,
 *	``save_ns``, ``launch_ns`` and ``saved_bytes`` are zero without
 *	``CAP_PERFMON``.
 * @DRM_TYCHO_QUEUE_QUERY_PASSAGE: a &struct drm_tycho_passage
 * @DRM_TYCHO_QUEUE_QUERY_COSTS: a &struct drm_tycho_queue_costs, which is all
 *	zeros whenever those fields of the timing are
 */
enum drm_tycho_queue_query_type {
	DRM_TYCHO_QUEUE_QUERY_STATE,
	DRM_TYCHO_QUEUE_QUERY_TIMING,
	DRM_TYCHO_QUEUE_QUERY_PASSAGE,
	DRM_TYCHO_QUEUE_QUERY_COSTS,
};

/**
 * struct drm_tycho_queue_costs - what a queue's switches cost, in device time
 * @lost_ns: what all preemptions have cost it: the time for which its blocks' room
 *	was stopped, empty or being refilled, or did work that was thrown away, each
 *	block counting for its share of the chip. The others' own work is left out.
 * @last: the hardware's part in the switch that its timing describes
 */
struct drm_tycho_queue_costs {
	__u64 lost_ns;
	struct tycho_switch_costs last;
};

/**
 * struct drm_tycho_queue_state - whether a queue has failed, which is for good
 * @error: zero, or the negative errno of the failed job's fence: ``-EFAULT``
 *	for a fault, ``-ETIMEDOUT``, ``-EIO`` for work that was on the chip
 *	at a reset, ``-ENOMEM`` for a page that could not be brought, or
 *	``-ENODEV``; later jobs' fences have ``-ECANCELED``
 * @pad: zero
 * @completed_jobs: how many of its jobs have ended well
 * @fault: the fault, if that was the cause
 */
struct drm_tycho_queue_state {
	__s32 error;
	__u32 pad;
	__u64 completed_jobs;
	struct tycho_fault fault;
};

/**
 * struct drm_tycho_passage - when a queue's jobs last passed each point
 * @queued_ns: the submit ioctl gave a job to the scheduler
 * @posted_ns: the scheduler had put a job in the ring, and written what commands
 *	it could; a wait for a slot comes after this
 * @rung_ns: it had rung the doorbell for those
 * @interrupt_ns: the driver began the look at the device that found a job ended
 * @signalled_ns: it was about to signal that job's fence
 * @slot: the slot that the queue has now, or -1
 * @pad: zero
 *
 * The times are CPU times, by ``CLOCK_MONOTONIC``, and zero at first. They
 * describe one job if it has ended and had the queue to itself.
 */
struct drm_tycho_passage {
	__u64 queued_ns;
	__u64 posted_ns;
	__u64 rung_ns;
	__u64 interrupt_ns;
	__u64 signalled_ns;
	__s32 slot;
	__u32 pad;
};

/**
 * struct drm_tycho_queue_query - ask about a queue
 * @queue_id: the queue
 * @pad: zero
 * @query: the question, with an &enum drm_tycho_queue_query_type
 */
struct drm_tycho_queue_query {
	__u32 queue_id;
	__u32 pad;
	struct drm_tycho_query query;
};

#define DRM_TYCHO_WAIT_JOBS (1 << 0)

/**
 * struct drm_tycho_wait_value - sleep until 64 bits of memory reach a value
 * @queue_id: the queue that will write them, with %TYCHO_WRITE_NOTIFY; if it
 *	fails or is destroyed first, the call fails with ``ECANCELED``
 * @flags: zero; or %DRM_TYCHO_WAIT_JOBS to wait for the queue's count of jobs
 *	that have ended well instead, which is quicker than a syncobj. Their
 *	fences have then signalled, and ``ECANCELED`` comes only once the device has
 *	let go of the queue.
 * @pointer: their CPU address, a multiple of 8; zero with %DRM_TYCHO_WAIT_JOBS
 * @value: the least value, unsigned, that ends the wait
 * @deadline_ns: the ``CLOCK_MONOTONIC`` time at which to fail with ``ETIME``
 */
struct drm_tycho_wait_value {
	__u32 queue_id;
	__u32 flags;
	__u64 pointer;
	__u64 value;
	__s64 deadline_ns;
};

#define DRM_TYCHO_DEFAULT_WEIGHT 100
#define DRM_TYCHO_MAX_WEIGHT 10000

/**
 * struct drm_tycho_set_weight - set a file's share, for the fair-share policy
 * @weight: 1 to 10,000; more than the default of 100 needs ``CAP_SYS_NICE``
 * @pad: zero
 */
struct drm_tycho_set_weight {
	__u32 weight;
	__u32 pad;
};

/**
 * struct drm_tycho_capture - copy the display's next frame, cursor included
 * @handle: a buffer that is neither managed nor read-only. It goes to system memory,
 *	and gets rows of ``DRM_FORMAT_XRGB8888`` with no gaps.
 * @flags: zero
 * @width: the frame's, on return; also after ``ENOSPC``, for a buffer too small
 * @height: likewise
 *
 * It needs ``CAP_SYS_ADMIN``, and fails with ``ENODATA`` if the display is off.
 */
struct drm_tycho_capture {
	__u32 handle;
	__u32 flags;
	__u32 width;
	__u32 height;
};

#if defined(__cplusplus)
}
#endif

#endif
