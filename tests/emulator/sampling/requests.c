// SPDX-License-Identifier: MIT
#include "requests.h"

_Static_assert(sizeof(struct sampling_data) <= FIXTURE_DATA_BYTES, "no room");

struct tycho_view plain_view(const struct fixture *fixture, uint32_t format,
			     uint32_t width, uint32_t height)
{
	return (struct tycho_view){
		.address = DATA_ADDRESS(fixture, texels),
		.width = width,
		.height = height,
		.depth = 1,
		.layers = 1,
		.format = format,
		.swizzle = { TYCHO_SWIZZLE_RED, TYCHO_SWIZZLE_GREEN,
			     TYCHO_SWIZZLE_BLUE, TYCHO_SWIZZLE_ALPHA },
		.shape = TYCHO_VIEW_2D,
		.levels = 1,
		.samples = 1,
	};
}

void use_pair(const struct fixture *fixture, struct request *request,
	      size_t pair)
{
	uint64_t view = DATA_ADDRESS(fixture, pairs[pair]);
	uint64_t sampler = view + offsetof(struct descriptors, sampler);

	request->view = view;
	memcpy(request->c.words, &sampler, sizeof(sampler));
}

void emit_requests(struct fixture *fixture, struct line line, uint32_t count)
{
	struct code *code = &fixture->code;

	code_begin(code);
	code->launch.grid[0] = count / TYCHO_WARP_LANES;
	code_thread_index(code, 0);
	EMIT(code, IMAD_WIDE, 0, R(0), IMM(sizeof(struct request)), PARAM(0));
	EMIT(code, LDG, 2, R(0), .modifiers = SIZE_64,
	     .immediate = offsetof(struct request, view));
	EMIT(code, LDG, 4, R(0), .modifiers = SIZE_128);
	EMIT(code, LDG, 8, R(0), .modifiers = SIZE_128,
	     .immediate = offsetof(struct request, c));
	/* The result overwrites a, which the quad's other lanes may yet need. */
	code_emit(code, (struct line){ line.opcode, 4, R(4), R(2), R(8),
				       line.modifiers, line.immediate });
	EMIT(code, STG, 0, R(0), R(4), .modifiers = SIZE_128,
	     .immediate = offsetof(struct request, result));
}
