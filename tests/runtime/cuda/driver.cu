// SPDX-License-Identifier: MIT
/* The driver API's arrays, textures, linking and virtual memory. It has no device code. */
#include <cuda.h>
#include <unistd.h>

#include <string>

#include "cases.h"

#define GRANULE (2 << 20)

/* driver.sh has built the files that this names. */
static CUmodule load(const char *path = "kernels.fatbin")
{
	CUmodule module;

	CHECK(cudaFree(NULL));
	CHECK(cuModuleLoad(&module, path));
	return module;
}

/* The kernel's parameters are where it stores its result, and one word more. */
static float run(CUmodule module, const char *name, unsigned long long argument = 0)
{
	Mirror<float> out(1);
	void *arguments[] = { &out.device, &argument };
	CUfunction function;

	CHECK(cuModuleGetFunction(&function, module, name));
	CHECK(cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, NULL, arguments, NULL));
	return out.fetch()[0];
}

static void arrays_are_described_and_copied_in_boxes()
{
	const CUDA_ARRAY3D_DESCRIPTOR wanted = { 4, 3, 2, CU_AD_FORMAT_SIGNED_INT16, 2 };
	CUDA_ARRAY_DESCRIPTOR flat = { 4, 3, CU_AD_FORMAT_FLOAT, 3 };
	CUDA_ARRAY3D_DESCRIPTOR found;
	CUDA_MEMCPY3D in = {}, out = {};
	int texels[24], box[2];
	CUarray array;

	CHECK(cudaFree(NULL));
	FAILS(CUDA_ERROR_INVALID_VALUE, cuArrayCreate(&array, &flat));
	CHECK(cuArray3DCreate(&array, &wanted));
	CHECK(cuArray3DGetDescriptor(&found, array));
	REQUIRE(found.Depth == 2 && found.Format == wanted.Format && found.NumChannels == 2);
	FAILS(CUDA_ERROR_INVALID_VALUE, cuArrayGetDescriptor(&flat, array));
	for (int &texel : texels)
		texel = &texel - texels;
	in.srcMemoryType = out.dstMemoryType = CU_MEMORYTYPE_HOST;
	in.dstMemoryType = out.srcMemoryType = CU_MEMORYTYPE_ARRAY;
	in.dstArray = out.srcArray = array;
	in.srcHost = texels, in.WidthInBytes = 16, in.Height = 3, in.Depth = 2;
	CHECK(cuMemcpy3D(&in));
	out.dstHost = box, out.srcXInBytes = 4, out.srcY = 2;
	out.WidthInBytes = 4, out.Height = 1, out.Depth = 2;
	CHECK(cuMemcpy3D(&out));
	REQUIRE(box[0] == 9 && box[1] == 21);
	out.srcZ = 1;
	FAILS(CUDA_ERROR_INVALID_VALUE, cuMemcpy3D(&out));
	CHECK(cuArrayDestroy(array));
	FAILS(CUDA_ERROR_INVALID_HANDLE, cuArrayDestroy(array));
	FAILS(CUDA_ERROR_INVALID_HANDLE, cuMemcpy3D(&in));
}

/* Two rows of two. */
static void fill(CUarray array, const unsigned char (&texels)[4])
{
	CUDA_MEMCPY2D copy = {};

	copy.srcMemoryType = CU_MEMORYTYPE_HOST, copy.srcHost = texels;
	copy.dstMemoryType = CU_MEMORYTYPE_ARRAY, copy.dstArray = array;
	copy.WidthInBytes = copy.Height = 2;
	CHECK(cuMemcpy2D(&copy));
}

static CUarray make_bytes()
{
	const CUDA_ARRAY_DESCRIPTOR shape = { 2, 2, CU_AD_FORMAT_UNSIGNED_INT8, 1 };
	CUarray array;

	CHECK(cuArrayCreate(&array, &shape));
	fill(array, { 0, 51, 102, 255 });
	return array;
}

