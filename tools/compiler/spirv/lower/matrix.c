// SPDX-License-Identifier: MIT
/* Linear algebra. A matrix's words run down each column in turn. */
#include <spirv/unified1/GLSL.std.450.h>

#include "compiler/spirv/lower/lower.h"

#define MAX_SIDE 4

struct matrix {
	const struct operand *words;
	uint32_t rows, columns;
};

static struct operand multiply_add(struct lowering *l, struct operand a,
				   struct operand b, struct operand c)
{
	const struct spirv_decorations *decorations =
		spirv_id(l->module, l->module->now.result)->decorations;

	if (decorations && spirv_has(decorations, SpvDecorationNoContraction))
		return float_add(l, float_multiply(l, a, b), c);
	return emit(l, FFMA, 0, a, b, c);
}

/* The elements of a are so many words apart. */
static struct operand dot(struct lowering *l, const struct operand *a,
			  uint32_t step, const struct operand *b,
			  uint32_t count)
{
	struct operand sum = float_multiply(l, a[0], b[0]);

	for (uint32_t n = 1; n < count; n++)
		sum = multiply_add(l, a[n * step], b[n], sum);
	return sum;
}

/* A vector, or a scalar, is one column. */
static struct matrix matrix_at(struct lowering *l, uint32_t n)
{
	const struct spirv_value *value = spirv_data(l->module, n);
	const struct spirv_type *type = value->type;

	if (type->kind == SpvOpTypeMatrix)
		return (struct matrix){ value->words, type->element->count,
					type->count };
	if (type->kind != SpvOpTypeVector && type->kind != SpvOpTypeFloat)
		spirv_fail(l->module,
			   "%%%u is not a float, a vector or a matrix",
			   l->module->now.operands[n]);
	return (struct matrix){ value->words, type->words, 1 };
}

static struct matrix vector_at(struct lowering *l, uint32_t n)
{
	struct matrix vector = matrix_at(l, n);

	if (vector.columns > 1)
		spirv_fail(l->module, "%%%u is not a vector",
			   l->module->now.operands[n]);
	return vector;
}

static struct matrix row_at(struct lowering *l, uint32_t n)
{
	struct matrix vector = vector_at(l, n);

	return (struct matrix){ vector.words, 1, vector.rows };
}

bool lower_product(struct lowering *l)
{
	SpvOp opcode = l->module->now.opcode;
	struct operand words[MAX_SIDE * MAX_SIDE];
	struct matrix a, b;

	if (opcode < SpvOpVectorTimesMatrix || opcode > SpvOpDot)
		return false;
	a = opcode == SpvOpVectorTimesMatrix || opcode == SpvOpDot ?
		    row_at(l, 0) :
		    matrix_at(l, 0);
	b = opcode == SpvOpOuterProduct ? row_at(l, 1) : matrix_at(l, 1);
	if (a.columns != b.rows)
		spirv_fail(l->module, "%u columns do not match %u rows",
			   a.columns, b.rows);
	for (uint32_t n = 0; n < a.rows * b.columns; n++)
		words[n] = dot(l, a.words + n % a.rows, a.rows,
			       b.words + n / a.rows * b.rows, b.rows);
	spirv_define_as(l->module, words, a.rows * b.columns);
	return true;
}

/* Of the rows and columns whose bits are set, expanded along the first column. */
static struct operand determinant(struct lowering *l, struct matrix a,
				  unsigned int rows, unsigned int columns)
{
	const struct operand *column =
		a.words + __builtin_ctz(columns) * a.rows;
	struct operand sum = { 0 };
	bool is_odd = false;

	if (!(rows & (rows - 1)))
		return column[__builtin_ctz(rows)];
	for (unsigned int left = rows; left; left &= left - 1) {
		unsigned int row = __builtin_ctz(left);
		struct operand minor = determinant(l, a, rows & ~(1U << row),
						   columns & (columns - 1));
		struct operand factor = is_odd ? float_negate(l, column[row]) :
						 column[row];

		sum = sum.kind ? multiply_add(l, factor, minor, sum) :
				 float_multiply(l, factor, minor);
		is_odd = !is_odd;
	}
	return sum;
}

static struct matrix square_at(struct lowering *l)
{
	struct matrix a = matrix_at(l, 0);

	if (a.rows != a.columns || a.rows < 2 || a.rows > MAX_SIDE)
		spirv_fail(l->module, "%%%u is not a square matrix",
			   l->module->now.operands[0]);
	return a;
}

static void lower_determinant(struct lowering *l)
{
	struct matrix a = square_at(l);
	struct operand result =
		determinant(l, a, low_mask(a.rows), low_mask(a.rows));

	spirv_define_as(l->module, &result, 1);
}

