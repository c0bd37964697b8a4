// SPDX-License-Identifier: MIT
/*
 * Puts a judgement into words. The verdict tells how much the waiting matters, and leaves it to the
 * findings to say who waits for what.
 */
#include "model/insights/verdict.h"

#include <sys/param.h>

#include "model/insights/judgement.h"
#include "model/insights/phrases.h"

struct wording {
	struct verdict *verdict;
	struct evidence *evidence;
	struct judgement judgement;
	const char *locks, *locks_subject; /* the lock classes that are judged */
	bool told_of_what;		   /* a sentence has said what the shares are of */
};

/* The first sentence is the headline, and all others are the detail. */
static struct statement *new_sentence(struct wording *wording)
{
	struct verdict *verdict = wording->verdict;

	if (!*verdict->headline.pattern)
		return &verdict->headline;
	if (*verdict->detail.pattern)
		SAY(&verdict->detail, " ");
	return &verdict->detail;
}

static void say_share(struct wording *wording, struct statement *sentence, double share)
{
	SAY(sentence, "{}", SHARE("share", share));
	if (!wording->told_of_what)
		SAY(sentence, wording->evidence->selection->store->machine.filtered ?
				      " of these tasks' active time" :
				      " of all active time");
	wording->told_of_what = true;
}

static void say_tasks(struct statement *sentence, uint64_t count, const char *one, const char *many)
{
	if (count == 1)
		SAY(sentence, one);
	else
		SAY(sentence, many, FACT(FACT_COUNT, "tasks", count));
}

/* Any signal ends a wait for a file lock, which is how timeouts such as that of flock -w work. */
static bool can_give_up(const struct chain *deadlock)
{
	for (size_t i = 0; i < deadlock->count; i++)
		if (wait_key_class(&deadlock->waits[i]->key) == CLASS_FILE)
			return true;
	return false;
}

/* Says why the verdict is graver than the amount of waiting, if it is. */
static void say_trouble(struct wording *wording)
{
	const struct judgement *judgement = &wording->judgement;
	const struct evidence *evidence = wording->evidence;
	struct statement *sentence = &wording->verdict->headline;

	if (evidence->deadlock)
		SAY(sentence,
		    can_give_up(evidence->deadlock) ?
			    "Tasks are deadlocked until one of them times out or is ended." :
			    "Tasks are deadlocked.");
	else if (evidence->abandoned.count)
		say_tasks(sentence, evidence->abandoned.count,
			  "A task waits for a lock whose owner is gone.",
			  "{} tasks wait for locks whose owners are gone.");
	else if (evidence->frozen.count)
		say_tasks(sentence, evidence->frozen.count,
			  "A frozen file system has stopped a task.",
			  "A frozen file system has stopped {} tasks.");
	else if (!evidence->classes)
		SAY(sentence, "There is no verdict, since nothing that was asked for was traced.");
	else if (judgement->level ==
		 MAX(judgement->topics[TOPIC_LOCKS].level, judgement->topics[TOPIC_BLOCKED].level))
		return;
	else if (evidence->on_locks.count)
		say_tasks(sentence, evidence->on_locks.count, "A task is stuck on a lock.",
			  "{} tasks are stuck on locks.");
	else if (evidence->blocked.count)
		say_tasks(sentence, evidence->blocked.count,
			  "A task is stuck in uninterruptible sleep.",
			  "{} tasks are stuck in uninterruptible sleep.");
	else if (judgement_has(judgement, SIGN_STUCK))
		SAY(sentence, "A task was stuck for a while, but has gone on.");
	else if (!judgement->burst.time)
		SAY(sentence, "Locks may matter more than the traced waits show.");
}

static void say_burst(struct wording *wording)
{
	const struct burst *burst = &wording->judgement.burst;

	if (burst->time)
		SAY(new_sentence(wording), "Locks held up {} tasks for {} from {}.",
		    AVERAGE("burst_tasks", share_of(burst->time, burst->duration)),
		    FACT(FACT_TIME, "burst_duration", burst->duration),
		    FACT(FACT_MOMENT, "burst_start", burst->wall));
}

static void say_victim(struct statement *sentence, const struct victim *victim)
{
	if (victim->part == PART_CGROUP)
		SAY(sentence, ", but {} in cgroup {}", SHARE("victim_share", victim->figure),
		    FACT(FACT_CGROUP, "cgroup", victim->group.id));
	else if (victim->part == PART_TASK)
		SAY(sentence, ", but {} waits {} of the time",
		    FACT(FACT_TASK, "task", victim->group.id),
		    SHARE("victim_share", MIN(victim->figure, 1)));
	else
		SAY(sentence, ", but {} tasks queue in one place",
		    AVERAGE("waiters", victim->figure));
}

