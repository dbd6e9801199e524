// SPDX-License-Identifier: MIT
/* Images with a sampler. No pass moves these, so a quad that reaches one stays together. */
#include "compiler/spirv/lower/lower.h"

#define CHANNELS 4
#define LAYER 3
#define MIN_OFFSET (-8)
#define MAX_OFFSET 7

struct lookup {
	const struct spirv_type *image;
	struct operand view, sampler;
	/* Four words: x, y, z and the layer. */
	struct operand position;
	struct operand reference;
};

/* The sampled image, the coordinates and any reference are the first operands. */
static struct lookup begin_lookup(struct lowering *l, bool compares,
				  bool is_projected)
{
	const struct spirv_value *both = handle_at(l, 0, SpvOpTypeSampledImage);
	struct lookup k = { both->type->element, both->words[HANDLE_VIEW],
			    both->words[HANDLE_SAMPLER], .reference = imm(0) };
	unsigned int axes = count_axes(k.image);
	bool has_layer = k.image->is_arrayed &&
			 l->module->now.opcode != SpvOpImageQueryLod;
	const struct operand *given =
		coordinates_at(l, 1, axes + (has_layer || is_projected));
	struct operand at[CHANNELS] = { imm(0), imm(0), imm(0), imm(0) };

	if (k.image->dimensions == SpvDimBuffer)
		spirv_fail(l->module, "a buffer of texels cannot be sampled");
	for (unsigned int n = 0; n < axes; n++)
		at[n] = is_projected ? float_divide(l, given[n], given[axes]) :
				       given[n];
	if (has_layer)
		at[LAYER] = given[axes];
	k.position = join_into_one(l, at, CHANNELS);
	if (compares)
		k.reference = as_word(l, *spirv_words(l->module, 2, 1));
	if (compares && is_projected)
		k.reference = float_divide(l, k.reference, given[axes]);
	return k;
}

/* The argument is a bias, a level or offsets, as the opcode has it. */
static struct instruction look_up(struct lowering *l, const struct lookup *k,
				  unsigned int opcode, unsigned int modifiers,
				  struct operand argument)
{
	struct operand sources[SOURCES] = { k->position, k->view };

	argument = as_word(l, argument);
	sources[2] = emit_instruction(l, ir_join(l->kernel, k->sampler,
						 argument, k->reference));
	return ir_operation(l->kernel, opcode, modifiers, sources);
}

static struct operand level_of_gradient(struct lowering *l,
					const struct lookup *k,
					const struct operand *gradient)
{
	struct operand step[CHANNELS];

	for (unsigned int n = 0; n < CHANNELS; n++)
		step[n] = n < count_axes(k->image) ? gradient[n] : imm(0);
	return emit(l, SAMPLE_GRADIENT, 0, k->position, k->view,
		    join_into_one(l, step, CHANNELS));
}

static int32_t constant_offsets(struct lowering *l, const struct lookup *k,
				const struct operand *offset)
{
	int32_t by[3] = { 0 };

	for (unsigned int n = 0; offset && n < count_axes(k->image); n++) {
		by[n] = (int32_t)offset[n].bits;
		if (!is_constant(offset[n]) || by[n] < MIN_OFFSET ||
		    by[n] > MAX_OFFSET)
			spirv_lack(l->module,
				   "an offset must be a constant from %d to %d",
				   MIN_OFFSET, MAX_OFFSET);
	}
	return TYCHO_TEXEL_OFFSETS(by[0], by[1], by[2]);
}

