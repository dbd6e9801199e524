// SPDX-License-Identifier: MIT
/* Memory pools, graphs' memory, and sharing with other processes. */
#include <signal.h>
#include <stdint.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "fixtures.h"

#define MIB (1UL << 20)
#define NOBODY 65534

static cudaMemPoolProps properties(bool is_shared = false)
{
	cudaMemPoolProps p = { cudaMemAllocationTypePinned };

	p.location.type = cudaMemLocationTypeDevice;
	if (is_shared)
		p.handleTypes = cudaMemHandleTypePosixFileDescriptor;
	return p;
}

static cudaMemPool_t new_pool(bool is_shared = false)
{
	cudaMemPoolProps p = properties(is_shared);
	cudaMemPool_t pool;

	CHECK(cudaMemPoolCreate(&pool, &p));
	return pool;
}

static cudaMemPool_t default_pool()
{
	cudaMemPool_t pool;

	CHECK(cudaDeviceGetDefaultMemPool(&pool, 0));
	return pool;
}

static uint64_t get(cudaMemPoolAttr attribute, cudaMemPool_t pool = default_pool())
{
	uint64_t value = 0;

	CHECK(cudaMemPoolGetAttribute(pool, attribute, &value));
	return value;
}

static void set(cudaMemPoolAttr attribute, uint64_t value)
{
	CHECK(cudaMemPoolSetAttribute(default_pool(), attribute, &value));
}

static int *allocate(size_t bytes, cudaStream_t stream)
{
	int *p;

	CHECK(cudaMallocAsync(&p, bytes, stream));
	return p;
}

static size_t free_bytes()
{
	size_t bytes;

	CHECK(cudaMemGetInfo(&bytes, NULL));
	return bytes;
}

static void a_block_is_reused_only_in_order()
{
	cudaStream_t one = new_stream(), two = new_stream();
	cudaEvent_t early = new_event(), freed = new_event();
	Gate gate(one);
	int *first = allocate(2 * MIB, one);

	CHECK(cudaFreeAsync(first, one));
	REQUIRE(allocate(2 * MIB, one) == first);
	fill_with<<<1, 1, 0, one>>>(first, 1);
	CHECK(cudaEventRecord(early, one));
	CHECK(cudaFreeAsync(first, one));
	CHECK(cudaEventRecord(freed, one));
	REQUIRE(allocate(2 * MIB, two) != first);
	CHECK(cudaStreamWaitEvent(two, early));
	REQUIRE(allocate(2 * MIB, two) != first);
	CHECK(cudaStreamWaitEvent(two, freed));
	set(cudaMemPoolReuseFollowEventDependencies, 0);
	REQUIRE(allocate(2 * MIB, two) != first);
	set(cudaMemPoolReuseFollowEventDependencies, 1);
	REQUIRE(allocate(2 * MIB, two) == first);
	fill_with<<<1, 1, 0, two>>>(first, 2);
	gate.open();
	REQUIRE(read_int(first) == 2);

	/* This free is reached at once, but the host has not waited for it. */
	CHECK(cudaFreeAsync(first, two));
	set(cudaMemPoolReuseAllowOpportunistic, 0);
	REQUIRE(allocate(2 * MIB, one) != first);
	set(cudaMemPoolReuseAllowOpportunistic, 1);
	REQUIRE(allocate(2 * MIB, one) == first);
}

static void a_full_card_makes_a_stream_wait_for_a_block()
{
	cudaStream_t one = new_stream(), two = new_stream();
	size_t bytes = free_bytes() / 3 * 2;
	Gate gate(one);
	int *first = allocate(bytes, one), *second;

	fill_with<<<1, 1, 0, one>>>(first, 1);
	CHECK(cudaFreeAsync(first, one));
	set(cudaMemPoolReuseAllowInternalDependencies, 0);
	FAILS(cudaErrorMemoryAllocation, cudaMallocAsync(&second, bytes, two));
	set(cudaMemPoolReuseAllowInternalDependencies, 1);
	REQUIRE(allocate(bytes, two) == first);
	fill_with<<<1, 1, 0, two>>>(first, 2);
	FAILS(cudaErrorNotReady, cudaStreamQuery(two));
	gate.open();
	REQUIRE(read_int(first) == 2);
	FAILS(cudaErrorMemoryAllocation,
	      cudaMallocAsync(&second, SIZE_MAX, two));

	/* What the pool only keeps is given up for any other allocation. */
	set(cudaMemPoolAttrReleaseThreshold, UINT64_MAX);
	CHECK(cudaFree(first));
	REQUIRE(get(cudaMemPoolAttrReservedMemCurrent) >= bytes);
	CHECK(cudaMalloc(&second, bytes));
}

