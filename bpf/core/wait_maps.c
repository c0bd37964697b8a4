// SPDX-License-Identifier: MIT
#include "bpf/core/wait_maps.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/param.h>

#include "model/base/clock.h"
#include "model/data/limits.h"

/* By default the CPUs share this many rows, within these limits for each table. */
#define ROWS_IN_ALL 65536
#define ROWS_MIN 256
#define ROWS_MAX 1024

/* Waits for kernel locks and user locks are by far the most varied, so other tables are smaller. */
#define OTHER_ROWS_DIVISOR 4

/*
 * A map cannot grow, and a guest may have hundreds of possible CPUs that it never gets. So only a
 * few are kept ready to come online, and they have smaller tables.
 */
#define RESERVE_CPUS_MIN 2
#define RESERVE_CPUS_DIVISOR 4
#define RESERVE_ROWS_DIVISOR 8

#define PRIMARY_BUCKETS_MIN 512
#define PRIMARY_BUCKETS_PER_CPU 8

/* With up to this many CPUs, the default room for sleepers is halved. */
#define FEW_CPUS 2

/* A large pile-up fills the primary buckets first, and at least half of them. */
#define SLEEPERS_IN_PRIMARIES (PRIMARY_BUCKETS_MIN * BUCKET_SLOTS / 2)

/* Hashing fills buckets unevenly. At this average, a thread almost always finds room. */
#define SLEEPERS_PER_SPARE_BUCKET 12

_Static_assert(SLEEPERS_MAX / SLEEPERS_PER_SPARE_BUCKET +
			       MACHINE_CPUS_MAX * (1 + PRIMARY_BUCKETS_PER_CPU) <
		       MARK_WORDS * MARKS_PER_WORD,
	       "some buckets have no mark");

#define CLOCK_READINGS 4

#define BYTES_MAX (UINT64_C(2) << 30)

/* A hook takes microseconds, unless it is preempted or an interrupt within it is stuck. */
#define HOOK_SPIN (20 * MICROSECOND)
#define HOOK_TIMEOUT (10 * MILLISECOND)

struct map_sizes wait_maps_sizes(unsigned int cpus, class_set classes, unsigned int sleepers,
				 unsigned int rows)
{
	struct map_sizes sizes = {
		.hooks = cpus,
		.usual_cpus = cpus,
		.buckets = { .cpus = cpus, .primaries = PRIMARY_BUCKETS_MIN },
		.sleepers = sleepers		    ?:
				    cpus > FEW_CPUS ? SLEEPERS_DEFAULT :
						      SLEEPERS_DEFAULT / 2,
		.rows = rows ?: MIN(MAX(ROWS_IN_ALL / cpus, ROWS_MIN), ROWS_MAX),
	};
	uint32_t spare_sleepers;

	for (enum wait_type type = 0; type < WAIT_TYPES; type++)
		if (classes & CLASS_BIT(wait_types[type].class))
			sizes.hooks = MAX(sizes.hooks, (wait_types[type].source + 1) * cpus);
	sizes.other_rows = MAX(sizes.rows / OTHER_ROWS_DIVISOR, MAP_ENTRIES_MIN);
	sizes.user_rows = classes & CLASS_BIT(CLASS_USER) ? sizes.rows : MAP_ENTRIES_MIN;
	while (sizes.buckets.primaries < cpus * PRIMARY_BUCKETS_PER_CPU)
		sizes.buckets.primaries *= 2;
	spare_sleepers = sizes.sleepers - MIN(sizes.sleepers / 4, SLEEPERS_IN_PRIMARIES);
	sizes.buckets.spares = spare_sleepers / SLEEPERS_PER_SPARE_BUCKET + 1;
	return sizes;
}

void wait_maps_reserve_cpus(struct map_sizes *sizes, unsigned int possible)
{
	uint32_t usual = sizes->usual_cpus, sources = sizes->hooks / sizes->buckets.cpus;

	sizes->buckets.cpus =
		MIN(usual + MAX(usual / RESERVE_CPUS_DIVISOR, RESERVE_CPUS_MIN), possible);
	sizes->hooks = sources * sizes->buckets.cpus;
}

