// SPDX-License-Identifier: MIT
/* Graphs that are built node by node, and by capture. */
#include <malloc.h>

#include <thread>

#include "fixtures.h"

typedef std::vector<cudaGraphNode_t> Nodes;

__constant__ int table[4];

static cudaKernelNodeParams call(const void *kernel, void **arguments)
{
	return { (void *)kernel, 1, 1, 0, arguments };
}

static cudaGraphNode_t add_kernel(cudaGraph_t graph, Nodes after,
				  const void *kernel,
				  std::vector<void *> arguments)
{
	cudaKernelNodeParams p = call(kernel, arguments.data());
	cudaGraphNode_t node;

	CHECK(cudaGraphAddKernelNode(&node, graph, after.data(), after.size(),
				     &p));
	return node;
}

static cudaGraphNode_t add_digit(cudaGraph_t graph, Nodes after, int *number,
				 int digit)
{
	return add_kernel(graph, after, (void *)push_digit,
			  { &number, &digit });
}

static cudaGraphNode_t add_empty(cudaGraph_t graph, Nodes after = {})
{
	cudaGraphNode_t node;

	CHECK(cudaGraphAddEmptyNode(&node, graph, after.data(), after.size()));
	return node;
}

/* Of digits, in a chain. */
static cudaGraph_t chain(int *number, std::vector<int> digits)
{
	cudaGraph_t graph = new_graph();
	Nodes last;

	for (int digit : digits)
		last = { add_digit(graph, last, number, digit) };
	return graph;
}

static Nodes nodes_of(cudaGraph_t graph)
{
	size_t count;

	CHECK(cudaGraphGetNodes(graph, NULL, &count));
	Nodes nodes(count);

	CHECK(cudaGraphGetNodes(graph, nodes.data(), &count));
	return nodes;
}

static size_t edge_count(cudaGraph_t graph)
{
	size_t count;

	CHECK(cudaGraphGetEdges(graph, NULL, NULL, &count));
	return count;
}

static int take(Mirror<int> &number)
{
	int value = number.fetch()[0];

	number.send();
	return value;
}

struct Mix {
	int self, count, from[3];
};

/* The sleep makes a missing dependency show. */
static __host__ __device__ void mix(unsigned int *values, const Mix &m)
{
	unsigned int sum = values[m.self] + m.self;

#ifdef __CUDA_ARCH__
	__nanosleep(m.self * 7919 % 13 * 10000);
#endif
	for (int k = 0; k < m.count; k++)
		sum = sum * 31 + values[m.from[k]];
	values[m.self] = sum;
}

static __global__ void mix_kernel(unsigned int *values, Mix m)
{
	mix(values, m);
}

/* Wider than a launch has streams, with some nodes on the host. */
static void a_random_graph_keeps_its_order()
{
	const int count = 70;
	static unsigned int *values;
	std::vector<unsigned int> wanted(count);
	std::vector<Mix> mixes(count);
	cudaGraph_t graph = new_graph();
	Nodes nodes(count);

	CHECK(cudaMallocHost(&values, count * sizeof(*values)));
	for (int n = 0; n < count; n++) {
		Mix &m = mixes[n];
		cudaHostNodeParams host = {
			[](void *data) { mix(values, *(Mix *)data); }, &m
		};
		Nodes after;

		m.self = n;
		for (int k = 0; n > 20 && k < 3; k++) {
			int from = rand() % n;

			if (std::count(m.from, m.from + m.count, from))
				continue;
			m.from[m.count++] = from;
			after.push_back(nodes[from]);
		}
		if (n % 9 == 4)
			CHECK(cudaGraphAddHostNode(&nodes[n], graph, after.data(),
						   after.size(), &host));
		else
			nodes[n] = add_kernel(graph, after, (void *)mix_kernel,
					      { &values, &m });
	}
	cudaGraphExec_t exec = instantiate(graph);

	/* Launches of one graph follow each other, even in different streams. */
	for (int launch = 0; launch < 2; launch++) {
		CHECK(cudaGraphLaunch(exec, new_stream(cudaStreamNonBlocking)));
		for (Mix &m : mixes)
			mix(wanted.data(), m);
	}
	CHECK(cudaGraphExecDestroy(exec));
	CHECK(cudaGraphDestroy(graph));
	CHECK(cudaDeviceSynchronize());
	REQUIRE(std::equal(wanted.begin(), wanted.end(), values));
}

