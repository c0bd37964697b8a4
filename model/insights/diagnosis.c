// SPDX-License-Identifier: MIT
#include "model/insights/diagnosis.h"

#include <errno.h>
#include <sys/param.h>

#include "model/insights/monitors.h"
#include "model/insights/phrases.h"
#include "model/query/holding.h"

/* A share of one lock's waiting, which two tasks that take turns do not reach. */
#define HOLDER_SHARE 0.6

/* A holder is called a guess if more than this share of its blame is one. */
#define GUESS_SHARE 0.5

/* A share of the running holders' stacks. */
#define MONITOR_SHARE 0.5

/* What a holder has been doing for this long is what it is doing now. */
#define RECENT (2 * SECOND)

static const struct monitor *find_monitor(struct evidence *evidence, struct holdings *holdings,
					  const struct diagnosis *earlier)
{
	const struct monitor *monitor = NULL;
	running_stacks stacks = { 0 };
	uint64_t all = 0, monitoring = 0;

	evidence->err = evidence->err ?: holdings_running_stacks(&stacks, holdings, 0);
	array_for_each(stack, &stacks) {
		const struct name *name = name_table_find(&evidence->selection->store->names,
							  NAME_STACK, stack->stack);
		const struct monitor *found = name ? monitor_of_stack(name->text) : NULL;

		all += stack->time;
		monitoring += found ? stack->time : 0;
		if (found && (!monitor || found == earlier->monitor))
			monitor = found;
	}
	array_free(&stacks);
	return share_of(monitoring, all) >= threshold_after(MONITOR_SHARE, earlier->monitor) ?
		       monitor :
		       NULL;
}

/* Takes the state from the one group of @holdings, and frees them. */
static void find_state(struct evidence *evidence, struct holdings *holdings,
		       const struct selection *window, const struct diagnosis *earlier)
{
	struct diagnosis *diagnosis = evidence->diagnosis;
	const struct holding *holding = holdings->all.items;

	evidence->err = evidence->err ?: holdings_finish(holdings, window);
	if (!evidence->err && holding->has_states) {
		const uint64_t *states = holding->states;
		bool stays = earlier->has_state &&
			     share_of(states[earlier->state], states[holding->main_state]) >=
				     THRESHOLD_KEPT;

		diagnosis->has_state = true;
		diagnosis->state = stays ? earlier->state : holding->main_state;
		diagnosis->cause = holding->causes[diagnosis->state];
		for (enum holder_state state = 0; state < HOLDER_STATES; state++)
			diagnosis->shares[state] = share_of(states[state], holding->time);
		diagnosis->state_extent =
			evidence_extent(diagnosis->shares[diagnosis->state],
					stays ? earlier->state_extent : EXTENT_UNSAID);
		if (diagnosis->state == HOLDER_RUNNING || holder_lacks_cpu(diagnosis->state))
			diagnosis->monitor = find_monitor(evidence, holdings, earlier);
	}
	holdings_free(holdings);
}

/* Starts the rule's diagnosis of @key's lock. Returns its earlier one. */
static struct diagnosis start(struct evidence *evidence, struct holdings *holdings,
			      const struct wait_key *key)
{
	struct diagnosis earlier = *evidence->diagnosis;

	*evidence->diagnosis = (struct diagnosis){ .key = key, .lock = key->lock };
	if (holdings_add_group(holdings) == IDMAP_NONE)
		evidence->err = -ENOMEM;
	return earlier;
}

static uint64_t by_part(const struct store *store, const struct wait_key *key, uint64_t part)
{
	(void)store;
	return key->parts[part];
}

static uint64_t by_user_label(const struct store *store, const struct wait_key *key,
			      uint64_t unused)
{
	(void)unused;
	return wait_key_class(key) == CLASS_USER ? grouping_of(store, key, GROUPING_LOCK_NAME) :
						   ID_OTHER;
}

/* Diagnoses the selected waits in the group of @key that have @holder, if that is given. */
static const struct diagnosis *diagnose(struct evidence *evidence, const struct wait_key *key,
					group_id_fn *group_id, uint64_t argument, uint64_t holder,
					double holder_share)
{
	const struct store *store = evidence->selection->store;
	uint64_t group = group_id(store, key, argument);
	struct diagnosis *diagnosis = evidence->diagnosis;
	struct holdings holdings = { 0 };
	struct diagnosis earlier = start(evidence, &holdings, key);
	uint64_t time = 0, guessed = 0, foreign = 0, cgroup = ID_NONE;

	array_for_each(item, &evidence->selection->items) {
		if (evidence->err || !(item->figures.classes & CLASS_SET_LOCKS) ||
		    group_id(store, item->key, argument) != group ||
		    (holder != ID_NONE && item->key->holder != holder))
			continue;
		holdings_add_item(&holdings, 0, item);
		time += item->figures.tally.time;
		guessed += item->key->flags & WAIT_UNCERTAIN ? item->figures.tally.time : 0;
		if (wait_crosses_cgroups(item->key)) {
			foreign += item->figures.tally.time;
			cgroup = item->key->holder_cgroup;
		}
		diagnosis->awaited |= item->figures.waiting > 0;
	}
	diagnosis->holder = holder;
	diagnosis->holder_share = holder_share;
	diagnosis->holder_extent = evidence_extent(holder_share, earlier.holder_extent);
	if (!id_is_fixed(holder)) {
		diagnosis->foreigners =
			evidence_extent(share_of(foreign, time), earlier.foreigners);
		diagnosis->guessed =
			share_of(guessed, time) > threshold_after(GUESS_SHARE, earlier.guessed);
	}
	diagnosis->holder_cgroup = diagnosis->foreigners >= EXTENT_MOSTLY ? cgroup : ID_NONE;
	find_state(evidence, &holdings, evidence->selection, &earlier);
	return diagnosis;
}

