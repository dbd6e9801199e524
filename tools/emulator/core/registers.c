// SPDX-License-Identifier: MIT
/* The engine's registers: see tycho_hw_engine.h. */
#include "emulator/base/clock.h"
#include "emulator/core/device.h"

#define REGISTER(name) (TYCHO_ENGINE_BASE + offsetof(struct tycho_engine, name))

/* Returns NULL unless all the bytes lie in the firmware's RAM. */
static void *firmware_ram(const struct emulator *emulator, uint32_t address,
			  uint64_t bytes)
{
	if (address < TYCHO_FIRMWARE_OFFSET ||
	    address + bytes > TYCHO_CONTROL_BYTES)
		return NULL;
	return emulator->core.memory + address;
}

static bool put_in_ram(const struct emulator *emulator, uint32_t address,
		       const void *data, size_t bytes)
{
	void *ram = firmware_ram(emulator, address, bytes);

	return ram && memcpy(ram, data, bytes);
}

static uint64_t address_argument(const struct tycho_engine *registers)
{
	return (uint64_t)registers->address_high << 32 | registers->address_low;
}

static bool copy(struct emulator *emulator, const struct space *space,
		 uint32_t command, struct outcome *outcome)
{
	const struct tycho_engine *registers = &emulator->registers;
	void *ram = firmware_ram(emulator, registers->buffer, registers->bytes);
	bool write = command == TYCHO_ENGINE_WRITE ||
		     command == TYCHO_ENGINE_WRITE_PRIVILEGED;
	struct transfer transfer = {
		.space = space,
		.access = write ? TYCHO_ACCESS_WRITE : TYCHO_ACCESS_READ,
		.privileged = command >= TYCHO_ENGINE_READ_PRIVILEGED,
	};

	if (!ram)
		return false;
	if (command == TYCHO_ENGINE_READ)
		emulator->last_reads[registers->space] =
			address_argument(registers);
	mmu_copy(&transfer, address_argument(registers), ram, registers->bytes);
	*outcome = engine_transfer_outcome(&emulator->engine, &transfer);
	return true;
}

static bool load(struct emulator *emulator, const struct space *space,
		 uint32_t command, struct outcome *outcome)
{
	const struct tycho_engine *registers = &emulator->registers;
	struct load_request request = { command, registers->grid, space,
					address_argument(registers) };
	const void *ram = firmware_ram(emulator, registers->buffer,
				       sizeof(request.buffer));
	bool restores = command == TYCHO_ENGINE_RESTORE ||
			command == TYCHO_ENGINE_RESTORE_DRAW;
	struct workload *work;

	if (ram)
		memcpy(&request.buffer, ram, sizeof(request.buffer));
	else if (!restores)
		return false;
	if (!engine_can_load(&emulator->engine, &request))
		return false;
	*outcome = engine_load_workload(&emulator->engine, &request);
	work = emulator->engine.workloads[registers->grid];
	if (work && !restores)
		work->packet_address = emulator->last_reads[registers->space];
	return true;
}

static bool attach(struct emulator *emulator)
{
	const struct tycho_engine *registers = &emulator->registers;
	struct tycho_sm_mask mask;
	const void *ram =
		firmware_ram(emulator, registers->buffer, sizeof(mask));

	return ram && engine_attach(&emulator->engine, registers->space,
				    address_argument(registers),
				    memcpy(&mask, ram, sizeof(mask)));
}

static bool space_command(struct emulator *emulator, uint32_t command,
			  struct outcome *outcome)
{
	const struct tycho_engine *registers = &emulator->registers;
	struct mmu *mmu = &emulator->engine.mmu;
	struct space *space;

	if (registers->space >= TYCHO_SLOTS)
		return false;
	space = &mmu->spaces[registers->space];
	switch (command) {
	case TYCHO_ENGINE_ATTACH:
		return attach(emulator);
	case TYCHO_ENGINE_REPORT_COSTS:
		return put_in_ram(emulator, registers->buffer,
				  &emulator->engine.costs[registers->space],
				  sizeof(struct tycho_switch_costs));
	case TYCHO_ENGINE_DETACH:
		mmu_detach(mmu, space);
		return true;
	case TYCHO_ENGINE_INVALIDATE:
		mmu_invalidate(mmu, space);
		return true;
	case TYCHO_ENGINE_READ ... TYCHO_ENGINE_WRITE_PRIVILEGED:
		return copy(emulator, space, command, outcome);
	case TYCHO_ENGINE_LOAD ... TYCHO_ENGINE_RESTORE_DRAW:
		return load(emulator, space, command, outcome);
	default:
		return false;
	}
}

