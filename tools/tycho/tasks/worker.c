// SPDX-License-Identifier: MIT
/* A task's process: it measures its job alone, and then releases one in each period. */
#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "lib/clock.h"
#include "lib/options.h"
#include "tycho/tasks/job.h"
#include "tycho/tasks/outcome.h"
#include "tycho_drm.h"

#define NS_PER_S 1000000000ULL
#define PATIENCE_NS (30 * NS_PER_S)
#define TUNING_ROUNDS 5
/* Long enough to be preempted in its middle. */
#define SWITCH_TRIAL_NS (200 * NS_PER_US)
/* Times on the chip that are this close are one. */
#define SPAN_GAP_NS (5 * NS_PER_US)

struct worker {
	const struct task_set *set;
	const struct task *task;
	struct task_outcome *outcome;
	struct job job;
	bool shares_clock;
	/* Device time less CPU time; and the CPU time of the run's start. */
	int64_t offset_ns;
	uint64_t start_ns;
};

static void sleep_until(uint64_t ns)
{
	const struct timespec when = { (time_t)(ns / NS_PER_S),
				       (long)(ns % NS_PER_S) };

	while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &when, NULL))
		continue;
}

/* Of the job that has just ended. Without a shared clock, that is when the driver heard. */
static int read_times(struct worker *worker, uint64_t *posted_ns,
		      uint64_t *end_ns)
{
	uint64_t stamp_ns = job_stamps(&worker->job)->end_ns;
	struct drm_tycho_passage passage;

	if (gpu_queue_passage(worker->job.queue, &passage, sizeof(passage)))
		return job_fail();
	if (!worker->shares_clock)
		worker->offset_ns = (int64_t)(stamp_ns - passage.interrupt_ns);
	*posted_ns = passage.posted_ns;
	*end_ns = stamp_ns - worker->offset_ns;
	return job_log(&worker->job)->is_damaged ?
		       failure("a job's registers changed while it slept") :
		       0;
}

/* New parameters take a queue out of its slot, so that it is saved and restored. */
static int run_alone(struct worker *worker, uint64_t preempt_after_ns,
		     uint64_t *kernel_ns)
{
	struct job *job = &worker->job;

	if (job_submit(job, true))
		return EXIT_FAILURE;
	if (preempt_after_ns) {
		sleep_until(monotonic_ns() + preempt_after_ns);
		if (gpu_queue_set_deadline(job->queue,
					   worker->task->deadline_ns))
			return job_fail();
	}
	if (gpu_queue_wait(job->queue, PATIENCE_NS))
		return job_fail();
	*kernel_ns = job_stamps(job)->kernel_end_ns -
		     job_stamps(job)->kernel_start_ns;
	return 0;
}

/* Makes a synthetic job as long as it is meant to be, launch and all. */
static int tune(struct worker *worker)
{
	uint64_t wanted_ns = worker->task->gpu_ns, *got_ns;
	struct job *job = &worker->job;

	got_ns = &worker->outcome->gpu_ns;
	for (int round = 1;; round++) {
		if (run_alone(worker, 0, got_ns))
			return EXIT_FAILURE;
		if (!wanted_ns || round == TUNING_ROUNDS ||
		    (uint64_t)llabs((int64_t)(*got_ns - wanted_ns)) <=
			    wanted_ns / 1000 + 100)
			return 0;
		job->sleep_ns = (uint32_t)MIN((double)job->sleep_ns *
						      (double)wanted_ns /
						      (double)*got_ns,
					      UINT32_MAX);
	}
}

static int measure_switch(struct worker *worker, uint64_t lead_ns)
{
	struct job *job = &worker->job;
	uint32_t waves = job->waves, sleep_ns = job->sleep_ns;
	uint64_t whole_ns, broken_ns;

	job->waves = 1;
	job->sleep_ns = SWITCH_TRIAL_NS;
	if (run_alone(worker, 0, &whole_ns) ||
	    run_alone(worker, lead_ns + whole_ns / 4, &broken_ns))
		return EXIT_FAILURE;
	job->waves = waves;
	job->sleep_ns = sleep_ns;
	worker->outcome->switch_ns = broken_ns - MIN(broken_ns, whole_ns);
	return 0;
}

static int calibrate(struct worker *worker)
{
	const struct task *task = worker->task;
	struct job *job = &worker->job;
	uint64_t posted_ns, end_ns;

	/* A queue's first job has it bound, and finds nothing warm. */
	job->waves = 1;
	job->sleep_ns = MIN_GPU_NS;
	if (run_alone(worker, 0, &end_ns))
		return EXIT_FAILURE;
	job_fit_sms(job);
	job->waves = task_waves(task);
	job->sleep_ns = task->gpu_ns / job->waves;
	if (tune(worker) || read_times(worker, &posted_ns, &end_ns))
		return EXIT_FAILURE;
	worker->outcome->alone_ns = end_ns - posted_ns;
	return measure_switch(worker, job_stamps(job)->kernel_start_ns -
					      worker->offset_ns - posted_ns);
}

/*
 * A job with nothing in it gives the queue its slot back. A budget comes after that,
 * since its periods count from the next job.
 */
static int warm_up(struct worker *worker)
{
	struct gpu_queue *queue = worker->job.queue;
	const struct task *task = worker->task;

	if (gpu_queue_begin(queue) || gpu_queue_submit(queue) ||
	    gpu_queue_wait(queue, PATIENCE_NS) ||
	    (task->budget_ns &&
	     gpu_queue_set_budget(queue, task->budget_ns, task->period_ns)))
		return job_fail();
	return 0;
}

