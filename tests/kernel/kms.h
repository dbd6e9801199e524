/* SPDX-License-Identifier: MIT */
/* The master of the display, over libdrm. A failure fails the test. */
#ifndef KMS_H
#define KMS_H

#include <drm_fourcc.h>
#include <xf86drmMode.h>

#include "client.h"

/* The default monitor's preferred mode. */
#define WIDTH 800
#define HEIGHT 600
#define FRAME_BYTES sizeof(uint32_t[HEIGHT][WIDTH])
#define FRAME_NS 16579200LL

struct kms {
	int fd;
	uint32_t connector, crtc, primary;
	drmModeModeInfo mode;
	/* On the render node. */
	struct client *client;
	/* What kms_capture() fills. */
	struct buffer frame;
};

struct dumb {
	uint32_t handle, pitch;
	uint64_t bytes;
	uint32_t *pixels;
};

struct flip {
	uint32_t sequence;
	int64_t ns;
};

int kms_setup(void **state);
int kms_teardown(void **state);
#define KMS_TEST(test) \
	cmocka_unit_test_setup_teardown(test, kms_setup, kms_teardown)

struct dumb dumb_create(struct kms *kms, uint32_t width, uint32_t height,
			uint32_t colour);
/* A framebuffer of the mode's size; or 0, with errno set. */
uint32_t fb_try(struct kms *kms, uint32_t handle, uint32_t format,
		uint32_t pitch, uint32_t offset);
uint32_t fb_of_colour(struct kms *kms, uint32_t colour);
uint32_t fb_of_dma_buf(struct kms *kms, int dma_buf);
/* A dma-buf of one of the client's buffers. */
int kms_export(struct kms *kms, const struct buffer *buffer);

/* By the legacy ioctl. */
void kms_show(struct kms *kms, uint32_t fb);
/*
 * An atomic commit that does not block, and sets the mode if need be. Either fence may
 * be left out, as -1 or NULL. Returns 0 or the errno.
 */
int kms_commit(struct kms *kms, uint32_t fb, int in_fence, int *out_fence);
struct flip kms_await_flip(struct kms *kms);
/* Both of those, with no fences. */
struct flip kms_flip(struct kms *kms, uint32_t fb);
/* Sleeps until so many more vertical blanks have come. */
void kms_await_vblanks(struct kms *kms, unsigned int count);

const uint32_t *kms_capture(struct kms *kms);
void check_screen_is(struct kms *kms, uint32_t colour);

#endif
