// SPDX-License-Identifier: MIT
/* Making images, and what can be asked about them. */
#include <string.h>

#include "runtime/common/box.h"
#include "runtime/opencl/compiler/compiler.h"
#include "runtime/opencl/query.h"
#include "runtime/opencl/texel.h"

/* The arguments of clCreateImageWithProperties(). */
struct image_args {
	const cl_mem_properties *properties;
	cl_mem_flags flags;
	const cl_image_format *format;
	const cl_image_desc *desc;
	void *host;
};

static bool is_image_type(cl_mem_object_type type)
{
	return type >= CL_MEM_OBJECT_IMAGE2D &&
	       type <= CL_MEM_OBJECT_IMAGE1D_BUFFER;
}

static cl_int set_size(struct image *image, const cl_image_desc *desc)
{
	cl_image_desc *kept = &image->desc;
	cl_mem_object_type type = desc->image_type;
	size_t *size = image->size;

	*kept = (cl_image_desc){ type, desc->image_width };
	size[0] = desc->image_width;
	size[1] = 1;
	size[2] = 1;
	if (type == CL_MEM_OBJECT_IMAGE2D || type == CL_MEM_OBJECT_IMAGE3D ||
	    type == CL_MEM_OBJECT_IMAGE2D_ARRAY) {
		kept->image_height = desc->image_height;
		size[1] = desc->image_height;
	}
	if (type == CL_MEM_OBJECT_IMAGE3D) {
		kept->image_depth = desc->image_depth;
		size[2] = desc->image_depth;
	}
	if (type == CL_MEM_OBJECT_IMAGE1D_ARRAY ||
	    type == CL_MEM_OBJECT_IMAGE2D_ARRAY) {
		kept->image_array_size = desc->image_array_size;
		size[type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? 1 : 2] =
			desc->image_array_size;
	}
	if (!size[0] || !size[1] || !size[2])
		return CL_INVALID_IMAGE_DESCRIPTOR;
	if (size[0] > (type == CL_MEM_OBJECT_IMAGE1D_BUFFER ?
			       TYCHO_MAX_IMAGE_WIDTH :
			       TYCHO_MAX_IMAGE_SIZE) ||
	    size[1] > TYCHO_MAX_IMAGE_SIZE || size[2] > TYCHO_MAX_IMAGE_SIZE)
		return CL_INVALID_IMAGE_SIZE;
	return CL_SUCCESS;
}

static bool has_slices(const struct image *image)
{
	return image->desc.image_depth || image->desc.image_array_size;
}

static cl_int set_pitches(struct image *image, const cl_image_desc *desc,
			  bool has_host)
{
	size_t row_bytes = image->size[0] * image->texel_bytes;
	size_t row = desc->image_row_pitch ?: row_bytes;
	size_t least = row * (image->desc.image_height ?: 1);
	size_t slice = has_slices(image) ? desc->image_slice_pitch ?: least :
					   least;

	if (!has_host && (desc->image_row_pitch || desc->image_slice_pitch))
		return CL_INVALID_IMAGE_DESCRIPTOR;
	if (row < row_bytes || row % image->texel_bytes || slice < least ||
	    slice % row)
		return CL_INVALID_IMAGE_DESCRIPTOR;
	image->row_pitch =
		desc->image_type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? slice : row;
	image->slice_pitch = slice;
	image->desc.image_row_pitch = row;
	image->desc.image_slice_pitch = has_slices(image) ? slice : 0;
	return CL_SUCCESS;
}

static size_t image_bytes(const struct image *image)
{
	return image->size[0] * image->size[1] * image->size[2] *
	       image->texel_bytes;
}

static cl_int check_buffer(cl_context context, const struct image *image,
			   struct image_args *args)
{
	cl_mem buffer = args->desc->buffer;

	if (image->desc.image_type != CL_MEM_OBJECT_IMAGE1D_BUFFER) {
		if (buffer && image->desc.image_type == CL_MEM_OBJECT_IMAGE2D)
			return CL_INVALID_OPERATION;
		return buffer ? CL_INVALID_IMAGE_DESCRIPTOR :
				memory_check_flags(args->flags, args->host);
	}
	if (memory_check(buffer, context, false) ||
	    buffer->bytes < image_bytes(image))
		return CL_INVALID_IMAGE_DESCRIPTOR;
	return memory_inherit_flags(buffer, &args->flags) ?:
		       args->host ? CL_INVALID_HOST_PTR :
				    CL_SUCCESS;
}

