// SPDX-License-Identifier: MIT
/* The OpenCL platform's compiler: programs, options, binaries, NDRanges and printf(). */
#include <glob.h>
#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/checksum.h"
#include "lib/outfile.h"
#include "lib/words.h"
#include "opencl_platform.h"

#define STORE(value) "kernel void k(global int *out) { *out = " value "; }"

static struct platform p;

static int open_default_chip(void **state)
{
	platform_open(&p, NULL);
	return 0;
}

static int open_g80(void **state)
{
	platform_open(&p, "g80");
	return 0;
}

static int close_chip(void **state)
{
	platform_close(&p);
	return 0;
}

static void assert_log_has(const char *text)
{
	if (!strstr(p.log, text))
		fail_msg("no '%s' in: %s", text, p.log);
}

static int launch_k(void)
{
	platform_launch(&p, "k", NULL, 0);
	return *(int *)p.out.cpu;
}

static int result_of(const char *source, const char *options)
{
	platform_build(&p, source, options);
	return launch_k();
}

static void work_items_know_their_part_of_an_ndrange(void **state)
{
	/* For the last work-item of the launch, in dimensions 0 to 3. */
	static const uint64_t expected[4][7] = {
		{ (1ULL << 33) + 70001ULL * 4 + 3, 320000, 70001, 80000,
		  1ULL << 33, 3, 3 },
		{ 5 + 3, 6, 1, 3, 5, 1, 3 },
		{ 7 + 19, 22, 9, 11, 7, 1, 3 },
		{ 0, 1, 0, 1, 0, 0, 3 },
	};

	platform_build(
		&p,
		"kernel void k(global ulong *out) {"
		"  if (get_local_linear() == 15 && get_group_id(0) == 70001)"
		"    for (uint d = 0; d < 4; d++) {"
		"      *out++ = get_global_id(d);"
		"      *out++ = get_global_size(d);"
		"      *out++ = get_group_id(d);"
		"      *out++ = get_num_groups(d);"
		"      *out++ = get_global_offset(d);"
		"      *out++ = get_local_id(d);"
		"      *out++ = get_work_dim();"
		"    }"
		"}",
		"-D \"get_local_linear()=(get_local_id(0) + 4 * get_local_id(1) + 8 * get_local_id(2))\"");
	p.environment = (struct clc_environment){
		.global_offset = { 1ULL << 33, 5, 7 },
		.first_group = { 70000, 1, 9 },
		.groups = { 80000, 3, 11 },
		.work_dim = 3,
	};
	p.grid[0] = 2;
	memcpy(p.block, (uint32_t[]){ 4, 2, 2 }, sizeof(p.block));
	launch_k();
	assert_memory_equal(p.out.cpu, expected, sizeof(expected));
}

/* A function this long, with two callers, is not inlined. */
static void subroutines_know_the_ndrange_too(void **state)
{
	platform_build(
		&p,
		"#define TIMES_4(x) x x x x\n"
		"__attribute__((noinline)) void add(volatile global int *out) {"
		"  TIMES_4(TIMES_4(TIMES_4(TIMES_4(TIMES_4(*out += get_global_id(0);)))))"
		"}"
		"kernel void k(global int *out) { add(out); add(out); }",
		NULL);
	p.environment.global_offset[0] = 3;
	assert_int_equal(launch_k(), 2 * 1024 * 3);
}

static void a_work_group_copies_together(void **state)
{
	int *data = p.out.cpu;

	platform_build(
		&p,
		"kernel void k(global int *data) {"
		"  local int tile[100];"
		"  event_t done = async_work_group_strided_copy(tile, data, 100, 3, 0);"
		"  wait_group_events(1, &done);"
		"  done = async_work_group_copy(data + 300, tile, 100, 0);"
		"  wait_group_events(1, &done);"
		"}",
		NULL);
	for (int n = 0; n < 300; n++)
		data[n] = n + 1;
	p.block[0] = p.block[1] = p.block[2] = 4;
	p.environment.global_offset[0] = 9;
	launch_k();
	for (int n = 0; n <= 100; n++)
		assert_int_equal(data[300 + n], n < 100 ? 3 * n + 1 : 0);
}

