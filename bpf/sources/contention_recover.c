// SPDX-License-Identifier: MIT
#include "bpf/sources/contention_recover.h"

#include "bpf/kernel/memory.h"

/* The scheduler's frames and the lock's lie within this much of the stack pointer. */
#define NEAR_WORDS 96

/* Pointer authentication on arm64 signs return addresses, but leaves these bits alone. */
#define UNSIGNED_BITS ((UINT64_C(1) << 36) - 1)

#define RWBASE_READER_BIAS (UINT32_C(1) << 31)

struct near_stack {
	uint64_t task, start;
	uint64_t words[NEAR_WORDS];
	size_t count;
};

struct list_node {
	uint64_t next, previous;
};

struct slow_path {
	const char *function; /* the start of its name, without leading underscores */
	enum wait_type type;
	const char *lock, *waiter; /* the structs, where the waiters are in a list */
};

/* Those with a list of waiters come first. */
static const struct slow_path slow_paths[] = {
	{ "mutex_lock", TYPE_MUTEX, "mutex", "mutex_waiter" },
	{ "ww_mutex_lock", TYPE_MUTEX, "mutex", "mutex_waiter" },
	{ "rwsem_down_read_slowpath", TYPE_RWSEM_READ, "rw_semaphore", "rwsem_waiter" },
	{ "rwsem_down_write_slowpath", TYPE_RWSEM_WRITE, "rw_semaphore", "rwsem_waiter" },
	{ "down_common", TYPE_SEMAPHORE, "semaphore", "semaphore_waiter" },
	{ "rwbase_read_lock", TYPE_RWLOCK_RT_READ, NULL, NULL },
	{ "rt_read_lock", TYPE_RWLOCK_RT_READ, NULL, NULL },
	{ "down_read", TYPE_RWLOCK_RT_READ, NULL, NULL },
	{ "rwbase_write_lock", TYPE_RWLOCK_RT_WRITE, NULL, NULL },
	{ "rt_write_lock", TYPE_RWLOCK_RT_WRITE, NULL, NULL },
	{ "down_write", TYPE_RWLOCK_RT_WRITE, NULL, NULL },
};

bool recovery_start(struct recovery *recovery, struct tracer *tracer)
{
	const struct kernel_types *types = &tracer->types;

	recovery->tracer = tracer;
	recovery->lock_code = symbols_address(tracer->symbols, "schedule");
	for (const struct slow_path *path = slow_paths; path->lock; path++) {
		struct queue_layout *queue = &recovery->queue_layouts[path->type];

		queue->headless = kernel_types_offset(types, path->lock, "first_waiter") >= 0;
		queue->known = MEMBER_OFFSETS(
			types, AT(queue->head, path->lock, "first_waiter", "wait_list"),
			AT(queue->task, path->waiter, "task"));
	}
	MEMBER_OFFSETS(types, AT(recovery->blocked_on, "task_struct", "pi_blocked_on"),
		       AT(recovery->waiter_lock, "rt_mutex_waiter", "lock"),
		       AT(recovery->inner_mutex, "rwbase_rt", "rtmutex"),
		       AT(recovery->inner_owner, "rwbase_rt", "rtmutex.owner"));
	return MEMBER_OFFSETS(types, AT(recovery->stack_pointer, "task_struct", "thread.sp",
					"thread.cpu_context.sp")) &&
	       tracer->can_read;
}

void recovery_free(struct recovery *recovery)
{
	idmap_free(&recovery->walks);
	array_free(&recovery->queues);
}

/* A shallow stack ends at a guard page. */
static void read_near(struct recovery *recovery, uint64_t task, struct near_stack *stack)
{
	stack->task = task;
	stack->start = kernel_memory_word(recovery->tracer, task + recovery->stack_pointer);
	for (stack->count = NEAR_WORDS; stack->count; stack->count -= NEAR_WORDS / 8)
		if (!kernel_memory_read(recovery->tracer, stack->start, stack->words,
					stack->count * sizeof(*stack->words)))
			break;
}

static bool is_kernel_address(uint64_t word)
{
	return word >> 56 == 0xff && word % sizeof(word) == 0 && word < -UINT64_C(4096);
}

/* The number of the queue that an earlier walk found @node in, or IDMAP_NONE. */
static uint32_t queue_of(const struct recovery *recovery, uint64_t node)
{
	uint32_t walk = idmap_get(&recovery->walks, node);

	return walk == IDMAP_NONE ? IDMAP_NONE : recovery->queues.items[walk];
}

/*
 * Walks from @entry towards the head of its queue and on round the ring, up to the first node that
 * is already known. The queue may be changing, so the walk also ends at a link that is not mutual.
 */
static void walk_queue(struct recovery *recovery, uint64_t entry)
{
	uint32_t walk = (uint32_t)recovery->queues.count;
	struct list_node links;
	uint64_t node = entry, next = 0;

	if (array_push(&recovery->queues, walk))
		return;
	while (recovery->walks.count < THREAD_IDS &&
	       !kernel_memory_read(recovery->tracer, node, &links, sizeof(links)) &&
	       (node == entry || links.next == next)) {
		if (queue_of(recovery, node) != IDMAP_NONE) {
			recovery->queues.items[walk] = queue_of(recovery, node);
			return;
		}
		if (idmap_intern(&recovery->walks, node, walk) == IDMAP_NONE)
			return;
		next = node;
		node = links.previous;
	}
}

