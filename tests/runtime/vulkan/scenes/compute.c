// SPDX-License-Identifier: MIT
/* Compute shaders, and the ways for data to reach a shader. */
#include "scene.h"

#define COMPUTE VK_PIPELINE_BIND_POINT_COMPUTE
/* One for each invocation of a group of 64. */
#define VECTORS_BYTES (64 * 16)
#define OUTPUT(buffer) BIND_BUFFER(STORAGE_BUFFER, buffer)
#define NEXT .is_element = true
/* The greatest alignment that a driver may ask of an offset. */
#define ALIGNED 256
#define FENCED_BYTES (16 * ALIGNED)
#define SECRET 0x5ec2e75e

static void bind(const char *shader, struct set set,
		 const VkSpecializationInfo *constants)
{
	vkCmdBindPipeline(commands, COMPUTE,
			  new_compute(shader, set.pipeline_layout, constants));
	vkCmdBindDescriptorSets(commands, COMPUTE, set.pipeline_layout, 0, 1,
				&set.handle, 0, NULL);
}

static void grids(void)
{
	static const uint32_t groups[] = { 9, 2, 3, 2, 0, 1, 1 };
	struct buffer call = new_buffer(sizeof(groups), NULL);
	struct buffer direct = new_buffer(24 * VECTORS_BYTES, NULL);
	struct buffer indirect = new_buffer(24 * VECTORS_BYTES, NULL);

	bind("grid_comp", SET(OUTPUT(direct)), NULL);
	vkCmdDispatch(commands, 4, 2, 3);
	vkCmdDispatch(commands, 0, 1, 1);
	emit_buffer("direct", KIND_WORDS, direct);

	vkCmdUpdateBuffer(commands, call.handle, 0, sizeof(groups), groups);
	barrier();
	bind("grid_comp", SET(OUTPUT(indirect)), NULL);
	vkCmdDispatchIndirect(commands, call.handle, 4);
	vkCmdDispatchIndirect(commands, call.handle, 16);
	emit_buffer("indirect", KIND_WORDS, indirect);
}

/* Runs a shader that changes random words in place. */
static void transform(const char *shader, uint32_t groups)
{
	struct buffer words = new_random_buffer(groups * VECTORS_BYTES);

	dispatch(shader, SET(OUTPUT(words)), groups);
	emit_buffer(shader, KIND_WORDS, words);
}

static void programs(void)
{
	struct buffer floats = new_buffer(8 * VECTORS_BYTES, NULL);

	tolerance = EXACT;
	transform("shared_comp", 3);
	transform("atomics_comp", 3);
	transform("control_comp", 2);
	transform("integers_comp", 4);
	transform("scalar_comp", 1);
	dispatch("floats_comp", SET(OUTPUT(floats)), 8);
	/* The loosest that Vulkan allows these functions: 2^-11 for a sine. */
	tolerance.error = 2e-3;
	emit_buffer("floats_comp", KIND_FLOATS, floats);
}

static void constants(void)
{
	const struct {
		uint32_t width, flag;
		int32_t length;
		float scale;
	} values = { 32, true, 7, 2.5f };
	const VkSpecializationMapEntry entries[] = {
		{ 3, 12, 4 }, { 0, 0, 4 }, { 1, 4, 4 }, { 2, 8, 4 }, { 9, 0, 4 }
	};
	const VkSpecializationInfo special = { COUNT(entries), entries,
					       sizeof(values), &values };
	uint32_t words[PUSH_BYTES / 4];

	random_bytes(words, sizeof(words));
	for (int i = 0; i < 2; i++) {
		struct buffer out = new_buffer(2 * VECTORS_BYTES, NULL);
		struct set set = SET(OUTPUT(out));

		bind("constants_comp", set, i ? &special : NULL);
		push(set.pipeline_layout, words, sizeof(words));
		vkCmdDispatch(commands, 1, 1, 1);
		barrier();
		vkCmdPushConstants(commands, set.pipeline_layout,
				   VK_SHADER_STAGE_ALL, 116, 12, words);
		vkCmdDispatch(commands, 2, 1, 1);
		emit_buffer(i ? "specialized" : "defaults", KIND_WORDS, out);
	}
	tolerance = USUAL_TOLERANCE;
	DRAW("in a draw", .fragment = "constants_frag", .constants = &special,
	     .push[7] = { 0.1f, 0.4f, 0.2f, 0.3f });
}

#define PART(kind, of, offset, ...)                                       \
	BIND_BUFFER(kind, of, .buffer = { (of).handle, offset, ALIGNED }, \
		    __VA_ARGS__)

/* For descriptors_comp, which adds all the others into the first. */
static struct set new_sum(struct buffer out, struct buffer in)
{
	return SET(OUTPUT(out), PART(UNIFORM_BUFFER, in, 0),
		   PART(UNIFORM_BUFFER, in, ALIGNED, NEXT),
		   PART(STORAGE_BUFFER, in, 2 * ALIGNED),
		   PART(STORAGE_BUFFER, in, 3 * ALIGNED, NEXT));
}

