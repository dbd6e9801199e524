// SPDX-License-Identifier: MIT
/* Bad PTX gets its line and a reason, and never a crash. */
#include <errno.h>

#include "workbench.h"

/* What it is given starts on line 5. */
#define IN_KERNEL(text)                                                     \
	PTX_HEADER ".entry k(.param .u32 n) { .reg .b32 r<4>; .reg .b64 x;" \
		   ".reg .pred p;\n" text "\n}"
#define MUTATIONS 3000

static void expect_error(const char *text, const struct tycho_limits *chip,
			 const char *expected)
{
	const struct translator_options options = { "t.ptx", chip };
	struct translator_result result;

	if (translate_ptx(text, strlen(text), &options, &result) != -EINVAL)
		fail_msg("no error, but expected '%s'", expected);
	assert_null(result.object);
	if (!strstr(result.error, expected))
		fail_msg("'%s' lacks '%s'", result.error, expected);
}

static void mistakes_are_named_with_their_line(void **state)
{
	static const char *const cases[][2] = {
		{ "", "t.ptx:1: expected '.version', but the file ends" },
		{ "\177ELF", "t.ptx:1: not PTX text" },
		{ ".version 7.8\n.address_size 32",
		  ":2: only .address_size 64" },
		{ PTX_HEADER "/* open", ":4: the comment never ends" },
		{ PTX_HEADER ".entry k() {\nret;",
		  ":5: expected an instruction" },
		{ PTX_HEADER ".tex .u64 t;", ":4: directive '.tex'" },
		{ PTX_HEADER ".global .u8 a[1] = {1, 2};",
		  ":4: too many initial" },
		{ PTX_HEADER ".shared .u8 a = 1;",
		  ":4: 'a' cannot have an initial" },
		{ PTX_HEADER ".global .align 3 .u8 a;",
		  ":4: an alignment must be" },
		{ PTX_HEADER ".global .u8 a[1 / 0];",
		  ":4: a constant is divided" },
		{ PTX_HEADER ".entry k() {}\n.entry k() {}",
		  ":5: 'k' is already declared, on line 4" },
		{ PTX_HEADER ".entry k(.param .b8 a[4097]) {}",
		  "over 4096 bytes" },
		{ PTX_HEADER ".extern .func f();\n.entry k() { call f; }",
		  ":5: call: 'f' is not defined" },
		{ PTX_HEADER ".func f() {}\n.entry k() { call f, (1); }",
		  ":5: call: 'f' has 0 parameters" },
		{ PTX_HEADER ".extern .func f();\n.global .u64 v = f;",
		  ":5: 'f' is not defined" },
		{ PTX_HEADER ".func f() {\nadd.u32 a, b, c; }",
		  ":5: add.u32: 'b' is not declared" },
		{ IN_KERNEL("wmma.load.a.sync {r0}, [x];"),
		  ":5: instruction 'wmma'" },
		{ IN_KERNEL(
			  "tex.cube.v4.f32.f32 {r0,r1,r2,r3}, [x, {r0,r1,r2,r3}];"),
		  ":5: tex.cube.v4.f32.f32: cubes" },
		{ IN_KERNEL("tex.3d.v4.f32.s32 {r0,r1,r2,r3}, [x, {r0,r1}];"),
		  ":5: tex.3d.v4.f32.s32: expected 4 coordinates" },
		{ IN_KERNEL(
			  "tex.grad.2d.v4.f32.f32 {r0,r1,r2,r3}, [x, {r0,r1}], {r0}, {r0,r1};"),
		  ":5: tex.grad.2d.v4.f32.f32: expected gradients of 2" },
		{ IN_KERNEL(
			  "tld4.r.cube.v4.f32.f32 {r0,r1,r2,r3}, [x, {r0,r1,r2,r3}];"),
		  "needs one of these modifiers: 2d" },
		{ IN_KERNEL(
			  "tex.2d.v4.f32.f32 {r0,r1,r2,r3}, [x, {r0,r1}], {r0,r1};"),
		  "offsets and depth comparisons are not supported" },
		{ IN_KERNEL("tex.2d.v4.f32.f32 {r0,r1,r2,r3}, [x, x, {r0,r1}];"),
		  "expected [handle, {coordinates}]" },
		{ IN_KERNEL("tex.2d.v4.f32.f32 {r0,r1,r2,r3}, [r0, {r0,r1}];"),
		  "'r0' has 32 bits" },
		{ IN_KERNEL(
			  "tex.level.2d.v4.f32.f32 {r0,r1,r2,r3}, [x, {r0,r1}];"),
		  "expected 3 operands" },
		{ IN_KERNEL("ld.u32 r0, [x, {r0,r1}];"),
		  "expected an address" },
		{ IN_KERNEL("add.u32 r0, r1, r4;"),
		  ":5: add.u32: 'r4' is not declared" },
		{ IN_KERNEL("add.u32 r0, r1, x;"),
		  ":5: add.u32: 'x' has 64 bits" },
		{ IN_KERNEL("add.u32 r0, r1;"),
		  ":5: add.u32: expected 3 operands" },
		{ IN_KERNEL("add.u32 1, r1, r1;"),
		  ":5: add.u32: expected a register" },
		{ IN_KERNEL("add.u32 r0, r1, 1.5;"),
		  ":5: this constant cannot" },
		{ IN_KERNEL("add.u32 r0, r1, r2\nret;"),
		  ":5: expected ',' or ';'" },
		{ IN_KERNEL("min.bf16 r0, r1, r1;"), "s32 s64 f32 f64" },
		{ IN_KERNEL("div.f16 r0, r1, r1;"),
		  ":5: div.f16: the type is" },
		{ IN_KERNEL("add.rz.f16x2 r0, r1, r1;"),
		  "'.rz' is not supported" },
		{ IN_KERNEL("set.lt.f16x2.f32 r0, r1, r1;"),
		  "do not go together" },
		{ IN_KERNEL("add.sat.u32 r0, r1, r1;"),
		  "'.sat' is not supported" },
		{ IN_KERNEL("mul.u32 r0, r1, r1;"), "modifiers: lo hi wide" },
		{ IN_KERNEL("cvt.s32.f32 r0, r1;"),
		  "modifiers: rni rzi rmi rpi" },
		{ IN_KERNEL("mov.u32 r0, 99999999999999999999;"),
		  ":5: malformed" },
		{ IN_KERNEL("mov.u32 r0, %pm0;"),
		  ":5: mov.u32: '%pm0' is not" },
		{ IN_KERNEL("@r0 ret;"), ":5: ret: 'r0' has 32 bits" },
		{ IN_KERNEL("{ away: ret; }\nbra away;"),
		  ":6: bra: there is no label" },
		{ IN_KERNEL("bar.sync 16;"),
		  ":5: bar.sync: barriers are numbered" },
		{ IN_KERNEL("ld.param.u64 x, [n];"),
		  ":5: ld.param.u64: the access lies" },
		{ IN_KERNEL("ld.global.u32 r0, [n];"), "of that state space" },
		{ IN_KERNEL("ld.v2.u32 r0, [x];"),
		  ":5: ld.v2.u32: expected 2 elements" },
		{ IN_KERNEL("st.param.u32 [n], 1;"),
		  "cannot write its parameter" },
		{ IN_KERNEL("st.const.u32 [x], 1;"), "does not allow it" },
		{ IN_KERNEL(".shared .b8 s[50000];\nmov.u32 r0, s;"),
		  ":6: 'k' needs 50000 bytes of shared memory" },
		{ IN_KERNEL(".local .b8 s[600000];"),
		  ":5: 's' takes local memory past" },
		{ "\xef\xbb\xbf.version 7.8\r\n// x\r\n\r\n.oops",
		  ":4: directive '.oops'" },
	};

	for (size_t n = 0; n < COUNT(cases); n++)
		expect_error(cases[n][0], workbench_limits(), cases[n][1]);
}

