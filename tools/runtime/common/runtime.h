/* SPDX-License-Identifier: MIT */
/*
 * This folder has what a runtime needs whatever its API: memory, commands and
 * their queues, and the cache of translations. Failures are negative errnos.
 */
#ifndef RUNTIME_H
#define RUNTIME_H

#include <pthread.h>

#include "gpu.h"
#include "gpu_check.h"
#include "tycho_drm.h"

struct runtime {
	/* The API holds it around each call into this folder. Waits drop it. */
	pthread_mutex_t lock;
	/* The API opens and closes it; NULL in between. */
	struct gpu_device *device;
	const struct tycho_limits *chip;
	struct tycho_memory_limits card;
	uint64_t max_jobs;
	/* This child shares its parent's queues and memory, and would damage them. */
	bool is_forked;
};

/* Each API's library has its own. */
extern struct runtime runtime;

/* Opens the first device. After a failure, gpu_error() says why. */
int runtime_open(void);
/* The largest block of a kernel that an SM has the registers for. */
uint32_t runtime_most_threads(const struct tycho_kernel_record *kernel);

#endif
