// SPDX-License-Identifier: MIT
#include "packets.h"

#include "copy.h"
#include "grid.h"
#include "overlap.h"
#include "table.h"
#include "tycho_graphics.h"
#include "usage.h"
#include "wait.h"

#define STEPS_PER_PASS 16
#define PREEMPT_BITS                                      \
	(TYCHO_PREEMPT_SAVE_ALL | TYCHO_PREEMPT_METHODS | \
	 TYCHO_PREEMPT_MAX_BOUND_NS << TYCHO_PREEMPT_BOUND_SHIFT)

union packet {
	struct tycho_packet_header header;
	struct tycho_packet_launch launch;
	struct tycho_packet_write write;
	struct tycho_packet_timestamp timestamp;
	struct tycho_packet_draw draw;
	struct tycho_packet_clear clear;
	struct tycho_packet_indirect indirect;
	struct tycho_packet_repeat repeat;
	struct tycho_packet_copy copy;
	struct tycho_packet_wait wait;
	struct tycho_packet_table table;
	struct tycho_packet_dispatch dispatch;
	uint32_t words[TYCHO_MAX_PACKET_BYTES / 4];
};

static const struct {
	uint32_t bytes;
	uint32_t flags;
	/* For a packet that makes a grid of what follows its header. */
	uint32_t command;
	enum tycho_mode mode;
} formats[] = {
	[TYCHO_PACKET_NOP] = { sizeof(struct tycho_packet_header) },
	[TYCHO_PACKET_LAUNCH] = { sizeof(struct tycho_packet_launch),
				  PREEMPT_BITS | TYCHO_LAUNCH_OPEN |
					  TYCHO_LAUNCH_EARLY,
				  TYCHO_ENGINE_LOAD, TYCHO_MODE_COMPUTE },
	[TYCHO_PACKET_WRITE] = { sizeof(struct tycho_packet_write),
				 TYCHO_WRITE_NOTIFY },
	[TYCHO_PACKET_TIMESTAMP] = { sizeof(struct tycho_packet_timestamp) },
	[TYCHO_PACKET_DRAW] = { sizeof(struct tycho_packet_draw), PREEMPT_BITS,
				TYCHO_ENGINE_LOAD_DRAW, TYCHO_MODE_GRAPHICS },
	[TYCHO_PACKET_CLEAR] = { sizeof(struct tycho_packet_clear),
				 PREEMPT_BITS, TYCHO_ENGINE_LOAD_CLEAR,
				 TYCHO_MODE_GRAPHICS },
	[TYCHO_PACKET_INDIRECT] = { sizeof(struct tycho_packet_indirect),
				    PREEMPT_BITS, TYCHO_ENGINE_LOAD,
				    TYCHO_MODE_COMPUTE },
	[TYCHO_PACKET_REPEAT] = { sizeof(struct tycho_packet_repeat) },
	[TYCHO_PACKET_COPY] = { sizeof(struct tycho_packet_copy) },
	[TYCHO_PACKET_WAIT] = { sizeof(struct tycho_packet_wait) },
	[TYCHO_PACKET_TABLE] = { sizeof(struct tycho_packet_table),
				 PREEMPT_BITS, TYCHO_ENGINE_LOAD,
				 TYCHO_MODE_COMPUTE },
	[TYCHO_PACKET_DISPATCH] = { sizeof(struct tycho_packet_dispatch),
				    PREEMPT_BITS | TYCHO_LAUNCH_OPEN |
					    TYCHO_LAUNCH_EARLY,
				    TYCHO_ENGINE_LOAD, TYCHO_MODE_COMPUTE },
};

static bool fail(struct slot *slot, enum tycho_fault_kind kind,
		 enum tycho_access access, uint64_t address)
{
	struct tycho_fault fault = { kind, access, .address = address };

	slot_fail(slot, &fault);
	return false;
}

/* One method at most, and a bound only for the one that has a use for it. */
static bool method_valid(uint32_t flags)
{
	uint32_t methods = flags & TYCHO_PREEMPT_METHODS;

	return !(methods & (methods - 1)) &&
	       (flags & TYCHO_PREEMPT_AUTO ||
		!(flags >> TYCHO_PREEMPT_BOUND_SHIFT));
}

