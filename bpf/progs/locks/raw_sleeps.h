/* SPDX-License-Identifier: MIT */
/*
 * Sleeps at raw sites, whose code does not tell a lock from an idle thread. Only the wake-up does:
 * the threads of a lock take turns at waiting. Until then such a sleep is kept apart from the
 * slots.
 */
#ifndef LOCKTOP_BPF_PROGS_LOCKS_RAW_SLEEPS_H
#define LOCKTOP_BPF_PROGS_LOCKS_RAW_SLEEPS_H

#include "bpf/progs/core/maps.h"

#define RAW_SLEEPS 1024

/* A newer sleep may take the place of an older one, which is then not counted. */
struct raw_sleep {
	uint64_t state; /* like that of a slot, but never ended */
	struct slot slot;
};

extern struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, RAW_SLEEPS);
	__type(key, uint32_t);
	__type(value, struct raw_sleep);
} raw_sleeps SEC(".maps");

/* Returns the room for a new sleep of @thread as busy, or NULL. */
static __always_inline struct raw_sleep *raw_sleep_claim(uint32_t thread)
{
	struct raw_sleep *raw = array_at(&raw_sleeps, thread % RAW_SLEEPS);

	return raw && __sync_lock_test_and_set(&raw->state, SLOT_BUSY) != SLOT_BUSY ? raw : NULL;
}

/* Returns the open sleep of @thread as busy, or NULL. The caller frees it. */
static __always_inline struct raw_sleep *raw_sleep_take(uint32_t thread)
{
	struct raw_sleep *raw = array_at(&raw_sleeps, thread % RAW_SLEEPS);
	uint64_t state = slot_open_state(SOURCE_USER_LOCKS, thread, 0);

	if (!raw || READ_ONCE(raw->state) != state)
		return NULL;
	return __sync_val_compare_and_swap(&raw->state, state, SLOT_BUSY) == state ? raw : NULL;
}

/* Notes that the current task sleeps on the futex of @label. */
int raw_sleeps_remember(const struct lock_label *label);

/* Whether the current task, which wakes that futex at its own @address, treats it as a lock. */
int raw_sleeps_show_lock(const struct lock_label *label, uint64_t address);

/* Whether an earlier wake-up did. */
int raw_sleeps_have_shown_lock(const struct lock_label *label);

/* Gives a slot to the sleep of @thread if this wake-up shows a lock. Returns it, or SLOT_NONE. */
int raw_sleep_promote(struct hook_state *hook, const struct raw_sleep *raw, uint32_t thread,
		      uint64_t address);

#endif
