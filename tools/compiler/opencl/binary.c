// SPDX-License-Identifier: MIT
#include "compiler/opencl/binary.h"

#include <stdlib.h>

#include "lib/checksum.h"

#define MAGIC "TYCHOCL"
/* It also stands for the layouts in devlib/opencl_abi.h. */
#define VERSION 1

struct header {
	char magic[8];
	/* Of all that follows it. */
	uint64_t checksum;
	uint32_t version;
	uint32_t type;
	/* What the code depends on, of the chip. */
	uint32_t capability;
	uint32_t has_doubles;
};

static struct header header_of(uint32_t type, const struct tycho_limits *chip,
			       const struct text *bytes)
{
	const size_t summed = offsetof(struct header, version);

	return (struct header){
		MAGIC,
		bytes ? checksum(bytes->data + summed, bytes->bytes - summed) :
			0,
		VERSION,
		type,
		chip->capability,
		!!(chip->features & TYCHO_FEATURE_DOUBLE),
	};
}

bool binary_take_part(struct text *parts, struct text *part)
{
	uint64_t bytes;

	if (parts->bytes < sizeof(bytes))
		return false;
	memcpy(&bytes, parts->data, sizeof(bytes));
	if (bytes > parts->bytes - sizeof(bytes))
		return false;
	*part = (struct text){ parts->data + sizeof(bytes), bytes };
	parts->data += sizeof(bytes) + bytes;
	parts->bytes -= sizeof(bytes) + bytes;
	return true;
}

static bool has_whole_parts(const struct binary *binary)
{
	struct text rest = binary->parts, part;
	size_t count = 0;

	while (binary_take_part(&rest, &part))
		count++;
	return !rest.bytes &&
	       (binary->type == BINARY_LIBRARY ? count : count == 1);
}

bool binary_open(const struct text *bytes, const struct tycho_limits *chip,
		 struct binary *binary)
{
	struct header header, expected;
	struct text json;

	if (bytes->bytes < sizeof(header))
		return false;
	memcpy(&header, bytes->data, sizeof(header));
	expected = header_of(header.type, chip, bytes);
	*binary = (struct binary){
		.type = header.type,
		.parts = { bytes->data + sizeof(header),
			   bytes->bytes - sizeof(header) },
	};
	if (memcmp(&header, &expected, sizeof(header)) != 0 ||
	    header.type >= BINARY_TYPES ||
	    !binary_take_part(&binary->parts, &json) || !json.bytes ||
	    json.data[json.bytes - 1] || !has_whole_parts(binary))
		return false;
	binary->description = json_tokener_parse(json.data);
	return binary->description;
}

static void put_part(FILE *out, const char *data, uint64_t bytes)
{
	fwrite(&bytes, sizeof(bytes), 1, out);
	fwrite(data, 1, bytes, out);
}

bool binary_make(enum binary_type type, const struct tycho_limits *chip,
		 struct json_object *description, const struct text *parts,
		 size_t count, struct text *bytes)
{
	const char *json = json_object_to_json_string_ext(
		description, JSON_C_TO_STRING_PLAIN);
	struct header header = header_of(type, chip, NULL);
	FILE *out = open_memstream(&bytes->data, &bytes->bytes);

	if (!out)
		return false;
	fwrite(&header, sizeof(header), 1, out);
	put_part(out, json, strlen(json) + 1);
	for (size_t n = 0; n < count; n++)
		put_part(out, parts[n].data, parts[n].bytes);
	if (fclose(out))
		return false;
	header = header_of(type, chip, bytes);
	memcpy(bytes->data, &header, sizeof(header));
	return true;
}
