// SPDX-License-Identifier: MIT
/*
 * The tick of the holder sampler. It walks the marked buckets from a random one on, until it has
 * seen them all or used up its credit, and scales its weight to stand for the rest.
 *
 * Older kernels allow calls only eight frames deep, callbacks included, and this uses all eight.
 * That is why the walk is inlined, and why causes are found after it.
 */
#include "bpf/progs/core/slots.h"
#include "bpf/progs/core/stacks.h"
#include "bpf/progs/holders/observe.h"
#include "bpf/progs/locks/cause.h"

/* What a tick may spend. One that spends more leaves a debt, which later ticks sit out. */
#define TICK_CREDIT (TICK_WAITS * WAIT_COST)

/* A tick gives up even within a bucket at this debt, since it runs with interrupts off. */
#define DEBT_MAX (2 * WAIT_COST * BUCKET_SLOTS)

/* A tick that comes late stands for the time since the last, up to this many nanoseconds. */
#define TICK_LENGTH_MAX 100000000

struct tick_ring tick_ring CACHE_ALIGNED;

static int64_t tick_credit;
static uint64_t unsampled_time; /* since the last tick that did not sit out */

struct bucket_walk {
	uint64_t marks; /* those of the current word that are still ahead */
	uint32_t word, words;
	uint32_t marked, visited;
	uint32_t to_skip;
};

/* Without the attribute clang splits it into its members, and older kernels refuse their BTF. */
static struct bucket_walk bucket_walk __attribute__((used));

static __always_inline struct holder_tick *next_tick(void)
{
	return &tick_ring.ticks[within(tick_ring.head, RING_TICKS)];
}

/* Observes the slot's wait if it is one to sample. Returns whether it is, or is about to be. */
__noinline int sampler_visit_slot(int index)
{
	const struct slot_bucket *bucket = slot_bucket_of(index);
	uint64_t at = within((uint64_t)index, BUCKET_SLOTS), state;
	struct holder_tick *tick = next_tick();
	const struct slot *slot;

	if (!bucket)
		return false;
	state = READ_ONCE(bucket->states[at]);
	slot = &bucket->slots[at];
	if (!(state & SLOT_OPEN))
		return state == SLOT_BUSY;
	if (slot->ignored || !type_set_has(sampled_types, slot->labels.key.type))
		return false;
	if (tick_credit > -DEBT_MAX && tick->count < TICK_OBSERVATIONS_MAX) {
		tick_credit -= WAIT_COST;
		if (observe_wait(&tick->observations[within(tick->count, TICK_OBSERVATIONS_MAX)],
				 index, state, &tick_credit))
			tick->count++;
	}
	return true;
}

/* Returns whether the bucket has a wait to sample. */
static __always_inline bool visit_bucket(uint32_t number)
{
	const struct slot_bucket *bucket = array_at(&buckets, number);
	int found = 0;

	for (uint32_t at = 0; bucket && at < BUCKET_SLOTS; at++)
		if (READ_ONCE(bucket->states[at]) >= SLOT_BUSY)
			found |= sampler_visit_slot((int)(number * BUCKET_SLOTS + at));
	return found;
}

static long count_marks(uint32_t word, void *context __attribute__((unused)))
{
	uint64_t marks = READ_ONCE(*slot_marks_word(word));

	if (marks)
		bucket_walk.marked += (uint32_t)__builtin_popcountll(marks);
	return 0;
}

/*
 * A bucket without waits loses its mark, and is visited again. A hook that claims a slot meanwhile
 * either sets the mark again, or has made the slot busy in time for that visit.
 */
static __always_inline void visit_marked(uint32_t word, uint64_t mark)
{
	uint32_t bucket = word * MARKS_PER_WORD + (uint32_t)__builtin_popcountll(mark - 1);

	tick_credit--;
	if (visit_bucket(bucket))
		return;
	__sync_fetch_and_and(slot_marks_word(word), ~mark);
	if (visit_bucket(bucket))
		__sync_fetch_and_or(slot_marks_word(word), mark);
}

static long walk_on(uint32_t step __attribute__((unused)), void *context __attribute__((unused)))
{
	struct bucket_walk *walk = &bucket_walk;
	uint32_t left = (uint32_t)__builtin_popcountll(walk->marks);
	uint64_t mark = walk->marks & -walk->marks;

	if (walk->to_skip >= left) {
		walk->to_skip -= left;
		walk->word = (walk->word + 1) % walk->words;
		walk->marks = READ_ONCE(*slot_marks_word(walk->word));
		return 0;
	}
	walk->marks ^= mark;
	if (walk->to_skip) {
		walk->to_skip--;
		return 0;
	}
	visit_marked(walk->word, mark);
	if (++walk->visited == walk->marked || tick_credit <= 0)
		return 1;
	return 0;
}

/* Fills in the observations of the next tick, and its weight as a tick of @length. */
static __always_inline void walk_buckets(uint64_t length)
{
	uint32_t in_use = bucket_counts.cpus + bucket_counts.primaries +
			  (slot_spares_in_use() ? bucket_counts.spares : 0);
	struct bucket_walk *walk = &bucket_walk;

	*walk = (struct bucket_walk){ .marks = READ_ONCE(*slot_marks_word(0)),
				      .words = (in_use + MARKS_PER_WORD - 1) / MARKS_PER_WORD };
	bpf_loop(walk->words, count_marks, NULL, 0);
	if (!walk->marked)
		return;
	/* Start at random, since taking turns could fall into step with a holder's habits. */
	walk->to_skip = bpf_get_prandom_u32() % walk->marked;
	bpf_loop(2 * walk->words + MARKS_PER_WORD + walk->marked, walk_on, NULL, 0);
	next_tick()->weight = length * walk->marked / walk->visited;
}

static long add_cause(uint32_t at, void *context __attribute__((unused)))
{
	struct holder_observation *seen =
		&next_tick()->observations[within(at, TICK_OBSERVATIONS_MAX)];

	if (seen->task)
		seen->cause = cause_find(seen->task, seen->lock, seen->state);
	return 0;
}

__noinline int sampler_interrupted_holder(const struct holder_tick *tick)
{
	for (uint32_t at = 0; tick && at < TICK_OBSERVATIONS_MAX && at < tick->count; at++)
		if (tick->observations[at].on_clock)
			return true;
	return false;
}

SEC("?perf_event")
int sample_holders(void *context)
{
	uint64_t now = bpf_ktime_get_ns(), length = now - tick_ring.last_tick;
	struct holder_tick *tick = next_tick();
	long bytes = 0;

	tick_ring.last_tick = now;
	if (tick_ring.head - READ_ONCE(tick_ring.tail) >= RING_TICKS)
		return 0;
	unsampled_time += length < TICK_LENGTH_MAX ? length : TICK_LENGTH_MAX;
	tick_credit = tick_credit < 0 ? tick_credit + TICK_CREDIT : TICK_CREDIT;
	if (tick_credit <= 0)
		return 0;
	tick->count = 0;
	walk_buckets(unsampled_time);
	unsampled_time = 0;
	if (!tick->count)
		return 0;
	bpf_loop(tick->count, add_cause, NULL, 0);
	if (sampler_interrupted_holder(tick))
		bytes = bpf_get_stack(context, tick->frames, stack_bytes(), 0);
	tick->frame_count = (int32_t)(bytes < 0 ? -1 : bytes >> 3);
	tick->time = now;
	WRITE_ORDERED(tick_ring.head, tick_ring.head + 1);
	return 0;
}
