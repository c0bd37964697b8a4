/* SPDX-License-Identifier: MIT */
/*
 * Adds command lines and ids in containers to the names of tasks, on the poller's thread. No hook
 * takes part, so a process must still exist at the drain in which one of its tasks first appears.
 *
 * A command line is read once for each process instance. That takes the process's mmap_lock, so it
 * is left to helper processes. They have a reader of their own, since a stuck process must not
 * delay the verdicts that waits are held back for.
 */
#ifndef LOCKTOP_BPF_NAMES_COMMANDS_H
#define LOCKTOP_BPF_NAMES_COMMANDS_H

#include "bpf/kernel/task_identity.h"
#include "bpf/names/tasks.h"
#include "model/programs/reader.h"

/* Look-ups of tasks are limited to this many at once, and then to one in each period. */
#define COMMAND_LOOKUPS_BURST 2048
#define COMMAND_LOOKUP_PERIOD (2 * MILLISECOND)

/* The newest tasks, up to this many, are remembered while idle. */
#define COMMAND_TASKS_KEPT 4096

/* A task that has appeared since the last look, and is not known. */
struct wanted_task {
	uint64_t id, alive_at;
	uint32_t tid, pid;
	bool again; /* it was wanted at the look before too */
};

struct known_task {
	uint64_t id;
	uint64_t instance; /* of its process, or 0 if that was found too late */
	uint32_t ns_tid;
	bool used;     /* in the current sample */
	bool complete; /* a sample has had all that there is to know */
};

struct known_process {
	uint64_t instance;
	uint64_t found_at;
	uint64_t ask_at; /* when to ask for the command line, or 0 */
	char *command;
	uint32_t pid, ns_pid;
	uint8_t tries;
	bool nested;
	bool settled; /* the command line has been read, or never will be */
	bool used;
};

/* A zeroed struct adds nothing to any name. */
struct command_names {
	struct reader *reader;
	task_finder *find;
	void *find_context;

	ARRAY(struct wanted_task) wanted;
	struct idmap wanted_index, wanted_before;
	ARRAY(struct known_task) tasks;
	struct idmap task_index;
	ARRAY(struct known_process) processes;
	struct idmap process_index;
	struct idmap pid_index; /* the processes that the current look has found */
	uint64_t credit;	/* the time that has been saved up for look-ups */
	uint64_t looked_at;
};

/* No thread may be running. */
int command_names_open(struct command_names *names, task_finder *find, void *context);

/* Notes that the task @id has appeared. @alive_at is a time at which it surely existed, or 0. */
void command_names_use(struct command_names *names, uint64_t id, const struct task_label *label,
		       uint64_t alive_at);

/* Looks up the tasks that have appeared. */
void command_names_look(struct command_names *names);

/*
 * Completes the names of tasks in the sample's table @into, and has @tasks send earlier ones again
 * of which more is known by now. Call it once for each sample.
 */
int command_names_report(struct command_names *names, struct task_names *tasks,
			 struct name_table *into);

void command_names_free(struct command_names *names);

#endif
