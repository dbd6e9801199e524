// SPDX-License-Identifier: MIT
#include "presenter.h"

#define MAX_CHAINS 4

/* What one image's painting needs, until the queue is idle. */
struct painting {
	VkImageView view;
	VkRenderPass pass;
	VkFramebuffer framebuffer;
	VkCommandPool pool;
	VkSemaphore painted;
};

/* For example: MAKE(Fence, FENCE, &fence, .flags = 0) */
#define MAKE(kind, KIND, made, ...)                                          \
	OK(vkCreate##kind(device,                                            \
			  &(Vk##kind##CreateInfo){ TYPE(KIND##_CREATE_INFO), \
						   __VA_ARGS__ },            \
			  NULL, made))

VkInstance instance;
VkQueue queue;
VkSurfaceKHR surface;

static VkSwapchainKHR chains[MAX_CHAINS];
static size_t chain_count;
static struct painting last;
static int messages;

static VkBool32 hear(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
		     VkDebugUtilsMessageTypeFlagsEXT types,
		     const VkDebugUtilsMessengerCallbackDataEXT *data,
		     void *unused)
{
	print_error("# %s\n", data->pMessage);
	messages++;
	return false;
}

static void open_instance(const char *const *window_system)
{
	static const char *const layer = "VK_LAYER_KHRONOS_validation";
	static VkDebugUtilsMessengerEXT messenger;
	const char *const names[] = { "VK_EXT_debug_utils", "VK_KHR_surface",
				      "VK_KHR_get_physical_device_properties2",
				      window_system[0], window_system[1] };
	const VkDebugUtilsMessengerCreateInfoEXT listener = {
		.sType = TYPE(DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT),
		.messageSeverity =
			VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT |
			VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
		.messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_GENERAL_BIT_EXT |
			       VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
		.pfnUserCallback = hear,
	};
	const VkInstanceCreateInfo info = {
		.sType = TYPE(INSTANCE_CREATE_INFO),
		.enabledLayerCount = 1,
		.ppEnabledLayerNames = &layer,
		.enabledExtensionCount = COUNT(names) - !window_system[1],
		.ppEnabledExtensionNames = names,
	};
	PFN_vkCreateDebugUtilsMessengerEXT listen;

	OK(vkCreateInstance(&info, NULL, &instance));
	listen = (typeof(listen))vkGetInstanceProcAddr(
		instance, "vkCreateDebugUtilsMessengerEXT");
	OK(listen(instance, &listener, NULL, &messenger));
}

void presenter_open(const char *const *window_system)
{
	static const char *const names[] = {
		"VK_KHR_image_format_list",  "VK_KHR_maintenance2",
		"VK_KHR_swapchain",	     "VK_KHR_swapchain_mutable_format",
		"VK_KHR_timeline_semaphore",
	};
	static const float priority;
	const VkDeviceQueueCreateInfo queue_info = {
		TYPE(DEVICE_QUEUE_CREATE_INFO), .queueCount = 1, &priority
	};
	const VkPhysicalDeviceTimelineSemaphoreFeatures timelines = {
		TYPE(PHYSICAL_DEVICE_TIMELINE_SEMAPHORE_FEATURES), NULL, true
	};
	const VkDeviceCreateInfo info = {
		.sType = TYPE(DEVICE_CREATE_INFO),
		.pNext = &timelines,
		.queueCreateInfoCount = 1,
		.pQueueCreateInfos = &queue_info,
		.enabledExtensionCount = COUNT(names),
		.ppEnabledExtensionNames = names,
	};
	uint32_t count = 1;

	open_instance(window_system);
	OK(vkEnumeratePhysicalDevices(instance, &count, &physical_device));
	vkGetPhysicalDeviceProperties(physical_device, &properties);
	assert_true(is_tycho());
	OK(vkCreateDevice(physical_device, &info, NULL, &device));
	vkGetDeviceQueue(device, 0, 0, &queue);
}

