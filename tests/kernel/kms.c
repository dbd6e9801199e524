// SPDX-License-Identifier: MIT
#include "kms.h"

#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

int kms_setup(void **state)
{
	static struct kms kms;
	drmModeConnector *connector;
	drmModeRes *resources;
	drmModePlaneRes *planes;

	kms = (struct kms){ .client = client_open() };
	kms.fd = drmOpenWithType("tycho", NULL, DRM_NODE_PRIMARY);
	assert_false(drmSetClientCap(kms.fd, DRM_CLIENT_CAP_ATOMIC, 1));
	resources = drmModeGetResources(kms.fd);
	planes = drmModeGetPlaneResources(kms.fd);
	kms.connector = resources->connectors[0];
	kms.crtc = resources->crtcs[0];
	kms.primary = planes->planes[0];
	connector = drmModeGetConnector(kms.fd, kms.connector);
	kms.mode = connector->modes[0];
	drmModeFreeConnector(connector);
	drmModeFreePlaneResources(planes);
	drmModeFreeResources(resources);
	*state = &kms;
	return 0;
}

/* The test's mappings keep the file open, so it has to let go of the display. */
int kms_teardown(void **state)
{
	struct kms *kms = *state;

	drmModeSetCursor(kms->fd, kms->crtc, 0, 0, 0);
	drmModeSetCrtc(kms->fd, kms->crtc, 0, 0, 0, NULL, 0, NULL);
	drmDropMaster(kms->fd);
	close(kms->fd);
	if (kms->frame.handle)
		munmap((void *)kms->frame.words, kms->frame.bytes);
	client_close(kms->client);
	return 0;
}

struct dumb dumb_create(struct kms *kms, uint32_t width, uint32_t height,
			uint32_t colour)
{
	struct dumb dumb;
	uint64_t offset;

	assert_false(drmModeCreateDumbBuffer(kms->fd, width, height, 32, 0,
					     &dumb.handle, &dumb.pitch,
					     &dumb.bytes));
	assert_false(drmModeMapDumbBuffer(kms->fd, dumb.handle, &offset));
	dumb.pixels = mmap(NULL, dumb.bytes, PROT_READ | PROT_WRITE, MAP_SHARED,
			   kms->fd, (off_t)offset);
	assert_ptr_not_equal(dumb.pixels, MAP_FAILED);
	for (size_t i = 0; colour && i < dumb.bytes / sizeof(colour); i++)
		dumb.pixels[i] = colour;
	return dumb;
}

uint32_t fb_try(struct kms *kms, uint32_t handle, uint32_t format,
		uint32_t pitch, uint32_t offset)
{
	uint32_t fb = 0;

	drmModeAddFB2(kms->fd, WIDTH, HEIGHT, format, (uint32_t[4]){ handle },
		      (uint32_t[4]){ pitch }, (uint32_t[4]){ offset }, &fb, 0);
	return fb;
}

static uint32_t fb_of_handle(struct kms *kms, uint32_t handle)
{
	uint32_t fb = fb_try(kms, handle, DRM_FORMAT_XRGB8888, 4 * WIDTH, 0);

	assert_true(fb);
	assert_false(drmCloseBufferHandle(kms->fd, handle));
	return fb;
}

uint32_t fb_of_colour(struct kms *kms, uint32_t colour)
{
	struct dumb dumb = dumb_create(kms, WIDTH, HEIGHT, colour);

	munmap(dumb.pixels, dumb.bytes);
	return fb_of_handle(kms, dumb.handle);
}

uint32_t fb_of_dma_buf(struct kms *kms, int dma_buf)
{
	uint32_t handle;

	assert_false(drmPrimeFDToHandle(kms->fd, dma_buf, &handle));
	return fb_of_handle(kms, handle);
}

int kms_export(struct kms *kms, const struct buffer *buffer)
{
	int fd;

	assert_false(drmPrimeHandleToFD(kms->client->fd, buffer->handle,
					DRM_CLOEXEC, &fd));
	return fd;
}

void kms_show(struct kms *kms, uint32_t fb)
{
	assert_false(drmModeSetCrtc(kms->fd, kms->crtc, fb, 0, 0,
				    &kms->connector, 1, &kms->mode));
}

