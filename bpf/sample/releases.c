// SPDX-License-Identifier: MIT
#include "bpf/sample/releases.h"

/* The number of generations for which a release is used to explain waits for its lock. */
#define RELEASE_LIFETIME 10

void releases_configure(struct tracer *tracer, bool wanted)
{
	if (!wanted)
		return;
	tracer_want(tracer, tracer->programs->progs.on_release);
	bpf_map__set_max_entries(tracer->programs->maps.release_rings, tracer->cpus);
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

static void remember(struct releases *releases, const struct release *release)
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
	};
}

void releases_read(struct releases *releases)
{
	releases->generation++;
	for (unsigned int cpu = 0; releases->rings && cpu < releases->stacks->tracer->cpus; cpu++) {
		struct release_ring *ring = &releases->rings[cpu];
		uint64_t head = shared_load(&ring->head);

		for (uint64_t at = ring->tail; at < head; at++)
			remember(releases, &ring->releases[at % RELEASES_MAX]);
		__atomic_store_n(&ring->tail, head, __ATOMIC_RELEASE);
	}
}

void releases_blame(struct releases *releases, struct wait_labels *labels)
{
	const struct releaser *set = set_of(releases, labels->lock.address),
			      *candidates[RELEASE_WAYS], *chosen;
	struct wait_key *key = &labels->key;
	bool holder_known = !id_is_fixed(key->holder);
	size_t count = 0;

	/* Whoever releases a frozen file system is thawing it, and is not the cause. */
	if (key->holder_stack || labels->lock.enclosing == ENCLOSING_SB_WRITERS)
		return;
	for (const struct releaser *way = set; way < set + RELEASE_WAYS; way++)
		if (way->address == labels->lock.address &&
		    way->generation + RELEASE_LIFETIME > releases->generation &&
		    (holder_known ? way->holder == key->holder : way->holder != key->task))
			candidates[count++] = way;
	if (!count)
		return;

	chosen = candidates[hash_add(HASH_SEED, releases->guesses++) % count];
	key->holder_stack = chosen->stack;
	if (!holder_known)
		key->flags |= WAIT_UNCERTAIN;
	if (key->holder == ID_NONE) {
		key->holder = chosen->holder;
		key->holder_cgroup = chosen->cgroup;
		labels->holder = chosen->label;
	}
}
