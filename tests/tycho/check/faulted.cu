// SPDX-License-Identifier: MIT
/* After the fault, cudaFree() fails. That is no leak of the program's. */

__global__ void store(int *a)
{
	*a = 1;
}

int main(void)
{
	int *a;

	cudaMalloc(&a, sizeof(*a));
	store<<<1, 1>>>(NULL);
	return cudaFree(a) != cudaErrorIllegalAddress ? 2 : 0;
}