/* Whether the list node at word @at of @stack is an entry for its task in a live list. */
static bool is_entry(struct recovery *recovery, const struct queue_layout *layout,
		     const struct near_stack *stack, size_t at)
{
	size_t task_at = at + layout->task / sizeof(uint64_t);

	return task_at < stack->count && stack->words[task_at] == stack->task &&
	       is_kernel_address(stack->words[at + 1]) &&
	       kernel_memory_word(recovery->tracer, stack->words[at + 1]) ==
		       stack->start + at * sizeof(uint64_t);
}

/* A neighbouring waiter's entry also points into @queue, but is no lock. */
static bool heads_queue(struct recovery *recovery, const struct queue_layout *layout, uint64_t lock,
			uint32_t queue)
{
	uint64_t head = lock + layout->head;

	return queue_of(recovery, lock) == IDMAP_NONE &&
	       queue_of(recovery, layout->headless ? kernel_memory_word(recovery->tracer, head) :
						     head) == queue;
}

/* On PREEMPT_RT a writer that waits for readers holds the inner mutex, and has taken their bias
 * away. */
static bool is_draining(struct recovery *recovery, uint64_t lock, const struct near_stack *stack)
{
	uint32_t readers = (uint32_t)kernel_memory_word(recovery->tracer, lock);

	return readers && readers < RWBASE_WRITER_BIAS &&
	       (kernel_memory_word(recovery->tracer, lock + recovery->inner_owner) &
		~OWNER_FLAGS) == stack->task;
}

/* The task's own stack can look like a lock, but holds none. */
static bool may_be_lock(uint64_t word, const struct near_stack *stack)
{
	const uint64_t reach = 2 * sizeof(stack->words);

	return is_kernel_address(word) && word - stack->start + reach > 2 * reach;
}

/*
 * Narrows @lock, which starts as 0, to the word on @stack that heads @queue or, without a @layout,
 * that the task is draining. Returns false if two words pass, since that proves nothing.
 */
static bool pick_lock(struct recovery *recovery, const struct queue_layout *layout, uint32_t queue,
		      const struct near_stack *stack, uint64_t *lock)
{
	for (size_t at = 0; at < stack->count; at++) {
		uint64_t word = stack->words[at];

		if (word == *lock || !may_be_lock(word, stack) ||
		    !(layout ? heads_queue(recovery, layout, word, queue) :
			       is_draining(recovery, word, stack)))
			continue;
		if (*lock)
			return false;
		*lock = word;
	}
	return true;
}

/* The lock of @path's kind that the task of @stack waits for, or 0. */
static uint64_t find_lock(struct recovery *recovery, const struct slow_path *path,
			  const struct near_stack *stack)
{
	const struct queue_layout *layout = &recovery->queue_layouts[path->type];
	uint64_t lock = 0;

	if (!path->lock)
		return pick_lock(recovery, NULL, 0, stack, &lock) ? lock : 0;
	for (size_t at = 0; layout->known && at < stack->count; at++) {
		uint64_t entry = stack->start + at * sizeof(uint64_t);
		uint32_t queue;

		if (!is_entry(recovery, layout, stack, at))
			continue;
		walk_queue(recovery, entry);
		queue = queue_of(recovery, entry);
		if (queue != IDMAP_NONE && !pick_lock(recovery, layout, queue, stack, &lock))
			return 0;
	}
	return lock;
}

static const struct slow_path *slow_path_at(const struct recovery *recovery, uint64_t word)
{
	uint64_t address = (recovery->lock_code & ~UNSIGNED_BITS) | (word & UNSIGNED_BITS);
	struct symbol symbol;

	if (!symbols_function(recovery->tracer->symbols, address, &symbol) || !symbol.offset)
		return NULL;
	symbol.name += strspn(symbol.name, "_");
	for (const struct slow_path *path = slow_paths; path < slow_paths + ARRAY_SIZE(slow_paths);
	     path++)
		if (!strncmp(symbol.name, path->function, strlen(path->function)) &&
		    !path->lock == !!recovery->inner_mutex)
			return path;
	return NULL;
}

bool recovery_prove(struct recovery *recovery, const struct task_snapshot *task,
		    struct proof *proof)
{
	uint64_t waiter =
		recovery->blocked_on ?
			kernel_memory_word(recovery->tracer, task->address + recovery->blocked_on) :
			0;
	struct near_stack stack;

	/* An rt_mutex says so itself. Values below a page are states of a futex requeue. */
	*proof = (struct proof){ is_kernel_address(waiter) ?
					 kernel_memory_word(recovery->tracer,
							    waiter + recovery->waiter_lock) :
					 0,
				 TYPE_RT_MUTEX };
	read_near(recovery, task->address, &stack);
	for (size_t at = 0; at < stack.count; at++) {
		const struct slow_path *path = slow_path_at(recovery, stack.words[at]);

		if (!path)
			continue;
		if (proof->lock) {
			uint64_t outer = proof->lock - recovery->inner_mutex;

			/*
			 * A reader's wait is reported on the outer lock, and a writer's on the
			 * inner. The word may be stale, so a writer must have taken the readers'
			 * bias away.
			 */
			if (path->type != TYPE_RWLOCK_RT_READ ||
			    kernel_memory_word(recovery->tracer, outer) & RWBASE_READER_BIAS)
				break;
			*proof = (struct proof){ outer, path->type };
			return true;
		}
		if (path->type != TYPE_RWLOCK_RT_READ)
			proof->lock = find_lock(recovery, path, &stack);
		if (proof->lock) {
			proof->type = path->type;
			return true;
		}
	}
	/* A PI futex sleeps on an rt_mutex too, but is no kernel lock and fires no tracepoint. */
	return proof->lock && task_state_is_blocked(task->state);
}
