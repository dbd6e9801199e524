// SPDX-License-Identifier: MIT
/* The image's header, its entry, and the little of a C library that it needs. */
#include <stddef.h>

#include "copy.h"
#include "hardware.h"
#include "mailbox.h"
#include "schedule.h"
#include "timer.h"

#define VERSION(major, minor, patch) ((major) << 16 | (minor) << 8 | (patch))
#define TEXT(token) #token
#define EXPANDED(macro) TEXT(macro)

/* For the linker script, which in turn defines the three below. */
__asm__(".globl ram_start, ram_end, engine\n"
	".set engine, " EXPANDED(
		TYCHO_ENGINE_BASE) "\n"
				   ".set ram_start, " EXPANDED(
					   TYCHO_FIRMWARE_OFFSET) "\n"
								  ".set ram_end, " EXPANDED(
									  TYCHO_CONTROL_BYTES) "\n");

extern uint32_t bss_start[], bss_end[];
extern const char image_bytes[];

static const struct tycho_firmware_header header
	__attribute__((__section__(".header"), __used__)) = {
		.magic = TYCHO_FIRMWARE_MAGIC,
		.interface_version = TYCHO_INTERFACE_VERSION,
		.firmware_version = VERSION(1, 2, 0),
		.image_bytes = (uintptr_t)image_bytes,
	};

/* The compiler calls these to copy and clear structures. */
void *memcpy(void *to, const void *from, size_t bytes);
void *memset(void *to, int byte, size_t bytes);

void *memcpy(void *to, const void *from, size_t bytes)
{
	size_t done = 0;

	if (!(((uintptr_t)to | (uintptr_t)from) % 4))
		for (; done + 4 <= bytes; done += 4)
			*(uint32_t *)(to + done) =
				*(const uint32_t *)(from + done);
	for (; done < bytes; done++)
		*(char *)(to + done) = *(const char *)(from + done);
	return to;
}

void *memset(void *to, int byte, size_t bytes)
{
	size_t done = 0;

	if (!((uintptr_t)to % 4))
		for (; done + 4 <= bytes; done += 4)
			*(uint32_t *)(to + done) = (uint8_t)byte * 0x01010101U;
	for (; done < bytes; done++)
		*(char *)(to + done) = (char)byte;
	return to;
}

static void __attribute__((__noreturn__, __used__)) serve(void)
{
	memset(bss_start, 0, (uintptr_t)bss_end - (uintptr_t)bss_start);
	hardware_init();
	control.firmware.ready = TYCHO_FIRMWARE_MAGIC;
	request_interrupt();

	for (;;) {
		uint64_t woke_ns = device_time_ns();
		uint32_t events = take_events();
		bool heartbeat = false;

		if (events & TYCHO_EVENT_TIMER && timer_ends_slice())
			schedule_slice_ended();
		if (events & TYCHO_EVENT_DOORBELL)
			heartbeat = mailbox_serve();
		schedule(woke_ns);
		if (events & TYCHO_EVENT_COPIES)
			move_collect();
		if (heartbeat)
			mailbox_run_next();
		deliver_interrupt();
		timer_update();
		if (!pass_requested)
			wait_for_event();
		pass_requested = false;
	}
}

void start(void);

void __attribute__((__naked__, __section__(".text.start"))) start(void)
{
	__asm__("li sp, " EXPANDED(TYCHO_CONTROL_BYTES) "\n"
							"j serve\n");
}
