// SPDX-License-Identifier: MIT
#include "bpf/waits/tracker.h"

#include <errno.h>

#define COPY_TRIES 4
/* Each rack's states lie in a page of their own, which is fetched this many places ahead. */
#define LOOKAHEAD (12 * RACK_SLOTS)

static uint64_t *state_at(const struct watch *watch, uint32_t place)
{
	return &watch->tables->racks[place / RACK_SLOTS].states[place % RACK_SLOTS];
}

static const struct slot *slot_at(const struct watch *watch, uint32_t place)
{
	return &watch->tables->racks[place / RACK_SLOTS].slots[place % RACK_SLOTS];
}

/* Returns the state that goes with the copy, or SLOT_BUSY if a hook kept changing the slot. */
static uint64_t copy_slot(const struct watch *watch, uint32_t place, struct slot *copy)
{
	const struct slot *slot = slot_at(watch, place);

	for (int try = 0; try < COPY_TRIES; try++) {
		uint64_t state = shared_load(state_at(watch, place));

		*copy = *slot;
		/* As a fence, which keeps the copy before the checks. */
		if (state != SLOT_BUSY && shared_replace(state_at(watch, place), state, state) &&
		    shared_load(&slot->start) == copy->start &&
		    shared_load(&slot->spin) == copy->spin)
			return state;
	}
	return SLOT_BUSY;
}

/* The part of @wait up to @until that is in no sample yet. */
static struct sample_entry credit(const struct watch *watch, struct watched *wait, uint64_t until)
{
	struct sample_entry entry = { .key = wait->slot.labels.key,
				      .max_at = tables_our_time(watch->tables, until) };
	uint64_t spin = slot_spin_at(wait->slot.spin, until) - wait->spin;

	if (until > wait->until) {
		entry.tally.time = until - wait->until;
		wait->until = until;
	}
	/* A mutex can have changed its phase since @until. */
	entry.tally.spin = (int64_t)spin < 0	   ? 0 :
			   spin < entry.tally.time ? spin :
						     entry.tally.time;
	wait->spin += entry.tally.spin;
	return entry;
}

static void finish(struct watch *watch, struct watched *wait, uint64_t end)
{
	struct sample_entry entry =
		credit(watch, wait, end > wait->slot.start ? end : wait->slot.start + 1);
	uint64_t length = wait->until - wait->slot.start;

	tally_count(&entry.tally, length);
	histogram_add(&entry.lengths, bucket_of(length), 1);
	harvest_add(watch->harvest, &wait->slot.labels, &entry, wait->slot.weight);
}

static int scan_slot(struct watch *watch, uint32_t place, uint64_t now)
{
	uint32_t at = idmap_get(&watch->index, place);
	bool known = at != IDMAP_NONE;
	struct watched fresh = { .place = place };
	struct watched *wait = known ? &watch->waits.items[at] : &fresh;
	uint64_t state = copy_slot(watch, place, &fresh.slot);

	if (state == SLOT_BUSY)
		wait->seen = true;
	if (state == SLOT_BUSY || state == SLOT_FREE ||
	    fresh.slot.generation >= watch->tables->shared->generation || fresh.slot.start > now)
		return 0;
	if (known && wait->slot.start == fresh.slot.start) {
		fresh.slot.labels.key.holder_stack = wait->slot.labels.key.holder_stack;
		wait->slot = fresh.slot;
	} else {
		uint64_t start = tables_hook_time(watch->tables, watch->start);

		fresh.until = fresh.slot.start > start ? fresh.slot.start : start;
		wait = &fresh;
	}

	wait->state = state;
	if (slot_has_ended(state) && (state <= now || wait->slot.inner)) {
		if (shared_replace(state_at(watch, place), state, SLOT_FREE) && !wait->slot.inner)
			finish(watch, wait, state);
		return 0;
	}
	wait->seen = true;
	return wait == &fresh && !wait->slot.inner ? array_push(&watch->waits, fresh) : 0;
}

static int keep_seen(struct watch *watch)
{
	size_t kept = 0;

	idmap_clear(&watch->index);
	if (idmap_reserve(&watch->index, watch->waits.count + 1))
		return -ENOMEM;
	array_for_each(wait, &watch->waits) {
		if (!wait->seen)
			continue;
		wait->seen = false;
		harvest_keep(watch->harvest, &wait->slot.labels);
		idmap_intern(&watch->index, wait->place, kept);
		watch->waits.items[kept++] = *wait;
	}
	watch->waits.count = kept;
	return 0;
}

