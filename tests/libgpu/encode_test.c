// SPDX-License-Identifier: MIT
/* Usage: encode_test CUDA.gpu OPENCL.gpu PTX.gpu */
#include <errno.h>

#include "expect.h"
#include "lib/chip/chip.h"
#include "tycho_isa.h"

static struct gpu_object *cuda, *opencl, *ptx;
static struct tycho_limits gk110, chip;

static const uint64_t address = 0x1122334455667788;
static const uint32_t value = 0xcafe;
static struct gpu_arg args[2];
static struct gpu_launch launch;

static struct tycho_packet_launch packet;
static char params[TYCHO_MAX_PARAM_BYTES];
static uint64_t local_bytes;

static void choose(const struct gpu_object *object, const char *name)
{
	expect_success(gpu_object_kernel(object, name, &launch.kernel));
}

static int a_valid_launch(void **state)
{
	chip = gk110;
	args[0] = (struct gpu_arg)GPU_ARG(address);
	args[1] = (struct gpu_arg)GPU_ARG(value);
	launch = (struct gpu_launch){
		.grid = { 3 },
		.block = { 256 },
		.arg_count = 2,
		.args = args,
	};
	choose(cuda, "fill");
	return 0;
}

static int encode(void)
{
	return gpu_launch_encode(&launch, &chip, &packet, params, &local_bytes);
}

#define expect_refusal(part) expect_error(encode(), -EINVAL, part)

static void a_launch_becomes_a_packet_and_parameters(void **state)
{
	const uint32_t grid[] = { 3, 1, 1 }, block[] = { 256, 1, 1 };

	expect_success(encode());
	assert_int_equal(packet.header.type, TYCHO_PACKET_LAUNCH);
	assert_int_equal(packet.header.bytes, sizeof(packet));
	assert_memory_equal(packet.launch.grid, grid, sizeof(grid));
	assert_memory_equal(packet.launch.block, block, sizeof(block));
	assert_memory_equal(params, &address, 8);
	assert_memory_equal(params + 8, &value, 4);
	assert_int_equal(local_bytes, 0);
}

static void a_shape_past_a_limit_is_refused_by_name(void **state)
{
	launch.block[0] = 2048;
	expect_refusal("fill: block x is 2048; gk110 allows 1024");
	launch.block[0] = 0;
	expect_refusal("block x is 0; it must be at least 1");
	launch.block[0] = 1;
	launch.block[2] = 65;
	expect_refusal("block z is 65; gk110 allows 64");
	launch.block[0] = 17;
	launch.block[2] = 64;
	expect_refusal("a block has 1088 threads; gk110 allows 1024");
	launch.block[0] = 16;
	expect_success(encode());
	launch.grid[1] = 1U << 31;
	expect_refusal("grid y is 2147483648; gk110 allows 2147483647");
}

static void resources_past_a_limit_are_refused_by_name(void **state)
{
	launch.shared_bytes = 49152;
	expect_success(encode());
	launch.shared_bytes++;
	expect_refusal("49153 bytes of shared memory; gk110 allows 49152");
	choose(cuda, "index_shared");
	launch.shared_bytes = UINT32_MAX;
	expect_refusal("4294967551 bytes of shared memory");
	launch.shared_bytes = 0;
	choose(cuda, "fill");
	chip.registers_per_sm = 1024;
	expect_refusal("does not fit the 1024 registers of an SM");
	chip.registers_per_thread = 1;
	expect_refusal("registers; gk110 allows 1");
}

static void a_missing_feature_is_named(void **state)
{
	chip.features = 0;
	expect_success(encode());
	choose(cuda, "use_double");
	expect_refusal("needs double precision, which gk110 lacks");
}

