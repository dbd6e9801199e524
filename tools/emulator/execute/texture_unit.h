/* SPDX-License-Identifier: MIT */
/* What the readers of textures, images and views share. */
#ifndef TEXTURE_UNIT_H
#define TEXTURE_UNIT_H

#include "emulator/execute/access.h"
#include "emulator/execute/floating.h"
#include "emulator/execute/format.h"
#include "tycho_graphics_check.h"
#include "tycho_view.h"

#define AXES 3

/* Some lanes of one chunk. */
struct part {
	int chunk;
	uint32_t lanes;
};

struct colors {
	f32v channels[CHANNELS];
};

/* Finds a texel or a descriptor. After a fault, this gives zeros. */
FORCE_INLINE const void *texture_read(struct issue *issue, unsigned int lane,
				      uint64_t address)
{
	static const struct access read = { GLOBAL, TYCHO_ACCESS_READ };
	static const struct tycho_view zeros;
	enum tycho_fault_kind kind;
	const uint8_t *host = translate(&read, issue, address, &kind);

	if (likely(host))
		return host;
	if (!issue->block->fault.kind)
		fail(issue, lane,
		     (struct tycho_fault){ kind, TYCHO_ACCESS_READ,
					   .detail = TYCHO_REQUESTER_TEXTURE,
					   .address = address });
	return &zeros;
}

/* Faults on what a check has found in a descriptor, if anything. */
FORCE_INLINE bool descriptor_passes(struct issue *issue, unsigned int lane,
				    uint64_t address, uint32_t found)
{
	if (found && !issue->block->fault.kind)
		fail(issue, lane,
		     (struct tycho_fault){ TYCHO_FAULT_STATE, .detail = found,
					   .address = address });
	return !found;
}

/* NULL unless all the bytes are device memory, and in one piece on the host. */
FORCE_INLINE const uint8_t *find_texels(const struct issue *issue,
					uint64_t address, uint32_t bytes)
{
	struct host_page extent;

	leave_vector_code();
	extent = tlb_find_extent(issue->sm->tlb, issue->grid->space, address,
				 TYCHO_ACCESS_READ);
	return extent.bytes && address - extent.address + bytes <=
				       extent.bytes ?
		       extent.host + (address - extent.address) :
		       NULL;
}

/* Where the order of reads can show, every path goes a quad at a time. */
FORCE_INLINE int lanes_at_a_time(const struct issue *issue, const void *texels)
{
	if (!texels || issue->sm->timed)
		return 4;
	return CHUNK_LANES;
}

/* Volatile keeps the compiler from gathers and inserts, which are slower. */
FORCE_INLINE void read_each(const void *host, unsigned int bytes,
			    const volatile uint32_t *offsets,
			    volatile uint32_t *values)
{
	const struct access access = { .bytes = bytes };

#pragma GCC unroll 16
	for (int i = 0; i < CHUNK_LANES; i++)
		values[i] =
			load_word(&access, (const uint8_t *)host + offsets[i]);
}

FORCE_INLINE f32v pick_floats(s32v condition, f32v yes, f32v no)
{
	return (f32v)pick(condition, (u32v)yes, (u32v)no);
}

/* These three are for values that fit in 31 bits. */
FORCE_INLINE f32v to_floats(u32v value)
{
	return __builtin_convertvector((s32v)value, f32v);
}

FORCE_INLINE u32v truncated(f32v value)
{
	return (u32v) __builtin_convertvector(value, s32v);
}

FORCE_INLINE u32v floored(f32v value)
{
	return truncated(value) + (u32v)(to_floats(truncated(value)) > value);
}

/* NaN becomes the least. */
FORCE_INLINE f32v clamped(f32v value, float least, float most)
{
	value = pick_floats(value > least, value, (f32v){} + least);
	return pick_floats(value < most, value, (f32v){} + most);
}

/* Down from half-way. */
FORCE_INLINE u32v nearest_level(f32v detail)
{
	u32v level = truncated(detail + 0.5F);

	return level + (u32v)(to_floats(level) == detail + 0.5F);
}

/* From the first lane of each quad to its next in x (1) or in y (2). */
FORCE_INLINE f32v step_in_quad(f32v values, unsigned int to)
{
	u32v first = LANE_NUMBERS & ~3U;

	return (f32v)permute_two((u32v)values, splat(0), first + to) -
	       (f32v)permute_two((u32v)values, splat(0), first);
}

/* Moves the colours of some lanes a share of the way to others. */
FORCE_INLINE void mix(struct colors *first, const struct colors *second,
		      f32v share, uint32_t lanes)
{
#pragma GCC unroll 4
	for (int i = 0; i < CHANNELS; i++) {
		f32v from = first->channels[i];

		first->channels[i] = (f32v)pick_lanes(
			lanes, 0,
			(u32v)(from + (second->channels[i] - from) * share),
			(u32v)from);
	}
}

#endif
