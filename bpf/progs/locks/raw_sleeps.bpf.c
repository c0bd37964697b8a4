// SPDX-License-Identifier: MIT
#include "bpf/progs/locks/raw_sleeps.h"

#include "bpf/progs/core/slots.h"
#include "bpf/progs/kernel/futex.h"

#define PAST_WAITS 16384

/* A past wait of this thread says that the futex has been shown to be a lock. */
#define NO_THREAD 0

typeof(raw_sleeps) raw_sleeps SEC(".maps");

/* Each is a hash of a thread and of a futex on which it has slept. */
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, PAST_WAITS);
	__type(key, uint32_t);
	__type(value, uint64_t);
} past_waits SEC(".maps");

/* Returns whether @thread has slept on the futex of @label, and notes that it has if it @sleeps. */
__noinline int raw_sleeps_look_up(const struct lock_label *label, uint32_t thread, uint32_t sleeps)
{
	uint64_t mark = label ? hash_add(user_lock_id(label), thread) : 0;
	uint64_t *entry = array_at(&past_waits, (uint32_t)(mark >> 32) % PAST_WAITS);

	if (!entry || *entry == mark)
		return entry != NULL;
	if (sleeps)
		*entry = mark;
	return false;
}

__noinline int raw_sleeps_remember(const struct lock_label *label)
{
	return raw_sleeps_look_up(label, task_current_thread(), true);
}

__noinline int raw_sleeps_have_shown_lock(const struct lock_label *label)
{
	return raw_sleeps_look_up(label, NO_THREAD, false);
}

/* The threads of a barrier or a condition take turns too, but its word counts up. */
__noinline int raw_sleeps_show_lock(const struct lock_label *label, uint64_t address)
{
	uint32_t word;

	if (!label || !address || !raw_sleeps_look_up(label, task_current_thread(), false) ||
	    bpf_probe_read_user(&word, sizeof(word), (void *)address) ||
	    (uint16_t)(word - label->futex.expected) == 1)
		return false;
	raw_sleeps_look_up(label, NO_THREAD, true);
	return true;
}

__noinline int raw_sleep_promote(struct hook_state *hook, const struct raw_sleep *raw,
				 uint32_t thread, uint64_t address)
{
	struct slot_bucket *bucket;
	uint64_t at;
	int index;

	if (!hook || !raw || !raw_sleeps_show_lock(&raw->slot.labels.lock, address))
		return SLOT_NONE;
	index = slot_claim_for_thread(hook, thread);
	bucket = slot_bucket_of(index);
	if (!bucket) {
		hook->lost_waits++;
		return SLOT_NONE;
	}
	at = within((uint64_t)index, BUCKET_SLOTS);
	bucket->slots[at] = raw->slot;
	bucket->slots[at].generation = hook->generation;
	WRITE_ORDERED(bucket->states[at], slot_open_state(SOURCE_USER_LOCKS, thread, 0));
	return index;
}
