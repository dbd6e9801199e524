// SPDX-License-Identifier: MIT
#include "on_rig.h"

#include <errno.h>
#include <string.h>

const struct gpu_object *scene_shaders(void)
{
	static struct gpu_object *object;

	if (!object && gpu_object_read(SCENE_OBJECT, &object))
		rig_fail("%s", gpu_error());
	return object;
}

static struct rig_buffer upload(struct staged_scene *staged, const void *data,
				size_t bytes)
{
	struct rig_buffer buffer = rig_alloc(staged->rig, bytes);

	if (data)
		memcpy(buffer.cpu, data, bytes);
	staged->bytes += bytes;
	return buffer;
}

static void stage_inputs(struct staged_scene *staged, struct staged_draw *out,
			 const struct scene_draw *draw)
{
	struct tycho_texture texture = draw->texture;

	for (int i = 0; i < SCENE_INPUTS; i++)
		out->inputs[i] = upload(staged, draw->inputs[i].data,
					draw->inputs[i].bytes);
	texture.address = out->inputs[SCENE_TEXELS].address;
	out->descriptor = upload(staged, &texture, sizeof(texture));
	out->arguments = (struct scene_arguments){
		out->inputs[SCENE_VERTICES].address,
		out->inputs[SCENE_INSTANCES].address,
		out->descriptor.address,
		draw->matrix,
	};
	out->argument = (struct gpu_arg)GPU_ARG(out->arguments);
	out->call.index_bytes = draw->index_bytes;
	if (draw->index_bytes)
		out->call.index_address = out->inputs[SCENE_INDICES].address;
	if (draw->indirect)
		out->call.counts_address =
			upload(staged, &draw->counts, sizeof(draw->counts))
				.address;
	else
		out->call.counts = draw->counts;
}

static void stage_pipeline(const struct staged_scene *staged,
			   struct staged_draw *out,
			   const struct gpu_object *shaders,
			   const struct scene_draw *draw)
{
	struct gpu_shader *stages[] = { &out->call.vertex, &out->call.geometry,
					&out->call.pixel };

	out->pipeline = draw->state;
	for (int i = 0; i < TYCHO_MAX_TARGETS; i++)
		out->pipeline.targets[i].surface = staged->surfaces[i];
	out->pipeline.depth = staged->surfaces[SCENE_DEPTH];
	out->pipeline.stencil = staged->surfaces[SCENE_STENCIL];
	out->pipeline.occlusion_address = staged->occlusion.address;
	out->pipeline.samples = staged->scene->samples;
	out->pipeline.layers = staged->scene->layers;
	for (int i = 0; i < SCENE_SURFACES; i++)
		out->pipeline.layer_pitches[i] =
			staged->surfaces[i].pitch * staged->scene->height;
	out->call.pipeline = &out->pipeline;
	for (int i = 0; i < TYCHO_DRAW_STAGES; i++) {
		if (!draw->shaders[i])
			continue;
		*stages[i] = (struct gpu_shader){ NULL, &out->argument, 1 };
		if (gpu_object_kernel(shaders, draw->shaders[i],
				      &stages[i]->kernel))
			rig_fail("%s", gpu_error());
	}
}

void staged_init(struct staged_scene *staged, struct rig *rig,
		 const struct gpu_object *shaders, const struct scene *scene)
{
	*staged = (struct staged_scene){ rig, scene };
	for (int i = 0; i < SCENE_SURFACES; i++) {
		uint32_t format = scene->formats[i];
		size_t pitch = (size_t)(scene->width * scene->samples +
					scene->margin) *
			       tycho_pixel_bytes(format);

		if (!format)
			continue;
		staged->buffers[i] = upload(
			staged, NULL, pitch * scene->height * scene->layers);
		staged->surfaces[i] =
			(struct tycho_surface){ staged->buffers[i].address,
						pitch, format };
	}
	if (scene->counts_samples)
		staged->occlusion = upload(staged, NULL, sizeof(uint64_t));
	for (unsigned int i = 0; i < scene->draw_count; i++) {
		stage_inputs(staged, &staged->draws[i], &scene->draws[i]);
		stage_pipeline(staged, &staged->draws[i], shaders,
			       &scene->draws[i]);
	}
}

static void require(int err, const struct tycho_fault *fault, const char *what)
{
	if (err == -EFAULT)
		rig_fail("%s: fault %u with detail %#x at %#llx", what,
			 fault->kind, fault->detail, fault->address);
	if (err)
		rig_fail("%s: %s", what,
			 err == -EINVAL ? gpu_error() : strerror(-err));
}

void staged_clear(const struct staged_scene *staged)
{
	const struct scene *scene = staged->scene;
	struct tycho_fault fault;

	for (int i = 0; i < SCENE_SURFACES; i++) {
		struct tycho_clear clear = {
			staged->surfaces[i],
			{ 0, 0, scene->width * scene->samples,
			  scene->height * scene->layers },
			{ scene->background_depth },
		};

		if (i < SCENE_DEPTH)
			memcpy(clear.value, scene->background,
			       sizeof(clear.value));
		if (i == SCENE_STENCIL)
			memcpy(clear.value, &scene->background_stencil,
			       sizeof(uint32_t));
		if (clear.surface.format)
			require(rig_clear(staged->rig, &clear, &fault), &fault,
				"clear");
	}
	if (scene->counts_samples)
		*(uint64_t *)staged->occlusion.cpu = 0;
}

uint64_t staged_draw(const struct staged_scene *staged)
{
	struct rig *rig = staged->rig;
	uint64_t start_ns = emulator_time_ns(rig->emulator);
	struct tycho_fault fault;

	for (unsigned int i = 0; i < staged->scene->draw_count; i++)
		require(rig_draw(rig, &staged->draws[i].call, &fault), &fault,
			"draw");
	return emulator_time_ns(rig->emulator) - start_ns;
}

void staged_read(const struct staged_scene *staged, struct picture *picture)
{
	if (staged->scene->counts_samples)
		picture->samples_passed = *(uint64_t *)staged->occlusion.cpu;
	for (int i = 0; i < SCENE_SURFACES; i++) {
		const struct tycho_surface *surface = &staged->surfaces[i];
		size_t bytes = (size_t)picture->width *
			       tycho_pixel_bytes(surface->format);
		const char *row = staged->buffers[i].cpu;

		for (uint32_t y = 0; row && y < picture->height; y++) {
			memcpy((char *)picture->pixels[i] + y * bytes, row,
			       bytes);
			for (size_t x = bytes; x < surface->pitch; x++)
				if (row[x])
					rig_fail("a write after row %u", y);
			row += surface->pitch;
		}
	}
}

uint64_t rig_render(struct rig *rig, const struct scene *scene,
		    struct picture *picture)
{
	struct staged_scene staged;
	uint64_t device_ns;

	staged_init(&staged, rig, scene_shaders(), scene);
	staged_clear(&staged);
	device_ns = staged_draw(&staged);
	picture_init(picture, scene);
	staged_read(&staged, picture);
	return device_ns;
}
