// SPDX-License-Identifier: MIT
/* The platform, and the three functions by which the loader finds it. */
#include "runtime/opencl/platform.h"

#include <string.h>

#include "runtime/opencl/device.h"
#include "runtime/opencl/query.h"

struct _cl_platform_id tycho_platform = { &dispatch_table };

cl_int clIcdGetPlatformIDsKHR(cl_uint room, cl_platform_id *platforms,
			      cl_uint *count)
{
	cl_device_id device;
	bool is_here;

	if (platforms ? !room : !count)
		return CL_INVALID_VALUE;
	/* Many programs take the first platform, and would not try a second. */
	is_here = !LOCKED(device_find(CL_DEVICE_TYPE_ALL, &device));
	if (platforms && is_here)
		*platforms = &tycho_platform;
	if (count)
		*count = is_here;
	return is_here ? CL_SUCCESS : CL_PLATFORM_NOT_FOUND_KHR;
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info name,
			 size_t room, void *value, size_t *bytes)
{
	const struct query q = { room, value, bytes };

	if (platform && platform_check(platform))
		return CL_INVALID_PLATFORM;
	switch (name) {
	case CL_PLATFORM_PROFILE:
		return answer_text(q, PLATFORM_PROFILE);
	case CL_PLATFORM_VERSION:
		return answer_text(q, PLATFORM_VERSION);
	case CL_PLATFORM_NUMERIC_VERSION:
		return answer_uint(q, PLATFORM_NUMERIC_VERSION);
	case CL_PLATFORM_NAME:
	case CL_PLATFORM_VENDOR:
		return answer_text(q, PLATFORM_NAME);
	case CL_PLATFORM_EXTENSIONS:
		return answer_text(q, PLATFORM_EXTENSIONS);
	case CL_PLATFORM_EXTENSIONS_WITH_VERSION:
		return answer_names(q, PLATFORM_EXTENSIONS, EXTENSION_VERSION);
	case CL_PLATFORM_HOST_TIMER_RESOLUTION:
		/* There is no clGetHostTimer(). */
		return answer_ulong(q, 0);
	case CL_PLATFORM_ICD_SUFFIX_KHR:
		return answer_text(q, "TYCHO");
	default:
		return CL_INVALID_VALUE;
	}
}

void *clGetExtensionFunctionAddress(const char *name)
{
	return name && !strcmp(name, "clIcdGetPlatformIDsKHR") ?
		       (void *)clIcdGetPlatformIDsKHR :
		       NULL;
}

void *clGetExtensionFunctionAddressForPlatform(cl_platform_id platform,
					       const char *name)
{
	return platform_check(platform) ? NULL :
					  clGetExtensionFunctionAddress(name);
}

/* The compiler is another program, which has ended with each build. */
cl_int clUnloadPlatformCompiler(cl_platform_id platform)
{
	return platform_check(platform);
}

cl_int clUnloadCompiler(void)
{
	return CL_SUCCESS;
}
