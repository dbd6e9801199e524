// SPDX-License-Identifier: MIT
/* Draws and kernels preempt each other, and neither's result changes. */
#include "studio.h"

#define THREADS 160
#define MOST_BLOCKS 60
#define SMALL_CHIP "sms=3"

static struct gpu_object *tangle, *spilling_shaders;

/* The kernel runs on the rig's own queue, and the draw on the other. */
struct contest {
	struct studio *studio;
	struct rig *rig;
	struct rig_queue *queues[TYCHO_MODES], draw_queue;
	struct rig_buffer output;
	const char *kernel;
	uint32_t blocks;
	int iterations;
	uint32_t undisturbed_output[MOST_BLOCKS * THREADS];
	uint32_t preemptions, intrusions;
};

static void start(struct contest *contest, enum tycho_mode mode)
{
	struct gpu_arg args[] = { GPU_ARG(contest->output.address),
				  GPU_ARG(contest->iterations) };
	struct gpu_launch launch = { NULL,
				     { contest->blocks },
				     { THREADS },
				     .arg_count = COUNT(args),
				     .args = args };

	if (mode == TYCHO_MODE_GRAPHICS) {
		assert_int_equal(
			rig_start_draw_on(
				contest->rig, &contest->draw_queue,
				&contest->studio->staged.draws[0].call),
			0);
		return;
	}
	memset(contest->output.cpu, 0, sizeof(contest->undisturbed_output));
	assert_int_equal(
		gpu_object_kernel(tangle, contest->kernel, &launch.kernel), 0);
	assert_int_equal(rig_start(contest->rig, &launch), 0);
}

static void finish(struct contest *contest, enum tycho_mode mode)
{
	assert_int_equal(rig_wait(contest->rig, contest->queues[mode], NULL),
			 0);
	if (mode == TYCHO_MODE_COMPUTE)
		assert_memory_equal(contest->output.cpu,
				    contest->undisturbed_output,
				    sizeof(contest->undisturbed_output));
}

static void prepare(struct contest *contest, struct studio *studio,
		    enum tycho_mode victim)
{
	struct rig *rig = studio->rig;
	bool long_kernel = victim == TYCHO_MODE_COMPUTE;

	*contest = (struct contest){
		studio,
		rig,
		{ &rig->queue, &contest->draw_queue },
		.output = rig_alloc(rig, sizeof(contest->undisturbed_output)),
		.kernel = "tangle_adding",
		.blocks = long_kernel ? MOST_BLOCKS : 12,
		.iterations = long_kernel ? 40 : 1,
	};
	rig_load(rig, tangle);
	rig_queue_init(rig, &contest->draw_queue, &rig->space);
	rig_bind(rig, &contest->draw_queue, 1);
	rig_run_list(rig, 2,
		     (uint8_t[]){ contest->queues[!victim]->slot,
				  contest->queues[victim]->slot });
	start(contest, TYCHO_MODE_COMPUTE);
	assert_int_equal(rig_wait(rig, &rig->queue, NULL), 0);
	memcpy(contest->undisturbed_output, contest->output.cpu,
	       sizeof(contest->undisturbed_output));
	assert_int_not_equal(contest->undisturbed_output[0],
			     contest->undisturbed_output[1]);
}

/* Counts only preemptions that stopped it, each after it had got the chip back. */
static void run_disturbed(struct contest *contest, enum tycho_mode victim)
{
	struct rig *rig = contest->rig;
	const struct rig_queue *queue = contest->queues[victim];
	const struct tycho_timing *now =
		&rig->control->slots[queue->slot].timing;
	const uint32_t *switches_to = rig->control->firmware.modes.switches_to;

	start(contest, victim);
	while (!rig_finished(rig, queue)) {
		struct tycho_timing before;
		uint32_t switches;

		rig_run_for(rig, studio_below(contest->studio, 6000));
		before = *now;
		switches = switches_to[!victim];
		start(contest, !victim);
		finish(contest, !victim);
		contest->intrusions++;
		if (now->preemptions == before.preemptions)
			continue;
		assert_int_equal(switches_to[!victim], switches + 1);
		while (now->switches == before.switches &&
		       !rig_finished(rig, queue))
			rig_run_for(rig, 200);
		contest->preemptions++;
	}
	finish(contest, victim);
}

