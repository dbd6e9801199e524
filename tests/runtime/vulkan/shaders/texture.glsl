// SPDX-License-Identifier: MIT
#version 450

// From 0 to 1 across the picture.
layout(location = 0) in vec4 place;
layout(location = 0) out vec4 target;
layout(push_constant) uniform Push { float number; };

#define SHOW(type, colour) \
	layout(binding = 0) uniform type image; \
	void main() { target = vec4(colour); }

#define uv (place.xy * 3 - 1)
#define pixel ivec2(gl_FragCoord.xy)
// From 0 to 1 in 16 steps, down the picture.
#define band (pixel.y / 4 / 16.0)
// Some are before the first layer, and some past the last.
#define layer (pixel.y / 8 - 1.3)

// Every direction, by longitude and latitude.
vec3 direction()
{
	vec2 angle = place.xy * vec2(6.2832, 3.1416);

	return vec3(sin(angle.y) * vec2(cos(angle.x), sin(angle.x)), cos(angle.y)) * 3;
}

#ifdef plain_frag
SHOW(sampler2D, texture(image, uv))
#endif
#ifdef integer_frag
SHOW(usampler2D, (texture(image, uv) * 37 & 255) / 255.0)
#endif
#ifdef texels_frag
SHOW(sampler2D, textureLod(image, uv * 8, 0))
#endif
#ifdef offset_frag
SHOW(sampler2D, textureOffset(image, uv / 2, ivec2(-8, 7)))
#endif
#ifdef projected_frag
SHOW(sampler2D, textureProj(image, vec3(uv, 1 << pixel.y / 32)))
#endif
#ifdef gather_frag
SHOW(sampler2D, textureGather(image, uv, 2))
#endif
#ifdef scaled_frag
SHOW(sampler2D, texture(image, place.xy * 4 + 1 / 128.0, number))
#endif
#ifdef level_frag
SHOW(sampler2D, textureLod(image, uv, number * band + (number < 0 ? 1 : 0)))
#endif
#ifdef gradient_frag
SHOW(sampler2D, textureGrad(image, uv, vec2(1 << pixel.y / 16, 0) / 32, vec2(0, 1) / 16))
#endif
#ifdef fetch_frag
SHOW(sampler2D, vec4(texelFetch(image, pixel % textureSize(image, pixel.y / 16), pixel.y / 16).rgb,
		     textureQueryLevels(image) / 8.0))
#endif
#ifdef samples_frag
SHOW(sampler2DMS, texelFetch(image, pixel, (pixel.x + pixel.y / 2) % textureSamples(image)))
#endif
#ifdef row_frag
SHOW(sampler1D, texture(image, uv.x + band))
#endif
#ifdef rows_frag
SHOW(sampler1DArray, texture(image, vec2(uv.x, layer)))
#endif
#ifdef layers_frag
SHOW(sampler2DArray, vec4(texture(image, vec3(uv, layer)).rgb, textureSize(image, 0).z / 8.0))
#endif
#ifdef volume_frag
SHOW(sampler3D, textureLod(image, vec3(uv, 2 * band - 0.5), number))
#endif
#ifdef cube_frag
SHOW(samplerCube, texture(image, direction()))
#endif
#ifdef cubes_frag
SHOW(samplerCubeArray, texture(image, vec4(direction(), pixel.x / 8 % textureSize(image, 0).z)))
#endif
#ifdef shadow_frag
SHOW(sampler2DShadow, texture(image, vec3(uv, pixel.y / 16 / 4.0)))
#endif
#ifdef shadow_layers_frag
SHOW(sampler2DArrayShadow, texture(image, vec4(uv, layer, 0.4)))
#endif
#ifdef shadow_cube_frag
SHOW(samplerCubeShadow, texture(image, vec4(direction(), 0.5)))
#endif

#ifdef separate_frag
layout(binding = 0) uniform texture2D image;
layout(binding = 1) uniform sampler samplers[2];

vec4 through(texture2D what, sampler how) { return texture(sampler2D(what, how), uv); }
void main() { target = vec4(through(image, samplers[0]).rg, through(image, samplers[1]).ba); }
#endif
