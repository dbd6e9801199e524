// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The primary and cursor planes. Both can be anywhere, and neither is scaled. */

#include <drm/drm_atomic.h>
#include <drm/drm_atomic_helper.h>
#include <drm/drm_blend.h>
#include <drm/drm_fourcc.h>
#include <drm/drm_gem_atomic_helper.h>

#include "tycho_framebuffer.h"
#include "tycho_kms.h"

/* In the order of &enum tycho_plane_format. */
static const u32 tycho_primary_formats[] = {
	DRM_FORMAT_XRGB8888, DRM_FORMAT_ARGB8888, DRM_FORMAT_XBGR8888,
	DRM_FORMAT_ABGR8888, DRM_FORMAT_RGB565,
};

static const u32 tycho_cursor_formats[] = { DRM_FORMAT_ARGB8888 };

static const u64 tycho_plane_modifiers[] = { DRM_FORMAT_MOD_LINEAR,
					     DRM_FORMAT_MOD_INVALID };

static enum tycho_plane_format tycho_plane_format_of(u32 fourcc)
{
	for (unsigned int i = 0; i < ARRAY_SIZE(tycho_primary_formats); i++) {
		if (tycho_primary_formats[i] == fourcc)
			return TYCHO_PLANE_XRGB8888 + i;
	}
	return TYCHO_PLANE_OFF;
}

static int tycho_plane_prepare_fb(struct drm_plane *plane,
				  struct drm_plane_state *state)
{
	/* Jobs leave no fences in buffers, so any that it finds are user space's. */
	int ret = drm_gem_plane_helper_prepare_fb(plane, state);

	if (ret || !state->visible)
		return ret;

	return tycho_surface_pin(tycho_framebuffer_surface(state->fb),
				 TYCHO_ACCESS_READ);
}

static void tycho_plane_cleanup_fb(struct drm_plane *plane,
				   struct drm_plane_state *state)
{
	if (state->visible)
		tycho_surface_unpin(tycho_framebuffer_surface(state->fb));
}

static int tycho_plane_atomic_check(struct drm_plane *plane,
				    struct drm_atomic_commit *state)
{
	struct drm_plane_state *new =
		drm_atomic_get_new_plane_state(state, plane);
	struct drm_crtc_state *crtc_state = NULL;

	if (new->crtc)
		crtc_state = drm_atomic_get_new_crtc_state(state, new->crtc);

	if (new->fb && plane->type == DRM_PLANE_TYPE_CURSOR &&
	    max(new->crtc_w, new->crtc_h) > TYCHO_CURSOR_MAX_SIZE)
		return -EINVAL;

	return drm_atomic_helper_check_plane_state(new, crtc_state,
						   DRM_PLANE_NO_SCALING,
						   DRM_PLANE_NO_SCALING, true,
						   true);
}

static void tycho_plane_atomic_update(struct drm_plane *plane,
				      struct drm_atomic_commit *state)
{
	struct tycho_display *display = to_tycho_display(plane->dev);
	struct tycho_display_plane *next =
		&display->next.planes[plane - display->planes];
	struct drm_plane_state *new =
		drm_atomic_get_new_plane_state(state, plane);
	struct drm_framebuffer *fb = new->fb;

	*next = (struct tycho_display_plane){};
	if (!new->visible)
		return;

	next->page_table =
		tycho_surface_page_table(tycho_framebuffer_surface(fb));
	next->address = fb->offsets[0] +
			(u64)(new->src.y1 >> 16) * fb->pitches[0] +
			(u64)(new->src.x1 >> 16) * fb->format->cpp[0];
	next->pitch = fb->pitches[0];
	next->format = tycho_plane_format_of(fb->format->format);
	next->x = new->dst.x1;
	next->y = new->dst.y1;
	next->width = drm_rect_width(&new->dst);
	next->height = drm_rect_height(&new->dst);
}

static const struct drm_plane_helper_funcs tycho_plane_helper_funcs = {
	.prepare_fb = tycho_plane_prepare_fb,
	.cleanup_fb = tycho_plane_cleanup_fb,
	.atomic_check = tycho_plane_atomic_check,
	.atomic_update = tycho_plane_atomic_update,
};

static const struct drm_plane_funcs tycho_plane_funcs = {
	.update_plane = drm_atomic_helper_update_plane,
	.disable_plane = drm_atomic_helper_disable_plane,
	.destroy = drm_plane_cleanup,
	.reset = drm_atomic_helper_plane_reset,
	.atomic_duplicate_state = drm_atomic_helper_plane_duplicate_state,
	.atomic_destroy_state = drm_atomic_helper_plane_destroy_state,
};

static int tycho_plane_init(struct tycho_display *display, unsigned int index,
			    enum drm_plane_type type, const u32 *formats,
			    unsigned int format_count)
{
	struct drm_plane *plane = &display->planes[index];
	int ret;

	ret = drm_universal_plane_init(&display->tdev->drm, plane, 0,
				       &tycho_plane_funcs, formats,
				       format_count, tycho_plane_modifiers,
				       type, NULL);
	if (ret)
		return ret;

	drm_plane_helper_add(plane, &tycho_plane_helper_funcs);
	return drm_plane_create_blend_mode_property(
		plane, BIT(DRM_MODE_BLEND_PREMULTI));
}

int tycho_planes_init(struct tycho_display *display)
{
	int ret = tycho_plane_init(display, TYCHO_PRIMARY_PLANE,
				   DRM_PLANE_TYPE_PRIMARY,
				   tycho_primary_formats,
				   ARRAY_SIZE(tycho_primary_formats));

	if (ret)
		return ret;

	return tycho_plane_init(display, TYCHO_CURSOR_PLANE,
				DRM_PLANE_TYPE_CURSOR, tycho_cursor_formats,
				ARRAY_SIZE(tycho_cursor_formats));
}
