// SPDX-License-Identifier: MIT
#include "bpf/sleepers.h"

#include "bpf/peek.h"

/* The scheduler's frames and the lock's lie within this much of the stack pointer. */
#define NEAR_WORDS 96
#define WAITERS_MAX 65536

#define RWBASE_READER_BIAS (UINT32_C(1) << 31)

struct near_stack {
	uint64_t task, start;
	uint64_t words[NEAR_WORDS];
	size_t count;
};

struct slow_path {
	const char *function; /* the start of its name, without leading underscores */
	enum lock_type type;
	const char *lock, *waiter; /* the structs, where the waiters are in a list */
};

static const struct slow_path slow_paths[] = {
	{ "mutex_lock", LOCK_MUTEX, "mutex", "mutex_waiter" },
	{ "ww_mutex_lock", LOCK_MUTEX, "mutex", "mutex_waiter" },
	{ "rwsem_down_read_slowpath", LOCK_RWSEM_READ, "rw_semaphore", "rwsem_waiter" },
	{ "rwsem_down_write_slowpath", LOCK_RWSEM_WRITE, "rw_semaphore", "rwsem_waiter" },
	{ "down_common", LOCK_SEMAPHORE, "semaphore", "semaphore_waiter" },
	{ "rwbase_read_lock", LOCK_RWLOCK_RT_READ, NULL, NULL },
	{ "rt_read_lock", LOCK_RWLOCK_RT_READ, NULL, NULL },
	{ "down_read", LOCK_RWLOCK_RT_READ, NULL, NULL },
	{ "rwbase_write_lock", LOCK_RWLOCK_RT_WRITE, NULL, NULL },
	{ "rt_write_lock", LOCK_RWLOCK_RT_WRITE, NULL, NULL },
	{ "down_write", LOCK_RWLOCK_RT_WRITE, NULL, NULL },
};

bool sleepers_start(struct sleepers *sleepers, struct tracer *tracer)
{
	const struct kernel_types *types = &tracer->types;

	sleepers->tracer = tracer;
	LAYOUT_OFFSETS(types, AT(sleepers->blocked_on, "task_struct", "pi_blocked_on"),
		       AT(sleepers->waiter_lock, "rt_mutex_waiter", "lock"),
		       AT(sleepers->inner_mutex, "rwbase_rt", "rtmutex"),
		       AT(sleepers->inner_owner, "rwbase_rt", "rtmutex.owner"));
	return LAYOUT_OFFSETS(types, AT(sleepers->stack_pointer, "task_struct", "thread.sp",
					"thread.cpu_context.sp")) &&
	       tracer->can_read;
}

void sleepers_free(struct sleepers *sleepers)
{
	idmap_free(&sleepers->walked);
	idmap_free(&sleepers->waiter_index);
	array_free(&sleepers->waiters);
}

/* A shallow stack ends at a guard page. */
static void read_near(struct sleepers *sleepers, uint64_t task, struct near_stack *stack)
{
	stack->task = task;
	stack->start = peek_word(sleepers->tracer, task + sleepers->stack_pointer);
	for (stack->count = NEAR_WORDS; stack->count; stack->count -= NEAR_WORDS / 8)
		if (!peek_read(sleepers->tracer, stack->start, stack->words,
			       stack->count * sizeof(*stack->words)))
			break;
}

static bool is_kernel_address(uint64_t word)
{
	return word >> 56 == 0xff && word % sizeof(word) == 0 && word < -UINT64_C(4096);
}

/* Notes the waiters in the list from @first to @end, if it is a whole ring. */
static void walk_waiters(struct sleepers *sleepers, uint64_t lock, uint64_t first, uint64_t end,
			 uint32_t task_offset)
{
	uint64_t entry = first;

	for (int step = 0; step < WAITERS_MAX; step++) {
		uint64_t next = peek_word(sleepers->tracer, entry);
		uint64_t task = peek_word(sleepers->tracer, entry + task_offset);

		if (peek_word(sleepers->tracer, next + sizeof(next)) != entry ||
		    array_reserve(&sleepers->waiters, 1))
			return;
		if (idmap_intern(&sleepers->waiter_index, hash_add(lock, task),
				 sleepers->waiters.count) == sleepers->waiters.count)
			sleepers->waiters.items[sleepers->waiters.count++] =
				(struct sleeper_seen){ lock, entry };
		if (next == end)
			return;
		entry = next;
	}
}

