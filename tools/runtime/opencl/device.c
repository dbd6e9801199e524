// SPDX-License-Identifier: MIT
#include "runtime/opencl/device.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "runtime/opencl/platform.h"

#define KNOWN_TYPES                                                         \
	(CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU | \
	 CL_DEVICE_TYPE_ACCELERATOR | CL_DEVICE_TYPE_CUSTOM)
/* What OpenCL 1.2 promises of the largest allocation. A small card keeps half. */
#define LEAST_ALLOCATION_MIB 128

/* The SMs of each part. */
struct partition {
	cl_uint sms[TYCHO_MAX_SMS];
	cl_uint count;
	const cl_device_partition_property *properties;
	size_t property_count;
};

static cl_device_id root;

static void destroy(void *handle)
{
	cl_device_id device = handle;

	free(device->partition);
	object_drop(device->parent);
}

struct object_type device_type = { sizeof(struct _cl_device_id),
				   CL_INVALID_DEVICE, destroy };

static cl_int open_root(void)
{
	int error = runtime.device ? 0 : runtime_open();

	/* Most machines with this library have the GPU only in their guests. */
	if (error && error != -ENODEV)
		fprintf(stderr, "tycho: %s\n", gpu_error());
	if (error)
		return CL_DEVICE_NOT_FOUND;
	root = object_new(&device_type);
	if (!root)
		return CL_OUT_OF_HOST_MEMORY;
	gpu_device_sms(runtime.device, &root->sms);
	root->sm_count = gpu_device_sm_count(runtime.device);
	return CL_SUCCESS;
}

cl_int device_find(cl_device_type type, cl_device_id *device)
{
	cl_int error;

	if (!type ||
	    (type != CL_DEVICE_TYPE_ALL && type & ~(cl_device_type)KNOWN_TYPES))
		return CL_INVALID_DEVICE_TYPE;
	if (!(type & (CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_GPU)))
		return CL_DEVICE_NOT_FOUND;
	error = root ? CL_SUCCESS : open_root();
	if (!error)
		*device = root;
	return error;
}

size_t device_max_allocation_bytes(void)
{
	size_t mib = runtime.card.memory_mib;

	return MIN(mib / 2, MAX(mib / 4, LEAST_ALLOCATION_MIB)) << 20;
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type,
		      cl_uint room, cl_device_id *devices, cl_uint *count)
{
	cl_device_id unwanted;
	cl_int error;

	if (platform && platform_check(platform))
		return CL_INVALID_PLATFORM;
	if (devices ? !room : !count)
		return CL_INVALID_VALUE;
	error = LOCKED(device_find(type, devices ?: &unwanted));
	if (count)
		*count = !error;
	return error;
}

/* The whole GPU's references are not counted. */
cl_int clRetainDevice(cl_device_id device)
{
	return LOCKED(root && device == root ?
			      CL_SUCCESS :
			      object_retain(&device_type, device));
}

cl_int clReleaseDevice(cl_device_id device)
{
	return LOCKED(root && device == root ?
			      CL_SUCCESS :
			      object_release(&device_type, device));
}

static cl_int divide_equally(cl_uint sms, struct partition *p)
{
	cl_device_partition_property each = p->properties[1];

	if (each <= 0)
		return CL_INVALID_VALUE;
	if (each > sms)
		return CL_DEVICE_PARTITION_FAILED;
	while (p->count < sms / each)
		p->sms[p->count++] = each;
	p->property_count = 3;
	return CL_SUCCESS;
}

static cl_int divide_by_counts(cl_uint sms, struct partition *p)
{
	const cl_device_partition_property *each = p->properties + 1;

	for (; *each != CL_DEVICE_PARTITION_BY_COUNTS_LIST_END; each++) {
		if (*each < 0 || *each > sms)
			return CL_INVALID_DEVICE_PARTITION_COUNT;
		sms -= *each;
		p->sms[p->count++] = *each;
	}
	p->property_count = p->count + 3;
	return p->count ? CL_SUCCESS : CL_INVALID_DEVICE_PARTITION_COUNT;
}

