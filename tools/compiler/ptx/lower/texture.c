// SPDX-License-Identifier: MIT
/* Texture reads. No pass moves one, so a quad that reaches it stays together. */
#include <stddef.h>

#include "compiler/ptx/lower/lower.h"
#include "tycho_image.h"

#define CHANNELS 4
#define F32 TYPE('f', 32)

enum geometry {
	GEOMETRY_1D,
	GEOMETRY_2D,
	GEOMETRY_3D,
	/* The layer comes first. */
	GEOMETRY_1D_LAYERS,
	GEOMETRY_2D_LAYERS,
};

static const struct ptx_operand *texture_operand(struct lowering *l,
						 enum geometry geometry)
{
	static const uint32_t counts[] = { 1, 2, 4, 2, 4 };
	const struct ptx_operand *o = operand_at(l, 1), *at;
	uint32_t count;

	if (o->kind != PTX_TEXTURE || o->items.count != 2)
		refuse(l, "expected [handle, {coordinates}]");
	at = &o->items.at[1];
	count = at->kind == PTX_VECTOR ? at->items.count : 1;
	/* Any geometry may be given four. */
	if (count != counts[geometry] && count != CHANNELS)
		refuse(l, "expected %u coordinates", counts[geometry]);
	return o->items.at;
}

static unsigned int axes_of(enum geometry geometry)
{
	return geometry >= GEOMETRY_1D_LAYERS ? geometry - GEOMETRY_3D :
						geometry + 1;
}

/* x, y, and z or the layer. */
static void read_coordinates(struct lowering *l, const struct ptx_operand *o,
			     enum geometry geometry, struct ptx_type type,
			     struct operand at[3])
{
	bool has_layer = geometry >= GEOMETRY_1D_LAYERS;
	unsigned int axes = axes_of(geometry);

	if (o->kind == PTX_VECTOR)
		o = o->items.at;
	for (unsigned int n = 0; n < 3; n++)
		at[n] = n < axes ? read_operand(l, &o[has_layer + n], type) :
				   imm(0);
	if (has_layer)
		at[2] = read_operand(l, o, U32);
}

static struct operand read_image(struct lowering *l, const struct operand at[3],
				 struct operand level, struct operand handle,
				 struct ptx_type type)
{
	struct instruction join = ir_join(
		l->kernel, compute(l, PACK, 0, at[0], at[1]), at[2], level);

	return compute(l, TEX_IMAGE, sign_of(type), append(l, join)->d, handle);
}

/* A word of the struct tycho_image that a handle points to. */
static struct operand image_field(struct lowering *l, struct operand handle,
				  size_t offset)
{
	const struct instruction load = {
		.opcode = TYCHO_OP_LDG,
		.modifiers = size_modifier(sizeof(uint32_t)),
		.d = ir_new_value(l->kernel, 1),
		.offset = (int32_t)offset,
		.in = { handle },
	};

	return append(l, load)->d;
}

/* In texels of level 0, as a single. */
static struct operand image_size(struct lowering *l, struct operand handle,
				 unsigned int axis)
{
	static const size_t offsets[] = { offsetof(struct tycho_image, width),
					  offsetof(struct tycho_image, height),
					  offsetof(struct tycho_image, depth) };

	return compute(l, I2F, 0, image_field(l, handle, offsets[axis]));
}

/* The square of the length, in texels, of the gradient that is operand n. */
static struct operand squared_gradient(struct lowering *l, unsigned int n,
				       const struct operand *sizes,
				       unsigned int axes)
{
	const struct ptx_operand *o = operand_at(l, n);
	struct operand sum = imm(0);

	if ((o->kind == PTX_VECTOR ? o->items.count : 1) < axes)
		refuse(l, "expected gradients of %u elements", axes);
	if (o->kind == PTX_VECTOR)
		o = o->items.at;
	for (unsigned int axis = 0; axis < axes; axis++) {
		struct operand step = compute(l, FMUL, 0,
					      read_operand(l, &o[axis], F32),
					      sizes[axis]);

		sum = compute(l, FFMA, 0, step, step, sum);
	}
	return sum;
}

/* The level at which the longer gradient is one texel. Mipmaps are normalized. */
static struct operand
level_of_gradients(struct lowering *l, struct operand handle, unsigned int axes)
{
	struct operand sizes[3], along_x, along_y;

	for (unsigned int axis = 0; axis < axes; axis++)
		sizes[axis] = image_size(l, handle, axis);
	along_x = squared_gradient(l, 2, sizes, axes);
	along_y = squared_gradient(l, 3, sizes, axes);
	return compute(l, FMUL, 0,
		       compute(l, FLG2, 0,
			       compute(l, FMAX, 0, along_x, along_y)),
		       float_constant(F32, 0.5F));
}

