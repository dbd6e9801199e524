// SPDX-License-Identifier: GPL-2.0 OR MIT

/**
 * DOC: Power
 *
 * To suspend, the driver unbinds every slot, which saves any work in flight, and
 * halts the device. Resuming boots the firmware as a reset does, and the queues go
 * on from their save areas.
 *
 * System sleep, like a reset of the PCI function, loses device memory. So every
 * buffer is first moved to system memory, and sleep is refused if they do not fit.
 * They come back when their address spaces have work.
 *
 * A saved job's fence cannot signal, and another driver may wait for it while it
 * suspends. So for system sleep this happens in the late phase, after theirs.
 * Waiting for the jobs to end would let any client keep the system awake. Only the
 * fences of a flip that the display's master has queued are waited for.
 *
 * Each job keeps the device awake from its submission, as does a display that is on.
 * After ``power/autosuspend_delay_ms`` with neither, 10 s by default, it is suspended,
 * and the next submission waits for it to resume. Its memory keeps its power then,
 * since programs have it mapped.
 */

#include <linux/pm_runtime.h>

#include "tycho_bus.h"
#include "tycho_device.h"
#include "tycho_ecc.h"
#include "tycho_firmware.h"
#include "tycho_kms.h"
#include "tycho_memory.h"
#include "tycho_modes.h"
#include "tycho_pm.h"
#include "tycho_reset.h"
#include "tycho_sched.h"

#define TYCHO_AUTOSUSPEND_MS 10000

/* A reset that comes meanwhile empties the slots too, or gives up. */
static bool tycho_pm_is_drained(struct tycho_device *tdev)
{
	if (tdev->state != TYCHO_DEVICE_RUNNING)
		return tdev->state != TYCHO_DEVICE_RESETTING;

	return hweight_long(tdev->slots.free) == tdev->slots.count &&
	       tdev->mailbox.posted == tdev->mailbox.done && !tdev->paging.busy;
}

static void tycho_pm_halt(struct tycho_device *tdev)
{
	bool running;

	spin_lock_irq(&tdev->lock);
	tycho_sched_pause(tdev, true);
	wait_event_lock_irq(tdev->mailbox.wait, tycho_pm_is_drained(tdev),
			    tdev->lock);
	running = tdev->state == TYCHO_DEVICE_RUNNING;
	if (running) {
		tycho_modes_keep(tdev);
		tdev->state = TYCHO_DEVICE_SUSPENDED;
	}
	spin_unlock_irq(&tdev->lock);

	/* If it does not answer now, that shows when it is resumed. */
	if (running)
		tycho_firmware_halt(tdev);
}

static int tycho_pm_runtime_resume(struct device *dev)
{
	struct tycho_device *tdev = dev_get_drvdata(dev);
	bool suspended;

	spin_lock_irq(&tdev->lock);
	tycho_sched_pause(tdev, false);
	suspended = tdev->state == TYCHO_DEVICE_SUSPENDED;
	if (suspended)
		tdev->state = TYCHO_DEVICE_RESETTING;
	spin_unlock_irq(&tdev->lock);

	if (suspended)
		tycho_reset_restart_device(tdev);
	return 0;
}

static int tycho_pm_runtime_suspend(struct device *dev)
{
	struct tycho_device *tdev = dev_get_drvdata(dev);

	tycho_pm_halt(tdev);
	tdev->bus->keep_power(tdev->bus);
	return 0;
}

static void tycho_pm_complete(struct device *dev)
{
	struct tycho_device *tdev = dev_get_drvdata(dev);

	tycho_memory_reopen(tdev);
	tycho_kms_resume(tdev);
}

/* Early, while Linux can still swap to make room. */
static int tycho_pm_prepare(struct device *dev)
{
	struct tycho_device *tdev = dev_get_drvdata(dev);
	int ret = tycho_kms_suspend(tdev) ?: tycho_memory_evacuate(tdev);

	if (ret) {
		dev_err(dev, "cannot save device memory: %pe\n", ERR_PTR(ret));
		tycho_pm_complete(dev);
	}
	return ret;
}

static int tycho_pm_suspend(struct device *dev)
{
	struct tycho_device *tdev = dev_get_drvdata(dev);

	tycho_pm_halt(tdev);
	tycho_blocks_power_off(&tdev->blocks);
	return 0;
}

static int tycho_pm_resume(struct device *dev)
{
	struct tycho_device *tdev = dev_get_drvdata(dev);

	tycho_blocks_power_on(&tdev->blocks);
	spin_lock_irq(&tdev->lock);
	tycho_ecc_restart(tdev);
	spin_unlock_irq(&tdev->lock);
	return tycho_pm_runtime_resume(dev);
}

const struct dev_pm_ops tycho_pm_ops = {
	.prepare = pm_sleep_ptr(tycho_pm_prepare),
	.complete = pm_sleep_ptr(tycho_pm_complete),
	LATE_SYSTEM_SLEEP_PM_OPS(tycho_pm_suspend, tycho_pm_resume)
		RUNTIME_PM_OPS(tycho_pm_runtime_suspend,
			       tycho_pm_runtime_resume, NULL)
};

/* The carrier is about to reset the whole card, which cannot be refused. */
void tycho_pm_before_reset(struct device *dev)
{
	struct tycho_device *tdev = dev_get_drvdata(dev);

	pm_runtime_get_sync(dev);
	tycho_kms_suspend(tdev);
	tycho_memory_save_or_lose(tdev);
	tycho_pm_suspend(dev);
}

void tycho_pm_after_reset(struct device *dev)
{
	tycho_pm_resume(dev);
	tycho_pm_complete(dev);
	tycho_pm_put(dev);
}

/* The PCI core probes with the device awake, and a reference for us to drop. */
void tycho_pm_init(struct device *dev)
{
	pm_runtime_set_autosuspend_delay(dev, TYCHO_AUTOSUSPEND_MS);
	pm_runtime_use_autosuspend(dev);
	pm_runtime_allow(dev);
	tycho_pm_put(dev);
}

void tycho_pm_fini(struct device *dev)
{
	pm_runtime_get_noresume(dev);
	pm_runtime_forbid(dev);
	pm_runtime_dont_use_autosuspend(dev);
}