static void update_by_template(struct set set, struct buffer in)
{
	const VkDescriptorBufferInfo data[] = {
		{ in.handle, 4 * ALIGNED, ALIGNED },
		{ in.handle, 5 * ALIGNED, ALIGNED },
		{ in.handle, 6 * ALIGNED, ALIGNED },
	};
	const VkDescriptorUpdateTemplateEntry entries[] = {
		{ 1, 0, 2, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 0,
		  2 * sizeof(*data) },
		{ 2, 1, 1, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, sizeof(*data) },
	};
	const VkDescriptorUpdateTemplateCreateInfo info = {
		TYPE(DESCRIPTOR_UPDATE_TEMPLATE_CREATE_INFO),
		.descriptorUpdateEntryCount = COUNT(entries),
		.pDescriptorUpdateEntries = entries,
		.descriptorSetLayout = set.layout,
	};
	VkDescriptorUpdateTemplate template;

	OK(EXT(vkCreateDescriptorUpdateTemplateKHR)(device, &info, NULL,
						    &template));
	KEEP(EXT(vkDestroyDescriptorUpdateTemplateKHR), template);
	EXT(vkUpdateDescriptorSetWithTemplateKHR)(device, set.handle, template,
						  data);
}

static void descriptors(void)
{
	struct buffer in = new_random_buffer(8 * ALIGNED);
	struct buffer out = new_buffer(2 * VECTORS_BYTES, NULL);
	struct set set = new_sum(out, in);
	const VkCopyDescriptorSet copy = {
		TYPE(COPY_DESCRIPTOR_SET),
		.srcSet = new_sum(out, new_random_buffer(4 * ALIGNED)).handle,
		.srcBinding = 2,
		.srcArrayElement = 1,
		.dstSet = set.handle,
		.dstBinding = 2,
		.descriptorCount = 1,
	};

	dispatch("descriptors_comp", set, 2);
	emit_buffer("written", KIND_WORDS, out);
	vkUpdateDescriptorSets(device, 0, NULL, 1, &copy);
	dispatch("descriptors_comp", set, 2);
	emit_buffer("copied", KIND_WORDS, out);
	update_by_template(set, in);
	dispatch("descriptors_comp", set, 2);
	emit_buffer("from a template", KIND_WORDS, out);
}

/* Four sets, of which the last two are bound again between dispatches. */
static void dynamic_offsets(void)
{
	struct buffer in = new_random_buffer(8 * ALIGNED);
	struct buffer out = new_buffer(4 * ALIGNED, NULL);
	const struct set sets[] = {
		SET(PART(UNIFORM_BUFFER_DYNAMIC, in, ALIGNED),
		    PART(UNIFORM_BUFFER_DYNAMIC, in, 0, NEXT)),
		SET(PART(UNIFORM_BUFFER, in, 7 * ALIGNED)),
		SET(PART(STORAGE_BUFFER_DYNAMIC, in, 0)),
		SET(PART(STORAGE_BUFFER_DYNAMIC, out, 0)),
	};
	const uint32_t offsets[] = { ALIGNED,	  3 * ALIGNED, 4 * ALIGNED,
				     3 * ALIGNED, 5 * ALIGNED, ALIGNED };
	VkDescriptorSetLayout layouts[COUNT(sets)];
	VkDescriptorSet handles[COUNT(sets)];
	VkPipelineLayout layout;

	for (size_t i = 0; i < COUNT(sets); i++) {
		layouts[i] = sets[i].layout;
		handles[i] = sets[i].handle;
	}
	layout = new_pipeline_layout(layouts, COUNT(sets));
	vkCmdBindDescriptorSets(commands, COMPUTE, layout, 0, 4, handles, 4,
				offsets);
	vkCmdBindPipeline(commands, COMPUTE,
			  new_compute("sets_comp", layout, NULL));
	vkCmdDispatch(commands, 1, 1, 1);
	vkCmdBindDescriptorSets(commands, COMPUTE, layout, 2, 2, handles + 2, 2,
				offsets + 4);
	vkCmdDispatch(commands, 1, 1, 1);
	emit_buffer("sums", KIND_WORDS, out);
}

static struct image new_words_image(VkExtent3D extent, uint32_t layers)
{
	struct image image = IMAGE(.format = VK_FORMAT_R32_UINT,
				   .extent = extent, .arrayLayers = layers,
				   .usage = VK_IMAGE_USAGE_STORAGE_BIT |
					    VK_IMAGE_USAGE_SAMPLED_BIT);

	upload(&image, 0, COLOUR_ASPECT,
	       new_random_buffer(level_bytes(&image, 0, COLOUR_ASPECT)));
	return image;
}

