// SPDX-License-Identifier: MIT
/* How the lanes of a warp part and meet, in code as people write it. */
#include "cases.h"

#define ALL 0xffffffffU

enum Operation { SHUFFLE, SHUFFLE_DOWN, BALLOT, MATCH };

/* Only the first lane of each warp sets its variable. */
template <Operation operation> __global__ void reserve(int *next, int *seen)
{
	int lane = threadIdx.x % 32, first;

	if (!lane)
		first = atomicAdd(next, 1) + 1;
	if (operation == SHUFFLE)
		first = __shfl_sync(ALL, first, 0);
	else if (operation == SHUFFLE_DOWN)
		first = __shfl_down_sync(ALL, first, 0);
	else if (operation == BALLOT)
		first = __ballot_sync(ALL, first) & 1;
	else
		first = __match_any_sync(ALL, first) & 1;
	if (!lane)
		atomicAdd(seen, first);
}

static void a_variable_that_one_lane_has_set_leaves_the_others_out()
{
	Mirror<int> sums(8);

	reserve<SHUFFLE><<<1, 96>>>(sums.device, sums.device + 1);
	reserve<SHUFFLE_DOWN><<<1, 96>>>(sums.device + 2, sums.device + 3);
	reserve<BALLOT><<<1, 96>>>(sums.device + 4, sums.device + 5);
	reserve<MATCH><<<1, 96>>>(sums.device + 6, sums.device + 7);
	REQUIRE(sums.fetch() == std::vector<int>{ 3, 6, 3, 6, 3, 3, 3, 3 });
}

__global__ void poll_unevenly(volatile int *one, int *counter,
			      unsigned int *masks)
{
	int sum = 0;

	for (int n = 0; n < 3 * threadIdx.x; n++)
		sum += *one;
	masks[threadIdx.x] = __activemask();
	while (sum-- > 0)
		atomicAdd(counter, 1);
	masks[32 + threadIdx.x] = __activemask();
}

static void lanes_meet_after_loops_of_volatiles_and_atomics()
{
	Mirror<unsigned int> masks(64);
	Mirror<int> words(2);

	words[0] = 1;
	poll_unevenly<<<1, 32>>>(words.send(), words.device + 1, masks.device);
	REQUIRE(masks.fetch() == std::vector<unsigned int>(64, ALL));
	REQUIRE(words.fetch()[1] == 3 * 31 * 32 / 2);
}

enum Wait { NOT_AT_ALL, BACKING_OFF, COUNTING, PAUSING, WATCHING, EXCHANGING };

/* With a body, the loop's first attempt ends up before it. */
template <Wait wait> __device__ __forceinline__ void take(int *lock, int *tries)
{
	unsigned int ns = 8;

	while (wait == EXCHANGING ? atomicExch(lock, 1) : atomicCAS(lock, 0, 1)) {
		if (wait == BACKING_OFF || wait == EXCHANGING) {
			__nanosleep(ns);
			ns *= ns < 256 ? 2 : 1;
		} else if (wait == COUNTING) {
			atomicAdd(tries, 1);
		} else if (wait == PAUSING) {
			for (volatile int n = 0; n < 10; n = n + 1)
				;
		} else if (wait == WATCHING) {
			while (*(volatile int *)lock)
				;
		}
	}
}

template <Wait wait>
__global__ void count_under_lock(int *locks, volatile int *counts)
{
	int which = threadIdx.x % 3;

	take<wait>(&locks[which], &locks[3]);
	__threadfence();
	counts[which] = counts[which] + 1;
	__threadfence();
	atomicExch(&locks[which], 0);
	if (__activemask() != ALL)
		counts[3] = 1;
}

static void lanes_take_a_lock_in_turn_and_meet_after_it()
{
	Mirror<int> locks(4), counts(4);

	for (auto kernel : { count_under_lock<NOT_AT_ALL>, count_under_lock<BACKING_OFF>,
			     count_under_lock<COUNTING>, count_under_lock<PAUSING>,
			     count_under_lock<WATCHING>, count_under_lock<EXCHANGING> }) {
		kernel<<<2, 96>>>(locks.device, counts.send());
		REQUIRE(counts.fetch() == std::vector<int>{ 64, 64, 64, 0 });
	}
}

__global__ void hand_over(volatile int *words)
{
	if (threadIdx.x) {
		while (!words[0])
			;
		atomicAdd((int *)&words[1], words[0]);
	} else {
		words[0] = 5;
	}
}

static void lanes_can_wait_for_one_of_their_own_warp()
{
	Mirror<int> words(2);

	hand_over<<<1, 32>>>(words.device);
	REQUIRE(words.fetch()[1] == 31 * 5);
}

/* The second warp has 8 lanes left, and the third takes no part. */
__global__ void meet_in_pairs(int *words)
{
	if (threadIdx.x >= 40)
		return;
	if (threadIdx.x == 39)
		words[0] = 9;
	asm volatile("bar.sync 3, 64;" ::: "memory");
	atomicAdd(&words[1], ((volatile int *)words)[0]);
}

static void a_barrier_counts_whole_warps()
{
	Mirror<int> words(2);

	meet_in_pairs<<<1, 96>>>(words.device);
	REQUIRE(words.fetch()[1] == 40 * 9);
}

__global__ void shuffle_in_eight(int *words)
{
	int value = words[threadIdx.x];

	if (threadIdx.x < 8)
		value = __shfl_down_sync(0xff, value, 4);
	words[threadIdx.x] = value;
}

static void a_lane_that_takes_no_part_in_a_shuffle_gives_zero()
{
	Mirror<int> words(32);
	int next = 100;

	shuffle_in_eight<<<1, 32>>>(words.fill([&] { return next++; }));
	std::vector<int> got = words.fetch();

	REQUIRE(got[3] == 107 && got[4] == 0 && got[7] == 0 && got[8] == 108);
}

int main(int argc, char **argv)
{
	static const Case cases[] = {
		CASE(a_variable_that_one_lane_has_set_leaves_the_others_out),
		CASE(lanes_meet_after_loops_of_volatiles_and_atomics),
		CASE(lanes_take_a_lock_in_turn_and_meet_after_it),
		CASE(lanes_can_wait_for_one_of_their_own_warp),
		CASE(a_barrier_counts_whole_warps),
		CASE(a_lane_that_takes_no_part_in_a_shuffle_gives_zero),
	};

	return run_cases(cases, argc, argv);
}
