// SPDX-License-Identifier: MIT
/* OpenCL's image functions, against the formulas of section 8 of its specification. */
#include <math.h>

#include "lib/words.h"
#include "opencl_platform.h"

#define POINTS 256
#define ROW_GAP 16

/* n is the number of components in a coordinate, and axes how many are filtered. */
static const struct kind {
	const char *name, *coordinate, *n;
	cl_mem_object_type type;
	int axes, size[3];
	bool is_array;
} kinds[] = {
	/* clang-format off */
	{ "2d", "xy", "2", CL_MEM_OBJECT_IMAGE2D, 2, { 5, 3, 1 } },
	{ "3d", "xyzw", "4", CL_MEM_OBJECT_IMAGE3D, 3, { 5, 3, 4 } },
	{ "1d", "x", "", CL_MEM_OBJECT_IMAGE1D, 1, { 5, 1, 1 } },
	{ "1d_array", "xz", "2", CL_MEM_OBJECT_IMAGE1D_ARRAY, 1, { 5, 1, 4 }, true },
	{ "2d_array", "xyzw", "4", CL_MEM_OBJECT_IMAGE2D_ARRAY, 2, { 5, 3, 4 }, true },
	{ "1d_buffer", "x", "", CL_MEM_OBJECT_IMAGE1D_BUFFER, 1, { 5, 1, 1 } },
	/* clang-format on */
};

static const char source[] =
	"#define JOIN(a, b) a##b\n"
	"#define VECTOR(T, n) JOIN(T, n)\n"
	"#define ID get_global_id(0)\n"
	"#define INTEGERS VECTOR(convert_int, N)(at[ID].AT)\n"
	"#define COPY(suffix, T) \\\n"
	"kernel void copy##suffix(global T *out, read_only IMAGE in, global float4 *at, write_only IMAGE to) \\\n"
	"{ write_image##suffix(to, INTEGERS, out[ID]); out[ID] = read_image##suffix(in, INTEGERS); }\n"
	"COPY(f, float4) COPY(i, int4) COPY(ui, uint4)\n"
	"#ifdef SAMPLES\n"
	"kernel void sample(global float4 *out, read_only IMAGE in, global float4 *at, sampler_t s)\n"
	"{ out[ID] = read_imagef(in, s, at[ID].AT); }\n"
	"constant sampler_t edge = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;\n"
	"kernel void at_integers(global float4 *out, read_only IMAGE in, global float4 *at, int unused)\n"
	"{ out[ID] = read_imagef(in, edge, INTEGERS); }\n"
	"#endif\n"
	"kernel void query(global int4 *out, read_only image3d_t a, write_only image2d_array_t b)\n"
	"{ out[0] = get_image_dim(a); out[1] = (int4)(get_image_dim(b), get_image_array_size(b),\n"
	"  get_image_channel_order(a) == CLK_RG && get_image_channel_data_type(a) == CLK_FLOAT); }\n";

struct image {
	struct rig_buffer description, texels;
	const struct kind *kind;
	size_t texel_bytes, pitch;
};

static struct platform p;
static struct rig_buffer points;

static int open_chip(void **state)
{
	platform_open(&p, NULL);
	points = rig_alloc(p.rig, sizeof(float[POINTS][4]));
	return 0;
}

static int close_chip(void **state)
{
	platform_close(&p);
	return 0;
}

static void build_for(const struct kind *kind)
{
	platform_build(&p, source,
		       text_of("-DIMAGE=image%s_t -DAT=%s -DN=%s %s",
			       kind->name, kind->coordinate, kind->n,
			       kind->type == CL_MEM_OBJECT_IMAGE1D_BUFFER ?
				       "" :
				       "-DSAMPLES"));
}

static struct image make_image(const struct kind *kind, cl_image_format format,
			       size_t texel_bytes)
{
	const struct image image = {
		rig_alloc(p.rig, sizeof(struct clc_image)),
		rig_alloc(p.rig, 4096),
		kind,
		texel_bytes,
		kind->size[0] * texel_bytes + ROW_GAP,
	};
	const cl_image_desc shape = { kind->type,    kind->size[0],
				      kind->size[1], kind->size[2],
				      kind->size[2], image.pitch };

	assert_true(clc_image_describe(&format, &shape, image.texels.address,
				       image.description.cpu));
	return image;
}

static void *texel_at(const struct image *image, const int at[3])
{
	return (char *)image->texels.cpu +
	       (at[2] * image->kind->size[1] + at[1]) * image->pitch +
	       at[0] * image->texel_bytes;
}

