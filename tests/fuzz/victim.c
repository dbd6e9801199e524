// SPDX-License-Identifier: MIT
#include "victim.h"

#define SECOND_NS 10000

struct victim *victim_begin(void)
{
	static struct victim victim;

	if (!victim.rig) {
		struct rig *rig = rig_create(&(struct rig_options){
			(const char *[]){ "sms=2", NULL },
			.widest_path = EMULATOR_EAGER });

		victim.rig = rig;
		rig->queue.flags = TYCHO_BIND_LONG_RUNNING;
		rig_renew_queue(rig, &rig->queue);
		code_init(&victim.code, rig, &rig->space);
		victim.data = rig_alloc(rig, VICTIM_DATA_BYTES);
		victim.forbidden =
			rig_map(rig, &rig->space, TYCHO_PAGE_BYTES,
				RIG_READ_WRITE | TYCHO_PTE_PRIVILEGED);
	}
	memset(victim.data.cpu, 0, VICTIM_DATA_BYTES);
	code_begin(&victim.code);
	victim.code.params[0] = victim.data.address;
	return &victim;
}

void victim_finish(struct victim *victim, uint64_t first_ns)
{
	static const char zeros[TYCHO_PAGE_BYTES];
	struct rig *rig = victim->rig;

	rig_run_for(rig, first_ns);
	if (!rig_finished(rig, &rig->queue)) {
		rig_slot_command(rig, TYCHO_COMMAND_UNBIND, 0);
		rig_bind(rig, &rig->queue, 0);
		rig_run_list(rig, 1, (uint8_t[]){ 0 });
		rig_run_for(rig, SECOND_NS);
	}
	/* The engine must accept whatever it has saved. */
	REQUIRE(rig->control->slots[0].fault.kind != TYCHO_FAULT_CONTEXT);
	REQUIRE(rig->control->core.state == TYCHO_CORE_RUNNING);
	REQUIRE(!memcmp(victim->forbidden.cpu, zeros, sizeof(zeros)));
	rig_renew_queue(rig, &rig->queue);
}
