// SPDX-License-Identifier: MIT
/* Which children of a kernel run side by side, and which stay in order. */
#include "../cases.h"

enum {
	/* One of the chip's 32 grids is the manager's. */
	SIBLINGS = 31,
	PATIENCE_CYCLES = 100000000,
	STREAMS = 5,
	EVENTS = 3,
	STEPS = 150
};

static __device__ int mistakes, tickets;

static __device__ void expect(bool holds)
{
	if (!holds)
		atomicAdd(&mistakes, 1);
}

static bool nothing_went_wrong()
{
	int count;

	CHECK(cudaGetLastError());
	CHECK(cudaMemcpyFromSymbol(&count, mistakes, sizeof(count)));
	return !count;
}

static __device__ cudaStream_t new_stream()
{
	cudaStream_t stream;

	expect(!cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
	return stream;
}

static __device__ void linger(long cycles)
{
	for (long end = clock64() + cycles; clock64() < end;)
		__nanosleep(500);
}

/* It can end well only if all its siblings have started. */
__global__ void meet(volatile int *arrived)
{
	long end = clock64() + PATIENCE_CYCLES;

	atomicAdd((int *)arrived, 1);
	while (*arrived < SIBLINGS && clock64() < end)
		__nanosleep(5000);
	expect(*arrived == SIBLINGS);
}

__global__ void gather(int *arrived, bool named, cudaStream_t otherwise)
{
	cudaStream_t stream = named ? new_stream() : otherwise;

	meet<<<1, 1, 0, stream>>>(arrived);
	expect(!cudaGetLastError());
}

static void children_of_different_streams_and_blocks_run_together()
{
	Mirror<int> arrived(3);

	gather<<<1, SIBLINGS>>>(&arrived.device[0], true, NULL);
	gather<<<SIBLINGS, 1>>>(&arrived.device[1], false, NULL);
	gather<<<1, SIBLINGS>>>(&arrived.device[2], false,
				cudaStreamFireAndForget);
	REQUIRE(arrived.fetch() == std::vector<int>(3, SIBLINGS));
	REQUIRE(nothing_went_wrong());
}

/* A launch takes a ticket as it starts, and its last descendant another. */
struct Span {
	int start, end;
};

__global__ void work(Span *span, int cycles, int descendants)
{
	span->start = span->start ?: atomicAdd(&tickets, 1) + 1;
	linger(cycles);
	if (descendants)
		work<<<1, 1>>>(span, cycles, descendants - 1);
	else
		span->end = atomicAdd(&tickets, 1) + 1;
}

struct Step {
	enum {
		LAUNCH,
		RECORD,
		WAIT,
		SYNCHRONIZE
	} kind;
	int stream, event, cycles, descendants;
};

__global__ void perform(const Step *steps, Span *spans)
{
	cudaStream_t streams[STREAMS] = { NULL };
	cudaEvent_t events[EVENTS];

	for (int n = 1; n < STREAMS; n++) {
		/* Handles 256 apart share a bucket of the manager's. */
		for (int skipped = 0; skipped < 255 * (n % 2); skipped++)
			cudaStreamDestroy(new_stream());
		streams[n] = new_stream();
	}
	for (cudaEvent_t &event : events)
		cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
	for (int n = 0; n < STEPS; n++) {
		const Step &step = steps[n];
		cudaStream_t stream = streams[step.stream];

		if (step.kind == Step::LAUNCH)
			work<<<1, 1, 0, stream>>>(&spans[n], step.cycles,
						  step.descendants);
		else if (step.kind == Step::RECORD)
			cudaEventRecord(events[step.event], stream);
		else if (step.kind == Step::WAIT)
			cudaStreamWaitEvent(stream, events[step.event], 0);
		else
			cudaDeviceSynchronize();
	}
	expect(!cudaGetLastError());
}

static Step random_step()
{
	int pick = lrand48() % 64;

	return { pick < 32 ? Step::LAUNCH :
		 pick < 48 ? Step::RECORD :
		 pick < 63 ? Step::WAIT :
			     Step::SYNCHRONIZE,
		 (int)(lrand48() % STREAMS), (int)(lrand48() % EVENTS),
		 (int)(lrand48() % 40000), (int)(lrand48() % 3) };
}

/* The CPU follows each stream's and event's latest ticket that must have gone. */
static void streams_and_events_order_children_and_their_descendants()
{
	Mirror<Step> steps(STEPS);
	Mirror<Span> spans(STEPS);
	int streams[STREAMS] = {}, events[EVENTS] = {}, latest = 0, early = 0;

	srand48(20);
	perform<<<1, 1>>>(steps.fill(random_step), spans.device);
	std::vector<Span> seen = spans.fetch();

	for (int n = 0; n < STEPS; n++) {
		int &stream = streams[steps[n].stream];
		int &event = events[steps[n].event];

		if (steps[n].kind == Step::LAUNCH) {
			REQUIRE(seen[n].start > stream &&
				seen[n].end > seen[n].start);
			early += seen[n].start < latest;
			stream = seen[n].end;
			latest = std::max(latest, stream);
		} else if (steps[n].kind == Step::RECORD) {
			event = stream;
		} else if (steps[n].kind == Step::WAIT) {
			stream = std::max(stream, event);
		} else {
			std::fill_n(streams, STREAMS, latest);
		}
	}
	REQUIRE(early > 10 && nothing_went_wrong());
}

__global__ void take_turns(Span *spans)
{
	for (int turn = 0; turn < blockDim.x; turn++) {
		if (threadIdx.x == turn)
			work<<<1, 1>>>(&spans[turn], 20000, 0);
		__syncthreads();
	}
}

static bool are_in_order(const std::vector<Span> &spans)
{
	for (size_t n = 0; n < spans.size(); n++)
		if (spans[n].start != 2 * n + 1 || spans[n].end != 2 * n + 2)
			return false;
	return true;
}

static void the_threads_of_a_block_share_its_default_stream()
{
	Mirror<Span> spans(40);

	take_turns<<<1, 40>>>(spans.device);
	REQUIRE(are_in_order(spans.fetch()));
}

__global__ void inner_tail(Span *spans)
{
	work<<<1, 1, 0, cudaStreamTailLaunch>>>(&spans[4], 0, 0);
	work<<<1, 1, 0, cudaStreamFireAndForget>>>(&spans[3], 20000, 1);
}

__global__ void tails(Span *spans)
{
	work<<<1, 1, 0, cudaStreamTailLaunch>>>(&spans[2], 20000, 1);
	inner_tail<<<1, 1, 0, cudaStreamTailLaunch>>>(spans);
	work<<<1, 1>>>(&spans[0], 20000, 0);
	expect(!cudaDeviceSynchronize() && !spans[2].start);
	work<<<1, 1, 0, cudaStreamTailLaunch>>>(&spans[5], 20000, 0);
	work<<<1, 1, 0, cudaStreamFireAndForget>>>(&spans[1], 20000, 2);
}

__global__ void around_tails(Span *spans)
{
	tails<<<1, 1>>>(spans);
	work<<<1, 1>>>(&spans[6], 0, 0);
}

static void tail_launches_follow_all_else_and_precede_the_next_in_stream()
{
	Mirror<Span> spans(8);

	around_tails<<<1, 1>>>(spans.device);
	work<<<1, 1>>>(&spans.device[7], 0, 0);
	REQUIRE(are_in_order(spans.fetch()) && nothing_went_wrong());
}

__global__ void count_down(int *sum, int left)
{
	*sum += left;
	if (left)
		count_down<<<1, 1, 0, cudaStreamTailLaunch>>>(sum, left - 1);
}

static void a_chain_of_tail_launches_has_no_depth()
{
	Mirror<int> sum(1);

	CHECK(cudaDeviceSetLimit(cudaLimitDevRuntimePendingLaunchCount, 1));
	count_down<<<1, 1>>>(sum.device, 1000);
	REQUIRE(sum.fetch()[0] == 500500);
}

__global__ void misuse(Span *span)
{
	cudaEvent_t event;

	cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
	expect(cudaEventRecord(event, cudaStreamTailLaunch) ==
	       cudaErrorInvalidValue);
	expect(cudaStreamWaitEvent(cudaStreamFireAndForget, event, 0) ==
	       cudaErrorInvalidValue);
	expect(cudaEventRecord((cudaEvent_t)new_stream(), NULL) ==
	       cudaErrorInvalidResourceHandle);
	expect(cudaStreamDestroy(cudaStreamTailLaunch) ==
	       cudaErrorInvalidResourceHandle);
	cudaGetLastError();
	work<<<1, 1, 0, (cudaStream_t)event>>>(span, 0, 0);
	expect(cudaGetLastError() == cudaErrorInvalidResourceHandle);
}

static void wrong_handles_are_refused()
{
	Mirror<Span> span(1);

	misuse<<<1, 1>>>(span.device);
	REQUIRE(!span.fetch()[0].start && nothing_went_wrong());
}

__global__ void fan_out(int *leaves, int levels)
{
	if (!levels)
		atomicAdd(leaves, 1);
	else
		fan_out<<<1, levels > 1 ? 12 : 1, 0, cudaStreamFireAndForget>>>(
			leaves, levels - 1);
	expect(!cudaGetLastError());
}

/* One after another, these grids would never have 24 launches pending. */
static void siblings_do_not_use_up_each_others_pending_launches()
{
	Mirror<int> leaves(1);

	CHECK(cudaDeviceSetLimit(cudaLimitDevRuntimePendingLaunchCount, 24));
	fan_out<<<1, 12>>>(leaves.device, 2);
	REQUIRE(leaves.fetch()[0] == 144 && nothing_went_wrong());
}

/* Its first thread launches, and all keep values of their own over the wait. */
__global__ void hoard(int *total, int levels)
{
	extern __shared__ int kept[];
	int mine = levels * 1000 + blockIdx.x;

	kept[threadIdx.x] = mine;
	if (levels && !blockIdx.x && !threadIdx.x) {
		for (int n = 0; n < 3; n++)
			hoard<<<13, 1024, 40000, new_stream()>>>(total,
							       levels - 1);
		expect(!cudaDeviceSynchronize());
	}
	__syncthreads();
	expect(kept[threadIdx.x ^ 1] == mine);
	if (!threadIdx.x)
		atomicAdd(total, 1);
}

/* Each grid takes megabytes, and more of them would wait than the arena has room for. */
static void waiting_parents_leave_their_children_memory()
{
	Mirror<int> total(1);

	CHECK(cudaDeviceSetLimit(cudaLimitDevRuntimeSyncDepth, 3));
	hoard<<<13, 1024, 40000>>>(total.device, 3);
	REQUIRE(total.fetch()[0] == 13 * (1 + 3 + 9 + 27));
	REQUIRE(nothing_went_wrong());
}

__global__ void keep(int *sums, int seed)
{
	__shared__ int kept[1024];

	kept[threadIdx.x] = seed * threadIdx.x;
	if (!threadIdx.x)
		linger(1500000);
	__syncthreads();
	atomicAdd(&sums[seed], kept[threadIdx.x ^ 77]);
}

__global__ void crowd(int *sums)
{
	keep<<<3, 1024>>>(sums, blockIdx.x);
}

/* They last long enough for urgent work to find the GPU full. */
static void more_children_than_fit_take_turns()
{
	Mirror<int> sums(30);

	crowd<<<30, 1>>>(sums.device);
	std::vector<int> seen = sums.fetch();

	for (int n = 0; n < 30; n++)
		REQUIRE(seen[n] == 3 * n * (1023 * 1024 / 2));
}

__global__ void mark_pages(int *pages, bool is_child)
{
	if (is_child)
		*pages += 1;
	else
		mark_pages<<<1, 1>>>(pages + blockIdx.x * 65536, true);
}

static void children_wait_for_managed_pages()
{
	int *pages;

	CHECK(cudaMallocManaged(&pages, 12 * 65536 * sizeof(int)));
	for (int n = 0; n < 12; n++)
		pages[n * 65536] = n;
	mark_pages<<<12, 1>>>(pages, false);
	CHECK(cudaDeviceSynchronize());
	for (int n = 0; n < 12; n++)
		REQUIRE(pages[n * 65536] == n + 1);
}

__global__ void stray(int *nowhere)
{
	linger(100000);
	*nowhere = 1;
}

/* The siblings are too few to meet, so only the fault ends them soon. */
__global__ void doomed(int *arrived)
{
	if (blockIdx.x == 1)
		stray<<<1, 1>>>(NULL);
	else
		meet<<<1, 1>>>(arrived);
}

static void a_childs_fault_ends_its_siblings_and_a_reset_mends_it()
{
	int *arrived;

	CHECK(cudaMalloc(&arrived, sizeof(int)));
	CHECK(cudaMemset(arrived, 0, sizeof(int)));
	doomed<<<6, 1>>>(arrived);
	FAILS(cudaErrorIllegalAddress, cudaDeviceSynchronize());
	CHECK(cudaDeviceReset());
	the_threads_of_a_block_share_its_default_stream();
}

int main(int argc, char **argv)
{
	static const Case cases[] = {
		CASE(children_of_different_streams_and_blocks_run_together),
		CASE(streams_and_events_order_children_and_their_descendants),
		CASE(the_threads_of_a_block_share_its_default_stream),
		CASE(tail_launches_follow_all_else_and_precede_the_next_in_stream),
		CASE(a_chain_of_tail_launches_has_no_depth),
		CASE(wrong_handles_are_refused),
		CASE(siblings_do_not_use_up_each_others_pending_launches),
		CASE(waiting_parents_leave_their_children_memory),
		CASE(more_children_than_fit_take_turns),
		CASE(children_wait_for_managed_pages),
		CASE(a_childs_fault_ends_its_siblings_and_a_reset_mends_it),
	};

	return run_cases(cases, argc, argv);
}
