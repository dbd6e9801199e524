// SPDX-License-Identifier: MIT
#include "runtime/vulkan/commands/job.h"

/* After so many, a job might be full, and the commands go on in another. */
#define MAX_PACKETS (TYCHO_MAX_JOB_BYTES / TYCHO_MAX_PACKET_BYTES - 1)

void job_begin(struct job *job, VkDevice device, struct gpu_queue *queue)
{
	*job = (struct job){ device, queue, gpu_queue_begin(queue) };
}

void job_wait(struct job *job, uint32_t syncobj, uint64_t point)
{
	job->error = job->error ?:
			     gpu_queue_wait_syncobj(job->queue, syncobj, point);
}

void job_signal(struct job *job, uint32_t syncobj, uint64_t point)
{
	job->error =
		job->error ?:
			     gpu_queue_signal_syncobj(job->queue, syncobj, point);
}

int job_submit(struct job *job)
{
	job_submit_shared(job);
	return job->error;
}

/* Takes the result of a call that has added one packet. */
static void added(struct job *job, int err)
{
	job->error = job->error ?: err;
	if (!job->error && ++job->packets % MAX_PACKETS == 0)
		job->error = gpu_queue_submit(job->queue) ?:
				     gpu_queue_begin(job->queue);
}

/* Returns false if nothing is left. */
static bool intersect(struct tycho_rectangle *a, struct tycho_rectangle b)
{
	uint64_t right = MIN((uint64_t)a->x + a->width, b.x + b.width);
	uint64_t bottom = MIN((uint64_t)a->y + a->height, b.y + b.height);

	a->x = MAX(a->x, b.x);
	a->y = MAX(a->y, b.y);
	a->width = right - a->x;
	a->height = bottom - a->y;
	return right > a->x && bottom > a->y;
}

static void attach(struct tycho_surface *surface, __u32 *layer_pitch,
		   const struct image_level *level, uint32_t view)
{
	*surface = level_at_layer(*level, view).surface;
	*layer_pitch = level->layer_pitch;
}

static void draw_view(struct job *job, const struct draw_command *command,
		      uint32_t view)
{
	const struct gpu_kernel *const *kernels = command->program->kernels;
	const struct draw_state *state = &command->state;
	const struct targets *targets = job->targets;
	struct shader_parameters parameters = command->parameters;
	const struct gpu_arg args[] = { GPU_ARG(parameters) };
	struct tycho_pipeline pipeline = state->hardware;
	struct gpu_draw draw = command->draw;

	if (!intersect(&pipeline.scissor, targets->area))
		return;
	parameters.view_index = view;
	pipeline.width = targets->area.x + targets->area.width;
	pipeline.height = targets->area.y + targets->area.height;
	pipeline.layers = targets->layers;
	pipeline.occlusion_address = command->is_meta ? 0 :
							job->occlusion_address;
	for (int t = 0; t < state->target_count; t++)
		attach(&pipeline.targets[t].surface, &pipeline.layer_pitches[t],
		       &targets->colors[state->locations[t]], view);
	/* Alpha to coverage needs a target 0, though it is masked and never touched. */
	if (state->target_count && !pipeline.targets[0].surface.format) {
		uint32_t pitch = pipeline.width * pipeline.samples * 4;

		pipeline.targets[0].surface =
			(struct tycho_surface){ 0, pitch, TYCHO_PIXEL_RGBA8 };
		pipeline.layer_pitches[0] = pitch * pipeline.height;
	}
	if (state->tests_depth)
		attach(&pipeline.depth,
		       &pipeline.layer_pitches[TYCHO_LAYER_PITCH_DEPTH],
		       &targets->depth, view);
	if (state->tests_stencil)
		attach(&pipeline.stencil,
		       &pipeline.layer_pitches[TYCHO_LAYER_PITCH_STENCIL],
		       &targets->stencil, view);
	draw.pipeline = &pipeline;
	draw.vertex =
		(struct gpu_shader)GPU_SHADER(kernels[SPIRV_VERTEX], args);
	draw.geometry =
		(struct gpu_shader)GPU_SHADER(kernels[SPIRV_GEOMETRY], args);
	draw.pixel =
		(struct gpu_shader)GPU_SHADER(kernels[SPIRV_FRAGMENT], args);
	added(job, gpu_queue_draw(job->queue, &draw));
}

