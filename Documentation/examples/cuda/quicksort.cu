// SPDX-License-Identifier: MIT
/* Quicksort: a block splits its keys, and launches a child for either side. */
#include <algorithm>
#include <vector>

#include "example.cuh"

enum {
	KEYS = 20000,
	THREADS = 128,
	MAX_DEPTH = 24
};

/* Each key goes to the place that the number of lesser ones gives it. */
__device__ void sort_by_rank(int *keys, int *spare, int count)
{
	for (int n = threadIdx.x; n < count; n += THREADS) {
		int rank = 0;

		for (int m = 0; m < count; m++)
			rank += keys[m] < keys[n] ||
				(keys[m] == keys[n] && m < n);
		spare[rank] = keys[n];
	}
}

__global__ void quicksort(int *keys, int *spare, int count, int depth)
{
	__shared__ int less, greater;
	bool splits = count > THREADS && depth < MAX_DEPTH;
	int pivot = keys[count / 2];

	less = greater = 0;
	__syncthreads();
	for (int n = threadIdx.x; n < count && splits; n += THREADS) {
		if (keys[n] < pivot)
			spare[atomicAdd(&less, 1)] = keys[n];
		else if (keys[n] > pivot)
			spare[count - 1 - atomicAdd(&greater, 1)] = keys[n];
	}
	if (!splits)
		sort_by_rank(keys, spare, count);
	__syncthreads();
	for (int n = threadIdx.x; n < count; n += THREADS)
		keys[n] = splits && n >= less && n < count - greater ? pivot :
								       spare[n];
	__syncthreads();

	/* The two sides are independent, so each has a stream. */
	int start = threadIdx.x ? count - greater : 0;
	int length = threadIdx.x ? greater : less;
	cudaStream_t stream;

	if (threadIdx.x < 2 && length > 1) {
		cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
		quicksort<<<1, THREADS, 0, stream>>>(
			keys + start, spare + start, length, depth + 1);
		cudaStreamDestroy(stream);
	}
}

int main()
{
	int *keys = shared_array<int>(KEYS);

	std::generate_n(keys, KEYS, [] { return lrand48() % 50000; });
	std::vector<int> expected(keys, keys + KEYS);

	quicksort<<<1, THREADS>>>(keys, shared_array<int>(KEYS), KEYS, 0);
	check(cudaGetLastError());
	check(cudaDeviceSynchronize());
	std::sort(expected.begin(), expected.end());
	if (!std::equal(expected.begin(), expected.end(), keys))
		errx(1, "the keys are not sorted");
	printf("%d keys, verified against the CPU\n", KEYS);
	return finish();
}
