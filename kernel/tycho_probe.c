// SPDX-License-Identifier: GPL-2.0 OR MIT

#include <drm/drm_drv.h>
#include <drm/drm_managed.h>
#include <drm/drm_print.h>
#include <linux/dma-mapping.h>
#include <linux/io.h>
#include <linux/sizes.h>

#include "tycho_bus.h"
#include "tycho_coredump.h"
#include "tycho_debugfs.h"
#include "tycho_device.h"
#include "tycho_drv.h"
#include "tycho_firmware.h"
#include "tycho_hw_mmu.h"
#include "tycho_irq.h"
#include "tycho_kms.h"
#include "tycho_mailbox.h"
#include "tycho_memory.h"
#include "tycho_pm.h"
#include "tycho_reset.h"
#include "tycho_sched.h"
#include "tycho_slot.h"
#include "tycho_user.h"
#include "tycho_watchdog.h"

#define TYCHO_MAX_CONTEXT_BYTES SZ_1G

/**
 * tycho_device_recognise() - tell, by reading alone, whether a device is ours
 * @dev: the device
 * @bus: its carrier, of which only &tycho_bus.control is needed
 *
 * Return: 0, or -ENODEV.
 */
int tycho_device_recognise(struct device *dev, struct tycho_bus *bus)
{
	u32 version;

	if (readl(&bus->control->identity.magic) != TYCHO_MAGIC)
		return -ENODEV;

	version = readl(&bus->control->identity.interface_version);
	if (version == TYCHO_INTERFACE_VERSION)
		return 0;

	dev_err(dev, "the hardware has interface version %u, not %u\n", version,
		TYCHO_INTERFACE_VERSION);
	return -ENODEV;
}

static int tycho_device_identify(struct tycho_device *tdev)
{
	struct tycho_identity *id = &tdev->identity;
	struct device *dev = tdev->drm.dev;

	memcpy_fromio(id, &tdev->control->identity, sizeof(*id));
	id->limits.name[sizeof(id->limits.name) - 1] = '\0';

	if (id->context_bytes <= TYCHO_PAGE_BYTES ||
	    id->context_bytes > TYCHO_MAX_CONTEXT_BYTES ||
	    !IS_ALIGNED(id->context_bytes, TYCHO_PAGE_BYTES))
		return dev_err_probe(dev, -EINVAL, "bad save area size %u\n",
				     id->context_bytes);
	if (id->limits.va_bits != TYCHO_VA_BITS)
		return dev_err_probe(dev, -EINVAL, "bad address width %u\n",
				     id->limits.va_bits);
	if (!id->limits.hardware_queues)
		return dev_err_probe(dev, -EINVAL, "the chip has no queues\n");
	return 0;
}

static void tycho_device_destroy_wq(struct drm_device *drm, void *wq)
{
	destroy_workqueue(wq);
}

static int tycho_device_add_wq(struct tycho_device *tdev,
			       struct workqueue_struct **wq, const char *name,
			       unsigned int flags)
{
	*wq = alloc_workqueue("%s", WQ_UNBOUND | flags, 0, name);
	if (!*wq)
		return -ENOMEM;
	return drmm_add_action_or_reset(&tdev->drm, tycho_device_destroy_wq,
					*wq);
}

/* Fences depend on what all but the last run. */
static int tycho_device_add_wqs(struct tycho_device *tdev)
{
	int ret;

	ret = tycho_device_add_wq(tdev, &tdev->wq, "tycho",
				  WQ_MEM_RECLAIM | WQ_HIGHPRI);
	if (!ret)
		ret = tycho_device_add_wq(tdev, &tdev->bind_wq, "tycho-bind",
					  WQ_MEM_RECLAIM);
	if (!ret)
		ret = tycho_device_add_wq(tdev, &tdev->reset_wq, "tycho-reset",
					  WQ_MEM_RECLAIM | WQ_HIGHPRI);
	if (!ret)
		ret = tycho_device_add_wq(tdev, &tdev->mman.wq, "tycho-memory",
					  WQ_FREEZABLE | WQ_HIGHPRI);
	return ret;
}

