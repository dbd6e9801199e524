// SPDX-License-Identifier: MIT
/* The input damages a good job of every kind of packet; only its queue suffers. */
#include "tycho_shader_io.h"
#include "victim.h"

#define SIDE 16
#define HEADER(type, packet) { TYCHO_PACKET_##type, sizeof(job->packet) }

/* It lies at the start of the victim's data. */
struct job {
	struct tycho_packet_write write;
	struct tycho_packet_timestamp timestamp;
	struct tycho_packet_wait wait;
	struct tycho_packet_copy fill, copy;
	struct tycho_packet_launch launch;
	struct tycho_packet_dispatch dispatch;
	struct tycho_packet_clear clear;
	struct tycho_packet_draw draw;
	/* What the packets refer to. */
	struct tycho_draw state;
	uint64_t params[2];
	_Alignas(16) float vertices[4][TYCHO_IO_POSITION_WORDS];
	uint32_t indices[4];
};

/* A vertex shader that fetches its position, and then a kernel that exits. */
static uint32_t write_shaders(struct code *code)
{
	EMIT(code, S2R, 0, .modifiers = TYCHO_SPECIAL_TID_X);
	EMIT(code, SHL, 0, R(0), IMM(2));
	EMIT(code, LDS, 1, R(0), .modifiers = SIZE_32,
	     .immediate = TYCHO_IO_VERTEX_ID * TYCHO_IO_ROW_BYTES);
	EMIT(code, IMAD_WIDE, 2, R(1), IMM(16), PARAM(0));
	EMIT(code, LDG, 4, R(2), .modifiers = SIZE_128);
	for (int word = 0; word < TYCHO_IO_POSITION_WORDS; word++)
		EMIT(code, STS, 0, R(0), R(4 + word), .modifiers = SIZE_32,
		     .immediate = (TYCHO_IO_VERTEX_OUTPUT + word) *
				  TYCHO_IO_ROW_BYTES);
	EMIT(code, EXIT);
	return code_here(code) - sizeof(struct tycho_instruction);
}

static void write_job(struct victim *victim, struct job *job)
{
	uint64_t base = victim->data.address, pixels = base + TYCHO_PAGE_BYTES;
	struct tycho_surface color = { pixels, 4 * SIDE, TYCHO_PIXEL_RGBA8 };
	uint32_t exit_entry = write_shaders(&victim->code);
	struct tycho_launch vertex = victim->code.launch, empty;

	vertex.param_address = base + offsetof(struct job, params);
	vertex.param_bytes = sizeof(job->params);
	empty = vertex;
	empty.entry = exit_entry;
	*job = (struct job){
		.write = { HEADER(WRITE, write), pixels, 1 },
		.timestamp = { HEADER(TIMESTAMP, timestamp), pixels },
		.wait = { HEADER(WAIT, wait), pixels, 1 },
		/* It ends where the data does, a page short of the forbidden one. */
		.fill = { HEADER(COPY, fill),
			  { { base + VICTIM_DATA_BYTES - 1124, 100, 1000 },
			    {},
			    24,
			    2,
			    2,
			    ~0ULL,
			    1 } },
		.copy = { HEADER(COPY, copy),
			  { { pixels + 2ULL * TYCHO_PAGE_BYTES, 64, 256 },
			    { base, 48, 144 },
			    40,
			    3,
			    2,
			    .engine = 1 } },
		.launch = { HEADER(LAUNCH, launch), empty },
		.dispatch = { { HEADER(DISPATCH, dispatch), empty },
			      base + offsetof(struct job, indices[1]) },
		.clear = { HEADER(CLEAR, clear),
			   { color, { 0, 0, SIDE, SIDE } } },
		.draw = { HEADER(DRAW, draw),
			  base + offsetof(struct job, state) },
		.params = { base + offsetof(struct job, vertices) },
		.vertices = { { -1, -1, 0, 1 },
			      { 1, -1, 0, 1 },
			      { 0, 2, 0, 1 } },
		.indices = { 0, 1, 2, 3 },
	};
	job->state = (struct tycho_draw){
		.pipeline = {
			.targets[0].surface = color,
			.depth = { pixels + TYCHO_PAGE_BYTES, 4 * SIDE, TYCHO_PIXEL_R32F },
			.width = SIDE,
			.height = SIDE,
			.depth_compare = UNEQUAL | EQUAL,
			.viewport = { 0, 0, SIDE, SIDE, 0, 1 },
			.geometry_topology = TYCHO_TOPOLOGY_POINTS,
			.geometry_vertices = 1,
			.point_size = 1,
		},
		.shaders = { vertex, empty, empty },
		.index_address = base + offsetof(struct job, indices),
		.counts = { .vertices = 3, .instances = 1 },
		.index_bytes = sizeof(*job->indices),
	};
	job->state.shaders[TYCHO_STAGE_GEOMETRY - TYCHO_STAGE_VERTEX]
		.code_bytes = 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
	struct victim *victim = victim_begin();
	struct rig *rig = victim->rig;
	struct input input = { data, bytes };
	uint64_t first_ns = 100 * take(&input, 1);
	uint8_t *image = victim->data.cpu;

	write_job(victim, victim->data.cpu);
	while (input.bytes) {
		size_t offset = take(&input, 2) % sizeof(struct job);

		image[offset] ^= take(&input, 1);
	}
	rig_post(rig, &rig->queue, victim->data.address,
		 offsetof(struct job, state));
	/* An undamaged job must work, or the others would show little. */
	if (bytes <= 1)
		REQUIRE(!rig_wait(rig, &rig->queue, NULL));
	victim_finish(victim, first_ns);
	return 0;
}
