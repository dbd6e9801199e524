// SPDX-License-Identifier: MIT
/* Every sample instruction against the reference, on random views and samplers. */
#include <math.h>
#include <sys/param.h>

#include "../instructions.h"
#include "reference.h"

#define TRIALS 250
#define THREADS 64
#define LARGEST_SIDE 13

struct trial {
	struct fixture *fixture;
	struct sampling_data *data;
	/* The same texels in system memory, which is read a lane at a time. */
	struct rig_buffer remote;
	struct line line;
	int number;
};

static int within(struct trial *t, int least, int most)
{
	return least + (int)(fixture_random(t->fixture) % (most - least + 1));
}

static bool one_in(struct trial *t, int count)
{
	return !within(t, 0, count - 1);
}

/* Singles hold these and their products with a side, so no rounding picks a texel. */
static float fraction(struct trial *t, int least, int most, int steps)
{
	return (float)within(t, least * steps, most * steps) / (float)steps;
}

static bool compares(const struct trial *t)
{
	return t->line.modifiers == (t->line.opcode == TYCHO_OP_SAMPLE_GATHER ?
					     TYCHO_GATHER_COMPARE :
					     TYCHO_SAMPLE_COMPARE);
}

/* The floats that are left out could be infinite, or too large for the tolerance. */
static uint32_t random_format(struct trial *t)
{
	for (;;) {
		uint32_t layout = within(t, 0, TYCHO_LAYOUT_COUNT - 1);
		uint32_t kind = within(t, 0, TYCHO_CHANNEL_FLOAT);
		uint32_t format = TYCHO_FORMAT(layout, kind);

		format |= one_in(t, 3) ? TYCHO_FORMAT_BGR : 0;
		format |= one_in(t, 3) ? TYCHO_FORMAT_SRGB : 0;
		if (tycho_format_is_valid(format) &&
		    !(compares(t) && tycho_format_is_integer(format)) &&
		    (kind != TYCHO_CHANNEL_FLOAT ||
		     tycho_format_bits(format, 0) >= 16))
			return format;
	}
}

static void random_view(struct trial *t, struct tycho_view *view)
{
	enum tycho_opcode opcode = t->line.opcode;
	uint32_t format = random_format(t), bytes = tycho_format_bytes(format);

	*view = plain_view(t->fixture, format, within(t, 1, LARGEST_SIDE), 1);
	view->shape = within(t, TYCHO_VIEW_1D, TYCHO_VIEW_CUBE);
	if (opcode == TYCHO_OP_SAMPLE_GATHER)
		view->shape = one_in(t, 2) ? TYCHO_VIEW_2D : TYCHO_VIEW_CUBE;
	if (view->shape != TYCHO_VIEW_1D)
		view->height = within(t, 1, LARGEST_SIDE);
	if (view->shape == TYCHO_VIEW_3D)
		view->depth = within(t, 1, LARGEST_SIDE);
	else
		view->layers = within(t, 1, 3);
	if (view->shape == TYCHO_VIEW_CUBE) {
		view->height = view->width;
		view->layers *= 6;
	}
	while ((view->width | view->height | view->depth) >> view->levels &&
	       !one_in(t, 5))
		view->levels++;
	if (opcode == TYCHO_OP_SAMPLE_FETCH && view->shape == TYCHO_VIEW_2D &&
	    !tycho_format_is_compressed(format) && one_in(t, 2)) {
		view->samples = 4;
		view->levels = 1;
	}
	if (one_in(t, 3))
		view->pitch_bytes = (view->width * view->samples + 3) * bytes;
	view->layer_pitch = reference_level_offset(view, view->levels) +
			    (size_t)within(t, 0, 2) * bytes;
	for (int n = 0; n < CHANNELS && t->number % 2; n++)
		view->swizzle[n] = within(t, 0, TYCHO_SWIZZLE_ONE);
	if (one_in(t, 4))
		view->address = t->remote.address;
}

static void random_sampler(struct trial *t, struct descriptors *pair)
{
	struct tycho_sampler *sampler = &pair->sampler;
	const int eighth = TYCHO_LEVEL_STEPS / 8;
	union texel border;

	*sampler = (struct tycho_sampler){};
	sampler->flags = within(t, 0, 7);
	sampler->compare = within(t, 0, 7);
	sampler->level_bias = (int16_t)(within(t, -8, 8) * eighth);
	sampler->min_level = (int16_t)(within(t, -40, 8) * eighth);
	sampler->max_level = (int16_t)(within(t, 8, 40) * eighth);
	for (int axis = 0; axis < 3; axis++)
		sampler->address_modes[axis] =
			within(t, 0, TYCHO_ADDRESS_MIRROR_ONCE);
	for (int n = 0; n < CHANNELS; n++)
		border.reals[n] = fraction(t, 0, 1, 16);
	memcpy(sampler->border, border.words, sizeof(border));
	if (one_in(t, 4))
		sampler->flags |= TYCHO_SAMPLER_CUBE_SEAMS;
	else if (pair->view.shape != TYCHO_VIEW_CUBE && one_in(t, 6))
		sampler->flags |= TYCHO_SAMPLER_UNNORMALIZED;
}

