// SPDX-License-Identifier: MIT
/*
 * The sample instructions: from their operands to a point and a level of detail.
 * The steps are those of the chapter "Image Operations" of Vulkan's specification.
 */
#include <float.h>

#include "emulator/execute/cube.h"
#include "emulator/execute/filter.h"

#define LAYER_WORD 3
/* In source c, after the sampler's address. */
#define EXTRA_WORD 2
#define REFERENCE_WORD 3
#define LINEAR_FLAGS                                                  \
	(TYCHO_SAMPLER_MAGNIFY_LINEAR | TYCHO_SAMPLER_MINIFY_LINEAR | \
	 TYCHO_SAMPLER_MIPMAP_LINEAR)

/* One warp's instruction, with the descriptors that some of its lanes share. */
struct sampling {
	const struct op *op;
	const f32v *a, *c;
	struct filter filter;
	/* One for each lane and level that has been read. */
	uint32_t reads;
};

FORCE_INLINE f32v word_of(const f32v *source, int word, struct part part)
{
	return source[word * CHUNKS + part.chunk];
}

static enum tycho_state_field check_sampler(const struct tycho_sampler *sampler)
{
	if (sampler->flags & ~TYCHO_SAMPLER_FLAGS)
		return TYCHO_STATE_FLAGS;
	for (int axis = 0; axis < AXES; axis++)
		if (sampler->address_modes[axis] > TYCHO_ADDRESS_MIRROR_ONCE)
			return TYCHO_STATE_ADDRESS_MODES;
	if (sampler->compare >= 2 * TYCHO_COMPARE_UNORDERED)
		return TYCHO_STATE_COMPARE;
	return sampler->pad ? TYCHO_STATE_RESERVED : TYCHO_STATE_OK;
}

/* What is wrong with a valid view for an instruction that has a sampler. */
static enum tycho_state_field check_use(const struct sampling *s)
{
	const struct view *view = &s->filter.view;

	if (view->state.samples > 1)
		return TYCHO_STATE_SAMPLES;
	if (s->filter.compares && tycho_format_is_integer(view->state.format))
		return TYCHO_STATE_FORMAT;
	if ((s->op->opcode == TYCHO_OP_SAMPLE_GATHER && view->axes != 2) ||
	    (s->filter.sampler.flags & TYCHO_SAMPLER_UNNORMALIZED &&
	     view->state.shape == TYCHO_VIEW_CUBE))
		return TYCHO_STATE_SHAPE;
	return TYCHO_STATE_OK;
}

static bool load_sampler(struct sampling *s, unsigned int lane,
			 uint64_t address)
{
	struct tycho_sampler *sampler = &s->filter.sampler;
	enum tycho_state_field error = TYCHO_STATE_ADDRESS;
	struct issue *issue = s->filter.view.issue;

	if (!(address % TYCHO_SAMPLER_ALIGN)) {
		memcpy(sampler, texture_read(issue, lane, address),
		       sizeof(*sampler));
		error = check_sampler(sampler);
	}
	if (!descriptor_passes(issue, lane, address,
			       tycho_in_part(TYCHO_PART_SAMPLER, error)))
		return false;
	if (tycho_format_is_integer(s->filter.view.state.format))
		sampler->flags &= ~LINEAR_FLAGS;
	return true;
}

static void place_on_face(struct point *point)
{
	f32v parts[AXES];

	point->face = cube_face(point->at);
	cube_to_face(point->face, point->at, parts);
	for (int axis = 0; axis < 2; axis++) {
		point->at[axis] =
			clamped(parts[axis] / parts[2] * 0.5F + 0.5F, 0, 1);
		point->offsets[axis] = splat(0);
	}
	point->layer *= CUBE_FACES;
}

