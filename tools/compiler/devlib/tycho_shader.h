/* SPDX-License-Identifier: MIT */
/*
 * What makes a kernel a shader, in CUDA C and in OpenCL C. Its inputs and
 * outputs lie in shared memory, so it can have none of its own there.
 *
 * A varying is one word. The functions that end in 2, 3 or 4 take so many in a
 * row, and those that end in _bits take an integer, for a flat varying.
 */
#ifndef TYCHO_SHADER_H
#define TYCHO_SHADER_H

#include "tycho_shader_io.h"

#ifdef __OPENCL_C_VERSION__
#define TYCHO_SHADING static inline __attribute__((always_inline))
#define TYCHO_IO local
#else
#define TYCHO_SHADING TYCHO_DEVICE
#define TYCHO_IO __attribute__((address_space(3)))
#endif

/*
 * Row 0, a lane's counts and all its other words are three types. The compiler
 * then knows that a store to one leaves the others alone.
 */
struct tycho_io_layout {
	unsigned int word;
};

struct tycho_io_count {
	unsigned int word;
};

TYCHO_SHADING unsigned int tycho_io_layout_word(unsigned long index)
{
	return ((TYCHO_IO struct tycho_io_layout *)(4 * index))->word;
}

TYCHO_SHADING TYCHO_IO float *tycho_io_word(unsigned int row)
{
	TYCHO_IO char *column =
		(TYCHO_IO char *)(4UL * __nvvm_read_ptx_sreg_laneid());

	return (TYCHO_IO float *)(column + row * TYCHO_IO_ROW_BYTES);
}

#define TYCHO_IO_BELOW(word, rows) (word)[(rows) * (TYCHO_IO_ROW_BYTES / 4UL)]
#define TYCHO_IO_ROW(row) TYCHO_IO_BELOW(tycho_io_word(0), row)
#define TYCHO_IO_COUNT(row) \
	((TYCHO_IO struct tycho_io_count *)tycho_io_word(row))->word

#define TYCHO_FOR_WORDS2(step) step(0, x), step(1, y)
#define TYCHO_FOR_WORDS3(step) TYCHO_FOR_WORDS2(step), step(2, z)
#define TYCHO_FOR_WORDS4(step) TYCHO_FOR_WORDS3(step), step(3, w)
#define TYCHO_GET_WORD(n, field) value.field = TYCHO_IO_BELOW(at, (n) * rows)
#define TYCHO_PUT_WORD(n, field) TYCHO_IO_BELOW(at, n) = value.field

#define TYCHO_IO_VECTOR(n)                                                     \
	TYCHO_SHADING float##n tycho_io_get##n(TYCHO_IO float *at, int rows)   \
	{                                                                      \
		float##n value;                                                \
                                                                               \
		TYCHO_FOR_WORDS##n(TYCHO_GET_WORD);                            \
		return value;                                                  \
	}                                                                      \
	TYCHO_SHADING void tycho_io_put##n(TYCHO_IO float *at, float##n value) \
	{                                                                      \
		TYCHO_FOR_WORDS##n(TYCHO_PUT_WORD);                            \
	}

TYCHO_IO_VECTOR(2)
TYCHO_IO_VECTOR(3)
TYCHO_IO_VECTOR(4)

TYCHO_SHADING float tycho_io_get(TYCHO_IO float *at, int rows)
{
	return *at;
}

TYCHO_SHADING void tycho_io_put(TYCHO_IO float *at, float value)
{
	*at = value;
}

TYCHO_SHADING unsigned int tycho_io_get_bits(TYCHO_IO float *at, int rows)
{
	return __builtin_bit_cast(unsigned int, *at);
}

TYCHO_SHADING void tycho_io_put_bits(TYCHO_IO float *at, unsigned int value)
{
	*at = __builtin_bit_cast(float, value);
}

