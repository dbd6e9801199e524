/* SPDX-License-Identifier: MIT */
/* A scene's surfaces, as OpenGL's array textures. */
#ifndef MESA_SURFACES_H
#define MESA_SURFACES_H

#include "picture.h"

/* The last two make OpenGL give the bytes that we store. */
struct mesa_format {
	uint32_t ours;
	unsigned int internal, channels, type;
};

const struct mesa_format *mesa_format(uint32_t format);

void mesa_attach_surfaces(const struct scene *scene);
void mesa_clear_surfaces(const struct scene *scene);
void mesa_read_surfaces(const struct scene *scene, struct picture *picture);

#endif
