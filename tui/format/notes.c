// SPDX-License-Identifier: MIT
#include "tui/format/notes.h"

#include <stdio.h>

#include "model/store/labels.h"
#include "tui/format/text.h"

#define VMLINUX_SHARE_MIN 0.1

#define PARTLY_FOLDED "partly folded into (other)"
#define KEYS_LIMIT "131,072 combinations of lock, task, stack and CPU"
_Static_assert(SAMPLE_KEYS_MAX == 131072, "KEYS_LIMIT states this limit");

static void add_note(struct notes *notes, uint64_t waits, const char *what_happened)
{
	char count[FIGURE_MAX];

	if (waits)
		snprintf(notes->texts[notes->count++], sizeof(*notes->texts), "%s %s %s",
			 text_count(count, waits), waits == 1 ? "wait was" : "waits were",
			 what_happened);
}

void notes_find_undecided(struct notes *notes, const struct selection *selection)
{
	notes->count = 0;
	add_note(notes, selection->undecided,
		 "left out for lack of detail, and may belong here: these figures may be too low.");
}

void notes_find(struct notes *notes, const struct selection *selection)
{
	const struct losses *lost = &selection->lost;
	uint64_t explained =
		lost->detail_in_kernel + lost->detail_in_sample + lost->detail_in_history;

	notes_find_undecided(notes, selection);
	add_note(notes, lost->detail_in_kernel,
		 PARTLY_FOLDED ": the kernel's tables were full. Tracing with a larger -M helps.");
	add_note(notes, lost->detail_in_sample,
		 PARTLY_FOLDED ": an interval holds " KEYS_LIMIT ". A shorter -d helps.");
	add_note(notes, lost->detail_in_history,
		 PARTLY_FOLDED ": the history holds " KEYS_LIMIT
			       ". A narrower scope or a shorter run helps.");
	add_note(notes, lost->detail > explained ? lost->detail - explained : 0,
		 "folded into (other) when the recording was made.");
	add_note(notes, lost->waits,
		 "missed: within our own hook, for lack of a slot, or with no end event.");
	add_note(notes, lost->stacks,
		 "counted in (no stack) for lack of room; a smaller --max-stack helps.");
	add_note(
		notes, lost->untimed,
		"not timed, to stay within --max-overhead: spins are estimates, and rare ones may be missing.");
}

void notes_add_vmlinux(struct notes *notes, const struct selection *selection)
{
	const struct store *store = selection->store;
	double share, total = (double)selection->totals[CLASS_KERNEL].tally.time;
	char percent[FIGURE_MAX];
	uint64_t time = 0;

	if (!store->machine.unnamed_end)
		return;
	array_for_each(item, &selection->items) {
		const struct name *lock =
			name_table_find(&store->names, NAME_LOCK, item->key->lock);

		if (lock && wait_key_class(item->key) == CLASS_KERNEL &&
		    label_needs_vmlinux(lock, &store->machine))
			time += item->figures.tally.time;
	}
	share = time ? (double)time / total : 0;
	if (share >= VMLINUX_SHARE_MIN)
		snprintf(
			notes->texts[notes->count++], sizeof(*notes->texts),
			"Static locks without names have %s of the waiting on kernel locks. Give the kernel's ELF file with --vmlinux to name them.",
			text_percent(percent, share));
}
