// SPDX-License-Identifier: MIT
/* tycho screenshot: has the display engine copy a frame, and saves it. */
#include <errno.h>
#include <png.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>
#include <xf86drm.h>

#include "gpu.h"
#include "lib/options.h"
#include "lib/outfile.h"
#include "tycho/commands.h"
#include "tycho_drm.h"

static const char usage[] =
	"Usage: tycho screenshot FILE.png\n"
	"Save what the display shows, cursor included. It needs root, and does not\n"
	"disturb the program that has the display.\n";

struct frame {
	uint32_t *pixels;
	size_t bytes;
	uint32_t width, height;
};

/* Returns 0 or the errno. */
static int capture_into(int fd, struct frame *frame)
{
	struct drm_tycho_bo_userptr buffer = { (uintptr_t)frame->pixels,
					       frame->bytes };
	struct drm_tycho_capture capture = { 0 };
	int error;

	if (drmIoctl(fd, DRM_IOCTL_TYCHO_BO_USERPTR, &buffer))
		return errno;
	capture.handle = buffer.handle;
	error = drmIoctl(fd, DRM_IOCTL_TYCHO_CAPTURE, &capture) ? errno : 0;
	drmCloseBufferHandle(fd, buffer.handle);
	frame->width = capture.width;
	frame->height = capture.height;
	return error;
}

/* The first try learns the mode, which may change again before the second. */
static int capture(int fd, struct frame *frame)
{
	const size_t page = getpagesize();
	int error = ENOSPC;

	while (error == ENOSPC) {
		frame->bytes =
			roundup(sizeof(*frame->pixels) * frame->width * frame->height, page) ?:
				page;
		free(frame->pixels);
		frame->pixels = aligned_alloc(page, frame->bytes);
		error = frame->pixels ? capture_into(fd, frame) : ENOMEM;
	}
	return error;
}

static int report(int error)
{
	if (error == ENODATA)
		return failure(
			"the display is off; run this while a program shows something");
	if (error == EACCES)
		return failure("only root may read the screen");
	errno = error;
	return failure("cannot read the screen: %m");
}

/* In place: libpng would take the unused byte for alpha. */
static void pack_as_rgb(const struct frame *frame)
{
	uint8_t *to = (uint8_t *)frame->pixels;

	for (uint32_t i = 0; i < frame->width * frame->height; i++) {
		uint32_t pixel = frame->pixels[i];

		*to++ = pixel >> 16;
		*to++ = pixel >> 8;
		*to++ = pixel;
	}
}

static int save(const char *path, const struct frame *frame)
{
	png_image image = { .version = PNG_IMAGE_VERSION,
			    .width = frame->width,
			    .height = frame->height,
			    .format = PNG_FORMAT_RGB,
			    .flags = PNG_IMAGE_FLAG_FAST };
	png_alloc_size_t bytes = PNG_IMAGE_PNG_SIZE_MAX(image);
	void *file = malloc(bytes);
	int err = -ENOMEM;

	pack_as_rgb(frame);
	if (file && png_image_write_to_memory(&image, file, &bytes, 0,
					      frame->pixels, 0, NULL))
		err = outfile_write(path, file, bytes);
	free(file);
	return outfile_report(path, err) ? EXIT_FAILURE : EXIT_SUCCESS;
}

int command_screenshot(int argc, char **argv)
{
	const struct command_line line = { usage, .max_operands = 1 };
	const char *path = options_parse(&line, argc, argv)[0];
	struct frame frame = { 0 };
	struct gpu_device *device;
	int error, status;

	if (!path || !*path)
		usage_error("name a file for the picture");
	if (gpu_device_open(NULL, &device))
		return failure("%s", gpu_error());
	error = capture(gpu_device_fd(device), &frame);
	gpu_device_close(device);
	status = error ? report(error) : save(path, &frame);
	free(frame.pixels);
	return status;
}
