// SPDX-License-Identifier: GPL-2.0 OR MIT

/**
 * DOC: Mode setting
 *
 * The display engine shares only the interrupt with the rest of the GPU. A flip
 * needs no slot and no firmware, so it waits for nothing but its own fences, and goes
 * on through a reset. Only a buffer that may not be pinned on the card is moved first.
 *
 * A commit's tail sleeps until the engine has latched its state, and unpins the old
 * buffers, before it reports that the hardware is done. So the next commit finds
 * nothing pending, and one that turns the display off leaves nothing pinned. DRM's
 * own waits for a blank are not used: they give up after a fixed CPU time, and the
 * old buffer would be freed while it is on the screen.
 *
 * System sleep, a reset of the PCI function and unbinding turn the display off before
 * they empty the card. The first two then restore it.
 */

#include <drm/drm_atomic.h>
#include <drm/drm_atomic_helper.h>
#include <drm/drm_fourcc.h>
#include <drm/drm_managed.h>
#include <drm/drm_print.h>
#include <drm/drm_probe_helper.h>

#include "tycho_bus.h"
#include "tycho_capture.h"
#include "tycho_compat.h"
#include "tycho_framebuffer.h"
#include "tycho_kms.h"
#include "tycho_trace.h"
#include "tycho_vblank.h"

#define TYCHO_MAX_FRAMEBUFFER_SIZE 16384
/* What user space is advised to use. */
#define TYCHO_CURSOR_SIZE 64

/* The framebuffer that a commit gives the primary plane: 0 for none, or -ENOENT. */
static int tycho_kms_primary_fb(struct drm_atomic_commit *state)
{
	struct drm_plane *plane = to_tycho_display(state->dev)->crtc.primary;
	struct drm_plane_state *new =
		drm_atomic_get_new_plane_state(state, plane);

	if (!new)
		return -ENOENT;
	return new->visible ? new->fb->base.id : 0;
}

/* Unlike the tail, this runs in the process that commits. */
static int tycho_kms_commit_setup(struct drm_atomic_commit *state)
{
	int fb = tycho_kms_primary_fb(state);

	if (fb >= 0)
		trace_tycho_commit(fb);
	return 0;
}

static void tycho_kms_end_flip(struct drm_atomic_commit *state)
{
	struct tycho_display *display = to_tycho_display(state->dev);
	struct drm_crtc_state *new =
		drm_atomic_get_new_crtc_state(state, &display->crtc);
	int fb = tycho_kms_primary_fb(state);

	if (!new)
		return;

	tycho_vblank_send_event(display);
	if (fb >= 0)
		trace_tycho_flip(fb, display->flip_vblank, display->flip_time,
				 drm_atomic_crtc_needs_modeset(new));
}

static void tycho_kms_commit_tail(struct drm_atomic_commit *state)
{
	drm_atomic_helper_commit_modeset_disables(state->dev, state);
	drm_atomic_helper_commit_planes(state->dev, state, 0);
	drm_atomic_helper_commit_modeset_enables(state->dev, state);
	tycho_kms_end_flip(state);
	drm_atomic_helper_cleanup_planes(state->dev, state);
	drm_atomic_helper_commit_hw_done(state);
}

static struct drm_framebuffer *tycho_kms_fb_create(struct drm_device *drm,
						   struct drm_file *file,
						   TYCHO_FB_CREATE_ARGS)
{
	return tycho_framebuffer_create(drm, file, TYCHO_FB_CREATE_INFO, args);
}

static const struct drm_mode_config_funcs tycho_kms_funcs = {
	.fb_create = tycho_kms_fb_create,
	.atomic_check = drm_atomic_helper_check,
	.atomic_commit = drm_atomic_helper_commit,
};

static const struct drm_mode_config_helper_funcs tycho_kms_helper_funcs = {
	.atomic_commit_setup = tycho_kms_commit_setup,
	.atomic_commit_tail = tycho_kms_commit_tail,
};

static int tycho_kms_init_config(struct drm_device *drm)
{
	struct drm_mode_config *config = &drm->mode_config;
	int ret = drmm_mode_config_init(drm);

	if (ret)
		return ret;

	config->min_width = 1;
	config->min_height = 1;
	config->max_width = TYCHO_MAX_FRAMEBUFFER_SIZE;
	config->max_height = TYCHO_MAX_FRAMEBUFFER_SIZE;
	config->cursor_width = TYCHO_CURSOR_SIZE;
	config->cursor_height = TYCHO_CURSOR_SIZE;
	config->preferred_depth = 24;
	/* Reading the card through the BAR is slow. */
	config->prefer_shadow = true;
	config->funcs = &tycho_kms_funcs;
	config->helper_private = &tycho_kms_helper_funcs;
	return 0;
}

