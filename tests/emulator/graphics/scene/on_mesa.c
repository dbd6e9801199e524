// SPDX-License-Identifier: MIT
/*
 * In a framebuffer object, OpenGL's row 0 is first in memory as ours is, so
 * window coordinates and the fill rule carry over unchanged.
 */
#define GL_GLEXT_PROTOTYPES
#include "on_mesa.h"

#include <GL/osmesa.h>
#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "mesa_program.h"
#include "mesa_state.h"
#include "mesa_surfaces.h"

static const GLenum topologies[] = {
	[TYCHO_TOPOLOGY_TRIANGLES] = GL_TRIANGLES,
	[TYCHO_TOPOLOGY_TRIANGLE_STRIP] = GL_TRIANGLE_STRIP,
	[TYCHO_TOPOLOGY_LINES] = GL_LINES,
	[TYCHO_TOPOLOGY_LINE_STRIP] = GL_LINE_STRIP,
	[TYCHO_TOPOLOGY_POINTS] = GL_POINTS,
	[TYCHO_TOPOLOGY_TRIANGLE_FAN] = GL_TRIANGLE_FAN,
	[TYCHO_TOPOLOGY_LINES_ADJACENT] = GL_LINES_ADJACENCY,
	[TYCHO_TOPOLOGY_LINE_STRIP_ADJACENT] = GL_LINE_STRIP_ADJACENCY,
	[TYCHO_TOPOLOGY_TRIANGLES_ADJACENT] = GL_TRIANGLES_ADJACENCY,
	[TYCHO_TOPOLOGY_TRIANGLE_STRIP_ADJACENT] = GL_TRIANGLE_STRIP_ADJACENCY,
};

static bool precise;
static const struct scene *current;
static GLuint query;
static struct loaded_draw {
	GLuint program, arrays, texture, buffers[SCENE_INPUTS];
} loaded[SCENE_MAX_DRAWS];

static void check(const char *doing)
{
	GLenum error = glGetError();

	if (error)
		errx(1, "Mesa: error %#x while %s", error, doing);
}

/* Unoptimised, too: the scenes are small, and compiling takes most of the time. */
void mesa_prefer_precision(void)
{
	precise = true;
	setenv("GALLIVM_PERF", "no_aos_sampling,nopt", 1);
}

void mesa_start(const char *driver)
{
	static const int attributes[] = {
		OSMESA_PROFILE,
		OSMESA_CORE_PROFILE,
		OSMESA_CONTEXT_MAJOR_VERSION,
		3,
		OSMESA_CONTEXT_MINOR_VERSION,
		3,
		0,
	};
	static uint32_t unused_window;
	OSMesaContext context;

	setenv("GALLIUM_DRIVER", driver, 1);
	setenv("LP_NUM_THREADS", "0", 1);
	setenv("MESA_SHADER_CACHE_DISABLE", "true", 1);
	context = OSMesaCreateContextAttribs(attributes, NULL);
	if (!context ||
	    !OSMesaMakeCurrent(context, &unused_window, GL_UNSIGNED_BYTE, 1, 1))
		errx(1, "Mesa: no OpenGL 3.3 from %s", driver);
	if (!strstr((const char *)glGetString(GL_RENDERER), driver))
		errx(1, "Mesa: got %s, not %s", glGetString(GL_RENDERER),
		     driver);
	glGenQueries(1, &query);
	glEnable(GL_FRAMEBUFFER_SRGB);
	glPixelStorei(GL_PACK_ALIGNMENT, 1);
	glPointParameteri(GL_POINT_SPRITE_COORD_ORIGIN, GL_LOWER_LEFT);
	for (int i = 0; i < SCENE_MAX_DRAWS; i++) {
		glGenVertexArrays(1, &loaded[i].arrays);
		glGenBuffers(SCENE_INPUTS, loaded[i].buffers);
	}
	check("starting");
}

static void set_sampling(uint32_t flags)
{
	static const GLenum minifiers[2][2] = {
		{ GL_NEAREST_MIPMAP_NEAREST, GL_NEAREST_MIPMAP_LINEAR },
		{ GL_LINEAR_MIPMAP_NEAREST, GL_LINEAR_MIPMAP_LINEAR },
	};

	glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER,
			flags & TYCHO_TEXTURE_MAGNIFY_LINEAR ? GL_LINEAR :
							       GL_NEAREST);
	glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER,
			minifiers[!!(flags & TYCHO_TEXTURE_MINIFY_LINEAR)]
				 [!!(flags & TYCHO_TEXTURE_MIPMAP_LINEAR)]);
	glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S,
			flags & TYCHO_TEXTURE_CLAMP_U ? GL_CLAMP_TO_EDGE :
							GL_REPEAT);
	glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T,
			flags & TYCHO_TEXTURE_CLAMP_V ? GL_CLAMP_TO_EDGE :
							GL_REPEAT);
}

