/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* A device's state. Every layer sees it, so it declares no layer's functions. */
#ifndef TYCHO_DEVICE_H
#define TYCHO_DEVICE_H

#include <drm/drm_device.h>
#include <drm/drm_drv.h>
#include <linux/device.h>
#include <linux/hrtimer.h>
#include <linux/pm_runtime.h>
#include <linux/spinlock.h>
#include <linux/timer.h>
#include <linux/wait.h>
#include <linux/workqueue.h>
#include <linux/xarray.h>

#include "tycho_block.h"
#include "tycho_client.h"
#include "tycho_compat.h"
#include "tycho_hw_control.h"

/**
 * struct tycho_mailbox - commands in flight; guarded by &tycho_device.lock
 *
 * A command's ticket is the value of @posted just after it was posted. Tickets
 * go on counting across resets.
 */
struct tycho_mailbox {
	/** @posted: the last ticket given out */
	u64 posted;
	/** @done: the last one that was carried out, or made moot by a reset */
	u64 done;
	/** @base: @posted when the firmware started counting from zero */
	u64 base;
	/** @silent_ns: the CPU time, by the ticks, that the oldest has been next */
	u64 silent_ns;
	/** @doorbell_pending: control memory has changed since the last doorbell */
	bool doorbell_pending;
	/** @wait: woken when @done grows */
	wait_queue_head_t wait;
};

/**
 * struct tycho_paging - the paging engine, which runs one list at a time
 */
struct tycho_paging {
	/** @lock: guards @moves, and is held until their result is in */
	struct mutex lock;
	/** @moves: the list being made */
	struct tycho_move *moves;
	/** @busy: a list has been posted; guarded by &tycho_device.lock */
	bool busy;
	/** @done: the firmware's count of lists, as last read; likewise */
	u32 done;
	/** @result: 0 or a negative errno, for the last list; likewise */
	int result;
};

/**
 * struct tycho_vram - the device memory that buffers can have
 */
struct tycho_vram {
	/** @manager: TTM's part */
	struct ttm_resource_manager manager;
	/** @start: where the CPU sees it; constant */
	phys_addr_t start;
	/** @pinned: the bytes that are pinned for the display */
	struct tycho_quota pinned;
	/** @lock: guards the members below */
	struct mutex lock;
	/** @buddy: what is free */
	struct gpu_buddy buddy;
	/** @ranges: each &struct tycho_vram_range that is not */
	struct list_head ranges;
	/** @closed: it is being emptied, and gives out no more; may be read unlocked */
	bool closed;
};

/**
 * struct tycho_mman - where buffers are, and what moves them
 */
struct tycho_mman {
	/** @ttm: TTM's part */
	struct ttm_device ttm;
	/** @vram: device memory */
	struct tycho_vram vram;
	/** @system: system memory that is pinned for the device */
	struct ttm_resource_manager system;
	/** @wq: runs what may move buffers; it is frozen during system sleep */
	struct workqueue_struct *wq;
	/** @evict_lock: held by whoever evicts; guards the next two */
	struct mutex evict_lock;
	/** @evictor: the buffer for which room is being made */
	struct tycho_bo *evictor;
	/** @spares_busy: only idle clients' buffers are being evicted */
	bool spares_busy;
	/** @stop_lock: held while queues are stopped for a move */
	struct mutex stop_lock;
	/** @last_try_ns: if not zero, what has failed to be evicted since then is lost */
	u64 last_try_ns;
	/** @pinned_lock: guards the next two */
	spinlock_t pinned_lock;
	/** @pinned: each &struct tycho_tt that has pages, the oldest first */
	struct list_head pinned;
	/** @pinned_pages: their pages */
	unsigned long pinned_pages;
	/** @ecc_work: acts on two-bit errors */
	struct work_struct ecc_work;
	/** @ecc_reported: the hardware's count; guarded by &tycho_device.lock */
	u32 ecc_reported;
	/** @ecc_handled: how many @ecc_work has taken; likewise */
	u32 ecc_handled;
	/** @ecc_pages: a copy of the hardware's list; likewise */
	u32 ecc_pages[TYCHO_POISONED_PAGES];
};

/**
 * struct tycho_slot - one of the queues that the firmware can hold at a time
 *
 * Guarded by &tycho_device.lock.
 */
struct tycho_slot {
	/** @index: its number; constant */
	unsigned int index;
	/** @status: the firmware's report, which is stale while binding */
	struct tycho_slot_status __iomem *status;
	/** @queue: a reference to the queue in it, or NULL */
	struct tycho_queue *queue;
	/** @ticket: that of the command that is binding or emptying it */
	u64 ticket;
	/** @device_ns: the firmware's count, as last read */
	u32 device_ns;
	/** @page_faults: likewise */
	u32 page_faults;
	/** @lost_ns: likewise */
	u32 lost_ns;
	/** @discarded_ns: likewise */
	u32 discarded_ns;
	/** @settings: as last written */
	struct tycho_slot_settings settings;
	/** @last_used: jiffies when its queue last ran out of work */
	unsigned long last_used;
};