TYCHO_SHADING TYCHO_IO float *tycho_io_vertex_output(unsigned int word)
{
	return &TYCHO_IO_ROW(TYCHO_IO_VERTEX_OUTPUT + word);
}

TYCHO_SHADING TYCHO_IO float *tycho_io_geometry_input(unsigned int vertex,
						      unsigned int word)
{
	return &TYCHO_IO_BELOW(tycho_io_word(vertex),
			       TYCHO_IO_GEOMETRY_INPUT + 3 * word);
}

TYCHO_SHADING bool tycho_io_has_room(void)
{
	return TYCHO_IO_COUNT(TYCHO_IO_EMITTED) <
	       tycho_io_layout_word(TYCHO_IO_OUTPUT_VERTICES);
}

TYCHO_SHADING TYCHO_IO float *tycho_io_geometry_output(unsigned int word)
{
	unsigned int row = tycho_io_layout_word(TYCHO_IO_OUTPUT_ROW) +
			   tycho_io_layout_word(TYCHO_IO_OUTPUT_WORDS) *
				   TYCHO_IO_COUNT(TYCHO_IO_EMITTED);

	return &TYCHO_IO_BELOW(tycho_io_word(row), word);
}

/*
 * In a vertex shader, tycho_set_varying() writes an output.
 *
 * In a geometry shader, tycho_input_varying() reads one of those, from vertex
 * 0, 1 or 2, and tycho_emit_varying() writes one for the next vertex to be
 * emitted. What is not written is zero.
 *
 * In a pixel shader, tycho_varying() reads an input.
 */
#define TYCHO_VARYINGS(suffix, T)                                             \
	TYCHO_SHADING void tycho_set_varying##suffix(unsigned int index,      \
						     T value)                 \
	{                                                                     \
		index += TYCHO_IO_POSITION_WORDS;                             \
		tycho_io_put##suffix(tycho_io_vertex_output(index), value);   \
	}                                                                     \
	TYCHO_SHADING T tycho_input_varying##suffix(unsigned int vertex,      \
						    unsigned int index)       \
	{                                                                     \
		index += TYCHO_IO_POSITION_WORDS;                             \
		return tycho_io_get##suffix(                                  \
			tycho_io_geometry_input(vertex, index), 3);           \
	}                                                                     \
	TYCHO_SHADING void tycho_emit_varying##suffix(unsigned int index,     \
						      T value)                \
	{                                                                     \
		index += TYCHO_IO_POSITION_WORDS;                             \
		if (tycho_io_has_room())                                      \
			tycho_io_put##suffix(tycho_io_geometry_output(index), \
					     value);                          \
	}                                                                     \
	TYCHO_SHADING T tycho_varying##suffix(unsigned int index)             \
	{                                                                     \
		return tycho_io_get##suffix(                                  \
			&TYCHO_IO_ROW(TYCHO_IO_PIXEL_INPUT + index), 1);      \
	}

TYCHO_VARYINGS(, float)
TYCHO_VARYINGS(2, float2)
TYCHO_VARYINGS(3, float3)
TYCHO_VARYINGS(4, float4)
TYCHO_VARYINGS(_bits, unsigned int)

/* Vertex shaders */

TYCHO_SHADING unsigned int tycho_vertex_id(void)
{
	return TYCHO_IO_COUNT(TYCHO_IO_VERTEX_ID);
}

/* Also in a geometry shader. */
TYCHO_SHADING unsigned int tycho_instance_id(void)
{
	return TYCHO_IO_COUNT(TYCHO_IO_INSTANCE_ID);
}

TYCHO_SHADING void tycho_set_position(float4 position)
{
	tycho_io_put4(tycho_io_vertex_output(0), position);
}

/* Geometry shaders */

TYCHO_SHADING unsigned int tycho_primitive_id(void)
{
	return TYCHO_IO_COUNT(TYCHO_IO_PRIMITIVE_ID);
}

