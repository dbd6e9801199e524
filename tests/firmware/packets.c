// SPDX-License-Identifier: MIT
#include "fixture.h"

static struct tycho_packet_write write_packet(uint64_t address, uint64_t value)
{
	return (struct tycho_packet_write){
		{ TYCHO_PACKET_WRITE, sizeof(struct tycho_packet_write) },
		address,
		value,
	};
}

static int run_job(struct rig *rig, const void *packets, size_t bytes,
		   struct tycho_fault *fault)
{
	rig_submit(rig, &rig->queue, packets, bytes);
	return rig_wait(rig, &rig->queue, fault);
}

static void packets_run_in_order_and_a_notification_interrupts(void **state)
{
	struct fixture *fixture = *state;
	struct rig *rig = fixture->rig;
	uint64_t data = fixture->data.address, *values = fixture->data.cpu;
	struct {
		struct tycho_packet_timestamp before;
		struct tycho_packet_write first, second;
		struct tycho_packet_header nops[100];
		struct tycho_packet_timestamp after;
	} job = {
		{ { TYCHO_PACKET_TIMESTAMP, sizeof(job.before) }, data + 8 },
		write_packet(data, 1),
		write_packet(data, 0x1122334455667788),
		.after = { { TYCHO_PACKET_TIMESTAMP, sizeof(job.after) },
			   data + 16 },
	};
	uint64_t start_ns = emulator_time_ns(rig->emulator);
	unsigned int interrupts = rig->interrupts;

	job.second.header.flags = TYCHO_WRITE_NOTIFY;
	for (size_t i = 0; i < COUNT(job.nops); i++)
		job.nops[i] =
			(struct tycho_packet_header){ TYCHO_PACKET_NOP, 8 };
	assert_int_equal(run_job(rig, &job, sizeof(job), NULL), 0);
	rig_run_for(rig, 1000);
	assert_int_equal(values[0], 0x1122334455667788);
	assert_in_range(values[1], start_ns, values[2] - COUNT(job.nops));
	assert_in_range(values[2], values[1], emulator_time_ns(rig->emulator));
	assert_int_equal(rig->control->slots[0].notifications, 1);
	assert_int_equal(rig->interrupts, interrupts + 2);
}

/* Returns the interrupts, once there have been far more notifications. */
static unsigned int let_it_notify(struct rig *rig)
{
	const uint32_t *count = &rig->control->slots[0].notifications;
	unsigned int interrupts = rig->interrupts;

	for (uint32_t end = *count + 1000; *count < end;)
		rig_run_for(rig, 1000);
	return rig->interrupts - interrupts;
}

static void a_loop_of_notifications_is_no_storm_of_interrupts(void **state)
{
	const struct tycho_command heartbeat = { TYCHO_COMMAND_HEARTBEAT };
	struct fixture *fixture = *state;
	uint64_t data = fixture->data.address;
	struct {
		struct tycho_packet_write write;
		struct tycho_packet_repeat repeat;
	} job = {
		write_packet(data, 1),
		{ .header = { TYCHO_PACKET_REPEAT, sizeof(job.repeat) },
		  .address = data,
		  .back_bytes = sizeof(job.write) },
	};

	job.write.header.flags = TYCHO_WRITE_NOTIFY;
	rig_submit(fixture->rig, &fixture->rig->queue, &job, sizeof(job));
	assert_in_range(let_it_notify(fixture->rig), 1,
			TYCHO_MAX_PACKET_INTERRUPTS);
	assert_int_equal(let_it_notify(fixture->rig), 0);
	rig_command(fixture->rig, &heartbeat);
	assert_in_range(let_it_notify(fixture->rig), 1,
			TYCHO_MAX_PACKET_INTERRUPTS);
}

static void the_ring_and_the_job_count_wrap_around(void **state)
{
	struct fixture *fixture = *state;
	struct rig *rig = fixture->rig;
	struct tycho_queue_record *record = rig->queue.context.cpu;

	rig_slot_command(rig, TYCHO_COMMAND_UNBIND, 0);
	record->jobs_done = UINT32_MAX - 20;
	rig->queue.jobs_posted = record->jobs_done;
	rig_bind(rig, &rig->queue, 0);
	rig_run_list(rig, 1, (uint8_t[]){ 0 });
	for (uint64_t i = 0; i < 50; i++) {
		struct tycho_packet_write packet =
			write_packet(fixture->data.address + 8 * i, i + 1);

		rig_submit(rig, &rig->queue, &packet,
			   i % 5 ? sizeof(packet) : 0);
		if (i % 10 == 9)
			assert_int_equal(rig_wait(rig, &rig->queue, NULL), 0);
	}
	for (size_t i = 0; i < 50; i++)
		assert_int_equal(fixture->words[2 * i], i % 5 ? i + 1 : 0);
	assert_int_equal(rig->control->slots[0].jobs_done, 29);
}