/**
 * struct tycho_slots - all the slots, and a mask for each thing they can be
 *
 * A slot goes from @free through @binding, then neither, then @leaving, and
 * back. The masks are guarded by &tycho_device.lock.
 */
struct tycho_slots {
	/** @slot: the slots */
	struct tycho_slot slot[TYCHO_SLOTS];
	/** @count: how many of them are used; constant */
	unsigned int count;
	/** @free: those with no queue */
	unsigned long free;
	/** @binding: those whose bind command is not done yet */
	unsigned long binding;
	/** @leaving: those whose unbind or kill command is not done yet */
	unsigned long leaving;
	/** @busy: those whose queue has work */
	unsigned long busy;
	/** @doomed: those whose queue is to leave: it has failed, stopped or other SMs */
	unsigned long doomed;
	/** @invalidate_lock: keeps invalidations to one mailbox entry */
	struct mutex invalidate_lock;
};

/**
 * struct tycho_guard - watches the policy; guarded by &tycho_device.lock
 */
struct tycho_guard {
	/** @clock_ns: the device time that has been used, and the CPU time when none was */
	u64 clock_ns;
	/** @waiting: the queues with unsignalled fences, the longest unserved first */
	struct list_head waiting;
	/** @starved: the one that runs in spite of the policy, or NULL */
	struct tycho_queue *starved;
	/** @rescued_id: the last of those, until the policy has it run */
	u64 rescued_id;
	/** @stalled_ns: the CPU time for which work has waited beside an idle GPU */
	u64 stalled_ns;
	/** @window_ns: the CPU time from which the next two count */
	u64 window_ns;
	/** @interrupts: those of the device and the timer */
	unsigned int interrupts;
	/** @interrupt_ns: the CPU time that they took */
	u64 interrupt_ns;
};

/**
 * struct tycho_sched - the slot scheduler; guarded by &tycho_device.lock
 */
struct tycho_sched {
	/** @queues: all that have not failed */
	struct list_head queues;
	/** @copy_queues: the busy ones that only copy */
	struct list_head copy_queues;
	/** @parked: those that are blocked, and sit out until the next tick */
	struct list_head parked;
	/** @throttled: those that have spent their budgets */
	struct list_head throttled;
	/** @timer: for the policy, and for the first of those to get more */
	struct hrtimer timer;
	/** @timer_ns: the CPU time that it is set to, or zero */
	u64 timer_ns;
	/** @notifier: hears when another policy is chosen */
	struct notifier_block notifier;
	/** @plan: the last one, which is too large for the stack */
	struct tycho_plan plan;
	/** @policy: decides who runs */
	const struct tycho_policy *policy;
	/** @epoch: counts the changes of @policy */
	u32 epoch;
	/** @policy_state: its memory */
	void *policy_state;
	/** @policy_ns: the CPU time up to which it has been advanced */
	u64 policy_ns;
	/** @busy_queues: how many of @queues have work */
	unsigned int busy_queues;
	/** @paused: every slot is to be emptied, and stay so */
	bool paused;
	/** @stale: something has happened that the plan may depend on */
	bool stale;
	/** @list: the last run list posted, whose slice_ns is zeroed on expiry */
	struct tycho_run_list list;
	/** @listed: the slots in @list that still hold the same queue */
	unsigned long listed;
	/** @slice_id: the &tycho_plan.slice_id of the slice in @list */
	u32 slice_id;
	/** @slice_start: jiffies when that slice began */
	unsigned long slice_start;
	/** @slice_restarts: how many later lists have restarted its timer */
	unsigned int slice_restarts;
};

/**
 * struct tycho_watchdog - ticks while the device has work or commands
 *
 * Guarded by &tycho_device.lock.
 */
struct tycho_watchdog {
	/** @timer: the next tick */
	struct timer_list timer;
	/** @armed_ns: the CPU time at which that was asked for */
	u64 armed_ns;
	/** @heartbeat: the mailbox ticket of the last one */
	u64 heartbeat;
};

/**
 * struct tycho_coredump - the device as a reset found it
 * @snapshot: memory kept for the purpose, since a reset may not allocate
 * @work: hands a copy to devcoredump
 * @full: @snapshot belongs to @work
 */
struct tycho_coredump {
	struct tycho_snapshot *snapshot;
	struct work_struct work;
	bool full;
};