/* Each allocation is filled in its stream, and read back just before its free. */
static void random_allocations_never_overlap()
{
	const int count = 120;
	cudaStream_t streams[] = { new_stream(), new_stream(), new_stream() };
	struct Live { int *p, id; size_t ints; };
	std::vector<Live> live;
	int (*ends)[2];

	CHECK(cudaMallocHost(&ends, count * sizeof(*ends)));
	for (int id = 0; id < count || !live.empty();) {
		if (id < count && (live.size() < 4 || rand() % 2)) {
			size_t ints = 1 + rand() % (rand() % 2 ? 300 : 100000);
			cudaStream_t s = streams[id % 3];

			live.push_back({ allocate(4 * ints, s), id, ints });
			CHECK(cudaMemsetAsync(live.back().p, id++, 4 * ints, s));
			continue;
		}
		std::swap(live[rand() % live.size()], live.back());
		Live l = live.back();
		cudaStream_t s = streams[l.id % 3];

		for (int k = 0; k < 2; k++)
			CHECK(cudaMemcpyAsync(&ends[l.id][k], l.p + k * (l.ints - 1), 4,
					      cudaMemcpyDefault, s));
		CHECK(cudaFreeAsync(l.p, s));
		live.pop_back();
	}
	CHECK(cudaDeviceSynchronize());
	for (int id = 0; id < count; id++)
		REQUIRE(ends[id][0] == id * 0x01010101 && ends[id][1] == ends[id][0]);
	REQUIRE(!get(cudaMemPoolAttrReservedMemCurrent) && !get(cudaMemPoolAttrUsedMemCurrent));
}

static void a_pool_keeps_memory_up_to_its_threshold()
{
	int *p[3];
	uint64_t one = 1;

	set(cudaMemPoolAttrReleaseThreshold, 9 * MIB);
	for (int *&each : p)
		each = allocate(4 * MIB, 0);
	size_t when_full = free_bytes();

	CHECK(cudaFreeAsync(p[0], 0));
	CHECK(cudaFreeAsync(p[1], 0));
	REQUIRE(get(cudaMemPoolAttrUsedMemCurrent) == 4 * MIB);
	REQUIRE(get(cudaMemPoolAttrReservedMemCurrent) == 12 * MIB);
	CHECK(cudaStreamSynchronize(0));
	REQUIRE(get(cudaMemPoolAttrReservedMemCurrent) == 8 * MIB);
	CHECK(cudaMemPoolTrimTo(default_pool(), 5 * MIB));
	REQUIRE(get(cudaMemPoolAttrReservedMemCurrent) == 8 * MIB);
	CHECK(cudaMemPoolTrimTo(default_pool(), 0));
	REQUIRE(get(cudaMemPoolAttrReservedMemCurrent) == 4 * MIB);
	REQUIRE(free_bytes() >= when_full + 8 * MIB);
	REQUIRE(get(cudaMemPoolAttrUsedMemHigh) == 12 * MIB);
	set(cudaMemPoolAttrReservedMemHigh, 0);
	REQUIRE(get(cudaMemPoolAttrReservedMemHigh) == 4 * MIB);
	FAILS(cudaErrorInvalidValue,
	      cudaMemPoolSetAttribute(default_pool(), cudaMemPoolAttrUsedMemHigh, &one));
	FAILS(cudaErrorInvalidValue,
	      cudaMemPoolSetAttribute(default_pool(), cudaMemPoolAttrUsedMemCurrent, &one));
	CHECK(cudaFree(p[2]));
	FAILS(cudaErrorInvalidValue, cudaFreeAsync(p[2], 0));
	FAILS(cudaErrorInvalidValue, cudaFreeAsync(&one, 0));
}

