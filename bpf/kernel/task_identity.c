// SPDX-License-Identifier: MIT
#include "bpf/kernel/task_identity.h"

#include "bpf/kernel/memory.h"
#include "bpf/kernel/task_iterator.h"

void task_identities_start(struct task_identities *identities, struct tracer *tracer)
{
	identities->tracer = tracer;
	if (MEMBER_OFFSETS(&tracer->types, AT_MEMBER(identities, task_struct, thread_pid),
			   AT_MEMBER(identities, pid, level), AT_MEMBER(identities, pid, numbers)))
		identities->number_size = kernel_types_size(&tracer->types, "upid");
}

static uint32_t read_number(struct tracer *tracer, uint64_t address)
{
	uint32_t number;

	return kernel_memory_read(tracer, address, &number, sizeof(number)) ? 0 : number;
}

/* A struct upid begins with its number. */
static uint32_t number_at(const struct task_identities *identities, uint64_t pid, uint64_t level)
{
	return read_number(identities->tracer,
			   pid + identities->numbers + level * (uint64_t)identities->number_size);
}

static void read_inner_id(const struct task_identities *identities,
			  const struct task_snapshot *snapshot, struct task_identity *task)
{
	struct tracer *tracer = identities->tracer;
	uint64_t pid = kernel_memory_word(tracer, snapshot->address + identities->thread_pid);
	uint32_t level = read_number(tracer, pid + identities->level);
	uint32_t ns_tid = number_at(identities, pid, level);

	/* Nothing is locked, so check last that this still is the task's struct pid. */
	if (number_at(identities, pid, 0) != snapshot->thread)
		return;
	task->ns_tid = ns_tid;
	task->nested = level > tracer->programs->bss->pid_level;
}

bool task_identities_find(void *context, uint32_t tid, struct task_identity *task)
{
	const struct task_identities *identities = context;
	struct task_snapshot snapshot;

	if (task_iterator_one(identities->tracer, tid, &snapshot))
		return false;
	*task = (struct task_identity){ .id = snapshot.id, .instance = snapshot.instance };
	if (identities->number_size > 0)
		read_inner_id(identities, &snapshot, task);
	return true;
}
