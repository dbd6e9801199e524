// SPDX-License-Identifier: MIT
#include <limits.h>
#include <stdio.h>
#include <sys/param.h>

#include "lib/file.h"
#include "objects.h"

#define MAX_BINDINGS 16
#define MAX_SHADER_BYTES (1 << 20)

VkCommandBuffer commands;

static unsigned short random_state[3];

void seed_random(uint32_t seed)
{
	random_state[0] = 0x330e;
	random_state[1] = seed;
	random_state[2] = seed >> 16;
}

uint32_t random_word(void)
{
	return jrand48(random_state);
}

float random_fraction(void)
{
	return (random_word() >> 24) / 256.0f;
}

void random_bytes(void *to, size_t bytes)
{
	for (size_t i = 0; i < bytes; i++)
		((uint8_t *)to)[i] = random_word() >> 24;
}

VkDeviceMemory new_memory(VkMemoryRequirements needs,
			  VkMemoryPropertyFlags flags, const void *next)
{
	VkMemoryAllocateInfo info = { TYPE(MEMORY_ALLOCATE_INFO), next,
				      needs.size };
	VkPhysicalDeviceMemoryProperties all;
	uint32_t *type = &info.memoryTypeIndex;
	VkDeviceMemory memory;

	vkGetPhysicalDeviceMemoryProperties(physical_device, &all);
	while (!(needs.memoryTypeBits >> *type & 1) ||
	       (all.memoryTypes[*type].propertyFlags & flags) != flags)
		assert_true(++*type < all.memoryTypeCount);
	OK(vkAllocateMemory(device, &info, NULL, &memory));
	KEEP(vkFreeMemory, memory);
	return memory;
}

struct buffer new_buffer(size_t bytes, const void *contents)
{
	static const uint32_t families[FAMILIES] = { 0, 1, 2 };
	bool is_shared = queues[FAMILIES - 1][0];
	struct buffer buffer = { .bytes = bytes };
	VkMemoryRequirements needs;

	buffer.handle =
		CREATE(Buffer, BUFFER, .size = bytes, .usage = BUFFER_USAGE_ALL,
		       .sharingMode = is_shared ? VK_SHARING_MODE_CONCURRENT :
						  VK_SHARING_MODE_EXCLUSIVE,
		       .queueFamilyIndexCount = FAMILIES,
		       .pQueueFamilyIndices = families);
	vkGetBufferMemoryRequirements(device, buffer.handle, &needs);
	buffer.memory = new_memory(needs, HOST_MEMORY, NULL);
	OK(vkBindBufferMemory(device, buffer.handle, buffer.memory, 0));
	OK(vkMapMemory(device, buffer.memory, 0, bytes, 0, &buffer.cpu));
	if (contents)
		memcpy(buffer.cpu, contents, bytes);
	else
		memset(buffer.cpu, 0, bytes);
	return buffer;
}

struct buffer new_random_buffer(size_t bytes)
{
	struct buffer buffer = new_buffer(bytes, NULL);

	random_bytes(buffer.cpu, bytes);
	return buffer;
}

VkBufferView new_texel_view(struct buffer buffer, VkFormat format)
{
	VkBufferUsageFlags usage = VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT;
	VkFormatProperties can;
	VkBuffer alias;

	/* The format must suit every use of the buffer. */
	vkGetPhysicalDeviceFormatProperties(physical_device, format, &can);
	if (can.bufferFeatures & VK_FORMAT_FEATURE_STORAGE_TEXEL_BUFFER_BIT)
		usage |= VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT;
	alias = CREATE(Buffer, BUFFER, .size = buffer.bytes, .usage = usage);
	OK(vkBindBufferMemory(device, alias, buffer.memory, 0));
	return CREATE(BufferView, BUFFER_VIEW, .buffer = alias,
		      .format = format, .range = VK_WHOLE_SIZE);
}

static VkImageSubresourceRange whole_range(VkFormat format)
{
	return (VkImageSubresourceRange){ formats[format].aspects, 0,
					  VK_REMAINING_MIP_LEVELS, 0,
					  VK_REMAINING_ARRAY_LAYERS };
}