/* Counts those that have seen all the others running. */
static __global__ void meet(int *counts, int all)
{
	atomicAdd(&counts[0], 1);
	for (int n = 0; n < 2000 && *(volatile int *)counts < all; n++)
		__nanosleep(10000);
	atomicAdd(&counts[1], *(volatile int *)counts >= all);
}

static void branches_run_side_by_side()
{
	const int width = 6;
	Mirror<int> counts(2), number(1);
	cudaGraph_t graph = new_graph();
	Nodes last;

	for (int stage = 1; stage <= 4; stage++) {
		cudaGraphNode_t fork = add_digit(graph, last, number.device, stage);
		int all = stage * width;

		last.clear();
		for (int n = 0; n < width; n++)
			last.push_back(add_kernel(graph, { fork }, (void *)meet,
						  { &counts.device, &all }));
	}
	run(instantiate(graph));
	REQUIRE(counts.fetch()[1] == 4 * width && take(number) == 1234);
}

static __global__ void add_table(int *data)
{
	data[threadIdx.x] += table[threadIdx.x];
}

/* Several staging buffers long. Host nodes write the source, and read the result. */
static void copies_of_pageable_memory_happen_in_order()
{
	const size_t count = 600000, bytes = count * sizeof(int);
	static std::vector<int> in(count), between(count), out(count);
	static int round, right;
	Mirror<int> device(count);
	cudaGraph_t graph = new_graph();
	cudaStream_t stream = new_stream();
	cudaGraphNode_t n[5];
	cudaHostNodeParams produce = { [](void *) {
		round++;
		for (size_t k = 0; k < count; k += 997)
			in[k] = k + round;
	} };
	cudaHostNodeParams consume = { [](void *) { right += in == out; } };

	CHECK(cudaGraphAddHostNode(&n[0], graph, NULL, 0, &produce));
	CHECK(cudaGraphAddMemcpyNode1D(&n[1], graph, &n[0], 1, device.device,
				       in.data(), bytes, cudaMemcpyHostToDevice));
	CHECK(cudaGraphAddMemcpyNode1D(&n[2], graph, &n[1], 1, between.data(),
				       device.device, bytes, cudaMemcpyDefault));
	CHECK(cudaGraphAddMemcpyNode1D(&n[3], graph, &n[2], 1, out.data(),
				       between.data(), bytes, cudaMemcpyHostToHost));
	CHECK(cudaGraphAddHostNode(&n[4], graph, &n[3], 1, &consume));
	cudaGraphExec_t exec = instantiate(graph);
	Gate gate(stream);

	CHECK(cudaGraphLaunch(exec, stream));
	CHECK(cudaGraphLaunch(exec, stream));
	REQUIRE(!round);
	gate.open();
	REQUIRE(right == 2 && out[997] == 999);
}

