/* SPDX-License-Identifier: MIT */
/* Reading textures, and reading and writing surfaces. */
#ifndef TYCHO_TEXTURES_H
#define TYCHO_TEXTURES_H

#include "texture_types.h"

/* clang-format off */
#define TYCHO_TEX(form, coordinates, ...)                                      \
	asm volatile("tex." form " {%0, %1, %2, %3}, [%4, " coordinates "];"   \
		     : "=r"(w.x), "=r"(w.y), "=r"(w.z), "=r"(w.w)              \
		     : "l"(image), __VA_ARGS__)

template <class C> TYCHO_DEVICE C __tycho_channel(unsigned int word, C *)
{
	return (C)word;
}

TYCHO_INTRINSIC(float, __tycho_channel, (unsigned int word, float *), __uint_as_float(word))

template <class T> TYCHO_DEVICE T __tycho_unpack(uint4 w)
{
	typedef typename __tycho_texel<T>::channel C;
	const unsigned int words[] = { w.x, w.y, w.z, w.w };
	C channels[__tycho_texel<T>::channels];
	T texel;

	for (int n = 0; n < __tycho_texel<T>::channels; n++)
		channels[n] = __tycho_channel(words[n], (C *)0);
	__builtin_memcpy(&texel, channels, sizeof(texel));
	return texel;
}

template <class T, cudaTextureReadMode mode> struct __tycho_read {
	typedef T type;
};

template <class T> struct __tycho_read<T, cudaReadModeNormalizedFloat> {
	typedef typename __tycho_texel<T>::normalized type;
};

/* In device code, a reference is the address of its image. */
template <class Reference> TYCHO_DEVICE unsigned long long __tycho_image_of(Reference reference)
{
	unsigned long long image;

	asm("mov.b64 %0, %1;" : "=l"(image) : "l"(reference));
	return image;
}

/* Picks a cube's face, and leaves the coordinates on it in x and y. */
TYCHO_DEVICE int __tycho_face(float &x, float &y, float z)
{
	float ax = fabsf(x), ay = fabsf(y), az = fabsf(z);
	int axis = ax > ay && ax > az ? 0 : ay > az ? 1 : 2;
	float major = axis == 0 ? x : axis == 1 ? y : z;
	float s = axis == 0 ? -z / major : axis == 1 ? x / ay : x / major;
	float t = axis == 1 ? z / major : -y / fabsf(major);

	x = (s + 1) / 2;
	y = (t + 1) / 2;
	return 2 * axis + (major < 0);
}