static void set(struct kms *kms, drmModeAtomicReq *request, uint32_t object,
		const char *name, uint64_t value)
{
	drmModeObjectProperties *all = drmModeObjectGetProperties(
		kms->fd, object, DRM_MODE_OBJECT_ANY);
	uint32_t id = 0;

	for (uint32_t i = 0; all && i < all->count_props && !id; i++) {
		drmModePropertyRes *property =
			drmModeGetProperty(kms->fd, all->props[i]);

		if (!strcmp(property->name, name))
			id = property->prop_id;
		drmModeFreeProperty(property);
	}
	drmModeFreeObjectProperties(all);
	assert_true(drmModeAtomicAddProperty(request, object, id, value) > 0);
}

int kms_commit(struct kms *kms, uint32_t fb, int in_fence, int *out_fence)
{
	drmModeAtomicReq *request = drmModeAtomicAlloc();
	uint32_t mode;
	int error;

	assert_false(drmModeCreatePropertyBlob(kms->fd, &kms->mode,
					       sizeof(kms->mode), &mode));
	set(kms, request, kms->connector, "CRTC_ID", kms->crtc);
	set(kms, request, kms->crtc, "MODE_ID", mode);
	set(kms, request, kms->crtc, "ACTIVE", 1);
	set(kms, request, kms->crtc, "OUT_FENCE_PTR", (uintptr_t)out_fence);
	set(kms, request, kms->primary, "FB_ID", fb);
	set(kms, request, kms->primary, "CRTC_ID", kms->crtc);
	set(kms, request, kms->primary, "IN_FENCE_FD", in_fence);
	set(kms, request, kms->primary, "SRC_X", 0);
	set(kms, request, kms->primary, "SRC_Y", 0);
	set(kms, request, kms->primary, "SRC_W", WIDTH << 16);
	set(kms, request, kms->primary, "SRC_H", HEIGHT << 16);
	set(kms, request, kms->primary, "CRTC_W", WIDTH);
	set(kms, request, kms->primary, "CRTC_H", HEIGHT);
	error = -drmModeAtomicCommit(kms->fd, request,
				     DRM_MODE_ATOMIC_ALLOW_MODESET |
					     DRM_MODE_ATOMIC_NONBLOCK |
					     DRM_MODE_PAGE_FLIP_EVENT,
				     NULL);
	drmModeDestroyPropertyBlob(kms->fd, mode);
	drmModeAtomicFree(request);
	return error;
}

struct flip kms_await_flip(struct kms *kms)
{
	struct drm_event_vblank event;

	assert_int_equal(
		poll(&(struct pollfd){ kms->fd, POLLIN }, 1, PATIENCE_MS), 1);
	assert_int_equal(read(kms->fd, &event, sizeof(event)), sizeof(event));
	assert_int_equal(event.base.type, DRM_EVENT_FLIP_COMPLETE);
	assert_int_equal(event.crtc_id, kms->crtc);
	return (struct flip){ event.sequence, event.tv_sec * 1000000000LL +
						      event.tv_usec * 1000LL };
}

struct flip kms_flip(struct kms *kms, uint32_t fb)
{
	assert_int_equal(kms_commit(kms, fb, -1, NULL), 0);
	return kms_await_flip(kms);
}

/* By an event: the blocking ioctl gives up after 3 s of CPU time. */
void kms_await_vblanks(struct kms *kms, unsigned int count)
{
	struct drm_event_crtc_sequence event;

	assert_false(drmCrtcQueueSequence(kms->fd, kms->crtc,
					  DRM_CRTC_SEQUENCE_RELATIVE, count,
					  NULL, 0));
	assert_int_equal(read(kms->fd, &event, sizeof(event)), sizeof(event));
	assert_int_equal(event.base.type, DRM_EVENT_CRTC_SEQUENCE);
}

const uint32_t *kms_capture(struct kms *kms)
{
	struct drm_tycho_capture args;

	if (!kms->frame.handle)
		kms->frame = buffer_create(kms->client, FRAME_BYTES, 0);
	args = (struct drm_tycho_capture){ kms->frame.handle };
	assert_int_equal(
		client_ioctl(kms->client, DRM_IOCTL_TYCHO_CAPTURE, &args), 0);
	assert_int_equal(args.width, WIDTH);
	assert_int_equal(args.height, HEIGHT);
	return (const uint32_t *)kms->frame.words;
}

void check_screen_is(struct kms *kms, uint32_t colour)
{
	const uint32_t *frame = kms_capture(kms);

	for (int i = 0; i < WIDTH * HEIGHT; i++)
		if (frame[i] != colour)
			fail_msg("pixel %d is %#x, not %#x", i, frame[i],
				 colour);
}
