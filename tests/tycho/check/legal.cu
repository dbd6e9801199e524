// SPDX-License-Identifier: MIT
/* Code that looks suspicious and is right. It checks its own results. */
#include <cooperative_groups.h>
#include <stdio.h>

#define THREADS 128
#define BLOCKS 12
#define THREAD ((int)threadIdx.x)
#define ALL_LANES 0xffffffff
#define TRIANGLE (THREADS * (THREADS - 1) / 2)

/* Each kernel has zeros, and leaves its result in the first. */
#define WORDS (BLOCKS * THREADS + 8)

__device__ void reduce_last_warp(volatile int *s)
{
	for (int step = 32; step; step /= 2)
		s[THREAD] += s[THREAD + step];
}

__global__ void volatile_warp_reduction(int *a)
{
	__shared__ int s[THREADS];

	s[THREAD] = THREAD;
	__syncthreads();
	if (THREAD < 64)
		s[THREAD] += s[THREAD + 64];
	__syncthreads();
	if (THREAD < 32)
		reduce_last_warp(s);
	if (!THREAD)
		atomicAdd(a, s[0]);
}

__global__ void exchange_with_syncwarp(int *a)
{
	__shared__ int s[THREADS];
	int value = THREAD;

	for (int step = 16; step; step /= 2) {
		s[THREAD] = value;
		__syncwarp();
		value += s[THREAD ^ step];
		__syncwarp();
	}
	if (THREAD % 32 == 0)
		atomicAdd(a, value);
}

__global__ void shuffles_in_groups(int *a)
{
	unsigned int mask = __ballot_sync(ALL_LANES, THREAD % 32 < 20);
	int value = THREAD;

	if (THREAD % 32 < 20)
		value = __shfl_sync(mask, value, THREAD % 32 < 10 ? 9 - THREAD % 32 : THREAD % 32);
	value = __shfl_xor_sync(THREAD & 16 ? 0xffff0000 : 0xffff, value, 1);
	atomicAdd(a, value);
}

__global__ void early_returns(int *a)
{
	__shared__ int s[THREADS];

	s[THREAD] = THREAD;
	if (THREAD >= 100) {
		a[8 + blockIdx.x * THREADS + THREAD] = 0;
		return;
	}
	__syncthreads();
	a[8 + blockIdx.x * THREADS + THREAD] = s[99 - THREAD];
	__syncwarp();
	if (THREAD >= 50)
		return;
	__syncthreads();
	atomicAdd(a, s[THREAD] + s[THREAD + 50] + (THREAD < 28 ? THREAD + 100 : 0));
}

__global__ void the_last_block_sums(int *a)
{
	__shared__ bool is_last;

	a[8 + blockIdx.x * THREADS + THREAD] = THREAD;
	__threadfence();
	__syncthreads();
	if (!THREAD)
		is_last = atomicAdd(&a[1], 1) == BLOCKS - 1;
	__syncthreads();
	for (int i = THREAD; is_last && i < BLOCKS * THREADS; i += THREADS)
		atomicAdd(a, a[8 + BLOCKS * THREADS - 1 - i]);
}

__global__ void a_lock_with_fences(int *a)
{
	if (THREAD % 64)
		return;
	while (atomicCAS(&a[1], 0, 1))
		;
	__threadfence();
	a[0] += TRIANGLE / 2;
	__threadfence();
	atomicExch(&a[1], 0);
}

__global__ void a_loop_of_compare_and_swap(int *a)
{
	int old = *a, guess;

	do {
		guess = old;
		old = atomicCAS(a, guess, guess + THREAD);
	} while (old != guess);
}

__global__ void a_flag_between_warps(int *a)
{
	__shared__ volatile int flag;
	__shared__ int message;

	if (!THREAD)
		flag = 0;
	__syncthreads();
	if (THREAD == 64) {
		message = TRIANGLE;
		__threadfence_block();
		flag = 1;
	} else if (!THREAD) {
		while (!flag)
			;
		__threadfence_block();
		atomicAdd(a, message);
	}
}

__global__ void neighbouring_bytes_and_a_common_value(int *a)
{
	((char *)&a[8])[blockIdx.x * THREADS + THREAD] = THREAD;
	a[0] = BLOCKS * TRIANGLE;
}

__global__ void named_barriers(int *a)
{
	__shared__ int s[THREADS];

	if (THREAD < 64) {
		s[THREAD] = 2 * THREAD + 64;
		asm volatile("bar.arrive 1, 128;" ::: "memory");
	} else {
		asm volatile("bar.sync 1, 128;" ::: "memory");
		atomicAdd(a, s[THREAD - 64]);
	}
}

__global__ void the_heap_and_a_local_array(int *a)
{
	int *own = (int *)malloc(3 * sizeof(int)), digits[5];

	for (int i = 0; i < 5; i++)
		digits[i] = THREAD + i - a[2];
	own[2] = digits[a[2]];
	if (!THREAD && !blockIdx.x)
		printf("%d\n", own[2]);
	atomicAdd(a, *(volatile int *)&own[2]);
	free(own);
}

__global__ void a_grid_barrier(int *a)
{
	a[8 + blockIdx.x * THREADS + THREAD] = THREAD;
	cooperative_groups::this_grid().sync();
	atomicAdd(a, a[8 + (blockIdx.x + 1) % BLOCKS * THREADS + THREAD]);
}

int main(void)
{
	void (*const kernels[])(int *) = {
		volatile_warp_reduction, exchange_with_syncwarp, shuffles_in_groups, early_returns,
		the_last_block_sums, a_lock_with_fences, a_loop_of_compare_and_swap, a_flag_between_warps,
		neighbouring_bytes_and_a_common_value, named_barriers, the_heap_and_a_local_array, a_grid_barrier,
	};
	int *a, result = 0, wrong = 0;
	void *arguments[] = { &a };

	for (auto kernel : kernels) {
		cudaMalloc(&a, WORDS * sizeof(int));
		cudaMemset(a, 0, WORDS * sizeof(int));
		if (kernel == a_grid_barrier)
			cudaLaunchCooperativeKernel((void *)kernel, BLOCKS, THREADS, arguments, 0, 0);
		else
			kernel<<<BLOCKS, THREADS>>>(a);
		wrong |= cudaMemcpy(&result, a, sizeof(result), cudaMemcpyDeviceToHost) || result != BLOCKS * TRIANGLE;
		printf("%d\n", result);
		cudaFree(a);
	}
	return wrong;
}
