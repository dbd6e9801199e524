// SPDX-License-Identifier: MIT
/* Debian's Thrust and CUB, against the C++ library on the CPU. */
#include <cub/cub.cuh>
#include <cuda_bf16.h>
#include <thrust/adjacent_difference.h>
#include <thrust/device_vector.h>
#include <thrust/execution_policy.h>
#include <thrust/merge.h>
#include <thrust/partition.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>

#include <numeric>

#include "cases.h"

/* Several tiles of each algorithm, and part of one more. */
#define COUNT 20011
#define THREADS 128
#define ITEMS 4

typedef std::vector<int> Host;
typedef thrust::device_vector<int> Device;

static Host random_values(size_t count = COUNT)
{
	Host values(count);

	for (int &value : values)
		value = rand() % 20001 - 10000;
	return values;
}

static Host sorted(Host values)
{
	std::sort(values.begin(), values.end());
	return values;
}

static Host running_sums(Host values)
{
	std::partial_sum(values.begin(), values.end(), values.begin());
	return values;
}

static bool same(const Device &device, const Host &host)
{
	Host copy(device.size());

	thrust::copy(device.begin(), device.end(), copy.begin());
	return copy == host;
}

struct IsOdd {
	__host__ __device__ bool operator()(int value) const { return value & 1; }
};

struct BySize {
	__host__ __device__ bool operator()(int a, int b) const { return a * a < b * b; }
};

static void thrust_sorts_by_radix_and_by_merging()
{
	Host host = random_values();
	Device by_value(host), by_size(host);

	thrust::sort(by_value.begin(), by_value.end());
	REQUIRE(same(by_value, sorted(host)));
	thrust::stable_sort(by_size.begin(), by_size.end(), BySize());
	std::stable_sort(host.begin(), host.end(), BySize());
	REQUIRE(same(by_size, host));
}

static void thrust_scans_and_reduces()
{
	Host host = random_values();
	Device device(host);

	REQUIRE(thrust::reduce(device.begin(), device.end()) ==
		std::accumulate(host.begin(), host.end(), 0));
	thrust::inclusive_scan(device.begin(), device.end(), device.begin());
	REQUIRE(same(device, running_sums(host)));
}

static void thrust_merges()
{
	Host a = sorted(random_values()), b = sorted(random_values(777));
	Device first(a), second(b), merged(a.size() + b.size());

	thrust::merge(first.begin(), first.end(), second.begin(), second.end(),
		      merged.begin());
	a.insert(a.end(), b.begin(), b.end());
	REQUIRE(same(merged, sorted(a)));
}

static void thrust_partitions()
{
	Host host = random_values();
	Device device(host);

	REQUIRE(thrust::stable_partition(device.begin(), device.end(), IsOdd()) -
			device.begin() ==
		std::stable_partition(host.begin(), host.end(), IsOdd()) - host.begin());
	REQUIRE(same(device, host));
}

__global__ void in_a_block(const int *in, int *ordered, int *sums, int *total)
{
	typedef cub::BlockRadixSort<int, THREADS, ITEMS> Sort;
	typedef cub::BlockScan<int, THREADS> Scan;
	typedef cub::BlockReduce<int, THREADS> Reduce;
	__shared__ Sort::TempStorage for_sort;
	__shared__ Scan::TempStorage for_scan;
	__shared__ Reduce::TempStorage for_reduce;
	int values[ITEMS], scanned[ITEMS], sum;

	cub::LoadDirectBlocked(threadIdx.x, in, values);
	Scan(for_scan).InclusiveSum(values, scanned);
	cub::StoreDirectBlocked(threadIdx.x, sums, scanned);
	sum = Reduce(for_reduce).Sum(values);
	if (!threadIdx.x)
		*total = sum;
	Sort(for_sort).Sort(values);
	cub::StoreDirectBlocked(threadIdx.x, ordered, values);
}

static void cub_sorts_scans_and_reduces_in_a_block()
{
	Host host = random_values(THREADS * ITEMS);
	Device in(host), ordered(host.size()), sums(host.size()), total(1);

	in_a_block<<<1, THREADS>>>(in.data().get(), ordered.data().get(),
				   sums.data().get(), total.data().get());
	REQUIRE(same(ordered, sorted(host)));
	REQUIRE(same(sums, running_sums(host)));
	REQUIRE(total[0] == running_sums(host).back());
}

/* Each of CUB's calls is made twice: first for the size of its scratch space. */
#define WITH_SCRATCH(function, ...)                                     \
	do {                                                            \
		size_t bytes = 0;                                       \
		CHECK(function(nullptr, bytes, __VA_ARGS__));           \
		thrust::device_vector<char> scratch(bytes);             \
		CHECK(function(scratch.data().get(), bytes, __VA_ARGS__)); \
	} while (0)

static void cub_sorts_scans_reduces_and_selects_on_the_device()
{
	Host host = random_values(), odd;
	Device input(host), output(COUNT), one(1);
	int *in = input.data().get(), *out = output.data().get();

	WITH_SCRATCH(cub::DeviceRadixSort::SortKeys, in, out, COUNT);
	REQUIRE(same(output, sorted(host)));
	WITH_SCRATCH(cub::DeviceScan::InclusiveSum, in, out, COUNT);
	REQUIRE(same(output, running_sums(host)));
	WITH_SCRATCH(cub::DeviceReduce::Max, in, one.data().get(), COUNT);
	REQUIRE(one[0] == sorted(host).back());
	WITH_SCRATCH(cub::DeviceSelect::If, in, out, one.data().get(), COUNT, IsOdd());
	std::copy_if(host.begin(), host.end(), std::back_inserter(odd), IsOdd());
	output.resize(one[0]);
	REQUIRE(same(output, odd));
}

__global__ void round_to_bfloat16(float *values)
{
	values[threadIdx.x] = __bfloat162float(__float2bfloat16(values[threadIdx.x]));
}

static void bfloat16_rounds_to_even()
{
	const float in[] = { 257, 259, 257.5f, -3.4e38f, NAN };
	thrust::device_vector<float> values(in, in + 5);

	round_to_bfloat16<<<1, 5>>>(values.data().get());
	REQUIRE(values[0] == 256 && values[1] == 260 && values[2] == 258);
	REQUIRE(values[3] == -INFINITY && isnan((float)values[4]));
}

__global__ void sum_in_a_thread(const int *values, int *sum)
{
	*sum = thrust::reduce(thrust::device, values, values + COUNT);
}

static void thrust_runs_in_device_code_and_takes_differences()
{
	Host values = random_values(), sums = running_sums(values);
	Device device = sums, sum(1);

	thrust::adjacent_difference(device.begin(), device.end(), device.begin());
	sum_in_a_thread<<<1, 1>>>(device.data().get(), sum.data().get());
	REQUIRE(device[COUNT / 2] == values[COUNT / 2] && sum[0] == sums.back());
}

int main(int argc, char **argv)
{
	static const Case cases[] = {
		CASE(thrust_sorts_by_radix_and_by_merging),
		CASE(thrust_scans_and_reduces),
		CASE(thrust_merges),
		CASE(thrust_partitions),
		CASE(thrust_runs_in_device_code_and_takes_differences),
		CASE(cub_sorts_scans_and_reduces_in_a_block),
		CASE(cub_sorts_scans_reduces_and_selects_on_the_device),
		CASE(bfloat16_rounds_to_even),
	};

	return run_cases(cases, argc, argv);
}