static void a_pool_outlives_its_handle_while_it_is_used()
{
	cudaMemPool_t pool = new_pool(), chosen;
	cudaMemPoolProps bad = properties();
	int *plain;

	CHECK(cudaDeviceSetMemPool(0, pool));
	int *p = allocate(8 * MIB, 0);

	REQUIRE(get(cudaMemPoolAttrUsedMemCurrent, pool) == 8 * MIB);
	CHECK(cudaMemPoolDestroy(pool));
	CHECK(cudaDeviceGetMemPool(&chosen, 0));
	REQUIRE(chosen == default_pool());
	FAILS(cudaErrorInvalidValue, cudaMallocAsync(&plain, 1, pool, 0));
	FAILS(cudaErrorInvalidValue, cudaMemPoolDestroy(chosen));
	fill_with<<<1, 1>>>(p, 7);
	REQUIRE(read_int(p) == 7);
	CHECK(cudaMalloc(&plain, 8 * MIB));
	size_t before = free_bytes();

	CHECK(cudaFreeAsync(p, 0));
	CHECK(cudaFreeAsync(plain, 0));
	CHECK(cudaDeviceSynchronize());
	REQUIRE(free_bytes() >= before + 16 * MIB);
	bad.location.id = 1;
	FAILS(cudaErrorInvalidValue, cudaMemPoolCreate(&pool, &bad));
	FAILS(cudaErrorInvalidDevice, cudaDeviceGetDefaultMemPool(&pool, 1));
}

static uint64_t footprint(cudaGraphMemAttributeType attribute = cudaGraphMemAttrReservedMemCurrent)
{
	uint64_t bytes;

	CHECK(cudaDeviceGetGraphMemAttribute(0, attribute, &bytes));
	return bytes;
}

/* Passes a value to the result through memory of its own. */
static cudaGraph_t relay(int value, int *result, int **own, bool frees)
{
	cudaStream_t stream = cudaStreamPerThread;
	cudaGraph_t graph;

	CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
	*own = allocate(MIB, stream);
	fill_with<<<1, 1, 0, stream>>>(*own, value);
	CHECK(cudaMemcpyAsync(result, *own, 4, cudaMemcpyDefault, stream));
	if (frees)
		CHECK(cudaFreeAsync(*own, stream));
	CHECK(cudaStreamEndCapture(stream, &graph));
	return graph;
}

static void graphs_share_memory_unless_they_may_overlap()
{
	cudaStream_t one = new_stream(), two = new_stream();
	Mirror<int> results(3);
	cudaGraphExec_t execs[3];
	int *own[3];

	for (int n = 0; n < 3; n++) {
		cudaGraph_t graph = relay(n + 1, results.device + n, &own[n], true);

		execs[n] = instantiate(graph);
		CHECK(cudaGraphDestroy(graph));
	}
	REQUIRE(!footprint() && own[0] != own[1]);
	Gate gate(one);

	CHECK(cudaGraphUpload(execs[0], one));
	REQUIRE(footprint() == MIB);
	for (int n = 0; n < 4; n++)
		CHECK(cudaGraphLaunch(execs[n % 2], one));
	REQUIRE(footprint() == MIB);
	run(execs[2], two);
	REQUIRE(footprint() == 2 * MIB);
	CHECK(cudaGraphExecDestroy(execs[0]));
	CHECK(cudaDeviceGraphMemTrim(0));
	REQUIRE(footprint() == MIB);
	gate.open();
	REQUIRE(results.fetch() == std::vector<int>({ 1, 2, 3 }));
	CHECK(cudaDeviceGraphMemTrim(0));
	REQUIRE(!footprint() && footprint(cudaGraphMemAttrUsedMemHigh) == 2 * MIB);
	results.send();
	run(execs[1]);
	REQUIRE(results.fetch()[1] == 2);
}

