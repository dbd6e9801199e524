/* SPDX-License-Identifier: MIT */
/* From a lane's address to the host's memory. */
#ifndef ACCESS_H
#define ACCESS_H

#include "emulator/execute/handler.h"
#include "lib/isa/isa.h"

#define NO_SECTOR UINT64_MAX

/* How an opcode reads its addresses. */
enum addressing {
	GLOBAL,
	SHARED,
	LOCAL,
	PARAM,
	CONSTANT,
	GENERIC
};

/* One instruction's accesses. Handlers have constants for the first three. */
struct access {
	enum addressing addressing;
	enum tycho_access kind;
	unsigned int bytes;
	/* A sector is charged unless the lane before used it too. */
	uint64_t last_sector;
	uint64_t sectors;
	/* Local memory is charged 4 bytes a lane and word instead. */
	uint64_t local_words;
};

/* Where a lane's word lies: the next follows it, but in local memory. */
struct location {
	enum tycho_memory memory;
	uint64_t address;
};

/* Does a load or store whose lanes may go anywhere. False on a fault. */
bool ON_PATH(access_scattered)(const struct op *op, const struct gang *gang,
			       const struct member *member,
			       const struct access *access);
/* gather.c: as a handler, for global, constant or shared lanes that form no runs. */
const struct member *ON_PATH(gather)(const struct access *access,
				     const struct op *op,
				     const struct gang *gang,
				     const struct member *first,
				     const struct member *end);

/* Of a load, store or atomic. */
static inline struct access access_of(const struct op *op)
{
	static const struct access table[TYCHO_OP_COUNT] = {
		[TYCHO_OP_LD] = { GENERIC, TYCHO_ACCESS_READ },
		[TYCHO_OP_LDG] = { GLOBAL, TYCHO_ACCESS_READ },
		[TYCHO_OP_LDC] = { CONSTANT, TYCHO_ACCESS_READ },
		[TYCHO_OP_LDS] = { SHARED, TYCHO_ACCESS_READ },
		[TYCHO_OP_LDL] = { LOCAL, TYCHO_ACCESS_READ },
		[TYCHO_OP_LDP] = { PARAM, TYCHO_ACCESS_READ },
		[TYCHO_OP_ST] = { GENERIC, TYCHO_ACCESS_WRITE },
		[TYCHO_OP_STG] = { GLOBAL, TYCHO_ACCESS_WRITE },
		[TYCHO_OP_STS] = { SHARED, TYCHO_ACCESS_WRITE },
		[TYCHO_OP_STL] = { LOCAL, TYCHO_ACCESS_WRITE },
		[TYCHO_OP_ATOM] = { GENERIC, TYCHO_ACCESS_ATOMIC },
		[TYCHO_OP_ATOMG] = { GLOBAL, TYCHO_ACCESS_ATOMIC },
		[TYCHO_OP_ATOMS] = { SHARED, TYCHO_ACCESS_ATOMIC },
	};

	return (struct access){ table[op->opcode].addressing,
				table[op->opcode].kind,
				isa_access_bytes(op->modifiers), NO_SECTOR };
}

FORCE_INLINE struct access word_load(enum addressing addressing)
{
	return (struct access){ addressing, TYCHO_ACCESS_READ, 4, NO_SECTOR };
}

FORCE_INLINE bool is_aligned(const struct access *access, uint64_t address)
{
	return !(address & (access->bytes - 1));
}

FORCE_INLINE bool has_wide_address(const struct access *access)
{
	return access->addressing == GLOBAL || access->addressing == CONSTANT ||
	       access->addressing == GENERIC;
}

FORCE_INLINE bool uses_bandwidth(const struct access *access)
{
	return access->addressing == GLOBAL || access->addressing == LOCAL ||
	       access->addressing == GENERIC;
}

FORCE_INLINE int words_of(const struct access *access)
{
	return (int)howmany(access->bytes, 4);
}

FORCE_INLINE uint32_t load_word(const struct access *access,
				const uint8_t *host)
{
	if (access->bytes == 1)
		return *host;
	return access->bytes == 2 ? *(const uint16_t *)host :
				    *(const uint32_t *)host;
}

FORCE_INLINE u32v extended(const struct access *access, const struct op *op,
			   u32v value)
{
	int unused = 32 - 8 * (int)MIN(access->bytes, 4);

	return unused && is_signed(op) ?
		       (u32v)((s32v)(value << unused) >> unused) :
		       value;
}

FORCE_INLINE struct location locate(const struct access *access,
				    const struct op *op, const uint32_t *a,
				    unsigned int lane)
{
	static const enum tycho_memory memories[] = {
		[SHARED] = TYCHO_MEMORY_SHARED,
		[LOCAL] = TYCHO_MEMORY_LOCAL,
		[PARAM] = TYCHO_MEMORY_PARAM,
		[GENERIC] = TYCHO_MEMORY_GLOBAL,
	};
	uint64_t address;
	uint32_t offset;

	if (!has_wide_address(access))
		return (struct location){ memories[access->addressing],
					  W(a) + (uint32_t)op->immediate };
	address = X(a) + (uint64_t)op->immediate;
	offset = address;
	if (access->addressing != GENERIC || !(address >> TYCHO_VA_BITS))
		return (struct location){ TYCHO_MEMORY_GLOBAL, address };
	if (address - offset == TYCHO_WINDOW_SHARED)
		return (struct location){ TYCHO_MEMORY_SHARED, offset };
	if (address - offset == TYCHO_WINDOW_LOCAL)
		return (struct location){ TYCHO_MEMORY_LOCAL, offset };
	if (address - offset == TYCHO_WINDOW_PARAM)
		return (struct location){ TYCHO_MEMORY_PARAM, offset };
	return (struct location){ TYCHO_MEMORY_GLOBAL, address };
}

