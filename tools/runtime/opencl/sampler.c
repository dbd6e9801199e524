// SPDX-License-Identifier: MIT
#include "runtime/opencl/sampler.h"

#include "runtime/opencl/query.h"

static void destroy(void *handle)
{
	object_drop(((cl_sampler)handle)->context);
}

struct object_type sampler_type = { sizeof(struct _cl_sampler),
				    CL_INVALID_SAMPLER, destroy };

static bool set_property(cl_sampler sampler, cl_sampler_properties name,
			 cl_sampler_properties value)
{
	for (size_t n = 0; n < sampler->property_count; n += 2)
		if (sampler->properties[n] == name)
			return false;
	if (name == CL_SAMPLER_NORMALIZED_COORDS && value <= CL_TRUE)
		sampler->is_normalized = value;
	else if (name == CL_SAMPLER_ADDRESSING_MODE &&
		 value >= CL_ADDRESS_NONE &&
		 value <= CL_ADDRESS_MIRRORED_REPEAT)
		sampler->addressing = value;
	else if (name == CL_SAMPLER_FILTER_MODE &&
		 (value == CL_FILTER_NEAREST || value == CL_FILTER_LINEAR))
		sampler->filter = value;
	else
		return false;
	sampler->properties[sampler->property_count++] = name;
	sampler->properties[sampler->property_count++] = value;
	return true;
}

static cl_int create(cl_context context, const cl_sampler_properties *list,
		     bool reports_list, cl_sampler *result)
{
	cl_sampler sampler = object_new(&sampler_type);

	if (!sampler)
		return CL_OUT_OF_HOST_MEMORY;
	sampler->context = object_hold(context);
	sampler->is_normalized = CL_TRUE;
	sampler->addressing = CL_ADDRESS_CLAMP;
	sampler->filter = CL_FILTER_NEAREST;
	for (; list && *list; list += 2)
		if (!set_property(sampler, list[0], list[1]))
			return object_abandon(sampler, CL_INVALID_VALUE);
	sampler->property_count = reports_list ? sampler->property_count + 1 :
						 0;
	*result = sampler;
	return CL_SUCCESS;
}

cl_sampler clCreateSamplerWithProperties(cl_context context,
					 const cl_sampler_properties *list,
					 cl_int *error)
{
	cl_sampler sampler = NULL;

	report(error, LOCKED(object_check(&context_type, context) ?:
				     create(context, list, list, &sampler)));
	return sampler;
}

cl_sampler clCreateSampler(cl_context context, cl_bool is_normalized,
			   cl_addressing_mode addressing, cl_filter_mode filter,
			   cl_int *error)
{
	const cl_sampler_properties list[7] = {
		CL_SAMPLER_NORMALIZED_COORDS, is_normalized,
		CL_SAMPLER_ADDRESSING_MODE,   addressing,
		CL_SAMPLER_FILTER_MODE,	      filter
	};
	cl_sampler sampler = NULL;

	report(error, LOCKED(object_check(&context_type, context) ?:
				     create(context, list, false, &sampler)));
	return sampler;
}

cl_int clRetainSampler(cl_sampler sampler)
{
	return LOCKED(object_retain(&sampler_type, sampler));
}

cl_int clReleaseSampler(cl_sampler sampler)
{
	return LOCKED(object_release(&sampler_type, sampler));
}

static cl_int get_info(cl_sampler sampler, cl_sampler_info name, struct query q)
{
	switch (name) {
	case CL_SAMPLER_REFERENCE_COUNT:
		return answer_uint(q, sampler->object.references);
	case CL_SAMPLER_CONTEXT:
		return answer_pointer(q, sampler->context);
	case CL_SAMPLER_NORMALIZED_COORDS:
		return answer_uint(q, sampler->is_normalized);
	case CL_SAMPLER_ADDRESSING_MODE:
		return answer_uint(q, sampler->addressing);
	case CL_SAMPLER_FILTER_MODE:
		return answer_uint(q, sampler->filter);
	case CL_SAMPLER_PROPERTIES:
		return answer(q, sampler->properties,
			      sampler->property_count *
				      sizeof(*sampler->properties));
	default:
		return CL_INVALID_VALUE;
	}
}

cl_int clGetSamplerInfo(cl_sampler sampler, cl_sampler_info name, size_t room,
			void *value, size_t *bytes)
{
	return LOCKED(object_check(&sampler_type, sampler) ?:
			      get_info(sampler, name,
				       (struct query){ room, value, bytes }));
}
