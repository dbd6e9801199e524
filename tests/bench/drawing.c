// SPDX-License-Identifier: MIT
/* Draws a textured landscape with Tycho, softpipe and llvmpipe. */
#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "measure.h"
#include "on_mesa.h"
#include "on_rig.h"

#define SIZE 512
#define TRIANGLES 50000
#define MANY_TRIANGLES 500000
#define TEXTURE_SIZE 256
#define TEXTURE_LEVELS 9
/* The rig's page tables for the larger buffers, and the kernel's rounding. */
#define MEMORY_SLACK_KIB 256

static struct scene scene;
static struct staged_scene staged;
static uint64_t device_ns;

static void add_ground(float x, float z)
{
	float height = 0.12F * sinf(7 * x + 3 * z) * cosf(9 * z);
	struct scene_vertex *vertex =
		scene_add_vertex(&scene, x * (1.05F + 0.3F * z), height, z, 1);

	for (int i = 0; i < 4; i++)
		vertex->color[i] = 0.8F + height * (1.5F - i);
	vertex->uv[0] = 1.3F * x;
	vertex->uv[1] = 1.3F * z;
}

/* Turns random texels into grainy squares, and averages them down the levels. */
static void paint_texture(uint8_t *level)
{
	for (int i = 0; i < 4 * TEXTURE_SIZE * TEXTURE_SIZE; i++) {
		int x = i / 4 % TEXTURE_SIZE, y = i / 4 / TEXTURE_SIZE;

		level[i] = level[i] / 4 + ((x ^ y) & 16 ? 190 : 90);
	}
	for (size_t size = TEXTURE_SIZE; size > 1; size /= 2) {
		size_t pitch = 4 * size;
		uint8_t *next = level + pitch * size;

		for (size_t i = 0; i < size * size; i++) {
			const uint8_t *from = level +
					      i / (2 * size) * 2 * pitch +
					      i % (2 * size) / 4 * 8 + i % 4;

			next[i] = (from[0] + from[4] + from[pitch] +
				   from[pitch + 4] + 2) /
				  4;
		}
		level = next;
	}
}

/* Hills seen from above at a slant, which fill the picture. */
static void build_landscape(uint32_t triangles)
{
	static const struct scene_matrix camera = { {
		{ 2.6F, 0, 0, 0 },
		{ 0, -1.6F, -2.3F, -0.45F },
		{ 0, -0.6F, 1.2F, 0.8F },
		{ 0, -0.5F, 0.8F, 2.4F },
	} };
	uint32_t columns = triangles == TRIANGLES ? 200 : 500;
	uint32_t rows = triangles / 2 / columns;
	struct scene_draw *draw;

	scene_init(&scene, SIZE, SIZE);
	scene.margin = 0;
	scene.formats[SCENE_DEPTH] = TYCHO_PIXEL_R32F;
	draw = scene_add_draw(&scene, TYCHO_TOPOLOGY_TRIANGLES);
	draw->index_bytes = sizeof(uint32_t);
	draw->matrix = camera;
	for (uint32_t row = 0; row <= rows; row++)
		for (uint32_t column = 0; column <= columns; column++)
			add_ground(2.0F * column / columns - 1,
				   2.2F * row / rows - 1);
	scene_index_grid(&scene, columns + 1, rows + 1);
	scene_add_texture(
		&scene,
		(struct tycho_texture){ 0, TEXTURE_SIZE, TEXTURE_SIZE,
					TEXTURE_LEVELS, TYCHO_PIXEL_RGBA8,
					TYCHO_TEXTURE_MAGNIFY_LINEAR |
						TYCHO_TEXTURE_MINIFY_LINEAR |
						TYCHO_TEXTURE_MIPMAP_LINEAR });
	paint_texture(draw->inputs[SCENE_TEXELS].data);
	draw->shaders[SCENE_VERTEX] = "vertex_transformed";
	draw->shaders[SCENE_PIXEL] = "pixel_texture_tinted";
}

static void prepare_ours(unsigned int threads)
{
	struct rig *rig =
		rig_create(&(struct rig_options){ .threads = threads });

	rig_load(rig, scene_shaders());
	staged_init(&staged, rig, scene_shaders(), &scene);
}

static void draw_ours(void)
{
	staged_clear(&staged);
	device_ns = staged_draw(&staged);
}

