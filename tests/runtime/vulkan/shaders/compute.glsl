// SPDX-License-Identifier: MIT
#version 450
#extension GL_EXT_scalar_block_layout : enable

#define GROUP layout(local_size_x = 64) in
#define VECTORS layout(binding = 0) buffer Vectors { uvec4 vectors[]; }
#define me gl_GlobalInvocationID.x
#define lane gl_LocalInvocationIndex

#ifdef call_comp
layout(local_size_x = 1) in;
VECTORS;
// A VkDrawIndirectCommand.
void main() { vectors[0] = uvec4(15, 2, 33, 1); }
#endif

#ifdef grid_comp
layout(local_size_x = 8, local_size_y = 2, local_size_z = 4) in;
VECTORS;

uint pack(uvec3 v) { return v.x | v.y << 8 | v.z << 16; }

void main()
{
	uvec3 group = gl_WorkGroupID, groups = gl_NumWorkGroups;

	vectors[((group.z * groups.y + group.y) * groups.x + group.x) * 64 + lane] +=
		uvec4(pack(gl_GlobalInvocationID), pack(gl_LocalInvocationID), pack(group),
		      pack(groups));
}
#endif

#ifdef shared_comp
GROUP;
VECTORS;
shared uvec4 sums[64];

// A prefix sum.
void main()
{
	sums[lane] = vectors[me];
	for (uint stride = 1; stride < 64; stride *= 2) {
		barrier();
		uvec4 before = lane >= stride ? sums[lane - stride] : uvec4(0);
		barrier();
		sums[lane] += before;
	}
	vectors[me] = sums[lane] + vectors.length();
}
#endif

#ifdef atomics_comp
GROUP;
layout(binding = 0) coherent buffer Cells { uint cells[8]; int signs[2]; uint own[]; };
shared uint total;

// Their order does not change the results.
void main()
{
	uint value = me * 2654435761u;

	if (lane == 0)
		total = 0;
	barrier();
	atomicAdd(total, value);
	barrier();
	atomicAdd(cells[0], total);
	atomicMin(cells[1], value | 1);
	atomicMax(cells[2], value);
	atomicAnd(cells[3], ~(1u << me % 13));
	atomicOr(cells[4], 1u << me % 11);
	atomicXor(cells[5], value);
	atomicMin(signs[0], int(value));
	atomicMax(signs[1], int(value));
	own[3 * me] = atomicExchange(own[3 * me + 1], value);
	own[3 * me] += atomicCompSwap(own[3 * me + 2], own[3 * me + 2] + me % 2, me);
}
#endif

#ifdef control_comp
GROUP;
VECTORS;

struct Walk { uint steps; uint seen[5]; };

bool advance(inout uint n, inout Walk walk)
{
	walk.seen[n % 5]++;
	if (n == 1)
		return false;
	n = n % 2 == 0 ? n / 2 : 3 * n + 1;
	return true;
}

void main()
{
	uvec4 v = vectors[me];
	Walk walk = Walk(0, uint[](0, 0, 0, 0, 0));
	uint n = v.x % 200 + 1;

	while (advance(n, walk) && walk.steps++ < 90) {
		switch (n % 7) {
		case 0:
			continue;
		case 1:
			v.y += n;
		case 4:
			v.y ^= 5;
			break;
		default:
			v[2 + n % 2]++;
		}
		if (n == 40)
			break;
	}
	vectors[me] = v + uvec4(walk.steps, 0, walk.seen[v.w % 5], 0);
}
#endif

#ifdef integers_comp
GROUP;
VECTORS;