static void launch(const char *kernel, uint32_t threads, const struct image *in,
		   struct gpu_arg last)
{
	const struct gpu_arg args[] = { GPU_ARG(in->description.address),
					GPU_ARG(points.address), last };

	p.block[0] = threads;
	platform_launch(&p, kernel, args, COUNT(args));
}

struct sampler {
	bool is_normalized;
	cl_addressing_mode mode;
	cl_filter_mode filter;
};

/* The two texels along an axis, and the weight of the second. -1 is the border. */
static double locate(const struct sampler *s, double u, int size, int at[2])
{
	bool is_linear = s->filter == CL_FILTER_LINEAR;

	if (s->mode == CL_ADDRESS_REPEAT)
		u -= floor(u);
	if (s->mode == CL_ADDRESS_MIRRORED_REPEAT)
		u = fabs(u - 2 * rint(u / 2));
	u = u * (s->is_normalized ? size : 1) - (is_linear ? 0.5 : 0);
	for (int n = 0; n < 2; n++) {
		int i = (int)floor(u) + n;

		if (s->mode == CL_ADDRESS_REPEAT)
			at[n] = (i + size) % size;
		else if (s->mode == CL_ADDRESS_CLAMP)
			at[n] = i < 0 || i >= size ? -1 : i;
		else
			at[n] = i < 0 ? 0 : i >= size ? size - 1 : i;
	}
	return is_linear ? u - floor(u) : 0;
}

static double sample(const struct image *image, const struct sampler *s,
		     const float *point)
{
	const struct kind *kind = image->kind;
	double weights[3] = { 0 }, sum = 0;
	int texels[3][2] = { 0 };

	for (int axis = 0; axis < kind->axes; axis++)
		weights[axis] =
			locate(s, point[axis], kind->size[axis], texels[axis]);
	if (kind->is_array)
		texels[2][0] =
			(int)fmin(fmax(rintf(point[2]), 0), kind->size[2] - 1);
	for (int corner = 0; corner < 8; corner++) {
		double weight = 1;
		int at[3];

		for (int axis = 0; axis < 3; axis++) {
			int side = corner >> axis & 1;

			at[axis] = texels[axis][side];
			weight *= side ? weights[axis] : 1 - weights[axis];
		}
		if (at[0] >= 0 && at[1] >= 0 && at[2] >= 0)
			sum += weight * *(float *)texel_at(image, at);
	}
	return sum;
}

/* In 64ths, the coordinates and the hardware's weights are exact. */
static void scatter_points(const struct kind *kind, bool is_normalized,
			   int steps)
{
	float *at = points.cpu;

	for (int n = 0; n < 4 * POINTS; n++) {
		int range = is_normalized && n % 4 < kind->axes ? 3 : 9;

		at[n] = (float)(random() % ((long)range * steps)) /
				(float)steps -
			(float)range / 3;
	}
}

static void assert_sampled(const struct image *image, const struct sampler *s)
{
	const float (*out)[4] = p.out.cpu, (*at)[4] = points.cpu;

	for (int n = 0; n < POINTS; n++) {
		double expected = sample(image, s, at[n]);

		if (!(fabs(out[n][0] - expected) <= 1e-5) || out[n][1] ||
		    out[n][2] || out[n][3] != 1)
			fail_msg(
				"%s, sampler %d %#x %#x, at %g %g %g: %g, not %g",
				image->kind->name, s->is_normalized, s->mode,
				s->filter, at[n][0], at[n][1], at[n][2],
				out[n][0], expected);
	}
}

static void check_samplers(const struct image *image)
{
	static const cl_addressing_mode modes[] = {
		CL_ADDRESS_CLAMP_TO_EDGE, CL_ADDRESS_CLAMP, CL_ADDRESS_REPEAT,
		CL_ADDRESS_MIRRORED_REPEAT
	};
	const struct sampler edge = { false, CL_ADDRESS_CLAMP_TO_EDGE,
				      CL_FILTER_NEAREST };
	int unused = 0;

	for (int n = 0; n < 4 * 2 * 2; n++) {
		const struct sampler s = { n % 2 || n / 4 >= 2, modes[n / 4],
					   n / 2 % 2 ? CL_FILTER_LINEAR :
						       CL_FILTER_NEAREST };
		uint64_t bits = clc_sampler(s.is_normalized, s.mode, s.filter);

		scatter_points(image->kind, s.is_normalized, 64);
		launch("sample", POINTS, image, (struct gpu_arg)GPU_ARG(bits));
		assert_sampled(image, &s);
	}
	scatter_points(image->kind, false, 1);
	launch("at_integers", POINTS, image, (struct gpu_arg)GPU_ARG(unused));
	assert_sampled(image, &edge);
}

