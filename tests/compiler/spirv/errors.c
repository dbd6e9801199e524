// SPDX-License-Identifier: MIT
/* Modules that are refused, with the instruction and its word. */
#include <errno.h>

#include "words.h"

#define ANY_WORD UINT32_MAX

static void expect_error(int status, uint32_t word, const char *reason)
{
	struct translator_result result;
	char start[64] = "";
	int got = bench_try(&result);

	if (word != ANY_WORD)
		snprintf(start, sizeof(start),
			 "compute shader, word %u: ", word);
	if (got != status || result.object ||
	    strncmp(result.error, start, strlen(start)) ||
	    !strstr(result.error, reason))
		fail_msg("got %d '%s', not %d '%s%s'", got, result.error,
			 status, start, reason);
}

static void begin_main(void)
{
	begin_module();
	declare_types();
	begin_function(MAIN, ENTRY);
}

/* Each is given what to add at a place in a good module. The last addition is at fault. */
#define BAD_ANNOTATION(status, reason, ...) \
	expect_error(status, (begin_module(), __VA_ARGS__), reason)
#define BAD_DECLARATION(status, reason, ...) \
	BAD_ANNOTATION(status, reason, declare_types(), __VA_ARGS__)
#define BAD_CODE(status, reason, ...) \
	end_and_expect(status, (begin_main(), __VA_ARGS__), reason)

static void end_and_expect(int status, uint32_t word, const char *reason)
{
	end_function();
	expect_error(status, word, reason);
}

static void a_bad_header_or_frame_is_refused(void **state)
{
	struct spirv_shader *shader = &bench.pipeline.shaders[SPIRV_COMPUTE];
	uint32_t at;

	expect_error(-EINVAL, ANY_WORD,
		     "needs a vertex shader, or a compute shader alone");
	BAD_ANNOTATION(-EINVAL, "not SPIR-V", module_words[0] = 0);
	BAD_ANNOTATION(-EOPNOTSUPP, "SPIR-V 1.3", module_words[1] = 0x10300, 0);
	BAD_ANNOTATION(-EINVAL, "bound", module_words[3] = UINT32_MAX, 0);
	BAD_ANNOTATION(-EINVAL, "whole words", shader->bytes--, 0);
	BAD_ANNOTATION(-EINVAL, "whole words", shader->bytes = 16, 0);
	BAD_ANNOTATION(-EOPNOTSUPP, "over 16777216 bytes",
		       shader->bytes = 1 << 25, 0);
	BAD_ANNOTATION(-EINVAL, "no opcode 9", add_instruction(9, NULL, 0));
	BAD_ANNOTATION(-EINVAL, "OpNop: a length of 0", at = BARE(Nop),
		       module_words[at] = 0, at);
	BAD_ANNOTATION(-EINVAL, "OpName: it runs past", at = OP(Name, A, 0),
		       shader->bytes -= 4, at);
	BAD_ANNOTATION(-EINVAL, "OpExtension: a string has no end",
		       OP(Extension, 0x41414141));
	BAD_CODE(-EINVAL, "no compute entry point called 'other'",
		 shader->entry = "other", 0);
	expect_error(-EINVAL, (begin_main(), OP(Branch, A)),
		     "ends within a function");
}

static void what_tycho_lacks_is_named(void **state)
{
	BAD_ANNOTATION(-EOPNOTSUPP, "OpCapability: Float64",
		       OP(Capability, SpvCapabilityFloat64));
	BAD_ANNOTATION(-EOPNOTSUPP, "OpExtension: SPV is",
		       OP(Extension, 0x565053));
	BAD_ANNOTATION(-EOPNOTSUPP, "OpExecutionMode: Xfb",
		       OP(ExecutionMode, MAIN, SpvExecutionModeXfb));
	BAD_ANNOTATION(-EOPNOTSUPP, "decoration Sample",
		       OP(Decorate, A, SpvDecorationSample));
	BAD_DECLARATION(-EOPNOTSUPP, "OpTypeInt: numbers of 16 bits",
			OP(TypeInt, A, 16, 0));
	BAD_CODE(-EOPNOTSUPP, "OpGroupAll: it is not supported",
		 OP(GroupAll, BOOL, A, ONE, TRUE));
	BAD_CODE(-EOPNOTSUPP, "InterpolateAtCentroid",
		 OP(ExtInst, FLOAT, A, GLSL, 76, ONE));
	begin_module();
	OP(ExecutionMode, MAIN, SpvExecutionModeLocalSize, 64, 64, 1);
	declare_types();
	begin_function(MAIN, ENTRY);
	end_and_expect(-EOPNOTSUPP, ANY_WORD,
		       "OpEntryPoint: a workgroup of 64 x 64 x 1");
}

static void bad_declarations_are_refused(void **state)
{
	BAD_DECLARATION(-EINVAL, "OpTypeBool: %6 is already defined",
			OP(TypeBool, UINT));
	BAD_DECLARATION(-EINVAL, "below the bound", OP(TypeBool, 1 << 21));
	BAD_DECLARATION(-EINVAL, "is not a type", OP(TypeStruct, A, A));
	BAD_DECLARATION(-EINVAL, "it has 5 parts", OP(TypeVector, A, UINT, 5));
	BAD_DECLARATION(-EINVAL, "its length is 0",
			OP(TypeArray, A, UINT, ZERO));
	BAD_DECLARATION(-EINVAL, "it gives 1 components",
			OP(ConstantComposite, UVEC2, A, ONE));
	BAD_DECLARATION(-EINVAL, "OpFAdd is not allowed",
			OP(SpecConstantOp, FLOAT, A, SpvOpFAdd, ONE, ONE));
	BAD_DECLARATION(-EINVAL, "OpIAdd: it cannot stand outside",
			OP(IAdd, UINT, A, ONE, ONE));
}

