/* SPDX-License-Identifier: MIT */
/* Device memory that several processes have, through a dma-buf. */
#ifndef IPC_MEMORY_H
#define IPC_MEMORY_H

#include <stdbool.h>

struct shared_memory;

/* Whether imported memory is from a pool, and so for cudaFreeAsync(). */
bool shared_memory_is_pooled(const struct shared_memory *shared);
/* When its region goes. */
void shared_memory_free(struct shared_memory *shared);

#endif
