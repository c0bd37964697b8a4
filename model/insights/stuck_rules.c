// SPDX-License-Identifier: MIT
#include <stdio.h>

#include "model/insights/diagnosis.h"
#include "model/insights/phrases.h"
#include "model/insights/rules.h"
#include "model/insights/thaw_command.h"

static void set_subject(const struct evidence *evidence, struct insight *insight,
			const struct wait_key *key)
{
	insight->subject = key->lock == ID_NONE ?
				   (struct grouping_value){ GROUPING_TASK, key->task } :
				   evidence_lock_row(evidence, key);
	insight->classes = CLASS_BIT(wait_key_class(key));
}

bool rule_deadlock(struct evidence *evidence, struct insight *insight)
{
	const struct open_wait *wait = evidence->deadlocked;
	struct statement *statement = &insight->statement;

	if (!wait)
		return false;
	set_subject(evidence, insight, &wait->key);
	SAY(statement,
	    evidence->deadlock->count == 1 ?
		    "Deadlock: {} task waits for itself. {} has waited {} for " :
		    "Deadlock: {} tasks wait for each other. {} has waited {} for ",
	    FACT(FACT_COUNT, "tasks", evidence->deadlock->count),
	    FACT(FACT_TASK, "task", wait->key.task), FACT(FACT_TIME, "age", wait->age));
	phrase_awaited(statement, evidence->selection->store, &wait->key, "");
	SAY(statement, ", which {} holds.", FACT(FACT_TASK, "holder", wait->holder));
	return true;
}

/* Starts a sentence such as "a[1] was stuck for 3 s on x". */
static void say_stuck(const struct evidence *evidence, struct insight *insight,
		      const struct wait_key *key, const char *verb, struct fact length)
{
	struct statement *statement = &insight->statement;

	set_subject(evidence, insight, key);
	SAY(statement, "{} ", FACT(FACT_TASK, "task", key->task));
	SAY(statement, verb);
	SAY(statement, key->flags & WAIT_AT_LEAST ? " for at least {} on " : " for {} on ", length);
	phrase_awaited(statement, evidence->selection->store, key, "");
}

/* Tells what the holder of the first wait waits for, and where the chain ends. */
static void say_chain(struct statement *statement, const struct store *store,
		      const struct chain *chain)
{
	const struct open_wait *next = chain->waits[1], *last = chain->waits[chain->count - 1];

	SAY(statement, ", which waits for ");
	phrase_awaited(statement, store, &next->key, "next_");
	if (chain->end == CHAIN_DEADLOCK || chain->end == CHAIN_CYCLE) {
		SAY(statement, chain->end == CHAIN_DEADLOCK ? ". The chain ends in a deadlock" :
							      ". The chain seems to be a circle");
	} else if (chain->end == CHAIN_TOO_LONG) {
		SAY(statement, ". The chain goes on");
	} else if (last->holder_gone) {
		SAY(statement, ". The chain ends at a lock whose owner is gone");
	} else if (last->holder != ID_NONE) {
		SAY(statement, ". The chain ends at {}",
		    FACT(FACT_TASK, "last_holder", last->holder));
	} else if (last != next) {
		SAY(statement, ". The chain ends at {}, which waits for ",
		    FACT(FACT_TASK, "last_holder", last->key.task));
		phrase_awaited(statement, store, &last->key, "last_");
	}
}

/* True if the object of @lock is @device, or has the form "/path (on device)". */
static bool names_device(const struct name *lock, const char *device)
{
	char suffix[64];

	if (!lock || !lock->object || !device)
		return false;
	snprintf(suffix, sizeof(suffix), " (on %s)", device);
	return !strcmp(lock->object, device) || strstr(lock->object, suffix);
}