static void texture_objects_read_fractions_unless_told()
{
	const CUDA_ARRAY3D_DESCRIPTOR shape = { 4, 4, 0, CU_AD_FORMAT_UNSIGNED_INT8, 1 };
	CUDA_RESOURCE_DESC resource = { CU_RESOURCE_TYPE_MIPMAPPED_ARRAY };
	CUDA_TEXTURE_DESC sampling = {};
	CUmodule module = load();
	CUtexObject object;
	CUarray level;

	CHECK(cuMipmappedArrayCreate(&resource.res.mipmap.hMipmappedArray, &shape, 2));
	CHECK(cuMipmappedArrayGetLevel(&level, resource.res.mipmap.hMipmappedArray, 1));
	fill(level, { 0, 51, 102, 255 });
	sampling.flags = CU_TRSF_NORMALIZED_COORDINATES;
	sampling.maxMipmapLevelClamp = 1;
	CHECK(cuTexObjectCreate(&object, &resource, &sampling, NULL));
	REQUIRE(run(module, "read_fraction", object) == 0.2f);
	CHECK(cuTexObjectDestroy(object));
	sampling.flags |= CU_TRSF_READ_AS_INTEGER;
	CHECK(cuTexObjectCreate(&object, &resource, &sampling, NULL));
	REQUIRE(run(module, "read_integer", object) == 51);
	sampling.filterMode = CU_TR_FILTER_MODE_LINEAR;
	FAILS(CUDA_ERROR_INVALID_VALUE, cuTexObjectCreate(&object, &resource, &sampling, NULL));
	CHECK(cuMipmappedArrayDestroy(resource.res.mipmap.hMipmappedArray));
	FAILS(CUDA_ERROR_INVALID_HANDLE, cuTexObjectCreate(&object, &resource, &sampling, NULL));
}

static void references_take_their_settings_in_any_order()
{
	CUmodule module = load();
	CUarray array = make_bytes();
	float border[4] = { 9 };
	Mirror<short> shorts(4);
	CUtexref plane, line;
	CUsurfref surface;
	unsigned char first;

	FAILS(CUDA_ERROR_NOT_FOUND, cuModuleGetTexRef(&plane, module, "absent"));
	CHECK(cuModuleGetTexRef(&plane, module, "plane"));
	CHECK(cuTexRefSetArray(plane, array, CU_TRSA_OVERRIDE_FORMAT));
	REQUIRE(run(module, "read_plane") == 1);
	CHECK(cuTexRefSetFilterMode(plane, CU_TR_FILTER_MODE_LINEAR));
	REQUIRE(near(run(module, "read_plane"), 0.4));
	CHECK(cuTexRefSetFlags(plane, CU_TRSF_NORMALIZED_COORDINATES));
	CHECK(cuTexRefSetFilterMode(plane, CU_TR_FILTER_MODE_POINT));
	CHECK(cuTexRefSetAddressMode(plane, 1, CU_TR_ADDRESS_MODE_BORDER));
	CHECK(cuTexRefSetBorderColor(plane, border));
	REQUIRE(run(module, "read_plane") == 9);
	FAILS(CUDA_ERROR_INVALID_VALUE, cuTexRefSetAddressMode(plane, 3, CU_TR_ADDRESS_MODE_WRAP));

	shorts[3] = -300;
	CHECK(cuModuleGetTexRef(&line, module, "line"));
	CHECK(cuTexRefSetAddress(NULL, line, (CUdeviceptr)shorts.send(), 8));
	CHECK(cuTexRefSetFormat(line, CU_AD_FORMAT_SIGNED_INT16, 1));
	CHECK(cuTexRefSetFlags(line, CU_TRSF_READ_AS_INTEGER));
	CHECK(cuModuleGetSurfRef(&surface, module, "canvas"));
	CHECK(cuSurfRefSetArray(surface, array, 0));
	REQUIRE(run(module, "read_line_and_paint") == -300);
	CHECK(cuMemcpyAtoH(&first, array, 0, 1));
	REQUIRE(first == 77);
	FAILS(CUDA_ERROR_INVALID_VALUE, cuTexRefSetAddress(NULL, line, 64, 8));
	CHECK(cuModuleUnload(module));
	FAILS(CUDA_ERROR_INVALID_HANDLE, cuTexRefSetFlags(line, 0));
}

static size_t room_for(int threads)
{
	return 200 * threads;
}

static void the_best_block_fills_an_sm()
{
	int grid, block, blocks, most_threads, sms;
	CUfunction function;

	CHECK(cuModuleGetFunction(&function, load("kernels.cubin"), "read_plane"));
	CHECK(cuDeviceGetAttribute(&sms, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 0));
	CHECK(cuDeviceGetAttribute(&most_threads, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, 0));
	CHECK(cuOccupancyMaxPotentialBlockSize(&grid, &block, function, NULL, 0, 600));
	REQUIRE(block == 512 && grid * block == sms * most_threads);
	CHECK(cuOccupancyMaxPotentialBlockSize(&grid, &block, function, room_for, 0, 0));
	CHECK(cuOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, function, block, room_for(block)));
	REQUIRE(block == 224 && grid == blocks * sms);
}

static void a_cooperative_grid_must_fit_the_chip()
{
	CUmodule module = load();
	Mirror<float> out(2);
	void *arguments[] = { &out.device };
	CUfunction function;
	int grid, block;

	CHECK(cuModuleGetFunction(&function, module, "count_blocks"));
	CHECK(cuOccupancyMaxPotentialBlockSize(&grid, &block, function, NULL, 0, 0));
	FAILS(CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE,
	      cuLaunchCooperativeKernel(function, grid + 1, 1, 1, block, 1, 1, 0, NULL, arguments));
	CHECK(cuLaunchCooperativeKernel(function, grid, 1, 1, block, 1, 1, 0, NULL, arguments));
	REQUIRE(out.fetch()[1] == grid);
}

