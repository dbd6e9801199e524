// SPDX-License-Identifier: MIT
// These are built for each type or format, with OF(name) giving vec4 the prefix of
// uvec4 or ivec4, and so on.
#version 450

#define JOIN(a, b) a##b
#if defined(of_uint)
#define OF(name) JOIN(u, name)
#elif defined(of_int)
#define OF(name) JOIN(i, name)
#else
#define OF(name) name
#endif

#define GROUP layout(local_size_x = 8, local_size_y = 8) in
#define RESULTS layout(binding = 0) buffer Results { OF(vec4) results[]; }
#define me int(gl_LocalInvocationIndex)
#define at ivec2(gl_LocalInvocationID)

#ifdef fetch_comp
GROUP;
RESULTS;
layout(binding = 1) uniform OF(sampler2D) image;
void main() { results[me] = texelFetch(image, at, 0); }
#endif

#ifdef filter_comp
GROUP;
RESULTS;
layout(binding = 1) uniform OF(sampler2D) image;
void main() { results[me] = textureLod(image, (at + vec2(0.25, 0.875)) / 8, 0); }
#endif

#ifdef texel_comp
GROUP;
RESULTS;
layout(binding = 1) uniform OF(samplerBuffer) texels;
void main() { results[me] = texelFetch(texels, me); }
#endif

#ifdef exchange_comp
GROUP;
RESULTS;
layout(binding = 1) uniform Values { OF(vec4) values[64]; };
layout(binding = 2, FORMAT) uniform OF(image2D) image;
layout(binding = 3, FORMAT) uniform OF(imageBuffer) texels;

void main()
{
	results[me] = imageLoad(image, at);
	results[64 + me] = imageLoad(texels, me);
	imageStore(image, at, values[me]);
	imageStore(texels, me, values[63 - me]);
}
#endif

#ifdef value_frag
layout(binding = 0) uniform Values { OF(vec4) values[64]; };
layout(location = 0) out OF(vec4) target;
void main() { target = values[int(gl_FragCoord.y) * 8 + int(gl_FragCoord.x)]; }
#endif

#ifdef attribute_vert
layout(location = 0) in OF(vec4) value;
layout(location = 0) flat out uvec4 bits;

uvec4 bits_of(vec4 v) { return floatBitsToUint(v); }
uvec4 bits_of(ivec4 v) { return uvec4(v); }
uvec4 bits_of(uvec4 v) { return v; }

void main()
{
	gl_Position = vec4((ivec2(gl_VertexIndex % 8, gl_VertexIndex / 8) + 0.5) / 4 - 1, 0, 1);
	gl_PointSize = 1;
	bits = bits_of(value);
}
#endif

#ifdef bits_frag
layout(location = 0) flat in uvec4 bits;
layout(location = 0) out uvec4 target;
void main() { target = bits; }
#endif
