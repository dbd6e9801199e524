// SPDX-License-Identifier: MIT
#include "runtime/opencl/thread.h"

#include <signal.h>
#include <time.h>

bool thread_start(void *(*function)(void *), void *argument)
{
	sigset_t all, before;
	pthread_t thread;
	int error;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	error = pthread_create(&thread, NULL, function, argument);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	if (!error)
		pthread_detach(thread);
	return !error;
}

bool thread_sleep(pthread_cond_t *condition, uint64_t until_ns)
{
	const struct timespec until = { until_ns / 1000000000,
					until_ns % 1000000000 };

	return !pthread_cond_clockwait(condition, &runtime.lock,
				       CLOCK_MONOTONIC, &until);
}
