// SPDX-License-Identifier: GPL-2.0 OR MIT

/**
 * DOC: Vertical blanks
 *
 * Control memory cannot say where the beam is, so the time of a blank is worked out
 * from that of an earlier one and the mode. Its interrupt only corrects that: a blank
 * cannot be later than its interrupt, nor much earlier. So timestamps do not jitter
 * with the interrupt's latency, and stay right while it is disabled. As DRM defines
 * them, they name the end of the blank, when the frame's first pixel goes out.
 */

#include <drm/drm_vblank.h>
#include <linux/io.h>
#include <linux/math64.h>

#include "tycho_vblank.h"

/* An interrupt that is later than this means that the two clocks have parted. */
#define TYCHO_VBLANK_LATENCY_NS (500 * NSEC_PER_USEC)
/* In a frame the CPU's clock may gain this on the device's: some 100 ppm. */
#define TYCHO_VBLANK_DRIFT_NS 2000

static u64 tycho_vblank_lines_ns(const struct tycho_display_timing *timing,
				 u64 lines)
{
	return mul_u64_u32_div(lines * timing->total_width, NSEC_PER_MSEC,
			       timing->clock_khz);
}

/* Works out the time of the latest blank, if it is new. */
static void tycho_vblank_look(struct tycho_display *display, bool in_its_irq)
{
	const struct tycho_display_timing *timing = &display->timing;
	s32 frames = readl(&display->regs->status.vblanks) - display->vblanks;
	u64 now_ns = ktime_get_ns(), ns, max_age_ns;

	lockdep_assert_held(&display->lock);
	if (frames <= 0)
		return;

	ns = display->vblank_ns +
	     tycho_vblank_lines_ns(timing, (u64)frames * timing->total_height);
	if (in_its_irq) {
		ns += TYCHO_VBLANK_DRIFT_NS;
		max_age_ns = TYCHO_VBLANK_LATENCY_NS;
	} else {
		max_age_ns =
			tycho_vblank_lines_ns(timing, timing->total_height);
	}
	display->vblank_ns = ns <= now_ns && now_ns - ns <= max_age_ns ? ns :
									 now_ns;
	display->vblanks += frames;
}

int tycho_vblank_enable(struct drm_crtc *crtc)
{
	writel(1, &to_tycho_display(crtc->dev)->regs->control.vblank_interrupt);
	return 0;
}

void tycho_vblank_disable(struct drm_crtc *crtc)
{
	writel(0, &to_tycho_display(crtc->dev)->regs->control.vblank_interrupt);
}

u32 tycho_vblank_get_counter(struct drm_crtc *crtc)
{
	return readl(&to_tycho_display(crtc->dev)->regs->status.vblanks);
}

bool tycho_vblank_get_timestamp(struct drm_crtc *crtc, int *max_error,
				ktime_t *time, bool in_vblank_irq)
{
	struct tycho_display *display = to_tycho_display(crtc->dev);
	const struct tycho_display_timing *timing = &display->timing;
	unsigned long flags;
	bool is_on;

	spin_lock_irqsave(&display->lock, flags);
	is_on = display->tdev->scans_out;
	if (is_on) {
		u32 lines = timing->total_height - timing->height;

		tycho_vblank_look(display, in_vblank_irq);
		*time = ns_to_ktime(display->vblank_ns +
				    tycho_vblank_lines_ns(timing, lines));
	}
	spin_unlock_irqrestore(&display->lock, flags);
	return is_on;
}

static void tycho_vblank_send(struct tycho_display *display,
			      struct drm_pending_vblank_event *event)
{
	struct drm_crtc *crtc = &display->crtc;

	display->flip_vblank =
		drm_crtc_vblank_count_and_time(crtc, &display->flip_time);
	drm_crtc_send_vblank_event(crtc, event);
}

static void tycho_vblank_end_flip(struct tycho_display *display)
{
	/* The latch may have come since DRM last read the counter. */
	drm_crtc_accurate_vblank_count(&display->crtc);
	tycho_vblank_send(display, display->event);
	drm_crtc_vblank_put(&display->crtc);
	display->event = NULL;
}

/* Has the commit's event sent when the state that it has just posted is latched. */
void tycho_vblank_arm_event(struct tycho_display *display)
{
	struct drm_crtc *crtc = &display->crtc;

	if (!crtc->state->event || drm_crtc_vblank_get(crtc))
		return;

	spin_lock_irq(&crtc->dev->event_lock);
	display->event = crtc->state->event;
	crtc->state->event = NULL;
	spin_unlock_irq(&crtc->dev->event_lock);
}

/* Sends the commit's event now, unless an interrupt has. */
void tycho_vblank_send_event(struct tycho_display *display)
{
	struct drm_crtc *crtc = &display->crtc;

	spin_lock_irq(&crtc->dev->event_lock);
	if (display->event)
		tycho_vblank_end_flip(display);
	if (crtc->state->event)
		tycho_vblank_send(display, crtc->state->event);
	crtc->state->event = NULL;
	spin_unlock_irq(&crtc->dev->event_lock);
}

/* For each interrupt while the engine is on, whatever its cause. */
void tycho_vblank_poll(struct tycho_display *display)
{
	struct drm_crtc *crtc = &display->crtc;

	/* DRM finds out from the counter whether there has been a blank. */
	drm_crtc_handle_vblank(crtc);

	spin_lock(&crtc->dev->event_lock);
	if (display->event && tycho_display_is_latched(display))
		tycho_vblank_end_flip(display);
	spin_unlock(&crtc->dev->event_lock);
	wake_up_all(&display->wait);
}
