// SPDX-License-Identifier: MIT
/* Usage: compute SUFFIX. Compute shaders from glslang, against the CPU. */
#include <math.h>
#include <sys/param.h>

#include "bench.h"

#define INVOCATIONS 512
#define GROUPS (INVOCATIONS / 64)
#define RESULTS 64

#define FUNCTION static
#define STRUCT struct
#include "shaders/flow.inc"

#define EXPECT_WORDS(at, ...)                              \
	do {                                               \
		const uint32_t wanted[] = { __VA_ARGS__ }; \
		expect_words(at, wanted, COUNT(wanted));   \
	} while (0)

static void expect_words(size_t at, const uint32_t *wanted, size_t count)
{
	const uint32_t *got = bench.out.cpu;

	for (size_t n = 0; n < count; n++)
		if (got[at + n] != wanted[n])
			fail_msg("word %zu is %u, not %u", at + n, got[at + n],
				 wanted[n]);
}

static uint32_t mask(bool a, bool b, bool c, bool d)
{
	return a | b << 1 | c << 2 | d << 3;
}

static uint32_t bits_of(float number)
{
	uint32_t bits;

	memcpy(&bits, &number, sizeof(bits));
	return bits;
}

static void check_integers(const uint32_t *got, uint32_t a, uint32_t b, int n)
{
	int32_t x = a, y = b;

#define CASE(glsl, c)                                                      \
	if (*got++ != (uint32_t)(c))                                       \
		fail_msg("%s is %#x, not %#x, for %#x, %#x and %d", #glsl, \
			 got[-1], (uint32_t)(c), a, b, n);
#include "shaders/integers.inc"
#undef CASE
}

static void integer_operations_match_the_cpu(void **state)
{
	static const uint32_t edges[] = { 0,	      1,	  2,
					  255,	      0x7fffffff, 0x80000000,
					  0xfffffffe, 0xffffffff };
	const uint32_t (*results)[RESULTS] = bench.out.cpu;
	uint32_t (*pairs)[2] = bench.in.cpu;
	unsigned short seed[3] = { 1 };

	for (int id = 0; id < INVOCATIONS; id++) {
		pairs[id][0] = id < 128 ? edges[id % 8] :
					  (uint32_t)jrand48(seed);
		pairs[id][1] = id < 64 ? edges[id / 8] :
					 (uint32_t)(jrand48(seed) >> id % 29);
	}
	bench_compute("integers.comp", GROUPS);
	for (int id = 0; id < INVOCATIONS; id++)
		check_integers(results[id], pairs[id][0], pairs[id][1],
			       id % 16);
}

static void check_float(const char *what, const float *in, float got,
			double wanted, double ulps, double absolute)
{
	double ulp = wanted ? ldexp(1, ilogb(wanted) - 23) : 0;

	if (!(fabs(got - wanted) <= ulps * ulp + absolute))
		fail_msg("%s is %.9g, not %.9g, for %.9g, %.9g, %.9g and %.9g",
			 what, got, wanted, in[0], in[1], in[2], in[3]);
}

