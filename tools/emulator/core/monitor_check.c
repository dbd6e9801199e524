// SPDX-License-Identifier: MIT
#include "emulator/core/monitor_check.h"

#include "emulator/core/device.h"
#include "emulator/core/monitor.h"

#define MESSAGE "check "
#define FINDINGS "check-findings "

static bool hear(struct checker *checker, const char *text)
{
	struct check_message message;
	uint64_t *const fields[] = { &message.event,   &message.process,
				     &message.id,      &message.flags,
				     &message.address, &message.bytes };

	for (size_t i = 0; i < sizeof(fields) / sizeof(*fields); i++) {
		char *end;

		*fields[i] = strtoull(text, &end, 16);
		if (end == text)
			return false;
		text = end;
	}
	return !*text && checker_hear(checker, &message);
}

bool monitor_check_obey(struct monitor_check *check, struct emulator *emulator,
			const char *line, int fd)
{
	struct checker *checker = &emulator->engine.checker;
	char answer[MONITOR_LINE_BYTES];

	if (!strncmp(line, MESSAGE, strlen(MESSAGE))) {
		check->has_refused |= !hear(checker, line + strlen(MESSAGE));
	} else if (!strncmp(line, FINDINGS, strlen(FINDINGS))) {
		check->promised = checker_take_findings(
			checker, strtoull(line + strlen(FINDINGS), NULL, 16),
			check->findings);
		if (check->has_refused)
			strcpy(answer,
			       "error: the emulator cannot follow the program\n");
		else
			snprintf(answer, sizeof(answer), "ok %zu\n",
				 check->promised);
		check->has_refused = false;
		monitor_reply(fd, answer, strlen(answer));
	} else if (!strcmp(line, "check-read")) {
		monitor_reply(fd, check->findings,
			      check->promised * sizeof(*check->findings));
		check->promised = 0;
	} else {
		return false;
	}
	return true;
}