static void fills_boxes_and_symbols_are_nodes()
{
	int numbers[4] = { 1, 2, 3, 4 }, back[2], box[2][2][2];
	Mirror<int> data(4 * 4 * 2);
	cudaGraph_t graph = new_graph();
	cudaMemsetParams fill = { data.device, 16, 0x70005, 2, 6, 7 }, got;
	cudaMemcpy3DParms copy = {}, got_copy;
	cudaGraphNode_t n[5];

	copy.srcPtr = make_cudaPitchedPtr(data.device, 16, 16, 4);
	copy.srcPos = make_cudaPos(8, 2, 0);
	copy.dstPtr = make_cudaPitchedPtr(box, 8, 8, 2);
	copy.extent = make_cudaExtent(8, 2, 2);
	copy.kind = cudaMemcpyDeviceToHost;
	CHECK(cudaGraphAddMemsetNode(&n[0], graph, NULL, 0, &fill));
	CHECK(cudaGraphAddMemcpyNodeToSymbol(&n[1], graph, NULL, 0, table, numbers,
					     16, 0, cudaMemcpyHostToDevice));
	void *arguments[] = { &data.device };
	cudaKernelNodeParams add = { (void *)add_table, 1, 4, 0, arguments };

	CHECK(cudaGraphAddKernelNode(&n[2], graph, n, 2, &add));
	CHECK(cudaGraphAddMemcpyNode(&n[3], graph, &n[2], 1, &copy));
	CHECK(cudaGraphAddMemcpyNodeFromSymbol(&n[4], graph, &n[1], 1, back, table,
					       8, 8, cudaMemcpyDeviceToHost));
	cudaGraphExec_t exec = instantiate(graph);

	run(exec);
	std::vector<int> result = data.fetch();

	for (int k = 0; k < 32; k++)
		REQUIRE(result[k] == (k % 4 < 3 && k < 28 ? 0x50005 : 0) +
					     (k < 4 ? k + 1 : 0));
	for (int k = 0; k < 8; k++)
		REQUIRE(box[k / 4][k / 2 % 2][k % 2] ==
			result[k / 4 * 16 + (2 + k / 2 % 2) * 4 + 2 + k % 2]);
	REQUIRE(back[0] == 3 && back[1] == 4);
	CHECK(cudaGraphMemsetNodeGetParams(n[0], &got));
	CHECK(cudaGraphMemcpyNodeGetParams(n[3], &got_copy));
	REQUIRE(got.height == 7 && got_copy.srcPos.y == 2);

	fill = { data.device, 0, 77, 4, 1, 1 };
	CHECK(cudaGraphExecMemsetNodeSetParams(exec, n[0], &fill));
	CHECK(cudaGraphExecMemcpyNodeSetParams1D(exec, n[3], box, data.device, 4,
						 cudaMemcpyDefault));
	CHECK(cudaGraphExecMemcpyNodeSetParamsFromSymbol(exec, n[4], back, table, 8,
							 0, cudaMemcpyDefault));
	run(exec);
	REQUIRE(box[0][0][0] == 78 && back[1] == 2);

	fill.elementSize = 3;
	FAILS(cudaErrorInvalidValue, cudaGraphMemsetNodeSetParams(n[0], &fill));
	FAILS(cudaErrorInvalidValue,
	      cudaGraphMemcpyNodeSetParams1D(n[3], box, data.device, 129,
					     cudaMemcpyDefault));
	FAILS(cudaErrorInvalidValue,
	      cudaGraphMemcpyNodeSetParamsToSymbol(n[1], table, numbers, 16, 4,
						   cudaMemcpyDefault));
	FAILS(cudaErrorInvalidValue, cudaGraphMemcpyNodeSetParams(n[0], &copy));
}

static void children_and_clones_are_copies()
{
	Mirror<int> number(1);
	cudaGraph_t inner = chain(number.device, { 2, 3 });
	cudaGraph_t outer = chain(number.device, { 1 }), embedded, clone;
	cudaGraphNode_t first = nodes_of(outer)[0], child, found;
	int digit = 9;
	void *arguments[] = { &number.device, &digit };
	cudaKernelNodeParams nine = call((void *)push_digit, arguments);

	CHECK(cudaGraphAddChildGraphNode(&child, outer, &first, 1, inner));
	CHECK(cudaGraphDestroy(inner));
	add_digit(outer, { add_empty(outer, { child }) }, number.device, 4);
	CHECK(cudaGraphClone(&clone, outer));
	CHECK(cudaGraphNodeFindInClone(&found, first, clone));
	FAILS(cudaErrorInvalidValue, cudaGraphNodeFindInClone(&found, first, outer));
	CHECK(cudaGraphKernelNodeSetParams(found, &nine));
	run(instantiate(clone));
	REQUIRE(take(number) == 9234);

	cudaGraphExec_t exec = instantiate(outer);

	CHECK(cudaGraphChildGraphNodeGetGraph(child, &embedded));
	FAILS(cudaErrorInvalidValue, cudaGraphDestroy(embedded));
	CHECK(cudaGraphExecKernelNodeSetParams(exec, nodes_of(embedded)[1], &nine));
	run(exec);
	REQUIRE(take(number) == 1294);
	CHECK(cudaGraphExecChildGraphNodeSetParams(exec, child, chain(number.device, { 7, 8 })));
	FAILS(cudaErrorInvalidValue,
	      cudaGraphExecChildGraphNodeSetParams(exec, child, chain(number.device, { 7 })));
	run(exec);
	REQUIRE(take(number) == 1784);
}