void main()
{
	uvec4 v = vectors[me], r;
	ivec4 s = ivec4(v);
	int bits = int(lane % 16);

	if (gl_WorkGroupID.x == 0) {
		r = uvec4(v.x / (v.y >> 20 | 1), v.x % (v.z >> 9 | 1), s.x / (s.w >> 16 | 1), s.y >> bits);
	} else if (gl_WorkGroupID.x == 1) {
		r = uvec4(bitCount(v.x) | findLSB(v.y << bits) << 8 | findMSB(s.z >> bits) << 16,
			  bitfieldReverse(v.x), bitfieldExtract(s.y, bits, 9),
			  bitfieldInsert(v.z, v.w, bits, 13));
	} else if (gl_WorkGroupID.x == 2) {
		umulExtended(v.x, v.y, r.x, r.y);
		imulExtended(s.z, s.w, s.x, s.y);
		r.z = uaddCarry(v.z, v.w, r.w) + s.x;
	} else {
		r = uvec4(packUnorm4x8(unpackUnorm4x8(v.x).wzyx), packSnorm2x16(unpackSnorm2x16(v.y).yx),
			  packHalf2x16(unpackHalf2x16(v.z & 0xbfffbfff | 0x04000400).yx),
			  clamp(s.w, -abs(s.x), abs(s.y)) * sign(s.z));
	}
	vectors[me] = r;
}
#endif

#ifdef floats_comp
GROUP;
layout(binding = 0) buffer Vectors { vec4 vectors[]; };

vec4 results(float x)
{
	vec3 a = vec3(x, 0.5, 1 - x), b = vec3(0.25, -x, 2);
	mat3 m = mat3(a, b, cross(a, b));

	switch (gl_WorkGroupID.x) {
	case 0: return vec4(sin(3 * x), cos(3 * x), tan(x), atan(x, 0.3 - x));
	case 1: return vec4(asin(x), acos(x), sinh(x), tanh(x));
	case 2: return vec4(exp(x), log(x + 2), pow(x + 1, 2.5), inversesqrt(x + 1));
	case 3: return vec4(floor(5 * x), fract(5 * x), roundEven(32 * x), mod(5 * x, 0.7));
	case 4: return vec4(smoothstep(-0.5, 0.7, x), mix(2, 5, x), step(0.2, x), ldexp(x, 3));
	case 5: return vec4(refract(normalize(a), normalize(b), 0.8), distance(a, b));
	case 6: return vec4(inverse(m) * a.zxy, determinant(m));
	default: return vec4(reflect(a, b) * transpose(m), int(x * 9));
	}
}

void main() { vectors[me] = results((lane - 31.5) / 32); }
#endif

#ifdef scalar_comp
#pragma use_storage_buffer
layout(local_size_x = 16) in;

struct Packed { uint a; uvec3 b; uvec2 c[2]; uvec3 d; };
layout(binding = 0, scalar) buffer Records { uint first; Packed records[]; };

void main()
{
	Packed old = records[me];

	records[me] = Packed(old.d.z + records.length(), old.d, uvec2[](old.c[1], old.b.zx), old.b + first);
}
#endif

#ifdef constants_comp
layout(local_size_x = 16, local_size_x_id = 0) in;
VECTORS;
layout(constant_id = 1) const bool flag = false;
layout(constant_id = 2) const int count = 3;
layout(constant_id = 3) const float scale = 1;
layout(constant_id = 4) const uint untouched = 11;
const int twice = 2 * count + 1;
layout(push_constant) uniform Push { uint words[32]; };

void main()
{
	uint squares[twice];

	for (int i = 0; i < twice; i++)
		squares[i] = i * i;
	vectors[me] += uvec4(words[31 - lane], flag ? gl_WorkGroupSize.x : untouched,
			     squares[lane % twice], scale * 2 * lane + untouched);
}
#endif

#ifdef descriptors_comp
GROUP;
VECTORS;
layout(binding = 1) uniform Uniforms { uint spaced[4]; layout(row_major) mat3x2 matrix; uvec3 tail; } uniforms[2];
layout(binding = 2) readonly buffer Storage { uint words[]; } storage[2];