static void kernels_and_arguments_are_described(void **state)
{
	const struct clc_arg expected[] = {
		{ CLC_ARG_BUFFER, 8, 0, CL_KERNEL_ARG_ADDRESS_GLOBAL,
		  CL_KERNEL_ARG_ACCESS_NONE,
		  CL_KERNEL_ARG_TYPE_VOLATILE | CL_KERNEL_ARG_TYPE_RESTRICT,
		  "uint4*", "out" },
		{ CLC_ARG_BUFFER, 8, 0, CL_KERNEL_ARG_ADDRESS_CONSTANT,
		  CL_KERNEL_ARG_ACCESS_NONE, CL_KERNEL_ARG_TYPE_CONST, "char*",
		  "table" },
		{ CLC_ARG_LOCAL, 8, 0, CL_KERNEL_ARG_ADDRESS_LOCAL,
		  CL_KERNEL_ARG_ACCESS_NONE, 0, "float*", "tile" },
		{ CLC_ARG_VALUE, 32, 0, CL_KERNEL_ARG_ADDRESS_PRIVATE,
		  CL_KERNEL_ARG_ACCESS_NONE, 0, "struct pair", "größe" },
		{ CLC_ARG_VALUE, 8, 0, CL_KERNEL_ARG_ADDRESS_PRIVATE,
		  CL_KERNEL_ARG_ACCESS_NONE, 0, "short3", "three" },
		{ CLC_ARG_IMAGE, 8, CL_MEM_OBJECT_IMAGE2D_ARRAY,
		  CL_KERNEL_ARG_ADDRESS_GLOBAL, CL_KERNEL_ARG_ACCESS_WRITE_ONLY,
		  0, "image2d_array_t", "image" },
		{ CLC_ARG_SAMPLER, 8, 0, CL_KERNEL_ARG_ADDRESS_PRIVATE,
		  CL_KERNEL_ARG_ACCESS_NONE, 0, "sampler_t", "sampler" },
	};
	const struct clc_kernel *kernel;

	platform_build(
		&p,
		"struct pair { char c; float3 v; }; kernel void none(void) {}"
		"kernel __attribute__((reqd_work_group_size(8, 2, 1), vec_type_hint(ushort4)))"
		"void all(global volatile uint4 *restrict out, constant char *table,"
		"local float *tile, struct pair größe, short3 three,"
		"write_only image2d_array_t image, sampler_t sampler) {}",
		NULL);
	assert_int_equal(p.program->kernel_count, 2);
	assert_string_equal(p.program->kernels[0].attributes, "");
	assert_int_equal(p.program->kernels[0].arg_count, 0);
	kernel = &p.program->kernels[1];
	assert_string_equal(kernel->name, "all");
	assert_string_equal(
		kernel->attributes,
		"vec_type_hint(ushort4) reqd_work_group_size(8,2,1)");
	assert_int_equal(kernel->required_size[1], 2);
	assert_false(kernel->prints);
	assert_int_equal(kernel->arg_count, COUNT(expected));
	for (size_t n = 0; n < COUNT(expected); n++) {
		const struct clc_arg *arg = &kernel->args[n];

		assert_string_equal(arg->name, expected[n].name);
		assert_string_equal(arg->type_name, expected[n].type_name);
		assert_int_equal(arg->kind, expected[n].kind);
		assert_int_equal(arg->bytes, expected[n].bytes);
		assert_int_equal(arg->image_type, expected[n].image_type);
		assert_int_equal(arg->address, expected[n].address);
		assert_int_equal(arg->access, expected[n].access);
		assert_int_equal(arg->qualifiers, expected[n].qualifiers);
	}
}