static uint32_t all_buckets(const struct map_sizes *sizes)
{
	return sizes->buckets.cpus + sizes->buckets.primaries + sizes->buckets.spares;
}

/* The rows in each of the two tables of the hook state with the number @hook. */
static uint32_t rows_of(const struct map_sizes *sizes, uint32_t hook)
{
	enum wait_source source = hook / sizes->buckets.cpus;
	uint32_t rows = source == SOURCE_CONTENTION ? sizes->rows :
			source == SOURCE_USER_LOCKS ? sizes->user_rows :
						      sizes->other_rows;

	if (hook % sizes->buckets.cpus < sizes->usual_cpus)
		return rows;
	return MAX(rows / RESERVE_ROWS_DIVISOR, MAP_ENTRIES_MIN);
}

uint64_t wait_maps_all_rows(const struct map_sizes *sizes)
{
	uint64_t rows = 0;

	for (uint32_t hook = 0; hook < sizes->hooks; hook++)
		rows += 2 * (uint64_t)rows_of(sizes, hook);
	return rows;
}

uint64_t wait_maps_bytes(const struct map_sizes *sizes)
{
	uint64_t row = sizeof(struct kernel_row) + LINKS_PER_ROW * sizeof(uint64_t);

	return sizes->hooks * sizeof(struct hook_state) + wait_maps_all_rows(sizes) * row +
	       all_buckets(sizes) * sizeof(struct slot_bucket);
}

int wait_maps_configure(struct wait_maps *maps, struct tracer *tracer, unsigned int sleepers,
			unsigned int rows, struct error *error)
{
	struct programs *programs = tracer->programs;
	struct map_sizes *sizes = &maps->sizes;

	maps->tracer = tracer;
	*sizes = wait_maps_sizes(tracer->online_end, tracer->classes, sleepers, rows);
	wait_maps_reserve_cpus(sizes, tracer->cpus);
	if (rows && wait_maps_bytes(sizes) > BYTES_MAX)
		return error_set(error, -EINVAL,
				 "-M %u would take %" PRIu64
				 " MiB of kernel memory on %u CPUs; the limit is %" PRIu64 " MiB",
				 rows, wait_maps_bytes(sizes) >> 20, sizes->usual_cpus,
				 BYTES_MAX >> 20);
	programs->rodata->bucket_counts = sizes->buckets;
	bpf_map__set_max_entries(programs->maps.hook_states, sizes->hooks);
	bpf_map__set_max_entries(programs->maps.buckets, all_buckets(sizes));
	bpf_map__set_max_entries(programs->maps.rows, (uint32_t)wait_maps_all_rows(sizes));
	bpf_map__set_max_entries(programs->maps.row_links,
				 (uint32_t)wait_maps_all_rows(sizes) * LINKS_PER_ROW);
	return 0;
}

/* Reads the hooks' clock between two readings of ours. The error is a few microseconds at most. */
static uint64_t measure_clock_lead(const struct programs *programs)
{
	int64_t least = INT64_MAX;

	for (int reading = 0; reading < CLOCK_READINGS; reading++) {
		uint64_t before = clock_now(), after;

		tracer_run(programs->progs.read_own_task);
		after = clock_now();
		if (programs->bss->kernel_time >= before && programs->bss->kernel_time <= after)
			return 0;
		least = MIN(least, (int64_t)(after - programs->bss->kernel_time));
	}
	return (uint64_t)least;
}

void wait_maps_assign_rows(struct wait_maps *maps)
{
	const struct map_sizes *sizes = &maps->sizes;
	uint32_t first = 0;

	for (uint32_t number = 0; number < 2 * sizes->hooks; number++) {
		struct row_table *table = &maps->hooks[number / 2].tables[number % 2];

		table->first = first;
		table->room = rows_of(sizes, number / 2);
		first += table->room;
	}
}

