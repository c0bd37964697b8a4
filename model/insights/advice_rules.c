// SPDX-License-Identifier: MIT
/*
 * All advice. It follows from what the holders were seen doing, so with no evidence there is none.
 */
#include <string.h>

#include "model/insights/monitors.h"
#include "model/insights/phrases.h"
#include "model/insights/rules.h"
#include "model/query/holding.h"

/* A share of the waiting of a class. */
#define KNOWN_SHARE 0.2

/* Shares of one lock's waiting: in the states that advice is about, and behind other holders. */
#define STATE_SHARE 0.5
#define OTHER_HOLDERS_SHARE 0.25

/* What helps with well-known locks that many running tasks take in turn. */
static const struct remedy {
	const char *lock, *advice;
} kernel_remedies[] = {
	{ "mm_struct.mmap_lock",
	  "map and unmap less often, by having the allocator keep freed memory, or use more processes and fewer threads" },
	{ "inode.i_rwsem",
	  "spread writes over more files and files over more folders, or write in larger pieces" },
	{ "file.f_pos_lock", "use pread and pwrite, or have each thread open the file itself" },
	{ "files_struct.file_lock",
	  "keep descriptors open, rather than open and close them from many threads" },
	{ "zone.lock",
	  "free and allocate pages less often, use huge pages, or raise vm.percpu_pagelist_high_fraction" },
	{ "lruvec.lru_lock",
	  "ease memory pressure, use direct I/O for streaming, or split the work over more memory cgroups" },
	{ "futex_hash_bucket.lock",
	  "find the user-space lock behind it with --class user, and split that or use fewer threads" },
	{ "ptdesc.ptl",
	  "fault memory in ahead of time, or give each thread its own 2 MiB regions" },
	{ "page.ptl", "fault memory in ahead of time, or give each thread its own 2 MiB regions" },
	{ "runqueues.__lock",
	  "wake threads less often, by handing over work in batches, or run fewer of them" },
	{ "tasklist_lock", "start and end fewer processes, by keeping a pool" },
	{ 0 },
};

static const struct remedy user_remedies[] = {
	{ "GIL", "run Python code in several processes, rather than in threads" },
	{ "malloc arena",
	  "allocate less often, raise MALLOC_ARENA_MAX, or use an allocator with larger caches for each thread" },
	{ 0 },
};

static const char *remedy_for(const struct store *store, const struct wait_key *key)
{
	const struct name *lock = grouping_name(store, key, GROUPING_LOCK);
	const struct remedy *remedy =
		wait_key_class(key) == CLASS_USER ? user_remedies : kernel_remedies;

	for (; lock && lock->text && remedy->lock; remedy++)
		if (!strcmp(lock->text, remedy->lock))
			return remedy->advice;
	return NULL;
}

static uint64_t by_known_name(const struct store *store, const struct wait_key *key,
			      uint64_t unused)
{
	(void)unused;
	return remedy_for(store, key) ? grouping_name(store, key, GROUPING_LOCK)->group : ID_OTHER;
}

/* True if the locks of @kind are simply in too much demand, and no holder is slow. */
static bool is_in_demand(struct evidence *evidence, const struct wait_group *kind,
			 const struct grouping_value *subject)
{
	struct holding holding;
	uint64_t busy;

	/* A waiter spins only behind a holder that runs, and spinlocks have no holder samples. */
	if (evidence_reaches(evidence, share_of(kind->spin, kind->time), STATE_SHARE))
		return true;
	evidence->err = evidence->err ?: holding_of(&holding, evidence->selection, subject);
	if (evidence->err || holder_is_held_up(holding.main_state))
		return false;
	/* The known user locks name no owner to sample, but their holders never sleep by choice. */
	if (!holding.has_states && wait_key_class(kind->key) == CLASS_USER)
		return true;
	busy = holding.states[HOLDER_RUNNING] + holding.states[HOLDER_HANDOFF] +
	       holding.states[HOLDER_WAITER_RUNNABLE];
	return evidence_reaches(evidence, share_of(busy, holding.time), STATE_SHARE) &&
	       evidence_reaches(evidence, 1 - share_of(holding.holder_time, holding.time),
				OTHER_HOLDERS_SHARE);
}

static bool say_remedy(struct evidence *evidence, struct insight *insight, class_set classes)
{
	struct wait_group kind = evidence_groups(evidence, classes, by_known_name, 0).groups[0];
	double share = share_of(kind.time, evidence_total(evidence, classes).time);
	const struct store *store = evidence->selection->store;
	const struct name *name;

	insight->subject = (struct grouping_value){ GROUPING_LOCK_NAME, kind.id };
	if (!evidence_reaches(evidence, share, KNOWN_SHARE) ||
	    (evidence->advised && by_known_name(store, evidence->advised, 0) == kind.id) ||
	    !is_in_demand(evidence, &kind, &insight->subject))
		return false;
	insight->advises = true;
	name = grouping_name(store, kind.key, GROUPING_LOCK);
	SAY(&insight->statement, "Running tasks compete for {}. It usually helps to {}.",
	    TEXT("name", name->text), fact_unsaid(SHARE("share", share)),
	    TEXT("advice", remedy_for(store, kind.key)));
	return true;
}

bool rule_known_lock(struct evidence *evidence, struct insight *insight)
{
	return say_remedy(evidence, insight, CLASS_BIT(CLASS_KERNEL));
}

bool rule_known_user_lock(struct evidence *evidence, struct insight *insight)
{
	return say_remedy(evidence, insight, CLASS_BIT(CLASS_USER));
}

