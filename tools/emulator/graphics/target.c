// SPDX-License-Identifier: MIT
/* From a shader's colour to a render target: blending, logic operations and masks. */
#include "emulator/graphics/output.h"

#define ALL_CHANNELS 0xf
/* The logic operation that gives the source. */
#define LOGIC_COPY 0xc

/* What the state comes to for one target. */
struct writer {
	const struct tycho_target *target;
	uint32_t format;
	enum tycho_channel_kind kind;
	bool blends, alpha_to_one;
	uint32_t logic_operation;
	/* A bit for each channel of the format that is kept as it is. */
	uint32_t masked_channels;
	float4 constant;
};

/* To the range of a normalized target. */
FORCE_INLINE float4 clamp_to_kind(float4 value, enum tycho_channel_kind kind)
{
	if (kind == TYCHO_CHANNEL_UNORM)
		return clamp_to_unit(value);
	if (kind == TYCHO_CHANNEL_SNORM)
		return clamp_to_unit(value) - clamp_to_unit(-value);
	return value;
}

/* Each odd factor is one minus the one before it. */
FORCE_INLINE float4 factor(const struct writer *writer,
			   enum tycho_blend_factor which, float4 source,
			   float4 target)
{
	float4 value = all_four(0);

	switch (which & ~1) {
	case TYCHO_BLEND_SOURCE:
		value = source;
		break;
	case TYCHO_BLEND_SOURCE_ALPHA:
		value = all_four(source[ALPHA]);
		break;
	case TYCHO_BLEND_TARGET:
		value = target;
		break;
	case TYCHO_BLEND_TARGET_ALPHA:
		value = all_four(target[ALPHA]);
		break;
	case TYCHO_BLEND_CONSTANT:
		value = writer->constant;
		break;
	case TYCHO_BLEND_CONSTANT_ALPHA:
		value = all_four(writer->constant[ALPHA]);
		break;
	case TYCHO_BLEND_SOURCE_ALPHA_SATURATE:
		value = all_four(MIN(source[ALPHA], 1 - target[ALPHA]));
		value[ALPHA] = 1;
		break;
	default:
		break;
	}
	if (which % 2)
		value = 1 - value;
	/* Only there can a factor leave the target's range. */
	return writer->kind == TYCHO_CHANNEL_SNORM ?
		       clamp_to_kind(value, TYCHO_CHANNEL_SNORM) :
		       value;
}

static float4 blend(const struct writer *writer, const struct tycho_blend *how,
		    float4 source, float4 target)
{
	float4 ours =
		source * factor(writer, how->source_factor, source, target);
	float4 theirs =
		target * factor(writer, how->target_factor, source, target);

	switch (how->operation) {
	case TYCHO_BLEND_ADD:
		return ours + theirs;
	case TYCHO_BLEND_SUBTRACT:
		return ours - theirs;
	case TYCHO_BLEND_REVERSE_SUBTRACT:
		return theirs - ours;
	case TYCHO_BLEND_MIN:
		return choose_floats(source < target, source, target);
	case TYCHO_BLEND_MAX:
		return choose_floats(source > target, source, target);
	default:
		return source;
	}
}

static float4 blended(const struct writer *writer, float4 color,
		      const void *memory)
{
	float4 source = clamp_to_kind(color, writer->kind);
	float4 old = load_pixel(memory, writer->format);

	color = blend(writer, &writer->target->color, source, old);
	color[ALPHA] =
		blend(writer, &writer->target->alpha, source, old)[ALPHA];
	return color;
}

/* The bits of a pixel in memory that the masked channels have. */
static int4 masked_bits(const struct writer *writer)
{
	uint32_t format = full_format(writer->format), first = 0;
	int4 bits = {};

	for (int at = 0; at < CHANNELS && tycho_format_bits(format, at); at++) {
		uint32_t width = tycho_format_bits(format, at);

		if (writer->masked_channels &
		    BIT(format_channel_at(format, at)))
			bits[first / 32] |=
				(int32_t)(low_bits(width) << first % 32);
		first += width;
	}
	return bits;
}

/* On the stored bits, so that a masked channel keeps even a NaN's. */
static void merge_pixel(const struct writer *writer, int4 masked, void *memory,
			float4 color)
{
	size_t bytes = tycho_pixel_bytes(writer->format);
	int4 source = {}, old = {}, result = {};

	store_pixel(&source, writer->format, color);
	memcpy(&old, memory, bytes);
	for_each_bit(row, writer->logic_operation)
		result |= (row & 2 ? source : ~source) & (row & 1 ? old : ~old);
	result = (result & ~masked) | (old & masked);
	memcpy(memory, &result, bytes);
}

