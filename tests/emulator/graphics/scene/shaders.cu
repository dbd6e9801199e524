// SPDX-License-Identifier: MIT
/* The twins of those in shaders.glsl, and a few that only we run. */
#include <tycho_shader.h>

#include "scene_data.h"

#define SHADER(name) extern "C" __global__ void name(const scene_arguments in)
#define HELPER static __device__ __forceinline__
#define COLOR 0
#define UV SCENE_UV
#define WIDE_VECTORS 8

struct corner {
	float4 position, color;
	float2 uv;
};

HELPER float4 operator+(float4 a, float4 b)
{
	return { a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w };
}

HELPER float4 operator*(float4 a, float4 b)
{
	return { a.x * b.x, a.y * b.y, a.z * b.z, a.w * b.w };
}

HELPER float4 all(float value)
{
	return { value, value, value, value };
}

HELPER float4 rotated(float4 a)
{
	return { a.y, a.z, a.w, a.x };
}

HELPER float4 vector(const float *values)
{
	return { values[0], values[1], values[2], values[3] };
}

HELPER float dot(float4 a, float4 b)
{
	return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
}

HELPER float fraction(float value)
{
	return value - floorf(value);
}

HELPER corner fetch(const scene_arguments &in)
{
	static_assert(sizeof(corner) == sizeof(scene_vertex), "one layout");
	return ((const corner *)in.vertices)[tycho_vertex_id()];
}

HELPER void output(corner vertex)
{
	tycho_set_position(vertex.position);
	tycho_set_varying4(COLOR, vertex.color);
	tycho_set_varying2(UV, vertex.uv);
}

SHADER(vertex_plain)
{
	output(fetch(in));
}

SHADER(vertex_instanced)
{
	const scene_instance *instance =
		(const scene_instance *)in.instances + tycho_instance_id();
	corner vertex = fetch(in);

	vertex.position = vertex.position +
			  vector(instance->offset) * all(vertex.position.w);
	vertex.color = vertex.color * vector(instance->tint);
	output(vertex);
}

SHADER(vertex_transformed)
{
	corner vertex = fetch(in);

	vertex.position = { dot(vector(in.matrix.rows[0]), vertex.position),
			    dot(vector(in.matrix.rows[1]), vertex.position),
			    dot(vector(in.matrix.rows[2]), vertex.position),
			    dot(vector(in.matrix.rows[3]), vertex.position) };
	output(vertex);
}

/* The wide shaders hold all their varyings at once, and so can be made to spill. */
SHADER(vertex_wide)
{
	corner vertex = fetch(in);
	float4 wide[WIDE_VECTORS];

#pragma unroll
	for (int i = 0; i < WIDE_VECTORS; i++)
		wide[i] = vertex.color * all((i + 1) / 8.0F) +
			  all(vertex.uv.x * vertex.uv.y * (i & 1));
	tycho_set_position(vertex.position);
#pragma unroll
	for (int i = 0; i < WIDE_VECTORS; i++)
		tycho_set_varying4(4 * i, wide[i]);
}

/* One varying of each kind. */
SHADER(vertex_kinds)
{
	corner vertex = fetch(in);

	tycho_set_position(vertex.position);
	tycho_set_varying4(COLOR, vertex.color);
	tycho_set_varying(4, 1 - vertex.color.x);
}

/* The matrix's first number is how many of the distances clip. */
SHADER(vertex_special)
{
	corner vertex = fetch(in);
	const float distances[] = {
		vertex.color.x - 0.15F, vertex.color.y - 0.15F, vertex.color.z - 0.15F, vertex.color.w - 0.15F,
		0.9F + vertex.uv.x, 0.9F + vertex.uv.y, 0.9F - vertex.uv.x, 0.9F - vertex.uv.y,
	};

	output(vertex);
	tycho_set_varying(SCENE_POINT_SIZE, 24 * vertex.color.w + 1);
	tycho_set_varying_bits(SCENE_LAYER, tycho_vertex_id() / 3 % 3);
#pragma unroll
	for (int i = 0; i < 8; i++)
		tycho_set_varying(SCENE_DISTANCES + i, distances[i] - (i < in.matrix.rows[0][0] ? 0 : 0.3F));
}

SHADER(vertex_numbered)
{
	tycho_set_varying_bits(0, tycho_vertex_id());
}

SHADER(vertex_most)
{
	tycho_set_position(fetch(in).position);
#pragma unroll 1
	for (int i = 0; i < SCENE_MOST_VARYINGS; i++)
		tycho_set_varying(i, i + 1);
}

HELPER corner input(int index)
{
	return { tycho_input_position(index),
		 tycho_input_varying4(index, COLOR),
		 tycho_input_varying2(index, UV) };
}

