// SPDX-License-Identifier: MIT
/*
 * A preload that lets glmark2-es2-drm 2023.01 draw at 800x600, the size that its reference
 * pixels are for. It takes the largest mode, and makes no window if that already has the
 * size it wants. So we hide the larger modes, and make that one a pixel wider until then.
 */
#include <dlfcn.h>
#include <xf86drmMode.h>

#define WIDTH 800

static drmModeModeInfo *wanted;

/* As in gbm.h, which the build does not otherwise need. */
void *gbm_surface_create(void *gbm, uint32_t width, uint32_t height,
			 uint32_t format, uint32_t flags);

drmModeConnectorPtr drmModeGetConnector(int fd, uint32_t connectorId)
{
	typeof(drmModeGetConnector) *real = dlsym(RTLD_NEXT, __func__);
	drmModeConnectorPtr connector = real(fd, connectorId);

	for (int n = 0; connector && n < connector->count_modes; n++) {
		if (connector->modes[n].hdisplay != WIDTH)
			continue;
		connector->modes[0] = connector->modes[n];
		connector->count_modes = 1;
		wanted = connector->modes;
		wanted->hdisplay++;
	}
	return connector;
}

void *gbm_surface_create(void *gbm, uint32_t width, uint32_t height,
			 uint32_t format, uint32_t flags)
{
	typeof(gbm_surface_create) *real = dlsym(RTLD_NEXT, __func__);

	wanted->hdisplay = WIDTH;
	return real(gbm, WIDTH, height, format, flags);
}
