/* SPDX-License-Identifier: MIT */
/*
 * Included before a lesson, this adds 0.1 ms to every other time that it measures.
 * Linux's tick does so too, but too seldom for a test to rely on.
 */
#ifndef INTERRUPTED_H
#define INTERRUPTED_H

#include <time.h>

static inline int read_interrupted_clock(clockid_t clock, struct timespec *now)
{
	static const struct timespec tick = { 0, 100000 };
	static unsigned int readings;

	/* A time is two readings. */
	if (++readings % 4 == 0)
		nanosleep(&tick, NULL);
	return clock_gettime(clock, now);
}

#define clock_gettime read_interrupted_clock

#endif
