// SPDX-License-Identifier: MIT
/* Loads and stores in any pattern: through one window, or else lane by lane. */
#include "emulator/execute/runs.h"
#include "emulator/execute/window.h"
#include "lib/isa/isa.h"

/* Moves bytes between memory and a lane's registers, from the given one on. */
FORCE_INLINE void move_lane(const struct access *access, const struct op *op,
			    const struct issue *issue, uint8_t *host,
			    unsigned int bytes, size_t first)
{
	const uint32_t *b = source(op, issue, 1);
	uint32_t *d = destination(op, issue);
	size_t count = (bytes + 3) / 4;
	uint32_t words[4] = {};

	if (access->kind == TYCHO_ACCESS_WRITE) {
		for (size_t i = 0; i < count; i++)
			words[i] = b[first + i * TYCHO_WARP_LANES];
		memcpy(host, words, bytes);
		return;
	}
	memcpy(words, host, bytes);
	if (bytes < 4 && is_signed(op))
		words[0] = bytes == 1 ? (int8_t)words[0] : (int16_t)words[0];
	for (size_t i = 0; i < count; i++)
		d[first + i * TYCHO_WARP_LANES] = words[i];
}

/* A lane's words lie apart in local memory. Returns false on a fault. */
FORCE_INLINE bool reach_local(struct access *access, const struct issue *issue,
			      struct location at, unsigned int lane,
			      uint8_t **hosts, enum tycho_fault_kind *fault)
{
	*fault = TYCHO_FAULT_MISALIGNED;
	if (!is_aligned(access, at.address))
		return false;
	for (int word = 0; word < words_of(access); word++, at.address += 4) {
		hosts[word] = reach(access, issue, at, MIN(access->bytes, 4),
				    lane, fault);
		if (!hosts[word])
			return false;
		access->local_words++;
	}
	return true;
}

/* The way that always works. Nothing is moved unless all can be. */
FORCE_INLINE const struct op *
access_lanes(struct access access, const struct op *op, struct issue *issue)
{
	const uint32_t *a = source(op, issue, 0);
	uint8_t *hosts[TYCHO_WARP_LANES][4];
	uint32_t local = 0;

	for_each_bit(lane, issue->mask) {
		struct location at = locate(&access, op, a, lane);
		enum tycho_fault_kind fault;

		if (at.memory == TYCHO_MEMORY_LOCAL) {
			local |= BIT(lane);
			if (reach_local(&access, issue, at, lane, hosts[lane],
					&fault))
				continue;
		} else {
			hosts[lane][0] =
				reach_lane(&access, issue, at, lane, &fault);
			if (hosts[lane][0])
				continue;
		}
		return fail_access(&access, issue, at, lane, fault);
	}
	for_each_bit(lane, issue->mask & ~local)
		move_lane(&access, op, issue, hosts[lane][0], access.bytes,
			  lane);
	for_each_bit(lane, local)
		for (size_t word = 0; word < (size_t)words_of(&access); word++)
			move_lane(&access, op, issue, hosts[lane][word],
				  MIN(access.bytes, 4),
				  word * TYCHO_WARP_LANES + lane);
	pay_for_link(issue);
	return finish_access(&access, op, issue);
}

FORCE_INLINE bool is_global_word_load(const struct access *access)
{
	return access->addressing == GLOBAL &&
	       access->kind == TYCHO_ACCESS_READ && access->bytes == 4;
}

static __attribute__((__noinline__)) const struct op *
by_lanes(const struct access *access, const struct op *op, struct issue *issue)
{
	if (is_global_word_load(access))
		return access_lanes(word_load(GLOBAL), op, issue);
	return access_lanes(*access, op, issue);
}

/* Idle lanes repeat the first lane's load, which is cheaper than skipping them. */
FORCE_INLINE void gather(const struct access *access, const struct op *op,
			 const struct issue *issue, struct window *window,
			 uint32_t first_offset)
{
	const uint32_t *offsets = (const uint32_t *)window->offsets;
	u32v *d = destination(op, issue);
	u32v values[CHUNKS];

	for_each_chunk(i)
		window->offsets[i] = pick_lanes(issue->mask, i,
						window->offsets[i],
						splat(first_offset));
	for (int word = 0; word < words_of(access); word++) {
		load_all_lanes(access, window->host + 4 * word, offsets,
			       (uint32_t *)values);
		for_each_chunk(i)
			values[i] = extended(access, op, values[i]);
		write_lanes(d + word * CHUNKS, values, issue->mask);
	}
}