/* Tells what keeps the holder at the end of a chain, where the chain itself does not. */
static void say_last_state(struct evidence *evidence, struct statement *statement,
			   const struct chain *chain)
{
	const struct open_wait *last = chain->waits[chain->count - 1];
	const struct name *object =
		grouping_name(evidence->selection->store, &last->key, GROUPING_LOCK);
	const struct diagnosis *diagnosis;

	if (wait_key_class(&last->key) != CLASS_BLOCKED) {
		diagnosis_say_state(statement, diagnosis_of_wait(evidence, last));
		return;
	}
	diagnosis = diagnosis_of_wait(evidence, chain->waits[chain->count - 2]);
	if (diagnosis->state == HOLDER_IO && diagnosis->cause &&
	    !names_device(object, diagnosis->cause->object))
		phrase_cause(statement, diagnosis->cause);
}

/* The first holder is left out, since it is marked where it is named. */
static bool has_later_guess(const struct chain *chain)
{
	for (size_t i = 1; i < chain->count; i++)
		if (chain->waits[i]->holder_uncertain)
			return true;
	return false;
}

static uint64_t count_waiting(const struct selection *selection, uint64_t lock)
{
	uint64_t count = 0;

	array_for_each(item, &selection->items)
		count += item->key->lock == lock ? item->figures.waiting : 0;
	return count;
}

/* Tells how many selected tasks wait for the lock of @key, if there are several. */
static void say_queue(struct statement *statement, const struct selection *selection,
		      const struct wait_key *key)
{
	uint64_t queue;

	if (id_is_fixed(key->lock) || wait_key_is_partial(key, PART_LOCK))
		return;
	queue = count_waiting(selection, key->lock);
	if (queue > 1)
		SAY(statement, " {} tasks wait for this lock.", FACT(FACT_COUNT, "waiting", queue));
}

bool rule_dead_owner(struct evidence *evidence, struct insight *insight)
{
	const struct open_wait *wait = evidence->abandoned.oldest;

	if (!wait)
		return false;
	say_stuck(evidence, insight, &wait->key, "has been stuck",
		  FACT(FACT_TIME, "age", wait->age));
	SAY(&insight->statement,
	    ". Its owner is gone: it exited without unlocking, or the process forked while it was locked.");
	say_queue(&insight->statement, evidence->selection, &wait->key);
	return true;
}

bool rule_frozen_file_system(struct evidence *evidence, struct insight *insight)
{
	const struct open_wait *wait = evidence->frozen.oldest;
	struct statement *statement = &insight->statement;
	char command[THAW_COMMAND_MAX];
	const char *mount;
	uint64_t tasks;

	if (!wait)
		return false;
	mount = grouping_name(evidence->selection->store, &wait->key, GROUPING_LOCK)->object;
	tasks = count_waiting(evidence->selection, wait->key.lock);
	set_subject(evidence, insight, &wait->key);

	if (mount)
		SAY(statement, "{} is frozen: ", TEXT("mount", mount));
	else
		SAY(statement, "A file system is frozen: ");
	SAY(statement, tasks == 1 ? "{} task has waited " : "{} tasks wait, the first for ",
	    FACT(FACT_COUNT, "tasks", tasks));
	SAY(statement, wait->key.flags & WAIT_AT_LEAST ? "at least {}." : "{}.",
	    FACT(FACT_TIME, "age", wait->age));
	if (evidence->frozen.count > tasks)
		SAY(statement, " Other frozen file systems have stopped {} more.",
		    FACT(FACT_COUNT, "other_tasks", evidence->frozen.count - tasks));
	/* Nothing follows the command, so that it can be copied. */
	if (thaw_command(command, mount))
		SAY(statement, " To thaw it: {}",
		    ((struct fact){ .kind = FACT_THAW_COMMAND, .text = mount, .name = "command" }));
	return true;
}

