/* SPDX-License-Identifier: MIT */
/* The types of textures and surfaces that host and device code share. */
#ifndef TYCHO_TEXTURE_TYPES_H
#define TYCHO_TEXTURE_TYPES_H

#include "vector_types.h"

/* The GPU address of a struct tycho_image. */
typedef unsigned long long cudaTextureObject_t;
typedef unsigned long long cudaSurfaceObject_t;

#define cudaTextureType1D 0x01
#define cudaTextureType2D 0x02
#define cudaTextureType3D 0x03
#define cudaTextureTypeCubemap 0x0c
#define cudaTextureType1DLayered 0xf1
#define cudaTextureType2DLayered 0xf2
#define cudaTextureTypeCubemapLayered 0xfc

#define cudaSurfaceType1D cudaTextureType1D
#define cudaSurfaceType2D cudaTextureType2D
#define cudaSurfaceType3D cudaTextureType3D
#define cudaSurfaceTypeCubemap cudaTextureTypeCubemap
#define cudaSurfaceType1DLayered cudaTextureType1DLayered
#define cudaSurfaceType2DLayered cudaTextureType2DLayered
#define cudaSurfaceTypeCubemapLayered cudaTextureTypeCubemapLayered

enum cudaChannelFormatKind {
	cudaChannelFormatKindSigned,
	cudaChannelFormatKindUnsigned,
	cudaChannelFormatKindFloat,
	cudaChannelFormatKindNone,
};

enum cudaTextureAddressMode {
	cudaAddressModeWrap,
	cudaAddressModeClamp,
	cudaAddressModeMirror,
	cudaAddressModeBorder,
};

enum cudaTextureFilterMode {
	cudaFilterModePoint,
	cudaFilterModeLinear,
};

enum cudaTextureReadMode {
	cudaReadModeElementType,
	cudaReadModeNormalizedFloat,
};

enum cudaSurfaceBoundaryMode {
	cudaBoundaryModeZero,
	cudaBoundaryModeClamp,
	cudaBoundaryModeTrap,
};

/* The bits of each channel. */
typedef struct cudaChannelFormatDesc {
	int x, y, z, w;
	enum cudaChannelFormatKind f;
} cudaChannelFormatDesc;

typedef struct textureReference {
	int normalized;
	enum cudaTextureFilterMode filterMode;
	enum cudaTextureAddressMode addressMode[3];
	struct cudaChannelFormatDesc channelDesc;
	int sRGB;
	unsigned int maxAnisotropy;
	enum cudaTextureFilterMode mipmapFilterMode;
	float mipmapLevelBias;
	float minMipmapLevelClamp;
	float maxMipmapLevelClamp;
	int disableTrilinearOptimization;
} textureReference;

typedef struct surfaceReference {
	struct cudaChannelFormatDesc channelDesc;
} surfaceReference;

static inline struct cudaChannelFormatDesc
cudaCreateChannelDesc(int x, int y, int z, int w, enum cudaChannelFormatKind f)
{
	struct cudaChannelFormatDesc format = { x, y, z, w, f };

	return format;
}

#ifdef __cplusplus
extern "C++" {

/* What a texel of type T is made of; other types have no channels. */
template <class T> struct __tycho_texel {
	typedef int channel;
	enum {
		channels = 0,
		kind = cudaChannelFormatKindNone
	};
};

/* clang-format off */
#define TYCHO_TEXEL(T, C, count, which, Real, Four)                            \
	template <> struct __tycho_texel<T> {                                  \
		typedef C channel;                                             \
		typedef Real normalized;                                       \
		typedef Four gathered;                                         \
		enum { channels = count, kind = cudaChannelFormatKind##which };\
	};
#define TYCHO_TEXELS(name, C, which)                                           \
	TYCHO_TEXEL(C, C, 1, which, float, name##4)                            \
	TYCHO_TEXEL(name##1, C, 1, which, float1, name##4)                     \
	TYCHO_TEXEL(name##2, C, 2, which, float2, name##4)                     \
	TYCHO_TEXEL(name##4, C, 4, which, float4, name##4)

TYCHO_TEXEL(char, char, 1, Signed, float, char4)
TYCHO_TEXELS(char, signed char, Signed)
TYCHO_TEXELS(uchar, unsigned char, Unsigned)
TYCHO_TEXELS(short, short, Signed)
TYCHO_TEXELS(ushort, unsigned short, Unsigned)
TYCHO_TEXELS(int, int, Signed)
TYCHO_TEXELS(uint, unsigned int, Unsigned)
TYCHO_TEXELS(float, float, Float)
/* clang-format on */

template <class T> inline cudaChannelFormatDesc cudaCreateChannelDesc()
{
	typedef __tycho_texel<T> texel;
	const int bits = 8 * sizeof(typename texel::channel);
	const int count = texel::channels;

	return cudaCreateChannelDesc(bits * (count > 0), bits * (count > 1),
				     bits * (count > 2), bits * (count > 3),
				     (cudaChannelFormatKind)texel::kind);
}

#define TYCHO_HALF_CHANNELS(suffix, y, zw)                                \
	inline cudaChannelFormatDesc cudaCreateChannelDescHalf##suffix()  \
	{                                                                 \
		return cudaCreateChannelDesc(16, y, zw, zw,               \
					     cudaChannelFormatKindFloat); \
	}

TYCHO_HALF_CHANNELS(, 0, 0)
TYCHO_HALF_CHANNELS(1, 0, 0)
TYCHO_HALF_CHANNELS(2, 16, 0)
TYCHO_HALF_CHANNELS(4, 16, 16)

/* clang-format off */
template <class T, int shape = cudaTextureType1D,
	  enum cudaTextureReadMode mode = cudaReadModeElementType>
struct __location__(device_builtin_texture_type) texture : textureReference {
	__host__ texture(int is_normalized = 0,
			 cudaTextureFilterMode filter = cudaFilterModePoint,
			 cudaTextureAddressMode edge = cudaAddressModeClamp,
			 cudaChannelFormatDesc format = cudaCreateChannelDesc<T>())
		: textureReference()
	{
		normalized = is_normalized;
		filterMode = filter;
		addressMode[0] = addressMode[1] = addressMode[2] = edge;
		channelDesc = format;
	}
};

template <class T, int shape = cudaSurfaceType1D>
struct __location__(device_builtin_surface_type) surface : surfaceReference {
	__host__ surface(cudaChannelFormatDesc format = cudaCreateChannelDesc<T>())
	{
		channelDesc = format;
	}
};
/* clang-format on */
}
#endif

#endif