/* An all-clear needs more than calm: nothing of the judged locks may be hidden or unseen. */
static bool is_all_clear(const struct wording *wording)
{
	const struct evidence *evidence = wording->evidence;
	const struct selection *selection = evidence->selection;

	return wording->judgement.level == VERDICT_CALM &&
	       !judgement_has(&wording->judgement, SIGN_UNTRACED_SLEEP) && !evidence->unseen &&
	       (evidence->active || !selection->filtered);
}

static void say_locks(struct wording *wording)
{
	const struct topic_weight *weight = &wording->judgement.topics[TOPIC_LOCKS];
	struct evidence *evidence = wording->evidence;
	struct fact duration = FACT(FACT_TIME, "duration", evidence->selection->duration);
	struct statement *sentence = new_sentence(wording);
	/* On an idle machine, a few milliseconds can be an alarming share. */
	bool by_share = evidence->active &&
			(weight->level || !judgement_has(&wording->judgement, SIGN_ALARMING_SHARE));

	if (!weight->time) {
		SAY(sentence, "No task waited for {} in {}", TEXT("locks", wording->locks),
		    duration);
	} else if (by_share) {
		SAY(sentence, "{} take ", TEXT("locks", wording->locks_subject));
		say_share(wording, sentence, weight->share);
	} else if (weight->level) {
		SAY(sentence, "On average {} tasks wait for {}", AVERAGE("tasks", weight->tasks),
		    TEXT("locks", wording->locks));
	} else {
		SAY(sentence, "Tasks waited {} for {} in {}",
		    FACT(FACT_TIME, "wait_total", weight->time), TEXT("locks", wording->locks),
		    duration);
	}
	if (weight->victim.group.key)
		say_victim(sentence, &weight->victim);
	else if (weight->level && by_share && judgement_has(&wording->judgement, SIGN_QUEUE))
		SAY(sentence, ": {} tasks wait on average", AVERAGE("tasks", weight->tasks));
	evidence->all_clear = is_all_clear(wording);
	SAY(sentence, !evidence->all_clear     ? "." :
		      by_share && weight->time ? ": they are not the problem." :
						 ", so those are not the problem.");
}

static void say_blocked(struct wording *wording)
{
	const struct topic_weight *weight = &wording->judgement.topics[TOPIC_BLOCKED];
	struct evidence *evidence = wording->evidence;
	struct statement *sentence = new_sentence(wording);

	if (!weight->time && !evidence->weightless) {
		SAY(sentence,
		    evidence->hides_waits ? "None of the selected waits blocked a task in {}." :
					    "No task was blocked in {}.",
		    FACT(FACT_TIME, "duration", evidence->selection->duration));
		return;
	}
	if (!weight->level) {
		SAY(sentence, "Tasks were blocked for {} in {}.",
		    FACT(FACT_TIME, "blocked_total", weight->time + evidence->weightless),
		    FACT(FACT_TIME, "duration", evidence->selection->duration));
		return;
	}
	phrase_blocking(sentence, evidence);
	evidence->told_of_blocking = true;
	if (!evidence->active)
		return;
	sentence = new_sentence(wording);
	SAY(sentence, "That is ");
	say_share(wording, sentence, weight->share);
	if (weight->victim.group.key)
		say_victim(sentence, &weight->victim);
	SAY(sentence, ".");
}

static void say_amounts(struct wording *wording)
{
	const struct topic_weight *locks = &wording->judgement.topics[TOPIC_LOCKS];
	const struct topic_weight *blocked = &wording->judgement.topics[TOPIC_BLOCKED];
	bool blocked_first = !locks->classes || blocked->level > locks->level ||
			     (blocked->level && blocked->level == locks->level &&
			      judgement_has(&wording->judgement, SIGN_MORE_BLOCKED));

	if (blocked->classes && blocked_first)
		say_blocked(wording);
	if (locks->classes)
		say_locks(wording);
}

static void say_untraced_sleep(struct wording *wording)
{
	const struct evidence *evidence = wording->evidence;

	SAY(new_sentence(wording),
	    "These tasks mostly sleep in ways that are not traced: {} of them on average.",
	    AVERAGE("asleep", share_of(evidence->untraced_sleep, evidence->selection->duration)));
	SAY(new_sentence(wording),
	    evidence->unseen ?
		    "They may be idle, or wait for locks." :
	    evidence->classes & CLASS_BIT(CLASS_USER) ?
		    "They may be idle, or wait for locks that cannot be seen, such as a database's row locks." :
		    "They may be idle, or wait for locks inside programs, such as a database's row locks.");
}

