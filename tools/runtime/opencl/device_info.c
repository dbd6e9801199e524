// SPDX-License-Identifier: MIT
/* clGetDeviceInfo(). */
#include <stdio.h>

#include "runtime/opencl/compiler/compiler.h"
#include "runtime/opencl/device.h"
#include "runtime/opencl/platform.h"
#include "runtime/opencl/query.h"
#include "tycho_isa.h"

/* The ID of virtual PCI devices, which the GPU has on every carrier. */
#define VENDOR_ID 0x1af4
/* Hardware has no tables of these. Each takes 8 bytes of the parameters. */
#define MAX_HANDLE_ARGS 128
#define IEEE_754                                                 \
	(CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST | \
	 CL_FP_ROUND_TO_ZERO | CL_FP_ROUND_TO_INF | CL_FP_FMA)

struct number {
	cl_device_info name;
	cl_ulong value;
};

static bool find(const struct number *table, size_t count, cl_device_info name,
		 cl_ulong *value)
{
	for (size_t n = 0; n < count; n++) {
		if (table[n].name == name) {
			*value = table[n].value;
			return true;
		}
	}
	return false;
}

static bool has_doubles(void)
{
	return runtime.chip->features & TYCHO_FEATURE_DOUBLE;
}

static bool find_32_bits(cl_device_id device, cl_device_info name,
			 cl_ulong *value)
{
	const struct number table[] = {
		{ CL_DEVICE_VENDOR_ID, VENDOR_ID },
		{ CL_DEVICE_NUMERIC_VERSION, PLATFORM_NUMERIC_VERSION },
		{ CL_DEVICE_MAX_COMPUTE_UNITS, device->sm_count },
		{ CL_DEVICE_MAX_CLOCK_FREQUENCY,
		  runtime.chip->clock_khz / 1000 },
		{ CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS, 3 },
		{ CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR, 1 },
		{ CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT, 1 },
		{ CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT, 1 },
		{ CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG, 1 },
		{ CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT, 1 },
		{ CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE, has_doubles() },
		{ CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF, 0 },
		{ CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR, 1 },
		{ CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT, 1 },
		{ CL_DEVICE_NATIVE_VECTOR_WIDTH_INT, 1 },
		{ CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG, 1 },
		{ CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT, 1 },
		{ CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE, has_doubles() },
		{ CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF, 0 },
		{ CL_DEVICE_ADDRESS_BITS, 64 },
		{ CL_DEVICE_ENDIAN_LITTLE, CL_TRUE },
		{ CL_DEVICE_IMAGE_SUPPORT, CL_TRUE },
		{ CL_DEVICE_MAX_READ_IMAGE_ARGS, MAX_HANDLE_ARGS },
		{ CL_DEVICE_MAX_WRITE_IMAGE_ARGS, MAX_HANDLE_ARGS },
		{ CL_DEVICE_MAX_SAMPLERS, MAX_HANDLE_ARGS },
		{ CL_DEVICE_MAX_CONSTANT_ARGS, MAX_HANDLE_ARGS },
		{ CL_DEVICE_MEM_BASE_ADDR_ALIGN, DEVICE_ALIGN_BYTES * 8UL },
		{ CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE, DEVICE_ALIGN_BYTES },
		/* The device tells its driver nothing of caches. */
		{ CL_DEVICE_GLOBAL_MEM_CACHE_TYPE, CL_NONE },
		{ CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE, 0 },
		{ CL_DEVICE_LOCAL_MEM_TYPE, CL_LOCAL },
		{ CL_DEVICE_ERROR_CORRECTION_SUPPORT,
		  !!(runtime.chip->features & TYCHO_FEATURE_ECC) },
		{ CL_DEVICE_HOST_UNIFIED_MEMORY, CL_FALSE },
		{ CL_DEVICE_AVAILABLE, CL_TRUE },
		{ CL_DEVICE_COMPILER_AVAILABLE, CL_TRUE },
		{ CL_DEVICE_LINKER_AVAILABLE, CL_TRUE },
		{ CL_DEVICE_PREFERRED_INTEROP_USER_SYNC, CL_TRUE },
		{ CL_DEVICE_PARTITION_MAX_SUB_DEVICES,
		  device->sm_count > 1 ? device->sm_count : 0 },
		{ CL_DEVICE_REFERENCE_COUNT, device->object.references },
		/* What OpenCL 2 added, none of which is here. */
		{ CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS },
		{ CL_DEVICE_IMAGE_PITCH_ALIGNMENT },
		{ CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT },
		{ CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE },
		{ CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE },
		{ CL_DEVICE_MAX_ON_DEVICE_QUEUES },
		{ CL_DEVICE_MAX_ON_DEVICE_EVENTS },
		{ CL_DEVICE_PIPE_SUPPORT },
		{ CL_DEVICE_MAX_PIPE_ARGS },
		{ CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS },
		{ CL_DEVICE_PIPE_MAX_PACKET_SIZE },
		{ CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT },
		{ CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT },
		{ CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT },
		{ CL_DEVICE_MAX_NUM_SUB_GROUPS },
		{ CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS },
		{ CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT },
		{ CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT },
		{ CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT },
	};

	return find(table, COUNT_OF(table), name, value);
}

