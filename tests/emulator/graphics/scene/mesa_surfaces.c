// SPDX-License-Identifier: MIT
#define GL_GLEXT_PROTOTYPES
#include "mesa_surfaces.h"

#include <GL/gl.h>
#include <err.h>
#include <stdlib.h>

#include "emulator/graphics/pixel.h"
#include "mesa_state.h"

#define BGR TYCHO_FORMAT_BGR
#define SRGB TYCHO_FORMAT_SRGB

/* clang-format off */
static const struct mesa_format formats[] = {
	{ FORMAT(8, UNORM), GL_R8, GL_RED, GL_UNSIGNED_BYTE },
	{ FORMAT(8, UNSIGNED), GL_R8UI, GL_RED_INTEGER, GL_UNSIGNED_BYTE },
	{ FORMAT(8_8, SNORM), GL_RG8_SNORM, GL_RG, GL_BYTE },
	{ FORMAT(8_8, SIGNED), GL_RG8I, GL_RG_INTEGER, GL_BYTE },
	{ FORMAT(8_8_8_8, UNORM), GL_RGBA8, GL_RGBA, GL_UNSIGNED_BYTE },
	{ FORMAT(8_8_8_8, UNORM) | BGR, GL_RGBA8, GL_BGRA, GL_UNSIGNED_BYTE },
	{ FORMAT(8_8_8_8, UNORM) | SRGB, GL_SRGB8_ALPHA8, GL_RGBA, GL_UNSIGNED_BYTE },
	{ FORMAT(8_8_8_8, UNORM) | BGR | SRGB, GL_SRGB8_ALPHA8, GL_BGRA, GL_UNSIGNED_BYTE },
	{ FORMAT(8_8_8_8, UNSIGNED), GL_RGBA8UI, GL_RGBA_INTEGER, GL_UNSIGNED_BYTE },
	{ FORMAT(16, FLOAT), GL_R16F, GL_RED, GL_HALF_FLOAT },
	{ FORMAT(16_16, UNORM), GL_RG16, GL_RG, GL_UNSIGNED_SHORT },
	{ FORMAT(16_16_16_16, SNORM), GL_RGBA16_SNORM, GL_RGBA, GL_SHORT },
	{ FORMAT(16_16_16_16, FLOAT), GL_RGBA16F, GL_RGBA, GL_HALF_FLOAT },
	{ FORMAT(16_16_16_16, SIGNED), GL_RGBA16I, GL_RGBA_INTEGER, GL_SHORT },
	{ FORMAT(32, FLOAT), GL_R32F, GL_RED, GL_FLOAT },
	{ FORMAT(32_32, FLOAT), GL_RG32F, GL_RG, GL_FLOAT },
	{ FORMAT(32_32, UNSIGNED), GL_RG32UI, GL_RG_INTEGER, GL_UNSIGNED_INT },
	{ FORMAT(32_32_32_32, FLOAT), GL_RGBA32F, GL_RGBA, GL_FLOAT },
	{ FORMAT(32_32_32_32, SIGNED), GL_RGBA32I, GL_RGBA_INTEGER, GL_INT },
	{ FORMAT(5_6_5, UNORM) | BGR, GL_RGB565, GL_RGB, GL_UNSIGNED_SHORT_5_6_5 },
	{ FORMAT(5_5_5_1, UNORM) | BGR, GL_RGB5_A1, GL_BGRA, GL_UNSIGNED_SHORT_1_5_5_5_REV },
	{ FORMAT(4_4_4_4, UNORM), GL_RGBA4, GL_RGBA, GL_UNSIGNED_SHORT_4_4_4_4_REV },
	{ FORMAT(10_10_10_2, UNORM), GL_RGB10_A2, GL_RGBA, GL_UNSIGNED_INT_2_10_10_10_REV },
	{ FORMAT(10_10_10_2, UNSIGNED), GL_RGB10_A2UI, GL_RGBA_INTEGER,
	  GL_UNSIGNED_INT_2_10_10_10_REV },
	{ FORMAT(11_11_10, FLOAT), GL_R11F_G11F_B10F, GL_RGB, GL_UNSIGNED_INT_10F_11F_11F_REV },
};