static int tycho_device_init(struct tycho_device *tdev)
{
	int ret;

	spin_lock_init(&tdev->lock);
	tycho_dma_init(&tdev->dma, tdev->drm.dev);
	tycho_dma_init(&tdev->imports, tdev->drm.dev);
	lockdep_set_subclass(&tdev->imports.lock, 1);
	tycho_debugfs_init(tdev);
	tycho_mailbox_init(tdev);
	tycho_watchdog_init(tdev);
	tycho_reset_init(tdev);

	ret = tycho_device_add_wqs(tdev);
	if (ret)
		return ret;

	ret = tycho_memory_init(tdev);
	if (ret)
		return ret;

	ret = tycho_coredump_init(tdev);
	if (ret)
		return ret;

	ret = tycho_users_init(tdev);
	if (ret)
		return ret;

	ret = tycho_slots_init(tdev);
	if (ret)
		return ret;

	ret = tycho_sched_init(tdev);
	if (ret)
		return ret;

	ret = tycho_kms_init(tdev);
	if (ret)
		return ret;

	dma_set_max_seg_size(tdev->drm.dev, UINT_MAX);
	ret = dma_set_mask_and_coherent(tdev->drm.dev,
					DMA_BIT_MASK(TYCHO_DMA_BITS));
	if (ret)
		return ret;

	if (!tycho_dma_is_coherent(&tdev->dma))
		return dev_err_probe(
			tdev->drm.dev, -EOPNOTSUPP,
			"needs coherent DMA, with no bounce buffers\n");
	return 0;
}

/**
 * tycho_device_probe() - start a recognised device and register its nodes
 * @dev: the device
 * @bus: its carrier
 *
 * Return: 0, or a negative errno.
 */
int tycho_device_probe(struct device *dev, struct tycho_bus *bus)
{
	struct tycho_device *tdev;
	int ret;

	tdev = devm_drm_dev_alloc(dev, &tycho_drm_driver, struct tycho_device,
				  drm);
	if (IS_ERR(tdev))
		return PTR_ERR(tdev);
	tdev->bus = bus;
	tdev->control = bus->control;
	dev_set_drvdata(dev, tdev);

	ret = tycho_device_identify(tdev);
	if (ret)
		return ret;

	ret = tycho_device_init(tdev);
	if (ret)
		return ret;

	ret = tycho_firmware_load(tdev);
	if (ret)
		return ret;

	ret = tycho_irq_init(tdev);
	if (ret)
		return ret;

	ret = tycho_reset_start_device(tdev);
	if (!ret)
		ret = drm_dev_register(&tdev->drm, 0);
	if (ret) {
		tycho_reset_stop_device(tdev);
		return ret;
	}

	tycho_pm_init(dev);
	drm_info(&tdev->drm, "%s with %u MiB and %u slots, firmware %u.%u.%u\n",
		 tdev->identity.limits.name, tdev->identity.memory.memory_mib,
		 tdev->slots.count, tdev->firmware_version >> 16,
		 (u8)(tdev->firmware_version >> 8), (u8)tdev->firmware_version);
	return 0;
}

/**
 * tycho_device_remove() - stop a device, and fail all its queues with -ENODEV
 * @dev: the device
 */
void tycho_device_remove(struct device *dev)
{
	struct tycho_device *tdev = dev_get_drvdata(dev);

	tycho_pm_fini(dev);
	drm_dev_unplug(&tdev->drm);
	tycho_reset_stop_device(tdev);
	tycho_kms_remove(tdev);
	tycho_memory_remove(tdev);
	tycho_dma_revoke_all(&tdev->dma);
	tycho_dma_revoke_all(&tdev->imports);
}
