// SPDX-License-Identifier: MIT
#include "emulator/core/pace.h"

#include <errno.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/param.h>
#include <time.h>

#include "emulator/core/monitor.h"
#include "lib/clock.h"

#define NS_PER_S 1000000000
/* Light quanta take less host time than the system call that looks. */
#define LOOK_INTERVAL_NS 10000

static int wait_for(struct pollfd fds[3], uint64_t ns)
{
	struct timespec timeout = { (time_t)(ns / NS_PER_S),
				    (long)(ns % NS_PER_S) };

	fds[0].revents = 0;
	fds[1].revents = 0;
	fds[2].revents = 0;
	if (ppoll(fds, 3, ns == EMULATOR_FOREVER ? NULL : &timeout, NULL) < 0 &&
	    errno != EINTR)
		return -errno;
	return 0;
}

/* Works until it is time to look at the doorbell; returns the lead to wait off. */
static uint64_t work(struct emulator *emulator, uint64_t epoch_ns)
{
	uint64_t now = monotonic_ns(), look = now + LOOK_INTERVAL_NS;

	while (now < look && !emulator_idle_ns(emulator)) {
		uint64_t after = epoch_ns + emulator_time_ns(emulator) +
				 EMULATOR_QUANTUM_NS;

		if (after > look)
			return after - now;
		if (after <= now)
			emulator_step(emulator, EMULATOR_QUANTUM_NS);
		now = monotonic_ns();
	}
	return 0;
}

int pace_emulator(struct emulator *emulator, const struct pace_sources *sources)
{
	struct pollfd fds[3] = { { sources->doorbell_fd, POLLIN },
				 { sources->carrier_fd, POLLIN },
				 { sources->monitor_fd, POLLIN } };
	struct monitor monitor = { .fd = sources->monitor_fd };
	/* The host time up to which device time has been worked or has passed. */
	uint64_t counted_ns = monotonic_ns();
	uint64_t epoch_ns = counted_ns - emulator_time_ns(emulator);

	for (;;) {
		uint64_t wait_ns = emulator_idle_ns(emulator), now_ns;
		eventfd_t rings;
		int err;

		if (!wait_ns) {
			uint64_t lead_ns = work(emulator, epoch_ns);

			wait_ns = emulator_idle_ns(emulator) ?: lead_ns;
			counted_ns = monotonic_ns();
		} else if (wait_ns != EMULATOR_FOREVER) {
			wait_ns -= MIN(wait_ns, monotonic_ns() - counted_ns);
		}
		err = wait_for(fds, wait_ns);
		if (err)
			return err;
		now_ns = monotonic_ns();
		emulator_pass_time(emulator, now_ns - counted_ns);
		counted_ns = now_ns;
		if (fds[0].revents && !eventfd_read(fds[0].fd, &rings))
			emulator_ring_doorbell(emulator);
		if (fds[1].revents)
			err = sources->serve ?
				      sources->serve(sources->carrier) :
				      -EPIPE;
		if (err)
			return err;
		if (fds[2].revents)
			monitor_serve(&monitor, emulator);
		fds[2].fd = monitor.fd;
	}
}
