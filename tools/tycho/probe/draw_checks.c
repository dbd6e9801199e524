// SPDX-License-Identifier: MIT
/* What needs the graphics pipeline. One scene, of two rectangles, serves every draw. */
#include <stddef.h>
#include <string.h>

#include "tycho/probe/assembly.h"
#include "tycho/probe/checks.h"
#include "tycho_graphics.h"
#include "tycho_shader_io.h"

#define SIDE 16
#define MOST_SAMPLES (SIDE * SIDE * TYCHO_MAX_SAMPLES)
#define REGISTERS 8
#define CORNERS 4
#define BGRA8                                                      \
	(TYCHO_FORMAT(TYCHO_LAYOUT_8_8_8_8, TYCHO_CHANNEL_UNORM) | \
	 TYCHO_FORMAT_BGR)
#define RED_SHIFT 16

/* In pixels. Each is as high as the picture, and as red as it is deep. */
static const struct rectangle {
	float left, right, depth;
	uint32_t stored_depth, stored_red;
} rectangles[] = {
	{ 1, 8.5F, 0.25F, 0x4000, 0x40 },
	{ 4.75F, 12.25F, 0.75F, 0xbfff, 0xbf },
};

/* The x of each of four samples within its pixel. */
static const float sample_columns[] = { 0.375F, 0.875F, 0.125F, 0.625F };

/* All the memory that a draw works on. */
struct board {
	float vertices[2 * CORNERS][TYCHO_IO_POSITION_WORDS];
	uint16_t indices[2 * CORNERS + 1];
	struct tycho_draw draw;
	/* The shaders' parameter: the board's own address. */
	uint64_t address;
	uint64_t samples_passed;
	uint32_t heartbeat;
	/* The pixel shader waits for this. */
	uint32_t go;
	uint32_t colors[MOST_SAMPLES];
	uint16_t depths[MOST_SAMPLES];
	uint8_t stencils[MOST_SAMPLES];
};

struct run {
	struct queue queue;
	volatile struct board *board;
	uint64_t address;
	/* With the depth and stencil tests, the second rectangle is drawn too. */
	bool has_tests;
	uint32_t samples;
};

#define AT(run, member) ((run)->address + offsetof(struct board, member))
#define ROW(row) ((row) * TYCHO_IO_ROW_BYTES)
#define REGISTERS_ONLY KINDS(REGISTER, REGISTER, REGISTER)
#define LOAD_ROW(to, row) { OP(LDS), to, REGISTERS_ONLY, { 0 }, WORD, ROW(row) }
#define STORE_ROW(row, from) \
	{ OP(STS), 0, REGISTERS_ONLY, { 0, from }, WORD, ROW(row) }
#define FOUR_WORDS (4 << TYCHO_MOD_SIZE_SHIFT)
#define LOOP (2 * sizeof(struct tycho_instruction))

/* In both, r0 is where the lane's word lies in a row. */
static const struct tycho_instruction vertex_shader[] = {
	{ OP(S2R), 0, .modifiers = TYCHO_SPECIAL_TID_X },
	{ OP(SHL), 0, KINDS(REGISTER, SHORT, REGISTER), { 0, 2 } },
	LOAD_ROW(1, TYCHO_IO_VERTEX_ID),
	{ OP(IMAD_WIDE),
	  2,
	  KINDS(REGISTER, SHORT, PARAM),
	  { 1, sizeof(float[4]), 0 } },
	{ OP(LDG), 4, REGISTERS_ONLY, { 2 }, FOUR_WORDS },
	STORE_ROW(TYCHO_IO_VERTEX_OUTPUT, 4),
	STORE_ROW(TYCHO_IO_VERTEX_OUTPUT + 1, 5),
	STORE_ROW(TYCHO_IO_VERTEX_OUTPUT + 2, 6),
	STORE_ROW(TYCHO_IO_VERTEX_OUTPUT + 3, 7),
	/* The one varying is z. */
	STORE_ROW(TYCHO_IO_VERTEX_OUTPUT + 4, 6),
	{ OP(EXIT) },
};