/* Draws the staged scene over and over, until it has been preempted enough. */
static void preempt_draws(struct studio *studio, const struct picture *expected,
			  uint32_t preemptions)
{
	struct contest contest;

	assert_true(picture_coverage(expected, &studio->scene) > 0.5);
	prepare(&contest, studio, TYCHO_MODE_GRAPHICS);
	while (contest.preemptions < preemptions) {
		uint32_t before = contest.preemptions;

		staged_clear(&studio->staged);
		run_disturbed(&contest, TYCHO_MODE_GRAPHICS);
		assert_true(contest.preemptions > before);
		assert_true(studio_shows(studio, expected));
	}
}

static void a_scene_survives_500_preemptions_by_compute(void **state)
{
	struct studio *studio = *state;
	struct picture undisturbed;

	studio_change_chip(studio, SMALL_CHIP);
	studio_begin_busy(studio);
	studio_draw(studio);
	undisturbed = studio_picture(studio);
	preempt_draws(studio, &undisturbed, 500);

	studio_change_rig(studio, NULL);
	studio_stage(studio);
	preempt_draws(studio, &undisturbed, 50);
	picture_release(&undisturbed);
}

static void a_kernel_survives_500_preemptions_by_draws(void **state)
{
	struct studio *studio = *state;
	struct contest contest;

	studio_change_chip(studio, SMALL_CHIP);
	studio_begin_counting(studio, 32, 32, TYCHO_TOPOLOGY_TRIANGLES);
	studio_cover(studio, 5);
	studio_stage(studio);
	prepare(&contest, studio, TYCHO_MODE_COMPUTE);
	while (contest.preemptions < 500) {
		uint32_t before = contest.preemptions;

		run_disturbed(&contest, TYCHO_MODE_COMPUTE);
		assert_true(contest.preemptions > before);
	}
	assert_int_equal(studio_pixels_drawn(studio, contest.intrusions),
			 32 * 32);
}

static void change_sms(struct contest *contest, enum tycho_mode victim)
{
	struct rig_queue **queues = contest->queues;

	rig_set_sms(contest->rig,
		    queues[studio_below(contest->studio, TYCHO_MODES)],
		    1 + studio_below(contest->studio, 7));
	rig_run_list(contest->rig, 2,
		     (uint8_t[]){ queues[!victim]->slot,
				  queues[victim]->slot });
}

/* Counts the intrusions that took blocks off the chip, or waited for some to end. */
static void run_on_changing_sms(struct contest *contest, enum tycho_mode victim,
				uint32_t method, uint32_t *restarts)
{
	struct rig_queue *urgent = contest->queues[!victim];
	struct rig *rig = contest->rig;

	start(contest, victim);
	while (!rig_finished(rig, contest->queues[victim])) {
		if (!studio_below(contest->studio, 4))
			change_sms(contest, victim);
		rig_run_for(rig, 4000 + studio_below(contest->studio, 6000));
		urgent->preempt_flags = method;
		if (method == TYCHO_PREEMPT_AUTO)
			urgent->preempt_flags |=
				studio_below(contest->studio, 20000)
				<< TYCHO_PREEMPT_BOUND_SHIFT;
		start(contest, !victim);
		finish(contest, !victim);
		contest->intrusions++;
		contest->preemptions +=
			!!rig->control->slots[urgent->slot].timing.stop_ns;
		*restarts +=
			rig->control->costs[urgent->slot].last.restarted_blocks;
	}
	finish(contest, victim);
}

static const uint32_t methods[] = { 0, TYCHO_PREEMPT_DRAIN,
				    TYCHO_PREEMPT_RESTART, TYCHO_PREEMPT_AUTO };

static void a_scene_survives_each_method_on_changing_sms(void **state)
{
	struct studio *studio = *state;
	struct picture undisturbed;
	struct contest contest;
	uint32_t restarts = 0;

	studio_change_chip(studio, SMALL_CHIP);
	studio_begin_busy(studio);
	studio_draw(studio);
	undisturbed = studio_picture(studio);
	prepare(&contest, studio, TYCHO_MODE_GRAPHICS);
	for (size_t i = 0; i < COUNT(methods); i++) {
		for (contest.preemptions = 0; contest.preemptions < 1000;) {
			staged_clear(&studio->staged);
			run_on_changing_sms(&contest, TYCHO_MODE_GRAPHICS,
					    methods[i], &restarts);
			assert_true(studio_shows(studio, &undisturbed));
		}
	}
	assert_int_equal(restarts, 0);
	picture_release(&undisturbed);
}

