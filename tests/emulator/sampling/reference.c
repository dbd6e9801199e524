// SPDX-License-Identifier: MIT
/* Texels are decoded by the emulator's own code, which like_mesa.c checks. */
#include "reference.h"

#include <math.h>
#include <sys/param.h>

#include "emulator/execute/compressed.h"

/* For each face, its s, t and outward directions in x, y and z. */
static const double faces[6][3][3] = {
	{ { 0, 0, -1 }, { 0, -1, 0 }, { 1, 0, 0 } },
	{ { 0, 0, 1 }, { 0, -1, 0 }, { -1, 0, 0 } },
	{ { 1, 0, 0 }, { 0, 0, 1 }, { 0, 1, 0 } },
	{ { 1, 0, 0 }, { 0, 0, -1 }, { 0, -1, 0 } },
	{ { 1, 0, 0 }, { 0, -1, 0 }, { 0, 0, 1 } },
	{ { -1, 0, 0 }, { 0, -1, 0 }, { 0, 0, -1 } },
};

struct place {
	int at[3], level, layer, face;
};

static double clamp(double value, double least, double most)
{
	return fmin(fmax(value, least), most);
}

static double dot(const double a[3], const double b[3])
{
	return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static int face_of(const double direction[3])
{
	int best = 0;

	for (int face = 1; face < 6; face++)
		if (dot(faces[face][2], direction) >=
		    dot(faces[best][2], direction))
			best = face;
	return best;
}

static double on_face(int face, int axis, const double direction[3])
{
	return (dot(faces[face][axis], direction) /
			dot(faces[face][2], direction) +
		1) /
	       2;
}

static int axes_of(const struct tycho_view *view)
{
	return view->shape == TYCHO_VIEW_CUBE ? 2 : view->shape + 1;
}

static int side(const struct tycho_view *view, int axis, int level)
{
	const uint32_t sides[] = { view->width, view->height, view->depth };

	return (int)MAX(sides[axis] >> level, 1);
}

static int block_side(const struct tycho_view *view)
{
	return tycho_format_is_compressed(view->format) ? 4 : 1;
}

static size_t blocks(const struct tycho_view *view, int axis, int level)
{
	return howmany(side(view, axis, level), block_side(view));
}

static size_t row_bytes(const struct tycho_view *view, int level)
{
	if (!level && view->pitch_bytes)
		return view->pitch_bytes;
	return blocks(view, 0, level) * tycho_format_bytes(view->format) *
	       view->samples;
}

size_t reference_level_offset(const struct tycho_view *view, int level)
{
	size_t offset = 0;

	while (level--)
		offset += row_bytes(view, level) * blocks(view, 1, level) *
			  side(view, 2, level);
	return offset;
}

static struct color color_of(uint32_t format, union texel texel)
{
	struct color color;

	for (int n = 0; n < CHANNELS; n++)
		color.channels[n] = tycho_format_is_integer(format) ?
					    (double)texel.words[n] :
					    texel.reals[n];
	return color;
}

static struct color read_texel(const struct lookup *lookup, struct place place,
			       size_t sample)
{
	const struct tycho_view *view = lookup->view;
	size_t x = place.at[0] / block_side(view);
	size_t row = place.at[2] * blocks(view, 1, place.level) +
		     place.at[1] / block_side(view);
	const uint8_t *memory =
		lookup->texels +
		(place.layer + place.face) * view->layer_pitch +
		reference_level_offset(view, place.level) +
		row * row_bytes(view, place.level) +
		(x * view->samples + sample) * tycho_format_bytes(view->format);

	return color_of(view->format,
			block_side(view) == 1 ?
				format_unpack(view->format, memory) :
				compressed_texel(view->format, memory,
						 place.at[1] % 4 * 4 +
							 place.at[0] % 4));
}

static struct color compared(const struct lookup *lookup, struct color color)
{
	double ours = lookup->request->c.reals[3], red = color.channels[0];

	if (TYCHO_FORMAT_KIND(lookup->view->format) == TYCHO_CHANNEL_UNORM)
		ours = clamp(ours, 0, 1);
	if (lookup->compares)
		color.channels[0] = !!(lookup->sampler->compare &
				       (ours < red  ? TYCHO_COMPARE_LESS :
					ours == red ? TYCHO_COMPARE_EQUAL :
						      TYCHO_COMPARE_GREATER));
	return color;
}

static int mirror(int n)
{
	return n >= 0 ? n : -(1 + n);
}

static int wrap(int mode, int i, int size)
{
	int twice = (i % (2 * size) + 2 * size) % (2 * size);

	if (mode == TYCHO_ADDRESS_WRAP)
		return twice % size;
	if (mode == TYCHO_ADDRESS_MIRROR)
		return size - 1 - mirror(twice - size);
	if (mode == TYCHO_ADDRESS_BORDER)
		return i < size ? i : -1;
	return (int)clamp(mode == TYCHO_ADDRESS_CLAMP ? i : mirror(i), 0,
			  size - 1);
}

static struct color read_wrapped(const struct lookup *lookup,
				 struct place place)
{
	uint32_t format = lookup->view->format;
	union texel border = format_blank(format);

	memcpy(border.words, lookup->sampler->border,
	       sizeof(uint32_t) * tycho_format_channels(format));
	for (int axis = 0; axis < axes_of(lookup->view); axis++) {
		place.at[axis] = wrap(lookup->sampler->address_modes[axis],
				      place.at[axis],
				      side(lookup->view, axis, place.level));
		if (place.at[axis] < 0)
			return compared(lookup, color_of(format, border));
	}
	return compared(lookup, read_texel(lookup, place, 0));
}

/* Takes the texel that is seen through the centre of the one asked for. */
static struct color read_through(const struct lookup *lookup,
				 struct place place)
{
	int size = side(lookup->view, 0, place.level);
	double direction[3];

	for (int n = 0; n < 3; n++) {
		direction[n] = faces[place.face][2][n];
		for (int axis = 0; axis < 2; axis++)
			direction[n] += faces[place.face][axis][n] *
					((2.0 * place.at[axis] + 1) / size - 1);
	}
	place.face = face_of(direction);
	for (int axis = 0; axis < 2; axis++)
		place.at[axis] =
			(int)(on_face(place.face, axis, direction) * size);
	return compared(lookup, read_texel(lookup, place, 0));
}

static void add(struct color *sum, struct color color, double weight)
{
	for (int n = 0; n < CHANNELS; n++)
		sum->channels[n] += color.channels[n] * weight;
}

static bool is_seamless(const struct lookup *lookup)
{
	return lookup->view->shape == TYCHO_VIEW_CUBE &&
	       !(lookup->sampler->flags & TYCHO_SAMPLER_CUBE_SEAMS);
}

static struct color read_any(const struct lookup *lookup, struct place place)
{
	int last = side(lookup->view, 0, place.level) - 1;
	struct place inner = place;
	struct color mean = {};

	if (!is_seamless(lookup))
		return read_wrapped(lookup, place);
	for (int axis = 0; axis < 2; axis++)
		inner.at[axis] = (int)clamp(place.at[axis], 0, last);
	if (inner.at[0] == place.at[0] || inner.at[1] == place.at[1])
		return read_through(lookup, place);
	if (tycho_format_is_integer(lookup->view->format))
		return read_through(lookup, inner);
	for (int axis = 0; axis < 3; axis++) {
		struct place other = inner;

		other.at[axis] = place.at[axis];
		add(&mean, read_through(lookup, other), 1.0 / 3);
	}
	return mean;
}

/* Gives the first texel, and the shares of those after it. */
static struct place locate(const struct lookup *lookup, int level, bool linear,
			   double shares[3])
{
	const struct tycho_view *view = lookup->view;
	const float *a = lookup->request->a.reals;
	const double point[] = { a[0], a[1], a[2] };
	bool is_cube = view->shape == TYCHO_VIEW_CUBE;
	int each = is_cube ? 6 : 1, last = (int)view->layers / each - 1;
	struct place place = {
		.level = level,
		.layer = each * (int)clamp(rintf(a[3]), 0, last),
		.face = is_cube ? face_of(point) : 0,
	};

	memset(shares, 0, 3 * sizeof(*shares));
	for (int axis = 0; axis < MIN(axes_of(view), 3); axis++) {
		double u = is_cube ? on_face(place.face, axis, point) :
				     point[axis];

		if (!(lookup->sampler->flags & TYCHO_SAMPLER_UNNORMALIZED))
			u *= side(view, axis, level);
		u += (is_cube ? 0 : lookup->offsets[axis]) - linear * 0.5;
		if (is_seamless(lookup) && !linear)
			u = fmin(u, side(view, axis, level) - 1);
		place.at[axis] = (int)floor(u);
		shares[axis] = linear ? u - floor(u) : 0;
	}
	return place;
}

static struct color filter(const struct lookup *lookup, int level, bool linear)
{
	struct color sum = {};
	double shares[3];
	struct place first = locate(lookup, level, linear, shares);

	for (int corner = 0; corner < 8; corner++) {
		struct place place = first;
		double weight = 1;

		for (int axis = 0; axis < 3; axis++) {
			place.at[axis] += corner >> axis & 1;
			weight *= corner >> axis & 1 ? shares[axis] :
						       1 - shares[axis];
		}
		if (weight > 0)
			add(&sum, read_any(lookup, place), weight);
	}
	return sum;
}

static struct color swizzled(const struct lookup *lookup, struct color color)
{
	const double *in = color.channels;
	const double choices[] = { in[0], in[1], in[2], in[3], 0, 1 };

	for (int n = 0; n < CHANNELS; n++)
		color.channels[n] = choices[lookup->view->swizzle[n]];
	return color;
}

/* A cube's derivative is taken numerically, to be unlike the emulator's. */
double reference_detail(const struct lookup *lookup, const double step[3])
{
	const double small = 0x1p-24;
	double point[3], moved[3], length = 0;

	for (int n = 0; n < 3; n++) {
		point[n] = lookup->request->a.reals[n];
		moved[n] = point[n] + small * step[n];
	}
	for (int axis = 0; axis < MIN(axes_of(lookup->view), 3); axis++) {
		double change = step[axis];

		if (lookup->view->shape == TYCHO_VIEW_CUBE)
			change = (on_face(face_of(point), axis, moved) -
				  on_face(face_of(point), axis, point)) /
				 small;
		length = hypot(length, change * side(lookup->view, axis, 0));
	}
	return log2(length);
}

static bool has_linear(const struct lookup *lookup, uint32_t flag)
{
	return lookup->sampler->flags & flag &&
	       !tycho_format_is_integer(lookup->view->format);
}

static double bounded(const struct lookup *lookup, double detail)
{
	return clamp(detail * TYCHO_LEVEL_STEPS, lookup->sampler->min_level,
		     lookup->sampler->max_level) /
	       TYCHO_LEVEL_STEPS;
}

double reference_level(const struct lookup *lookup, double detail)
{
	detail = clamp(bounded(lookup, detail), 0, lookup->view->levels - 1);
	return has_linear(lookup, TYCHO_SAMPLER_MIPMAP_LINEAR) ?
		       detail :
		       ceil(detail + 0.5) - 1;
}

struct color reference_sample(const struct lookup *lookup, double detail)
{
	bool linear = has_linear(lookup, bounded(lookup, detail) > 0 ?
						 TYCHO_SAMPLER_MINIFY_LINEAR :
						 TYCHO_SAMPLER_MAGNIFY_LINEAR);
	double level = reference_level(lookup, detail);
	double share = level - floor(level);
	struct color sum = {};

	add(&sum, filter(lookup, (int)level, linear), 1 - share);
	if (share > 0)
		add(&sum, filter(lookup, (int)level + 1, linear), share);
	return swizzled(lookup, sum);
}

struct color reference_gather(const struct lookup *lookup, int channel)
{
	static const int steps[][2] = { { 0, 1 }, { 1, 1 }, { 1, 0 }, { 0, 0 } };
	struct color four;
	double shares[3];

	for (int n = 0; n < CHANNELS; n++) {
		struct place place = locate(lookup, 0, true, shares);

		place.at[0] += steps[n][0];
		place.at[1] += steps[n][1];
		four.channels[n] = swizzled(lookup, read_any(lookup, place))
					   .channels[channel];
	}
	return four;
}

struct color reference_fetch(const struct lookup *lookup)
{
	const struct tycho_view *view = lookup->view;
	const uint32_t *a = lookup->request->a.words;
	uint32_t number = lookup->request->c.words[0];
	bool has_samples = view->samples > 1;
	struct place place = { .level = has_samples ? 0 : (int)number,
			       .layer = (int)a[3] };

	if (number >= (has_samples ? view->samples : view->levels) ||
	    a[3] >= view->layers)
		return (struct color){};
	for (int axis = 0; axis < MIN(axes_of(view), 3); axis++) {
		place.at[axis] = (int)a[axis] + lookup->offsets[axis];
		if (place.at[axis] < 0 ||
		    place.at[axis] >= side(view, axis, place.level))
			return (struct color){};
	}
	return swizzled(lookup,
			read_texel(lookup, place, has_samples ? number : 0));
}