/**
 * enum tycho_device_state - whether the firmware can be given work
 * @TYCHO_DEVICE_RESETTING: not now; jobs wait in their rings
 * @TYCHO_DEVICE_RUNNING: it can
 * @TYCHO_DEVICE_SUSPENDED: not until it resumes; no slot is in use
 * @TYCHO_DEVICE_GONE: never again; once the slots and device memory are empty,
 *	nothing touches &tycho_device.bus or &tycho_device.control
 */
enum tycho_device_state {
	TYCHO_DEVICE_RESETTING,
	TYCHO_DEVICE_RUNNING,
	TYCHO_DEVICE_SUSPENDED,
	TYCHO_DEVICE_GONE,
};

/**
 * struct tycho_device - one GPU; it lasts as long as any file or address space
 */
struct tycho_device {
	/** @drm: the base */
	struct drm_device drm;
	/** @bus: the carrier */
	struct tycho_bus *bus;
	/** @control: control memory */
	struct tycho_control __iomem *control;
	/** @identity: a checked copy of the hardware's; constant */
	struct tycho_identity identity;
	/** @firmware: the image, kept for resets; constant */
	const struct firmware *firmware;
	/** @firmware_version: from the image's header; constant */
	u32 firmware_version;
	/** @dma: the system memory that it can reach */
	struct tycho_dma dma;
	/** @imports: likewise, of other drivers, whose locks unmapping takes */
	struct tycho_dma imports;
	/** @blocks: its page tables, rings and queues' records */
	struct tycho_blocks blocks;
	/** @mman: its buffers */
	struct tycho_mman mman;
	/** @paging: the engine that moves them */
	struct tycho_paging paging;
	/** @display: its display; constant */
	struct tycho_display *display;
	/** @scans_out: the display is on; see &tycho_display.lock. It may be read unlocked. */
	bool scans_out;
	/** @users: each &struct tycho_user, by user ID */
	struct xarray users;
	/** @wq: runs the drm_scheds */
	struct workqueue_struct *wq;
	/** @bind_wq: applies queued binds, which may be long and wait for the firmware */
	struct workqueue_struct *bind_wq;
	/** @reset_wq: runs @reset_work, however many binds wait for it */
	struct workqueue_struct *reset_wq;
	/** @coredump: what the last reset found */
	struct tycho_coredump coredump;
	/** @reset_work: recovers from broken firmware */
	struct work_struct reset_work;
	/** @reset_sequence: of the last reset asked for; one is made at a time */
	u32 reset_sequence;

	/**
	 * @lock: guards the members below, and each queue's share of the
	 * scheduler's state. The interrupt handler takes it.
	 */
	spinlock_t lock;
	/** @state: whether the firmware can be given work */
	enum tycho_device_state state;
	/** @polled_ns: the CPU time at which the last look at it began */
	u64 polled_ns;
	/** @mailbox: commands to the firmware */
	struct tycho_mailbox mailbox;
	/** @slots: which queues the firmware knows */
	struct tycho_slots slots;
	/** @sched: which of them run */
	struct tycho_sched sched;
	/** @guard: what no policy may do */
	struct tycho_guard guard;
	/** @earlier_modes: the switches up to the last reset */
	struct tycho_modes earlier_modes;
	/** @usage: what all queues have had */
	struct tycho_usage usage;
	/** @resets: how many have been needed */
	u32 resets;
	/** @symptom: the reason for the last */
	const char *symptom;
	/** @ecc_corrected: the hardware's count, as last read */
	u32 ecc_corrected;
	/** @ecc_uncorrected: likewise */
	u32 ecc_uncorrected;
	/** @watchdog: enforces the timeouts */
	struct tycho_watchdog watchdog;
};

static inline struct tycho_device *to_tycho_device(struct drm_device *drm)
{
	return container_of(drm, struct tycho_device, drm);
}

static inline struct tycho_device *tycho_device_of_ttm(struct ttm_device *ttm)
{
	return container_of(ttm, struct tycho_device, mman.ttm);
}

static inline bool tycho_device_is_gone(struct tycho_device *tdev)
{
	return READ_ONCE(tdev->state) == TYCHO_DEVICE_GONE;
}

/* As drm_dev_enter(), but also refuses a device that could not be reset. */
static inline bool tycho_device_enter(struct drm_device *drm, int *cookie)
{
	return !tycho_device_is_gone(to_tycho_device(drm)) &&
	       drm_dev_enter(drm, cookie);
}

/* Drops a runtime-PM reference, and restarts the autosuspend delay. */
static inline void tycho_pm_put(struct device *dev)
{
	pm_runtime_mark_last_busy(dev);
	pm_runtime_put_autosuspend(dev);
}

#endif