static void options_take_effect(void **state)
{
	assert_int_equal(
		result_of(
			STORE("A + B + sizeof(1.0) + __FAST_RELAXED_MATH__ + __OPENCL_C_VERSION__"),
			" -DA=1000\t-D B=\"2000 * 10\" -cl-single-precision-constant -cl-fast-relaxed-math -cl-std=CL1.1 "),
		21000 + 4 + 1 + 110);
	assert_int_equal(
		result_of(
			"inline int f(int x) { return abs(x - 9) + get_global_id(0); }" STORE(
				"f(2)"),
			"-cl-opt-disable"),
		7);
	p.job.source = STORE("1 / 0");
	p.job.options = "-Werror";
	assert_int_equal(platform_try(&p, clc_build), CL_BUILD_PROGRAM_FAILURE);
}

static void subnormals_are_flushed_on_request(void **state)
{
	const char *source = STORE("as_int(as_float(*out) + 0x1p-143f)");

	assert_int_equal(result_of(source, "-cl-denorms-are-zero"), 0);
	assert_int_equal(result_of(source, NULL), 64);
}

static void version_3_has_c11_atomics(void **state)
{
	static const int64_t expected[] = { 63 * 64 / 2, 1LL << 40, 64, -63,
					    64 };

	platform_build(
		&p,
		"kernel void k(global atomic_long *out) {"
		"  local atomic_float count;"
		"  long id = get_global_linear_id();"
		"  float seen = 0;"
		"  if (!get_local_linear_id()) atomic_init(&count, 0);"
		"  work_group_barrier(CLK_LOCAL_MEM_FENCE);"
		"  while (!atomic_compare_exchange_weak_explicit(&count, &seen, seen + 1, R, R, GROUP)) {}"
		"  atomic_fetch_add_explicit(&out[0], id, R, GROUP);"
		"  atomic_fetch_or_explicit(&out[1], 1L << 40, R, GROUP);"
		"  atomic_fetch_min_explicit(&out[3], -id, R, GROUP);"
		"  atomic_exchange_explicit(&out[4], get_enqueued_local_size(0) * 8, R, GROUP);"
		"  atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_acq_rel, GROUP);"
		"  work_group_barrier(CLK_LOCAL_MEM_FENCE, GROUP);"
		"  atomic_store_explicit(&out[2], atomic_load_explicit(&count, R, GROUP), R, GROUP);"
		"}",
		"-cl-std=CL3.0 -DR=memory_order_relaxed -DGROUP=memory_scope_work_group");
	p.block[0] = p.block[1] = 8;
	p.environment.global_offset[1] = 5;
	launch_k();
	assert_memory_equal(p.out.cpu, expected, sizeof(expected));
}

static void bad_options_are_named(void **state)
{
	static const char *const bad[] = { "-ofile", "-D", "-cl-std=CL2.0",
					   "-DA=\"1", "-create-library" };

	p.job.source = "";
	for (size_t n = 0; n < COUNT(bad); n++) {
		p.job.options = bad[n];
		assert_int_equal(platform_try(&p, clc_build),
				 CL_INVALID_BUILD_OPTIONS);
		assert_log_has(text_of("invalid option '%.2s", bad[n]));
	}
	assert_int_equal(platform_try(&p, clc_compile),
			 CL_INVALID_COMPILER_OPTIONS);
	p.job.options = "-enable-link-options";
	assert_int_equal(platform_try(&p, clc_link), CL_INVALID_LINKER_OPTIONS);
}

static void the_log_names_the_line(void **state)
{
	p.job.source = "\n\n" STORE("nothing");
	assert_int_equal(platform_try(&p, clc_build), CL_BUILD_PROGRAM_FAILURE);
	assert_null(p.program);
	assert_log_has("<source>:3:");
	p.job.source = "int absent(void);\n" STORE("absent()");
	assert_int_equal(platform_try(&p, clc_build), CL_BUILD_PROGRAM_FAILURE);
	assert_log_has("<source>:2:");
	assert_log_has("absent");
}

