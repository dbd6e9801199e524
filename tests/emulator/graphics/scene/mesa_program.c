// SPDX-License-Identifier: MIT
#define GL_GLEXT_PROTOTYPES
#include "mesa_program.h"

#include <GL/gl.h>
#include <err.h>
#include <stdio.h>

#include "tycho_batch_layout.h"

#define EXTENSIONS                                         \
	"#extension GL_AMD_vertex_shader_layer : enable\n" \
	"#extension GL_ARB_cull_distance : enable\n"       \
	"#extension GL_ARB_gpu_shader5 : enable\n"         \
	"#extension GL_ARB_sample_shading : enable\n"      \
	"#extension GL_ARB_shader_image_load_store : enable\n"

static const char *source(void)
{
	static char *text;
	size_t room = 0;
	FILE *file;

	if (text)
		return text;
	file = fopen(SCENE_GLSL, "re");
	if (!file || getdelim(&text, &room, 0, file) < 0)
		err(1, "%s", SCENE_GLSL);
	fclose(file);
	return text;
}

static void attach(GLuint program, const struct scene_draw *draw, int stage,
		   bool precise)
{
	static const struct {
		GLenum type;
		const char *name;
	} stages[] = { { GL_VERTEX_SHADER, "VERTEX" },
		       { GL_GEOMETRY_SHADER, "GEOMETRY" },
		       { GL_FRAGMENT_SHADER, "PIXEL" } };
	const struct tycho_pipeline *state = &draw->state;
	bool last = stage == SCENE_GEOMETRY || !draw->shaders[SCENE_GEOMETRY];
	GLuint shader = glCreateShader(stages[stage].type);
	char head[1024], log[4096];
	GLint compiled;

	snprintf(head, sizeof(head),
		 "#version 330\n" EXTENSIONS
		 "#define %s\n#define %s\n#define SHADING %s\n"
		 "#define MIRROR vec4(%d, %d, 1, 1)\n#define WIDE %d\n"
		 "#define EXACT_LEVEL %d\n#define CLIPS %d\n#define CULLS %d\n"
		 "#define LAYERED %d\n#define EARLY %d\n#define INPUTS %u\n"
		 "#define INVOCATIONS %d\n#line 1\n",
		 stages[stage].name, draw->shaders[stage],
		 state->flat_varyings || state->interpolation.flat ==
						 state->vertex_varyings ?
			 "flat" :
			 "smooth",
		 last && state->viewport.width < 0 ? -1 : 1,
		 last && state->viewport.height < 0 ? -1 : 1,
		 state->vertex_varyings == TYCHO_MAX_VARYINGS,
		 precise && draw->texture.flags & TYCHO_TEXTURE_MIPMAP_LINEAR,
		 state->special.clip_distances, state->special.cull_distances,
		 state->special.layer,
		 state->output_flags & TYCHO_OUTPUT_EARLY_TESTS,
		 tycho_topology_vertices(state->topology),
		 state->geometry_invocations ?: 1);
	glShaderSource(shader, 2, (const char *[]){ head, source() }, NULL);
	glCompileShader(shader);
	glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
	glGetShaderInfoLog(shader, sizeof(log), NULL, log);
	if (!compiled)
		errx(1, "%s: %s: %s", SCENE_GLSL, draw->shaders[stage], log);
	glAttachShader(program, shader);
	glDeleteShader(shader);
}

unsigned int mesa_program(const struct scene_draw *draw, bool precise)
{
	GLuint program = glCreateProgram();
	char log[4096];
	GLint linked;

	for (int stage = 0; stage < TYCHO_DRAW_STAGES; stage++)
		if (draw->shaders[stage])
			attach(program, draw, stage, precise);
	glLinkProgram(program);
	glGetProgramiv(program, GL_LINK_STATUS, &linked);
	glGetProgramInfoLog(program, sizeof(log), NULL, log);
	if (!linked)
		errx(1, "%s: %s", SCENE_GLSL, log);
	glUseProgram(program);
	glUniformMatrix4fv(glGetUniformLocation(program, "matrix"), 1, GL_TRUE,
			   draw->matrix.rows[0]);
	return program;
}