static void storage_images(void)
{
	struct image flat = new_words_image((VkExtent3D){ 8, 8 }, 1);
	struct image layers = new_words_image((VkExtent3D){ 5, 4 }, 4);
	struct image volume = new_words_image((VkExtent3D){ 4, 6, 4 }, 1);
	struct buffer texels = new_random_buffer(2 * ALIGNED);
	VkBufferView view = CREATE(BufferView, BUFFER_VIEW,
				   .buffer = texels.handle,
				   .format = VK_FORMAT_R32_UINT,
				   .offset = ALIGNED, .range = 40);

	tolerance = EXACT;
	dispatch("images_comp",
		 SET(BIND_IMAGE(STORAGE_IMAGE, NULL, VIEW(flat)),
		     BIND_IMAGE(STORAGE_IMAGE, NULL,
				VIEW(layers,
				     .viewType = VK_IMAGE_VIEW_TYPE_2D_ARRAY)),
		     BIND_IMAGE(STORAGE_IMAGE, NULL, VIEW(volume)),
		     BIND_TEXELS(STORAGE_TEXEL_BUFFER, view)),
		 1);
	emit_level("atomics", &flat, 0);
	emit_level("layers", &layers, 0);
	emit_level("volume", &volume, 0);
	emit_buffer("texel buffer", KIND_WORDS, texels);
}

/* lavapipe lacks the features, so there the shader picks with a condition. */
static void image_arrays(void)
{
	const VkSpecializationInfo special = {
		1, &(VkSpecializationMapEntry){ 0, 0, 4 }, 4,
		&features.shaderSampledImageArrayDynamicIndexing
	};
	struct image a = new_words_image((VkExtent3D){ 8, 8 }, 1);
	struct image b = new_words_image((VkExtent3D){ 8, 8 }, 1);
	struct buffer out = new_buffer(2 * VECTORS_BYTES, NULL);
	VkSampler sampler = SAMPLER();

	bind("image_arrays_comp",
	     SET(OUTPUT(out),
		 BIND_IMAGE(COMBINED_IMAGE_SAMPLER, sampler, VIEW(a)),
		 BIND_IMAGE(COMBINED_IMAGE_SAMPLER, sampler, VIEW(b), NEXT),
		 BIND_IMAGE(STORAGE_IMAGE, NULL, VIEW(b)),
		 BIND_IMAGE(STORAGE_IMAGE, NULL, VIEW(a), NEXT)),
	     &special);
	vkCmdDispatch(commands, 2, 1, 1);
	emit_buffer("chosen by the group", KIND_WORDS, out);
}

/* A buffer of zeros, whose memory goes on with SECRET. */
static struct buffer new_fenced(void)
{
	struct buffer buffer = new_buffer(FENCED_BYTES, NULL);

	for (size_t i = ALIGNED / 4; i < FENCED_BYTES / 4; i++)
		buffer.words[i] = SECRET;
	buffer.bytes = ALIGNED;
	buffer.handle = CREATE(Buffer, BUFFER, .size = ALIGNED,
			       .usage = BUFFER_USAGE_ALL);
	OK(vkBindBufferMemory(device, buffer.handle, buffer.memory, 0));
	return buffer;
}

/*
 * A stray access may reach any part of its own buffer, so the shaders only report
 * whether they saw the secret.
 */
static void robustness(void)
{
	struct buffer out = new_buffer(VECTORS_BYTES, NULL);
	struct buffer in = new_fenced(), target = new_fenced();
	VkFormat words = VK_FORMAT_R32_UINT;

	dispatch("stray_comp",
		 SET(OUTPUT(out), BIND_BUFFER(UNIFORM_BUFFER, in),
		     BIND_BUFFER(STORAGE_BUFFER, in),
		     BIND_TEXELS(UNIFORM_TEXEL_BUFFER,
				 new_texel_view(in, words)),
		     BIND_BUFFER(STORAGE_BUFFER, target),
		     BIND_TEXELS(STORAGE_TEXEL_BUFFER,
				 new_texel_view(target, words))),
		 1);
	emit_buffer("loads", KIND_WORDS, out);
	for (size_t i = ALIGNED / 4; i < FENCED_BYTES / 4; i++)
		assert_int_equal(target.words[i], SECRET);
	tolerance = EXACT;
	DRAW("vertices", .vertex = "stray_vert", .vertices = in,
	     TOPOLOGY(POINT_LIST), .vertex_count = 1024);
}

const struct scene compute_scenes[] = {
	{ "grids", grids },
	{ "programs", programs },
	{ "constants", constants },
	{ "descriptors", descriptors },
	{ "dynamic-offsets", dynamic_offsets },
	{ "storage-images", storage_images },
	{ "image-arrays", image_arrays },
	{ "robustness", robustness, SCENE_ROBUST },
	{},
};