static void the_log_names_the_line_of_what_is_too_large(void **state)
{
	static const char *const kernels[] = {
		"(global int *x) { local int a[1 << 20]; a[*x] = 1; *x = a[x[1]]; }",
		"(global int *x) { int a[1 << 20]; a[*x] = 1; *x = a[x[1]]; }",
		"(struct large x) {}",
	};

	for (size_t n = 0; n < COUNT(kernels); n++) {
		p.job.source = text_of(
			"struct large { int a[2000]; };\n\nkernel void k%s",
			kernels[n]);
		assert_int_equal(platform_try(&p, clc_build),
				 CL_BUILD_PROGRAM_FAILURE);
		assert_string_equal(text_of("%.11s", p.log), "<source>:3:");
	}
}

static struct clc_program *take_result(typeof(clc_build) *step)
{
	struct clc_program *program;

	if (platform_try(&p, step))
		fail_msg("%s", p.log);
	program = p.program;
	p.program = NULL;
	return program;
}

static void objects_and_libraries_link(void **state)
{
	const struct builder_file header = {
		"dir/f.h",
		"int f(int); extern constant int ten; kernel void inner(global int *);"
	};
	struct clc_program *user, *object, *library;

	p.job.headers = &header;
	p.job.header_count = 1;
	p.job.source =
		"#include \"dir/f.h\"\nstatic constant int own[] = { 1, 2 };"
		"kernel void k(global int *out) { inner(out); *out += f(ten) + own[*out & 1]; }";
	user = take_result(clc_compile);
	p.job.source =
		"constant int ten = 10; static constant int own[] = { 3, 4 };"
		"int f(int x) { return x * own[x & 1] + get_work_dim(); }"
		"kernel void inner(global int *out) { *out = 101; }";
	object = take_result(clc_compile);
	assert_int_equal(object->type, CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT);

	p.job.source = NULL;
	p.job.inputs = (const struct clc_program *[]){ object };
	p.job.input_count = 1;
	p.job.options = "-create-library";
	library = take_result(clc_link);
	assert_int_equal(library->type, CL_PROGRAM_BINARY_TYPE_LIBRARY);

	p.job.options = NULL;
	p.job.inputs = (const struct clc_program *[]){ user, library, object };
	assert_int_equal(platform_try(&p, clc_link), CL_LINK_PROGRAM_FAILURE);
	assert_log_has("not defined");
	p.job.input_count = 3;
	assert_int_equal(platform_try(&p, clc_link), CL_LINK_PROGRAM_FAILURE);
	assert_log_has("already defined");
	p.job.input_count = 2;
	p.program = take_result(clc_link);
	assert_int_equal(p.program->kernel_count, 2);
	assert_int_equal(launch_k(), 101 + 31 + 2);
	clc_free(user);
	clc_free(object);
	clc_free(library);
}

static cl_int load(const struct tycho_limits *chip, const char *data,
		   size_t bytes)
{
	struct clc_program *program;
	cl_int status = clc_load(chip, data, bytes, &program);

	clc_free(program);
	return status;
}

static void binaries_are_checked(void **state)
{
	struct tycho_limits other = *p.job.chip;
	struct text *binary;
	int refused = 0;

	platform_build(&p, STORE("5"), NULL);
	binary = &p.program->binary;
	assert_int_equal(load(&other, binary->data, binary->bytes), CL_SUCCESS);
	for (size_t n = 0; n < binary->bytes; n++) {
		uint64_t *sum = (uint64_t *)binary->data + 1, right = *sum;

		assert_int_equal(load(&other, binary->data, n),
				 CL_INVALID_BINARY);
		binary->data[n] ^= 0x10;
		assert_int_equal(load(&other, binary->data, binary->bytes),
				 CL_INVALID_BINARY);
		/* With a checksum to match, the other checks have their turn. */
		*sum = checksum(binary->data + 16, binary->bytes - 16);
		refused += !!load(&other, binary->data, binary->bytes);
		binary->data[n] ^= 0x10;
		*sum = right;
	}
	assert_true(refused > 100);
	other.capability++;
	assert_int_equal(load(&other, binary->data, binary->bytes),
			 CL_INVALID_BINARY);
}