static void what_a_graph_leaves_allocated_must_be_freed()
{
	Mirror<int> result(1);
	cudaGraph_t freeing = new_graph(), clone;
	cudaGraphExec_t exec, second;
	cudaGraphNode_t node;
	int *own, *other;
	cudaGraph_t graph = relay(5, result.device, &own, false);

	exec = instantiate(graph);
	FAILS(cudaErrorNotSupported, cudaGraphInstantiate(&second, graph));
	FAILS(cudaErrorNotSupported, cudaGraphClone(&clone, graph));
	FAILS(cudaErrorNotSupported, cudaGraphAddChildGraphNode(&node, freeing, NULL, 0, graph));
	FAILS(cudaErrorInvalidValue, cudaFree(own));
	run(exec);
	FAILS(cudaErrorInvalidValue, cudaGraphLaunch(exec, 0));
	run(instantiate(relay(6, result.device, &other, true)));
	CHECK(cudaDeviceGraphMemTrim(0));
	REQUIRE(read_int(own) == 5 && footprint() == MIB);
	CHECK(cudaFree(own));
	run(exec);
	CHECK(cudaFreeAsync(own, 0));
	run(exec);

	CHECK(cudaGraphAddMemFreeNode(&node, freeing, NULL, 0, own));
	FAILS(cudaErrorInvalidValue, cudaGraphAddMemFreeNode(&node, freeing, NULL, 0, own));
	FAILS(cudaErrorInvalidValue, cudaGraphAddMemFreeNode(&node, freeing, NULL, 0, other));
	FAILS(cudaErrorInvalidValue,
	      cudaGraphAddMemFreeNode(&node, freeing, NULL, 0, result.device));
	FAILS(cudaErrorNotSupported, cudaGraphDestroyNode(node));
	second = instantiate(freeing);
	run(second);
	FAILS(cudaErrorInvalidValue, cudaGraphLaunch(second, 0));

	CHECK(cudaGraphExecDestroy(exec));
	CHECK(cudaGraphInstantiate(&exec, graph, cudaGraphInstantiateFlagAutoFreeOnLaunch));
	run(exec);
	run(exec);
	CHECK(cudaGraphExecDestroy(exec));
	CHECK(cudaGraphDestroy(graph));
	REQUIRE(read_int(own) == 5 && footprint() == MIB);
	CHECK(cudaFree(own));
}

static void an_address_is_reused_only_after_its_free()
{
	cudaMemAllocNodeParams p[3], got;
	cudaGraph_t graph = new_graph();
	cudaGraphNode_t a, freed, node;
	void *pointer;

	for (auto &each : p)
		each = { properties(), NULL, 0, 5000 };
	CHECK(cudaGraphAddMemAllocNode(&a, graph, NULL, 0, &p[0]));
	FAILS(cudaErrorInvalidValue, cudaGraphAddMemFreeNode(&freed, graph, NULL, 0, p[0].dptr));
	CHECK(cudaGraphAddMemFreeNode(&freed, graph, &a, 1, p[0].dptr));
	CHECK(cudaGraphAddMemAllocNode(&node, graph, &a, 1, &p[1]));
	CHECK(cudaGraphAddMemAllocNode(&node, graph, &freed, 1, &p[2]));
	REQUIRE(p[1].dptr != p[0].dptr && p[2].dptr == p[0].dptr);
	CHECK(cudaGraphMemAllocNodeGetParams(node, &got));
	CHECK(cudaGraphMemFreeNodeGetParams(freed, &pointer));
	REQUIRE(got.dptr == pointer && got.bytesize == 5000);
	run(instantiate(graph));
	CHECK(cudaFree(p[1].dptr));
	CHECK(cudaFree(p[2].dptr));
}

/* What the two processes of a case send each other. */
struct Handles {
	cudaIpcMemHandle_t memory, neighbour;
	cudaIpcEventHandle_t event;
	cudaMemPoolPtrExportData pooled, other_pool;
	int pool_fd;
};

/* Another process, with a socket to it. Between cases this one has no device open. */
struct Peer {
	int socket;
	pid_t pid;

	template <class Body> explicit Peer(Body body)
	{
		int ends[2];

		REQUIRE(!socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends));
		pid = fork();
		socket = ends[!pid];
		close(ends[!!pid]);
		if (pid)
			return;
		body(*this, receive());
		_exit(0);
	}
	/* It carries pool_fd too, if that is not 0. */
	void send(Handles h = {})
	{
		alignas(cmsghdr) char control[CMSG_SPACE(sizeof(int))];
		iovec data = { &h, sizeof(h) };
		msghdr m = { NULL, 0, &data, 1, control, h.pool_fd ? sizeof(control) : 0 };

		*(cmsghdr *)control = { CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS };
		memcpy(CMSG_DATA((cmsghdr *)control), &h.pool_fd, sizeof(int));
		REQUIRE(sendmsg(socket, &m, 0) == sizeof(h));
	}
	Handles receive()
	{
		alignas(cmsghdr) char control[CMSG_SPACE(sizeof(int))];
		Handles h;
		iovec data = { &h, sizeof(h) };
		msghdr m = { NULL, 0, &data, 1, control, sizeof(control) };

		REQUIRE(recvmsg(socket, &m, 0) == sizeof(h));
		if (h.pool_fd)
			memcpy(&h.pool_fd, CMSG_DATA((cmsghdr *)control), sizeof(int));
		return h;
	}
	int finish()
	{
		int status;

		REQUIRE(waitpid(pid, &status, 0) == pid && !close(socket));
		return status;
	}
};

