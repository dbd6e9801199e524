/* SPDX-License-Identifier: MIT */
/* Has each thread of a kernel run one sample instruction on its own operands. */
#ifndef REQUESTS_H
#define REQUESTS_H

#include "emulator/execute/format.h"
#include "fixture.h"
#include "tycho_view.h"

struct request {
	union texel a, c, result;
	uint64_t view, pad;
};

struct descriptors {
	struct tycho_view view;
	struct tycho_sampler sampler;
} __attribute__((__aligned__(TYCHO_VIEW_ALIGN)));

#define DESCRIPTOR_PAIRS 2
#define MOST_REQUESTS 4096
#define TEXEL_BYTES (256 << 10)

/* The fixture's data. */
struct sampling_data {
	struct request requests[MOST_REQUESTS];
	struct descriptors pairs[DESCRIPTOR_PAIRS];
	uint8_t texels[TEXEL_BYTES];
};

#define DATA_ADDRESS(fixture, member) \
	((fixture)->data.address + offsetof(struct sampling_data, member))

/* With one level and layer, no swizzle, and the data's texels. */
struct tycho_view plain_view(const struct fixture *fixture, uint32_t format,
			     uint32_t width, uint32_t height);
/* Names a pair's view, and its sampler in the first two words of c. */
void use_pair(const struct fixture *fixture, struct request *request,
	      size_t pair);
/* Takes the opcode, modifiers and immediate. The count is in whole warps. */
void emit_requests(struct fixture *fixture, struct line line, uint32_t count);

#endif
