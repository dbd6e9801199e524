// SPDX-License-Identifier: MIT
#version 450
layout(local_size_x_id = 7, local_size_y = 2) in;
layout(constant_id = 1) const int count = 2;
layout(constant_id = 2) const bool is_on = false;
layout(constant_id = 3) const float scale = 1.5;
layout(constant_id = 4) const uint untouched = 77;
layout(binding = 1) buffer Out { uint results[]; };

const int total = count * 3 + 1;
const ivec2 pair = ivec2(count, -total).yx / 2;
const uint chosen = is_on && total > 9 ? untouched << 2 : 1;
shared uint words[total];

void main()
{
	if (gl_LocalInvocationIndex != 0)
		return;
	words[total - 1] = chosen;
	results[0] = words.length();
	results[1] = pair.x;
	results[2] = words[total - 1];
	results[3] = uint(scale * 4);
	results[4] = gl_WorkGroupSize.x * 10 + gl_WorkGroupSize.y;
	results[5] = pair.x % count;
}
