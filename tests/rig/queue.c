// SPDX-License-Identifier: MIT
#include <errno.h>
#include <string.h>
#include <sys/param.h>

#include "rig_driver.h"

#define TIMEOUT_NS 1000000000
#define PRIVILEGED (RIG_READ_WRITE | TYCHO_PTE_PRIVILEGED)

struct stored_draw {
	struct tycho_draw draw;
	char params[TYCHO_DRAW_STAGES][TYCHO_MAX_PARAM_BYTES];
};

void rig_queue_init(struct rig *rig, struct rig_queue *queue,
		    struct rig_space *space)
{
	*queue = (struct rig_queue){ space };
	queue->ring = rig_map(
		rig, space, RIG_RING_ENTRIES * sizeof(struct tycho_ring_entry),
		PRIVILEGED);
	queue->context = rig_map(
		rig, space, rig->control->identity.context_bytes, PRIVILEGED);
	queue->packets = rig_map(rig, space,
				 (size_t)RIG_RING_ENTRIES * RIG_JOB_BYTES,
				 TYCHO_PTE_READ);
	queue->params =
		rig_map(rig, space, TYCHO_MAX_PARAM_BYTES, TYCHO_PTE_READ);
}

void rig_bind(struct rig *rig, struct rig_queue *queue, uint32_t slot)
{
	struct tycho_command command = {
		TYCHO_COMMAND_BIND,
		slot,
		.bind = { queue->space->root, queue->ring.address,
			  queue->context.address, RIG_RING_ENTRIES,
			  queue->flags, .copy_group = queue->copy_group,
			  queue->sms },
	};

	queue->slot = slot;
	rig->control->jobs_posted[slot] = queue->jobs_posted;
	rig->control->faults_served[slot] = 0;
	rig_command(rig, &command);
}

void rig_set_sms(struct rig *rig, struct rig_queue *queue, uint32_t sms)
{
	rig_slot_command(rig, TYCHO_COMMAND_UNBIND, queue->slot);
	queue->sms.words[0] = sms;
	rig_bind(rig, queue, queue->slot);
}

void rig_post(struct rig *rig, struct rig_queue *queue, uint64_t address,
	      uint32_t bytes)
{
	struct tycho_ring_entry *ring = queue->ring.cpu;

	ring[queue->jobs_posted++ % RIG_RING_ENTRIES] =
		(struct tycho_ring_entry){ address, bytes };
	rig->control->jobs_posted[queue->slot] = queue->jobs_posted;
	emulator_ring_doorbell(rig->emulator);
}

void rig_submit(struct rig *rig, struct rig_queue *queue, const void *packets,
		uint32_t bytes)
{
	size_t offset =
		(size_t)(queue->jobs_posted % RIG_RING_ENTRIES) * RIG_JOB_BYTES;

	if (bytes > RIG_JOB_BYTES)
		rig_fail("a job of %u bytes", bytes);
	memcpy((char *)queue->packets.cpu + offset, packets, bytes);
	rig_post(rig, queue, queue->packets.address + offset, bytes);
}

static size_t local_bytes_of(const struct tycho_launch *launch,
			     uint32_t threads)
{
	return (size_t)launch->local_blocks * launch->local_bytes *
	       tycho_round_up(threads, TYCHO_WARP_LANES);
}

static void grow_local(struct rig *rig, struct rig_queue *queue, size_t bytes)
{
	if (bytes > queue->local_bytes) {
		queue->local =
			rig_map(rig, queue->space, bytes, RIG_READ_WRITE);
		queue->local_bytes = bytes;
	}
}

void rig_submit_launch(struct rig *rig, struct rig_queue *queue,
		       const struct tycho_launch *launch, const void *params)
{
	struct tycho_packet_launch packet = {
		{ TYCHO_PACKET_LAUNCH, sizeof(packet), queue->preempt_flags },
		*launch
	};
	uint32_t threads =
		launch->block[0] * launch->block[1] * launch->block[2];

	grow_local(rig, queue, local_bytes_of(launch, threads));
	if (params)
		memcpy(queue->params.cpu, params, launch->param_bytes);
	packet.launch.param_address = queue->params.address;
	packet.launch.local_address = queue->local.address;
	rig_submit(rig, queue, &packet, sizeof(packet));
}

void rig_submit_draw(struct rig *rig, struct rig_queue *queue,
		     const struct tycho_draw *draw,
		     char params[TYCHO_DRAW_STAGES][TYCHO_MAX_PARAM_BYTES])
{
	struct tycho_packet_draw packet = {
		.header = { TYCHO_PACKET_DRAW, sizeof(packet),
			    queue->preempt_flags },
	};
	size_t entry = queue->jobs_posted % RIG_RING_ENTRIES, local_bytes = 0;
	struct stored_draw *stored;

	if (!queue->draws.cpu)
		queue->draws = rig_map(rig, queue->space,
				       RIG_RING_ENTRIES * sizeof(*stored),
				       TYCHO_PTE_READ);
	stored = (struct stored_draw *)queue->draws.cpu + entry;
	packet.address = queue->draws.address + entry * sizeof(*stored);
	stored->draw = *draw;
	for (int i = 0; i < TYCHO_DRAW_STAGES; i++)
		local_bytes += local_bytes_of(&draw->shaders[i], 1);
	grow_local(rig, queue, local_bytes);
	for (int i = 0; i < TYCHO_DRAW_STAGES; i++) {
		struct tycho_launch *shader = &stored->draw.shaders[i];

		if (params)
			memcpy(stored->params[i], params[i],
			       MIN(shader->param_bytes, TYCHO_MAX_PARAM_BYTES));
		shader->param_address =
			packet.address + (stored->params[i] - (char *)stored);
		shader->local_address += queue->local.address;
	}
	rig_submit(rig, queue, &packet, sizeof(packet));
}

bool rig_finished(const struct rig *rig, const struct rig_queue *queue)
{
	const struct tycho_slot_status *status =
		&rig->control->slots[queue->slot];

	return status->jobs_done == queue->jobs_posted ||
	       status->state == TYCHO_SLOT_FAULTED;
}

void rig_renew_queue(struct rig *rig, struct rig_queue *queue)
{
	rig_slot_command(rig, TYCHO_COMMAND_KILL, queue->slot);
	memset(queue->context.cpu, 0, sizeof(struct tycho_queue_record));
	queue->jobs_posted = 0;
	rig_bind(rig, queue, queue->slot);
	if (queue == &rig->queue)
		rig_run_list(rig, 1, (uint8_t[]){ queue->slot });
}

int rig_wait(struct rig *rig, struct rig_queue *queue,
	     struct tycho_fault *fault)
{
	const struct tycho_slot_status *status =
		&rig->control->slots[queue->slot];
	uint64_t deadline = emulator_time_ns(rig->emulator) + TIMEOUT_NS;
	int err = -ETIMEDOUT;

	while (!rig_finished(rig, queue) && !emulator_idle_ns(rig->emulator) &&
	       emulator_time_ns(rig->emulator) < deadline)
		emulator_advance(rig->emulator, deadline);

	if (status->state == TYCHO_SLOT_FAULTED) {
		err = -EFAULT;
		if (fault)
			*fault = status->fault;
	} else if (rig_finished(rig, queue)) {
		return 0;
	}
	rig_renew_queue(rig, queue);
	return err;
}
