// SPDX-License-Identifier: MIT
#include "bpf/progs/locks/proofs.h"

#include "bpf/progs/kernel/descriptor.h"
#include "bpf/progs/kernel/socket.h"
#include "bpf/progs/kernel/task.h"
#include "bpf/progs/locks/memory_map.h"
#include "bpf/progs/locks/owner.h"

/* Older kernels allow 8 frames of calls. The hook has used 4 when it gets here, and this file
 * uses 4. */

#define OPENERS 1024

/* holder.bpf.c has these, by the type of lock. */
extern const volatile int32_t owner_offsets[TYPE_SET_BITS];

struct proof proofs[PROOFS_MAX] CACHE_ALIGNED;

/* A descriptor that led to the struct at `start`. It is proven at each use, and needs no lock. */
static struct opener {
	uint64_t start, task;
	uint32_t descriptor;
} openers[OPENERS] CACHE_ALIGNED;

static __always_inline struct opener *opener_of(uint64_t start)
{
	return &openers[within(hash_add(HASH_SEED, start), OPENERS)];
}

static __always_inline const struct proof *proof_at(uint32_t index)
{
	return &proofs[within(index, PROOFS_MAX)];
}

/* Returns 0 at a word that is no pointer, since a read that faults is slow. */
__noinline uint64_t proofs_follow(const struct chain *chain, uint64_t address)
{
	if (!can_read || !chain)
		return 0;
	for (uint32_t at = 0; at < CHAIN_READS_MAX && at < chain->reads; at++) {
		if (address < memory_map.start)
			return 0;
		address = read_word(address + (uint64_t)chain->offsets[at]);
	}
	return address + (uint64_t)chain->last;
}

/* Returns the object of the struct at @start if the proof holds, and otherwise 0. */
static __always_inline uint64_t apply(uint32_t index, uint64_t start, const struct opener *opener)
{
	const struct proof *proof = proof_at(index);
	uint64_t origin = start, end, object;

	if (proof->from_file) {
		if (opener->start != start)
			return 0;
		origin = descriptor_file(opener->task, opener->descriptor);
	}
	end = proofs_follow(&proof->forth, origin);
	if (!in_direct_map((void *)end) || end != proofs_follow(&proof->back, start))
		return 0;
	object = proofs_follow(&proof->object, origin);
	if (proof->mark_value && proofs_follow(&proof->mark, object) != proof->mark_value)
		return 0;
	return in_direct_map((void *)object) ? object : 0;
}

static __always_inline uint64_t read_field(uint64_t object, struct proof_field field)
{
	uint64_t word = field.bytes ? read_word(object + field.offset) : 0;

	return field.bytes == sizeof(uint32_t) ? (uint32_t)word : word;
}

/* Tells apart the objects of the structs that occupy one address in turn. */
__noinline uint64_t proofs_instance_id(uint32_t index, uint64_t object, const struct opener *opener)
{
	const struct proof *proof = proof_at(index);
	struct task_struct___task *task;

	if (!can_read || !opener)
		return 0;
	task = (void *)opener->task;
	if (proof->kind == OBJECT_DESCRIPTOR)
		return hash_pair(BPF_CORE_READ(task, group_leader, start_time), opener->descriptor);
	return hash_pair(read_field(object, proof->instance[0]),
			 read_field(object, proof->instance[1]));
}