/* The eight opcodes count through explicit, comparing and projected, as three bits. */
static void lower_filtered(struct lowering *l)
{
	unsigned int form = l->module->now.opcode - SpvOpImageSampleImplicitLod;
	bool is_explicit = form & 1, compares = form & 2;
	struct lookup k = begin_lookup(l, compares, form & 4);
	struct image_operands o = read_image_operands(l, 2 + compares, k.image);
	struct operand level;
	struct instruction i;

	if (!is_explicit) {
		require_stage(l, SPIRV_FRAGMENT);
		level = o.bias ? *o.bias : single(0);
	} else if (o.gradients[0]) {
		level = level_of_gradient(l, &k, o.gradients[0]);
		level = emit(l, FMAX, 0, level,
			     level_of_gradient(l, &k, o.gradients[1]));
	} else if (o.level) {
		level = *o.level;
	} else {
		spirv_fail(l->module, "it has neither Lod nor Grad");
	}
	i = look_up(l, &k,
		    is_explicit ? TYCHO_OP_SAMPLE_LEVEL : TYCHO_OP_SAMPLE,
		    compares ? TYCHO_SAMPLE_COMPARE : TYCHO_SAMPLE_TEXELS,
		    level);
	i.offset = constant_offsets(l, &k, o.offset);
	define_texel(l, emit_instruction(l, i));
}

static struct operand gather(struct lowering *l, const struct lookup *k,
			     unsigned int what, const struct operand *offset)
{
	/* Two signed bytes. */
	struct operand bytes = imm(0);

	if (offset)
		bytes = emit(l, BFI, 0, offset[1],
			     emit(l, AND, 0, offset[0], imm(0xff)),
			     imm(8 << 8 | 8));
	return emit_instruction(l, look_up(l, k, TYCHO_OP_SAMPLE_GATHER, what,
					   bytes));
}

static void lower_gather(struct lowering *l)
{
	struct spirv_module *m = l->module;
	bool compares = m->now.opcode == SpvOpImageDrefGather;
	struct lookup k = begin_lookup(l, compares, false);
	struct image_operands o = read_image_operands(l, 3, k.image);
	uint32_t what = compares ? TYCHO_GATHER_COMPARE : spirv_constant(m, 2);
	struct operand words[CHANNELS];

	if (count_axes(k.image) < 2)
		spirv_fail(m, "a 1D image cannot be gathered from");
	if (!compares && what > TYCHO_GATHER_ALPHA)
		spirv_fail(m, "there is no component %u", what);
	if (!o.offsets) {
		define_texel(l, gather(l, &k, what, o.offset));
		return;
	}
	/* Each offset names the texel that a gather gives last. */
	for (unsigned int n = 0; n < CHANNELS; n++)
		words[n] = ir_part(gather(l, &k, what, o.offsets + 2 * n),
				   CHANNELS - 1, 1);
	spirv_define_as(m, words, CHANNELS);
}

static void lower_level_query(struct lowering *l)
{
	struct lookup k = begin_lookup(l, false, false);

	require_stage(l, SPIRV_FRAGMENT);
	define_texel(l,
		     emit(l, SAMPLE_QUERY, 0, k.position, k.view, k.sampler));
}

static void lower_sampled_image(struct lowering *l)
{
	struct spirv_module *m = l->module;
	const struct spirv_type *type = spirv_type(m, m->now.type);
	struct operand *words = spirv_new_words(m, HANDLE_WORDS);

	if (type->kind != SpvOpTypeSampledImage)
		spirv_fail(m, "its type is not a sampled image");
	words[HANDLE_VIEW] =
		handle_at(l, 0, SpvOpTypeImage)->words[HANDLE_VIEW];
	words[HANDLE_SAMPLER] =
		handle_at(l, 1, SpvOpTypeSampler)->words[HANDLE_SAMPLER];
	spirv_define(m, (struct spirv_value){ type, words });
}

bool lower_sample(struct lowering *l)
{
	switch (l->module->now.opcode) {
	case SpvOpSampledImage:
		lower_sampled_image(l);
		break;
	case SpvOpImageSampleImplicitLod ... SpvOpImageSampleProjDrefExplicitLod:
		lower_filtered(l);
		break;
	case SpvOpImageGather:
	case SpvOpImageDrefGather:
		lower_gather(l);
		break;
	case SpvOpImageQueryLod:
		lower_level_query(l);
		break;
	default:
		return false;
	}
	return true;
}
