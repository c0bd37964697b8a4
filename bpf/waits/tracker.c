// SPDX-License-Identifier: MIT
#include "bpf/waits/tracker.h"

#include <errno.h>
#include <sys/param.h>

#include "bpf/core/source.h"
#include "bpf/waits/holder_clock.h"
#include "model/base/clock.h"

#define COPY_TRIES 4

/* A younger wait will probably end soon, so it is described only if a sample has to show it. */
#define DESCRIBE_AGE (10 * MILLISECOND)

/* On average, a lock changed hands this long before the tick that finds the new holder. */
#define SIGHTING_DELAY (SECOND / HOLDER_CLOCK_RATE / 2)

/* Each move of the blame adds an entry. All open waits together make about this many a second. */
#define MOVES_PER_SECOND 4000

/* The states of two buckets lie almost a page apart, so a scan prefetches this many slots ahead. */
#define LOOKAHEAD (12 * BUCKET_SLOTS)

static uint64_t *state_at(const struct tracker *tracker, uint32_t slot_index)
{
	return &tracker->maps->buckets[slot_index / BUCKET_SLOTS].states[slot_index % BUCKET_SLOTS];
}

static struct slot *slot_at(const struct tracker *tracker, uint32_t slot_index)
{
	return &tracker->maps->buckets[slot_index / BUCKET_SLOTS].slots[slot_index % BUCKET_SLOTS];
}

/* Returns the state that goes with the copy, or SLOT_BUSY if a hook kept changing the slot. */
static uint64_t copy_slot(const struct tracker *tracker, uint32_t slot_index, struct slot *copy)
{
	const struct slot *slot = slot_at(tracker, slot_index);

	for (int try = 0; try < COPY_TRIES; try++) {
		uint64_t state = shared_load(state_at(tracker, slot_index));

		*copy = *slot;
		/* The exchange changes nothing, but orders the copy before the checks. */
		if (state != SLOT_BUSY &&
		    shared_replace(state_at(tracker, slot_index), state, state) &&
		    shared_load(&slot->start) == copy->start &&
		    shared_load(&slot->spin) == copy->spin)
			return state;
	}
	return SLOT_BUSY;
}

/* Returns the part of @wait's time up to @until that is in no sample yet, and marks it as taken. */
static struct sample_entry take_new_time(const struct tracker *tracker, struct tracked_wait *wait,
					 uint64_t until)
{
	struct sample_entry entry = { .key = wait->slot.labels.key,
				      .max_at = wait_maps_our_time(tracker->maps, until) };
	uint64_t spin = slot_spin_at(wait->slot.spin, until) - wait->spin;

	if (until > wait->until) {
		entry.tally.time = until - wait->until;
		wait->until = until;
	}
	/* The wait may have begun or stopped spinning after @until, so the result is clamped. */
	entry.tally.spin = (int64_t)spin < 0 ? 0 : MIN(spin, entry.tally.time);
	wait->spin += entry.tally.spin;
	return entry;
}

/* Adds the time up to @until for a holder that has let go. */
static void end_blame(struct tracker *tracker, struct tracked_wait *wait, uint64_t until)
{
	struct sample_entry entry = take_new_time(tracker, wait, until);
	struct wait_labels labels = wait->slot.labels;

	releases_add_stack(&tracker->builder->releases, &labels);
	entry.key = labels.key;
	if (entry.tally.time)
		builder_add(tracker->builder, &labels, &entry, 0);
	if (wait->until - wait->blamed_at > wait->longest.length) {
		wait->longest.length = wait->until - wait->blamed_at;
		wait->longest.key = labels.key;
		wait->longest.label = labels.holder;
	}
	wait->blamed_at = wait->until;
}

/* The hooks see every release that wakes a waiter, and the ticks only a few of the holders. */
static bool is_blamed_on_waker(const struct wait_labels *labels)
{
	return wait_key_class(&labels->key) == CLASS_USER && labels->lock.futex.waker_blamed;
}