static void doubles_are_refused_on_a_chip_without_them(void **state)
{
	struct tycho_limits chip = *workbench_limits();

	chip.features = 0;
	expect_error(
		IN_KERNEL("ld.f64 x, [8]; sqrt.rn.f64 x, x;\nst.f64 [8], x;"),
		&chip, ":5: double precision needs capability 1.3");
}

/* Each function calls the one before it so many times. */
static void expect_call_error(int functions, int calls, const char *expected)
{
	size_t bytes;
	char *text;
	FILE *out = open_memstream(&text, &bytes);

	fputs(PTX_HEADER ".func f0() {}\n", out);
	for (int n = 1; n <= functions; n++) {
		fprintf(out, "%s f%d() {", n < functions ? ".func" : ".entry",
			n);
		for (int call = 0; call < calls; call++)
			fprintf(out, "call f%d;", n - 1);
		fputs("}\n", out);
	}
	fclose(out);
	expect_error(text, workbench_limits(), expected);
	free(text);
}

/* A kernel calls a function of so many statements so many times. */
static void expect_size_error(int statements, int calls, const char *expected)
{
	size_t bytes;
	char *text;
	FILE *out = open_memstream(&text, &bytes);

	fputs(PTX_HEADER ".func f() {", out);
	for (int n = 0; n < statements; n++)
		fputs("membar.gl;", out);
	fputs("}\n.entry k() {", out);
	for (int n = 0; n < calls; n++)
		fputs("call f;", out);
	fputs("}\n", out);
	fclose(out);
	expect_error(text, workbench_limits(), expected);
	free(text);
}

