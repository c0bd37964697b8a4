// SPDX-License-Identifier: MIT
/* Waits for file locks: the user-space half of bpf/progs/sources/file_locks.bpf.c. */
#include <inttypes.h>
#include <stdio.h>
#include <sys/param.h>

#include "bpf/core/source.h"
#include "bpf/names/locks.h"
#include "bpf/waits/stale.h"
#include "model/base/clock.h"

/* Searches for heirs get one part in this many of the time, and may save up for a while. */
#define SEARCH_SHARE 50
#define SEARCH_SAVINGS (5 * SECOND)

/* The most waits whose holder is looked for at a time. */
#define LATE_HOLDERS_MAX 64

/* The hooks that end waits come first, so that no wait begins whose end is not seen. */
/* clang-format off */
#define FOR_EACH_HOOK(DO) \
	DO(on_file_exit) DO(on_file_signal) DO(on_lease_wake) DO(on_lease_test) DO(on_lease_add) \
	DO(on_lease_block) DO(on_flock) DO(on_posix_lock)
/* clang-format on */

#define WANT(name) tracer_want(tracer, tracer->programs->progs.name);
#define ATTACH(name) attached = attached && TRACER_ATTACH(tracer, name);
#define DETACH(name)                                     \
	bpf_link__destroy(tracer->programs->links.name); \
	tracer->programs->links.name = NULL;

static void configure(struct tracer *tracer)
{
	if (!tracer->can_read)
		return;
	tracer->programs->rodata->sampled_types |= wait_types_of(CLASS_BIT(CLASS_FILE));
	FOR_EACH_HOOK(WANT)
	WANT(read_file_holder)
	WANT(offer_file_heir)
	WANT(read_file_request)
}

static bool is_tracing(const struct tracer *tracer)
{
	return tracer->programs->links.on_posix_lock;
}

static bool is_loaded(const struct bpf_program *program)
{
	return bpf_program__fd(program) >= 0;
}

static void describe(const struct tracer *tracer, struct machine *machine)
{
	const struct programs *programs = tracer->programs;

	if (!tracer->can_read)
		machine_feature(machine, "file locks", SUPPORT_MISSING,
				"Waits for file locks are not traced under lockdown.");
	else if (!is_tracing(tracer))
		machine_feature(
			machine, "file locks", SUPPORT_MISSING,
			"Waits for file locks are not traced: the kernel lacks one of their tracepoints, or refused a program for it.");
	else if (!is_loaded(programs->progs.read_file_holder) ||
		 !is_loaded(programs->progs.offer_file_heir) ||
		 !is_loaded(programs->progs.read_file_request))
		machine_feature(
			machine, "file locks", SUPPORT_MISSING,
			"Holders of file locks, or waits for them that are older than locktop, may be missing: the kernel refused a program.");
	else
		machine_feature(machine, "file locks", SUPPORT_FULL,
				"Waits for flock, POSIX and OFD locks and leases are traced.");
}

static int attach(struct tracer *tracer, struct machine *machine,
		  struct error *error __attribute__((unused)))
{
	bool attached = true;

	FOR_EACH_HOOK(ATTACH)
	if (attached) {
		machine->classes |= CLASS_BIT(CLASS_FILE);
	} else {
		FOR_EACH_HOOK(DETACH)
	}
	describe(tracer, machine);
	return 0;
}

static int offer_heir(const struct task_snapshot *task, void *context)
{
	struct programs *programs = context;

	programs->bss->file_query.task = task->address;
	return task->thread == task->process && !tracer_run(programs->progs.offer_file_heir);
}

/*
 * Looks through all processes for the file of a lock whose taker has gone. The hooks remember the
 * result. The kernel's iterator over files would be quicker, but it takes a reference to each, and
 * could leave locktop to close a file on a stuck file system.
 */
static bool find_heir(struct tracer *tracer)
{
	static uint64_t paid_until;
	uint64_t start = clock_now();

	if (paid_until > start)
		return false;
	task_iterator_all(tracer, offer_heir, tracer->programs);
	paid_until = MAX(paid_until, start - MIN(start, SEARCH_SAVINGS)) +
		     (clock_now() - start) * SEARCH_SHARE;
	return tracer->programs->bss->file_query.blocker.task;
}

