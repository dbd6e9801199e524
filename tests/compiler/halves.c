// SPDX-License-Identifier: MIT
/* What works on parts of a word: halves in PTX and in cuda_fp16.h, and video instructions. */
#include <math.h>
#include <sys/param.h>

#include "forms.h"
#include "tycho_isa.h"

#define HALF ((struct type){ 'f', 16 })
#define HALVES 65536
#define THREADS 256
/* Three sources, as three pairs that each start at another. */
#define PAIRED(text)                                                                            \
	"{ .reg .f16x2 u, v, w; mov.b32 u, {A, B}; mov.b32 v, {B, C}; mov.b32 w, {C, A}; " text \
	"; } mov.b32 d, d"

static uint64_t half_of(long double real)
{
	return isnan(real) ? TYCHO_NAN_F16 : bits_of(real, HALF);
}

static uint64_t flushed(const struct form *form, uint64_t half)
{
	return has(form, ".ftz") && !(half & 0x7c00) ? half & 0x8000 : half;
}

static long double extreme(const struct form *form, long double a,
			   long double b)
{
	long double sign = !signbit(a) == !signbit(b) ? 1 : -1;

	if (has(form, ".xorsign")) {
		a = fabsl(a);
		b = fabsl(b);
	} else {
		sign = 1;
	}
	if (isnan(a) || isnan(b))
		return has(form, ".NaN") ? NAN : sign * (isnan(a) ? b : a);
	if (a == b)
		return sign * (!signbit(a) == has(form, "max.") ? a : b);
	return sign * ((a > b) == has(form, "max.") ? a : b);
}

/* A long double holds each of these exactly, unless it is far too large for a half. */
static long double exactly(const struct form *form, long double a,
			   long double b, long double c)
{
	if (has(form, "add."))
		return a + b;
	if (has(form, "sub."))
		return a - b;
	if (has(form, "mul."))
		return a * b;
	return has(form, "fma.") ? a * b + c : extreme(form, a, b);
}

static uint64_t compared(const struct form *form, double a, double b)
{
	bool holds = has(form, ".geu") ? !(a < b) : a < b;

	return holds ? form->variant : 0;
}

static uint64_t one_result(const struct form *form, const uint64_t *x,
			   int first)
{
	uint64_t a = flushed(form, x[first]);
	double b = real_of(flushed(form, x[(first + 1) % 3]), HALF);
	double c = real_of(flushed(form, x[(first + 2) % 3]), HALF);
	long double real;

	if (has(form, "neg."))
		return a ^ 0x8000;
	if (has(form, "abs.") && !has(form, ".xorsign"))
		return a & 0x7fff;
	if (has(form, "set"))
		return compared(form, real_of(a, HALF), b);
	real = exactly(form, real_of(a, HALF), b, c);
	if (has(form, ".sat"))
		real = real > 0 ? fminl(real, 1) : 0;
	if (has(form, ".relu") && real <= 0)
		real = 0;
	return flushed(form, half_of(real));
}

static uint64_t computed(const struct form *form, const uint64_t *x)
{
	return one_result(form, x, 0) |
	       (has(form, "f16x2") ? one_result(form, x, 1) << 16 : 0);
}

static void add_both(const char *operation, int sources)
{
	add_form(computed, 0, "b16 f16 f16 f16", "%s.f16 d, %.*s", operation,
		 3 * sources - 2, "A, B, C");
	add_form(computed, 0, "b32 f16 f16 f16", PAIRED("%s.f16x2 d, %.*s"),
		 operation, 3 * sources - 2, "u, v, w");
}

static void arithmetic_is_right_to_the_bit(void **state)
{
	static const char *const binary[] = {
		"add",
		"add.rn.ftz",
		"add.sat",
		"sub",
		"sub.ftz.sat",
		"mul",
		"mul.rn.ftz",
		"mul.sat",
		"min",
		"max",
		"min.ftz.NaN",
		"max.NaN",
		"min.xorsign.abs",
		"max.NaN.xorsign.abs",
	};

	for (size_t n = 0; n < COUNT(binary); n++)
		add_both(binary[n], 2);
	add_both("fma.rn", 3);
	add_both("fma.rn.ftz.sat", 3);
	add_both("fma.rn.relu", 3);
	add_both("neg", 1);
	add_both("abs.ftz", 1);
	check_forms();
}

/* 3 * 683 lies half way between two halves, so the tiniest addend decides. */
static uint64_t broken_tie(const struct form *form, const uint64_t *x)
{
	return half_of(3 * 683 + (long double)real_of(x[0] & 0x8003, HALF));
}