/* Checks that the operands are a vector of results and as many more. */
static const struct ptx_operand *results_of(struct lowering *l,
					    unsigned int sources)
{
	const struct ptx_operand *d = operand_at(l, 0);

	must_choose(l, "v4");
	if (l->statement->operands.count > 1 + sources)
		refuse(l, "offsets and depth comparisons are not supported");
	if (d->kind != PTX_VECTOR || d->items.count != CHANNELS)
		refuse(l, "expected %d elements", CHANNELS);
	return d->items.at;
}

/* The texture says what its channels are, whatever the instruction does. */
void lower_tex(struct lowering *l)
{
	const struct ptx_operand *d, *parts;
	bool has_level = take(l, "level");
	bool has_gradients = !has_level && take(l, "grad");
	int geometry = choose(l, "1d 2d 3d a1d a2d");
	struct operand handle, at[3], level = imm(0), texel;
	struct ptx_type channel, type;

	if (geometry < 0)
		refuse(l, "cubes and multiple samples are not supported");
	d = results_of(l, 1 + has_level + 2 * has_gradients);
	take(l, "base");
	channel = take_type(l, "u32 s32 f32");
	type = take_type(l, has_gradients ? "f32" : "s32 f32");
	parts = texture_operand(l, geometry);
	handle = read_operand(l, &parts[0], U64);
	read_coordinates(l, &parts[1], geometry, type, at);
	if (has_level)
		level = source(l, 2, type);
	if (has_gradients)
		level = level_of_gradients(l, handle, axes_of(geometry));
	if (geometry != GEOMETRY_2D || channel.kind != 'f' || type.kind != 'f')
		texel = read_image(l, at, level, handle, type);
	else if (has_level || has_gradients)
		texel = compute(l, TEX_LEVEL, 0,
				compute(l, PACK, 0, at[0], at[1]), handle,
				level);
	else
		texel = compute(l, TEX, 0, compute(l, PACK, 0, at[0], at[1]),
				handle);
	for (unsigned int n = 0; n < CHANNELS; n++)
		write_operand(l, &d[n], channel, ir_part(texel, n, 1));
}

/*
 * The centres of the two texels that a linear filter would mix at a coordinate. The
 * filter's weights are rounded to 1/256, so it moves on that much early.
 */
static void find_neighbours(struct lowering *l, struct operand coordinate,
			    struct operand scale, struct operand centres[2])
{
	struct operand first =
		compute(l, FROUND, TYCHO_ROUND_DOWN << TYCHO_MOD_ROUND_SHIFT,
			compute(l, FFMA, 0, coordinate, scale,
				float_constant(F32, 0x1p-9F - 0.5F)));

	for (int n = 0; n < 2; n++)
		centres[n] =
			compute(l, FDIV, 0,
				compute(l, FADD, 0, first,
					float_constant(F32, 0.5F + (float)n)),
				scale);
}

/* The hardware cannot gather, so this reads each of the four texels at its centre. */
void lower_tld4(struct lowering *l)
{
	/* Column and row: anticlockwise, from the lower left. */
	static const int corners[CHANNELS][2] = {
		{ 0, 1 }, { 1, 1 }, { 1, 0 }, { 0, 0 }
	};
	unsigned int component = must_choose(l, "r g b a");
	const struct ptx_operand *d = results_of(l, 1), *parts;
	struct ptx_type channel = take_type(l, "u32 s32 f32");
	struct operand handle, at[3], centres[2][2], flags, is_normalized;
	struct operand texels[CHANNELS];

	must_choose(l, "2d");
	take_type(l, "f32");
	parts = texture_operand(l, GEOMETRY_2D);
	handle = read_operand(l, &parts[0], U64);
	read_coordinates(l, &parts[1], GEOMETRY_2D, F32, at);
	flags = image_field(l, handle, offsetof(struct tycho_image, flags));
	is_normalized = compute(
		l, ISETP, IS_UNEQUAL,
		compute(l, AND, 0, flags, imm(TYCHO_IMAGE_NORMALIZED)), imm(0));
	for (unsigned int axis = 0; axis < 2; axis++)
		find_neighbours(l, at[axis],
				compute(l, SEL, 0, image_size(l, handle, axis),
					float_constant(F32, 1), is_normalized),
				centres[axis]);
	for (unsigned int n = 0; n < CHANNELS; n++) {
		at[0] = centres[0][corners[n][0]];
		at[1] = centres[1][corners[n][1]];
		texels[n] = ir_part(read_image(l, at, imm(0), handle, F32),
				    component, 1);
	}
	for (unsigned int n = 0; n < CHANNELS; n++)
		write_operand(l, &d[n], channel, texels[n]);
}
