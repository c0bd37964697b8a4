// SPDX-License-Identifier: MIT
#include "bpf/progs/locks/reader.h"

#include "bpf/progs/core/task_iterator.h"
#include "bpf/progs/kernel/process.h"
#include "bpf/progs/kernel/task.h"

/* Behind a longer queue no reader is named, unless the kernel keeps its record up to date. */
#define QUEUE_SEARCHED 64

#define X86_NO_RESULT_YET (-38) /* -ENOSYS */

struct pt_regs___reader {
	/* These exist on x86-64. */
	int64_t orig_ax, ax;

	/* These exist on arm64. */
	uint64_t orig_x0;
	int syscallno;
} RELOCATED;

struct task_struct___reader {
	unsigned int __state, flags;
} RELOCATED;

/* Whether a reader that leaves an rwsem removes itself from the lock's owner. */
const volatile bool readers_clear_owner;

/*
 * A system call's result replaces a known value among the saved registers: a placeholder on x86-64,
 * and on arm64 the first argument, which is the first word there.
 */
static __always_inline bool is_in_system_call(uint64_t task)
{
	struct pt_regs___reader *registers = (void *)task_registers(task);

	if (bpf_core_field_exists(registers->orig_ax))
		return BPF_CORE_READ(registers, orig_ax) >= 0 &&
		       BPF_CORE_READ(registers, ax) == X86_NO_RESULT_YET;
	return bpf_core_field_exists(registers->orig_x0) &&
	       BPF_CORE_READ(registers, syscallno) >= 0 &&
	       BPF_CORE_READ(registers, orig_x0) == read_word((uint64_t)registers);
}

/* No task holds a lock in user space, and hardly any does in an interruptible sleep. */
__noinline int reader_is_busy_in_kernel(uint64_t address)
{
	struct task_struct___reader *task = (void *)address;
	uint32_t state;

	if (!can_read)
		return false;
	state = BPF_CORE_READ(task, __state);
	if (state && state != TASK_WAKING)
		return task_state_is_blocked(state);
	return BPF_CORE_READ(task, flags) & (PF_KTHREAD | PF_IO_WORKER) ||
	       is_in_system_call(address);
}

struct queue_search {
	uint64_t task, first, link;
	uint64_t task_offset; /* in a waiter, which begins with its link */
	uint64_t absent;
};

static long search_queue(uint32_t index __attribute__((unused)), struct queue_search *search)
{
	if (read_word(search->link + search->task_offset) == search->task)
		return 1;
	search->link = read_word(search->link);
	if (search->link != search->first)
		return 0;
	search->absent = true;
	return 1;
}

/*
 * A reader that has left often comes back, and then sleeps behind the writer. Only the queue shows
 * that, since a task that is out of scope has no slot.
 */
__noinline int reader_is_outside_queue(uint64_t task, uint64_t first_waiter, uint32_t task_offset)
{
	struct queue_search search = { task, first_waiter, first_waiter, task_offset, false };

	if (!can_read)
		return false;
	bpf_loop(QUEUE_SEARCHED, search_queue, &search, 0);
	return search.absent != 0;
}

__noinline int reader_seems_present(uint64_t task, uint64_t first_waiter, uint32_t task_offset)
{
	if (!process_task_exists(task))
		return false;
	return readers_clear_owner || (reader_is_busy_in_kernel(task) &&
				       reader_is_outside_queue(task, first_waiter, task_offset));
}
