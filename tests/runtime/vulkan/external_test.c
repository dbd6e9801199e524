// SPDX-License-Identifier: MIT
/* Memory, semaphores and fences that pass between devices as file descriptors. */
#include <poll.h>
#include <unistd.h>

#include "fixture.h"
#include "gpu.h"

#define BYTES 8192
#define QUEUE queues[0][0]
#define MEMORY_AS(name) VK_EXTERNAL_MEMORY_HANDLE_TYPE_##name
#define SEMAPHORE_AS(name) VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_##name##_FD_BIT
#define FENCE_AS(name) VK_EXTERNAL_FENCE_HANDLE_TYPE_##name##_FD_BIT

static struct context *open_second(void)
{
	return context_open((struct context_options){});
}

/* Dedicated memory, which is imported from *fd unless that is -1, or exported to it. */
static VkBuffer new_shared(VkExternalMemoryHandleTypeFlagBits type, int *fd)
{
	const VkExternalMemoryBufferCreateInfo external = {
		TYPE(EXTERNAL_MEMORY_BUFFER_CREATE_INFO), NULL, type
	};
	VkBuffer buffer = CREATE(Buffer, BUFFER, .pNext = &external,
				 .size = BYTES, .usage = BUFFER_USAGE_ALL);
	const VkMemoryDedicatedAllocateInfo dedicated = {
		TYPE(MEMORY_DEDICATED_ALLOCATE_INFO), .buffer = buffer
	};
	const VkExportMemoryAllocateInfo export = {
		TYPE(EXPORT_MEMORY_ALLOCATE_INFO), &dedicated, type
	};
	const VkImportMemoryFdInfoKHR import = {
		TYPE(IMPORT_MEMORY_FD_INFO_KHR), &dedicated, type, *fd
	};
	const VkBufferMemoryRequirementsInfo2 of = {
		TYPE(BUFFER_MEMORY_REQUIREMENTS_INFO_2), NULL, buffer
	};
	VkMemoryFdPropertiesKHR can = { TYPE(MEMORY_FD_PROPERTIES_KHR), NULL,
					UINT32_MAX };
	VkMemoryRequirements2 needs = { TYPE(MEMORY_REQUIREMENTS_2) };
	VkBindBufferMemoryInfo bind = { TYPE(BIND_BUFFER_MEMORY_INFO), NULL,
					buffer };

	EXT(vkGetBufferMemoryRequirements2KHR)(device, &of, &needs);
	if (*fd >= 0 && type == MEMORY_AS(DMA_BUF_BIT_EXT))
		OK(EXT(vkGetMemoryFdPropertiesKHR)(device, type, *fd, &can));
	needs.memoryRequirements.memoryTypeBits &= can.memoryTypeBits;
	bind.memory = new_memory(needs.memoryRequirements, 0,
				 *fd < 0 ? (const void *)&export : &import);
	OK(EXT(vkBindBufferMemory2KHR)(device, 1, &bind));
	if (*fd < 0)
		OK(EXT(vkGetMemoryFdKHR)(
			device,
			&(VkMemoryGetFdInfoKHR){ TYPE(MEMORY_GET_FD_INFO_KHR),
						 NULL, bind.memory, type },
			fd));
	return buffer;
}

static void hand_over(VkBuffer buffer, uint32_t from, uint32_t to)
{
	const VkPipelineStageFlags all = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
	const VkBufferMemoryBarrier change = {
		TYPE(BUFFER_MEMORY_BARRIER),
		.srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
		.dstAccessMask = VK_ACCESS_MEMORY_READ_BIT,
		.srcQueueFamilyIndex = from,
		.dstQueueFamilyIndex = to,
		.buffer = buffer,
		.size = VK_WHOLE_SIZE,
	};

	vkCmdPipelineBarrier(commands, all, all, 0, 0, NULL, 1, &change, 0,
			     NULL);
}