static CUresult add_text(CUlinkState state, std::string ptx)
{
	ptx = ".version 7.8\n.target sm_35\n.address_size 64\n" + ptx;
	return cuLinkAddData(state, CU_JIT_INPUT_PTX, &ptx[0], ptx.size(), "mine.ptx", 0, NULL, NULL);
}

static void ptx_links_with_objects_and_names_what_is_wrong()
{
	char log[200];
	CUjit_option options[] = { CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES,
				   CU_JIT_WALL_TIME, CU_JIT_MAX_REGISTERS };
	void *values[] = { log, (void *)sizeof(log), NULL, (void *)20 }, *image;
	CUlinkState state;
	CUmodule module;
	size_t bytes;
	float ms;

	CHECK(cudaFree(NULL));
	CHECK(cuLinkCreate(4, options, values, &state));
	FAILS(CUDA_ERROR_INVALID_PTX, add_text(state, ".entry k() {\nwmma; }"));
	REQUIRE(strstr(log, "mine.ptx:5: instruction 'wmma'"));
	FAILS(CUDA_ERROR_FILE_NOT_FOUND, cuLinkAddFile(state, CU_JIT_INPUT_PTX, "absent", 0, NULL, NULL));
	FAILS(CUDA_ERROR_NO_BINARY_FOR_GPU, cuLinkAddData(state, CU_JIT_INPUT_OBJECT, log, 9, NULL, 0, NULL, NULL));
	CHECK(cuLinkAddFile(state, CU_JIT_INPUT_LIBRARY, "libcaller.a", 0, NULL, NULL));
	CHECK(cuLinkAddFile(state, CU_JIT_INPUT_LIBRARY, "lib64/libcudadevrt.a", 0, NULL, NULL));
	FAILS(CUDA_ERROR_INVALID_PTX, cuLinkComplete(state, &image, &bytes));
	REQUIRE(strstr(log, "'seven' is not defined") && (size_t)values[1] == strlen(log));
	CHECK(add_text(state, ".visible .func (.param .b32 r) seven() { st.param.b32 [r], 7; }"));
	CHECK(cuLinkComplete(state, &image, &bytes));
	memcpy(&ms, &values[2], sizeof(ms));
	REQUIRE(ms > 0 && !*log);
	std::string kept((char *)image, bytes);

	CHECK(cuLinkDestroy(state));
	FAILS(CUDA_ERROR_INVALID_HANDLE, cuLinkDestroy(state));
	CHECK(cuModuleLoadData(&module, kept.data()));
	REQUIRE(run(module, "six_sevens") == 42);
}

static CUmemGenericAllocationHandle create(CUmemAllocationHandleType sharing = CU_MEM_HANDLE_TYPE_NONE)
{
	const CUmemAllocationProp properties = { CU_MEM_ALLOCATION_TYPE_PINNED, sharing, { CU_MEM_LOCATION_TYPE_DEVICE } };
	CUmemGenericAllocationHandle handle;
	size_t granule;

	CHECK(cuMemGetAllocationGranularity(&granule, &properties, CU_MEM_ALLOC_GRANULARITY_MINIMUM));
	REQUIRE(granule == GRANULE);
	FAILS(CUDA_ERROR_INVALID_VALUE, cuMemCreate(&handle, GRANULE / 2, &properties, 0));
	CHECK(cuMemCreate(&handle, GRANULE, &properties, 0));
	return handle;
}

static CUresult allow(CUdeviceptr start, size_t bytes, CUmemAccess_flags flags = CU_MEM_ACCESS_FLAGS_PROT_READWRITE)
{
	const CUmemAccessDesc rights = { { CU_MEM_LOCATION_TYPE_DEVICE }, flags };

	return cuMemSetAccess(start, bytes, &rights, 1);
}

static size_t free_bytes()
{
	size_t available, total;

	CHECK(cuMemGetInfo(&available, &total));
	return available;
}

