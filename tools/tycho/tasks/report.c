// SPDX-License-Identifier: MIT
/* One run, as JSON, a table, CSV and part of a trace. */
#include "tycho/tasks/report.h"

#include <err.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "lib/clock.h"
#include "lib/trace/writer.h"

static void add_responses(struct json_object *to, const struct task *task,
			  const struct task_outcome *outcome)
{
	uint64_t *times = calloc(outcome->completed + 1, sizeof(*times));

	if (!times)
		err(EXIT_FAILURE, NULL);
	for (uint64_t i = 0; i < outcome->completed; i++)
		times[i] = outcome->jobs[i].done_ns - job_release_ns(task, i);
	result_add_times(to, "response_ns", times, outcome->completed);
	free(times);
}

static struct json_object *task_json(const struct outcome *all,
				     unsigned int index)
{
	const struct task_outcome *outcome = all->tasks[index];
	const struct task *task = &all->set->tasks[index];
	uint64_t jobs = task_jobs(all->set, task), misses = 0;
	struct json_object *to = json_object_new_object();

	for (uint64_t job = 0; job < jobs; job++)
		misses += job_has_missed(all, index, job);
	json_add_text(to, "name", task->name);
	json_add_count(to, "period_ns", task->period_ns);
	json_add_count(to, "deadline_ns", task->deadline_ns);
	json_add_count(to, "gpu_ns", outcome->gpu_ns);
	json_add_count(to, "alone_ns", outcome->alone_ns);
	json_add_count(to, "switch_ns", outcome->switch_ns);
	json_add_count(to, "jobs", jobs);
	json_add_count(to, "completed", outcome->completed);
	json_add_count(to, "misses", misses);
	add_responses(to, task, outcome);
	json_add_decimal(to, "bound_ns",
			 outcome->bound_ns ? (double)outcome->bound_ns : NAN);
	json_add_decimal(to, "utilization",
			 round(1e6 * (double)outcome->on_chip_ns /
			       (double)all->set->duration_ns) /
				 1e6);
	json_add_count(to, "preemptions", outcome->preemptions);
	json_add_count(to, "lost_ns", outcome->lost_ns);
	return to;
}

/* Then the policy is not the one that was analysed, or other work had the GPU. */
static bool exceeds_bound(struct json_object *task)
{
	double bound_ns = number_in(task, "bound_ns");

	return bound_ns > 0 &&
	       (number_in(member(task, "response_ns"), "max") > bound_ns ||
		(number_in(task, "misses") > 0 &&
		 bound_ns <= number_in(task, "deadline_ns")));
}

struct json_object *outcome_json(const struct outcome *outcome)
{
	struct json_object *root = json_object_new_object(), *tasks;
	const struct task_set *set = outcome->set;
	bool is_schedulable = true;
	double misses = 0;

	json_add_count(root, "file_version", TASKS_FILE_VERSION);
	json_add_text(root, "policy", outcome->policy);
	json_add_text(root, "clock", clock_name());
	json_add_text(root, "timing", getenv("TYCHO_TIMING"));
	json_add_count(root, "duration_ns", set->duration_ns);
	tasks = json_add_array(root, "tasks");
	for (unsigned int i = 0; i < set->count; i++) {
		struct json_object *task = task_json(outcome, i);
		uint64_t bound_ns = outcome->tasks[i]->bound_ns;

		json_object_array_add(tasks, task);
		misses += number_in(task, "misses");
		is_schedulable &= !exceeds_bound(task) && bound_ns &&
				  bound_ns <= set->tasks[i].deadline_ns;
	}
	json_add_decimal(root, "misses", misses);
	json_object_object_add(root, "schedulable",
			       outcome->is_analysed ?
				       json_object_new_boolean(is_schedulable) :
				       NULL);
	return root;
}

static void print_us(FILE *out, struct json_object *of, const char *key)
{
	if (member(of, key))
		fprintf(out, " %9.1f", number_in(of, key) / 1e3);
	else
		fprintf(out, " %9s", "-");
}