/* Completes the label if the proof holds. */
__noinline int proofs_try(struct lock_cache_entry *cached, uint32_t index,
			  const struct opener *opener)
{
	const struct proof *proof = proof_at(index);
	struct task_struct___task *task;
	struct lock_label *label;
	uint64_t start, object;

	if (!can_read || !cached || !opener)
		return false;
	label = &cached->label;
	start = label->address - label->offset;
	object = apply(index, start, opener);
	if (!object)
		return false;
	cached->proof = index;
	label->enclosing = ENCLOSING_PROVEN;
	label->proven_type = proof->type;
	label->object_kind = proof->kind;
	label->instance_id = cached->object_id = proofs_instance_id(index, object, opener);
	if (proof->kind == OBJECT_SOCKET) {
		label->socket.inode = read_field(object, proof->instance[0]);
		label->instance_id =
			hash_add(label->instance_id, socket_describe(&label->socket, start));
	} else if (proof->kind == OBJECT_DESCRIPTOR) {
		task = (void *)opener->task;
		task_describe(BPF_CORE_READ(task, group_leader), TASK_BARE, &label->process);
		label->descriptor = opener->descriptor;
	} else {
		label->object = object;
	}
	return true;
}

/* Tries the proof with each descriptor that @task may have passed to its system call. */
static __always_inline bool try_arguments(struct lock_cache_entry *cached, uint32_t index,
					  uint64_t task)
{
	uint64_t start, registers;

	if (!in_direct_map((void *)task))
		return false;
	start = cached->label.address - cached->label.offset;
	registers = task_registers(task);
	for (uint32_t at = 0; at < DESCRIPTOR_ARGUMENTS; at++) {
		struct opener opener = { start, task, descriptor_argument(registers, at) };

		if (proofs_try(cached, index, &opener)) {
			*opener_of(start) = opener;
			return true;
		}
	}
	return false;
}

/* The holder, if the lock at @address is a mutex. Anything else fails the proof. */
static __always_inline uint64_t possible_holder(uint64_t address)
{
	return read_word(address + (uint64_t)owner_offsets[TYPE_MUTEX]) & ~OWNER_FLAGS;
}

/* The known descriptor goes first, so that all waiters agree. */
__noinline int proofs_try_if_fits(struct lock_cache_entry *cached, uint32_t index, uint32_t room,
				  uint64_t waiter)
{
	const struct proof *proof = proof_at(index);
	struct opener opener;

	if (!can_read || !cached || !READ_ONCE(proof->size) || room < proof->size ||
	    room > proof->room_max)
		return false;
	opener = *opener_of(cached->label.address - cached->label.offset);
	if (proofs_try(cached, index, &opener))
		return true;
	return proof->from_file &&
	       (try_arguments(cached, index, waiter) ||
		try_arguments(cached, index, possible_holder(cached->label.address)));
}

__noinline int proofs_identify(struct lock_cache_entry *cached, uint32_t room, uint64_t waiter)
{
	uint64_t start;

	if (!cached)
		return 0;
	for (uint32_t index = 0; index < PROOFS_MAX; index++)
		if (proofs_try_if_fits(cached, index, room, waiter))
			break;
	/* Forget a descriptor that was of no use, or the entry would never be current. */
	start = cached->label.address - cached->label.offset;
	if (opener_of(start)->start == start &&
	    !(cached->label.enclosing && proof_at(cached->proof)->from_file))
		opener_of(start)->start = 0;
	return 0;
}

__noinline int proofs_are_current(const struct lock_cache_entry *cached)
{
	const struct lock_label *label;
	const struct opener *opener;
	const struct proof *proof;
	uint64_t start, object;

	if (!cached)
		return false;
	label = &cached->label;
	start = label->address - label->offset;
	opener = opener_of(start);
	if (label->enclosing != ENCLOSING_PROVEN)
		return opener->start != start;
	proof = proof_at(cached->proof);
	if (opener->start == start && !proof->from_file)
		return false;
	/* While a struct and its object stay linked, it saves reads not to repeat the proof. */
	if (proof->still.reads)
		object = proofs_follow(&proof->still, label->object) == start ? label->object : 0;
	else if (proof->from_file || proof->kind == OBJECT_NONE)
		object = apply(cached->proof, start, opener);
	else
		object = proofs_follow(&proof->object, start);
	return in_direct_map((void *)object) &&
	       proofs_instance_id(cached->proof, object, opener) == cached->object_id;
}