static void mapped_memory_grows_aliases_and_is_freed()
{
	const int across[] = { 1, 2 };
	CUmemGenericAllocationHandle first, second;
	CUdeviceptr base;
	size_t before;
	int word;

	CHECK(cudaFree(NULL));
	CHECK(cuMemAddressReserve(&base, 3 * GRANULE, 8 * GRANULE, 0, 0));
	REQUIRE(base % (8 * GRANULE) == 0);
	first = create(), second = create();
	CHECK(cuMemMap(base + GRANULE, GRANULE, 0, second, 0));
	CHECK(cuMemMap(base, GRANULE, 0, first, 0));
	FAILS(CUDA_ERROR_INVALID_VALUE, cuMemMap(base, GRANULE, 0, second, 0));
	FAILS(CUDA_ERROR_INVALID_VALUE, cuMemMap(base + 3 * GRANULE, GRANULE, 0, second, 0));
	FAILS(CUDA_ERROR_INVALID_VALUE, cuMemcpyHtoD(base, across, sizeof(across)));
	FAILS(CUDA_ERROR_INVALID_VALUE, allow(base, 3 * GRANULE));
	CHECK(cuMemMap(base + 2 * GRANULE, GRANULE, 0, second, 0));
	CHECK(cuMemRelease(first));
	CHECK(cuMemRelease(second));
	FAILS(CUDA_ERROR_INVALID_VALUE, cuMemRelease(second));
	CHECK(allow(base, 3 * GRANULE));
	CHECK(cuMemcpyHtoD(base + GRANULE - sizeof(int), across, sizeof(across)));
	CHECK(cuMemcpyDtoH(&word, base + 2 * GRANULE, sizeof(word)));
	REQUIRE(word == 2);
	FAILS(CUDA_ERROR_INVALID_VALUE, cuMemFree(base));
	FAILS(CUDA_ERROR_INVALID_VALUE, cuMemAddressFree(base, 3 * GRANULE));
	FAILS(CUDA_ERROR_INVALID_VALUE, cuMemUnmap(base, GRANULE / 2));
	before = free_bytes();
	CHECK(cuMemUnmap(base, 3 * GRANULE));
	REQUIRE(free_bytes() >= before + 2 * GRANULE);
	FAILS(CUDA_ERROR_INVALID_VALUE, cuMemcpyDtoH(&word, base, sizeof(word)));
	CHECK(cuMemAddressFree(base, 3 * GRANULE));
}

static void shared_memory_outlives_contexts_and_can_be_read_only()
{
	const CUmemAllocationHandleType type = CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR;
	const CUmemLocation device = { CU_MEM_LOCATION_TYPE_DEVICE };
	CUmemGenericAllocationHandle own, imported;
	unsigned long long access;
	CUdeviceptr base, copy;
	void *arguments[] = { &copy, &copy };
	CUfunction store;
	int fd;

	CHECK(cuInit(0));
	own = create(type);
	CHECK(cuMemExportToShareableHandle(&fd, own, type, 0));
	FAILS(CUDA_ERROR_INVALID_VALUE, cuMemImportFromShareableHandle(&imported, (void *)1, type));
	CHECK(cuMemImportFromShareableHandle(&imported, (void *)(long)fd, type));
	close(fd);
	CHECK(cuMemAddressReserve(&base, 2 * GRANULE, 0, 0, 0));
	copy = base + GRANULE;
	CHECK(cuMemMap(base, GRANULE, 0, own, 0));
	CHECK(cuMemMap(copy, GRANULE, 0, imported, 0));
	CHECK(allow(base, GRANULE));
	CHECK(allow(copy, GRANULE, CU_MEM_ACCESS_FLAGS_PROT_READ));
	CHECK(cuMemGetAccess(&access, &device, copy + 8));
	REQUIRE(access == CU_MEM_ACCESS_FLAGS_PROT_READ);
	CHECK(cudaMemset((void *)base, 0x40, sizeof(float)));
	CHECK(cudaDeviceReset());
	CUmodule module = load();

	REQUIRE(near(run(module, "load", copy), 3.0039));
	CHECK(cuModuleGetFunction(&store, module, "load"));
	CHECK(cuLaunchKernel(store, 1, 1, 1, 1, 1, 1, 0, NULL, arguments, NULL));
	FAILS(CUDA_ERROR_ILLEGAL_ADDRESS, cuCtxSynchronize());
	CHECK(cuMemUnmap(base, 2 * GRANULE));
	CHECK(cuMemRelease(own));
	CHECK(cuMemRelease(imported));
	CHECK(cuMemAddressFree(base, 2 * GRANULE));
}

int main(int argc, char **argv)
{
	static const Case cases[] = {
		CASE(arrays_are_described_and_copied_in_boxes),
		CASE(texture_objects_read_fractions_unless_told),
		CASE(references_take_their_settings_in_any_order),
		CASE(the_best_block_fills_an_sm),
		CASE(a_cooperative_grid_must_fit_the_chip),
		CASE(ptx_links_with_objects_and_names_what_is_wrong),
		CASE(mapped_memory_grows_aliases_and_is_freed),
		CASE(shared_memory_outlives_contexts_and_can_be_read_only),
	};

	return run_cases(cases, argc, argv);
}