TYCHO_SHADING float4 tycho_input_position(unsigned int vertex)
{
	return tycho_io_get4(tycho_io_geometry_input(vertex, 0), 3);
}

/* Vertices past the pipeline's geometry_vertices are dropped. */
TYCHO_SHADING void tycho_emit_vertex(float4 position)
{
	if (tycho_io_has_room()) {
		tycho_io_put4(tycho_io_geometry_output(0), position);
		TYCHO_IO_COUNT(TYCHO_IO_EMITTED)++;
	}
}

TYCHO_SHADING void tycho_end_strip(void)
{
	if (tycho_io_has_room())
		TYCHO_IO_COUNT(TYCHO_IO_STRIP_STARTS) |=
			1U << TYCHO_IO_COUNT(TYCHO_IO_EMITTED);
}

/* Geometry shaders of a pipeline with geometry_lanes use these, and none of the above. */

TYCHO_SHADING TYCHO_IO float *tycho_io_narrow_word(unsigned int row)
{
	unsigned int lanes = tycho_io_layout_word(TYCHO_IO_LANES);

	return tycho_io_word(1) + (unsigned long)(row - 1) * lanes;
}

#define TYCHO_IO_NARROW_COUNT(row) \
	((TYCHO_IO struct tycho_io_count *)tycho_io_narrow_word(row))->word

TYCHO_SHADING float tycho_io_narrow_input(unsigned int vertex,
					  unsigned int word)
{
	unsigned int vertices = tycho_io_layout_word(TYCHO_IO_INPUT_VERTICES);

	return *tycho_io_narrow_word(TYCHO_IO_GEOMETRY_INPUT + vertices * word +
				     vertex);
}

/* Returns false if there is no room for another vertex. */
TYCHO_SHADING bool tycho_io_narrow_output(unsigned int word, float value)
{
	unsigned int emitted = TYCHO_IO_NARROW_COUNT(TYCHO_IO_EMITTED);

	if (emitted >= tycho_io_layout_word(TYCHO_IO_OUTPUT_VERTICES))
		return false;
	*tycho_io_narrow_word(
		tycho_io_layout_word(TYCHO_IO_OUTPUT_ROW) +
		tycho_io_layout_word(TYCHO_IO_OUTPUT_WORDS) * emitted + word) =
		value;
	return true;
}

TYCHO_SHADING unsigned int tycho_geometry_primitive_id(void)
{
	return TYCHO_IO_NARROW_COUNT(TYCHO_IO_PRIMITIVE_ID);
}

TYCHO_SHADING unsigned int tycho_geometry_instance_id(void)
{
	return TYCHO_IO_NARROW_COUNT(TYCHO_IO_INSTANCE_ID);
}

TYCHO_SHADING unsigned int tycho_geometry_invocation_id(void)
{
	return TYCHO_IO_NARROW_COUNT(TYCHO_IO_INVOCATION_ID);
}

TYCHO_SHADING float4 tycho_geometry_position(unsigned int vertex)
{
	return (float4){ tycho_io_narrow_input(vertex, 0),
			 tycho_io_narrow_input(vertex, 1),
			 tycho_io_narrow_input(vertex, 2),
			 tycho_io_narrow_input(vertex, 3) };
}

TYCHO_SHADING float tycho_geometry_varying(unsigned int vertex,
					   unsigned int index)
{
	return tycho_io_narrow_input(vertex, TYCHO_IO_POSITION_WORDS + index);
}

TYCHO_SHADING void tycho_geometry_emit_varying(unsigned int index, float value)
{
	tycho_io_narrow_output(TYCHO_IO_POSITION_WORDS + index, value);
}

TYCHO_SHADING void tycho_geometry_emit_vertex(float4 position)
{
	tycho_io_narrow_output(0, position.x);
	tycho_io_narrow_output(1, position.y);
	tycho_io_narrow_output(2, position.z);
	if (tycho_io_narrow_output(3, position.w))
		TYCHO_IO_NARROW_COUNT(TYCHO_IO_EMITTED)++;
}