static void every_kind_of_image_is_read_written_and_sampled(void **state)
{
	const cl_image_format format = { CL_R, CL_FLOAT };
	float (*out)[4] = p.out.cpu, (*point)[4] = points.cpu;

	for (const struct kind *k = kinds; k < kinds + COUNT(kinds); k++) {
		struct image in = make_image(k, format, sizeof(float));
		struct image to = make_image(k, format, sizeof(float));
		int count = k->size[0] * k->size[1] * k->size[2], at[POINTS][3];

		build_for(k);
		for (int n = 0; n < count; n++) {
			for (int axis = 0, rest = n; axis < 3; axis++) {
				at[n][axis] = rest % k->size[axis];
				point[n][axis] = (float)at[n][axis];
				rest /= k->size[axis];
			}
			*(float *)texel_at(&in, at[n]) = (float)drand48();
			out[n][0] = (float)n + 1;
		}
		launch("copyf", count, &in,
		       (struct gpu_arg)GPU_ARG(to.description.address));
		for (int n = 0; n < count; n++) {
			assert_true(out[n][0] ==
				    *(float *)texel_at(&in, at[n]));
			assert_true(*(float *)texel_at(&to, at[n]) == n + 1);
		}
		if (k->type != CL_MEM_OBJECT_IMAGE1D_BUFFER)
			check_samplers(&in);
	}
}

/* What is written, the channel that it becomes, and what that reads as. */
static const struct channel_type {
	cl_channel_type type;
	size_t bytes;
	const char *kernel;
	double written[4];
	uint32_t stored[4];
	double read[4];
} channel_types[] = {
	/* clang-format off */
	{ CL_UNORM_INT8, 1, "copyf", { 0.5, 2, -1, 0.2 }, { 128, 255, 0, 51 }, { 128 / 255., 1, 0, 0.2 } },
	{ CL_UNORM_INT16, 2, "copyf", { 0.5, 2, NAN, 0.2 }, { 32768, 65535, 0, 13107 }, { 32768 / 65535., 1, 0, 0.2 } },
	{ CL_SNORM_INT8, 1, "copyf", { 0.5, 2, -3, -0.25 }, { 64, 127, -127, -32 }, { 64 / 127., 1, -1, -32 / 127. } },
	{ CL_SNORM_INT16, 2, "copyf", { 0.5, 2, -3, NAN }, { 16384, 32767, -32767, 0 }, { 16384 / 32767., 1, -1, 0 } },
	{ CL_HALF_FLOAT, 2, "copyf", { 0.5, -2, 2049, 3 }, { 0x3800, 0xc000, 0x6800, 0x4200 }, { 0.5, -2, 2048, 3 } },
	{ CL_FLOAT, 4, "copyf", { 0.5, -2, 0, 3 }, { 0x3f000000, 0xc0000000, 0, 0x40400000 }, { 0.5, -2, 0, 3 } },
	{ CL_SIGNED_INT8, 1, "copyi", { -5, 300, -300, 7 }, { -5, 127, -128, 7 }, { -5, 127, -128, 7 } },
	{ CL_SIGNED_INT16, 2, "copyi", { -5, 1e6, -1e6, 7 }, { -5, 32767, -32768, 7 }, { -5, 32767, -32768, 7 } },
	{ CL_SIGNED_INT32, 4, "copyi", { -5, 1e6, -1e6, 7 }, { -5, 1000000, -1000000, 7 }, { -5, 1e6, -1e6, 7 } },
	{ CL_UNSIGNED_INT8, 1, "copyui", { 5, 300, 200, 7 }, { 5, 255, 200, 7 }, { 5, 255, 200, 7 } },
	{ CL_UNSIGNED_INT16, 2, "copyui", { 5, 1e6, 40000, 7 }, { 5, 65535, 40000, 7 }, { 5, 65535, 40000, 7 } },
	{ CL_UNSIGNED_INT32, 4, "copyui", { 5, 1e6, 2e9, 7 }, { 5, 1000000, 2000000000, 7 }, { 5, 1e6, 2e9, 7 } },
	/* clang-format on */
};

