// SPDX-License-Identifier: MIT
#include "bpf/core/wait_maps.h"

#include <errno.h>
#include <inttypes.h>

#include "model/base/clock.h"
#include "model/data/limits.h"

#define ROWS_IN_ALL 65536
#define ROWS_LEAST 256
#define ROWS_MOST 1024
#define HOME_RACKS_LEAST 512
#define HOME_RACKS_PER_CPU 8

/* Hashing fills racks unevenly. Up to this average, a thread's choices are all but never full. */
#define SLEEPERS_PER_SPARE_RACK 12

#define CLOCK_READINGS 4

#define BYTES_MAX (UINT64_C(2) << 30)

/* A hook takes microseconds, unless it is preempted or an interrupt within it is stuck. */
#define HOOK_SPIN (20 * MICROSECOND)
#define HOOK_PATIENCE (10 * MILLISECOND)

struct table_sizes tables_sizes(unsigned int cpus, unsigned int sleepers, unsigned int rows)
{
	struct table_sizes sizes = {
		cpus, { cpus, HOME_RACKS_LEAST, 0 }, sleepers ?: SLEEPERS_DEFAULT, rows
	};

	while (sizes.racks.homes < cpus * HOME_RACKS_PER_CPU)
		sizes.racks.homes *= 2;
	sizes.racks.spares = sizes.sleepers / SLEEPERS_PER_SPARE_RACK + 1;
	if (!rows) {
		rows = ROWS_IN_ALL / cpus;
		sizes.rows = rows < ROWS_LEAST ? ROWS_LEAST : rows > ROWS_MOST ? ROWS_MOST : rows;
	}
	return sizes;
}

static uint32_t all_racks(const struct table_sizes *sizes)
{
	return sizes->cpus + sizes->racks.homes + sizes->racks.spares;
}

uint64_t tables_bytes(const struct table_sizes *sizes)
{
	uint64_t row = sizeof(struct kernel_row) + LINKS_PER_ROW * sizeof(uint64_t);

	return sizes->cpus * (sizeof(struct cpu_state) + 2 * row * sizes->rows) +
	       all_racks(sizes) * sizeof(struct rack);
}

int tables_configure(struct tables *tables, struct tracer *tracer, unsigned int sleepers,
		     unsigned int rows, struct error *error)
{
	struct programs *programs = tracer->programs;
	struct table_sizes *sizes = &tables->sizes;

	tables->tracer = tracer;
	*sizes = tables_sizes(tracer->cpus, sleepers, rows);
	if (rows && tables_bytes(sizes) > BYTES_MAX)
		return error_set(error, -EINVAL,
				 "-M %u would take %" PRIu64
				 " MiB of kernel memory on %u CPUs; the limit is %" PRIu64 " MiB",
				 rows, tables_bytes(sizes) >> 20, sizes->cpus, BYTES_MAX >> 20);
	programs->rodata->rack_counts = sizes->racks;
	programs->rodata->rows_per_table = sizes->rows;
	bpf_map__set_max_entries(programs->maps.cpu_states, sizes->cpus);
	bpf_map__set_max_entries(programs->maps.racks, all_racks(sizes));
	bpf_map__set_max_entries(programs->maps.rows, sizes->cpus * 2 * sizes->rows);
	bpf_map__set_max_entries(programs->maps.row_links,
				 sizes->cpus * 2 * sizes->rows * LINKS_PER_ROW);
	return 0;
}

/* The result errs by a few microseconds at most. */
static uint64_t measure_clock_lead(const struct programs *programs)
{
	int64_t least = INT64_MAX;

	for (int reading = 0; reading < CLOCK_READINGS; reading++) {
		uint64_t before = clock_now(), after;

		tracer_run(programs->progs.meet_self);
		after = clock_now();
		if (programs->bss->kernel_time >= before && programs->bss->kernel_time <= after)
			return 0;
		if ((int64_t)(after - programs->bss->kernel_time) < least)
			least = (int64_t)(after - programs->bss->kernel_time);
	}
	return (uint64_t)least;
}