static void a_fused_product_is_rounded_once(void **state)
{
	add_form(
		broken_tie, 0, "b16 f16",
		"{ .reg .b16 u, v; mov.b16 u, %d; mov.b16 v, %d; and.b16 d, A, 0x8003; fma.rn.f16 d, u, v, d; } mov.b16 d, d",
		(int)half_of(3), (int)half_of(683));
	check_forms();
}

static uint64_t from_integers(const struct form *form, const uint64_t *x)
{
	return (int64_t)x[0] < (int64_t)x[1] && x[2] ? half_of(1) : 0;
}

static uint64_t from_singles(const struct form *form, const uint64_t *x)
{
	uint64_t d = 0;

	for (int n = 0; n < 2; n++) {
		double real = real_of(x[n], form->sources[n]);

		d = d << 16 |
		    half_of(has(form, ".relu") && real <= 0 ? 0 : real);
	}
	return d;
}

static void comparisons_and_conversions_know_pairs(void **state)
{
	const int one = (int)half_of(1);

	add_form(computed, 1, "p1 f16 f16", "setp.lt.ftz.f16 d, A, B");
	add_form(computed, one, "b16 f16 f16", "set.geu.f16.f16 d, A, B");
	add_form(computed, -1, "b32 f16 f16", "set.lt.s32.f16 d, A, B");
	add_form(computed, one, "b32 f16 f16 f16",
		 PAIRED("set.lt.f16x2.f16x2 d, u, v"));
	add_form(computed, 0xffff, "b32 f16 f16 f16",
		 PAIRED("set.geu.u32.f16x2 d, u, v"));
	add_form(
		computed, 1, "b32 f16 f16 f16",
		PAIRED(".reg .pred p; setp.lt.f16x2 p|q, u, v; selp.b32 d, 65536, 0, q; @p or.b32 d, d, 1"));
	add_form(from_integers, 0, "b16 s32 s32 p1",
		 "set.lt.and.f16.s32 d, A, B, C");
	add_form(from_singles, 0, "b32 f32 f32", "cvt.rn.f16x2.f32 d, A, B");
	add_form(from_singles, 0, "b32 f32 f32",
		 "cvt.rn.relu.f16x2.f32 d, A, B");
	check_forms();
}

static uint64_t approximated(const struct form *form, const uint64_t *x)
{
	double a = real_of(x[0], form->sources[0]);

	return bits_of(has(form, "tanh") ? tanh(a) : exp2(a), form->result);
}

static void approximations_are_close(void **state)
{
	add_form(approximated, 0, "f16 f16", "ex2.approx.f16 d, A")->ulps = 1;
	add_form(approximated, 0, "f16 f16", "tanh.approx.f16 d, A")->ulps = 1;
	add_form(approximated, 0, "f32 f32", "tanh.approx.f32 d, A")->ulps =
		512;
	check_forms();
}

static int video_element(const struct form *form, int a, int b)
{
	switch (form->text[1] << 8 | form->text[2]) {
	case 'a' << 8 | 'd':
		return a + b;
	case 'a' << 8 | 'b':
		return abs(a - b);
	case 'a' << 8 | 'v':
		return (int)lround((a + b) / 2.0);
	case 's' << 8 | 'u':
		return a - b;
	case 's' << 8 | 'e':
		return a <= b;
	default:
		return has(form, "vmin") ? MIN(a, b) : MAX(a, b);
	}
}

/* The result and A have the sign that the variant says; B is signed. */
static uint64_t video(const struct form *form, const uint64_t *x)
{
	int bits = has(form, "4.") ? 8 : 16, top = 1 << (bits - 1);
	int bias = form->variant == 's' ? top : 0, mask = 2 * top - 1;
	uint64_t packed = 0, sum = x[2];

	for (int at = 0; at < 32; at += bits) {
		int a = (((int)(x[0] >> at) & mask) ^ bias) - bias;
		int b = (((int)(x[1] >> at) & mask) ^ top) - top;
		int d = video_element(form, a, b);

		if (has(form, ".sat"))
			d = MAX(MIN(d, mask - bias), -bias);
		packed |= (uint64_t)(d & mask) << at;
		sum += d;
	}
	return has(form, ".add") ? sum : packed;
}

static void video_instructions_work_on_each_element(void **state)
{
	static const char *const names[] = { "add",  "sub", "absdiff",
					     "avrg", "min", "max" };
	static const char *const endings[] = { "", ".sat", ".add" };

	for (int n = 0; n < 12; n++) {
		int count = n % 2 ? 2 : 4, sign = n / 2 % 2 ? 's' : 'u';

		for (size_t name = 0; name < COUNT(names); name++)
			add_form(video, sign, "b32 b32 b32 b32",
				 "v%s%d.%c32.%c32.s32%s d, A, B, C",
				 names[name], count, sign, sign,
				 endings[n / 4]);
		add_form(video, sign, "b32 b32 b32 b32",
			 "vset%d.%c32.s32.le%s d, A, B, C", count, sign,
			 endings[n / 8 * 2]);
	}
	check_forms();
}