/* Sizes have as many. */
static bool find_64_bits(cl_device_info name, cl_ulong *value)
{
	const struct number table[] = {
		{ CL_DEVICE_TYPE, CL_DEVICE_TYPE_GPU },
		{ CL_DEVICE_MAX_WORK_GROUP_SIZE,
		  runtime.chip->threads_per_block },
		{ CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE,
		  TYCHO_WARP_LANES },
		{ CL_DEVICE_GLOBAL_MEM_SIZE,
		  (cl_ulong)runtime.card.memory_mib << 20 },
		{ CL_DEVICE_GLOBAL_MEM_CACHE_SIZE, 0 },
		{ CL_DEVICE_MAX_MEM_ALLOC_SIZE, device_max_allocation_bytes() },
		{ CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE,
		  device_max_allocation_bytes() },
		{ CL_DEVICE_LOCAL_MEM_SIZE,
		  runtime.chip->shared_bytes_per_block },
		{ CL_DEVICE_MAX_PARAMETER_SIZE,
		  TYCHO_MAX_PARAM_BYTES - sizeof(struct clc_environment) },
		{ CL_DEVICE_IMAGE2D_MAX_WIDTH, TYCHO_MAX_IMAGE_SIZE },
		{ CL_DEVICE_IMAGE2D_MAX_HEIGHT, TYCHO_MAX_IMAGE_SIZE },
		{ CL_DEVICE_IMAGE3D_MAX_WIDTH, TYCHO_MAX_IMAGE_SIZE },
		{ CL_DEVICE_IMAGE3D_MAX_HEIGHT, TYCHO_MAX_IMAGE_SIZE },
		{ CL_DEVICE_IMAGE3D_MAX_DEPTH, TYCHO_MAX_IMAGE_SIZE },
		{ CL_DEVICE_IMAGE_MAX_ARRAY_SIZE, TYCHO_MAX_IMAGE_SIZE },
		{ CL_DEVICE_IMAGE_MAX_BUFFER_SIZE, TYCHO_MAX_IMAGE_WIDTH },
		{ CL_DEVICE_SINGLE_FP_CONFIG,
		  IEEE_754 | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT },
		{ CL_DEVICE_DOUBLE_FP_CONFIG, has_doubles() ? IEEE_754 : 0 },
		{ CL_DEVICE_HALF_FP_CONFIG, 0 },
		{ CL_DEVICE_PROFILING_TIMER_RESOLUTION, 1 },
		{ CL_DEVICE_EXECUTION_CAPABILITIES, CL_EXEC_KERNEL },
		{ CL_DEVICE_QUEUE_ON_HOST_PROPERTIES, DEVICE_QUEUE_PROPERTIES },
		{ CL_DEVICE_PRINTF_BUFFER_SIZE, DEVICE_PRINT_BYTES },
		{ CL_DEVICE_PARTITION_AFFINITY_DOMAIN, 0 },
		/* The least that OpenCL 3.0 allows. */
		{ CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES,
		  CL_DEVICE_ATOMIC_ORDER_RELAXED |
			  CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP },
		{ CL_DEVICE_ATOMIC_FENCE_CAPABILITIES,
		  CL_DEVICE_ATOMIC_ORDER_RELAXED |
			  CL_DEVICE_ATOMIC_ORDER_ACQ_REL |
			  CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP },
		{ CL_DEVICE_SVM_CAPABILITIES },
		{ CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE },
		{ CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE },
		{ CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES },
		{ CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES },
	};

	return find(table, COUNT_OF(table), name, value);
}