/* Scans the racks in [@first, @last). Returns 1 if a slot was not free, and otherwise 0 or an
 * error. */
static int scan_racks(struct watch *watch, uint32_t first, uint32_t last, uint64_t now)
{
	uint32_t end = last * RACK_SLOTS;
	bool used = false;
	int err = 0;

	for (uint32_t place = first * RACK_SLOTS; !err && place < end; place++) {
		if (place % (RACK_SLOTS / 2) == 0 && place + LOOKAHEAD < end)
			__builtin_prefetch(state_at(watch, place + LOOKAHEAD));
		if (shared_load(state_at(watch, place)) != SLOT_FREE) {
			used = true;
			err = scan_slot(watch, place, now);
		}
	}
	return err ?: used;
}

int watch_scan(struct watch *watch, uint64_t now)
{
	struct tables *tables = watch->tables;
	uint32_t first_spare = tables->sizes.cpus + tables->sizes.racks.homes;
	uint64_t claims = shared_load(&tables->shared->spare_claims);
	int result;

	/* A hook that ran during a switch belongs to the generation after it. */
	watch->quiet = tables->active || watch->waits.count ? 0 : watch->quiet + 1;
	if (watch->quiet > 2)
		return 0;
	now = tables_hook_time(tables, now);
	result = scan_racks(watch, 0, first_spare, now);
	if (result >= 0 && claims != tables->shared->spares_free_at) {
		result = tables_map_spares(tables) ?:
				 scan_racks(watch, first_spare, tables->mapped_racks, now);
		if (!result)
			__atomic_store_n(&tables->shared->spares_free_at, claims, __ATOMIC_RELEASE);
	}
	return result < 0 ? result : keep_seen(watch);
}

bool watch_is_open(const struct watch *watch, const struct watched *wait)
{
	return wait->state & SLOT_OPEN &&
	       shared_load(state_at(watch, wait->place)) == wait->state &&
	       shared_load(&slot_at(watch, wait->place)->start) == wait->slot.start;
}

void watch_abandon(struct watch *watch, struct watched *wait)
{
	if (watch_is_open(watch, wait) &&
	    shared_replace(state_at(watch, wait->place), wait->state, SLOT_FREE)) {
		wait->state = SLOT_FREE;
		watch->abandoned++;
	}
}

void watch_find_holder(const struct watch *watch, const struct watched *wait,
		       struct wait_labels *labels)
{
	const struct wait_key *key = &wait->slot.labels.key;
	struct programs *programs = watch->tracer->programs;

	*labels = (struct wait_labels){ .key.type = key->type, .lock = wait->slot.labels.lock };
	programs->bss->holder_question = *labels;
	if (!(key->flags & WAIT_SLEPT) || !tracer_run(programs->progs.ask_holder) ||
	    !watch_is_open(watch, wait))
		return;
	/* The waiter has been handed the lock, unless it held it all along. */
	if (programs->bss->holder_question.key.holder != key->task || key->holder == key->task)
		*labels = programs->bss->holder_question;
}

void watch_report(struct watch *watch, uint64_t now)
{
	uint64_t lost = shared_load(&watch->tables->shared->lost_sleepers);

	if (lost != watch->lost_sleepers)
		harvest_note(
			watch->harvest,
			"More than %u tasks slept on locks at once, so some waits are counted only as lost. Raise --max-sleepers.",
			watch->tables->sizes.sleepers);
	watch->lost_sleepers = lost;
	now = tables_hook_time(watch->tables, now);
	array_for_each(wait, &watch->waits) {
		const struct wait_labels *labels = &wait->slot.labels;
		struct sample_entry entry;
		struct wait_labels holder;

		if (wait->state == SLOT_FREE)
			continue;
		entry = credit(watch, wait, now);
		watch_find_holder(watch, wait, &holder);
		harvest_name_task(watch->harvest, holder.key.holder, &holder.holder, now);
		harvest_add(watch->harvest, labels, &entry, 0);
		harvest_add_open(watch->harvest, labels,
				 &(struct open_wait){ .key = labels->key,
						      .age = now - wait->slot.start,
						      .holder = holder.key.holder });
	}
}

void watch_free(struct watch *watch)
{
	array_free(&watch->waits);
	idmap_free(&watch->index);
}
