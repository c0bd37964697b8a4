/* SPDX-License-Identifier: MIT */
/*
 * A kernel module that stages lock waits and times them. It stalls CPUs on purpose, so it is
 * only ever loaded inside a guest.
 *
 * A scene is a list of parts, each a function. A process plays part N by writing N to
 * /proc/scenes/NAME: it moves to CPU N, waits for the other parts, and runs the function.
 * Parts follow each other's progress by polling, which takes no lock that a tracer would see.
 * Every scene has locks and call sites of its own, so that one trace can distinguish them all.
 */
#ifndef SCENE_H
#define SCENE_H

#include <linux/completion.h>
#include <linux/sched.h>
#include <linux/spinlock.h>
#include <linux/timekeeping.h>

/*
 * How long a lock is held. An emulated CPU is now and then off the host's for milliseconds,
 * and that must stay well inside 2% of a wait.
 */
#define HOLD_MS 1500

#define MAX_PARTS 3
#define MAX_WAITS 2

/* A part goes through these in order, and may skip any. */
enum progress {
	ABSENT,
	ARRIVED,
	ASKING,
	HOLDING,
	DONE,
};

/* One call that takes a lock, as the module saw it. */
struct wait {
	const char *caller;
	const char *lock_name;
	const void *lock;
	const char *context;
	u64 begin;
	u64 end;
	u64 spin; /* The part of it spent spinning, where a scene measures that. */
};

struct part {
	struct scene *scene;
	struct task_struct *task;
	pid_t tid;
	enum progress progress;
	int wait_count;
	struct wait waits[MAX_WAITS];
};

/* Parts lie side by side, so me[-1] is the one before and me[1] the one after. */
typedef void part_fn(struct part *me);

struct scene {
	const char *name;
	part_fn *script[MAX_PARTS];
	struct part parts[MAX_PARTS];
	struct completion released;
};

/* Each list ends with an empty scene. */
extern struct scene sleeping_scenes[], spinning_scenes[], nested_scenes[], unfinished_scenes[],
	stuck_scenes[], frequent_scenes[];

void part_reach(struct part *me, enum progress progress);
void part_await(const struct part *other, enum progress progress);
void part_await_running(const struct part *other, enum progress progress);

/* Between these two, @hooks run whenever the current task enters or leaves its CPU. */
void part_watch_switches(struct preempt_notifier *notifier, struct preempt_ops *hooks);
void part_unwatch_switches(struct preempt_notifier *notifier);

struct wait *wait_begin(struct part *me, const char *caller, const char *name, const void *lock);
void wait_end(struct wait *wait);

/* Times a call that takes the lock. The enclosing function is the wait's caller. */
#define TIMED(me, lock, call)                                                  \
	do {                                                                   \
		struct wait *wait_ = wait_begin(me, __func__, #lock, &(lock)); \
		call;                                                          \
		wait_end(wait_);                                               \
	} while (0)

/* The flags of contention_begin. */
enum {
	FLAG_SPIN = 0x1,
	FLAG_WRITE = 0x4,
	FLAG_RT = 0x8,
	FLAG_MUTEX = 0x20
};

/* Fires contention_begin with its flags, or contention_end with its result. */
void fire_tracepoint(const char *name, void *lock, unsigned int argument);

void keep_running(unsigned int ms);
void keep_asleep(unsigned int ms);

/* Ways to pass the time with a lock held. The first two last HOLD_MS once the next part asks. */
void hold_asleep(struct part *me);
void hold_running(struct part *me);
void hold_until_released(struct part *me);

/*
 * The first waiter on a queued spinlock only sets the pending bit, and is not traced. A holder
 * that sets the bit itself sends the next waiter to the queue, and spares a CPU.
 */
static inline void crowd(arch_spinlock_t *lock, bool crowded)
{
	WRITE_ONCE(lock->pending, crowded);
}

void lock_crowded(raw_spinlock_t *lock);
void unlock_crowded(raw_spinlock_t *lock);

/* Defines hold_NAME, which takes NAME_lock and passes the time in the given way. */
#define HOLDER(name, take, give, pass_time)               \
	static noinline void hold_##name(struct part *me) \
	{                                                 \
		take(&name##_lock);                       \
		pass_time(me);                            \
		give(&name##_lock);                       \
	}

/* Defines wait_NAME, which takes NAME_lock once the part before holds it. */
#define WAITER(name, take, give)                            \
	static noinline void wait_##name(struct part *me)   \
	{                                                   \
		part_await(&me[-1], HOLDING);               \
		TIMED(me, name##_lock, take(&name##_lock)); \
		give(&name##_lock);                         \
	}

/* The scene made of those two. */
/* clang-format off */
#define PAIR(name) { #name, { hold_##name, wait_##name } }
/* clang-format on */

#endif
