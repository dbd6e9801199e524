/* SPDX-License-Identifier: MIT */
/* A slot's grid or draw on the engine: start, stop, save and restore, and their times. */
#ifndef GRID_H
#define GRID_H

#include "slot.h"

/* The slot whose draw or clear is loaded, or NULL. */
extern struct slot *grid_drawer;

/* Whether the engine can take the slot's next grid, beside those that it has. */
bool grid_fits(const struct slot *slot);

bool grid_kernels_are_full(void);
/* Whether a more urgent grid of the other mode has all of the slot's SMs. */
bool grid_is_shut_out(const struct slot *slot);

/* These four serve early grids (overlap.h) too. A failure is left in engine_fault. */
/* Tells the engine whose method the next saves follow, if anyone's. */
void grid_give_way_to(const struct slot *incoming);
bool grid_load(const struct slot *slot, enum tycho_engine_command command,
	       uint64_t area, void *buffer, uint32_t *grid);
bool grid_write_out(uint32_t grid);
void grid_free(uint32_t grid);

/* Starts the launch, draw or clear in buffer, or restores the saved grid. */
void grid_start(struct slot *slot, enum tycho_engine_command command,
		void *buffer, uint64_t packet_address);
/* Lets it run at the slot's rank, and start blocks again if it was throttled. */
void grid_set_rank(struct slot *slot);
bool grid_lacks_room(const struct slot *slot);

/* Starts to measure a switch to the slot. */
void grid_note_request(struct slot *slot, uint64_t now_ns);

/* Takes note of what the grid has done, and frees it if it has ended. */
void grid_collect(struct slot *slot);

/* Stops and saves the grid, and charges that to incoming, if there is one. */
void grid_save(struct slot *slot, struct slot *incoming);

/* The same for one that is no slot's own. A failure is left in engine_fault. */
bool grid_save_other(uint32_t grid, struct slot *incoming);

/* Evicts less urgent blocks. Returns a bit for each grid that has lost some. */
uint32_t grid_evict_for(struct slot *incoming);
void grid_note_eviction(struct slot *slot);

/* Lets the grid start no more blocks on another slot's SMs; with NULL, on any. */
void grid_drain(struct slot *slot, const struct slot *incoming);
/* Whether, by the incoming slot's method, blocks should end before a whole save. */
bool grid_should_drain(const struct slot *slot, const struct slot *incoming);
bool grid_is_drained(const struct slot *slot);
/* Says whether the slot now waits for others to drain, which counts as stopping. */
void grid_await_drain(struct slot *incoming, bool waits);

/* Frees the slot's grid, if it has one. */
void grid_drop(struct slot *slot);

#endif
