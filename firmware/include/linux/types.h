/* SPDX-License-Identifier: MIT */
/* The shared headers' one need of Linux, for a target that has none. */
#ifndef FIRMWARE_LINUX_TYPES_H
#define FIRMWARE_LINUX_TYPES_H

#include <stdint.h>

typedef uint8_t __u8;
typedef int16_t __s16;
typedef uint16_t __u16;
typedef uint32_t __u32;
typedef uint64_t __u64;

#endif
