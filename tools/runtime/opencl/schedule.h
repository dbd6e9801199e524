/* SPDX-License-Identifier: MIT */
/*
 * Moving commands from held, to submitted, to finished.
 *
 * A command is submitted as soon as all that it needs is, since the device keeps
 * jobs in order, across queues too. It is held only for a user event, for the CPU or
 * for a print buffer.
 *
 * There is no thread for all this: whichever enqueues, waits or asks does what has
 * become possible, which saves a wait the switch between two threads. Only while a
 * context has a held command, or once it has had a callback, does each busy queue get
 * a thread that waits for its commands.
 */
#ifndef SCHEDULE_H
#define SCHEDULE_H

#include "runtime/opencl/work.h"

/* The event has its work and needs. */
void schedule_add(cl_event event);
/* Does all that needs no waiting. */
void schedule_advance(cl_context context);
void schedule_watch(cl_context context);
/* These two return the event's status. The first drops the lock until it is finished. */
cl_int schedule_wait(cl_event event);
cl_int schedule_poll(cl_event event);
/* Waits for a command, of any context, that keeps a released object. False if none does. */
bool schedule_wait_for_released(const struct object_type *type);
/* After a user event has been set. */
void schedule_wake(void);

#endif