/* The components that are in memory, and those that a read gives. */
static const struct channel_order {
	cl_channel_order order;
	const char *stored, *read;
} channel_orders[] = {
	{ CL_R, "r", "r001" },	       { CL_A, "a", "000a" },
	{ CL_RG, "rg", "rg01" },       { CL_RA, "ra", "r00a" },
	{ CL_RGBA, "rgba", "rgba" },   { CL_BGRA, "bgra", "rgba" },
	{ CL_ARGB, "argb", "rgba" },   { CL_INTENSITY, "r", "rrrr" },
	{ CL_LUMINANCE, "r", "rrr1" },
};

static size_t component(char letter)
{
	return strcspn("rgba", (char[]){ letter, 0 });
}

static void check_format(const struct channel_order *order,
			 const struct channel_type *type)
{
	const cl_image_format format = { order->order, type->type };
	size_t channels = strlen(order->stored);
	struct image in = make_image(kinds, format, channels * type->bytes);
	struct image to = make_image(kinds, format, channels * type->bytes);
	bool is_real = !strcmp(type->kernel, "copyf");
	float *reals = p.out.cpu;
	int *integers = p.out.cpu;

	for (size_t n = 0; n < channels; n++)
		memcpy((char *)in.texels.cpu + n * type->bytes,
		       &type->stored[component(order->stored[n])], type->bytes);
	for (size_t n = 0; n < 4; n++) {
		if (is_real)
			reals[n] = (float)type->written[n];
		else
			integers[n] = (int)type->written[n];
	}
	launch(type->kernel, 1, &in,
	       (struct gpu_arg)GPU_ARG(to.description.address));
	assert_memory_equal(to.texels.cpu, in.texels.cpu, in.pitch);
	for (size_t n = 0; n < 4; n++) {
		char letter = order->read[n];
		double got = is_real ? (double)reals[n] : integers[n];
		double expected = letter <= '1' ? letter - '0' :
						  type->read[component(letter)];

		if (!(fabs(got - expected) <= 1e-7))
			fail_msg("%#x of %#x: component %zu is %g, not %g",
				 order->order, type->type, n, got, expected);
	}
}

static void every_format_is_read_and_written(void **state)
{
	cl_image_format format;
	size_t listed = 0, checked = 0;

	build_for(kinds);
	memset(points.cpu, 0, sizeof(float[4]));
	for (; clc_image_format_at(listed, &format); listed++)
		for (size_t o = 0; o < COUNT(channel_orders); o++)
			for (size_t t = 0; t < COUNT(channel_types); t++)
				if (channel_orders[o].order ==
					    format.image_channel_order &&
				    channel_types[t].type ==
					    format.image_channel_data_type) {
					check_format(&channel_orders[o],
						     &channel_types[t]);
					checked++;
				}
	assert_int_equal(listed, 80);
	assert_int_equal(checked, listed);
}

static void kernels_can_ask_about_an_image(void **state)
{
	const cl_image_format format = { CL_RG, CL_FLOAT };
	struct image a = make_image(&kinds[1], format, 8);
	struct image b = make_image(&kinds[4], format, 8);
	const struct gpu_arg args[] = { GPU_ARG(a.description.address),
					GPU_ARG(b.description.address) };
	static const int expected[] = { 5, 3, 4, 0, 5, 3, 4, 1 };

	build_for(kinds);
	p.block[0] = 1;
	platform_launch(&p, "query", args, COUNT(args));
	assert_memory_equal(p.out.cpu, expected, sizeof(expected));
}

static void impossible_images_are_refused(void **state)
{
	const cl_image_format good = { CL_R, CL_FLOAT },
			      bad = { CL_BGRA, CL_FLOAT };
	cl_image_desc shape = { CL_MEM_OBJECT_IMAGE3D, 4, 4, 4 };
	struct clc_image image;

	assert_true(clc_image_describe(&good, &shape, 4096, &image));
	assert_false(clc_image_describe(&bad, &shape, 4096, &image));
	assert_false(clc_image_describe(&good, &shape, 4097, &image));
	shape.image_slice_pitch = 80;
	assert_false(clc_image_describe(&good, &shape, 4096, &image));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(
			every_kind_of_image_is_read_written_and_sampled),
		cmocka_unit_test(every_format_is_read_and_written),
		cmocka_unit_test(kernels_can_ask_about_an_image),
		cmocka_unit_test(impossible_images_are_refused),
	};

	return cmocka_run_group_tests(tests, open_chip, close_chip);
}
