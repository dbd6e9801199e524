// SPDX-License-Identifier: MIT
/* OpenCL's image formats and samplers, in the hardware's terms. */
#include "runtime/opencl/compiler/compiler.h"

#define COUNT(array) (sizeof(array) / sizeof(*(array)))
#define SWIZZLE(a, b, c, d) ((a) | (b) << 8 | (c) << 16 | (d) << 24)
#define ZERO CLC_SWIZZLE_ZERO
#define ONE CLC_SWIZZLE_ONE

enum allowed_types {
	ANY_TYPE,
	ONLY_BYTES,
	NO_INTEGERS,
};

/* A border's texels are zeros, so the swizzle gives it the right alpha too. */
static const struct order {
	cl_channel_order order;
	unsigned int channels;
	uint32_t read_swizzle, write_swizzle;
	enum allowed_types allowed;
} orders[] = {
	{ CL_RGBA, 4, SWIZZLE(0, 1, 2, 3), SWIZZLE(0, 1, 2, 3) },
	{ CL_BGRA, 4, SWIZZLE(2, 1, 0, 3), SWIZZLE(2, 1, 0, 3), ONLY_BYTES },
	{ CL_ARGB, 4, SWIZZLE(1, 2, 3, 0), SWIZZLE(3, 0, 1, 2), ONLY_BYTES },
	{ CL_RG, 2, SWIZZLE(0, 1, ZERO, ONE), SWIZZLE(0, 1, 0, 0) },
	{ CL_RA, 2, SWIZZLE(0, ZERO, ZERO, 1), SWIZZLE(0, 3, 0, 0) },
	{ CL_R, 1, SWIZZLE(0, ZERO, ZERO, ONE), 0 },
	{ CL_A, 1, SWIZZLE(ZERO, ZERO, ZERO, 0), 3 },
	{ CL_INTENSITY, 1, SWIZZLE(0, 0, 0, 0), 0, NO_INTEGERS },
	{ CL_LUMINANCE, 1, SWIZZLE(0, 0, 0, ONE), 0, NO_INTEGERS },
};

static const struct type {
	cl_channel_type type;
	enum tycho_channel_kind kind;
	unsigned int bytes;
} types[] = {
	{ CL_UNORM_INT8, TYCHO_CHANNEL_UNORM, 1 },
	{ CL_UNORM_INT16, TYCHO_CHANNEL_UNORM, 2 },
	{ CL_SNORM_INT8, TYCHO_CHANNEL_SNORM, 1 },
	{ CL_SNORM_INT16, TYCHO_CHANNEL_SNORM, 2 },
	{ CL_UNSIGNED_INT8, TYCHO_CHANNEL_UNSIGNED, 1 },
	{ CL_UNSIGNED_INT16, TYCHO_CHANNEL_UNSIGNED, 2 },
	{ CL_UNSIGNED_INT32, TYCHO_CHANNEL_UNSIGNED, 4 },
	{ CL_SIGNED_INT8, TYCHO_CHANNEL_SIGNED, 1 },
	{ CL_SIGNED_INT16, TYCHO_CHANNEL_SIGNED, 2 },
	{ CL_SIGNED_INT32, TYCHO_CHANNEL_SIGNED, 4 },
	{ CL_HALF_FLOAT, TYCHO_CHANNEL_FLOAT, 2 },
	{ CL_FLOAT, TYCHO_CHANNEL_FLOAT, 4 },
};

struct format {
	const struct order *order;
	const struct type *type;
};

static bool is_integer(const struct type *type)
{
	return type->kind == TYCHO_CHANNEL_UNSIGNED ||
	       type->kind == TYCHO_CHANNEL_SIGNED;
}

static bool format_at(size_t index, struct format *format)
{
	for (size_t n = 0; n < COUNT(orders) * COUNT(types); n++) {
		const struct order *order = &orders[n / COUNT(types)];
		const struct type *type = &types[n % COUNT(types)];

		if ((order->allowed == ONLY_BYTES && type->bytes > 1) ||
		    (order->allowed == NO_INTEGERS && is_integer(type)) ||
		    index--)
			continue;
		*format = (struct format){ order, type };
		return true;
	}
	return false;
}

bool clc_image_format_at(size_t index, cl_image_format *format)
{
	struct format found;

	if (!format_at(index, &found))
		return false;
	*format = (cl_image_format){ found.order->order, found.type->type };
	return true;
}

