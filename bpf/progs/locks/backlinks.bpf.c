// SPDX-License-Identifier: MIT
#include "bpf/progs/locks/backlinks.h"

#define SETS 2048 /* for each of the two structs */
#define WAYS 8

struct task_struct___backlinks {
	void *files, *sighand;
} RELOCATED;

/* The table is set-associative, and indexed by a hash of the address of the struct. */
struct backlink_set {
	uint64_t tasks[WAYS];
};

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(map_flags, BPF_F_MMAPABLE); /* which aligns the sets with cache lines */
	__uint(max_entries, 2 * SETS);
	__type(key, uint32_t);
	__type(value, struct backlink_set);
} backlinks SEC(".maps");

static __always_inline uint32_t index_of(uint32_t enclosing, uint64_t address)
{
	return (uint32_t)(hash_add(HASH_SEED, address) % SETS) +
	       (enclosing == ENCLOSING_FILES ? 0 : SETS);
}

__noinline uint64_t backlink_target(uint32_t enclosing, uint64_t task)
{
	uint32_t files = bpf_core_field_offset(struct task_struct___backlinks, files);
	uint32_t sighand = bpf_core_field_offset(struct task_struct___backlinks, sighand);

	return can_read && task ?
		       read_word(task + (enclosing == ENCLOSING_FILES ? files : sighand)) :
		       0;
}

__noinline uint64_t backlink_find(uint32_t enclosing, uint64_t address)
{
	struct backlink_set *set = array_at(&backlinks, index_of(enclosing, address));

	for (int way = 0; set && way < WAYS; way++) {
		uint64_t task = READ_ONCE(set->tasks[way]);

		if (backlink_target(enclosing, task) == address)
			return task;
	}
	return 0;
}

__noinline int backlink_is(uint32_t enclosing, uint64_t address, uint64_t task)
{
	struct backlink_set *set = array_at(&backlinks, index_of(enclosing, address));

	for (int way = 0; set && way < WAYS; way++)
		if (set->tasks[way] == task)
			return true;
	return false;
}

__noinline int backlink_add(uint32_t enclosing, uint64_t task, uint32_t evict)
{
	uint64_t address = backlink_target(enclosing, task);
	uint32_t index = index_of(enclosing, address);
	struct backlink_set *set = array_at(&backlinks, index);

	if (!address || !set || backlink_find(enclosing, address))
		return 0;
	for (int way = 0; way < WAYS; way++) {
		uint64_t old = READ_ONCE(set->tasks[way]), target = backlink_target(enclosing, old);

		if ((!target || index_of(enclosing, target) != index) &&
		    __sync_val_compare_and_swap(&set->tasks[way], old, task) == old)
			return 0;
	}
	if (evict)
		WRITE_ONCE(set->tasks[within(bpf_get_prandom_u32(), WAYS)], task);
	return 0;
}

static __always_inline int link_task(uint64_t task)
{
	backlink_add(ENCLOSING_FILES, task, false);
	backlink_add(ENCLOSING_SIGHAND, task, false);
	return 0;
}

SEC("?raw_tp/sched_process_fork")
int on_fork_link(const uint64_t *arguments)
{
	return link_task(arguments[1]);
}

/* An exec unshares both structs, and can change the group leader. */
SEC("?raw_tp/sched_process_exec")
int on_exec_link(const uint64_t *arguments)
{
	return link_task(arguments[0]);
}
