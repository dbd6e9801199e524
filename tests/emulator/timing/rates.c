// SPDX-License-Identifier: MIT
/* Microbenchmarks in device time, against the boards' peaks. */
#include "lab.h"
#include "tycho_graphics.h"
#include "tycho_view.h"

static double share_of_peak(int chip, unsigned int chains)
{
	static const double lanes[] = { 8, 8, 32, 192, 128 };
	struct lab *lab = lab_open(chip);
	double share = lab_rate(lab, TYCHO_OP_FFMA, chains) / lanes[chip];

	print_message("# %s, %u chains: %.1f%% of the peak\n", lab_chips[chip],
		      chains, 100 * share);
	lab_close(lab);
	return share;
}

/* Two of Kepler's schedulers share their second lanes: six pairs in 14 instructions. */
static void multiply_adds_reach_the_peak_except_on_kepler(void **state)
{
	for (int chip = 0; chip < LAB_CHIPS; chip++) {
		double most = chip == GK110 ? 7.0 / 9 : 1;

		assert_between(share_of_peak(chip, 4), 0.9 * most, most);
	}
}

static void later_chips_need_independent_instructions_for_it(void **state)
{
	for (int chip = 0; chip < LAB_CHIPS; chip++) {
		double most = chip >= GK110 ? 2.0 / 3 : 1;

		assert_between(share_of_peak(chip, 1), 0.9 * most, most);
	}
}

static double doubles_per_second(int chip)
{
	struct lab *lab = lab_open(chip);
	double rate = lab_rate(lab, TYCHO_OP_DFMA, 2) * lab->limits->sms /
		      lab_seconds(lab, 1);

	lab_close(lab);
	return rate;
}

static void gf100_has_eight_times_gt200s_double_precision(void **state)
{
	double ratio = doubles_per_second(GF100) / doubles_per_second(GT200);

	print_message("# %.2f times\n", ratio);
	assert_between(ratio, 7.2, 8.8);
}

static void a_copy_reaches_most_of_the_bandwidth(void **state)
{
	static const double peaks[] = { 86.4, 141.7, 177.4, 208, 86.4 };

	for (int chip = 0; chip < LAB_CHIPS; chip++) {
		struct lab *lab = lab_open(chip);

		for (uint32_t bytes = 4; bytes <= 16; bytes *= 4) {
			double share =
				lab_copy(lab, (8 << 20) / bytes, bytes, 0) /
				peaks[chip];

			print_message("# %s, %u-byte words: %.1f%%\n",
				      lab_chips[chip], bytes, 100 * share);
			assert_between(share, 0.7, 0.9);
		}
		lab_close(lab);
	}
}

static void ecc_costs_a_ninth_of_the_bandwidth(void **state)
{
	struct lab *with = lab_open(GK110),
		   *without = lab_open(GK110, "ecc=no");

	assert_between(lab_copy(with, 1 << 21, 4, 0) /
			       lab_copy(without, 1 << 21, 4, 0),
		       0.88, 0.9);
	lab_close(with);
	lab_close(without);
}

/* Each warp stores one whole line. */
static double gb_per_s_of_lines_apart(struct lab *lab, uint32_t bytes)
{
	struct code *code = &lab->code;

	code_begin(code);
	code_thread_index(code, 0);
	EMIT(code, AND, 1, R(0), IMM(31));
	EMIT(code, SHR, 0, R(0), IMM(5));
	EMIT(code, IMAD_WIDE, 2, R(0), IMM(bytes), PARAM(0));
	EMIT(code, IMAD_WIDE, 2, R(1), IMM(4), R(2));
	EMIT(code, STG, 0, R(2), R(0), .modifiers = SIZE_32);
	return 2048 * 256 * 4e-9 /
	       lab_seconds(lab, lab_run(lab, 2048, 256).cycles);
}

static void a_stride_can_camp_on_one_of_gt200s_eight_partitions(void **state)
{
	struct lab *lab = lab_open(GT200);

	assert_between(gb_per_s_of_lines_apart(lab, 8 * 256) / (141.7 / 8), 0.8,
		       0.86);
	assert_between(gb_per_s_of_lines_apart(lab, 9 * 256) / (141.7 / 8), 3,
		       8);
	lab_close(lab);
}