static void random_point(struct trial *t, const struct descriptors *pair,
			 union texel *a)
{
	bool is_cube = pair->view.shape == TYCHO_VIEW_CUBE;
	int reach = pair->sampler.flags & TYCHO_SAMPLER_UNNORMALIZED ?
			    LARGEST_SIDE :
			    2;

	for (int axis = 0; axis < 3; axis++)
		a->reals[axis] = fraction(t, -2, reach, 64);
	if (is_cube)
		a->reals[within(t, 0, 2)] = one_in(t, 2) ? 2 : -2;
	a->reals[3] = fraction(t, -1, 3, 4);
}

static void random_request(struct trial *t, struct request *request,
			   size_t pair)
{
	const struct tycho_view *view = &t->data->pairs[pair].view;
	const uint32_t sides[] = { view->width, view->height, view->depth };

	use_pair(t->fixture, request, pair);
	random_point(t, &t->data->pairs[pair], &request->a);
	request->c.reals[2] = fraction(t, -2, 4, 8);
	request->c.reals[3] = fraction(t, -1, 2, 16);
	if (t->line.opcode == TYCHO_OP_SAMPLE)
		request->c.reals[2] -= 4;
	if (t->line.opcode == TYCHO_OP_SAMPLE_GATHER)
		request->c.words[2] = one_in(t, 2) ? 0 : within(t, 0, 0xffff);
	for (int axis = 0; axis < 3; axis++) {
		if (t->line.opcode == TYCHO_OP_SAMPLE_GRADIENT)
			request->c.reals[axis] = fraction(t, -1, 1, 64);
		if (t->line.opcode == TYCHO_OP_SAMPLE_FETCH)
			request->a.words[axis] =
				within(t, -1, (int)sides[axis]);
	}
	if (t->line.opcode == TYCHO_OP_SAMPLE_FETCH) {
		request->a.words[3] = within(t, 0, (int)view->layers);
		request->c.words[0] =
			within(t, 0, MAX(view->levels, view->samples));
	}
}

static double quad_detail(const struct lookup *lookup,
			  const struct request *quad)
{
	double detail = -INFINITY;

	for (int next = 1; next <= 2; next++) {
		double step[3];

		for (int n = 0; n < 3; n++)
			step[n] = quad[next].a.reals[n] - quad->a.reals[n];
		detail = fmax(detail, reference_detail(lookup, step));
	}
	return detail;
}

/* The error moves the quad's level of detail, which is not exact. */
static struct color expected(const struct trial *t, struct lookup *lookup,
			     const struct request *quad, double error)
{
	const float *c = lookup->request->c.reals;
	double bias = (double)lookup->sampler->level_bias / TYCHO_LEVEL_STEPS;
	double detail = fmax(quad_detail(lookup, quad), -63) + error + bias;
	bool has_detail =
		!(lookup->sampler->flags & TYCHO_SAMPLER_UNNORMALIZED);

	switch (t->line.opcode) {
	case TYCHO_OP_SAMPLE:
		return reference_sample(lookup, has_detail * (detail + c[2]));
	case TYCHO_OP_SAMPLE_LEVEL:
		return reference_sample(lookup, has_detail * (bias + c[2]));
	case TYCHO_OP_SAMPLE_GATHER:
		return reference_gather(
			lookup, compares(t) ? 0 : (int)t->line.modifiers);
	case TYCHO_OP_SAMPLE_FETCH:
		return reference_fetch(lookup);
	case TYCHO_OP_SAMPLE_QUERY:
		detail *= has_detail;
		return (struct color){ { reference_level(lookup, detail),
					 detail } };
	default:
		detail = reference_detail(lookup,
					  (double[]){ c[0], c[1], c[2] });
		return (struct color){ { fmax(detail, -63) } };
	}
}

static bool agrees(const struct trial *t, const struct lookup *lookup,
		   struct color color)
{
	const union texel *result = &lookup->request->result;
	size_t words = isa_operand_words(isa_opcode(t->line.opcode)->d, 0);
	bool exact = words == CHANNELS &&
		     tycho_format_is_integer(lookup->view->format);

	for (size_t n = 0; n < words; n++) {
		/* A step of nothing leaves a numerical derivative its noise. */
		if (words < CHANNELS && color.channels[n] < -15 &&
		    result->reals[n] < -15)
			continue;
		if (exact ? result->words[n] != color.channels[n] :
			    !(fabs(result->reals[n] - color.channels[n]) <
			      1e-4))
			return false;
	}
	return true;
}

