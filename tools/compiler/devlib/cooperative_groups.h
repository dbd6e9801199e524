/* SPDX-License-Identifier: MIT */
/* Cooperative groups: a grid, a block, its tiles, and the lanes that run together. */
#ifndef TYCHO_COOPERATIVE_GROUPS_H
#define TYCHO_COOPERATIVE_GROUPS_H

#pragma clang system_header

#include "cooperative_groups/tycho_grid.h"
#include "cuda_runtime.h"

/* clang-format off */
namespace cooperative_groups {

#define TYCHO_MEMBER __device__ TYCHO_INLINE

TYCHO_INTRINSIC(unsigned int, __rank_in_block, (),
		(threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x)
TYCHO_INTRINSIC(unsigned int, __block_size, (), blockDim.x * blockDim.y * blockDim.z)
TYCHO_INTRINSIC(unsigned int, __lane, (), __nvvm_read_ptx_sreg_laneid())
TYCHO_INTRINSIC(unsigned long long, __block_rank, (),
		(unsigned long long)(blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x)
TYCHO_INTRINSIC(unsigned long long, __block_count, (),
		(unsigned long long)(gridDim.z * gridDim.y) * gridDim.x)

/* What tiles of several warps need in shared memory; see block_tile_memory. */
struct __warp_memory {
	/* What the warp tells the rest of its tile. */
	unsigned long long message;
	/* The barrier of the tile whose second half starts with this warp. */
	unsigned int arrivals;
};

/* A barrier counts for ever, and opens at each multiple of those who meet there. */
template <class Count>
TYCHO_DEVICE void __meet(Count *arrivals, Count members, unsigned int sleep_ns)
{
	__threadfence();
	Count number = atomicAdd(arrivals, 1), first = number - number % members;

	while (*(volatile Count *)arrivals - first < members)
		if (sleep_ns)
			__nanosleep(sleep_ns);
	__threadfence();
}

TYCHO_DEVICE void __sync_warps(__warp_memory *first, unsigned int warps)
{
	__syncwarp();
	if (!__lane())
		__meet(&first[warps / 2].arrivals, warps, 0);
	__syncwarp();
}

/* A static variable, so that only the modules that use it have it. */
inline __device__ __tycho_grid_barrier &__grid_barrier()
{
	static __device__ __tycho_grid_barrier barrier __asm__(TYCHO_GRID_BARRIER);

	return barrier;
}

/* Every group is one of these, and can be passed as one. */
class thread_group {
public:
	enum __extent { __LANES, __WARPS, __BLOCK, __GRID } __kind;
	/* A mask of this warp's lanes. */
	unsigned int __lanes;
	/* How many of its warps have memory, and that of the first. */
	unsigned int __warps;
	__warp_memory *__memory;
	/* Only this_grid() names the barrier, which other kernels can thus do without. */
	__tycho_grid_barrier *__barrier;

	TYCHO_MEMBER explicit thread_group(__extent kind, unsigned int lanes = 0)
		: __kind(kind), __lanes(lanes), __warps(0), __memory(0), __barrier(0) {}
	TYCHO_MEMBER unsigned int size() const
	{
		return __kind == __LANES ? __popc(__lanes) :
		       __kind == __WARPS ? __warps * 32 :
		       __kind == __BLOCK ? __block_size() : __block_count() * __block_size();
	}
	TYCHO_MEMBER unsigned int num_threads() const { return size(); }
	TYCHO_MEMBER unsigned int thread_rank() const
	{
		return __kind == __LANES ? __popc(__lanes & ((1U << __lane()) - 1)) :
		       __kind == __WARPS ? __rank_in_block() & (__warps * 32 - 1) :
		       __kind == __BLOCK ? __rank_in_block() :
					   __block_rank() * __block_size() + __rank_in_block();
	}
	TYCHO_MEMBER void sync() const
	{
		if (__kind == __LANES)
			__syncwarp(__lanes);
		else if (__kind == __WARPS)
			__sync_warps(__memory, __warps);
		else if (__kind == __BLOCK)
			__syncthreads();
		else
			__sync_grid();
	}
	TYCHO_MEMBER int __lane_of(unsigned int rank) const { return __fns(__lanes, 0, rank + 1); }
	TYCHO_MEMBER bool __is_cooperative() const
	{
		return *(volatile unsigned long long *)&__barrier->blocks == __block_count();
	}
	/* After an ordinary launch it might wait for blocks that cannot start. */
	TYCHO_MEMBER void __sync_grid() const
	{
		__syncthreads();
		if (!__rank_in_block()) {
			if (!__is_cooperative())
				__trap();
			__meet(&__barrier->arrivals, __block_count(), TYCHO_GRID_SLEEP_NS);
		}
		__syncthreads();
	}
};

class grid_group : public thread_group {
public:
	TYCHO_MEMBER grid_group() : thread_group(__GRID) { __barrier = &__grid_barrier(); }
	TYCHO_MEMBER bool is_valid() const { return __is_cooperative(); }
	TYCHO_MEMBER void sync() const { __sync_grid(); }
	static TYCHO_MEMBER unsigned long long size() { return __block_count() * __block_size(); }
	static TYCHO_MEMBER unsigned long long num_threads() { return size(); }
	static TYCHO_MEMBER unsigned long long thread_rank()
	{
		return __block_rank() * __block_size() + __rank_in_block();
	}
	static TYCHO_MEMBER unsigned long long num_blocks() { return __block_count(); }
	static TYCHO_MEMBER unsigned long long block_rank() { return __block_rank(); }
	static TYCHO_MEMBER dim3 block_index() { return blockIdx; }
	static TYCHO_MEMBER dim3 group_dim() { return gridDim; }
	static TYCHO_MEMBER dim3 dim_blocks() { return gridDim; }
};

class thread_block : public thread_group {
public:
	TYCHO_MEMBER thread_block() : thread_group(__BLOCK) {}
	TYCHO_MEMBER explicit thread_block(__warp_memory *memory) : thread_group(__BLOCK)
	{
		__warps = __block_size() / 32;
		__memory = memory;
	}
	static TYCHO_MEMBER void sync() { __syncthreads(); }
	static TYCHO_MEMBER unsigned int size() { return __block_size(); }
	static TYCHO_MEMBER unsigned int num_threads() { return __block_size(); }
	static TYCHO_MEMBER unsigned int thread_rank() { return __rank_in_block(); }
	static TYCHO_MEMBER dim3 group_index() { return blockIdx; }
	static TYCHO_MEMBER dim3 thread_index() { return threadIdx; }
	static TYCHO_MEMBER dim3 group_dim() { return blockDim; }
	static TYCHO_MEMBER dim3 dim_threads() { return blockDim; }
};

class coalesced_group : public thread_group {
public:
	/* Its place among the groups that its parent was divided into. */
	unsigned int __meta_rank, __meta_size;

	TYCHO_MEMBER explicit coalesced_group(unsigned int lanes, unsigned int meta_rank = 0,
					      unsigned int meta_size = 1)
		: thread_group(__LANES, lanes), __meta_rank(meta_rank), __meta_size(meta_size) {}
	TYCHO_MEMBER unsigned int meta_group_rank() const { return __meta_rank; }
	TYCHO_MEMBER unsigned int meta_group_size() const { return __meta_size; }
	TYCHO_MEMBER void sync() const { __syncwarp(__lanes); }
	template <class T> TYCHO_MEMBER T shfl(T value, unsigned int rank) const
	{
		return __tycho_shuffle(__lanes, value, __lane_of(rank % size()));
	}
	template <class T> TYCHO_MEMBER T shfl_down(T value, unsigned int step) const
	{
		return shfl(value, thread_rank() + (thread_rank() + step < size() ? step : 0));
	}
	template <class T> TYCHO_MEMBER T shfl_up(T value, unsigned int step) const
	{
		return shfl(value, thread_rank() - (step <= thread_rank() ? step : 0));
	}
	TYCHO_MEMBER int any(int vote) const { return __any_sync(__lanes, vote); }
	TYCHO_MEMBER int all(int vote) const { return __all_sync(__lanes, vote); }
	TYCHO_MEMBER unsigned int ballot(int vote) const { return __ranks(__ballot_sync(__lanes, vote)); }
	template <class T> TYCHO_MEMBER unsigned int match_any(T value) const
	{
		return __ranks(__match_any_sync(__lanes, value));
	}
	template <class T> TYCHO_MEMBER unsigned int match_all(T value, int &all) const
	{
		return __ranks(__match_all_sync(__lanes, value, &all));
	}
	TYCHO_MEMBER unsigned int __ranks(unsigned int lanes) const
	{
		unsigned int ranks = 0, rank = 0;

		for (unsigned int left = __lanes; left; left &= left - 1, rank++)
			ranks |= (unsigned int)!!(lanes & left & -left) << rank;
		return ranks;
	}
};

TYCHO_INTRINSIC(unsigned int, __tile_lanes, (unsigned int size),
		~0U >> (32 - size) << (__lane() & -size))

TYCHO_INTRINSIC(unsigned int, __tile_count, (const thread_group &parent, unsigned int size),
		(parent.size() + size - 1) / size)

/* A tile within a warp. */
template <unsigned int Size, bool SeveralWarps = (Size > 32)>
class __tile : public coalesced_group {
public:
	TYCHO_MEMBER explicit __tile(const thread_group &parent)
		: coalesced_group(__tile_lanes(Size), parent.thread_rank() / Size,
				  __tile_count(parent, Size)) {}
	static TYCHO_MEMBER constexpr unsigned int size() { return Size; }
	static TYCHO_MEMBER constexpr unsigned int num_threads() { return Size; }
	static TYCHO_MEMBER unsigned int thread_rank() { return __lane() % Size; }
	template <class T> TYCHO_MEMBER T shfl(T value, unsigned int rank) const
	{
		return __tycho_shuffle(__lanes, value, (__lane() & -Size) + rank % Size);
	}
	template <class T> TYCHO_MEMBER T shfl_down(T value, unsigned int step) const
	{
		return shfl(value, thread_rank() + (thread_rank() + step < Size ? step : 0));
	}
	template <class T> TYCHO_MEMBER T shfl_up(T value, unsigned int step) const
	{
		return shfl(value, thread_rank() - (step <= thread_rank() ? step : 0));
	}
	template <class T> TYCHO_MEMBER T shfl_xor(T value, unsigned int mask) const
	{
		return shfl(value, thread_rank() ^ mask);
	}
	TYCHO_MEMBER unsigned int ballot(int vote) const
	{
		return __ballot_sync(__lanes, vote) >> (__lane() & -Size);
	}
};

template <unsigned int Size>
class __tile<Size, true> : public thread_group {
public:
	unsigned int __meta_rank, __meta_size;

	TYCHO_MEMBER explicit __tile(const thread_group &parent)
		: thread_group(__WARPS), __meta_rank(parent.thread_rank() / Size),
		  __meta_size(__tile_count(parent, Size))
	{
		/* It needs a block_tile_memory, and must divide its parent. */
		if (!parent.__warps || parent.size() % Size)
			__trap();
		__warps = Size / 32;
		__memory = parent.__memory + __meta_rank * __warps;
	}
	static TYCHO_MEMBER constexpr unsigned int size() { return Size; }
	static TYCHO_MEMBER constexpr unsigned int num_threads() { return Size; }
	static TYCHO_MEMBER unsigned int thread_rank() { return __rank_in_block() % Size; }
	TYCHO_MEMBER unsigned int meta_group_rank() const { return __meta_rank; }
	TYCHO_MEMBER unsigned int meta_group_size() const { return __meta_size; }
	TYCHO_MEMBER void sync() const { __sync_warps(__memory, Size / 32); }
	/* Each warp sends one lane's value, and each thread gets that of some warp. */
	template <class T> TYCHO_MEMBER T __exchange(T value, unsigned int lane, unsigned int warp) const
	{
		unsigned long long words[(sizeof(T) + 7) / 8] = {};

		__builtin_memcpy(words, &value, sizeof(T));
		for (unsigned long long &word : words) {
			if (__lane() == lane)
				__memory[thread_rank() / 32].message = word;
			sync();
			word = __memory[warp].message;
			sync();
		}
		__builtin_memcpy(&value, words, sizeof(T));
		return value;
	}
	/* All threads must name the same rank. */
	template <class T> TYCHO_MEMBER T shfl(T value, unsigned int rank) const
	{
		return __exchange(value, rank % 32, rank % Size / 32);
	}
	TYCHO_MEMBER int any(int vote) const
	{
		return __any_sync(~0U, __exchange(__any_sync(~0U, vote), 0, __lane() % (Size / 32)));
	}
	TYCHO_MEMBER int all(int vote) const { return !any(!vote); }
};

template <unsigned int Size, class Parent = void>
class thread_block_tile : public __tile<Size> {
	static_assert(Size && Size <= 1024 && !(Size & (Size - 1)),
		      "a tile's size is a power of two, up to 1024");

public:
	TYCHO_MEMBER explicit thread_block_tile(const thread_group &parent) : __tile<Size>(parent) {}
	template <class Other>
	TYCHO_MEMBER thread_block_tile(const thread_block_tile<Size, Other> &tile)
		: __tile<Size>(static_cast<const __tile<Size> &>(tile)) {}
};

/* A __shared__ variable, for this_thread_block(). */
template <unsigned int MaxBlockSize = 1024> struct block_tile_memory {
	__warp_memory __warps[(MaxBlockSize + 31) / 32];
};

TYCHO_INTRINSIC(grid_group, this_grid, (), grid_group())
TYCHO_INTRINSIC(thread_block, this_thread_block, (), thread_block())
TYCHO_INTRINSIC(thread_block_tile<1>, this_thread, (),
		thread_block_tile<1>(coalesced_group(1U << __lane())))
TYCHO_INTRINSIC(coalesced_group, coalesced_threads, (), coalesced_group(__activemask()))

/* All threads of the block must call this. */
template <unsigned int MaxBlockSize>
TYCHO_DEVICE thread_block this_thread_block(block_tile_memory<MaxBlockSize> &memory)
{
	if (__block_size() > MaxBlockSize)
		__trap();
	__syncthreads();
	if (!__lane())
		memory.__warps[__rank_in_block() / 32].arrivals = 0;
	__syncthreads();
	return thread_block(memory.__warps);
}

template <unsigned int Size, class Parent>
TYCHO_DEVICE thread_block_tile<Size, Parent> tiled_partition(const Parent &parent)
{
	return thread_block_tile<Size, Parent>(static_cast<const thread_group &>(parent));
}

TYCHO_DEVICE coalesced_group tiled_partition(const thread_group &parent, unsigned int size)
{
	if (!size || size > 32 || size & (size - 1))
		__trap();
	unsigned int rank = parent.thread_rank() / size;

	return coalesced_group(parent.__lanes ? __match_any_sync(parent.__lanes, rank) :
						__tile_lanes(size),
			       rank, __tile_count(parent, size));
}

TYCHO_DEVICE coalesced_group labeled_partition(const coalesced_group &parent, int label)
{
	unsigned int lanes = __match_any_sync(parent.__lanes, label), first = lanes & -lanes;
	unsigned int firsts = __ballot_sync(parent.__lanes, first >> __lane() & 1);

	return coalesced_group(lanes, __popc(firsts & (first - 1)), __popc(firsts));
}

TYCHO_DEVICE coalesced_group binary_partition(const coalesced_group &parent, bool side)
{
	unsigned int yes = __ballot_sync(parent.__lanes, side), no = parent.__lanes & ~yes;

	return coalesced_group(side ? yes : no, side && no, !!yes + !!no);
}

/* The names of CUDA 11. Values of any size pass between our warps. */
namespace experimental {
template <unsigned int MaxValueBytes = 8, unsigned int MaxBlockSize = 1024>
struct block_tile_memory : cooperative_groups::block_tile_memory<MaxBlockSize> {};

using cooperative_groups::this_thread_block;
using cooperative_groups::tiled_partition;
}

template <class Group> TYCHO_INTRINSIC(void, sync, (const Group &group), group.sync())
template <class Group> TYCHO_INTRINSIC(void, synchronize, (const Group &group), group.sync())
template <class Group> TYCHO_INTRINSIC(unsigned int, thread_rank, (const Group &group), group.thread_rank())
template <class Group> TYCHO_INTRINSIC(unsigned int, group_size, (const Group &group), group.size())
}
/* clang-format on */

/* Programs for our release 0.1 expect these here. */
#include "cooperative_groups/reduce.h"

#endif