/* A deadline is within two seconds of now, on either side. */
static struct preemption preemption_for(const struct emulator *emulator,
					unsigned int space)
{
	const struct tycho_engine *registers = &emulator->registers;
	int32_t left_ns =
		(int32_t)(registers->deadline_low -
			  cycles_to_ns(&emulator->chip, emulator->core.cycle));

	return (struct preemption){
		registers->preempt_flags,
		emulator->core.cycle +
			ns_to_cycles(&emulator->chip, MAX(left_ns, 0)),
		space,
	};
}

static bool evict_for(struct emulator *emulator, struct workload *work,
		      struct outcome *outcome)
{
	struct tycho_engine *registers = &emulator->registers;
	struct preemption how = preemption_for(
		emulator, engine_space_of(&emulator->engine, work));
	struct eviction eviction;

	*outcome = engine_evict_for(&emulator->engine, work, &how, &eviction);
	registers->waits = eviction.waits;
	registers->bytes = outcome->bytes;
	registers->stop_ns =
		cycles_to_ns(&emulator->chip, eviction.stop_cycles);
	registers->losers = eviction.losers;
	return true;
}

static bool grid_command(struct emulator *emulator, uint32_t command,
			 struct outcome *outcome)
{
	struct tycho_engine *registers = &emulator->registers;
	struct engine *engine = &emulator->engine;
	struct tycho_grid_report report;
	struct preemption how;
	struct workload *work;

	if (registers->grid >= TYCHO_GRIDS ||
	    registers->space > TYCHO_NO_SPACE ||
	    !engine->workloads[registers->grid])
		return false;
	work = engine->workloads[registers->grid];
	switch (command) {
	case TYCHO_ENGINE_START:
		engine_start_workload(engine, work, registers->rank);
		return true;
	case TYCHO_ENGINE_STOP:
		*outcome = engine_stop_workload(engine, work, registers->space);
		return true;
	case TYCHO_ENGINE_SAVE:
		if (work->running)
			return false;
		how = preemption_for(emulator, registers->space);
		*outcome = engine_save_workload(engine, work, &how);
		registers->bytes = outcome->bytes;
		return true;
	case TYCHO_ENGINE_PLAN_SAVE:
		how = preemption_for(emulator, registers->space);
		registers->waits = engine_plan_save(engine, work, &how);
		return true;
	case TYCHO_ENGINE_FREE:
		engine_free_workload(engine, work);
		return true;
	case TYCHO_ENGINE_REPORT:
		report = engine_report_workload(engine, work);
		return put_in_ram(emulator, registers->buffer, &report,
				  sizeof(report));
	case TYCHO_ENGINE_EVICT:
		return evict_for(emulator, work, outcome);
	case TYCHO_ENGINE_DRAIN:
		engine_drain_workload(engine, work, registers->space);
		return true;
	default:
		return false;
	}
}

static struct outcome start_copy(struct emulator *emulator,
				 const struct tycho_copy *copy)
{
	const struct tycho_engine *registers = &emulator->registers;
	struct engine *engine = &emulator->engine;

	if (!copy_start(&engine->copies, registers->grid,
			&engine->mmu.spaces[registers->space], copy,
			address_argument(registers), engine->cycle))
		return (struct outcome){ .fault = { TYCHO_FAULT_PACKET,
						    TYCHO_ACCESS_READ } };
	checker_note_copy(&engine->checker,
			  &engine->mmu.spaces[registers->space], copy);
	engine->copies.each[registers->grid].packet_address =
		emulator->last_reads[registers->space];
	return (struct outcome){};
}