bool rule_stuck_task(struct evidence *evidence, struct insight *insight)
{
	const struct open_wait *wait = evidence->on_locks.oldest;
	struct chain chain;

	if (!wait || wait->holder_gone)
		return false;
	wait_graph_follow(&evidence->graph, wait, &chain);
	if (chain.end == CHAIN_DEADLOCK && !chain.cycle_start)
		return false;
	say_stuck(evidence, insight, &wait->key, "has been stuck",
		  FACT(FACT_TIME, "age", wait->age));
	if (wait->holder != ID_NONE)
		SAY(&insight->statement,
		    wait->holder_uncertain && wait->holder != ID_READERS ?
			    ", held by {} (a guess)" :
			    ", held by {}",
		    FACT(FACT_TASK, "holder", wait->holder));
	if (chain.count > 1)
		say_chain(&insight->statement, evidence->selection->store, &chain);
	if (chain.end == CHAIN_RUNS || chain.end == CHAIN_UNKNOWN)
		say_last_state(evidence, &insight->statement, &chain);
	else
		*evidence->diagnosis = (struct diagnosis){ 0 };
	SAY(&insight->statement,
	    has_later_guess(&chain) ? ". A holder in this chain is a guess." : ".");
	if (chain.count == 1)
		say_queue(&insight->statement, evidence->selection, &wait->key);
	return true;
}

bool rule_blocked_tasks(struct evidence *evidence, struct insight *insight)
{
	const struct open_wait *wait = evidence->blocked.oldest;
	struct fact count = FACT(FACT_COUNT, "tasks", evidence->blocked.count);
	struct statement *statement = &insight->statement;

	if (!wait)
		return false;
	if (wait->key.flags & WAIT_LOCK_UNKNOWN)
		SAY(statement, "{} has been blocked for at least {}. The cause is unknown",
		    FACT(FACT_TASK, "task", wait->key.task), FACT(FACT_TIME, "age", wait->age));
	else
		say_stuck(evidence, insight, &wait->key, "has been blocked",
			  FACT(FACT_TIME, "age", wait->age));
	if (count.number > 1)
		SAY(statement, ". {} tasks are stuck", count);
	SAY(statement, ".");
	return true;
}

/* The number of tasks in the deadlock that @ended was part of when it was last seen open, or 0. */
static size_t past_deadlock(struct evidence *evidence, const struct long_wait *ended)
{
	const struct interval *interval = evidence->selection->last;
	struct wait_graph graph = { .classes = evidence->selection->classes };
	struct chain chain = { .count = 0 };

	while (interval > evidence->selection->first && interval->wall >= ended->wall)
		interval--;
	array_for_each(wait, &interval->open) {
		if (wait->key.task != ended->key->task || wait->key.lock != ended->key->lock)
			continue;
		evidence->err = wait_graph_build(&graph, interval);
		if (!evidence->err)
			wait_graph_follow(&graph, wait, &chain);
		break;
	}
	wait_graph_free(&graph);
	return chain.end == CHAIN_DEADLOCK && !chain.cycle_start ? chain.count : 0;
}

/* In a long window, even a stall of seconds can be too small a share for the other rules. */
bool rule_past_stall(struct evidence *evidence, struct insight *insight)
{
	struct long_wait wait;
	size_t deadlocked;

	if (evidence_total(evidence, CLASS_SET_ALL).max < evidence->stuck_age ||
	    !selection_longest(evidence->selection, &wait, 1) || wait.open ||
	    wait.length < evidence->stuck_age)
		return false;
	/* say_stuck() would have no lock to name. */
	if (wait.key->lock == ID_OTHER) {
		SAY(&insight->statement, "A wait in (other) lasted at least {}.",
		    FACT(FACT_TIME, "wait_max", wait.length));
		return true;
	}
	say_stuck(evidence, insight, wait.key, "was stuck",
		  FACT(FACT_TIME, "wait_max", wait.length));
	if (wait.key->holder != ID_NONE && !(wait.key->flags & WAIT_UNCERTAIN))
		SAY(&insight->statement, ", held longest by {}",
		    FACT(FACT_TASK, "holder", wait.key->holder));
	deadlocked = past_deadlock(evidence, &wait);
	if (deadlocked > 1)
		SAY(&insight->statement, ", in a deadlock of {} tasks",
		    FACT(FACT_COUNT, "tasks", deadlocked));
	SAY(&insight->statement, deadlocked == 1 ? ", in a deadlock with itself." : ".");
	return true;
}