static cl_int divide(cl_device_id device, struct partition *p)
{
	cl_int error = CL_INVALID_VALUE;

	if (!p->properties || device->sm_count == 1)
		return CL_INVALID_VALUE;
	if (*p->properties == CL_DEVICE_PARTITION_EQUALLY)
		error = divide_equally(device->sm_count, p);
	else if (*p->properties == CL_DEVICE_PARTITION_BY_COUNTS)
		error = divide_by_counts(device->sm_count, p);
	return !error && p->properties[p->property_count - 1] ?
		       CL_INVALID_VALUE :
		       error;
}

/* It takes the parent's SMs from *sm on. */
static cl_device_id new_part(cl_device_id parent, const struct partition *p,
			     cl_uint number, unsigned int *sm)
{
	cl_device_id part = object_new(&device_type);

	if (!part)
		return NULL;
	part->parent = object_hold(parent);
	part->partition_bytes = p->property_count * sizeof(*p->properties);
	part->partition = malloc(part->partition_bytes);
	if (!part->partition) {
		object_release(&device_type, part);
		return NULL;
	}
	memcpy(part->partition, p->properties, part->partition_bytes);
	for (; part->sm_count < p->sms[number]; ++*sm) {
		uint32_t bit = parent->sms.words[*sm / 32] & 1U << *sm % 32;

		part->sms.words[*sm / 32] |= bit;
		part->sm_count += !!bit;
	}
	return part;
}

static cl_int create_parts(cl_device_id device,
			   const cl_device_partition_property *properties,
			   cl_uint room, cl_device_id *parts, cl_uint *count)
{
	struct partition p = { .properties = properties };
	cl_int error = object_check(&device_type, device) ?: divide(device, &p);
	unsigned int sm = 0;

	if (error || (parts && room < p.count))
		return error ?: CL_INVALID_VALUE;
	for (cl_uint n = 0; parts && n < p.count; n++) {
		parts[n] = new_part(device, &p, n, &sm);
		if (parts[n])
			continue;
		while (n--)
			object_release(&device_type, parts[n]);
		return CL_OUT_OF_HOST_MEMORY;
	}
	if (count)
		*count = p.count;
	return CL_SUCCESS;
}

cl_int clCreateSubDevices(cl_device_id device,
			  const cl_device_partition_property *properties,
			  cl_uint room, cl_device_id *parts, cl_uint *count)
{
	return LOCKED(create_parts(device, properties, room, parts, count));
}

static bool is_listed(const struct device_list *list, cl_device_id device)
{
	for (cl_uint n = 0; n < list->count; n++)
		if (list->devices[n] == device)
			return true;
	return false;
}

cl_int device_list_copy(struct device_list *list, const cl_device_id *devices,
			cl_uint count)
{
	*list = (struct device_list){ calloc(count, sizeof(cl_device_id)) };
	if (!list->devices)
		return CL_OUT_OF_HOST_MEMORY;
	for (cl_uint n = 0; n < count; n++)
		if (!is_listed(list, devices[n]))
			list->devices[list->count++] = object_hold(devices[n]);
	return CL_SUCCESS;
}

bool device_list_has(const struct device_list *list, cl_device_id device)
{
	if (object_check(&device_type, device))
		return false;
	while (device && !is_listed(list, device))
		device = device->parent;
	return device;
}

cl_int device_list_check(const struct device_list *list,
			 const cl_device_id *devices, cl_uint count)
{
	if (!devices != !count)
		return CL_INVALID_VALUE;
	for (cl_uint n = 0; n < count; n++)
		if (!device_list_has(list, devices[n]))
			return CL_INVALID_DEVICE;
	return CL_SUCCESS;
}

void device_list_free(struct device_list *list)
{
	while (list->count)
		object_drop(list->devices[--list->count]);
	free(list->devices);
}
