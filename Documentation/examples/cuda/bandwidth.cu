// SPDX-License-Identifier: MIT
/* How fast do bytes get to the card and back, from pinned and pageable memory? */
#include <vector>

#include "example.cuh"

enum {
	MOST_BYTES = 16 << 20,
	THREADS = 256
};

__global__ void read_in_place(double *to, const double *from)
{
	size_t i = blockIdx.x * blockDim.x + threadIdx.x;

	to[i] = from[i];
}

/* The first run pays for page faults and staging buffers. */
template <class Work> static void print_rate(size_t bytes, Work work)
{
	time_of(work);
	printf(" %9.2f", bytes / least_time_of(work) / 1e9);
}

static void print_copy_rate(void *to, const void *from, size_t bytes)
{
	print_rate(bytes, [=] {
		check(cudaMemcpy(to, from, bytes, cudaMemcpyDefault));
	});
}

int main()
{
	char *first = device_array<char>(MOST_BYTES);
	char *second = device_array<char>(MOST_BYTES);
	char *pinned = pinned_array<char>(MOST_BYTES);
	std::vector<char> pageable(MOST_BYTES), original(MOST_BYTES);

	for (size_t i = 0; i < MOST_BYTES; i += 61)
		original[i] = pageable[i] = (char)i;
	puts("GB/s, by CPU time   pageable            pinned");
	puts("      KiB        up      down        up      down   on card zero-copy");
	for (size_t bytes = 4 << 10; bytes <= MOST_BYTES; bytes *= 16) {
		printf("%9zu", bytes >> 10);
		print_copy_rate(first, pageable.data(), bytes);
		print_copy_rate(pageable.data(), first, bytes);
		memcpy(pinned, pageable.data(), bytes);
		print_copy_rate(second, pinned, bytes);
		print_copy_rate(pinned, second, bytes);
		print_copy_rate(first, second, bytes);
		print_rate(bytes, [=] {
			read_in_place<<<bytes / sizeof(double) / THREADS,
					THREADS>>>((double *)second,
						   (double *)pinned);
		});
		putchar('\n');
	}
	for (char *copy : { first, second }) {
		check(cudaMemcpy(pinned, copy, MOST_BYTES, cudaMemcpyDefault));
		if (memcmp(pinned, original.data(), MOST_BYTES))
			errx(1, "the bytes have changed on their way");
	}
	puts("verified against the CPU");
	return finish();
}
