/* SPDX-License-Identifier: MIT */
/* The GPU, and sub-devices: sets of its SMs. */
#ifndef DEVICE_H
#define DEVICE_H

#include "runtime/opencl/object.h"

#define DEVICE_QUEUE_PROPERTIES \
	(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE)
/* That of a long16. */
#define DEVICE_ALIGN_BYTES 128
#define DEVICE_PRINT_BYTES (1 << 20)

struct _cl_device_id {
	struct object object;
	cl_device_id parent;
	struct tycho_sm_mask sms;
	cl_uint sm_count;
	/* What clCreateSubDevices() was given. */
	cl_device_partition_property *partition;
	size_t partition_bytes;
};

/* Each is there once, and is held. */
struct device_list {
	cl_device_id *devices;
	cl_uint count;
};

extern struct object_type device_type;

/* The first call opens the GPU. */
cl_int device_find(cl_device_type type, cl_device_id *device);
size_t device_max_allocation_bytes(void);

cl_int device_list_copy(struct device_list *list, const cl_device_id *devices,
			cl_uint count);
/* Whether it has the device, or one of which that is a part. It takes any pointer. */
bool device_list_has(const struct device_list *list, cl_device_id device);
/* For a call's own list, which may be empty, and must lie within this one. */
cl_int device_list_check(const struct device_list *list,
			 const cl_device_id *devices, cl_uint count);
void device_list_free(struct device_list *list);

#endif
