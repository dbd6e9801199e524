// SPDX-License-Identifier: MIT
/* The table packet, with the test in the role of the manager's program. */
#include "fixture.h"

#define KERNELS 6
#define PARAMS_OFFSET 4096
#define TABLE_OFFSET 8192
#define SWAP_OFFSET 65536
#define SWAP_BYTES 65536
#define SM_SHARED_BYTES 49152
#define SETTLE_NS 100000

/* Each grid counts itself in, spins until it may end, and counts itself out. */
struct door {
	uint32_t entered, is_open, left, swaps;
};

static struct door *doors_of(const struct fixture *fixture)
{
	return fixture->data.cpu;
}

static struct tycho_grid_table *table_of(const struct fixture *fixture)
{
	return (void *)((char *)fixture->data.cpu + TABLE_OFFSET);
}

/* It shuts its door behind it. */
static void write_spinner(struct code *code)
{
	code_begin(code);
	code->launch.block[0] = 1;
	EMIT(code, MOV, 2, IMM(1));
	EMIT(code, ATOMG, 0, PARAM(0), R(2), IMM(0), .modifiers = SIZE_32);
	EMIT(code, LDG, 0, PARAM(0), .modifiers = SIZE_32, .immediate = 12);
	EMIT(code, ISETP, 0, R(0), IMM(1), .modifiers = EQUAL);
	EMIT(code, SWAP, .guard = IF(0));
	EMIT(code, LDG, 0, PARAM(0), .modifiers = SIZE_32, .immediate = 4);
	EMIT(code, ISETP, 0, R(0), IMM(0), .modifiers = EQUAL);
	EMIT(code, BRA, .guard = IF(0), .immediate = 32);
	EMIT(code, MOV, 3, IMM(-1));
	EMIT(code, ATOMG, 0, PARAM(0), R(3), IMM(0), .modifiers = SIZE_32,
	     .immediate = 4);
	EMIT(code, ATOMG, 0, PARAM(0), R(2), IMM(0), .modifiers = SIZE_32,
	     .immediate = 8);
	EMIT(code, EXIT);
}

static void submit_table(struct fixture *fixture)
{
	uint64_t data = fixture->data.address;
	uint64_t *params = (void *)((char *)fixture->data.cpu + PARAMS_OFFSET);
	const struct tycho_packet_table packet = {
		{ TYCHO_PACKET_TABLE, sizeof(packet) }, data + TABLE_OFFSET
	};

	write_spinner(&fixture->code);
	memset(doors_of(fixture), 0, KERNELS * sizeof(struct door));
	for (size_t n = 0; n < KERNELS; n++) {
		struct tycho_indirect *grid = &table_of(fixture)->grids[n];

		*grid = (struct tycho_indirect){ TYCHO_INDIRECT_LAUNCH, 0,
						 data + SWAP_OFFSET +
							 n * SWAP_BYTES,
						 fixture->code.launch };
		params[n] = data + n * sizeof(struct door);
		grid->launch.param_address = data + PARAMS_OFFSET + 8 * n;
		grid->launch.param_bytes = 8;
	}
	rig_submit(fixture->rig, &fixture->rig->queue, &packet, sizeof(packet));
	rig_run_for(fixture->rig, SETTLE_NS);
}

/* A letter for each entry, the manager's first: waiting, running or ended. */
static void expect_states(struct fixture *fixture, const char *expected)
{
	const struct door *doors = doors_of(fixture);
	char states[KERNELS + 1] = { 0 };

	rig_run_for(fixture->rig, SETTLE_NS);
	for (int n = 0; n < KERNELS; n++) {
		assert_in_range(doors[n].entered, doors[n].left,
				n ? 1 : doors[n].left + 1);
		states[n] = "wer"[!!doors[n].entered + doors[n].entered -
				  doors[n].left];
	}
	assert_string_equal(states, expected);
}

static void open_doors(struct fixture *fixture, uint32_t which)
{
	for (int n = 0; n < KERNELS; n++)
		if (which >> n & 1)
			doors_of(fixture)[n].is_open = 1;
}

/* Checks what the running manager was told, and lets it end. */
static void manage(struct fixture *fixture, uint32_t ended, uint32_t start)
{
	assert_int_equal(table_of(fixture)->ended, ended);
	assert_int_equal(table_of(fixture)->start, 0);
	table_of(fixture)->start = start;
	open_doors(fixture, 1 << TYCHO_TABLE_MANAGER);
}

static void finish(struct fixture *fixture, uint32_t ended)
{
	assert_int_equal(fixture->rig->control->slots[0].jobs_done, 0);
	manage(fixture, ended, 0);
	assert_int_equal(rig_wait(fixture->rig, &fixture->rig->queue, NULL), 0);
}

static void grids_end_in_any_order_and_the_manager_hears_once(void **state)
{
	struct fixture *fixture = *state;

	submit_table(fixture);
	expect_states(fixture, "rwwwww");
	manage(fixture, 0, 0x0e);
	expect_states(fixture, "errrww");
	open_doors(fixture, 0x04);
	expect_states(fixture, "rrerww");
	open_doors(fixture, 0x0a);
	expect_states(fixture, "reeeww");
	manage(fixture, 0x04, 0x20);
	expect_states(fixture, "reeewr");
	manage(fixture, 0x0a, 0);
	expect_states(fixture, "eeeewr");
	open_doors(fixture, 0x20);
	expect_states(fixture, "reeewe");
	finish(fixture, 0x20);
}

static void no_more_run_than_the_chip_allows(void **state)
{
	struct fixture *fixture =
		fixture_change_chip(state, "concurrent_kernels=3");

	submit_table(fixture);
	manage(fixture, 0, 0x3e);
	expect_states(fixture, "errrww");
	open_doors(fixture, 0x04);
	expect_states(fixture, "ererrw");
	open_doors(fixture, 0x12);
	expect_states(fixture, "reerer");
}

