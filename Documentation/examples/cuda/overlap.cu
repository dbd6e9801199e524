// SPDX-License-Identifier: MIT
/*
 * Each of 8 streams uploads a piece, works on it and downloads it, and each step
 * takes about as long. How much overlaps depends on the copy engines, and on the
 * order in which the steps are issued.
 */
#include "example.cuh"

enum {
	STREAMS = 8,
	WORDS = 1 << 19,
	THREADS = 256,
};

enum Step {
	UPLOAD,
	KERNEL,
	DOWNLOAD,
	STEPS
};

static int *host, *device;
static long long kernel_cycles;

/* Its launch takes all shared memory, so that no two run at once. */
__global__ void work(int *words, long long cycles)
{
	long long end = clock64() + cycles;

	words[blockIdx.x * blockDim.x + threadIdx.x]++;
	while (!threadIdx.x && clock64() < end)
		;
}

static void issue(int step, int piece, cudaStream_t stream,
		  const cudaDeviceProp &chip)
{
	int *here = host + piece * WORDS, *there = device + piece * WORDS;

	if (step == KERNEL)
		work<<<chip.multiProcessorCount, THREADS,
		       chip.sharedMemPerBlock - 256, stream>>>(there,
							       kernel_cycles);
	else
		check(cudaMemcpyAsync(step == UPLOAD ? there : here,
				      step == UPLOAD ? here : there,
				      WORDS * sizeof(int), cudaMemcpyDefault,
				      stream));
}

int main()
{
	cudaStream_t streams[STREAMS];
	cudaDeviceProp chip;
	double step_s;
	int rounds = 0;

	check(cudaGetDeviceProperties(&chip, 0));
	host = pinned_array<int>(STREAMS * WORDS);
	device = device_array<int>(STREAMS * WORDS);
	for (cudaStream_t &stream : streams)
		check(cudaStreamCreate(&stream));

	auto uploads = [&] {
		for (int piece = 0; piece < STREAMS; piece++)
			issue(UPLOAD, piece, streams[0], chip);
	};
	auto in_one_stream = [&] {
		for (int n = 0; n < STREAMS * STEPS; n++)
			issue(n % STEPS, n / STEPS, streams[0], chip);
		rounds++;
	};
	auto depth_first = [&] {
		for (int n = 0; n < STREAMS * STEPS; n++)
			issue(n % STEPS, n / STEPS, streams[n / STEPS], chip);
		rounds++;
	};
	auto breadth_first = [&] {
		for (int n = 0; n < STREAMS * STEPS; n++)
			issue(n / STREAMS, n % STREAMS, streams[n % STREAMS],
			      chip);
		rounds++;
	};

	/* The first run loads the kernel, and makes the queues. */
	time_of(depth_first);
	step_s = least_time_of(uploads) / STREAMS;
	kernel_cycles = step_s * chip.clockRate * 1e3;
	printf("%s, with %d copy engines: a step takes %.0f us of CPU time\n",
	       chip.name, chip.asyncEngineCount, step_s * 1e6);
	printf("one stream     %4.1f steps\n", time_of(in_one_stream) / step_s);
	printf("depth first    %4.1f steps\n", time_of(depth_first) / step_s);
	printf("breadth first  %4.1f steps\n", time_of(breadth_first) / step_s);

	for (int i = 0; i < STREAMS * WORDS; i++)
		if (host[i] != (i % WORDS < chip.multiProcessorCount * THREADS ?
					rounds :
					0))
			errx(1, "word %d is %d", i, host[i]);
	puts("verified against the CPU");
	return finish();
}
