/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef TYCHO_DISPLAY_H
#define TYCHO_DISPLAY_H

#include <drm/drm_connector.h>
#include <drm/drm_crtc.h>
#include <drm/drm_encoder.h>
#include <drm/drm_plane.h>

#include "tycho_device.h"

/**
 * struct tycho_capture - the copy of a frame that has been asked for
 */
struct tycho_capture {
	/** @lock: held from a request until its answer; guards @surface */
	struct mutex lock;
	/** @surface: where it goes, pinned; it outlasts a caller that is killed */
	struct tycho_surface *surface;
	/** @result: -EINPROGRESS, 0 or an error; guarded by &tycho_display.lock */
	int result;
};

/**
 * struct tycho_display - the display engine, and the KMS objects that stand for it
 */
struct tycho_display {
	/** @tdev: the device; constant */
	struct tycho_device *tdev;
	/** @regs: the engine's part of control memory; constant */
	struct tycho_display_registers __iomem *regs;
	/** @edid: the monitor's, or NULL if there is none; constant */
	const struct drm_edid *edid;
	/** @planes: in the engine's order */
	struct drm_plane planes[TYCHO_PLANES];
	/** @crtc: the only one */
	struct drm_crtc crtc;
	/** @encoder: likewise */
	struct drm_encoder encoder;
	/** @connector: likewise */
	struct drm_connector connector;
	/** @next: what the engine is to latch; commits change it one at a time */
	struct tycho_display_state next;
	/**
	 * @closed: no commit may enable the CRTC, since the card is being emptied;
	 * guarded by the CRTC's lock
	 */
	bool closed;
	/** @saved: what to show again afterwards, or NULL */
	struct drm_atomic_commit *saved;
	/** @saved_fb: the primary plane's there, if a file had it then; or NULL */
	struct drm_framebuffer *saved_fb;
	/** @event: for the pending flip; guarded by &drm_device.event_lock */
	struct drm_pending_vblank_event *event;
	/** @flip_vblank: the number in the last event sent; under the same lock */
	u64 flip_vblank;
	/** @flip_time: and its CPU time */
	ktime_t flip_time;
	/** @wait: woken by each interrupt while the engine is on */
	wait_queue_head_t wait;
	/** @capture: a screenshot */
	struct tycho_capture capture;

	/** @lock: guards the members below, and &tycho_device.scans_out */
	spinlock_t lock;
	/** @timing: the mode, while the engine is on */
	struct tycho_display_timing timing;
	/** @vblanks: its count, as last read */
	u32 vblanks;
	/** @vblank_ns: the CPU time at which that blank began */
	u64 vblank_ns;
};

static inline struct tycho_display *to_tycho_display(struct drm_device *drm)
{
	return to_tycho_device(drm)->display;
}

/* For a commit's tail, of which one runs at a time. */
void tycho_display_start(struct tycho_display *display);
void tycho_display_post(struct tycho_display *display);
void tycho_display_wait_latched(struct tycho_display *display);
void tycho_display_stop(struct tycho_display *display);
bool tycho_display_is_latched(struct tycho_display *display);

int tycho_display_wait(struct tycho_display *display,
		       bool (*done)(struct tycho_display *display),
		       bool killable);

#endif
