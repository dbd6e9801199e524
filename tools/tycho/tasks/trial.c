// SPDX-License-Identifier: MIT
/* Starts a process for each task, and takes them through a run together. */
#include <err.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/clock.h"
#include "tycho/tasks/outcome.h"

/* For each process to hear of the start, and to go to sleep. */
#define LEAD_NS (200 * NS_PER_US)
#define FREE_CLOCK_LEAD_NS (5 * NS_PER_MS)
/*
 * Linux frees what is left from starting a process in RCU callbacks, two to four ticks
 * later. They hold up even a real-time task for up to 0.1 ms. This is eight ticks.
 */
#define SETTLE_US 32000

struct process {
	pid_t pid;
	int socket;
};

static size_t outcome_bytes(const struct task_set *set, unsigned int task)
{
	return sizeof(struct task_outcome) +
	       task_jobs(set, &set->tasks[task]) * sizeof(struct job_record);
}

static void start_process(struct outcome *outcome, unsigned int task,
			  struct process *process)
{
	void *shared = mmap(NULL, outcome_bytes(outcome->set, task),
			    PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS,
			    -1, 0);
	int ends[2];

	if (shared == MAP_FAILED ||
	    socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
		err(EXIT_FAILURE, "cannot start a task");
	outcome->tasks[task] = shared;
	*process = (struct process){ fork(), ends[0] };
	if (process->pid < 0)
		err(EXIT_FAILURE, "cannot start a task");
	if (!process->pid) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		prctl(PR_SET_TIMERSLACK, 1);
		close(ends[0]);
		worker_serve(outcome->set, task, shared, ends[1]);
	}
	close(ends[1]);
}

static bool begin_step(const struct process *process, uint64_t message)
{
	return send(process->socket, &message, sizeof(message), MSG_NOSIGNAL) ==
	       sizeof(message);
}

static bool has_stepped(const struct process *process)
{
	char answer;

	return read(process->socket, &answer, 1) == 1;
}

static bool step_in_turn(const struct process *processes, unsigned int count)
{
	for (unsigned int i = 0; i < count; i++)
		if (!begin_step(&processes[i], 0) ||
		    !has_stepped(&processes[i]))
			return false;
	return true;
}

static bool run(struct outcome *outcome, const struct process *processes)
{
	unsigned int count = outcome->set->count;
	uint64_t start_ns;

	/* Each opens the GPU, is calibrated and is warmed up, alone. */
	if (!step_in_turn(processes, count))
		return false;
	usleep(SETTLE_US);
	for (int step = 0; step < 2; step++)
		if (!step_in_turn(processes, count))
			return false;

	start_ns = count * (clock_is_shared() ? LEAD_NS : FREE_CLOCK_LEAD_NS);
	start_ns += monotonic_ns() + LEAD_NS;
	outcome->start_device_ns = start_ns + clock_offset_ns();
	for (unsigned int i = 0; i < count; i++)
		if (!begin_step(&processes[i], start_ns))
			return false;
	for (unsigned int i = 0; i < count; i++)
		if (!has_stepped(&processes[i]))
			return false;
	return true;
}

/* One that fails says why itself, unless a signal has ended it. */
static void stop_processes(const struct task_set *set,
			   const struct process *processes)
{
	for (unsigned int i = 0; i < set->count; i++)
		kill(processes[i].pid, SIGTERM);
	for (unsigned int i = 0; i < set->count; i++) {
		int status = 0;

		waitpid(processes[i].pid, &status, 0);
		close(processes[i].socket);
		if (WIFSIGNALED(status) && WTERMSIG(status) != SIGTERM)
			warnx("%s: [%s] died: %s", set->tasks[i].origin,
			      set->tasks[i].name, strsignal(WTERMSIG(status)));
	}
}

bool outcome_measure(struct outcome *outcome, const struct task_set *set)
{
	struct process processes[MAX_TASKS] = { 0 };
	char policy[POLICY_NAME_BYTES];
	bool ran;

	*outcome = (struct outcome){ set };
	if (!policy_name(outcome->policy))
		return false;
	for (unsigned int i = 0; i < set->count; i++)
		start_process(outcome, i, &processes[i]);
	ran = run(outcome, processes);
	stop_processes(set, processes);

	if (policy_name(policy) && strcmp(policy, outcome->policy) != 0) {
		if (!policy_report_ejection())
			warnx("the policy was changed during the run");
		return false;
	}
	if (ran)
		outcome_analyse(outcome);
	return ran;
}

void outcome_free(struct outcome *outcome)
{
	for (unsigned int i = 0; i < MAX_TASKS && outcome->tasks[i]; i++)
		munmap(outcome->tasks[i], outcome_bytes(outcome->set, i));
}