FORCE_INLINE void find_point(const struct sampling *s, struct part part,
			     struct point *point)
{
	const struct tycho_view *view = &s->filter.view.state;
	bool is_cube = view->shape == TYCHO_VIEW_CUBE;
	uint32_t layers = is_cube ? view->layers / CUBE_FACES : view->layers;
	u32v extra = (u32v)word_of(s->c, EXTRA_WORD, part);

#pragma GCC unroll 3
	for (int axis = 0; axis < AXES; axis++) {
		point->at[axis] = word_of(s->a, axis, part);
		point->offsets[axis] =
			splat(TYCHO_TEXEL_OFFSET(s->op->immediate, axis));
	}
	if (s->op->opcode == TYCHO_OP_SAMPLE_GATHER) {
		point->offsets[0] += (u32v)((s32v)(extra << 24) >> 24);
		point->offsets[1] += (u32v)((s32v)(extra << 16) >> 24);
	}
	point->face = splat(0);
	point->layer = splat(0);
	if (layers > 1)
		point->layer = truncated(
			round_singles(clamped(word_of(s->a, LAYER_WORD, part),
					      0, (float)layers - 1),
				      TYCHO_ROUND_NEAREST_EVEN));
	if (is_cube)
		place_on_face(point);
	point->reference = word_of(s->c, REFERENCE_WORD, part);
	if (s->filter.compares &&
	    TYCHO_FORMAT_KIND(view->format) == TYCHO_CHANNEL_UNORM)
		point->reference = clamped(point->reference, 0, 1);
}

/* From a change of direction to the change of the point on its face. */
FORCE_INLINE void project_step(const struct sampling *s, struct part part,
			       f32v step[AXES])
{
	f32v direction[AXES], parts[AXES], changes[AXES];
	u32v face;

	for (int axis = 0; axis < AXES; axis++)
		direction[axis] = word_of(s->a, axis, part);
	face = cube_face(direction);
	cube_to_face(face, direction, parts);
	cube_to_face(face, step, changes);
	for (int axis = 0; axis < 2; axis++)
		step[axis] =
			(changes[axis] - parts[axis] / parts[2] * changes[2]) /
			(2 * parts[2]);
}

/* The square of a step's length, in texels of level 0. */
FORCE_INLINE f32v squared_length(const struct sampling *s, struct part part,
				 f32v step[AXES])
{
	const struct view *view = &s->filter.view;
	const uint32_t sizes[] = { view->state.width, view->state.height,
				   view->state.depth };
	f32v sum = {};

	if (view->state.shape == TYCHO_VIEW_CUBE)
		project_step(s, part, step);
#pragma GCC unroll 3
	for (int axis = 0; axis < AXES; axis++) {
		f32v texels = step[axis] * (float)sizes[axis];

		if (axis < view->axes)
			sum += texels * texels;
	}
	return sum;
}

/* Half the work will do if each odd lane has the length of the lane before. */
FORCE_INLINE f32v detail_of(f32v squared, bool is_paired)
{
	f64v even, odd;

	squared = clamped(squared, FLT_MIN, FLT_MAX);
	even = ON_PATH(logarithm)(singles_to_doubles(squared, false));
	odd = is_paired ? even :
			  ON_PATH(logarithm)(singles_to_doubles(squared, true));
	return doubles_to_singles(even, odd) / 2;
}

/* From the longer of the steps to the quad's next pixel in x and in y. */
static f32v quad_detail(const struct sampling *s, struct part part)
{
	f32v longest = {};

#pragma GCC unroll 2
	for (int next = 1; next <= 2; next++) {
		f32v step[AXES], squared;

#pragma GCC unroll 3
		for (int axis = 0; axis < AXES; axis++)
			step[axis] =
				step_in_quad(word_of(s->a, axis, part), next);
		squared = squared_length(s, part, step);
		longest = pick_floats(squared > longest, squared, longest);
	}
	return detail_of(longest,
			 s->filter.view.state.shape != TYCHO_VIEW_CUBE);
}

FORCE_INLINE float in_levels(int steps)
{
	return (float)steps / TYCHO_LEVEL_STEPS;
}

/* With both biases, but not yet within the sampler's bounds. */
static f32v biased_detail(const struct sampling *s, struct part part)
{
	f32v bias = (f32v){} + in_levels(s->filter.sampler.level_bias);
	enum tycho_opcode opcode = s->op->opcode;

	if (s->filter.sampler.flags & TYCHO_SAMPLER_UNNORMALIZED)
		return (f32v){};
	if (opcode == TYCHO_OP_SAMPLE)
		bias += word_of(s->c, EXTRA_WORD, part);
	return clamped(bias, -TYCHO_MAX_LEVEL_BIAS, TYCHO_MAX_LEVEL_BIAS) +
	       (opcode == TYCHO_OP_SAMPLE_LEVEL ?
			word_of(s->c, EXTRA_WORD, part) :
			quad_detail(s, part));
}