static void check_floats(const float *got, const float *in)
{
	double x = in[0], y = in[1], t = in[2], p = in[3];
	int exponent = 0;

#define CASE(glsl, c, ulps, absolute) \
	check_float(#glsl, in, *got++, c, ulps, absolute);
#include "shaders/floats.inc"
#undef CASE
}

static void float_functions_keep_vulkans_precision(void **state)
{
	static const float edges[] = { 0, 0.5F, -0.5F, 1, -1, 2.5F, -3, 1e-5F };
	const float (*results)[RESULTS] = bench.out.cpu;
	float (*inputs)[4] = bench.in.cpu;
	unsigned short seed[3] = { 2 };

	for (int id = 0; id < INVOCATIONS; id++) {
		inputs[id][0] = id < 64 ? edges[id % 8] :
					  16 * erand48(seed) - 8;
		inputs[id][1] = id < 64 ? edges[id / 8] :
					  16 * erand48(seed) - 8;
		inputs[id][2] = id < 5 ? edges[id] : 2 * erand48(seed) - 1;
		inputs[id][3] = exp2(20 * erand48(seed) - 10);
	}
	memcpy(bench.parameters.push_constants, (float[]){ NAN, INFINITY }, 8);
	bench_compute("floats.comp", GROUPS);
	for (int id = 0; id < INVOCATIONS; id++)
		check_floats(results[id], inputs[id]);
}

static void matrices_multiply_and_invert(void **state)
{
	static const float a[5][4] = {
		{ 2, 1, 0, 3 },	 { -1, 3, 2, 1 }, { 4, 0, 5, -2 },
		{ 1, 2, -3, 6 }, { 1, -2, 3, 5 },
	};
	const float *v = a[4];
	struct {
		float square[4][4], transposed[4][4], outer[4][4], scaled[4][4];
		float identities[3][4][4], oblong[3][4], column[4], row[4],
			determinants[4];
	} wanted = { .determinants = { 7, 43, -30 } };

	for (int n = 0; n < 16; n++) {
		int c = n / 4, r = n % 4;

		for (int k = 0; k < 4; k++)
			wanted.square[c][r] += a[k][r] * a[c][k];
		wanted.transposed[c][r] = a[r][c];
		wanted.outer[c][r] = v[r] * a[1][c];
		wanted.scaled[c][r] = 3 * a[c][r];
		for (int k = 0; k < 3; k++)
			wanted.identities[k][c][r] = c == r;
		if (c < 3)
			wanted.oblong[c][r] =
				a[0][r] * a[0][c] + a[1][r] * a[1][c];
		wanted.column[r] += a[c][r] * v[c];
		wanted.row[c] += a[c][r] * v[r];
	}
	memcpy(bench.in.cpu, a, sizeof(a));
	bench_compute("matrices.comp", 1);
	bench_expect_floats(bench.out.cpu, (const float *)&wanted,
			    sizeof(wanted) / sizeof(float));
}

static void branches_calls_and_arrays_match_the_cpu(void **state)
{
	bench_compute("flow.comp", GROUPS);
	for (uint32_t id = 0; id < INVOCATIONS; id++)
		EXPECT_WORDS(4 * id, branches(id), arrays(id), 11 + 100 * id,
			     (id % 3 == 0 ? 10 : 1) +
				     (id % 3 == 2 ? 1000 : 300));
}

static struct shader_buffer from_word(uint32_t word, uint32_t bytes)
{
	return (struct shader_buffer){ bench.in.address + 4 * word, bytes };
}

/*
 * In words, by std140: a Part is 16, with b at 4 and c at 8 and 12. The three start at 4,
 * the rows at 52 and the columns at 60. By the scalar layout a Part is 6, from 5 on.
 */
static void buffers_follow_their_layouts(void **state)
{
	for (uint32_t n = 0; n < SHADER_PUSH_CONSTANT_BYTES / 4; n++)
		memcpy(bench.parameters.push_constants + 4 * n,
		       &(uint32_t){ n + 1 }, 4);
	bench.buffers[0].bytes = 4 * (5 + 6 * 20 + 3);
	for (uint32_t n = 0; n < 3; n++) {
		bench.buffers[2 + n] = from_word(100 + 4 * n, 16);
		bench.parameters.dynamic_buffers[n] =
			from_word(200 + 4 * n, 16);
	}
	bench_compute("layouts.comp", 1);
	EXPECT_WORDS(0, 25, 48, 58, 53, 56, 54, 69, 104, 20, 20, 32, 10, 104,
		     108, 204, 208);
	EXPECT_WORDS(64, 20, 0, 0, 0, 24, 25, 26, 28, 32, 0, 0, 0, 60, 64, 61,
		     65);
}

static void robust_buffers_follow_them_too(void **state)
{
	bench.pipeline.is_robust = true;
	buffers_follow_their_layouts(state);
}

static void
outside_a_robust_buffer_loads_give_zero_and_stores_nothing(void **state)
{
	const uint32_t *in = bench.in.cpu;

	bench.pipeline.is_robust = true;
	bench.buffers[0] = from_word(8, 42);
	bench.buffers[2] = from_word(100, 16);
	bench_compute("robust.comp", 1);
	for (uint32_t id = 0; id < 32; id++) {
		uint32_t word = id + 4;
		bool is_inside = word >= 8 && word < 18;

		EXPECT_WORDS(4 * id, is_inside * word, is_inside * word, 103,
			     0);
		assert_int_equal(in[word], word + 1100 * is_inside);
	}
}

static void constants_have_their_defaults(void **state)
{
	bench_compute("constants.comp", 1);
	EXPECT_WORDS(0, 7, -3, 1, 6, 12, 1);
}

static void constants_are_specialized(void **state)
{
	const struct spirv_specialization constants[] = {
		{ 7, 5 }, { 1, 6 }, { 2, 1 }, { 3, bits_of(2.25F) }, { 99, 1 },
	};

	bench.pipeline.shaders[SPIRV_COMPUTE].constants = constants;
	bench.pipeline.shaders[SPIRV_COMPUTE].constant_count = COUNT(constants);
	bench_compute("constants.comp", 1);
	EXPECT_WORDS(0, 19, -9, 308, 9, 52, 3);
	assert_int_equal(bench.interface.block[0], 5);
}

static void a_workgroup_shares_memory_and_atomics_count(void **state)
{
	const uint32_t count = 16 * 12 * 6;
	uint32_t *out = bench.out.cpu, parity = 0;

	out[1] = out[3] = UINT32_MAX;
	bench_add(SPIRV_COMPUTE, "workgroup.comp");
	bench_translate();
	bench_dispatch(2, 3, 2);
	for (uint32_t n = 0; n < count; n++) {
		uint32_t x = n % 16, y = n / 16 % 12, z = n / 192;

		parity ^= n * n;
		EXPECT_WORDS(12 + 4 * n, 7 - x % 8 + x / 8 * 10,
			     3 - y % 4 + y / 4 * 10, 2 - z % 3 + z / 3 * 10,
			     96);
	}
	EXPECT_WORDS(0, count * (count - 1) / 2, 5, UINT32_MAX, 0x1000, 2047,
		     parity, 2 * (count - 1), 1, -9, count - 10, 2);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		BENCH_TEST(integer_operations_match_the_cpu),
		BENCH_TEST(float_functions_keep_vulkans_precision),
		BENCH_TEST(matrices_multiply_and_invert),
		BENCH_TEST(branches_calls_and_arrays_match_the_cpu),
		BENCH_TEST(buffers_follow_their_layouts),
		BENCH_TEST(robust_buffers_follow_them_too),
		BENCH_TEST(
			outside_a_robust_buffer_loads_give_zero_and_stores_nothing),
		BENCH_TEST(constants_have_their_defaults),
		BENCH_TEST(constants_are_specialized),
		BENCH_TEST(a_workgroup_shares_memory_and_atomics_count),
	};

	bench_suffix = argv[argc - 1];
	cmocka_set_message_output(CM_OUTPUT_TAP);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
