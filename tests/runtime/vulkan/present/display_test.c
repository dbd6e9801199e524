// SPDX-License-Identifier: MIT
/* Swapchains on VK_KHR_display, as `tycho screenshot` sees them. */
#include <png.h>

#include "lib/process.h"
#include "presenter.h"

#define SHORT_WAIT_NS 1000000
#define TEST(name) \
	cmocka_unit_test_setup_teardown(name, open_surface, presenter_end_case)

static const char *program;

static int open_surface(void **state)
{
	VkDisplaySurfaceCreateInfoKHR info = {
		.sType = TYPE(DISPLAY_SURFACE_CREATE_INFO_KHR),
		.transform = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR,
		.alphaMode = VK_DISPLAY_PLANE_ALPHA_OPAQUE_BIT_KHR,
	};
	VkDisplayModePropertiesKHR modes[32];
	VkDisplayPlanePropertiesKHR plane;
	VkDisplayPropertiesKHR display;
	uint32_t count = 1, least = 0;

	OK(vkGetPhysicalDeviceDisplayPropertiesKHR(physical_device, &count,
						   &display));
	OK(vkGetPhysicalDeviceDisplayPlanePropertiesKHR(physical_device, &count,
							&plane));
	count = COUNT(modes);
	OK(vkGetDisplayModePropertiesKHR(physical_device, display.display,
					 &count, modes));
	for (uint32_t i = 0; i < count; i++)
		if (modes[i].parameters.visibleRegion.width <
		    modes[least].parameters.visibleRegion.width)
			least = i;
	info.displayMode = modes[least].displayMode;
	info.imageExtent = modes[least].parameters.visibleRegion;
	OK(vkCreateDisplayPlaneSurfaceKHR(instance, &info, NULL, &surface));
	return 0;
}

static void expect_on_display(const struct chain *chain, uint32_t colour)
{
	static const char *const command[] = { "tycho", "screenshot",
					       "display.png", NULL };
	static const int streams[] = { PROCESS_NULL, PROCESS_NULL, 2 };
	png_image png = { .version = PNG_IMAGE_VERSION };
	size_t count = (size_t)chain->extent.width * chain->extent.height;
	uint32_t *pixels = calloc(count, sizeof(*pixels));

	assert_int_equal(process_run(command, streams), 0);
	assert_true(png_image_begin_read_from_file(&png, command[2]));
	assert_int_equal(png.width, chain->extent.width);
	assert_int_equal(png.height, chain->extent.height);
	png.format = PNG_FORMAT_BGRA;
	assert_true(png_image_finish_read(&png, NULL, pixels, 0, NULL));
	for (size_t i = 0; i < count; i++)
		if ((pixels[i] & 0xffffff) != colour)
			fail_msg("pixel %zu is %08x, not %06x", i, pixels[i],
				 colour);
	free(pixels);
}

/*
 * Shows black, and acquires the other of two images. From then on, to get one image back
 * means that the other has reached the display.
 */
static uint32_t start(const struct chain *chain)
{
	OK(show(chain, acquire(chain), 0));
	return acquire(chain);
}

static uint32_t show_and_check(const struct chain *chain, uint32_t index,
			       uint32_t colour)
{
	OK(show(chain, index, colour));
	index = acquire(chain);
	expect_on_display(chain, colour);
	return index;
}

static void each_colour_appears_in_turn(void **state)
{
	static const uint32_t colours[] = { 0xff0000, 0x00ff00, 0x123456 };
	struct chain chain = new_chain(2, VK_NULL_HANDLE);
	uint32_t index = start(&chain);

	for (size_t i = 0; i < COUNT(colours); i++)
		index = show_and_check(&chain, index, colours[i]);
}

static void images_come_back_in_the_order_presented(void **state)
{
	struct chain chain = new_chain(3, VK_NULL_HANDLE);
	uint32_t held[3], index;

	for (size_t i = 0; i < COUNT(held); i++)
		held[i] = acquire(&chain);
	OK(show(&chain, held[1], 0x110000));
	OK(show(&chain, held[0], 0x002200));
	assert_int_equal(acquire(&chain), held[1]);
	OK(show(&chain, held[2], 0x000033));
	assert_int_equal(acquire(&chain), held[0]);
	/* The last stays for as long as nothing replaces it. */
	EXPECT(try_acquire(&chain, SHORT_WAIT_NS, &index), VK_TIMEOUT);
	expect_on_display(&chain, 0x000033);
}