static const struct tycho_instruction pixel_shader[] = {
	{ OP(S2R), 0, .modifiers = TYCHO_SPECIAL_TID_X },
	{ OP(SHL), 0, KINDS(REGISTER, SHORT, REGISTER), { 0, 2 } },
	/* LOOP */
	{ OP(ATOMG),
	  1,
	  KINDS(PARAM, SHORT, REGISTER),
	  { 0, 1 },
	  WORD | TYCHO_ATOMIC_ADD,
	  offsetof(struct board, heartbeat) },
	{ OP(LDG),
	  1,
	  KINDS(PARAM, REGISTER, REGISTER),
	  { 0 },
	  WORD,
	  offsetof(struct board, go) },
	{ OP(ISETP),
	  0,
	  KINDS(REGISTER, SHORT, REGISTER),
	  { 1, 0 },
	  TYCHO_COMPARE_EQUAL },
	{ GUARDED(BRA, 0), .immediate = LOOP },
	/* The varying becomes red. */
	LOAD_ROW(1, TYCHO_IO_PIXEL_INPUT),
	STORE_ROW(TYCHO_IO_PIXEL_INPUT + 1, 1),
	{ OP(EXIT) },
};

static struct tycho_launch load_shader(struct bench *bench,
				       const struct run *run, const void *code,
				       uint32_t bytes)
{
	return (struct tycho_launch){
		.code_address = space_upload(&bench->space, code, bytes,
					     TYCHO_PTE_EXECUTE)
					.address,
		.code_bytes = bytes,
		.param_address = AT(run, address),
		.param_bytes = sizeof(run->address),
		.registers = REGISTERS,
	};
}

static void place_rectangles(struct board *board)
{
	for (int i = 0; i < 2 * CORNERS; i++) {
		const struct rectangle *rectangle = &rectangles[i / CORNERS];
		float x = (i + 1) & 2 ? rectangle->right : rectangle->left;

		board->vertices[i][0] = 2 * x / SIDE - 1;
		board->vertices[i][1] = i & 2 ? 1 : -1;
		board->vertices[i][2] = rectangle->depth;
		board->vertices[i][3] = 1;
		board->indices[i + i / CORNERS] = i;
	}
	board->indices[CORNERS] = UINT16_MAX;
}

/* A sample that passes counts up in the stencil buffer, and one that is hidden inverts it. */
static void add_tests(const struct run *run, struct tycho_draw *draw)
{
	const struct tycho_stencil face = {
		.compare = TYCHO_COMPARE_EQUAL,
		.write_mask = UINT8_MAX,
		.depth_fail = TYCHO_STENCIL_INVERT,
		.pass = TYCHO_STENCIL_INCREMENT_WRAP,
	};
	struct tycho_pipeline *pipeline = &draw->pipeline;
	uint32_t columns = SIDE * run->samples;

	pipeline->depth = (struct tycho_surface){
		AT(run, depths), 2 * columns,
		TYCHO_FORMAT(TYCHO_LAYOUT_16, TYCHO_CHANNEL_UNORM)
	};
	pipeline->depth_compare = TYCHO_COMPARE_LESS;
	pipeline->stencil = (struct tycho_surface){
		AT(run, stencils), columns,
		TYCHO_FORMAT(TYCHO_LAYOUT_8, TYCHO_CHANNEL_UNSIGNED)
	};
	pipeline->stencil_faces[0] = face;
	pipeline->stencil_faces[1] = face;
	pipeline->occlusion_address = AT(run, samples_passed);
	pipeline->raster_flags |= TYCHO_RASTER_PRIMITIVE_RESTART;
	draw->index_address = AT(run, indices);
	draw->index_bytes = sizeof(uint16_t);
	draw->counts.vertices = 2 * CORNERS + 1;
}

/* Starts the draw on a new queue in slot 0, and waits until its pixel shader loops. */
static bool start(struct bench *bench, struct run *run)
{
	struct buffer buffer = space_map(&bench->space, sizeof(struct board),
					 SPACE_READ_WRITE);
	struct tycho_packet_draw packet = { { TYCHO_PACKET_DRAW,
					      sizeof(packet) } };
	struct board *board = buffer.cpu;

	run->board = board;
	run->address = buffer.address;
	board->address = buffer.address;
	place_rectangles(board);
	memset(board->depths, UINT8_MAX, sizeof(board->depths));
	board->draw = (struct tycho_draw){
		.pipeline = {
			.targets[0].surface = { AT(run, colors), 4 * SIDE * run->samples, BGRA8 },
			.width = SIDE,
			.height = SIDE,
			.viewport = { 0, 0, SIDE, SIDE, 0, 1 },
			.topology = TYCHO_TOPOLOGY_TRIANGLE_FAN,
			.vertex_varyings = 1,
			.samples = run->samples,
			.raster_flags = TYCHO_RASTER_Z_FROM_ZERO,
		},
		.counts = { .vertices = CORNERS, .instances = 1 },
	};
	board->draw.shaders[0] =
		load_shader(bench, run, vertex_shader, sizeof(vertex_shader));
	board->draw.shaders[2] =
		load_shader(bench, run, pixel_shader, sizeof(pixel_shader));
	if (run->has_tests)
		add_tests(run, &board->draw);
	packet.address = AT(run, draw);
	if (!queue_start(bench, &run->queue, 0))
		return false;
	queue_submit(bench, &run->queue, &packet, sizeof(packet));
	return bench_await_change(bench, &run->board->heartbeat,
				  "the pixel shader's count");
}

