// SPDX-License-Identifier: MIT
#include "bpf/waits/turn_meter.h"

#include <errno.h>
#include <sys/param.h>

#include "model/base/clock.h"

/* After a reader or an untimed spin, the turns that were seen say little for this long. */
#define SPOILED_LINGER (5 * SECOND)

/*
 * Where most waits end no turn, the lock seldom has a queue. The few turns are then those in which
 * the holder was held up, and say nothing about the rest.
 */
#define WAITS_PER_TURN_MAX 2

/*
 * Counting moves the entry's cache line to each new holder, which would slow a storm down. So the
 * entry then rests for one drain for every so many waits, and the last drain stands for those too.
 */
#define WAITS_PER_REST 2000
#define REST_MAX 15

/* An entry is freed if its lock has had neither a turn nor a waiter between two sweeps. */
#define DRAINS_PER_SWEEP 4

/* A stealable lock keeps its turns if sleeping holders outweigh all other states by this factor. */
#define ASLEEP_RATIO 3

static int read_entry(struct turn_meter *meter, struct turn_entry *entry,
		      struct turn_reading *reading, uint64_t now)
{
	struct turns turns = { entry->lock, shared_load(&entry->count) - reading->count,
			       shared_load(&entry->time) - reading->time };
	uint32_t waits = entry->waits - reading->waits;

	if (entry->spoiled) {
		entry->spoiled = false;
		reading->spoiled_until = now + SPOILED_LINGER;
		reading->idle = false;
	}
	reading->waits += waits;
	reading->count += turns.count;
	reading->time += turns.time;
	reading->rest = MIN(waits / WAITS_PER_REST, REST_MAX);
	reading->idle &= !turns.count && !reading->rest;
	if (reading->rest)
		entry->resting = true;
	if (!turns.count || now < reading->spoiled_until ||
	    waits > WAITS_PER_TURN_MAX * turns.count)
		return 0;
	turns.count *= reading->rest + 1;
	turns.time *= reading->rest + 1;
	return array_push(entry->stealable ? &meter->stealable_batch : &meter->batch, turns);
}

static void rest_entry(struct turn_entry *entry, struct turn_reading *reading)
{
	reading->idle = false;
	if (--reading->rest)
		return;
	entry->last = 0;
	__atomic_store_n(&entry->resting, false, __ATOMIC_RELEASE);
}

static int sweep(struct turn_meter *meter, const struct tracker *tracker, struct turn_entry *table)
{
	idmap_clear(&meter->index);
	array_for_each(wait, &tracker->waits)
		if (idmap_intern(&meter->index, wait->slot.labels.key.lock, 0) == IDMAP_NONE)
			return -ENOMEM;
	for (size_t at = 0; at < TURN_ENTRIES; at++) {
		struct turn_entry *entry = &table[at];

		if (!entry->key)
			continue;
		if (!meter->readings[at].idle ||
		    idmap_get(&meter->index, entry->lock) != IDMAP_NONE) {
			meter->readings[at].idle = true;
			continue;
		}
		meter->readings[at] = (struct turn_reading){ 0 };
		entry->count = entry->time = entry->last = entry->waits = 0;
		entry->spoiled = false;
		__atomic_store_n(&entry->key, 0, __ATOMIC_RELEASE);
	}
	return 0;
}

int turn_meter_read(struct turn_meter *meter, const struct tracker *tracker, uint64_t now)
{
	struct turn_entry *table = tracker->tracer->programs->bss->turn_table;
	int err = 0;

	if (!meter->in_use && tracker->quiet_scans > 1)
		return 0;
	meter->in_use = false;
	meter->batch.count = meter->stealable_batch.count = 0;
	for (size_t at = 0; !err && at < TURN_ENTRIES; at++) {
		if (!shared_load(&table[at].key))
			continue;
		meter->in_use = true;
		if (meter->readings[at].rest)
			rest_entry(&table[at], &meter->readings[at]);
		else
			err = read_entry(meter, &table[at], &meter->readings[at], now);
	}
	if (!err && meter->in_use && ++meter->drains % DRAINS_PER_SWEEP == 0)
		err = sweep(meter, tracker, table);
	err = err ?: lock_turns_merge(&meter->stealable, &meter->stealable_batch);
	return err ?: lock_turns_merge(&tracker->builder->sample->turns, &meter->batch);
}

static bool is_asleep(enum holder_state state)
{
	return holder_is_held_up(state) && !holder_lacks_cpu(state);
}

/*
 * While the holder of a stealable lock runs, others spin for it and take it unseen, thousands of
 * times for each turn that is counted. So those turns are kept only where the holders slept.
 */
int turn_meter_report(struct turn_meter *meter, struct sample *sample)
{
	int64_t *balances;
	int err;

	if (!meter->stealable.count)
		return 0;
	idmap_clear(&meter->index);
	meter->batch.count = 0;
	balances = calloc(meter->stealable.count, sizeof(*balances));
	err = balances ? idmap_reserve(&meter->index, meter->stealable.count) : -ENOMEM;
	for (size_t at = 0; !err && at < meter->stealable.count; at++)
		idmap_intern(&meter->index, meter->stealable.items[at].lock, at);
	array_for_each(seen, &sample->holders) {
		uint32_t at = idmap_get(&meter->index, seen->lock);

		if (!err && at != IDMAP_NONE)
			balances[at] +=
				(int64_t)seen->time * (is_asleep(seen->state) ? 1 : -ASLEEP_RATIO);
	}
	for (size_t at = 0; !err && at < meter->stealable.count; at++)
		if (balances[at] > 0)
			err = array_push(&meter->batch, meter->stealable.items[at]);
	free(balances);
	meter->stealable.count = 0;
	return err ?: lock_turns_merge(&sample->turns, &meter->batch);
}

void turn_meter_free(struct turn_meter *meter)
{
	array_free(&meter->batch);
	array_free(&meter->stealable_batch);
	array_free(&meter->stealable);
	idmap_free(&meter->index);
}
