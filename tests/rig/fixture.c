// SPDX-License-Identifier: MIT
#include "fixture.h"

struct rig_options fixture_options;

static void set_up(void **state, const struct rig_options *options)
{
	struct fixture *fixture = calloc(1, sizeof(*fixture));

	if (!fixture)
		rig_fail("out of memory");
	fixture->rig = rig_create(options);
	code_init(&fixture->code, fixture->rig, &fixture->rig->space);
	fixture->data = rig_alloc(fixture->rig, FIXTURE_DATA_BYTES);
	fixture->words = fixture->data.cpu;
	fixture->code.params[0] = fixture->data.address;
	*state = fixture;
}

int fixture_set_up(void **state)
{
	set_up(state, &fixture_options);
	return 0;
}

int fixture_tear_down(void **state)
{
	struct fixture *fixture = *state;

	rig_destroy(fixture->rig);
	free(fixture);
	return 0;
}

struct fixture *fixture_change_chip(void **state, const char *override)
{
	const char *overrides[2] = { override };
	struct rig_options options = fixture_options;

	options.chip_overrides = overrides;
	fixture_tear_down(state);
	set_up(state, &options);
	return *state;
}

/* SplitMix64. */
uint64_t fixture_random(struct fixture *fixture)
{
	uint64_t value = fixture->seed += 0x9e3779b97f4a7c15;

	value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
	value = (value ^ value >> 27) * 0x94d049bb133111eb;
	return value ^ value >> 31;
}

void fixture_run(struct fixture *fixture)
{
	struct tycho_fault fault = {};
	int err;

	EMIT(&fixture->code, EXIT);
	err = code_run(&fixture->code, &fault);
	if (err)
		fail_msg("%s: fault %u at %#llx, by instruction %#llx",
			 strerror(-err), fault.kind, fault.address,
			 fault.instruction_address -
				 fixture->code.memory.address);
}

struct tycho_fault fixture_run_to_fault(struct fixture *fixture,
					enum tycho_fault_kind kind)
{
	struct tycho_fault fault = {};

	EMIT(&fixture->code, EXIT);
	assert_int_equal(code_run(&fixture->code, &fault), -EFAULT);
	assert_int_equal(fault.kind, kind);
	code_begin(&fixture->code);
	return fault;
}

bool fixture_choose_path(int argc, char **argv)
{
	const char *wanted = argc > 1 ? argv[1] : "portable";
	struct rig *rig;
	bool available;

	if (!strcmp(wanted, "portable"))
		fixture_options.widest_path = EMULATOR_PORTABLE;
	else if (!strcmp(wanted, "avx2"))
		fixture_options.widest_path = EMULATOR_AVX2;
	else if (!strcmp(wanted, "eager-avx512"))
		fixture_options.widest_path = EMULATOR_EAGER;
	else if (!strcmp(wanted, "eager-avx2"))
		fixture_options.widest_path = EMULATOR_EAGER_AVX2;
	rig = rig_create(&fixture_options);
	available = !strcmp(emulator_path(rig->emulator), wanted);
	rig_destroy(rig);
	if (!available)
		printf("1..1\nok 1 - %s # SKIP this host has no such path\n",
		       wanted);
	return available;
}