void main()
{
	uint group = gl_WorkGroupID.x;

	vectors[me] = uvec4(uniforms[group].spaced[lane % 4] + uniforms[group].tail.z,
			    floatBitsToUint(uniforms[1 - group].matrix[lane % 3][lane % 2]),
			    storage[group].words[lane], storage[group].words.length());
}
#endif

#ifdef sets_comp
layout(local_size_x = 16) in;
layout(set = 0, binding = 0) uniform A { uvec4 v[16]; } a[2];
layout(set = 1, binding = 0) uniform B { uvec4 b[16]; };
layout(set = 2, binding = 0) readonly buffer C { uvec4 c[]; };
layout(set = 3, binding = 0) buffer D { uvec4 d[]; };

void main() { d[me] = a[0].v[me] + 3 * a[1].v[me] + 5 * b[me] + 7 * c[me] + c.length(); }
#endif

#ifdef images_comp
GROUP;
layout(binding = 0, r32ui) uniform uimage2D cells;
layout(binding = 1, r32ui) uniform uimage2DArray layers;
layout(binding = 2, r32ui) uniform uimage3D volume;
layout(binding = 3, r32ui) uniform uimageBuffer texels;

void main()
{
	ivec3 at = ivec3(me % 4, me / 4 % 4, me / 16);
	uvec4 old = imageLoad(layers, at);
	uint value = me * 2654435761u;

	imageStore(layers, at, imageLoad(volume, at.zxy) + imageSize(volume).y);
	imageStore(volume, at.zxy, old + imageSize(layers).x + imageSize(layers).z);
	imageAtomicAdd(cells, ivec2(at.x, 0), value);
	imageAtomicMin(cells, ivec2(at.x, 1), value);
	imageAtomicMax(cells, ivec2(at.x, 2), value);
	imageAtomicXor(cells, ivec2(at.x, 3), value);
	if (me < 8)
		imageAtomicCompSwap(cells, ivec2(me, 5), imageAtomicExchange(cells, ivec2(me, 4), me),
				    value);
	imageAtomicAdd(texels, int(me) % imageSize(texels), value);
}
#endif

#ifdef image_arrays_comp
GROUP;
VECTORS;
layout(constant_id = 0) const bool can_index = false;
layout(binding = 1) uniform usampler2D textures[2];
layout(binding = 2, r32ui) uniform readonly uimage2D images[2];

#define READ(i) uvec4(texelFetch(textures[i], at, 0).xw, imageLoad(images[i], at).xw)

void main()
{
	ivec2 at = ivec2(lane % 8, lane / 8);

	if (can_index)
		vectors[me] = READ(gl_WorkGroupID.x);
	else
		vectors[me] = gl_WorkGroupID.x == 0 ? READ(0) : READ(1);
}
#endif

#ifdef stray_comp
GROUP;
VECTORS;
layout(binding = 1) uniform Uniforms { uvec4 uniforms[16]; };
layout(binding = 2) readonly buffer Storage { uint words[]; };
layout(binding = 3) uniform usamplerBuffer texels;
layout(binding = 4) buffer Target { uint target[]; };
layout(binding = 5, r32ui) uniform uimageBuffer target_texels;

void main()
{
	// Just past the end, far past it, and where an offset in bytes would wrap.
	uint index = 64 + (lane < 32 ? lane : 1u << lane - 32);

	vectors[me] = uvec4(lessThanEqual(uvec3(uniforms[index].x, words[index],
						texelFetch(texels, int(index)).x), uvec3(1)), me);
	target[index] = 7;
	atomicAdd(target[index + 64], 1);
	imageStore(target_texels, int(index + 128), uvec4(7));
}
#endif

#ifdef count_comp
layout(local_size_x = 1) in;
layout(binding = 0) buffer Words { uint count; };

void main() { atomicAdd(count, 1); }
#endif

#ifdef spin_comp
layout(local_size_x = 1) in;
layout(binding = 0) coherent volatile buffer Words { uint has_started, may_end; };

void main()
{
	has_started = 1;
	while (may_end == 0)
		;
}
#endif