static void a_malformed_packet_faults_at_its_address(void **state)
{
	static const struct tycho_packet_header headers[] = {
		{ 0, 8 },
		{ 999, 8 },
		{ TYCHO_PACKET_NOP, 0 },
		{ TYCHO_PACKET_NOP, 12 },
		{ TYCHO_PACKET_NOP, 8, 1 },
		{ TYCHO_PACKET_WRITE, 16 },
		{ TYCHO_PACKET_WRITE, 24, 2 },
		/* Past the job's end; and with a field that is not zero. */
		{ TYCHO_PACKET_LAUNCH, 88 },
		{ TYCHO_PACKET_NOP, 32 },
	};
	struct rig *rig = ((struct fixture *)*state)->rig;
	struct tycho_fault fault;

	for (size_t i = 0; i < COUNT(headers); i++) {
		struct tycho_packet_header job[6] = {
			{ TYCHO_PACKET_NOP, 16 }, {}, headers[i], [5] = { 1 }
		};

		assert_int_equal(run_job(rig, job, sizeof(job), &fault),
				 -EFAULT);
		assert_int_equal(fault.kind, TYCHO_FAULT_PACKET);
		assert_int_equal(fault.address,
				 rig->queue.packets.address + 16);
	}
}

static void packets_have_no_privilege(void **state)
{
	struct fixture *fixture = *state;
	struct rig *rig = fixture->rig;
	struct tycho_packet_write packet =
		write_packet(rig->queue.ring.address, 1);
	struct tycho_fault fault;

	assert_int_equal(run_job(rig, &packet, sizeof(packet), &fault),
			 -EFAULT);
	assert_int_equal(fault.kind, TYCHO_FAULT_PROTECTION);
	assert_int_equal(fault.access, TYCHO_ACCESS_WRITE);

	rig_post(rig, &rig->queue, rig->queue.context.address, 8);
	assert_int_equal(rig_wait(rig, &rig->queue, &fault), -EFAULT);
	assert_int_equal(fault.kind, TYCHO_FAULT_PROTECTION);
	assert_int_equal(fault.address, rig->queue.context.address);

	packet = write_packet(fixture->data.address + 4, 1);
	assert_int_equal(run_job(rig, &packet, sizeof(packet), &fault),
			 -EFAULT);
	assert_int_equal(fault.kind, TYCHO_FAULT_MISALIGNED);
}

static void a_launch_past_a_limit_is_refused_by_name(void **state)
{
#define FIELD(name) offsetof(struct tycho_launch, name)
	static const struct {
		size_t field;
		uint32_t value;
		enum tycho_launch_error error;
	} cases[] = {
		{ FIELD(grid[1]), 0, TYCHO_LAUNCH_GRID },
		{ FIELD(grid[2]), 1U << 31, TYCHO_LAUNCH_GRID },
		{ FIELD(block[2]), 65, TYCHO_LAUNCH_BLOCK },
		{ FIELD(block[1]), 2, TYCHO_LAUNCH_THREADS },
		{ FIELD(registers), 0, TYCHO_LAUNCH_REGISTERS },
		{ FIELD(registers), 256, TYCHO_LAUNCH_REGISTERS },
		{ FIELD(registers), 65, TYCHO_LAUNCH_REGISTER_FILE },
		{ FIELD(shared_bytes), 49153, TYCHO_LAUNCH_SHARED },
		{ FIELD(local_bytes), 16, TYCHO_LAUNCH_LOCAL },
		{ FIELD(param_bytes), 4097, TYCHO_LAUNCH_PARAMS },
		{ FIELD(entry), 16, TYCHO_LAUNCH_CODE },
		{ FIELD(code_bytes), 24, TYCHO_LAUNCH_CODE },
	};
	struct fixture *fixture = *state;
	struct rig *rig = fixture->rig;
	struct tycho_fault fault;

	fixture->code.launch.block[0] = 1024;
	fixture_run(fixture);
	for (size_t i = 0; i < COUNT(cases); i++) {
		struct tycho_launch launch = fixture->code.launch;

		memcpy((char *)&launch + cases[i].field, &cases[i].value, 4);
		rig_submit_launch(rig, &rig->queue, &launch, NULL);
		assert_int_equal(rig_wait(rig, &rig->queue, &fault), -EFAULT);
		assert_int_equal(fault.kind, TYCHO_FAULT_LAUNCH);
		assert_int_equal(fault.detail, cases[i].error);
	}
}

#define GRID_OFFSET 4096

