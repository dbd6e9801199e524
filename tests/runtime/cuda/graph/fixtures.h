/* SPDX-License-Identifier: MIT */
/* What the programs of this folder share. */
#ifndef FIXTURES_H
#define FIXTURES_H

#include <unistd.h>

#include "../cases.h"

/* These do not commute, so a result shows the order in which they ran. */
static __global__ void push_digit(int *number, int digit)
{
	*number = *number * 10 + digit;
}

static __global__ void fill_with(int *to, int value)
{
	to[blockIdx.x * blockDim.x + threadIdx.x] = value;
}

static inline cudaStream_t new_stream(unsigned int flags = 0)
{
	cudaStream_t stream;

	CHECK(cudaStreamCreateWithFlags(&stream, flags));
	return stream;
}

static inline cudaEvent_t new_event(unsigned int flags = 0)
{
	cudaEvent_t event;

	CHECK(cudaEventCreateWithFlags(&event, flags));
	return event;
}

static inline cudaGraph_t new_graph()
{
	cudaGraph_t graph;

	CHECK(cudaGraphCreate(&graph, 0));
	return graph;
}

static inline cudaGraphExec_t instantiate(cudaGraph_t graph)
{
	cudaGraphExec_t exec;

	CHECK(cudaGraphInstantiate(&exec, graph, NULL, NULL, 0));
	return exec;
}

static inline void run(cudaGraphExec_t exec, cudaStream_t stream = 0)
{
	CHECK(cudaGraphLaunch(exec, stream));
	CHECK(cudaStreamSynchronize(stream));
}

static inline int read_int(const int *device)
{
	int value;

	CHECK(cudaMemcpy(&value, device, sizeof(value), cudaMemcpyDefault));
	return value;
}

/* Holds a stream back, from its making until it is opened. */
struct Gate {
	volatile bool is_open = false;
	cudaStream_t stream;

	explicit Gate(cudaStream_t s) : stream(s)
	{
		CHECK(cudaLaunchHostFunc(stream, wait, this));
	}
	static void wait(void *gate)
	{
		while (!((Gate *)gate)->is_open)
			usleep(200);
	}
	void open()
	{
		is_open = true;
		CHECK(cudaStreamSynchronize(stream));
	}
};

#endif
