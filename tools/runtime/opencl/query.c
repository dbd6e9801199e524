// SPDX-License-Identifier: MIT
#include "runtime/opencl/query.h"

#include <stdio.h>
#include <string.h>

cl_int answer(struct query query, const void *value, size_t bytes)
{
	if (query.value && query.room < bytes)
		return CL_INVALID_VALUE;
	if (query.value && bytes)
		memcpy(query.value, value, bytes);
	if (query.bytes)
		*query.bytes = bytes;
	return CL_SUCCESS;
}

cl_int answer_uint(struct query query, cl_uint value)
{
	return answer(query, &value, sizeof(value));
}

cl_int answer_ulong(struct query query, cl_ulong value)
{
	return answer(query, &value, sizeof(value));
}

cl_int answer_size(struct query query, size_t value)
{
	return answer(query, &value, sizeof(value));
}

cl_int answer_pointer(struct query query, const void *value)
{
	return answer(query, &value, sizeof(value));
}

cl_int answer_text(struct query query, const char *text)
{
	return answer(query, text ?: "", strlen(text ?: "") + 1);
}

cl_int answer_names(struct query query, const char *words, cl_version version)
{
	cl_name_version *next = query.value;
	size_t bytes = 0;

	for (words += strspn(words, " "); *words; words += strspn(words, " ")) {
		cl_name_version entry = { version };
		int length = (int)strcspn(words, " ");

		snprintf(entry.name, sizeof(entry.name), "%.*s", length, words);
		words += length;
		bytes += sizeof(entry);
		if (next && bytes > query.room)
			return CL_INVALID_VALUE;
		if (next)
			*next++ = entry;
	}
	if (query.bytes)
		*query.bytes = bytes;
	return CL_SUCCESS;
}
