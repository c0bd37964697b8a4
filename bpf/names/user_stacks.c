// SPDX-License-Identifier: MIT
#include "bpf/names/user_stacks.h"

#include <errno.h>

#include "bpf/kernel/task_iterator.h"

#define CHANGED_MAX 8192

static int has_id(const struct task_snapshot *task, void *id)
{
	return task->id == *(uint64_t *)id;
}

/* A process's instance id is the task id of its main thread, even after that thread has exited. */
static bool is_instance(void *tracer, uint32_t pid, uint64_t instance)
{
	struct task_snapshot task;
	int err = task_iterator_one(tracer, pid, &task);

	if (err == -EOPNOTSUPP)
		return task_iterator_all(tracer, has_id, &instance) > 0;
	return !err && task.id == instance;
}

static int store(struct user_stack_names *names, const struct name *stack)
{
	return name_table_set(names->known, stack) ?: name_table_set(&names->changed, stack);
}

static void take_reply(void *context, const struct reader_message *reply)
{
	struct user_stack_names *names = context;
	struct name *known = name_table_edit(names->known, NAME_STACK, reply->id);
	struct name stack = { .id = reply->id, .kind = NAME_STACK, .text = (char *)reply->payload };

	if (known && reply->err == -ETIMEDOUT)
		known->asked_frames = 0;
	if (!reply->size || stack.text[reply->size - 1])
		return;
	stack.asked_frames = known ? known->asked_frames : 0;
	names->err = names->err ?: store(names, &stack);
}

int user_stack_names_open_reader(struct user_stack_names *names, struct reader **reader,
				 struct tracer *tracer)
{
	int err = reader_open(reader, is_instance, tracer);

	names->reader = *reader;
	reader_listen(names->reader, READ_FRAME_NAMES, take_reply, names);
	return err;
}

void user_stack_names_free(struct user_stack_names *names)
{
	name_table_free(&names->changed);
}

int user_stack_names_add(struct user_stack_names *names, const struct user_stack *unwound,
			 const struct frame_names_request *frames)
{
	uint64_t id = unwound->id;
	const struct name *known = name_table_find(names->known, NAME_STACK, id);
	struct reader_message request = { .kind = READ_FRAME_NAMES,
					  .pid = unwound->pid,
					  .instance = unwound->instance,
					  .id = id,
					  .time = unwound->asked_at,
					  .payload = frames,
					  .size = frame_names_request_size(frames) };
	uint64_t hash = hash_text(request.payload, request.size);
	struct name stack = { .id = id, .kind = NAME_STACK };
	int err;

	if (known && known->asked_frames == hash) {
		name_table_touch(names->known, NAME_STACK, id);
		return 0;
	}
	stack.asked_frames = reader_ask(names->reader, &request) ? hash : 0;
	stack.text = frame_names_as_hex(frames);
	err = stack.text ? store(names, &stack) : -ENOMEM;
	free(stack.text);
	return err;
}

int user_stack_names_report(struct user_stack_names *names, struct name_table *into, bool complete)
{
	if (!names->err && (complete || names->changed.names.count > CHANGED_MAX)) {
		names->err = name_table_merge(into, &names->changed);
		name_table_free(&names->changed);
	}
	return names->err;
}