static void edges_can_be_listed_and_changed()
{
	Mirror<int> number(1);
	cudaGraph_t graph = new_graph();
	cudaGraphNode_t a = add_digit(graph, {}, number.device, 1);
	cudaGraphNode_t b = add_digit(graph, { a }, number.device, 2);
	cudaGraphNode_t c = add_digit(graph, { a, b }, number.device, 3);
	cudaGraphNode_t from[4], to[4], bad;
	cudaGraphNodeType type;
	cudaGraphExec_t exec;
	size_t count = 4;
	char log[16];

	CHECK(cudaGraphGetEdges(graph, from, to, &count));
	REQUIRE(count == 3 && from[2] == b && to[2] == c && !from[3] && !to[3]);
	count = 1;
	CHECK(cudaGraphNodeGetDependentNodes(a, to, &count));
	REQUIRE(count == 1 && to[0] == b);
	CHECK(cudaGraphNodeGetDependencies(c, NULL, &count));
	REQUIRE(count == 2);
	CHECK(cudaGraphGetRootNodes(graph, from, &count));
	REQUIRE(count == 1 && from[0] == a);

	/* The second is there already, so the first is not added. */
	from[0] = c, to[0] = a, from[1] = a, to[1] = b;
	FAILS(cudaErrorInvalidValue, cudaGraphAddDependencies(graph, from, to, 2));
	REQUIRE(edge_count(graph) == 3);
	CHECK(cudaGraphAddDependencies(graph, &c, &b, 1));
	FAILS(cudaErrorInvalidValue,
	      cudaGraphInstantiate(&exec, graph, &bad, log, sizeof(log)));
	REQUIRE(bad == b && strlen(log) == sizeof(log) - 1);
	CHECK(cudaGraphRemoveDependencies(graph, &b, &c, 1));
	FAILS(cudaErrorInvalidValue, cudaGraphRemoveDependencies(graph, &b, &c, 1));
	run(instantiate(graph));
	REQUIRE(take(number) == 132);

	CHECK(cudaGraphDestroyNode(a));
	FAILS(cudaErrorInvalidValue, cudaGraphNodeGetType(a, &type));
	run(instantiate(graph));
	REQUIRE(take(number) == 32);

	char text[512] = "";

	CHECK(cudaGraphDebugDotPrint(graph, "/tmp/graph.dot", cudaGraphDebugDotFlagsVerbose));
	FILE *file = fopen("/tmp/graph.dot", "r");

	REQUIRE(fread(text, 1, sizeof(text) - 1, file) > 0 && !fclose(file));
	REQUIRE(strstr(text, "push_digit") && strstr(text, " -> ") && strstr(text, "<<<"));
}

static void an_update_changes_only_later_launches()
{
	Mirror<int> number(1);
	cudaStream_t stream = new_stream();
	cudaGraph_t graph = chain(number.device, { 1, 2 }), other = new_graph();
	cudaGraphExec_t exec = instantiate(graph);
	cudaGraphExecUpdateResult result;
	cudaGraphNode_t first = nodes_of(graph)[0], bad;
	cudaKernelNodeParams p;
	unsigned int is_enabled;
	Gate gate(stream);

	CHECK(cudaGraphUpload(exec, stream));
	CHECK(cudaGraphLaunch(exec, stream));
	CHECK(cudaGraphExecUpdate(exec, chain(number.device, { 3, 4 }), &bad, &result));
	REQUIRE(result == cudaGraphExecUpdateSuccess && !bad);
	CHECK(cudaGraphLaunch(exec, stream));
	CHECK(cudaGraphKernelNodeGetParams(first, &p));
	REQUIRE(p.func == (void *)push_digit && *(int *)p.kernelParams[1] == 1);
	CHECK(cudaGraphKernelNodeSetParams(first, &p));
	CHECK(cudaGraphKernelNodeGetParams(first, &p));
	CHECK(cudaGraphExecKernelNodeSetParams(exec, first, &p));
	CHECK(cudaGraphLaunch(exec, stream));
	CHECK(cudaGraphNodeSetEnabled(exec, first, 0));
	CHECK(cudaGraphNodeGetEnabled(exec, first, &is_enabled));
	CHECK(cudaGraphLaunch(exec, stream));
	gate.open();
	REQUIRE(take(number) == 1234144 && !is_enabled);

	FAILS(cudaErrorGraphExecUpdateFailure, cudaGraphExecUpdate(exec, other, &bad, &result));
	REQUIRE(result == cudaGraphExecUpdateErrorTopologyChanged && !bad);
	cudaGraphNode_t digit = add_digit(other, {}, number.device, 5);
	cudaGraphNode_t empty = add_empty(other);

	FAILS(cudaErrorGraphExecUpdateFailure, cudaGraphExecUpdate(exec, other, &bad, &result));
	REQUIRE(result == cudaGraphExecUpdateErrorTopologyChanged && bad == empty);
	CHECK(cudaGraphAddDependencies(other, &digit, &empty, 1));
	FAILS(cudaErrorGraphExecUpdateFailure, cudaGraphExecUpdate(exec, other, &bad, &result));
	REQUIRE(result == cudaGraphExecUpdateErrorNodeTypeChanged && bad == empty);
	FAILS(cudaErrorInvalidValue, cudaGraphExecKernelNodeSetParams(exec, digit, &p));
	CHECK(cudaGraphNodeSetEnabled(exec, first, 1));
	run(exec);
	REQUIRE(take(number) == 14);
}

