/* SPDX-License-Identifier: MIT */
/*
 * A sample is one interval's waits, with the names that they need. One thread fills it and sends it
 * through a sample_queue, after which the receiver owns it. A live run, a replay and a test all
 * feed the store this way.
 */
#ifndef LOCKTOP_MODEL_DATA_SAMPLE_H
#define LOCKTOP_MODEL_DATA_SAMPLE_H

#include "model/data/activity.h"
#include "model/data/cgroup_usage.h"
#include "model/data/histogram.h"
#include "model/data/holder_sample.h"
#include "model/data/hotspot.h"
#include "model/data/machine.h"
#include "model/data/name.h"
#include "model/data/turns.h"
#include "model/data/wait.h"

/* A sample with this many keys is full, and its keys must lose detail to make room. */
#define SAMPLE_KEYS_MAX 131072

/* The waits of one key that ended in the interval, and the time of all its waits within it. */
struct sample_entry {
	struct wait_key key;
	struct tally tally;
	struct histogram lengths;
	uint64_t max_at; /* a time during the longest wait */
};

/* A wait that had not ended when the interval did. Its time so far is in the entries. */
struct open_wait {
	struct wait_key key;
	uint64_t age;
	uint64_t holder;       /* who holds the lock now, which may no longer be the key's holder */
	bool holder_uncertain; /* the holder is a guess, such as the last reader of an rwsem */
	bool holder_gone;      /* the user lock names an owner that no longer exists */
};

struct losses {
	uint64_t waits;	  /* waits that were missed altogether */
	uint64_t stacks;  /* waits whose stack could not be kept */
	uint64_t untimed; /* spins for which those of a sample stand */
	uint64_t detail;  /* waits whose key lacks detail */
	/* Where they first lost it. A recording may omit these, so their sum can be less. */
	uint64_t detail_in_kernel, detail_in_sample, detail_in_history;
	/* The part of the first two that is known to be of each class. */
	struct {
		uint64_t waits, stacks;
	} of_class[WAIT_CLASSES];
};

typedef ARRAY(struct open_wait) open_waits;

/*
 * What a sample and an interval of the store have in common. As with the kernel's struct_group(),
 * both structs have these members directly, and also together under the name "period".
 */
#define PERIOD_MEMBERS                                                                  \
	uint64_t start, end; /* monotonic; both 0 in a sample that only brings names */ \
	uint64_t wall;	     /* the end, in wall-clock time since 1970 */               \
	uint64_t own_cpu;    /* CPU time that locktop itself used */                    \
	struct activity activity;                                                       \
	struct losses lost;                                                             \
	open_waits open; /* the waits that were open at the end */                      \
	usages usage;                                                                   \
	holder_samples holders;                                                         \
	lock_turns turns;                                                               \
	hotspots hot

struct period {
	PERIOD_MEMBERS;
};

struct sample {
	union {
		struct period period;
		struct {
			PERIOD_MEMBERS;
		};
	};
	ARRAY(struct sample_entry) entries;
	cpu_places cpus; /* all CPUs if any went online or offline, or else none */
	note_list notes; /* notes that arose during the run; they may repeat */
	struct name_table names;
	struct idmap index; /* of entries, by key id */
};

struct sample *sample_new(void);
void sample_free(struct sample *sample);

static inline bool sample_is_full(const struct sample *sample)
{
	return sample->entries.count >= SAMPLE_KEYS_MAX;
}

/* Drops detail from keys until the sample is at most half full. */
int sample_make_room(struct sample *sample);

/* Drops the names of tasks and locks that no wait uses. */
void sample_drop_unused_names(struct sample *sample);

/* Adds @waits to the entry of their key. A sample well over its limit first makes room. */
int sample_add(struct sample *sample, const struct sample_entry *waits);

/* Adds one wait that lasted @length and ended at @end, of which @time was within the interval. */
int sample_add_wait(struct sample *sample, const struct wait_key *key, uint64_t length,
		    uint64_t end, uint64_t time, uint64_t spin);

/* Adds @from, which follows @into in time or only brings names. */
int sample_merge(struct sample *into, const struct sample *from);

/* Extends @into, which may be zeroed, by the period that follows it. */
int period_merge(struct period *into, const struct period *from);
void period_free(struct period *period);

/* The number of items in the period's lists. */
size_t period_size(const struct period *period);

/* Calls @visit for each id in the period's lists, until it fails. Returns that failure, or 0. */
int period_visit_ids(const struct period *period,
		     int (*visit)(enum name_kind kind, uint64_t id, void *context), void *context);

/* Marks the names that the period's lists need as used. */
void period_touch_names(const struct period *period, struct name_table *names);

/* Adds the waits of @from to @into, for sample entries and the store's entries alike. */
#define entry_merge(into, from)                                                    \
	({                                                                         \
		if ((from)->tally.count && (from)->tally.max >= (into)->tally.max) \
			(into)->max_at = (from)->max_at;                           \
		tally_merge(&(into)->tally, &(from)->tally);                       \
		histogram_merge(&(into)->lengths, &(from)->lengths);               \
	})

static inline void losses_merge(struct losses *into, const struct losses *from)
{
	into->waits += from->waits;
	into->stacks += from->stacks;
	into->untimed += from->untimed;
	into->detail += from->detail;
	into->detail_in_kernel += from->detail_in_kernel;
	into->detail_in_sample += from->detail_in_sample;
	into->detail_in_history += from->detail_in_history;
	for_each_class(class, CLASS_SET_ALL) {
		into->of_class[class].waits += from->of_class[class].waits;
		into->of_class[class].stacks += from->of_class[class].stacks;
	}
}

static inline void losses_add(struct losses *lost, enum wait_class class, uint64_t waits,
			      uint64_t stacks)
{
	lost->waits += waits;
	lost->stacks += stacks;
	lost->of_class[class].waits += waits;
	lost->of_class[class].stacks += stacks;
}

#endif
