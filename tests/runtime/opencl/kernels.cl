// SPDX-License-Identifier: MIT
/* The kernels that the tests of the API share. */

/* The order of two of these shows in the result. */
kernel void append_digit(global uint *words, uint digit)
{
	words[get_global_id(0)] = words[get_global_id(0)] * 10 + digit;
}

kernel void describe_range(global ulong *out)
{
	size_t n = 0;

	for (int axis = 2; axis >= 0; axis--)
		n = n * get_global_size(axis) + get_global_id(axis) - get_global_offset(axis);
	for (int axis = 0; axis < 3; axis++)
		out[n * 3 + axis] = get_global_id(axis) << 32 | get_group_id(axis) << 12 |
				    get_local_id(axis) << 2 | get_work_dim();
}

struct mixed {
	char small;
	long large;
};

kernel void add_arguments(global long *out, char a, struct mixed b, int3 c, constant int *d,
			  local int *e, global int *null, local short *f)
{
	size_t own = get_local_id(0), other = get_local_size(0) - 1 - own;

	e[own] = own;
	f[own] = 100 * own;
	barrier(CLK_LOCAL_MEM_FENCE);
	out[own] = a + b.small + b.large + c.z + d[1] + e[other] + f[other] + !null;
}

kernel __attribute__((reqd_work_group_size(8, 1, 1))) void in_eights(global uint *words)
{
	words[get_global_id(0)] = get_local_size(0);
}

kernel void greet(global uint *words, uint number)
{
	printf("%s %u %v2hld\n", "launch", number, (int2)(1, -2));
}

/* The CPU or another kernel ends it. */
kernel void await(volatile global uint *flag, uint wanted, local char *room)
{
	while (*flag != wanted)
		;
}

kernel void overrun(global uint *words, uint index)
{
	words[(size_t)index << 10] = 1;
}

kernel void sample(read_only image2d_t image, sampler_t sampler, float2 at, global float4 *out)
{
	*out = read_imagef(image, sampler, at);
}

#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable
kernel void paint(write_only image3d_t image)
{
	int4 at = (int4)(get_global_id(0), get_global_id(1), get_global_id(2), 0);

	write_imageui(image, at, convert_uint4(at));
}
