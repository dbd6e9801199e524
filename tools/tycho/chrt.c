// SPDX-License-Identifier: MIT
/* tycho chrt: scheduling parameters for a program that knows nothing of them. */
#include <err.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "gpu_chrt.h"
#include "lib/options.h"
#include "lib/scheduling.h"
#include "tycho/commands.h"
#include "tycho_drm.h"

#define EXIT_REFUSED 125
#define NS_PER_US 1000

static const char usage[] =
	"Usage: tycho chrt [OPTION]... [--] COMMAND [ARGUMENT]...\n\n"
	"Runs a program, and its children, with these settings for every queue that it\n"
	"makes through libgpu, CUDA, OpenCL, Vulkan or OpenGL.\n";

static const char notes[] =
	"More than the defaults, and any period, needs CAP_SYS_NICE.\n"
	"The exit status is COMMAND's, or 125 if the settings are refused.\n\n"
	"Example:\n"
	"  tycho chrt --priority high --budget-us 600 --period-us 2000 -- ./app\n";

struct wishes {
	const char *priority, *sms, *method;
	uint64_t weight, deadline_us, budget_us, period_us;
};

static void set(const char *name, const char *value)
{
	if (setenv(name, value, true))
		err(EXIT_REFUSED, "cannot set %s", name);
}

static unsigned int method_flags(const char *method)
{
	if (!strcmp(method, "drain"))
		return TYCHO_PREEMPT_DRAIN;
	return strcmp(method, "restart") ? 0 : TYCHO_PREEMPT_RESTART;
}

static void set_variables(const struct wishes *wishes)
{
	struct priority priority;
	struct tycho_sm_mask sms;

	if (wishes->priority && !parse_priority(wishes->priority, &priority))
		usage_error("--priority takes " PRIORITY_SYNTAX ", not '%s'",
			    wishes->priority);
	if (wishes->sms && !parse_sms(wishes->sms, &sms))
		usage_error("--sms takes " SMS_SYNTAX ", not '%s'",
			    wishes->sms);
	if (wishes->budget_us > wishes->period_us)
		usage_error(
			"--budget-us needs a --period-us that is no shorter");

	if (wishes->priority)
		set(GPU_CHRT_PRIORITY,
		    text_of("%d %u", priority.priority - GPU_PRIORITY_LOW,
			    priority.level));
	if (wishes->weight)
		set(GPU_CHRT_WEIGHT, text_of("%" PRIu64, wishes->weight));
	if (wishes->deadline_us)
		set(GPU_CHRT_DEADLINE,
		    text_of("%" PRIu64, wishes->deadline_us * NS_PER_US));
	if (wishes->period_us)
		set(GPU_CHRT_BUDGET, text_of("%" PRIu64 " %" PRIu64,
					     wishes->budget_us * NS_PER_US,
					     wishes->period_us * NS_PER_US));
	if (wishes->sms)
		set(GPU_CHRT_SMS,
		    text_of("%u %u %u %u", sms.words[0], sms.words[1],
			    sms.words[2], sms.words[3]));
	if (wishes->method)
		set(GPU_CHRT_METHOD,
		    text_of("%u", method_flags(wishes->method)));
}

/* A refusal is clearer here than from deep inside the program. */
static bool try_settings(void)
{
	static const struct gpu_queue_options options = { GPU_QUEUE_COPY };
	struct gpu_device *device = NULL;
	struct gpu_queue *queue;
	bool refused = gpu_device_open(NULL, &device) ||
		       gpu_queue_create(device, &options, &queue);

	if (refused)
		warnx("%s", gpu_error());
	gpu_device_close(device);
	return !refused;
}

static void warn_of_no_effect(const struct wishes *wishes)
{
	char policy[POLICY_NAME_BYTES];
	bool by_priority, by_weight, by_deadline;

	if (!policy_name(policy))
		return;
	by_priority = !strcmp(policy, "priority");
	by_weight = !strcmp(policy, "fair");
	by_deadline = !strcmp(policy, "deadline");
	if (wishes->priority && by_weight)
		warnx("the policy is fair, which takes no account of --priority");
	if (wishes->weight && (by_priority || by_deadline))
		warnx("--weight counts only after 'tycho policy set fair'");
	if (wishes->deadline_us && (by_priority || by_weight))
		warnx("--deadline-us counts only after 'tycho policy set deadline'");
}

int command_chrt(int argc, char **argv)
{
	const uint64_t most_period_us = DRM_TYCHO_MAX_PERIOD_NS / NS_PER_US;
	struct wishes wishes = { 0 };
	const struct command_option options[] = {
		{ "Options:" },
		{ "-p, --priority P",
		  "low, normal (or 0), high, realtime, or 1 to 99 for its levels",
		  .text = &wishes.priority },
		{ "--weight N", "its share under the fair policy; default: 100",
		  .number = &wishes.weight, 1, DRM_TYCHO_MAX_WEIGHT },
		{ "--deadline-us N", "in which each job should end",
		  .number = &wishes.deadline_us, 1,
		  DRM_TYCHO_MAX_DEADLINE_NS / NS_PER_US },
		{ "--budget-us N", "the most device time in each period",
		  .number = &wishes.budget_us,
		  DRM_TYCHO_MIN_BUDGET_NS / NS_PER_US, most_period_us },
		{ "--period-us N", "that period", .number = &wishes.period_us,
		  1, most_period_us },
		{ "--sms LIST", "the SMs that it may use, such as 0-3,8",
		  .text = &wishes.sms },
		{ "--method METHOD",
		  "how others' blocks give way to it: save, drain or restart",
		  .text = &wishes.method, .choices = "save, drain or restart" },
		{ NULL },
	};
	const struct command_line line = { usage, notes, options,
					   .runs_command = true };
	char **command = options_parse(&line, argc, argv);

	if (!*command)
		usage_error("name a command to run");
	set_variables(&wishes);
	if (!try_settings())
		return EXIT_REFUSED;
	warn_of_no_effect(&wishes);
	execvp(*command, command);
	err(errno == ENOENT ? 127 : 126, "cannot run %s", *command);
}