static cl_int plan(cl_context context, struct image_args *args,
		   struct image *image)
{
	const cl_image_desc *desc = args->desc;
	cl_int error;

	if (!args->format || !texel_bytes(args->format))
		return CL_INVALID_IMAGE_FORMAT_DESCRIPTOR;
	if (!desc || !is_image_type(desc->image_type) || desc->num_mip_levels ||
	    desc->num_samples)
		return CL_INVALID_IMAGE_DESCRIPTOR;
	image->format = *args->format;
	image->texel_bytes = texel_bytes(args->format);
	error = memory_check_properties(args->properties) ?:
							    set_size(image, desc);
	error = error ?: check_buffer(context, image, args);
	error = error ?: set_pitches(image, desc, args->host);
	if (error || !texel_is_supported(args->format))
		return error ?: CL_IMAGE_FORMAT_NOT_SUPPORTED;
	return image_bytes(image) > device_max_allocation_bytes() ?
		       CL_MEM_OBJECT_ALLOCATION_FAILURE :
		       CL_SUCCESS;
}

static cl_int allocate(cl_mem memory, void *host)
{
	struct image *image = &memory->image;
	size_t row_bytes = image->size[0] * image->texel_bytes;
	cl_int error = memory_allocate(memory, host);
	const struct tycho_copy copy = {
		{ (uintptr_t)memory->storage.cpu, row_bytes,
		  row_bytes * image->size[1] },
		{ (uintptr_t)host, image->row_pitch, image->slice_pitch },
		row_bytes,
		image->size[1],
		image->size[2],
	};

	if (error || !host)
		return error;
	box_move(&copy);
	/* The pitches were only those of the copy. */
	if (!memory->host_pointer)
		set_pitches(image, &(cl_image_desc){ memory->type }, false);
	return CL_SUCCESS;
}

static cl_int describe(cl_mem memory)
{
	struct image *image = &memory->image;
	cl_image_desc shape = image->desc;
	struct clc_image descriptor;

	shape.image_row_pitch = 0;
	shape.image_slice_pitch = 0;
	if (!clc_image_describe(&image->format, &shape, memory->storage.address,
				&descriptor))
		return CL_IMAGE_FORMAT_NOT_SUPPORTED;
	if (pool_take(sizeof(descriptor), MEMORY_DEVICE, &image->descriptor))
		return CL_MEM_OBJECT_ALLOCATION_FAILURE;
	memcpy(image->descriptor.cpu, &descriptor, sizeof(descriptor));
	image->write_swizzle = descriptor.write_swizzle;
	return CL_SUCCESS;
}

static cl_int create(cl_context context, struct image_args args, cl_mem *result)
{
	struct image image = { 0 };
	cl_int error = plan(context, &args, &image);
	cl_mem memory;

	if (error)
		return error;
	memory = memory_new(context, image.desc.image_type,
			    args.flags ?: CL_MEM_READ_WRITE,
			    image_bytes(&image));
	if (!memory)
		return CL_OUT_OF_HOST_MEMORY;
	memory->has_properties = args.properties;
	memory->image = image;
	if (args.desc->buffer)
		memory_borrow(memory, args.desc->buffer, 0);
	else
		error = allocate(memory, args.host);
	error = error ?: describe(memory);
	if (error)
		return object_abandon(memory, error);
	*result = memory;
	return CL_SUCCESS;
}

cl_mem clCreateImageWithProperties(cl_context context,
				   const cl_mem_properties *properties,
				   cl_mem_flags flags,
				   const cl_image_format *format,
				   const cl_image_desc *desc, void *host,
				   cl_int *error)
{
	const struct image_args args = { properties, flags, format, desc,
					 host };
	cl_mem image = NULL;

	report(error, LOCKED(object_check(&context_type, context) ?:
				     create(context, args, &image)));
	return image;
}

cl_mem clCreateImage(cl_context context, cl_mem_flags flags,
		     const cl_image_format *format, const cl_image_desc *desc,
		     void *host, cl_int *error)
{
	return clCreateImageWithProperties(context, NULL, flags, format, desc,
					   host, error);
}