static void launch_bounds_are_enforced(void **state)
{
	choose(cuda, "bounded");
	launch.block[0] = 64;
	expect_success(encode());
	launch.block[1] = 2;
	expect_refusal("128 threads; the kernel's launch bounds allow 64");

	choose(ptx, "shaped");
	expect_refusal("the block is 64,2,1; the kernel requires 8,4,1");
	launch.block[0] = 8;
	launch.block[1] = 4;
	expect_success(encode());
}

static void a_wrong_argument_is_named(void **state)
{
	args[1].bytes = 8;
	expect_refusal("argument 2 has 8 bytes; the kernel takes 4");
	args[0].value = NULL;
	expect_refusal("argument 1 has no value");
	launch.arg_count = 1;
	expect_refusal("takes 2 arguments, not 1");
	launch.reserved[2] = 1;
	expect_refusal("reserved");
	launch.kernel = NULL;
	expect_refusal("no kernel");
}

static void opencl_local_arguments_follow_each_other_aligned(void **state)
{
	uint32_t first, second;

	choose(opencl, "two_locals");
	expect_refusal("argument 1 is local memory");
	args[0] = (struct gpu_arg){ NULL, 5 };
	args[1] = (struct gpu_arg){ NULL, 64 };
	expect_success(encode());
	memcpy(&first, params, 4);
	memcpy(&second, params + gpu_kernel_param(launch.kernel, 1)->offset, 4);
	assert_true(second >= first + 5);
	assert_int_equal(second % 8, 0);
	assert_int_equal(packet.launch.shared_bytes, second + 64);
}

static void local_memory_covers_the_blocks_in_flight(void **state)
{
	uint64_t block_bytes;

	choose(cuda, "local_200");
	block_bytes = 256ULL * gpu_kernel_record(launch.kernel)->local_bytes;
	launch.block[0] = 250;
	expect_success(encode());
	assert_int_equal(packet.launch.local_blocks, 3);
	assert_int_equal(local_bytes, 3 * block_bytes);

	/* Shared memory lets two blocks onto each of 13 SMs. */
	launch.shared_bytes = 20000;
	launch.grid[0] = launch.grid[1] = launch.grid[2] = INT32_MAX;
	expect_success(encode());
	assert_int_equal(packet.launch.local_blocks, 26);

	chip.sms = 1000;
	expect_success(encode());
	assert_int_equal(packet.launch.local_blocks, (64 << 20) / block_bytes);
}

static void a_grid_in_memory_has_local_memory_for_any_size(void **state)
{
	choose(cuda, "local_200");
	launch.shared_bytes = 20000;
	launch.grid[0] = 0;
	launch.grid_address = 0x1004;
	expect_success(encode());
	assert_int_equal(packet.header.type, TYCHO_PACKET_DISPATCH);
	assert_int_equal(packet.header.bytes,
			 sizeof(struct tycho_packet_dispatch));
	assert_int_equal(packet.launch.local_blocks, 26);
	launch.grid_address = 0x1002;
	expect_refusal("grid address 0x1002 is no multiple of 4");
}

#define TEST(name) cmocka_unit_test_setup(name, a_valid_launch)

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		TEST(a_launch_becomes_a_packet_and_parameters),
		TEST(a_shape_past_a_limit_is_refused_by_name),
		TEST(resources_past_a_limit_are_refused_by_name),
		TEST(a_missing_feature_is_named),
		TEST(launch_bounds_are_enforced),
		TEST(a_wrong_argument_is_named),
		TEST(opencl_local_arguments_follow_each_other_aligned),
		TEST(local_memory_covers_the_blocks_in_flight),
		TEST(a_grid_in_memory_has_local_memory_for_any_size),
	};
	struct chip_error error;
	struct chip loaded;

	assert_int_equal(chip_load(&loaded, "gk110", NULL, &error), 0);
	gk110 = loaded.limits;
	expect_success(gpu_object_read(argv[1], &cuda));
	expect_success(gpu_object_read(argv[2], &opencl));
	expect_success(gpu_object_read(argv[3], &ptx));
	return cmocka_run_group_tests(tests, NULL, NULL);
}
