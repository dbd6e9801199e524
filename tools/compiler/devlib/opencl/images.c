// SPDX-License-Identifier: MIT
/* The texture units read images. They cannot write, so plain stores do that. */
#include "compiler/devlib/opencl/images.h"

#include "compiler/devlib/opencl/environment.h"

#define TEX(type, view, at)                                                  \
	({                                                                   \
		__u32 r, g, b, a;                                            \
		__asm__("tex.3d.v4.u32." type                                \
			" {%0, %1, %2, %3}, [%4, {%5, %6, %7, %7}];"         \
			: "=r"(r), "=r"(g), "=r"(b), "=r"(a)                 \
			: "l"(view), "r"((at).x), "r"((at).y), "r"((at).z)); \
		(quad){ r, g, b, a };                                        \
	})

/* Clang makes each sampler in the source with this. */
CONSTANT void *
make_sampler(int bits) __asm__("__translate_sampler_initializer");

CONSTANT void *make_sampler(int bits)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	return (CONSTANT void *)(size_t)bits;
}

static GLOBAL const struct clc_image *image_at(unsigned long address)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	return (GLOBAL const struct clc_image *)address;
}

/* An index that is not constant would put the vector in local memory. */
static __u32 pick(quad from, __u8 index, __u32 one)
{
	__u32 low = index & 1 ? from.y : from.x;
	__u32 high = index & 1 ? from.w : from.z;

	if (index >= CLC_SWIZZLE_ZERO)
		return index == CLC_SWIZZLE_ONE ? one : 0;
	return index & 2 ? high : low;
}

static quad colour_of(unsigned long image, quad texel, __u32 one)
{
	__u32 swizzle = image_at(image)->read_swizzle;

	return (quad){ pick(texel, swizzle, one),
		       pick(texel, swizzle >> 8, one),
		       pick(texel, swizzle >> 16, one),
		       pick(texel, swizzle >> 24, one) };
}

static enum tycho_address_mode address_mode(unsigned int sampler)
{
	switch (sampler & CLC_SAMPLER_ADDRESSING) {
	case CLC_SAMPLER_CLAMP:
		return TYCHO_ADDRESS_BORDER;
	case CLC_SAMPLER_REPEAT:
		return TYCHO_ADDRESS_WRAP;
	case CLC_SAMPLER_MIRRORED_REPEAT:
		return TYCHO_ADDRESS_MIRROR;
	default:
		return TYCHO_ADDRESS_CLAMP;
	}
}

quad image_sample(unsigned long image, unsigned int sampler, quad position,
		  unsigned int one)
{
	GLOBAL const struct tycho_image *view =
		&image_at(image)->views[address_mode(sampler)]
				       [!!(sampler & CLC_SAMPLER_LINEAR)]
				       [sampler & CLC_SAMPLER_NORMALIZED];

	return colour_of(image, TEX("f32", view, position), one);
}

quad image_fetch(unsigned long image, quad position, unsigned int one)
{
	return colour_of(image, TEX("s32", image, position), one);
}

/* Rounds to even; NaN gives 0. */
static __u32 normalize(float value, float least, int most)
{
	float clamped = __builtin_fminf(__builtin_fmaxf(value, least), 1);

	return __builtin_isnan(value) ? 0 :
					__nvvm_f2i_rn(clamped * (float)most);
}

static __u32 encode(__u32 format, __u32 component)
{
	unsigned int bytes = TYCHO_IMAGE_CHANNEL_BYTES(format);
	int most = bytes == 1 ? 0xff : 0xffff;
	union {
		__u32 bits;
		float real;
	} value = { component };

	if (bytes == sizeof(component))
		return component;
	switch (TYCHO_IMAGE_KIND(format)) {
	case TYCHO_CHANNEL_UNSIGNED:
		return __builtin_elementwise_min(component, (__u32)most);
	case TYCHO_CHANNEL_SIGNED:
		return __builtin_elementwise_max(
			__builtin_elementwise_min((int)component, most / 2),
			-most / 2 - 1);
	case TYCHO_CHANNEL_UNORM:
		return normalize(value.real, 0, most);
	case TYCHO_CHANNEL_SNORM:
		return normalize(value.real, -1, most / 2);
	default:
		return __builtin_bit_cast(__u16, (_Float16)value.real);
	}
}

/* A write outside the image is dropped. */
void image_store(unsigned long image, quad position, quad colour)
{
	GLOBAL const struct tycho_image *view = image_at(image)->views[0][0];
	__u32 format = view->format, rows = view->height ?: 1;
	__u32 bytes = TYCHO_IMAGE_CHANNEL_BYTES(format);
	__u32 channels = TYCHO_IMAGE_CHANNELS(format);
	__u32 swizzle = image_at(image)->write_swizzle;
	__u64 row = (__u64)position.z * rows + position.y;
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	GLOBAL char *at = (GLOBAL char *)view->address;

	if (position.x >= view->width || position.y >= rows ||
	    position.z >= (view->depth ?: 1))
		return;
	at += row * view->pitch_bytes + (__u64)position.x * bytes * channels;
#pragma nounroll
	for (; channels--; at += bytes, swizzle >>= 8) {
		__u32 channel = encode(format, pick(colour, swizzle, 0));

		if (bytes == 1)
			*(GLOBAL __u8 *)at = channel;
		else if (bytes == 2)
			*(GLOBAL __u16 *)at = channel;
		else
			*(GLOBAL __u32 *)at = channel;
	}
}

int image_query(unsigned long image, enum image_property property)
{
	GLOBAL const struct tycho_image *view = image_at(image)->views[0][0];

	switch (property) {
	case IMAGE_WIDTH:
		return (int)view->width;
	case IMAGE_HEIGHT:
		return (int)view->height;
	case IMAGE_DEPTH:
		return (int)view->depth;
	case IMAGE_ORDER:
		return (int)image_at(image)->channel_order;
	default:
		return (int)image_at(image)->channel_type;
	}
}