/* OpenCL 1.1 had no descriptors. */
static cl_mem create_old(cl_context context, cl_mem_flags flags,
			 const cl_image_format *format,
			 const cl_image_desc *desc, void *host, cl_int *result)
{
	cl_int error;
	cl_mem image =
		clCreateImage(context, flags, format, desc, host, &error);

	report(result, error == CL_INVALID_IMAGE_DESCRIPTOR ?
			       CL_INVALID_IMAGE_SIZE :
			       error);
	return image;
}

cl_mem clCreateImage2D(cl_context context, cl_mem_flags flags,
		       const cl_image_format *format, size_t width,
		       size_t height, size_t row_pitch, void *host,
		       cl_int *error)
{
	const cl_image_desc desc = { CL_MEM_OBJECT_IMAGE2D, width, height,
				     .image_row_pitch = row_pitch };

	return create_old(context, flags, format, &desc, host, error);
}

cl_mem clCreateImage3D(cl_context context, cl_mem_flags flags,
		       const cl_image_format *format, size_t width,
		       size_t height, size_t depth, size_t row_pitch,
		       size_t slice_pitch, void *host, cl_int *error)
{
	const cl_image_desc desc = { CL_MEM_OBJECT_IMAGE3D,
				     width,
				     height,
				     depth > 1 ? depth : 0,
				     0,
				     row_pitch,
				     slice_pitch };

	return create_old(context, flags, format, &desc, host, error);
}

static cl_int list_formats(cl_mem_flags flags, cl_mem_object_type type,
			   cl_uint room, cl_image_format *formats,
			   cl_uint *count)
{
	/* That is an option of OpenCL 3.0, for which there is then no format. */
	bool is_read_write = flags & CL_MEM_KERNEL_READ_AND_WRITE;
	cl_image_format format;
	cl_uint n = 0;

	flags &= ~(cl_mem_flags)CL_MEM_KERNEL_READ_AND_WRITE;
	if (memory_check_flags(flags, NULL) == CL_INVALID_VALUE ||
	    !is_image_type(type) || (formats && !room))
		return CL_INVALID_VALUE;
	for (; !is_read_write && clc_image_format_at(n, &format); n++)
		if (formats && n < room)
			formats[n] = format;
	if (count)
		*count = n;
	return CL_SUCCESS;
}

cl_int clGetSupportedImageFormats(cl_context context, cl_mem_flags flags,
				  cl_mem_object_type type, cl_uint room,
				  cl_image_format *formats, cl_uint *count)
{
	return LOCKED(object_check(&context_type, context) ?:
			      list_formats(flags, type, room, formats, count));
}

static cl_int get_info(cl_mem memory, cl_image_info name, struct query q)
{
	const struct image *image = &memory->image;

	if (memory->type == CL_MEM_OBJECT_BUFFER)
		return CL_INVALID_MEM_OBJECT;
	switch (name) {
	case CL_IMAGE_FORMAT:
		return answer(q, &image->format, sizeof(image->format));
	case CL_IMAGE_ELEMENT_SIZE:
		return answer_size(q, image->texel_bytes);
	case CL_IMAGE_ROW_PITCH:
		return answer_size(q, image->desc.image_row_pitch);
	case CL_IMAGE_SLICE_PITCH:
		return answer_size(q, image->desc.image_slice_pitch);
	case CL_IMAGE_WIDTH:
		return answer_size(q, image->desc.image_width);
	case CL_IMAGE_HEIGHT:
		return answer_size(q, image->desc.image_height);
	case CL_IMAGE_DEPTH:
		return answer_size(q, image->desc.image_depth);
	case CL_IMAGE_ARRAY_SIZE:
		return answer_size(q, image->desc.image_array_size);
	case CL_IMAGE_BUFFER:
		return answer_pointer(q, memory->parent);
	case CL_IMAGE_NUM_MIP_LEVELS:
	case CL_IMAGE_NUM_SAMPLES:
		return answer_uint(q, 0);
	default:
		return CL_INVALID_VALUE;
	}
}

cl_int clGetImageInfo(cl_mem image, cl_image_info name, size_t room,
		      void *value, size_t *bytes)
{
	return LOCKED(object_check(&memory_type, image) ?:
			      get_info(image, name,
				       (struct query){ room, value, bytes }));
}
