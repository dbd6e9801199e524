// SPDX-License-Identifier: MIT
/*
 * Any words are refused with a message, or become an object that libgpu takes. An input
 * is one module, which is tried as the stage of its first entry point.
 */
#include <errno.h>
#include <spirv/unified1/spirv.h>

#include "compiler/translator.h"
#include "fuzz.h"
#include "gpu_object.h"
#include "lib/chip/chip.h"

#define HEADER_WORDS 5
#define BINDINGS 8
#define HEAD(name, words) ((words) << SpvWordCountShift | SpvOp##name)

/* It goes before a geometry or fragment shader, and does nothing. */
/* clang-format off */
static const uint32_t empty_shader[] = {
	SpvMagicNumber, 0x10000, 0, 5, 0,
	HEAD(EntryPoint, 5), SpvExecutionModelVertex, 1, 0x6e69616d, 0,
	HEAD(TypeVoid, 2), 2,
	HEAD(TypeFunction, 3), 3, 2,
	HEAD(Function, 5), 2, 1, 0, 3,
	HEAD(Label, 2), 4,
	HEAD(Return, 1),
	HEAD(FunctionEnd, 1),
};
/* clang-format on */

static enum spirv_stage stage_of(const uint32_t *words, size_t count)
{
	size_t at = HEADER_WORDS;

	while (at + 1 < count && (words[at] & SpvOpCodeMask) != SpvOpEntryPoint)
		at += words[at] >> SpvWordCountShift ?: count;
	if (at + 1 >= count || words[at + 1] == SpvExecutionModelVertex)
		return SPIRV_VERTEX;
	if (words[at + 1] == SpvExecutionModelGeometry)
		return SPIRV_GEOMETRY;
	return words[at + 1] == SpvExecutionModelFragment ? SPIRV_FRAGMENT :
							    SPIRV_COMPUTE;
}

static void describe_resources(struct spirv_pipeline *pipeline)
{
	static struct spirv_binding bindings[2 * BINDINGS];

	for (uint32_t n = 0; n < 2 * BINDINGS; n++)
		bindings[n] =
			(struct spirv_binding){ n / BINDINGS,
						n % BINDINGS,
						3,
						.is_dynamic = n == 3,
						.stride = n < BINDINGS ? 16 :
									 128,
						.is_combined = n >= BINDINGS };
	pipeline->bindings = bindings;
	pipeline->binding_count = 2 * BINDINGS;
	for (int n = 0; n < SHADER_VERTEX_ATTRIBUTES; n++)
		pipeline->attributes[n] =
			(struct spirv_attribute){ { 16, 16, 16 }, n % 5 };
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
	static struct chip chip;
	struct translator_options options = {
		.chip = &chip.limits,
		/* So that half the inputs reach the spiller. */
		.max_registers = bytes & 4 ? 2 * TRANSLATOR_MIN_REGISTERS : 0,
	};
	struct spirv_pipeline pipeline = { .is_robust = bytes & 8 };
	uint32_t *words = malloc(bytes ?: 1);
	struct spirv_interface interface;
	struct translator_result result;
	struct gpu_object *object;
	struct chip_error error;
	enum spirv_stage stage;
	int status;

	if (!chip.limits.sms)
		REQUIRE(!chip_load(&chip, CHIP_DEFAULT, NULL, &error));
	REQUIRE(words);
	stage = stage_of(memcpy(words, data, bytes), bytes / 4);
	if (stage != SPIRV_COMPUTE)
		pipeline.shaders[SPIRV_VERTEX] =
			(struct spirv_shader){ empty_shader,
					       sizeof(empty_shader), "main" };
	pipeline.shaders[stage] = (struct spirv_shader){ words, bytes, "main" };
	describe_resources(&pipeline);
	status = translate_spirv(&pipeline, &options, &result, &interface);
	free(words);
	if (status) {
		REQUIRE(status == -EINVAL || status == -EOPNOTSUPP);
		REQUIRE(strstr(result.error, "shader, word "));
		REQUIRE(strstr(result.error, ": internal error") !=
			strchr(result.error, ':'));
		return 0;
	}
	if (gpu_object_parse(result.object, result.bytes, &object)) {
		fprintf(stderr, "libgpu refuses the object: %s\n", gpu_error());
		abort();
	}
	gpu_object_free(object);
	free(result.object);
	return 0;
}
