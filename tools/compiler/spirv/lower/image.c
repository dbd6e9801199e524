// SPDX-License-Identifier: MIT
/*
 * Images without a sampler: fetches, queries and storage. The hardware only reads
 * views, so a write or an atomic works out the texel's address itself.
 */
#include <stddef.h>

#include "compiler/spirv/lower/lower.h"

#define CHANNELS 4
#define CUBE_FACES 6
#define LAYER 3

#define view_field(l, view, field)                                           \
	load_from(l, TYCHO_OP_LDC, view, offsetof(struct tycho_view, field), \
		  sizeof(((struct tycho_view *)0)->field))

static const struct storage_format {
	uint8_t channels, bits, kind;
} formats[] = {
	[SpvImageFormatRgba32f] = { 4, 32, TYCHO_CHANNEL_FLOAT },
	[SpvImageFormatRgba16f] = { 4, 16, TYCHO_CHANNEL_FLOAT },
	[SpvImageFormatR32f] = { 1, 32, TYCHO_CHANNEL_FLOAT },
	[SpvImageFormatRgba8] = { 4, 8, TYCHO_CHANNEL_UNORM },
	[SpvImageFormatRgba8Snorm] = { 4, 8, TYCHO_CHANNEL_SNORM },
	[SpvImageFormatRgba32i] = { 4, 32, TYCHO_CHANNEL_SIGNED },
	[SpvImageFormatRgba16i] = { 4, 16, TYCHO_CHANNEL_SIGNED },
	[SpvImageFormatRgba8i] = { 4, 8, TYCHO_CHANNEL_SIGNED },
	[SpvImageFormatR32i] = { 1, 32, TYCHO_CHANNEL_SIGNED },
	[SpvImageFormatRgba32ui] = { 4, 32, TYCHO_CHANNEL_UNSIGNED },
	[SpvImageFormatRgba16ui] = { 4, 16, TYCHO_CHANNEL_UNSIGNED },
	[SpvImageFormatRgba8ui] = { 4, 8, TYCHO_CHANNEL_UNSIGNED },
	[SpvImageFormatR32ui] = { 1, 32, TYCHO_CHANNEL_UNSIGNED },
	[SpvImageFormatRg32f] = { 2, 32, TYCHO_CHANNEL_FLOAT },
	[SpvImageFormatRg32i] = { 2, 32, TYCHO_CHANNEL_SIGNED },
	[SpvImageFormatRg32ui] = { 2, 32, TYCHO_CHANNEL_UNSIGNED },
};

const struct spirv_value *handle_at(struct lowering *l, uint32_t n, SpvOp kind)
{
	struct spirv_module *m = l->module;
	const struct spirv_value *value = spirv_value(m, spirv_literal(m, n));

	if (value->type->kind != kind)
		spirv_fail(m, "%%%u is not of an %s", m->now.operands[n],
			   spirv_opcode_name(kind));
	return value;
}

unsigned int count_axes(const struct spirv_type *image)
{
	if (image->dimensions == SpvDim1D || image->dimensions == SpvDimBuffer)
		return 1;
	return image->dimensions == SpvDim3D ||
			       image->dimensions == SpvDimCube ?
		       3 :
		       2;
}

const struct operand *coordinates_at(struct lowering *l, uint32_t n,
				     uint32_t count)
{
	const struct spirv_value *value = spirv_data(l->module, n);

	return value->type->words >= count ? value->words :
					     spirv_words(l->module, n, count);
}

struct image_operands read_image_operands(struct lowering *l, uint32_t n,
					  const struct spirv_type *image)
{
	struct spirv_module *m = l->module;
	uint32_t mask = n < m->now.count ? m->now.operands[n++] : 0;
	unsigned int axes = count_axes(image);
	struct image_operands o = { 0 };

	if (mask >= SpvImageOperandsMinLodMask)
		spirv_lack(m, "the image operands %#x are not supported",
			   mask & -SpvImageOperandsMinLodMask);
	if (mask & SpvImageOperandsBiasMask)
		o.bias = spirv_words(m, n++, 1);
	if (mask & SpvImageOperandsLodMask)
		o.level = spirv_words(m, n++, 1);
	for (int g = 0; g < 2 && mask & SpvImageOperandsGradMask; g++)
		o.gradients[g] = coordinates_at(l, n++, axes);
	if (mask & SpvImageOperandsConstOffsetMask)
		o.offset = coordinates_at(l, n++, axes);
	if (mask & SpvImageOperandsOffsetMask)
		o.offset = coordinates_at(l, n++, axes);
	if (mask & SpvImageOperandsConstOffsetsMask)
		o.offsets = spirv_words(m, n++, 2 * CHANNELS);
	if (mask & SpvImageOperandsSampleMask)
		o.sample = spirv_words(m, n, 1);
	return o;
}

