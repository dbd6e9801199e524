// SPDX-License-Identifier: MIT
/* Each scene is drawn by us and by llvmpipe. An argument picks some by name. */
#include "fixture.h"
#include "on_mesa.h"
#include "on_rig.h"
#include "scenes.h"

/* No multiple of any tile, and odd. */
#define WIDTH 203
#define HEIGHT 149
#define MOST_GROUPS 64
#define LEAST_COVERAGE 0.25

static bool agree(const char *name, unsigned int variant,
		  const struct picture *ours, const struct picture *mesas)
{
	double difference = picture_difference(ours, mesas);
	char path[128];

	print_message("# %s %u: %.3f%% of pixels differ\n", name, variant,
		      100 * difference);
	assert_in_range(ours->samples_passed,
			mesas->samples_passed * (1 - PICTURE_STRAY_SHARE),
			mesas->samples_passed * (1 + PICTURE_STRAY_SHARE));
	if (difference <= PICTURE_STRAY_SHARE)
		return true;
	snprintf(path, sizeof(path), "%s-%u.png", name, variant);
	picture_write_comparison(ours, mesas, path);
	print_message("# see %s: ours, Mesa's and the difference\n", path);
	return false;
}

static void compare_group(void **state)
{
	const struct scene_group *group = *state;
	struct rig *rig = rig_create(NULL);
	struct picture ours, mesas, earlier = {};
	unsigned int failures = 0;
	struct scene scene;

	rig_load(rig, scene_shaders());
	for (unsigned int i = 0; i < group->variants; i++) {
		scene_init(&scene, WIDTH, HEIGHT);
		group->build(&scene, i);
		picture_init(&mesas, &scene);
		mesa_load(&scene);
		mesa_draw();
		mesa_read(&mesas);
		if (picture_coverage(&mesas, &scene) < LEAST_COVERAGE)
			fail_msg("variant %u draws too little", i);
		if (i && mesas.width == earlier.width &&
		    mesas.height == earlier.height &&
		    !memcmp(mesas.formats, earlier.formats,
			    sizeof(mesas.formats)) &&
		    picture_difference(&mesas, &earlier) <
			    4 * PICTURE_STRAY_SHARE)
			fail_msg("variant %u could pass for the last", i);

		rig_render(rig, &scene, &ours);
		failures += !agree(group->name, i, &ours, &mesas);
		picture_release(&ours);
		picture_release(&earlier);
		earlier = mesas;
		scene_release(&scene);
	}
	picture_release(&earlier);
	rig_destroy(rig);
	assert_int_equal(failures, 0);
}

static size_t add_tests(struct CMUnitTest *tests, size_t count,
			const struct scene_group *group, const char *wanted)
{
	for (; group->name; group++) {
		if (count == MOST_GROUPS)
			rig_fail("too many scenes");
		if (strstr(group->name, wanted))
			tests[count++] =
				(struct CMUnitTest){ group->name, compare_group,
						     .initial_state =
							     (void *)group };
	}
	return count;
}

int main(int argc, char **argv)
{
	const char *wanted = argc > 1 ? argv[1] : "";
	struct CMUnitTest tests[MOST_GROUPS];
	size_t count = add_tests(tests, 0, primitive_scenes, wanted);

	count = add_tests(tests, count, pixel_scenes, wanted);
	count = add_tests(tests, count, raster_scenes, wanted);
	count = add_tests(tests, count, output_scenes, wanted);
	mesa_prefer_precision();
	mesa_start("llvmpipe");
	return _cmocka_run_group_tests("like_mesa", tests, count, NULL, NULL) !=
	       0;
}