/* A holder keeps the blame through the hand-off, until another is sighted before @end. */
static void follow_holders(struct tracker *tracker, struct tracked_wait *wait, uint64_t end)
{
	uint64_t blame_min = tracker->waits.count * SECOND / MOVES_PER_SECOND;
	struct slot *slot = &wait->slot;
	const struct wait_key *key = &slot->labels.key;
	/* A wait that polls may turn out to have ended at its last try. */
	uint64_t limit = key->flags & WAIT_POLLED ? slot->last_try : end;

	for (const struct sighting *next = blame_first(&tracker->blame, slot, end); next;
	     next = blame_next(&tracker->blame, slot, end, next)) {
		/* A guess that the very first tick contradicts may never have been right. */
		bool had_holder =
			key->holder != ID_NONE && (wait->sighted || !(key->flags & WAIT_UNCERTAIN));

		wait->sighted = true;
		if (next->seen.holder == key->holder ||
		    (wait->moved && next->time < wait->blamed_at + blame_min))
			continue;
		if (had_holder)
			end_blame(tracker, wait, MIN(next->time - SIGHTING_DELAY, limit));
		blame_assign(&slot->labels, next);
		wait->moved = true;
	}
}

void tracker_add_waits(void *context, const struct wait_labels *labels,
		       const struct sample_entry *waits, uint64_t weight)
{
	struct tracker *tracker = context;

	if (labels && futex_wait_is_held(&labels->key))
		futex_sites_hold(&tracker->sites, labels, waits, weight);
	else if (labels && is_blamed_on_waker(labels))
		builder_add(tracker->builder, labels, waits, weight);
	else
		blame_add_waits(&tracker->blame, tracker->builder, labels, waits, weight);
}

/* The wait is counted once, for the holder that kept it waiting for longest. */
static void finish(struct tracker *tracker, struct tracked_wait *wait, uint64_t end)
{
	struct wait_labels *labels = &wait->slot.labels;
	struct sample_entry entry;
	uint64_t length, weight;
	uint32_t scale;

	end = MAX(end, wait->slot.start + 1);
	if (wait->longest.length) {
		end_blame(tracker, wait, end);
		wait_labels_set_holder(labels,
				       &(struct wait_labels){ .key = wait->longest.key,
							      .holder = wait->longest.label });
	}
	entry = take_new_time(tracker, wait, end);
	length = wait->until - wait->slot.start;
	scale = slot_scale(&wait->slot, length);
	tally_count_many(&entry.tally, length, scale);
	entry.tally.time *= scale;
	entry.tally.spin *= scale;
	histogram_add(&entry.lengths, bin_of(length), scale);
	weight = (uint64_t)wait->slot.weight * scale;
	if (labels->key.holder == ID_NONE || futex_wait_is_held(&labels->key))
		tracker_add_waits(tracker, labels, &entry, weight);
	else
		builder_add(tracker->builder, labels, &entry, weight);
}

/* A wait keeps what was found out about it while it was open. */
static void keep_findings(struct wait_labels *labels, const struct tracked_wait *wait)
{
	const struct wait_labels *old = &wait->slot.labels;
	const struct wait_key hooked = labels->key;

	if (wait->moved || (labels->key.holder == ID_NONE && old->key.holder != ID_NONE))
		wait_labels_set_holder(labels, old);
	labels->key.holder_stack = hooked.holder_stack && hooked.holder == labels->key.holder ?
					   hooked.holder_stack :
					   old->key.holder_stack;
	if (source_of(old->key.type)->keep_description)
		source_of(old->key.type)->keep_description(labels, old);
}

/*
 * Lets the source review the @copy of a slot in @state, and returns the slot's new state. No hook
 * reuses a slot of an earlier generation, so the labels that the holder sampler reads can be
 * amended.
 */
static uint64_t review_slot(struct tracker *tracker, uint32_t slot_index, struct slot *copy,
			    uint64_t state, uint64_t now)
{
	const struct source *source = source_of(copy->labels.key.type);
	struct wait_labels *labels = &slot_at(tracker, slot_index)->labels;
	uint8_t flags = copy->labels.key.flags;
	uint64_t due = source->review(tracker, copy, state, now);

	if (due == SLOT_BUSY || !shared_replace(state_at(tracker, slot_index), state, due)) {
		tracker->put_off++;
		return SLOT_BUSY;
	}
	if (copy->labels.key.flags != flags) {
		labels->lock = copy->labels.lock;
		labels->key.lock = copy->labels.key.lock;
		labels->key.type = copy->labels.key.type;
		__atomic_store_n(&labels->key.flags, copy->labels.key.flags, __ATOMIC_RELEASE);
	}
	return due;
}

