// SPDX-License-Identifier: MIT
/* The checker survives any kernel, whatever it is told, and gives back its memory. */
#include "emulator/core/device.h"
#include "gpu_check.h"
#include "victim.h"

#define PROCESS 1

static void hear_anything(struct checker *checker, const struct victim *victim,
			  struct input *input)
{
	const uint64_t bases[] = { 0, victim->data.address,
				   victim->code.memory.address };
	struct check_message message = { .process = PROCESS };

	message.event = take(input, 1) % (CHECK_INSTRUCTIONS + 1);
	message.id = take(input, 1);
	message.flags = take(input, 1);
	message.address = bases[take(input, 1) % 3];
	message.address += take(input, 1);
	message.bytes = take(input, 2);
	checker_hear(checker, &message);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
	static struct check_finding findings[CHECK_FINDINGS_AT_ONCE];
	static uint64_t *mark;
	struct victim *victim = victim_begin();
	struct rig *rig = victim->rig;
	struct checker *checker = &rig->emulator->engine.checker;
	struct input input = { data, bytes };

	if (!mark)
		mark = page_table_map(&rig->pool, rig->space.root,
				      GPU_CHECK_ADDRESS, sizeof(*mark),
				      RIG_READ_WRITE);
	*mark = PROCESS;
	REQUIRE(checker_hear(
		checker, &(struct check_message){ CHECK_BEGIN, PROCESS,
						  .flags = ~take(&input, 1) }));
	REQUIRE(checker_hear(
		checker, &(struct check_message){ CHECK_ALLOCATE, PROCESS, 1, 0,
						  victim->data.address,
						  VICTIM_DATA_BYTES }));
	for (int count = take(&input, 1) % 8; count; count--)
		hear_anything(checker, victim, &input);
	victim_run_any_kernel(victim, &input);
	checker_hear(checker,
		     &(struct check_message){ CHECK_END, PROCESS, .flags = 1 });
	while (checker_take_findings(checker, PROCESS, findings))
		;
	REQUIRE(LIST_EMPTY(&checker->processes));
	REQUIRE(!checker->shadow_bytes && !checker->site_count);
	return 0;
}
