// SPDX-License-Identifier: MIT
/* Commands that only change what later ones find bound. */
#include "runtime/vulkan/commands/command.h"
#include "runtime/vulkan/descriptor.h"

void vkCmdBindPipeline(VkCommandBuffer buffer, VkPipelineBindPoint point,
		       VkPipeline pipeline)
{
	buffer->bound.pipelines[point] = pipeline;
}

void vkCmdBindDescriptorSets(VkCommandBuffer buffer, VkPipelineBindPoint point,
			     VkPipelineLayout layout, uint32_t first,
			     uint32_t count, const VkDescriptorSet *sets,
			     uint32_t offset_count, const uint32_t *offsets)
{
	struct shader_parameters *parameters = &buffer->bound.parameters[point];

	for (uint32_t n = 0; n < count; n++) {
		struct shader_buffer *dynamic =
			parameters->dynamic_buffers +
			layout->first_dynamic[first + n];

		parameters->sets[first + n] = sets[n]->address;
		for (uint32_t d = 0; d < sets[n]->layout->dynamic_count; d++) {
			dynamic[d] = sets[n]->dynamic_buffers[d];
			dynamic[d].address += *offsets++;
		}
	}
}

void vkCmdPushConstants(VkCommandBuffer buffer, VkPipelineLayout layout,
			VkShaderStageFlags stages, uint32_t offset,
			uint32_t bytes, const void *values)
{
	struct shader_parameters *parameters = buffer->bound.parameters;

	if (stages & VK_SHADER_STAGE_ALL_GRAPHICS)
		memcpy(parameters[VK_PIPELINE_BIND_POINT_GRAPHICS]
				       .push_constants +
			       offset,
		       values, bytes);
	if (stages & VK_SHADER_STAGE_COMPUTE_BIT)
		memcpy(parameters[VK_PIPELINE_BIND_POINT_COMPUTE].push_constants +
			       offset,
		       values, bytes);
}

void vkCmdBindVertexBuffers(VkCommandBuffer buffer, uint32_t first,
			    uint32_t count, const VkBuffer *buffers,
			    const VkDeviceSize *offsets)
{
	struct shader_parameters *parameters =
		&buffer->bound.parameters[VK_PIPELINE_BIND_POINT_GRAPHICS];

	for (uint32_t n = 0; n < count; n++)
		parameters->vertex_buffers[first + n] =
			buffer_range(buffers[n], offsets[n], VK_WHOLE_SIZE);
}

void vkCmdBindIndexBuffer(VkCommandBuffer buffer, VkBuffer indices,
			  VkDeviceSize offset, VkIndexType type)
{
	buffer->bound.index_address = indices->address + offset;
	buffer->bound.index_bytes = type == VK_INDEX_TYPE_UINT16 ? 2 : 4;
}

void vkCmdSetViewport(VkCommandBuffer buffer, uint32_t first, uint32_t count,
		      const VkViewport *viewports)
{
	buffer->bound.dynamic.viewport = convert_viewport(viewports);
}

void vkCmdSetScissor(VkCommandBuffer buffer, uint32_t first, uint32_t count,
		     const VkRect2D *scissors)
{
	buffer->bound.dynamic.scissor = convert_rectangle(*scissors);
}

void vkCmdSetLineWidth(VkCommandBuffer buffer, float width)
{
	buffer->bound.dynamic.line_width = width;
}

void vkCmdSetDepthBias(VkCommandBuffer buffer, float constant, float clamp,
		       float slope)
{
	buffer->bound.dynamic.depth_bias =
		(struct tycho_depth_bias){ constant, slope, clamp };
}

void vkCmdSetBlendConstants(VkCommandBuffer buffer, const float constants[4])
{
	memcpy(buffer->bound.dynamic.blend_constant, constants,
	       sizeof(buffer->bound.dynamic.blend_constant));
}

static void set_stencil(VkCommandBuffer buffer, VkStencilFaceFlags faces,
			size_t field, uint8_t value)
{
	struct tycho_stencil *state = buffer->bound.dynamic.stencil_faces;

	if (faces & VK_STENCIL_FACE_FRONT_BIT)
		((uint8_t *)&state[0])[field] = value;
	if (faces & VK_STENCIL_FACE_BACK_BIT)
		((uint8_t *)&state[1])[field] = value;
}

void vkCmdSetStencilCompareMask(VkCommandBuffer buffer,
				VkStencilFaceFlags faces, uint32_t mask)
{
	set_stencil(buffer, faces, offsetof(struct tycho_stencil, compare_mask),
		    mask);
}

void vkCmdSetStencilWriteMask(VkCommandBuffer buffer, VkStencilFaceFlags faces,
			      uint32_t mask)
{
	set_stencil(buffer, faces, offsetof(struct tycho_stencil, write_mask),
		    mask);
}

void vkCmdSetStencilReference(VkCommandBuffer buffer, VkStencilFaceFlags faces,
			      uint32_t reference)
{
	set_stencil(buffer, faces, offsetof(struct tycho_stencil, reference),
		    reference);
}

/* A program may set these two, but no pipeline can enable the features that read them. */
void vkCmdSetDepthBounds(VkCommandBuffer buffer, float least, float greatest)
{
}

void vkCmdSetLineStippleEXT(VkCommandBuffer buffer, uint32_t factor,
			    uint16_t pattern)
{
}