static int scan_slot(struct tracker *tracker, uint32_t slot_index, uint64_t now)
{
	uint32_t at = idmap_get(&tracker->index, slot_index);
	bool known = at != IDMAP_NONE;
	struct tracked_wait fresh = { .slot_index = slot_index };
	struct tracked_wait *wait = known ? &tracker->waits.items[at] : &fresh;
	uint64_t state = copy_slot(tracker, slot_index, &fresh.slot);

	if (state != SLOT_BUSY && state != SLOT_FREE) {
		if (fresh.slot.generation >= tracker->maps->shared->generation ||
		    fresh.slot.start > now)
			return 0;
		if (source_of(fresh.slot.labels.key.type)->review)
			state = review_slot(tracker, slot_index, &fresh.slot, state, now);
	}
	if (state == SLOT_BUSY)
		wait->seen = true;
	if (state == SLOT_BUSY || state == SLOT_FREE)
		return 0;
	if (state & SLOT_OPEN && slot_gave_up(&fresh.slot, now) &&
	    shared_replace(state_at(tracker, slot_index), state, fresh.slot.last_try))
		state = fresh.slot.last_try;
	if (known && wait->slot.start == fresh.slot.start) {
		keep_findings(&fresh.slot.labels, wait);
		wait->slot = fresh.slot;
	} else {
		fresh.blamed_at = fresh.until =
			MAX(fresh.slot.start, wait_maps_hook_time(tracker->maps, tracker->start));
		wait = &fresh;
	}

	stack_names_classify(&tracker->builder->stacks, &wait->slot.labels.key);
	wait->state = state;
	if (!wait->slot.ignored && (wait->moved || !is_blamed_on_waker(&wait->slot.labels)))
		follow_holders(tracker, wait, slot_has_ended(state) ? MIN(state, now) : now);
	/* The exchange fails if a hook has just resumed the wait. */
	if (slot_has_ended(state) && (state <= now || wait->slot.ignored) &&
	    shared_replace(state_at(tracker, slot_index), state, SLOT_FREE)) {
		if (!wait->slot.ignored)
			finish(tracker, wait, state);
		return 0;
	}
	wait->seen = true;
	return wait == &fresh && !wait->slot.ignored ? array_push(&tracker->waits, fresh) : 0;
}

static int keep_seen(struct tracker *tracker)
{
	size_t kept = 0;

	idmap_clear(&tracker->index);
	if (idmap_reserve(&tracker->index, tracker->waits.count + 1))
		return -ENOMEM;
	array_for_each(wait, &tracker->waits) {
		if (!wait->seen)
			continue;
		wait->seen = false;
		builder_keep(tracker->builder, &wait->slot.labels);
		if (wait->longest.key.holder_stack)
			stack_names_use(&tracker->builder->stacks, wait->longest.key.holder_stack);
		idmap_intern(&tracker->index, wait->slot_index, kept);
		tracker->waits.items[kept++] = *wait;
	}
	tracker->waits.count = kept;
	return 0;
}

/* Scans the buckets in [@first, @last). Returns 1 if a slot was in use, 0 if none, or an error. */
static int scan_buckets(struct tracker *tracker, uint32_t first, uint32_t last, uint64_t now)
{
	uint32_t end = last * BUCKET_SLOTS;
	bool used = false;
	int err = 0;

	for (uint32_t slot_index = first * BUCKET_SLOTS; !err && slot_index < end; slot_index++) {
		if (slot_index % (BUCKET_SLOTS / 2) == 0 && slot_index + LOOKAHEAD < end)
			__builtin_prefetch(state_at(tracker, slot_index + LOOKAHEAD));
		if (shared_load(state_at(tracker, slot_index)) != SLOT_FREE) {
			used = true;
			err = scan_slot(tracker, slot_index, now);
		}
	}
	return err ?: used;
}

static void describe_open(struct tracker *tracker, uint64_t time)
{
	for_each_used_source(source, tracker->tracer)
		if (sources[source]->describe_open)
			sources[source]->describe_open(tracker, time);
}

