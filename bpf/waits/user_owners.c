// SPDX-License-Identifier: MIT
#include "bpf/waits/user_owners.h"

#include <sys/param.h>

#include "bpf/progs/shared/owner_table.h"
#include "model/base/clock.h"
#include "model/programs/reader.h"

/* The most locks that one drain asks about, and the most waits that it looks for a holder for. */
#define LOCKS_MAX 32
#define WAITS_MAX 256

/* A wait's lock is read at this age, and again whenever that has doubled. */
#define READ_AGE_MIN (20 * MILLISECOND)
#define READ_GAP_MAX SECOND

struct asked_locks {
	uint64_t locks[LOCKS_MAX];
	size_t count;
};

static struct owner_entry *entry_of(const struct tracker *tracker, uint64_t lock)
{
	return &tracker->tracer->programs->bss->owner_entries[owner_index(lock)];
}

/* The reply's id is the note at the time of asking. If a hook has changed that, it knows better. */
static void receive_owner(void *context, const struct reader_message *reply)
{
	const struct tracker *tracker = context;
	struct owner_entry *entry = entry_of(tracker, reply->id);
	const uint32_t *id = reply->payload;
	bool corrects;

	/* A lock that is on its way to a woken waiter has no owner yet. */
	if (reply->size != sizeof(*id) || (!*id && owner_note_evidence(reply->id) == OWNER_WOKEN))
		return;
	corrects = owner_note_evidence(reply->id) != OWNER_UNKNOWN &&
		   !owner_note_has_read(reply->id, reply->id, *id);
	if (shared_replace(&entry->note, reply->id, owner_note(reply->id, OWNER_CONFIRMED, *id)) &&
	    corrects)
		entry->since = wait_maps_hook_time(tracker->maps, clock_now());
}

void user_owners_start(struct tracker *tracker)
{
	if (tracker->builder->reader)
		reader_listen(tracker->builder->reader, READ_OWNER, receive_owner, tracker);
}

static bool ask_owner(const struct tracker *tracker, const struct slot *slot)
{
	const struct wait_labels *labels = &slot->labels;
	struct owner_entry *entry = entry_of(tracker, labels->key.lock);
	uint64_t field = labels->lock.address + labels->lock.futex.owner_offset;
	uint64_t note = shared_load(&entry->note);

	if (!owner_note_is_of(note, labels->key.lock)) {
		uint64_t blank = owner_note(labels->key.lock, OWNER_UNKNOWN, 0);

		if (!shared_replace(&entry->note, note, blank))
			return false;
		note = blank;
		entry->since = slot->start;
	}
	return reader_ask(tracker->builder->reader,
			  &(struct reader_message){ .kind = READ_OWNER,
						    .pid = labels->task.pid,
						    .instance = labels->lock.instance_id,
						    .id = note,
						    .payload = &field,
						    .size = sizeof(field) });
}

/* Returns whether the lock of @slot has been asked about in this drain. */
static bool ask_once(const struct tracker *tracker, struct asked_locks *asked,
		     const struct slot *slot)
{
	for (size_t at = 0; at < asked->count; at++)
		if (asked->locks[at] == slot->labels.key.lock)
			return true;
	if (asked->count == LOCKS_MAX || !ask_owner(tracker, slot))
		return false;
	asked->locks[asked->count++] = slot->labels.key.lock;
	return true;
}

/* The ticks blame no thread for its own wait, and there may be no ticks at all. */
static void blame_owner(const struct tracker *tracker, struct tracked_wait *wait)
{
	struct wait_labels found;

	tracker_find_holder(tracker, wait, &found);
	if (!(found.key.flags & WAIT_UNCERTAIN))
		wait_labels_set_holder(&wait->slot.labels, &found);
}

void user_owners_check(struct tracker *tracker, uint64_t now)
{
	struct asked_locks asked = { .count = 0 };
	size_t blamed = 0;

	now = wait_maps_hook_time(tracker->maps, now);
	for (size_t turn = 0; turn < tracker->waits.count; turn++) {
		struct tracked_wait *wait = tracker_in_turn(tracker, turn, now);
		const struct wait_labels *labels = &wait->slot.labels;
		uint64_t age = now - wait->slot.start;

		if (wait_key_class(&labels->key) != CLASS_USER || !labels->lock.futex.has_owner ||
		    age < READ_AGE_MIN || !tracker_is_open(tracker, wait))
			continue;
		if (wait->next_owner_read <= now && ask_once(tracker, &asked, &wait->slot))
			wait->next_owner_read = now + MIN(age, READ_GAP_MAX);
		else if (labels->key.holder == ID_NONE && blamed++ < WAITS_MAX)
			blame_owner(tracker, wait);
	}
}
