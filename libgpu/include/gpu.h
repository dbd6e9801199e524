/* SPDX-License-Identifier: MIT */
/* libgpu: devices, buffers, modules and queues. */
#ifndef GPU_H
#define GPU_H

#include "gpu_graphics.h"
#include "gpu_object.h"

#ifdef __cplusplus
extern "C" {
#endif

struct drm_tycho_memory_info;
struct drm_tycho_passage;
struct drm_tycho_queue_costs;
struct gpu_buffer;
struct gpu_device;
struct gpu_module;
struct gpu_queue;

/**
 * gpu_device_open() - open a device, with a new and empty address space
 * @path: its render node, or NULL for the first Tycho device
 * @device: the result
 *
 * Return: 0, ``-ENODEV`` if there is none, or another negative errno.
 */
int gpu_device_open(const char *path, struct gpu_device **device);

/**
 * gpu_device_close() - free a device with its queues, modules and buffers
 * @device: the device, or NULL; jobs that have not ended are cancelled
 */
void gpu_device_close(struct gpu_device *device);

/**
 * gpu_device_limits() - the chip's name and limits
 * @device: the device
 *
 * Return: the limits, which live as long as the device.
 */
const struct tycho_limits *gpu_device_limits(const struct gpu_device *device);

/**
 * enum gpu_property - what the driver says of itself and of the firmware
 * @GPU_PROPERTY_FIRMWARE_VERSION: major << 16 | minor << 8 | patch
 * @GPU_PROPERTY_INTERFACE_VERSION: of the interface between the two
 * @GPU_PROPERTY_JOB_TIMEOUT_MS: an ordinary job's default and greatest timeout
 * @GPU_PROPERTY_VA_START: the lowest address that a buffer may have
 * @GPU_PROPERTY_VA_END: the address after the highest
 * @GPU_PROPERTY_MODE: the &enum tycho_mode that the device is in now
 * @GPU_PROPERTY_SWITCHES_TO_COMPUTE: how often it has left graphics mode, for
 *	any process; this wraps at 32 bits
 * @GPU_PROPERTY_SWITCHES_TO_GRAPHICS: how often it has entered it, likewise
 * @GPU_PROPERTY_MAX_PINNED_BYTES: the most memory that all of this device's
 *	buffers, queues and page tables may take, apart from %GPU_BUFFER_DEVICE
 * @GPU_PROPERTY_MAX_JOBS: how many unfinished jobs its queues may have in all; a
 *	further command waits
 */
enum gpu_property {
	GPU_PROPERTY_FIRMWARE_VERSION,
	GPU_PROPERTY_INTERFACE_VERSION,
	GPU_PROPERTY_JOB_TIMEOUT_MS,
	GPU_PROPERTY_VA_START,
	GPU_PROPERTY_VA_END,
	GPU_PROPERTY_MODE,
	GPU_PROPERTY_SWITCHES_TO_COMPUTE,
	GPU_PROPERTY_SWITCHES_TO_GRAPHICS,
	GPU_PROPERTY_MAX_PINNED_BYTES,
	GPU_PROPERTY_MAX_JOBS,
};

/**
 * gpu_device_property() - read a property
 * @device: the device
 * @property: the property
 * @value: the result
 *
 * Return: 0, or ``-EINVAL`` for a property that this libgpu does not know.
 */
int gpu_device_property(const struct gpu_device *device,
			enum gpu_property property, uint64_t *value);

/**
 * gpu_device_memory() - the card's memory and link, and this device's use of them
 * @device: the device
 * @info: the result, as tycho_drm.h defines it
 * @bytes: ``sizeof(*info)``, which may grow
 *
 * Return: 0 or a negative errno.
 */
int gpu_device_memory(const struct gpu_device *device,
		      struct drm_tycho_memory_info *info, size_t bytes);

/**
 * gpu_device_fd() - the render node's descriptor, for ioctls of one's own
 * @device: the device
 *
 * Return: the descriptor, which stays the device's.
 */
int gpu_device_fd(const struct gpu_device *device);

/**
 * enum gpu_buffer_flag - what the GPU may do with a buffer, and where that lies
 * @GPU_BUFFER_READ_ONLY: a store or atomic faults
 * @GPU_BUFFER_EXECUTABLE: it may hold code
 * @GPU_BUFFER_SAME_ADDRESS: the CPU sees it at its GPU address, so that pointers
 *	into it serve both
 * @GPU_BUFFER_DEVICE: it counts against the card's size, and against
 *	%GPU_PROPERTY_MAX_PINNED_BYTES only while it is evicted
 * @GPU_BUFFER_SYSTEM: it lies in system memory, which the GPU reaches over the link
 * @GPU_BUFFER_MANAGED: each %GPU_MANAGED_PAGE_BYTES of it moves to the CPU or the
 *	GPU when that touches it, so it may be larger than the card. On the GPU it
 *	is for the kernels and copies of long-running queues.
 * @GPU_BUFFER_SHAREABLE: gpu_buffer_export() may give it to other devices and
 *	processes; not for managed or wrapped memory
 *
 * A buffer is device, system or managed memory. With none of those, it lies on the card
 * while there is room. The CPU may always read and write it, wherever it is.
 */
enum gpu_buffer_flag {
	GPU_BUFFER_READ_ONLY = 1 << 0,
	GPU_BUFFER_EXECUTABLE = 1 << 1,
	GPU_BUFFER_SAME_ADDRESS = 1 << 2,
	GPU_BUFFER_DEVICE = 1 << 3,
	GPU_BUFFER_SYSTEM = 1 << 4,
	GPU_BUFFER_MANAGED = 1 << 5,
	GPU_BUFFER_SHAREABLE = 1 << 6,
};

#define GPU_MANAGED_PAGE_BYTES (2 << 20)

/**
 * struct gpu_buffer_options - the less usual choices for a buffer
 * @flags: &enum gpu_buffer_flag bits
 * @pad: zero
 * @address: its GPU address, a multiple of 4 KiB; with zero, libgpu picks one
 *	from 4 GiB up, with 64 KiB unmapped on either side
 * @reserved: zero
 */
struct gpu_buffer_options {
	uint32_t flags;
	uint32_t pad;
	uint64_t address;
	uint64_t reserved[4];
};

/**
 * gpu_buffer_create() - make zeroed memory that the CPU and the GPU both see
 * @device: the device
 * @bytes: its size, at least 1; whole pages are mapped
 * @options: the options, or NULL
 * @buffer: the result
 *
 * Return: 0, ``-ENOMEM`` if it does not fit, ``-EEXIST`` if the chosen address is
 * taken, or another negative errno.
 */
int gpu_buffer_create(struct gpu_device *device, size_t bytes,
		      const struct gpu_buffer_options *options,
		      struct gpu_buffer **buffer);

/**
 * gpu_buffer_wrap() - let the GPU reach memory that the program already has
 * @device: the device
 * @memory: its first byte, which needs no alignment
 * @bytes: its size, at least 1
 * @options: the options, or NULL; a chosen address is that of the first page
 * @buffer: the result, whose CPU and GPU addresses are both those of @memory
 *
 * The pages that hold the memory are pinned, and the GPU reaches the whole of
 * each. Buffers may share pages. With %GPU_BUFFER_READ_ONLY, the memory need not
 * be writable. %GPU_BUFFER_SAME_ADDRESS needs it to lie below
 * %GPU_PROPERTY_VA_END.
 *
 * Return: 0; ``-EFAULT`` for memory that cannot be pinned, as
 * &struct drm_tycho_bo_userptr describes; ``-ENOMEM`` past the limit of pinned
 * memory; or as for gpu_buffer_create().
 */
int gpu_buffer_wrap(struct gpu_device *device, void *memory, size_t bytes,
		    const struct gpu_buffer_options *options,
		    struct gpu_buffer **buffer);

/**
 * gpu_buffer_export() - make a dma-buf of a buffer
 * @buffer: one that was made with %GPU_BUFFER_SHAREABLE, or imported
 * @fd: the result, which the caller closes; it keeps the memory alive, and is
 *	closed on exec
 *
 * Return: 0, ``-EINVAL`` for any other buffer, or another negative errno.
 */
int gpu_buffer_export(const struct gpu_buffer *buffer, int *fd);

/**
 * gpu_buffer_import() - make a buffer of the memory that gpu_buffer_export() gave
 * @device: the device
 * @fd: the dma-buf, which stays the caller's
 * @options: the options, or NULL; they cannot say where the memory lies
 * @buffer: the result, whose size is whole pages
 *
 * Return: 0, ``-EINVAL`` if @fd is no dma-buf, or as for gpu_buffer_create().
 */
int gpu_buffer_import(struct gpu_device *device, int fd,
		      const struct gpu_buffer_options *options,
		      struct gpu_buffer **buffer);

/**
 * gpu_buffer_reserve() - take a range of GPU addresses, with no memory behind it
 * @device: the device
 * @bytes: its size, a multiple of 4 KiB
 * @address: its start, or zero for any
 * @range: the result, for gpu_buffer_map(); the CPU does not see it
 *
 * Return: as for gpu_buffer_create().
 */
int gpu_buffer_reserve(struct gpu_device *device, size_t bytes,
		       uint64_t address, struct gpu_buffer **range);

/**
 * gpu_buffer_map() - let the GPU see a buffer in a reserved range too
 * @range: from gpu_buffer_reserve()
 * @offset: where in it; this and the other sizes are multiples of 4 KiB
 * @bytes: how much of it; what was mapped there is replaced, with no wait for jobs
 * @memory: a buffer of the same device that is not managed, or NULL to unmap. Its
 *	memory lasts for as long as it is mapped.
 * @memory_offset: where in that
 * @flags: %GPU_BUFFER_READ_ONLY, or zero
 *
 * Return: 0, ``-EINVAL`` if one of those does not hold, or another negative errno.
 */
int gpu_buffer_map(struct gpu_buffer *range, size_t offset, size_t bytes,
		   const struct gpu_buffer *memory, size_t memory_offset,
		   uint32_t flags);

/**
 * gpu_buffer_destroy() - unmap and free a buffer, without waiting for any job
 * @buffer: the buffer, or NULL; memory that it wraps stays as it is
 */
void gpu_buffer_destroy(struct gpu_buffer *buffer);

/**
 * gpu_buffer_advise() - move a buffer, or say where it belongs
 * @buffer: a buffer from gpu_buffer_create()
 * @offset: the start of a range in it
 * @bytes: the range's size, at least 1
 * @advice: an &enum drm_tycho_advice, for each managed page that the range
 *	touches, or for the whole of any other buffer
 *
 * Jobs may be using the buffer. A move has ended when this returns.
 *
 * Return: 0, ``-ENOMEM`` if a move finds no room, or another negative errno.
 */
int gpu_buffer_advise(struct gpu_buffer *buffer, size_t offset, size_t bytes,
		      uint32_t advice);

/**
 * gpu_buffer_cpu() - where the CPU sees a buffer
 * @buffer: the buffer
 *
 * Return: the pointer.
 */
void *gpu_buffer_cpu(const struct gpu_buffer *buffer);

/**
 * gpu_buffer_address() - where the GPU sees a buffer
 * @buffer: the buffer
 *
 * Return: the address, which is what a kernel's pointer parameter takes.
 */
uint64_t gpu_buffer_address(const struct gpu_buffer *buffer);

/**
 * gpu_buffer_bytes() - a buffer's size
 * @buffer: the buffer
 *
 * Return: the bytes that were asked for.
 */
size_t gpu_buffer_bytes(const struct gpu_buffer *buffer);

/**
 * gpu_module_load() - put a code object on the device
 * @device: the device
 * @path: the object's file
 * @module: the result
 *
 * Return: 0, ``-ENOEXEC`` for a bad object, or another negative errno.
 */
int gpu_module_load(struct gpu_device *device, const char *path,
		    struct gpu_module **module);

/**
 * gpu_module_load_memory() - gpu_module_load() for a file's contents
 * @device: the device
 * @data: the contents, which are copied
 * @bytes: their size
 * @module: the result
 *
 * Return: as for gpu_module_load().
 */
int gpu_module_load_memory(struct gpu_device *device, const void *data,
			   size_t bytes, struct gpu_module **module);

/**
 * gpu_module_unload() - free a module, without waiting for any job
 * @module: the module, or NULL
 */
void gpu_module_unload(struct gpu_module *module);

/**
 * gpu_module_object() - a module's code object, to list kernels and symbols
 * @module: the module
 *
 * Return: the object, which lives as long as the module.
 */
const struct gpu_object *gpu_module_object(const struct gpu_module *module);

/**
 * gpu_module_kernel() - gpu_object_kernel() on a module's object
 * @module: the module
 * @name: the kernel's name
 * @kernel: the result, for gpu_queue_launch()
 *
 * Return: 0 or ``-ENOENT``.
 */
int gpu_module_kernel(const struct gpu_module *module, const char *name,
		      const struct gpu_kernel **kernel);

/**
 * gpu_module_symbol() - find a variable or function; any result may be NULL
 * @module: the module
 * @name: its symbol
 * @cpu: set to where the CPU sees it
 * @address: set to where the GPU does
 * @bytes: set to its size
 *
 * Return: 0 or ``-ENOENT``.
 */
int gpu_module_symbol(const struct gpu_module *module, const char *name,
		      void **cpu, uint64_t *address, size_t *bytes);

/**
 * gpu_module_writable_address() - find where a copy can write a variable
 * @module: the module
 * @address: a GPU address in one of its variables. That of a constant, which the
 *	GPU may only read, is replaced by another for the same memory.
 *
 * Return: 0 or a negative errno.
 */
int gpu_module_writable_address(struct gpu_module *module, uint64_t *address);

/**
 * gpu_module_move_symbol() - have a module's code find a variable elsewhere
 * @module: the module, none of whose kernels has run yet
 * @index: the variable's, as for gpu_object_symbol_at()
 * @address: its new GPU address
 *
 * Initial values that point to the variable change too. Its contents are not
 * copied, and gpu_module_symbol() still finds them where they were.
 *
 * Return: 0 or ``-ENOENT``.
 */
int gpu_module_move_symbol(struct gpu_module *module, size_t index,
			   uint64_t address);

/**
 * gpu_kernel_locate() - describe a loaded kernel, for packets of one's own
 * @kernel: a kernel of a module
 * @launch: set to one thread of it, with no memory for parameters or locals
 *
 * Return: 0, or ``-EINVAL`` if the kernel is not a module's.
 */
int gpu_kernel_locate(const struct gpu_kernel *kernel,
		      struct tycho_launch *launch);

/**
 * enum gpu_priority - a higher queue takes the GPU from a lower one
 * @GPU_PRIORITY_LOW: for background work
 * @GPU_PRIORITY_NORMAL: the default
 * @GPU_PRIORITY_HIGH: needs ``CAP_SYS_NICE``
 * @GPU_PRIORITY_REALTIME: likewise
 */
enum gpu_priority {
	GPU_PRIORITY_LOW = -1,
	GPU_PRIORITY_NORMAL,
	GPU_PRIORITY_HIGH,
	GPU_PRIORITY_REALTIME,
};

/**
 * enum gpu_queue_flag - the kind of a queue
 * @GPU_QUEUE_LONG_RUNNING: its jobs have no timeout
 * @GPU_QUEUE_DRAIN: they wait for the running blocks of less urgent queues to
 *	end, and do not have them saved
 * @GPU_QUEUE_SAVE_ALL: they have all the registers of such blocks saved, and not
 *	just the live ones
 * @GPU_QUEUE_COPY: it neither launches nor draws, and so need not wait for other
 *	processes' turns on the SMs
 * @GPU_QUEUE_RESTART: its jobs have those blocks thrown away that can be run again
 *	from their start, and only the others saved
 */
enum gpu_queue_flag {
	GPU_QUEUE_LONG_RUNNING = 1 << 0,
	GPU_QUEUE_DRAIN = 1 << 1,
	GPU_QUEUE_SAVE_ALL = 1 << 2,
	GPU_QUEUE_COPY = 1 << 3,
	GPU_QUEUE_RESTART = 1 << 4,
};

/**
 * struct gpu_queue_options - the less usual choices for a queue
 * @flags: &enum gpu_queue_flag bits
 * @priority: an &enum gpu_priority
 * @timeout_ms: the most device time that a job's own share of the GPU may come to;
 *	zero for the driver's limit, and for a long-running queue
 * @pad: zero
 * @reserved: zero
 */
struct gpu_queue_options {
	uint32_t flags;
	int32_t priority;
	uint32_t timeout_ms;
	uint32_t pad;
	uint64_t reserved[4];
};

/**
 * gpu_queue_create() - make a queue, whose commands run one after another
 * @device: the device
 * @options: the options, or NULL
 * @queue: the result
 *
 * Return: 0, ``-EACCES`` for a priority out of reach, or a negative errno.
 */
int gpu_queue_create(struct gpu_device *device,
		     const struct gpu_queue_options *options,
		     struct gpu_queue **queue);

/**
 * gpu_queue_destroy() - free a queue, and cancel the jobs that have not ended
 * @queue: the queue, or NULL
 */
void gpu_queue_destroy(struct gpu_queue *queue);

/**
 * gpu_queue_launch() - queue a call of a kernel, and return at once
 * @queue: the queue
 * @launch: the call, which is copied with its arguments; the kernel comes from
 *	a module of the queue's device
 *
 * Return: 0, ``-EINVAL`` as for gpu_launch_encode(), the error of a queue that
 * has failed, or another negative errno.
 */
int gpu_queue_launch(struct gpu_queue *queue, const struct gpu_launch *launch);

/**
 * gpu_queue_draw() - queue a draw, and return at once
 * @queue: the queue
 * @draw: the draw, which is copied with its pipeline and arguments; the shaders
 *	come from modules of the queue's device
 *
 * Return: as for gpu_queue_launch(), with gpu_draw_encode()'s ``-EINVAL``.
 */
int gpu_queue_draw(struct gpu_queue *queue, const struct gpu_draw *draw);

/**
 * gpu_queue_clear() - queue a clear, and return at once
 * @queue: the queue
 * @clear: the clear, which is copied
 *
 * Return: as for gpu_queue_launch(), with gpu_clear_encode()'s ``-EINVAL``.
 */
int gpu_queue_clear(struct gpu_queue *queue, const struct tycho_clear *clear);

/**
 * gpu_queue_copy() - queue a copy on the first copy engine, and return at once
 * @queue: the queue, of any kind
 * @to: a GPU address, which needs no alignment
 * @from: likewise; the two ranges must not overlap
 * @bytes: their size, at least 1
 *
 * Return: as for gpu_queue_copy_box().
 */
int gpu_queue_copy(struct gpu_queue *queue, uint64_t to, uint64_t from,
		   uint64_t bytes);

/**
 * gpu_queue_fill() - likewise queue a fill
 * @queue: the queue, of any kind
 * @to: a GPU address, which needs no alignment
 * @pattern: 8 bytes that repeat from there
 * @bytes: how many to write, at least 1
 *
 * Return: as for gpu_queue_copy_box().
 */
int gpu_queue_fill(struct gpu_queue *queue, uint64_t to, uint64_t pattern,
		   uint64_t bytes);

/**
 * gpu_queue_copy_box() - queue a pitched copy or fill, on any copy engine
 * @queue: the queue, of any kind
 * @copy: the copy, in which zero rows or slices stand for one
 *
 * Return: 0, ``-EINVAL`` for a copy that no engine would take, the error of a
 * queue that has failed, or another negative errno.
 */
int gpu_queue_copy_box(struct gpu_queue *queue, const struct tycho_copy *copy);

/**
 * gpu_queue_after() - have the device hold a queue until another's job has ended
 * @queue: a long-running queue; the wait goes into its next job
 * @other: a queue of the same device, which must last until the wait is over
 * @job: from gpu_queue_last_job() of @other; if it fails, the wait never ends
 *
 * Return: 0, ``-EINVAL`` if one of those does not hold, or a negative errno.
 */
int gpu_queue_after(struct gpu_queue *queue, const struct gpu_queue *other,
		    uint64_t job);

/**
 * gpu_queue_wait_syncobj() - have a queue's next job wait for a DRM syncobj
 * @queue: the queue
 * @handle: the syncobj, on gpu_device_fd(); it must have its fence by the time
 *	that the job is submitted
 * @point: the point on its timeline, or zero for a binary syncobj
 *
 * Return: 0 or ``-ENOMEM``. A bad syncobj fails the job's submission.
 */
int gpu_queue_wait_syncobj(struct gpu_queue *queue, uint32_t handle,
			   uint64_t point);

/**
 * gpu_queue_signal_syncobj() - have a queue's next job signal one when it ends
 * @queue: a queue that is not long-running
 * @handle: the syncobj, which is signalled even if the job fails
 * @point: as there
 *
 * Return: as there, or ``-EINVAL`` for a long-running queue.
 */
int gpu_queue_signal_syncobj(struct gpu_queue *queue, uint32_t handle,
			     uint64_t point);

/**
 * gpu_queue_timestamp() - queue a store of the device time, in nanoseconds
 * @queue: the queue
 * @address: the GPU address for its 64 bits, a multiple of 8
 *
 * Return: 0 or a negative errno.
 */
int gpu_queue_timestamp(struct gpu_queue *queue, uint64_t address);

/**
 * gpu_queue_packets() - queue raw packets, as tycho_packets.h defines them
 * @queue: the queue
 * @packets: whole packets, which are copied; only their sizes are checked
 * @bytes: their size
 *
 * Return: 0 or a negative errno.
 */
int gpu_queue_packets(struct gpu_queue *queue, const void *packets,
		      size_t bytes);

/**
 * gpu_queue_begin() - hold back the commands that follow, to make one job
 * @queue: the queue, on which every command is otherwise a job of its own
 *
 * Return: 0, or ``-EINVAL`` if a job is open already.
 */
int gpu_queue_begin(struct gpu_queue *queue);

/**
 * gpu_queue_submit() - submit the commands since gpu_queue_begin()
 * @queue: the queue
 *
 * Return: 0, or a negative errno, with which the commands are dropped.
 */
int gpu_queue_submit(struct gpu_queue *queue);

/**
 * gpu_queue_last_job() - the number of the job that was submitted last
 * @queue: the queue
 *
 * Return: the number; jobs count from 1.
 */
uint64_t gpu_queue_last_job(const struct gpu_queue *queue);

/**
 * gpu_queue_ended_job() - the number of the last job that has ended well
 * @queue: the queue
 *
 * Return: the number, with no system call; 0 at first.
 */
uint64_t gpu_queue_ended_job(const struct gpu_queue *queue);

#define GPU_WAIT_FOREVER UINT64_MAX

/**
 * gpu_queue_wait_job() - sleep until a job, and so all before it, have ended
 * @queue: the queue
 * @job: from gpu_queue_last_job()
 * @timeout_ns: CPU time; 0 only looks, and %GPU_WAIT_FOREVER has no limit
 *
 * Return: 0; ``-ETIME`` if the job goes on; or why the queue has failed, which
 * is for good: ``-EFAULT``, ``-ETIMEDOUT``, ``-EIO``, ``-ENOMEM`` or ``-ENODEV``.
 */
int gpu_queue_wait_job(struct gpu_queue *queue, uint64_t job,
		       uint64_t timeout_ns);

/**
 * gpu_queue_poll_job() - gpu_queue_wait_job(), but keeping the processor
 * @queue: the queue
 * @job: from gpu_queue_last_job()
 * @timeout_ns: as there
 *
 * It watches gpu_queue_ended_job(), and so may return before the driver has had
 * the job's interrupt. It learns of a failure within a millisecond.
 *
 * Return: as there.
 */
int gpu_queue_poll_job(struct gpu_queue *queue, uint64_t job,
		       uint64_t timeout_ns);

/**
 * gpu_queue_wait() - gpu_queue_wait_job() for the last job that was submitted
 * @queue: the queue
 * @timeout_ns: as there
 *
 * Return: as there.
 */
int gpu_queue_wait(struct gpu_queue *queue, uint64_t timeout_ns);

/**
 * gpu_queue_status() - whether a queue has failed, without waiting
 * @queue: the queue
 *
 * Return: 0, or the failure as for gpu_queue_wait_job().
 */
int gpu_queue_status(struct gpu_queue *queue);

/**
 * gpu_queue_fault() - the fault that gpu_error() puts in words
 * @queue: the queue
 * @fault: the result; its kind is %TYCHO_FAULT_NONE if there was none
 * @bytes: ``sizeof(*fault)``, which may grow
 *
 * Return: 0 or a negative errno.
 */
int gpu_queue_fault(struct gpu_queue *queue, struct tycho_fault *fault,
		    size_t bytes);

/**
 * gpu_queue_set_priority() - change a queue's priority, even while it runs
 * @queue: the queue
 * @priority: an &enum gpu_priority
 * @level: up to 99; within a priority, a greater one is more urgent
 *
 * Return: 0, ``-EACCES`` for more than level 0 of the normal priority without
 * ``CAP_SYS_NICE``, or another negative errno.
 */
int gpu_queue_set_priority(struct gpu_queue *queue, int32_t priority,
			   uint32_t level);

/**
 * gpu_queue_set_deadline() - say how soon its jobs should end, for policies that ask
 * @queue: the queue
 * @deadline_ns: CPU time from when a job could first run, up to 10 s; zero for
 *	its period, or with none for a default that follows its priority
 *
 * Return: 0, ``-EACCES`` for less than 100 ms without ``CAP_SYS_NICE``, or another
 * negative errno.
 */
int gpu_queue_set_deadline(struct gpu_queue *queue, uint64_t deadline_ns);

/**
 * gpu_queue_set_budget() - give a queue a period, and limit what it gets in each
 * @queue: the queue
 * @budget_ns: device time, from 50 us to the period; zero for no limit
 * @period_ns: CPU time, up to 1 s; zero for no period
 *
 * Return: 0, ``-EACCES`` for a period without ``CAP_SYS_NICE``, or another negative
 * errno.
 */
int gpu_queue_set_budget(struct gpu_queue *queue, uint64_t budget_ns,
			 uint64_t period_ns);

/**
 * gpu_device_set_weight() - set the share of all its queues, for policies that ask
 * @device: the device
 * @weight: 1 to 10,000; it is 100 at first
 *
 * Return: 0, ``-EACCES`` for more than 100 without ``CAP_SYS_NICE``, or another
 * negative errno.
 */
int gpu_device_set_weight(struct gpu_device *device, uint32_t weight);

/**
 * gpu_device_sm_count() - how many SMs a new queue may use
 * @device: the device
 *
 * Return: all the chip's, or those that ``tycho chrt`` allows.
 */
uint32_t gpu_device_sm_count(const struct gpu_device *device);

/**
 * gpu_device_sms() - which SMs a new queue may use
 * @device: the device
 * @sms: set to those that gpu_device_sm_count() counts
 */
void gpu_device_sms(const struct gpu_device *device, struct tycho_sm_mask *sms);

/**
 * gpu_queue_set_sms() - hold a queue to some of the SMs, even while it runs
 * @queue: the queue, which has all of them at first
 * @sms: the SMs
 *
 * Return: 0, ``-EINVAL`` if there are none or the chip lacks one, the error of a
 * queue that has failed, or another negative errno.
 */
int gpu_queue_set_sms(struct gpu_queue *queue, const struct tycho_sm_mask *sms);

/**
 * gpu_queue_set_bound() - let the GPU choose how less urgent blocks give way
 * @queue: the queue, whose later commands this is for
 * @bound_ns: the device time within which each should start, up to
 *	%TYCHO_PREEMPT_MAX_BOUND_NS
 *
 * Each block is saved, drained or restarted, so as to lose the least work. If no
 * way keeps the bound, the quickest is taken. This replaces %GPU_QUEUE_DRAIN and
 * %GPU_QUEUE_RESTART.
 *
 * Return: 0, or ``-EINVAL`` for a bound that is too long.
 */
int gpu_queue_set_bound(struct gpu_queue *queue, uint32_t bound_ns);

/**
 * gpu_queue_costs() - what its last switch took, and what it has lost to others'
 * @queue: the queue
 * @costs: the result, as tycho_drm.h defines it
 * @bytes: ``sizeof(*costs)``, which may grow
 *
 * Return: 0 or a negative errno.
 */
int gpu_queue_costs(struct gpu_queue *queue,
		    struct drm_tycho_queue_costs *costs, size_t bytes);

/**
 * gpu_queue_timing() - how a queue last got the GPU
 * @queue: the queue
 * @timing: the result
 * @bytes: ``sizeof(*timing)``, which may grow
 *
 * Beside another user's work, some fields need ``CAP_PERFMON``; see
 * &enum drm_tycho_queue_query_type.
 *
 * Return: 0 or a negative errno.
 */
int gpu_queue_timing(struct gpu_queue *queue, struct tycho_timing *timing,
		     size_t bytes);

/**
 * gpu_queue_passage() - when a queue's last job passed each point of the driver
 * @queue: the queue
 * @passage: the result, as tycho_drm.h defines it
 * @bytes: ``sizeof(*passage)``, which may grow
 *
 * Return: 0 or a negative errno.
 */
int gpu_queue_passage(struct gpu_queue *queue,
		      struct drm_tycho_passage *passage, size_t bytes);

#ifdef __cplusplus
}
#endif

#endif
