// SPDX-License-Identifier: MIT
/* Where a draw or clear can stop, and what its save area is trusted with. */
#include "studio.h"
#include "tycho_hw_draw.h"

#define SIZE 512

static struct tycho_draw_record *stop_after(struct rig *rig, uint64_t ns)
{
	rig_run_for(rig, ns);
	rig_slot_command(rig, TYCHO_COMMAND_UNBIND, rig->queue.slot);
	return (void *)((char *)rig->queue.context.cpu + TYCHO_CONTEXT_GRID);
}

static struct tycho_draw_record *start_and_stop(struct studio *studio,
						uint64_t ns)
{
	assert_int_equal(
		rig_start_draw(studio->rig, &studio->staged.draws[0].call), 0);
	return stop_after(studio->rig, ns);
}

static void resume(struct rig *rig)
{
	rig_bind(rig, &rig->queue, 0);
	rig_run_list(rig, 1, (uint8_t[]){ 0 });
}

static void finish(struct rig *rig)
{
	resume(rig);
	assert_int_equal(rig_wait(rig, &rig->queue, NULL), 0);
}

static void a_draw_stops_inside_a_triangle(void **state)
{
	struct studio *studio = *state;
	uint64_t whole_ns;

	studio_begin_counting(studio, SIZE, SIZE, TYCHO_TOPOLOGY_TRIANGLES);
	/* Within the guard band, so that clipping leaves it in one piece. */
	studio_cover(studio, 4);
	whole_ns = studio_draw(studio);
	staged_clear(&studio->staged);

	assert_true(start_and_stop(studio, whole_ns / 2)->raster.tile > 0);
	rig_run_for(studio->rig, whole_ns);
	assert_in_range(studio_pixels_drawn(studio, 1), SIZE * SIZE / 8,
			SIZE * SIZE * 7 / 8);
	finish(studio->rig);
	assert_int_equal(studio_pixels_drawn(studio, 1), SIZE * SIZE);
}

static void a_draw_stops_inside_a_shader(void **state)
{
	struct studio *studio = *state;
	struct scene_draw *draw =
		studio_begin_counting(studio, 16, 16, TYCHO_TOPOLOGY_TRIANGLES);
	struct rig_buffer counters =
		rig_alloc(studio->rig, sizeof(uint32_t[2]));
	uint32_t *begun = counters.cpu, *ended = begun + 1;
	struct picture undisturbed;

	draw->shaders[SCENE_PIXEL] = "pixel_slow";
	studio_cover(studio, 4);
	studio_stage(studio);
	studio->staged.draws[0].arguments.instances = counters.address;
	staged_draw(&studio->staged);
	undisturbed = studio_picture(studio);
	staged_clear(&studio->staged);
	*begun = 0;
	*ended = 0;

	assert_int_equal(
		rig_start_draw(studio->rig, &studio->staged.draws[0].call), 0);
	while (!*begun && !rig_finished(studio->rig, &studio->rig->queue))
		rig_run_for(studio->rig, 100);
	stop_after(studio->rig, 0);
	assert_true(*begun > 0);
	assert_int_equal(*ended, 0);
	finish(studio->rig);
	/* A shader that started again would be counted again. */
	assert_int_equal(*begun, 16 * 16);
	assert_int_equal(*ended, 16 * 16);
	assert_true(studio_shows(studio, &undisturbed));
	picture_release(&undisturbed);
}

static void a_clear_stops_and_goes_on_from_there(void **state)
{
	const uint32_t size = 4 * SIZE;
	struct studio *studio = *state;
	struct tycho_packet_clear packet;
	struct tycho_clear clear = { .area = { 0, 0, size, size },
				     .value = { 7 } };

	studio_begin_counting(studio, size, size, TYCHO_TOPOLOGY_TRIANGLES);
	studio_stage(studio);
	clear.surface = studio->staged.surfaces[0];
	assert_int_equal(gpu_clear_encode(&clear, &packet), 0);
	rig_submit(studio->rig, &studio->rig->queue, &packet, sizeof(packet));
	assert_int_equal(stop_after(studio->rig, 20000)->magic,
			 TYCHO_CLEAR_MAGIC);
	assert_in_range(studio_pixels_drawn(studio, 7), 1, size * size / 2);

	*(float *)studio->staged.buffers[0].cpu = 1;
	finish(studio->rig);
	assert_true(studio_count_at(studio, 0, 0) == 1);
	assert_int_equal(studio_pixels_drawn(studio, 7), size * size - 1);
}

