/* SPDX-License-Identifier: MIT */
/*
 * The poller's side of bpf/progs/core/shared.h.
 */
#ifndef LOCKTOP_BPF_CORE_WAIT_MAPS_H
#define LOCKTOP_BPF_CORE_WAIT_MAPS_H

#include "bpf/kernel/tracer.h"
#include "model/data/sample.h"

struct table_sizes {
	uint32_t cpus;
	struct rack_counts racks;
	uint32_t sleepers; /* for which the spare racks have room */
	uint32_t rows;	   /* for each CPU and generation */
};

struct tables {
	struct tracer *tracer;
	struct table_sizes sizes;
	struct cpu_state *cpus;
	struct rack *racks; /* the spare ones are mapped only once they are needed */
	uint32_t mapped_racks;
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
struct table_sizes tables_sizes(unsigned int cpus, unsigned int sleepers, unsigned int rows);
uint64_t tables_bytes(const struct table_sizes *sizes);

int tables_configure(struct tables *tables, struct tracer *tracer, unsigned int sleepers,
		     unsigned int rows, struct error *error);
int tables_map(struct tables *tables, struct tracer *tracer, struct error *error);
int tables_map_spares(struct tables *tables);
void tables_free(struct tables *tables);

/* Starts a generation, and waits a short while for the hooks that are still in the last. */
void tables_switch(struct tables *tables);

static inline bool tables_cpu_lags(const struct tables *tables, unsigned int cpu)
{
	return tables->sequences[cpu] & 1;
}

/* Hands over and empties the rows of the last generation. @labels is NULL for folded waits. */
typedef void row_taker(void *context, const struct wait_labels *labels,
		       const struct sample_entry *waits, uint64_t weight);
int tables_drain(struct tables *tables, row_taker *take, void *context);

/* What has been lost since the start. */
struct losses tables_losses(const struct tables *tables);

/* Times in the tables are by the hooks' clock, and all others by ours. */
static inline uint64_t tables_hook_time(const struct tables *tables, uint64_t our_time)
{
	return our_time - tables->clock_lead;
}

static inline uint64_t tables_our_time(const struct tables *tables, uint64_t hook_time)
{
	return hook_time + tables->clock_lead;
}

/* Whether @thread has an open wait that may sleep. */
bool tables_has_sleeper(struct tables *tables, uint32_t thread);

/*
 * Opens a slot in @state for a wait that the hooks did not see begin, and returns the slot's state
 * word. Without room it returns NULL, and counts the wait as lost.
 */
uint64_t *tables_add_sleeper(struct tables *tables, uint64_t state, const struct slot *slot);

/* These words change under us. */
static inline uint64_t shared_load(const uint64_t *word)
{
	return __atomic_load_n(word, __ATOMIC_ACQUIRE);
}

#define shared_replace(word, old, new) __sync_bool_compare_and_swap(word, old, new)

#endif
