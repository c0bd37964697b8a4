// SPDX-License-Identifier: MIT
#include "bpf/names/tasks.h"

#include <errno.h>

/* With this many tasks remembered, the renames of other tasks are ignored. */
#define TASKS_MAX 65536

/* Returns the task, which takes @label unless it has a later one, or NULL without memory. */
static struct task_name *update(struct task_names *names, uint64_t id,
				const struct task_label *label, uint64_t time)
{
	struct task_name *task;
	uint32_t at;

	if (array_reserve(&names->tasks, 1) ||
	    (at = idmap_intern(&names->index, id, names->tasks.count)) == IDMAP_NONE)
		return NULL;
	task = &names->tasks.items[at];
	if (at == names->tasks.count)
		names->tasks.items[names->tasks.count++] = (struct task_name){ .id = id };
	if (time >= task->time) {
		task->time = time;
		task->label = *label;
	}
	return task;
}

static int send_name(struct task_name *task, struct name_table *into)
{
	char comm[COMM_BYTES + 1] = "";

	task->used = task->sent = true;
	memcpy(comm, task->label.comm, COMM_BYTES);
	return name_table_set(into, &(struct name){ .id = task->id,
						    .kind = NAME_TASK,
						    .text = comm,
						    .tid = task->label.tid,
						    .pid = task->label.pid });
}

int task_names_use(struct task_names *names, uint64_t id, const struct task_label *label,
		   uint64_t time, struct name_table *into)
{
	struct task_name *task = update(names, id, label, time);

	return task ? send_name(task, into) : -ENOMEM;
}

int task_names_resend(struct task_names *names, uint64_t id, struct name_table *into)
{
	uint32_t at = idmap_get(&names->index, id);
	struct task_name *task = at == IDMAP_NONE ? NULL : &names->tasks.items[at];

	return task && task->sent ? send_name(task, into) : 0;
}

/* An unknown task is remembered too, since its waits may still be in the kernel's tables. */
static int handle_rename(void *context, void *data, size_t size __attribute__((unused)))
{
	const struct task_rename *event = data;
	struct task_names *names = context;

	if (names->tasks.count < TASKS_MAX || idmap_get(&names->index, event->id) != IDMAP_NONE) {
		struct task_name *task = update(names, event->id, &event->label, event->time);

		if (!task || (task->sent && send_name(task, names->into)))
			return -ENOMEM;
	}
	/* Stop here, or tasks that keep renaming themselves could hold the poller for ever. */
	return event->time > names->until ? -EAGAIN : 0;
}

void task_names_configure(struct tracer *tracer)
{
	if (tracer->can_read)
		tracer_want(tracer, tracer->programs->progs.on_task_rename);
}

int task_names_start(struct task_names *names, struct tracer *tracer)
{
	if (!TRACER_ATTACH(tracer, on_task_rename))
		return 0;
	names->renames = ring_buffer__new(bpf_map__fd(tracer->programs->maps.task_renames),
					  handle_rename, names, NULL);
	return names->renames ? 0 : -errno;
}

int task_names_read(struct task_names *names, uint64_t now, struct name_table *into)
{
	names->into = into;
	names->until = now;
	return names->renames && ring_buffer__consume(names->renames) == -ENOMEM ? -ENOMEM : 0;
}

void task_names_age(struct task_names *names)
{
	size_t kept = 0, left = names->tasks.count;

	idmap_clear(&names->index);
	array_for_each(task, &names->tasks) {
		if (left-- > TASK_NAMES_KEPT && !task->used)
			continue;
		task->used = false;
		idmap_intern(&names->index, task->id, kept);
		names->tasks.items[kept++] = *task;
	}
	names->tasks.count = kept;
}

void task_names_free(struct task_names *names)
{
	ring_buffer__free(names->renames);
	array_free(&names->tasks);
	idmap_free(&names->index);
}