static void a_kernel_survives_each_method_on_changing_sms(void **state)
{
	struct studio *studio = *state;
	struct contest contest;

	studio_change_chip(studio, SMALL_CHIP);
	studio_begin_counting(studio, 32, 32, TYCHO_TOPOLOGY_TRIANGLES);
	studio_cover(studio, 5);
	studio_stage(studio);
	prepare(&contest, studio, TYCHO_MODE_COMPUTE);
	for (size_t i = 0; i < COUNT(methods); i++) {
		uint32_t restarts = 0;

		for (contest.preemptions = 0; contest.preemptions < 1000;)
			run_on_changing_sms(&contest, TYCHO_MODE_COMPUTE,
					    methods[i], &restarts);
		assert_int_equal(restarts > 100,
				 methods[i] > TYCHO_PREEMPT_DRAIN);
	}
	assert_int_equal(studio_pixels_drawn(studio, contest.intrusions),
			 32 * 32);
}

static void shaders_that_spill_draw_the_same_when_preempted(void **state)
{
	struct studio *studio = *state;
	struct scene_draw *draw = studio_begin_busy(studio);
	const struct gpu_draw *call = &studio->staged.draws[0].call;
	struct picture unspilled;

	studio_change_chip(studio, SMALL_CHIP);
	draw->shaders[SCENE_VERTEX] = "vertex_wide";
	draw->shaders[SCENE_PIXEL] = "pixel_wide";
	draw->state.vertex_varyings = TYCHO_MAX_VARYINGS;
	scene_set_geometry(draw, "geometry_wide", TYCHO_TOPOLOGY_TRIANGLE_STRIP,
			   3);
	studio_draw(studio);
	unspilled = studio_picture(studio);

	rig_load(studio->rig, spilling_shaders);
	staged_init(&studio->staged, studio->rig, spilling_shaders,
		    &studio->scene);
	assert_true(gpu_kernel_record(call->vertex.kernel)->local_bytes);
	assert_true(gpu_kernel_record(call->geometry.kernel)->local_bytes);
	assert_true(gpu_kernel_record(call->pixel.kernel)->local_bytes);
	preempt_draws(studio, &unspilled, 50);
	picture_release(&unspilled);
}

static void paths_and_threads_agree_on_bytes_and_device_time(void **state)
{
	static const struct rig_options ways[] = {
		{ .widest_path = EMULATOR_PORTABLE },
		{ .widest_path = EMULATOR_AVX2 },
		{ .widest_path = EMULATOR_EAGER },
		{ .threads = 1 },
		{ .threads = 2 },
		{ .threads = 5, .widest_path = EMULATOR_PORTABLE },
	};
	struct studio *studio = *state;
	uint64_t times_ns[COUNT(ways)][2];
	struct picture first;

	studio_begin_busy(studio)->texture.flags = TYCHO_TEXTURE_FLAGS;
	for (size_t i = 0; i < COUNT(ways); i++) {
		studio_change_rig(studio, &ways[i]);
		times_ns[i][0] = studio_draw(studio);
		if (!i)
			first = studio_picture(studio);
		assert_true(studio_shows(studio, &first));

		memset(studio->scene.seed, 1, sizeof(studio->scene.seed));
		preempt_draws(studio, &first, 1);
		times_ns[i][1] = emulator_time_ns(studio->rig->emulator);
		assert_memory_equal(times_ns[i], times_ns[0],
				    sizeof(times_ns[0]));
	}
	picture_release(&first);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest mode_switch[] = {
		STUDIO_TEST(a_scene_survives_500_preemptions_by_compute),
		STUDIO_TEST(a_kernel_survives_500_preemptions_by_draws),
		STUDIO_TEST(a_scene_survives_each_method_on_changing_sms),
		STUDIO_TEST(a_kernel_survives_each_method_on_changing_sms),
		STUDIO_TEST(shaders_that_spill_draw_the_same_when_preempted),
		STUDIO_TEST(paths_and_threads_agree_on_bytes_and_device_time),
	};

	if (argc != 3 || gpu_object_read(argv[1], &tangle) ||
	    gpu_object_read(argv[2], &spilling_shaders))
		rig_fail("usage: mode_switch tangle.gpu spilling.gpu");
	return cmocka_run_group_tests(mode_switch, NULL, NULL) != 0;
}