static cl_int answer_language(cl_device_info name, struct query q)
{
	static const cl_name_version versions[] = {
		{ CL_MAKE_VERSION(1, 0, 0), "OpenCL C" },
		{ CL_MAKE_VERSION(1, 1, 0), "OpenCL C" },
		{ CL_MAKE_VERSION(1, 2, 0), "OpenCL C" },
		{ CL_MAKE_VERSION(3, 0, 0), "OpenCL C" },
	};
	char extensions[1024];

	snprintf(extensions, sizeof(extensions), PLATFORM_EXTENSIONS " %s",
		 clc_extensions(runtime.chip));
	switch (name) {
	case CL_DEVICE_OPENCL_C_VERSION:
		return answer_text(q, "OpenCL C 1.2 " PLATFORM_NAME);
	case CL_DEVICE_OPENCL_C_ALL_VERSIONS:
		return answer(q, versions, sizeof(versions));
	case CL_DEVICE_EXTENSIONS:
		return answer_text(q, extensions);
	case CL_DEVICE_EXTENSIONS_WITH_VERSION:
		return answer_names(q, extensions, EXTENSION_VERSION);
	case CL_DEVICE_OPENCL_C_FEATURES:
		return answer_names(q, clc_features(runtime.chip),
				    PLATFORM_NUMERIC_VERSION);
	case CL_DEVICE_IL_VERSION:
	case CL_DEVICE_BUILT_IN_KERNELS:
		return answer_text(q, "");
	case CL_DEVICE_ILS_WITH_VERSION:
	case CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION:
		return answer(q, NULL, 0);
	default:
		return CL_INVALID_VALUE;
	}
}

static cl_int get_info(cl_device_id device, cl_device_info name, struct query q)
{
	static const cl_device_partition_property partitions[] = {
		CL_DEVICE_PARTITION_EQUALLY, CL_DEVICE_PARTITION_BY_COUNTS
	};
	const uint32_t *block = runtime.chip->max_block;
	const size_t sizes[] = { block[0], block[1], block[2] };
	char text[sizeof(PLATFORM_NAME) + TYCHO_CHIP_NAME_BYTES];
	cl_ulong value;

	if (find_32_bits(device, name, &value))
		return answer_uint(q, value);
	if (find_64_bits(name, &value))
		return answer_ulong(q, value);
	switch (name) {
	case CL_DEVICE_NAME:
		snprintf(text, sizeof(text), PLATFORM_NAME " %s",
			 runtime.chip->name);
		return answer_text(q, text);
	case CL_DEVICE_VENDOR:
		return answer_text(q, PLATFORM_NAME);
	case CL_DRIVER_VERSION:
		return answer_text(q, TYCHO_VERSION);
	case CL_DEVICE_PROFILE:
		return answer_text(q, PLATFORM_PROFILE);
	case CL_DEVICE_VERSION:
		return answer_text(q, PLATFORM_VERSION);
	case CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED:
		/* It has passed none. */
		return answer_text(q, "v0000-01-01-00");
	case CL_DEVICE_PLATFORM:
		return answer_pointer(q, &tycho_platform);
	case CL_DEVICE_PARENT_DEVICE:
		return answer_pointer(q, device->parent);
	case CL_DEVICE_MAX_WORK_ITEM_SIZES:
		return answer(q, sizes, sizeof(sizes));
	case CL_DEVICE_PARTITION_PROPERTIES:
		return device->sm_count > 1 ?
			       answer(q, partitions, sizeof(partitions)) :
			       answer_size(q, 0);
	case CL_DEVICE_PARTITION_TYPE:
		return answer(q, device->partition, device->partition_bytes);
	default:
		return answer_language(name, q);
	}
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t room,
		       void *value, size_t *bytes)
{
	return LOCKED(object_check(&device_type, device) ?:
			      get_info(device, name,
				       (struct query){ room, value, bytes }));
}
