// SPDX-License-Identifier: MIT
/* Impossible graphics state in words: the field, and the rule that it breaks. */
#include "encode.h"
#include "tycho_graphics_check.h"

#define DIGITS(number) #number
#define TEXT(number) DIGITS(number)
#define MOST_PIXELS TEXT(TYCHO_MAX_SURFACE_SIZE)
#define VARYINGS_RULE                                                   \
	"at most " TEXT(                                                \
		TYCHO_MAX_STAGE_VARYINGS) " and fit the chip's shared " \
					  "memory; " TEXT(              \
						  TYCHO_MAX_VARYINGS) " with a geometry shader but no geometry_lanes"
#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

static const char *const fields[] = {
#define FIELD(name, text) [TYCHO_STATE_##name] = (text),
	TYCHO_STATE_FIELDS(FIELD)
#undef FIELD
};

static const char *const parts[] = {
	[TYCHO_PART_DRAW] = "",
	[TYCHO_PART_TARGET] = "targets[0].",
	"targets[1].",
	"targets[2].",
	"targets[3].",
	[TYCHO_PART_DEPTH] = "depth.",
	[TYCHO_PART_SHADER] = "vertex ",
	"geometry ",
	"pixel ",
	[TYCHO_PART_CLEAR] = "clear.",
	[TYCHO_PART_TEXTURE] = "texture.",
	[TYCHO_PART_VIEW] = "view.",
	[TYCHO_PART_SAMPLER] = "sampler.",
	[TYCHO_PART_STENCIL] = "stencil.",
};

/* clang-format off */
static const char *const rules[COUNT(fields)] = {
	[TYCHO_STATE_WIDTH] = "from 1 to " MOST_PIXELS,
	[TYCHO_STATE_HEIGHT] = "from 1 to " MOST_PIXELS,
	[TYCHO_STATE_FLAGS] = "made of known bits",
	[TYCHO_STATE_FORMAT] =
		"a format that suits its use, and none after a missing target",
	[TYCHO_STATE_ADDRESS] = "a multiple of a pixel's size",
	[TYCHO_STATE_PITCH] = "a multiple of a pixel's size, and hold a row",
	[TYCHO_STATE_BLEND_OPERATION] = "a blend operation",
	[TYCHO_STATE_SOURCE_FACTOR] = "a blend factor",
	[TYCHO_STATE_TARGET_FACTOR] = "a blend factor",
	[TYCHO_STATE_DEPTH_COMPARE] = "made of less, equal and greater",
	[TYCHO_STATE_VIEWPORT] =
		"not empty, within twice " MOST_PIXELS ", with depths from 0 to 1",
	[TYCHO_STATE_SCISSOR] = "within " MOST_PIXELS " pixels each way",
	[TYCHO_STATE_TOPOLOGY] = "a topology",
	[TYCHO_STATE_VERTEX_VARYINGS] = VARYINGS_RULE,
	[TYCHO_STATE_GEOMETRY_TOPOLOGY] = "points or a strip",
	[TYCHO_STATE_GEOMETRY_VERTICES] =
		"from 1 to " TEXT(TYCHO_MAX_EMITTED_VERTICES) ", with at most "
		TEXT(TYCHO_MAX_EMITTED_WORDS) " words in all; up to "
		TEXT(TYCHO_MAX_GEOMETRY_VERTICES) " with geometry_lanes",
	[TYCHO_STATE_GEOMETRY_VARYINGS] = VARYINGS_RULE,
	[TYCHO_STATE_POINT_SIZE] = "from 0 to " TEXT(TYCHO_MAX_POINT_SIZE),
	[TYCHO_STATE_RESERVED] = "zero",
	[TYCHO_STATE_SHADER] = "within the chip's limits",
	[TYCHO_STATE_INDEX_BYTES] = "0, 2 or 4",
	[TYCHO_STATE_INDEX_ADDRESS] = "a multiple of index_bytes",
	[TYCHO_STATE_AREA] =
		"within " MOST_PIXELS " rows, and " TEXT(TYCHO_MAX_SAMPLES) " times as many columns",
	[TYCHO_STATE_LEVELS] = "from 1 to those that end at one texel",
	[TYCHO_STATE_LAYERS] = "at most " TEXT(TYCHO_MAX_LAYERS),
	[TYCHO_STATE_LAYER_PITCH] = "a multiple of a pixel's size, and hold a layer",
	[TYCHO_STATE_SAMPLES] = "1 or " TEXT(TYCHO_MAX_SAMPLES),
	[TYCHO_STATE_LINE_WIDTH] = "from 0 to " TEXT(TYCHO_MAX_LINE_WIDTH),
	[TYCHO_STATE_OCCLUSION_ADDRESS] = "a multiple of 8",
	[TYCHO_STATE_STENCIL_FACES] = "made of comparisons and stencil operations",
	[TYCHO_STATE_DEPTH_BIAS] = "made of numbers",
	[TYCHO_STATE_INTERPOLATION] = "at most the pixel shader's varyings in all",
	[TYCHO_STATE_SPECIAL] =
		"among the pixel shader's varyings, with at most " TEXT(TYCHO_MAX_DISTANCES)
		" distances, and no primitive_id after a geometry shader",
	[TYCHO_STATE_LOGIC_OPERATION] = "at most 15",
	[TYCHO_STATE_POLYGON_MODE] = "a polygon mode",
	[TYCHO_STATE_GEOMETRY_LANES] =
		"a power of two up to 32 whose batch fits " TEXT(TYCHO_IO_MAX_GEOMETRY_BYTES)
		" bytes and the chip's shared memory; or 0, without adjacency",
	[TYCHO_STATE_GEOMETRY_INVOCATIONS] =
		"at most " TEXT(TYCHO_MAX_GEOMETRY_INVOCATIONS) ", or 1 without geometry_lanes",
	[TYCHO_STATE_RASTER_FLAGS] = "made of known bits",
	[TYCHO_STATE_OUTPUT_FLAGS] = "made of known bits",
};
/* clang-format on */

void gpu_error_append_state(uint32_t found)
{
	uint32_t part = found >> TYCHO_STATE_PART_SHIFT;
	uint32_t field = found - (part << TYCHO_STATE_PART_SHIFT);

	if (part >= COUNT(parts) || !field || field >= COUNT(fields)) {
		gpu_error_append("bad state %#x", found);
		return;
	}
	gpu_error_append("bad %s%s", parts[part], fields[field]);
	/* The rules for views and samplers are others, which tycho_view.h gives. */
	if (rules[field] && part != TYCHO_PART_VIEW &&
	    part != TYCHO_PART_SAMPLER)
		gpu_error_append(": must be %s", rules[field]);
}