static void event_nodes_order_other_streams()
{
	Mirror<int> number(1);
	cudaStream_t before = new_stream(), own = new_stream(), after = new_stream();
	cudaEvent_t start = new_event(), end = new_event(), got;
	cudaGraph_t graph = new_graph();
	cudaGraphNode_t wait, record;
	float ms;

	CHECK(cudaGraphAddEventWaitNode(&wait, graph, NULL, 0, end));
	CHECK(cudaGraphEventWaitNodeSetEvent(wait, start));
	cudaGraphNode_t digit = add_digit(graph, { wait }, number.device, 2);

	CHECK(cudaGraphAddEventRecordNode(&record, graph, &digit, 1, end));
	CHECK(cudaGraphEventRecordNodeGetEvent(record, &got));
	FAILS(cudaErrorInvalidValue, cudaGraphEventWaitNodeGetEvent(record, &got));
	cudaGraphExec_t exec = instantiate(graph);
	Gate gate(before);

	push_digit<<<1, 1, 0, before>>>(number.device, 1);
	CHECK(cudaEventRecord(start, before));
	CHECK(cudaGraphLaunch(exec, own));
	CHECK(cudaStreamWaitEvent(after, got));
	push_digit<<<1, 1, 0, after>>>(number.device, 3);
	FAILS(cudaErrorNotReady, cudaEventQuery(end));
	gate.open();
	REQUIRE(take(number) == 123);
	CHECK(cudaEventElapsedTime(&ms, start, end));
	REQUIRE(ms > 0);
	CHECK(cudaEventDestroy(end));
	FAILS(cudaErrorInvalidResourceHandle, cudaGraphLaunch(exec, own));
}

static void bad_nodes_and_stale_handles_are_refused()
{
	Mirror<int> number(1);
	cudaGraph_t graph = new_graph(), other = new_graph();
	cudaGraphNode_t own = add_empty(graph), foreign = add_empty(other), node;
	cudaGraphNode_t twice[] = { own, own };
	cudaKernelNodeParams p = call((void *)push_digit, NULL);
	cudaHostNodeParams host = {};
	cudaGraphExec_t exec = instantiate(graph);
	size_t count;

	FAILS(cudaErrorInvalidValue, cudaGraphCreate(&other, 1));
	FAILS(cudaErrorInvalidValue, cudaGraphAddEmptyNode(&node, graph, &foreign, 1));
	FAILS(cudaErrorInvalidValue, cudaGraphAddEmptyNode(&node, graph, twice, 2));
	FAILS(cudaErrorInvalidValue, cudaGraphAddEmptyNode(&node, graph, NULL, 1));
	FAILS(cudaErrorInvalidValue, cudaGraphAddEmptyNode(NULL, graph, NULL, 0));
	FAILS(cudaErrorInvalidValue, cudaGraphAddHostNode(&node, graph, NULL, 0, &host));
	FAILS(cudaErrorInvalidValue, cudaGraphAddEventWaitNode(&node, graph, NULL, 0, NULL));
	FAILS(cudaErrorInvalidValue, cudaGraphAddChildGraphNode(&node, graph, NULL, 0, NULL));
	FAILS(cudaErrorInvalidValue, cudaGraphAddKernelNode(&node, graph, NULL, 0, &p));
	p.blockDim.x = 5000;
	FAILS(cudaErrorInvalidConfiguration, cudaGraphAddKernelNode(&node, graph, NULL, 0, &p));
	p.func = (void *)new_graph;
	FAILS(cudaErrorInvalidDeviceFunction, cudaGraphAddKernelNode(&node, graph, NULL, 0, &p));
	FAILS(cudaErrorInvalidValue, cudaGraphInstantiateWithFlags(&exec, graph, 64));
	REQUIRE(nodes_of(graph).size() == 1 && !edge_count(graph));

	CHECK(cudaGraphDestroy(graph));
	FAILS(cudaErrorInvalidValue, cudaGraphDestroy(graph));
	FAILS(cudaErrorInvalidValue, cudaGraphDestroyNode(own));
	FAILS(cudaErrorInvalidResourceHandle, cudaGraphLaunch(exec, (cudaStream_t)other));
	CHECK(cudaGraphExecDestroy(exec));
	FAILS(cudaErrorInvalidValue, cudaGraphLaunch(exec, 0));
	CHECK(cudaDeviceReset());
	FAILS(cudaErrorInvalidValue, cudaGraphGetNodes(other, NULL, &count));
}

