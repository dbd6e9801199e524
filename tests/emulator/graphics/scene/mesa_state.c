// SPDX-License-Identifier: MIT
#define GL_GLEXT_PROTOTYPES
#include "mesa_state.h"

#include <GL/osmesa.h>
#include <math.h>

/* A function that the library does not export. */
#define LOOK_UP(name) ((typeof(&(name)))OSMesaGetProcAddress(#name))

static const GLenum factors[] = {
	[TYCHO_BLEND_ZERO] = GL_ZERO,
	[TYCHO_BLEND_ONE] = GL_ONE,
	[TYCHO_BLEND_SOURCE] = GL_SRC_COLOR,
	[TYCHO_BLEND_ONE_MINUS_SOURCE] = GL_ONE_MINUS_SRC_COLOR,
	[TYCHO_BLEND_SOURCE_ALPHA] = GL_SRC_ALPHA,
	[TYCHO_BLEND_ONE_MINUS_SOURCE_ALPHA] = GL_ONE_MINUS_SRC_ALPHA,
	[TYCHO_BLEND_TARGET] = GL_DST_COLOR,
	[TYCHO_BLEND_ONE_MINUS_TARGET] = GL_ONE_MINUS_DST_COLOR,
	[TYCHO_BLEND_TARGET_ALPHA] = GL_DST_ALPHA,
	[TYCHO_BLEND_ONE_MINUS_TARGET_ALPHA] = GL_ONE_MINUS_DST_ALPHA,
	[TYCHO_BLEND_CONSTANT] = GL_CONSTANT_COLOR,
	[TYCHO_BLEND_ONE_MINUS_CONSTANT] = GL_ONE_MINUS_CONSTANT_COLOR,
	[TYCHO_BLEND_CONSTANT_ALPHA] = GL_CONSTANT_ALPHA,
	[TYCHO_BLEND_ONE_MINUS_CONSTANT_ALPHA] = GL_ONE_MINUS_CONSTANT_ALPHA,
	[TYCHO_BLEND_SOURCE_ALPHA_SATURATE] = GL_SRC_ALPHA_SATURATE,
};

static const GLenum operations[] = {
	[TYCHO_BLEND_ADD] = GL_FUNC_ADD,
	[TYCHO_BLEND_SUBTRACT] = GL_FUNC_SUBTRACT,
	[TYCHO_BLEND_REVERSE_SUBTRACT] = GL_FUNC_REVERSE_SUBTRACT,
	[TYCHO_BLEND_MIN] = GL_MIN,
	[TYCHO_BLEND_MAX] = GL_MAX,
};

static const GLenum comparisons[] = {
	[0] = GL_NEVER,
	[TYCHO_COMPARE_LESS] = GL_LESS,
	[TYCHO_COMPARE_EQUAL] = GL_EQUAL,
	[TYCHO_COMPARE_GREATER] = GL_GREATER,
	[TYCHO_COMPARE_LESS | TYCHO_COMPARE_EQUAL] = GL_LEQUAL,
	[TYCHO_COMPARE_GREATER | TYCHO_COMPARE_EQUAL] = GL_GEQUAL,
	[TYCHO_COMPARE_LESS | TYCHO_COMPARE_GREATER] = GL_NOTEQUAL,
	[TYCHO_COMPARE_UNORDERED - 1] = GL_ALWAYS,
};

static const GLenum stencil_operations[] = {
	[TYCHO_STENCIL_KEEP] = GL_KEEP,
	[TYCHO_STENCIL_ZERO] = GL_ZERO,
	[TYCHO_STENCIL_REPLACE] = GL_REPLACE,
	[TYCHO_STENCIL_INCREMENT_CLAMP] = GL_INCR,
	[TYCHO_STENCIL_DECREMENT_CLAMP] = GL_DECR,
	[TYCHO_STENCIL_INVERT] = GL_INVERT,
	[TYCHO_STENCIL_INCREMENT_WRAP] = GL_INCR_WRAP,
	[TYCHO_STENCIL_DECREMENT_WRAP] = GL_DECR_WRAP,
};

/* In the order of their truth tables. */
static const GLenum logic_operations[] = {
	GL_CLEAR,	GL_NOR,	       GL_AND_INVERTED, GL_COPY_INVERTED,
	GL_AND_REVERSE, GL_INVERT,     GL_XOR,		GL_NAND,
	GL_AND,		GL_EQUIV,      GL_NOOP,		GL_OR_INVERTED,
	GL_COPY,	GL_OR_REVERSE, GL_OR,		GL_SET,
};

static const GLenum polygon_modes[] = {
	[TYCHO_POLYGON_FILL] = GL_FILL,
	[TYCHO_POLYGON_LINES] = GL_LINE,
	[TYCHO_POLYGON_POINTS] = GL_POINT,
};

static void enable(GLenum feature, bool on)
{
	(on ? glEnable : glDisable)(feature);
}

static struct tycho_blend without_replace(struct tycho_blend blend)
{
	static const struct tycho_blend copy = { TYCHO_BLEND_ADD,
						 TYCHO_BLEND_ONE };

	return blend.operation == TYCHO_BLEND_REPLACE ? copy : blend;
}

static void set_blending(GLuint index, const struct tycho_target *target)
{
	struct tycho_blend color = without_replace(target->color);
	struct tycho_blend alpha = without_replace(target->alpha);

	if (target->color.operation || target->alpha.operation)
		glEnablei(GL_BLEND, index);
	else
		glDisablei(GL_BLEND, index);
	glBlendEquationSeparatei(index, operations[color.operation],
				 operations[alpha.operation]);
	glBlendFuncSeparatei(index, factors[color.source_factor],
			     factors[color.target_factor],
			     factors[alpha.source_factor],
			     factors[alpha.target_factor]);
}

