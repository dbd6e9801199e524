// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The CRTC: the engine's mode, and the moment at which a commit reaches it. */

#include <drm/drm_atomic.h>
#include <drm/drm_atomic_helper.h>
#include <drm/drm_vblank.h>

#include "tycho_kms.h"
#include "tycho_vblank.h"

static struct tycho_display_timing
tycho_crtc_timing(const struct drm_display_mode *mode)
{
	return (struct tycho_display_timing){
		.clock_khz = mode->clock,
		.width = mode->hdisplay,
		.height = mode->vdisplay,
		.total_width = mode->htotal,
		.total_height = mode->vtotal,
	};
}

static enum drm_mode_status
tycho_crtc_mode_valid(struct drm_crtc *crtc,
		      const struct drm_display_mode *mode)
{
	struct tycho_display_timing timing = tycho_crtc_timing(mode);

	if (mode->flags & DRM_MODE_FLAG_INTERLACE)
		return MODE_NO_INTERLACE;
	if (mode->flags & DRM_MODE_FLAG_DBLSCAN || mode->vscan > 1)
		return MODE_NO_DBLESCAN;
	if (mode->flags & DRM_MODE_FLAG_3D_MASK)
		return MODE_NO_STEREO;
	/* A device with no monitor need not have an engine either. */
	if (!to_tycho_display(crtc->dev)->edid)
		return MODE_NOMODE;
	return tycho_display_timing_is_valid(&timing) ? MODE_OK : MODE_BAD;
}

static int tycho_crtc_atomic_check(struct drm_crtc *crtc,
				   struct drm_atomic_commit *state)
{
	struct drm_crtc_state *new = drm_atomic_get_new_crtc_state(state, crtc);

	if (!new->enable)
		return 0;
	if (to_tycho_display(crtc->dev)->closed)
		return drm_dev_is_unplugged(crtc->dev) ? -ENODEV : -EBUSY;
	/* Removing a framebuffer may not fail, so only a new mode is refused. */
	if (new->active && drm_atomic_crtc_needs_modeset(new) &&
	    tycho_device_is_gone(to_tycho_device(crtc->dev)))
		return -ENODEV;

	/* So the display goes off when its master exits, and the device can sleep. */
	return drm_atomic_helper_check_crtc_primary_plane(new);
}

static void tycho_crtc_atomic_enable(struct drm_crtc *crtc,
				     struct drm_atomic_commit *state)
{
	struct drm_crtc_state *new = drm_atomic_get_new_crtc_state(state, crtc);
	struct tycho_display *display = to_tycho_display(crtc->dev);

	display->next.timing = tycho_crtc_timing(&new->mode);
	tycho_display_start(display);
	drm_crtc_vblank_on(crtc);
}

static void tycho_crtc_atomic_disable(struct drm_crtc *crtc,
				      struct drm_atomic_commit *state)
{
	drm_crtc_vblank_off(crtc);
	tycho_display_stop(to_tycho_display(crtc->dev));
}

/* A cursor that only moves has no event, and leaves no buffer to be unpinned. */
static bool tycho_crtc_must_wait(struct drm_atomic_commit *state)
{
	struct drm_plane_state *old, *new;
	struct drm_plane *plane;
	int i;

	for_each_oldnew_plane_in_state(state, plane, old, new, i) {
		if (old->fb != new->fb || old->visible != new->visible)
			return true;
	}
	return !state->legacy_cursor_update;
}

static void tycho_crtc_atomic_flush(struct drm_crtc *crtc,
				    struct drm_atomic_commit *state)
{
	struct drm_crtc_state *new = drm_atomic_get_new_crtc_state(state, crtc);
	struct tycho_display *display = to_tycho_display(crtc->dev);

	/* The engine is off, and gets its planes when it is started. */
	if (!new->active || drm_atomic_crtc_needs_modeset(new))
		return;

	tycho_display_post(display);
	if (tycho_crtc_must_wait(state)) {
		tycho_vblank_arm_event(display);
		tycho_display_wait_latched(display);
	}
}

static const struct drm_crtc_helper_funcs tycho_crtc_helper_funcs = {
	.mode_valid = tycho_crtc_mode_valid,
	.atomic_check = tycho_crtc_atomic_check,
	.atomic_flush = tycho_crtc_atomic_flush,
	.atomic_enable = tycho_crtc_atomic_enable,
	.atomic_disable = tycho_crtc_atomic_disable,
};

static const struct drm_crtc_funcs tycho_crtc_funcs = {
	.reset = drm_atomic_helper_crtc_reset,
	.destroy = drm_crtc_cleanup,
	.set_config = drm_atomic_helper_set_config,
	.page_flip = drm_atomic_helper_page_flip,
	.atomic_duplicate_state = drm_atomic_helper_crtc_duplicate_state,
	.atomic_destroy_state = drm_atomic_helper_crtc_destroy_state,
	.enable_vblank = tycho_vblank_enable,
	.disable_vblank = tycho_vblank_disable,
	.get_vblank_counter = tycho_vblank_get_counter,
	.get_vblank_timestamp = tycho_vblank_get_timestamp,
};

int tycho_crtc_init(struct tycho_display *display)
{
	struct drm_device *drm = &display->tdev->drm;
	int ret;

	ret = drm_crtc_init_with_planes(drm, &display->crtc,
					&display->planes[TYCHO_PRIMARY_PLANE],
					&display->planes[TYCHO_CURSOR_PLANE],
					&tycho_crtc_funcs, NULL);
	if (ret)
		return ret;

	drm_crtc_helper_add(&display->crtc, &tycho_crtc_helper_funcs);
	drm->max_vblank_count = U32_MAX;
	return drm_vblank_init(drm, 1);
}
