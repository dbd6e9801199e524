/* SPDX-License-Identifier: MIT */
/* Finds accidental damage, and names cache entries. Program binaries hold one. */
#ifndef CHECKSUM_H
#define CHECKSUM_H

#include <stdint.h>
#include <string.h>

static inline uint64_t checksum(const char *data, size_t bytes)
{
	uint64_t sum = bytes;

	for (size_t at = 0; at < bytes; at += sizeof(uint64_t)) {
		uint64_t word = 0;

		if (bytes - at >= sizeof(word))
			memcpy(&word, data + at, sizeof(word));
		else
			memcpy(&word, data + at, bytes - at);
		sum = (sum ^ word) * 0x9e3779b97f4a7c15ULL;
		sum ^= sum >> 29;
	}
	return sum;
}

#endif
