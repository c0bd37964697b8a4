// SPDX-License-Identifier: MIT
#include "bpf/sources/contention_recover.h"

#include "bpf/kernel/memory.h"
#include "bpf/progs/locks/owner.h"
#include "model/base/str.h"

/* The frames of the scheduler and of the lock lie within this many words of the stack pointer. */
#define TOP_WORDS 96

/* Pointer authentication on arm64 signs return addresses, but leaves these bits alone. */
#define UNSIGNED_BITS ((UINT64_C(1) << 36) - 1)

#define RWBASE_READER_BIAS (UINT32_C(1) << 31)

struct stack_top {
	uint64_t task, start;
	uint64_t words[TOP_WORDS];
	size_t count;
};

struct list_node {
	uint64_t next, previous;
};

static const struct slow_path {
	const char *function; /* the start of its name, without leading underscores */
	enum wait_type type;
} slow_paths[] = {
	{ "mutex_lock", TYPE_MUTEX },
	{ "ww_mutex_lock", TYPE_MUTEX },
	{ "rwsem_down_read_slowpath", TYPE_RWSEM_READ },
	{ "rwsem_down_write_slowpath", TYPE_RWSEM_WRITE },
	{ "down_common", TYPE_SEMAPHORE },
	{ "percpu_down_read", TYPE_PCPU_SEM_READ },
	{ "percpu_down_write", TYPE_PCPU_SEM_WRITE },

	/* These count only on PREEMPT_RT. */
	{ "rwbase_read_lock", TYPE_RWLOCK_RT_READ },
	{ "rt_read_lock", TYPE_RWLOCK_RT_READ },
	{ "down_read", TYPE_RWLOCK_RT_READ },
	{ "rwbase_write_lock", TYPE_RWLOCK_RT_WRITE },
	{ "rt_write_lock", TYPE_RWLOCK_RT_WRITE },
	{ "down_write", TYPE_RWLOCK_RT_WRITE },
};

static struct queue_layout queue_layout_of(const struct kernel_types *types,
					   const struct wait_type_info *info)
{
	const char *lock = info->lock_struct, *waiter = info->waiter_struct;
	struct queue_layout layout = { 0 };
	uint32_t task = 0, node = 0;

	layout.headless = kernel_types_offset(types, lock, "first_waiter") >= 0;
	/* A per-CPU rwsem has an ordinary wait queue. Other entries start with their node. */
	layout.known = MEMBER_OFFSETS(types, AT(layout.head, lock, "waiters.head"),
				      AT(task, waiter, "private"), AT(node, waiter, "entry")) ||
		       MEMBER_OFFSETS(types, AT(layout.head, lock, "first_waiter", "wait_list"),
				      AT(task, waiter, "task"));
	layout.task = (int32_t)(task - node);
	return layout;
}

void *recovery_new(struct tracer *tracer)
{
	const struct kernel_types *types = &tracer->types;
	struct recovery *recovery = calloc(1, sizeof(*recovery));

	if (!recovery || !tracer->can_read ||
	    !MEMBER_OFFSETS(types, AT_STACK_POINTER(recovery->stack_pointer))) {
		free(recovery);
		return NULL;
	}
	recovery->tracer = tracer;
	recovery->kernel_text = symbols_address(tracer->symbols, "schedule");
	for (enum wait_type type = 0; type < WAIT_TYPES; type++)
		if (wait_types[type].waiter_struct)
			recovery->queue_layouts[type] = queue_layout_of(types, &wait_types[type]);
	MEMBER_OFFSETS(types, AT(recovery->blocked_on, "task_struct", "pi_blocked_on"),
		       AT(recovery->waiter_lock, "rt_mutex_waiter", "lock"),
		       AT(recovery->inner_mutex, "rwbase_rt", "rtmutex"),
		       AT(recovery->inner_owner, "rwbase_rt", "rtmutex.owner"));
	return recovery;
}

void recovery_free(void *state)
{
	struct recovery *recovery = state;

	if (recovery) {
		idmap_free(&recovery->walks);
		array_free(&recovery->queues);
	}
	free(recovery);
}

