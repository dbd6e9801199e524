// SPDX-License-Identifier: MIT
/* Draws and dispatches. */
#include <math.h>

#include "runtime/vulkan/commands/command.h"

static void apply_dynamic_state(struct tycho_pipeline *state, uint32_t bits,
				const struct tycho_pipeline *dynamic)
{
#define TAKE(name, field)                                      \
	do {                                                   \
		if (bits & 1 << VK_DYNAMIC_STATE_##name)       \
			memcpy(&state->field, &dynamic->field, \
			       sizeof(state->field));          \
	} while (0)
	TAKE(VIEWPORT, viewport);
	TAKE(SCISSOR, scissor);
	TAKE(LINE_WIDTH, line_width);
	TAKE(DEPTH_BIAS, depth_bias);
	TAKE(BLEND_CONSTANTS, blend_constant);
	for (int face = 0; face < 2; face++) {
		TAKE(STENCIL_COMPARE_MASK, stencil_faces[face].compare_mask);
		TAKE(STENCIL_WRITE_MASK, stencil_faces[face].write_mask);
		TAKE(STENCIL_REFERENCE, stencil_faces[face].reference);
	}
#undef TAKE
}

static void record_draw(VkCommandBuffer buffer, struct gpu_draw draw,
			bool is_indexed)
{
	const struct bound_state *bound = &buffer->bound;
	VkPipeline pipeline = bound->pipelines[VK_PIPELINE_BIND_POINT_GRAPHICS];
	struct draw_command command = {
		.program = &pipeline->program,
		.state = pipeline->state,
		.draw = draw,
		.parameters =
			bound->parameters[VK_PIPELINE_BIND_POINT_GRAPHICS],
	};
	struct tycho_pipeline *state = &command.state.hardware;

	apply_dynamic_state(state, pipeline->dynamic, &bound->dynamic);
	/* Shaders before the rasteriser cannot store, so these have no effect. */
	if (pipeline->discards || state->viewport.height == 0 ||
	    (!draw.counts_address && !draw.counts.instances))
		return;
	/* The hardware finds the facing before the viewport, with y up; this one has y down. */
	if (state->viewport.height > 0)
		state->flags ^= TYCHO_PIPELINE_FRONT_CLOCKWISE;
	if (!pipeline->has_depth_bias)
		state->depth_bias = (struct tycho_depth_bias){ 0 };
	state->line_width =
		fminf(fmaxf(state->line_width, 1), TYCHO_MAX_LINE_WIDTH);
	if (is_indexed) {
		command.draw.index_address = bound->index_address;
		command.draw.index_bytes = bound->index_bytes;
	}
	for (int n = 0; n < SHADER_VERTEX_BUFFERS; n++)
		command.parameters.vertex_buffers[n].stride =
			pipeline->vertex_strides[n];
	RECORD(buffer, COMMAND_DRAW, command);
}

void vkCmdDraw(VkCommandBuffer buffer, uint32_t vertices, uint32_t instances,
	       uint32_t first, uint32_t first_instance)
{
	record_draw(buffer,
		    (struct gpu_draw){ .counts = { vertices, instances, first,
						   0, first_instance } },
		    false);
}

void vkCmdDrawIndexed(VkCommandBuffer buffer, uint32_t indices,
		      uint32_t instances, uint32_t first, int32_t base_vertex,
		      uint32_t first_instance)
{
	record_draw(buffer,
		    (struct gpu_draw){ .counts = { indices, instances, first,
						   base_vertex,
						   first_instance } },
		    true);
}

/* Without indices, Vulkan's counts lack the base vertex, so they are copied around it. */
void vkCmdDrawIndirect(VkCommandBuffer buffer, VkBuffer list,
		       VkDeviceSize offset, uint32_t count, uint32_t stride)
{
	static const struct tycho_draw_counts zeros;

	for (uint64_t n = 0; n < count; n++) {
		uint64_t from = list->address + offset + n * stride;
		uint64_t counts = upload(buffer, &zeros, sizeof(zeros));
		size_t gap = offsetof(struct tycho_draw_counts, base_vertex);

		record_copy(buffer, counts, from, gap);
		record_copy(buffer, counts + gap + sizeof(zeros.base_vertex),
			    from + gap, sizeof(zeros.first_instance));
		record_draw(buffer,
			    (struct gpu_draw){ .counts_address = counts },
			    false);
	}
}

void vkCmdDrawIndexedIndirect(VkCommandBuffer buffer, VkBuffer list,
			      VkDeviceSize offset, uint32_t count,
			      uint32_t stride)
{
	for (uint64_t n = 0; n < count; n++)
		record_draw(buffer,
			    (struct gpu_draw){ .counts_address = list->address +
								 offset +
								 n * stride },
			    true);
}

static void record_dispatch(VkCommandBuffer buffer, uint32_t x, uint32_t y,
			    uint32_t z, uint64_t grid_address)
{
	const struct bound_state *bound = &buffer->bound;
	const struct dispatch_command command = {
		&bound->pipelines[VK_PIPELINE_BIND_POINT_COMPUTE]->program,
		{ x, y, z },
		grid_address,
		bound->parameters[VK_PIPELINE_BIND_POINT_COMPUTE],
	};

	RECORD(buffer, COMMAND_DISPATCH, command);
}

void vkCmdDispatch(VkCommandBuffer buffer, uint32_t x, uint32_t y, uint32_t z)
{
	if (x && y && z)
		record_dispatch(buffer, x, y, z, 0);
}

void vkCmdDispatchIndirect(VkCommandBuffer buffer, VkBuffer grid,
			   VkDeviceSize offset)
{
	record_dispatch(buffer, 1, 1, 1, grid->address + offset);
}