static void assert_prints(size_t buffer_bytes, const char *expected)
{
	struct rig_buffer buffer = rig_alloc(p.rig, buffer_bytes);
	struct text printed;
	FILE *out = open_memstream(&printed.data, &printed.bytes);

	assert_true(p.program->kernels[0].prints);
	p.environment.print_buffer = buffer.address;
	clc_print_reset(buffer.cpu, buffer_bytes);
	launch_k();
	clc_print_flush(buffer.cpu, buffer_bytes, out);
	clc_print_flush(buffer.cpu, buffer_bytes, out);
	assert_int_equal(fclose(out), 0);
	assert_string_equal(printed.data, expected);
	free(printed.data);
}

/* The first two calls are the examples in the specification. */
static void printf_formats_vectors(void **state)
{
	const int *results = p.out.cpu;

	platform_build(
		&p,
		"kernel void k(global int *out) {"
		"  out[0] = printf(\"f4 = %2.2v4hlf\\n\", (float4)(1, 2, 3, 4));"
		"  printf(\"uc = %#v4hhx\\n\", (uchar4)(0xFA, 0xFB, 0xFC, 0xFD));"
		"  printf(\"%c %v3hd %-4s| %v2ld %.1f %hhd 100%% %v16hlu %v3hlg\\n\","
		"         'x', (short3)(-1, 2, -3), \"ab\", (long2)(-1, 1L << 40),"
		"         2.5f, (char)-2, (uint16)(7), (float3)(0.5f));"
		"  printf(\"%zu %llx\\n\", get_global_size(0) << 32, 1UL << 63);"
		"  out[1] = printf(\"%v5d\", 1);"
		"}",
		"-w");
	assert_prints(
		4096,
		"f4 = 1.00,2.00,3.00,4.00\nuc = 0xfa,0xfb,0xfc,0xfd\n"
		"x -1,2,-3 ab  | -1,1099511627776 2.5 -2 100% 7,7,7,7,7,7,7,7,7,7,7,7,7,7,7,7 0.5,0.5,0.5\n"
		"4294967296 8000000000000000\n");
	assert_int_equal(results[0], 0);
	assert_int_equal(results[1], -1);
}

static void printf_fails_when_its_buffer_is_full(void **state)
{
	platform_build(
		&p,
		"kernel void k(global int *out) { atomic_add(out, printf(\"%d\", 7)); }",
		NULL);
	p.block[0] = 64;
	/* A header, and five records of three words. */
	assert_prints(8 + 5 * 24, "77777");
	assert_int_equal(*(int *)p.out.cpu, -59);
}

static void a_chip_without_doubles_has_no_fp64(void **state)
{
	assert_null(strstr(clc_extensions(p.job.chip), "fp64"));
	assert_int_equal(
		result_of(
			"#ifdef cl_khr_fp64\n#error\n#endif\n" STORE(
				"round(pow(2 + *out * 0.5, 5) + tgamma(4.f + *out))"),
			NULL),
		38);
	p.job.source = "kernel void k(global double *out) {}";
	assert_int_equal(platform_try(&p, clc_build), CL_BUILD_PROGRAM_FAILURE);
	assert_log_has("cl_khr_fp64");
}

static void tgamma_of_singles_is_within_16_ulp(void **state)
{
	const int count = 64 * 256;
	float *values = p.out.cpu;

	platform_build(
		&p,
		"kernel void k(global float2 *out) {"
		"  out[get_global_id(0)].y = tgamma(out[get_global_id(0)]).x;"
		"}",
		NULL);
	for (size_t n = 0; n < count; n++)
		values[2 * n] =
			(float)(-45 + 80.03 * ((double)n + 0.3) / count);
	p.grid[0] = 64;
	p.block[0] = 256;
	launch_k();
	for (size_t n = 0; n < count; n++) {
		double exact = tgamma((double)values[2 * n]);
		float size = fabsf((float)exact);

		if (!(fabs(values[2 * n + 1] - exact) <=
		      16.0 * (nextafterf(size, INFINITY) - size)))
			fail_msg("tgamma(%a) is %a, not %a", values[2 * n],
				 values[2 * n + 1], exact);
	}
}

