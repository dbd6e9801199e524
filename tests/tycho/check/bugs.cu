// SPDX-License-Identifier: MIT
/* Planted bugs. A comment marks each line that must be in a report, with its headline. */
#include <initializer_list>

#define N 64
#define THREAD ((int)threadIdx.x)
#define ALL_LANES 0xffffffff

__device__ int table[N], after_table[N];
__constant__ int weights[4] = { 1, 2, 3, 4 };

__global__ void one_past_the_end(int *a, int n)
{
	a[THREAD + (THREAD == n - 1)] = 1; // out of bounds
}

__global__ void one_before_the_start(int *a, int n)
{
	int value = a[THREAD - 1]; // out of bounds

	a[n - 1] = value < 0;
}

__global__ void one_byte_past(char *a, int bytes)
{
	a[bytes] = 1; // out of bounds
}

__global__ void a_word_that_ends_a_byte_late(int *a, int *out)
{
	*out = a[1]; // out of bounds
}

__global__ void past_a_large_buffer(char *a, int bytes)
{
	a[bytes] = 2; // out of bounds
}

__global__ void an_atomic_past_the_end(int *a, int n)
{
	atomicAdd(&a[n], 1); // out of bounds
}

__global__ void past_managed_memory(int *a, int n)
{
	a[n] = 3; // out of bounds
}

__global__ void past_an_async_allocation(int *a, int n)
{
	a[n] = 4; // out of bounds
}

__global__ void into_the_next_variable(int *a, int n)
{
	after_table[0] = n;
	table[n] = 1; // out of bounds
}

__global__ void past_a_constant(int *a, int n)
{
	a[0] = weights[n / 16]; // out of bounds
}

__global__ void into_the_next_shared_array(int *a, int n)
{
	__shared__ int first[N], second[N];

	second[THREAD] = n;
	__syncthreads();
	first[THREAD + 1] = THREAD; // out of bounds
	__syncthreads();
	a[THREAD] = first[n - THREAD / 2 - 1] + second[n - 1];
}

__global__ void a_shared_byte_past(int *a, int n)
{
	__shared__ volatile char text[13];
	__shared__ volatile int words[4];

	text[n % 17] = 1; // out of bounds
	words[n % 4] = n;
}

__global__ void past_dynamic_shared_memory(int *a, int n)
{
	extern __shared__ int dynamic[];

	dynamic[THREAD + 1] = n; // out of bounds
}

__global__ void past_a_local_array(int *a, int n)
{
	volatile char own[N];

	own[n] = 1; // out of bounds
}

__global__ void a_null_pointer(int *a, int n)
{
	*a = n; // out of bounds
}

__global__ void a_misaligned_word(int *a, int n)
{
	*(int *)((char *)a + n / 32) = 1; // misaligned access
}

__global__ void freed_small(int *a, int n)
{
	a[1] = n; // use after free
}

__global__ void freed_large(int *a, int n)
{
	a[2] = n; // use after free
}

__global__ void freed_in_the_stream(int *a, int n)
{
	a[3] = n; // use after free
}

__global__ void past_the_heaps(int *a, int n)
{
	volatile char *p = (char *)malloc(n - 3);

	p[n - 3] = 1; // out of bounds
	free((char *)p);
}

__global__ void freed_on_the_heap(int *a, int n)
{
	volatile int *p = (int *)malloc(n);

	free((int *)p);
	*p = 1; // use after free
}

__global__ void kept_on_the_heap(int *a, int n)
{
	*(void **)a = malloc(n); // leak
}

__global__ void no_barrier_before_reading(int *a, int n)
{
	__shared__ int s[N];

	s[THREAD] = THREAD; // race
	a[THREAD] = s[n - 1 - THREAD]; // race
}

__global__ void no_barrier_before_writing_again(int *a, int n)
{
	__shared__ int tile[N];
	int sum = 0;

#pragma unroll 1
	for (int step = 0; step < n / 32; step++) {
		tile[THREAD] = step + THREAD; // race
		__syncthreads();
		sum += tile[n - 1 - THREAD]; // race
	}
	a[THREAD] = sum;
}

__global__ void volatile_is_no_barrier(int *a, int n)
{
	__shared__ volatile int s[N];

	s[THREAD] = THREAD; // race
	a[THREAD] = s[(THREAD + 32) % n]; // race
}

