// SPDX-License-Identifier: MIT
/* Mipmapped arrays and gathering. nvcc compiles this too, all but the references. */
#include "cases.h"

#define LEVELS 5
#define SIDE 16

static const cudaChannelFormatDesc single = cudaCreateChannelDesc<float>();

/* Every texel says where it is. */
static float texel(int level, int x, int y = 0, int z = 0)
{
	return level * 10000 + z * 400 + y * 20 + x;
}

static cudaMipmappedArray_t make_mipmap(cudaExtent first, unsigned int flags = 0)
{
	cudaMipmappedArray_t mipmap;

	CHECK(cudaMallocMipmappedArray(&mipmap, &single, first, 99, flags));
	for (int level = 0; level < LEVELS; level++) {
		cudaMemcpy3DParms copy = {};
		std::vector<float> texels;
		cudaExtent &e = copy.extent;

		CHECK(cudaGetMipmappedArrayLevel(&copy.dstArray, mipmap, level));
		CHECK(cudaArrayGetInfo(NULL, &e, NULL, copy.dstArray));
		REQUIRE(e.width == (size_t)SIDE >> level);
		e.height = e.height ?: 1;
		e.depth = e.depth ?: 1;
		for (size_t n = 0; n < e.width * e.height * e.depth; n++)
			texels.push_back(texel(level, n % e.width, n / e.width % e.height,
					       n / e.width / e.height));
		copy.srcPtr = make_cudaPitchedPtr(texels.data(), e.width * sizeof(float), 0, e.height);
		copy.kind = cudaMemcpyHostToDevice;
		CHECK(cudaMemcpy3D(&copy));
	}
	return mipmap;
}

static cudaTextureDesc all_levels()
{
	cudaTextureDesc sampling = {};

	sampling.normalizedCoords = 1;
	sampling.maxMipmapLevelClamp = LEVELS;
	return sampling;
}

static cudaResourceDesc resource_of(cudaMipmappedArray_t mipmap)
{
	cudaResourceDesc resource = { cudaResourceTypeMipmappedArray };

	resource.res.mipmap.mipmap = mipmap;
	return resource;
}

static cudaTextureObject_t texture_of(cudaResourceDesc resource, cudaTextureDesc sampling = all_levels())
{
	cudaTextureObject_t object;

	CHECK(cudaCreateTextureObject(&object, &resource, &sampling, NULL));
	return object;
}

/* Thread t asks for level t / 4 - 1. */
__global__ void sweep(cudaTextureObject_t object, float *out)
{
	out[threadIdx.x] = tex2DLod<float>(object, 0.99f, 0.6f, threadIdx.x / 4.0f - 1);
}

static float swept_texel(int level)
{
	int width = SIDE >> level, height = std::max(width / 2, 1);

	return texel(level, width - 1, (int)(0.6 * height));
}

static void levels_are_biased_clamped_and_mixed()
{
	cudaResourceDesc resource = resource_of(make_mipmap(make_cudaExtent(SIDE, SIDE / 2, 0)));
	const float settings[][3] = { { 0, 0, 9 }, { 0.5, 0, 4 }, { -1, 0.75, 2.5 }, { 0, 0, 0 } };
	Mirror<float> out(28);

	for (const float *s : settings) {
		cudaTextureDesc sampling = all_levels();

		sampling.mipmapFilterMode = cudaFilterModeLinear;
		sampling.mipmapLevelBias = s[0];
		sampling.minMipmapLevelClamp = s[1];
		sampling.maxMipmapLevelClamp = s[2];
		sweep<<<1, out.size()>>>(texture_of(resource, sampling), out.device);
		std::vector<float> got = out.fetch();

		for (size_t t = 0; t < got.size(); t++) {
			float level = fminf(fmaxf(t / 4.0f - 1 + s[0], s[1]), fminf(s[2], LEVELS - 1));
			float share = level - floorf(level);

			REQUIRE(got[t] == swept_texel(floorf(level)) * (1 - share) +
						  swept_texel(ceilf(level)) * share);
		}
	}
}

struct Shapes {
	cudaTextureObject_t line, plane, solid, lines, planes;
};

