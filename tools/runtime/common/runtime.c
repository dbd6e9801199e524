// SPDX-License-Identifier: MIT
#include "runtime/common/runtime.h"

#include <sys/param.h>

#include "tycho_occupancy.h"

struct runtime runtime = { .lock = PTHREAD_MUTEX_INITIALIZER };

static void note_fork(void)
{
	pthread_mutex_init(&runtime.lock, NULL);
	runtime.is_forked = runtime.device;
}

int runtime_open(void)
{
	struct drm_tycho_memory_info memory;
	static bool watches_forks;
	int error = gpu_device_open(NULL, &runtime.device);

	error = error ?:
			gpu_device_memory(runtime.device, &memory,
					  sizeof(memory));
	error = error ?:
			gpu_device_property(runtime.device,
					    GPU_PROPERTY_MAX_JOBS,
					    &runtime.max_jobs);
	if (error) {
		gpu_device_close(runtime.device);
		runtime.device = NULL;
		return error;
	}
	watches_forks = watches_forks || !pthread_atfork(NULL, NULL, note_fork);
	runtime.chip = gpu_device_limits(runtime.device);
	runtime.card = memory.card;
	return 0;
}

uint32_t runtime_most_threads(const struct tycho_kernel_record *kernel)
{
	const struct tycho_limits *chip = runtime.chip;
	uint32_t threads =
		MIN(kernel->max_threads ?: UINT32_MAX, chip->threads_per_block);

	while (!tycho_block_footprint(chip, threads, kernel->registers, 0)
			.blocks_per_sm &&
	       threads > TYCHO_WARP_LANES)
		threads = (threads - 1) / TYCHO_WARP_LANES * TYCHO_WARP_LANES;
	return threads;
}
