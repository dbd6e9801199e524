// SPDX-License-Identifier: MIT
#include "emulator/core/monitor.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

#include "emulator/base/bits.h"
#include "emulator/core/inject.h"
#include "tycho_hw_control.h"
#include "tycho_hw_mmu.h"

#define BLANKS " \t\r"

static const struct {
	const char *name;
	const char *(*inject)(struct emulator *emulator);
} faults[] = {
	{ "hang", inject_hang },
	{ "crash", inject_crash },
	{ "lost-interrupt", inject_lost_interrupt },
	{ "unplug", inject_unplug },
};

static bool read_number(const char *word, uint64_t most, uint64_t *number)
{
	char *end;

	*number = strtoull(word, &end, 0);
	return isdigit((unsigned char)*word) && !*end && *number <= most;
}

/* The rest of the line is "", "SLOT" or "SLOT ADDRESS". */
static const char *strike(struct emulator *emulator, unsigned int bits,
			  const char *slot_word, char *rest)
{
	const char *address_word = strtok_r(NULL, BLANKS, &rest);
	uint64_t slot, address;

	if (strtok_r(NULL, BLANKS, &rest))
		return "too many arguments";
	if (!slot_word)
		return bits == 1 ? inject_correctable_error(emulator) :
				   inject_uncorrectable_error(emulator,
							      INJECT_ANY_SLOT);
	if (!read_number(slot_word, TYCHO_SLOTS - 1, &slot))
		return "a slot is a number from 0 to 31";
	if (!address_word)
		return bits == 1 ?
			       "an address must follow the slot" :
			       inject_uncorrectable_error(emulator, (int)slot);
	if (!read_number(address_word, BIT64(TYCHO_VA_BITS) - 1, &address))
		return "an address is a number below 2^40";
	return inject_bit_flips(emulator, (int)slot, address, bits);
}

static const char *obey(struct emulator *emulator, char *line)
{
	const char *name = strtok_r(line, BLANKS, &line);
	const char *argument = strtok_r(NULL, BLANKS, &line);

	if (name && !strcmp(name, "ecc-1"))
		return strike(emulator, 1, argument, line);
	if (name && !strcmp(name, "ecc-2"))
		return strike(emulator, 2, argument, line);
	for (size_t i = 0; name && i < sizeof(faults) / sizeof(*faults); i++) {
		if (!strcmp(name, faults[i].name))
			return argument ? "too many arguments" :
					  faults[i].inject(emulator);
	}
	return "no such fault";
}

static void answer_line(struct monitor *monitor, struct emulator *emulator)
{
	const char *refusal = "the line is too long";
	char answer[MONITOR_LINE_BYTES];

	if (monitor->length < sizeof(monitor->line)) {
		monitor->line[monitor->length] = '\0';
		monitor->length = 0;
		if (monitor_trace_obey(&monitor->trace, emulator, monitor->line,
				       monitor->fd) ||
		    monitor_check_obey(&monitor->check, emulator, monitor->line,
				       monitor->fd))
			return;
		refusal = obey(emulator, monitor->line);
	}
	monitor->length = 0;

	snprintf(answer, sizeof(answer), "%s%s\n", refusal ? "error: " : "ok",
		 refusal ? refusal : "");
	monitor_reply(monitor->fd, answer, strlen(answer));
}

void monitor_serve(struct monitor *monitor, struct emulator *emulator)
{
	char bytes[4096];
	ssize_t count = recv(monitor->fd, bytes, sizeof(bytes), MSG_DONTWAIT);

	if (!count || (count < 0 && errno != EAGAIN && errno != EINTR))
		monitor->fd = -1;
	for (ssize_t i = 0; i < count; i++) {
		if (bytes[i] == MONITOR_RESTART) {
			monitor->trace.log_awaited = 0;
			monitor->length = 0;
		} else if (monitor->trace.log_awaited) {
			monitor_trace_add_to_log(&monitor->trace, bytes[i],
						 monitor->fd);
		} else if (bytes[i] == '\n') {
			answer_line(monitor, emulator);
		} else if (monitor->length < sizeof(monitor->line)) {
			monitor->line[monitor->length++] = bytes[i];
		}
	}
}