static int open_kernels(void **state)
{
	static struct workbench w;

	workbench_open_file(&w, KERNELS "/halves.cu", &(struct build){ 0 });
	*state = &w;
	return 0;
}

static int close_kernels(void **state)
{
	workbench_close(*state);
	return 0;
}

static double rcp(double x)
{
	return 1 / x;
}

static double rsqrt(double x)
{
	return 1 / sqrt(x);
}

#define FUNCTION(name) { "all_" #name, name }

static void maths_functions_round_every_half_correctly(void **state)
{
	static const struct {
		const char *kernel;
		double (*exact)(double x);
	} functions[] = {
		FUNCTION(ceil),	 FUNCTION(floor), FUNCTION(rint),
		FUNCTION(trunc), FUNCTION(rcp),	  FUNCTION(sqrt),
		FUNCTION(rsqrt), FUNCTION(sin),	  FUNCTION(cos),
		FUNCTION(exp),	 FUNCTION(exp2),  FUNCTION(exp10),
		FUNCTION(log),	 FUNCTION(log2),  FUNCTION(log10),
		FUNCTION(tanh),
	};
	struct workbench *w = *state;
	const uint16_t *out = w->out.cpu;
	int wrong = 0;

	for (size_t n = 0; n < COUNT(functions); n++) {
		workbench_run(w, functions[n].kernel, HALVES / THREADS,
			      THREADS);
		for (unsigned int x = 0; x < HALVES; x++) {
			unsigned int wanted =
				half_of(functions[n].exact(real_of(x, HALF)));

			if (out[x] != wanted && wrong++ < 20)
				print_error("%s of %#x gives %#x, not %#x\n",
					    functions[n].kernel, x, out[x],
					    wanted);
		}
	}
	assert_int_equal(wrong, 0);
}

static uint32_t pair(double x, double y)
{
	return half_of(x) | half_of(y) << 16;
}

static void atomics_leave_their_neighbours_alone(void **state)
{
	struct workbench *w = *state;
	const uint32_t *out = w->out.cpu;
	const uint16_t *ranks = (const uint16_t *)(out + 4);
	bool seen[THREADS] = { false };

	workbench_run(w, "count", 1, THREADS);
	assert_int_equal(out[0], pair(THREADS, -2 * THREADS));
	assert_int_equal(out[1], pair(0, THREADS));
	assert_int_equal(out[2], pair(THREADS * 0.375, THREADS * 0.125));
	assert_int_equal(out[3], 7 << 16);
	for (int t = 0; t < THREADS; t++) {
		int rank = (int)real_of(ranks[t], HALF);

		assert_in_range(rank, 0, THREADS - 1);
		assert_false(seen[rank]);
		seen[rank] = true;
	}
}

static void pairs_have_their_operators_and_shuffles(void **state)
{
	struct workbench *w = *state;
	uint32_t *in = w->in.cpu, *out = w->out.cpu;

	in[0] = pair(2, 3);
	in[1] = pair(5, -1);
	workbench_run(w, "others", 1, 8);
	/* These are NaNs, whose bits a detour through singles would change. */
	for (int t = 0; t < 8; t++)
		assert_int_equal(out[t],
				 0x7c017c01 + (t ^ 3) + ((t ^ 2) << 16));
	assert_int_equal(out[8], pair(15, 16));
	assert_int_equal(out[9], pair(15, 0));
	assert_int_equal(out[10], pair(NAN, 3));
	assert_int_equal(out[11], pair(2, 3));
	assert_int_equal(out[12], 0xffff + 2);
	assert_int_equal(out[13], pair(2, 3));
	assert_int_equal(out[14], pair(7, 2));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(arithmetic_is_right_to_the_bit),
		cmocka_unit_test(a_fused_product_is_rounded_once),
		cmocka_unit_test(comparisons_and_conversions_know_pairs),
		cmocka_unit_test(approximations_are_close),
		cmocka_unit_test(video_instructions_work_on_each_element),
		cmocka_unit_test(maths_functions_round_every_half_correctly),
		cmocka_unit_test(atomics_leave_their_neighbours_alone),
		cmocka_unit_test(pairs_have_their_operators_and_shuffles),
	};

	cmocka_set_message_output(CM_OUTPUT_TAP);
	return cmocka_run_group_tests(tests, open_kernels, close_kernels);
}
