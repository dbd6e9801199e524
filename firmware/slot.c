// SPDX-License-Identifier: MIT
#include "slot.h"

#include "copy.h"
#include "grid.h"
#include "recovery.h"
#include "sms.h"
#include "usage.h"

struct slot slots[TYCHO_SLOTS];
/* A bit for each whose timing the driver has yet to be given. */
static uint32_t unpublished;

static volatile struct tycho_slot_status *status_of(const struct slot *slot)
{
	return &control.slots[slot->index];
}

static uint32_t weight_in(const struct slot *slot, enum tycho_slot_state state)
{
	if (state == TYCHO_SLOT_RUNNING)
		return slot_on_chip(slot) ? slot->record.weight : 1;
	/* A grid that has room counts from before its first instruction. */
	if (state == TYCHO_SLOT_WAITING && slot_on_chip(slot) &&
	    !grid_lacks_room(slot))
		return slot->record.weight;
	return 0;
}

void slot_set_state(struct slot *slot, enum tycho_slot_state state)
{
	uint32_t weight = weight_in(slot, state);

	usage_set(slot->index,
		  weight < slot->max_weight ? weight : slot->max_weight);
	slot->state = state;
	status_of(slot)->state = state;
}

void slot_set_draining(struct slot *slot)
{
	usage_set(slot->index, slot->max_weight);
	slot->state = TYCHO_SLOT_WAITING;
	status_of(slot)->state = TYCHO_SLOT_WAITING;
}

/* A loop of packets must not keep the host's processor in its handler. */
void slot_interrupt_from_packet(struct slot *slot)
{
	if (slot->packet_interrupts == TYCHO_MAX_PACKET_INTERRUPTS)
		return;
	slot->packet_interrupts++;
	request_interrupt();
}

void slot_set_mode(struct slot *slot, enum tycho_mode mode)
{
	if (slot->record.mode == mode)
		return;
	slot->record.mode = mode;
	status_of(slot)->mode = mode;
	slot_interrupt_from_packet(slot);
}

void slot_publish_timing(const struct slot *slot)
{
	unpublished |= BIT(slot->index);
}

static void write_timing(const struct slot *slot)
{
	volatile struct tycho_slot_costs *costs = &control.costs[slot->index];
	volatile struct tycho_slot_status *status = status_of(slot);

	status->timing_sequence++;
	fence();
	status->timing = slot->record.timing;
	costs->last = slot->costs;
	engine.space = slot->index;
	costs->lost_ns = engine.lost_ns;
	costs->discarded_ns = engine.discarded_ns;
	fence();
	status->timing_sequence++;
}

void slots_flush_timings(void)
{
	for (const struct slot *slot = slots; unpublished;
	     slot++, unpublished >>= 1)
		if (unpublished & 1)
			write_timing(slot);
}

void slot_fail(struct slot *slot, const struct tycho_fault *fault)
{
	status_of(slot)->fault = *fault;
	grid_drop(slot);
	slot->wait = WAIT_NONE;
	fence();
	slot_set_state(slot, TYCHO_SLOT_FAULTED);
	request_interrupt();
}

bool slot_command(struct slot *slot, enum tycho_engine_command command,
		  uint64_t address, void *buffer, uint32_t bytes)
{
	if (space_command(command, slot->index, address, buffer, bytes))
		return true;
	slot_fail(slot, &engine_fault);
	return false;
}

bool slot_has_work(const struct slot *slot)
{
	return slot->state != TYCHO_SLOT_FREE &&
	       slot->state != TYCHO_SLOT_FAULTED &&
	       control.jobs_posted[slot->index] != slot->record.jobs_done;
}

static bool copy_record(struct slot *slot, enum tycho_engine_command command)
{
	return slot_command(slot, command,
			    slot->queue.context_address + TYCHO_CONTEXT_QUEUE,
			    &slot->record, sizeof(slot->record));
}