int tycho_kms_init(struct tycho_device *tdev)
{
	struct drm_device *drm = &tdev->drm;
	struct tycho_display *display;
	int ret;

	display = drmm_kzalloc(drm, sizeof(*display), GFP_KERNEL);
	if (!display)
		return -ENOMEM;

	tdev->display = display;
	display->tdev = tdev;
	display->regs = &tdev->control->display;
	spin_lock_init(&display->lock);
	init_waitqueue_head(&display->wait);

	ret = tycho_capture_init(display);
	if (!ret)
		ret = tycho_kms_init_config(drm);
	if (!ret)
		ret = tycho_planes_init(display);
	if (!ret)
		ret = tycho_crtc_init(display);
	if (!ret)
		ret = tycho_connector_init(display);
	if (ret)
		return ret;

	drm_mode_config_reset(drm);
	/* Only a master can ask for this, but anybody may list the modes. */
	guard(mutex)(&drm->mode_config.mutex);
	drm_helper_probe_single_connector_modes(&display->connector, 0, 0);
	return 0;
}

static void tycho_kms_forget(struct tycho_display *display)
{
	if (display->saved)
		drm_atomic_commit_put(display->saved);
	display->saved = NULL;
	display->saved_fb = NULL;
}

static int tycho_kms_close(struct tycho_display *display,
			   struct drm_modeset_acquire_ctx *ctx)
{
	struct drm_device *drm = &display->tdev->drm;
	struct drm_crtc_commit *last = display->crtc.state->commit;
	struct drm_framebuffer *fb = display->crtc.primary->state->fb;
	struct drm_atomic_commit *saved;
	int ret;

	/* The next commit would wait too, but a signal could make it fail. */
	if (last)
		wait_for_completion(&last->cleanup_done);

	saved = drm_atomic_helper_duplicate_state(drm, ctx);
	if (IS_ERR(saved))
		return PTR_ERR(saved);

	ret = drm_atomic_helper_disable_all(drm, ctx);
	if (ret) {
		drm_atomic_commit_put(saved);
		return ret;
	}
	display->saved = saved;
	display->saved_fb = fb && !list_empty(&fb->filp_head) ? fb : NULL;
	display->closed = true;
	return 0;
}

/* Turns the display off, and keeps it so until tycho_kms_resume(). */
int tycho_kms_suspend(struct tycho_device *tdev)
{
	struct drm_device *drm = &tdev->drm;
	struct drm_modeset_acquire_ctx ctx;
	int ret;

	DRM_MODESET_LOCK_ALL_BEGIN(drm, ctx, 0, ret);
	ret = tycho_kms_close(tdev->display, &ctx);
	DRM_MODESET_LOCK_ALL_END(drm, ctx, ret);

	if (ret)
		drm_err(drm, "cannot turn the display off: %pe\n",
			ERR_PTR(ret));
	return ret;
}

/*
 * Not drm_atomic_helper_resume(), which frees the objects' states with no lock:
 * programs go on running through a reset of the function.
 */
void tycho_kms_resume(struct tycho_device *tdev)
{
	struct tycho_display *display = tdev->display;
	struct drm_device *drm = &tdev->drm;
	struct drm_modeset_acquire_ctx ctx;
	int ret = 0;

	DRM_MODESET_LOCK_ALL_BEGIN(drm, ctx, 0, ret);
	display->closed = false;
	/* A framebuffer that has been removed meanwhile must not come back. */
	if (display->saved_fb && list_empty(&display->saved_fb->filp_head))
		tycho_kms_forget(display);
	if (display->saved)
		ret = drm_atomic_helper_commit_duplicated_state(display->saved,
								&ctx);
	DRM_MODESET_LOCK_ALL_END(drm, ctx, ret);

	if (ret)
		drm_err(drm, "cannot restore the display: %pe\n", ERR_PTR(ret));
	tycho_kms_forget(display);
}

/* Once all jobs have failed, so that no flip waits for one. */
void tycho_kms_remove(struct tycho_device *tdev)
{
	tycho_kms_suspend(tdev);
	tycho_kms_forget(tdev->display);
	tycho_capture_fini(tdev->display);
	/* Halting the core has left it on for the display. */
	tdev->bus->allow_dma(tdev->bus, false);
}