static void memory_outlives_the_device_that_exported_it(void **state)
{
	struct buffer seen;
	VkBuffer shared;
	int fd = -1;

	shared = new_shared(MEMORY_AS(OPAQUE_FD_BIT), &fd);
	begin(0);
	vkCmdFillBuffer(commands, shared, BYTES - 4, 4, 42);
	hand_over(shared, 0, VK_QUEUE_FAMILY_EXTERNAL);
	flush();
	context_close_all();

	open_second();
	shared = new_shared(MEMORY_AS(OPAQUE_FD_BIT), &fd);
	seen = new_buffer(4, NULL);
	begin(0);
	hand_over(shared, VK_QUEUE_FAMILY_EXTERNAL, 0);
	vkCmdCopyBuffer(commands, shared, seen.handle, 1,
			&(VkBufferCopy){ BYTES - 4, 0, 4 });
	flush();
	assert_int_equal(*seen.words, 42);
}

static void dma_bufs_pass_to_and_from_libgpu(void **state)
{
	const struct gpu_buffer_options options = { GPU_BUFFER_SHAREABLE };
	struct gpu_buffer *source, *destination;
	int source_fd, destination_fd = -1;
	struct gpu_device *other;
	VkBuffer from, to;

	skip_unless(has_extension("VK_EXT_external_memory_dma_buf"),
		    "dma-bufs");
	assert_false(gpu_device_open(NULL, &other));
	assert_false(gpu_buffer_create(other, BYTES, &options, &source));
	random_bytes(gpu_buffer_cpu(source), BYTES);
	assert_false(gpu_buffer_export(source, &source_fd));
	from = new_shared(MEMORY_AS(DMA_BUF_BIT_EXT), &source_fd);
	to = new_shared(MEMORY_AS(DMA_BUF_BIT_EXT), &destination_fd);
	assert_false(
		gpu_buffer_import(other, destination_fd, NULL, &destination));
	close(destination_fd);

	begin(0);
	hand_over(from, VK_QUEUE_FAMILY_FOREIGN_EXT, 0);
	vkCmdCopyBuffer(commands, from, to, 1, &(VkBufferCopy){ 0, 0, BYTES });
	hand_over(to, 0, VK_QUEUE_FAMILY_FOREIGN_EXT);
	flush();
	assert_memory_equal(gpu_buffer_cpu(destination), gpu_buffer_cpu(source),
			    BYTES);
	gpu_device_close(other);
}

static int export_semaphore(VkSemaphore semaphore, uint32_t type)
{
	const VkSemaphoreGetFdInfoKHR info = { TYPE(SEMAPHORE_GET_FD_INFO_KHR),
					       NULL, semaphore, type };
	int fd;

	OK(EXT(vkGetSemaphoreFdKHR)(device, &info, &fd));
	return fd;
}

static VkSemaphore import_semaphore(VkSemaphore into, uint32_t type, int fd)
{
	const VkImportSemaphoreFdInfoKHR info = {
		TYPE(IMPORT_SEMAPHORE_FD_INFO_KHR),
		.semaphore = into,
		.flags = type == SEMAPHORE_AS(SYNC) ?
				 VK_SEMAPHORE_IMPORT_TEMPORARY_BIT :
				 0,
		.handleType = type,
		.fd = fd,
	};

	OK(EXT(vkImportSemaphoreFdKHR)(device, &info));
	return into;
}

static VkFence import_fence(uint32_t type, int fd)
{
	const VkImportFenceFdInfoKHR info = {
		TYPE(IMPORT_FENCE_FD_INFO_KHR),
		.fence = CREATE(Fence, FENCE),
		.flags = type == FENCE_AS(SYNC) ?
				 VK_FENCE_IMPORT_TEMPORARY_BIT :
				 0,
		.handleType = type,
		.fd = fd,
	};

	OK(EXT(vkImportFenceFdKHR)(device, &info));
	return info.fence;
}

