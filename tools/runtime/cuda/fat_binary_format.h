/* SPDX-License-Identifier: MIT */
/* A fat binary is a header, and then entries: each a header of its own, and a cubin or PTX. */
#ifndef FAT_BINARY_FORMAT_H
#define FAT_BINARY_FORMAT_H

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "lib/file.h"

#define FAT_MAGIC "\x50\xed\x55\xba"
#define FAT_KIND_PTX 1
#define FAT_FLAG_LZ4 0x2000
#define FAT_FLAG_ZSTD 0x8000

struct fat_header {
	uint32_t magic;
	uint16_t version, header_bytes;
	uint64_t entries_bytes;
};

struct fat_entry {
	uint16_t kind, version;
	uint32_t header_bytes;
	/* With its padding. */
	uint64_t payload_bytes;
	uint32_t compressed_bytes, unread[2];
	/* Times ten. */
	uint32_t capability;
	uint32_t name_offset, name_bytes;
	uint64_t flags, reserved, uncompressed_bytes;
};

/* Makes one whose only entry is this PTX. The caller frees the data. */
static inline bool fat_binary_wrap(const char *ptx, unsigned int capability,
				   struct text *image)
{
	/* With a NUL, and in whole words of 8 bytes. */
	size_t length = strlen(ptx), padded = (length + 8) / 8 * 8;
	struct {
		struct fat_header header;
		struct fat_entry entry;
	} start = {
		{ 0, 1, sizeof(start.header), sizeof(start.entry) + padded },
		{ FAT_KIND_PTX, 0x101, sizeof(start.entry), padded,
		  .capability = capability },
	};

	memcpy(&start.header.magic, FAT_MAGIC, sizeof(start.header.magic));
	image->data = calloc(1, sizeof(start) + padded);
	image->bytes = image->data ? sizeof(start) + padded : 0;
	if (!image->data)
		return false;
	memcpy(image->data, &start, sizeof(start));
	memcpy(image->data + sizeof(start), ptx, length + 1);
	return true;
}

#endif
