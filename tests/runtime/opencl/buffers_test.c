// SPDX-License-Identifier: MIT
/* Buffers, against the same moves in the CPU's memory. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "fixture.h"

#define BYTES 4096
/* More than is staged. */
#define LARGE_BYTES (300 << 10)

static unsigned char noise[LARGE_BYTES + 8], back[LARGE_BYTES + 8];

static cl_mem new_noise(size_t bytes)
{
	return keep_memory(clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes,
					  noise, &error));
}

static void expect_contents(cl_mem buffer, const void *wanted, size_t bytes)
{
	memset(back, 0, bytes + 1);
	OK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, bytes, back + 1,
			       UNTRACKED));
	assert_int_equal(memcmp(back + 1, wanted, bytes), 0);
}

static void copies_of_any_size_and_alignment_arrive(void **state)
{
	static const size_t sizes[] = { 1, 4099, 65536, 65537, LARGE_BYTES };

	for (size_t n = 0; n < sizeof(sizes) / sizeof(*sizes); n++) {
		cl_mem first = new_noise(sizes[n] + 5);
		cl_mem second = new_noise(sizes[n]);

		OK(clEnqueueWriteBuffer(queue, first, CL_FALSE, 5, sizes[n],
					noise + 3, UNTRACKED));
		OK(clEnqueueCopyBuffer(queue, first, second, 5, 0, sizes[n],
				       UNTRACKED));
		expect_contents(second, noise + 3, sizes[n]);
	}
}

/* chips.sh runs this with less memory to pin than that. */
static void the_largest_buffer_takes_megabytes_at_its_end(void **state)
{
	size_t most = INFO(cl_ulong, clGetDeviceInfo, device,
			   CL_DEVICE_MAX_MEM_ALLOC_SIZE);
	cl_mem buffer =
		keep_memory(clCreateBuffer(context, 0, most, NULL, &error));
	static unsigned char large[8 << 20];
	size_t start = most - sizeof(large), last = sizeof(large) - 4;

	REFUSED(CL_INVALID_BUFFER_SIZE,
		clCreateBuffer(context, 0, most + 1, NULL, &error));
	memcpy(large + last, noise + 1, 4);
	OK(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, start, sizeof(large),
				large, UNTRACKED));
	OK(clEnqueueCopyBuffer(queue, buffer, buffer, start + last, start, 4,
			       UNTRACKED));
	OK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, start, sizeof(large),
			       large, UNTRACKED));
	assert_memory_equal(large, noise + 1, 4);
}

static void a_mapped_file_is_read_and_written(void **state)
{
	int fd = open("file", O_RDWR | O_CREAT | O_TRUNC, 0600);
	cl_mem from = new_noise(LARGE_BYTES), to = new_words(LARGE_BYTES / 4);
	char *file;

	OK(ftruncate(fd, LARGE_BYTES));
	file = mmap(NULL, LARGE_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, fd,
		    0);
	assert_true(file != MAP_FAILED);
	OK(clEnqueueReadBuffer(queue, from, CL_FALSE, 0, LARGE_BYTES, file,
			       UNTRACKED));
	OK(clEnqueueWriteBuffer(queue, to, CL_FALSE, 0, LARGE_BYTES, file,
				UNTRACKED));
	expect_contents(to, noise, LARGE_BYTES);
	munmap(file, LARGE_BYTES);
	close(fd);
}

/* Nothing has run yet when the write is queued, nor have the pages been touched. */
static void a_write_sees_what_an_earlier_read_brings(void **state)
{
	for (size_t bytes = 16; bytes <= LARGE_BYTES; bytes *= 128) {
		cl_mem from = new_noise(bytes), to = new_words(bytes / 4);
		char *between = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
				     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
		cl_event gate = new_user_event();

		OK(clEnqueueBarrierWithWaitList(queue, 1, &gate, NULL));
		for (size_t at = 0; at < bytes; at += bytes / 4)
			OK(clEnqueueReadBuffer(queue, from, CL_FALSE, at,
					       bytes / 4, between + at,
					       UNTRACKED));
		OK(clEnqueueWriteBuffer(queue, to, CL_FALSE, 0, bytes, between,
					UNTRACKED));
		OK(clSetUserEventStatus(gate, CL_COMPLETE));
		expect_contents(to, noise, bytes);
		munmap(between, bytes);
	}
}

/* The pitches of the rectangles are 32 and 256 at one end, and 40 and 400 at the other. */
static void move_box(unsigned char *narrow, unsigned char *wide, bool widens)
{
	for (size_t z = 0; z < 3; z++) {
		for (size_t y = 0; y < 5; y++) {
			unsigned char *a =
				narrow + 1 + (2 + y) * 32 + (3 + z) * 256;
			unsigned char *b =
				wide + 6 + (5 + y) * 40 + (4 + z) * 400;

			memcpy(widens ? b : a, widens ? a : b, 7);
		}
	}
}

