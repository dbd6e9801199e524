// SPDX-License-Identifier: MIT
/* The module that driver.cu loads. */
#include <cooperative_groups.h>

#define KERNEL extern "C" __global__ void

texture<unsigned char, cudaTextureType2D, cudaReadModeNormalizedFloat> plane;
texture<short> line;
surface<void, cudaSurfaceType2D> canvas;

KERNEL read_fraction(float *out, cudaTextureObject_t object)
{
	*out = tex2DLod<float>(object, 0.75f, 0.25f, 1);
}

KERNEL read_integer(float *out, cudaTextureObject_t object)
{
	*out = tex2DLod<unsigned char>(object, 0.75f, 0.25f, 1);
}

KERNEL read_plane(float *out)
{
	*out = tex2D(plane, 1, 1);
}

KERNEL read_line_and_paint(float *out)
{
	*out = tex1Dfetch(line, 3);
	surf2Dwrite((unsigned char)77, canvas, 0, 0);
}

KERNEL load(float *out, const volatile float *from)
{
	*out = *from;
}

KERNEL count_blocks(float *out)
{
	if (!threadIdx.x)
		atomicAdd(out, 1);
	cooperative_groups::this_grid().sync();
	if (!threadIdx.x && !blockIdx.x)
		out[1] = out[0];
}
