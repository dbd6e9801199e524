// SPDX-License-Identifier: MIT
#include "emulator/core/emulator.h"

#include <errno.h>

#include "emulator/base/clock.h"
#include "emulator/core/device.h"
#include "emulator/sm/executor.h"

static const struct executor *choose_executor(enum emulator_path most)
{
	if (most == EMULATOR_EAGER && __builtin_cpu_supports("x86-64-v4"))
		return &executor_eager_avx512;
	if (most >= EMULATOR_EAGER && __builtin_cpu_supports("x86-64-v3"))
		return &executor_eager_avx2;
	if (most <= EMULATOR_AVX512 && __builtin_cpu_supports("x86-64-v4"))
		return &executor_avx512;
	if (most <= EMULATOR_AVX2 && __builtin_cpu_supports("x86-64-v3"))
		return &executor_avx2;
	return most == EMULATOR_PLAIN ? &executor_plain : &executor_portable;
}

static void publish_identity(const struct emulator *emulator)
{
	struct tycho_control *control = emulator->bus.control;

	control->identity = (struct tycho_identity){
		.magic = TYCHO_MAGIC,
		.interface_version = TYCHO_INTERFACE_VERSION,
		.context_bytes = tycho_context_bytes(&emulator->chip.limits),
		.limits = emulator->chip.limits,
		.memory = emulator->chip.card,
	};
}

static void power_display_on(struct emulator *emulator)
{
	const struct screen_config *screen = &emulator->screen;
	struct tycho_control *control = emulator->bus.control;

	display_init(&emulator->display, &emulator->chip,
		     &emulator->engine.mmu.physical);
	display_write_edid(control->display.edid,
			   screen->width ?: DISPLAY_DEFAULT_WIDTH,
			   screen->height ?: DISPLAY_DEFAULT_HEIGHT);
}

static void interrupt_unless_lost(void *opaque)
{
	struct emulator *emulator = opaque;

	if (emulator->interrupts_to_lose)
		emulator->interrupts_to_lose--;
	else
		emulator->interrupt(emulator->carrier);
}

struct emulator *emulator_create(const struct emulator_config *config)
{
	struct emulator *emulator = allocate(sizeof(*emulator));
	int err;

	emulator->chip = *config->chip;
	emulator->bus = *config->bus;
	emulator->interrupt = config->bus->interrupt;
	emulator->carrier = config->bus->carrier;
	emulator->bus.interrupt = interrupt_unless_lost;
	emulator->bus.carrier = emulator;
	emulator->timer_cycle = NEVER;
	emulator->core = (struct riscv){
		.memory = config->bus->control,
		.memory_bytes = TYCHO_CONTROL_BYTES,
		.read = registers_read,
		.write = registers_write,
		.device = emulator,
	};
	err = engine_init(&emulator->engine, &emulator->chip, &emulator->bus,
			  choose_executor(config->widest_path),
			  config->threads);
	if (err) {
		free(emulator);
		errno = -err;
		return NULL;
	}
	emulator->engine.observer = config->observer;
	emulator->screen = config->screen;
	publish_identity(emulator);
	power_display_on(emulator);
	return emulator;
}

void emulator_report_frame(struct emulator *emulator)
{
	emulator->engine.display_bytes_per_cycle =
		display_bytes_per_cycle(&emulator->display);
	if (emulator->screen.show)
		emulator->screen.show(emulator->screen.context,
				      &emulator->display);
}

void emulator_destroy(struct emulator *emulator)
{
	display_stop(&emulator->display);
	emulator_report_frame(emulator);
	engine_release(&emulator->engine);
	free(emulator);
}

const char *emulator_path(const struct emulator *emulator)
{
	return emulator->engine.executor->name;
}

void emulator_report_core(const struct emulator *emulator,
			  enum tycho_core_state state)
{
	struct tycho_control *control = emulator->bus.control;
	bool crashed = state == TYCHO_CORE_CRASHED;

	control->core.crash_cause = crashed ? emulator->core.cause : 0;
	control->core.crash_pc = crashed ? emulator->core.pc : 0;
	__atomic_store_n(&control->core.state, state, __ATOMIC_RELEASE);
	__atomic_store_n(&control->core.sequence, emulator->reset_sequence,
			 __ATOMIC_RELEASE);
	emulator->bus.interrupt(emulator->bus.carrier);
}

static void reset(struct emulator *emulator, bool run)
{
	struct tycho_control *control = emulator->bus.control;

	engine_reset(&emulator->engine);
	emulator->registers = (struct tycho_engine){};
	emulator->timer_cycle = NEVER;
	emulator->core.state = RISCV_HALTED;
	publish_identity(emulator);
	if (run) {
		memset(&control->firmware, 0, sizeof(control->firmware));
		memset(control->slots, 0, sizeof(control->slots));
		memset(control->costs, 0, sizeof(control->costs));
		riscv_start(&emulator->core,
			    TYCHO_FIRMWARE_OFFSET +
				    sizeof(struct tycho_firmware_header));
	}
	emulator_report_core(emulator,
			     run ? TYCHO_CORE_RUNNING : TYCHO_CORE_HALTED);
}