static void rectangles_leave_their_gaps_alone(void **state)
{
	const size_t *narrow = SIZES(1, 2, 3), *wide = SIZES(6, 5, 4);
	const size_t *region = SIZES(7, 5, 3);
	cl_mem first = new_words(BYTES / 4), second = new_words(BYTES / 4);
	unsigned char in_first[BYTES] = { 0 }, in_second[BYTES] = { 0 };
	unsigned char read[BYTES] = { 0 };

	OK(clEnqueueWriteBufferRect(queue, first, CL_FALSE, narrow, wide,
				    region, 32, 256, 40, 400, noise,
				    UNTRACKED));
	move_box(in_first, noise, false);
	expect_contents(first, in_first, BYTES);
	OK(clEnqueueCopyBufferRect(queue, first, second, narrow, wide, region,
				   32, 256, 40, 400, UNTRACKED));
	move_box(in_first, in_second, true);
	expect_contents(second, in_second, BYTES);
	OK(clEnqueueReadBufferRect(queue, second, CL_TRUE, wide, narrow, region,
				   40, 400, 32, 256, read, UNTRACKED));
	assert_memory_equal(read, in_first, BYTES);
}

static void only_copies_that_share_a_byte_overlap(void **state)
{
	cl_mem buffer = new_noise(BYTES);
	cl_mem part = keep_memory(
		clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION,
				  &(cl_buffer_region){ 1024, 1024 }, &error));

	OK(clEnqueueCopyBufferRect(queue, buffer, buffer, SIZES(0), SIZES(8),
				   SIZES(8, 4, 1), 16, 0, 16, 0, UNTRACKED));
	GIVES(CL_MEM_COPY_OVERLAP,
	      clEnqueueCopyBufferRect(queue, buffer, buffer, SIZES(0), SIZES(7),
				      SIZES(8, 4, 1), 16, 0, 16, 0, UNTRACKED));
	GIVES(CL_MEM_COPY_OVERLAP,
	      clEnqueueCopyBuffer(queue, buffer, part, 1000, 0, 25, UNTRACKED));
	OK(clEnqueueCopyBuffer(queue, buffer, part, 1000, 0, 24, UNTRACKED));
}

static void patterns_of_every_size_fill(void **state)
{
	unsigned char wanted[BYTES];

	for (size_t bytes = 1; bytes <= 128; bytes *= 2) {
		cl_mem buffer = new_noise(BYTES);

		memcpy(wanted, noise, BYTES);
		for (size_t n = 3; n < 3 + 21; n++)
			memcpy(wanted + n * bytes, noise + 9, bytes);
		OK(clEnqueueFillBuffer(queue, buffer, noise + 9, bytes,
				       3 * bytes, 21 * bytes, UNTRACKED));
		expect_contents(buffer, wanted, BYTES);
	}
}

static void maps_of_sub_buffers_agree_with_kernels(void **state)
{
	static const cl_mem_flags kinds[] = { CL_MEM_COPY_HOST_PTR,
					      CL_MEM_USE_HOST_PTR,
					      CL_MEM_COPY_HOST_PTR |
						      CL_MEM_ALLOC_HOST_PTR };
	static cl_uint own[512];

	for (size_t n = 0; n < sizeof(kinds) / sizeof(*kinds); n++) {
		cl_mem whole, part;
		cl_uint *mapped;

		for (cl_uint i = 0; i < 512; i++)
			own[i] = i;
		whole = keep_memory(clCreateBuffer(context, kinds[n],
						   sizeof(own), own, &error));
		part = keep_memory(clCreateSubBuffer(
			whole, 0, CL_BUFFER_CREATE_TYPE_REGION,
			&(cl_buffer_region){ 1024, 256 }, &error));
		launch(queue, "append_digit", 64, part, 1, NULL);
		mapped = MADE(clEnqueueMapBuffer(queue, part, CL_TRUE,
						 CL_MAP_READ | CL_MAP_WRITE, 8,
						 8, UNTRACKED, &error));
		assert_int_equal(mapped == &own[258],
				 kinds[n] == CL_MEM_USE_HOST_PTR);
		assert_int_equal(mapped[1], 2591);
		mapped[0] = 7;
		OK(clEnqueueUnmapMemObject(queue, part, mapped, UNTRACKED));
		launch(queue, "append_digit", 64, part, 2, NULL);
		assert_int_equal(word_at(whole, 255), 255);
		assert_int_equal(word_at(whole, 258), 72);
		assert_int_equal(word_at(whole, 259), 25912);
		assert_int_equal(word_at(whole, 320), 320);
	}
}

