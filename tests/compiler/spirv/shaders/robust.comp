// SPDX-License-Identifier: MIT
#version 450
layout(local_size_x = 32) in;
layout(binding = 0) buffer In { uint words[]; };
layout(binding = 1) buffer Out { uvec4 results[]; };
layout(binding = 2) uniform Short { uvec4 inside, outside; };

shared uint common_words[4];

void main()
{
	int id = int(gl_LocalInvocationIndex), at = id - 4;
	uint small[4] = { 1, 2, 3, 4 }, large[80];

	/* These indices are wild, and must do no harm. */
	large[at * 1000] = common_words[at * 1000] + small[at * 1000];
	common_words[at * 1000] = large[at * 999];
	results[id] = uvec4(words[at], atomicAdd(words[at], 100), inside.w, outside.x);
	words[at] += 1000;
}