/* OpenGL has no negative sizes: the shaders mirror, which turns faces over. */
static void set_view(const struct tycho_pipeline *state)
{
	const struct tycho_viewport *view = &state->viewport;
	bool front = state->flags & TYCHO_PIPELINE_CULL_FRONT;
	bool back = state->flags & TYCHO_PIPELINE_CULL_BACK;
	bool clockwise = state->flags & TYCHO_PIPELINE_FRONT_CLOCKWISE;

	glViewportIndexedf(0, view->x + fminf(view->width, 0),
			   view->y + fminf(view->height, 0), fabsf(view->width),
			   fabsf(view->height));
	glDepthRange(view->near_depth, view->far_depth);
	glFrontFace(clockwise != (view->width * view->height < 0) ? GL_CW :
								    GL_CCW);
	enable(GL_CULL_FACE, front || back);
	glCullFace(!front ? GL_BACK : back ? GL_FRONT_AND_BACK : GL_FRONT);
	enable(GL_SCISSOR_TEST, state->flags & TYCHO_PIPELINE_SCISSOR);
	glScissor(state->scissor.x, state->scissor.y, state->scissor.width,
		  state->scissor.height);
}

/* OpenGL has one switch for clamping depth and not clipping it. */
static void set_rasteriser(const struct tycho_pipeline *state,
			   uint32_t index_bytes)
{
	const struct tycho_depth_bias *bias = &state->depth_bias;
	uint32_t flags = state->raster_flags;
	bool biases = bias->constant || bias->slope;

	LOOK_UP(glClipControl)(GL_LOWER_LEFT, flags & TYCHO_RASTER_Z_FROM_ZERO ?
						      GL_ZERO_TO_ONE :
						      GL_NEGATIVE_ONE_TO_ONE);
	enable(GL_DEPTH_CLAMP, flags & TYCHO_RASTER_NO_DEPTH_CLIP);
	glProvokingVertex(flags & TYCHO_RASTER_PROVOKING_FIRST ?
				  GL_FIRST_VERTEX_CONVENTION :
				  GL_LAST_VERTEX_CONVENTION);
	enable(GL_PRIMITIVE_RESTART, flags & TYCHO_RASTER_PRIMITIVE_RESTART);
	glPrimitiveRestartIndex(index_bytes == 2 ? UINT16_MAX : UINT32_MAX);
	enable(GL_PROGRAM_POINT_SIZE, state->special.point_size);
	glPointSize(state->point_size ? state->point_size : 1);
	glLineWidth(state->line_width ? state->line_width : 1);
	glPolygonMode(GL_FRONT_AND_BACK, polygon_modes[state->polygon_mode]);
	enable(GL_POLYGON_OFFSET_FILL, biases);
	enable(GL_POLYGON_OFFSET_LINE, biases);
	enable(GL_POLYGON_OFFSET_POINT, biases);
	glPolygonOffset(bias->slope, bias->constant);
	/* softpipe, which the benchmark uses, lacks it. */
	if (bias->clamp)
		LOOK_UP(glPolygonOffsetClamp)(bias->slope, bias->constant,
					      bias->clamp);
	for (int i = 0; i < TYCHO_MAX_DISTANCES; i++)
		enable(GL_CLIP_DISTANCE0 + i,
		       i < state->special.clip_distances);
	enable(GL_SAMPLE_MASK, state->masked_samples);
	glSampleMaski(0, ~state->masked_samples);
}

static void set_stencil(GLenum side, const struct tycho_stencil *face)
{
	glStencilFuncSeparate(side, comparisons[face->compare], face->reference,
			      face->compare_mask);
	glStencilOpSeparate(side, stencil_operations[face->fail],
			    stencil_operations[face->depth_fail],
			    stencil_operations[face->pass]);
	glStencilMaskSeparate(side, face->write_mask);
}

void mesa_set_state(const struct scene *scene, const struct scene_draw *draw)
{
	const struct tycho_pipeline *state = &draw->state;
	const float *constant = state->blend_constant;

	set_view(state);
	set_rasteriser(state, draw->index_bytes);
	enable(GL_DEPTH_TEST, scene->formats[SCENE_DEPTH]);
	glDepthFunc(comparisons[state->depth_compare]);
	glDepthMask(!(state->flags & TYCHO_PIPELINE_DEPTH_READ_ONLY));
	enable(GL_STENCIL_TEST, scene->formats[SCENE_STENCIL]);
	set_stencil(GL_FRONT, &state->stencil_faces[0]);
	set_stencil(GL_BACK, &state->stencil_faces[1]);
	for (int i = 0; i < TYCHO_MAX_TARGETS; i++) {
		unsigned int masked = state->masked_channels >> 4 * i;

		set_blending(i, &state->targets[i]);
		glColorMaski(i, !(masked & 1), !(masked & 2), !(masked & 4),
			     !(masked & 8));
	}
	glBlendColor(constant[0], constant[1], constant[2], constant[3]);
	enable(GL_COLOR_LOGIC_OP, state->output_flags & TYCHO_OUTPUT_LOGIC);
	glLogicOp(logic_operations[state->logic_operation]);
}

void mesa_set_plain_state(const struct scene *scene)
{
	const struct scene_draw plain = {
		.state.viewport = { 0, 0, scene->width * scene->samples,
				    scene->height, 0, 1 },
		.state.stencil_faces = { { .write_mask = UINT8_MAX },
					 { .write_mask = UINT8_MAX } },
	};

	mesa_set_state(&(struct scene){}, &plain);
}
