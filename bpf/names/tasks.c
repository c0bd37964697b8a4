// SPDX-License-Identifier: MIT
#include "bpf/names/tasks.h"

#include <errno.h>

int task_names_use(struct task_names *names, uint64_t id, const struct task_label *label,
		   uint64_t time, struct name_table *into)
{
	char comm[COMM_BYTES + 1] = "";
	struct task_name *task;
	uint32_t at;

	if (array_reserve(&names->tasks, 1) ||
	    (at = idmap_intern(&names->index, id, names->tasks.count)) == IDMAP_NONE)
		return -ENOMEM;
	task = &names->tasks.items[at];
	if (at == names->tasks.count || time >= task->time)
		*task = (struct task_name){ .id = id, .time = time, .label = *label };
	names->tasks.count += at == names->tasks.count;
	task->used = true;

	memcpy(comm, task->label.comm, COMM_BYTES);
	return name_table_set(into, &(struct name){ .id = id,
						    .kind = NAME_TASK,
						    .text = comm,
						    .tid = task->label.tid,
						    .pid = task->label.pid });
}

void task_names_age(struct task_names *names)
{
	size_t kept = 0;

	idmap_clear(&names->index);
	array_for_each(task, &names->tasks) {
		if (!task->used)
			continue;
		task->used = false;
		idmap_intern(&names->index, task->id, kept);
		names->tasks.items[kept++] = *task;
	}
	names->tasks.count = kept;
}

void task_names_free(struct task_names *names)
{
	array_free(&names->tasks);
	idmap_free(&names->index);
}