FORCE_INLINE void scatter(const struct access *access, const struct op *op,
			  const struct issue *issue,
			  const struct window *window)
{
	const uint32_t *offsets = (const uint32_t *)window->offsets;
	const uint32_t *b = source(op, issue, 1);
	uint8_t *host = window->host;

	for_each_bit(lane, issue->mask)
		for (int word = 0; word < words_of(access); word++)
			memcpy(host + offsets[lane] + 4 * word,
			       &b[word * TYCHO_WARP_LANES + lane],
			       MIN(access->bytes, 4));
}

FORCE_INLINE void move_sized(const struct access *access, const struct op *op,
			     const struct issue *issue, struct window *window)
{
	const uint32_t *offsets = (const uint32_t *)window->offsets;
	unsigned int first = lowest_bit(issue->mask);
	uint32_t offset = offsets[first], lane_0 = offset - 4 * first;
	uint32_t out_of_line =
		lanes_where(window->offsets[i] !=
			    lane_0 + 4 * (i * CHUNK_LANES + LANE_NUMBERS));

	if (access->bytes == 4 && !(issue->mask & out_of_line))
		move_row(access, op, issue,
			 (uint32_t *)(window->host + offset) - first, 0);
	else if (access->kind == TYCHO_ACCESS_READ)
		gather(access, op, issue, window, offset);
	else
		scatter(access, op, issue, window);
}

/* A copy of an access whose size the compiler knows. */
#define SIZED(access, size) \
	(&(struct access){ (access)->addressing, (access)->kind, size })

static void move_window(const struct access *access, const struct op *op,
			const struct issue *issue, struct window *window)
{
	if (access->bytes == 4)
		move_sized(SIZED(access, 4), op, issue, window);
	else if (access->bytes == 8)
		move_sized(SIZED(access, 8), op, issue, window);
	else if (access->bytes == 16)
		move_sized(SIZED(access, 16), op, issue, window);
	else if (access->bytes == 2)
		move_sized(SIZED(access, 2), op, issue, window);
	else
		move_sized(SIZED(access, 1), op, issue, window);
}

/* Lanes that use the same local address have their words in a row. */
static bool by_local_rows(struct access fixed, const struct op *op,
			  struct issue *issue)
{
	struct access *access = &fixed;
	const uint32_t *a = source(op, issue, 0);
	unsigned int first = lowest_bit(issue->mask);
	struct location at = locate(access, op, a, first);
	enum tycho_fault_kind fault;
	uint8_t *rows[4] = {};

	if (access->bytes < 4 || !is_aligned(access, at.address) ||
	    issue->mask & ~lanes_equal_to(a, a[first]) ||
	    (has_wide_address(access) &&
	     issue->mask & ~lanes_equal_to(a + TYCHO_WARP_LANES,
					   a[TYCHO_WARP_LANES + first])))
		return false;
	for (int word = 0; word < words_of(access); word++, at.address += 4) {
		rows[word] = reach(access, issue, at, 4, 0, &fault);
		if (!rows[word] || port_has_pending(&issue->sm->port)) {
			port_drop_pending(&issue->sm->port);
			return false;
		}
	}
	for (int word = 0; word < words_of(access); word++)
		move_row(access, op, issue, (uint32_t *)rows[word], word);
	access->local_words +=
		(uint64_t)words_of(access) * count_bits(issue->mask);
	return finish_access(access, op, issue);
}

FORCE_INLINE const struct op *by_window(struct access access,
					const struct access *fixed,
					const struct op *op,
					struct issue *issue)
{
	struct location at = locate(&access, op, source(op, issue, 0),
				    lowest_bit(issue->mask));
	struct window window;

	if (at.memory == TYCHO_MEMORY_LOCAL)
		return by_local_rows(*fixed, op, issue) ?
			       op + 1 :
			       by_lanes(fixed, op, issue);
	if (!open_window(&access, op, issue, &window))
		return by_lanes(fixed, op, issue);
	move_window(fixed, op, issue, &window);
	return finish_access(&access, op, issue);
}

bool ON_PATH(access_scattered)(const struct op *op, const struct gang *gang,
			       const struct member *member,
			       const struct access *access)
{
	struct issue issue = issue_for_member(issue_for_gang(op, gang), member);

	return by_window(*access, access, op, &issue);
}

/* The plain path takes no short cut, so that it can check all of them. */
HANDLER(plainly)
{
	struct access access = access_of(issue->op);

	return by_lanes(&access, op, issue);
}

op_handler ON_PATH(choose_plain_access)(enum tycho_opcode opcode)
{
	return isa_opcode(opcode)->format & TYCHO_FORMAT_MEMORY &&
			       !(isa_opcode(opcode)->format &
				 TYCHO_FORMAT_ATOMIC) ?
		       plainly :
		       NULL;
}
