// SPDX-License-Identifier: MIT
#version 450
/* A texel holds its column, its row, its slice or layer, and its level. */
layout(set = 1, binding = 0) uniform sampler2D plain[2];
layout(set = 1, binding = 0) uniform sampler2DShadow shadow;
layout(set = 1, binding = 1) uniform sampler1DArray rows;
layout(set = 1, binding = 2) uniform sampler3D volume;
layout(set = 1, binding = 3) uniform samplerCubeArray cubes;
layout(set = 1, binding = 4) uniform samplerBuffer texels;
layout(set = 1, binding = 5) uniform sampler2DMS samples;
layout(set = 1, binding = 6) uniform texture2DArray layers;
layout(set = 1, binding = 0) uniform sampler nearest;
layout(binding = 1) buffer Out { vec4 results[]; };
layout(push_constant) uniform Push { int one; };

int k = 0;

void put(vec4 result) { results[k++] = result; }

void main()
{
	const ivec2 offsets[4] = { { 0, 0 }, { 1, 0 }, { -2, 1 }, { 3, 2 } };
	vec2 at = vec2(5.5, 2.5) / 16, corner = vec2(5, 2) / 16;

	put(textureLod(plain[0], at, 1));
	put(textureLod(plain[one], corner, 0));
	put(textureLodOffset(plain[0], at, 0, ivec2(-3, 7)));
	put(textureProjLod(plain[0], vec4(3 * at, 9, 3), 0));
	put(textureGrad(plain[0], at, vec2(0.0625, 0), vec2(0, 0.25)));
	put(vec4(textureLod(shadow, vec3(at, 4), 0), textureLod(shadow, vec3(at, 6), 0), textureProjLod(shadow, vec4(2 * at, 8, 2), 0), 0));
	put(textureGather(plain[0], corner, 1));
	put(textureGatherOffset(plain[0], corner, ivec2(-one, one)));
	put(textureGatherOffsets(plain[0], corner, offsets));
	put(textureGather(shadow, corner, 4.5));
	put(textureLod(rows, vec2(at.x, 2.2), 0));
	put(textureLod(volume, vec3(at, 0.8), 0));
	put(textureLod(cubes, vec4(0.1, -1, 0.1, 1), 0));
	put(textureLod(sampler2DArray(layers, nearest), vec3(at, 1), 0));
	put(texelFetchOffset(plain[0], ivec2(3, 2), 1, ivec2(1, -1)));
	put(texelFetch(rows, ivec2(7, 1), 0));
	put(texelFetch(volume, ivec3(1, 2, 3), 0));
	put(texelFetch(texels, 9));
	put(texelFetch(samples, ivec2(1, 2), 3));
	put(vec4(textureSize(plain[0], 2), textureSize(rows, 0)));
	put(vec4(textureSize(volume, 3), textureQueryLevels(plain[0])));
	put(vec4(textureSize(cubes, 0), textureSize(texels)));
	put(vec4(textureSize(samples), textureSamples(samples), 0));
}
