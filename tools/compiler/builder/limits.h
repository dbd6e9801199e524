/* SPDX-License-Identifier: MIT */
/* What one request may take of the host. */
#ifndef BUILDER_LIMITS_H
#define BUILDER_LIMITS_H

/* For this process and its children. When the time is up, it says so and ends them all. */
void set_limits(void);

#endif
