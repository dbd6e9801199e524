/* SPDX-License-Identifier: MIT */
/* What the parts of the device library share. */
#ifndef THREAD_H
#define THREAD_H

#include "driver_types.h"
#include "tycho_object.h"

#define KERNEL __attribute__((__nvptx_kernel__))
/* Keeps the compiler from moving accesses past it. */
#define KEEP_ORDER() __asm__ volatile("" : : : "memory")
#define LOAD(at) __atomic_load_n(at, __ATOMIC_RELAXED)
#define ADD(at, value) __atomic_fetch_add(at, value, __ATOMIC_RELAXED)
#define REPLACE(at, old, value)                                          \
	__atomic_compare_exchange_n(at, old, value, 0, __ATOMIC_RELAXED, \
				    __ATOMIC_RELAXED)

static inline cudaError_t note_error(cudaError_t error)
{
	if (error)
		__asm__ volatile("st.local.u32 [%0], %1;"
				 :
				 : "n"(TYCHO_LOCAL_LAST_ERROR), "r"(error));
	return error;
}

#endif
