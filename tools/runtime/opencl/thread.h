/* SPDX-License-Identifier: MIT */
/* The library's own threads, and sleeping without its lock. */
#ifndef THREAD_H
#define THREAD_H

#include "runtime/common/runtime.h"

/* It is detached, and takes none of the program's signals. Returns whether it has started. */
bool thread_start(void *(*function)(void *), void *argument);
/* Returns false once the monotonic clock has reached that time. */
bool thread_sleep(pthread_cond_t *condition, uint64_t until_ns);

#endif
