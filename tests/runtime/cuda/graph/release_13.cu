// SPDX-License-Identifier: MIT
/* For NVIDIA's nvcc 13, in whose headers some calls take other arguments. */
#include "../cases.h"

static __global__ void push_digit(int *number, int digit)
{
	*number = *number * 10 + digit;
}

static cudaGraph_t capture(cudaStream_t stream, int *result, int digit)
{
	cudaStreamCaptureStatus status;
	const cudaGraphNode_t *last;
	cudaGraph_t graph;
	size_t count;
	int *number;

	CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
	CHECK(cudaMallocAsync(&number, 4, stream));
	CHECK(cudaMemsetAsync(number, 0, 4, stream));
	push_digit<<<1, 1, 0, stream>>>(number, digit);
	CHECK(cudaStreamGetCaptureInfo(stream, &status, NULL, NULL, &last, NULL, &count));
	REQUIRE(status == cudaStreamCaptureStatusActive && count == 1);
	CHECK(cudaStreamUpdateCaptureDependencies(stream, (cudaGraphNode_t *)last, NULL, 1,
						  cudaStreamSetCaptureDependencies));
	push_digit<<<1, 1, 0, stream>>>(number, 2);
	CHECK(cudaMemcpyAsync(result, number, 4, cudaMemcpyDefault, stream));
	CHECK(cudaFreeAsync(number, stream));
	CHECK(cudaStreamEndCapture(stream, &graph));
	return graph;
}

static void graphs_have_their_later_forms()
{
	cudaGraphNode_t from[5], to[5];
	cudaGraphExecUpdateResultInfo info;
	cudaGraphEdgeData data[5];
	cudaKernelNodeParams kernel;
	cudaStream_t stream;
	cudaGraphExec_t exec;
	cudaDeviceProp chip;
	size_t count = 5;
	int result;

	CHECK(cudaGetDeviceProperties(&chip, 0));
	REQUIRE(chip.memoryPoolsSupported == 1 && chip.memoryPoolSupportedHandleTypes == 1);
	CHECK(cudaStreamCreate(&stream));
	cudaGraph_t graph = capture(stream, &result, 1);

	CHECK(cudaGraphInstantiate(&exec, graph, 0));
	CHECK(cudaGraphLaunch(exec, stream));
	CHECK(cudaStreamSynchronize(stream));
	REQUIRE(result == 12);
	CHECK(cudaGraphExecUpdate(exec, capture(stream, &result, 3), &info));
	CHECK(cudaGraphLaunch(exec, stream));
	CHECK(cudaStreamSynchronize(stream));
	REQUIRE(result == 32);

	CHECK(cudaGraphGetEdges(graph, from, to, data, &count));
	CHECK(cudaGraphKernelNodeGetParams(to[1], &kernel));
	REQUIRE(count == 5 && !data[4].type && kernel.func == (void *)push_digit);
	CHECK(cudaGraphAddDependencies(graph, &from[0], &to[4], NULL, 1));
	CHECK(cudaGraphNodeGetDependencies(to[4], NULL, NULL, &count));
	REQUIRE(count == 2);
	FAILS(cudaErrorGraphExecUpdateFailure, cudaGraphExecUpdate(exec, graph, &info));
	REQUIRE(info.result == cudaGraphExecUpdateErrorTopologyChanged && info.errorNode == to[4]);
}

int main(int argc, char **argv)
{
	const Case cases[] = { CASE(graphs_have_their_later_forms) };

	return run_cases(cases, argc, argv);
}
