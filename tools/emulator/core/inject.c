// SPDX-License-Identifier: MIT
#include "emulator/core/inject.h"

#include "emulator/base/bits.h"
#include "emulator/core/device.h"
#include "emulator/memory/ecc.h"

static const char no_ecc[] = "the chip has no ECC";

static bool has_ecc(const struct emulator *emulator)
{
	return emulator->chip.limits.features & TYCHO_FEATURE_ECC;
}

static void count(uint32_t *counter)
{
	__atomic_fetch_add(counter, 1, __ATOMIC_RELEASE);
}

const char *inject_hang(struct emulator *emulator)
{
	if (emulator->core.state != RISCV_RUNNING &&
	    emulator->core.state != RISCV_WAITING)
		return "the firmware is not running";
	emulator->core.state = RISCV_HALTED;
	return NULL;
}

const char *inject_crash(struct emulator *emulator)
{
	const char *refusal = inject_hang(emulator);

	if (refusal)
		return refusal;
	emulator->core.state = RISCV_CRASHED;
	emulator->core.cause = RISCV_ILLEGAL_INSTRUCTION;
	emulator_report_core(emulator, TYCHO_CORE_CRASHED);
	return NULL;
}

const char *inject_lost_interrupt(struct emulator *emulator)
{
	emulator->interrupts_to_lose++;
	return NULL;
}

static void report_poison(struct emulator *emulator, uint64_t offset)
{
	struct tycho_control *control = emulator->bus.control;
	struct tycho_core_status *core = &control->core;

	mmu_invalidate_all(&emulator->engine.mmu);
	core->poisoned_pages[core->poisoned % TYCHO_POISONED_PAGES] =
		offset >> TYCHO_PAGE_SHIFT;
	count(&core->ecc_uncorrected);
	count(&core->poisoned);
	emulator->bus.interrupt(emulator->bus.carrier);
}

/*
 * The CPU's reads through the BAR do not pass the emulator, so the word is
 * scrubbed at once, before anybody can read it.
 */
static const char *flip(struct emulator *emulator, uint64_t offset,
			uint64_t bits)
{
	uint64_t *word = (uint64_t *)(emulator->bus.memory + offset);
	struct tycho_control *control = emulator->bus.control;
	uint64_t good = __atomic_fetch_xor(word, bits, __ATOMIC_RELAXED);
	uint64_t read = good ^ bits;

	if (!has_ecc(emulator))
		return NULL;
	if (ecc_scrub(&read, ecc_check_bits(good)) == ECC_CORRECTED) {
		good ^= bits;
		/* Unless the guest has stored to it meanwhile. */
		__atomic_compare_exchange_n(word, &good, read, false,
					    __ATOMIC_RELAXED, __ATOMIC_RELAXED);
		count(&control->core.ecc_corrected);
	} else if (physical_poison(&emulator->engine.mmu.physical, offset)) {
		report_poison(emulator, offset);
	} else {
		__atomic_fetch_xor(word, bits, __ATOMIC_RELAXED);
		return "too many words are bad already";
	}
	return NULL;
}

const char *inject_correctable_error(struct emulator *emulator)
{
	return has_ecc(emulator) ? flip(emulator, 0, 1) : no_ecc;
}

const char *inject_bit_flips(struct emulator *emulator, int slot,
			     uint64_t address, unsigned int bits)
{
	const struct mmu *mmu = &emulator->engine.mmu;
	uint64_t entry = mmu_entry(&mmu->spaces[slot], address);
	uint64_t byte = address % sizeof(uint64_t);
	uint64_t offset = (address & PAGE_OFFSET_MASK) - byte;
	const uint8_t *word = physical_find(&mmu->physical, entry, offset,
					    sizeof(uint64_t), true);

	if (!(entry & TYCHO_PTE_DEVICE) || !word)
		return "that slot has no device memory at that address";
	if (physical_is_poisoned(&mmu->physical, word, sizeof(uint64_t)))
		return "that word is bad already";
	return flip(emulator, word - emulator->bus.memory,
		    low_bits(bits) << 8 * byte);
}

static struct workload *find_victim(struct engine *engine, int slot)
{
	for_each_bit(index, engine->loaded) {
		struct workload *work = engine->workloads[index];

		if (workload_has_work(work) && !work->fault.kind &&
		    (slot == INJECT_ANY_SLOT ||
		     work->space == &engine->mmu.spaces[slot]))
			return work;
	}
	return NULL;
}

const char *inject_uncorrectable_error(struct emulator *emulator, int slot)
{
	struct tycho_control *control = emulator->bus.control;
	struct engine *engine = &emulator->engine;
	struct workload *work = find_victim(engine, slot);

	if (!has_ecc(emulator))
		return no_ecc;
	if (!work)
		return "no such work is on the chip";

	count(&control->core.ecc_uncorrected);
	work->fault = (struct tycho_fault){ .kind = TYCHO_FAULT_ECC };
	engine_hold_workload(engine, work, true);
	engine_settle(engine);
	emulator_wake_on_event(emulator);
	return NULL;
}

const char *inject_unplug(struct emulator *emulator)
{
	emulator->unplugged = true;
	emulator->core.state = RISCV_HALTED;
	engine_reset(&emulator->engine);
	display_stop(&emulator->display);
	emulator_report_frame(emulator);
	memset(emulator->bus.control, 0xff, TYCHO_CONTROL_BYTES);
	return NULL;
}