/* Each gradient is 4 texels long, which is level 2, and the other is shorter. */
__global__ void read_shapes(Shapes s, float *out)
{
	const float at = 0.8f, step = 4.0f / SIDE;

	out[0] = tex1DLod<float>(s.line, at, 2);
	out[1] = tex1DGrad<float>(s.line, at, step / 4, -step);
	out[2] = tex2DLod<float>(s.plane, at, at, 2.3f);
	out[3] = tex2DGrad<float>(s.plane, at, at, make_float2(0, 2 * step), make_float2(0, 0));
	out[4] = tex3DLod<float>(s.solid, at, at, at, 1.7f);
	out[5] = tex3DGrad<float>(s.solid, at, at, at, make_float4(0, 0, 0, 9),
				  make_float4(0.6f * step, 0, 0.8f * step, 9));
	out[6] = tex1DLayeredLod<float>(s.lines, at, 39, 2);
	out[7] = tex1DLayeredGrad<float>(s.lines, at, 39, step, 0);
	out[8] = tex2DLayeredLod<float>(s.planes, at, at, 2, 2);
	out[9] = tex2DLayeredGrad<float>(s.planes, at, at, 2, make_float2(0, 0), make_float2(step, 0));
}

static cudaTextureObject_t shape(size_t height, size_t depth, unsigned int flags = 0)
{
	return texture_of(resource_of(make_mipmap(make_cudaExtent(SIDE, height, depth), flags)));
}

static void each_shape_takes_a_level_or_gradients()
{
	const Shapes shapes = { shape(0, 0), shape(SIDE / 2, 0), shape(SIDE, SIDE),
				shape(0, 40, cudaArrayLayered), shape(SIDE, 3, cudaArrayLayered) };
	const float wanted[] = { texel(2, 3), texel(2, 3, 1), texel(2, 3, 3, 3),
				 texel(2, 3, 0, 39), texel(2, 3, 3, 2) };
	Mirror<float> out(10);

	read_shapes<<<1, 1>>>(shapes, out.device);
	std::vector<float> got = out.fetch();

	for (int n = 0; n < 10; n++)
		REQUIRE(got[n] == wanted[n / 2]);
}

static void mistakes_with_mipmaps_are_refused()
{
	cudaMipmappedArray_t mipmap = make_mipmap(make_cudaExtent(SIDE, SIDE, 0));
	cudaResourceDesc resource = resource_of(mipmap);
	cudaTextureDesc unnormalized = {}, sampling = all_levels();
	float too_many[SIDE * SIDE + 1];
	cudaTextureObject_t object;
	cudaArray_t level;

	FAILS(cudaErrorInvalidValue, cudaGetMipmappedArrayLevel(&level, mipmap, LEVELS));
	CHECK(cudaGetMipmappedArrayLevel(&level, mipmap, 0));
	FAILS(cudaErrorInvalidValue, cudaFreeArray(level));
	FAILS(cudaErrorInvalidValue, cudaMemcpyToArray(level, 0, 0, too_many, sizeof(too_many), cudaMemcpyHostToDevice));
	FAILS(cudaErrorInvalidValue, cudaCreateTextureObject(&object, &resource, &unnormalized, NULL));
	CHECK(cudaFreeMipmappedArray(mipmap));
	FAILS(cudaErrorInvalidResourceHandle, cudaFreeMipmappedArray(mipmap));
	FAILS(cudaErrorInvalidResourceHandle, cudaFreeArray(level));
	FAILS(cudaErrorInvalidResourceHandle, cudaCreateTextureObject(&object, &resource, &sampling, NULL));
	FAILS(cudaErrorInvalidValue, cudaMallocMipmappedArray(&mipmap, &single, make_cudaExtent(0, 1, 0), 1));
	FAILS(cudaErrorInvalidValue, cudaMallocArray(&level, &single, SIDE, 0, cudaArrayTextureGather));
}

#define GATHER_WIDTH 7
#define GATHER_HEIGHT 5

/* From beyond one edge to beyond the other, in quarters of a texel. */
__global__ void gather(cudaTextureObject_t object, float width, float height, float4 *out)
{
	out[blockIdx.x * blockDim.x + threadIdx.x] = tex2Dgather<float4>(
		object, (threadIdx.x / 4.0f - 1) / width, (blockIdx.x / 4.0f - 1) / height, threadIdx.x % 4);
}

