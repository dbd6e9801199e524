// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * The interrupt means only "look again". Looking is a few reads for each busy
 * slot, so it is done in the handler, which also signals the fences.
 */

#include <linux/interrupt.h>

#include "tycho_bus.h"
#include "tycho_device.h"
#include "tycho_ecc.h"
#include "tycho_events.h"
#include "tycho_firmware.h"
#include "tycho_guard.h"
#include "tycho_irq.h"
#include "tycho_mailbox.h"
#include "tycho_paging.h"
#include "tycho_sched.h"
#include "tycho_status.h"
#include "tycho_trace.h"
#include "tycho_vblank.h"

/* Acts on whatever the device has reported. */
void tycho_irq_poll(struct tycho_device *tdev)
{
	lockdep_assert_held(&tdev->lock);

	/* Programs go on using the memory of a device that is idle and halted. */
	if (tdev->state == TYCHO_DEVICE_SUSPENDED)
		tycho_ecc_poll(tdev);
	if (tdev->state != TYCHO_DEVICE_RUNNING)
		return;

	tdev->polled_ns = ktime_get_ns();
	tycho_mailbox_poll(tdev);
	tycho_slots_poll(tdev);
	tycho_sched_poll(tdev);
	tycho_paging_poll(tdev);
	if (tycho_firmware_crashed(tdev))
		tycho_on_firmware_error(tdev, "has crashed");
	else
		tycho_ecc_poll(tdev);

	tycho_sched_update(tdev);
	tycho_mailbox_flush(tdev);
}

static irqreturn_t tycho_irq_handler(int irq, void *data)
{
	struct tycho_device *tdev = data;

	/* First, since it takes the time of a blank. */
	if (READ_ONCE(tdev->scans_out))
		tycho_vblank_poll(tdev->display);

	spin_lock(&tdev->lock);
	trace_tycho_interrupt(&tdev->mailbox);
	tycho_irq_poll(tdev);
	if (tdev->state == TYCHO_DEVICE_RUNNING)
		tycho_guard_count_interrupt(tdev, tdev->polled_ns);
	spin_unlock(&tdev->lock);
	return IRQ_HANDLED;
}

int tycho_irq_init(struct tycho_device *tdev)
{
	struct device *dev = tdev->drm.dev;
	int ret;

	ret = devm_request_irq(dev, tdev->bus->irq, tycho_irq_handler, 0,
			       KBUILD_MODNAME, tdev);
	if (ret)
		return dev_err_probe(dev, ret, "cannot get the interrupt\n");
	return 0;
}