static void write_text(const char *path, const char *text)
{
	assert_int_equal(outfile_write(path, text, strlen(text)), 0);
}

/* The shell's command comes before each run of clang that does more than preprocess. */
static void before_compiling(const char *command)
{
	write_text(
		"clang",
		text_of("#!/bin/sh\ncase \" $* \" in *' -E '*) ;; *) %s ;; esac\n"
			"exec clang-22 \"$@\"\n",
			command));
	assert_int_equal(chmod("clang", 0700), 0);
	setenv("TYCHO_CLANG", "./clang", true);
}

static void a_second_build_comes_from_the_cache(void **state)
{
	const char *source = "#warning once\n" STORE("77");

	before_compiling("true");
	assert_int_equal(result_of(source, NULL), 77);
	before_compiling("exit 1");
	platform_try(&p, clc_build);
	unsetenv("TYCHO_CLANG");
	assert_non_null(p.program);
	assert_log_has("once");
}

static void the_cache_notices_any_file_that_clang_reads(void **state)
{
	const char *source = "#im\\\nport \"import.h\"\n" STORE("VALUE");

	write_text("import.h", "#define VALUE 1");
	before_compiling("echo '#define VALUE 2' >import.h");
	assert_int_equal(result_of(source, NULL), 2);
	write_text("import.h", "#define VALUE 1");
	before_compiling("true");
	assert_int_equal(result_of(source, NULL), 1);
	unsetenv("TYCHO_CLANG");

	write_text("tycho_opencl.h", "#define abs(x) 99");
	assert_int_equal(result_of(STORE("abs(-5)"), NULL), 99);
	unlink("tycho_opencl.h");
	assert_int_equal(result_of(STORE("abs(-5)"), NULL), 5);
}

static void the_cache_notices_headers_and_damage(void **state)
{
	const char *source = "#include <value.h>\n" STORE("VALUE");
	glob_t entries;

	mkdir("my headers", 0700);
	for (int value = 1; value <= 2; value++) {
		write_text("my headers/value.h",
			   text_of("#define VALUE %d\n", value));
		assert_int_equal(result_of(source, "-I \"my headers\""), value);
	}
	assert_int_equal(glob("cache/programs/*", 0, NULL, &entries), 0);
	for (size_t n = 0; n < entries.gl_pathc; n++) {
		struct stat status;

		assert_int_equal(stat(entries.gl_pathv[n], &status), 0);
		assert_int_equal(
			truncate(entries.gl_pathv[n], status.st_size - 9), 0);
	}
	globfree(&entries);
	assert_int_equal(result_of(source, "-Imy\\ headers"), 2);
}

#define ON(chip, test) \
	cmocka_unit_test_setup_teardown(test, open_##chip, close_chip)

int main(void)
{
	const struct CMUnitTest tests[] = {
		ON(default_chip, work_items_know_their_part_of_an_ndrange),
		ON(default_chip, subroutines_know_the_ndrange_too),
		ON(default_chip, a_work_group_copies_together),
		ON(default_chip, kernels_and_arguments_are_described),
		ON(default_chip, options_take_effect),
		ON(default_chip, subnormals_are_flushed_on_request),
		ON(default_chip, version_3_has_c11_atomics),
		ON(default_chip, bad_options_are_named),
		ON(default_chip, the_log_names_the_line),
		ON(default_chip, the_log_names_the_line_of_what_is_too_large),
		ON(default_chip, objects_and_libraries_link),
		ON(default_chip, binaries_are_checked),
		ON(default_chip, printf_formats_vectors),
		{ "printf_formats_singles_without_doubles",
		  printf_formats_vectors, open_g80, close_chip },
		ON(default_chip, printf_fails_when_its_buffer_is_full),
		ON(g80, a_chip_without_doubles_has_no_fp64),
		ON(g80, tgamma_of_singles_is_within_16_ulp),
		ON(default_chip, a_second_build_comes_from_the_cache),
		ON(default_chip, the_cache_notices_any_file_that_clang_reads),
		ON(default_chip, the_cache_notices_headers_and_damage),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