int tables_map(struct tables *tables, struct tracer *tracer, struct error *error)
{
	struct programs *programs = tracer->programs;

	tables->cpus = tracer_map(tracer, programs->maps.cpu_states);
	tables->mapped_racks = tables->sizes.cpus + tables->sizes.racks.homes;
	tables->racks = tracer_map_first(tracer, programs->maps.racks, tables->mapped_racks);
	tables->rows = tracer_map(tracer, programs->maps.rows);
	tables->links = tracer_map(tracer, programs->maps.row_links);
	tables->sequences = calloc(tables->sizes.cpus, sizeof(*tables->sequences));
	if (!tables->cpus || !tables->racks || !tables->rows || !tables->links ||
	    !tables->sequences)
		return error_system(error, -errno, "cannot map the BPF tables");
	/* Generation 0 is for waits that are older than the hooks. */
	tables->shared = &programs->bss->shared_state;
	tables->shared->generation = 2;
	tables->clock_lead = measure_clock_lead(programs);
	return 0;
}

int tables_map_spares(struct tables *tables)
{
	struct rack *racks;

	if (tables->mapped_racks == all_racks(&tables->sizes))
		return 0;
	racks = tracer_map(tables->tracer, tables->tracer->programs->maps.racks);
	if (!racks)
		return -errno;
	tables->racks = racks;
	tables->mapped_racks = all_racks(&tables->sizes);
	return 0;
}

void tables_free(struct tables *tables)
{
	free(tables->sequences);
}

/* Returns the sequence, made even unless the hook is still running. */
static uint64_t await_hook(const uint64_t *sequence, uint64_t seen, uint64_t since)
{
	const struct timespec nap = clock_timespec(100 * MICROSECOND);

	while (shared_load(sequence) == seen) {
		uint64_t waited = clock_now() - since;

		if (waited > HOOK_PATIENCE)
			return seen;
		if (waited > HOOK_SPIN)
			nanosleep(&nap, NULL);
	}
	return seen + 1;
}

void tables_switch(struct tables *tables)
{
	uint64_t since = clock_now();

	__atomic_add_fetch(&tables->shared->generation, 1, __ATOMIC_SEQ_CST);
	tables->active = false;
	for (unsigned int cpu = 0; cpu < tables->sizes.cpus; cpu++) {
		uint64_t *sequence = &tables->cpus[cpu].sequence;
		uint64_t seen = __atomic_load_n(sequence, __ATOMIC_SEQ_CST);

		tables->active |= seen != tables->sequences[cpu];
		if (seen & 1 && seen != tables->sequences[cpu])
			seen = await_hook(sequence, seen, since);
		tables->sequences[cpu] = seen;
	}
}

static int take_bins(struct sample_entry *waits, const uint32_t *bins, unsigned int first,
		     unsigned int count)
{
	for (unsigned int i = 0; i < count; i++)
		if (bins[i] && histogram_add(&waits->lengths, first + i, bins[i]))
			return -ENOMEM;
	return 0;
}

static int drain_row(struct tables *tables, struct kernel_row *row, row_taker *take, void *context)
{
	struct sample_entry waits = { .key = row->labels.key,
				      .tally = row->tally,
				      .max_at = tables_our_time(tables, row->max_at) };
	int err = take_bins(&waits, row->bins, row->band * BAND_BUCKETS, BAND_BUCKETS);

	if (!err)
		take(context, &row->labels, &waits, row->weight);
	histogram_free(&waits.lengths);
	tables->links[row->link] = 0;
	memset(row, 0, offsetof(struct kernel_row, labels));
	return err;
}