static void check(const struct trial *t, int thread, size_t pair)
{
	const struct request *requests = t->data->requests;
	struct lookup lookup = { &t->data->pairs[pair].view,
				 &t->data->pairs[pair].sampler, t->data->texels,
				 &requests[thread], .compares = compares(t) };
	const float *got = requests[thread].result.reals;
	const int8_t *more = (const int8_t *)&requests[thread].c.words[2];
	struct color color;

	for (int axis = 0; axis < 3; axis++)
		lookup.offsets[axis] =
			TYCHO_TEXEL_OFFSET(t->line.immediate, axis);
	for (int axis = 0; axis < 2; axis++)
		if (t->line.opcode == TYCHO_OP_SAMPLE_GATHER)
			lookup.offsets[axis] += more[axis];
	for (int sign = -1; sign <= 1; sign++) {
		color = expected(t, &lookup, &requests[thread & ~3],
				 sign * 2e-6);
		if (agrees(t, &lookup, color))
			return;
	}
	fail_msg(
		"trial %d, thread %d, format %#x, shape %d: %g %g %g %g, not %g %g %g %g",
		t->number, thread, lookup.view->format, lookup.view->shape,
		got[0], got[1], got[2], got[3], color.channels[0],
		color.channels[1], color.channels[2], color.channels[3]);
}

/* In every other trial, the lanes of a warp use two pairs. */
static void run_trial(struct trial *t)
{
	size_t pairs[THREADS];

	if (isa_opcode(t->line.opcode)->format & TYCHO_FORMAT_OFFSETS)
		t->line.immediate = one_in(t, 3) ? within(t, 0, 0xfff) : 0;
	for (int i = 0; i < DESCRIPTOR_PAIRS; i++) {
		random_view(t, &t->data->pairs[i].view);
		random_sampler(t, &t->data->pairs[i]);
	}
	for (int i = 0; i < THREADS; i++) {
		pairs[i] = t->number & 2 ? within(t, 0, 1) : 0;
		random_request(t, &t->data->requests[i], pairs[i]);
	}
	emit_requests(t->fixture, t->line, THREADS);
	fixture_run(t->fixture);
	for (int i = 0; i < THREADS; i++)
		check(t, i, pairs[i]);
}

static void run_trials(struct fixture *fixture, enum tycho_opcode opcode,
		       int functions)
{
	struct trial t = { fixture,
			   fixture->data.cpu,
			   rig_map_system(fixture->rig, &fixture->rig->space,
					  TEXEL_BYTES, TYCHO_PTE_READ),
			   { opcode } };
	uint16_t *shorts = (uint16_t *)t.data->texels;

	/* With this bit clear, halves and singles are under 2 in size. */
	for (size_t i = 0; i < TEXEL_BYTES / sizeof(*shorts); i++)
		shorts[i] = fixture_random(fixture) & ~0x4000;
	memcpy(t.remote.cpu, shorts, TEXEL_BYTES);
	for (; t.number < TRIALS; t.number++) {
		t.line.modifiers = within(&t, 0, functions - 1);
		run_trial(&t);
	}
}

static void sampling_takes_its_level_from_the_quad(void **state)
{
	run_trials(*state, TYCHO_OP_SAMPLE, TYCHO_SAMPLE_COUNT);
}

static void sampling_at_a_level_follows_the_equations(void **state)
{
	run_trials(*state, TYCHO_OP_SAMPLE_LEVEL, TYCHO_SAMPLE_COUNT);
}

static void a_gather_gives_the_texels_of_a_linear_filter(void **state)
{
	run_trials(*state, TYCHO_OP_SAMPLE_GATHER, TYCHO_GATHER_COUNT);
}

static void a_fetch_gives_one_texel_or_zeros(void **state)
{
	run_trials(*state, TYCHO_OP_SAMPLE_FETCH, 1);
}

static void a_query_gives_the_level_and_the_level_of_detail(void **state)
{
	run_trials(*state, TYCHO_OP_SAMPLE_QUERY, 1);
}

static void a_gradient_gives_its_level_of_detail(void **state)
{
	run_trials(*state, TYCHO_OP_SAMPLE_GRADIENT, 1);
}

int test_random_views(void)
{
	const struct CMUnitTest random_views[] = {
		RIG_TEST(sampling_takes_its_level_from_the_quad),
		RIG_TEST(sampling_at_a_level_follows_the_equations),
		RIG_TEST(a_gather_gives_the_texels_of_a_linear_filter),
		RIG_TEST(a_fetch_gives_one_texel_or_zeros),
		RIG_TEST(a_query_gives_the_level_and_the_level_of_detail),
		RIG_TEST(a_gradient_gives_its_level_of_detail),
	};

	return cmocka_run_group_tests(random_views, NULL, NULL);
}
