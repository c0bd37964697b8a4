// SPDX-License-Identifier: MIT
#include "model/query/holding.h"

#include <errno.h>
#include <sys/param.h>

#include "model/base/hash.h"

/* Adds @time to the sum that @id stands for, and returns that sum. */
static uint64_t add_to(struct holdings *holdings, uint64_t id, uint64_t time)
{
	uint32_t at = idmap_intern(&holdings->sum_index, id, holdings->sums.count);

	if (at == IDMAP_NONE || (at == holdings->sums.count && array_push(&holdings->sums, 0))) {
		holdings->err = -ENOMEM;
		return 0;
	}
	return holdings->sums.items[at] += time;
}

static uint64_t sum_of(const struct holdings *holdings, uint64_t id)
{
	uint32_t at = idmap_get(&holdings->sum_index, id);

	return at < holdings->sums.count ? holdings->sums.items[at] : 0;
}

enum sum {
	SUM_BLAME,
	SUM_GUESSED_BLAME,
	SUM_CAUSE,
	SUM_TURNS,
	SUM_TURN_TIME,
	SUM_UNTRACED_SPIN,
};

/* The id of one kind of sum for @subject, within the holding or state that @place numbers. */
static uint64_t sum_id(enum sum sum, uint64_t place, uint64_t subject)
{
	return hash_pair(subject, place << 8 | sum);
}

static void add_blame(struct holdings *holdings, uint32_t group, const struct wait_key *key,
		      uint64_t time)
{
	struct holding *holding = &holdings->all.items[group];
	uint64_t blame, guessed_id = sum_id(SUM_GUESSED_BLAME, group, key->holder);

	if (key->holder == ID_NONE || key->holder == ID_OTHER ||
	    wait_key_is_partial(key, PART_HOLDER))
		return;
	if (key->flags & WAIT_UNCERTAIN && key->holder != ID_READERS)
		add_to(holdings, guessed_id, time);
	blame = add_to(holdings, sum_id(SUM_BLAME, group, key->holder), time);
	if (blame <= holding->holder_time)
		return;
	holding->holder = key;
	holding->holder_time = blame;
	holding->holder_uncertain = sum_of(holdings, guessed_id) > blame / 2;
}

static void add_portion(struct holdings *holdings, uint32_t group, const struct wait_key *key,
			uint64_t time)
{
	const struct portion first = { key->lock, 0, key->holder, group };
	uint32_t at = idmap_intern(&holdings->portion_index, hash_pair(key->lock, group),
				   holdings->portions.count);

	if (at == IDMAP_NONE ||
	    (at == holdings->portions.count && array_push(&holdings->portions, first))) {
		holdings->err = -ENOMEM;
		return;
	}
	holdings->portions.items[at].time += time;
	if (holdings->portions.items[at].holder != key->holder)
		holdings->portions.items[at].holder = ID_NONE;
}

uint32_t holdings_add_group(struct holdings *holdings)
{
	if (array_push(&holdings->all, (struct holding){ 0 }))
		return IDMAP_NONE;
	return (uint32_t)holdings->all.count - 1;
}

void holdings_add_item(struct holdings *holdings, uint32_t group, const struct selected *item)
{
	struct holding *holding = &holdings->all.items[group];
	const struct wait_key *key = item->key;

	holding->lock = !holding->time || holding->lock == key->lock ? key->lock : ID_OTHER;
	holding->time += item->figures.tally.time;
	add_blame(holdings, group, key, item->figures.tally.time);
	if (!id_is_fixed(key->lock) && wait_key_class(key) != CLASS_BLOCKED)
		add_portion(holdings, group, key, item->figures.tally.time);
}

/* A recording may give a state a cause that lacks what is shown of it. */
static const struct name *find_cause(const struct store *store, const struct holder_sample *sample)
{
	const struct name *cause = name_table_find(&store->names, NAME_CAUSE, sample->cause);

	if (!cause || !cause->object)
		return NULL;
	if (cause->text)
		return holder_lacks_cpu(sample->state) ? cause : NULL;
	return sample->state == HOLDER_IO ? cause : NULL;
}

static void add_state(struct holdings *holdings, const struct selection *selection, uint32_t group,
		      const struct weighted_sample *weighted)
{
	const struct holder_sample *sample = weighted->sample;
	struct holding *holding = &holdings->all.items[group];
	uint64_t time = (uint64_t)weighted->time, place = group * HOLDER_STATES + sample->state;
	const struct name *cause = holding->causes[sample->state];

	holding->states[sample->state] += time;
	if (sample->cause != ID_NONE &&
	    add_to(holdings, sum_id(SUM_CAUSE, place, sample->cause), time) >
		    (cause ? sum_of(holdings, sum_id(SUM_CAUSE, place, cause->id)) : 0))
		holding->causes[sample->state] = find_cause(selection->store, sample);
}

static void add_states(struct holdings *holdings, const struct selection *selection,
		       const struct portion *portion)
{
	struct holding *holding = &holdings->all.items[portion->group];
	uint64_t sampled = 0;

	holdings->err = holdings->err ?: holder_weights_spread(&holdings->weights, portion);
	array_for_each(weighted, &holdings->weights.weighted) {
		add_state(holdings, selection, portion->group, weighted);
		/* Ticks between holders say nothing about one of several. */
		if (!holdings->weights.has_all && weighted->sample->holder == ID_NONE)
			continue;
		holding->ticks += weighted->sample->ticks;
		sampled += weighted->sample->time;
	}
	holding->covered += MIN(portion->time, HOLDING_STRETCH_MAX * sampled);
}