/* Together they copy sample s of pixel x to column 4x + s. */
static const char whole_surface[] =
	"#version 330\n"
	"void main() {\n"
	"	gl_Position = vec4(gl_VertexID % 2 * 4 - 1, gl_VertexID / 2 * 4 - 1, 0, 1);\n"
	"}\n";
static const char spread_samples[] =
	"#version 330\n"
	"uniform sampler2DMSArray reals;\n"
	"uniform usampler2DMSArray integers;\n"
	"uniform bool is_stencil;\n"
	"out vec4 value;\n"
	"void main() {\n"
	"	ivec3 at = ivec3(int(gl_FragCoord.x) / 4, gl_FragCoord.y, 0);\n"
	"	int number = int(gl_FragCoord.x) % 4;\n"
	"	value = is_stencil ? vec4(texelFetch(integers, at, number)) :\n"
	"			     texelFetch(reals, at, number);\n"
	"}\n";
/* clang-format on */

/* That of the depth buffer has the stencil buffer too. */
static GLuint textures[SCENE_STENCIL], framebuffer;

const struct mesa_format *mesa_format(uint32_t format)
{
	for (size_t i = 0; i < sizeof(formats) / sizeof(*formats); i++)
		if (formats[i].ours == full_format(format))
			return &formats[i];
	errx(1, "Mesa: no twin of format %#x", format);
}

static GLenum depth_stencil_format(const struct scene *scene)
{
	uint32_t depth = scene->formats[SCENE_DEPTH];
	bool has_stencil = scene->formats[SCENE_STENCIL];

	if (depth == FORMAT(16, UNORM))
		return GL_DEPTH_COMPONENT16;
	if (!depth || depth == FORMAT(24, UNORM))
		return GL_DEPTH24_STENCIL8;
	return has_stencil ? GL_DEPTH32F_STENCIL8 : GL_DEPTH_COMPONENT32F;
}

static GLenum shape_of(const struct scene *scene)
{
	return scene->samples > 1 ? GL_TEXTURE_2D_MULTISAMPLE_ARRAY :
				    GL_TEXTURE_2D_ARRAY;
}

static void make_texture(const struct scene *scene, GLuint name, GLenum format)
{
	glBindTexture(shape_of(scene), name);
	if (scene->samples > 1)
		glTexImage3DMultisample(shape_of(scene), scene->samples, format,
					scene->width, scene->height,
					scene->layers, GL_TRUE);
	else
		glTexStorage3D(shape_of(scene), 1, format, scene->width,
			       scene->height, scene->layers);
}

void mesa_attach_surfaces(const struct scene *scene)
{
	GLenum attachments[TYCHO_MAX_TARGETS] = {};

	glDeleteFramebuffers(1, &framebuffer);
	glGenFramebuffers(1, &framebuffer);
	glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
	glDeleteTextures(SCENE_STENCIL, textures);
	glGenTextures(SCENE_STENCIL, textures);
	for (int i = 0; i < TYCHO_MAX_TARGETS && scene->formats[i]; i++) {
		attachments[i] = GL_COLOR_ATTACHMENT0 + i;
		make_texture(scene, textures[i],
			     mesa_format(scene->formats[i])->internal);
		glFramebufferTexture(GL_FRAMEBUFFER, attachments[i],
				     textures[i], 0);
	}
	glDrawBuffers(TYCHO_MAX_TARGETS, attachments);
	make_texture(scene, textures[SCENE_DEPTH], depth_stencil_format(scene));
	if (scene->formats[SCENE_DEPTH])
		glFramebufferTexture(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT,
				     textures[SCENE_DEPTH], 0);
	if (scene->formats[SCENE_STENCIL])
		glFramebufferTexture(GL_FRAMEBUFFER, GL_STENCIL_ATTACHMENT,
				     textures[SCENE_DEPTH], 0);
}

void mesa_clear_surfaces(const struct scene *scene)
{
	const void *color = scene->background;

	glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
	mesa_set_plain_state(scene);
	for (int i = 0; i < TYCHO_MAX_TARGETS && scene->formats[i]; i++)
		if (channel_kind(scene->formats[i]) == TYCHO_CHANNEL_UNSIGNED)
			glClearBufferuiv(GL_COLOR, i, color);
		else if (channel_kind(scene->formats[i]) ==
			 TYCHO_CHANNEL_SIGNED)
			glClearBufferiv(GL_COLOR, i, color);
		else
			glClearBufferfv(GL_COLOR, i, color);
	glClearBufferfi(GL_DEPTH_STENCIL, 0, scene->background_depth,
			scene->background_stencil);
}

