// SPDX-License-Identifier: MIT
/* PTX beyond single instructions: scopes, calls, memory and control flow. */
#include <errno.h>

#include "workbench.h"

#define THREADS 64
#define DYNAMIC_BYTES 256
#define LIVE 40

static const uint8_t given[] = { 11, 22, 33, 44, 55, 66 };

/* clang-format off */
EXPECT(scopes, t + 106)
EXPECT(guards, t < 5 ? 100 : t < 10 ? 2 : t / 2 == 10 ? 0 : t + 1)
EXPECT(jumps, (uint32_t[]){ 11, 10, 100, 11, 0 }[t % 5])
EXPECT(data, 4 + 250 + 7000)
EXPECT(spaces, (t ^ 1) + (t < 32 ? 2000 : 2000 + DYNAMIC_BYTES))
EXPECT(vectors, t + 400 + 15000)
EXPECT(structures, given[t % 6 < 4 ? t % 6 : t % 6 - 2] << 16 | 1)
EXPECT(locked, THREADS)
EXPECT(rejoins, ~0U)
EXPECT(nested, ~0U)
EXPECT(barriers, 24 + 200 + 3000)
EXPECT(lanes, t % 32 * 1001 + (t % 8 < 5 ? 103 : 0) + (t % 32 < 2 ? 200 : 0))
EXPECT(operands, 3 * t + 12)
EXPECT(specials, THREADS + 100 + 32)
EXPECT(null, ~0U)
/* clang-format on */

struct example {
	const char *kernel;
	uint32_t (*expected)(int thread);
};

#define EXAMPLE(kernel, behaviour)                              \
	{                                                       \
		behaviour, stores_what_is_expected, NULL, NULL, \
			&(struct example)                       \
		{                                               \
			#kernel, kernel                         \
		}                                               \
	}

static void stores_what_is_expected(void **state)
{
	const struct example *example = *state;

	for (unsigned int limit = 0; limit <= 8; limit += 8) {
		struct workbench w;

		workbench_open_file(&w, KERNELS "/language.ptx",
				    &(struct build){ .max_registers = limit });
		w.shared_bytes = DYNAMIC_BYTES;
		w.third = (struct gpu_arg)GPU_ARG(given);
		workbench_run(&w, example->kernel, 1, THREADS);
		for (int t = 0; t < THREADS; t++)
			assert_int_equal(((uint32_t *)w.out.cpu)[t],
					 example->expected(t));
		workbench_close(&w);
	}
}

static void trap_faults_only_where_it_runs(void **state)
{
	struct tycho_fault fault;
	struct workbench w;

	workbench_open_file(&w, KERNELS "/language.ptx", &(struct build){ 0 });
	workbench_run(&w, "traps", 1, 33);
	assert_int_equal(workbench_try(&w, "traps", 1, 34, &fault), -EFAULT);
	assert_int_equal(fault.kind, TYCHO_FAULT_TRAP);
	workbench_close(&w);
}

/* So many predicates and as many pairs, all live at once. */
static char *crowded_kernel(const char *directives, int live)
{
	size_t bytes;
	char *text;
	FILE *out = open_memstream(&text, &bytes);

	fprintf(out,
		PTX_HEADER ".entry k(.param .u64 in, .param .u64 out) %s {\n"
			   ".reg .pred p<%d>; .reg .u64 x<%d>, t, sum, o;\n"
			   "cvt.u64.u32 t, %%tid.x; mov.u64 sum, 0;\n",
		directives, live, live);
	for (int n = 0; n < live; n++)
		fprintf(out, "setp.gt.u64 p%d, t, %d; shl.b64 x%d, t, %d;\n", n,
			n, n, n);
	for (int n = 0; n < live; n++)
		fprintf(out, "@p%d xor.b64 sum, sum, x%d;\n", n, n);
	fputs("ld.param.u64 o, [out]; mad.lo.u64 o, t, 8, o; st.u64 [o], sum; }",
	      out);
	fclose(out);
	return text;
}

