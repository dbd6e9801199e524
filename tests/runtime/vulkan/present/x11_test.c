// SPDX-License-Identifier: MIT
/* Swapchains in the windows of an Xvfb of its own, read back from the server. */
#include <X11/Xlib-xcb.h>
#include <X11/Xutil.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "lib/process.h"
#include "presenter.h"

#include <vulkan/vulkan_xcb.h>
#include <vulkan/vulkan_xlib.h>

#define TEST(name) cmocka_unit_test_teardown(name, end_case)

static pid_t xvfb;
static Display *display;
static xcb_connection_t *server;
static xcb_window_t window;

static int start_server(void **state)
{
	/* Requests of at most 4 MB, so that a large image takes several. */
	static const char *const command[] = {
		"Xvfb",	   "-displayfd", "1",	     "-extension",
		"GLX",	   "-nolisten",	 "tcp",	     "-maxbigreqsize",
		"1",	   "-screen",	 "0",	     "1280x1024x24",
		"-screen", "1",		 "64x64x16", NULL,
	};
	char name[16] = ":";
	int ends[2];

	assert_int_equal(pipe(ends), 0);
	xvfb = process_start(command, (int[]){ PROCESS_NULL, ends[1], 2 },
			     false);
	must(xvfb > 0, "cannot start Xvfb");
	close(ends[1]);
	for (char *end = name + 1; read(ends[0], end, 1) == 1 && *end != '\n';)
		end++;
	name[strcspn(name, "\n")] = '\0';
	display = XOpenDisplay(name);
	must(display, "cannot reach Xvfb");
	server = XGetXCBConnection(display);
	return 0;
}

static int stop_server(void **state)
{
	if (xvfb > 0) {
		kill(xvfb, SIGTERM);
		process_wait(xvfb);
	}
	return 0;
}

/* An X error that the driver let through ends the program here. */
static int end_case(void **state)
{
	int messages = presenter_end_case(state);

	if (window)
		XDestroyWindow(display, window);
	XSync(display, false);
	return messages;
}

static VisualID open_window(int screen, int depth, int width, int height)
{
	Window root = RootWindow(display, screen);
	XSetWindowAttributes attributes = {};
	XVisualInfo visual;

	assert_true(
		XMatchVisualInfo(display, screen, depth, TrueColor, &visual));
	attributes.colormap =
		XCreateColormap(display, root, visual.visual, AllocNone);
	window = XCreateWindow(display, root, 0, 0, width, height, 0, depth,
			       InputOutput, visual.visual,
			       CWColormap | CWBackPixel | CWBorderPixel,
			       &attributes);
	XMapWindow(display, window);
	XSync(display, false);
	return visual.visualid;
}

static void open_surface(int screen, int depth, int width, int height)
{
	VkXcbSurfaceCreateInfoKHR info = { TYPE(XCB_SURFACE_CREATE_INFO_KHR),
					   .connection = server };
	VisualID visual = open_window(screen, depth, width, height);
	VkBool32 is_supported;

	info.window = window;
	OK(vkCreateXcbSurfaceKHR(instance, &info, NULL, &surface));
	OK(vkGetPhysicalDeviceSurfaceSupportKHR(physical_device, 0, surface,
						&is_supported));
	assert_int_equal(is_supported, depth >= 24);
	assert_int_equal(vkGetPhysicalDeviceXcbPresentationSupportKHR(
				 physical_device, 0, server, visual),
			 is_supported);
}

static void expect_in_window(int width, int height, uint32_t colour)
{
	XImage *image = XGetImage(display, window, 0, 0, width, height,
				  AllPlanes, ZPixmap);

	must(image, "cannot read the window");
	for (int y = 0; y < height; y++)
		for (int x = 0; x < width; x++)
			if (XGetPixel(image, x, y) != colour)
				fail_msg("(%d, %d) is %08lx, not %08x", x, y,
					 XGetPixel(image, x, y), colour);
	XDestroyImage(image);
}