void emulator_power_on(struct emulator *emulator)
{
	if (emulator->unplugged)
		return;
	memset(emulator->bus.control, 0, TYCHO_CONTROL_BYTES);
	physical_clear(emulator->bus.memory, emulator->bus.memory_bytes);
	emulator->engine.mmu.physical.poisoned_count = 0;
	emulator->reset_sequence = 0;
	power_display_on(emulator);
	emulator_report_frame(emulator);
	reset(emulator, false);
}

void emulator_forget_memory(struct emulator *emulator)
{
	struct mmu *mmu = &emulator->engine.mmu;

	for (int slot = 0; slot < TYCHO_SLOTS; slot++)
		if (mmu->spaces[slot].attached)
			mmu_invalidate(mmu, &mmu->spaces[slot]);
}

void emulator_wake_on_event(struct emulator *emulator)
{
	if (registers_collect_events(emulator) &&
	    emulator->core.state == RISCV_WAITING)
		emulator->core.state = RISCV_RUNNING;
}

void emulator_ring_doorbell(struct emulator *emulator)
{
	const struct tycho_control *control = emulator->bus.control;
	uint32_t sequence =
		__atomic_load_n(&control->reset.sequence, __ATOMIC_ACQUIRE);

	if (emulator->unplugged)
		return;
	if (sequence != emulator->reset_sequence) {
		emulator->reset_sequence = sequence;
		reset(emulator, control->reset.run);
	}
	if (!display_is_on(&emulator->display) &&
	    display_ring_doorbell(&emulator->display, emulator->core.cycle))
		emulator_report_frame(emulator);
	emulator->registers.events |= TYCHO_EVENT_DOORBELL;
	emulator_wake_on_event(emulator);
}

uint64_t emulator_time_ns(const struct emulator *emulator)
{
	return cycles_to_ns(&emulator->chip, emulator->core.cycle);
}

static void run_core(struct emulator *emulator, uint64_t until)
{
	struct riscv *core = &emulator->core;

	emulator->awake_cycle = emulator->awake_cycle ?: core->cycle;
	riscv_run(core, until);
	if (core->state == RISCV_RUNNING)
		return;
	engine_note_activity(&emulator->engine,
			     (struct activity){ ACTIVITY_FIRMWARE },
			     emulator->awake_cycle, core->cycle);
	emulator->awake_cycle = 0;
}

/* An engine command is not cut short, so a blank may be found that much late. */
static void run_display(struct emulator *emulator)
{
	while (emulator->core.cycle >= emulator->display.vblank_cycle) {
		display_vblank(&emulator->display);
		emulator_report_frame(emulator);
	}
}

static void work_until(struct emulator *emulator, uint64_t until)
{
	struct engine *engine = &emulator->engine;
	struct riscv *core = &emulator->core;

	until = MIN(until, emulator->display.vblank_cycle);
	if (core->state == RISCV_RUNNING) {
		run_core(emulator,
			 MIN(until, core->cycle + engine->usual_quantum));
		engine_catch_up(engine, core->cycle);
		if (core->state == RISCV_CRASHED)
			emulator_report_core(emulator, TYCHO_CORE_CRASHED);
	} else if (engine_busy(engine)) {
		until = MIN(until, MAX(engine->eviction_cycle, engine->cycle));
		engine_run_quantum(engine, MIN(until, emulator->timer_cycle));
		core->cycle = engine->cycle;
	}
	run_display(emulator);
	emulator_wake_on_event(emulator);
}

void emulator_step(struct emulator *emulator, uint64_t limit_ns)
{
	uint64_t cycles = ns_to_cycles(&emulator->chip, limit_ns);

	work_until(emulator, emulator->core.cycle + MAX(cycles, 1));
}

bool emulator_firmware_is_awake(const struct emulator *emulator)
{
	return emulator->core.state == RISCV_RUNNING;
}

/* When an idle device next has something to do. */
static uint64_t wake_cycle(const struct emulator *emulator)
{
	return MIN(emulator->timer_cycle, emulator->display.vblank_cycle);
}

uint64_t emulator_idle_ns(const struct emulator *emulator)
{
	if (emulator_firmware_is_awake(emulator) ||
	    engine_busy(&emulator->engine))
		return 0;
	if (wake_cycle(emulator) == NEVER)
		return EMULATOR_FOREVER;
	return 1 + cycles_to_ns(&emulator->chip,
				wake_cycle(emulator) - emulator->core.cycle);
}

static void idle_until(struct emulator *emulator, uint64_t until)
{
	emulator->core.cycle = MIN(until, wake_cycle(emulator));
	engine_catch_up(&emulator->engine, emulator->core.cycle);
	run_display(emulator);
	emulator_wake_on_event(emulator);
}

void emulator_pass_time(struct emulator *emulator, uint64_t ns)
{
	uint64_t until =
		emulator->core.cycle + ns_to_cycles(&emulator->chip, ns);

	while (emulator_idle_ns(emulator) && emulator->core.cycle < until)
		idle_until(emulator, until);
}

bool emulator_advance(struct emulator *emulator, uint64_t until_ns)
{
	uint64_t until = ns_to_cycles(&emulator->chip, until_ns);

	if (emulator->core.cycle >= until)
		return false;
	if (emulator_idle_ns(emulator))
		idle_until(emulator, until);
	else
		work_until(emulator, until);
	return true;
}