/* The usual target: four bytes, which are just replaced. */
static void write_bytes(struct draw *draw, const struct pixels *pixels,
			const struct plane *plane, size_t row)
{
	const f32v(*in)[CHUNKS] = (const void *)pixels->batch->rows[row];
	int swap = plane->surface->format & TYCHO_FORMAT_BGR ? 2 : 0;
	const int channels[CHANNELS] = { swap, 1, 2 - swap, ALPHA };
	u32v words[CHUNKS];

	for_each_chunk(i) {
		u32v word = {};

#pragma GCC unroll 4
		for (int at = 0; at < CHANNELS; at++) {
			f32v value = clamp_chunk(in[channels[at]][i], 0, 1);

			word |= (u32v) __builtin_convertvector(
					value * 255 + 0.5F, s32v)
				<< 8 * at;
		}
		words[i] = word;
	}
	for_each_bit(lane, pixels->lanes) {
		uint32_t *memory = reach_pixel(draw, plane, pixels, lane,
					       TYCHO_ACCESS_WRITE);

		if (memory)
			*memory = ((const uint32_t *)words)[lane];
	}
}

static bool merges(const struct writer *writer)
{
	return writer->masked_channels || writer->logic_operation != LOGIC_COPY;
}

static void write_any(struct draw *draw, const struct pixels *pixels,
		      const struct plane *plane, size_t row,
		      const struct writer *writer)
{
	const float (*in)[TYCHO_WARP_LANES] =
		(const void *)pixels->batch->rows[row];
	bool reads = writer->blends || merges(writer);
	int4 masked = writer->masked_channels ? masked_bits(writer) : (int4){};

	leave_vector_code();
	for_each_bit(lane, pixels->lanes) {
		float4 color = { in[0][lane], in[1][lane], in[2][lane],
				 writer->alpha_to_one ? 1 : in[ALPHA][lane] };
		void *memory;

		if (reads) {
			memory = reach_pixel(draw, plane, pixels, lane,
					     TYCHO_ACCESS_READ);
			if (!memory)
				continue;
			if (writer->blends)
				color = blended(writer, color, memory);
		}
		memory = reach_pixel(draw, plane, pixels, lane,
				     TYCHO_ACCESS_WRITE);
		if (memory && merges(writer))
			merge_pixel(writer, masked, memory, color);
		else if (memory)
			store_pixel(memory, writer->format, color);
	}
}

/* Returns false if every channel is masked. */
FORCE_INLINE bool make_writer(const struct tycho_pipeline *pipeline,
			      uint32_t index, struct writer *writer)
{
	const struct tycho_target *target = &pipeline->targets[index];
	uint32_t format = target->surface.format;
	uint32_t masked = pipeline->masked_channels >> 4 * index & ALL_CHANNELS;
	uint32_t channels =
		masked ? low_bits(tycho_format_channels(full_format(format))) :
			 ALL_CHANNELS;
	enum tycho_channel_kind kind = channel_kind(format);
	bool has_logic = pipeline->output_flags & TYCHO_OUTPUT_LOGIC;
	bool has_reals = kind > TYCHO_CHANNEL_SIGNED;

	*writer = (struct writer){
		.target = target,
		.format = format,
		.kind = kind,
		.blends =
			(target->color.operation || target->alpha.operation) &&
			has_reals && !has_logic,
		.alpha_to_one = pipeline->output_flags &
					TYCHO_OUTPUT_ALPHA_TO_ONE &&
				has_reals,
		.logic_operation = LOGIC_COPY,
		.masked_channels = masked & channels,
	};
	if (has_logic && kind != TYCHO_CHANNEL_FLOAT &&
	    !(format & TYCHO_FORMAT_SRGB))
		writer->logic_operation = pipeline->logic_operation;
	if (writer->blends) {
		memcpy(&writer->constant, pipeline->blend_constant,
		       sizeof(writer->constant));
		writer->constant = clamp_to_kind(writer->constant, kind);
	}
	return writer->masked_channels != channels;
}

uint32_t ON_PATH(write_target)(struct draw *draw, const struct pixels *pixels,
			       uint32_t index)
{
	size_t row = draw->stages[PIXEL].layout.output_row + CHANNELS * index;
	struct writer writer;
	struct plane plane;
	bool reads;

	if (!make_writer(&draw->record.draw.pipeline, index, &writer))
		return 0;
	reads = writer.blends || merges(&writer);
	ON_PATH(find_plane)(draw, pixels, index, &plane);
	if (is_bytes_format(writer.format) && !reads && !writer.alpha_to_one)
		write_bytes(draw, pixels, &plane, row);
	else
		write_any(draw, pixels, &plane, row, &writer);
	return count_bits(pixels->lanes) * tycho_pixel_bytes(writer.format)
	       << reads;
}
