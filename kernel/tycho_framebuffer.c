// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Framebuffers, and the dumb buffers that a program with no GPU work makes them of. */

#include <drm/drm_file.h>
#include <drm/drm_fourcc.h>
#include <drm/drm_gem_framebuffer_helper.h>
#include <drm/drm_modeset_helper.h>
#include <linux/slab.h>

#include "tycho_compat.h"
#include "tycho_display.h"
#include "tycho_framebuffer.h"
#include "tycho_gem.h"

#define TYCHO_DUMB_PITCH_ALIGN 64

static void tycho_framebuffer_destroy(struct drm_framebuffer *fb)
{
	struct tycho_framebuffer *tfb =
		container_of(fb, struct tycho_framebuffer, base);

	drm_framebuffer_cleanup(fb);
	tycho_surface_destroy(tfb->surface);
	kfree(tfb);
}

static const struct drm_framebuffer_funcs tycho_framebuffer_funcs = {
	.destroy = tycho_framebuffer_destroy,
	.create_handle = drm_gem_fb_create_handle,
};

/* The primary plane has all of the cursor's. */
static bool tycho_framebuffer_has_format(struct drm_device *drm,
					 const struct drm_mode_fb_cmd2 *args)
{
	const struct drm_plane *plane =
		&to_tycho_display(drm)->planes[TYCHO_PRIMARY_PLANE];

	for (unsigned int i = 0; i < plane->format_count; i++) {
		if (plane->format_types[i] == args->pixel_format)
			return args->modifier[0] == DRM_FORMAT_MOD_LINEAR;
	}
	return false;
}

static struct tycho_surface *
tycho_framebuffer_find_surface(struct drm_file *file,
			       const struct drm_format_info *info,
			       const struct drm_mode_fb_cmd2 *args)
{
	struct tycho_surface *surface;
	struct drm_gem_object *obj;

	if (!tycho_framebuffer_has_format(file->minor->dev, args) ||
	    args->pitches[0] > TYCHO_DISPLAY_MAX_PITCH ||
	    !IS_ALIGNED(args->pitches[0] | args->offsets[0], info->cpp[0]))
		return ERR_PTR(-EINVAL);

	obj = drm_gem_object_lookup(file, args->handles[0]);
	if (!obj)
		return ERR_PTR(-ENOENT);

	surface = tycho_surface_create(
		file, obj, args->offsets[0],
		(u64)args->pitches[0] * (args->height - 1) +
			drm_format_info_min_pitch(info, 0, args->width));
	drm_gem_object_put(obj);
	return surface;
}

struct drm_framebuffer *
tycho_framebuffer_create(struct drm_device *drm, struct drm_file *file,
			 const struct drm_format_info *info,
			 const struct drm_mode_fb_cmd2 *args)
{
	struct tycho_framebuffer *tfb;
	struct tycho_surface *surface;
	int ret = -ENOMEM;

	surface = tycho_framebuffer_find_surface(file, info, args);
	if (IS_ERR(surface))
		return ERR_CAST(surface);

	tfb = kzalloc(sizeof(*tfb), GFP_KERNEL_ACCOUNT);
	if (tfb) {
		tfb->surface = surface;
		tfb->base.obj[0] = &surface->bo->base.base;
		drm_helper_mode_fill_fb_struct(drm, &tfb->base, info, args);
		ret = drm_framebuffer_init(drm, &tfb->base,
					   &tycho_framebuffer_funcs);
	}
	if (!ret)
		return &tfb->base;

	kfree(tfb);
	tycho_surface_destroy(surface);
	return ERR_PTR(ret);
}

/* DRM has seen to it that the size fits 32 bits before it is padded. */
int tycho_dumb_create(struct drm_file *file, struct drm_device *drm,
		      struct drm_mode_create_dumb *args)
{
	u64 pitch = ALIGN(DIV_ROUND_UP((u64)args->width * args->bpp, 8),
			  TYCHO_DUMB_PITCH_ALIGN);
	struct tycho_file *tfile = file->driver_priv;
	struct tycho_bo *bo;
	int ret;

	if (pitch > U32_MAX)
		return -EINVAL;

	bo = tycho_gem_create(to_tycho_device(drm), tfile->client,
			      pitch * args->height, TYCHO_BO_ORDINARY,
			      TYCHO_PREFER_DEVICE);
	if (IS_ERR(bo))
		return PTR_ERR(bo);

	args->pitch = pitch;
	args->size = tycho_bo_size(bo);
	ret = drm_gem_handle_create(file, &bo->base.base, &args->handle);
	tycho_bo_put(bo);
	return ret;
}
