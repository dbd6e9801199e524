/* SPDX-License-Identifier: MIT */
/*
 * What a profiler is told of nested grids. The host does not know how many there
 * will be, so the manager gives each an entry in a log, with its counters.
 */
#ifndef NESTED_LOG_H
#define NESTED_LOG_H

#include "runtime/cuda/device/nest.h"
#include "runtime/cuda/module.h"

struct launch_log;

/* Without a profiler the log is NULL, which the other functions take too. */
cudaError_t launch_log_create(CUmodule module, struct nest_settings *settings,
			      struct launch_log **result);
/* Says which launch from the host is the latest. It reports those before, if done. */
void launch_log_follow(struct launch_log *log, struct command *root);
void launch_log_destroy(struct launch_log *log);

#endif