/* A rectangle has the samples on its left edge, and not those on its right. */
static bool covers(const struct run *run, const struct rectangle *rectangle,
		   uint32_t sample)
{
	uint32_t column = sample / run->samples % SIDE;
	float x = (float)column +
		  (run->samples > 1 ? sample_columns[sample % run->samples] :
				      0.5F);

	return x >= rectangle->left && x < rectangle->right;
}

static bool finish(struct bench *bench, const struct run *run)
{
	static const struct rectangle nothing = { .stored_depth = UINT16_MAX };
	volatile struct board *board = run->board;
	uint64_t passed = 0;

	board->go = 1;
	if (!queue_finish(bench, &run->queue))
		return false;
	for (uint32_t i = 0; i < SIDE * SIDE * run->samples; i++) {
		bool near = covers(run, &rectangles[0], i);
		bool far = run->has_tests && covers(run, &rectangles[1], i);
		const struct rectangle *seen =
			near || far ? &rectangles[!near] : &nothing;

		if (!bench_expect(bench, board->colors[i],
				  seen->stored_red << RED_SHIFT,
				  "a sample's colour"))
			return false;
		if (!run->has_tests)
			continue;
		if (!bench_expect(bench, board->depths[i], seen->stored_depth,
				  "a sample's depth") ||
		    !bench_expect(bench, board->stencils[i],
				  near && far ? UINT8_MAX - 1 : near + far,
				  "a sample's stencil value"))
			return false;
		passed += near || far;
	}
	return bench_expect(bench, board->samples_passed, passed,
			    "the occlusion counter");
}

bool check_clear(struct bench *bench)
{
	/* A half is 0xbc in sRGB, and 0x80 as alpha. */
	const uint32_t stored = 0x80bc00ff;
	struct tycho_packet_clear packet = {
		{ TYCHO_PACKET_CLEAR, sizeof(packet) },
		{ { 0, 4 * SIDE, BGRA8 | TYCHO_FORMAT_SRGB },
		  { 1, 1, SIDE - 2, SIDE - 2 },
		  { 0.5F, 0, 1, 0.5F } },
	};
	const volatile uint32_t *pixels;
	struct buffer surface;
	struct queue queue;

	if (!bench_boot(bench) || !queue_start(bench, &queue, 0))
		return false;
	surface = space_map(&bench->space, sizeof(uint32_t[SIDE][SIDE]),
			    SPACE_READ_WRITE);
	pixels = surface.cpu;
	packet.clear.surface.address = surface.address;
	queue_submit(bench, &queue, &packet, sizeof(packet));
	if (!queue_finish(bench, &queue))
		return false;
	for (uint32_t i = 0; i < SIDE * SIDE; i++) {
		bool inside = i % SIDE - 1 < SIDE - 2 &&
			      i / SIDE - 1 < SIDE - 2;

		if (!bench_expect(bench, pixels[i], inside ? stored : 0,
				  inside ? "a cleared pixel" :
					   "a pixel beside the area"))
			return false;
	}
	return true;
}

static bool check_scene(struct bench *bench, bool has_tests, uint32_t samples)
{
	struct run run = { .has_tests = has_tests, .samples = samples };

	return bench_boot(bench) && start(bench, &run) && finish(bench, &run);
}

bool check_draw(struct bench *bench)
{
	return check_scene(bench, false, 1);
}

bool check_depth_stencil(struct bench *bench)
{
	return check_scene(bench, true, 1);
}

bool check_multisample(struct bench *bench)
{
	return check_scene(bench, true, TYCHO_MAX_SAMPLES);
}

/* Another draw has the chip meanwhile, and the first returns to another slot. */
bool check_draw_restore(struct bench *bench)
{
	struct run first = { .has_tests = true, .samples = TYCHO_MAX_SAMPLES };
	struct run second = { .samples = 1 };

	return bench_boot(bench) && start(bench, &first) &&
	       queue_unbind(bench, &first.queue) &&
	       bench_expect_still(bench, &first.board->heartbeat,
				  "a saved draw's count") &&
	       start(bench, &second) && finish(bench, &second) &&
	       queue_unbind(bench, &second.queue) &&
	       queue_bind(bench, &first.queue,
			  bench->identity.limits.hardware_queues - 1) &&
	       finish(bench, &first);
}