static double misalignment_slowdown(int chip)
{
	struct lab *lab = lab_open(chip);
	double ratio =
		lab_copy(lab, 1 << 19, 4, 0) / lab_copy(lab, 1 << 19, 4, 1);

	print_message("# %s: %.2f times\n", lab_chips[chip], ratio);
	lab_close(lab);
	return ratio;
}

static void misalignment_costs_g80_far_more_than_gt200(void **state)
{
	assert_between(misalignment_slowdown(G80), 5, 12);
	assert_between(misalignment_slowdown(GT200), 1.2, 2.2);
}

/* Every fourth instruction is a load, which waits for the one before. */
static struct tycho_counters run_loads(int chip, uint32_t registers,
				       uint32_t latency)
{
	struct tycho_counters counters;
	char setting[32];
	struct lab *lab;
	uint32_t top;

	snprintf(setting, sizeof(setting), "memory_latency=%u", latency);
	lab = lab_open(chip, "sms=1", setting);
	*(uint64_t *)lab->data.cpu = lab->data.address;
	lab->code.launch.registers = registers;
	/* One lane loads, so that bandwidth plays no part. */
	EMIT(&lab->code, S2R, 1, .modifiers = TYCHO_SPECIAL_LANEID);
	EMIT(&lab->code, ISETP, 1, R(1), IMM(0), .modifiers = EQUAL);
	EMIT(&lab->code, MOV_64, 2, PARAM(0));
	top = lab_begin_loop(&lab->code);
	for (int i = 0; i < 200; i++) {
		EMIT(&lab->code, LDG, 2, R(2), .modifiers = SIZE_64,
		     .guard = IF(1));
		for (unsigned int d = 4; d < 7; d++)
			EMIT(&lab->code, FADD, d, R(d), R(d));
	}
	lab_end_loop(&lab->code, top, 1);
	/* As many blocks as there could be room for, twice over. */
	counters = lab_run(lab, 24, 128);
	lab_close(lab);
	return counters;
}

static void resident_warps_hide_sixteen_cycles_each(void **state)
{
	static const uint32_t rows[][4] = {
		{ G80, 32, 8, 128 },
		{ G80, 10, 24, 384 },
		{ GT200, 32, 16, 256 },
		{ GT200, 16, 32, 512 },
	};

	for (size_t i = 0; i < COUNT(rows); i++) {
		int chip = (int)rows[i][0];
		uint32_t registers = rows[i][1], hidden = rows[i][3];
		uint32_t low = 64, high = 1024;
		struct tycho_counters best = run_loads(chip, registers, low);

		assert_int_equal(4 * best.most_blocks_per_sm, rows[i][2]);
		/* Find where 2% of the throughput is lost. */
		while (high - low > 1) {
			uint32_t middle = (low + high) / 2;

			if (run_loads(chip, registers, middle).cycles >
			    best.cycles * 102 / 100)
				high = middle;
			else
				low = middle;
		}
		print_message("# %s, %u registers: falls from %u cycles\n",
			      lab_chips[chip], registers, high);
		assert_between(high, 0.9 * hidden, 1.1 * hidden);
	}
}

static void each_level_of_memory_has_its_latency(void **state)
{
	struct lab *lab = lab_open(GF100, "l1_latency=80", "l2_latency=200",
				   "memory_latency=500",
				   "tlb_miss_latency=300");

	assert_between(lab_chase(lab, 128, 64), 78, 82);
	assert_between(lab_chase(lab, 128, 2048), 198, 202);
	assert_between(lab_chase(lab, 128, 16384), 498, 502);
	lab_close(lab);
	lab = lab_open(GT200, "memory_latency=500", "tlb_miss_latency=300");
	assert_between(lab_chase(lab, 512 << 10, 32), 498, 502);
	assert_between(lab_chase(lab, 512 << 10, 124), 798, 802);
	lab_close(lab);
}