FORCE_INLINE void charge_sectors(struct access *access, uint64_t first_byte,
				 uint64_t last_byte)
{
	uint64_t first = first_byte / SECTOR_BYTES;
	uint64_t last = last_byte / SECTOR_BYTES;

	if (!uses_bandwidth(access))
		return;
	access->sectors += last - first + (first != access->last_sector);
	access->last_sector = last;
}

FORCE_INLINE uint64_t charged_bytes(const struct access *access)
{
	uint64_t bytes =
		access->sectors * SECTOR_BYTES + 4 * access->local_words;

	return access->kind == TYCHO_ACCESS_ATOMIC ? 2 * bytes : bytes;
}

FORCE_INLINE const struct op *finish_access(const struct access *access,
					    const struct op *op,
					    struct issue *issue)
{
	if (uses_bandwidth(access))
		issue->sm->quantum_bytes += (int64_t)charged_bytes(access);
	return op + 1;
}

/* Ends an instruction that has used translate(). */
FORCE_INLINE void pay_for_link(const struct issue *issue)
{
	if (unlikely(port_has_pending(&issue->sm->port))) {
		leave_vector_code();
		port_commit(issue->sm, issue->warp);
	}
}

FORCE_INLINE const struct op *fail_access(const struct access *access,
					  struct issue *issue,
					  struct location at, unsigned int lane,
					  enum tycho_fault_kind kind)
{
	return fail(issue, lane,
		    (struct tycho_fault){ .kind = kind,
					  .access = access->kind,
					  .memory = at.memory,
					  .address = at.address });
}

/* A warp's lanes are interleaved, so that one word of each is contiguous. */
FORCE_INLINE uint64_t local_address(const struct issue *issue, uint64_t offset,
				    unsigned int lane)
{
	const struct grid *grid = issue->grid;
	const struct tycho_launch *launch = &grid->record.launch;
	uint64_t warp = issue->block->order.number * grid->footprint.warps +
			issue->warp->index;

	return launch->local_address +
	       (warp * launch->local_bytes + offset / 4 * 4) *
		       TYCHO_WARP_LANES +
	       4ULL * lane + offset % 4;
}

FORCE_INLINE uint8_t *translate(const struct access *access,
				const struct issue *issue, uint64_t address,
				enum tycho_fault_kind *fault)
{
	bool write = access->kind != TYCHO_ACCESS_READ;
	uint8_t *host = tlb_find(issue->tlb, issue->stamp, address, write);
	struct host_page large;

	if (likely(host))
		return host;
	large = tlb_find_large(issue->tlb, issue->stamp, address, write);
	if (large.bytes)
		return large.host + (address - large.address);
	leave_vector_code();
	return port_translate(issue->sm, issue->warp, address, access->kind,
			      fault);
}

/* Has no bytes unless it is device memory that may be accessed. */
FORCE_INLINE struct host_page page_around(const struct access *access,
					  const struct issue *issue,
					  uint64_t address)
{
	struct host_page page =
		tlb_find_large(issue->tlb, issue->stamp, address,
			       access->kind != TYCHO_ACCESS_READ);

	if (likely(page.bytes))
		return page;
	leave_vector_code();
	return tlb_find_or_fill(issue->sm->tlb, issue->grid->space, address,
				access->kind);
}

/* Returns NULL, and the kind of fault, unless the bytes may be accessed. */
FORCE_INLINE uint8_t *reach(const struct access *access,
			    const struct issue *issue, struct location at,
			    uint64_t bytes, unsigned int lane,
			    enum tycho_fault_kind *fault)
{
	const struct tycho_launch *launch = &issue->grid->record.launch;
	uint64_t end = at.address + bytes;

	*fault = TYCHO_FAULT_OUT_OF_RANGE;
	if (at.memory == TYCHO_MEMORY_GLOBAL)
		return translate(access, issue, at.address, fault);
	if (at.memory == TYCHO_MEMORY_SHARED)
		return end <= launch->shared_bytes ?
			       issue->block->shared + at.address :
			       NULL;
	if (access->kind == TYCHO_ACCESS_ATOMIC ||
	    (at.memory == TYCHO_MEMORY_PARAM &&
	     access->kind == TYCHO_ACCESS_WRITE)) {
		*fault = TYCHO_FAULT_PROTECTION;
		return NULL;
	}
	if (at.memory == TYCHO_MEMORY_PARAM)
		return end <= launch->param_bytes ?
			       issue->grid->params + at.address :
			       NULL;
	if (end > launch->local_bytes)
		return NULL;
	return translate(access, issue, local_address(issue, at.address, lane),
			 fault);
}

#endif