static void complete_image_info(VkImageCreateInfo *info)
{
	info->sType = TYPE(IMAGE_CREATE_INFO);
	info->imageType = info->extent.depth  ? VK_IMAGE_TYPE_3D :
			  info->extent.height ? VK_IMAGE_TYPE_2D :
						VK_IMAGE_TYPE_1D;
	info->format = info->format ?: VK_FORMAT_R8G8B8A8_UNORM;
	info->extent.height = info->extent.height ?: 1;
	info->extent.depth = info->extent.depth ?: 1;
	info->mipLevels = info->mipLevels ?: 1;
	info->arrayLayers = info->arrayLayers ?: 1;
	info->samples = info->samples ?: 1;
	info->usage |= VK_IMAGE_USAGE_TRANSFER_SRC_BIT |
		       VK_IMAGE_USAGE_TRANSFER_DST_BIT;
}

struct image new_image(VkImageCreateInfo info)
{
	VkImageMemoryBarrier change = {
		.sType = TYPE(IMAGE_MEMORY_BARRIER),
		.dstAccessMask = VK_ACCESS_MEMORY_READ_BIT |
				 VK_ACCESS_MEMORY_WRITE_BIT,
		.newLayout = GENERAL,
		.srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
		.dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
	};
	VkMemoryRequirements needs;
	struct image image;

	complete_image_info(&info);
	image.info = info;
	OK(vkCreateImage(device, &info, NULL, &image.handle));
	KEEP(vkDestroyImage, image.handle);
	vkGetImageMemoryRequirements(device, image.handle, &needs);
	image.memory = new_memory(needs,
				  info.tiling != VK_IMAGE_TILING_OPTIMAL ?
					  HOST_MEMORY :
					  VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT,
				  NULL);
	OK(vkBindImageMemory(device, image.handle, image.memory, 0));
	change.image = image.handle;
	change.subresourceRange = whole_range(info.format);
	vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT,
			     VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 0,
			     NULL, 1, &change);
	return image;
}

VkImageView new_view(const struct image *image, VkImageViewCreateInfo info)
{
	VkImageSubresourceRange *range = &info.subresourceRange;
	VkImageSubresourceRange whole = whole_range(image->info.format);
	VkImageView view;

	info.sType = TYPE(IMAGE_VIEW_CREATE_INFO);
	info.image = image->handle;
	info.format = info.format ?: image->info.format;
	/* The first three types of view have the values of the types of image. */
	info.viewType = info.viewType ?: (VkImageViewType)image->info.imageType;
	range->aspectMask = range->aspectMask ?: whole.aspectMask;
	range->levelCount = range->levelCount ?: whole.levelCount;
	range->layerCount = range->layerCount ?: whole.layerCount;
	OK(vkCreateImageView(device, &info, NULL, &view));
	KEEP(vkDestroyImageView, view);
	return view;
}

VkBufferImageCopy whole_level(const struct image *image, uint32_t level,
			      VkImageAspectFlags aspect)
{
	const VkExtent3D *extent = &image->info.extent;

	return (VkBufferImageCopy){
		.imageSubresource = { aspect, level, 0,
				      image->info.arrayLayers },
		.imageExtent = { MAX(extent->width >> level, 1),
				 MAX(extent->height >> level, 1),
				 MAX(extent->depth >> level, 1) },
	};
}

size_t level_bytes(const struct image *image, uint32_t level,
		   VkImageAspectFlags aspect)
{
	const struct format *format = &formats[image->info.format];
	VkExtent3D extent = whole_level(image, level, aspect).imageExtent;
	size_t block_bytes = format->block_bytes;

	if (aspect == VK_IMAGE_ASPECT_STENCIL_BIT)
		block_bytes = 1;
	else if (aspect == VK_IMAGE_ASPECT_DEPTH_BIT)
		block_bytes = format->bits == 16 ? 2 : 4;
	return block_bytes * howmany(extent.width, format->block_width) *
	       howmany(extent.height, format->block_width) * extent.depth *
	       image->info.arrayLayers;
}

