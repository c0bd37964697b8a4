/* SPDX-License-Identifier: MIT */
/*
 * Sizes, maps and drains the arrays that the hooks write, which bpf/progs/shared/ describes. The
 * main thread sets them up, and the poller's thread uses them from then on.
 */
#ifndef LOCKTOP_BPF_CORE_WAIT_MAPS_H
#define LOCKTOP_BPF_CORE_WAIT_MAPS_H

#include "bpf/kernel/tracer.h"
#include "model/base/clock.h"
#include "model/data/sample.h"

/* The usual length of a generation. */
#define DRAIN_PERIOD (100 * MILLISECOND)

struct map_sizes {
	uint32_t hooks; /* hook states: one for each CPU and source, up to the last source in use */
	uint32_t usual_cpus; /* any CPUs after these were offline at the start, and are a reserve */
	struct bucket_counts buckets;
	uint32_t sleepers; /* how many the buckets have room for, at the least */
	/* In each table of kernel locks, of user locks, and of any other source. */
	uint32_t rows, user_rows, other_rows;
};

struct wait_maps {
	struct tracer *tracer;
	struct map_sizes sizes;
	struct hook_state *hooks;
	struct slot_bucket *buckets;
	uint32_t mapped_buckets; /* the spare ones are left out until they are needed */
	struct kernel_row *rows;
	uint64_t *links;
	struct shared_state *shared;
	uint64_t clock_lead; /* of our clock over the hooks'; not 0 in a time namespace */

	/* Each hook state's sequence as this generation began. It is odd if a hook was stuck. */
	uint64_t *sequences;
	bool active;	 /* some hook ran in the generation before this one */
	bool skipped[2]; /* for even and odd generations: a table is waiting to be drained */
};

/* @sleepers and @rows may be 0 for their defaults. */
struct map_sizes wait_maps_sizes(unsigned int cpus, class_set classes, unsigned int sleepers,
				 unsigned int rows);

/* Adds room for a few more CPUs to come online, up to @possible in all. */
void wait_maps_reserve_cpus(struct map_sizes *sizes, unsigned int possible);
uint64_t wait_maps_all_rows(const struct map_sizes *sizes);
uint64_t wait_maps_bytes(const struct map_sizes *sizes);

/* Call the first before each attempt to load, and the second once one has succeeded. */
int wait_maps_configure(struct wait_maps *maps, struct tracer *tracer, unsigned int sleepers,
			unsigned int rows, struct error *error);
int wait_maps_map(struct wait_maps *maps, struct tracer *tracer, struct error *error);

/* Gives each table its part of the map of rows. wait_maps_map() calls this. */
void wait_maps_assign_rows(struct wait_maps *maps);

/* Maps the spare buckets too, which moves maps->buckets. */
int wait_maps_map_spares(struct wait_maps *maps);
void wait_maps_free(struct wait_maps *maps);

/* Starts a generation, and waits a short while for hooks that are still in the one before. */
void wait_maps_next_generation(struct wait_maps *maps);

/* The arguments last only for the call. @labels is NULL for waits that found no row. */
typedef void row_receiver(void *context, const struct wait_labels *labels,
			  const struct sample_entry *waits, uint64_t weight);

/* Passes the rows of the generation before this one to @receive, and clears them. */
int wait_maps_drain_rows(struct wait_maps *maps, row_receiver *receive, void *context);

/* What the hooks have lost since the start. */
struct losses wait_maps_losses(const struct wait_maps *maps);

/* A CPU beyond the reserve that has missed waits since the last call, or 0. */
unsigned int wait_maps_take_untraced_cpu(struct wait_maps *maps);

/* Whether @thread has an open wait of a type that may sleep. */
bool wait_maps_has_sleeper(struct wait_maps *maps, uint32_t thread);

/*
 * Opens a slot in @state for a wait that the hooks did not see begin, and returns the slot's state
 * word. Without room it returns NULL, and counts the wait as lost.
 */
uint64_t *wait_maps_add_sleeper(struct wait_maps *maps, uint64_t state, const struct slot *slot);

/* Times in the maps are by the hooks' clock, and all other times by ours. */
static inline uint64_t wait_maps_hook_time(const struct wait_maps *maps, uint64_t our_time)
{
	return our_time - maps->clock_lead;
}

static inline uint64_t wait_maps_our_time(const struct wait_maps *maps, uint64_t hook_time)
{
	return hook_time + maps->clock_lead;
}

/* These access a word that a hook may be changing. */
static inline uint64_t shared_load(const uint64_t *word)
{
	return __atomic_load_n(word, __ATOMIC_ACQUIRE);
}

#define shared_replace(word, old, new) __sync_bool_compare_and_swap(word, old, new)

/* The address of a CPU's run queue, or 0 until a task has spun there. */
static inline uint64_t wait_maps_runqueue(const struct wait_maps *maps, uint32_t cpu)
{
	if (cpu >= maps->sizes.buckets.cpus)
		return 0;
	return shared_load(
		&maps->hooks[hook_state_number(SOURCE_CONTENTION, cpu, maps->sizes.buckets.cpus)]
			 .runqueue);
}

#endif
