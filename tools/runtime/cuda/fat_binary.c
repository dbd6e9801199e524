// SPDX-License-Identifier: MIT
#include "runtime/cuda/fat_binary.h"

#include <limits.h>
#include <lz4.h>
#include <stdlib.h>
#include <string.h>
#include <zstd.h>

#include "runtime/cuda/fat_binary_format.h"

bool is_fat_binary(const char *image)
{
	return !strncmp(image, FAT_MAGIC, strlen(FAT_MAGIC));
}

/* False if it is damaged. The payload is NULL if no entry has PTX. */
static bool find_ptx(const char *image, size_t bytes, struct fat_entry *found,
		     const char **payload)
{
	struct fat_header header;
	struct fat_entry entry;

	if (bytes < sizeof(header))
		return false;
	memcpy(&header, image, sizeof(header));
	if (header.header_bytes < sizeof(header) ||
	    header.header_bytes > bytes ||
	    header.entries_bytes > bytes - header.header_bytes)
		return false;
	image += header.header_bytes;
	for (uint64_t left = header.entries_bytes; left;) {
		if (left < sizeof(entry))
			return false;
		memcpy(&entry, image, sizeof(entry));
		if (entry.header_bytes < sizeof(entry) ||
		    entry.header_bytes > left ||
		    entry.payload_bytes > left - entry.header_bytes)
			return false;
		if (entry.kind == FAT_KIND_PTX &&
		    (!*payload || entry.capability < found->capability)) {
			*found = entry;
			*payload = image + entry.header_bytes;
		}
		image += entry.header_bytes + entry.payload_bytes;
		left -= entry.header_bytes + entry.payload_bytes;
	}
	return true;
}

static bool unpack(const struct fat_entry *entry, const char *payload,
		   char *text, size_t bytes)
{
	if (entry->compressed_bytes > entry->payload_bytes ||
	    entry->compressed_bytes > INT_MAX)
		return false;
	if (entry->flags & FAT_FLAG_ZSTD)
		return ZSTD_decompress(text, bytes, payload,
				       entry->compressed_bytes) == bytes;
	if (entry->flags & FAT_FLAG_LZ4)
		return LZ4_decompress_safe(payload, text,
					   (int)entry->compressed_bytes,
					   (int)bytes) == (int)bytes;
	memcpy(text, payload, bytes);
	return true;
}

cudaError_t fat_binary_ptx(const char *image, size_t bytes, char **ptx,
			   const char **reason)
{
	const char *payload = NULL;
	struct fat_entry entry = { 0 };
	uint64_t ptx_bytes;

	*ptx = NULL;
	*reason = "the fat binary is damaged";
	if (!find_ptx(image, bytes, &entry, &payload))
		return cudaErrorInvalidKernelImage;
	if (!payload) {
		*reason =
			"it has no PTX; build it again with nvcc -arch=compute_75, and without -rdc";
		return cudaErrorNoKernelImageForDevice;
	}
	ptx_bytes = entry.flags & (FAT_FLAG_LZ4 | FAT_FLAG_ZSTD) ?
			    entry.uncompressed_bytes :
			    entry.payload_bytes;
	if (ptx_bytes > FAT_BINARY_MAX_PTX_BYTES) {
		*reason = "it has more than 256 MiB of PTX";
		return cudaErrorInvalidKernelImage;
	}
	*ptx = malloc(ptx_bytes + 1);
	if (!*ptx) {
		*reason = "there is no memory for its PTX";
		return cudaErrorMemoryAllocation;
	}
	(*ptx)[ptx_bytes] = '\0';
	if (unpack(&entry, payload, *ptx, ptx_bytes))
		return cudaSuccess;
	free(*ptx);
	*ptx = NULL;
	return cudaErrorInvalidKernelImage;
}
