// SPDX-License-Identifier: MIT
/* Impossible graphics state in words: the field, and the rule that it breaks. */
#include "encode.h"
#include "tycho_graphics_check.h"

#define DIGITS(number) #number
#define TEXT(number) DIGITS(number)
#define MOST_PIXELS TEXT(TYCHO_MAX_SURFACE_SIZE)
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
};

/* clang-format off */
static const char *const rules[COUNT(fields)] = {
	[TYCHO_STATE_WIDTH] = "from 1 to " MOST_PIXELS,
	[TYCHO_STATE_HEIGHT] = "from 1 to " MOST_PIXELS,
	[TYCHO_STATE_FLAGS] = "made of known bits",
	[TYCHO_STATE_FORMAT] =
		"a pixel format; R32F for depth, and none after a missing target",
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
	[TYCHO_STATE_VERTEX_VARYINGS] = "at most " TEXT(TYCHO_MAX_VARYINGS),
	[TYCHO_STATE_GEOMETRY_TOPOLOGY] = "points or a strip",
	[TYCHO_STATE_GEOMETRY_VERTICES] =
		"from 1 to " TEXT(TYCHO_MAX_EMITTED_VERTICES) ", with at most "
		TEXT(TYCHO_MAX_EMITTED_WORDS) " words in all",
	[TYCHO_STATE_GEOMETRY_VARYINGS] = "at most " TEXT(TYCHO_MAX_VARYINGS),
	[TYCHO_STATE_POINT_SIZE] = "from 0 to " TEXT(TYCHO_MAX_POINT_SIZE),
	[TYCHO_STATE_RESERVED] = "zero",
	[TYCHO_STATE_SHADER] = "within the chip's limits",
	[TYCHO_STATE_INDEX_BYTES] = "0, 2 or 4",
	[TYCHO_STATE_INDEX_ADDRESS] = "a multiple of index_bytes",
	[TYCHO_STATE_AREA] = "within " MOST_PIXELS " pixels each way",
	[TYCHO_STATE_LEVELS] = "from 1 to those that end at one texel",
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
