// SPDX-License-Identifier: MIT
/* 32 streams get two dependent kernels each. How many run at once? */
#include "example.cuh"

enum {
	STREAMS = 32,
	KERNELS = 2 * STREAMS,
	KERNEL_NS = 400000,
	COLUMNS = 66
};

struct Interval {
	unsigned long long start_ns, end_ns;
};

__device__ unsigned long long device_ns()
{
	unsigned long long ns;

	asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(ns));
	return ns;
}

/* None starts its work before all are queued, or the host's speed would show. */
__global__ void work(const volatile int *all_queued, Interval *interval)
{
	while (!*all_queued)
		;
	interval->start_ns = device_ns();
	while (device_ns() < interval->start_ns + KERNEL_NS)
		;
	interval->end_ns = device_ns();
}

static void draw_timeline(const Interval *intervals, Interval whole)
{
	double column_ns = (double)(whole.end_ns - whole.start_ns) / COLUMNS;

	for (int stream = 0; stream < STREAMS; stream++) {
		printf("stream %2d |", stream);
		for (int column = 0; column < COLUMNS; column++) {
			double ns = whole.start_ns + (column + 0.5) * column_ns;
			char mark = ' ';

			for (int n = 2 * stream; n < 2 * stream + 2; n++)
				if (intervals[n].start_ns <= ns &&
				    ns < intervals[n].end_ns)
					mark = "AB"[n % 2];
			putchar(mark);
		}
		puts("|");
	}
}

int main()
{
	Interval *intervals = pinned_array<Interval>(KERNELS), whole = { ~0ULL, 0 };
	int *all_queued = pinned_array<int>(1);
	cudaStream_t streams[STREAMS];
	cudaDeviceProp chip;

	check(cudaGetDeviceProperties(&chip, 0));
	for (cudaStream_t &stream : streams)
		check(cudaStreamCreate(&stream));
	for (int n = 0; n < KERNELS; n++)
		work<<<1, 1, 0, streams[n / 2]>>>(all_queued, &intervals[n]);
	*all_queued = 1;
	check(cudaGetLastError());
	check(cudaDeviceSynchronize());

	for (int n = 0; n < KERNELS; n++) {
		if (n % 2 && intervals[n].start_ns < intervals[n - 1].end_ns)
			errx(1, "stream %d ran its kernels out of order",
			     n / 2);
		whole.start_ns = min(whole.start_ns, intervals[n].start_ns);
		whole.end_ns = max(whole.end_ns, intervals[n].end_ns);
	}
	draw_timeline(intervals, whole);
	printf("%s: %.1f kernel times, in device time\n", chip.name,
	       (double)(whole.end_ns - whole.start_ns) / KERNEL_NS);
	return finish();
}
