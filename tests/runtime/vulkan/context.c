// SPDX-License-Identifier: MIT
#include <stdatomic.h>

#include "context.h"

struct kept {
	void (*destroy)(VkDevice device, void *handle,
			const VkAllocationCallbacks *allocator);
	void *handle;
	struct kept *next;
};

struct context {
	VkDevice device;
	VkQueue queues[FAMILIES][QUEUES_PER_FAMILY];
	struct kept *kept;
	struct context *next;
};

const VkPhysicalDeviceFeatures tycho_features = {
	.robustBufferAccess = true,
	.fullDrawIndexUint32 = true,
	.imageCubeArray = true,
	.independentBlend = true,
	.geometryShader = true,
	.logicOp = true,
	.multiDrawIndirect = true,
	.drawIndirectFirstInstance = true,
	.depthClamp = true,
	.depthBiasClamp = true,
	.fillModeNonSolid = true,
	.wideLines = true,
	.largePoints = true,
	.alphaToOne = true,
	.textureCompressionBC = true,
	.occlusionQueryPrecise = true,
	.shaderTessellationAndGeometryPointSize = true,
	.shaderClipDistance = true,
	.shaderCullDistance = true,
	.inheritedQueries = true,
	.shaderUniformBufferArrayDynamicIndexing = true,
	.shaderSampledImageArrayDynamicIndexing = true,
	.shaderStorageBufferArrayDynamicIndexing = true,
	.shaderStorageImageArrayDynamicIndexing = true,
};

/* All but VK_KHR_swapchain, which is left to vkcube. */
const char *const tycho_extensions[] = {
	"VK_EXT_custom_border_color",
	"VK_EXT_depth_clip_enable",
	"VK_EXT_external_memory_dma_buf",
	"VK_EXT_global_priority",
	"VK_EXT_host_query_reset",
	"VK_EXT_image_drm_format_modifier",
	"VK_EXT_line_rasterization",
	"VK_EXT_physical_device_drm",
	"VK_EXT_provoking_vertex",
	"VK_EXT_queue_family_foreign",
	"VK_EXT_scalar_block_layout",
	"VK_KHR_bind_memory2",
	"VK_KHR_create_renderpass2",
	"VK_KHR_dedicated_allocation",
	"VK_KHR_descriptor_update_template",
	"VK_KHR_external_fence",
	"VK_KHR_external_fence_fd",
	"VK_KHR_external_memory",
	"VK_KHR_external_memory_fd",
	"VK_KHR_external_semaphore",
	"VK_KHR_external_semaphore_fd",
	"VK_KHR_get_memory_requirements2",
	"VK_KHR_image_format_list",
	"VK_KHR_imageless_framebuffer",
	"VK_KHR_maintenance1",
	"VK_KHR_maintenance2",
	"VK_KHR_multiview",
	"VK_KHR_sampler_mirror_clamp_to_edge",
	"VK_KHR_sampler_ycbcr_conversion",
	"VK_KHR_storage_buffer_storage_class",
	"VK_KHR_timeline_semaphore",
	NULL,
};

VkPhysicalDevice physical_device;
VkPhysicalDeviceProperties properties;
VkPhysicalDeviceFeatures features;
VkDevice device;
VkQueue queues[FAMILIES][QUEUES_PER_FAMILY];

static VkInstance instance;
static VkExtensionProperties extensions[256];
static uint32_t extension_count = COUNT(extensions);
static struct context *contexts, *current;
static atomic_uint messages;

void expect_at(VkResult result, VkResult expected, const char *call,
	       const char *file, int line)
{
	if (result == expected)
		return;
	print_error("# %.40s gave %d, not %d\n", call, result, expected);
	_fail(file, line);
	/* Tells the analyser that _fail() does not return. */
	abort();
}

void skip_unless(bool condition, const char *what_it_needs)
{
	if (condition)
		return;
	if (is_tycho())
		fail_msg("Tycho should have %s", what_it_needs);
	print_message("it needs %s\n", what_it_needs);
	skip();
}