/* Says a sentence that ends with a list of @classes, if there are any. */
static void say_classes(struct wording *wording, const char *start, class_set classes)
{
	struct statement *sentence;

	if (!classes)
		return;
	sentence = new_sentence(wording);
	SAY(sentence, start);
	for_each_class(class, classes) {
		classes &= ~CLASS_BIT(class);
		SAY(sentence, wait_classes[class].noun);
		SAY(sentence, !classes ? "." : classes & (classes - 1) ? ", " : " and ");
	}
}

/* Names the locks of the programs in scope that cannot be seen, or else warns in general. */
static void say_unseen(struct wording *wording)
{
	const struct judgement *judgement = &wording->judgement;
	const struct evidence *evidence = wording->evidence;
	unseen_set left = evidence->unseen;
	struct statement *sentence;

	if (!left) {
		if (!judgement_has(judgement, SIGN_UNTRACED_SLEEP) &&
		    !judgement->topics[TOPIC_LOCKS].level && !evidence->hides_waits)
			SAY(new_sentence(wording),
			    evidence->classes & CLASS_BIT(CLASS_USER) ?
				    "Some locks in programs, such as a database's row locks, cannot be seen." :
				    "Locks inside programs, such as a database's row locks, are not traced.");
		return;
	}
	sentence = new_sentence(wording);
	SAY(sentence, "Spinning in user space");
	for (enum unseen_kind kind = 0; left; kind++) {
		if (!(left & UNSEEN_BIT(kind)))
			continue;
		left &= ~UNSEEN_BIT(kind);
		SAY(sentence, left ? ", " : " and ");
		SAY(sentence, unseen_kinds[kind].locks);
	}
	SAY(sentence, " cannot be seen.");
}

static void say_blind_spots(struct wording *wording)
{
	const struct judgement *judgement = &wording->judgement;
	const struct evidence *evidence = wording->evidence;
	const struct selection *selection = evidence->selection;

	if (judgement_has(judgement, SIGN_LOST))
		SAY(new_sentence(wording), "{} waits were lost.",
		    FACT(FACT_COUNT, "lost", selection->lost.waits));
	if (selection->lost.untimed)
		SAY(new_sentence(wording), "Short spins were only sampled.");
	if (selection->store->machine.spinlocks_silent &&
	    evidence->classes & CLASS_BIT(CLASS_KERNEL))
		SAY(new_sentence(wording), "Spinlocks cannot be seen here.");
	if (selection->filtered && !evidence->active)
		SAY(new_sentence(wording), "Other waits were not looked at.");
	say_classes(wording, "Not traced in this run: ", selection->classes & ~evidence->classes);
	say_classes(wording, "Left out of this report: ", CLASS_SET_ALL & ~selection->classes);
	say_unseen(wording);
}

static void name_locks(struct wording *wording)
{
	const struct evidence *evidence = wording->evidence;
	class_set classes = evidence->classes & CLASS_SET_LOCKS;

	wording->locks = "locks";
	wording->locks_subject = "Locks";
	for_each_class(class, CLASS_SET_ALL) {
		if (classes == CLASS_BIT(class)) {
			wording->locks = wait_classes[class].noun;
			wording->locks_subject = wait_classes[class].title;
		}
	}
	if (evidence->hides_waits) {
		wording->locks = "the selected locks";
	} else if (classes & CLASS_BIT(CLASS_KERNEL) &&
		   evidence->selection->store->machine.spinlocks_silent) {
		wording->locks = "sleeping locks";
		wording->locks_subject = "Sleeping locks";
	}
}

void verdict_find(struct verdict *verdict, struct evidence *evidence, uint32_t earlier_signs)
{
	struct wording wording = { .verdict = verdict, .evidence = evidence };
	const struct judgement *judgement = &wording.judgement;
	bool sleeps, sleeps_first;

	judgement_make(&wording.judgement, evidence, earlier_signs);
	*verdict = (struct verdict){ .level = judgement->level,
				     .noted = judgement->noted,
				     .signs = judgement->signs };
	evidence->matter = judgement->matter;
	evidence->spins_unseen = judgement_has(judgement, SIGN_UNTRACED_SPIN);
	evidence->lock_spins_unseen = judgement_has(judgement, SIGN_UNTRACED_LOCK_SPIN);
	sleeps = judgement_has(judgement, SIGN_UNTRACED_SLEEP);
	sleeps_first = judgement->level != VERDICT_SEVERE;

	name_locks(&wording);
	say_trouble(&wording);
	say_burst(&wording);
	if (sleeps && sleeps_first)
		say_untraced_sleep(&wording);
	say_amounts(&wording);
	if (sleeps && !sleeps_first)
		say_untraced_sleep(&wording);
	say_blind_spots(&wording);
}

const char *verdict_level_name(enum verdict_level level)
{
	static const char *const names[] = {
		[VERDICT_CALM] = "calm", [VERDICT_NOTABLE] = "notable", [VERDICT_SEVERE] = "severe"
	};

	return names[level];
}
