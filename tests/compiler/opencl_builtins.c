// SPDX-License-Identifier: MIT
/* OpenCL C's built-in functions at the edges, where the specification gives the value. */
#include <float.h>
#include <math.h>

#include "opencl_platform.h"

/* F(), D() and L() hide a value from the optimiser. */
#define PRELUDE                                               \
	"#define HIDE(T, x) ({ volatile T v = x; v; })\n"     \
	"#define F(x) HIDE(float, x)\n"                       \
	"#define D(x) HIDE(double, x)\n"                      \
	"#define L(x) HIDE(long, x)\n"                        \
	"kernel void k(global double *out) {\n"               \
	"int i; int3 i3; float3 f3; double2 d2; ushort8 h;\n" \
	"local atomic_flag flag;\n"

struct row {
	const char *expression;
	double expected;
};

static struct platform p;

static void check_rows(const struct row *rows, size_t count)
{
	const double *results = p.out.cpu;
	struct text source;
	FILE *out = open_memstream(&source.data, &source.bytes);

	fputs(PRELUDE, out);
	for (size_t n = 0; n < count; n++)
		fprintf(out, "*out++ = (%s);\n", rows[n].expression);
	fputs("}\n", out);
	assert_int_equal(fclose(out), 0);
	platform_build(&p, source.data, "-cl-std=CL3.0");
	free(source.data);
	platform_launch(&p, "k", NULL, 0);
	for (size_t n = 0; n < count; n++) {
		double got = results[n], expected = rows[n].expected;

		if (isnan(expected) ?
			    !isnan(got) :
			    got != expected ||
				    !signbit(got) != !signbit(expected))
			fail_msg("%s is %a, not %a", rows[n].expression, got,
				 expected);
	}
}

#define ROWS(...)                                          \
	do {                                               \
		const struct row rows[] = { __VA_ARGS__ }; \
		check_rows(rows, COUNT(rows));             \
	} while (0)

/* clang-format off */
static void vectors_handle_infinities(void **state)
{
	ROWS({ "isinf((float3)F(-INFINITY)).z", -1 },
	     { "isinf((double16)D(INFINITY)).sf", -1 },
	     { "isinf((float2)F(NAN)).x", 0 },
	     { "isinf(F(INFINITY))", 1 },
	     { "fract((float3)F(INFINITY), &f3).y", 0 },
	     { "modf((double2)D(-INFINITY), &d2).y", -0.0 },
	     { "d2.x", -INFINITY },
	     { "log1p((double3)D(INFINITY)).z", INFINITY },
	     { "lgamma((float3)F(-INFINITY)).x", INFINITY },
	     { "sinh((double3)D(NAN)).x + tan((float3)F(INFINITY)).x", NAN },
	     { "ldexp((double4)D(3), INT_MAX).w", INFINITY },
	     { "pow((double2)D(-2), (double2)D(1e300)).y", INFINITY });
}

static void subnormal_singles_are_kept(void **state)
{
	ROWS({ "exp2((float4)F(-140)).w", 0x1p-140 },
	     { "exp((float3)F(-103)).z", 0x1p-149 },
	     { "ldexp((float8)F(3), -130).s5", 0x3p-130 },
	     { "erfc(F(10))", 0x1p-149 },
	     { "rootn(F(-FLT_MIN), 1)", -FLT_MIN },
	     { "rootn(F(0x1p127f), -1)", 0x1p-127 },
	     { "remquo((float3)F(0x7p-149f), (float3)F(-0x2p-149f), &i3).z", -0x1p-149 },
	     { "i3.z", -4 });
}

static void elements_keep_their_order(void **state)
{
	ROWS({ "exp2((float16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15) * F(1)).sb", 2048 },
	     { "fmod((float3)(7, 8, 9) * F(1), (float3)(2, 3, 5)).z", 4 },
	     { "frexp((float3)(1, 4, 24) * F(1), &i3).z", 0.75 },
	     { "i3.x * 100 + i3.y * 10 + i3.z", 135 });
}

static void second_results_are_as_specified(void **state)
{
	ROWS({ "remquo(D(-1001), D(1), &i), i", -(1001 % 128) },
	     { "lgamma_r(F(-3), &i), i", 0 },
	     { "lgamma_r(D(0), &i), i", 0 },
	     { "lgamma_r(D(-2.5), &i), i", -1 },
	     { "lgamma_r(F(-1.5f), &i), i", 1 });
}

