// SPDX-License-Identifier: MIT
/* Channels narrower than a word: in attributes, in texels and in GLSL's pack functions. */
#include <spirv/unified1/GLSL.std.450.h>

#include "compiler/spirv/lower/lower.h"

/* Without its sign. The floats of 10 and 11 bits are halves that lack low bits. */
#define HALF_MAGNITUDE_BITS 15

static struct operand largest(unsigned int kind, unsigned int bits)
{
	return single(low_mask(bits - (kind == TYCHO_CHANNEL_SNORM)));
}

struct operand decode_channel(struct lowering *l, struct operand field,
			      unsigned int kind, unsigned int bits)
{
	if (kind == TYCHO_CHANNEL_FLOAT && bits < HALF_MAGNITUDE_BITS)
		field = emit(l, SHL, 0, field, imm(HALF_MAGNITUDE_BITS - bits));
	if (kind == TYCHO_CHANNEL_FLOAT && bits < 32)
		return emit(l, H2F, 0, field);
	if (kind != TYCHO_CHANNEL_UNORM && kind != TYCHO_CHANNEL_SNORM)
		return field;
	field = float_divide(l, emit(l, I2F, sign_of_channel(kind), field),
			     largest(kind, bits));
	return kind == TYCHO_CHANNEL_SNORM ?
		       emit(l, FMAX, 0, field, single(-1)) :
		       field;
}

static struct operand encode_channel(struct lowering *l, struct operand value,
				     unsigned int kind, unsigned int bits)
{
	if (kind == TYCHO_CHANNEL_FLOAT && bits < 32)
		return emit(l, F2H, 0, value);
	if (kind == TYCHO_CHANNEL_UNORM)
		value = emit(l, FADD, TYCHO_MOD_SAT, value, single(0));
	else if (kind == TYCHO_CHANNEL_SNORM)
		value = emit(l, FMIN, 0, emit(l, FMAX, 0, value, single(-1)),
			     single(1));
	else
		return value;
	return emit(l, F2I, sign_of_channel(kind),
		    float_multiply(l, value, largest(kind, bits)));
}

void encode_channels(struct lowering *l, const struct operand *channels,
		     unsigned int count, unsigned int kind, unsigned int bits,
		     struct operand *words)
{
	for (unsigned int n = 0; n < count; n++) {
		struct operand field =
			encode_channel(l, channels[n], kind, bits);
		struct operand *word = &words[n * bits / 32];
		unsigned int first = n * bits % 32;

		*word = first ? emit(l, BFI, 0, field, *word,
				     imm(bits << 8 | first)) :
				field;
	}
}

static const struct packing {
	uint8_t pack, unpack, kind, bits;
} packings[] = {
	{ GLSLstd450PackSnorm4x8, GLSLstd450UnpackSnorm4x8, TYCHO_CHANNEL_SNORM,
	  8 },
	{ GLSLstd450PackUnorm4x8, GLSLstd450UnpackUnorm4x8, TYCHO_CHANNEL_UNORM,
	  8 },
	{ GLSLstd450PackSnorm2x16, GLSLstd450UnpackSnorm2x16,
	  TYCHO_CHANNEL_SNORM, 16 },
	{ GLSLstd450PackUnorm2x16, GLSLstd450UnpackUnorm2x16,
	  TYCHO_CHANNEL_UNORM, 16 },
	{ GLSLstd450PackHalf2x16, GLSLstd450UnpackHalf2x16, TYCHO_CHANNEL_FLOAT,
	  16 },
};

static void pack(struct lowering *l, const struct packing *p)
{
	unsigned int count = 32 / p->bits;
	struct operand word = { 0 };

	encode_channels(l, spirv_words(l->module, 0, count), count, p->kind,
			p->bits, &word);
	spirv_define_as(l->module, &word, 1);
}

static void unpack(struct lowering *l, const struct packing *p)
{
	struct operand word = *spirv_words(l->module, 0, 1), channels[4];
	unsigned int count = 32 / p->bits;

	for (unsigned int n = 0; n < count; n++)
		channels[n] = decode_channel(
			l,
			emit(l, BFE, sign_of_channel(p->kind), word,
			     imm(n * p->bits), imm(p->bits)),
			p->kind, p->bits);
	spirv_define_as(l->module, channels, count);
}

bool lower_packing(struct lowering *l, uint32_t function)
{
	for (size_t n = 0; n < ARRAY_SIZE(packings); n++) {
		if (function == packings[n].pack)
			pack(l, &packings[n]);
		else if (function == packings[n].unpack)
			unpack(l, &packings[n]);
		else
			continue;
		return true;
	}
	return false;
}