FORCE_INLINE f32v bounded_detail(const struct sampling *s, f32v detail)
{
	return clamped(detail, in_levels(s->filter.sampler.min_level),
		       in_levels(s->filter.sampler.max_level));
}

/* A fraction is the next level's share. */
FORCE_INLINE f32v level_at(const struct sampling *s, f32v detail)
{
	detail = clamped(detail, 0, (float)s->filter.view.state.levels - 1);
	return s->filter.sampler.flags & TYCHO_SAMPLER_MIPMAP_LINEAR ?
		       detail :
		       to_floats(nearest_level(detail));
}

static bool detail_matters(const struct filter *filter)
{
	uint32_t flags = filter->sampler.flags;

	return filter->view.state.levels > 1 ||
	       !(flags & TYCHO_SAMPLER_MAGNIFY_LINEAR) !=
		       !(flags & TYCHO_SAMPLER_MINIFY_LINEAR);
}

static void sample(struct sampling *s, struct part part, struct colors *result)
{
	const struct filter *filter = &s->filter;
	f32v detail = detail_matters(filter) ?
			      bounded_detail(s, biased_detail(s, part)) :
			      (f32v){};
	s32v linear = (pick(detail > 0, splat(TYCHO_SAMPLER_MINIFY_LINEAR),
			    splat(TYCHO_SAMPLER_MAGNIFY_LINEAR)) &
		       filter->sampler.flags) != 0;
	f32v level = level_at(s, detail);
	u32v larger = truncated(level);
	struct colors colors, smaller;
	struct point point;

	find_point(s, part, &point);
	ON_PATH(filter_level)(filter, part, &point, larger, linear, &colors);
	s->reads += count_bits(part.lanes);
	part.lanes &= condition_bits(level != to_floats(larger));
	if (part.lanes) {
		ON_PATH(filter_level)(filter, part, &point, larger + 1, linear,
				      &smaller);
		mix(&colors, &smaller, level - to_floats(larger), part.lanes);
		s->reads += count_bits(part.lanes);
	}
	for (int n = 0; n < CHANNELS; n++) {
		f32v value = view_swizzle(&filter->view, &colors, n);

		result->channels[n] =
			tycho_format_is_integer(filter->view.state.format) ?
				value :
				(f32v)chunk_out(value, 0);
	}
}

static void gather(struct sampling *s, struct part part, struct colors *result)
{
	/* From the second row's first texel, round to the first row's. */
	static const int order[] = { 2, 3, 1, 0 };
	int channel = s->filter.compares ? 0 : (int)function_of(s->op);
	struct colors square[SQUARE_TEXELS];
	struct point point;

	find_point(s, part, &point);
	ON_PATH(filter_gather)(&s->filter, part, &point, square);
	s->reads += count_bits(part.lanes);
	for (int n = 0; n < CHANNELS; n++)
		result->channels[n] = view_swizzle(&s->filter.view,
						   &square[order[n]], channel);
}

static void fetch(struct sampling *s, struct part part, struct colors *result)
{
	const struct view *view = &s->filter.view;
	uint32_t samples = view->state.samples;
	u32v number = (u32v)word_of(s->c, 0, part), at[AXES] = {};
	u32v layer = (u32v)word_of(s->a, LAYER_WORD, part);
	s32v inside = (number < MAX(samples, view->state.levels)) &
		      (layer < view->state.layers);
	struct level level = view_level(
		view, unsigned_min(number, splat(view->state.levels - 1)));
	struct texel_address address;
	struct colors colors;

	for (int axis = 0; axis < MIN(view->axes, AXES); axis++) {
		at[axis] = (u32v)word_of(s->a, axis, part) +
			   (uint32_t)TYCHO_TEXEL_OFFSET(s->op->immediate, axis);
		inside &= at[axis] < level.sizes[axis];
	}
	if (samples > 1)
		at[0] = at[0] * samples + number;
	view_locate(view, &level, at, layer, &address);
	part.lanes &= condition_bits(inside);
	address.part = part;
	ON_PATH(view_read)(view, &address, 1, &colors);
	s->reads += count_bits(part.lanes);
	for (int n = 0; n < CHANNELS; n++)
		result->channels[n] = pick_floats(
			inside, view_swizzle(view, &colors, n), (f32v){});
}