static bool find_format(const cl_image_format *wanted, struct format *format)
{
	for (size_t n = 0; format_at(n, format); n++)
		if (format->order->order == wanted->image_channel_order &&
		    format->type->type == wanted->image_channel_data_type)
			return true;
	return false;
}

static bool set_size(uint32_t *field, size_t size, size_t most)
{
	*field = size;
	return size && size <= most;
}

static bool set_shape(struct tycho_image *view, const cl_image_desc *shape,
		      size_t texel_bytes)
{
	cl_mem_object_type type = shape->image_type;
	bool is_array = type == CL_MEM_OBJECT_IMAGE1D_ARRAY ||
			type == CL_MEM_OBJECT_IMAGE2D_ARRAY;
	bool has_slices = type == CL_MEM_OBJECT_IMAGE3D ||
			  type == CL_MEM_OBJECT_IMAGE2D_ARRAY;
	size_t row_bytes = shape->image_width * texel_bytes;
	size_t pitch = shape->image_row_pitch ?: row_bytes;

	/* To the hardware, its layers are rows. */
	if (type == CL_MEM_OBJECT_IMAGE1D_ARRAY)
		pitch = shape->image_slice_pitch ?: pitch;
	view->flags = is_array ? TYCHO_IMAGE_LAYERED : 0;
	if ((has_slices || type == CL_MEM_OBJECT_IMAGE2D) &&
	    !set_size(&view->height, shape->image_height, TYCHO_MAX_IMAGE_SIZE))
		return false;
	if ((has_slices || is_array) &&
	    !set_size(&view->depth,
		      is_array ? shape->image_array_size : shape->image_depth,
		      TYCHO_MAX_IMAGE_SIZE))
		return false;
	if (has_slices && shape->image_slice_pitch &&
	    shape->image_slice_pitch != pitch * view->height)
		return false;
	return set_size(&view->width, shape->image_width,
			TYCHO_MAX_IMAGE_WIDTH) &&
	       set_size(&view->pitch_bytes, pitch, UINT32_MAX) &&
	       pitch >= row_bytes && !(pitch % texel_bytes) &&
	       !(view->address % texel_bytes);
}

bool clc_image_describe(const cl_image_format *format,
			const cl_image_desc *shape, uint64_t address,
			struct clc_image *image)
{
	struct tycho_image view = { .address = address, .levels = 1 };
	struct format f;

	if (!find_format(format, &f) ||
	    !set_shape(&view, shape, (size_t)f.order->channels * f.type->bytes))
		return false;
	view.format = TYCHO_IMAGE_FORMAT(f.type->kind, f.type->bytes,
					 f.order->channels);
	image->channel_order = f.order->order;
	image->channel_type = f.type->type;
	image->read_swizzle = f.order->read_swizzle;
	image->write_swizzle = f.order->write_swizzle;
	for (size_t n = 0; n < sizeof(image->views) / sizeof(view); n++) {
		size_t mode = n / 4, is_linear = n / 2 % 2,
		       is_normalized = n % 2;
		struct tycho_image *to =
			&image->views[mode][is_linear][is_normalized];

		*to = view;
		memset(to->address_modes, (int)mode, sizeof(to->address_modes));
		if (is_linear && !is_integer(f.type))
			to->flags |= TYCHO_IMAGE_LINEAR;
		if (is_normalized)
			to->flags |= TYCHO_IMAGE_NORMALIZED;
	}
	return true;
}

uint64_t clc_sampler(bool is_normalized, cl_addressing_mode addressing,
		     cl_filter_mode filter)
{
	uint64_t bits = (is_normalized ? CLC_SAMPLER_NORMALIZED : 0) |
			(filter == CL_FILTER_LINEAR ? CLC_SAMPLER_LINEAR :
						      CLC_SAMPLER_NEAREST);

	switch (addressing) {
	case CL_ADDRESS_CLAMP_TO_EDGE:
		return bits | CLC_SAMPLER_CLAMP_TO_EDGE;
	case CL_ADDRESS_CLAMP:
		return bits | CLC_SAMPLER_CLAMP;
	case CL_ADDRESS_REPEAT:
		return bits | CLC_SAMPLER_REPEAT;
	case CL_ADDRESS_MIRRORED_REPEAT:
		return bits | CLC_SAMPLER_MIRRORED_REPEAT;
	default:
		return bits;
	}
}