/* The CPU serves the tasks in the order of their priorities, and then of their periods. */
static int take_cpu_priority(const struct worker *worker)
{
	const struct task *own = worker->task, *tasks = worker->set->tasks;
	struct sched_param param = { 1 };

	for (unsigned int i = 0; i < worker->set->count; i++) {
		int ahead = priority_order(own->priority) -
			    priority_order(tasks[i].priority);

		param.sched_priority +=
			ahead ? ahead > 0 : own->period_ns < tasks[i].period_ns;
	}
	if (sched_setscheduler(0, SCHED_FIFO, &param))
		return failure(
			"cannot take a real-time priority on the CPU: %s",
			strerror(errno));
	return 0;
}

static uint64_t cpu_used_ns(void)
{
	struct timespec used;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
	return used.tv_sec * NS_PER_S + used.tv_nsec;
}

static void use_cpu(uint64_t ns, uint64_t give_up_ns)
{
	uint64_t until_ns = ns ? cpu_used_ns() + ns : 0;

	while (ns && cpu_used_ns() < until_ns && monotonic_ns() < give_up_ns)
		continue;
}

static void add_span(struct worker *worker, uint64_t start_ns,
		     uint64_t length_ns)
{
	struct task_outcome *outcome = worker->outcome;
	struct span *next = &outcome->spans[outcome->span_count];

	start_ns -= MIN(start_ns, worker->start_ns);
	outcome->on_chip_ns += length_ns;
	if (outcome->span_count && start_ns <= next[-1].end_ns + SPAN_GAP_NS)
		next[-1].end_ns = MAX(next[-1].end_ns, start_ns + length_ns);
	else if (outcome->span_count < MAX_SPANS)
		outcome->spans[outcome->span_count++] =
			(struct span){ start_ns, start_ns + length_ns };
}

static void read_log(struct worker *worker)
{
	const struct synthetic_log *log = job_log(&worker->job);

	for (unsigned int i = 0; i < log->count; i++)
		add_span(worker, log->entries[i].start_ns - worker->offset_ns,
			 log->entries[i].length_ns);
}

/* Returns -ETIME if the run has ended first. */
static int run_job(struct worker *worker, uint64_t number)
{
	uint64_t stop_ns = worker->start_ns + worker->set->duration_ns;
	struct job_record *record = &worker->outcome->jobs[number];
	uint64_t posted_ns, end_ns, done_ns;
	struct job *job = &worker->job;
	int err;

	sleep_until(worker->start_ns + job_release_ns(worker->task, number));
	use_cpu(worker->task->cpu_ns, stop_ns);
	if (monotonic_ns() >= stop_ns)
		return -ETIME;
	if (job_submit(job, false))
		return EXIT_FAILURE;
	err = gpu_queue_wait(job->queue,
			     stop_ns - MIN(stop_ns, monotonic_ns()));
	done_ns = monotonic_ns();
	if (err == -ETIME)
		read_log(worker);
	if (err)
		return err == -ETIME ? err : job_fail();
	if (read_times(worker, &posted_ns, &end_ns))
		return EXIT_FAILURE;

	read_log(worker);
	/* A task's own kernel keeps no log. */
	if (worker->task->kernel)
		add_span(worker,
			 end_ns - MIN(worker->outcome->alone_ns,
				      end_ns - posted_ns),
			 worker->outcome->gpu_ns);
	*record = (struct job_record){ posted_ns - worker->start_ns,
				       end_ns - worker->start_ns,
				       done_ns - worker->start_ns };
	worker->outcome->completed++;
	return 0;
}

static int count_losses(struct worker *worker, int sign)
{
	struct drm_tycho_queue_costs costs;
	struct tycho_timing timing;

	if (gpu_queue_costs(worker->job.queue, &costs, sizeof(costs)) ||
	    gpu_queue_timing(worker->job.queue, &timing, sizeof(timing)))
		return job_fail();
	worker->outcome->lost_ns += sign * costs.lost_ns;
	worker->outcome->preemptions += sign * (int64_t)timing.preemptions;
	return 0;
}

static int run_jobs(struct worker *worker)
{
	uint64_t jobs = task_jobs(worker->set, worker->task);
	int err = 0;

	for (uint64_t number = 0; !err && number < jobs; number++)
		err = run_job(worker, number);
	if (err > 0)
		return err;
	/* Ending takes the CPU, which the others may still need. */
	sleep_until(worker->start_ns + worker->set->duration_ns);
	return count_losses(worker, 1);
}

static void await_step(int socket, uint64_t *message)
{
	if (read(socket, message, sizeof(*message)) != sizeof(*message))
		_exit(EXIT_FAILURE);
}

static void end_step(int socket, int status)
{
	if (status || write(socket, "", 1) != 1)
		_exit(EXIT_FAILURE);
}

void worker_serve(const struct task_set *set, unsigned int task,
		  struct task_outcome *outcome, int socket)
{
	struct worker worker = { set, &set->tasks[task], outcome,
				 .shares_clock = clock_is_shared(),
				 .offset_ns = clock_offset_ns() };
	uint64_t unused;

	program_invocation_short_name = text_of("tycho tasks: %s: [%s]",
						worker.task->origin,
						worker.task->name);
	await_step(socket, &unused);
	end_step(socket, job_open(&worker.job, set, worker.task));
	await_step(socket, &unused);
	end_step(socket, calibrate(&worker));

	/* No page may be missing when a job's time is taken. */
	memset(outcome->jobs, 0,
	       task_jobs(set, worker.task) * sizeof(*outcome->jobs));
	await_step(socket, &unused);
	end_step(socket, warm_up(&worker) || count_losses(&worker, -1) ||
				 take_cpu_priority(&worker));

	await_step(socket, &worker.start_ns);
	end_step(socket, run_jobs(&worker));
	await_step(socket, &unused);
	_exit(EXIT_SUCCESS);
}