int tracker_scan(struct tracker *tracker, uint64_t now)
{
	struct wait_maps *maps = tracker->maps;
	uint32_t first_spare = maps->sizes.buckets.cpus + maps->sizes.buckets.primaries;
	uint64_t claims = shared_load(&maps->shared->spare_claims);
	int result;

	/* A hook that ran just as a generation began shows up one scan late. */
	tracker->quiet_scans = maps->active || tracker->waits.count || tracker->put_off ?
				       0 :
				       tracker->quiet_scans + 1;
	if (tracker->quiet_scans > 2)
		return 0;
	now = wait_maps_hook_time(maps, now);
	tracker->put_off = tracker->reviews = 0;
	result = scan_buckets(tracker, 0, first_spare, now);
	if (result >= 0 && claims != maps->shared->spares_free_at) {
		result = wait_maps_map_spares(maps) ?:
				 scan_buckets(tracker, first_spare, maps->mapped_buckets, now);
		if (!result)
			__atomic_store_n(&maps->shared->spares_free_at, claims, __ATOMIC_RELEASE);
	}
	result = result < 0 ? result : keep_seen(tracker);
	describe_open(tracker, now - DESCRIBE_AGE);
	return result;
}

bool tracker_is_open(const struct tracker *tracker, const struct tracked_wait *wait)
{
	return wait->state & SLOT_OPEN &&
	       shared_load(state_at(tracker, wait->slot_index)) == wait->state &&
	       shared_load(&slot_at(tracker, wait->slot_index)->start) == wait->slot.start;
}

void tracker_abandon(struct tracker *tracker, struct tracked_wait *wait)
{
	if (tracker_is_open(tracker, wait) &&
	    shared_replace(state_at(tracker, wait->slot_index), wait->state, SLOT_FREE)) {
		wait->state = SLOT_FREE;
		tracker->abandoned++;
	}
}

void tracker_find_holder(const struct tracker *tracker, const struct tracked_wait *wait,
			 struct wait_labels *labels)
{
	const struct wait_key *key = &wait->slot.labels.key;
	const struct wait_labels unknown = {
		.key = { .lock = key->lock, .task = key->task, .type = key->type },
		.time = wait->slot.labels.time,
		.task = wait->slot.labels.task,
		.lock = wait->slot.labels.lock
	};

	*labels = unknown;
	if (key->flags & WAIT_SLEPT && source_of(key->type)->read_holder)
		source_of(key->type)->read_holder(tracker->tracer, labels);
	/* A waiter that has newly become the holder of a kernel lock was just handed it. */
	if (!tracker_is_open(tracker, wait) ||
	    (wait_key_class(key) == CLASS_KERNEL && labels->key.holder == key->task &&
	     key->holder != key->task))
		*labels = unknown;
	builder_hide_own_holder(tracker->builder, labels);
}

static bool is_owner_gone(const struct wait_labels *labels)
{
	return wait_key_class(&labels->key) == CLASS_USER && labels->lock.futex.owner_gone;
}

void tracker_report(struct tracker *tracker, uint64_t now)
{
	uint64_t lost = shared_load(&tracker->maps->shared->lost_sleepers);

	if (lost != tracker->lost_sleepers)
		builder_note(
			tracker->builder,
			"More than %u tasks slept on locks at once, so some waits are counted only as lost. Raise --max-sleepers.",
			tracker->maps->sizes.sleepers);
	tracker->lost_sleepers = lost;
	now = wait_maps_hook_time(tracker->maps, now);
	describe_open(tracker, now);
	array_for_each(wait, &tracker->waits) {
		const struct wait_labels *labels = &wait->slot.labels;
		struct sample_entry entry;
		struct wait_labels holder;
		/* A wait that polls may turn out to have ended at its last try. */
		uint64_t until =
			labels->key.flags & WAIT_POLLED ? MIN(wait->slot.last_try, now) : now;

		if (wait->state == SLOT_FREE)
			continue;
		entry = take_new_time(tracker, wait, until);
		tracker_find_holder(tracker, wait, &holder);
		builder_name_task(tracker->builder, holder.key.holder, &holder.holder, now);
		builder_add(tracker->builder, labels, &entry, 0);
		builder_add_open(
			tracker->builder, labels,
			&(struct open_wait){ .key = labels->key,
					     .age = until - wait->slot.start,
					     .holder = holder.key.holder,
					     .holder_uncertain = holder.key.flags & WAIT_UNCERTAIN,
					     .holder_gone = is_owner_gone(&holder) });
	}
}

void tracker_free(struct tracker *tracker)
{
	futex_sites_free(&tracker->sites);
	blame_free(&tracker->blame);
	array_free(&tracker->waits);
	idmap_free(&tracker->index);
}