static void restart(struct tycho_queue_record *record, uint32_t first_job)
{
	*record = (struct tycho_queue_record){ .jobs_done = first_job,
					       .mode = record->mode,
					       .timing = record->timing };
}

static uint32_t packet_types(uint32_t flags)
{
	uint32_t types = BIT(TYCHO_PACKET_NOP) | BIT(TYCHO_PACKET_WRITE) |
			 BIT(TYCHO_PACKET_TIMESTAMP) |
			 BIT(TYCHO_PACKET_REPEAT) | BIT(TYCHO_PACKET_COPY);

	if (!(flags & TYCHO_BIND_COPIES_ONLY))
		types |= BIT(TYCHO_PACKET_LAUNCH) | BIT(TYCHO_PACKET_INDIRECT) |
			 BIT(TYCHO_PACKET_TABLE) | BIT(TYCHO_PACKET_DRAW) |
			 BIT(TYCHO_PACKET_CLEAR) | BIT(TYCHO_PACKET_DISPATCH);
	if (flags & TYCHO_BIND_LONG_RUNNING)
		types |= BIT(TYCHO_PACKET_WAIT);
	return types;
}

static void count_sms(struct slot *slot)
{
	uint32_t all = control.identity.limits.sms, count = 0;

	for (int i = 0; i < SM_MASK_WORDS; i++)
		for (uint32_t left = slot->queue.sms.words[i]; left;
		     left &= left - 1)
			count++;
	slot->is_masked = count && count < all;
	slot->max_weight = TYCHO_MAX_WEIGHT;
	if (slot->is_masked)
		slot->max_weight = (count * TYCHO_MAX_WEIGHT + all - 1) / all;
}

void slot_bind(uint32_t index, const struct tycho_bind *queue)
{
	struct slot *slot = &slots[index];
	volatile struct tycho_slot_status *status = &control.slots[index];

	require(slot->state == TYCHO_SLOT_FREE);
	require(queue->ring_entries &&
		!(queue->ring_entries & (queue->ring_entries - 1)));
	*slot = (struct slot){ .index = index, .queue = *queue };
	slot->packet_types = packet_types(queue->flags);
	count_sms(slot);
	status->page_faults = 0;
	status->fault = (struct tycho_fault){};
	usage_reset(index);
	slot_set_state(slot, TYCHO_SLOT_IDLE);

	space_command(TYCHO_ENGINE_ATTACH, index, queue->page_table,
		      &slot->queue.sms, 0);
	copy_record(slot, TYCHO_ENGINE_READ_PRIVILEGED);
	if (queue->flags & TYCHO_BIND_RESTART)
		restart(&slot->record, queue->first_job);
	slot_publish_timing(slot);
	slot->grid_state = slot->record.has_grid ? GRID_READY : GRID_NONE;
	slot->record.mode %= TYCHO_MODES;
	status->mode = slot->record.mode;
	status->jobs_done = slot->record.jobs_done;
	status->notifications = slot->record.notifications;
	recovery_set(slot, queue->flags & TYCHO_BIND_RESTART ?
				   TYCHO_RESUME_NEXT_JOB :
				   TYCHO_RESUME_SAVE_AREA);
	if (slot_has_work(slot))
		slot_set_state(slot, TYCHO_SLOT_WAITING);
}

void slot_unbind(struct slot *slot, bool save)
{
	require(slot->state != TYCHO_SLOT_FREE);
	if (slot->wait == WAIT_COPY)
		copy_stop(slot);
	if (save && slot_on_chip(slot))
		grid_save(slot, NULL);
	if (save && slot->state != TYCHO_SLOT_FAULTED)
		copy_record(slot, TYCHO_ENGINE_WRITE_PRIVILEGED);
	grid_drop(slot);
	slot->wait = WAIT_NONE;
	space_command(TYCHO_ENGINE_DETACH, slot->index, 0, NULL, 0);
	slot_set_state(slot, TYCHO_SLOT_FREE);
	slot_publish_timing(slot);
}