/* Bytes from memory, when each of some blocks samples the same 4 KiB. */
static uint64_t bytes_for_a_texture(const char *setting)
{
	struct lab *lab = lab_open(GT200, "sms=1", setting);
	struct code *code = &lab->code;
	uint64_t bytes;

	*(struct tycho_texture *)lab->data.cpu =
		(struct tycho_texture){ .address = lab->data.address + 4096,
					.width = 1024,
					.height = 1,
					.levels = 1,
					.format = TYCHO_PIXEL_R32F };
	code_thread_index(code, 0);
	EMIT(code, I2F, 0, R(0));
	/* Divides by 1,024. */
	EMIT(code, FMUL, 0, R(0), LONG(0x3a800000));
	EMIT(code, MOV, 1, IMM(0));
	EMIT(code, TEX_LEVEL, 4, R(0), PARAM(0), R(1));
	bytes = lab_run(lab, 40, 256).memory_bytes;
	lab_close(lab);
	return bytes;
}

static void the_texture_cache_reads_each_texel_once(void **state)
{
	assert_int_equal(bytes_for_a_texture("texture_cache_kib=8"), 4096);
	assert_int_equal(bytes_for_a_texture("texture_cache_kib=0"), 10 * 4096);
}

static uint64_t bytes_for_a_view(const char *setting)
{
	struct lab *lab = lab_open(GT200, "sms=1", setting);
	struct code *code = &lab->code;
	uint64_t bytes;

	*(struct tycho_view *)lab->data.cpu = (struct tycho_view){
		.address = lab->data.address + 4096,
		.width = 1024,
		.height = 1,
		.depth = 1,
		.layers = 1,
		.format = TYCHO_FORMAT(TYCHO_LAYOUT_32, TYCHO_CHANNEL_FLOAT),
		.levels = 1,
		.samples = 1,
	};
	code_thread_index(code, 0);
	EMIT(code, AND, 0, R(0), IMM(1023));
	EMIT(code, MOV, 3, IMM(0));
	EMIT(code, SAMPLE_FETCH, 4, R(0), PARAM(0), IMM(0));
	bytes = lab_run(lab, 40, 256).memory_bytes;
	lab_close(lab);
	return bytes;
}

static void views_go_through_the_texture_cache_too(void **state)
{
	assert_int_equal(bytes_for_a_view("texture_cache_kib=8"), 4096);
	assert_int_equal(bytes_for_a_view("texture_cache_kib=0"), 10 * 4096);
}

static void old_chips_multiply_and_divide_slowly(void **state)
{
	struct lab *lab = lab_open(G80);

	assert_between(lab_rate(lab, TYCHO_OP_IADD, 1), 7.6, 8);
	assert_between(lab_rate(lab, TYCHO_OP_IMUL, 1), 1.9, 2);
	assert_between(lab_rate(lab, TYCHO_OP_IDIV, 1), 0.25, 0.3);
	lab_close(lab);
}

int main(void)
{
	const struct CMUnitTest rates[] = {
		cmocka_unit_test(multiply_adds_reach_the_peak_except_on_kepler),
		cmocka_unit_test(
			later_chips_need_independent_instructions_for_it),
		cmocka_unit_test(gf100_has_eight_times_gt200s_double_precision),
		cmocka_unit_test(a_copy_reaches_most_of_the_bandwidth),
		cmocka_unit_test(ecc_costs_a_ninth_of_the_bandwidth),
		cmocka_unit_test(
			a_stride_can_camp_on_one_of_gt200s_eight_partitions),
		cmocka_unit_test(misalignment_costs_g80_far_more_than_gt200),
		cmocka_unit_test(resident_warps_hide_sixteen_cycles_each),
		cmocka_unit_test(each_level_of_memory_has_its_latency),
		cmocka_unit_test(the_texture_cache_reads_each_texel_once),
		cmocka_unit_test(views_go_through_the_texture_cache_too),
		cmocka_unit_test(old_chips_multiply_and_divide_slowly),
	};

	return cmocka_run_group_tests(rates, NULL, NULL) != 0;
}
