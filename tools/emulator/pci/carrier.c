// SPDX-License-Identifier: MIT
#include "emulator/pci/carrier.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#include "emulator/base/bits.h"
#include "tycho_hw_control.h"

int carrier_serve(const struct carrier_options *options)
{
	return options->kind == CARRIER_VFIO_USER ? vfio_user_serve(options) :
						    ivshmem_serve(options);
}

static uint64_t memory_bytes(const struct chip *chip)
{
	return (uint64_t)chip->card.memory_mib << 20;
}

/* Sealed, since a client that shortened it would crash us. */
bool memory_bar_create(struct memory_bar *bar, const struct chip *chip)
{
	/* A BAR's size is a power of two. */
	bar->bytes = BIT64(
		highest_bit(TYCHO_MEMORY_OFFSET + memory_bytes(chip) - 1) + 1);
	bar->fd = memfd_create("tycho-memory", MFD_CLOEXEC | MFD_ALLOW_SEALING);
	if (bar->fd < 0)
		return false;
	bar->start = MAP_FAILED;
	if (!ftruncate(bar->fd, (off_t)bar->bytes) &&
	    !fcntl(bar->fd, F_ADD_SEALS, F_SEAL_SHRINK))
		bar->start = mmap(NULL, bar->bytes, PROT_READ | PROT_WRITE,
				  MAP_SHARED | MAP_NORESERVE, bar->fd, 0);
	if (bar->start != MAP_FAILED)
		return true;
	close(bar->fd);
	return false;
}

void memory_bar_destroy(const struct memory_bar *bar)
{
	munmap(bar->start, bar->bytes);
	close(bar->fd);
}

static unsigned int spare_cores(void)
{
	cpu_set_t cores;

	if (sched_getaffinity(0, sizeof(cores), &cores))
		return 1;
	return CPU_COUNT(&cores) - 1;
}

struct emulator *carrier_create_emulator(const struct carrier_options *options,
					 const struct memory_bar *bar,
					 struct bus bus)
{
	bus.control = bar->start;
	bus.memory = bar->start + TYCHO_MEMORY_OFFSET;
	bus.memory_bytes = memory_bytes(options->chip);
	return emulator_create(&(struct emulator_config){
		.chip = options->chip,
		.bus = &bus,
		.observer = options->observer,
		.screen = options->screen,
		.threads = options->threads ? options->threads : spare_cores(),
	});
}
