// SPDX-License-Identifier: MIT
/* Usage: preempted COMMAND... The one race spans the time for which COMMAND runs. */
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

__device__ int word, copy;

__global__ void exchange(volatile int *stop)
{
	__shared__ int s[64];
	int value = threadIdx.x;

	if (!blockIdx.x && !threadIdx.x)
		word = 1;
	do {
		s[threadIdx.x] = value;
		__syncthreads();
		value += s[63 - threadIdx.x];
		asm volatile("nanosleep.u32 20000;");
	} while (!__syncthreads_or(*stop));
	if (blockIdx.x && !threadIdx.x)
		copy = word + value;
}

int main(int argc, char **argv)
{
	int *stop, status = 1;
	pid_t child;

	cudaMallocHost(&stop, sizeof(*stop));
	*stop = 0;
	exchange<<<2, 64>>>(stop);
	if (!posix_spawnp(&child, argv[1], NULL, NULL, argv + 1, environ))
		waitpid(child, &status, 0);
	*stop = 1;
	return status || cudaDeviceSynchronize() || cudaFreeHost(stop) ? 2 : 0;
}
