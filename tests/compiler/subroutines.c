// SPDX-License-Identifier: MIT
/* Kernels share the code of the functions that they call, where they can. */
#include "workbench.h"

#define THREADS 32
#define VALUES 24
#define ADDS 400
#define MANY_KERNELS 800

/* f(x) = 276 + 24 x, with all its terms live at once. */
static void write_sum(FILE *out)
{
	fprintf(out,
		".func (.reg .u32 y) f(.reg .u32 x) { .reg .u32 v<%d>; .local .u32 kept;\n",
		VALUES);
	for (int n = 0; n < VALUES; n++)
		fprintf(out,
			"add.u32 y, x, %d; st.local.u32 [kept], y; ld.volatile.local.u32 v%d, [kept];\n",
			n, n);
	fputs("mov.u32 y, 0;\n", out);
	for (int n = VALUES; n--;)
		fprintf(out, "add.u32 y, y, v%d;\n", n);
	fputs("}\n", out);
}

/* A call through a pointer is never inlined. */
#define CALL(function)                                          \
	"{ .reg .u64 to; mov.u64 to, " function ";\n"           \
	"shape: .callprototype (.reg .u32 _) _(.reg .u32 _);\n" \
	"call (t), to, (t), shape; }\n"

/* It takes t from the thread's number to what it stores. */
static void write_kernel(FILE *out, int number, const char *bounds,
			 const char *body)
{
	fprintf(out,
		".entry k%d(.param .u64 in, .param .u64 out) %s {\n"
		".reg .u32 t, u; .reg .u64 a, b; mov.u32 t, %%tid.x;\n"
		"ld.param.u64 a, [out]; mul.wide.u32 b, t, 4; add.u64 a, a, b;\n"
		"%s add.u32 t, t, %d; st.global.u32 [a], t; }\n",
		number, bounds, body, number);
}

static FILE *begin(char **text)
{
	static size_t bytes;
	FILE *out = open_memstream(text, &bytes);

	fputs(PTX_HEADER, out);
	return out;
}

static void translate(struct workbench *w, FILE *out, char **text)
{
	fclose(out);
	workbench_open_ptx(w, *text, 0);
	free(*text);
}

static int count_versions(const struct workbench *w, const char *name)
{
	const struct gpu_symbol *symbol;
	int count = 0;

	for (size_t n = 0; (symbol = gpu_object_symbol_at(w->object, n)); n++)
		count += symbol->segment == GPU_SEGMENT_CODE &&
			 !strcmp(symbol->name, name);
	return count;
}

/* Thread t must store base + step * t, and the kernel's number on top. */
static void expect_line(struct workbench *w, int number, uint32_t base,
			uint32_t step)
{
	const uint32_t *stored = w->out.cpu;
	char name[16];

	snprintf(name, sizeof(name), "k%d", number);
	workbench_run(w, name, 1, THREADS);
	for (uint32_t t = 0; t < THREADS; t++)
		assert_int_equal(stored[t], base + step * t + number);
}

static void each_register_limit_has_one_version(void **state)
{
	struct workbench w;
	char *text;
	FILE *out = begin(&text);

	write_sum(out);
	for (int n = 0; n < 4; n++)
		write_kernel(out, n, n % 2 ? ".maxnreg 12" : "", CALL("f"));
	translate(&w, out, &text);
	assert_int_equal(count_versions(&w, "f"), 2);
	assert_in_range(workbench_record(&w, "k2")->registers, VALUES, 64);
	assert_in_range(workbench_record(&w, "k3")->registers, 1, 12);
	assert_int_equal(workbench_record(&w, "k3")->local_bytes,
			 workbench_record(&w, "k1")->local_bytes);
	for (int n = 0; n < 4; n++)
		expect_line(&w, n, VALUES * (VALUES - 1) / 2, VALUES);
	workbench_close(&w);
}