static bool header_valid(const struct slot *slot,
			 const struct tycho_packet_header *header,
			 uint32_t room)
{
	return header->type < sizeof(formats) / sizeof(formats[0]) &&
	       slot->packet_types & BIT(header->type) &&
	       header->bytes >= formats[header->type].bytes &&
	       header->bytes <= TYCHO_MAX_PACKET_BYTES &&
	       header->bytes <= room && !(header->bytes % TYCHO_PACKET_ALIGN) &&
	       !(header->flags & ~formats[header->type].flags) &&
	       method_valid(header->flags);
}

static bool unknown_fields_zero(const union packet *packet)
{
	const struct tycho_packet_header *header = &packet->header;

	for (uint32_t i = formats[header->type].bytes; i < header->bytes;
	     i += 4)
		if (packet->words[i / 4])
			return false;
	return true;
}

/* Each read waits for memory, so the first takes all that the packet could be. */
static bool read_packet(struct slot *slot, uint64_t address,
			union packet *packet)
{
	uint32_t room = slot->job.bytes - slot->record.packet_offset;
	/* The next page may be none of this packet's, and not be mapped. */
	uint32_t head = TYCHO_PAGE_BYTES - address % TYCHO_PAGE_BYTES;
	struct tycho_packet_header *header = &packet->header;

	if (head > sizeof(*packet))
		head = sizeof(*packet);
	else if (head < sizeof(*header))
		head = sizeof(*header);
	if (!slot_command(slot, TYCHO_ENGINE_READ, address, packet, head))
		return false;
	if (!header_valid(slot, header, room))
		return fail(slot, TYCHO_FAULT_PACKET, TYCHO_ACCESS_READ,
			    address);
	if (header->bytes > head &&
	    !slot_command(slot, TYCHO_ENGINE_READ, address + head,
			  (char *)packet + head, header->bytes - head))
		return false;
	return unknown_fields_zero(packet) ||
	       fail(slot, TYCHO_FAULT_PACKET, TYCHO_ACCESS_READ, address);
}

static bool write_value(struct slot *slot, uint64_t address, uint64_t value)
{
	if (address % sizeof(value))
		return fail(slot, TYCHO_FAULT_MISALIGNED, TYCHO_ACCESS_WRITE,
			    address);
	return slot_command(slot, TYCHO_ENGINE_WRITE, address, &value,
			    sizeof(value));
}

static void run_write(struct slot *slot, const struct tycho_packet_write *write)
{
	if (!write_value(slot, write->address, write->value))
		return;
	wait_note_write(slot, write->address, write->value);
	if (!(write->header.flags & TYCHO_WRITE_NOTIFY))
		return;
	control.slots[slot->index].notifications = ++slot->record.notifications;
	slot_interrupt_from_packet(slot);
}

/* These two packets pass only when their wait ends. */
static void run_copy_or_wait(struct slot *slot, const union packet *packet)
{
	if (packet->header.type == TYCHO_PACKET_COPY)
		copy_prepare(slot, &packet->copy);
	else if (packet->wait.address % sizeof(packet->wait.value))
		fail(slot, TYCHO_FAULT_MISALIGNED, TYCHO_ACCESS_READ,
		     packet->wait.address);
	else
		wait_for_value(slot, &packet->wait);
}

static void run_repeat(struct slot *slot,
		       const struct tycho_packet_repeat *repeat,
		       uint64_t address)
{
	uint32_t offset = address - slot->job.address;
	static uint32_t word;

	if (repeat->pad || repeat->back_bytes > offset ||
	    repeat->back_bytes % TYCHO_PACKET_ALIGN)
		fail(slot, TYCHO_FAULT_PACKET, TYCHO_ACCESS_READ, address);
	else if (slot_command(slot, TYCHO_ENGINE_READ, repeat->address, &word,
			      sizeof(word)) &&
		 word)
		slot->record.packet_offset = offset - repeat->back_bytes;
}

