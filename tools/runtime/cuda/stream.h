/* SPDX-License-Identifier: MIT */
/* Streams: the order of commands. */
#ifndef STREAM_H
#define STREAM_H

#include "runtime/cuda/context.h"

/* How many of a graph's nodes may run at once. */
#define MAX_BRANCHES 16

struct CUstream_st {
	LIST_ENTRY(CUstream_st) link;
	/* Never 0, and unlike its address never used again. */
	uint64_t id;
	CUcontext context;
	/* For a thread's default stream, the address of its thread_mark. */
	const void *thread;
	unsigned int flags;
	int priority;
	struct queue *queue;
	struct command *last;
	struct command_list held;
	bool has_thread;
	/* It is freed once its commands have ended. */
	bool is_destroyed;
	/* While its work goes into a graph. */
	struct capturing_stream *capturing;
	/* Hidden streams for the graphs that are launched in it; the first is NULL. */
	cudaStream_t branches[MAX_BRANCHES];
};

/* The call comes from a file in which stream 0 is cudaStreamPerThread. */
extern __thread bool default_is_per_thread;

/* Checks a handle, and replaces that of a default stream by the stream. */
cudaError_t stream_find(cudaStream_t *handle);
/*
 * Likewise, and has the call work in the stream's context. It fails if the stream is
 * capturing, so a call that can be captured asks is_capturing() first.
 */
cudaError_t stream_enter(cudaStream_t *handle);
/* Branch 0 is the stream itself. The others are made when they are first needed. */
cudaError_t stream_branch(cudaStream_t stream, unsigned int number,
			  cudaStream_t *branch);

/* These take over the caller's reference, also on failure. */
cudaError_t stream_add(cudaStream_t stream, struct command *command);
cudaError_t stream_add_copy(cudaStream_t stream, struct command *command,
			    unsigned int engine);
/* Adds a command that only waits: for these, and for what any other would. */
cudaError_t stream_follow(cudaStream_t stream, struct command *const *earlier,
			  size_t count);
cudaError_t stream_call(cudaStream_t stream, cudaHostFn_t function, void *data);

/* These two are about all that the stream's next command would wait for. */
cudaError_t stream_wait(cudaStream_t stream);
bool stream_is_busy(cudaStream_t stream);
/* For those of the current context. */
cudaError_t streams_wait_all(void);
bool streams_are_idle(void);
/* Waits for one command, and prints what kernels have. */
cudaError_t stream_wait_for(struct command *command);
void streams_clear(void);

#endif
