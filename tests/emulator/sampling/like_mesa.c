// SPDX-License-Identifier: MIT
/* Random bits in every format that OpenGL has, fetched by Tycho and by llvmpipe. */
#define GL_GLEXT_PROTOTYPES
#include <GL/osmesa.h>
#include <math.h>

#include "requests.h"

#define WIDTH 64
#define HEIGHT (MOST_REQUESTS / WIDTH)
/* Blocks have many modes and partitions, so each format gets more of them. */
#define COMPRESSED_ROUNDS 8
#define BPTC_ROUNDS 64

#define F(layout, kind) \
	TYCHO_FORMAT(TYCHO_LAYOUT_##layout, TYCHO_CHANNEL_##kind)
#define BGR TYCHO_FORMAT_BGR
#define SRGB TYCHO_FORMAT_SRGB

/* clang-format off */
/* One, two and four channels of a width and a kind. */
#define PLAIN(bits, kind, suffix, integer, type) \
	{ F(bits, kind), GL_R##bits##suffix, GL_RED##integer, type }, \
	{ F(bits##_##bits, kind), GL_RG##bits##suffix, GL_RG##integer, type }, \
	{ F(bits##_##bits##_##bits##_##bits, kind), GL_RGBA##bits##suffix, GL_RGBA##integer, type }

static const struct twin {
	uint32_t format;
	GLenum internal, order, type;
} twins[] = {
	PLAIN(8, UNORM, , , GL_UNSIGNED_BYTE),
	PLAIN(8, SNORM, _SNORM, , GL_BYTE),
	PLAIN(8, UNSIGNED, UI, _INTEGER, GL_UNSIGNED_BYTE),
	PLAIN(8, SIGNED, I, _INTEGER, GL_BYTE),
	PLAIN(16, UNORM, , , GL_UNSIGNED_SHORT),
	PLAIN(16, SNORM, _SNORM, , GL_SHORT),
	PLAIN(16, UNSIGNED, UI, _INTEGER, GL_UNSIGNED_SHORT),
	PLAIN(16, SIGNED, I, _INTEGER, GL_SHORT),
	PLAIN(16, FLOAT, F, , GL_HALF_FLOAT),
	PLAIN(32, UNSIGNED, UI, _INTEGER, GL_UNSIGNED_INT),
	PLAIN(32, SIGNED, I, _INTEGER, GL_INT),
	PLAIN(32, FLOAT, F, , GL_FLOAT),
	{ F(8_8_8_8, UNORM) | BGR, GL_RGBA8, GL_BGRA, GL_UNSIGNED_BYTE },
	{ F(8_8_8_8, SIGNED) | BGR, GL_RGBA8I, GL_BGRA_INTEGER, GL_BYTE },
	{ F(8_8_8_8, UNORM) | SRGB, GL_SRGB8_ALPHA8, GL_RGBA, GL_UNSIGNED_BYTE },
	{ F(8_8_8_8, UNORM) | SRGB | BGR, GL_SRGB8_ALPHA8, GL_BGRA, GL_UNSIGNED_BYTE },
	{ F(24, UNORM), GL_DEPTH_COMPONENT24, GL_DEPTH_COMPONENT, GL_UNSIGNED_INT },
	{ F(5_6_5, UNORM), GL_RGB565, GL_RGB, GL_UNSIGNED_SHORT_5_6_5_REV },
	{ F(5_6_5, UNORM) | BGR, GL_RGB565, GL_RGB, GL_UNSIGNED_SHORT_5_6_5 },
	{ F(5_5_5_1, UNORM), GL_RGB5_A1, GL_RGBA, GL_UNSIGNED_SHORT_1_5_5_5_REV },
	{ F(5_5_5_1, UNORM) | BGR, GL_RGB5_A1, GL_BGRA, GL_UNSIGNED_SHORT_1_5_5_5_REV },
	{ F(4_4_4_4, UNORM), GL_RGBA4, GL_RGBA, GL_UNSIGNED_SHORT_4_4_4_4_REV },
	{ F(4_4_4_4, UNORM) | BGR, GL_RGBA4, GL_BGRA, GL_UNSIGNED_SHORT_4_4_4_4_REV },
	{ F(4_4_4_4, UNORM) | TYCHO_FORMAT_ALPHA_FIRST, GL_RGBA4, GL_BGRA, GL_UNSIGNED_SHORT_4_4_4_4 },
	{ F(4_4_4_4, UNORM) | TYCHO_FORMAT_ALPHA_FIRST | BGR, GL_RGBA4, GL_RGBA, GL_UNSIGNED_SHORT_4_4_4_4 },
	{ F(10_10_10_2, UNORM), GL_RGB10_A2, GL_RGBA, GL_UNSIGNED_INT_2_10_10_10_REV },
	{ F(10_10_10_2, UNORM) | BGR, GL_RGB10_A2, GL_BGRA, GL_UNSIGNED_INT_2_10_10_10_REV },
	{ F(10_10_10_2, UNSIGNED), GL_RGB10_A2UI, GL_RGBA_INTEGER, GL_UNSIGNED_INT_2_10_10_10_REV },
	{ F(11_11_10, FLOAT), GL_R11F_G11F_B10F, GL_RGB, GL_UNSIGNED_INT_10F_11F_11F_REV },
	{ F(9_9_9_E5, FLOAT), GL_RGB9_E5, GL_RGB, GL_UNSIGNED_INT_5_9_9_9_REV },
	{ F(BC1_RGB, UNORM), GL_COMPRESSED_RGB_S3TC_DXT1_EXT },
	{ F(BC1_RGB, UNORM) | SRGB, GL_COMPRESSED_SRGB_S3TC_DXT1_EXT },
	{ F(BC1_RGBA, UNORM), GL_COMPRESSED_RGBA_S3TC_DXT1_EXT },
	{ F(BC1_RGBA, UNORM) | SRGB, GL_COMPRESSED_SRGB_ALPHA_S3TC_DXT1_EXT },
	{ F(BC2, UNORM), GL_COMPRESSED_RGBA_S3TC_DXT3_EXT },
	{ F(BC2, UNORM) | SRGB, GL_COMPRESSED_SRGB_ALPHA_S3TC_DXT3_EXT },
	{ F(BC3, UNORM), GL_COMPRESSED_RGBA_S3TC_DXT5_EXT },
	{ F(BC3, UNORM) | SRGB, GL_COMPRESSED_SRGB_ALPHA_S3TC_DXT5_EXT },
	{ F(BC4, UNORM), GL_COMPRESSED_RED_RGTC1 },
	{ F(BC4, SNORM), GL_COMPRESSED_SIGNED_RED_RGTC1 },
	{ F(BC5, UNORM), GL_COMPRESSED_RG_RGTC2 },
	{ F(BC5, SNORM), GL_COMPRESSED_SIGNED_RG_RGTC2 },
	{ F(BC6H_UNSIGNED, FLOAT), GL_COMPRESSED_RGB_BPTC_UNSIGNED_FLOAT },
	{ F(BC6H_SIGNED, FLOAT), GL_COMPRESSED_RGB_BPTC_SIGNED_FLOAT },
	{ F(BC7, UNORM), GL_COMPRESSED_RGBA_BPTC_UNORM },
	{ F(BC7, UNORM) | SRGB, GL_COMPRESSED_SRGB_ALPHA_BPTC_UNORM },
};
/* clang-format on */

static void attach(GLuint program, GLenum stage, const char *head,
		   const char *body)
{
	GLuint shader = glCreateShader(stage);

	glShaderSource(shader, 3,
		       (const char *[]){ "#version 330\n", head, body }, NULL);
	glCompileShader(shader);
	glAttachShader(program, shader);
}

/* Its one triangle copies each texel's bits to the pixel at the same place. */
static void use_program(uint32_t kind)
{
	static const char *const heads[] = {
		"#define BITS uvec4\nuniform usampler2D texels;",
		"#define BITS uvec4\nuniform isampler2D texels;",
		"#define BITS floatBitsToUint\nuniform sampler2D texels;",
	};
	static GLuint programs[COUNT(heads)];
	size_t which = kind < TYCHO_CHANNEL_UNORM ? kind : TYCHO_CHANNEL_UNORM;

	if (!programs[which]) {
		programs[which] = glCreateProgram();
		attach(programs[which], GL_VERTEX_SHADER, "",
		       "void main() { gl_Position = vec4("
		       "gl_VertexID % 2 * 4 - 1, gl_VertexID / 2 * 4 - 1, 0, 1); }");
		attach(programs[which], GL_FRAGMENT_SHADER, heads[which],
		       "out uvec4 bits; void main() { bits = BITS("
		       "texelFetch(texels, ivec2(gl_FragCoord), 0)); }");
		glLinkProgram(programs[which]);
	}
	glUseProgram(programs[which]);
}

static void start_mesa(void)
{
	static const int attributes[] = { OSMESA_PROFILE,
					  OSMESA_CORE_PROFILE,
					  OSMESA_CONTEXT_MAJOR_VERSION,
					  3,
					  OSMESA_CONTEXT_MINOR_VERSION,
					  3,
					  0 };
	static uint32_t unused_window;
	GLuint name;

	setenv("GALLIUM_DRIVER", "llvmpipe", 1);
	assert_true(
		OSMesaMakeCurrent(OSMesaCreateContextAttribs(attributes, NULL),
				  &unused_window, GL_UNSIGNED_BYTE, 1, 1));
	glGenFramebuffers(1, &name);
	glBindFramebuffer(GL_FRAMEBUFFER, name);
	glGenRenderbuffers(1, &name);
	glBindRenderbuffer(GL_RENDERBUFFER, name);
	glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA32UI, WIDTH, HEIGHT);
	glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0,
				  GL_RENDERBUFFER, name);
	glGenVertexArrays(1, &name);
	glBindVertexArray(name);
	glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
	glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
	glViewport(0, 0, WIDTH, HEIGHT);
}

/* It changes the texels. */
static void fetch_on_mesa(const struct twin *twin, uint32_t *texels,
			  union texel *results)
{
	/* OpenGL has a depth in the high bits of its word. */
	for (int i = 0; i < MOST_REQUESTS && twin->format == F(24, UNORM); i++)
		texels[i] = texels[i] << 8 | (texels[i] >> 16 & 0xff);
	if (twin->type)
		glTexImage2D(GL_TEXTURE_2D, 0, (GLint)twin->internal, WIDTH,
			     HEIGHT, 0, twin->order, twin->type, texels);
	else
		glCompressedTexImage2D(
			GL_TEXTURE_2D, 0, twin->internal, WIDTH, HEIGHT, 0,
			(GLsizei)(MOST_REQUESTS / 16 *
				  tycho_format_bytes(twin->format)),
			texels);
	use_program(TYCHO_FORMAT_KIND(twin->format));
	glDrawArrays(GL_TRIANGLES, 0, 3);
	glReadPixels(0, 0, WIDTH, HEIGHT, GL_RGBA_INTEGER, GL_UNSIGNED_INT,
		     results);
	assert_int_equal(glGetError(), GL_NO_ERROR);
}

static double encoded(uint32_t format, int channel, double value)
{
	if (!(format & SRGB) || channel == ALPHA)
		return value;
	return value < 0.0031308 ? 12.92 * value :
				   1.055 * pow(value, 1 / 2.4) - 0.055;
}

/*
 * Integers and floats must be exact. llvmpipe multiplies where Tycho divides,
 * estimates sRGB's curve, and works out BC1 to BC5 in 8 bits, rounding down.
 */
static double tolerance(uint32_t format)
{
	if (tycho_format_is_compressed(format) &&
	    TYCHO_FORMAT_LAYOUT(format) <= TYCHO_LAYOUT_BC5)
		return TYCHO_FORMAT_KIND(format) == TYCHO_CHANNEL_SNORM ?
			       2.0 / 127 :
			       3.0 / 255;
	if (TYCHO_FORMAT_KIND(format) == TYCHO_CHANNEL_FLOAT)
		return 0;
	return format & SRGB ? 0.5 / 255 : 2e-7;
}

static bool alike(uint32_t format, int n, union texel ours, union texel theirs)
{
	if (ours.words[n] == theirs.words[n])
		return true;
	return !tycho_format_is_integer(format) &&
	       ((isnan(ours.reals[n]) && isnan(theirs.reals[n])) ||
		fabs(encoded(format, n, ours.reals[n]) -
		     encoded(format, n, theirs.reals[n])) <= tolerance(format));
}

static void compare_random_texels(struct fixture *fixture,
				  const struct twin *twin)
{
	static union texel theirs[MOST_REQUESTS];
	struct sampling_data *data = fixture->data.cpu;
	uint32_t *words = (uint32_t *)data->texels;

	for (int i = 0; i < CHANNELS * MOST_REQUESTS; i++)
		words[i] = fixture_random(fixture);
	/* BC7's mode is the first bit that is set. Each gets an equal share. */
	for (size_t i = 0; i < MOST_REQUESTS; i++)
		if (TYCHO_FORMAT_LAYOUT(twin->format) == TYCHO_LAYOUT_BC7)
			words[4 * i] = (words[4 * i] | 1) << i % 9;
	data->pairs[0].view = plain_view(fixture, twin->format, WIDTH, HEIGHT);
	emit_requests(fixture, (struct line){ TYCHO_OP_SAMPLE_FETCH },
		      MOST_REQUESTS);
	fixture_run(fixture);
	fetch_on_mesa(twin, words, theirs);
	for (int i = 0; i < CHANNELS * MOST_REQUESTS; i++) {
		union texel ours = data->requests[i / CHANNELS].result;
		union texel other = theirs[i / CHANNELS];
		int n = i % CHANNELS;

		if (!alike(twin->format, n, ours, other))
			fail_msg(
				"format %#x, texel %d, channel %d: %#x (%g), not %#x (%g)",
				twin->format, i / CHANNELS, n, ours.words[n],
				ours.reals[n], other.words[n], other.reals[n]);
	}
}

static void every_format_reads_as_in_llvmpipe(void **state)
{
	struct fixture *fixture = *state;
	struct request *requests = fixture->data.cpu;

	start_mesa();
	for (int i = 0; i < MOST_REQUESTS; i++)
		requests[i] = (struct request){ { { i % WIDTH, i / WIDTH } },
						.view = DATA_ADDRESS(fixture,
								     pairs) };
	for (const struct twin *twin = twins; twin < twins + COUNT(twins);
	     twin++) {
		int rounds = twin->type ? 1 : COMPRESSED_ROUNDS;

		if (TYCHO_FORMAT_LAYOUT(twin->format) > TYCHO_LAYOUT_BC5)
			rounds = BPTC_ROUNDS;
		while (rounds--)
			compare_random_texels(fixture, twin);
	}
}

int main(void)
{
	const struct CMUnitTest like_mesa[] = {
		RIG_TEST(every_format_reads_as_in_llvmpipe),
	};

	return cmocka_run_group_tests(like_mesa, NULL, NULL) != 0;
}
