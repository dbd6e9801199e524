// SPDX-License-Identifier: MIT
// The twins of those in shaders.cu. mesa_program.c defines the stage, the
// shader's name, and the names in capitals that follow from the draw's state.

#if defined(vertex_kinds) || defined(pixel_kinds)
#ifdef VERTEX
#define AT_CENTROID centroid out
#else
#define AT_CENTROID centroid in
#endif
#define VARYINGS Varyings { float r; AT_CENTROID float g; noperspective float b; noperspective AT_CENTROID float a; flat float level; }
#elif WIDE
#define VARYINGS Varyings { vec4 wide[8]; }
#else
#define VARYINGS Varyings { SHADING vec4 color; vec2 uv; }
#endif

#ifdef VERTEX
layout(location = 0) in vec4 position;
layout(location = 1) in vec4 color;
layout(location = 2) in vec2 uv;
layout(location = 3) in vec4 offset;
layout(location = 4) in vec4 tint;
uniform mat4 matrix;
out VARYINGS o;
#if CLIPS
out float gl_ClipDistance[CLIPS];
#endif
#if CULLS
out float gl_CullDistance[CULLS];
#endif

float distance_at(int i)
{
	return i < 4 ? color[i] - 0.15 : 0.9 + (i < 6 ? uv[i - 4] : -uv[i - 6]);
}

void main()
{
	gl_Position = position;
#if defined(vertex_wide)
	for (int i = 0; i < 8; i++)
		o.wide[i] = color * float(i + 1) / 8 + uv.x * uv.y * float(i & 1);
#elif defined(vertex_kinds)
	o.r = color.r;
	o.g = color.g;
	o.b = color.b;
	o.a = color.a;
	o.level = 1 - color.r;
#else
	o.color = color;
	o.uv = uv;
#endif
#if defined(vertex_special)
	gl_PointSize = 24 * color.a + 1;
#endif
#if LAYERED
	gl_Layer = gl_VertexID / 3 % 3;
#endif
#if CLIPS
	for (int i = 0; i < CLIPS; i++)
		gl_ClipDistance[i] = distance_at(i);
#endif
#if CULLS
	for (int i = 0; i < CULLS; i++)
		gl_CullDistance[i] = distance_at(CLIPS + i) - 0.3;
#endif
#if defined(vertex_instanced)
	gl_Position += offset * position.w;
	o.color *= tint;
#elif defined(vertex_transformed)
	gl_Position = matrix * position;
#endif
	gl_Position *= MIRROR;
}
#endif

#ifdef GEOMETRY
#if defined(geometry_sprites)
layout(points) in;
layout(triangle_strip, max_vertices = 12) out;
#elif defined(geometry_ribbons)
layout(lines) in;
layout(triangle_strip, max_vertices = 4) out;
#elif defined(geometry_outlines)
layout(triangles) in;
layout(line_strip, max_vertices = 4) out;
#elif defined(geometry_marks) || defined(geometry_coil)
#if INPUTS == 1
layout(points, invocations = INVOCATIONS) in;
#elif INPUTS == 2
layout(lines, invocations = INVOCATIONS) in;
#elif INPUTS == 3
layout(triangles, invocations = INVOCATIONS) in;
#elif INPUTS == 4
layout(lines_adjacency, invocations = INVOCATIONS) in;
#else
layout(triangles_adjacency, invocations = INVOCATIONS) in;
#endif
#ifdef geometry_coil
layout(triangle_strip, max_vertices = 256) out;
#else
layout(triangle_strip, max_vertices = 24) out;
#endif
#elif defined(geometry_dots)
layout(triangles) in;
layout(points, max_vertices = 4) out;
#else
layout(triangles) in;
layout(triangle_strip, max_vertices = 9) out;
#endif
in VARYINGS v[];
#ifndef geometry_coil
out VARYINGS o;
#endif

#if !WIDE && !defined(geometry_coil)
void emit(vec4 position, vec4 color, vec2 uv)
{
	gl_Position = position * MIRROR;
	o.color = color;
	o.uv = uv;
	EmitVertex();
}

void emit_moved(int i, float x, float y)
{
	vec4 position = gl_in[i].gl_Position;

	emit(position + vec4(x, y, 0, 0) * position.w, v[i].color, v[i].uv);
}

void emit_between(int a, int b, float t)
{
	emit(mix(gl_in[a].gl_Position, gl_in[b].gl_Position, t),
	     mix(v[a].color, v[b].color, t), mix(v[a].uv, v[b].uv, t));
}
#endif