static VkBool32 hear(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
		     VkDebugUtilsMessageTypeFlagsEXT types,
		     const VkDebugUtilsMessengerCallbackDataEXT *data,
		     void *unused)
{
	print_error("# %s\n", data->pMessage);
	messages++;
	return false;
}

unsigned int take_messages(void)
{
	return atomic_exchange(&messages, 0);
}

static void read_physical_device(void)
{
	const VkBool32 *wanted = (const VkBool32 *)&tycho_features;
	VkBool32 *had = (VkBool32 *)&features;
	uint32_t count = 1;

	OK(vkEnumeratePhysicalDevices(instance, &count, &physical_device));
	assert_int_equal(count, 1);
	OK(vkEnumerateDeviceExtensionProperties(physical_device, NULL,
						&extension_count, extensions));
	vkGetPhysicalDeviceProperties(physical_device, &properties);
	vkGetPhysicalDeviceFeatures(physical_device, &features);
	for (size_t i = 0; i < sizeof(features) / sizeof(VkBool32); i++)
		had[i] &= wanted[i];
	print_message("# %s\n", properties.deviceName);
	/* A guest that fell back on lavapipe would pass everything. */
	assert_int_equal(is_tycho(), !!getenv("TYCHO_VM"));
}

void instance_open(bool is_validated)
{
	static const char *const layer = "VK_LAYER_KHRONOS_validation";
	static const char *const names[] = {
		"VK_EXT_debug_utils",
		"VK_KHR_external_fence_capabilities",
		"VK_KHR_external_memory_capabilities",
		"VK_KHR_external_semaphore_capabilities",
		"VK_KHR_get_physical_device_properties2",
	};
	static VkDebugUtilsMessengerEXT messenger;
	const VkDebugUtilsMessengerCreateInfoEXT listener = {
		.sType = TYPE(DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT),
		.messageSeverity =
			VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT |
			VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
		/* Not the advice on speed, which is about these tests. */
		.messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_GENERAL_BIT_EXT |
			       VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
		.pfnUserCallback = hear,
	};
	const VkInstanceCreateInfo info = {
		.sType = TYPE(INSTANCE_CREATE_INFO),
		.enabledLayerCount = is_validated,
		.ppEnabledLayerNames = &layer,
		.enabledExtensionCount = COUNT(names),
		.ppEnabledExtensionNames = names,
	};

	OK(vkCreateInstance(&info, NULL, &instance));
	OK(EXT(vkCreateDebugUtilsMessengerEXT)(instance, &listener, NULL,
					       &messenger));
	read_physical_device();
}

bool is_tycho(void)
{
	return strstr(properties.deviceName, "Tycho");
}

bool has_extension(const char *name)
{
	for (uint32_t i = 0; i < extension_count; i++)
		if (!strcmp(extensions[i].extensionName, name))
			return true;
	return false;
}

PFN_vkVoidFunction extension_function(const char *name)
{
	PFN_vkVoidFunction function = vkGetInstanceProcAddr(instance, name);

	assert_non_null(function);
	return function;
}

/* Links a structure of features in front of a chain. */
#define ENABLE(chain, Name, NAME, ...)                                       \
	static VkPhysicalDevice##Name Name = { TYPE(PHYSICAL_DEVICE_##NAME), \
					       __VA_ARGS__ };                \
	Name.pNext = chain;                                                  \
	chain = &Name

static const void *extension_features(void)
{
	void *chain = NULL;

	ENABLE(chain, CustomBorderColorFeaturesEXT,
	       CUSTOM_BORDER_COLOR_FEATURES_EXT, .customBorderColors = true);
	ENABLE(chain, DepthClipEnableFeaturesEXT,
	       DEPTH_CLIP_ENABLE_FEATURES_EXT, .depthClipEnable = true);
	ENABLE(chain, HostQueryResetFeatures, HOST_QUERY_RESET_FEATURES,
	       .hostQueryReset = true);
	ENABLE(chain, ImagelessFramebufferFeatures,
	       IMAGELESS_FRAMEBUFFER_FEATURES, .imagelessFramebuffer = true);
	ENABLE(chain, LineRasterizationFeaturesEXT,
	       LINE_RASTERIZATION_FEATURES_EXT, .rectangularLines = true,
	       .bresenhamLines = true);
	ENABLE(chain, MultiviewFeatures, MULTIVIEW_FEATURES, .multiview = true);
	ENABLE(chain, ProvokingVertexFeaturesEXT, PROVOKING_VERTEX_FEATURES_EXT,
	       .provokingVertexLast = true);
	ENABLE(chain, ScalarBlockLayoutFeatures, SCALAR_BLOCK_LAYOUT_FEATURES,
	       .scalarBlockLayout = true);
	ENABLE(chain, TimelineSemaphoreFeatures, TIMELINE_SEMAPHORE_FEATURES,
	       .timelineSemaphore = true);
	return chain;
}