static cudaGraph_t end_capture(cudaStream_t stream)
{
	cudaGraph_t graph;

	CHECK(cudaStreamEndCapture(stream, &graph));
	return graph;
}

static cudaStreamCaptureStatus status_of(cudaStream_t stream)
{
	cudaStreamCaptureStatus status;

	CHECK(cudaStreamIsCapturing(stream, &status));
	return status;
}

static void follow(cudaStream_t stream, cudaStream_t other)
{
	cudaEvent_t event = new_event();

	CHECK(cudaEventRecord(event, other));
	CHECK(cudaStreamWaitEvent(stream, event));
	CHECK(cudaEventDestroy(event));
}

static void a_capture_forks_and_joins()
{
	Mirror<int> numbers(2), box(8);
	cudaStream_t one = new_stream(), two = new_stream();
	cudaGraphExec_t inner = instantiate(chain(numbers.device, { 5, 6 }));
	cudaPitchedPtr slices = make_cudaPitchedPtr(box.device, 8, 8, 2);
	cudaEvent_t external = new_event();
	static int back[2], sum;

	CHECK(cudaStreamBeginCapture(one, cudaStreamCaptureModeGlobal));
	CHECK(cudaMemsetAsync(numbers.device, 0, sizeof(back), one));
	follow(two, one);
	REQUIRE(status_of(two) == cudaStreamCaptureStatusActive);
	push_digit<<<1, 1, 0, one>>>(numbers.device, 1);
	CHECK(cudaGraphLaunch(inner, one));
	push_digit<<<1, 1, 0, two>>>(numbers.device + 1, 2);
	CHECK(cudaMemset3DAsync(slices, 1, make_cudaExtent(4, 2, 2), two));
	follow(one, two);
	CHECK(cudaMemcpyAsync(back, numbers.device, sizeof(back), cudaMemcpyDefault, one));
	CHECK(cudaLaunchHostFunc(one, [](void *) { sum += back[0] + back[1]; }, NULL));
	CHECK(cudaEventRecordWithFlags(external, one, cudaEventRecordExternal));
	cudaGraph_t graph = end_capture(one);

	REQUIRE(status_of(two) == cudaStreamCaptureStatusNone);
	REQUIRE(nodes_of(graph).size() == 9 && edge_count(graph) == 9);
	REQUIRE(!numbers.fetch()[0] && !sum);
	cudaGraphExec_t exec = instantiate(graph);

	CHECK(cudaGraphLaunch(exec, two));
	CHECK(cudaGraphLaunch(exec, one));
	CHECK(cudaEventSynchronize(external));
	REQUIRE(sum == 2 * 158);
	for (int n = 0; n < 8; n++)
		REQUIRE(box.fetch()[n] == (n % 2 ? 0 : 0x01010101));
}