__global__ void lanes_without_syncwarp(int *a, int n)
{
	__shared__ int s[32];

	s[THREAD] = THREAD; // race
	a[THREAD] = s[(THREAD + n / 16) % 32]; // race
}

__global__ void counting_without_atomics(int *a, int n)
{
	a[0] += THREAD; // race
}

__global__ void blocks_write_one_word(int *a, int n)
{
	a[0] = blockIdx.x; // race
}

__global__ void a_stencil_in_place(int *a, int n)
{
	int i = blockIdx.x + 1, left = a[i - 1]; // race

	a[i] = left + n; // race
}

__global__ void bytes_of_two_threads(int *a, int n)
{
	((char *)a)[THREAD == 40 ? 1 : THREAD] = THREAD; // race
}

__global__ void reading_atomics_too_soon(int *a, int n)
{
	__shared__ int count;

	if (!THREAD)
		count = 0;
	__syncthreads();
	atomicAdd(&count, n); // race
	a[THREAD] = count; // race
}

__global__ void no_barrier_after_zeroing(int *a, int n)
{
	__shared__ int count;

	if (!THREAD)
		count = 0; // race
	atomicAdd(&count, n); // race
	__syncthreads();
	a[THREAD] = count;
}

__global__ void zeroing_in_the_same_grid(int *a, int n)
{
	if (!blockIdx.x)
		*a = 0; // race
	atomicAdd(a, n); // race
}

__global__ void an_atomic_is_no_barrier(int *a, int n)
{
	__shared__ int tile[N];

#pragma unroll 1
	for (int step = 0; step < n / 32; step++) {
		tile[THREAD] = step + THREAD; // race
		__syncthreads();
		atomicAdd(a, tile[n - 1 - THREAD]); // race
	}
}

__global__ void a_syncwarp_for_other_lanes(int *a, int n)
{
	__shared__ int s[32];

	s[THREAD] = THREAD; // race
	if (THREAD < n / 4)
		__syncwarp(0xffff);
	a[THREAD] = s[THREAD ^ n / 4]; // race
}

__global__ void a_flag_without_a_fence(int *a, int n)
{
	a[2 + blockIdx.x] = n; // race
	if (atomicAdd(&a[0], 1) == (int)gridDim.x - 1)
		a[1] = a[2 + (blockIdx.x + 1) % gridDim.x]; // race
}

__global__ void a_barrier_for_some(int *a, int n)
{
	if (THREAD < n / 4)
		__syncthreads(); // barrier mismatch
	a[THREAD] = 1;
}

__global__ void a_barrier_in_each_branch(int *a, int n)
{
	if (THREAD < n / 2) {
		a[THREAD] = 1;
		__syncthreads(); // barrier mismatch
		a[THREAD] += n;
	} else {
		__syncthreads(); // barrier mismatch
		atomicAdd(&a[THREAD], 2);
	}
}

__global__ void a_barrier_in_an_uneven_loop(int *a, int n)
{
#pragma unroll 1
	for (int i = THREAD; i < n + 8; i += N)
		__syncthreads(); // barrier mismatch
	a[THREAD] = 1;
}

__global__ void a_lane_outside_its_mask(int *a, int n)
{
	__syncwarp(0xffff); // warp mask mismatch
}

__global__ void a_full_mask_for_half_a_warp(int *a, int n)
{
	int value = THREAD;

	if (THREAD < n / 4)
		value = __shfl_sync(ALL_LANES, value, 0); // warp mask mismatch
	a[THREAD] = value;
}

__global__ void masks_that_differ(int *a, int n)
{
	__syncwarp(THREAD < 8 ? 0xffff : ALL_LANES); // warp mask mismatch
}

__global__ void a_mask_that_waits_for_a_barrier(int *a, int n)
{
	if (THREAD < n / 4)
		__syncwarp(); // deadlock
	__syncthreads(); // deadlock
}

__global__ void unset_global(int *a, int *fresh)
{
	fresh[0] = 1;
	*a = fresh[1]; // uninitialised memory
}

__global__ void unset_after_a_copy(int *a, int *copied)
{
	*a = copied[5]; // uninitialised memory
}