/* Drops states and causes that rest on too little, and makes the states add up to the time. */
static void settle_states(struct holdings *holdings, uint32_t group)
{
	struct holding *holding = &holdings->all.items[group];
	uint64_t *states = holding->states, weighed = 0, scaled = 0;

	for (enum holder_state state = 0; state < HOLDER_STATES; state++)
		weighed += states[state];
	holding->has_states = weighed && holding->ticks >= HOLDING_TICKS_MIN &&
			      holding->covered >= holding->time / 2;
	for (enum holder_state state = 0; state < HOLDER_STATES; state++) {
		const struct name *cause = holding->causes[state];
		uint64_t place = group * HOLDER_STATES + state;

		if (cause &&
		    (!holding->has_states ||
		     sum_of(holdings, sum_id(SUM_CAUSE, place, cause->id)) <= states[state] / 2))
			holding->causes[state] = NULL;
		states[state] = holding->has_states ? (uint64_t)((unsigned __int128)states[state] *
								 holding->time / weighed) :
						      0;
		scaled += states[state];
		if (states[state] > states[holding->main_state])
			holding->main_state = state;
	}
	if (holding->has_states)
		states[holding->main_state] += holding->time - scaled;
}

static void add_lock_figures(struct holdings *holdings, const struct selection *selection)
{
	for (const struct interval *interval = selection->first;
	     interval && interval <= selection->last; interval++) {
		array_for_each(turns, &interval->turns) {
			add_to(holdings, sum_id(SUM_TURNS, 0, turns->lock), turns->count);
			add_to(holdings, sum_id(SUM_TURN_TIME, 0, turns->lock), turns->time);
		}
		array_for_each(spot, &interval->hot)
			if (spot->lock != ID_NONE)
				add_to(holdings, sum_id(SUM_UNTRACED_SPIN, 0, spot->lock),
				       spot->time);
	}
	array_for_each(holding, &holdings->all) {
		uint64_t turns = sum_of(holdings, sum_id(SUM_TURNS, 0, holding->lock));

		if (id_is_fixed(holding->lock))
			continue;
		if (turns >= HOLDING_TURNS_MIN)
			holding->turn =
				sum_of(holdings, sum_id(SUM_TURN_TIME, 0, holding->lock)) / turns;
		holding->untraced_spin =
			sum_of(holdings, sum_id(SUM_UNTRACED_SPIN, 0, holding->lock));
	}
}

int holdings_finish(struct holdings *holdings, const struct selection *selection)
{
	holdings->err = holdings->err ?: holder_weights_open(&holdings->weights, selection);
	array_for_each(portion, &holdings->portions)
		add_states(holdings, selection, portion);
	for (uint32_t group = 0; group < holdings->all.count; group++)
		if (holdings->all.items[group].ticks)
			settle_states(holdings, group);
	add_lock_figures(holdings, selection);
	return holdings->err;
}

void holdings_free(struct holdings *holdings)
{
	array_free(&holdings->all);
	array_free(&holdings->portions);
	array_free(&holdings->sums);
	idmap_free(&holdings->portion_index);
	idmap_free(&holdings->sum_index);
	holder_weights_free(&holdings->weights);
	holdings->err = 0;
}

/* Makes the selected waits of @subject the one group of @holdings. */
static int survey(struct holdings *holdings, const struct selection *selection,
		  const struct grouping_value *subject)
{
	if (holdings_add_group(holdings) == IDMAP_NONE)
		return -ENOMEM;
	array_for_each(item, &selection->items)
		if (!subject || grouping_matches(selection->store, item->key, *subject))
			holdings_add_item(holdings, 0, item);
	return holdings_finish(holdings, selection);
}

int holding_of(struct holding *holding, const struct selection *selection,
	       const struct grouping_value *subject)
{
	struct holdings holdings = { 0 };
	int err = survey(&holdings, selection, subject);

	*holding = err ? (struct holding){ 0 } : holdings.all.items[0];
	holdings_free(&holdings);
	return err;
}

static int add_running_stack(running_stacks *stacks, struct idmap *index,
			     const struct weighted_sample *weighted)
{
	uint64_t stack = weighted->sample->stack;
	uint32_t at;

	if (stack == ID_NONE)
		return 0;
	at = idmap_intern(index, stack, stacks->count);
	if (at == IDMAP_NONE ||
	    (at == stacks->count && array_push(stacks, (struct running_stack){ stack, 0 })))
		return -ENOMEM;
	stacks->items[at].time += (uint64_t)weighted->time;
	return 0;
}

static int heavier_first(const void *left, const void *right)
{
	const struct running_stack *a = left, *b = right;

	if (a->time != b->time)
		return a->time > b->time ? -1 : 1;
	return a->stack < b->stack ? -1 : 1;
}

int holdings_running_stacks(running_stacks *stacks, struct holdings *holdings, uint32_t group)
{
	struct idmap index = { 0 };
	int err = 0;

	stacks->count = 0;
	if (!holdings->all.items[group].states[HOLDER_RUNNING])
		return 0;
	array_for_each(portion, &holdings->portions) {
		if (portion->group != group)
			continue;
		err = err ?: holder_weights_spread(&holdings->weights, portion);
		array_for_each(weighted, &holdings->weights.weighted)
			err = err ?: add_running_stack(stacks, &index, weighted);
	}
	if (stacks->count)
		qsort(stacks->items, stacks->count, sizeof(*stacks->items), heavier_first);
	idmap_free(&index);
	return err;
}