TYCHO_SHADING void tycho_geometry_end_strip(void)
{
	tycho_io_narrow_output(tycho_io_layout_word(TYCHO_IO_OUTPUT_WORDS) - 1,
			       1);
}

/* Pixel shaders */

/* Of the pixel's centre, so each ends in a half. */
TYCHO_SHADING float2 tycho_pixel_position(void)
{
	return tycho_io_get2(tycho_io_word(TYCHO_IO_PIXEL_X), 1);
}

TYCHO_SHADING float tycho_pixel_inverse_w(void)
{
	return TYCHO_IO_ROW(TYCHO_IO_PIXEL_INVERSE_W);
}

TYCHO_SHADING float tycho_pixel_depth(void)
{
	return TYCHO_IO_ROW(TYCHO_IO_PIXEL_DEPTH);
}

TYCHO_SHADING void tycho_set_depth(float depth)
{
	TYCHO_IO_ROW(TYCHO_IO_PIXEL_DEPTH) = depth;
}

TYCHO_SHADING bool tycho_is_front_facing(void)
{
	return TYCHO_IO_COUNT(TYCHO_IO_PIXEL_FLAGS) & TYCHO_PIXEL_FRONT;
}

/* A helper's colours are dropped, but its stores to memory are not. */
TYCHO_SHADING bool tycho_is_helper(void)
{
	return TYCHO_IO_COUNT(TYCHO_IO_PIXEL_FLAGS) & TYCHO_PIXEL_HELPER;
}

/* Drops the pixel. The shader runs on, so that its quad keeps derivatives. */
TYCHO_SHADING void tycho_discard(void)
{
	TYCHO_IO_COUNT(TYCHO_IO_PIXEL_FLAGS) |= TYCHO_PIXEL_DISCARD;
}

/* A bit for each sample that the primitive covers. */
TYCHO_SHADING unsigned int tycho_covered_samples(void)
{
	return (unsigned char)(TYCHO_IO_COUNT(TYCHO_IO_PIXEL_FLAGS) >>
			       TYCHO_PIXEL_COVERED_SHIFT);
}

TYCHO_SHADING void tycho_drop_samples(unsigned int samples)
{
	TYCHO_IO_COUNT(TYCHO_IO_PIXEL_FLAGS) |= samples
						<< TYCHO_PIXEL_DROPPED_SHIFT;
}

/* A target of integers takes the bits of the four floats. */
TYCHO_SHADING void tycho_set_color(unsigned int target, float4 color)
{
	TYCHO_IO float *outputs =
		tycho_io_word(tycho_io_layout_word(TYCHO_IO_OUTPUT_ROW));

	tycho_io_put4(&TYCHO_IO_BELOW(outputs, 4 * target), color);
}

/* A texture is the GPU address of a struct tycho_texture. For any kernel. */
TYCHO_SHADING float4 tycho_sample_level(unsigned long texture, float2 at,
					float level)
{
	float r, g, b, a;

	__asm__("tex.level.2d.v4.f32.f32 {%0, %1, %2, %3}, [%4, {%5, %6}], %7;"
		: "=f"(r), "=f"(g), "=f"(b), "=f"(a)
		: "l"(texture), "f"(at.x), "f"(at.y), "f"(level));
	return (float4){ r, g, b, a };
}

/* All four pixels of a quad must come to this call together. */
TYCHO_SHADING float4 tycho_sample(unsigned long texture, float2 at)
{
	float r, g, b, a;

	__asm__("tex.2d.v4.f32.f32 {%0, %1, %2, %3}, [%4, {%5, %6}];"
		: "=f"(r), "=f"(g), "=f"(b), "=f"(a)
		: "l"(texture), "f"(at.x), "f"(at.y));
	return (float4){ r, g, b, a };
}

#endif