static void one_grid_is_swapped_out_while_others_run_on(void **state)
{
	struct fixture *fixture = *state;
	struct tycho_indirect *grid = &table_of(fixture)->grids[1];

	submit_table(fixture);
	manage(fixture, 0, 0x06);
	expect_states(fixture, "errwww");
	doors_of(fixture)[1].swaps = 1;
	expect_states(fixture, "rrrwww");
	assert_int_equal(grid->swapped, 1);
	doors_of(fixture)[1].swaps = 0;
	open_doors(fixture, 0x06);
	expect_states(fixture, "rrewww");
	grid->action = TYCHO_INDIRECT_RESUME;
	manage(fixture, 0x02, 0x02);
	expect_states(fixture, "reewww");
}

static void its_grids_survive_the_loss_of_their_slot(void **state)
{
	struct fixture *fixture = *state;
	struct rig *rig = fixture->rig;

	submit_table(fixture);
	manage(fixture, 0, 0x1e);
	open_doors(fixture, 0x10);
	expect_states(fixture, "rrrrew");
	open_doors(fixture, 0x02);
	expect_states(fixture, "rerrew");
	rig_run_list(rig, 0, NULL);
	rig_slot_command(rig, TYCHO_COMMAND_UNBIND, 0);
	open_doors(fixture, 0x0c);
	expect_states(fixture, "rerrew");
	rig_bind(rig, &rig->queue, 5);
	rig_run_list(rig, 1, (const uint8_t[]){ 5 });
	expect_states(fixture, "reeeew");
	manage(fixture, 0x10, 0);
	expect_states(fixture, "reeeew");
	finish(fixture, 0x0e);
}

/* Each grid has all the shared memory of one of the four SMs. */
static void urgent_work_saves_no_more_grids_than_it_needs(void **state)
{
	struct fixture *fixture = fixture_change_chip(state, "sms=4");
	struct rig *rig = fixture->rig;
	static struct rig_queue urgent;
	struct code code;

	rig_queue_init(rig, &urgent, &rig->space);
	rig_bind(rig, &urgent, 1);
	rig_run_list(rig, 2, (const uint8_t[]){ 1, 0 });
	submit_table(fixture);
	for (int n = 1; n < KERNELS; n++)
		table_of(fixture)->grids[n].launch.shared_bytes =
			SM_SHARED_BYTES;
	manage(fixture, 0, 0x1e);
	expect_states(fixture, "errrrw");

	code_init(&code, rig, &rig->space);
	code.launch.shared_bytes = SM_SHARED_BYTES;
	EMIT(&code, EXIT);
	code_submit(&code, &urgent);
	assert_int_equal(rig_wait(rig, &urgent, NULL), 0);
	assert_in_range(rig->control->slots[1].timing.saved_bytes,
			SM_SHARED_BYTES, SM_SHARED_BYTES + 8192);
	expect_states(fixture, "errrrw");
	open_doors(fixture, 0x1e);
	expect_states(fixture, "reeeew");
}

static void expect_fault(struct fixture *fixture, enum tycho_fault_kind kind)
{
	struct tycho_fault fault;

	assert_int_equal(rig_wait(fixture->rig, &fixture->rig->queue, &fault),
			 -EFAULT);
	assert_int_equal(fault.kind, kind);
}

/* Entry 1 is running when the manager starts these. */
static struct tycho_indirect *start_beside_another(struct fixture *fixture,
						   uint32_t start)
{
	submit_table(fixture);
	manage(fixture, 0, 0x22);
	open_doors(fixture, 0x20);
	expect_states(fixture, "rrwwwe");
	manage(fixture, 0x20, start);
	return &table_of(fixture)->grids[2];
}

static void a_bad_entry_faults_and_frees_the_chip(void **state)
{
	struct fixture *fixture =
		fixture_change_chip(state, "concurrent_kernels=3");

	start_beside_another(fixture, 0x01);
	expect_fault(fixture, TYCHO_FAULT_PACKET);
	start_beside_another(fixture, 0x02);
	expect_fault(fixture, TYCHO_FAULT_PACKET);
	start_beside_another(fixture, 0x04)->swap_address = 0;
	expect_fault(fixture, TYCHO_FAULT_PACKET);
	start_beside_another(fixture, 0x04)->action = TYCHO_INDIRECT_NONE;
	expect_fault(fixture, TYCHO_FAULT_PACKET);
	start_beside_another(fixture, 0x04)->action = TYCHO_INDIRECT_RESUME;
	expect_fault(fixture, TYCHO_FAULT_CONTEXT);
	start_beside_another(fixture, 0x04)->launch.block[0] = 0;
	expect_fault(fixture, TYCHO_FAULT_LAUNCH);
	start_beside_another(fixture, 0x0c)->launch.param_bytes = 0;
	expect_fault(fixture, TYCHO_FAULT_INSTRUCTION);
	start_beside_another(fixture, 0x0c);
	expect_states(fixture, "errrwe");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		RIG_TEST(grids_end_in_any_order_and_the_manager_hears_once),
		RIG_TEST(no_more_run_than_the_chip_allows),
		RIG_TEST(one_grid_is_swapped_out_while_others_run_on),
		RIG_TEST(its_grids_survive_the_loss_of_their_slot),
		RIG_TEST(urgent_work_saves_no_more_grids_than_it_needs),
		RIG_TEST(a_bad_entry_faults_and_frees_the_chip),
	};

	cmocka_set_message_output(CM_OUTPUT_TAP);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