/* Since Linux 7.1 a lock points at its first waiter, and is not itself in the ring. */
static bool is_listed(struct sleepers *sleepers, const struct slow_path *path, uint64_t lock,
		      const struct near_stack *stack)
{
	const struct kernel_types *types = &sleepers->tracer->types;
	bool headless = layout_offset(types, path->lock, "first_waiter") >= 0;
	uint64_t walk = hash_add(lock, (uintptr_t)path->lock), first;
	uint32_t list, task, at;

	if (!LAYOUT_OFFSETS(types, AT(list, path->lock, "first_waiter", "wait_list"),
			    AT(task, path->waiter, "task")))
		return false;
	if (idmap_get(&sleepers->walked, walk) == IDMAP_NONE) {
		first = peek_word(sleepers->tracer, lock + list);
		if (!is_kernel_address(first) || first == lock + list ||
		    (!headless &&
		     peek_word(sleepers->tracer, first + sizeof(first)) != lock + list))
			return false;
		idmap_intern(&sleepers->walked, walk, 0);
		walk_waiters(sleepers, lock, first, headless ? first : lock + list, task);
	}
	at = idmap_get(&sleepers->waiter_index, hash_add(lock, stack->task));
	return at != IDMAP_NONE &&
	       sleepers->waiters.items[at].entry - stack->start < sizeof(stack->words);
}

/* On PREEMPT_RT a writer that waits for readers holds the inner mutex, and has taken their bias
 * away. */
static bool is_draining(struct sleepers *sleepers, uint64_t lock, const struct near_stack *stack)
{
	uint32_t readers = (uint32_t)peek_word(sleepers->tracer, lock);

	return readers && readers < RWBASE_WRITER_BIAS &&
	       (peek_word(sleepers->tracer, lock + sleepers->inner_owner) & ~OWNER_FLAGS) ==
		       stack->task;
}

/* A list's neighbours and the task's own stack can look like a lock, but hold none. */
static bool may_be_lock(uint64_t word, const struct near_stack *stack)
{
	const uint64_t reach = 2 * sizeof(stack->words);

	return is_kernel_address(word) && word - stack->start + reach > 2 * reach;
}

/* Two candidates that both pass prove nothing. */
static bool find_lock(struct sleepers *sleepers, const struct slow_path *path,
		      const struct near_stack *stack, uint64_t *lock)
{
	*lock = 0;
	for (size_t at = 0; at < stack->count; at++) {
		uint64_t word = stack->words[at];

		if (word == *lock || !may_be_lock(word, stack) ||
		    !(path->lock ? is_listed(sleepers, path, word, stack) :
				   is_draining(sleepers, word, stack)))
			continue;
		if (*lock)
			return false;
		*lock = word;
	}
	return *lock;
}

static const struct slow_path *slow_path_at(const struct sleepers *sleepers, uint64_t word)
{
	struct symbol symbol;

	if (word >> 56 != 0xff || !symbols_function(sleepers->tracer->symbols, word, &symbol) ||
	    !symbol.offset)
		return NULL;
	symbol.name += strspn(symbol.name, "_");
	for (const struct slow_path *path = slow_paths; path < slow_paths + ARRAY_SIZE(slow_paths);
	     path++)
		if (!strncmp(symbol.name, path->function, strlen(path->function)) &&
		    !path->lock == !!sleepers->inner_mutex)
			return path;
	return NULL;
}

bool sleepers_prove(struct sleepers *sleepers, const struct census_entry *task, struct proof *proof)
{
	uint64_t waiter = sleepers->blocked_on ? peek_word(sleepers->tracer,
							   task->address + sleepers->blocked_on) :
						 0;
	struct near_stack stack;

	/* An rt_mutex says so itself. Values below a page are states of a futex requeue. */
	*proof = (struct proof){ is_kernel_address(waiter) ?
					 peek_word(sleepers->tracer,
						   waiter + sleepers->waiter_lock) :
					 0,
				 LOCK_RT_MUTEX };
	read_near(sleepers, task->address, &stack);
	for (size_t at = 0; at < stack.count; at++) {
		const struct slow_path *path = slow_path_at(sleepers, stack.words[at]);

		if (!path)
			continue;
		if (proof->lock) {
			uint64_t outer = proof->lock - sleepers->inner_mutex;

			/*
			 * A reader's wait is reported on the outer lock, and a writer's on the
			 * inner. The word may be stale, so a writer must have taken the readers'
			 * bias away.
			 */
			if (path->type != LOCK_RWLOCK_RT_READ ||
			    peek_word(sleepers->tracer, outer) & RWBASE_READER_BIAS)
				break;
			*proof = (struct proof){ outer, path->type };
			return true;
		}
		if (path->type != LOCK_RWLOCK_RT_READ &&
		    find_lock(sleepers, path, &stack, &proof->lock)) {
			proof->type = path->type;
			return true;
		}
		proof->lock = 0;
	}
	/* A PI futex sleeps on an rt_mutex too, but is no kernel lock and fires no tracepoint. */
	return proof->lock && census_is_blocked(task->state);
}
