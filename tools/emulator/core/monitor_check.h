/* SPDX-License-Identifier: MIT */
/* The emulator's end of lib/monitor/check_protocol.h. */
#ifndef MONITOR_CHECK_H
#define MONITOR_CHECK_H

#include "emulator/core/emulator.h"
#include "lib/monitor/check_protocol.h"

struct monitor_check {
	/* Since the last answer, the checker has refused a line. */
	bool has_refused;
	/* The findings that the last answer promised. */
	size_t promised;
	struct check_finding findings[CHECK_FINDINGS_AT_ONCE];
};

/* Returns false if the line is not about checking. */
bool monitor_check_obey(struct monitor_check *check, struct emulator *emulator,
			const char *line, int fd);

#endif
