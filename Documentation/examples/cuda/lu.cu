// SPDX-License-Identifier: MIT
/* LU decomposition with pivoting. The host launches once, whatever the size. */
#include <vector>

#include "example.cuh"

enum {
	THREADS = 64
};

__global__ void swap_rows(double *first, double *second, int size)
{
	for (int x = threadIdx.x; x < size; x += THREADS) {
		double old = first[x];

		first[x] = second[x];
		second[x] = old;
	}
}

/* A block for each row below the pivot. */
__global__ void eliminate(double *a, int size, int pivot)
{
	double *row = &a[(pivot + 1 + blockIdx.x) * size];
	double factor = row[pivot] / a[pivot * size + pivot];

	__syncthreads();
	for (int x = pivot + threadIdx.x; x < size; x += THREADS)
		row[x] = x == pivot ? factor :
				      row[x] - factor * a[pivot * size + x];
}

/* One thread, which looks at each step's result before it launches the next. */
__global__ void decompose(double *a, int size, int *swaps)
{
	for (int pivot = 0; pivot < size - 1; pivot++) {
		int best = pivot;

		for (int y = pivot + 1; y < size; y++)
			if (fabs(a[y * size + pivot]) >
			    fabs(a[best * size + pivot]))
				best = y;
		swaps[pivot] = best;
		if (best != pivot)
			swap_rows<<<1, THREADS>>>(&a[pivot * size],
						  &a[best * size], size);
		eliminate<<<size - 1 - pivot, THREADS>>>(a, size, pivot);
		cudaDeviceSynchronize();
	}
}

int main(int argc, char **argv)
{
	int size = argc > 1 ? atoi(argv[1]) : 128;

	if (size < 2 || size > 8192)
		errx(2, "the size must be from 2 to 8192");
	double *a = shared_array<double>(size * size), worst = 0;
	int *swaps = shared_array<int>(size);

	for (int n = 0; n < size * size; n++)
		a[n] = drand48() - 0.5;
	std::vector<double> original(a, a + size * size);

	decompose<<<1, 1>>>(a, size, swaps);
	check(cudaGetLastError());
	check(cudaDeviceSynchronize());

	for (int n = 0; n < (size - 1) * size; n++)
		std::swap(original[n],
			  original[swaps[n / size] * size + n % size]);
	for (int n = 0; n < size * size; n++) {
		int y = n / size, x = n % size;
		double sum = -original[n];

		for (int k = 0; k <= min(x, y); k++)
			sum += (k == y ? 1 : a[y * size + k]) * a[k * size + x];
		if (!(fabs(sum) < 1e-10))
			errx(1, "L U is wrong in row %d, column %d", y, x);
		worst = max(worst, fabs(sum));
	}
	printf("%d by %d, error %.1e, verified against the CPU\n", size, size,
	       worst);
	return finish();
}