static void run_indirect(struct slot *slot, uint64_t source, uint64_t address)
{
	static struct tycho_indirect grid;

	slot->grid_state = GRID_NONE;
	if (!slot_command(slot, TYCHO_ENGINE_READ, source, &grid, sizeof(grid)))
		return;
	if (!(control.identity.limits.features & TYCHO_FEATURE_DEVICE_LAUNCH) ||
	    grid.action > TYCHO_INDIRECT_RESUME ||
	    grid.swap_address % TYCHO_PAGE_BYTES ||
	    (grid.action == TYCHO_INDIRECT_RESUME && !grid.swap_address)) {
		fail(slot, TYCHO_FAULT_PACKET, TYCHO_ACCESS_READ, address);
	} else if (grid.action) {
		slot->record.indirect_address = source;
		slot->record.swap_address = grid.swap_address;
		slot->unweighed = &grid.launch;
		grid_start(slot,
			   grid.action == TYCHO_INDIRECT_RESUME ?
				   TYCHO_ENGINE_RESTORE :
				   TYCHO_ENGINE_LOAD,
			   &grid.launch, address);
	}
}

/* Inlined, it would lengthen the way to every other grid. */
__attribute__((__noinline__)) static void
run_dispatch(struct slot *slot, struct tycho_packet_dispatch *dispatch,
	     uint64_t address)
{
	struct tycho_launch *launch = &dispatch->packet.launch;

	slot->grid_state = GRID_NONE;
	if (dispatch->grid_address % sizeof(*launch->grid)) {
		fail(slot, TYCHO_FAULT_MISALIGNED, TYCHO_ACCESS_READ,
		     dispatch->grid_address);
	} else if (slot_command(slot, TYCHO_ENGINE_READ, dispatch->grid_address,
				launch->grid, sizeof(launch->grid)) &&
		   launch->grid[0] && launch->grid[1] && launch->grid[2]) {
		slot->unweighed = launch;
		grid_start(slot, TYCHO_ENGINE_LOAD, launch, address);
	}
}

static void run_grid(struct slot *slot, union packet *packet,
		     enum tycho_engine_command command, uint64_t address)
{
	struct tycho_queue_record *record = &slot->record;

	record->area_page = 0;
	record->swap_address = 0;
	record->weight = TYCHO_MAX_WEIGHT;
	if (packet->header.type == TYCHO_PACKET_LAUNCH)
		slot->unweighed = &packet->launch.launch;
	if (packet->header.type < TYCHO_PACKET_INDIRECT)
		grid_start(slot, command, &packet->header + 1, address);
	else if (packet->header.type == TYCHO_PACKET_INDIRECT)
		run_indirect(slot, packet->indirect.address, address);
	else if (packet->header.type == TYCHO_PACKET_TABLE)
		table_begin(slot, packet->table.address, address);
	else
		run_dispatch(slot, &packet->dispatch, address);
	record->reads_ahead = !!(packet->header.flags &
				 (TYCHO_LAUNCH_OPEN | TYCHO_LAUNCH_EARLY));
	record->ahead_job = record->jobs_done;
	record->ahead_offset = record->packet_offset;
	record->ahead_steps = 0;
}

static bool must_wait(const struct slot *slot, bool may_start_grid)
{
	return slot_needs_grid(slot) && !(may_start_grid && grid_fits(slot));
}