/* An open launch sets the grid's x, and an early dispatch counts its blocks. */
static int dispatch(struct fixture *fixture, const uint32_t grid[3],
		    uint64_t grid_offset, struct tycho_fault *fault)
{
	uint64_t data = fixture->data.address;
	struct code *code = &fixture->code;
	struct {
		struct tycho_packet_launch first;
		struct tycho_packet_dispatch dispatch;
		struct tycho_packet_write last;
	} job = {
		{ { TYCHO_PACKET_LAUNCH, sizeof(job.first),
		    TYCHO_LAUNCH_OPEN } },
		{ { { TYCHO_PACKET_DISPATCH, sizeof(job.dispatch),
		      TYCHO_LAUNCH_EARLY } },
		  data + grid_offset },
		write_packet(data + 8, 1),
	};

	memset(fixture->words, 0, GRID_OFFSET + 4);
	memcpy(&fixture->words[GRID_OFFSET / 4 + 1], grid + 1, 8);
	memcpy(&fixture->words[4], &data, sizeof(data));
	code_begin(code);
	code->launch.block[0] = 1;
	code->launch.param_address = data + 16;
	EMIT(code, SLEEP, 0, IMM(20000));
	EMIT(code, MOV, 0, LONG(grid[0]));
	EMIT(code, STG, 0, PARAM(0), R(0), .modifiers = SIZE_32,
	     .immediate = GRID_OFFSET);
	EMIT(code, EXIT);
	job.first.launch = code->launch;
	code->launch.entry = code_here(code);
	EMIT(code, ATOMG, 0, PARAM(0), IMM(1), IMM(0),
	     .modifiers = SIZE_32 | TYCHO_ATOMIC_ADD);
	EMIT(code, EXIT);
	job.dispatch.packet.launch = code->launch;
	return run_job(fixture->rig, &job, sizeof(job), fault);
}

static void a_dispatch_runs_the_grid_that_earlier_work_left(void **state)
{
	static const uint32_t grids[][3] = {
		{ 5, 3, 2 },   { 0, 1, 1 }, { 7, 0, 1 },
		{ ~0U, 1, 0 }, { 1, 1, 1 },
	};
	struct fixture *fixture = *state;

	for (size_t i = 0; i < COUNT(grids); i++) {
		assert_int_equal(dispatch(fixture, grids[i], GRID_OFFSET, NULL),
				 0);
		assert_int_equal(fixture->words[0],
				 grids[i][0] * grids[i][1] * grids[i][2]);
		assert_int_equal(fixture->words[2], 1);
	}
}

static void a_dispatch_needs_no_feature(void **state)
{
	const char *chip = fixture_options.chip;
	struct fixture *fixture;

	fixture_options.chip = "g80";
	fixture = fixture_change_chip(state, "sms=2");
	fixture_options.chip = chip;
	assert_false(rig_limits(fixture->rig)->features &
		     TYCHO_FEATURE_DEVICE_LAUNCH);
	assert_int_equal(dispatch(fixture, (uint32_t[]){ 4, 3, 1 }, GRID_OFFSET,
				  NULL),
			 0);
	assert_int_equal(fixture->words[0], 12);
}

static void a_dispatch_of_a_bad_grid_faults(void **state)
{
	struct fixture *fixture = *state;
	uint32_t grid[] = { 1, rig_limits(fixture->rig)->max_grid[1] + 1, 1 };
	struct tycho_fault fault;

	assert_int_equal(dispatch(fixture, grid, GRID_OFFSET, &fault), -EFAULT);
	assert_int_equal(fault.kind, TYCHO_FAULT_LAUNCH);
	assert_int_equal(fault.detail, TYCHO_LAUNCH_GRID);
	assert_int_equal(dispatch(fixture, grid, 2, &fault), -EFAULT);
	assert_int_equal(fault.kind, TYCHO_FAULT_MISALIGNED);
	assert_int_equal(dispatch(fixture, grid, FIXTURE_DATA_BYTES - 8,
				  &fault),
			 -EFAULT);
	assert_int_equal(fault.kind, TYCHO_FAULT_UNMAPPED);
	assert_int_equal(fixture->words[2], 0);
}

int main(void)
{
	const struct CMUnitTest packets[] = {
		RIG_TEST(packets_run_in_order_and_a_notification_interrupts),
		RIG_TEST(a_loop_of_notifications_is_no_storm_of_interrupts),
		RIG_TEST(the_ring_and_the_job_count_wrap_around),
		RIG_TEST(a_malformed_packet_faults_at_its_address),
		RIG_TEST(packets_have_no_privilege),
		RIG_TEST(a_launch_past_a_limit_is_refused_by_name),
		RIG_TEST(a_dispatch_runs_the_grid_that_earlier_work_left),
		RIG_TEST(a_dispatch_needs_no_feature),
		RIG_TEST(a_dispatch_of_a_bad_grid_faults),
	};

	return cmocka_run_group_tests(packets, NULL, NULL) != 0;
}
