// SPDX-License-Identifier: MIT
/*
 * Finds the rwsem for which a CPU spins, at each sample of the CPU profiler. This needs can_read.
 *
 * A writer spins for an rwsem before contention_begin, and fires no tracepoint if that gets it the
 * lock. While it spins, a register points to the rwsem or to its queue of spinners. This program
 * looks for such a register, and the poller then checks by the stack that the CPU was spinning.
 */
#include "bpf/progs/core/wait.h"
#include "bpf/progs/locks/identity.h"
#include "bpf/progs/locks/owner.h"
#include "bpf/progs/shared/spin_note.h"

#define REGISTERS_MAX 32

/* The bits that can be set in an rwsem's count: three flags and a number of readers. */
#define RWSEM_COUNT_BITS (UINT64_C(7) | (uint64_t)(THREAD_IDS - 1) << RWSEM_READER_SHIFT)

/* How a struct rw_semaphore begins. User space has checked this. */
struct rwsem_head {
	uint64_t count, owner;
	uint32_t last_spinner; /* its CPU plus 1, or 0 */
};

/* The number of general registers with which the program's context begins. */
const volatile uint32_t spin_registers;
const volatile struct spin_ring_size spin_ring_size;

MAPPED_ARRAY(struct spin_note) spin_notes SEC(".maps");

static __always_inline bool is_kernel_pointer(uint64_t word)
{
	return word >> 56 == 0xff && word % sizeof(uint64_t) == 0 && word < (uint64_t)-4096;
}

/* Whether @address looks like an rwsem with spinners that the current task does not own. */
__noinline int spin_is_rwsem(uint64_t address)
{
	struct rwsem_head head;
	uint64_t owner;

	if (!is_kernel_pointer(address) ||
	    bpf_probe_read_kernel(&head, sizeof(head), (void *)address))
		return false;
	owner = head.owner & ~OWNER_FLAGS;
	return head.last_spinner - 1 < bucket_counts.cpus && !(head.count & ~RWSEM_COUNT_BITS) &&
	       (!owner || is_kernel_pointer(owner)) && head.owner != bpf_get_current_task();
}

/* Adds what @word points to, to the rwsem @found so far. Two different ones give ID_OTHER. */
__noinline uint64_t spin_add_register(uint64_t found, uint64_t word)
{
	if (!spin_is_rwsem(word)) {
		word -= offsetof(struct rwsem_head, last_spinner);
		if (!spin_is_rwsem(word))
			return found;
	}
	return !found || found == word ? word : ID_OTHER;
}

/* Notes the lock at @address, unless the task is out of scope or its spinning is traced. */
__noinline int spin_note_lock(uint64_t address, uint64_t now)
{
	struct wait_event event = { .type = TYPE_RWSEM_WRITE,
				    .cpu = bpf_get_smp_processor_id(),
				    .context = CONTEXT_TASK };
	struct hook_state *hook = hook_state_of(SOURCE_CONTENTION, event.cpu);
	struct spin_note *note =
		array_at(&spin_notes, spin_note_index(&spin_ring_size, event.cpu, now));
	struct lock_label label = { .address = address };

	/* No hook can interrupt this program, so their state is free unless it interrupted one. */
	if (!note || !hook || hook->sequence & 1 || !wait_is_wanted(&event))
		return 0;
	/* The first in the queue spins too, within its wait. */
	if (slot_find_for_thread(slot_open_state(SOURCE_CONTENTION, task_current_thread(),
						 address)) != SLOT_NONE)
		return 0;
	hook->generation = READ_ONCE(shared_state.generation);
	note->lock = identity_of_lock(hook, &label, address, event.type);
	note->time = now;
	return 0;
}

/* The result lets the kernel go on to record the sample. */
SEC("?perf_event")
int locate_spin(const uint64_t *registers)
{
	uint64_t now = bpf_ktime_get_ns(), found = ID_NONE;

#pragma unroll
	for (uint32_t at = 0; at < REGISTERS_MAX; at++)
		if (at < spin_registers)
			found = spin_add_register(found, READ_ONCE(registers[at]));
	if (!id_is_fixed(found))
		spin_note_lock(found, now);
	return 1;
}
