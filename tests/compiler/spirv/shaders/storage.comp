// SPDX-License-Identifier: MIT
#version 450
/* The images are 3 wide and 2 high, with 2 slices or layers, so some invocations are outside. */
layout(local_size_x = 5, local_size_y = 3, local_size_z = 3) in;
layout(set = 1, binding = 0, rgba32f) uniform image3D singles;
layout(set = 1, binding = 1, rgba16f) uniform image2DArray halves;
layout(set = 1, binding = 2, rgba8) uniform image2DArray unorms;
layout(set = 1, binding = 3, rgba8_snorm) uniform image3D snorms;
layout(set = 1, binding = 4, rgba16i) uniform iimage3D shorts;
layout(set = 1, binding = 5, rgba8ui) uniform uimage3D bytes;
layout(set = 1, binding = 6, r32ui) uniform uimage2D counts;
layout(set = 1, binding = 7, r32i) uniform iimageBuffer line;
layout(binding = 1) buffer Out { vec4 results[][7]; };

void main()
{
	ivec3 at = ivec3(gl_LocalInvocationID) - ivec3(1, 0, 0);
	vec4 value = vec4(at, -1);

	imageStore(singles, at, value);
	imageStore(halves, at, value / 4);
	imageStore(unorms, at, value / 5);
	imageStore(snorms, at, value / 127);
	imageStore(shorts, at, ivec4(value) * 1000);
	imageStore(bytes, at, uvec4(at, 200));
	imageAtomicAdd(counts, at.xy, uint(at.z + 1));
	imageAtomicMin(line, at.x, -at.x - at.y);
	memoryBarrierImage();
	barrier();
	results[gl_LocalInvocationIndex] = vec4[](imageLoad(singles, at), imageLoad(halves, at) * 4, imageLoad(unorms, at) * 5,
		imageLoad(snorms, at) * 127, vec4(imageLoad(shorts, at)) / 1000, vec4(imageLoad(bytes, at)),
		vec4(imageLoad(counts, at.xy).x, imageLoad(line, at.x).x, imageSize(halves).xz));
}