void main()
{
#if defined(geometry_sprites)
	for (int sprite = 0; sprite < gl_PrimitiveIDIn % 4; sprite++) {
		for (int i = 0; i < 4; i++)
			emit_moved(0, 0.15 * sprite + 0.1 * (i & 1), 0.06 * (i & 2));
		EndPrimitive();
	}
#elif defined(geometry_ribbons)
	for (int i = 0; i < 4; i++)
		emit_moved(i / 2, 0.05 * (i & 1), 0.07 * (i & 1));
#elif defined(geometry_outlines)
	for (int i = 0; i < 4; i++)
		emit_moved(i % 3, 0, 0);
#elif defined(geometry_dots)
	for (int i = 0; i < 3; i++)
		emit_moved(i, 0, 0);
	emit_between(0, 1, 0.5);
#elif defined(geometry_corners)
	for (int i = 0; i < 3; i++) {
		emit_moved(i, 0, 0);
		emit_between(i, (i + 1) % 3, 0.45);
		emit_between(i, (i + 2) % 3, 0.45);
		EndPrimitive();
	}
#elif defined(geometry_marks)
	for (int i = 0; i < INPUTS; i++) {
		for (int corner = 0; corner < 4; corner++)
			emit(gl_in[i].gl_Position + gl_in[i].gl_Position.w *
				vec4(0.1 * (corner & 1) + 0.13 * gl_InvocationID, 0.04 * (corner & 2), 0, 0),
			     v[(i + corner) % INPUTS].color, vec2(0));
		EndPrimitive();
	}
#elif defined(geometry_coil)
	for (int i = 0; i < 256; i++) {
		float radius = 0.05 + 0.002 * i + 0.06 * (i & 1);

		gl_Position = gl_in[0].gl_Position + gl_in[0].gl_Position.w * radius * vec4(cos(0.1 * i), sin(0.1 * i), 0, 0);
		EmitVertex();
		if (i % 51 == 50)
			EndPrimitive();
	}
#elif defined(geometry_wide)
	for (int i = 0; i < 3; i++) {
		gl_Position = gl_in[i].gl_Position * MIRROR;
		for (int j = 0; j < 8; j++)
			o.wide[j] = v[i].wide[7 - j];
		EmitVertex();
	}
#endif
}
#endif

#ifdef PIXEL
uniform sampler2D image;
#ifndef pixel_position
in VARYINGS v;
#endif
#if EARLY
layout(early_fragment_tests) in;
#endif
#if defined(pixel_four_targets) || defined(pixel_kinds)
out vec4 target[4];
#elif defined(pixel_unsigned)
out uvec4 target[1];
#elif defined(pixel_signed)
out ivec4 target[1];
#else
out vec4 target[1];
#endif

// llvmpipe picks the nearest level exactly, but to mix two it takes a logarithm
// that is off by up to 0.043. This is OpenGL's own formula, once for each quad.
vec4 sample_image(vec2 uv)
{
#if EXACT_LEVEL
	vec2 at = uv * textureSize(image, 0), across = dFdx(at), down = dFdy(at);
	ivec2 odd = ivec2(gl_FragCoord.xy) & 1;

	across -= odd.y * dFdy(across);
	down -= odd.x * dFdx(down);
	return textureLod(image, uv, log2(max(length(across), length(down))));
#else
	return texture(image, uv);
#endif
}

void main()
{
#if defined(pixel_color)
	target[0] = v.color;
#elif defined(pixel_facing)
	target[0] = gl_FrontFacing ? v.color : 1 - v.color;
#elif defined(pixel_position)
	target[0] = vec4(fract(gl_FragCoord.xy / 16), gl_FragCoord.z, gl_FragCoord.w / 2);
#elif defined(pixel_discard)
	if (fract(4 * v.uv.x) + fract(4 * v.uv.y) > 1)
		discard;
	target[0] = v.color;
#elif defined(pixel_depth)
	gl_FragDepth = v.color.r;
	target[0] = v.color;
#elif defined(pixel_four_targets)
	target[0] = v.color;
	target[1] = 3 * v.color.gbar - 1;
	target[2] = v.color.barg * v.color;
	target[3] = vec4(v.uv, v.color.rg);
#elif defined(pixel_texture)
	target[0] = sample_image(v.uv);
#elif defined(pixel_texture_level)
	target[0] = textureLod(image, v.uv, 10 * v.color.r - 2);
#elif defined(pixel_texture_tinted)
	target[0] = sample_image(v.uv) * v.color;
#elif defined(pixel_stretched)
	target[0] = 2.5 * v.color - 1.25;
#elif defined(pixel_unsigned)
	target[0] = uvec4(v.color * vec4(250, 250, 250, 4));
#elif defined(pixel_signed)
	target[0] = ivec4(v.color * 250) - 125;
#elif defined(pixel_kinds)
	target[0] = vec4(v.r, v.g, v.b, v.a);
	target[1] = vec4(v.level);
#elif defined(pixel_point)
	target[0] = vec4(gl_PointCoord, v.color.ba);
#elif defined(pixel_primitive)
	target[0] = vec4(gl_PrimitiveID % 7, gl_PrimitiveID % 11, gl_PrimitiveID % 13, 16) / 16;
#elif defined(pixel_samples)
	gl_SampleMask[0] = ~(int(gl_FragCoord.x) / 8);
	target[0] = vec4(v.color.rgb, gl_SampleMaskIn[0] / 15.0);
#elif defined(pixel_wide)
	target[0] = vec4(0);
	for (int i = 0; i < 8; i++)
		target[0] += v.wide[i] * v.wide[7 - i].gbar * float(i + 1) / 8;
#endif
}
#endif
