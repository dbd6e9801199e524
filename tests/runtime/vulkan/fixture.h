/* SPDX-License-Identifier: MIT */
/* For each case that tests behaviour: a new device, and small jobs for it. */
#ifndef FIXTURE_H
#define FIXTURE_H

#include "objects.h"

/* CPU time for which something is seen not to happen. */
#define WHILE_NS 20000000

#define TEST(name) \
	cmocka_unit_test_setup_teardown(name, fixture_open, fixture_close)

/* Commands, and the words that they work on. */
struct job {
	VkCommandBuffer commands;
	volatile uint32_t *words;
};

/* A batch for vkQueueSubmit(). Any part may be left out. */
struct batch {
	VkSemaphore wait;
	uint64_t wait_value;
	VkCommandBuffer commands;
	VkSemaphore signal;
	uint64_t signal_value;
};

#define SUBMIT(queue, ...) submit_batch(queue, (struct batch){ __VA_ARGS__ })

/* The context that a case starts with. */
extern struct context *first;

int fixture_open(void **state);
/* It fails if there was any message. */
int fixture_close(void **state);

/* Adds the number of groups to its first word. */
struct job new_counter(uint32_t family, uint32_t groups);
/* Runs until stop_spinner(), or the end of the case. lavapipe cuts loops short. */
struct job new_spinner(uint32_t groups);
void await_start(struct job spinner);
void stop_spinner(struct job spinner);

VkSemaphore new_timeline(uint64_t value, const void *next);
uint64_t timeline_value(VkSemaphore timeline);
void timeline_signal(VkSemaphore timeline, uint64_t value);
VkResult timeline_wait(VkSemaphore timeline, uint64_t value,
		       uint64_t timeout_ns);
/* Returns a fence. */
VkFence submit_batch(VkQueue queue, struct batch batch);

/* A parameter of the kernel's driver, until the end of the case. */
void change_parameter(const char *name, unsigned int value);

#endif