__global__ void unset_shared(int *a, int n)
{
	__shared__ int s[N];

	if (THREAD < n - 1)
		s[THREAD] = 1;
	__syncthreads();
	a[THREAD] = s[n - 1 - THREAD]; // uninitialised memory
}

__global__ void unset_local(int *a, int n)
{
	volatile int own[8];

	own[n % 8] = 1;
	*a = own[n % 7]; // uninitialised memory
}

template <typename T> static T *zeros(size_t bytes)
{
	T *memory;

	cudaMalloc(&memory, bytes);
	cudaMemset(memory, 0, bytes);
	return memory;
}

/* A fault spoils the context, so the next case gets a new one. */
static void settle(void)
{
	if (cudaDeviceSynchronize())
		cudaDeviceReset();
}

static void run(void (*kernel)(int *, int), int blocks, int threads, int shared = 0)
{
	int *a = zeros<int>(N * sizeof(int));

	kernel<<<blocks, threads, shared>>>(a, N);
	if (!cudaDeviceSynchronize())
		cudaFree(a);
	settle();
}

static void misuse_allocations(void)
{
	int *a = zeros<int>(N * sizeof(int)), *b = zeros<int>(7), host[N + 1];
	char *bytes = zeros<char>(1001), *large = zeros<char>(1000001);

	one_byte_past<<<1, 1>>>(bytes, 1001);
	a_word_that_ends_a_byte_late<<<1, 1>>>(b, a);
	past_a_large_buffer<<<1, 1>>>(large, 1000001);
	cudaMemcpy(host, a, N * sizeof(int) + 1, cudaMemcpyDeviceToHost); // out of bounds
	cudaFree(bytes + 1); // invalid free
	cudaFree(b);
	cudaFree(b); // double free
	bytes = zeros<char>(7);
	freed_small<<<1, 1>>>(b, N);

	cudaMalloc(&b, N);
	unset_global<<<1, 1>>>(a, b);
	cudaMemcpy(a + 4, b, 8, cudaMemcpyDeviceToDevice);
	unset_after_a_copy<<<1, 1>>>(b, a);
	cudaMallocManaged(&b, N * sizeof(int));
	past_managed_memory<<<1, 1>>>(b, N);
	cudaMallocAsync(&b, 10 * sizeof(int), 0);
	past_an_async_allocation<<<1, 1>>>(b, 10);
	cudaFreeAsync(b, 0);
	freed_in_the_stream<<<1, 1>>>(b, N);
	cudaFreeAsync(b, 0); // double free

	cudaFree(large);
	bytes = zeros<char>(1000001);
	freed_large<<<1, 1>>>((int *)large, N);
	settle();
	a_null_pointer<<<1, 1>>>(NULL, N);
	settle();
}

int main(void)
{
	void *kept;

	misuse_allocations();
	run(past_dynamic_shared_memory, 1, N, N * sizeof(int));
	for (auto kernel : { one_past_the_end, into_the_next_shared_array, no_barrier_before_reading,
			     no_barrier_before_writing_again, volatile_is_no_barrier, counting_without_atomics,
			     bytes_of_two_threads, reading_atomics_too_soon, a_barrier_for_some,
			     a_barrier_in_each_branch, a_barrier_in_an_uneven_loop, unset_shared,
			     no_barrier_after_zeroing, an_atomic_is_no_barrier })
		run(kernel, 1, N);
	for (auto kernel : { lanes_without_syncwarp, a_lane_outside_its_mask, a_full_mask_for_half_a_warp, masks_that_differ,
			     a_mask_that_waits_for_a_barrier, a_syncwarp_for_other_lanes })
		run(kernel, 1, 32);
	for (auto kernel : { blocks_write_one_word, a_stencil_in_place, a_flag_without_a_fence, zeroing_in_the_same_grid })
		run(kernel, 8, 1);
	for (auto kernel : { one_before_the_start, an_atomic_past_the_end, into_the_next_variable, past_a_constant,
			     a_shared_byte_past, past_a_local_array, a_misaligned_word, unset_local,
			     past_the_heaps, freed_on_the_heap, kept_on_the_heap })
		run(kernel, 1, 1);
	cudaMalloc(&kept, 100); // leak
	return 0;
}
