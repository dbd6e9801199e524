/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef TYCHO_FRAMEBUFFER_H
#define TYCHO_FRAMEBUFFER_H

#include <drm/drm_framebuffer.h>

#include "tycho_surface.h"

struct drm_mode_create_dumb;

/**
 * struct tycho_framebuffer - a picture in a buffer; constant
 * @base: DRM's part
 * @surface: its pages
 */
struct tycho_framebuffer {
	struct drm_framebuffer base;
	struct tycho_surface *surface;
};

static inline struct tycho_surface *
tycho_framebuffer_surface(struct drm_framebuffer *fb)
{
	return container_of(fb, struct tycho_framebuffer, base)->surface;
}

struct drm_framebuffer *
tycho_framebuffer_create(struct drm_device *drm, struct drm_file *file,
			 const struct drm_format_info *info,
			 const struct drm_mode_fb_cmd2 *args);
int tycho_dumb_create(struct drm_file *file, struct drm_device *drm,
		      struct drm_mode_create_dumb *args);

#endif