static bool copy_command(struct emulator *emulator, uint32_t command,
			 struct outcome *outcome)
{
	const struct tycho_engine *registers = &emulator->registers;
	const struct tycho_control *control = emulator->bus.control;
	struct engine *engine = &emulator->engine;
	uint32_t index = registers->grid, busy = engine->copies.busy;
	struct tycho_copy_report report;
	struct tycho_copy copy;
	const void *ram;

	switch (command) {
	case TYCHO_ENGINE_COPY:
		ram = firmware_ram(emulator, registers->buffer, sizeof(copy));
		if (!ram || registers->space >= TYCHO_SLOTS ||
		    index >= MAX(emulator->chip.card.copy_engines, 1) ||
		    busy & BIT(index))
			return false;
		memcpy(&copy, ram, sizeof(copy));
		*outcome = start_copy(emulator, &copy);
		return true;
	case TYCHO_ENGINE_MOVE:
		if (registers->bytes > TYCHO_MAX_MOVES ||
		    busy & BIT(TYCHO_PAGING_ENGINE))
			return false;
		copy_start_moves(&engine->copies, control->moves,
				 registers->bytes, engine->cycle);
		return true;
	case TYCHO_ENGINE_STOP_COPY:
		if (index >= COPY_ENGINES || !(busy & BIT(index)))
			return false;
		*outcome = engine_stop_copy(engine, index, &report);
		return put_in_ram(emulator, registers->buffer, &report,
				  sizeof(report));
	default:
		return false;
	}
}

/* What an observer is told of a command, if anything; before the grid is gone. */
static struct activity describe(const struct emulator *emulator,
				uint32_t command)
{
	static const enum activity_kind kinds[] = {
		[TYCHO_ENGINE_LOAD] = ACTIVITY_LOAD,
		[TYCHO_ENGINE_LOAD_DRAW] = ACTIVITY_LOAD,
		[TYCHO_ENGINE_LOAD_CLEAR] = ACTIVITY_LOAD,
		[TYCHO_ENGINE_RESTORE] = ACTIVITY_RESTORE,
		[TYCHO_ENGINE_RESTORE_DRAW] = ACTIVITY_RESTORE,
		[TYCHO_ENGINE_STOP] = ACTIVITY_STOP,
		[TYCHO_ENGINE_SAVE] = ACTIVITY_SAVE,
		[TYCHO_ENGINE_EVICT] = ACTIVITY_EVICT,
		[TYCHO_ENGINE_DRAIN] = ACTIVITY_DRAIN,
	};
	const struct tycho_engine *registers = &emulator->registers;
	const struct engine *engine = &emulator->engine;
	const struct workload *work =
		engine->workloads[registers->grid % TYCHO_GRIDS];

	if (command >= sizeof(kinds) / sizeof(kinds[0]))
		return (struct activity){};
	return (struct activity){ kinds[command],
				  work ? work->space - engine->mmu.spaces :
					 registers->space };
}

static bool run_command(struct emulator *emulator, uint32_t command)
{
	struct tycho_engine *registers = &emulator->registers;
	struct outcome outcome = {};
	uint64_t start_ns = cycles_to_ns(&emulator->chip, emulator->core.cycle);
	struct activity activity = describe(emulator, command);
	uint64_t end_ns;
	bool possible;

	engine_catch_up(&emulator->engine, emulator->core.cycle);
	if (command < TYCHO_ENGINE_START ||
	    command == TYCHO_ENGINE_REPORT_COSTS)
		possible = space_command(emulator, command, &outcome);
	else if (command < TYCHO_ENGINE_COPY ||
		 command == TYCHO_ENGINE_PLAN_SAVE)
		possible = grid_command(emulator, command, &outcome);
	else
		possible = copy_command(emulator, command, &outcome);
	activity.bytes = outcome.bytes;
	activity.spared_bytes = (int32_t)outcome.spared_bytes;
	if (possible && activity.kind != ACTIVITY_FIRMWARE)
		engine_note_activity(&emulator->engine, activity,
				     emulator->core.cycle,
				     emulator->core.cycle + outcome.cycles);
	emulator->core.cycle += outcome.cycles;
	end_ns = cycles_to_ns(&emulator->chip, emulator->core.cycle);
	registers->command_ns = MIN(end_ns - start_ns, UINT32_MAX);
	registers->command_end_low = end_ns;
	registers->command = outcome.fault.kind != TYCHO_FAULT_NONE;
	if (registers->command)
		return put_in_ram(emulator, registers->fault_buffer,
				  &outcome.fault, sizeof(outcome.fault));
	return possible;
}

