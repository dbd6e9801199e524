// SPDX-License-Identifier: MIT
/* Usage: busy tiles|sums|update. Kernels that do little but access memory, for seconds. */
#include <string.h>

#define N 1024
#define TILE 16
#define BLOCK (TILE * TILE)

__global__ void tiles(float *out, const float *a)
{
	__shared__ float left[TILE][TILE], right[TILE][TILE];
	int x = blockIdx.x * TILE + threadIdx.x, y = blockIdx.y * TILE + threadIdx.y;
	float sum = 0;

	for (int start = 0; start < N; start += TILE) {
		left[threadIdx.y][threadIdx.x] = a[y * N + start + threadIdx.x];
		right[threadIdx.y][threadIdx.x] = a[(start + threadIdx.y) * N + x];
		__syncthreads();
		for (int k = 0; k < TILE; k++)
			sum += left[threadIdx.y][k] * right[k][threadIdx.x];
		__syncthreads();
	}
	out[y * N + x] = sum;
}

__global__ void sums(float *out, const float *a)
{
	__shared__ float s[BLOCK];

	s[threadIdx.x] = a[blockIdx.x * BLOCK + threadIdx.x];
	for (int step = BLOCK / 2; step; step /= 2) {
		__syncthreads();
		if (threadIdx.x < step)
			s[threadIdx.x] += s[threadIdx.x + step];
	}
	if (!threadIdx.x)
		out[blockIdx.x] = s[0];
}

__global__ void update(float *out, const float *a)
{
	int i = blockIdx.x * BLOCK + threadIdx.x;

	out[i] += 2 * a[i];
}

int main(int argc, char **argv)
{
	float *a, *out;

	cudaMalloc(&a, N * N * sizeof(*a));
	cudaMalloc(&out, N * N * sizeof(*out));
	for (int i = 0; i < 100 && argc > 1; i++) {
		if (!strcmp(argv[1], "sums"))
			sums<<<N * N / BLOCK, BLOCK>>>(out, a);
		else if (!strcmp(argv[1], "update"))
			update<<<N * N / BLOCK, BLOCK>>>(out, a);
		else if (i < 3)
			tiles<<<dim3(N / TILE, N / TILE), dim3(TILE, TILE)>>>(out, a);
	}
	return cudaDeviceSynchronize() || cudaFree(a) || cudaFree(out);
}
