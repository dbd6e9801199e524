// SPDX-License-Identifier: MIT
// halves.c has what each kernel must store.
#include <cuda_fp16.h>

#define KERNEL extern "C" __global__ void
#define INDEX (blockIdx.x * blockDim.x + threadIdx.x)

// Of every half.
#define FUNCTION(name) \
	KERNEL all_##name(void *, __half *out) { out[INDEX] = h##name(__ushort_as_half(INDEX)); }

FUNCTION(ceil) FUNCTION(floor) FUNCTION(rint) FUNCTION(trunc) FUNCTION(rcp) FUNCTION(sqrt)
FUNCTION(rsqrt) FUNCTION(sin) FUNCTION(cos) FUNCTION(exp) FUNCTION(exp2) FUNCTION(exp10)
FUNCTION(log) FUNCTION(log2) FUNCTION(log10) FUNCTION(tanh)

KERNEL count(void *, __half2 *out)
{
	__shared__ __half2 local;
	__half *lone = (__half *)(out + 1), *ranks = (__half *)(out + 4);
	unsigned short *word = (unsigned short *)(out + 3) + 1;

	local = __float2half2_rn(0);
	__syncthreads();
	atomicAdd(out, __floats2half2_rn(1, -2));
	atomicAdd(threadIdx.x % 4 ? &local.x : &local.y, __half(0.5f));
	ranks[threadIdx.x] = atomicAdd(lone + 1, __half(1));
	atomicCAS(word, 0, 7);
	atomicCAS(word, 8, 9);
	__syncthreads();
	out[2] = local;
}

KERNEL others(const __half2 *in, __half2 *out)
{
	__half2 a = in[0], b = in[1], nan = __half2_raw{ 0x7e01, 0x3c00 };
	__half own = __ushort_as_half(0x7c01 + threadIdx.x);

	out[8] = __hcmadd(a, b, a);
	out[9] = __hfma2_relu(a, b, b);
	out[10] = __hmax2_nan(nan, a);
	out[11] = __hmax2(nan, a);
	*(unsigned int *)&out[12] = __hlt2_mask(a, b) + (a < b) + 2 * (b > -b - b - a * a * a);
	out[13] = a++;
	out[14] = --b + a;
	if (threadIdx.x < 8)
		out[threadIdx.x] = __shfl_xor_sync(0xff, __half2(__shfl_xor_sync(0xff, own, 1), own), 2);
}