/* A shallow stack ends early at a guard page, so a read that fails is retried with less. */
static void read_stack_top(struct recovery *recovery, uint64_t task, struct stack_top *stack)
{
	stack->task = task;
	stack->start = kernel_memory_word(recovery->tracer, task + recovery->stack_pointer);
	for (stack->count = TOP_WORDS; stack->count; stack->count -= TOP_WORDS / 8)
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
		     const struct stack_top *stack, size_t at)
{
	size_t task_at = at + (size_t)(layout->task / (int32_t)sizeof(uint64_t));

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

/* On PREEMPT_RT, a writer that awaits readers owns the inner rt_mutex and has removed the bias. */
static bool writer_awaits_readers(struct recovery *recovery, uint64_t lock,
				  const struct stack_top *stack)
{
	uint32_t readers = (uint32_t)kernel_memory_word(recovery->tracer, lock);

	return readers && readers < RWBASE_WRITER_BIAS &&
	       (kernel_memory_word(recovery->tracer, lock + recovery->inner_owner) &
		~OWNER_FLAGS) == stack->task;
}

/* The task's own stack can look like a lock, but holds none. */
static bool may_be_lock(uint64_t word, const struct stack_top *stack)
{
	const uint64_t reach = 2 * sizeof(stack->words);

	return is_kernel_address(word) && word - stack->start + reach > 2 * reach;
}

/*
 * Narrows @lock, which starts as 0, to the word on @stack that heads @queue or, without a @layout,
 * whose readers the task awaits. Returns false if two words pass, since that proves nothing.
 */
static bool pick_lock(struct recovery *recovery, const struct queue_layout *layout, uint32_t queue,
		      const struct stack_top *stack, uint64_t *lock)
{
	for (size_t at = 0; at < stack->count; at++) {
		uint64_t word = stack->words[at];

		if (word == *lock || !may_be_lock(word, stack) ||
		    !(layout ? heads_queue(recovery, layout, word, queue) :
			       writer_awaits_readers(recovery, word, stack)))
			continue;
		if (*lock)
			return false;
		*lock = word;
	}
	return true;
}

/* The lock of @path's kind that the task of @stack waits for, or 0. */
static uint64_t find_lock(struct recovery *recovery, const struct slow_path *path,
			  const struct stack_top *stack)
{
	const struct queue_layout *layout = &recovery->queue_layouts[path->type];
	uint64_t lock = 0;

	if (!wait_types[path->type].waiter_struct)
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

/* The function that @word returns into, without leading underscores, or "". */
static const char *function_at(const struct recovery *recovery, uint64_t word)
{
	uint64_t address = (recovery->kernel_text & ~UNSIGNED_BITS) | (word & UNSIGNED_BITS);
	struct symbol symbol;

	if (!symbols_function(recovery->tracer->symbols, address, &symbol) || !symbol.offset)
		return "";
	return symbol.name + strspn(symbol.name, "_");
}

static const struct slow_path *slow_path_at(const struct recovery *recovery, uint64_t word)
{
	const char *function = function_at(recovery, word);

	for (const struct slow_path *path = slow_paths; path < slow_paths + ARRAY_SIZE(slow_paths);
	     path++)
		if (str_has_prefix(function, path->function) &&
		    (wait_types[path->type].waiter_struct || recovery->inner_mutex))
			return path;
	return NULL;
}

bool recovery_find_lock(struct recovery *recovery, const struct task_snapshot *task,
			struct recovered_wait *wait)
{
	uint64_t waiter =
		recovery->blocked_on ?
			kernel_memory_word(recovery->tracer, task->address + recovery->blocked_on) :
			0;
	struct stack_top stack;

	/* pi_blocked_on leads to an rt_mutex, unless it holds a small number of a futex requeue. */
	*wait = (struct recovered_wait){
		is_kernel_address(waiter) ?
			kernel_memory_word(recovery->tracer, waiter + recovery->waiter_lock) :
			0,
		TYPE_RT_MUTEX
	};
	read_stack_top(recovery, task->address, &stack);
	for (size_t at = 0; at < stack.count; at++) {
		const struct slow_path *path = slow_path_at(recovery, stack.words[at]);

		/* A task that is blocked on an rt_mutex is in no other lock's queue. */
		if (!path || (wait->lock && wait_types[path->type].waiter_struct))
			continue;
		if (wait->lock) {
			uint64_t outer = wait->lock - recovery->inner_mutex;

			/*
			 * The tracepoint reports a reader's wait on the outer lock, and a writer's
			 * on the inner rt_mutex. The return address may be left over from an
			 * earlier call, so check that a writer has really shut the readers out.
			 */
			if (path->type != TYPE_RWLOCK_RT_READ ||
			    kernel_memory_word(recovery->tracer, outer) & RWBASE_READER_BIAS)
				break;
			*wait = (struct recovered_wait){ outer, path->type };
			return true;
		}
		if (path->type != TYPE_RWLOCK_RT_READ)
			wait->lock = find_lock(recovery, path, &stack);
		if (wait->lock) {
			wait->type = path->type;
			return true;
		}
	}
	/* A PI futex sleeps on an rt_mutex too, but is no kernel lock and fires no tracepoint. */
	return wait->lock && task_state_is_blocked(task->state);
}

/* An unwound stack omits most lock functions. They lie above its first frame on the raw stack. */
bool recovery_is_in_lock_code(struct recovery *recovery, const struct task_snapshot *task)
{
	static const char *const prefixes[] = { "mutex_lock",	     "ww_mutex_lock",
						"rwsem_down",	     "down",
						"percpu_down",	     "percpu_rwsem_wait",
						"rt_mutex_slowlock", "rwbase_" };
	struct stack_top stack;

	read_stack_top(recovery, task->address, &stack);
	for (size_t at = 0; at < stack.count; at++) {
		const char *function = function_at(recovery, stack.words[at]);

		for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
			if (str_has_prefix(function, prefixes[i]))
				return true;
		if (task->frame_count && !((stack.words[at] ^ task->frames[0]) & UNSIGNED_BITS))
			break;
	}
	return false;
}
