// SPDX-License-Identifier: MIT
#include "bpf/names/commands.h"

#include <errno.h>
#include <sys/param.h>

#include "model/base/clock.h"

/* The size of each table. Tasks that appear for the first time get only half of each limit. */
#define TASKS_MAX 65536
#define PROCESSES_MAX 16384
#define CREDIT_MAX (COMMAND_LOOKUPS_BURST * COMMAND_LOOKUP_PERIOD)

/* A process has no command line until its exec is done, so it is asked again, ever less often. */
#define TRIES_MAX 10
#define FIRST_RETRY (25 * MILLISECOND)

/* In the index of pids, one that no process has. */
#define NO_PROCESS (IDMAP_NONE - 1)

static struct known_process *process_of(const struct command_names *names, uint64_t instance)
{
	uint32_t at = idmap_get(&names->process_index, instance);

	return at == IDMAP_NONE ? NULL : &names->processes.items[at];
}

static bool is_instance(void *context, uint32_t pid, uint64_t instance)
{
	const struct command_names *names = context;
	struct task_identity leader;

	return names->find(names->find_context, pid, &leader) && leader.id == instance;
}

static void take_reply(void *context, const struct reader_message *reply)
{
	const struct command_names *names = context;
	struct known_process *process = process_of(names, reply->instance);

	if (!process || process->settled)
		return;
	if (reply->size)
		process->command = strndup(reply->payload, MIN(reply->size, NAME_COMMAND_MAX - 1));
	process->settled = reply->size || (reply->err && reply->err != -ETIMEDOUT) ||
			   ++process->tries == TRIES_MAX;
	if (!process->settled)
		process->ask_at = names->looked_at + (FIRST_RETRY << process->tries);
}

int command_names_open(struct command_names *names, task_finder *find, void *context)
{
	int err = reader_open(&names->reader, is_instance, names);

	names->find = find;
	names->find_context = context;
	names->credit = CREDIT_MAX;
	reader_listen(names->reader, READ_COMMAND, take_reply, names);
	return err;
}

void command_names_use(struct command_names *names, uint64_t id, const struct task_label *label,
		       uint64_t alive_at)
{
	uint32_t at = idmap_get(&names->task_index, id);
	size_t next = names->wanted.count;
	bool again;

	if (at != IDMAP_NONE) {
		names->tasks.items[at].used = true;
		return;
	}
	again = idmap_get(&names->wanted_before, id) != IDMAP_NONE;
	if (names->reader && !id_is_fixed(id) && label->pid &&
	    next < (again ? TASKS_MAX : TASKS_MAX / 2) && !array_reserve(&names->wanted, 1) &&
	    idmap_intern(&names->wanted_index, id, next) == next)
		names->wanted.items[names->wanted.count++] =
			(struct wanted_task){ id, alive_at, label->tid, label->pid, again };
}

static bool look_up(struct command_names *names, uint32_t tid, struct task_identity *task)
{
	names->credit -= MIN(names->credit, COMMAND_LOOKUP_PERIOD);
	return names->find(names->find_context, tid, task);
}

/* Returns the index of the process that has @pid now, or NO_PROCESS. */
static uint32_t add_process(struct command_names *names, uint32_t pid)
{
	size_t next = names->processes.count;
	struct task_identity leader;
	uint32_t at;

	if (!look_up(names, pid, &leader) || leader.id != leader.instance ||
	    array_reserve(&names->processes, 1) ||
	    (at = idmap_intern(&names->process_index, leader.instance, next)) == IDMAP_NONE)
		return NO_PROCESS;
	if (at == next)
		names->processes.items[names->processes.count++] =
			(struct known_process){ .instance = leader.instance,
						.found_at = clock_now(),
						.ask_at = names->looked_at,
						.pid = pid,
						.ns_pid = leader.ns_tid,
						.nested = leader.nested };
	names->processes.items[at].used = true;
	return at;
}

/*
 * Gives @task its process if that can be proven. A thread that has exited was part of the process
 * if that had the pid both before and after the thread was seen.
 */
static void join_process(struct command_names *names, const struct wanted_task *wanted,
			 const struct known_process *process, struct known_task *task)
{
	bool is_leader = wanted->tid == wanted->pid;
	bool belongs =
		is_leader ? wanted->id == process->instance : wanted->alive_at > process->found_at;
	uint32_t ns_tid = is_leader ? process->ns_pid : process->nested ? 0 : wanted->tid;
	struct task_identity thread;

	if (!is_leader && (!belongs || !ns_tid) && look_up(names, wanted->tid, &thread) &&
	    thread.id == wanted->id && thread.instance == process->instance) {
		belongs = true;
		ns_tid = thread.ns_tid;
	}
	if (belongs) {
		task->instance = process->instance;
		task->ns_tid = ns_tid;
	}
}