void define_texel(struct lowering *l, struct operand texel)
{
	uint32_t count = spirv_result_type(l->module)->words;
	struct operand words[CHANNELS];

	for (unsigned int n = 0; n < texel.words; n++)
		words[n] = ir_part(texel, n, 1);
	spirv_define_as(l->module, words,
			count < texel.words ? count : texel.words);
}

/* x, y, z and the layer from operand 1. Here a cube's faces are layers. */
static void read_position(struct lowering *l, const struct spirv_type *image,
			  struct operand at[CHANNELS])
{
	bool is_cube = image->dimensions == SpvDimCube;
	unsigned int axes = count_axes(image) - is_cube;
	bool has_layer = image->is_arrayed || is_cube;
	const struct operand *given = coordinates_at(l, 1, axes + has_layer);

	for (unsigned int n = 0; n < CHANNELS; n++)
		at[n] = n < axes ? given[n] : imm(0);
	if (has_layer)
		at[LAYER] = given[axes];
}

static void move_to_fragment(struct lowering *l, struct operand at[CHANNELS])
{
	require_stage(l, SPIRV_FRAGMENT);
	for (int n = 0; n < 2; n++)
		at[n] = emit(l, IADD, 0,
			     emit(l, F2I, ROUND_TO(ZERO),
				  read_slot(l, SLOT_FRAG_COORD + n, 0)),
			     at[n]);
	at[LAYER] = emit(l, IADD, 0, read_slot(l, SLOT_VIEW_INDEX, 0),
			 read_slot(l, SLOT_LAYER, 0));
}

static void lower_fetch(struct lowering *l)
{
	const struct spirv_value *image = handle_at(l, 0, SpvOpTypeImage);
	struct image_operands o = read_image_operands(l, 2, image->type);
	const struct operand *level = o.sample ?: o.level;
	struct operand at[CHANNELS];

	read_position(l, image->type, at);
	if (image->type->dimensions == SpvDimSubpassData)
		move_to_fragment(l, at);
	for (unsigned int n = 0; o.offset && n < count_axes(image->type); n++)
		at[n] = emit(l, IADD, 0, at[n], o.offset[n]);
	define_texel(l,
		     emit(l, SAMPLE_FETCH, 0, join_into_one(l, at, CHANNELS),
			  image->words[HANDLE_VIEW], level ? *level : imm(0)));
}

/* The width, height, depth or layers. */
static struct operand extent(struct lowering *l, struct operand view,
			     unsigned int axis)
{
	return load_from(l, TYCHO_OP_LDC, view,
			 offsetof(struct tycho_view, width) +
				 sizeof(__u32) * axis,
			 sizeof(__u32));
}

static const struct storage_format *format_of(struct lowering *l,
					      const struct spirv_type *image)
{
	uint32_t format = image->format;

	if (format >= ARRAY_SIZE(formats) || !formats[format].channels)
		spirv_lack(l->module, "an image of format %s cannot be written",
			   spirv_image_format_name(format));
	return &formats[format];
}

static void locate_texel(struct lowering *l, const struct spirv_value *image,
			 struct spirv_pointer *p)
{
	const struct storage_format *format = format_of(l, image->type);
	struct operand bytes = imm(format->channels * format->bits / 8);
	struct operand view = image->words[HANDLE_VIEW], at[CHANNELS];
	struct operand width = extent(l, view, 0), pitch, row;