static void say_holder(struct statement *statement, const struct diagnosis *diagnosis)
{
	if (id_is_fixed(diagnosis->holder))
		SAY(statement, "the holders");
	else
		SAY(statement, diagnosis->guessed ? "{} (a guess)" : "{}",
		    FACT(FACT_TASK, "holder", diagnosis->holder));
}

static void advise_on_monitor(struct statement *statement, const struct diagnosis *diagnosis)
{
	SAY(statement, "Have ");
	say_holder(statement, diagnosis);
	SAY(statement,
	    diagnosis->monitor->writes ? " write {} less often." : " read {} less often.",
	    TEXT("proc_file", diagnosis->monitor->file));
}

/* A holder that is runnable under a limit may just as well have lost its CPU to other tasks. */
static void advise_on_cpu(struct statement *statement, const struct diagnosis *diagnosis)
{
	const struct name *limit = diagnosis->cause;
	bool throttled = diagnosis->state == HOLDER_THROTTLED;

	SAY(statement, "Give ");
	say_holder(statement, diagnosis);
	SAY(statement, " more CPU: ");
	if (limit)
		SAY(statement,
		    throttled ?
			    "raise {} of cgroup {}." :
		    limit->weight ?
			    "raise {} of cgroup {}, or move other work to other CPUs." :
			    "raise {} or the weight of cgroup {}, or move other work to other CPUs.",
		    TEXT("limit_file", limit->text), TEXT("limited_cgroup", limit->object));
	else
		SAY(statement,
		    throttled ?
			    "raise the CPU limit of the cgroup, or of one above it." :
			    "raise the priority or the cgroup's weight, or move other work to other CPUs.");
}

static void advise_on_io(struct statement *statement, const struct diagnosis *diagnosis)
{
	if (diagnosis->cause)
		SAY(statement, "See whether {} is slow or busy",
		    TEXT("device", diagnosis->cause->object));
	else
		SAY(statement, "See whether the storage is slow or busy");
	SAY(statement, ", or a cgroup limits the I/O of ");
	say_holder(statement, diagnosis);
	SAY(statement, ".");
}

/* Only the code of a program is the user's to change. */
static void advise_on_sleep(struct statement *statement, const struct diagnosis *diagnosis)
{
	SAY(statement, "Have ");
	say_holder(statement, diagnosis);
	SAY(statement, " unlock before any call that sleeps.");
}

static void advise_on_stop(struct statement *statement, const struct store *store,
			   const struct diagnosis *diagnosis)
{
	const struct name *task = name_table_find(&store->names, NAME_TASK, diagnosis->holder);

	SAY(statement, "Resume ");
	say_holder(statement, diagnosis);
	if (diagnosis->state == HOLDER_FROZEN)
		SAY(statement,
		    ": unpause the container, or write 0 to cgroup.freeze (THAWED to freezer.state) in the frozen cgroup.");
	/* Nothing follows the command, so that it can be copied. */
	else if (task && task->pid)
		SAY(statement, " from its debugger, if it has one, or with: kill -CONT {}",
		    FACT(FACT_ID, "pid", task->pid));
	else
		SAY(statement, " with SIGCONT, or from a debugger that is attached.");
}

/* The share of the main state. A lack of CPU counts in all its forms, and also delays waiters. */
static double main_share(const struct diagnosis *diagnosis)
{
	const double *shares = diagnosis->shares;

	return holder_lacks_cpu(diagnosis->state) ?
		       shares[HOLDER_RUNNABLE] + shares[HOLDER_THROTTLED] +
			       shares[HOLDER_WAITER_RUNNABLE] :
		       shares[diagnosis->state];
}

/* Returns false if @diagnosis gives no ground for advice. */
static bool advise(struct evidence *evidence, struct statement *statement,
		   const struct diagnosis *diagnosis)
{
	bool prevails = evidence_reaches(evidence, main_share(diagnosis), STATE_SHARE);
	enum holder_state state = diagnosis->state;

	if (diagnosis->monitor) {
		advise_on_monitor(statement, diagnosis);
		if (!prevails || !diagnosis->cause)
			return true;
		SAY(statement, " ");
	}
	if (!prevails)
		return false;
	if (holder_lacks_cpu(state))
		advise_on_cpu(statement, diagnosis);
	else if (state == HOLDER_IO)
		advise_on_io(statement, diagnosis);
	else if ((state == HOLDER_STOPPED || state == HOLDER_FROZEN) && diagnosis->awaited)
		advise_on_stop(statement, evidence->selection->store, diagnosis);
	else if (state == HOLDER_SLEEPING && wait_key_class(diagnosis->key) == CLASS_USER)
		advise_on_sleep(statement, diagnosis);
	else
		return false;
	return true;
}

bool rule_slow_holder(struct evidence *evidence, struct insight *insight)
{
	bool first = true;

	for (const struct diagnosis *diagnosis = evidence->diagnoses;
	     diagnosis < evidence->diagnosis; first &= !diagnosis++->key) {
		if (!diagnosis->has_state)
			continue;
		insight->statement = (struct statement){ 0 };
		/* The headline puts advice after the most urgent finding, which may be another's.
		 */
		if (!first) {
			SAY(&insight->statement, "For ");
			phrase_awaited(&insight->statement, evidence->selection->store,
				       diagnosis->key, "");
			SAY(&insight->statement, ": ");
		}
		if (!advise(evidence, &insight->statement, diagnosis))
			continue;
		SAY(&insight->statement, "",
		    fact_unsaid(TEXT("holder_state", holder_states[diagnosis->state].name)));
		insight->subject = evidence_lock_row(evidence, diagnosis->key);
		insight->classes = CLASS_BIT(wait_key_class(diagnosis->key));
		insight->advises = true;
		evidence->advised = diagnosis->key;
		return true;
	}
	return false;
}