static cudaError_t open_memory(int **p, cudaIpcMemHandle_t handle)
{
	return cudaIpcOpenMemHandle((void **)p, handle, cudaIpcMemLazyEnablePeerAccess);
}

static cudaEvent_t new_shared_event(Handles &h)
{
	cudaEvent_t event = new_event(cudaEventInterprocess | cudaEventDisableTiming);

	CHECK(cudaIpcGetEventHandle(&h.event, event));
	return event;
}

static void two_processes_take_turns_on_memory()
{
	Peer peer([](Peer &parent, Handles h) {
		int *p, *again, *neighbour;
		cudaEvent_t event;

		CHECK(open_memory(&p, h.memory));
		CHECK(open_memory(&again, h.memory));
		CHECK(open_memory(&neighbour, h.neighbour));
		REQUIRE(again == p && read_int(neighbour) == 9);
		CHECK(cudaIpcCloseMemHandle(again));
		CHECK(cudaIpcCloseMemHandle(neighbour));
		FAILS(cudaErrorInvalidValue, cudaFree(p));
		CHECK(cudaIpcOpenEventHandle(&event, h.event));
		FAILS(cudaErrorNotReady, cudaEventQuery(event));
		CHECK(cudaStreamWaitEvent(0, event));
		push_digit<<<1, 1>>>(p, 2);
		CHECK(cudaEventRecord(event));
		parent.send();
		CHECK(cudaIpcCloseMemHandle(p));
		FAILS(cudaErrorInvalidValue, cudaIpcCloseMemHandle(p));
		parent.receive();
		FAILS(cudaErrorInvalidResourceHandle, open_memory(&p, h.neighbour));
	});
	Mirror<int> number(1);
	cudaStream_t stream = new_stream();
	Handles h = {};
	cudaEvent_t event = new_shared_event(h);
	int *neighbour;

	CHECK(cudaMalloc(&neighbour, 4));
	fill_with<<<1, 1>>>(neighbour, 9);
	CHECK(cudaDeviceSynchronize());
	CHECK(cudaIpcGetMemHandle(&h.memory, number.device));
	CHECK(cudaIpcGetMemHandle(&h.neighbour, neighbour));
	Gate gate(stream);

	push_digit<<<1, 1, 0, stream>>>(number.device, 1);
	CHECK(cudaEventRecord(event, stream));
	peer.send(h);
	peer.receive();
	gate.open();
	CHECK(cudaEventSynchronize(event));
	REQUIRE(number.fetch()[0] == 12);
	CHECK(cudaFree(neighbour));
	peer.send();
	REQUIRE(!peer.finish());
}

static void another_user_cannot_open_a_handle()
{
	Peer peer([](Peer &parent, Handles h) {
		cudaEvent_t event;
		int *p;

		CHECK(cudaFree(NULL));
		REQUIRE(!setgid(NOBODY) && !setuid(NOBODY));
		FAILS(cudaErrorMapBufferObjectFailed, open_memory(&p, h.memory));
		FAILS(cudaErrorMapBufferObjectFailed, cudaIpcOpenEventHandle(&event, h.event));
	});
	Mirror<int> number(1);
	Handles h = {};
	cudaEvent_t event;
	int *p;

	FAILS(cudaErrorInvalidValue, open_memory(&p, h.memory));
	FAILS(cudaErrorInvalidValue, cudaIpcGetMemHandle(&h.memory, &p));
	FAILS(cudaErrorInvalidValue, cudaEventCreate(&event, cudaEventInterprocess));
	FAILS(cudaErrorInvalidResourceHandle, cudaIpcGetEventHandle(&h.event, new_event()));
	new_shared_event(h);
	CHECK(cudaIpcGetMemHandle(&h.memory, number.device));
	FAILS(cudaErrorDeviceUninitialized, open_memory(&p, h.memory));
	peer.send(h);
	REQUIRE(!peer.finish());
}