/* Returns how many families there are. */
static uint32_t choose_queues(VkDeviceQueueCreateInfo *chosen, const void *next)
{
	static const float priorities[QUEUES_PER_FAMILY];
	VkQueueFamilyProperties families[FAMILIES];
	uint32_t count = FAMILIES;

	vkGetPhysicalDeviceQueueFamilyProperties(physical_device, &count,
						 families);
	for (uint32_t i = 0; i < count; i++)
		chosen[i] = (VkDeviceQueueCreateInfo){
			.sType = TYPE(DEVICE_QUEUE_CREATE_INFO),
			.pNext = next,
			.queueFamilyIndex = i,
			.queueCount = families[i].queueCount > 1 ?
					      QUEUES_PER_FAMILY :
					      1,
			.pQueuePriorities = priorities,
		};
	return count;
}

VkResult context_try_open(struct context_options options,
			  struct context **context)
{
	const VkDeviceQueueGlobalPriorityCreateInfoEXT priority = {
		.sType = TYPE(DEVICE_QUEUE_GLOBAL_PRIORITY_CREATE_INFO_EXT),
		.globalPriority = options.priority,
	};
	const char *names[COUNT(tycho_extensions)];
	VkPhysicalDeviceFeatures enabled = features;
	VkDeviceQueueCreateInfo chosen[FAMILIES];
	VkDeviceCreateInfo info = {
		.sType = TYPE(DEVICE_CREATE_INFO),
		.pNext = extension_features(),
		.queueCreateInfoCount = choose_queues(
			chosen, options.priority ? &priority : NULL),
		.pQueueCreateInfos = chosen,
		.ppEnabledExtensionNames = names,
		.pEnabledFeatures = &enabled,
	};
	struct context *made;
	VkDevice handle;
	VkResult result;

	enabled.robustBufferAccess = options.is_robust;
	for (const char *const *name = tycho_extensions; *name; name++)
		if (has_extension(*name))
			names[info.enabledExtensionCount++] = *name;
	result = vkCreateDevice(physical_device, &info, NULL, &handle);
	if (result)
		return result;

	made = calloc(1, sizeof(*made));
	*made = (struct context){ .device = handle, .next = contexts };
	for (uint32_t family = 0; family < info.queueCreateInfoCount; family++)
		for (uint32_t i = 0; i < chosen[family].queueCount; i++)
			vkGetDeviceQueue(handle, family, i,
					 &made->queues[family][i]);
	contexts = made;
	*context = made;
	context_use(made);
	return VK_SUCCESS;
}

struct context *context_open(struct context_options options)
{
	struct context *context = NULL;

	OK(context_try_open(options, &context));
	return context;
}

void context_use(struct context *context)
{
	current = context;
	device = context->device;
	memcpy(queues, context->queues, sizeof(queues));
}

void context_keep(void (*destroy)(void), void *handle)
{
	struct kept *kept = malloc(sizeof(*kept));

	*kept = (struct kept){ (typeof(kept->destroy))destroy, handle,
			       current->kept };
	current->kept = kept;
}

void context_release(void)
{
	vkDeviceWaitIdle(device);
	while (current->kept) {
		struct kept *kept = current->kept;

		kept->destroy(device, kept->handle, NULL);
		current->kept = kept->next;
		free(kept);
	}
}

void context_close_all(void)
{
	while (contexts) {
		context_use(contexts);
		context_release();
		vkDestroyDevice(device, NULL);
		contexts = current->next;
		free(current);
	}
	current = NULL;
	device = NULL;
}