	read_position(l, image->type, at);
	p->is_inside = emit(l, ISETP, IS_LESS, at[0], width);
	for (unsigned int n = 1; n < CHANNELS; n++)
		if (!equals_constant(at[n], 0))
			p->is_inside = emit(l, PAND, 0, p->is_inside,
					    emit(l, ISETP, IS_LESS, at[n],
						 extent(l, view, n)));
	p->texel = emit(l, IMAD_WIDE, 0, at[0], bytes,
			view_field(l, view, address));
	if (count_axes(image->type) > 1) {
		pitch = view_field(l, view, pitch_bytes);
		pitch = pick(l, pitch, pitch, emit(l, IMUL, 0, width, bytes));
		row = equals_constant(at[2], 0) ?
			      at[1] :
			      emit(l, IMAD, 0, at[2], extent(l, view, 1),
				   at[1]);
		p->texel = emit(l, IMAD_WIDE, 0, row, pitch, p->texel);
	}
	if (equals_constant(at[LAYER], 0))
		return;
	pitch = view_field(l, view, layer_pitch);
	p->texel = emit(l, IADD, 0, p->texel,
			emit(l, IMUL, 0, emit(l, EXTEND, 0, at[LAYER]), pitch));
}

static void lower_write(struct lowering *l)
{
	const struct spirv_value *image = handle_at(l, 0, SpvOpTypeImage);
	const struct storage_format *format = format_of(l, image->type);
	unsigned int count = format->channels * format->bits / 32;
	struct instruction store = { .opcode = TYCHO_OP_STG,
				     .modifiers = size_modifier(4 * count) };
	struct operand words[CHANNELS];
	struct spirv_pointer p;

	if (read_image_operands(l, 3, image->type).sample)
		spirv_lack(l->module, "a multisampled image cannot be written");
	locate_texel(l, image, &p);
	encode_channels(l, coordinates_at(l, 2, format->channels),
			format->channels, format->kind, format->bits, words);
	store.in[0] = p.texel;
	store.in[1] = join_into_one(l, words, count);
	store.in[GUARD] = unless_helper(l, p.is_inside);
	emit_instruction(l, store);
}

static void lower_texel_pointer(struct lowering *l)
{
	struct spirv_module *m = l->module;
	struct spirv_pointer p = *spirv_pointer(m, 0);
	struct spirv_value image;

	if (p.type->kind != SpvOpTypeImage)
		spirv_fail(m, "%%%u does not point to an image",
			   m->now.operands[0]);
	if (format_of(l, p.type)->channels != 1 || p.type->element->words != 1)
		spirv_fail(m, "the texels are not single words");
	image = find_handle(l, &p);
	locate_texel(l, &image, &p);
	p.type = p.type->element;
	spirv_define_pointer(m, &p);
}

static void lower_size(struct lowering *l)
{
	const struct spirv_value *image = handle_at(l, 0, SpvOpTypeImage);
	bool is_cube = image->type->dimensions == SpvDimCube;
	unsigned int count = count_axes(image->type) - is_cube;
	struct operand view = image->words[HANDLE_VIEW], sizes[CHANNELS];

	for (unsigned int n = 0; n < count; n++) {
		sizes[n] = extent(l, view, n);
		if (l->module->now.opcode == SpvOpImageQuerySizeLod)
			sizes[n] = emit(l, IMAX, 0,
					emit(l, SHR, 0, sizes[n],
					     *spirv_words(l->module, 1, 1)),
					imm(1));
	}
	sizes[count] = extent(l, view, LAYER);
	if (is_cube)
		sizes[count] = emit(l, IDIV, 0, sizes[count], imm(CUBE_FACES));
	spirv_define_as(l->module, sizes, count + image->type->is_arrayed);
}

static void lower_count(struct lowering *l)
{
	struct operand view =
		handle_at(l, 0, SpvOpTypeImage)->words[HANDLE_VIEW];

	define_texel(l, l->module->now.opcode == SpvOpImageQueryLevels ?
				view_field(l, view, levels) :
				view_field(l, view, samples));
}

bool lower_image(struct lowering *l)
{
	const struct spirv_value *both;

	switch (l->module->now.opcode) {
	case SpvOpImage:
		both = handle_at(l, 0, SpvOpTypeSampledImage);
		spirv_define(l->module,
			     (struct spirv_value){ both->type->element,
						   both->words });
		break;
	case SpvOpImageFetch:
	case SpvOpImageRead:
		lower_fetch(l);
		break;
	case SpvOpImageWrite:
		lower_write(l);
		break;
	case SpvOpImageTexelPointer:
		lower_texel_pointer(l);
		break;
	case SpvOpImageQuerySize:
	case SpvOpImageQuerySizeLod:
		lower_size(l);
		break;
	case SpvOpImageQueryLevels:
	case SpvOpImageQuerySamples:
		lower_count(l);
		break;
	default:
		return false;
	}
	return true;
}