static void saturation_has_no_gaps(void **state)
{
	ROWS({ "convert_long_sat(F(NAN))", 0 },
	     { "convert_int3_sat_rte((double3)D(NAN)).z", 0 },
	     { "convert_ushort_sat_rtp(D(NAN))", 0 },
	     { "convert_int_sat(F(0x1p31f))", INT32_MAX },
	     { "convert_char2_sat_rtn((float2)F(-127.5f)).y", -128 },
	     { "convert_uchar_sat_rte(D(254.5))", 254 },
	     { "convert_uint_sat_rtp(F(-0.5f))", 0 },
	     { "mad_sat(L(0), L(-65537), L(10))", 10 },
	     { "mad_sat((long2)L(-0x80000001L), (long2)L(0), (long2)L(-5)).y", -5 },
	     { "mad_sat(L(2), L(1L << 61), L(1L << 62)) == LONG_MAX", 1 },
	     { "mad_sat(L(1L << 62), L(-1), L(-(1L << 62) - 1)) == LONG_MIN", 1 },
	     { "mad_sat(L(1L << 62), L(2), L(LONG_MIN + 3))", 3 });
}

static void normalize_takes_any_length(void **state)
{
	ROWS({ "normalize((float3)(F(5), -INFINITY, 0)).y", -1 },
	     { "normalize((double2)(D(-5), INFINITY)).x", -0.0 },
	     { "normalize((float4)F(0x1p127f)).w", 0.5 },
	     { "normalize((float4)F(-0x1p-149f)).x", -0.5 },
	     { "normalize((double4)D(0x1p-1074)).x", 0.5 },
	     { "normalize((float2)(F(0x1p64f), 0x1p-60f)).y", 0x1p-124 },
	     { "normalize((float2)F(0)).x", 0 },
	     { "normalize(F(NAN))", NAN },
	     { "sign(F(-NAN))", 0 });
}

static void halves_are_rounded_as_asked(void **state)
{
	ROWS({ "vstore_half4_rtz((float4)F(1e9f), 0, (half *)&h), h.s3", 0x7bff },
	     { "vstore_half3_rtp((double3)D(1 + 0x1p-40), 0, (half *)&h), h.s2", 0x3c01 },
	     { "vstore_half2_rtn((float2)F(INFINITY), 0, (half *)&h), h.s1", 0x7c00 },
	     { "vstore_half(D(1 + 0x1p-11 + 0x1p-40), 0, (half *)&h), h.s0", 0x3c01 },
	     { "vstore_half_rtp(F(0x1p-149f), 1, (half *)&h), h.s1", 1 },
	     { "vstore_half3_rtn((double3)D(-1e-200), 1, (half *)&h), h.s5", 0x8001 },
	     { "vstorea_half3_rtp((float3)(1, 2, F(4)), 1, (half *)&h), h.s6", 0x4400 },
	     { "h.s0 = L(1), vload_half(0, (half *)&h)", 0x1p-24 });
}

#define RELAXED "memory_order_relaxed, memory_scope_work_group"

static void version_3_adds_functions(void **state)
{
	ROWS({ "ctz(L(1L << 40))", 40 },
	     { "ctz((char2)L(0)).y", 8 },
	     { "atomic_flag_clear_explicit(&flag, " RELAXED "), "
	       "atomic_flag_test_and_set_explicit(&flag, " RELAXED ")", 0 },
	     { "atomic_flag_test_and_set_explicit(&flag, " RELAXED ")", 1 });
}
/* clang-format on */

static int open_chip(void **state)
{
	platform_open(&p, NULL);
	return 0;
}

static int close_chip(void **state)
{
	platform_close(&p);
	return 0;
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(vectors_handle_infinities),
		cmocka_unit_test(subnormal_singles_are_kept),
		cmocka_unit_test(elements_keep_their_order),
		cmocka_unit_test(second_results_are_as_specified),
		cmocka_unit_test(saturation_has_no_gaps),
		cmocka_unit_test(normalize_takes_any_length),
		cmocka_unit_test(halves_are_rounded_as_asked),
		cmocka_unit_test(version_3_adds_functions),
	};

	return cmocka_run_group_tests(tests, open_chip, close_chip);
}