uint32_t registers_collect_events(struct emulator *emulator)
{
	if (emulator->core.cycle >= emulator->timer_cycle) {
		emulator->timer_cycle = NEVER;
		emulator->registers.events |= TYCHO_EVENT_TIMER;
	}
	if (emulator->engine.flags_changed) {
		emulator->engine.flags_changed = false;
		emulator->registers.events |= TYCHO_EVENT_GRIDS;
	}
	if (emulator->engine.copy_ended) {
		emulator->engine.copy_ended = false;
		emulator->registers.events |= TYCHO_EVENT_COPIES;
	}
	return emulator->registers.events;
}

/* Returns NULL unless the address is a register's. */
static uint32_t *find_register(struct emulator *emulator, uint32_t address)
{
	uint32_t offset = address - TYCHO_ENGINE_BASE;

	if (offset >= sizeof(emulator->registers))
		return NULL;
	return (uint32_t *)&emulator->registers + offset / 4;
}

static void read_flags(struct emulator *emulator)
{
	struct tycho_engine *registers = &emulator->registers;
	const struct grid_flags *flags = &emulator->engine.flags;

	engine_catch_up(&emulator->engine, emulator->core.cycle);
	registers->grids_waiting = flags->waiting;
	registers->grids_restoring = flags->restoring;
	registers->grids_issued = flags->issued;
	registers->grids_ended = flags->ended;
	registers->grids_drained = flags->drained;
	registers->copies_ended = emulator->engine.copies.ended;
}

static bool read_losses(struct emulator *emulator)
{
	struct tycho_engine *registers = &emulator->registers;
	const struct losses *losses;

	if (registers->space >= TYCHO_SLOTS)
		return false;
	engine_catch_up(&emulator->engine, emulator->core.cycle);
	losses = &emulator->engine.losses[registers->space];
	registers->lost_ns =
		cycles_to_ns(&emulator->chip, (uint64_t)losses->lost_cycles);
	registers->discarded_ns =
		cycles_to_ns(&emulator->chip, losses->discarded_cycles);
	return true;
}

bool registers_read(void *device, uint32_t address, uint32_t *value)
{
	struct emulator *emulator = device;
	struct tycho_engine *registers = &emulator->registers;
	const uint32_t *word = find_register(emulator, address);

	if (!word)
		return false;
	if (address == REGISTER(events)) {
		*value = registers_collect_events(emulator);
		registers->events = 0;
		return true;
	}
	if (address == REGISTER(time_low)) {
		uint64_t ns =
			cycles_to_ns(&emulator->chip, emulator->core.cycle);

		registers->time_low = ns;
		registers->time_high = ns >> 32;
	} else if (address >= REGISTER(grids_waiting)) {
		read_flags(emulator);
	} else if ((address == REGISTER(lost_ns) ||
		    address == REGISTER(discarded_ns)) &&
		   !read_losses(emulator)) {
		return false;
	}
	*value = *word;
	return true;
}

bool registers_write(void *device, uint32_t address, uint32_t value)
{
	struct emulator *emulator = device;
	uint32_t *word = find_register(emulator, address);

	switch (address) {
	case REGISTER(space)... REGISTER(fault_buffer):
		*word = value;
		return true;
	case REGISTER(command):
		return run_command(emulator, value);
	case REGISTER(forget_costs):
		if (value >= TYCHO_SLOTS)
			return false;
		emulator->engine.costs[value] = (struct tycho_switch_costs){};
		return true;
	case REGISTER(interrupt):
		emulator->bus.interrupt(emulator->bus.carrier);
		return true;
	case REGISTER(timer_ns):
		emulator->registers.events &= ~TYCHO_EVENT_TIMER;
		emulator->timer_cycle =
			value ? emulator->core.cycle +
					ns_to_cycles(&emulator->chip, value) :
				NEVER;
		return true;
	default:
		return false;
	}
}