static void acquiring_with_no_timeout_never_waits(void **state)
{
	struct chain chain = new_chain(2, VK_NULL_HANDLE);
	uint32_t first, second, third;

	OK(try_acquire(&chain, 0, &first));
	OK(try_acquire(&chain, 0, &second));
	assert_int_not_equal(first, second);
	EXPECT(try_acquire(&chain, 0, &third), VK_NOT_READY);
	OK(show(&chain, first, 0));
	OK(show(&chain, second, 0));
	/* Polling alone must take in the flips. */
	while (try_acquire(&chain, 0, &third) == VK_NOT_READY)
		continue;
	assert_int_equal(third, first);
}

static void a_new_swapchain_takes_over_from_the_old(void **state)
{
	struct chain old = new_chain(2, VK_NULL_HANDLE), new;
	uint32_t index;

	OK(show(&old, start(&old), 0x804020));
	acquire(&old);
	new = new_chain(2, old.handle);
	expect_on_display(&old, 0x804020);
	index = show_and_check(&new, start(&new), 0x204080);
	destroy_chain(&old);
	expect_on_display(&new, 0x204080);
	show_and_check(&new, index, 0x408020);
}

static void a_second_process_is_refused_by_name(void **state)
{
	const char *const command[] = { program, "rival", NULL };
	struct chain chain = new_chain(2, VK_NULL_HANDLE);
	struct text nothing = {}, output, errors;
	uint32_t index = start(&chain);

	assert_int_equal(process_capture(command, &nothing, &output, &errors),
			 0);
	assert_non_null(strstr(errors.data, "another program has the display"));
	free(output.data);
	free(errors.data);
	show_and_check(&chain, index, 0xabcdef);
}

static void an_srgb_view_encodes_what_is_drawn(void **state)
{
	struct chain chain = new_chain(2, VK_NULL_HANDLE);
	uint32_t index = start(&chain);

	paint(&chain, index, VK_FORMAT_B8G8R8A8_SRGB, 0x8040ff);
	OK(present(&chain, index));
	acquire(&chain);
	/* By IEC 61966-2-1, 128/255 is encoded as 187.8/255, and 64/255 as 137.2/255. */
	expect_on_display(&chain, 0xbc89ff);
}

static void presenting_passes_a_batch_that_awaits_its_signal(void **state)
{
	const VkPipelineStageFlags stage = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
	const VkSemaphoreTypeCreateInfo type = {
		TYPE(SEMAPHORE_TYPE_CREATE_INFO), NULL,
		VK_SEMAPHORE_TYPE_TIMELINE
	};
	const VkSemaphoreCreateInfo info = { TYPE(SEMAPHORE_CREATE_INFO),
					     &type };
	VkSemaphoreSignalInfo point = { TYPE(SEMAPHORE_SIGNAL_INFO),
					.value = 1 };
	const VkTimelineSemaphoreSubmitInfo values = {
		TYPE(TIMELINE_SEMAPHORE_SUBMIT_INFO), NULL, 1, &point.value
	};
	const VkSubmitInfo batch = { TYPE(SUBMIT_INFO), &values, 1,
				     &point.semaphore, &stage };
	PFN_vkSignalSemaphoreKHR signal_point =
		(typeof(signal_point))vkGetDeviceProcAddr(
			device, "vkSignalSemaphoreKHR");
	struct chain chain = new_chain(2, VK_NULL_HANDLE);
	uint32_t index = start(&chain);

	OK(vkCreateSemaphore(device, &info, NULL, &point.semaphore));
	paint(&chain, index, VK_FORMAT_B8G8R8A8_UNORM, 0x5a5a00);
	OK(vkQueueSubmit(queue, 1, &batch, VK_NULL_HANDLE));
	OK(present(&chain, index));
	OK(signal_point(device, &point));
	acquire(&chain);
	expect_on_display(&chain, 0x5a5a00);
	OK(vkQueueWaitIdle(queue));
	vkDestroySemaphore(device, point.semaphore, NULL);
}

static int be_the_rival(void)
{
	struct chain chain;

	open_surface(NULL);
	EXPECT(try_chain(&chain, 2, VK_NULL_HANDLE),
	       VK_ERROR_NATIVE_WINDOW_IN_USE_KHR);
	return presenter_end_case(NULL);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		TEST(each_colour_appears_in_turn),
		TEST(images_come_back_in_the_order_presented),
		TEST(acquiring_with_no_timeout_never_waits),
		TEST(a_new_swapchain_takes_over_from_the_old),
		TEST(a_second_process_is_refused_by_name),
		TEST(an_srgb_view_encodes_what_is_drawn),
		TEST(presenting_passes_a_batch_that_awaits_its_signal),
	};

	program = argv[0];
	cmocka_set_message_output(CM_OUTPUT_TAP);
	presenter_open((const char *[]){ "VK_KHR_display", NULL });
	return argc > 1 ? be_the_rival() :
			  cmocka_run_group_tests(tests, NULL, NULL);
}