static GLuint load_texture(const struct tycho_texture *texture,
			   const char *texels)
{
	const struct mesa_format *format = mesa_format(texture->format);
	GLuint name;

	glGenTextures(1, &name);
	glBindTexture(GL_TEXTURE_2D, name);
	glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAX_LEVEL,
			texture->levels - 1);
	set_sampling(texture->flags);
	for (uint32_t level = 0; level < texture->levels; level++) {
		size_t width = MAX(texture->width >> level, 1);
		size_t height = MAX(texture->height >> level, 1);

		glTexImage2D(GL_TEXTURE_2D, level, format->internal, width,
			     height, 0, format->channels, format->type, texels);
		texels += width * height * tycho_pixel_bytes(texture->format);
	}
	return name;
}

static void load_buffer(GLenum target, GLuint buffer,
			const struct scene_array *array)
{
	glBindBuffer(target, buffer);
	glBufferData(target, array->bytes, array->data, GL_STATIC_DRAW);
}

/* Each four floats of an element are an attribute. */
static void load_attributes(GLuint buffer, const struct scene_array *array,
			    GLuint location, size_t stride, GLuint divisor)
{
	load_buffer(GL_ARRAY_BUFFER, buffer, array);
	for (size_t offset = 0; offset < stride;
	     offset += sizeof(float[4]), location++) {
		glVertexAttribPointer(location, 4, GL_FLOAT, GL_FALSE, stride,
				      (void *)offset);
		glVertexAttribDivisor(location, divisor);
		if (array->bytes)
			glEnableVertexAttribArray(location);
		else
			glDisableVertexAttribArray(location);
	}
}

static void load_draw(struct loaded_draw *names, const struct scene_draw *draw)
{
	glDeleteTextures(1, &names->texture);
	names->texture = 0;
	if (draw->texture.format)
		names->texture = load_texture(&draw->texture,
					      draw->inputs[SCENE_TEXELS].data);
	glDeleteProgram(names->program);
	names->program = mesa_program(draw, precise);
	glBindVertexArray(names->arrays);
	load_attributes(names->buffers[SCENE_VERTICES],
			&draw->inputs[SCENE_VERTICES], 0,
			sizeof(struct scene_vertex), 0);
	load_attributes(names->buffers[SCENE_INSTANCES],
			&draw->inputs[SCENE_INSTANCES],
			sizeof(struct scene_vertex) / sizeof(float[4]),
			sizeof(struct scene_instance), 1);
	load_buffer(GL_ELEMENT_ARRAY_BUFFER, names->buffers[SCENE_INDICES],
		    &draw->inputs[SCENE_INDICES]);
}

void mesa_load(const struct scene *scene)
{
	current = scene;
	mesa_attach_surfaces(scene);
	for (unsigned int i = 0; i < scene->draw_count; i++)
		load_draw(&loaded[i], &scene->draws[i]);
	check("loading a scene");
}

static void run_draw(const struct loaded_draw *names,
		     const struct scene_draw *draw)
{
	const struct tycho_pipeline *state = &draw->state;
	const struct tycho_draw_counts *counts = &draw->counts;

	mesa_set_state(current, draw);
	glUseProgram(names->program);
	glBindTexture(GL_TEXTURE_2D, names->texture);
	glBindVertexArray(names->arrays);
	if (draw->index_bytes)
		glDrawElementsInstancedBaseVertexBaseInstance(
			topologies[state->topology], counts->vertices,
			draw->index_bytes == 2 ? GL_UNSIGNED_SHORT :
						 GL_UNSIGNED_INT,
			(void *)((size_t)counts->first * draw->index_bytes),
			counts->instances, counts->base_vertex,
			counts->first_instance);
	else
		glDrawArraysInstancedBaseInstance(topologies[state->topology],
						  counts->first,
						  counts->vertices,
						  counts->instances,
						  counts->first_instance);
}

void mesa_draw(void)
{
	mesa_clear_surfaces(current);
	if (current->counts_samples)
		glBeginQuery(GL_SAMPLES_PASSED, query);
	for (unsigned int i = 0; i < current->draw_count; i++)
		run_draw(&loaded[i], &current->draws[i]);
	if (current->counts_samples)
		glEndQuery(GL_SAMPLES_PASSED);
	glFinish();
	check("drawing");
}

void mesa_read(struct picture *picture)
{
	GLuint passed = 0;

	if (current->counts_samples)
		glGetQueryObjectuiv(query, GL_QUERY_RESULT, &passed);
	picture->samples_passed = passed;
	mesa_read_surfaces(current, picture);
	check("reading a picture");
}