int wait_maps_map(struct wait_maps *maps, struct tracer *tracer, struct error *error)
{
	struct programs *programs = tracer->programs;

	maps->hooks = tracer_map(tracer, programs->maps.hook_states);
	maps->mapped_buckets = maps->sizes.buckets.cpus + maps->sizes.buckets.primaries;
	maps->buckets = tracer_map_first(tracer, programs->maps.buckets, maps->mapped_buckets);
	maps->rows = tracer_map(tracer, programs->maps.rows);
	maps->links = tracer_map(tracer, programs->maps.row_links);
	maps->sequences = calloc(maps->sizes.hooks, sizeof(*maps->sequences));
	if (!maps->hooks || !maps->buckets || !maps->rows || !maps->links || !maps->sequences)
		return error_system(error, -errno, "cannot map the BPF tables");
	wait_maps_assign_rows(maps);
	maps->shared = &programs->bss->shared_state;
	/* Generation 0 is for waits that are older than the hooks. */
	maps->shared->generation = 2;
	maps->clock_lead = measure_clock_lead(programs);
	return 0;
}

int wait_maps_map_spares(struct wait_maps *maps)
{
	struct slot_bucket *buckets;

	if (maps->mapped_buckets == all_buckets(&maps->sizes))
		return 0;
	buckets = tracer_map(maps->tracer, maps->tracer->programs->maps.buckets);
	if (!buckets)
		return -errno;
	maps->buckets = buckets;
	maps->mapped_buckets = all_buckets(&maps->sizes);
	return 0;
}

void wait_maps_free(struct wait_maps *maps)
{
	free(maps->sequences);
}

/* Waits for a running hook to finish. The result is still odd if that takes too long. */
static uint64_t await_hook(const uint64_t *sequence, uint64_t seen, uint64_t since)
{
	const struct timespec nap = clock_timespec(100 * MICROSECOND);

	while (shared_load(sequence) == seen) {
		uint64_t waited = clock_now() - since;

		if (waited > HOOK_TIMEOUT)
			return seen;
		if (waited > HOOK_SPIN)
			nanosleep(&nap, NULL);
	}
	return seen + 1;
}

void wait_maps_next_generation(struct wait_maps *maps)
{
	uint64_t since = clock_now();

	__atomic_add_fetch(&maps->shared->generation, 1, __ATOMIC_SEQ_CST);
	maps->active = false;
	for (unsigned int hook = 0; hook < maps->sizes.hooks; hook++) {
		uint64_t *sequence = &maps->hooks[hook].sequence;
		uint64_t seen = __atomic_load_n(sequence, __ATOMIC_SEQ_CST);

		maps->active |= seen != maps->sequences[hook];
		if (seen & 1 && seen != maps->sequences[hook])
			seen = await_hook(sequence, seen, since);
		maps->sequences[hook] = seen;
	}
}

static int copy_bins(struct sample_entry *waits, const uint32_t *bins, unsigned int first,
		     unsigned int count)
{
	for (unsigned int i = 0; i < count; i++)
		if (bins[i] && histogram_add(&waits->lengths, first + i, bins[i]))
			return -ENOMEM;
	return 0;
}

static int drain_row(struct wait_maps *maps, struct kernel_row *row, row_receiver *receive,
		     void *context)
{
	struct sample_entry waits = { .key = row->labels.key,
				      .tally = row->tally,
				      .max_at = wait_maps_our_time(maps, row->max_at) };
	int err = copy_bins(&waits, row->bins, row->band * BAND_BINS, BAND_BINS);

	if (!err)
		receive(context, &row->labels, &waits, row->weight);
	histogram_free(&waits.lengths);
	maps->links[row->link] = 0;
	memset(row, 0, offsetof(struct kernel_row, labels));
	return err;
}

