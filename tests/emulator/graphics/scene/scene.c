// SPDX-License-Identifier: MIT
#include "scene.h"

#include <err.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

void scene_init(struct scene *scene, uint32_t width, uint32_t height)
{
	*scene = (struct scene){
		.width = width,
		.height = height,
		.samples = 1,
		.layers = 1,
		.margin = 3,
		.formats = { TYCHO_PIXEL_RGBA8 },
		.background = { 0.2F, 0.4F, 0.6F, 0.8F },
		.background_depth = 1,
		.seed = { 0x330e, 1, 2 },
	};
}

void scene_release(struct scene *scene)
{
	for (unsigned int i = 0; i < scene->draw_count; i++)
		for (int input = 0; input < SCENE_INPUTS; input++)
			free(scene->draws[i].inputs[input].data);
	scene->draw_count = 0;
}

float scene_random(struct scene *scene, float least, float most)
{
	return least + (most - least) * erand48(scene->seed);
}

uint32_t scene_random_bits(struct scene *scene)
{
	return jrand48(scene->seed);
}

struct scene_draw *scene_add_draw(struct scene *scene, uint32_t topology)
{
	if (scene->draw_count == SCENE_MAX_DRAWS)
		errx(1, "a scene has too many draws");
	scene->draws[scene->draw_count] = (struct scene_draw){
		.state = { .width = scene->width,
			   .height = scene->height,
			   .depth_compare = TYCHO_COMPARE_LESS,
			   .viewport = { 0, 0, scene->width, scene->height, 0,
					 1 },
			   .topology = topology,
			   .vertex_varyings = SCENE_VARYINGS },
		.shaders = { "vertex_plain", NULL, "pixel_color" },
		.counts.instances = 1,
	};
	return &scene->draws[scene->draw_count++];
}

void scene_set_geometry(struct scene_draw *draw, const char *shader,
			uint32_t topology, uint32_t vertices)
{
	draw->shaders[SCENE_GEOMETRY] = shader;
	draw->state.geometry_topology = topology;
	draw->state.geometry_vertices = vertices;
	draw->state.geometry_varyings = draw->state.vertex_varyings;
}

void scene_set_blend(struct scene_draw *draw, uint32_t operation,
		     uint32_t source_factor, uint32_t target_factor)
{
	struct tycho_blend blend = { operation, source_factor, target_factor };

	for (int i = 0; i < TYCHO_MAX_TARGETS; i++) {
		draw->state.targets[i].color = blend;
		draw->state.targets[i].alpha = blend;
	}
}

void *scene_append(struct scene_array *array, size_t bytes)
{
	array->bytes += bytes;
	if (array->bytes > array->room) {
		void *larger = realloc(array->data, 2 * array->bytes);

		if (!larger)
			err(1, "building a scene");
		array->data = larger;
		array->room = 2 * array->bytes;
	}
	return (char *)array->data + array->bytes - bytes;
}

static struct scene_draw *last_draw(struct scene *scene)
{
	return &scene->draws[scene->draw_count - 1];
}

struct scene_vertex *scene_add_vertex(struct scene *scene, float x, float y,
				      float z, float w)
{
	struct scene_draw *draw = last_draw(scene);
	struct scene_vertex *vertex =
		scene_append(&draw->inputs[SCENE_VERTICES], sizeof(*vertex));

	*vertex = (struct scene_vertex){ { x * w, y * w, z * w, w },
					 .uv = { x, y } };
	for (int i = 0; i < 4; i++)
		vertex->color[i] = scene_random(scene, 0, 1);
	draw->counts.vertices += !draw->index_bytes;
	return vertex;
}

void scene_add_index(struct scene *scene, uint32_t index)
{
	struct scene_draw *draw = last_draw(scene);

	memcpy(scene_append(&draw->inputs[SCENE_INDICES], draw->index_bytes),
	       &index, draw->index_bytes);
	draw->counts.vertices++;
}

void scene_scatter(struct scene *scene, unsigned int primitives,
		   unsigned int vertices_each, float reach)
{
	while (primitives--) {
		float centre_x = scene_random(scene, -1, 1);
		float centre_y = scene_random(scene, -1, 1);

		for (unsigned int i = 0; i < vertices_each; i++) {
			float x = centre_x + scene_random(scene, -reach, reach);
			float y = centre_y + scene_random(scene, -reach, reach);
			float z = scene_random(scene, -0.9F, 0.9F);

			scene_add_vertex(scene, x, y, z,
					 scene_random(scene, 0.5F, 2));
		}
	}
}

void scene_index_grid(struct scene *scene, uint32_t columns, uint32_t rows)
{
	static const int halves[2][6] = { { 0, 1, 2, 2, 1, 3 },
					  { 0, 1, 3, 3, 2, 0 } };

	for (uint32_t cell = 0; cell < (columns - 1) * (rows - 1); cell++) {
		const int *corners = halves[scene_random_bits(scene) >> 31];
		uint32_t first = cell + cell / (columns - 1);

		for (int i = 0; i < 6; i++)
			scene_add_index(scene,
					first + corners[i] % 2 +
						corners[i] / 2 * columns);
	}
}

struct scene_draw *scene_add_triangles(struct scene *scene)
{
	struct scene_draw *draw =
		scene_add_draw(scene, TYCHO_TOPOLOGY_TRIANGLES);

	scene_scatter(scene, 120, 3, 0.5F);
	return draw;
}

struct scene_draw *scene_add_sheet(struct scene *scene)
{
	struct scene_draw *draw =
		scene_add_draw(scene, TYCHO_TOPOLOGY_TRIANGLES);

	draw->index_bytes = sizeof(uint16_t);
	for (int row = 0; row < 9; row++)
		for (int column = 0; column < 9; column++)
			scene_add_vertex(scene, 0.25F * column - 1,
					 0.25F * row - 1, 0, 1);
	scene_index_grid(scene, 9, 9);
	return draw;
}

void scene_add_long_lines(struct scene *scene, unsigned int vertices)
{
	for (unsigned int i = 0; i < vertices; i++) {
		float angle =
			M_PI * i + scene_random(scene, -0.9F, 0.9F) + 0.03F * i;
		float radius = scene_random(scene, 0.7F, 1.3F);

		scene_add_vertex(scene, radius * cosf(angle),
				 radius * sinf(angle), 0,
				 scene_random(scene, 0.5F, 2));
	}
}

void scene_keep_inside(struct scene *scene, float reach)
{
	struct scene_array *array = &last_draw(scene)->inputs[SCENE_VERTICES];
	struct scene_vertex *vertices = array->data;

	for (size_t i = 0; i < array->bytes / sizeof(*vertices); i++)
		vertices[i].position[3] *= 1 + reach;
}

static void add_channel(struct scene_array *texels, uint32_t format,
			float value)
{
	if (format == TYCHO_PIXEL_RGBA8)
		*(uint8_t *)scene_append(texels, 1) = 255 * value;
	else
		*(float *)scene_append(texels, sizeof(float)) = value;
}

void scene_add_texture(struct scene *scene, struct tycho_texture texture)
{
	struct scene_draw *draw = last_draw(scene);
	size_t channels = texture.format == TYCHO_PIXEL_R32F ? 1 : 4;

	draw->texture = texture;
	draw->shaders[SCENE_PIXEL] = "pixel_texture";
	for (uint32_t level = 0; level < texture.levels; level++) {
		size_t count = channels * MAX(texture.width >> level, 1) *
			       MAX(texture.height >> level, 1);

		while (count--)
			add_channel(&draw->inputs[SCENE_TEXELS], texture.format,
				    scene_random(scene, 0, 1));
	}
}
