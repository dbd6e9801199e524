/* SPDX-License-Identifier: MIT */
/*
 * The program's functions. They may call the API, so one whose time has come is only
 * posted, and runs when the call that caused it gives up the lock.
 *
 * Any call may find that a command has ended, though, while the program holds a mutex
 * that the command's callback needs. Such callbacks are handed to a thread of their own.
 */
#ifndef CALLBACK_H
#define CALLBACK_H

#include <CL/cl.h>
#include <stdbool.h>
#include <sys/queue.h>

struct callback {
	/* It has one of these. */
	void (*on_event)(cl_event event, cl_int status, void *data);
	void (*on_memory)(cl_mem memory, void *data);
	void (*on_context)(cl_context context, void *data);
	void (*on_error)(const char *text, const void *binary, size_t bytes,
			 void *data);
	void *data;
	/* The event, which is held while this is posted; the object; or the text, which it frees. */
	void *subject;
	cl_int status;
	STAILQ_ENTRY(callback) link;
};

/* Newest first. Zeros are an empty list. */
struct callback_list {
	struct callback *first;
};

cl_int callback_add(struct callback_list *list, const struct callback *model);
/* Takes the first off a list, or returns NULL. */
struct callback *callback_take(struct callback_list *list);
void callback_post(struct callback *callback);
void callbacks_post_all(struct callback_list *list);
/* Runs the posted ones without the lock. */
void callbacks_run(void);
void callbacks_hand_over(void);
/* A callback that waits lets the next ones run. Returns whether any did. */
bool callbacks_yield(void);
/* Gives those that were handed over a moment to run. Many programs expect that of a wait. */
void callbacks_await(void);

#endif
