// SPDX-License-Identifier: MIT
#include "bpf/sample/task_times.h"

#include <errno.h>
#include <sys/param.h>
#include <sys/resource.h>

#include "bpf/kernel/task_iterator.h"

/* Readings take at most one part in this many of a CPU. In between, the last rates stand in. */
#define COST_RATIO 100

/* A task that is switched out this often each second is at work, so its sleep is of interest. */
#define BUSY_SWITCHES 5

/* Stands for locktop, which is the heir of the command. The iterator never yields this thread. */
#define OWN_THREAD 0

struct visit {
	const struct task_times *times;
	struct task_reading *reading;
};

static struct task_time *find(const struct task_reading *reading, uint32_t thread)
{
	uint32_t at = idmap_get(&reading->index, thread);

	return at == IDMAP_NONE ? NULL : &reading->tasks.items[at];
}

static int add(struct task_reading *reading, struct task_time task)
{
	uint32_t at = array_reserve(&reading->tasks, 1) ?
			      IDMAP_NONE :
			      idmap_intern(&reading->index, task.thread, reading->tasks.count);

	if (at == reading->tasks.count)
		reading->tasks.items[reading->tasks.count++] = task;
	return at == IDMAP_NONE ? -ENOMEM : 0;
}

static int add_snapshot(const struct task_snapshot *task, void *context)
{
	const struct visit *visit = context;
	pid_t command = visit->times->command;
	uint32_t heir = task->thread == task->process ? task->parent : task->process;

	return add(
		visit->reading,
		(struct task_time){
			.thread = task->thread,
			.heir = command && task->label.tid == (uint32_t)command ? OWN_THREAD : heir,
			.in_scope = task->in_scope,
			.ran = task->run_time,
			.runnable = task->runnable_time,
			.switches = task->switches,
			.inherited = task->exited_time,
		});
}

static uint64_t time_of_own_children(void)
{
	struct rusage usage = { 0 };

	getrusage(RUSAGE_CHILDREN, &usage);
	return (uint64_t)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * SECOND +
	       (uint64_t)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * MICROSECOND;
}

static int take_reading(const struct task_times *times, struct task_reading *reading)
{
	int err =
		task_iterator_scope(times->tracer, add_snapshot, &(struct visit){ times, reading });

	reading->time = clock_now();
	if (err || !times->command)
		return err;
	return add(reading,
		   (struct task_time){ .thread = OWN_THREAD, .inherited = time_of_own_children() });
}

static void free_reading(struct task_reading *reading)
{
	array_free(&reading->tasks);
	idmap_free(&reading->index);
}

/* Tells the heirs in @now how much of what they inherit has been counted already. */
static void settle_exits(const struct task_reading *before, const struct task_reading *now)
{
	array_for_each(task, &before->tasks) {
		const struct task_time *gone = find(now, task->thread) ? NULL : task;

		/* Ids that were reused could form a cycle. */
		for (size_t steps = 0; gone && steps < before->tasks.count; steps++) {
			struct task_time *heir = find(now, gone->heir);

			if (heir)
				heir->counted += task->ran + task->inherited + task->overdue;
			gone = heir ? NULL : find(before, gone->heir);
		}
	}
}

/*
 * What @task has inherited that is not yet counted. A reading takes a while, so a child may be gone
 * from it before its time shows in its heir. Time that fails to come by the next reading never
 * will.
 */
static uint64_t new_inheritance(const struct task_time *before, struct task_time *task)
{
	uint64_t time = time_increase(before->inherited + before->overdue, task->inherited);

	task->overdue = time_increase(time, task->counted);
	return time_increase(task->counted, time);
}

static struct activity compare(const struct task_times *times, const struct task_reading *now)
{
	static const struct task_time unborn;
	uint64_t span = now->time - times->last.time, ran = 0, exited = 0, asleep = 0;

	settle_exits(&times->last, now);
	array_for_each(task, &now->tasks) {
		const struct task_time *before = find(&times->last, task->thread);
		uint64_t own;

		if (!before || before->ran > task->ran)
			before = &unborn;
		exited += new_inheritance(before, task);
		if (!task->in_scope)
			continue;
		/* A task that has moved into a cgroup in scope brings its past along. */
		own = before == &unborn ? MIN(task->ran, span) : task->ran - before->ran;
		ran += own;
		if (before != &unborn &&
		    time_increase(before->switches, task->switches) * (SECOND / BUSY_SWITCHES) >=
			    span)
			asleep += time_increase(
				own + time_increase(before->runnable, task->runnable), span);
	}
	/* Exited tasks have no known CPU or cgroup, so in such a scope they must be negligible. */
	if (!times->gives_cpu || (!times->places_exited && exited > ran / 10))
		return (struct activity){ .asleep = { asleep, span } };
	return (struct activity){ .cpu = { ran + (times->places_exited ? exited : 0), span },
				  .asleep = { asleep, span } };
}

/* Returns false if the tasks cannot be listed. */
static bool measure(struct task_times *times)
{
	uint64_t start = clock_read(CLOCK_THREAD_CPUTIME_ID);
	struct task_reading now = { 0 };

	if (take_reading(times, &now)) {
		free_reading(&now);
		return false;
	}
	if (times->last.time)
		times->activity = compare(times, &now);
	free_reading(&times->last);
	times->last = now;
	times->cost = clock_read(CLOCK_THREAD_CPUTIME_ID) - start;
	return true;
}

void task_times_start(struct task_times *times, struct tracer *tracer,
		      const struct collector_config *config)
{
	const struct filter *filter = config->filter;
	bool by_task = config_selects_tasks(config);

	/* From within a PID namespace, the iterator may see none of a cgroup's tasks. */
	if (filter->types ||
	    !(by_task || (filter->cgroups.count && !tracer->programs->bss->pid_level)))
		return;
	*times = (struct task_times){
		.tracer = tracer,
		.command = config->command,
		.gives_cpu = !config_is_accounted_whole(config),
		.places_exited = !filter->cpus.count && !filter->cgroups.count,
	};
	measure(times);
}

static struct time_spent same_rate(struct time_spent spent, uint64_t span)
{
	if (!spent.span)
		return spent;
	return (struct time_spent){
		(uint64_t)((double)spent.time / (double)spent.span * (double)span), span
	};
}

void task_times_report(struct task_times *times, struct sample *sample, bool last)
{
	const struct activity *latest = &times->activity;
	uint64_t length = sample->end - sample->start, unread;
	bool due;

	if (!times->tracer)
		return;
	unread = clock_now() - times->last.time;
	due = last || !latest->asleep.span || unread >= times->cost * COST_RATIO;
	if (due && !measure(times))
		return;
	activity_merge(&sample->activity,
		       &(struct activity){ .cpu = same_rate(latest->cpu, length),
					   .asleep = same_rate(latest->asleep, length) });
}

void task_times_free(struct task_times *times)
{
	free_reading(&times->last);
}
