// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Gives the display engine its state, and waits for it to be latched. */

#include <drm/drm_print.h>
#include <linux/io.h>

#include "tycho_bus.h"
#include "tycho_display.h"
#include "tycho_firmware.h"

/*
 * A frame is device time, which may pass far more slowly than the CPU's in a
 * simulation. Giving up frees memory that the engine uses, so it comes late.
 */
#define TYCHO_DISPLAY_TIMEOUT_MS 100000

/**
 * tycho_display_wait() - sleep until the engine has done something
 * @display: the display
 * @done: tells whether it has; it may not sleep
 * @killable: whether a fatal signal ends the wait
 *
 * Return: 0, -ETIMEDOUT or -ERESTARTSYS.
 */
int tycho_display_wait(struct tycho_display *display,
		       bool (*done)(struct tycho_display *display),
		       bool killable)
{
	long piece = msecs_to_jiffies(TYCHO_MAX_JUMP_MS), left = 0;

	/* In pieces, each of which makes up for a lost interrupt. */
	for (int ms = 0; ms < TYCHO_DISPLAY_TIMEOUT_MS && !left;
	     ms += TYCHO_MAX_JUMP_MS) {
		if (killable)
			left = wait_event_killable_timeout(
				display->wait, done(display), piece);
		else
			left = wait_event_timeout(display->wait, done(display),
						  piece);
	}
	return left ? min(left, 0) : -ETIMEDOUT;
}

/* Also true of a card that has been pulled out, which shows nothing any more. */
bool tycho_display_is_latched(struct tycho_display *display)
{
	return readl(&display->regs->status.latched) ==
		       readl(&display->regs->control.sequence) ||
	       readl(&display->tdev->control->identity.magic) != TYCHO_MAGIC;
}

/* On return the engine reads only what was last posted. */
void tycho_display_wait_latched(struct tycho_display *display)
{
	if (tycho_display_wait(display, tycho_display_is_latched, false))
		drm_err(&display->tdev->drm, "the display does not answer\n");
}

/* It replaces any state that has not been latched yet. */
void tycho_display_post(struct tycho_display *display)
{
	struct tycho_display_control __iomem *control = &display->regs->control;
	u32 changing = readl(&control->sequence) | 1;

	writel(changing, &control->sequence);
	/* The odd number comes before the state, and the even one after it. */
	wmb();
	memcpy_toio(&control->state, &display->next, sizeof(display->next));
	writel(changing + 1, &control->sequence);
}

/* Turns the engine on. It keeps the device awake until it is stopped. */
void tycho_display_start(struct tycho_display *display)
{
	struct tycho_display_registers __iomem *regs = display->regs;
	struct tycho_device *tdev = display->tdev;

	pm_runtime_get_sync(tdev->drm.dev);

	spin_lock_irq(&display->lock);
	/* Withdraws a capture that was left when it went off. */
	writel(readl(&regs->status.captured), &regs->control.capture.sequence);
	/* A mode begins with a blank, at the doorbell. */
	display->timing = display->next.timing;
	display->vblanks = readl(&regs->status.vblanks) + 1;
	display->vblank_ns = ktime_get_ns();
	WRITE_ONCE(tdev->scans_out, true);
	spin_unlock_irq(&display->lock);

	tycho_display_post(display);
	tdev->bus->ring_doorbell(tdev->bus);
	tycho_display_wait_latched(display);
}

void tycho_display_stop(struct tycho_display *display)
{
	struct tycho_device *tdev = display->tdev;

	display->next.timing = (struct tycho_display_timing){};
	tycho_display_post(display);
	/* In case it has gone off by itself, and has no blanks to latch at. */
	tdev->bus->ring_doorbell(tdev->bus);
	tycho_display_wait_latched(display);

	spin_lock_irq(&display->lock);
	WRITE_ONCE(tdev->scans_out, false);
	if (display->capture.result == -EINPROGRESS)
		display->capture.result = -ENODATA;
	spin_unlock_irq(&display->lock);
	wake_up_all(&display->wait);
	tycho_pm_put(tdev->drm.dev);
}
