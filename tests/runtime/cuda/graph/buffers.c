// SPDX-License-Identifier: MIT
/* What libgpu has for IPC and graphs: shared buffers, and reserved ranges. */
#include <unistd.h>

#include "fixture.h"

#define PAGE_BYTES 4096UL
#define PAGE_WORDS (PAGE_BYTES / sizeof(uint32_t))

static const struct gpu_buffer_options shareable = { GPU_BUFFER_SHAREABLE };

static void an_exported_buffer_outlives_its_device(void **state)
{
	struct gpu_buffer *theirs, *ours;
	struct gpu_device *other;
	uint32_t *words;
	int fd;

	expect_success(gpu_device_open(NULL, &other));
	expect_success(gpu_buffer_create(other, 8, &shareable, &theirs));
	expect_success(gpu_buffer_export(theirs, &fd));
	expect_success(gpu_buffer_import(device, fd, NULL, &ours));
	close(fd);
	expect_success(run("fill", 1, 2, gpu_buffer_address(ours), 40));
	words = gpu_buffer_cpu(theirs);
	assert_int_equal(words[1], 41);
	gpu_device_close(other);
	words = gpu_buffer_cpu(ours);
	assert_int_equal(words[1], 41);
	assert_int_equal(gpu_buffer_bytes(ours), PAGE_BYTES);
}

static void buffers_of_one_dma_buf_can_be_freed_apart(void **state)
{
	struct words words = new_words(PAGE_WORDS, &shareable);
	struct gpu_buffer *again, *range;
	int fd;

	expect_success(gpu_buffer_export(words.buffer, &fd));
	expect_success(gpu_buffer_import(device, fd, NULL, &again));
	close(fd);
	gpu_buffer_destroy(again);
	expect_success(gpu_buffer_reserve(device, PAGE_BYTES, 0, &range));
	expect_success(
		gpu_buffer_map(range, 0, PAGE_BYTES, words.buffer, 0, 0));
}

static void a_range_reaches_only_what_is_mapped(void **state)
{
	struct words words = new_words(2 * PAGE_WORDS, NULL);
	struct gpu_buffer *range;
	uint64_t second;

	expect_success(gpu_buffer_reserve(device, 2 * PAGE_BYTES, 0, &range));
	second = gpu_buffer_address(range) + PAGE_BYTES;
	for (uint32_t page = 0; page < 2; page++) {
		expect_success(gpu_buffer_map(range, PAGE_BYTES, PAGE_BYTES,
					      words.buffer, page * PAGE_BYTES,
					      0));
		expect_success(run("fill", 1, 1, second, 7 + page));
	}
	assert_int_equal(words.cpu[0], 7);
	assert_int_equal(words.cpu[PAGE_WORDS], 8);
	expect_success(
		gpu_buffer_map(range, PAGE_BYTES, PAGE_BYTES, NULL, 0, 0));
	assert_int_equal(run("fill", 1, 1, second, 9), -EFAULT);
}

static void impossible_sharing_and_mapping_are_refused(void **state)
{
	struct words words = new_words(PAGE_WORDS, NULL);
	struct gpu_buffer *range;
	int fd;

	expect_error(gpu_buffer_export(words.buffer, &fd), -EINVAL,
		     "not made shareable");
	expect_error(gpu_buffer_import(device, -1, NULL, &range), -EINVAL,
		     "no dma-buf");
	expect_error(gpu_buffer_reserve(device, 1, 0, &range), -EINVAL,
		     "not whole pages");
	assert_int_equal(gpu_buffer_reserve(device, -PAGE_BYTES, 0, &range),
			 -ENOSPC);
	assert_int_equal(gpu_buffer_reserve(device, PAGE_BYTES, words.address,
					    &range),
			 -EEXIST);
	expect_success(gpu_buffer_reserve(device, 2 * PAGE_BYTES, 0, &range));
	expect_error(gpu_buffer_map(words.buffer, 0, PAGE_BYTES, NULL, 0, 0),
		     -EINVAL, "no part of a reserved range");
	expect_error(gpu_buffer_map(range, PAGE_BYTES, 2 * PAGE_BYTES, NULL, 0,
				    0),
		     -EINVAL, "no part of a reserved range");
	assert_int_equal(gpu_buffer_map(range, 0, 2 * PAGE_BYTES, words.buffer,
					0, 0),
			 -EINVAL);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		TEST(an_exported_buffer_outlives_its_device),
		TEST(buffers_of_one_dma_buf_can_be_freed_apart),
		TEST(a_range_reaches_only_what_is_mapped),
		TEST(impossible_sharing_and_mapping_are_refused),
	};

	kernels_path = argv[1];
	return cmocka_run_group_tests(tests, NULL, NULL);
}
