/* SPDX-License-Identifier: MIT */
/*
 * Serves the emulator to a stock QEMU, as a PCI device.
 *
 * A carrier is the protocol by which it does so. With vfio-user the GPU is a
 * PCI function of its own, and QEMU says which memory is open to DMA. With
 * ivshmem it appears as QEMU's shared-memory device, and maps all the guest's
 * RAM. Either makes a struct bus, and runs the emulator against the host's
 * clock; ivshmem can also run it in lockstep with the guest's.
 */
#ifndef CARRIER_H
#define CARRIER_H

#include "emulator/core/lockstep.h"

/* QEMU must be given this as max-ram-below-4g; the rest lies at 4 GiB. */
#define CARRIER_LOW_RAM_BYTES (2ULL << 30)
#define CARRIER_DEFAULT_MEMORY_MIB 2048
#define CARRIER_MIN_MEMORY_MIB 256
#define CARRIER_MAX_MEMORY_MIB (256 << 10)
/* And its ivshmem device this as vectors. */
#define IVSHMEM_VECTORS 1
/* Its -device for vfio-user, around a JSON string. A busy host answers slowly. */
#define VFIO_USER_DEVICE_START                                   \
	"{\"driver\":\"vfio-user-pci\",\"x-msg-timeout\":60000," \
	"\"socket\":{\"type\":\"unix\",\"path\":"
#define VFIO_USER_DEVICE_END "}}"

enum carrier_kind {
	CARRIER_IVSHMEM,
	CARRIER_VFIO_USER,
};

struct carrier_options {
	enum carrier_kind kind;
	const struct chip *chip;
	/* Threads that run SMs; 0 leaves one core to the guest. */
	unsigned int threads;
	/* Connected to QEMU. */
	int socket_fd;
	/* Connected to whoever injects faults, or -1. */
	int monitor_fd;
	/* The guest's RAM, which only ivshmem needs. */
	int ram_fd;
	uint64_t ram_bytes;
	struct observer observer;
	struct screen_config screen;
	/* For lockstep, a socket to the library in QEMU; progress is NULL without. */
	int lockstep_fd;
	struct lockstep_progress *progress;
};

/* Runs until QEMU closes the socket. Returns 0 then, or a negative errno. */
int carrier_serve(const struct carrier_options *options);

/* Control memory and device memory, as a file that QEMU maps too. */
struct memory_bar {
	int fd;
	uint8_t *start;
	uint64_t bytes;
};

/* For the carriers themselves. These two set errno if they fail. */
bool memory_bar_create(struct memory_bar *bar, const struct chip *chip);
struct emulator *carrier_create_emulator(const struct carrier_options *options,
					 const struct memory_bar *bar,
					 struct bus bus);
void memory_bar_destroy(const struct memory_bar *bar);
int ivshmem_serve(const struct carrier_options *options);
int vfio_user_serve(const struct carrier_options *options);

#endif