static void each_colour_appears_in_turn(void **state)
{
	static const uint32_t colours[] = { 0xff0000, 0x00ff00, 0x123456 };
	struct chain chain;

	open_surface(0, 24, 37, 21);
	chain = new_chain(2, VK_NULL_HANDLE);
	for (size_t i = 0; i < COUNT(colours); i++) {
		OK(show(&chain, acquire(&chain), colours[i]));
		expect_in_window(37, 21, colours[i]);
	}
}

static void an_xlib_surface_shows_the_same(void **state)
{
	VkXlibSurfaceCreateInfoKHR info = { TYPE(XLIB_SURFACE_CREATE_INFO_KHR),
					    .dpy = display };
	struct chain chain;

	assert_true(vkGetPhysicalDeviceXlibPresentationSupportKHR(
		physical_device, 0, display, open_window(0, 24, 9, 5)));
	info.window = window;
	OK(vkCreateXlibSurfaceKHR(instance, &info, NULL, &surface));
	chain = new_chain(2, VK_NULL_HANDLE);
	OK(show(&chain, acquire(&chain), 0x654321));
	expect_in_window(9, 5, 0x654321);
}

static void an_image_may_be_larger_than_a_request(void **state)
{
	struct chain chain;

	assert_true(xcb_get_maximum_request_length(server) < 1280 * 1000);
	open_surface(0, 24, 1280, 1000);
	chain = new_chain(2, VK_NULL_HANDLE);
	OK(show(&chain, acquire(&chain), 0x336699));
	expect_in_window(1280, 1000, 0x336699);
}

static void a_window_with_alpha_is_opaque(void **state)
{
	struct chain chain;

	open_surface(0, 32, 16, 16);
	chain = new_chain(2, VK_NULL_HANDLE);
	OK(show(&chain, acquire(&chain), 0x40102030));
	expect_in_window(16, 16, 0xff102030);
}

static void resizing_puts_a_swapchain_out_of_date(void **state)
{
	struct chain chain;

	open_surface(0, 24, 16, 16);
	chain = new_chain(2, VK_NULL_HANDLE);
	XResizeWindow(display, window, 16, 40);
	EXPECT(show(&chain, acquire(&chain), 0), VK_ERROR_OUT_OF_DATE_KHR);
	chain = new_chain(2, chain.handle);
	OK(show(&chain, acquire(&chain), 0x0000ff));
	expect_in_window(16, 40, 0x0000ff);
}

static void destroying_the_window_loses_the_surface(void **state)
{
	struct chain chain;

	open_surface(0, 24, 16, 16);
	chain = new_chain(2, VK_NULL_HANDLE);
	XDestroyWindow(display, window);
	window = 0;
	EXPECT(show(&chain, acquire(&chain), 0), VK_ERROR_SURFACE_LOST_KHR);
}

static void a_window_of_16_bits_is_not_supported(void **state)
{
	open_surface(1, 16, 16, 16);
}

int main(void)
{
	static const char *const look[] = { "sh", "-c", "command -v Xvfb",
					    NULL };
	static const int quiet[] = { PROCESS_NULL, PROCESS_NULL, PROCESS_NULL };
	const struct CMUnitTest tests[] = {
		TEST(each_colour_appears_in_turn),
		TEST(an_xlib_surface_shows_the_same),
		TEST(an_image_may_be_larger_than_a_request),
		TEST(a_window_with_alpha_is_opaque),
		TEST(resizing_puts_a_swapchain_out_of_date),
		TEST(destroying_the_window_loses_the_surface),
		TEST(a_window_of_16_bits_is_not_supported),
	};

	if (process_run(look, quiet)) {
		puts("1..1\nok 1 - X windows # SKIP Xvfb is not installed");
		return 0;
	}
	cmocka_set_message_output(CM_OUTPUT_TAP);
	presenter_open((const char *[]){ "VK_KHR_xcb_surface",
					 "VK_KHR_xlib_surface", NULL });
	return cmocka_run_group_tests(tests, start_server, stop_server);
}