static void find_holder(struct tracer *tracer, struct wait_labels *labels, bool for_chains)
{
	const struct bpf_program *program = tracer->programs->progs.read_file_holder;
	struct file_query *query = &tracer->programs->bss->file_query;

	*query = (struct file_query){ .labels = *labels, .for_chains = for_chains };
	if (tracer_run(program) && query->blocker.owner && !query->blocker.task &&
	    find_heir(tracer))
		tracer_run(program);
	*labels = query->labels;
}

static void read_holder(struct tracer *tracer, struct wait_labels *labels)
{
	find_holder(tracer, labels, true);
}

/* A hook cannot search for an heir, so its wait may lack a holder. */
static void describe_open(struct tracker *tracker, uint64_t time)
{
	size_t tries = 0;

	for (size_t turn = 0; turn < tracker->waits.count && tries < LATE_HOLDERS_MAX; turn++) {
		struct tracked_wait *wait = tracker_in_turn(tracker, turn, time);
		const struct wait_key *key = &wait->slot.labels.key;
		struct wait_labels found;

		if (wait_key_class(key) != CLASS_FILE || key->holder != ID_NONE ||
		    wait->slot.start > time)
			continue;
		tries++;
		found = wait->slot.labels;
		find_holder(tracker->tracer, &found, false);
		if (tracker_is_open(tracker, wait))
			wait_labels_set_holder(&wait->slot.labels, &found);
	}
}

struct request_search {
	struct tracer *tracer;
	uint32_t stack_pointer; /* its offset in a task_struct */
};

static void *recovery_new(struct tracer *tracer)
{
	struct request_search *search = is_tracing(tracer) ? malloc(sizeof(*search)) : NULL;

	if (search && MEMBER_OFFSETS(&tracer->types, AT_STACK_POINTER(search->stack_pointer))) {
		search->tracer = tracer;
		return search;
	}
	free(search);
	return NULL;
}

static bool recover(void *state, const struct task_snapshot *task, struct wait_labels *labels)
{
	const struct request_search *search = state;
	struct programs *programs = search->tracer->programs;
	struct file_query *query = &programs->bss->file_query;

	*query = (struct file_query){ .task = task->address,
				      .stack_pointer = search->stack_pointer };
	if (!(task->state & TASK_INTERRUPTIBLE) || !tracer_run(programs->progs.read_file_request) ||
	    !query->labels.key.lock)
		return false;
	*labels = query->labels;
	find_holder(search->tracer, labels, false);
	return true;
}

static bool name_lock(struct naming *naming)
{
	const struct file_request *range = &naming->lock->request;

	objects_track(&naming->names->objects, naming->labels, naming->object);
	if (range->end == END_OF_FILE)
		snprintf(naming->text, sizeof(naming->text), "bytes %" PRIu64 "-EOF", range->start);
	else if (range->start == range->end)
		snprintf(naming->text, sizeof(naming->text), "byte %" PRIu64, range->start);
	else
		snprintf(naming->text, sizeof(naming->text), "bytes %" PRIu64 "-%" PRIu64,
			 range->start, range->end);
	return range->start || range->end != END_OF_FILE;
}

/* A task that polls, or whose wait was resumed after a signal, does run while it waits. */
static bool seems_over(struct tracker *tracker, struct tracked_wait *wait)
{
	return !wait->slot.last_try && stale_task_has_moved_on(tracker, wait);
}

/*
 * Linux 7 can preempt a hook, and then skips it for the CPU's other tasks. Nothing tells which of
 * their attempts began a wait, so all count as lost.
 */
static uint64_t missed(const struct tracer *tracer)
{
	const struct programs *programs = tracer->programs;

	if (!is_tracing(tracer))
		return 0;
	return tracer_skipped_runs(programs->progs.on_flock) +
	       tracer_skipped_runs(programs->progs.on_posix_lock) +
	       tracer_skipped_runs(programs->progs.on_lease_block);
}

const struct source file_locks_source = {
	.needed_for = CLASS_BIT(CLASS_FILE),
	.configure = configure,
	.attach = attach,
	.recovery_new = recovery_new,
	.recover = recover,
	.recovery_free = free,
	.frames = FRAMES_OF_FILE_LOCK,
	.recovered_frames = FRAMES_OF_FILE_LOCK,
	/* A stopped or frozen task leaves its request, but will make it again. */
	.waits_outlast_stops = true,
	.name_lock = name_lock,
	.read_holder = read_holder,
	.describe_open = describe_open,
	.seems_over = seems_over,
	.missed = missed,
};
