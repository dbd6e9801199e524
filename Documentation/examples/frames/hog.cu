// SPDX-License-Identifier: MIT
/*
 * Usage: hog BLOCK-MS [busy]
 * One endless kernel that fills every SM that it may use. Its blocks last from half to
 * one and a half times BLOCK-MS on the chip. Every 5 ms, until it is killed, it prints
 * the CPU time and the total length of the blocks that have ended, both in ns.
 *
 * A full GPU is slow to emulate, so a block sleeps. It still holds its warps and
 * registers, which must really be saved and restored. A "busy" one multiplies instead.
 */
#include <stdlib.h>
#include <unistd.h>

#include "../cuda/example.cuh"

enum {
	THREADS = 256,
	STATE_WORDS = 26,
	REPORT_US = 5000,
	LONGEST_BLOCK_MS = 2000
};

/* Only time on the chip counts: a save ends the instruction, which tells what is left. */
__device__ void stay(unsigned int ns)
{
	while (ns)
		asm volatile("sleep.u32 %0, %0;" : "+r"(ns));
}

/* It takes about that long on a full SM that issues 4 instructions a cycle. */
__device__ float multiply(unsigned int ns, unsigned int clock_mhz, float x)
{
	const unsigned int unrolled = 60, step_cycles = 64 * 64 / 4;

	for (unsigned int steps = ns / 1000 * clock_mhz / step_cycles; steps; steps--)
#pragma unroll
		for (int i = 0; i < unrolled; i++)
			x = x * x + 0.1f;
	return x;
}

__global__ void __launch_bounds__(THREADS, 8)
	hog(unsigned long long *done_ns, unsigned int mean_ns, unsigned int busy_mhz,
	    unsigned int factor)
{
	/* Multiples of the golden ratio spread the lengths evenly. */
	unsigned int ns = mean_ns / 2 + __umulhi(blockIdx.x * 0x9e3779b9U, mean_ns);
	unsigned int state[STATE_WORDS], before = 0, after = 0;

#pragma unroll
	for (int i = 0; i < STATE_WORDS; i++) {
		state[i] = (i ? state[i - 1] : blockIdx.x * THREADS + threadIdx.x) * factor + 1;
		before = before * factor + state[i];
	}

	bool diverges = busy_mhz && multiply(ns, busy_mhz, threadIdx.x / 1024.0f) > 1;

	if (!busy_mhz && threadIdx.x < warpSize)
		stay(ns);
	/* The compiler cannot know that this adds 0, and so keeps every word. */
	factor += __syncthreads_count(diverges);

#pragma unroll
	for (int i = 0; i < STATE_WORDS; i++)
		after = after * factor + state[i];
	if (after != before)
		__trap();
	if (!threadIdx.x)
		atomicAdd(done_ns, ns);
}

int main(int argc, char **argv)
{
	double block_ms = argc > 1 ? atof(argv[1]) : 0;
	bool is_busy = argc == 3 && !strcmp(argv[2], "busy");
	cudaDeviceProp chip;
	cudaError_t state;
	int resident;

	if (argc != 2 + is_busy || !(block_ms >= 0.01 && block_ms <= LONGEST_BLOCK_MS))
		errx(2, "usage: hog BLOCK-MS [busy], with blocks of 0.01 to %d ms",
		     LONGEST_BLOCK_MS);
	check(cudaGetDeviceProperties(&chip, 0));
	check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, hog, THREADS, 0));
	if (resident * THREADS != chip.maxThreadsPerMultiProcessor)
		warnx("%s has registers for only %d of an SM's %d threads", chip.name,
		      resident * THREADS, chip.maxThreadsPerMultiProcessor);

	unsigned long long *done_ns = pinned_array<unsigned long long>(1);

	hog<<<chip.maxGridSize[0], THREADS>>>(done_ns, block_ms * 1e6,
					      is_busy ? chip.clockRate / 1000 : 0, 69069);
	check(cudaGetLastError());
	while ((state = cudaStreamQuery(0)) == cudaErrorNotReady) {
		timespec now;

		clock_gettime(CLOCK_MONOTONIC, &now);
		printf("%lld,%llu\n", now.tv_sec * 1000000000LL + now.tv_nsec,
		       *(volatile unsigned long long *)done_ns);
		fflush(stdout);
		usleep(REPORT_US);
	}
	check(state);
	errx(1, "the kernel has run out of blocks");
}