static void add_draw(struct job *job, const struct draw_command *command)
{
	for (uint32_t views = job->targets->view_mask ?: 1;
	     views && !job->error; views &= views - 1)
		draw_view(job, command, __builtin_ctz(views));
}

/* A clear sees each sample as a pixel. */
static void clear_surface(struct job *job, const struct image_level *level,
			  uint32_t layer, VkRect2D rect,
			  VkClearColorValue value)
{
	struct tycho_clear clear = { level_at_layer(*level, layer).surface,
				     convert_rectangle(rect) };

	memcpy(clear.value, &value, sizeof(value));
	clear.area.x *= level->samples;
	clear.area.width *= level->samples;
	if (clear.area.width && clear.area.height && !job->error)
		added(job, gpu_queue_clear(job->queue, &clear));
}

/* An attachment that the subpass lacks has no samples, so nothing is cleared. */
static void clear_layer(struct job *job, const struct clear_command *command,
			uint32_t layer)
{
	const VkClearAttachment *what = &command->what;
	const VkClearDepthStencilValue *value = &what->clearValue.depthStencil;
	const struct targets *targets = job->targets;
	VkRect2D rect = command->where.rect;

	if (what->aspectMask & VK_IMAGE_ASPECT_COLOR_BIT)
		clear_surface(job, &targets->colors[what->colorAttachment],
			      layer, rect, what->clearValue.color);
	if (what->aspectMask & VK_IMAGE_ASPECT_DEPTH_BIT)
		clear_surface(job, &targets->depth, layer, rect,
			      (VkClearColorValue){ .float32[0] =
							   value->depth });
	if (what->aspectMask & VK_IMAGE_ASPECT_STENCIL_BIT)
		clear_surface(job, &targets->stencil, layer, rect,
			      (VkClearColorValue){
				      .uint32[0] = (uint8_t)value->stencil });
}

static void add_clear(struct job *job, const struct clear_command *command)
{
	uint32_t views = job->targets->view_mask;

	for (uint32_t n = 0; !views && n < command->where.layerCount; n++)
		clear_layer(job, command, command->where.baseArrayLayer + n);
	for (views &= command->view_mask ?: views; views; views &= views - 1)
		clear_layer(job, command, __builtin_ctz(views));
}

static void add_dispatch(struct job *job,
			 const struct dispatch_command *command)
{
	const struct gpu_arg args[] = { GPU_ARG(command->parameters) };
	struct gpu_launch launch = {
		.kernel = command->program->kernels[SPIRV_COMPUTE],
		.arg_count = COUNT_OF(args),
		.args = args,
		.grid_address = command->grid_address,
	};

	memcpy(launch.grid, command->grid, sizeof(launch.grid));
	memcpy(launch.block, command->program->interface.block,
	       sizeof(launch.block));
	added(job, gpu_queue_launch(job->queue, &launch));
}

static void add_command(struct job *job, const struct command *command)
{
	const void *body = command->body;

	switch (command->kind) {
	case COMMAND_TARGETS:
		job->targets = body;
		break;
	case COMMAND_DRAW:
		add_draw(job, body);
		break;
	case COMMAND_CLEAR:
		add_clear(job, body);
		break;
	case COMMAND_DISPATCH:
		add_dispatch(job, body);
		break;
	case COMMAND_COPY:
		added(job, gpu_queue_copy_box(job->queue, body));
		break;
	case COMMAND_WRITE:
		added(job,
		      gpu_queue_packets(job->queue, body,
					sizeof(struct tycho_packet_write)));
		break;
	case COMMAND_TIMESTAMP:
		added(job, gpu_queue_timestamp(job->queue, command->body[0]));
		break;
	case COMMAND_OCCLUSION:
		job->occlusion_address = command->body[0];
		break;
	case COMMAND_IMPLICIT_SYNC:
		job_sync_implicitly(job, body);
		break;
	}
}

void job_add_commands(struct job *job, VkCommandBuffer buffer)
{
	for (size_t at = 0; at < buffer->bytes && !job->error;) {
		const struct command *command = (void *)(buffer->commands + at);

		add_command(job, command);
		at += sizeof(*command) + command->words * sizeof(uint64_t);
	}
}
