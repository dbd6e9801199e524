// SPDX-License-Identifier: MIT
/*
 * Usage: defective DEFECT [OPTION]...
 * `tycho emulator` with one defect, which the linker's --wrap plants.
 */
#include <string.h>
#include <sys/eventfd.h>

#include "emulator/display/display.h"
#include "emulator/engine/copy.h"
#include "emulator/engine/engine.h"
#include "emulator/execute/format.h"
#include "emulator/memory/mmu.h"
#include "emulator/pci/function.h"
#include "lib/options.h"
#include "tycho/commands.h"

#define SHARED_BYTES 128

#define WRAP(name)                                                \
	extern typeof(name) real_##name __asm__("__real_" #name); \
	extern typeof(name) wrap_##name __asm__("__wrap_" #name)

WRAP(copy_start);
WRAP(copy_start_moves);
WRAP(display_vblank);
WRAP(draw_restore);
WRAP(emulator_forget_memory);
WRAP(eventfd_write);
WRAP(format_pack);
WRAP(function_is_bus_master);
WRAP(function_write);
WRAP(mmu_copy);
WRAP(mmu_invalidate);

static const char *defect;
static bool is_carriers_call;

static bool has(const char *name)
{
	return !strcmp(defect, name);
}

bool wrap_copy_start(struct copy_engines *engines, unsigned int index,
		     const struct space *space, const struct tycho_copy *copy,
		     uint64_t done_bytes, uint64_t cycle)
{
	struct tycho_copy changed = *copy;

	if (has("flat-copies"))
		changed.slices = 1;
	return real_copy_start(engines, index, space, &changed,
			       has("copies-restart") ? 0 : done_bytes, cycle);
}

void wrap_copy_start_moves(struct copy_engines *engines,
			   const struct tycho_move *moves, uint32_t count,
			   uint64_t cycle)
{
	real_copy_start_moves(engines, moves, count - has("lost-move"), cycle);
}

void wrap_display_vblank(struct display *display)
{
	display->frames += has("slow-frames");
	real_display_vblank(display);
}

void wrap_draw_restore(struct draw *draw, struct transfer *transfer)
{
	real_draw_restore(draw, transfer);
	if (has("lost-stencil"))
		draw->record.draw.pipeline.stencil.format = TYCHO_PIXEL_NONE;
}

void wrap_emulator_forget_memory(struct emulator *emulator)
{
	is_carriers_call = true;
	real_emulator_forget_memory(emulator);
	is_carriers_call = false;
}

int wrap_eventfd_write(int fd, eventfd_t value)
{
	return has("no-interrupt") ? 0 : real_eventfd_write(fd, value);
}

void wrap_format_pack(uint32_t format, union texel texel, void *memory)
{
	real_format_pack(has("no-srgb") ? format & ~TYCHO_FORMAT_SRGB : format,
			 texel, memory);
}

bool wrap_function_is_bus_master(const struct function *function)
{
	return has("always-master") || real_function_is_bus_master(function);
}

bool wrap_function_write(struct function *function, uint32_t offset,
			 const uint8_t *data, uint32_t bytes)
{
	return real_function_write(function, offset, data, bytes) &&
	       !has("no-function-reset");
}

bool wrap_mmu_copy(struct transfer *transfer, uint64_t address, void *buffer,
		   size_t bytes)
{
	bool copied = real_mmu_copy(transfer, address, buffer, bytes);

	if (has("no-privilege") && !copied && !transfer->privileged) {
		transfer->privileged = true;
		transfer->fault = (struct tycho_fault){};
		copied = real_mmu_copy(transfer, address, buffer, bytes);
	}
	/* The probe's kernel has this much shared memory, a word for each lane. */
	if (has("stuck-bit") && transfer->privileged &&
	    transfer->access == TYCHO_ACCESS_READ && bytes == SHARED_BYTES)
		((char *)buffer)[bytes / 8] ^= 1;
	return copied;
}

void wrap_mmu_invalidate(struct mmu *mmu, struct space *space)
{
	if (!has("stale-tlb") || is_carriers_call)
		real_mmu_invalidate(mmu, space);
}

int main(int argc, char **argv)
{
	defect = argv[1];
	return argc > 1 ? command_emulator(argc - 1, argv + 1) : EXIT_USAGE;
}