/* The transposed cofactors, over the determinant. */
static void lower_inverse(struct lowering *l)
{
	struct matrix a = square_at(l);
	uint32_t side = a.rows, all = low_mask(side);
	struct operand words[MAX_SIDE * MAX_SIDE] = { 0 }, scale;

	for (uint32_t n = 0; n < side * side; n++) {
		uint32_t row = n % side, column = n / side;

		words[n] = determinant(l, a, all & ~(1U << column),
				       all & ~(1U << row));
		if ((row + column) % 2)
			words[n] = float_negate(l, words[n]);
	}
	scale = float_divide(l, single(1), dot(l, words, side, a.words, side));
	for (uint32_t n = 0; n < side * side; n++)
		words[n] = float_multiply(l, words[n], scale);
	spirv_define_as(l->module, words, side * side);
}

static void lower_length(struct lowering *l, bool is_distance)
{
	struct matrix a = vector_at(l, 0);
	struct operand step[MAX_SIDE] = { 0 }, result;

	for (uint32_t n = 0; n < a.rows; n++)
		step[n] = is_distance ? float_subtract(l, a.words[n],
						       spirv_words(l->module, 1,
								   a.rows)[n]) :
					a.words[n];
	result = a.rows == 1 ? float_abs(l, step[0]) :
			       emit(l, FSQRT, 0, dot(l, step, 1, step, a.rows));
	spirv_define_as(l->module, &result, 1);
}

static void cross(struct lowering *l, struct matrix a, struct operand *words)
{
	const struct operand *b = spirv_words(l->module, 1, 3);

	spirv_words(l->module, 0, 3);
	/* Not fused, so that parallel vectors give exactly zero. */
	for (uint32_t n = 0; n < 3; n++) {
		uint32_t i = (n + 1) % 3, j = (n + 2) % 3;
		struct operand first = float_multiply(l, a.words[i], b[j]);

		words[n] = float_subtract(l, first,
					  float_multiply(l, b[i], a.words[j]));
	}
}

static void normalize(struct lowering *l, struct matrix a,
		      struct operand *words)
{
	struct operand scale =
		emit(l, FRSQRT, 0, dot(l, a.words, 1, a.words, a.rows));

	for (uint32_t n = 0; n < a.rows; n++)
		words[n] = float_multiply(l, a.words[n], scale);
}

static void face_forward(struct lowering *l, struct matrix normal,
			 struct operand *words)
{
	const struct operand *incident = spirv_words(l->module, 1, normal.rows);
	const struct operand *reference =
		spirv_words(l->module, 2, normal.rows);
	struct operand faces = float_less(
		l, dot(l, reference, 1, incident, normal.rows), single(0));

	for (uint32_t n = 0; n < normal.rows; n++)
		words[n] = pick(l, faces, normal.words[n],
				float_negate(l, normal.words[n]));
}

static void reflect(struct lowering *l, struct matrix incident,
		    struct operand *words)
{
	const struct operand *normal = spirv_words(l->module, 1, incident.rows);
	struct operand scale = float_multiply(
		l, dot(l, normal, 1, incident.words, incident.rows),
		single(-2));

	for (uint32_t n = 0; n < incident.rows; n++)
		words[n] = multiply_add(l, scale, normal[n], incident.words[n]);
}

static void refract(struct lowering *l, struct matrix incident,
		    struct operand *words)
{
	const struct operand *normal = spirv_words(l->module, 1, incident.rows);
	struct operand eta = *spirv_words(l->module, 2, 1);
	struct operand cosine =
		dot(l, normal, 1, incident.words, incident.rows);
	struct operand sine_squared =
		multiply_add(l, float_negate(l, cosine), cosine, single(1));
	struct operand k =
		multiply_add(l, float_negate(l, float_multiply(l, eta, eta)),
			     sine_squared, single(1));
	struct operand is_reflected = float_less(l, k, single(0));
	struct operand scale = float_negate(
		l, multiply_add(l, eta, cosine, emit(l, FSQRT, 0, k)));

	for (uint32_t n = 0; n < incident.rows; n++)
		words[n] =
			pick(l, is_reflected, single(0),
			     multiply_add(l, scale, normal[n],
					  float_multiply(l, eta,
							 incident.words[n])));
}

bool lower_geometric(struct lowering *l, uint32_t function)
{
	static void (*const on_vectors[])(struct lowering *, struct matrix,
					  struct operand *) = {
		cross, normalize, face_forward, reflect, refract
	};
	struct operand words[MAX_SIDE];
	struct matrix a;

	switch (function) {
	case GLSLstd450Determinant:
		lower_determinant(l);
		return true;
	case GLSLstd450MatrixInverse:
		lower_inverse(l);
		return true;
	case GLSLstd450Length:
	case GLSLstd450Distance:
		lower_length(l, function == GLSLstd450Distance);
		return true;
	case GLSLstd450Cross ... GLSLstd450Refract:
		a = vector_at(l, 0);
		on_vectors[function - GLSLstd450Cross](l, a, words);
		spirv_define_as(l->module, words, a.rows);
		return true;
	default:
		return false;
	}
}
