// SPDX-License-Identifier: MIT
/* Where a work-item is in its NDRange, of which this launch may be only a part. */
#include "compiler/devlib/opencl/environment.h"

#define BUILTIN __attribute__((__overloadable__, __const__, __always_inline__))
#define BY_AXIS(read, field, beyond)  \
	(axis == 0 ? read(field[0]) : \
	 axis == 1 ? read(field[1]) : \
	 axis == 2 ? read(field[2]) : \
		     (beyond))

/* libclc's. */
size_t get_local_id(unsigned int axis) __asm__("_Z12get_local_idj");
size_t get_local_size(unsigned int axis) __asm__("_Z14get_local_sizej");

BUILTIN unsigned int get_work_dim(void)
{
	return ENVIRONMENT_32(work_dim);
}

BUILTIN size_t get_global_offset(unsigned int axis)
{
	return BY_AXIS(ENVIRONMENT_64, global_offset, 0);
}

BUILTIN size_t get_num_groups(unsigned int axis)
{
	return BY_AXIS(ENVIRONMENT_32, groups, 1);
}

BUILTIN size_t get_group_id(unsigned int axis)
{
	unsigned int block = axis == 0 ? __nvvm_read_ptx_sreg_ctaid_x() :
			     axis == 1 ? __nvvm_read_ptx_sreg_ctaid_y() :
			     axis == 2 ? __nvvm_read_ptx_sreg_ctaid_z() :
					 0;

	return block + BY_AXIS(ENVIRONMENT_32, first_group, 0);
}

BUILTIN size_t get_global_size(unsigned int axis)
{
	return get_num_groups(axis) * get_local_size(axis);
}

BUILTIN size_t get_global_id(unsigned int axis)
{
	return get_group_id(axis) * get_local_size(axis) + get_local_id(axis) +
	       get_global_offset(axis);
}
