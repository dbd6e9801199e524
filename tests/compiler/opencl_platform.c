// SPDX-License-Identifier: MIT
#include "opencl_platform.h"

#include <limits.h>
#include <unistd.h>

#include "lib/datadir.h"
#include "lib/words.h"

#define MAX_ARGS 16

void platform_open(struct platform *p, const char *chip)
{
	char here[PATH_MAX];

	setenv("TYCHO_CACHE", text_of("%s/cache", getcwd(here, sizeof(here))),
	       true);
	*p = (struct platform){
		.rig = rig_create(&(struct rig_options){ .chip = chip }),
		.job.builder = datadir_path(BUILDER_PROGRAM),
		.environment = { .groups = { 1, 1, 1 }, .work_dim = 1 },
		.grid = { 1, 1, 1 },
		.block = { 1, 1, 1 },
	};
	p->job.chip = rig_limits(p->rig);
	p->out = rig_alloc(p->rig, BUFFER_BYTES);
}

static void forget_program(struct platform *p)
{
	gpu_object_free(p->object);
	p->object = NULL;
	clc_free(p->program);
	free(p->log);
	p->log = NULL;
}

void platform_close(struct platform *p)
{
	rig_destroy(p->rig);
	forget_program(p);
	free((char *)p->job.builder);
}

cl_int platform_try(struct platform *p, typeof(clc_build) *step)
{
	forget_program(p);
	return step(&p->job, &p->program, &p->log);
}

void platform_build(struct platform *p, const char *source, const char *options)
{
	p->job.source = source;
	p->job.options = options;
	if (platform_try(p, clc_build))
		fail_msg("%s", p->log);
}

void platform_launch(struct platform *p, const char *kernel,
		     const struct gpu_arg *more, size_t count)
{
	struct gpu_arg args[MAX_ARGS] = { GPU_ARG(p->environment),
					  GPU_ARG(p->out.address) };
	struct gpu_launch launch = { .args = args, .arg_count = 2 + count };
	struct tycho_fault fault;

	if (!p->object) {
		assert_int_equal(gpu_object_parse(p->program->code,
						  p->program->code_bytes,
						  &p->object),
				 0);
		rig_load(p->rig, p->object);
	}
	for (size_t n = 0; n < count; n++)
		args[2 + n] = more[n];
	memcpy(launch.grid, p->grid, sizeof(p->grid));
	memcpy(launch.block, p->block, sizeof(p->block));
	assert_int_equal(gpu_object_kernel(p->object, kernel, &launch.kernel),
			 0);
	if (rig_launch(p->rig, &launch, &fault))
		fail_msg("%s: %s", kernel, gpu_error());
}
