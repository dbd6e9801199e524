/* SPDX-License-Identifier: MIT */
/*
 * A group's copies. As on NVIDIA's chips before capability 8.0, the threads make them
 * with loads and stores, so a wait is only the group's barrier.
 */
#ifndef TYCHO_COOPERATIVE_MEMCPY_ASYNC_H
#define TYCHO_COOPERATIVE_MEMCPY_ASYNC_H

#pragma clang system_header

#include "../cooperative_groups.h"

/* clang-format off */
namespace cooperative_groups {

template <class Unit, class Group>
TYCHO_DEVICE void __copy_units(const Group &group, void *to, const void *from, size_t bytes)
{
	typedef Unit __attribute__((__may_alias__)) Alias;

	for (size_t n = group.thread_rank(); n < bytes / sizeof(Unit); n += group.size())
		((Alias *)to)[n] = ((const Alias *)from)[n];
}

template <class Group, class T, class Size>
TYCHO_DEVICE void memcpy_async(const Group &group, T *to, const T *from, const Size &bytes)
{
	if (((size_t)to | (size_t)from | (size_t)bytes) % sizeof(int))
		__copy_units<char>(group, to, from, bytes);
	else
		__copy_units<int>(group, to, from, bytes);
}

/* This form counts elements, and copies as many as both ends have. */
template <class Group, class T, class ToCount, class FromCount>
TYCHO_DEVICE void memcpy_async(const Group &group, T *to, const ToCount &to_count, const T *from,
			       const FromCount &from_count)
{
	size_t room = to_count, count = from_count;

	memcpy_async(group, to, from, (count < room ? count : room) * sizeof(T));
}

template <class Group> TYCHO_INTRINSIC(void, wait, (const Group &group), group.sync())
template <unsigned int Stages, class Group>
TYCHO_INTRINSIC(void, wait_prior, (const Group &group), group.sync())
}
/* clang-format on */

#endif