static int drain_overflow(const struct wait_maps *maps, struct overflow *overflow, unsigned int cpu,
			  unsigned int kind, row_receiver *receive, void *context)
{
	struct wait_key key = {
		.cpu = (uint16_t)cpu,
		.type = (uint8_t)(kind == OVERFLOW_MUTEX_SPIN ? TYPE_MUTEX : kind),
		.flags = kind == OVERFLOW_MUTEX_SPIN || wait_types[kind].never_sleeps ? 0 :
											WAIT_SLEPT,
	};
	struct sample_entry waits = { .key = wait_key_folded(&key),
				      .tally = overflow->tally,
				      .max_at = wait_maps_our_time(maps, overflow->max_at) };
	int err;

	if (!waits.tally.count)
		return 0;
	waits.key.flags |= overflow->flags;
	err = copy_bins(&waits, overflow->bins, 0, BINS);
	if (!err)
		receive(context, NULL, &waits, 0);
	histogram_free(&waits.lengths);
	memset(overflow, 0, sizeof(*overflow));
	return err;
}

int wait_maps_drain_rows(struct wait_maps *maps, row_receiver *receive, void *context)
{
	unsigned int parity = ~maps->shared->generation & 1;
	int err = 0;

	maps->skipped[parity] = false;
	for (unsigned int hook = 0; hook < maps->sizes.hooks; hook++) {
		struct row_table *table = &maps->hooks[hook].tables[parity];
		struct kernel_row *rows = maps->rows + table->first;

		/* A hook may still be writing. The table has its next turn in two generations. */
		if (maps->sequences[hook] & 1) {
			maps->skipped[parity] = true;
			continue;
		}
		for (uint32_t at = 0; at < table->rows; at++)
			err = err ?: drain_row(maps, &rows[at], receive, context);
		for (unsigned int kind = 0; table->overflowed && kind < OVERFLOWS; kind++)
			err = err   ?:
				      drain_overflow(maps, &table->overflows[kind],
						     hook % maps->sizes.buckets.cpus, kind, receive,
						     context);
		table->rows = table->overflowed = 0;
	}
	return err;
}

struct losses wait_maps_losses(const struct wait_maps *maps)
{
	struct losses lost = { .waits = shared_load(&maps->shared->lost_sleepers) };

	for (unsigned int hook = 0; hook < maps->sizes.hooks; hook++) {
		losses_add(&lost, wait_source_class(hook / maps->sizes.buckets.cpus),
			   shared_load(&maps->hooks[hook].lost_waits),
			   shared_load(&maps->hooks[hook].lost_stacks));
		lost.untimed += shared_load(&maps->hooks[hook].spins.untimed);
	}
	return lost;
}

unsigned int wait_maps_take_untraced_cpu(struct wait_maps *maps)
{
	return (unsigned int)__atomic_exchange_n(&maps->shared->untraced_cpu, 0, __ATOMIC_RELAXED);
}

bool wait_maps_has_sleeper(struct wait_maps *maps, uint32_t thread)
{
	bool spares = shared_load(&maps->shared->spare_claims) && !wait_maps_map_spares(maps);

	for (uint32_t choice = 0; choice < (spares ? BUCKET_CHOICES : 1); choice++) {
		const struct slot_bucket *bucket =
			&maps->buckets[bucket_choice(&maps->sizes.buckets, thread, choice)];

		for (int at = 0; at < BUCKET_SLOTS; at++)
			if (slot_is_open_for(shared_load(&bucket->states[at]), thread))
				return true;
	}
	return false;
}

uint64_t *wait_maps_add_sleeper(struct wait_maps *maps, uint64_t state, const struct slot *slot)
{
	for (uint32_t choice = 0; choice < BUCKET_CHOICES; choice++) {
		struct slot_bucket *bucket;

		if (choice && wait_maps_map_spares(maps))
			break;
		bucket = &maps->buckets[bucket_choice(&maps->sizes.buckets, slot_thread(state),
						      choice)];
		for (int at = 0; at < BUCKET_SLOTS; at++) {
			if (!shared_replace(&bucket->states[at], SLOT_FREE, SLOT_BUSY))
				continue;
			if (choice)
				__sync_fetch_and_add(&maps->shared->spare_claims, 1);
			bucket->slots[at] = *slot;
			shared_replace(&bucket->states[at], SLOT_BUSY, state);
			return &bucket->states[at];
		}
	}
	__sync_fetch_and_add(&maps->shared->lost_sleepers, 1);
	return NULL;
}