#define TYCHO_LIST(...) __VA_ARGS__
#define TYCHO_FETCH(name, shape, parameters, arguments, ...)                   \
	template <class T>                                                     \
	TYCHO_DEVICE T name(cudaTextureObject_t image, TYCHO_LIST parameters)  \
	{                                                                      \
		uint4 w;                                                       \
									       \
		__VA_ARGS__;                                                   \
		return __tycho_unpack<T>(w);                                   \
	}                                                                      \
	template <class T>                                                     \
	TYCHO_DEVICE void name(T *texel, cudaTextureObject_t image,            \
			       TYCHO_LIST parameters)                          \
	{                                                                      \
		*texel = name<T>(image, TYCHO_LIST arguments);                 \
	}                                                                      \
	template <class T, cudaTextureReadMode mode>                           \
	TYCHO_DEVICE typename __tycho_read<T, mode>::type                      \
	name(texture<T, cudaTextureType##shape, mode> t, TYCHO_LIST parameters) \
	{                                                                      \
		return name<typename __tycho_read<T, mode>::type>(             \
			__tycho_image_of(t), TYCHO_LIST arguments);            \
	}

TYCHO_FETCH(tex1Dfetch, 1D, (int x), (x), TYCHO_TEX("1d.v4.u32.s32", "{%5}", "r"(x)))
TYCHO_FETCH(tex1D, 1D, (float x), (x), TYCHO_TEX("1d.v4.u32.f32", "{%5}", "f"(x)))
TYCHO_FETCH(tex2D, 2D, (float x, float y), (x, y),
	    TYCHO_TEX("2d.v4.u32.f32", "{%5, %6}", "f"(x), "f"(y)))
TYCHO_FETCH(tex3D, 3D, (float x, float y, float z), (x, y, z),
	    TYCHO_TEX("3d.v4.u32.f32", "{%5, %6, %7, %7}", "f"(x), "f"(y), "f"(z)))
TYCHO_FETCH(tex1DLayered, 1DLayered, (float x, int layer), (x, layer),
	    TYCHO_TEX("a1d.v4.u32.f32", "{%5, %6}", "r"(layer), "f"(x)))
TYCHO_FETCH(tex2DLayered, 2DLayered, (float x, float y, int layer), (x, y, layer),
	    TYCHO_TEX("a2d.v4.u32.f32", "{%5, %6, %7, %7}", "r"(layer), "f"(x), "f"(y)))
TYCHO_FETCH(texCubemapLayered, CubemapLayered, (float x, float y, float z, int layer),
	    (x, y, z, layer), layer = 6 * layer + __tycho_face(x, y, z);
	    TYCHO_TEX("a2d.v4.u32.f32", "{%5, %6, %7, %7}", "r"(layer), "f"(x), "f"(y)))
TYCHO_FETCH(texCubemap, Cubemap, (float x, float y, float z), (x, y, z),
	    int face = __tycho_face(x, y, z);
	    TYCHO_TEX("a2d.v4.u32.f32", "{%5, %6, %7, %7}", "r"(face), "f"(x), "f"(y)))

/* The level, or the gradients, follow the address. */
#define TYCHO_TEX_MIPMAP(form, operands, ...)                                  \
	asm volatile("tex." form ".v4.u32.f32 {%0, %1, %2, %3}, [%4, " operands ";" \
		     : "=r"(w.x), "=r"(w.y), "=r"(w.z), "=r"(w.w)              \
		     : "l"(image), __VA_ARGS__)
#define TYCHO_TEX_LAYER_LEVEL(layer)                                           \
	TYCHO_TEX_MIPMAP("level.a2d", "{%5, %6, %7, %7}], %8", "r"(layer), "f"(x), "f"(y), "f"(level))

TYCHO_FETCH(tex1DLod, 1D, (float x, float level), (x, level),
	    TYCHO_TEX_MIPMAP("level.1d", "{%5}], %6", "f"(x), "f"(level)))
TYCHO_FETCH(tex2DLod, 2D, (float x, float y, float level), (x, y, level),
	    TYCHO_TEX_MIPMAP("level.2d", "{%5, %6}], %7", "f"(x), "f"(y), "f"(level)))
TYCHO_FETCH(tex3DLod, 3D, (float x, float y, float z, float level), (x, y, z, level),
	    TYCHO_TEX_MIPMAP("level.3d", "{%5, %6, %7, %7}], %8", "f"(x), "f"(y), "f"(z), "f"(level)))
TYCHO_FETCH(tex1DLayeredLod, 1DLayered, (float x, int layer, float level), (x, layer, level),
	    TYCHO_TEX_MIPMAP("level.a1d", "{%5, %6}], %7", "r"(layer), "f"(x), "f"(level)))
TYCHO_FETCH(tex2DLayeredLod, 2DLayered, (float x, float y, int layer, float level),
	    (x, y, layer, level), TYCHO_TEX_LAYER_LEVEL(layer))
TYCHO_FETCH(texCubemapLod, Cubemap, (float x, float y, float z, float level), (x, y, z, level),
	    int face = __tycho_face(x, y, z); TYCHO_TEX_LAYER_LEVEL(face))
TYCHO_FETCH(texCubemapLayeredLod, CubemapLayered, (float x, float y, float z, int layer, float level),
	    (x, y, z, layer, level), layer = 6 * layer + __tycho_face(x, y, z);
	    TYCHO_TEX_LAYER_LEVEL(layer))

TYCHO_FETCH(tex1DGrad, 1D, (float x, float dx, float dy), (x, dx, dy),
	    TYCHO_TEX_MIPMAP("grad.1d", "{%5}], {%6}, {%7}", "f"(x), "f"(dx), "f"(dy)))
TYCHO_FETCH(tex2DGrad, 2D, (float x, float y, float2 dx, float2 dy), (x, y, dx, dy),
	    TYCHO_TEX_MIPMAP("grad.2d", "{%5, %6}], {%7, %8}, {%9, %10}",
			     "f"(x), "f"(y), "f"(dx.x), "f"(dx.y), "f"(dy.x), "f"(dy.y)))
TYCHO_FETCH(tex3DGrad, 3D, (float x, float y, float z, float4 dx, float4 dy), (x, y, z, dx, dy),
	    TYCHO_TEX_MIPMAP("grad.3d", "{%5, %6, %7, %7}], {%8, %9, %10, %10}, {%11, %12, %13, %13}",
			     "f"(x), "f"(y), "f"(z), "f"(dx.x), "f"(dx.y), "f"(dx.z),
			     "f"(dy.x), "f"(dy.y), "f"(dy.z)))
TYCHO_FETCH(tex1DLayeredGrad, 1DLayered, (float x, int layer, float dx, float dy), (x, layer, dx, dy),
	    TYCHO_TEX_MIPMAP("grad.a1d", "{%5, %6}], {%7}, {%8}", "r"(layer), "f"(x), "f"(dx), "f"(dy)))
TYCHO_FETCH(tex2DLayeredGrad, 2DLayered, (float x, float y, int layer, float2 dx, float2 dy),
	    (x, y, layer, dx, dy),
	    TYCHO_TEX_MIPMAP("grad.a2d", "{%5, %6, %7, %7}], {%8, %9}, {%10, %11}", "r"(layer),
			     "f"(x), "f"(y), "f"(dx.x), "f"(dx.y), "f"(dy.x), "f"(dy.y)))

#define TYCHO_GATHER(component)                                                \
	asm volatile("tld4." component ".2d.v4.u32.f32 {%0, %1, %2, %3}, [%4, {%5, %6}];" \
		     : "=r"(w.x), "=r"(w.y), "=r"(w.z), "=r"(w.w) : "l"(image), "f"(x), "f"(y))

/* One channel of each of the four texels that a linear filter would mix. */
template <class T>
TYCHO_DEVICE T tex2Dgather(cudaTextureObject_t image, float x, float y, int channel = 0)
{
	uint4 w;

	switch (channel) {
	case 1: TYCHO_GATHER("g"); break;
	case 2: TYCHO_GATHER("b"); break;
	case 3: TYCHO_GATHER("a"); break;
	default: TYCHO_GATHER("r");
	}
	return __tycho_unpack<T>(w);
}

template <class T>
TYCHO_DEVICE void tex2Dgather(T *texels, cudaTextureObject_t image, float x, float y, int channel = 0)
{
	*texels = tex2Dgather<T>(image, x, y, channel);
}

template <class T, cudaTextureReadMode mode>
TYCHO_DEVICE typename __tycho_texel<typename __tycho_read<T, mode>::type>::gathered
tex2Dgather(texture<T, cudaTextureType2D, mode> t, float x, float y, int channel = 0)
{
	typedef typename __tycho_read<T, mode>::type Texel;

	return tex2Dgather<typename __tycho_texel<Texel>::gathered>(__tycho_image_of(t), x, y, channel);
}

/* The start of a struct tycho_image. A surface is plain memory, and x counts bytes. */
struct __tycho_surface {
	char *address;
	int width, height, levels, format, flags, depth;
};

template <class T>
TYCHO_DEVICE T *__tycho_locate(cudaSurfaceObject_t image, int x, int y, int z,
			       cudaSurfaceBoundaryMode mode)
{
	const __tycho_surface &s = *(const __tycho_surface *)image;
	int pitch = s.width * (s.format & 15) * (s.format >> 4 & 15);
	int rows = max(s.height, 1);
	int near_x = max(0, min(x, pitch - (int)sizeof(T)));
	int near_y = max(0, min(y, rows - 1)), near_z = max(0, min(z, s.depth - 1));

	if (mode != cudaBoundaryModeClamp && (x != near_x || y != near_y || z != near_z)) {
		if (mode == cudaBoundaryModeTrap)
			__trap();
		return 0;
	}
	return (T *)(s.address + ((size_t)near_z * rows + near_y) * pitch + near_x);
}

#define TYCHO_EDGE cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap
#define TYCHO_SURFACE_OF(name, Handle, image, parameters, ...)                 \
	template <class T>                                                     \
	TYCHO_DEVICE T name##read(Handle s, TYCHO_LIST parameters, TYCHO_EDGE) \
	{                                                                      \
		T *at = __tycho_locate<T>(image, __VA_ARGS__, mode);           \
									       \
		return at ? *at : T();                                         \
	}                                                                      \
	template <class T>                                                     \
	TYCHO_DEVICE void name##read(T *value, Handle s, TYCHO_LIST parameters, TYCHO_EDGE) \
	{                                                                      \
		T *at = __tycho_locate<T>(image, __VA_ARGS__, mode);           \
									       \
		*value = at ? *at : T();                                       \
	}                                                                      \
	template <class T>                                                     \
	TYCHO_DEVICE void name##write(T value, Handle s, TYCHO_LIST parameters, TYCHO_EDGE) \
	{                                                                      \
		if (T *at = __tycho_locate<T>(image, __VA_ARGS__, mode))       \
			*at = value;                                           \
	}
#define TYCHO_SURFACE(shape, ...)                                              \
	typedef surface<void, cudaSurfaceType##shape> __tycho_surface##shape;  \
	TYCHO_SURFACE_OF(surf##shape, cudaSurfaceObject_t, s, __VA_ARGS__)     \
	TYCHO_SURFACE_OF(surf##shape, __tycho_surface##shape, __tycho_image_of(s), __VA_ARGS__)

TYCHO_SURFACE(1D, (int x), x, 0, 0)
TYCHO_SURFACE(2D, (int x, int y), x, y, 0)
TYCHO_SURFACE(3D, (int x, int y, int z), x, y, z)
TYCHO_SURFACE(1DLayered, (int x, int layer), x, 0, layer)
TYCHO_SURFACE(2DLayered, (int x, int y, int layer), x, y, layer)
/* clang-format on */

#endif
