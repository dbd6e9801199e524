/* SPDX-License-Identifier: MIT */
#ifndef EXAMPLE_CUH
#define EXAMPLE_CUH

#include <err.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

static inline void check(cudaError_t error)
{
	if (error)
		errx(1, "%s", cudaGetErrorString(error));
}

/* Zeroed memory that the host and the device both use. */
template <class T> static T *shared_array(size_t count)
{
	T *array;

	check(cudaMallocManaged(&array, count * sizeof(T)));
	return (T *)memset(array, 0, count * sizeof(T));
}

/* Likewise, but it stays with the host, and the device reaches it over the link. */
template <class T> static T *pinned_array(size_t count)
{
	T *array;

	check(cudaMallocHost(&array, count * sizeof(T)));
	return (T *)memset(array, 0, count * sizeof(T));
}

template <class T> static T *device_array(size_t count)
{
	T *array;

	check(cudaMalloc(&array, count * sizeof(T)));
	return array;
}

/* Frees all those arrays, and gives main() its status. */
static inline int finish(void)
{
	check(cudaDeviceReset());
	return 0;
}

/* The CPU time of a piece of work, in seconds, until the device has done it too. */
template <class Work> static double time_of(Work work)
{
	timespec start, end;

	clock_gettime(CLOCK_MONOTONIC, &start);
	work();
	check(cudaGetLastError());
	check(cudaDeviceSynchronize());
	clock_gettime(CLOCK_MONOTONIC, &end);
	return end.tv_sec - start.tv_sec + (end.tv_nsec - start.tv_nsec) / 1e9;
}

/*
 * The least of three times. Every 4 ms Linux's tick interrupts the program, at times
 * for 0.1 ms, so one reading of a short time proves little.
 */
template <class Work> static double least_time_of(Work work)
{
	double least = time_of(work);

	for (int run = 1; run < 3; run++)
		least = fmin(least, time_of(work));
	return least;
}

#endif
