/* SPDX-License-Identifier: MIT */
/* How device code reads its launch's struct clc_environment. */
#ifndef OPENCL_ENVIRONMENT_H
#define OPENCL_ENVIRONMENT_H

#include <stddef.h>

#include "compiler/devlib/opencl_abi.h"

#define GLOBAL __attribute__((__address_space__(1)))
#define CONSTANT __attribute__((__address_space__(4)))

#define ENVIRONMENT_WORD(field, word)                                       \
	({                                                                  \
		__u32 value;                                                \
		__asm__("mov.u32 %0, %%envreg%1;"                           \
			: "=r"(value)                                       \
			: "n"(offsetof(struct clc_environment, field) / 4 + \
			      (word)));                                     \
		value;                                                      \
	})

#define ENVIRONMENT_32(field) ENVIRONMENT_WORD(field, 0)
#define ENVIRONMENT_64(field) \
	((__u64)ENVIRONMENT_WORD(field, 1) << 32 | ENVIRONMENT_WORD(field, 0))

#endif
