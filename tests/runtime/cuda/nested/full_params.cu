// SPDX-License-Identifier: MIT
/* A kernel whose parameters leave the device library no room. */
#include <stdio.h>

struct Words {
	int at[1024];
};

__device__ int total;

__global__ void descend(Words words)
{
	atomicAdd(&total, words.at[1023]);
	if (--words.at[1023]) {
		descend<<<2, 1>>>(words);
		cudaDeviceSynchronize();
	}
}

int main()
{
	Words words = {};
	int sum = 0;

	/* One block adds 3, two add 2, and four add 1. */
	words.at[1023] = 3;
	descend<<<1, 1>>>(words);
	cudaMemcpyFromSymbol(&sum, total, sizeof(sum));
	printf("sum %d\n", sum);
	return 0;
}
