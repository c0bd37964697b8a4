// SPDX-License-Identifier: MIT
#include "bpf/kernel/task_iterator.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include <bpf/bpf.h>

#define SNAPSHOT_HEAD_BYTES offsetof(struct task_snapshot, frames)

static int read_snapshots(FILE *file, task_visitor *visit, void *context)
{
	struct task_snapshot task;
	int result = 0;

	while (!result) {
		if (fread(&task, SNAPSHOT_HEAD_BYTES, 1, file) != 1 ||
		    task.frame_count > STACK_FRAMES_MAX ||
		    fread(task.frames, sizeof(*task.frames), task.frame_count, file) !=
			    task.frame_count)
			return feof(file) ? 0 : -EIO;
		result = visit(&task, context);
	}
	return result;
}

static int iterate(struct tracer *tracer, uint32_t tid, task_visitor *visit, void *context)
{
	union bpf_iter_link_info which = { .task.tid = tid };
	LIBBPF_OPTS(bpf_link_create_opts, options, .iter_info = &which,
		    .iter_info_len = sizeof(which));
	int program = bpf_program__fd(tracer->programs->progs.snapshot_task), link, fd, err;
	FILE *file;

	if (program < 0)
		return -EOPNOTSUPP;
	tracer->programs->bss->unwind_all_tasks = tid != 0;
	link = bpf_link_create(program, 0, BPF_TRACE_ITER, &options);
	if (link < 0)
		return link;
	fd = bpf_iter_create(link);
	close(link);
	if (fd < 0)
		return fd;
	file = fdopen(fd, "r");
	if (!file) {
		close(fd);
		return -ENOMEM;
	}
	err = read_snapshots(file, visit, context);
	fclose(file);
	/* This call may be nested in an iteration that must not unwind every task. */
	tracer->programs->bss->unwind_all_tasks = false;
	return err;
}

int task_iterator_all(struct tracer *tracer, task_visitor *visit, void *context)
{
	return iterate(tracer, 0, visit, context);
}

int task_iterator_scope(struct tracer *tracer, task_visitor *visit, void *context)
{
	int err;

	tracer->programs->bss->only_scope = true;
	err = iterate(tracer, 0, visit, context);
	tracer->programs->bss->only_scope = false;
	return err;
}

static int copy_snapshot(const struct task_snapshot *task, void *copy)
{
	memcpy(copy, task, SNAPSHOT_HEAD_BYTES + task->frame_count * sizeof(*task->frames));
	return 1;
}

int task_iterator_one(struct tracer *tracer, uint32_t tid, struct task_snapshot *task)
{
	int found = tid ? iterate(tracer, tid, copy_snapshot, task) : -EINVAL;

	if (found <= 0)
		return found ?: -ESRCH;
	/* Before Linux 6.1 an iterator cannot be limited to one thread. */
	return task->label.tid == tid ? 0 : -EOPNOTSUPP;
}

bool task_read_user(struct tracer *tracer, const struct task_snapshot *task, struct user_task *user)
{
	struct user_task *query = &tracer->programs->bss->user_task;

	*query = (struct user_task){ .task = task->address };
	tracer_run(tracer->programs->progs.read_user_task);
	*user = *query;
	return user->instance;
}