/* The draw's record, or a stage's first block, or its batches, which come last. */
static uint8_t *choose_byte(struct studio *studio,
			    struct tycho_draw_record *record)
{
	uint32_t quarter = (studio->rig->control->identity.context_bytes -
			    TYCHO_CONTEXT_PARAMS) /
			   4 / TYCHO_PAGE_BYTES * TYCHO_PAGE_BYTES;
	uint32_t stage = studio_below(studio, TYCHO_DRAW_STAGES);
	uint8_t *start = (uint8_t *)studio->rig->queue.context.cpu +
			 TYCHO_CONTEXT_PARAMS + stage * quarter;
	uint8_t *end = start + (stage == SCENE_PIXEL ? 2 : 1) * quarter;

	switch (studio_below(studio, 4)) {
	case 0:
		return (uint8_t *)record +
		       studio_below(studio, offsetof(typeof(*record), draw));
	case 1:
		return (uint8_t *)record +
		       studio_below(studio, sizeof(*record));
	case 2:
		return start + TYCHO_MAX_PARAM_BYTES +
		       studio_below(studio, 256);
	default:
		while (!*--end)
			;
		return end -
		       studio_below(studio, 2 * sizeof(struct tycho_batch));
	}
}

static void
damage_save_areas(struct studio *studio,
		  struct scene_draw *(*begin)(struct studio *studio))
{
	struct rig_queue other;
	struct rig_space space;
	struct rig_buffer word;
	struct picture intact;
	struct code code;
	struct rig *rig;
	int refusals = 0;

	studio_change_chip(studio, "sms=2");
	rig = studio->rig;
	rig_space_init(rig, &space);
	rig_queue_init(rig, &other, &space);
	rig_bind(rig, &other, 1);
	word = rig_map(rig, &space, sizeof(uint32_t), RIG_READ_WRITE);
	code_init(&code, rig, &space);
	code.params[0] = word.address;
	EMIT(&code, STG, 0, PARAM(0), PARAM(8), .modifiers = SIZE_32);
	EMIT(&code, EXIT);
	begin(studio);
	studio_draw(studio);
	intact = studio_picture(studio);

	for (uint32_t trial = 1; trial <= 400; trial++) {
		struct tycho_draw_record *record = start_and_stop(
			studio, 8000 + studio_below(studio, 8000));

		assert_int_equal(record->magic, TYCHO_DRAW_MAGIC);
		for (int i = 0; i < 3; i++) {
			uint8_t *byte = choose_byte(studio, record);

			*byte ^= 1 << studio_below(studio, 8);
		}
		resume(rig);
		rig_run_for(rig, 15000);
		refusals += rig->control->slots[0].fault.kind ==
			    TYCHO_FAULT_CONTEXT;
		code.params[1] = trial;
		code_submit(&code, &other);
		rig_run_list(rig, 2, (uint8_t[]){ other.slot, 0 });
		assert_int_equal(rig_wait(rig, &other, NULL), 0);
		assert_int_equal(*(uint32_t *)word.cpu, trial);
		rig_renew_queue(rig, &rig->queue);
	}
	assert_in_range(refusals, 40, 360);
	studio_draw(studio);
	assert_true(studio_shows(studio, &intact));
	picture_release(&intact);
}

static void a_damaged_save_area_fails_only_its_queue(void **state)
{
	damage_save_areas(*state, studio_begin_busy);
	damage_save_areas(*state, studio_begin_busier);
}

int main(void)
{
	const struct CMUnitTest stopping[] = {
		STUDIO_TEST(a_draw_stops_inside_a_triangle),
		STUDIO_TEST(a_draw_stops_inside_a_shader),
		STUDIO_TEST(a_clear_stops_and_goes_on_from_there),
		STUDIO_TEST(a_damaged_save_area_fails_only_its_queue),
	};

	return cmocka_run_group_tests(stopping, NULL, NULL) != 0;
}