/* Each kernel names a variable of its own first, and then the function's. */
static void shared_variables_lie_where_a_shared_function_has_them(void **state)
{
	struct workbench w;
	char *text;
	FILE *out = begin(&text);

	fputs(".shared .u32 own[5], first, second;\n"
	      ".extern .shared .align 256 .b8 dynamic[];\n"
	      ".func (.reg .u32 y) inner(.reg .u32 x) { ld.shared.u32 y, [first]; add.u32 y, y, x; }\n"
	      ".func (.reg .u32 y) f(.reg .u32 x) { call (y), inner, (x); }\n"
	      ".func (.reg .u32 y) g(.reg .u32 x, .reg .u32 z) {\n"
	      "st.shared.u32 [second], z; mov.u32 y, dynamic; add.u32 y, y, x; }\n",
	      out);
#define FILL \
	"st.shared.u32 [own], 1; st.shared.u32 [first], 70; st.shared.u32 [own+16], 2;"
#define CALL_G                                                             \
	"{ .reg .u64 to; mov.u64 to, g;\n"                                 \
	"shape: .callprototype (.reg .u32 _) _(.reg .u32 _, .reg .u32 _);" \
	"call (t), to, (t, t), shape; }\n"
	for (int n = 0; n < 4; n++)
		write_kernel(out, n, "",
			     n % 2 ? FILL CALL_G CALL("f") : FILL CALL("f"));
	translate(&w, out, &text);
	assert_int_equal(count_versions(&w, "f"), 2);
	assert_int_equal(count_versions(&w, "g"), 1);
	assert_int_equal(workbench_record(&w, "k2")->shared_bytes, 24);
	for (int n = 0; n < 4; n++)
		expect_line(&w, n, n % 2 ? 70 + 256 : 70, 1);
	workbench_close(&w);
}

/* Copies of the function would pass the limit on code. */
static void many_kernels_call_one_function(void **state)
{
	struct workbench w;
	char *text;
	FILE *out = begin(&text);

	fputs(".func (.reg .u32 y) f(.reg .u32 x) { mov.u32 y, x;\n", out);
	for (int n = 0; n < ADDS; n++)
		fputs("add.u32 y, y, x;\n", out);
	fputs("}\n", out);
	for (int n = 0; n < MANY_KERNELS; n++)
		write_kernel(out, n, "", "call (t), f, (t);");
	translate(&w, out, &text);
	assert_int_equal(count_versions(&w, "f"), 1);
	expect_line(&w, 0, 0, ADDS + 1);
	expect_line(&w, MANY_KERNELS - 1, 0, ADDS + 1);
	workbench_close(&w);
}

static void a_fault_in_shared_code_has_its_line_and_its_kernel(void **state)
{
	struct tycho_fault first, second;
	struct workbench w;
	uint32_t offset, line;
	const char *file;
	char *text;
	FILE *out = begin(&text);

	fputs(".file 1 \"f.cu\"\n"
	      ".func (.reg .u32 y) f(.reg .u32 x) {\n.loc 1 7 1\ntrap; }\n",
	      out);
	for (int n = 0; n < 2; n++)
		write_kernel(out, n, "", "\n.loc 1 20 1\n" CALL("f"));
	translate(&w, out, &text);
	assert_int_not_equal(workbench_try(&w, "k0", 1, 1, &first), 0);
	assert_int_not_equal(workbench_try(&w, "k1", 1, 1, &second), 0);
	assert_int_not_equal(first.kernel_address, second.kernel_address);
	offset = second.instruction_address - second.kernel_address +
		 workbench_record(&w, "k1")->entry;
	assert_in_range(offset, 0, workbench_record(&w, "k0")->entry);
	assert_int_equal(gpu_object_line(w.object, offset, &file, &line), 0);
	assert_int_equal(line, 7);
	workbench_close(&w);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_register_limit_has_one_version),
		cmocka_unit_test(
			shared_variables_lie_where_a_shared_function_has_them),
		cmocka_unit_test(many_kernels_call_one_function),
		cmocka_unit_test(
			a_fault_in_shared_code_has_its_line_and_its_kernel),
	};

	cmocka_set_message_output(CM_OUTPUT_TAP);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