/* A launch that has to wait is read again only if another slot used the buffer. */
static void run_packet(struct slot *slot, bool may_start_grid)
{
	uint64_t address = slot->job.address + slot->record.packet_offset;
	enum tycho_engine_command command;
	/* Static, so that it needs no clearing each time. */
	static union packet packet;
	static const struct slot *owner;
	bool kept = slot_needs_grid(slot) && owner == slot;

	owner = slot;
	if (!kept && !read_packet(slot, address, &packet))
		return;
	require(packet.header.type < sizeof(formats) / sizeof(formats[0]));
	command = formats[packet.header.type].command;
	if (command && slot->record.early_count) {
		slot->record.packet_offset += packet.header.bytes;
		slot->unweighed = &packet.launch.launch;
		overlap_adopt(slot);
		return;
	}
	slot->grid_state = command ? GRID_READY : GRID_NONE;
	if (command) {
		slot->record.preempt_flags = packet.header.flags;
		if (!kept)
			slot->asked_low =
				slot->switch_state == SWITCH_MEASURING ?
					(uint32_t)slot->measured.request_ns :
					engine.time_low;
		slot_set_mode(slot, formats[packet.header.type].mode);
	} else if (packet.header.type >= TYCHO_PACKET_COPY) {
		run_copy_or_wait(slot, &packet);
		return;
	}
	if (must_wait(slot, may_start_grid))
		return;

	slot->record.packet_offset += packet.header.bytes;
	if (command)
		run_grid(slot, &packet, command, address);
	else if (packet.header.type == TYCHO_PACKET_REPEAT)
		run_repeat(slot, &packet.repeat, address);
	else if (packet.header.type == TYCHO_PACKET_WRITE)
		run_write(slot, &packet.write);
	else if (packet.header.type == TYCHO_PACKET_TIMESTAMP)
		write_value(slot, packet.timestamp.address, device_time_ns());
}

static void read_job(struct slot *slot)
{
	uint32_t entry = slot->record.jobs_done &
			 (slot->queue.ring_entries - 1);

	slot->has_job = slot_command(
		slot, TYCHO_ENGINE_READ_PRIVILEGED,
		slot->queue.ring_address + (uint64_t)entry * sizeof(slot->job),
		&slot->job, sizeof(slot->job));
}

static void finish_job(struct slot *slot)
{
	slot->has_job = false;
	slot->record.packet_offset = 0;
	usage_publish_slot(slot->index);
	slots_flush_timings();
	fence();
	control.slots[slot->index].jobs_done = ++slot->record.jobs_done;
	request_interrupt();
}

static void continue_table(struct slot *slot, bool may_start_grid)
{
	slot->grid_state = GRID_READY;
	if (!must_wait(slot, may_start_grid))
		table_start_first(slot);
}

static void take_step(struct slot *slot, bool may_start_grid)
{
	if (slot->record.has_grid)
		grid_start(slot,
			   slot->record.mode == TYCHO_MODE_GRAPHICS ?
				   TYCHO_ENGINE_RESTORE_DRAW :
				   TYCHO_ENGINE_RESTORE,
			   NULL, 0);
	else if (!slot->has_job)
		read_job(slot);
	else if (table_is_active(slot))
		continue_table(slot, may_start_grid);
	else if (slot->record.packet_offset >= slot->job.bytes)
		finish_job(slot);
	else
		run_packet(slot, may_start_grid);
}

/*
 * Runs the packets up to the launch of the oldest early grid. That fails only if
 * the program has rewritten them since the grid was started.
 */
static enum progress reach_early_grid(struct slot *slot)
{
	for (int step = 0; step < 2 * TYCHO_MAX_AHEAD_STEPS + 2; step++) {
		if (slot_on_chip(slot) || slot->record.has_grid)
			return PROGRESS_PAUSED;
		if (slot->wait || !slot_has_work(slot))
			break;
		take_step(slot, false);
	}
	if (slot->state != TYCHO_SLOT_FAULTED)
		fail(slot, TYCHO_FAULT_PACKET, TYCHO_ACCESS_READ,
		     slot->job.address);
	return PROGRESS_DONE;
}

enum progress packets_run(struct slot *slot, bool may_start_grid)
{
	if (slot->record.early_count && !slot_on_chip(slot) &&
	    !slot->record.has_grid)
		return reach_early_grid(slot);
	for (int step = 0; step < STEPS_PER_PASS; step++) {
		if (slot_on_chip(slot) || slot->wait || !slot_has_work(slot))
			return PROGRESS_DONE;
		if (must_wait(slot, may_start_grid))
			return PROGRESS_NEEDS_GRID;
		take_step(slot, may_start_grid);
	}
	return PROGRESS_PAUSED;
}
