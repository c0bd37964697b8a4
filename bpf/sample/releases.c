// SPDX-License-Identifier: MIT
#include "bpf/sample/releases.h"

/* The number of generations for which a release is used to explain waits for its lock. */
#define RELEASE_LIFETIME 2

/* With this many waits in one row, any task that keeps releasing the lock is likely a holder. */
#define STORM_WAITS_MIN 8

void releases_configure(struct tracer *tracer, bool wanted)
{
	if (!wanted)
		return;
	tracer_want(tracer, tracer->programs->progs.on_release);
	bpf_map__set_max_entries(tracer->programs->maps.release_rings,
				 tracer->programs->rodata->bucket_counts.cpus);
}

void releases_start(struct releases *releases, struct stack_names *stacks, struct machine *machine)
{
	struct tracer *tracer = stacks->tracer;

	releases->stacks = stacks;
	if (TRACER_ATTACH(tracer, on_release))
		releases->rings = tracer_map(tracer, tracer->programs->maps.release_rings);
	if (tracer_has_tracepoint(tracer, "contended_release"))
		machine_feature(machine, "releases", SUPPORT_FULL,
				"With -o, holders are also seen as they release a lock.");
	else
		machine_feature(
			machine, "releases", SUPPORT_LIMITED,
			"Only holders that keep a sleeping lock for 0.1 s have a stack. Linux 7.2 adds contended_release, for the others.");
}

static struct releaser *set_of(struct releases *releases, uint64_t address)
{
	return releases->sets[hash_add(HASH_SEED, address) % RELEASE_SETS];
}

static bool is_recent(const struct releases *releases, const struct releaser *releaser,
		      uint64_t address)
{
	return releaser->address == address &&
	       releaser->generation + RELEASE_LIFETIME > releases->generation;
}

static void remember(struct releases *releases, const struct release *release, uint64_t time)
{
	struct releaser *set = set_of(releases, release->address), *victim = set;

	for (struct releaser *way = set; way < set + RELEASE_WAYS; way++) {
		if (way->address == release->address && way->holder == release->holder) {
			victim = way;
			break;
		}
		if (way->generation < victim->generation)
			victim = way;
	}
	*victim = (struct releaser){
		release->address,
		release->holder,
		release->cgroup,
		stack_names_add(releases->stacks, release->frames, release->frame_count,
				FRAMES_OF_HOOK),
		release->label,
		releases->generation,
		time,
		victim->holder == release->holder && is_recent(releases, victim, release->address),
	};
}

void releases_read(struct releases *releases, const struct wait_maps *maps)
{
	releases->generation++;
	for (unsigned int cpu = 0; releases->rings && cpu < maps->sizes.buckets.cpus; cpu++) {
		struct release_ring *ring = &releases->rings[cpu];
		uint64_t head = shared_load(&ring->head);

		for (uint64_t at = ring->tail; at < head; at++) {
			const struct release *release = &ring->releases[at % RELEASES_MAX];

			remember(releases, release, wait_maps_our_time(maps, release->time));
		}
		__atomic_store_n(&ring->tail, head, __ATOMIC_RELEASE);
	}
}

void releases_add_stack(struct releases *releases, struct wait_labels *labels)
{
	const struct releaser *set = set_of(releases, labels->lock.address);
	struct wait_key *key = &labels->key;

	if (!releases->rings || key->holder_stack || id_is_fixed(key->holder) ||
	    wait_key_class(key) != CLASS_KERNEL)
		return;
	for (const struct releaser *way = set; way < set + RELEASE_WAYS; way++)
		if (is_recent(releases, way, labels->lock.address) && way->holder == key->holder)
			key->holder_stack = way->stack;
}

/*
 * Only some releases are recorded. One explains a wait that it fell within, if that wait makes up
 * most of @waits. A task that merely used the lock at about that time explains nothing.
 */
static bool explains(const struct releaser *releaser, const struct sample_entry *waits)
{
	if (waits->tally.count >= STORM_WAITS_MIN && releaser->regular)
		return true;
	return waits->tally.max >= waits->tally.sum / 2 &&
	       waits->max_at - releaser->time <= waits->tally.max;
}

static void guess_holder(struct releases *releases, struct wait_labels *labels,
			 const struct sample_entry *waits)
{
	const struct releaser *set = set_of(releases, labels->lock.address),
			      *candidates[RELEASE_WAYS], *chosen;
	size_t count = 0;

	for (const struct releaser *way = set; way < set + RELEASE_WAYS; way++)
		if (is_recent(releases, way, labels->lock.address) &&
		    way->holder != labels->key.task && explains(way, waits))
			candidates[count++] = way;
	if (!count)
		return;
	chosen = candidates[hash_add(HASH_SEED, releases->guesses++) % count];
	wait_labels_set_holder(labels,
			       &(struct wait_labels){ .key = { .holder = chosen->holder,
							       .holder_cgroup = chosen->cgroup,
							       .holder_stack = chosen->stack,
							       .flags = WAIT_UNCERTAIN },
						      .holder = chosen->label });
}

void releases_blame(struct releases *releases, struct wait_labels *labels,
		    const struct sample_entry *waits)
{
	const struct wait_key *key = &labels->key;

	/* Whoever releases a frozen file system is thawing it, and is not the cause. */
	if (!releases->rings || !waits->tally.count || key->partial ||
	    wait_key_class(key) != CLASS_KERNEL || labels->lock.enclosing == ENCLOSING_SB_WRITERS)
		return;
	if (key->holder != ID_NONE)
		releases_add_stack(releases, labels);
	else if (!wait_types[key->type].owner_member)
		guess_holder(releases, labels, waits);
}