static void a_wait_ends_when_the_recorder_is_killed()
{
	Peer peer([](Peer &parent, Handles h) {
		cudaEvent_t event;
		Gate gate(0);

		CHECK(cudaIpcOpenEventHandle(&event, h.event));
		CHECK(cudaEventRecord(event));
		parent.send();
		pause();
	});
	Handles h = {};
	cudaEvent_t event = new_shared_event(h);

	peer.send(h);
	peer.receive();
	CHECK(cudaStreamWaitEvent(0, event));
	FAILS(cudaErrorNotReady, cudaStreamQuery(0));
	kill(peer.pid, SIGKILL);
	CHECK(cudaStreamSynchronize(0));
	REQUIRE(peer.finish() == SIGKILL);
}

static void a_pool_is_shared_through_a_descriptor()
{
	const auto type = cudaMemHandleTypePosixFileDescriptor;
	Peer peer([&](Peer &parent, Handles h) {
		cudaMemPool_t pool;
		int *p;

		FAILS(cudaErrorInvalidValue, cudaMemPoolImportFromShareableHandle(
			&pool, (void *)(long)parent.socket, type, 0));
		CHECK(cudaMemPoolImportFromShareableHandle(&pool, (void *)(long)h.pool_fd, type, 0));
		FAILS(cudaErrorInvalidValue, cudaMallocAsync(&p, 4, pool, 0));
		FAILS(cudaErrorInvalidValue, cudaMemPoolImportPointer((void **)&p, pool, &h.other_pool));
		CHECK(cudaMemPoolImportPointer((void **)&p, pool, &h.pooled));
		push_digit<<<1, 1>>>(p, 2);
		CHECK(cudaFreeAsync(p, 0));
		CHECK(cudaDeviceSynchronize());
	});
	cudaMemPool_t pool = new_pool(true);
	Handles h = {};
	int *p;

	FAILS(cudaErrorInvalidValue, cudaMemPoolExportPointer(&h.pooled, allocate(4, 0)));
	FAILS(cudaErrorInvalidValue,
	      cudaMemPoolExportToShareableHandle(&h.pool_fd, default_pool(), type, 0));
	CHECK(cudaMallocAsync(&p, 4, new_pool(true), 0));
	CHECK(cudaMemPoolExportPointer(&h.other_pool, p));
	for (int n = 0; n < 2; n++)
		CHECK(cudaMallocAsync(&p, 4, pool, 0));
	fill_with<<<1, 1>>>(p, 1);
	CHECK(cudaDeviceSynchronize());
	CHECK(cudaMemPoolExportToShareableHandle(&h.pool_fd, pool, type, 0));
	CHECK(cudaMemPoolExportPointer(&h.pooled, p));
	peer.send(h);
	REQUIRE(!close(h.pool_fd) && !peer.finish() && read_int(p) == 12);
}

static void no_descriptor_is_left_open()
{
	for (int fd = 3; fd < 64; fd++) {
		char path[32], target[64] = "";

		snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
		REQUIRE(readlink(path, target, sizeof(target) - 1) < 0 ||
			(!strstr(target, "dmabuf") && !strstr(target, "tycho-cuda")));
	}
}

int main(int argc, char **argv)
{
	const Case cases[] = {
		CASE(a_block_is_reused_only_in_order),
		CASE(a_full_card_makes_a_stream_wait_for_a_block),
		CASE(random_allocations_never_overlap),
		CASE(a_pool_keeps_memory_up_to_its_threshold),
		CASE(a_pool_outlives_its_handle_while_it_is_used),
		CASE(graphs_share_memory_unless_they_may_overlap),
		CASE(what_a_graph_leaves_allocated_must_be_freed),
		CASE(an_address_is_reused_only_after_its_free),
		CASE(two_processes_take_turns_on_memory),
		CASE(another_user_cannot_open_a_handle),
		CASE(a_wait_ends_when_the_recorder_is_killed),
		CASE(a_pool_is_shared_through_a_descriptor),
		CASE(no_descriptor_is_left_open),
	};

	return run_cases(cases, argc, argv);
}