static void check_crowded(const char *directives, unsigned int option,
			  unsigned int limit, unsigned int threads)
{
	char *text = crowded_kernel(directives, LIVE);
	const struct tycho_kernel_record *record;
	struct workbench w;

	workbench_open_ptx(&w, text, option);
	record = workbench_record(&w, "k");
	assert_in_range(record->registers, 1, limit);
	assert_int_equal(record->spill_bytes > 0, limit < 2 * LIVE);
	workbench_run(&w, "k", 1, threads);
	for (uint64_t t = 0; t < threads; t++) {
		uint64_t sum = 0;

		for (uint64_t n = 0; n < t && n < LIVE; n++)
			sum ^= t << n;
		assert_int_equal(((uint64_t *)w.out.cpu)[t], sum);
	}
	workbench_close(&w);
	free(text);
}

static void values_and_predicates_spill_at_every_limit(void **state)
{
	for (unsigned int limit = TRANSLATOR_MIN_REGISTERS; limit < 24; limit++)
		check_crowded("", limit, limit, THREADS);
	check_crowded("", 255, 255, THREADS);
}

/* Each is written under a guard, so it is a variable that crosses blocks. */
static void thousands_of_variables_can_be_live_across_branches(void **state)
{
	const uint64_t live = 1200;
	struct workbench w;
	size_t bytes;
	char *text;
	FILE *out = open_memstream(&text, &bytes);

	fprintf(out,
		PTX_HEADER
		".entry k(.param .u64 in, .param .u64 out) {\n"
		".reg .pred q, p<%lu>; .reg .u64 x<%lu>, t, sum, o;\n"
		"cvt.u64.u32 t, %%tid.x; mov.u64 sum, 0; setp.lt.u64 q, t, 9;\n",
		live, live);
	for (uint64_t n = 0; n < live; n++)
		fprintf(out,
			"mov.u64 x%lu, %lu; setp.eq.u64 p%lu, t, %lu;"
			"@q mul.lo.u64 x%lu, t, %lu; @q not.pred p%lu, p%lu;\n",
			n, n, n, n % THREADS, n, n << 28, n, n);
	for (uint64_t n = 0; n < live; n++)
		fprintf(out, "@!p%lu add.u64 sum, sum, x%lu;\n", n, n);
	fputs("ld.param.u64 o, [out]; mad.lo.u64 o, t, 8, o; st.u64 [o], sum; }",
	      out);
	fclose(out);
	workbench_open_ptx(&w, text, 0);
	workbench_run(&w, "k", 1, THREADS);
	for (uint64_t t = 0; t < THREADS; t++) {
		uint64_t sum = 0;

		for (uint64_t n = 0; n < live; n++)
			if ((t == n % THREADS) == (t < 9))
				sum += t < 9 ? t * (n << 28) : n;
		assert_int_equal(((uint64_t *)w.out.cpu)[t], sum);
	}
	workbench_close(&w);
	free(text);
}

static void launch_bounds_set_the_register_limit(void **state)
{
	check_crowded("", 0, 64, 1024);
	check_crowded(".maxntid 16, 16", 0, 255, 256);
	check_crowded(".reqntid 256 .minnctapersm 6", 0, 40, 256);
	check_crowded(".maxntid 1024", 255, 64, 1024);
	check_crowded(".maxnreg 20", 32, 20, THREADS);
}

static uint64_t updated(const char *operation, uint64_t old, uint64_t b)
{
	const struct {
		const char *prefix;
		uint64_t value;
	} results[] = {
		{ "add.f32", 0x40400000 },
		{ "add.f64", 0x4008000000000000 },
		{ "add", old + b },
		{ "min.u", old },
		{ "max.s", old },
		{ "m", b },
		{ "inc", old + 1 },
		{ "dec", old - 1 },
		{ "and", old & b },
		{ "or", old | b },
		{ "xor", old ^ b },
		{ "exch", b },
		{ "cas", b },
	};
	size_t n = 0;

	while (strstr(operation, results[n].prefix) != operation)
		n++;
	return results[n].value;
}