void run_print_table(FILE *out, const void *subject)
{
	struct json_object *run = (struct json_object *)subject, *task;
	bool is_refuted = false;
	double switch_ns = 0;

	fprintf(out, "%g ms on %s under the policy %s (%s clock)\n\n",
		number_in(run, "duration_ns") / 1e6, text_in(run, "chip"),
		text_in(run, "policy"), text_in(run, "clock"));
	fputs("   period       job    jobs  misses  GPU, %  response, us: p50     worst     bound  task\n",
	      out);
	for_each_element(task, member(run, "tasks")) {
		fprintf(out, "%9.1f", number_in(task, "period_ns") / 1e3);
		print_us(out, task, "gpu_ns");
		fprintf(out, " %7.0f %7.0f %7.1f%9s", number_in(task, "jobs"),
			number_in(task, "misses"),
			100 * number_in(task, "utilization"), "");
		print_us(out, member(task, "response_ns"), "p50");
		print_us(out, member(task, "response_ns"), "max");
		print_us(out, task, "bound_ns");
		fprintf(out, "  %s\n", text_in(task, "name"));
		is_refuted |= exceeds_bound(task);
		switch_ns = fmax(switch_ns, number_in(task, "switch_ns"));
	}
	fprintf(out, "\nA preemption costs up to %.1f us. %s\n",
		switch_ns / 1e3,
		is_refuted ?
			"A bound was exceeded, so the analysis does not fit this run." :
		!member(run, "schedulable") ?
			"There is no analysis for such a run." :
		json_object_get_boolean(member(run, "schedulable")) ?
			"By the analysis, every deadline is met." :
			"The analysis does not show that every deadline is met.");
	if (!strcmp(text_in(run, "clock"), "free"))
		fputs("On the free clock the GPU does not keep pace with the periods.\n",
		      out);
}

void outcome_print_csv(FILE *out, const void *subject)
{
	const struct outcome *all = subject;

	fputs("task,job,release_ns,deadline_ns,missed,posted_ns,end_ns,done_ns,response_ns\n",
	      out);
	for (unsigned int i = 0; i < all->set->count; i++) {
		const struct task *task = &all->set->tasks[i];

		for (uint64_t n = 0; n < task_jobs(all->set, task); n++) {
			const struct job_record *job = &all->tasks[i]->jobs[n];
			uint64_t release_ns = job_release_ns(task, n);

			print_csv_text(out, task->name);
			fprintf(out, ",%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",%d,",
				n, release_ns, release_ns + task->deadline_ns,
				job_has_missed(all, i, n));
			if (n >= all->tasks[i]->completed)
				fputs(",,,\n", out);
			else
				fprintf(out,
					"%" PRIu64 ",%" PRIu64 ",%" PRIu64
					",%" PRIu64 "\n",
					job->posted_ns, job->end_ns,
					job->done_ns,
					job->done_ns - release_ns);
		}
	}
}

/* A late job's slice starts where the one before ends, since slices may not overlap. */
void outcome_print_trace(FILE *out, const void *subject)
{
	const struct trace_window window = { out, 0, UINT64_MAX };
	const struct outcome *all = subject;
	uint64_t start_ns = all->start_device_ns;

	if (!clock_is_shared())
		return;
	trace_name_group(out, TRACE_PROBES_GROUP, "Tasks");
	for (unsigned int i = 0; i < all->set->count; i++) {
		const struct task *task = &all->set->tasks[i];
		struct trace_slice slice = { TRACE_PROBES_GROUP, i + 1,
					     .category = "periodic" };

		trace_name_track(out, slice.group, slice.track, "%s",
				 task->name);
		for (uint64_t n = 0; n < all->tasks[i]->completed; n++) {
			slice.start_ns = MAX(start_ns + job_release_ns(task, n),
					     slice.end_ns);
			slice.end_ns =
				start_ns + all->tasks[i]->jobs[n].done_ns;
			trace_add_slice(&window, &slice, "job %" PRIu64 "%s", n,
					job_has_missed(all, i, n) ? ", late" :
								    "");
		}
	}
}