HELPER void emit(corner vertex)
{
	tycho_emit_varying4(COLOR, vertex.color);
	tycho_emit_varying2(UV, vertex.uv);
	tycho_emit_vertex(vertex.position);
}

HELPER corner moved(corner vertex, float x, float y)
{
	vertex.position.x += x * vertex.position.w;
	vertex.position.y += y * vertex.position.w;
	return vertex;
}

HELPER corner between(corner a, corner b, float t)
{
	return { a.position * all(1 - t) + b.position * all(t),
		 a.color * all(1 - t) + b.color * all(t),
		 { a.uv.x * (1 - t) + b.uv.x * t,
		   a.uv.y * (1 - t) + b.uv.y * t } };
}

SHADER(geometry_sprites)
{
	for (unsigned int n = 0; n < tycho_primitive_id() % 4; n++) {
		for (int i = 0; i < 4; i++)
			emit(moved(input(0), 0.15F * n + 0.1F * (i & 1),
				   0.06F * (i & 2)));
		tycho_end_strip();
	}
}

SHADER(geometry_ribbons)
{
	for (int i = 0; i < 4; i++)
		emit(moved(input(i / 2), 0.05F * (i & 1), 0.07F * (i & 1)));
}

SHADER(geometry_outlines)
{
	for (int i = 0; i < 4; i++)
		emit(input(i % 3));
}

SHADER(geometry_dots)
{
	for (int i = 0; i < 3; i++)
		emit(input(i));
	emit(between(input(0), input(1), 0.5F));
}

SHADER(geometry_corners)
{
	for (int i = 0; i < 3; i++) {
		emit(input(i));
		emit(between(input(i), input((i + 1) % 3), 0.45F));
		emit(between(input(i), input((i + 2) % 3), 0.45F));
		tycho_end_strip();
	}
}

SHADER(geometry_wide)
{
	for (int i = 0; i < 3; i++) {
		float4 wide[WIDE_VECTORS];

#pragma unroll
		for (int j = 0; j < WIDE_VECTORS; j++)
			wide[j] = tycho_input_varying4(i, 4 * j);
#pragma unroll
		for (int j = 0; j < WIDE_VECTORS; j++)
			tycho_emit_varying4(4 * j, wide[WIDE_VECTORS - 1 - j]);
		tycho_emit_vertex(tycho_input_position(i));
	}
}

/* Four with geometry_lanes. The matrix's first number is a primitive's vertices. */
SHADER(geometry_marks)
{
	int inputs = in.matrix.rows[0][0];

	for (int i = 0; i < inputs; i++) {
#pragma unroll 1
		for (int n = 0; n < 4; n++) {
			corner vertex = { tycho_geometry_position(i) };

			for (int j = 0; j < 4; j++)
				tycho_geometry_emit_varying(j, tycho_geometry_varying((i + n) % inputs, j));
			tycho_geometry_emit_vertex(
				moved(vertex, 0.1F * (n & 1) + 0.13F * tycho_geometry_invocation_id(), 0.04F * (n & 2)).position);
		}
		tycho_geometry_end_strip();
	}
}

/* Those past 256 must be dropped. */
SHADER(geometry_coil)
{
	corner centre = { tycho_geometry_position(0) };

#pragma unroll 1
	for (int i = 0; i < 260; i++) {
		float radius = 0.05F + 0.002F * i + 0.06F * (i & 1);

		tycho_geometry_emit_vertex(moved(centre, radius * __cosf(0.1F * i), radius * __sinf(0.1F * i)).position);
		if (i % 51 == 50)
			tycho_geometry_end_strip();
	}
}

SHADER(geometry_recording)
{
	unsigned int primitive = tycho_geometry_instance_id() * SCENE_RECORDED_PRIMITIVES + tycho_geometry_primitive_id();
	scene_record *record = (scene_record *)in.instances + primitive * SCENE_RECORDED_INVOCATIONS + tycho_geometry_invocation_id();

	atomicAdd(&record->runs, 1);
	for (int i = 0; i < in.matrix.rows[0][0]; i++)
		record->vertex_ids[i] = __float_as_uint(tycho_geometry_varying(i, 0));
}

SHADER(geometry_most)
{
	for (int corner = 0; corner < 6; corner += 2) {
#pragma unroll 1
		for (int i = 0; i < SCENE_MOST_VARYINGS; i++)
			tycho_geometry_emit_varying(i, tycho_geometry_varying(corner + 1, i));
		tycho_geometry_emit_vertex(tycho_geometry_position(corner));
	}
}

SHADER(pixel_color)
{
	tycho_set_color(0, tycho_varying4(COLOR));
}

SHADER(pixel_facing)
{
	float4 color = tycho_varying4(COLOR);

	tycho_set_color(0, tycho_is_front_facing() ? color :
						     all(1) + all(-1) * color);
}

