// SPDX-License-Identifier: MIT
/* What a policy is told of a device and its queues, by the program or by `tycho chrt`. */
#include "scheduling.h"

#include <stdlib.h>
#include <sys/param.h>
#include <xf86drm.h>

#include "error.h"
#include "gpu_chrt.h"

#define MASK_WORDS (TYCHO_MAX_SMS / 32)

static int refuse_variable(const char *name)
{
	return gpu_fail(-EINVAL, "%s is not as 'tycho chrt' sets it", name);
}

/* Returns 1 if the variable is set, 0 if not, or a negative errno. */
static int read_variable(const char *name, uint64_t *values, int count,
			 uint64_t most)
{
	char *text = secure_getenv(name);

	if (!text)
		return 0;
	for (int i = 0; i < count; i++) {
		const char *start = text;

		values[i] = strtoull(start, &text, 10);
		if (text == start || values[i] > most ||
		    (i == count - 1 && *text))
			return refuse_variable(name);
	}
	return 1;
}

static int read_method(uint64_t *method)
{
	int found = read_variable(GPU_CHRT_METHOD, method, 1, UINT32_MAX);

	if (*method && *method != TYCHO_PREEMPT_DRAIN &&
	    *method != TYCHO_PREEMPT_RESTART)
		return refuse_variable(GPU_CHRT_METHOD);
	return found;
}

int gpu_device_set_weight(struct gpu_device *device, uint32_t weight)
{
	struct drm_tycho_set_weight args = { device->chrt.weight ?: weight };

	if (!weight || weight > DRM_TYCHO_MAX_WEIGHT)
		return gpu_fail(-EINVAL, "the weight is %u; it can be 1 to %u",
				weight, DRM_TYCHO_MAX_WEIGHT);
	if (drmIoctl(device->fd, DRM_IOCTL_TYCHO_SET_WEIGHT, &args))
		return gpu_fail_errno(
			errno == EACCES ?
				"a weight above 100 needs CAP_SYS_NICE" :
				"cannot set the weight");
	return 0;
}

int gpu_scheduling_open(struct gpu_device *device)
{
	struct gpu_chrt *chrt = &device->chrt;
	int found[] = {
		read_variable(GPU_CHRT_PRIORITY, chrt->priority, 2,
			      DRM_TYCHO_MAX_LEVEL),
		read_variable(GPU_CHRT_DEADLINE, &chrt->deadline_ns, 1,
			      DRM_TYCHO_MAX_DEADLINE_NS),
		read_variable(GPU_CHRT_BUDGET, chrt->budget_ns, 2,
			      DRM_TYCHO_MAX_PERIOD_NS),
		read_variable(GPU_CHRT_SMS, chrt->sms, MASK_WORDS, UINT32_MAX),
		read_variable(GPU_CHRT_WEIGHT, &chrt->weight, 1,
			      DRM_TYCHO_MAX_WEIGHT),
		read_method(&chrt->method),
	};

	for (size_t i = 0; i < sizeof(found) / sizeof(*found); i++)
		if (found[i] < 0)
			return found[i];
	chrt->has_priority = found[0];
	chrt->has_params = found[0] || found[1] || found[2];
	chrt->has_sms = found[3];
	chrt->has_method = found[5];
	return chrt->weight ? gpu_device_set_weight(device, chrt->weight) : 0;
}

/* The program's more urgent queues stay so among its own. */
static void impose_params(const struct gpu_chrt *chrt,
			  struct drm_tycho_queue_set_params *params)
{
	if (chrt->has_priority) {
		uint32_t above = params->priority > DRM_TYCHO_PRIORITY_NORMAL ?
					 1 + params->level :
					 0;

		params->priority = chrt->priority[0];
		params->level =
			MIN(chrt->priority[1] + above, DRM_TYCHO_MAX_LEVEL);
	}
	params->deadline_ns = chrt->deadline_ns ?: params->deadline_ns;
	if (chrt->budget_ns[1]) {
		params->flags = DRM_TYCHO_PARAMS_SHARED_BUDGET;
		params->budget_ns = chrt->budget_ns[0];
		params->period_ns = chrt->budget_ns[1];
	}
}