static void bad_code_is_refused(void **state)
{
	uint32_t at;

	BAD_CODE(-EINVAL, "OpIAdd: an operand is missing",
		 OP(IAdd, UINT, A, ONE));
	BAD_CODE(-EINVAL, "has 1 components, where 2",
		 OP(IAdd, UVEC2, A, ONE, ONE));
	BAD_CODE(-EINVAL, "not defined on every path",
		 OP(IAdd, UINT, A, A, ONE));
	BAD_CODE(-EINVAL, "does not consist of numbers",
		 OP(IAdd, UINT, A, OUT, ONE));
	BAD_CODE(-EINVAL, "OpLoad: %15 is not a pointer",
		 OP(Load, UINT, A, ONE));
	BAD_CODE(-EINVAL, "a constant below 1",
		 OP(AccessChain, TO_WORD, A, OUT, ONE));
	BAD_CODE(-EINVAL, "index 2 is beyond", OP(Undef, UVEC2, A),
		 OP(CompositeExtract, UINT, B, A, 2));
	BAD_CODE(-EINVAL, "OpDPdx: a compute shader cannot",
		 OP(DPdx, FLOAT, A, ONE));
	BAD_CODE(-EINVAL, "recursion", OP(FunctionCall, VOID, A, MAIN));
	BAD_CODE(-EINVAL, "OpLabel: the block before it", OP(Label, A));
	BAD_CODE(-EINVAL, "is not a label", at = OP(Branch, ONE), OP(Label, A),
		 at);
	BAD_CODE(-EINVAL, "not defined on every path",
		 OP(BranchConditional, TRUE, A, B), OP(Label, A),
		 OP(IAdd, UINT, C, ONE, ONE), OP(Branch, B), OP(Label, B),
		 OP(IAdd, UINT, D, C, ONE));
	BAD_CODE(-EINVAL, "several ways in", OP(BranchConditional, TRUE, A, B),
		 OP(Label, A), OP(Branch, B), OP(Label, B), at = OP(Branch, A),
		 OP(Label, C), at);
	bench.pipeline.binding_count = 1;
	BAD_CODE(-EINVAL, "nothing at binding 1 of set 0", put(ONE), ANY_WORD);
}

/* Function n calls the one before it, so many times. */
static void nest_calls(int depth, int calls, bool stores)
{
	uint32_t callee = 0;

	begin_module();
	declare_types();
	for (int n = 0; n <= depth; n++) {
		uint32_t id = n < depth ? new_id() : MAIN;

		begin_function(id, new_id());
		for (int c = 0; c < calls && callee; c++)
			VALUE(FunctionCall, VOID, callee);
		if (stores)
			OP(Store, VALUE(AccessChain, TO_WORD, OUT, ZERO, ZERO),
			   ONE);
		end_function();
		callee = id;
	}
}

static uint32_t nest_arrays(int depth, uint32_t length, uint32_t type)
{
	uint32_t count = VALUE(Constant, UINT, length);

	while (depth--) {
		uint32_t array = new_id();

		OP(TypeArray, array, type, count);
		type = array;
	}
	return type;
}

/* Of an array of arrays, or of as many empty structures. */
static void use_large_variable(SpvStorageClass class, uint32_t side,
			       bool is_empty)
{
	uint32_t type;

	begin_module();
	declare_types();
	OP(TypeStruct, D);
	type = nest_arrays(2, side, is_empty ? D : UINT);
	OP(TypePointer, A, class, type);
	OP(Variable, A, B, class);
	begin_function(MAIN, ENTRY);
	OP(Load, type, C, B);
	end_function();
}

static void small_modules_cannot_take_much(void **state)
{
	nest_calls(300, 1, false);
	expect_error(-EOPNOTSUPP, ANY_WORD,
		     "calls are nested more than 256 deep");
	nest_calls(60, 2, true);
	expect_error(-EOPNOTSUPP, ANY_WORD, "over 250000 instructions");
	BAD_DECLARATION(-EOPNOTSUPP, "types are nested more than 256 deep",
			nest_arrays(300, 1, UINT), ANY_WORD);
	use_large_variable(SpvStorageClassPrivate, 1 << 16, false);
	expect_error(-EOPNOTSUPP, ANY_WORD, "at most 131072 numbers");
	use_large_variable(SpvStorageClassWorkgroup, 200, false);
	expect_error(-EOPNOTSUPP, ANY_WORD,
		     "the Workgroup variables take over 49152 bytes");
	use_large_variable(SpvStorageClassWorkgroup, UINT32_MAX, true);
	expect_error(-EOPNOTSUPP, ANY_WORD, "over 4000000 words");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		BENCH_TEST(a_bad_header_or_frame_is_refused),
		BENCH_TEST(what_tycho_lacks_is_named),
		BENCH_TEST(bad_declarations_are_refused),
		BENCH_TEST(bad_code_is_refused),
		BENCH_TEST(small_modules_cannot_take_much),
	};

	cmocka_set_message_output(CM_OUTPUT_TAP);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