static void query(struct sampling *s, struct part part, struct colors *result)
{
	f32v detail = biased_detail(s, part);

	*result = (struct colors){ { level_at(s, bounded_detail(s, detail)),
				     detail } };
}

static void gradient(struct sampling *s, struct part part,
		     struct colors *result)
{
	f32v step[AXES];

	for (int axis = 0; axis < AXES; axis++)
		step[axis] = word_of(s->c, axis, part);
	*result = (struct colors){ { detail_of(squared_length(s, part, step),
					       false) } };
}

static const struct {
	void (*run)(struct sampling *s, struct part part,
		    struct colors *result);
	int result_words;
	bool has_sampler;
	/* The value of the function field that compares, if any. */
	unsigned int compare;
} instructions[TYCHO_OP_COUNT] = {
	[TYCHO_OP_SAMPLE] = { sample, CHANNELS, true, TYCHO_SAMPLE_COMPARE },
	[TYCHO_OP_SAMPLE_LEVEL] = { sample, CHANNELS, true,
				    TYCHO_SAMPLE_COMPARE },
	[TYCHO_OP_SAMPLE_GATHER] = { gather, CHANNELS, true,
				     TYCHO_GATHER_COMPARE },
	[TYCHO_OP_SAMPLE_FETCH] = { fetch, CHANNELS },
	[TYCHO_OP_SAMPLE_QUERY] = { query, 2, true },
	[TYCHO_OP_SAMPLE_GRADIENT] = { gradient, 1 },
};

static void run_lanes(struct sampling *s, uint32_t lanes, u32v *result)
{
	int width = lanes_at_a_time(s->filter.view.issue, s->filter.view.host);

	for (int first = 0; first < TYCHO_WARP_LANES; first += width) {
		int chunk = first / CHUNK_LANES;
		uint32_t some = lanes & low_bits(width) << first;
		struct colors colors;

		if (!some)
			continue;
		instructions[s->op->opcode].run(
			s, (struct part){ chunk, chunk_mask(some, chunk) },
			&colors);
		for (int n = 0; n < CHANNELS; n++) {
			u32v *out = &result[n * CHUNKS + chunk];

			*out = pick_lanes(some, chunk, (u32v)colors.channels[n],
					  *out);
		}
	}
}

FORCE_INLINE uint32_t lanes_like(const uint32_t *addresses, unsigned int lane)
{
	return lanes_equal_to(addresses, W(addresses)) &
	       lanes_equal_to(addresses + TYCHO_WARP_LANES, X(addresses) >> 32);
}

HANDLER(sample_views)
{
	const uint32_t *b = source(op, issue, 1), *c = source(op, issue, 2);
	unsigned int compare = instructions[op->opcode].compare;
	u32v result[CHANNELS * CHUNKS] = {};
	uint32_t traffic = 0;
	struct sampling s;

	s.op = op;
	s.a = source(op, issue, 0);
	s.c = source(op, issue, 2);
	s.filter.compares = compare && function_of(op) == compare;
	for (uint32_t left = issue->mask, lanes; left; left &= ~lanes) {
		unsigned int lane = lowest_bit(left);

		lanes = left & lanes_like(b, lane);
		if (!ON_PATH(view_load)(&s.filter.view, issue, lane, X(b)))
			return NULL;
		if (instructions[op->opcode].has_sampler) {
			lanes &= lanes_like(c, lane);
			if (!load_sampler(&s, lane, X(c)) ||
			    !descriptor_passes(issue, lane, X(b),
					       tycho_in_part(TYCHO_PART_VIEW,
							     check_use(&s))))
				return NULL;
		}
		s.reads = 0;
		run_lanes(&s, lanes, result);
		traffic += view_traffic(&s.filter.view, s.reads);
	}
	if (issue->block->fault.kind)
		return NULL;
	issue->sm->quantum_bytes += traffic;
	pay_for_link(issue);
	return put_result(op, issue, result,
			  instructions[op->opcode].result_words);
}

op_handler ON_PATH(choose_sample)(enum tycho_opcode opcode)
{
	return instructions[opcode].run ? sample_views : NULL;
}
