/* SPDX-License-Identifier: MIT */
/*
 * What a source of waits provides in user space. bpf/sources/sources.c lists the sources, and
 * bpf/README.md says how to add one. Only the operations that say so may be NULL.
 *
 * The main thread calls the operations up to recovery_free, in their order here. The poller's
 * thread calls the rest.
 */
#ifndef LOCKTOP_BPF_CORE_SOURCE_H
#define LOCKTOP_BPF_CORE_SOURCE_H

#include "bpf/kernel/task_iterator.h"
#include "model/symbols/frames.h"

struct naming;	     /* bpf/names/ */
struct tracker;	     /* bpf/waits/tracker.h */
struct tracked_wait; /* likewise */

struct source {
	/* The source is used only if one of these classes is to be traced. */
	class_set needed_for;

	/* Adds what the source needs of the kernel to the features of @machine. It may be NULL. */
	void (*probe)(const struct tracer *tracer, struct machine *machine);

	/* Sets up the source's BPF programs before each attempt to load them. */
	void (*configure)(struct tracer *tracer);

	/*
	 * Starts tracing, and adds the class that is then traced to @machine. An error ends the
	 * run, so a source that locktop can do without notes its absence in @machine instead.
	 */
	int (*attach)(struct tracer *tracer, struct machine *machine, struct error *error);

	/*
	 * These find the waits that began before tracing did. recovery_new returns the state of the
	 * search, or NULL if this kernel allows none. If a sleeping @task provably waits, recover
	 * fills in the type, the lock and the holder of @labels and returns true. If the task may
	 * be waiting but there is no proof, it sets WAIT_LOCK_UNKNOWN instead. A source may have
	 * none of them, and recovery_free may be NULL.
	 */
	void *(*recovery_new)(struct tracer *tracer);
	bool (*recover)(void *recovery, const struct task_snapshot *task,
			struct wait_labels *labels);
	void (*recovery_free)(void *recovery);

	/* Which leading frames to drop from the hooks' stacks, and from those of older waits. */
	enum frames_source frames, recovered_frames;

	/* A lock names its holder, who is the same for all waiters and may have just been one. */
	bool locks_record_holder;

	/* A wait lasts while its task is stopped or frozen, although that task sleeps elsewhere. */
	bool waits_outlast_stops;

	/* Makes the name and object of a lock from its label. Returns false if it has no name. */
	bool (*name_lock)(struct naming *naming);

	/* Fills in who holds the lock of @labels now, if that is known. It may be NULL. */
	void (*read_holder)(struct tracer *tracer, struct wait_labels *labels);

	/* Adds what the hooks could not find to open waits from before @time. It may be NULL. */
	void (*describe_open)(struct tracker *tracker, uint64_t time);

	/* Copies what describe_open added to @old into a fresh copy of the slot. It may be NULL. */
	void (*keep_description)(struct wait_labels *labels, const struct wait_labels *old);

	/*
	 * Looks at the copy of a @slot in @state before a scan takes it in, and may amend its
	 * labels. Returns the state that it should have, or SLOT_BUSY to leave it for later. It may
	 * be NULL.
	 */
	uint64_t (*review)(struct tracker *tracker, struct slot *slot, uint64_t state,
			   uint64_t now);

	/* Whether there are signs that an open wait is over, and that its end was missed. */
	bool (*seems_over)(struct tracker *tracker, struct tracked_wait *wait);

	/* How many waits the kernel has so far failed to deliver to the hooks. It may be NULL. */
	uint64_t (*missed)(const struct tracer *tracer);
};

extern const struct source *const sources[WAIT_SOURCES];

static inline bool source_is_used(const struct tracer *tracer, enum wait_source source)
{
	return sources[source]->needed_for & tracer->classes;
}

#define for_each_used_source(source, tracer)                                   \
	for (enum wait_source source = 0; (source) < WAIT_SOURCES; (source)++) \
		if (source_is_used(tracer, source))

static inline const struct source *source_of(enum wait_type type)
{
	return sources[wait_types[type].source];
}

#endif
