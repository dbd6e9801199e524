// SPDX-License-Identifier: MIT
/*
 * Usage: PROGRAM ROUNDS FILE... Stands in for libFuzzer in "make check": runs a target on
 * seeded mutations of files that consist of words, as SPIR-V does. It prints TAP.
 */
#include "fuzz.h"
#include "lib/file.h"

#define MAX_BYTES (1 << 20)

/* Most words are ids, so a neighbour's value or a near one is most likely to get far. */
static void mutate(uint32_t *words, size_t count, unsigned short seed[3])
{
	size_t at = nrand48(seed) % count;

	switch (nrand48(seed) % 5) {
	case 0:
		words[at] ^= 1U << nrand48(seed) % 32;
		break;
	case 1:
		words[at] += nrand48(seed) % 9 - 4;
		break;
	case 2:
		words[at] = nrand48(seed) % 6 - 1;
		break;
	case 3:
		words[at] = words[(at + nrand48(seed) % 32) % count];
		break;
	default:
		words[at] = words[nrand48(seed) % count];
	}
}

int main(int argc, char **argv)
{
	static uint32_t words[MAX_BYTES / 4];
	long rounds = strtol(argv[1], NULL, 0);

	printf("1..%d\n", argc - 2);
	for (int n = 2; n < argc; n++) {
		unsigned short seed[3] = { n };
		struct text file;

		REQUIRE(!file_read(argv[n], MAX_BYTES, &file) &&
			file.bytes >= 4);
		for (long round = 0; round < rounds; round++) {
			memcpy(words, file.data, file.bytes);
			for (long left = 1 + round % 2; left; left--)
				mutate(words, file.bytes / 4, seed);
			LLVMFuzzerTestOneInput((const uint8_t *)words,
					       file.bytes);
		}
		free(file.data);
		printf("ok %d - mutations of %s do no harm\n", n - 1,
		       basename(argv[n]));
		fflush(stdout);
	}
	return EXIT_SUCCESS;
}