static void finish_painting(void)
{
	OK(vkQueueWaitIdle(queue));
	vkDestroyCommandPool(device, last.pool, NULL);
	vkDestroyFramebuffer(device, last.framebuffer, NULL);
	vkDestroyRenderPass(device, last.pass, NULL);
	vkDestroyImageView(device, last.view, NULL);
	vkDestroySemaphore(device, last.painted, NULL);
	last = (struct painting){};
}

int presenter_end_case(void **state)
{
	int heard;

	finish_painting();
	while (chain_count)
		vkDestroySwapchainKHR(device, chains[--chain_count], NULL);
	vkDestroySurfaceKHR(instance, surface, NULL);
	surface = VK_NULL_HANDLE;
	heard = messages;
	messages = 0;
	return heard;
}

VkResult try_chain(struct chain *chain, uint32_t image_count,
		   VkSwapchainKHR old)
{
	static const VkFormat views[] = { VK_FORMAT_B8G8R8A8_UNORM,
					  VK_FORMAT_B8G8R8A8_SRGB };
	const VkImageFormatListCreateInfo list = {
		TYPE(IMAGE_FORMAT_LIST_CREATE_INFO), NULL, COUNT(views), views
	};
	VkSwapchainCreateInfoKHR info = {
		.sType = TYPE(SWAPCHAIN_CREATE_INFO_KHR),
		.pNext = &list,
		.flags = VK_SWAPCHAIN_CREATE_MUTABLE_FORMAT_BIT_KHR,
		.surface = surface,
		.minImageCount = image_count,
		.imageFormat = views[0],
		.imageArrayLayers = 1,
		.imageUsage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT,
		.preTransform = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR,
		.compositeAlpha = VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR,
		.presentMode = VK_PRESENT_MODE_FIFO_KHR,
		.oldSwapchain = old,
	};
	VkSurfaceCapabilitiesKHR capabilities;
	VkResult result;

	OK(vkGetPhysicalDeviceSurfaceCapabilitiesKHR(physical_device, surface,
						     &capabilities));
	info.imageExtent = capabilities.currentExtent;
	*chain = (struct chain){ .extent = info.imageExtent, MAX_IMAGES };
	result = vkCreateSwapchainKHR(device, &info, NULL, &chain->handle);
	if (result)
		return result;
	must(chain_count < MAX_CHAINS, "too many swapchains");
	chains[chain_count++] = chain->handle;
	OK(vkGetSwapchainImagesKHR(device, chain->handle, &chain->image_count,
				   NULL));
	assert_int_equal(chain->image_count, image_count);
	return vkGetSwapchainImagesKHR(device, chain->handle,
				       &chain->image_count, chain->images);
}

struct chain new_chain(uint32_t image_count, VkSwapchainKHR old)
{
	struct chain chain;

	OK(try_chain(&chain, image_count, old));
	return chain;
}

void destroy_chain(const struct chain *chain)
{
	finish_painting();
	vkDestroySwapchainKHR(device, chain->handle, NULL);
	for (size_t i = 0; i < chain_count; i++)
		if (chains[i] == chain->handle)
			chains[i] = VK_NULL_HANDLE;
}

VkResult try_acquire(const struct chain *chain, uint64_t timeout_ns,
		     uint32_t *index)
{
	VkResult result;
	VkFence fence;

	MAKE(Fence, FENCE, &fence);
	result = vkAcquireNextImageKHR(device, chain->handle, timeout_ns,
				       VK_NULL_HANDLE, fence, index);
	if (result)
		EXPECT(vkGetFenceStatus(device, fence), VK_NOT_READY);
	else
		OK(vkWaitForFences(device, 1, &fence, true, PATIENCE_NS));
	vkDestroyFence(device, fence, NULL);
	return result;
}

uint32_t acquire(const struct chain *chain)
{
	uint32_t index;

	OK(try_acquire(chain, PATIENCE_NS, &index));
	return index;
}