void upload(const struct image *image, uint32_t level,
	    VkImageAspectFlags aspect, struct buffer from)
{
	VkBufferImageCopy region = whole_level(image, level, aspect);

	vkCmdCopyBufferToImage(commands, from.handle, image->handle, GENERAL, 1,
			       &region);
	barrier();
}

struct buffer download(const struct image *image, uint32_t level,
		       VkImageAspectFlags aspect)
{
	struct buffer to = new_buffer(level_bytes(image, level, aspect), NULL);
	VkBufferImageCopy region = whole_level(image, level, aspect);

	barrier();
	vkCmdCopyImageToBuffer(commands, image->handle, GENERAL, to.handle, 1,
			       &region);
	return to;
}

VkPipelineLayout new_pipeline_layout(const VkDescriptorSetLayout *sets,
				     uint32_t count)
{
	const VkPushConstantRange range = { VK_SHADER_STAGE_ALL, 0,
					    PUSH_BYTES };

	return CREATE(PipelineLayout, PIPELINE_LAYOUT, .setLayoutCount = count,
		      .pSetLayouts = sets, .pushConstantRangeCount = 1,
		      .pPushConstantRanges = &range);
}

static bool is_descriptor(const struct binding *binding)
{
	return binding->buffer.buffer || binding->image.sampler ||
	       binding->image.imageView || binding->texels;
}

struct set new_set(const struct binding *bindings)
{
	VkDescriptorSetLayoutBinding slots[MAX_BINDINGS];
	VkWriteDescriptorSet writes[MAX_BINDINGS];
	VkDescriptorPoolSize sizes[MAX_BINDINGS];
	uint32_t count = 0, slot_count = 0;
	struct set set;
	VkDescriptorSetAllocateInfo info = {
		.sType = TYPE(DESCRIPTOR_SET_ALLOCATE_INFO),
		.descriptorSetCount = 1,
		.pSetLayouts = &set.layout,
	};

	for (const struct binding *one = bindings; is_descriptor(one); one++) {
		if (!one->is_element || !slot_count) {
			slots[slot_count] = (VkDescriptorSetLayoutBinding){
				slot_count, one->type, 0,
				one->type == VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT ?
					VK_SHADER_STAGE_FRAGMENT_BIT :
					VK_SHADER_STAGE_ALL
			};
			slot_count++;
		}
		sizes[count] = (VkDescriptorPoolSize){ one->type, 1 };
		writes[count++] = (VkWriteDescriptorSet){
			.sType = TYPE(WRITE_DESCRIPTOR_SET),
			.dstBinding = slot_count - 1,
			.dstArrayElement =
				slots[slot_count - 1].descriptorCount++,
			.descriptorCount = 1,
			.descriptorType = one->type,
			.pImageInfo = &one->image,
			.pBufferInfo = &one->buffer,
			.pTexelBufferView = &one->texels,
		};
	}
	set.layout = CREATE(DescriptorSetLayout, DESCRIPTOR_SET_LAYOUT,
			    .bindingCount = slot_count, .pBindings = slots);
	set.pipeline_layout = new_pipeline_layout(&set.layout, 1);
	info.descriptorPool = CREATE(DescriptorPool, DESCRIPTOR_POOL,
				     .maxSets = 1, .poolSizeCount = count,
				     .pPoolSizes = sizes);
	OK(vkAllocateDescriptorSets(device, &info, &set.handle));
	for (uint32_t i = 0; i < count; i++)
		writes[i].dstSet = set.handle;
	vkUpdateDescriptorSets(device, count, writes, 0, NULL);
	return set;
}

uint32_t *read_shader(const char *name, size_t *bytes)
{
	char path[PATH_MAX];
	struct text text;

	snprintf(path, sizeof(path), "%s/%s.spv", SHADER_DIRECTORY, name);
	if (file_read(path, MAX_SHADER_BYTES, &text))
		fail_msg("cannot read %s", path);
	*bytes = text.bytes;
	return (uint32_t *)text.data;
}