SHADER(pixel_position)
{
	float2 at = tycho_pixel_position();

	tycho_set_color(0,
			{ fraction(at.x / 16), fraction(at.y / 16),
			  tycho_pixel_depth(), tycho_pixel_inverse_w() / 2 });
}

SHADER(pixel_discard)
{
	float2 uv = tycho_varying2(UV);

	if (fraction(4 * uv.x) + fraction(4 * uv.y) > 1)
		tycho_discard();
	tycho_set_color(0, tycho_varying4(COLOR));
}

SHADER(pixel_depth)
{
	tycho_set_depth(tycho_varying(COLOR));
	tycho_set_color(0, tycho_varying4(COLOR));
}

SHADER(pixel_four_targets)
{
	float4 color = tycho_varying4(COLOR);
	float2 uv = tycho_varying2(UV);

	tycho_set_color(0, color);
	tycho_set_color(1, all(3) * rotated(color) + all(-1));
	tycho_set_color(2, rotated(rotated(color)) * color);
	tycho_set_color(3, { uv.x, uv.y, color.x, color.y });
}

SHADER(pixel_texture)
{
	tycho_set_color(0, tycho_sample(in.texture, tycho_varying2(UV)));
}

SHADER(pixel_texture_level)
{
	tycho_set_color(0, tycho_sample_level(in.texture, tycho_varying2(UV),
					      10 * tycho_varying(COLOR) - 2));
}

SHADER(pixel_texture_tinted)
{
	tycho_set_color(0, tycho_sample(in.texture, tycho_varying2(UV)) *
				   tycho_varying4(COLOR));
}

SHADER(pixel_wide)
{
	float4 wide[WIDE_VECTORS], sum = all(0);

#pragma unroll
	for (int i = 0; i < WIDE_VECTORS; i++)
		wide[i] = tycho_varying4(4 * i);
#pragma unroll
	for (int i = 0; i < WIDE_VECTORS; i++)
		sum = sum + wide[i] * rotated(wide[WIDE_VECTORS - 1 - i]) *
				    all((i + 1) / 8.0F);
	tycho_set_color(0, sum);
}

/* Past both ends of any normalized format. */
SHADER(pixel_stretched)
{
	tycho_set_color(0, all(2.5F) * tycho_varying4(COLOR) + all(-1.25F));
}

HELPER float4 integers(float4 value, int offset)
{
	return { __int_as_float((int)value.x + offset), __int_as_float((int)value.y + offset),
		 __int_as_float((int)value.z + offset), __int_as_float((int)value.w + offset) };
}

SHADER(pixel_unsigned)
{
	tycho_set_color(0, integers(tycho_varying4(COLOR) * float4{ 250, 250, 250, 4 }, 0));
}

SHADER(pixel_signed)
{
	tycho_set_color(0, integers(tycho_varying4(COLOR) * all(250), -125));
}

SHADER(pixel_kinds)
{
	tycho_set_color(0, tycho_varying4(COLOR));
	tycho_set_color(1, all(tycho_varying(4)));
}

SHADER(pixel_point)
{
	tycho_set_color(0, { tycho_varying(UV), tycho_varying(UV + 1), tycho_varying(COLOR + 2), tycho_varying(COLOR + 3) });
}

SHADER(pixel_primitive)
{
	unsigned int id = tycho_varying_bits(SCENE_PRIMITIVE_ID);

	tycho_set_color(0, { id % 7 / 16.0F, id % 11 / 16.0F, id % 13 / 16.0F, 1 });
}

SHADER(pixel_samples)
{
	float4 color = tycho_varying4(COLOR);

	tycho_drop_samples((int)tycho_pixel_position().x / 8);
	color.w = tycho_covered_samples() / 15.0F;
	tycho_set_color(0, color);
}

/* How many varyings have their own number. */
SHADER(pixel_most)
{
	int right = 0;

#pragma unroll 1
	for (int i = 0; i < SCENE_MOST_VARYINGS; i++)
		right += tycho_varying(i) == i + 1;
	tycho_set_color(0, all(right));
}

/* Counts the pixels that are not helpers, and has no colour. */
SHADER(pixel_counting)
{
	if (!tycho_is_helper())
		atomicAdd((unsigned int *)in.instances, 1);
}

SHADER(pixel_one)
{
	tycho_set_color(0, all(1));
}

/* Takes long over each pixel, and counts those begun and those ended. */
SHADER(pixel_slow)
{
	unsigned int *counts = (unsigned int *)in.instances;
	float4 color = tycho_varying4(COLOR);

	atomicAdd(&counts[0], 1);
#pragma unroll 1
	for (int i = 0; i < 200; i++)
		color = rotated(color) * all(0.999F) + all(0.0005F);
	tycho_set_color(0, color);
	atomicAdd(&counts[1], 1);
}
