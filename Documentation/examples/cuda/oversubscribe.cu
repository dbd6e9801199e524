// SPDX-License-Identifier: MIT
/*
 * A kernel sweeps a managed array again and again. What happens as the array
 * outgrows the card? Run it with 'tycho vm --set memory_mib=64'.
 */
#include <initializer_list>

#include "example.cuh"

enum {
	THREADS = 256
};

enum Hint {
	ON_DEMAND,
	PREFETCHED,
	IN_PLACE,
	HINTS
};

__global__ void add_one(int4 *words, size_t count)
{
	size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;

	if (i < count) {
		int4 w = words[i];

		words[i] = make_int4(w.x + 1, w.y + 1, w.z + 1, w.w + 1);
	}
}

static void measure(size_t bytes, int hint)
{
	size_t count = bytes / sizeof(int4), stride = 1021;
	double first_s, later_s;
	int sweeps = 0;
	int4 *words;

	auto sweep = [&] {
		if (hint == PREFETCHED && !sweeps)
			check(cudaMemPrefetchAsync(words, bytes, 0));
		add_one<<<count / THREADS + 1, THREADS>>>(words, count);
		sweeps++;
	};

	check(cudaMallocManaged(&words, bytes));
	for (size_t i = 0; i < count; i += stride)
		words[i].x = (int)i;
	if (hint == IN_PLACE)
		check(cudaMemAdvise(words, bytes,
				    cudaMemAdviseSetPreferredLocation,
				    cudaCpuDeviceId));
	first_s = time_of(sweep);
	later_s = least_time_of(sweep);
	printf(" %8.2f %8.2f", bytes / first_s / 1e9, bytes / later_s / 1e9);
	for (size_t i = 0; i < count; i += stride)
		if (words[i].x != (int)i + sweeps || words[i].w != sweeps)
			errx(1, "element %zu is wrong", i);
	check(cudaFree(words));
}

int main()
{
	size_t available, card;

	check(cudaMemGetInfo(&available, &card));
	if (card > 256 << 20)
		errx(1, "this wants a small card: try 'tycho vm --set memory_mib=64'");
	/* The first launch loads the kernel. */
	time_of([] { add_one<<<1, 1>>>(nullptr, 0); });
	puts("GB/s, by CPU time   on demand        prefetched          in place");
	puts("  % of card    first    later    first    later    first    later");
	for (int percent : { 50, 75, 125, 200 }) {
		printf("%11d", percent);
		for (int hint = 0; hint < HINTS; hint++)
			measure(card / 100 * percent, hint);
		putchar('\n');
	}
	puts("verified against the CPU");
	return finish();
}
