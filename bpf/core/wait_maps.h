/* SPDX-License-Identifier: MIT */
/*
 * The poller's side of bpf/progs/shared/hook_state.h.
 */
#ifndef LOCKTOP_BPF_CORE_WAIT_MAPS_H
#define LOCKTOP_BPF_CORE_WAIT_MAPS_H

#include "bpf/kernel/tracer.h"
#include "model/data/sample.h"

struct map_sizes {
	uint32_t cpus;
	struct bucket_counts buckets;
	uint32_t sleepers; /* for which the spare buckets have room */
	uint32_t rows;	   /* for each CPU and generation */
};

struct wait_maps {
	struct tracer *tracer;
	struct map_sizes sizes;
	struct cpu_state *cpus;
	struct slot_bucket *buckets; /* the spare ones are mapped only once they are needed */
	uint32_t mapped_buckets;
	struct kernel_row *rows;
	uint64_t *links;
	struct shared_state *shared;
	uint64_t clock_lead; /* of our clock over the hooks', which differ in a time namespace */

	/* For each CPU, as of the last switch. An odd sequence is a hook that did not finish in
	 * time. */
	uint64_t *sequences;
	bool active;	 /* a hook ran in the generation before it */
	bool skipped[2]; /* for even and odd generations: the last drain left a CPU's table out */
};

/* Sizes for a machine. @sleepers and @rows may be 0 for their defaults. */
struct map_sizes wait_maps_sizes(unsigned int cpus, unsigned int sleepers, unsigned int rows);
uint64_t wait_maps_bytes(const struct map_sizes *sizes);

int wait_maps_configure(struct wait_maps *maps, struct tracer *tracer, unsigned int sleepers,
			unsigned int rows, struct error *error);
int wait_maps_map(struct wait_maps *maps, struct tracer *tracer, struct error *error);
int wait_maps_map_spares(struct wait_maps *maps);
void wait_maps_free(struct wait_maps *maps);

/* Starts a generation, and waits a short while for the hooks that are still in the last. */
void wait_maps_switch(struct wait_maps *maps);

static inline bool wait_maps_cpu_lags(const struct wait_maps *maps, unsigned int cpu)
{
	return maps->sequences[cpu] & 1;
}

/* Hands over and empties the rows of the last generation. @labels is NULL for folded waits. */
typedef void row_taker(void *context, const struct wait_labels *labels,
		       const struct sample_entry *waits, uint64_t weight);
int wait_maps_drain(struct wait_maps *maps, row_taker *take, void *context);

/* What has been lost since the start. */
struct losses wait_maps_losses(const struct wait_maps *maps);

/* Times in the tables are by the hooks' clock, and all others by ours. */
static inline uint64_t wait_maps_hook_time(const struct wait_maps *maps, uint64_t our_time)
{
	return our_time - maps->clock_lead;
}

static inline uint64_t wait_maps_our_time(const struct wait_maps *maps, uint64_t hook_time)
{
	return hook_time + maps->clock_lead;
}

/* Whether @thread has an open wait that may sleep. */
bool wait_maps_has_sleeper(struct wait_maps *maps, uint32_t thread);

/*
 * Opens a slot in @state for a wait that the hooks did not see begin, and returns the slot's state
 * word. Without room it returns NULL, and counts the wait as lost.
 */
uint64_t *wait_maps_add_sleeper(struct wait_maps *maps, uint64_t state, const struct slot *slot);

/* These words change under us. */
static inline uint64_t shared_load(const uint64_t *word)
{
	return __atomic_load_n(word, __ATOMIC_ACQUIRE);
}

#define shared_replace(word, old, new) __sync_bool_compare_and_swap(word, old, new)

#endif