static void add_task(struct command_names *names, const struct wanted_task *wanted)
{
	struct known_task task = { .id = wanted->id, .used = true };
	uint32_t at = idmap_get(&names->pid_index, wanted->pid);

	if (at == IDMAP_NONE) {
		at = add_process(names, wanted->pid);
		idmap_intern(&names->pid_index, wanted->pid, at);
	}
	if (at != NO_PROCESS)
		join_process(names, wanted, &names->processes.items[at], &task);
	if (!array_reserve(&names->tasks, 1) &&
	    idmap_intern(&names->task_index, task.id, names->tasks.count) != IDMAP_NONE)
		names->tasks.items[names->tasks.count++] = task;
}

/* A flood of short-lived tasks leaves half of everything to those that wait for longer. */
static bool has_room(const struct command_names *names, bool again)
{
	size_t share = again ? 1 : 2;

	return names->credit > CREDIT_MAX - CREDIT_MAX / share &&
	       names->tasks.count < TASKS_MAX / share &&
	       names->processes.count < PROCESSES_MAX / share;
}

static void add_tasks(struct command_names *names, bool again)
{
	array_for_each(wanted, &names->wanted)
		if (wanted->again == again && has_room(names, again))
			add_task(names, wanted);
}

static void ask_commands(struct command_names *names, uint64_t now)
{
	array_for_each(process, &names->processes)
		if (process->ask_at && process->ask_at <= now &&
		    reader_ask(names->reader,
			       &(struct reader_message){ .kind = READ_COMMAND,
							 .pid = process->pid,
							 .instance = process->instance }))
			process->ask_at = 0;
}

void command_names_look(struct command_names *names)
{
	struct idmap spare = names->wanted_before;
	uint64_t now = clock_now();

	names->credit = MIN(names->credit + now - names->looked_at, CREDIT_MAX);
	names->looked_at = now;
	idmap_clear(&names->pid_index);
	add_tasks(names, true);
	add_tasks(names, false);
	ask_commands(names, now);
	reader_work(names->reader, 0);

	names->wanted.count = 0;
	names->wanted_before = names->wanted_index;
	names->wanted_index = spare;
	idmap_clear(&names->wanted_index);
}

static int complete_name(const struct known_task *task, const struct known_process *process,
			 struct name_table *into)
{
	const struct name *found = name_table_find(into, NAME_TASK, task->id);
	struct name name;

	if (!found)
		return 0;
	name = *found;
	name.command = process->command;
	name.ns_tid = task->ns_tid;
	name.ns_pid = process->ns_pid;
	return name_table_set(into, &name);
}

/* Forgets the older tasks that the sample did not mention, and then the processes without any. */
static void age(struct command_names *names)
{
	size_t kept = 0, left = names->tasks.count;

	idmap_clear(&names->task_index);
	array_for_each(task, &names->tasks) {
		struct known_process *process = process_of(names, task->instance);

		if (left-- > COMMAND_TASKS_KEPT && !task->used)
			continue;
		if (process)
			process->used = true;
		task->used = false;
		idmap_intern(&names->task_index, task->id, kept);
		names->tasks.items[kept++] = *task;
	}
	names->tasks.count = kept;

	kept = 0;
	idmap_clear(&names->process_index);
	array_for_each(process, &names->processes) {
		if (!process->used) {
			free(process->command);
			continue;
		}
		process->used = false;
		idmap_intern(&names->process_index, process->instance, kept);
		names->processes.items[kept++] = *process;
	}
	names->processes.count = kept;
}

int command_names_report(struct command_names *names, struct task_names *tasks,
			 struct name_table *into)
{
	int err = 0;

	array_for_each(task, &names->tasks) {
		const struct known_process *process = process_of(names, task->instance);

		if (!process)
			continue;
		if (process->settled && !task->complete)
			err = err ?: task_names_resend(tasks, task->id, into);
		task->complete = process->settled;
		err = err ?: complete_name(task, process, into);
	}
	age(names);
	return err;
}

void command_names_free(struct command_names *names)
{
	reader_close(names->reader);
	array_for_each(process, &names->processes)
		free(process->command);
	array_free(&names->processes);
	array_free(&names->tasks);
	array_free(&names->wanted);
	idmap_free(&names->process_index);
	idmap_free(&names->pid_index);
	idmap_free(&names->task_index);
	idmap_free(&names->wanted_index);
	idmap_free(&names->wanted_before);
}
