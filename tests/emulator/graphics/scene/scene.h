/* SPDX-License-Identifier: MIT */
/* A picture described once, for any renderer. Failures here end the program. */
#ifndef SCENE_H
#define SCENE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "scene_data.h"
#include "tycho_graphics.h"
#include "tycho_isa.h"

#define SCENE_MAX_DRAWS 4
/* The surfaces are the targets, and then the depth and stencil buffers. */
#define SCENE_DEPTH TYCHO_LAYER_PITCH_DEPTH
#define SCENE_STENCIL TYCHO_LAYER_PITCH_STENCIL
#define SCENE_SURFACES (SCENE_STENCIL + 1)

#define FORMAT(layout, kind) \
	TYCHO_FORMAT(TYCHO_LAYOUT_##layout, TYCHO_CHANNEL_##kind)

enum {
	SCENE_VERTEX,
	SCENE_GEOMETRY,
	SCENE_PIXEL
};

struct scene_array {
	void *data;
	size_t bytes;
	size_t room;
};

enum scene_input {
	SCENE_VERTICES,
	SCENE_INSTANCES,
	SCENE_INDICES,
	SCENE_TEXELS,
	SCENE_INPUTS
};

struct scene_draw {
	/* Less its surfaces, which are the scene's. */
	struct tycho_pipeline state;
	/* Names that both shaders.cu and shaders.glsl define. */
	const char *shaders[TYCHO_DRAW_STAGES];
	struct scene_array inputs[SCENE_INPUTS];
	/* Less its address. */
	struct tycho_texture texture;
	struct scene_matrix matrix;
	struct tycho_draw_counts counts;
	uint32_t index_bytes;
	bool indirect;
};

struct scene {
	uint32_t width, height, samples, layers;
	/* Pixels after each of our rows, which must stay untouched. */
	uint32_t margin;
	uint32_t formats[SCENE_SURFACES];
	float background[4];
	float background_depth;
	uint32_t background_stencil;
	/* Whether the draws add to an occlusion counter. */
	bool counts_samples;
	unsigned int draw_count;
	struct scene_draw draws[SCENE_MAX_DRAWS];
	unsigned short seed[3];
};

/* With one RGBA8 target and no depth buffer. */
void scene_init(struct scene *scene, uint32_t width, uint32_t height);
void scene_release(struct scene *scene);

float scene_random(struct scene *scene, float least, float most);
uint32_t scene_random_bits(struct scene *scene);

/* One instance in the vertices' colours, on the whole picture, nearest first. */
struct scene_draw *scene_add_draw(struct scene *scene, uint32_t topology);
void scene_set_geometry(struct scene_draw *draw, const char *shader,
			uint32_t topology, uint32_t vertices);
/* For colour and alpha alike, on every target. */
void scene_set_blend(struct scene_draw *draw, uint32_t operation,
		     uint32_t source_factor, uint32_t target_factor);

/* Returns room for one more element. */
void *scene_append(struct scene_array *array, size_t bytes);

/*
 * These add to the last draw, and to its count of vertices. A vertex is given
 * after the division by w, and gets a random colour.
 */
struct scene_vertex *scene_add_vertex(struct scene *scene, float x, float y,
				      float z, float w);
void scene_add_index(struct scene *scene, uint32_t index);
/* Primitives all over the picture, with vertices that far from their centres. */
void scene_scatter(struct scene *scene, unsigned int primitives,
		   unsigned int vertices_each, float reach);
/* A draw of triangles that lie about two deep, over most of the picture. */
struct scene_draw *scene_add_triangles(struct scene *scene);
/* A draw of a mesh that covers every pixel once. */
struct scene_draw *scene_add_sheet(struct scene *scene);
/* Shrinks the last draw until nothing of it is clipped, if it reaches that far out. */
void scene_keep_inside(struct scene *scene, float reach);
/* Vertices on alternate sides of the picture. */
void scene_add_long_lines(struct scene *scene, unsigned int vertices);
/* Indices for the last vertices, which are rows of that many columns. */
void scene_index_grid(struct scene *scene, uint32_t columns, uint32_t rows);
/* Random texels, unrelated from level to level. */
void scene_add_texture(struct scene *scene, struct tycho_texture texture);

#endif