static void blit_whole(VkImage from, VkImage to, int32_t side)
{
	const VkImageSubresourceLayers layer = { COLOUR_ASPECT, 0, 0, 1 };
	const VkImageBlit all = { layer,
				  { {}, { side, side, 1 } },
				  layer,
				  { {}, { side, side, 1 } } };

	barrier();
	vkCmdBlitImage(commands, from, GENERAL, to, GENERAL, 1, &all,
		       VK_FILTER_NEAREST);
}

static void an_image_takes_the_layout_of_a_dma_buf(void **state)
{
	enum {
		SIDE = 9,
		PITCH = 64,
		OFFSET = 256
	};
	VkSubresourceLayout layout = { .offset = OFFSET, .rowPitch = PITCH };
	const VkImageDrmFormatModifierExplicitCreateInfoEXT linear = {
		TYPE(IMAGE_DRM_FORMAT_MODIFIER_EXPLICIT_CREATE_INFO_EXT),
		.drmFormatModifierPlaneCount = 1, &layout
	};
	struct image plain, padded;
	struct buffer pixels, back;
	VkImage refused;
	char *memory;

	skip_unless(has_extension("VK_EXT_image_drm_format_modifier"),
		    "modifiers");
	context_open((struct context_options){});
	begin(0);
	pixels = new_random_buffer(SIDE * SIDE * 4);
	plain = IMAGE(.extent = { SIDE, SIDE });
	padded = IMAGE(.pNext = &linear, .extent = { SIDE, SIDE },
		       .tiling = VK_IMAGE_TILING_DRM_FORMAT_MODIFIER_EXT);
	upload(&plain, 0, COLOUR_ASPECT, pixels);
	blit_whole(plain.handle, padded.handle, SIDE);
	plain = IMAGE(.extent = { SIDE, SIDE });
	blit_whole(padded.handle, plain.handle, SIDE);
	back = download(&plain, 0, COLOUR_ASPECT);
	flush();
	assert_memory_equal(back.cpu, pixels.cpu, pixels.bytes);
	OK(vkMapMemory(device, padded.memory, 0, VK_WHOLE_SIZE, 0,
		       (void **)&memory));
	for (size_t row = 0; row < SIDE; row++)
		assert_memory_equal(memory + OFFSET + row * PITCH,
				    pixels.words + row * SIDE, SIDE * 4);

	layout.rowPitch = SIDE * 4 - 4;
	EXPECT(vkCreateImage(device, &padded.info, NULL, &refused),
	       VK_ERROR_INVALID_DRM_FORMAT_MODIFIER_PLANE_LAYOUT_EXT);
}

static void share_semaphore(uint32_t type)
{
	const VkExportSemaphoreCreateInfo export = {
		TYPE(EXPORT_SEMAPHORE_CREATE_INFO), NULL, type
	};
	struct job spinner = new_spinner(1), job;
	VkSemaphore semaphore = CREATE(Semaphore, SEMAPHORE, .pNext = &export);
	VkFence fence;
	int fd;

	SUBMIT(QUEUE, .commands = spinner.commands, .signal = semaphore);
	fd = export_semaphore(semaphore, type);
	open_second();
	job = new_counter(0, 1);
	semaphore = import_semaphore(CREATE(Semaphore, SEMAPHORE), type, fd);
	fence = SUBMIT(QUEUE, semaphore, .commands = job.commands);
	EXPECT(await(fence, WHILE_NS), VK_TIMEOUT);
	assert_int_equal(*job.words, 0);
	stop_spinner(spinner);
	OK(await(fence, PATIENCE_NS));
	assert_int_equal(*job.words, 1);
}

static void a_semaphore_passes_as_a_syncobj(void **state)
{
	share_semaphore(SEMAPHORE_AS(OPAQUE));
}

static void a_semaphore_passes_as_a_sync_file(void **state)
{
	share_semaphore(SEMAPHORE_AS(SYNC));
}