static void a_capture_takes_nodes_that_are_added_by_hand()
{
	Mirror<int> number(1);
	cudaStream_t stream = cudaStreamPerThread;
	const cudaGraphNode_t *last;
	cudaStreamCaptureStatus status;
	unsigned long long id = 0;
	cudaGraph_t graph;
	size_t count;

	CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
	push_digit<<<1, 1, 0, stream>>>(number.device, 1);
	CHECK(cudaStreamGetCaptureInfo_v2(stream, &status, &id, &graph, &last, &count));
	REQUIRE(id && count == 1);
	FAILS(cudaErrorIllegalState, cudaGraphDestroy(graph));
	FAILS(cudaErrorIllegalState, cudaGraphDestroyNode(*last));
	cudaGraphNode_t node = add_digit(graph, { *last }, number.device, 2);

	CHECK(cudaStreamUpdateCaptureDependencies(stream, &node, 1,
						  cudaStreamSetCaptureDependencies));
	push_digit<<<1, 1, 0, stream>>>(number.device, 3);
	REQUIRE(end_capture(stream) == graph && edge_count(graph) == 2);
	run(instantiate(graph));
	REQUIRE(take(number) == 123);
}

static void require_invalidated(cudaStream_t stream)
{
	cudaGraph_t graph;

	REQUIRE(status_of(stream) == cudaStreamCaptureStatusInvalidated);
	push_digit<<<1, 1, 0, stream>>>(NULL, 1);
	FAILS(cudaErrorStreamCaptureInvalidated, cudaGetLastError());
	FAILS(cudaErrorStreamCaptureInvalidated, cudaStreamEndCapture(stream, &graph));
	REQUIRE(!graph && status_of(stream) == cudaStreamCaptureStatusNone);
}

#define INVALIDATES(error, ...)                                                \
	do {                                                                   \
		CHECK(cudaStreamBeginCapture(one, cudaStreamCaptureModeGlobal)); \
		CHECK(cudaEventRecord(captured, one));                         \
		FAILS(error, __VA_ARGS__);                                     \
		require_invalidated(one);                                      \
	} while (0)

static void what_cannot_be_captured_invalidates()
{
	Mirror<int> number(1);
	cudaStream_t one = new_stream(), two = new_stream();
	cudaEvent_t captured = new_event(), plain = new_event();
	cudaStreamCallback_t callback = [](cudaStream_t, cudaError_t, void *) {};
	cudaGraph_t graph;
	void *p;

	CHECK(cudaEventRecord(plain, two));
	INVALIDATES(cudaErrorStreamCaptureUnsupported, cudaStreamSynchronize(one));
	INVALIDATES(cudaErrorStreamCaptureUnsupported, cudaStreamQuery(one));
	INVALIDATES(cudaErrorStreamCaptureUnsupported, cudaDeviceSynchronize());
	INVALIDATES(cudaErrorStreamCaptureUnsupported, cudaMalloc(&p, 1));
	INVALIDATES(cudaErrorStreamCaptureUnsupported, cudaFree(number.device));
	INVALIDATES(cudaErrorStreamCaptureUnsupported,
		    cudaStreamAddCallback(one, callback, NULL, 0));
	INVALIDATES(cudaErrorStreamCaptureImplicit, cudaMemset(number.device, 1, 1));
	INVALIDATES(cudaErrorStreamCaptureImplicit, cudaStreamWaitEvent(0, captured));
	INVALIDATES(cudaErrorStreamCaptureIsolation, cudaStreamWaitEvent(one, plain));
	INVALIDATES(cudaErrorCapturedEvent, cudaEventQuery(captured));
	INVALIDATES(cudaErrorStreamCaptureUnmatched,
		    (follow(two, one), cudaStreamEndCapture(two, &graph)));
	CHECK(cudaStreamBeginCapture(two, cudaStreamCaptureModeRelaxed));
	INVALIDATES(cudaErrorStreamCaptureMerge, cudaStreamWaitEvent(two, captured));
	require_invalidated(two);

	FAILS(cudaErrorCapturedEvent, cudaEventSynchronize(captured));
	FAILS(cudaErrorIllegalState, cudaStreamEndCapture(one, &graph));
	FAILS(cudaErrorStreamCaptureUnsupported,
	      cudaStreamBeginCapture(0, cudaStreamCaptureModeGlobal));
	CHECK(cudaStreamBeginCapture(one, cudaStreamCaptureModeGlobal));
	FAILS(cudaErrorIllegalState, cudaStreamBeginCapture(one, cudaStreamCaptureModeGlobal));
	follow(two, one);
	push_digit<<<1, 1, 0, two>>>(number.device, 1);
	CHECK(cudaStreamDestroy(two));
	FAILS(cudaErrorStreamCaptureUnjoined, cudaStreamEndCapture(one, &graph));
	CHECK(cudaEventRecord(captured, one));
	CHECK(cudaEventSynchronize(captured));
	REQUIRE(!take(number));
}