static int drain_overflow(const struct tables *tables, struct overflow *overflow, unsigned int cpu,
			  unsigned int kind, row_taker *take, void *context)
{
	struct wait_key key = {
		.cpu = (uint16_t)cpu,
		.type = (uint8_t)(kind == OVERFLOW_MUTEX_SPIN ? LOCK_MUTEX : kind),
		.flags = kind == OVERFLOW_MUTEX_SPIN || kind <= LOCK_RWLOCK_WRITE ? 0 : WAIT_SLEPT,
	};
	struct sample_entry waits = { .key = wait_key_folded(&key),
				      .tally = overflow->tally,
				      .max_at = tables_our_time(tables, overflow->max_at) };
	int err;

	if (!waits.tally.count)
		return 0;
	err = take_bins(&waits, overflow->bins, 0, BUCKETS);
	if (!err)
		take(context, NULL, &waits, 0);
	histogram_free(&waits.lengths);
	memset(overflow, 0, sizeof(*overflow));
	return err;
}

int tables_drain(struct tables *tables, row_taker *take, void *context)
{
	unsigned int parity = ~tables->shared->generation & 1;
	int err = 0;

	tables->skipped[parity] = false;
	for (unsigned int cpu = 0; cpu < tables->sizes.cpus; cpu++) {
		struct row_table *table = &tables->cpus[cpu].tables[parity];
		struct kernel_row *rows =
			tables->rows + (size_t)(cpu * 2 + parity) * tables->sizes.rows;

		/* Its table goes on filling two generations later, and is drained then. */
		if (tables_cpu_lags(tables, cpu)) {
			tables->skipped[parity] = true;
			continue;
		}
		for (uint32_t at = 0; at < table->rows; at++)
			err = err ?: drain_row(tables, &rows[at], take, context);
		for (unsigned int kind = 0; table->overflowed && kind < OVERFLOWS; kind++)
			err = err   ?:
				      drain_overflow(tables, &table->overflows[kind], cpu, kind,
						     take, context);
		table->rows = table->overflowed = 0;
	}
	return err;
}

struct losses tables_losses(const struct tables *tables)
{
	struct losses lost = { .waits = shared_load(&tables->shared->lost_sleepers) };

	for (unsigned int cpu = 0; cpu < tables->sizes.cpus; cpu++) {
		lost.waits += shared_load(&tables->cpus[cpu].lost_waits);
		lost.stacks += shared_load(&tables->cpus[cpu].lost_stacks);
	}
	return lost;
}

bool tables_has_sleeper(struct tables *tables, uint32_t thread)
{
	bool spares = shared_load(&tables->shared->spare_claims) && !tables_map_spares(tables);

	for (uint32_t choice = 0; choice < (spares ? RACK_CHOICES : 1); choice++) {
		const struct rack *rack =
			&tables->racks[rack_choice(&tables->sizes.racks, thread, choice)];

		for (int at = 0; at < RACK_SLOTS; at++)
			if (slot_same_thread(shared_load(&rack->states[at]),
					     slot_open_state(thread, 0)))
				return true;
	}
	return false;
}

uint64_t *tables_add_sleeper(struct tables *tables, uint64_t state, const struct slot *slot)
{
	for (uint32_t choice = 0; choice < RACK_CHOICES; choice++) {
		struct rack *rack;

		if (choice && tables_map_spares(tables))
			break;
		rack = &tables->racks[rack_choice(&tables->sizes.racks, slot_thread(state),
						  choice)];
		for (int at = 0; at < RACK_SLOTS; at++) {
			if (!shared_replace(&rack->states[at], SLOT_FREE, SLOT_BUSY))
				continue;
			if (choice)
				__sync_fetch_and_add(&tables->shared->spare_claims, 1);
			rack->slots[at] = *slot;
			shared_replace(&rack->states[at], SLOT_BUSY, state);
			return &rack->states[at];
		}
	}
	__sync_fetch_and_add(&tables->shared->lost_sleepers, 1);
	return NULL;
}
