// SPDX-License-Identifier: GPL-2.0 OR MIT

#include <drm/drm_print.h>
#include <linux/firmware.h>
#include <linux/iopoll.h>
#include <linux/module.h>

#include "tycho_bus.h"
#include "tycho_device.h"
#include "tycho_firmware.h"
#include "tycho_params.h"

/* How often to look at what the device changes without an interrupt. */
#define TYCHO_POLL_US 500
/* Giving up is for good, so it takes this long however short the timeout. */
#define TYCHO_MIN_POLL_MS 5000

MODULE_FIRMWARE(TYCHO_FIRMWARE_NAME);

static int tycho_firmware_check(struct tycho_device *tdev)
{
	const struct firmware *image = tdev->firmware;
	struct tycho_firmware_header header;
	struct device *dev = tdev->drm.dev;

	if (image->size <= sizeof(header))
		return dev_err_probe(dev, -EINVAL,
				     "%s is cut off after %zu bytes\n",
				     TYCHO_FIRMWARE_NAME, image->size);

	memcpy(&header, image->data, sizeof(header));
	if (header.magic != TYCHO_FIRMWARE_MAGIC)
		return dev_err_probe(dev, -EINVAL, "%s is not Tycho firmware\n",
				     TYCHO_FIRMWARE_NAME);
	if (header.interface_version != TYCHO_INTERFACE_VERSION)
		return dev_err_probe(dev, -EINVAL,
				     "%s has interface version %u, not %u\n",
				     TYCHO_FIRMWARE_NAME,
				     header.interface_version,
				     TYCHO_INTERFACE_VERSION);
	if (header.image_bytes != image->size)
		return dev_err_probe(dev, -EINVAL,
				     "%s has %zu bytes; its header says %u\n",
				     TYCHO_FIRMWARE_NAME, image->size,
				     header.image_bytes);
	if (image->size > TYCHO_FIRMWARE_BYTES)
		return dev_err_probe(dev, -EFBIG, "%s is over %u bytes long\n",
				     TYCHO_FIRMWARE_NAME, TYCHO_FIRMWARE_BYTES);

	tdev->firmware_version = header.firmware_version;
	return 0;
}

static void tycho_firmware_release(void *image)
{
	release_firmware(image);
}

/* Fetches and checks the image, without touching the device. */
int tycho_firmware_load(struct tycho_device *tdev)
{
	struct device *dev = tdev->drm.dev;
	int ret;

	ret = request_firmware(&tdev->firmware, TYCHO_FIRMWARE_NAME, dev);
	if (ret)
		return dev_err_probe(dev, ret, "cannot load %s\n",
				     TYCHO_FIRMWARE_NAME);

	ret = devm_add_action_or_reset(dev, tycho_firmware_release,
				       (void *)tdev->firmware);
	if (ret)
		return ret;

	return tycho_firmware_check(tdev);
}

/* Sleeps until the device has @done something. Returns 0 or -ETIMEDOUT. */
int tycho_firmware_poll(bool (*done)(void *data), void *data)
{
	int left_ms =
		max(READ_ONCE(tycho_firmware_timeout_ms), TYCHO_MIN_POLL_MS);
	bool is_done = false;

	/* In pieces, of which a jump of the clock cuts short only one. */
	for (; left_ms > 0 && !is_done; left_ms -= TYCHO_MAX_JUMP_MS)
		readx_poll_timeout(done, data, is_done, is_done, TYCHO_POLL_US,
				   TYCHO_MAX_JUMP_MS * USEC_PER_MSEC);
	return is_done ? 0 : -ETIMEDOUT;
}

static bool tycho_firmware_is_reset(void *data)
{
	struct tycho_device *tdev = data;

	return readl(&tdev->control->core.sequence) == tdev->reset_sequence;
}

static int tycho_firmware_reset_core(struct tycho_device *tdev, bool run)
{
	struct tycho_control __iomem *control = tdev->control;
	int ret;

	/* A device that has been unplugged reads as all ones. */
	if (readl(&control->identity.magic) != TYCHO_MAGIC)
		return -ENODEV;

	tdev->reset_sequence = readl(&control->core.sequence) + 1;
	writel(run, &control->reset.run);
	writel(tdev->reset_sequence, &control->reset.sequence);
	tdev->bus->ring_doorbell(tdev->bus);

	ret = tycho_firmware_poll(tycho_firmware_is_reset, tdev);
	if (ret)
		drm_err(&tdev->drm, "the hardware does not answer a reset\n");
	return ret;
}

/* Drops all work. Even if that fails, none of it makes any more DMA. */
int tycho_firmware_halt(struct tycho_device *tdev)
{
	int ret = tycho_firmware_reset_core(tdev, false);

	/* The display needs the bus for its interrupts and for system memory. */
	if (ret || !READ_ONCE(tdev->scans_out))
		tdev->bus->allow_dma(tdev->bus, false);
	return ret;
}

/* Tells whether the core has stopped by itself, and logs why. */
bool tycho_firmware_crashed(struct tycho_device *tdev)
{
	struct tycho_core_status __iomem *core = &tdev->control->core;

	if (readl(&core->state) == TYCHO_CORE_RUNNING)
		return false;

	drm_err_ratelimited(&tdev->drm,
			    "the firmware crashed at %#x with cause %u\n",
			    readl(&core->crash_pc), readl(&core->crash_cause));
	return true;
}

static bool tycho_firmware_is_ready(struct tycho_device *tdev)
{
	return readl(&tdev->control->firmware.ready) == TYCHO_FIRMWARE_MAGIC;
}

static bool tycho_firmware_boot_has_ended(void *tdev)
{
	return tycho_firmware_is_ready(tdev) || tycho_firmware_crashed(tdev);
}

/* Starts a halted core from a fresh copy of the image, with no commands. */
int tycho_firmware_boot(struct tycho_device *tdev)
{
	int ret;

	memcpy_toio((void __iomem *)tdev->control + TYCHO_FIRMWARE_OFFSET,
		    tdev->firmware->data, tdev->firmware->size);
	writel(0, &tdev->control->commands_posted);
	tdev->bus->allow_dma(tdev->bus, true);

	ret = tycho_firmware_reset_core(tdev, true);
	if (ret)
		return ret;

	ret = tycho_firmware_poll(tycho_firmware_boot_has_ended, tdev);
	if (ret) {
		drm_err(&tdev->drm, "the firmware does not start\n");
		return ret;
	}
	return tycho_firmware_is_ready(tdev) ? 0 : -EIO;
}
