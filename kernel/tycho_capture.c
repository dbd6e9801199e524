// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Screenshots: the display engine writes a frame to a buffer.
 *
 * A writeback connector would serve only the DRM master. GETFB2 names the buffer of
 * the last commit, which may still wait for its fence, and its owner may draw in it
 * again while it is being read.
 */

#include <drm/drm_managed.h>
#include <linux/io.h>

#include "tycho_capture.h"
#include "tycho_drm.h"
#include "tycho_surface.h"

#define TYCHO_CAPTURE_PIXEL_BYTES 4
#define TYCHO_CAPTURE_MAX_BYTES                                    \
	((u64)TYCHO_DISPLAY_MAX_WIDTH * TYCHO_DISPLAY_MAX_HEIGHT * \
	 TYCHO_CAPTURE_PIXEL_BYTES)

/* While one is in progress the engine is on, and so the device is there. */
static int tycho_capture_read_result(struct tycho_display *display)
{
	struct tycho_display_registers __iomem *regs = display->regs;

	if (readl(&display->tdev->control->identity.magic) != TYCHO_MAGIC)
		return -ENODEV;
	if (readl(&regs->status.captured) !=
	    readl(&regs->control.capture.sequence))
		return -EINPROGRESS;
	return readl(&regs->status.capture_fault) ? -EIO : 0;
}

static bool tycho_capture_has_ended(struct tycho_display *display)
{
	struct tycho_capture *capture = &display->capture;
	bool has_ended;

	spin_lock_irq(&display->lock);
	if (capture->result == -EINPROGRESS)
		capture->result = tycho_capture_read_result(display);
	has_ended = capture->result != -EINPROGRESS;
	spin_unlock_irq(&display->lock);
	return has_ended;
}

static void tycho_capture_release(struct tycho_capture *capture)
{
	if (!capture->surface)
		return;

	tycho_surface_unpin(capture->surface);
	tycho_surface_destroy(capture->surface);
	capture->surface = NULL;
}

/* If the wait fails, the engine may still write, so the surface stays. */
static int tycho_capture_finish(struct tycho_display *display)
{
	int ret = tycho_display_wait(display, tycho_capture_has_ended, true);

	if (!ret)
		tycho_capture_release(&display->capture);
	return ret;
}

static int tycho_capture_request(struct tycho_display *display,
				 struct drm_tycho_capture *args)
{
	struct tycho_display_capture __iomem *regs =
		&display->regs->control.capture;
	struct tycho_surface *surface = display->capture.surface;
	u64 page_table = tycho_surface_page_table(surface), address = 0;

	lockdep_assert_held(&display->lock);
	if (!display->tdev->scans_out)
		return -ENODATA;

	args->width = display->timing.width;
	args->height = display->timing.height;
	if (surface->bytes <
	    (u64)args->width * args->height * TYCHO_CAPTURE_PIXEL_BYTES)
		return -ENOSPC;

	memcpy_toio(&regs->page_table, &page_table, sizeof(page_table));
	memcpy_toio(&regs->address, &address, sizeof(address));
	writel(readl(&display->regs->status.captured) + 1, &regs->sequence);
	display->capture.result = -EINPROGRESS;
	return 0;
}

static int tycho_capture_into(struct tycho_display *display,
			      struct drm_file *file, struct drm_gem_object *obj,
			      struct drm_tycho_capture *args)
{
	struct tycho_capture *capture = &display->capture;
	struct tycho_surface *surface;
	int ret;

	surface = tycho_surface_create(
		file, obj, 0, min_t(u64, obj->size, TYCHO_CAPTURE_MAX_BYTES));
	if (IS_ERR(surface))
		return PTR_ERR(surface);

	ret = tycho_surface_pin(surface, TYCHO_ACCESS_WRITE);
	if (ret) {
		tycho_surface_destroy(surface);
		return ret;
	}

	capture->surface = surface;
	spin_lock_irq(&display->lock);
	ret = tycho_capture_request(display, args);
	spin_unlock_irq(&display->lock);
	if (ret) {
		tycho_capture_release(capture);
		return ret;
	}
	return tycho_capture_finish(display) ?: READ_ONCE(capture->result);
}

int tycho_capture_ioctl(struct drm_device *drm, void *data,
			struct drm_file *file)
{
	struct tycho_display *display = to_tycho_display(drm);
	struct drm_tycho_capture *args = data;
	struct drm_gem_object *obj;
	int ret;

	if (args->flags)
		return -EINVAL;

	obj = drm_gem_object_lookup(file, args->handle);
	if (!obj)
		return -ENOENT;

	ret = mutex_lock_killable(&display->capture.lock);
	if (!ret) {
		/* First any that a killed caller has left. */
		ret = tycho_capture_finish(display);
		if (!ret)
			ret = tycho_capture_into(display, file, obj, args);
		mutex_unlock(&display->capture.lock);
	}
	drm_gem_object_put(obj);
	return ret;
}

int tycho_capture_init(struct tycho_display *display)
{
	return drmm_mutex_init(&display->tdev->drm, &display->capture.lock);
}

/* The engine is off for good. */
void tycho_capture_fini(struct tycho_display *display)
{
	guard(mutex)(&display->capture.lock);
	tycho_capture_release(&display->capture);
}