static GLuint spreading_program(void)
{
	static GLuint program;

	if (program)
		return program;
	program = glCreateProgram();
	for (int i = 0; i < 2; i++) {
		GLuint shader = glCreateShader(i ? GL_FRAGMENT_SHADER :
						   GL_VERTEX_SHADER);

		glShaderSource(shader, 1,
			       (const char *[]){ i ? spread_samples :
						     whole_surface },
			       NULL);
		glCompileShader(shader);
		glAttachShader(program, shader);
	}
	glLinkProgram(program);
	return program;
}

/* OpenGL reads no samples but through a shader. This takes the first layer. */
static void fetch_samples(const struct scene *scene, int surface,
			  union texel *values)
{
	GLuint program = spreading_program(), wide, buffer;
	bool is_stencil = surface == SCENE_STENCIL;

	glGenFramebuffers(1, &wide);
	glBindFramebuffer(GL_FRAMEBUFFER, wide);
	glGenRenderbuffers(1, &buffer);
	glBindRenderbuffer(GL_RENDERBUFFER, buffer);
	glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA32F,
			      scene->width * scene->samples, scene->height);
	glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0,
				  GL_RENDERBUFFER, buffer);
	mesa_set_plain_state(scene);
	glUseProgram(program);
	glUniform1i(glGetUniformLocation(program, "is_stencil"), is_stencil);
	glUniform1i(glGetUniformLocation(program, "reals"), is_stencil);
	glUniform1i(glGetUniformLocation(program, "integers"), !is_stencil);
	if (is_stencil)
		glTexParameteri(shape_of(scene), GL_DEPTH_STENCIL_TEXTURE_MODE,
				GL_STENCIL_INDEX);
	glDrawArrays(GL_TRIANGLES, 0, 3);
	glReadPixels(0, 0, scene->width * scene->samples, scene->height,
		     GL_RGBA, GL_FLOAT, values);
	glDeleteRenderbuffers(1, &buffer);
	glDeleteFramebuffers(1, &wide);
}

/* For what OpenGL cannot give as we store it. */
static void read_as_floats(const struct scene *scene, int surface,
			   struct picture *picture)
{
	size_t count = (size_t)picture->width * picture->height;
	uint32_t format = full_format(picture->formats[surface]);
	union texel *values = calloc(count, sizeof(*values));

	if (!values)
		err(1, "reading a picture");
	if (scene->samples > 1)
		fetch_samples(scene, surface, values);
	else
		glGetTexImage(shape_of(scene), 0, GL_DEPTH_COMPONENT, GL_FLOAT,
			      values);
	for (size_t i = 0; i < count; i++) {
		union texel value =
			scene->samples > 1 ?
				values[i] :
				(union texel){ .reals = {
						       ((float *)values)[i] } };

		if (surface == SCENE_STENCIL)
			value.words[0] = value.reals[0];
		format_pack(format, value,
			    (char *)picture->pixels[surface] +
				    i * tycho_pixel_bytes(format));
	}
	free(values);
}

void mesa_read_surfaces(const struct scene *scene, struct picture *picture)
{
	for (int i = 0; i < SCENE_SURFACES; i++) {
		uint32_t format = picture->formats[i];

		if (!format)
			continue;
		glBindTexture(shape_of(scene),
			      textures[i < SCENE_DEPTH ? i : SCENE_DEPTH]);
		if (scene->samples > 1 || i == SCENE_DEPTH)
			read_as_floats(scene, i, picture);
		else if (i == SCENE_STENCIL)
			glGetTexImage(shape_of(scene), 0, GL_STENCIL_INDEX,
				      GL_UNSIGNED_BYTE, picture->pixels[i]);
		else
			glGetTexImage(shape_of(scene), 0,
				      mesa_format(format)->channels,
				      mesa_format(format)->type,
				      picture->pixels[i]);
	}
}
