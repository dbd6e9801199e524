// SPDX-License-Identifier: MIT
/* The commands on images, and images as arguments. tests/compiler has the sampling rules. */
#include <string.h>

#include "fixture.h"

#define WIDTH 5
#define HEIGHT 4
#define DEPTH 3
#define TEXELS (WIDTH * HEIGHT * DEPTH)

static const cl_image_format bytes_format = { CL_RGBA, CL_UNSIGNED_INT8 };

static const struct shape {
	cl_image_desc desc;
	size_t size[3];
} shapes[] = {
	{ { CL_MEM_OBJECT_IMAGE1D, WIDTH }, { WIDTH, 1, 1 } },
	{ { CL_MEM_OBJECT_IMAGE1D_ARRAY, WIDTH, .image_array_size = HEIGHT },
	  { WIDTH, HEIGHT, 1 } },
	{ { CL_MEM_OBJECT_IMAGE2D, WIDTH, HEIGHT }, { WIDTH, HEIGHT, 1 } },
	{ { CL_MEM_OBJECT_IMAGE2D_ARRAY, WIDTH, HEIGHT,
	    .image_array_size = DEPTH },
	  { WIDTH, HEIGHT, DEPTH } },
	{ { CL_MEM_OBJECT_IMAGE3D, WIDTH, HEIGHT, DEPTH },
	  { WIDTH, HEIGHT, DEPTH } },
};

static cl_mem new_image(const cl_image_format *format,
			const cl_image_desc *desc, void *texels)
{
	return keep_memory(clCreateImage(context,
					 texels ? CL_MEM_COPY_HOST_PTR : 0,
					 format, desc, texels, &error));
}

static void read_all(cl_mem image, const size_t size[3], void *texels)
{
	OK(clEnqueueReadImage(queue, image, CL_TRUE, SIZES(0), size, 0, 0,
			      texels, UNTRACKED));
}

/* Its last two texels on each axis go to a buffer, back to its start, and to another image. */
static void move_corner(const struct shape *shape)
{
	const size_t *size = shape->size;
	cl_uint texels[TEXELS], wanted[TEXELS] = { 0 };
	cl_mem first, second, buffer = new_words(8);
	size_t origin[3], region[3];

	for (int axis = 0; axis < 3; axis++) {
		region[axis] = size[axis] > 1 ? 2 : 1;
		origin[axis] = size[axis] - region[axis];
	}
	for (cl_uint n = 0; n < TEXELS; n++)
		texels[n] = 1000 + n;
	first = new_image(&bytes_format, &shape->desc, NULL);
	second = new_image(&bytes_format, &shape->desc, wanted);
	OK(clEnqueueWriteImage(queue, first, CL_TRUE, SIZES(0), size, 0, 0,
			       texels, UNTRACKED));
	OK(clEnqueueCopyImageToBuffer(queue, first, buffer, origin, region, 0,
				      UNTRACKED));
	OK(clEnqueueCopyBufferToImage(queue, buffer, first, 0, SIZES(0), region,
				      UNTRACKED));
	OK(clEnqueueCopyImage(queue, first, second, SIZES(0), origin, region,
			      UNTRACKED));
	for (size_t n = 0; n < size[0] * size[1] * size[2]; n++)
		if (n % size[0] >= origin[0] &&
		    n / size[0] % size[1] >= origin[1] &&
		    n / size[0] / size[1] >= origin[2])
			wanted[n] = texels[n];
	read_all(second, size, texels);
	assert_memory_equal(texels, wanted,
			    size[0] * size[1] * size[2] * sizeof(*texels));
}

static void regions_of_every_kind_of_image_are_copied(void **state)
{
	for (size_t n = 0; n < sizeof(shapes) / sizeof(*shapes); n++)
		move_corner(&shapes[n]);
}

static void expect_fill(cl_image_format format, const void *colour,
			const void *texel, size_t bytes)
{
	const struct shape *volume = &shapes[4];
	char texels[TEXELS * 16] = { 0 }, wanted[TEXELS * 16] = { 0 };
	cl_mem image = new_image(&format, &volume->desc, texels);

	OK(clEnqueueFillImage(queue, image, colour, SIZES(2, 1, 1),
			      SIZES(WIDTH - 2, HEIGHT - 1, DEPTH - 1),
			      UNTRACKED));
	for (size_t n = WIDTH * HEIGHT; n < TEXELS; n++)
		if (n % WIDTH >= 2 && n / WIDTH % HEIGHT >= 1)
			memcpy(wanted + n * bytes, texel, bytes);
	read_all(image, volume->size, texels);
	assert_memory_equal(texels, wanted, sizeof(texels));
}