static void size_and_nesting_have_limits(void **state)
{
	char text[4096] = PTX_HEADER ".entry k() ";
	size_t start = strlen(text);

	expect_size_error(90, 12000, "past the limit of 1000000 statements");
	expect_call_error(5000, 1, "nested more than 256 deep");
	memset(text + start, '{', sizeof(text) - start - 1);
	expect_error(text, workbench_limits(), ":4: nested more than 256 deep");
}

static void loop_nesting_has_a_limit(void **state)
{
	size_t bytes;
	char *text;
	FILE *out = open_memstream(&text, &bytes);

	fputs(PTX_HEADER ".entry k() { .reg .pred p;\n", out);
	for (int n = 0; n <= 256; n++)
		fprintf(out, "l%d: membar.gl;\n", n);
	for (int n = 256; n >= 0; n--)
		fprintf(out, "@p bra l%d;\n", n);
	fputs("}", out);
	fclose(out);
	expect_error(text, workbench_limits(),
		     ":4: loops are nested more than 256 deep");
	free(text);
}

static char *word_at(char *text, size_t bytes, size_t *length)
{
	char *word = text + lrand48() % bytes;

	word += strcspn(word, " \t\n.");
	word += !!*word;
	*length = strcspn(word, " \t\n.,;[]");
	return word;
}

/* Mostly word for word, since other damage seldom gets past the parser. */
static size_t mutate(char *text, size_t bytes)
{
	size_t old, length;
	char *target = word_at(text, bytes, &old), copy[32];
	const char *word = word_at(text, bytes, &length);

	if (lrand48() % 8 == 0 || length > sizeof(copy)) {
		text[lrand48() % bytes] = (char)(1 + lrand48() % 127);
		return bytes;
	}
	memcpy(copy, word, length);
	memmove(target + length, target + old, text + bytes + 1 - target - old);
	memcpy(target, copy, length);
	return bytes + length - old;
}

static void damaged_ptx_gives_an_object_or_a_message(void **state)
{
	const struct frontend_job job = { KERNELS "/language.ptx",
					  LANGUAGE_PTX };
	struct translator_options options = { "t.ptx", workbench_limits() };
	int accepted = 0;
	struct text ptx;
	char *text;

	assert_true(frontend_ptx(&job, &ptx));
	text = malloc(2 * ptx.bytes);
	srand48(1);
	for (int n = 0; n < MUTATIONS; n++) {
		struct translator_result result;
		size_t bytes = ptx.bytes;

		memcpy(text, ptx.data, bytes + 1);
		bytes = n % 16 ? mutate(text, bytes) : lrand48() % bytes;
		options.max_registers = n % 2 * TRANSLATOR_MIN_REGISTERS;
		if (!translate_ptx(text, bytes, &options, &result))
			accepted++;
		else if (strstr(result.error, "t.ptx:") != result.error ||
			 strstr(result.error, "internal"))
			fail_msg("mutation %d: %s", n, result.error);
		free(result.object);
	}
	assert_in_range(accepted, 1, MUTATIONS / 2);
	free(text);
	free(ptx.data);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(mistakes_are_named_with_their_line),
		cmocka_unit_test(doubles_are_refused_on_a_chip_without_them),
		cmocka_unit_test(size_and_nesting_have_limits),
		cmocka_unit_test(loop_nesting_has_a_limit),
		cmocka_unit_test(damaged_ptx_gives_an_object_or_a_message),
	};

	cmocka_set_message_output(CM_OUTPUT_TAP);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