static void prepare_painting(const struct chain *chain, uint32_t index,
			     VkFormat format)
{
	const VkAttachmentDescription target = {
		.format = format,
		.samples = VK_SAMPLE_COUNT_1_BIT,
		.loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
		.stencilLoadOp = VK_ATTACHMENT_LOAD_OP_DONT_CARE,
		.finalLayout = VK_IMAGE_LAYOUT_PRESENT_SRC_KHR,
	};
	const VkAttachmentReference use = { 0, VK_IMAGE_LAYOUT_GENERAL };
	const VkSubpassDescription subpass = { .colorAttachmentCount = 1,
					       &use };

	MAKE(ImageView, IMAGE_VIEW, &last.view, .image = chain->images[index],
	     VK_IMAGE_VIEW_TYPE_2D, format,
	     .subresourceRange = { VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1 });
	MAKE(RenderPass, RENDER_PASS, &last.pass, .attachmentCount = 1, &target,
	     1, &subpass);
	MAKE(Framebuffer, FRAMEBUFFER, &last.framebuffer,
	     .renderPass = last.pass, 1, &last.view, chain->extent.width,
	     chain->extent.height, 1);
	MAKE(CommandPool, COMMAND_POOL, &last.pool);
	MAKE(Semaphore, SEMAPHORE, &last.painted);
}

static VkCommandBuffer record_clear(VkExtent2D extent, uint32_t colour)
{
	const VkClearValue value = { .color.float32 = {
					     (colour >> 16 & 0xff) / 255.0F,
					     (colour >> 8 & 0xff) / 255.0F,
					     (colour & 0xff) / 255.0F,
					     (colour >> 24) / 255.0F,
				     } };
	const VkCommandBufferAllocateInfo one = {
		TYPE(COMMAND_BUFFER_ALLOCATE_INFO), .commandPool = last.pool,
		.commandBufferCount = 1
	};
	const VkCommandBufferBeginInfo once = { TYPE(
		COMMAND_BUFFER_BEGIN_INFO) };
	const VkRenderPassBeginInfo pass = {
		.sType = TYPE(RENDER_PASS_BEGIN_INFO),
		.renderPass = last.pass,
		.framebuffer = last.framebuffer,
		.renderArea.extent = extent,
		.clearValueCount = 1,
		.pClearValues = &value,
	};
	VkCommandBuffer buffer;

	OK(vkAllocateCommandBuffers(device, &one, &buffer));
	OK(vkBeginCommandBuffer(buffer, &once));
	vkCmdBeginRenderPass(buffer, &pass, VK_SUBPASS_CONTENTS_INLINE);
	vkCmdEndRenderPass(buffer);
	OK(vkEndCommandBuffer(buffer));
	return buffer;
}

void paint(const struct chain *chain, uint32_t index, VkFormat format,
	   uint32_t colour)
{
	VkCommandBuffer buffer;
	const VkSubmitInfo batch = { TYPE(SUBMIT_INFO), .commandBufferCount = 1,
				     &buffer, 1, &last.painted };

	finish_painting();
	prepare_painting(chain, index, format);
	buffer = record_clear(chain->extent, colour);
	OK(vkQueueSubmit(queue, 1, &batch, VK_NULL_HANDLE));
}

VkResult present(const struct chain *chain, uint32_t index)
{
	const VkPresentInfoKHR info = {
		.sType = TYPE(PRESENT_INFO_KHR),
		.waitSemaphoreCount = 1,
		.pWaitSemaphores = &last.painted,
		.swapchainCount = 1,
		.pSwapchains = &chain->handle,
		.pImageIndices = &index,
	};

	return vkQueuePresentKHR(queue, &info);
}

VkResult show(const struct chain *chain, uint32_t index, uint32_t colour)
{
	paint(chain, index, VK_FORMAT_B8G8R8A8_UNORM, colour);
	return present(chain, index);
}