/* The old value is positive and the operand negative, but for floats. */
static void check_atomic(const char *operation, const char *space, bool returns)
{
	const char *type = strchr(operation, '.') + 1;
	uint64_t mask = type[1] == '3' ? UINT32_MAX : UINT64_MAX;
	uint64_t old = 0x70000000600000a5 & mask, b = -0x1000000ff & mask, *out;
	struct workbench w;
	char text[1024];

	if (*type == 'f') {
		old = type[1] == '3' ? 0x3f800000 : 0x3ff0000000000000;
		b = 0x4000000000000000 >> (type[1] == '3' ? 32 : 0);
	}
	snprintf(text, sizeof(text),
		 PTX_HEADER
		 ".%1$s .u64 v; .entry k(.param .u64 i, .param .u64 o) {"
		 ".reg .u64 in, out; .reg .b%2$s old, b, d;"
		 "ld.param.u64 in, [i]; ld.param.u64 out, [o];"
		 "ld.b%2$s old, [in]; ld.b%2$s b, [in+8]; st.b%2$s [v], old;"
		 "%3$s%4$s.%5$s %6$s [v], %7$s b; st.b%2$s [out], d;"
		 "ld.b%2$s d, [v]; st.b%2$s [out+8], d; }",
		 *space ? space + 1 : "global", type + 1,
		 returns ? "atom" : "red", space, operation,
		 returns ? "d," : "", *operation == 'c' ? "old," : "");
	workbench_open_ptx(&w, text, 0);
	memcpy(w.in.cpu, (uint64_t[]){ old, b }, 2 * sizeof(old));
	workbench_run(&w, "k", 1, 1);
	out = w.out.cpu;
	assert_int_equal(out[0], returns ? old : 0);
	assert_int_equal(out[1], updated(operation, old, b) & mask);
	workbench_close(&w);
}

static void atomics_work_in_every_space_and_type(void **state)
{
	static const char *const operations[] = {
		"add.u32", "add.s32",  "add.u64",  "add.f32", "add.f64",
		"min.u32", "min.s32",  "min.u64",  "min.s64", "max.u32",
		"max.s32", "max.u64",  "max.s64",  "inc.u32", "dec.u32",
		"and.b32", "and.b64",  "or.b32",   "or.b64",  "xor.b32",
		"xor.b64", "exch.b32", "exch.b64", "cas.b32", "cas.b64",
	};

	for (size_t n = 0; n < COUNT(operations); n++) {
		check_atomic(operations[n], "", true);
		check_atomic(operations[n], ".global", true);
		check_atomic(operations[n], ".shared", true);
		if (!strchr("ec", *operations[n]))
			check_atomic(operations[n], ".global", false);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		EXAMPLE(scopes, "inner_scopes_reuse_registers_and_labels"),
		EXAMPLE(guards, "any_instruction_can_be_guarded"),
		EXAMPLE(jumps, "brx_goes_to_each_target"),
		EXAMPLE(data, "initial_values_hold_numbers_and_addresses"),
		EXAMPLE(spaces,
			"generic_addresses_reach_shared_and_local_memory"),
		EXAMPLE(vectors, "vectors_are_packed_and_extended"),
		EXAMPLE(structures, "structures_pass_by_value"),
		EXAMPLE(locked, "a_lock_contended_within_a_warp_does_not_hang"),
		EXAMPLE(rejoins, "lanes_rejoin_in_a_loop_with_two_latches"),
		EXAMPLE(nested,
			"lanes_rejoin_between_loops_that_share_a_header"),
		EXAMPLE(barriers, "barriers_count_and_have_names"),
		EXAMPLE(lanes, "shuffles_and_votes_see_the_warp"),
		EXAMPLE(operands, "operands_may_be_sums_and_arguments_vectors"),
		EXAMPLE(specials, "special_registers_describe_the_launch"),
		EXAMPLE(null, "no_shared_variable_lies_at_null"),
		cmocka_unit_test(trap_faults_only_where_it_runs),
		cmocka_unit_test(values_and_predicates_spill_at_every_limit),
		cmocka_unit_test(
			thousands_of_variables_can_be_live_across_branches),
		cmocka_unit_test(launch_bounds_set_the_register_limit),
		cmocka_unit_test(atomics_work_in_every_space_and_type),
	};

	cmocka_set_message_output(CM_OUTPUT_TAP);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
