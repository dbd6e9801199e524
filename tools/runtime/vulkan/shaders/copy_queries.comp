// SPDX-License-Identifier: MIT
// vkCmdCopyQueryPoolResults(), with a thread for each query.
#version 450

layout(local_size_x = 32) in;

struct Query {
	uvec2 value;
	uvec2 is_available;
};

layout(set = 1, binding = 0) readonly buffer Queries {
	Query queries[];
};
layout(set = 1, binding = 1) writeonly buffer Results {
	uint words[];
};
layout(push_constant) uniform Copy {
	uint count;
	uint stride_words;
	uint value_words;
	uint with_availability;
	uint is_partial;
};

void put(uint at, uvec2 value)
{
	words[at] = value.x;
	if (value_words == 2)
		words[at + 1] = value.y;
}

void main()
{
	uint n = gl_GlobalInvocationID.x;

	if (n >= count)
		return;
	uvec2 is_available = queries[n].is_available;

	if (is_available.x != 0 || is_partial != 0)
		put(n * stride_words, queries[n].value);
	if (with_availability != 0)
		put(n * stride_words + value_words, is_available);
}