static void a_fill_converts_its_colour(void **state)
{
	static const float reals[] = { 0.2f, -0.5f, 2, 1 };
	static const cl_int integers[] = { -200, 70000, -3, 4 };

	expect_fill((cl_image_format){ CL_RGBA, CL_FLOAT }, reals, reals, 16);
	expect_fill((cl_image_format){ CL_BGRA, CL_UNORM_INT8 }, reals,
		    (cl_uchar[]){ 255, 0, 51, 255 }, 4);
	expect_fill((cl_image_format){ CL_RGBA, CL_HALF_FLOAT }, reals,
		    (cl_half[]){ 0x3266, 0xb800, 0x4000, 0x3c00 }, 8);
	expect_fill((cl_image_format){ CL_RGBA, CL_SIGNED_INT8 }, integers,
		    (cl_char[]){ -128, 127, -3, 4 }, 4);
}

static void a_map_has_the_pitches_of_the_programs_memory(void **state)
{
	static cl_uchar own[DEPTH][HEIGHT + 1][WIDTH + 3][4];
	cl_image_desc desc = shapes[4].desc;
	cl_kernel kernel = new_kernel("paint");
	cl_uchar texels[DEPTH][HEIGHT][WIDTH][4], *mapped;
	size_t row_pitch, slice_pitch;
	cl_mem image;

	desc.image_row_pitch = sizeof(own[0][0]);
	desc.image_slice_pitch = sizeof(own[0]);
	image = keep_memory(clCreateImage(context, CL_MEM_USE_HOST_PTR,
					  &bytes_format, &desc, own, &error));
	SET_ARG(kernel, 0, image);
	OK(clEnqueueNDRangeKernel(queue, kernel, 3, NULL, shapes[4].size, NULL,
				  UNTRACKED));
	mapped = MADE(clEnqueueMapImage(
		queue, image, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE,
		SIZES(3, 2, 1), SIZES(2, 2, 2), &row_pitch, &slice_pitch,
		UNTRACKED, &error));
	assert_ptr_equal(mapped, own[1][2][3]);
	assert_memory_equal(mapped + slice_pitch + row_pitch, "\3\3\2", 4);
	mapped[slice_pitch + 3] = 9;
	OK(clEnqueueUnmapMemObject(queue, image, mapped, UNTRACKED));
	read_all(image, shapes[4].size, texels);
	assert_memory_equal(texels[2][2][3], "\3\2\2\11", 4);
}

static void an_image_of_a_buffer_shares_its_bytes(void **state)
{
	cl_mem words = new_words(WIDTH);
	cl_mem image = new_image(&bytes_format,
				 &(cl_image_desc){ CL_MEM_OBJECT_IMAGE1D_BUFFER,
						   WIDTH, .buffer = words },
				 NULL);

	OK(clEnqueueFillImage(queue, image, (cl_uint[]){ 1, 2, 3, 4 },
			      SIZES(3, 0, 0), SIZES(1, 1, 1), UNTRACKED));
	assert_int_equal(word_at(words, 3), 0x04030201);
}

static float sample(cl_mem image, cl_bool is_normalized,
		    cl_addressing_mode addressing, cl_filter_mode filter,
		    float x)
{
	cl_sampler sampler = MADE(clCreateSampler(context, is_normalized,
						  addressing, filter, &error));
	cl_kernel kernel = new_kernel("sample");
	cl_float2 at = { { x, 0.5f } };
	cl_mem out = new_words(4);
	float red;

	SET_ARG(kernel, 0, image);
	SET_ARG(kernel, 1, sampler);
	SET_ARG(kernel, 2, at);
	SET_ARG(kernel, 3, out);
	OK(clEnqueueTask(queue, kernel, UNTRACKED));
	OK(clEnqueueReadBuffer(queue, out, CL_TRUE, 0, sizeof(red), &red,
			       UNTRACKED));
	OK(clReleaseSampler(sampler));
	return red;
}

static void a_sampler_argument_has_its_settings(void **state)
{
	float texels[4][4] = { { 10 }, { 20 }, { 30 }, { 40 } };
	cl_mem image = new_image(
		&(cl_image_format){ CL_RGBA, CL_FLOAT },
		&(cl_image_desc){ CL_MEM_OBJECT_IMAGE2D, 4, 1 }, texels);

	assert_true(sample(image, CL_FALSE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST,
			   9) == 0);
	assert_true(sample(image, CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE,
			   CL_FILTER_LINEAR, 1) == 15);
	assert_true(sample(image, CL_TRUE, CL_ADDRESS_REPEAT, CL_FILTER_NEAREST,
			   1.3f) == 20);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		TEST(regions_of_every_kind_of_image_are_copied),
		TEST(a_fill_converts_its_colour),
		TEST(a_map_has_the_pitches_of_the_programs_memory),
		TEST(an_image_of_a_buffer_shares_its_bytes),
		TEST(a_sampler_argument_has_its_settings),
	};

	fixture_start(argc, argv);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
