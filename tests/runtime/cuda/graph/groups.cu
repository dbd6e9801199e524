// SPDX-License-Identifier: MIT
/* Cooperative launches, and cooperative groups. */
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/scan.h>

#include "fixtures.h"

namespace cg = cooperative_groups;

#define THREADS 64
#define ROUNDS 6
/* So that an SM holds only a few blocks. */
#define SHARED_BYTES 15000

/* Each round needs all of the last, from blocks that run at different speeds. */
static __global__ void rotate(int *values, unsigned int sleep_ns)
{
	cg::grid_group grid = cg::this_grid();
	const cg::thread_group &generic = grid;
	unsigned int own = grid.thread_rank(), size = generic.size();

	values[own] = grid.is_valid() ? own : 0;
	for (int round = 0; round < ROUNDS; round++) {
		grid.sync();
		__nanosleep((grid.block_rank() + round) % 3 * sleep_ns);
		int taken = values[(own + THREADS + 1) % size];

		generic.sync();
		values[own] = taken;
	}
}

static int most_blocks()
{
	int blocks, sms;

	CHECK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, rotate, THREADS, SHARED_BYTES));
	CHECK(cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0));
	return blocks * sms;
}

static cudaError_t launch(dim3 grid, int *values, cudaStream_t stream = 0,
			  unsigned int sleep_ns = 3000)
{
	void *arguments[] = { &values, &sleep_ns };

	return cudaLaunchCooperativeKernel(rotate, grid, THREADS, arguments, SHARED_BYTES, stream);
}

static void require_rotated(Mirror<int> &values)
{
	std::vector<int> result = values.fetch();

	for (size_t n = 0; n < result.size(); n++)
		REQUIRE(result[n] == (int)((n + ROUNDS * (THREADS + 1)) % result.size()));
	values.send();
}

static void the_largest_grid_meets_and_a_larger_is_refused()
{
	int blocks = most_blocks(), rows = blocks % 3 ? 2 : 3, can;
	Mirror<int> values(blocks * THREADS);

	CHECK(cudaDeviceGetAttribute(&can, cudaDevAttrCooperativeLaunch, 0));
	REQUIRE(can);
	FAILS(cudaErrorCooperativeLaunchTooLarge, launch(blocks + 1, values.device));
	CHECK(launch(dim3(blocks / rows, rows), values.device));
	require_rotated(values);
}

static __global__ void idle(unsigned int ns)
{
	__nanosleep(ns);
}

static void grids_meet_beside_others_and_when_preempted()
{
	int blocks = most_blocks();
	Mirror<int> first(blocks * THREADS), second(blocks * THREADS);
	cudaStream_t one = new_stream(), two = new_stream(), other = new_stream(), urgent;

	CHECK(cudaStreamCreateWithPriority(&urgent, 0, -1));
	idle<<<blocks / 2, 32, SHARED_BYTES, other>>>(400000);
	CHECK(launch(blocks, first.device, one, 200000));
	CHECK(launch(blocks, second.device, two, 200000));
	for (int n = 0; cudaStreamQuery(two) == cudaErrorNotReady; n++) {
		idle<<<1 + n * 7 % blocks, 32, SHARED_BYTES, urgent>>>(20000);
		CHECK(cudaStreamSynchronize(urgent));
		usleep(200);
	}
	require_rotated(first);
	require_rotated(second);
}

static void a_cooperative_launch_can_be_captured()
{
	Mirror<int> values(2 * THREADS);
	cudaStream_t stream = new_stream();
	cudaKernelNodeAttrValue value;
	cudaGraphNode_t node;
	cudaGraph_t graph;
	size_t count = 1;

	CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
	CHECK(launch(2, values.device, stream));
	CHECK(cudaStreamEndCapture(stream, &graph));
	CHECK(cudaGraphGetNodes(graph, &node, &count));
	CHECK(cudaGraphKernelNodeGetAttribute(node, cudaKernelNodeAttributeCooperative, &value));
	REQUIRE(value.cooperative);
	run(instantiate(graph));
	require_rotated(values);
}

static __global__ void needs_local_memory(int *p)
{
	volatile int own[4096];

	own[*p] = 1;
	*p = own[p[1]];
}

static void a_grid_without_enough_local_memory_is_refused()
{
	int *p = NULL;
	void *arguments[] = { &p };

	FAILS(cudaErrorCooperativeLaunchTooLarge,
	      cudaLaunchCooperativeKernel(needs_local_memory, 20, 512, arguments));
}

static void an_ordinary_launch_traps_at_the_barrier()
{
	int *values;

	CHECK(cudaMalloc(&values, 2 * THREADS * sizeof(int)));
	CHECK(launch(2, values));
	rotate<<<2, THREADS>>>(values, 0);
	FAILS(cudaErrorLaunchFailure, cudaDeviceSynchronize());
}

