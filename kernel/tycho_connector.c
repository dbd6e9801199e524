// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The connector and its encoder. The monitor is there from power-on, or never. */

#include <drm/drm_atomic_helper.h>
#include <drm/drm_edid.h>
#include <drm/drm_managed.h>
#include <drm/drm_print.h>
#include <drm/drm_probe_helper.h>
#include <linux/io.h>

#include "tycho_kms.h"

static enum drm_connector_status
tycho_connector_detect(struct drm_connector *connector, bool force)
{
	return to_tycho_display(connector->dev)->edid ?
		       connector_status_connected :
		       connector_status_disconnected;
}

static int tycho_connector_get_modes(struct drm_connector *connector)
{
	drm_edid_connector_update(connector,
				  to_tycho_display(connector->dev)->edid);
	return drm_edid_connector_add_modes(connector);
}

static const struct drm_connector_helper_funcs tycho_connector_helper_funcs = {
	.get_modes = tycho_connector_get_modes,
};

static const struct drm_connector_funcs tycho_connector_funcs = {
	.detect = tycho_connector_detect,
	.fill_modes = drm_helper_probe_single_connector_modes,
	.reset = drm_atomic_helper_connector_reset,
	.atomic_duplicate_state = drm_atomic_helper_connector_duplicate_state,
	.atomic_destroy_state = drm_atomic_helper_connector_destroy_state,
};

static void tycho_connector_free_edid(struct drm_device *drm, void *edid)
{
	drm_edid_free(edid);
}

static int tycho_connector_read_edid(struct tycho_display *display)
{
	struct drm_device *drm = &display->tdev->drm;
	const struct drm_edid *edid;
	u8 block[TYCHO_EDID_BYTES];

	memcpy_fromio(block, display->regs->edid, sizeof(block));
	if (!memchr_inv(block, 0, sizeof(block)))
		return 0;

	edid = drm_edid_alloc(block, sizeof(block));
	if (!edid)
		return -ENOMEM;

	if (drm_edid_valid(edid))
		display->edid = edid;
	else
		drm_notice(drm, "the monitor's EDID is not valid\n");
	return drmm_add_action_or_reset(drm, tycho_connector_free_edid,
					(void *)edid);
}

int tycho_connector_init(struct tycho_display *display)
{
	struct drm_connector *connector = &display->connector;
	struct drm_device *drm = &display->tdev->drm;
	int ret;

	ret = tycho_connector_read_edid(display);
	if (ret)
		return ret;

	ret = drmm_encoder_init(drm, &display->encoder, NULL,
				DRM_MODE_ENCODER_TMDS, NULL);
	if (ret)
		return ret;
	display->encoder.possible_crtcs = drm_crtc_mask(&display->crtc);

	ret = drmm_connector_init(drm, connector, &tycho_connector_funcs,
				  DRM_MODE_CONNECTOR_DVID, NULL);
	if (ret)
		return ret;

	drm_connector_helper_add(connector, &tycho_connector_helper_funcs);
	connector->status = tycho_connector_detect(connector, false);
	return drm_connector_attach_encoder(connector, &display->encoder);
}
