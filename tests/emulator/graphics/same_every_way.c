// SPDX-License-Identifier: MIT
/* Scenes give the same bytes on every path, and however often they are saved. */
#include "scenes.h"
#include "studio.h"

#define WIDTH 99
#define HEIGHT 75
#define LEAST_SAVES 4

static const char *const small_chip[] = { "sms=2", "raster_pixels_per_cycle=1",
					  NULL };

/* Returns how often it was saved after it had begun and before it had ended. */
static uint32_t draw_with_saves(struct studio *studio,
				const struct gpu_draw *draw, uint32_t gap_ns)
{
	struct rig *rig = studio->rig;
	struct tycho_queue_record *record = rig->queue.context.cpu;
	uint32_t saves = 0;

	assert_int_equal(rig_start_draw(rig, draw), 0);
	while (!rig_finished(rig, &rig->queue)) {
		/* The gaps grow, in case a restore takes longer than they do. */
		rig_run_for(rig, studio_below(studio, gap_ns));
		gap_ns += 50;
		rig_slot_command(rig, TYCHO_COMMAND_UNBIND, rig->queue.slot);
		saves += record->has_grid;
		rig_bind(rig, &rig->queue, 0);
		rig_run_list(rig, 1, (uint8_t[]){ 0 });
	}
	assert_int_equal(rig_wait(rig, &rig->queue, NULL), 0);
	return saves;
}

static void check_scene(struct studio *studio, const char *name,
			unsigned int variant)
{
	const struct scene *scene = &studio->scene;
	struct picture expected;
	uint32_t saves = 0;
	uint64_t device_ns;

	studio_change_rig(studio, &(struct rig_options){
					  small_chip,
					  .widest_path = EMULATOR_PORTABLE });
	device_ns = studio_draw(studio);
	expected = studio_picture(studio);
	assert_true(picture_coverage(&expected, scene) > 0.1);

	studio_change_rig(studio, &(struct rig_options){ small_chip });
	assert_int_equal(studio_draw(studio), device_ns);
	if (!studio_shows(studio, &expected))
		fail_msg("%s %u differs on the widest path", name, variant);

	staged_clear(&studio->staged);
	for (unsigned int i = 0; i < scene->draw_count; i++)
		saves += draw_with_saves(studio, &studio->staged.draws[i].call,
					 4000);
	if (saves < LEAST_SAVES || !studio_shows(studio, &expected))
		fail_msg("%s %u, saved %u times, is not shown to be the same",
			 name, variant, saves);
	picture_release(&expected);
}

static void check_groups(struct studio *studio, const struct scene_group *group)
{
	for (; group->name; group++) {
		for (unsigned int i = 0; i < group->variants; i++) {
			scene_release(&studio->scene);
			scene_init(&studio->scene, WIDTH, HEIGHT);
			group->build(&studio->scene, i);
			check_scene(studio, group->name, i);
		}
	}
}

static void the_rasterisers_state_survives_saves_on_every_path(void **state)
{
	check_groups(*state, raster_scenes);
}

static void the_outputs_state_survives_saves_on_every_path(void **state)
{
	check_groups(*state, output_scenes);
}

/* What llvmpipe does in a way of its own, or lacks. */
static void unlike_mesa(struct scene *scene, unsigned int variant)
{
	struct scene_draw *draw = scene_add_triangles(scene);
	struct tycho_pipeline *state = &draw->state;

	scene->samples = 4;
	scene->counts_samples = true;
	scene->formats[0] = TYCHO_PIXEL_RGBA32F;
	scene->formats[SCENE_DEPTH] = TYCHO_PIXEL_R32F;
	state->interpolation = (struct tycho_interpolation){ 2, 1, 3 };
	state->depth_bias = (struct tycho_depth_bias){ 100, 1 };
	state->output_flags = TYCHO_OUTPUT_ALPHA_TO_COVERAGE |
			      TYCHO_OUTPUT_ALPHA_TO_ONE;
	if (variant) {
		draw->shaders[SCENE_VERTEX] = "vertex_most";
		draw->shaders[SCENE_PIXEL] = "pixel_most";
		draw->counts.vertices = 90;
		state->vertex_varyings = SCENE_MOST_VARYINGS;
	}
}

static void so_does_the_state_that_mesa_cannot_judge(void **state)
{
	check_groups(*state,
		     (struct scene_group[]){ SCENE_GROUP(unlike_mesa, 2), {} });
}

int main(void)
{
	const struct CMUnitTest same_every_way[] = {
		STUDIO_TEST(the_rasterisers_state_survives_saves_on_every_path),
		STUDIO_TEST(the_outputs_state_survives_saves_on_every_path),
		STUDIO_TEST(so_does_the_state_that_mesa_cannot_judge),
	};

	return cmocka_run_group_tests(same_every_way, NULL, NULL) != 0;
}