static void a_timeline_passes_both_ways(void **state)
{
	const VkExportSemaphoreCreateInfo export = {
		TYPE(EXPORT_SEMAPHORE_CREATE_INFO), NULL, SEMAPHORE_AS(OPAQUE)
	};
	VkSemaphore own, imported;
	VkFence fence;
	int fd;

	skip_unless(has_extension("VK_KHR_external_semaphore_fd"),
		    "semaphores as descriptors");
	own = new_timeline(5, &export);
	fd = export_semaphore(own, SEMAPHORE_AS(OPAQUE));
	open_second();
	imported = import_semaphore(new_timeline(0, NULL), SEMAPHORE_AS(OPAQUE),
				    fd);
	assert_int_equal(timeline_value(imported), 5);
	fence = SUBMIT(QUEUE, imported, 6, NULL, imported, 7);
	EXPECT(await(fence, WHILE_NS), VK_TIMEOUT);
	context_use(first);
	timeline_signal(own, 6);
	OK(timeline_wait(own, 7, PATIENCE_NS));
}

/* Submits the spinner, and exports its fence. */
static int start_exported(struct job spinner, uint32_t type)
{
	const VkExportFenceCreateInfo export = { TYPE(EXPORT_FENCE_CREATE_INFO),
						 NULL, type };
	const VkFenceGetFdInfoKHR info = {
		TYPE(FENCE_GET_FD_INFO_KHR), NULL,
		CREATE(Fence, FENCE, .pNext = &export), type
	};
	const VkSubmitInfo batch = { TYPE(SUBMIT_INFO), .commandBufferCount = 1,
				     &spinner.commands };
	int fd;

	OK(vkQueueSubmit(QUEUE, 1, &batch, info.fence));
	OK(EXT(vkGetFenceFdKHR)(device, &info, &fd));
	return fd;
}

static void a_fence_passes_as_a_syncobj(void **state)
{
	struct job spinner = new_spinner(1);
	int fd = start_exported(spinner, FENCE_AS(OPAQUE));
	VkFence fence;

	open_second();
	fence = import_fence(FENCE_AS(OPAQUE), fd);
	EXPECT(await(fence, WHILE_NS), VK_TIMEOUT);
	stop_spinner(spinner);
	OK(await(fence, PATIENCE_NS));
}

static void a_fence_passes_as_a_sync_file_until_it_is_reset(void **state)
{
	struct job spinner = new_spinner(1);
	struct pollfd file = { start_exported(spinner, FENCE_AS(SYNC)),
			       POLLIN };
	VkFence fence;

	open_second();
	fence = import_fence(FENCE_AS(SYNC), dup(file.fd));
	EXPECT(await(fence, WHILE_NS), VK_TIMEOUT);
	assert_int_equal(poll(&file, 1, 0), 0);
	stop_spinner(spinner);
	assert_int_equal(poll(&file, 1, PATIENCE_NS / 1000000), 1);
	close(file.fd);
	OK(vkGetFenceStatus(device, fence));
	OK(vkResetFences(device, 1, &fence));
	EXPECT(vkGetFenceStatus(device, fence), VK_NOT_READY);
}

static void a_sync_file_of_minus_one_has_signalled(void **state)
{
	skip_unless(has_extension("VK_KHR_external_fence_fd"), "sync files");
	OK(vkGetFenceStatus(device, import_fence(FENCE_AS(SYNC), -1)));
	OK(await(SUBMIT(QUEUE, import_semaphore(CREATE(Semaphore, SEMAPHORE),
						SEMAPHORE_AS(SYNC), -1)),
		 PATIENCE_NS));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(memory_outlives_the_device_that_exported_it),
		TEST(dma_bufs_pass_to_and_from_libgpu),
		TEST(an_image_takes_the_layout_of_a_dma_buf),
		TEST(a_semaphore_passes_as_a_syncobj),
		TEST(a_semaphore_passes_as_a_sync_file),
		TEST(a_timeline_passes_both_ways),
		TEST(a_fence_passes_as_a_syncobj),
		TEST(a_fence_passes_as_a_sync_file_until_it_is_reset),
		TEST(a_sync_file_of_minus_one_has_signalled),
	};

	seed_random(1);
	instance_open(true);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