static cudaError_t allocate_in_mode(cudaStreamCaptureMode mode)
{
	cudaError_t error;
	void *p;

	CHECK(cudaThreadExchangeStreamCaptureMode(&mode));
	error = cudaMalloc(&p, 1);
	CHECK(cudaThreadExchangeStreamCaptureMode(&mode));
	return error;
}

static void modes_say_which_threads_may_allocate()
{
	/* By the capture's mode and the caller's, in its own thread and in another. */
	const char *const own[] = { "nny", "nny", "yyy" };
	const char *const other[] = { "nyy", "yyy", "yyy" };
	cudaStream_t stream = new_stream(cudaStreamNonBlocking);
	cudaGraph_t graph;

	for (int n = 0; n < 18; n++) {
		auto mode = (cudaStreamCaptureMode)(n % 3);
		auto caller = (cudaStreamCaptureMode)(n / 3 % 3);
		bool is_allowed = (n < 9 ? own : other)[mode][caller] == 'y';
		auto attempt = [&] {
			FAILS(is_allowed ? cudaSuccess : cudaErrorStreamCaptureUnsupported,
			      allocate_in_mode(caller));
		};

		CHECK(cudaStreamBeginCapture(stream, mode));
		n < 9 ? attempt() : std::thread(attempt).join();
		FAILS(is_allowed ? cudaSuccess : cudaErrorStreamCaptureInvalidated,
		      cudaStreamEndCapture(stream, &graph));
	}
	CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed));
	/* The legacy stream does not wait for this one. */
	CHECK(cudaStreamSynchronize(0));
	std::thread(end_capture, stream).join();
	CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
	std::thread([&] {
		FAILS(cudaErrorStreamCaptureWrongThread, cudaStreamEndCapture(stream, &graph));
	}).join();
}

static void graphs_and_captures_leak_nothing()
{
	size_t used[3];

	for (size_t &bytes : used) {
		for (int n = 0; n < 20; n++) {
			cudaStream_t one = new_stream(), two = new_stream();
			int *p, back;

			CHECK(cudaStreamBeginCapture(one, cudaStreamCaptureModeGlobal));
			CHECK(cudaMallocAsync(&p, 8, one));
			follow(two, one);
			push_digit<<<1, 1, 0, one>>>(p, 1);
			CHECK(cudaMemcpyAsync(&back, p + 1, 4, cudaMemcpyDefault, two));
			follow(one, two);
			CHECK(cudaFreeAsync(p, one));
			cudaGraph_t graph = end_capture(one);
			cudaGraphExec_t exec = instantiate(graph);

			run(exec, one);
			CHECK(cudaGraphExecDestroy(exec));
			CHECK(cudaGraphDestroy(graph));
			CHECK(cudaStreamDestroy(one));
			CHECK(cudaStreamDestroy(two));
		}
		bytes = mallinfo2().uordblks;
	}
	/* The smallest piece of malloc() has 32 bytes. */
	REQUIRE(std::min(used[1] - std::min(used[0], used[1]),
			 used[2] - std::min(used[1], used[2])) < 20 * 32);
}

int main(int argc, char **argv)
{
	const Case cases[] = {
		CASE(a_random_graph_keeps_its_order),
		CASE(branches_run_side_by_side),
		CASE(copies_of_pageable_memory_happen_in_order),
		CASE(fills_boxes_and_symbols_are_nodes),
		CASE(children_and_clones_are_copies),
		CASE(edges_can_be_listed_and_changed),
		CASE(an_update_changes_only_later_launches),
		CASE(event_nodes_order_other_streams),
		CASE(bad_nodes_and_stale_handles_are_refused),
		CASE(a_capture_forks_and_joins),
		CASE(a_capture_takes_nodes_that_are_added_by_hand),
		CASE(what_cannot_be_captured_invalidates),
		CASE(modes_say_which_threads_may_allocate),
		CASE(graphs_and_captures_leak_nothing),
	};

	return run_cases(cases, argc, argv);
}
