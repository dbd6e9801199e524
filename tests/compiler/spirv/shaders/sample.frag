// SPDX-License-Identifier: MIT
#version 450
layout(location = 0) in vec2 at;
layout(location = 0) out vec4 first;
layout(location = 1) out vec4 second;
layout(set = 1, binding = 0) uniform sampler2D plain;
layout(set = 1, binding = 0) uniform sampler2DShadow shadow;
layout(set = 1, binding = 6, input_attachment_index = 0) uniform subpassInput before;

void main()
{
	/* A pixel is two texels wide. */
	vec2 uv = at / 8;

	if (int(at.x) % 2 == 1)
		discard;
	first = vec4(texture(plain, uv).xw, texture(plain, uv, 1).w, textureProj(plain, vec3(2 * uv, 2)).y);
	second = vec4(textureQueryLod(plain, 2 * uv).y, texture(shadow, vec3(uv, 3)), dot(subpassLoad(before).xy, vec2(1, 10)), subpassLoad(before).z);
}
