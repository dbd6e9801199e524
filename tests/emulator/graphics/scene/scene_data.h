/* SPDX-License-Identifier: MIT */
/* What the scenes' shaders read. */
#ifndef SCENE_DATA_H
#define SCENE_DATA_H

/* A colour and then texture coordinates. */
#define SCENE_VARYINGS 6
#define SCENE_COLOR_VARYINGS 0xf
#define SCENE_UV 4
/* vertex_special adds these. */
#define SCENE_POINT_SIZE 6
#define SCENE_LAYER 7
#define SCENE_DISTANCES 8
#define SCENE_PRIMITIVE_ID 16
#define SCENE_SPECIAL_VARYINGS 17
/* The shaders named "most" have so many. */
#define SCENE_MOST_VARYINGS 144

struct scene_vertex {
	float position[4];
	float color[4];
	float uv[2];
	float pad[2];
};

struct scene_instance {
	float offset[4];
	float tint[4];
};

/* What geometry_recording leaves for each invocation, in place of the instances. */
struct scene_record {
	unsigned int runs;
	unsigned int vertex_ids[6];
};

#define SCENE_RECORDED_PRIMITIVES 512
#define SCENE_RECORDED_INVOCATIONS 3

struct scene_matrix {
	float rows[4][4];
};

/* The one argument of every shader. */
struct scene_arguments {
	unsigned long vertices;
	unsigned long instances;
	unsigned long texture;
	struct scene_matrix matrix;
};

#endif
