// SPDX-License-Identifier: MIT
#version 450
layout(local_size_x = 8, local_size_y = 4, local_size_z = 3) in;
layout(binding = 1) coherent buffer Out {
	uint sum, least, most, all_bits, any_bits, parity, swapped, winners;
	int lowest, highest;
	uint ticket, lock;
	uvec4 results[];
};

shared uvec3 ids[96];
shared uint arrived;

void main()
{
	uvec3 size = gl_NumWorkGroups * gl_WorkGroupSize, id = gl_GlobalInvocationID;
	uint n = id.x + size.x * (id.y + size.y * id.z), local = gl_LocalInvocationIndex;

	if (local == 0)
		arrived = 0;
	barrier();
	ids[local] = gl_LocalInvocationID + 10 * gl_WorkGroupID;
	atomicAdd(arrived, 1);
	memoryBarrierShared();
	barrier();
	results[n] = uvec4(ids[95 - local], arrived);

	atomicAdd(sum, n);
	atomicMin(least, n + 5);
	atomicMax(most, n - 2);
	atomicAnd(all_bits, n | 0x1000);
	atomicOr(any_bits, n);
	atomicXor(parity, n * n);
	atomicAdd(swapped, atomicExchange(ticket, 2));
	atomicMin(lowest, int(n) - 9);
	atomicMax(highest, int(n) - 9);
	if (atomicCompSwap(lock, 0, n + 1) == 0)
		atomicAdd(winners, 1);
}
