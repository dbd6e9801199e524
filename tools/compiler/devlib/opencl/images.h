/* SPDX-License-Identifier: MIT */
/*
 * What all of OpenCL's image functions come down to; both C and OpenCL C read this.
 * An image is the address of a struct clc_image, a colour is the bits of four
 * components, and a position is x, y, and z or the layer.
 */
#ifndef OPENCL_IMAGES_H
#define OPENCL_IMAGES_H

typedef unsigned int quad __attribute__((__ext_vector_type__(4)));

enum image_property {
	IMAGE_WIDTH,
	IMAGE_HEIGHT,
	/* Or the number of layers. */
	IMAGE_DEPTH,
	IMAGE_ORDER,
	IMAGE_TYPE,
};

/* one has the bits of a 1 in the colour's type. */
quad image_sample(unsigned long image, unsigned int sampler, quad position,
		  unsigned int one) __asm__("__tycho_image_sample");
quad image_fetch(unsigned long image, quad position,
		 unsigned int one) __asm__("__tycho_image_fetch");
void image_store(unsigned long image, quad position,
		 quad colour) __asm__("__tycho_image_store");
int image_query(unsigned long image,
		enum image_property property) __asm__("__tycho_image_query");

#endif
