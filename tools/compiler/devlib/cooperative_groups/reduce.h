/* SPDX-License-Identifier: MIT */
/* Reductions and scans over a tile or a coalesced group. They keep the ranks' order. */
#ifndef TYCHO_COOPERATIVE_REDUCE_H
#define TYCHO_COOPERATIVE_REDUCE_H

#pragma clang system_header

#include "../cooperative_groups.h"

/* clang-format off */
namespace cooperative_groups {

#define TYCHO_OPERATION(name, result)                                          \
	template <class T> struct name {                                       \
		TYCHO_MEMBER T operator()(T a, T b) const { return result; }   \
	};

TYCHO_OPERATION(plus, a + b)
TYCHO_OPERATION(less, b < a ? b : a)
TYCHO_OPERATION(greater, a < b ? b : a)
TYCHO_OPERATION(bit_and, a & b)
TYCHO_OPERATION(bit_or, a | b)
TYCHO_OPERATION(bit_xor, a ^ b)

template <class Group, class T, class Operation>
TYCHO_DEVICE T __scan_lanes(const Group &group, T value, Operation operation)
{
	for (unsigned int step = 1; step < group.size(); step *= 2) {
		T before = group.shfl_up(value, step);

		if (step <= group.thread_rank())
			value = operation(before, value);
	}
	return value;
}

/* A thread's inclusive result, and with it the means to find two others. */
template <class Group, class T, bool SeveralWarps> struct __scan {
	const Group &group;
	T own;

	template <class Operation>
	TYCHO_MEMBER __scan(const Group &g, T value, Operation operation)
		: group(g), own(__scan_lanes(g, value, operation)) {}
	TYCHO_MEMBER T last() const { return group.shfl(own, group.size() - 1); }
	TYCHO_MEMBER T previous() const { return group.shfl_up(own, 1); }
};

template <class Group, class T> struct __scan<Group, T, true> {
	static constexpr unsigned int warps = Group::size() / 32;
	__tile<32> warp;
	/* Lane n of totals has the result of warp n's last thread. */
	T own, totals, before_warp;

	template <class Operation>
	TYCHO_MEMBER __scan(const Group &group, T value, Operation operation)
		: warp(static_cast<const thread_group &>(group)),
		  own(__scan_lanes(warp, value, operation)),
		  totals(__scan_lanes(__tile<warps>(static_cast<const thread_group &>(group)),
				      group.__exchange(own, 31, __lane() % warps), operation)),
		  before_warp(warp.shfl(totals, warp.meta_group_rank() - 1))
	{
		if (warp.meta_group_rank())
			own = operation(before_warp, own);
	}
	TYCHO_MEMBER T last() const { return warp.shfl(totals, warps - 1); }
	TYCHO_MEMBER T previous() const
	{
		T below = warp.shfl_up(own, 1);

		return __lane() ? below : before_warp;
	}
};

#define TYCHO_SCAN __scan<Group, T, !__is_base_of(coalesced_group, Group)>(group, value, operation)

template <class Group, class T, class Operation>
TYCHO_INTRINSIC(T, reduce, (const Group &group, T value, Operation operation), TYCHO_SCAN.last())

template <class Group, class T, class Operation = plus<T>>
TYCHO_INTRINSIC(T, inclusive_scan, (const Group &group, T value, Operation operation = Operation()),
		TYCHO_SCAN.own)

template <class Group, class T, class Operation = plus<T>>
TYCHO_DEVICE T exclusive_scan(const Group &group, T value, Operation operation = Operation())
{
	T previous = TYCHO_SCAN.previous();

	return group.thread_rank() ? previous : T();
}

#undef TYCHO_SCAN
}
/* clang-format on */

#endif
