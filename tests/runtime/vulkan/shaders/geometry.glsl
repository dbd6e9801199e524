// SPDX-License-Identifier: MIT
#version 450

#ifndef longest_geom
layout(location = 0) in vec4 tint[];
layout(location = 0) out vec4 colour;

// The shift is in pixels. As a function, it would come before gl_in has a size.
#define emit(vertex, shift) { \
	gl_Position = gl_in[vertex].gl_Position; \
	gl_Position.xy += (shift) / 32 * gl_Position.w; \
	colour = tint[vertex]; \
	EmitVertex(); \
}
#endif

#ifdef sprites_geom
layout(points) in;
layout(triangle_strip, max_vertices = 8) out;

// None, one or two squares.
void main()
{
	for (int square = 0; square < gl_PrimitiveIDIn % 3; square++) {
		for (int i = 0; i < 4; i++)
			emit(0, vec2(i & 1, i >> 1) * 5 + square * 7)
		EndPrimitive();
	}
}
#endif

#ifdef invocations_geom
layout(triangles, invocations = 32) in;
layout(triangle_strip, max_vertices = 3) out;

void main()
{
	for (int i = 0; i < 3; i++)
		emit((i + gl_InvocationID) % 3, vec2(gl_InvocationID - 16, gl_InvocationID % 5))
}
#endif

#ifdef adjacent_triangles_geom
layout(triangles_adjacency) in;
layout(triangle_strip, max_vertices = 3) out;

void main()
{
	for (int i = 1; i < 6; i += 2)
		emit(i, vec2(0))
}
#endif

#ifdef adjacent_lines_geom
layout(lines_adjacency) in;
layout(triangle_strip, max_vertices = 4) out;

void main()
{
	for (int i = 0; i < 4; i++)
		emit(i, vec2(0))
}
#endif

#ifdef points_geom
layout(lines) in;
layout(points, max_vertices = 2) out;

void main()
{
	for (int i = 0; i < 2; i++) {
		gl_PointSize = 3 + 4 * i;
		emit(i, vec2(0))
	}
}
#endif

#ifdef longest_geom
layout(points) in;
layout(triangle_strip, max_vertices = 256) out;
out gl_PerVertex { vec4 gl_Position; };

// Positions alone, which make up the 1,024 components that every driver allows.
void main()
{
	vec2 centre = gl_in[0].gl_Position.xy / gl_in[0].gl_Position.w;

	for (int i = 0; i < 256; i++) {
		ivec2 cell = ivec2(i / 4 % 8, i / 32);

		gl_Position = vec4(centre + (cell * 2 + ivec2(i & 1, i >> 1 & 1)) / 32.0, 0, 1);
		EmitVertex();
		if (i % 4 == 3)
			EndPrimitive();
	}
}
#endif

#ifdef layers_geom
layout(triangles) in;
layout(triangle_strip, max_vertices = 3) out;

void main()
{
	for (int i = 0; i < 3; i++) {
		gl_Layer = gl_PrimitiveIDIn % 3;
		gl_PrimitiveID = 3 * gl_PrimitiveIDIn;
		emit(i, vec2(0))
	}
}
#endif

#ifdef outlines_geom
layout(triangles) in;
layout(line_strip, max_vertices = 4) out;

void main()
{
	for (int i = 0; i < 4; i++)
		emit(i % 3, vec2(0))
}
#endif