static void a_mapped_buffer_serves_as_pinned_memory(void **state)
{
	cl_mem pinned = keep_memory(clCreateBuffer(
		context, CL_MEM_ALLOC_HOST_PTR, BYTES, NULL, &error));
	cl_mem from = new_noise(BYTES), to = new_words(BYTES / 4);
	void *mapped = MADE(clEnqueueMapBuffer(queue, pinned, CL_TRUE,
					       CL_MAP_WRITE_INVALIDATE_REGION,
					       0, BYTES, UNTRACKED, &error));

	OK(clEnqueueReadBuffer(queue, from, CL_FALSE, 0, BYTES, mapped,
			       UNTRACKED));
	OK(clEnqueueWriteBuffer(queue, to, CL_FALSE, 0, BYTES, mapped,
				UNTRACKED));
	OK(clEnqueueUnmapMemObject(queue, pinned, mapped, UNTRACKED));
	expect_contents(to, noise, BYTES);
	expect_contents(pinned, noise, BYTES);
}

static void note_order(cl_mem memory, void *digit)
{
	static int order;

	order = order * 10 + *(int *)digit;
	__atomic_store_n((int *)digit, order, __ATOMIC_RELEASE);
}

static void a_released_buffer_lasts_for_its_commands(void **state)
{
	cl_mem from = MADE(clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, BYTES,
					  noise, &error));
	cl_mem to = new_words(BYTES / 4);
	cl_event gate = new_user_event();
	int first = 1, second = 2;

	OK(clSetMemObjectDestructorCallback(from, note_order, &first));
	OK(clSetMemObjectDestructorCallback(from, note_order, &second));
	OK(clEnqueueCopyBuffer(queue, from, to, 0, 0, BYTES, 1, &gate, NULL));
	OK(clReleaseMemObject(from));
	new_words(BYTES / 4);
	assert_int_equal(first, 1);
	OK(clSetUserEventStatus(gate, CL_COMPLETE));
	await_count(&first, 21);
	expect_contents(to, noise, BYTES);
}

static void a_copy_of_no_bytes_succeeds(void **state)
{
	cl_mem buffer = new_noise(8);

	OK(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 8, 0, back, UNTRACKED));
	OK(clEnqueueCopyBuffer(queue, buffer, buffer, 0, 0, 0, UNTRACKED));
	GIVES(CL_INVALID_VALUE, clEnqueueReadBuffer(queue, buffer, CL_TRUE, 9,
						    0, back, UNTRACKED));
	expect_contents(buffer, noise, 8);
}

/* Another context has released all, but has not seen its commands end. */
static void a_full_card_gets_back_what_was_released(void **state)
{
	size_t most = INFO(cl_ulong, clGetDeviceInfo, device,
			   CL_DEVICE_MAX_MEM_ALLOC_SIZE);
	cl_context other =
		MADE(clCreateContext(NULL, 1, &device, NULL, NULL, &error));
	cl_command_queue own =
		MADE(clCreateCommandQueue(other, device, 0, &error));
	cl_mem buffers[8];
	size_t count = 0;

	while (count < 8 &&
	       (buffers[count] = clCreateBuffer(other, 0, most, NULL, &error)))
		count++;
	GIVES(CL_MEM_OBJECT_ALLOCATION_FAILURE, error);
	OK(clEnqueueFillBuffer(own, buffers[0], noise, 1, 0, 1 << 20,
			       UNTRACKED));
	OK(clReleaseMemObject(buffers[0]));
	keep_memory(clCreateBuffer(context, 0, most, NULL, &error));
	while (count > 1)
		OK(clReleaseMemObject(buffers[--count]));
	OK(clReleaseCommandQueue(own) | clReleaseContext(other));
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		TEST(copies_of_any_size_and_alignment_arrive),
		TEST(the_largest_buffer_takes_megabytes_at_its_end),
		TEST(a_mapped_file_is_read_and_written),
		TEST(a_write_sees_what_an_earlier_read_brings),
		TEST(rectangles_leave_their_gaps_alone),
		TEST(only_copies_that_share_a_byte_overlap),
		TEST(patterns_of_every_size_fill),
		TEST(maps_of_sub_buffers_agree_with_kernels),
		TEST(a_mapped_buffer_serves_as_pinned_memory),
		TEST(a_released_buffer_lasts_for_its_commands),
		TEST(a_copy_of_no_bytes_succeeds),
		TEST(a_full_card_gets_back_what_was_released),
	};

	for (uint32_t n = 0; n < sizeof(noise); n++)
		noise[n] = n * n * 2654435761U >> 24;
	fixture_start(argc, argv);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
