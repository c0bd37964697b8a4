// SPDX-License-Identifier: MIT
#include "bpf/sample/unseen_programs.h"

#include <sys/param.h>

#include "bpf/kernel/task_iterator.h"
#include "model/base/clock.h"

/* Listings are frequent at first, when a command may still be a script that starts the program. */
#define FIRST_PERIOD (50 * MILLISECOND)
#define LAST_PERIOD (3 * SECOND)

/* A program may load its runtime after its start, so it is read at listings 1, 2 and 4. */
#define LAST_READING 4

static struct scope_process *find(struct unseen_programs *programs, uint64_t instance)
{
	for (size_t at = 0; at < programs->count; at++)
		if (programs->processes[at].instance == instance)
			return &programs->processes[at];
	return NULL;
}

static void receive(void *context, const struct reader_message *reply)
{
	struct unseen_programs *programs = context;
	struct scope_process *process = find(programs, reply->instance);
	unseen_set unseen;

	if (reply->size != sizeof(unseen))
		return;
	memcpy(&unseen, reply->payload, sizeof(unseen));
	unseen &= UNSEEN_BIT(UNSEEN_KINDS) - 1;
	programs->found |= unseen;
	if (process)
		process->unseen |= unseen;
}

void unseen_programs_start(struct unseen_programs *programs, struct tracer *tracer,
			   struct reader *reader, const struct collector_config *config)
{
	if (!reader || !(config->classes & CLASS_BIT(CLASS_USER)) ||
	    !(config_selects_tasks(config) || config->filter->cgroups.count))
		return;
	programs->tracer = tracer;
	programs->reader = reader;
	reader_listen(reader, READ_UNSEEN, receive, programs);
}

static int visit_task(const struct task_snapshot *task, void *context)
{
	struct unseen_programs *programs = context;
	struct scope_process *process = find(programs, task->instance);
	struct reader_message request = { .kind = READ_UNSEEN,
					  .pid = task->label.pid,
					  .instance = task->instance };
	unsigned int listing;

	if (!process && programs->count < UNSEEN_PROCESSES_MAX) {
		process = &programs->processes[programs->count++];
		*process = (struct scope_process){ .instance = task->instance };
	}
	if (!process || process->listed == programs->listed)
		return 0;
	process->listed = programs->listed;
	listing = process->listings + 1;
	if (listing <= LAST_READING &&
	    (!powerof2(listing) || reader_ask(programs->reader, &request)))
		process->listings = listing;
	return 0;
}

void unseen_programs_look(struct unseen_programs *programs, uint64_t now)
{
	size_t kept = 0;

	if (!programs->tracer || now - programs->listed < programs->period)
		return;
	programs->listed = now;
	programs->period = MIN(programs->period * 2 ?: FIRST_PERIOD, LAST_PERIOD);
	task_iterator_scope(programs->tracer, visit_task, programs);
	for (size_t at = 0; at < programs->count; at++)
		if (programs->processes[at].listed == now)
			programs->processes[kept++] = programs->processes[at];
	programs->count = kept;
}

unseen_set unseen_programs_take(struct unseen_programs *programs)
{
	unseen_set unseen = programs->found;

	programs->found = 0;
	for (size_t at = 0; at < programs->count; at++)
		unseen |= programs->processes[at].unseen;
	return unseen;
}
