// SPDX-License-Identifier: MIT
#include "words.h"

#define MAX_WORDS (1 << 20)
#define BOUND (1 << 20)
/* "main" and "GLSL.std.450". */
#define MAIN_NAME 0x6e69616d, 0
#define GLSL_NAME 0x4c534c47, 0x6474732e, 0x3035342e, 0

uint32_t module_words[MAX_WORDS];
static uint32_t next_id, place;

uint32_t add_instruction(SpvOp opcode, const uint32_t *operands, size_t count)
{
	struct spirv_shader *shader = &bench.pipeline.shaders[SPIRV_COMPUTE];
	uint32_t at = shader->bytes / 4;

	assert_true(at + count < MAX_WORDS);
	module_words[at] = (count + 1) << SpvWordCountShift | opcode;
	for (size_t n = 0; n < count; n++)
		module_words[at + 1 + n] = operands[n];
	shader->bytes += 4 * (count + 1);
	return at;
}

uint32_t new_id(void)
{
	return next_id++;
}

void begin_module(void)
{
	static const uint32_t header[] = { SpvMagicNumber, 0x10000, 0, BOUND,
					   0 };

	memcpy(module_words, header, sizeof(header));
	bench.pipeline.shaders[SPIRV_COMPUTE] =
		(struct spirv_shader){ module_words, sizeof(header), "main" };
	next_id = 1000;
	place = ZERO;
	OP(Capability, SpvCapabilityShader);
	OP(ExtInstImport, GLSL, GLSL_NAME);
	OP(MemoryModel, SpvAddressingModelLogical, SpvMemoryModelGLSL450);
	OP(EntryPoint, SpvExecutionModelGLCompute, MAIN, MAIN_NAME);
	OP(ExecutionMode, MAIN, SpvExecutionModeLocalSize, 1, 1, 1);
	OP(Decorate, WORDS, SpvDecorationArrayStride, 4);
	OP(Decorate, BUFFER, SpvDecorationBlock);
	OP(MemberDecorate, BUFFER, 0, SpvDecorationOffset, 0);
	OP(Decorate, OUT, SpvDecorationBinding, 1);
}

void declare_types(void)
{
	OP(TypeVoid, VOID);
	OP(TypeFunction, FUNCTION, VOID);
	OP(TypeBool, BOOL);
	OP(TypeInt, UINT, 32, 0);
	OP(TypeFloat, FLOAT, 32);
	OP(TypeVector, UVEC2, UINT, 2);
	OP(TypeRuntimeArray, WORDS, UINT);
	OP(TypeStruct, BUFFER, WORDS);
	OP(TypePointer, TO_BUFFER, SpvStorageClassStorageBuffer, BUFFER);
	OP(TypePointer, TO_WORD, SpvStorageClassStorageBuffer, UINT);
	OP(Variable, TO_BUFFER, OUT, SpvStorageClassStorageBuffer);
	OP(Constant, UINT, ZERO, 0);
	OP(Constant, UINT, ONE, 1);
	OP(ConstantTrue, BOOL, TRUE);
}

void begin_function(uint32_t id, uint32_t label)
{
	OP(Function, VOID, id, 0, FUNCTION);
	OP(Label, label);
}

void end_function(void)
{
	BARE(Return);
	BARE(FunctionEnd);
}

void put(uint32_t id)
{
	uint32_t pointer = VALUE(AccessChain, TO_WORD, OUT, ZERO, place);

	OP(Store, pointer, id);
	place = VALUE(IAdd, UINT, place, ONE);
}
