/* SPDX-License-Identifier: MIT */
/*
 * A draw or clear that is on the chip. Fixed-function units alternate with
 * shader stages, which are in brackets:
 *
 *   assembler - [vertex] - gatherer - [geometry] - rasteriser - [pixel] - output
 *
 * A unit packs its results into batches, each of which runs on an SM as a block
 * of the next shader (stage.h). Without a geometry shader there is no gatherer.
 * The units run between the runs of the SMs, each on a clock of its own, up to
 * the end of the quantum.
 */
#ifndef DRAW_H
#define DRAW_H

#include "emulator/graphics/stage.h"
#include "emulator/sm/sm.h"

enum {
	VERTEX,
	GEOMETRY,
	PIXEL
};
enum unit {
	ASSEMBLER,
	GATHERER,
	RASTERISER,
	OUTPUT,
	UNITS
};

struct draw;

/* Like the instructions, these are built once for each kind of host. */
struct pixel_units {
	bool (*run_rasteriser)(struct draw *draw);
	bool (*close_pixels)(struct draw *draw);
	bool (*run_output)(struct draw *draw);
};

extern const struct pixel_units pixel_units_portable;
extern const struct pixel_units pixel_units_avx2;
extern const struct pixel_units pixel_units_avx512;

/* What the engine lends to a draw. */
struct draw_hardware {
	const struct chip *chip;
	const struct executor *executor;
	const struct space *space;
	struct tlb *tlb;
	struct sm *sms;
	uint64_t context_address;
	unsigned int index;
};

struct draw {
	struct draw_hardware hardware;
	struct tycho_draw_record record;
	struct stage stages[TYCHO_DRAW_STAGES];
	/* With primitive restart, there may be fewer. */
	uint32_t primitives_per_instance;
	/* Those that each primitive takes in a batch of vertices: 3, 4 or 6. */
	uint32_t corner_slots;
	uint32_t target_count;
	uint32_t samples;

	double clocks[UNITS];
	double quantum_end;
	/* The units' memory traffic goes through these SMs' ports in turn. */
	__uint128_t ports;
	unsigned int next_sm;
	uint64_t drained_cycle;
	struct tycho_fault fault;
};

/* draw.c. Each of these three sets the transfer's fault if it fails. */
void draw_load(struct draw *draw, struct transfer *transfer, uint64_t address);
void draw_load_clear(struct draw *draw, struct transfer *transfer,
		     const struct tycho_clear *clear);
/* Checks the record, and makes the stages. Returns the check's result. */
uint32_t draw_prepare(struct draw *draw);
void draw_free(struct draw *draw);

/*
 * Runs the units through a quantum, beside at least one SM. Returns false if none
 * could do anything.
 */
bool draw_advance(struct draw *draw, __uint128_t sms, uint64_t start,
		  uint64_t end);
bool draw_finished(const struct draw *draw);
/* When the units will have done all that they have begun. */
uint64_t draw_units_cycle(const struct draw *draw);

static inline bool draw_is_clear(const struct draw *draw)
{
	return draw->record.magic == TYCHO_CLEAR_MAGIC;
}

static inline bool draw_restarts(const struct draw *draw)
{
	const struct tycho_draw *state = &draw->record.draw;

	return !draw_is_clear(draw) && state->index_bytes &&
	       state->pipeline.raster_flags & TYCHO_RASTER_PRIMITIVE_RESTART;
}

/* draw_context.c: all but the blocks on the SMs. */
void draw_save(struct draw *draw, struct transfer *transfer);
void draw_restore(struct draw *draw, struct transfer *transfer);

/* The units. Each returns whether it has done anything. */
bool run_assembler(struct draw *draw);
bool run_gatherer(struct draw *draw);
bool run_clear(struct draw *draw);

static inline bool unit_has_time(const struct draw *draw, enum unit unit)
{
	return draw->clocks[unit] < draw->quantum_end && !draw->fault.kind;
}

static inline bool memory_has_room(const struct draw *draw)
{
	return !sm_memory_full(&draw->hardware.sms[draw->next_sm]);
}

void draw_charge_memory(struct draw *draw, uint32_t bytes);
uint8_t *draw_miss(struct draw *draw, uint64_t address, uint32_t bytes,
		   enum tycho_access access, enum tycho_requester requester);

/* The host's address for a unit's access, or NULL with the draw's fault set. */
static inline uint8_t *draw_reach(struct draw *draw, uint64_t address,
				  uint32_t bytes, enum tycho_access access,
				  enum tycho_requester requester)
{
	uint8_t *host = tlb_find(draw->hardware.tlb,
				 draw->hardware.space->stamp, address,
				 access != TYCHO_ACCESS_READ);

	return host ?: draw_miss(draw, address, bytes, access, requester);
}

#endif
