// SPDX-License-Identifier: MIT
/* Constants, which are specialized as they are read. */
#include "compiler/spirv/module.h"

#define SIGN 0x80000000U
#define INFINITE 0x7f800000U

/* As the hardware does it, since a division by zero has no defined result. */
static uint32_t divide(int64_t a, int64_t b)
{
	return b ? a / b : -1;
}

static uint32_t remainder_of(int64_t a, int64_t b)
{
	return b ? a % b : a;
}

static uint32_t modulo(int32_t a, int32_t b)
{
	uint32_t r = remainder_of(a, b);

	return r && (r ^ b) & SIGN ? r + b : r;
}

/* To nearest even. What would be a subnormal half becomes zero. */
static uint32_t quantize(uint32_t bits)
{
	uint32_t size = bits & ~SIGN;

	if (size > INFINITE)
		return bits;
	size = (size + 0xfff + (size >> 13 & 1)) & ~0x1fffU;
	if (size >= (127U + 16) << 23)
		size = INFINITE;
	if (size < (127U - 14) << 23)
		size = 0;
	return (bits & SIGN) | size;
}

#define FOLDS(X)                                        \
	X(SNegate, -a)                                  \
	X(Not, ~a)                                      \
	X(LogicalNot, !a)                               \
	X(QuantizeToF16, quantize(a))                   \
	X(IAdd, a + b)                                  \
	X(ISub, a - b)                                  \
	X(IMul, (a * b))                                \
	X(UDiv, divide(a, b))                           \
	X(SDiv, divide(x, y))                           \
	X(UMod, remainder_of(a, b))                     \
	X(SRem, remainder_of(x, y))                     \
	X(SMod, modulo(x, y))                           \
	X(ShiftRightLogical, b < 32 ? a >> b : 0)       \
	X(ShiftRightArithmetic, x >> (b < 32 ? b : 31)) \
	X(ShiftLeftLogical, b < 32 ? a << b : 0)        \
	X(BitwiseOr, a | b)                             \
	X(BitwiseXor, a ^ b)                            \
	X(BitwiseAnd, (a & b))                          \
	X(LogicalOr, a || b)                            \
	X(LogicalAnd, (a && b))                         \
	X(LogicalEqual, !a == !b)                       \
	X(LogicalNotEqual, !a != !b)                    \
	X(Select, a ? b : (uint32_t)sources[2].bits)    \
	X(IEqual, a == b)                               \
	X(INotEqual, a != b)                            \
	X(ULessThan, a < b)                             \
	X(SLessThan, x < y)                             \
	X(UGreaterThan, a > b)                          \
	X(SGreaterThan, x > y)                          \
	X(ULessThanEqual, a <= b)                       \
	X(SLessThanEqual, x <= y)                       \
	X(UGreaterThanEqual, a >= b)                    \
	X(SGreaterThanEqual, x >= y)

#define FOLD(name, expression)          \
	case SpvOp##name:               \
		*result = (expression); \
		break;

bool spirv_fold(SpvOp opcode, const struct operand *sources, uint32_t *result)
{
	uint32_t a = sources[0].bits, b = sources[1].bits;
	int32_t x = (int32_t)a, y = (int32_t)b;

	switch (opcode) {
		FOLDS(FOLD)
	default:
		return false;
	}
	return true;
}

static uint32_t count_sources(SpvOp opcode)
{
	if (opcode == SpvOpSelect)
		return 3;
	return opcode == SpvOpSNegate || opcode == SpvOpNot ||
			       opcode == SpvOpLogicalNot ||
			       opcode == SpvOpQuantizeToF16 ?
		       1 :
		       2;
}

static void read_operation(struct spirv_module *m)
{
	SpvOp opcode = spirv_literal(m, 0);
	uint32_t count = spirv_result_type(m)->words, bits;
	const struct operand *inputs[SOURCES] = { 0 };
	struct operand *words, sources[SOURCES] = { 0 };

	m->now.operands++;
	m->now.count--;
	if (opcode >= SpvOpVectorShuffle && opcode <= SpvOpCompositeInsert &&
	    spirv_rearrange(m, opcode))
		return;
	if (!spirv_fold(opcode, sources, &bits))
		spirv_fail(m, "%s is not allowed in a shader's constant",
			   spirv_opcode_name(opcode));
	for (uint32_t s = 0; s < count_sources(opcode); s++)
		inputs[s] = spirv_words(m, s, count);
	words = spirv_define_words(m);
	for (uint32_t n = 0; n < count; n++) {
		for (uint32_t s = 0; s < SOURCES && inputs[s]; s++)
			sources[s] = inputs[s][n];
		spirv_fold(opcode, sources, &bits);
		words[n] = imm(bits);
	}
}

static uint32_t specialized(struct spirv_module *m, uint32_t bits)
{
	struct spirv_decorations decorations = spirv_result_decorations(m);
	const struct spirv_shader *shader = m->shader;

	if (!spirv_has(&decorations, SpvDecorationSpecId))
		return bits;
	spirv_spend(m, shader->constant_count / 16);
	for (size_t n = 0; n < shader->constant_count; n++)
		if (shader->constants[n].id == decorations.spec_id)
			return shader->constants[n].bits;
	return bits;
}

static void define_scalar(struct spirv_module *m, uint32_t bits)
{
	struct operand word = imm(bits);

	spirv_define_as(m, &word, 1);
}

/* This built-in constant overrides the execution mode. */
static void note_block_size(struct spirv_module *m)
{
	struct spirv_decorations decorations = spirv_result_decorations(m);
	const struct spirv_value *value = spirv_id(m, m->now.result)->value;

	if (!spirv_has(&decorations, SpvDecorationBuiltIn) ||
	    decorations.built_in != SpvBuiltInWorkgroupSize)
		return;
	if (!value || value->type->words != 3)
		spirv_fail(m, "WorkgroupSize must have 3 components");
	for (int axis = 0; axis < 3; axis++)
		m->block_size[axis] = value->words[axis].bits;
}

void spirv_read_constant(struct spirv_module *m)
{
	SpvOp opcode = m->now.opcode;

	switch (opcode) {
	case SpvOpConstantTrue:
	case SpvOpConstantFalse:
		define_scalar(m, opcode == SpvOpConstantTrue);
		break;
	case SpvOpSpecConstantTrue:
	case SpvOpSpecConstantFalse:
		define_scalar(
			m, !!specialized(m, opcode == SpvOpSpecConstantTrue));
		break;
	case SpvOpConstant:
		define_scalar(m, spirv_literal(m, 0));
		break;
	case SpvOpSpecConstant:
		define_scalar(m, specialized(m, spirv_literal(m, 0)));
		break;
	case SpvOpSpecConstantOp:
		read_operation(m);
		break;
	default:
		if (!spirv_rearrange(m, opcode))
			spirv_lack(m, "the constant is not supported");
	}
	note_block_size(m);
}