VkPipelineShaderStageCreateInfo new_stage(const char *name,
					  VkShaderStageFlagBits stage)
{
	size_t bytes;
	uint32_t *code = read_shader(name, &bytes);
	VkShaderModule module = CREATE(ShaderModule, SHADER_MODULE,
				       .codeSize = bytes, .pCode = code);

	free(code);
	return (VkPipelineShaderStageCreateInfo){
		.sType = TYPE(PIPELINE_SHADER_STAGE_CREATE_INFO),
		.stage = stage,
		.module = module,
		.pName = "main",
	};
}

VkPipeline new_compute(const char *name, VkPipelineLayout layout,
		       const VkSpecializationInfo *constants)
{
	VkComputePipelineCreateInfo info = {
		.sType = TYPE(COMPUTE_PIPELINE_CREATE_INFO),
		.stage = new_stage(name, VK_SHADER_STAGE_COMPUTE_BIT),
		.layout = layout,
	};
	VkPipeline pipeline;

	info.stage.pSpecializationInfo = constants;
	OK(vkCreateComputePipelines(device, NULL, 1, &info, NULL, &pipeline));
	KEEP(vkDestroyPipeline, pipeline);
	return pipeline;
}

void dispatch(const char *name, struct set set, uint32_t groups)
{
	vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE,
			  new_compute(name, set.pipeline_layout, NULL));
	vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE,
				set.pipeline_layout, 0, 1, &set.handle, 0,
				NULL);
	vkCmdDispatch(commands, groups, 1, 1);
	barrier();
}

void push(VkPipelineLayout layout, const void *data, size_t bytes)
{
	vkCmdPushConstants(commands, layout, VK_SHADER_STAGE_ALL, 0, bytes,
			   data);
}

VkCommandBuffer new_commands(uint32_t family, VkCommandBufferLevel level)
{
	const VkCommandBufferAllocateInfo info = {
		.sType = TYPE(COMMAND_BUFFER_ALLOCATE_INFO),
		.commandPool = CREATE(
			CommandPool, COMMAND_POOL, .queueFamilyIndex = family,
			.flags =
				VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT),
		.level = level,
		.commandBufferCount = 1,
	};
	VkCommandBuffer buffer;

	OK(vkAllocateCommandBuffers(device, &info, &buffer));
	return buffer;
}

static void start_recording(void)
{
	const VkCommandBufferBeginInfo info = {
		.sType = TYPE(COMMAND_BUFFER_BEGIN_INFO),
		.flags = VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT,
	};

	OK(vkBeginCommandBuffer(commands, &info));
}

void begin(uint32_t family)
{
	commands = new_commands(family, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
	start_recording();
}

void barrier(void)
{
	const VkMemoryBarrier all = {
		.sType = TYPE(MEMORY_BARRIER),
		.srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
		.dstAccessMask = VK_ACCESS_MEMORY_READ_BIT |
				 VK_ACCESS_MEMORY_WRITE_BIT |
				 VK_ACCESS_HOST_READ_BIT,
	};

	vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
			     VK_PIPELINE_STAGE_ALL_COMMANDS_BIT |
				     VK_PIPELINE_STAGE_HOST_BIT,
			     0, 1, &all, 0, NULL, 0, NULL);
}

VkCommandBuffer end(void)
{
	barrier();
	OK(vkEndCommandBuffer(commands));
	return commands;
}

VkFence submit(VkQueue queue, VkCommandBuffer buffer)
{
	const VkSubmitInfo info = { .sType = TYPE(SUBMIT_INFO),
				    .commandBufferCount = 1,
				    .pCommandBuffers = &buffer };
	VkFence fence = CREATE(Fence, FENCE);

	OK(vkQueueSubmit(queue, 1, &info, fence));
	return fence;
}

VkResult await(VkFence fence, uint64_t timeout_ns)
{
	return vkWaitForFences(device, 1, &fence, true, timeout_ns);
}

void flush(void)
{
	OK(await(submit(queues[0][0], end()), PATIENCE_NS));
	start_recording();
}