static float gathered(int x, int y, int channel, bool wraps)
{
	x = wraps ? (x + GATHER_WIDTH) % GATHER_WIDTH : std::min(std::max(x, 0), GATHER_WIDTH - 1);
	y = wraps ? (y + GATHER_HEIGHT) % GATHER_HEIGHT : std::min(std::max(y, 0), GATHER_HEIGHT - 1);
	return (y * GATHER_WIDTH + x) * 4 + channel;
}

static void a_gather_gives_the_four_texels_of_a_filter()
{
	const int columns = 4 * (GATHER_WIDTH + 2), rows = 4 * (GATHER_HEIGHT + 2);
	const cudaChannelFormatDesc format = cudaCreateChannelDesc<float4>();
	cudaResourceDesc resource = { cudaResourceTypeArray };
	float texels[GATHER_HEIGHT * GATHER_WIDTH * 4];
	Mirror<float4> out(rows * columns);

	for (float &value : texels)
		value = &value - texels;
	CHECK(cudaMallocArray(&resource.res.array.array, &format, GATHER_WIDTH, GATHER_HEIGHT, cudaArrayTextureGather));
	CHECK(cudaMemcpyToArray(resource.res.array.array, 0, 0, texels, sizeof(texels), cudaMemcpyHostToDevice));
	for (int mode = 0; mode < 4; mode++) {
		cudaTextureDesc sampling = {};
		bool wraps = sampling.normalizedCoords = mode % 2;

		sampling.filterMode = mode / 2 ? cudaFilterModeLinear : cudaFilterModePoint;
		gather<<<rows, columns>>>(texture_of(resource, sampling), wraps ? GATHER_WIDTH : 1,
					  wraps ? GATHER_HEIGHT : 1, out.device);
		std::vector<float4> got = out.fetch();

		for (int n = 0; n < rows * columns; n++) {
			int x = floorf(n % columns / 4.0f - 1.5f), y = floorf(n / columns / 4.0f - 1.5f);

			REQUIRE(got[n].x == gathered(x, y + 1, n % 4, wraps));
			REQUIRE(got[n].y == gathered(x + 1, y + 1, n % 4, wraps));
			REQUIRE(got[n].z == gathered(x + 1, y, n % 4, wraps));
			REQUIRE(got[n].w == gathered(x, y, n % 4, wraps));
		}
	}
}

#if __CUDACC_VER_MAJOR__ < 12
texture<float, cudaTextureTypeCubemap> cube;
texture<uchar2, cudaTextureType2D> bytes;

__global__ void read_references(float *out)
{
	uchar4 four = tex2Dgather(bytes, 1, 1, 1);

	out[0] = texCubemapLod(cube, 0.1f, -1, 0.6f, 1);
	out[1] = four.x * 1000 + four.y * 100 + four.z * 10 + four.w;
}

static void references_have_mipmaps_and_gather()
{
	const unsigned char texels[] = { 0, 1, 0, 2, 0, 3, 0, 4 };
	Mirror<float> out(2);
	cudaArray_t array;

	CHECK(cudaMallocArray(&array, &bytes.channelDesc, 2, 2));
	CHECK(cudaMemcpyToArray(array, 0, 0, texels, sizeof(texels), cudaMemcpyHostToDevice));
	CHECK(cudaBindTextureToArray(bytes, array));
	cube.normalized = 1;
	CHECK(cudaBindTextureToMipmappedArray(cube, make_mipmap(make_cudaExtent(SIDE, SIDE, 6), cudaArrayCubemap)));
	cube.maxMipmapLevelClamp = LEVELS;
	read_references<<<1, 1>>>(out.device);
	REQUIRE(out.fetch() == std::vector<float>{ texel(1, 4, 1, 3), 3421 });
}
#endif

int main(int argc, char **argv)
{
	static const Case cases[] = {
		CASE(levels_are_biased_clamped_and_mixed),
		CASE(each_shape_takes_a_level_or_gradients),
		CASE(mistakes_with_mipmaps_are_refused),
		CASE(a_gather_gives_the_four_texels_of_a_filter),
#if __CUDACC_VER_MAJOR__ < 12
		CASE(references_have_mipmaps_and_gather),
#endif
	};

	return run_cases(cases, argc, argv);
}