static void time_our_drawing(void)
{
	double seconds;

	build_landscape(TRIANGLES);
	prepare_ours(1);
	seconds = median_seconds(draw_ours);
	printf("draw: %.3f ms of host time, %.3f ms of device time\n",
	       1e3 * seconds, 1e-6 * device_ns);
}

struct renderer {
	const char *name;
	/* 0 for Mesa's, which have one. */
	unsigned int threads;
	/* Shared with the child that draws it. */
	struct picture picture;
	double seconds;
};

static double time_ours(const void *what)
{
	struct renderer renderer = *(const struct renderer *)what;
	double seconds;

	prepare_ours(renderer.threads);
	seconds = median_seconds(draw_ours);
	staged_read(&staged, &renderer.picture);
	return seconds;
}

static double time_mesa(const void *what)
{
	struct renderer renderer = *(const struct renderer *)what;
	double seconds;

	mesa_start(renderer.name);
	mesa_load(&scene);
	seconds = median_seconds(mesa_draw);
	mesa_read(&renderer.picture);
	return seconds;
}

/* Only for its picture: the others take shortcuts with textures. */
static double draw_reference(const void *what)
{
	struct renderer renderer = *(const struct renderer *)what;

	mesa_prefer_precision();
	mesa_start(renderer.name);
	mesa_load(&scene);
	mesa_draw();
	mesa_read(&renderer.picture);
	return 0;
}

static void run_renderer(struct renderer *renderer,
			 double (*measure)(const void *what))
{
	struct picture *picture = &renderer->picture;

	*picture = (struct picture){ SIZE, SIZE };
	for (int i = 0; i < SCENE_SURFACES; i++) {
		picture->formats[i] = scene.formats[i];
		picture->pixels[i] =
			share_memory((size_t)SIZE * SIZE *
				     tycho_pixel_bytes(scene.formats[i]));
	}
	renderer->seconds = measure_in_child(measure, renderer);
}

/* The whole emulator's, from before it is made until the picture is drawn. */
static double peak_kib(const void *triangles)
{
	double before;

	build_landscape(*(const uint32_t *)triangles);
	before = status_kib("VmRSS:");
	prepare_ours(1);
	draw_ours();
	return status_kib("VmHWM:") - before - staged.bytes / 1024.0;
}

static void compare_memory(void)
{
	double few = measure_in_child(peak_kib, &(uint32_t){ TRIANGLES });
	double many = measure_in_child(peak_kib, &(uint32_t){ MANY_TRIANGLES });

	printf("Tycho's peak memory beyond the scene's buffers: %.0f KiB at %d triangles, %.0f KiB at %d\n",
	       few, TRIANGLES, many, MANY_TRIANGLES);
	if (many > few + MEMORY_SLACK_KIB)
		errx(1, "memory grows with the triangles");
}

/* Exits if the pictures differ, or if our memory grows with the triangles. */
static void compare_drawing(void)
{
	struct renderer all[] = { { "Tycho", 1 },
				  { "2 threads", 2 },
				  { "softpipe" },
				  { "llvmpipe" } };
	struct renderer reference = { "llvmpipe" }, *ours = &all[0];

	compare_memory();
	build_landscape(TRIANGLES);
	run_renderer(&reference, draw_reference);
	printf("%d textured triangles over %.0f%% of %dx%d pixels, on one thread unless stated\n",
	       TRIANGLES, 100 * picture_coverage(&reference.picture, &scene),
	       SIZE, SIZE);
	printf("%-10s %21s %9s %38s\n", "", "median host time, ms", "Tycho/it",
	       "pixels unlike llvmpipe's most precise");
	for (size_t i = 0; i < sizeof(all) / sizeof(all[0]); i++) {
		run_renderer(&all[i], all[i].threads ? time_ours : time_mesa);
		printf("%-10s %21.2f %9.2f %37.2f%%\n", all[i].name,
		       1e3 * all[i].seconds, ours->seconds / all[i].seconds,
		       100 * picture_difference(&all[i].picture,
						&reference.picture));
	}
	if (picture_difference(&ours->picture, &reference.picture) >
	    PICTURE_STRAY_SHARE) {
		picture_write_comparison(&ours->picture, &reference.picture,
					 BENCH_MISMATCH);
		errx(1, "our picture is wrong: see %s", BENCH_MISMATCH);
	}
}

int main(int argc, char **argv)
{
	if (argc > 1 && !strcmp(argv[1], "draw"))
		time_our_drawing();
	else
		compare_drawing();
	return 0;
}