/* x -> a x + b. Applying one after another does not commute, and it takes two words. */
struct Map {
	unsigned long long a, b;

	bool operator==(const Map &other) const
	{
		return a == other.a && b == other.b;
	}
};

struct Compose {
	__host__ __device__ Map operator()(Map first, Map second) const
	{
		return { first.a * second.a, first.b * second.a + second.b };
	}
};

static __host__ __device__ Map map_of(unsigned int thread)
{
	return { 2 * thread + 3, thread };
}

struct Results {
	Map total, inclusive, exclusive;
	int shuffled, any, all, meta_rank, meta_size;
};

template <class Group> static __device__ void collect(const Group &g, Results *results)
{
	Map own = map_of(threadIdx.x);

	results[threadIdx.x] = { cg::reduce(g, own, Compose()),
				 cg::inclusive_scan(g, own, Compose()),
				 cg::exclusive_scan(g, own, Compose()),
				 (int)g.shfl(threadIdx.x, g.size() - 2),
				 g.any(threadIdx.x == 100),
				 g.all(threadIdx.x != 200),
				 (int)g.meta_group_rank(),
				 (int)g.meta_group_size() };
}

/* The last has tiles of a tile. */
static __global__ void use_groups(Results (*results)[256])
{
	__shared__ cg::experimental::block_tile_memory<8, 256> memory;
	cg::thread_block block = cg::experimental::this_thread_block(memory);
	auto warp = cg::tiled_partition<32>(block);
	auto half = cg::experimental::tiled_partition<128>(block);

	collect(cg::tiled_partition<8>(block), results[0]);
	collect(cg::labeled_partition(warp, warp.thread_rank() % 3), results[1]);
	collect(cg::binary_partition(warp, warp.thread_rank() >= 5), results[2]);
	collect(half, results[3]);
	collect(cg::tiled_partition<64>(half), results[4]);
}

/* A thread's group is the nth of count in its parent, which has that many threads. */
template <class Rank>
static void require_group(const Results *results, int parent, int count, Rank rank)
{
	for (int t = 0; t < 256; t++) {
		Map total = { 1, 0 }, before = {}, own;
		const Results &r = results[t];
		std::vector<int> members;

		for (int m = t / parent * parent; m / parent == t / parent; m++) {
			if (rank(m % parent) != rank(t % parent))
				continue;
			before = m == t && !members.empty() ? total : before;
			total = Compose()(total, map_of(m));
			own = m == t ? total : own;
			members.push_back(m);
		}
		REQUIRE(r.total == total && r.inclusive == own && r.exclusive == before);
		REQUIRE(r.shuffled == members[members.size() - 2]);
		REQUIRE(r.any == std::count(members.begin(), members.end(), 100));
		REQUIRE(r.all == !std::count(members.begin(), members.end(), 200));
		REQUIRE(r.meta_rank == rank(t % parent) && r.meta_size == count);
	}
}

static void groups_of_each_kind_reduce_and_scan_in_order()
{
	Mirror<Results> results(5 * 256);

	use_groups<<<1, 256>>>((Results(*)[256])results.device);
	std::vector<Results> r = results.fetch();

	require_group(&r[0], 256, 32, [](int t) { return t / 8; });
	require_group(&r[256], 32, 3, [](int t) { return t % 3; });
	require_group(&r[512], 32, 2, [](int t) { return int(t >= 5); });
	require_group(&r[768], 256, 2, [](int t) { return t / 128; });
	require_group(&r[1024], 128, 2, [](int t) { return t / 64; });
}

static __global__ void reverse(char *data)
{
	__shared__ __align__(4) char staged[204];
	cg::thread_block block = cg::this_thread_block();

	cg::memcpy_async(block, staged, data, 100);
	cg::memcpy_async(block, staged + 100, 101, data + 100, 500);
	cg::wait(block);
	for (int n = threadIdx.x; n < 201; n += blockDim.x)
		data[n] = staged[200 - n];
}

static void a_block_copies_together()
{
	Mirror<char> data(201);

	reverse<<<1, 64>>>(data.fill(rand));
	std::vector<char> result = data.fetch();

	REQUIRE(std::equal(data.rbegin(), data.rend(), result.begin()));
}

int main(int argc, char **argv)
{
	const Case cases[] = {
		CASE(the_largest_grid_meets_and_a_larger_is_refused),
		CASE(grids_meet_beside_others_and_when_preempted),
		CASE(a_cooperative_launch_can_be_captured),
		CASE(a_grid_without_enough_local_memory_is_refused),
		CASE(an_ordinary_launch_traps_at_the_barrier),
		CASE(groups_of_each_kind_reduce_and_scan_in_order),
		CASE(a_block_copies_together),
	};

	return run_cases(cases, argc, argv);
}