/* The holder with the most blame for @locks. Its id is ID_NONE unless it stands out. */
static struct wait_group find_main_holder(struct evidence *evidence, const struct wait_group *locks,
					  group_id_fn *by_holder)
{
	uint64_t earlier = evidence->diagnosis->holder;
	struct wait_group holder = evidence_keep(
		evidence_groups(evidence, CLASS_SET_LOCKS, by_holder, locks->id), earlier);

	if (share_of(holder.time, locks->time) <
	    threshold_after(HOLDER_SHARE, holder.id == earlier))
		holder.id = ID_NONE;
	return holder;
}

const struct diagnosis *diagnosis_of_lock(struct evidence *evidence, const struct wait_group *lock)
{
	struct wait_group holder = find_main_holder(evidence, lock, top_groups_by_holder);

	return diagnose(evidence, lock->key, by_part, PART_LOCK, holder.id,
			share_of(holder.time, lock->time));
}

static uint64_t by_holder_of_label(const struct store *store, const struct wait_key *key,
				   uint64_t label)
{
	return key->holder == ID_NONE || by_user_label(store, key, 0) != label ? ID_OTHER :
										 key->holder;
}

const struct diagnosis *diagnosis_of_label(struct evidence *evidence,
					   const struct wait_group *label)
{
	struct wait_group holder = find_main_holder(evidence, label, by_holder_of_label);

	return diagnose(evidence, label->key, by_user_label, 0, holder.id,
			share_of(holder.time, label->time));
}

const struct diagnosis *diagnosis_of_holder(struct evidence *evidence, const struct wait_key *key)
{
	return diagnose(evidence, key, by_part, PART_HOLDER, key->holder, 1);
}

const struct diagnosis *diagnosis_of_cgroup(struct evidence *evidence, const struct wait_key *key)
{
	return diagnose(evidence, key, by_part, PART_HOLDER_CGROUP, ID_NONE, 0);
}

const struct diagnosis *diagnosis_of_wait(struct evidence *evidence, const struct open_wait *wait)
{
	struct diagnosis *diagnosis = evidence->diagnosis;
	struct selection recent = *evidence->selection;
	struct holdings holdings = { 0 };
	struct diagnosis earlier = start(evidence, &holdings, &wait->key);
	struct wait_key key = wait->key;
	struct selected item = { &key, { .tally.time = MIN(wait->age, RECENT) } };

	diagnosis->holder = key.holder = wait->holder;
	diagnosis->guessed = !id_is_fixed(wait->holder) && wait->holder_uncertain;
	diagnosis->holder_share = 1;
	diagnosis->holder_extent = EXTENT_WHOLLY;
	diagnosis->awaited = true;
	for (recent.first = recent.last; recent.first > recent.store->intervals.items &&
					 recent.last->end - recent.first->start < RECENT;)
		recent.first--;
	/* A wait may be older than the first interval. */
	item.figures.tally.time =
		MIN(item.figures.tally.time, recent.last->end - recent.first->start);
	if (!evidence->err)
		holdings_add_item(&holdings, 0, &item);
	find_state(evidence, &holdings, &recent, &earlier);
	return diagnosis;
}

static bool is_limited(const struct diagnosis *diagnosis)
{
	return holder_lacks_cpu(diagnosis->state) && diagnosis->cause;
}

void diagnosis_say_holder(struct statement *statement, const struct diagnosis *diagnosis)
{
	if (diagnosis->holder == ID_NONE)
		return;
	SAY(statement,
	    diagnosis->holder_extent == EXTENT_WHOLLY ? ", held by {}" :
	    diagnosis->holder_extent == EXTENT_MOSTLY ? ", mostly held by {}" :
							", often held by {}",
	    FACT(FACT_TASK, "holder", diagnosis->holder),
	    fact_unsaid(SHARE("holder_share", diagnosis->holder_share)));
	/* A limit names its own cgroup. */
	if (diagnosis->holder_cgroup != ID_NONE && !is_limited(diagnosis))
		SAY(statement, " of {}",
		    FACT(FACT_CGROUP, "holder_cgroup", diagnosis->holder_cgroup));
	if (diagnosis->guessed)
		SAY(statement, " ({})", TEXT("holder_certainty", "a guess"));
}

void diagnosis_say_state(struct statement *statement, const struct diagnosis *diagnosis)
{
	enum holder_state state = diagnosis->state;
	bool limited = is_limited(diagnosis);
	struct fact share = SHARE("state_share", diagnosis->shares[state]);

	if (!diagnosis->has_state || (state == HOLDER_READERS && diagnosis->holder == ID_READERS))
		return;
	SAY(statement,
	    !holder_state_is_of_task(state) ? ". The lock is " :
	    id_is_fixed(diagnosis->holder)  ? ". Its holders are " :
					      ", which is ",
	    fact_unsaid(TEXT("holder_state", holder_states[state].name)));
	SAY(statement, holder_states[state].phrase);
	if (!limited)
		phrase_cause(statement, diagnosis->cause);
	if (diagnosis->state_extent != EXTENT_WHOLLY)
		SAY(statement, " {} of the time", share);
	else
		SAY(statement, "", fact_unsaid(share));
	if (limited)
		phrase_cause(statement, diagnosis->cause);
	else if (diagnosis->monitor)
		SAY(statement, diagnosis->monitor->writes ? ", writing {}" : ", reading {}",
		    TEXT("proc_file", diagnosis->monitor->file));
}
