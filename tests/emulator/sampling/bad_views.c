// SPDX-License-Identifier: MIT
/* Descriptors and coordinates at their limits, and past them. */
#include <math.h>

#include "../instructions.h"
#include "requests.h"
#include "tycho_graphics_check.h"

#define RGBA8 TYCHO_FORMAT(TYCHO_LAYOUT_8_8_8_8, TYCHO_CHANNEL_UNORM)
#define SIDE 8

static struct descriptors *begin(struct fixture *fixture)
{
	struct sampling_data *data = fixture->data.cpu;

	data->pairs[0] =
		(struct descriptors){ plain_view(fixture, RGBA8, SIDE, SIDE) };
	for (int i = 0; i < MOST_REQUESTS; i++)
		use_pair(fixture, &data->requests[i], 0);
	return &data->pairs[0];
}

static struct tycho_fault fault_of(struct fixture *fixture, struct line line,
				   enum tycho_fault_kind kind)
{
	emit_requests(fixture, line, TYCHO_WARP_LANES);
	return fixture_run_to_fault(fixture, kind);
}

#define EXPECT(part, field, ...)                                           \
	({                                                                 \
		begin(fixture);                                            \
		__VA_ARGS__;                                               \
		assert_int_equal(                                          \
			fault_of(fixture, line, TYCHO_FAULT_STATE).detail, \
			tycho_in_part(TYCHO_PART_##part,                   \
				      TYCHO_STATE_##field));               \
	})

static void a_bad_view_faults_with_its_field(void **state)
{
	struct fixture *fixture = *state;
	struct request *first = fixture->data.cpu;
	struct tycho_view *view = &begin(fixture)->view;
	struct line line = { TYCHO_OP_SAMPLE };

	EXPECT(VIEW, ADDRESS, first->view += 32);
	EXPECT(VIEW, ADDRESS, view->address += 2);
	EXPECT(VIEW, FORMAT, view->format = TYCHO_PIXEL_RGBA8);
	EXPECT(VIEW, FORMAT, view->format |= 0x10000);
	EXPECT(VIEW, SHAPE, view->shape = TYCHO_VIEW_CUBE + 1);
	EXPECT(VIEW, WIDTH, view->width = 0);
	EXPECT(VIEW, WIDTH, view->width = TYCHO_MAX_IMAGE_WIDTH + 1);
	EXPECT(VIEW, HEIGHT, view->height = TYCHO_MAX_IMAGE_SIZE + 1);
	EXPECT(VIEW, HEIGHT, view->shape = TYCHO_VIEW_1D);
	EXPECT(VIEW, HEIGHT, view->shape = TYCHO_VIEW_CUBE, view->width++);
	EXPECT(VIEW, DEPTH, view->depth = 2);
	EXPECT(VIEW, LAYERS, view->layers = 0);
	EXPECT(VIEW, LAYERS, view->shape = TYCHO_VIEW_CUBE);
	EXPECT(VIEW, LEVELS, view->levels = 0);
	EXPECT(VIEW, LEVELS, view->levels = 5);
	EXPECT(VIEW, PITCH, view->pitch_bytes = 4 * SIDE - 4);
	EXPECT(VIEW, PITCH, view->pitch_bytes = 4 * SIDE + 2);
	EXPECT(VIEW, LAYER_PITCH, view->layer_pitch = 2);
	EXPECT(VIEW, LAYER_PITCH, view->layer_pitch = 1ULL << 63);
	EXPECT(VIEW, SIZE, view->layer_pitch = 1U << 31, view->layers = 3);
	EXPECT(VIEW, SIZE, view->width = TYCHO_MAX_IMAGE_WIDTH);
	EXPECT(VIEW, SWIZZLE, view->swizzle[3] = TYCHO_SWIZZLE_ONE + 1);
	EXPECT(VIEW, RESERVED, view->reserved[3] = 1);
	EXPECT(VIEW, SAMPLES, view->samples = 4);
	line.modifiers = TYCHO_SAMPLE_COMPARE;
	EXPECT(VIEW, FORMAT,
	       view->format =
		       TYCHO_FORMAT(TYCHO_LAYOUT_32, TYCHO_CHANNEL_SIGNED));
	line = (struct line){ TYCHO_OP_SAMPLE_GATHER };
	EXPECT(VIEW, SHAPE, view->shape = TYCHO_VIEW_3D);
	line = (struct line){ TYCHO_OP_SAMPLE_FETCH };
	EXPECT(VIEW, SAMPLES, view->samples = 2);
	EXPECT(VIEW, SAMPLES, view->samples = 4, view->levels = 2);
}

static void a_bad_sampler_faults_with_its_field(void **state)
{
	struct fixture *fixture = *state;
	struct request *first = fixture->data.cpu;
	struct tycho_sampler *sampler = &begin(fixture)->sampler;
	struct line line = { TYCHO_OP_SAMPLE_LEVEL };

	EXPECT(SAMPLER, ADDRESS, first->c.words[0] += 16);
	EXPECT(SAMPLER, FLAGS, sampler->flags = TYCHO_SAMPLER_FLAGS + 1);
	EXPECT(SAMPLER, ADDRESS_MODES, sampler->address_modes[2] = 5);
	EXPECT(SAMPLER, COMPARE, sampler->compare = 16);
	EXPECT(SAMPLER, RESERVED, sampler->pad = 1);
}

static void only_texels_that_are_read_need_be_mapped(void **state)
{
	struct fixture *fixture = *state;
	struct sampling_data *data = fixture->data.cpu;
	struct tycho_view *view = &begin(fixture)->view;
	uint64_t end = fixture->data.address + FIXTURE_DATA_BYTES;
	const struct line line = { TYCHO_OP_SAMPLE_FETCH };
	struct tycho_fault fault;

	*view = plain_view(fixture, RGBA8, TYCHO_MAX_IMAGE_WIDTH, 1);
	view->shape = TYCHO_VIEW_1D;
	view->address = end - 4;
	fixture->words[FIXTURE_DATA_BYTES / 4 - 1] = 0xff00;
	for (int i = 0; i < TYCHO_WARP_LANES; i++)
		data->requests[i].c.words[0] = 0;
	emit_requests(fixture, line, TYCHO_WARP_LANES);
	fixture_run(fixture);
	assert_true(data->requests[0].result.reals[1] == 1);

	data->requests[5].a.words[0] = 1;
	fault = fault_of(fixture, line, TYCHO_FAULT_UNMAPPED);
	assert_int_equal(fault.detail, TYCHO_REQUESTER_TEXTURE);
	assert_int_equal(fault.address, end);
	assert_int_equal(fault.thread, 5);
}

/* The view is all white, amid black, and each read goes to its own address: a stray read would show. */
static void wild_coordinates_stay_inside_the_view(void **state)
{
	static const float wild[] = { NAN,   INFINITY, -INFINITY, 3e38F,
				      -1e9F, -1e-40F,  0,	  1 };
	struct fixture *fixture = *state;
	struct request *requests = fixture->data.cpu;
	struct descriptors *pair = begin(fixture);
	struct rig_buffer memory =
		rig_map_system(fixture->rig, &fixture->rig->space,
			       TYCHO_PAGE_BYTES, TYCHO_PTE_READ);
	/* 3 by 3 and then 1 by 1 on six faces; or 3 by 3 by 3, and 1, twice. */
	const size_t face_bytes = 40, volume_bytes = 112, start = 1024;

	for (int i = 0; i < 512; i++) {
		for (int n = 0; n < CHANNELS; n++)
			requests[i].a.reals[n] = wild[i >> n % 3 * 3 & 7];
		requests[i].c.reals[2] = wild[fixture_random(fixture) % 8];
	}
	for (int variant = 0; variant < 80; variant++) {
		bool is_cube = variant & 8;

		pair->view = plain_view(fixture, RGBA8, 3, 3);
		pair->view.address = memory.address + start;
		pair->view.shape = is_cube ? TYCHO_VIEW_CUBE : TYCHO_VIEW_3D;
		pair->view.depth = is_cube ? 1 : 3;
		pair->view.layers = is_cube ? 6 : 2;
		pair->view.levels = 2;
		pair->view.layer_pitch = is_cube ? face_bytes : volume_bytes;
		memset(memory.cpu, 0, TYCHO_PAGE_BYTES);
		memset((char *)memory.cpu + start, 255,
		       pair->view.layers * pair->view.layer_pitch);
		pair->sampler =
			(struct tycho_sampler){ variant & 7,
						.max_level = INT16_MAX };
		memset(pair->sampler.address_modes, variant / 16, 3);
		memcpy(pair->sampler.border, &wild[7], sizeof(float));
		emit_requests(fixture,
			      (struct line){ TYCHO_OP_SAMPLE + variant % 3 % 2,
					     .immediate = 0x878 },
			      512);
		fixture_run(fixture);
		for (int i = 0; i < 512; i++)
			assert_true(requests[i].result.reals[0] == 1);
	}
}

int test_bad_views(void)
{
	const struct CMUnitTest bad_views[] = {
		RIG_TEST(a_bad_view_faults_with_its_field),
		RIG_TEST(a_bad_sampler_faults_with_its_field),
		RIG_TEST(only_texels_that_are_read_need_be_mapped),
		RIG_TEST(wild_coordinates_stay_inside_the_view),
	};

	return cmocka_run_group_tests(bad_views, NULL, NULL);
}