/* invalid says what EINVAL means. */
static int set_params(struct gpu_queue *queue,
		      const struct drm_tycho_queue_set_params *params,
		      const char *invalid)
{
	struct drm_tycho_queue_set_params args = *params;

	args.queue_id = queue->id;
	impose_params(&queue->device->chrt, &args);
	if (!drmIoctl(queue->device->fd, DRM_IOCTL_TYCHO_QUEUE_SET_PARAMS,
		      &args)) {
		queue->params = *params;
		return 0;
	}
	if (errno == EINVAL)
		return gpu_fail(-EINVAL, "%s", invalid);
	if (errno == ECANCELED)
		return gpu_queue_explain_failure(queue);
	return gpu_fail_errno(
		errno == EACCES ?
			"a priority above normal, a period or a deadline below 100 ms needs CAP_SYS_NICE" :
			"cannot set the queue's parameters");
}

int gpu_queue_set_priority(struct gpu_queue *queue, int32_t priority,
			   uint32_t level)
{
	struct drm_tycho_queue_set_params params = queue->params;

	params.priority = (uint32_t)priority - GPU_PRIORITY_LOW;
	params.level = level;
	return set_params(queue, &params,
			  "an unknown priority, or a level above 99");
}

int gpu_queue_set_deadline(struct gpu_queue *queue, uint64_t deadline_ns)
{
	struct drm_tycho_queue_set_params params = queue->params;

	params.deadline_ns = deadline_ns;
	return set_params(queue, &params, "a deadline can be up to 10 s");
}

int gpu_queue_set_budget(struct gpu_queue *queue, uint64_t budget_ns,
			 uint64_t period_ns)
{
	struct drm_tycho_queue_set_params params = queue->params;

	params.budget_ns = budget_ns;
	params.period_ns = period_ns;
	return set_params(
		queue, &params,
		"a period can be up to 1 s, and a budget from 50 us to the period");
}

void gpu_device_sms(const struct gpu_device *device, struct tycho_sm_mask *sms)
{
	const struct gpu_chrt *chrt = &device->chrt;

	*sms = (struct tycho_sm_mask){ 0 };
	for (uint32_t sm = 0; sm < device->limits.sms; sm++)
		if (!chrt->has_sms || chrt->sms[sm / 32] >> sm % 32 & 1)
			sms->words[sm / 32] |= 1U << sm % 32;
}

uint32_t gpu_device_sm_count(const struct gpu_device *device)
{
	struct tycho_sm_mask sms;
	uint32_t count = 0;

	gpu_device_sms(device, &sms);
	for (int i = 0; i < MASK_WORDS; i++)
		count += __builtin_popcount(sms.words[i]);
	return count;
}

int gpu_queue_set_sms(struct gpu_queue *queue, const struct tycho_sm_mask *sms)
{
	struct drm_tycho_queue_set_sms args = { queue->id, .sms = *sms };
	const struct gpu_chrt *chrt = &queue->device->chrt;

	for (int i = 0; chrt->has_sms && i < MASK_WORDS; i++)
		args.sms.words[i] &= chrt->sms[i];
	if (!drmIoctl(queue->device->fd, DRM_IOCTL_TYCHO_QUEUE_SET_SMS, &args))
		return 0;
	if (errno == EINVAL)
		return gpu_fail(
			-EINVAL,
			"a queue needs at least one SM%s, and none past %u",
			chrt->has_sms ? " of those from 'tycho chrt'" : "",
			queue->device->limits.sms - 1);
	return errno == ECANCELED ?
		       gpu_queue_explain_failure(queue) :
		       gpu_fail_errno("cannot set the queue's SMs");
}

void gpu_scheduling_set_method(struct gpu_queue *queue, uint32_t flags)
{
	const struct gpu_chrt *chrt = &queue->device->chrt;

	queue->preempt_flags &= TYCHO_PREEMPT_SAVE_ALL;
	queue->preempt_flags |= chrt->has_method ? chrt->method : flags;
}

int gpu_scheduling_start(struct gpu_queue *queue)
{
	const struct gpu_chrt *chrt = &queue->device->chrt;
	int err = 0;

	if (chrt->has_params)
		err = set_params(queue, &queue->params,
				 "the settings of 'tycho chrt' are damaged");
	if (err || !chrt->has_sms)
		return err;
	return gpu_queue_set_sms(
		queue, &(struct tycho_sm_mask){ { UINT32_MAX, UINT32_MAX,
						  UINT32_MAX, UINT32_MAX } });
}
