// SPDX-License-Identifier: MIT
/* Sampling with a damaged view, sampler or operands harms only its own queue. */
#include "tycho_view.h"
#include "victim.h"

#define SIDE 8
#define OPERAND_WORDS 8

/* It lies at the start of the victim's data. */
struct scene {
	struct tycho_view view;
	struct tycho_sampler sampler;
	/* Sources a and c of each lane of a quad. */
	uint32_t operands[4][OPERAND_WORDS];
};

static void write_scene(const struct victim *victim, struct scene *scene)
{
	uint64_t base = victim->data.address;
	uint64_t sampler = base + offsetof(struct scene, sampler);
	/* Six layers end where the data does, a page short of the forbidden one. */
	const uint64_t layer_pitch = 4ULL * (SIDE * SIDE + SIDE * SIDE / 4);

	scene->view = (struct tycho_view){
		base + VICTIM_DATA_BYTES - 6 * layer_pitch,
		layer_pitch,
		SIDE,
		SIDE,
		1,
		6,
		TYCHO_FORMAT(TYCHO_LAYOUT_8_8_8_8, TYCHO_CHANNEL_UNORM),
		.shape = TYCHO_VIEW_2D,
		.levels = 2,
		.samples = 1,
	};
	scene->sampler.max_level = INT16_MAX;
	for (int lane = 0; lane < 4; lane++)
		memcpy(&scene->operands[lane][4], &sampler, sizeof(sampler));
}

static void write_kernel(struct code *code, struct input *input)
{
	struct line line = { TYCHO_OP_SAMPLE + take(input, 1) % 6, 4, R(4),
			     PARAM(0), R(8) };
	unsigned int format = isa_opcode(line.opcode)->format;

	if (format & (TYCHO_FORMAT_SAMPLE | TYCHO_FORMAT_GATHER))
		line.modifiers = take(input, 1) % TYCHO_GATHER_COUNT;
	if (format & TYCHO_FORMAT_OFFSETS)
		line.immediate = take(input, 2) &
				 TYCHO_TEXEL_OFFSETS(-1, -1, -1);
	code_thread_index(code, 0);
	EMIT(code, AND, 0, R(0), IMM(3));
	EMIT(code, IMAD_WIDE, 0, R(0), IMM(4 * OPERAND_WORDS), PARAM(0));
	for (int word = 0; word < OPERAND_WORDS; word += 4)
		EMIT(code, LDG, 4 + word, R(0), .modifiers = SIZE_128,
		     .immediate = offsetof(struct scene, operands[0][word]));
	code_emit(code, line);
	EMIT(code, EXIT);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
	struct victim *victim = victim_begin();
	struct input input = { data, bytes };
	uint8_t *image = victim->data.cpu;

	write_scene(victim, victim->data.cpu);
	write_kernel(&victim->code, &input);
	while (input.bytes) {
		size_t offset = take(&input, 1) % sizeof(struct scene);

		image[offset] ^= take(&input, 1);
	}
	code_submit(&victim->code, &victim->rig->queue);
	/* An undamaged scene must work, or the others would show little. */
	if (bytes <= 1)
		REQUIRE(!rig_wait(victim->rig, &victim->rig->queue, NULL));
	victim_finish(victim, 10000);
	return 0;
}
