// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Another driver's buffers. The PRIME helpers keep an attachment until its
 * object is freed, and with it any DMA mapping that the exporter has cached.
 * Ours has to end with the driver's binding, so it is managed here.
 */

#include <drm/drm_prime.h>
#include <linux/dma-buf.h>
#include <linux/module.h>
#include <linux/slab.h>

#include "tycho_bo.h"
#include "tycho_compat.h"
#include "tycho_device.h"
#include "tycho_import.h"

/**
 * struct tycho_import - an imported buffer; constant once it has a handle
 * @bo: the buffer
 * @dma_buf: a reference to the exporter's
 * @attachment: ours, for as long as the buffer's grant lasts
 * @sgt: its mapping, likewise
 */
struct tycho_import {
	struct tycho_bo bo;
	struct dma_buf *dma_buf;
	struct dma_buf_attachment *attachment;
	struct sg_table *sgt;
};

static void tycho_import_free(struct drm_gem_object *obj)
{
	struct tycho_import *import =
		container_of(to_tycho_bo(obj), struct tycho_import, bo);

	tycho_bo_fini_foreign(&import->bo, &to_tycho_device(obj->dev)->imports);
	drm_gem_object_release(obj);
	dma_buf_put(import->dma_buf);
	kfree(import);
}

/* While it has a handle, PRIME exports the original by itself. */
static const struct drm_gem_object_funcs tycho_import_funcs = {
	.free = tycho_import_free,
	.open = tycho_bo_open,
	.export = tycho_bo_refuse_export,
};

static void tycho_import_detach(struct device *dev, struct tycho_grant *grant)
{
	struct tycho_import *import =
		container_of(grant, struct tycho_import, bo.grant);

	dma_buf_unmap_attachment_unlocked(import->attachment, import->sgt,
					  DMA_BIDIRECTIONAL);
	dma_buf_detach(import->dma_buf, import->attachment);
}

static int tycho_import_attach(struct tycho_import *import)
{
	struct drm_device *drm = import->bo.base.base.dev;

	import->attachment = dma_buf_attach(import->dma_buf, drm->dev);
	if (IS_ERR(import->attachment))
		return PTR_ERR(import->attachment);

	import->sgt = dma_buf_map_attachment_unlocked(import->attachment,
						      DMA_BIDIRECTIONAL);
	if (IS_ERR(import->sgt)) {
		dma_buf_detach(import->dma_buf, import->attachment);
		return PTR_ERR(import->sgt);
	}

	tycho_dma_grant(&to_tycho_device(drm)->imports, &import->bo.grant,
			tycho_import_detach);
	return tycho_bo_list_pages(&import->bo, import->sgt);
}

struct drm_gem_object *tycho_import(struct drm_device *drm,
				    struct dma_buf *dma_buf)
{
	struct drm_gem_object *obj = dma_buf->priv;
	struct tycho_import *import;
	int cookie, ret = -ENODEV;

	/* One of this device's own comes back as itself. */
	if (dma_buf->ops->release == drm_gem_dmabuf_release &&
	    obj->dev == drm) {
		drm_gem_object_get(obj);
		return obj;
	}

	import = kzalloc(sizeof(*import), GFP_KERNEL_ACCOUNT);
	if (!import)
		return ERR_PTR(-ENOMEM);

	obj = &import->bo.base.base;
	tycho_bo_init_foreign(&import->bo, &tycho_import_funcs);
	/* A flip waits for the fences in it. */
	obj->resv = dma_buf->resv;
	drm_gem_private_object_init(drm, obj, PAGE_ALIGN(dma_buf->size));
	get_dma_buf(dma_buf);
	import->dma_buf = dma_buf;

	if (drm_dev_enter(drm, &cookie)) {
		ret = tycho_import_attach(import);
		drm_dev_exit(cookie);
	}
	if (ret) {
		drm_gem_object_put(obj);
		return ERR_PTR(ret);
	}
	return obj;
}

MODULE_IMPORT_NS("DMA_BUF");
