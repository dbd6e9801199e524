/* SPDX-License-Identifier: MIT */
/* A draw's fixed-function state, in OpenGL's terms. */
#ifndef MESA_STATE_H
#define MESA_STATE_H

#include "scene.h"

void mesa_set_state(const struct scene *scene, const struct scene_draw *draw);
/* Nothing masked or tested, with a column for each sample: for clears and copies. */
void mesa_set_plain_state(const struct scene *scene);

#endif
