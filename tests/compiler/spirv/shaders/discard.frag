// SPDX-License-Identifier: MIT
#version 450
layout(location = 0) in vec2 at;
layout(location = 0) out vec4 fine;
layout(location = 1) out vec4 coarse;
layout(binding = 1) buffer Out { uint stores, helpers; };

void main()
{
	ivec2 pixel = ivec2(at);
	float product = at.x * at.y;
	int steps = 0;

	if (pixel.y % 4 == 1 || pixel.x >= 6)
		discard;
	fine = vec4(dFdxFine(product), dFdyFine(product), fwidth(product), 0);
	/* It would never end for the fragments of the last quad, or for row 5. */
	while (pixel.x + 2 * steps != 4 + pixel.x % 2 || pixel.y == 5)
		steps++;
	coarse = vec4(steps, 0, 0, 1);
	if (pixel.y < 4)
		coarse.yz = vec2(dFdxCoarse(product), dFdyCoarse(product));
	atomicAdd(stores, 1);
	atomicAdd(helpers, uint(gl_HelperInvocation));
}
