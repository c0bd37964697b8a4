// SPDX-License-Identifier: MIT
#include "tui/format/holding_text.h"

#include <stdio.h>

#include "model/insights/phrases.h"
#include "tui/format/sentence.h"

static size_t rank_of(const uint64_t *times, enum holder_state state)
{
	size_t rank = 0;

	for (enum holder_state other = 0; other < HOLDER_STATES; other++)
		rank += times[other] > times[state] ||
			(times[other] == times[state] && other < state);
	return rank;
}

static void describe(char out[TEXT_MAX], enum holder_state state, const struct name *cause)
{
	struct statement statement = { 0 };

	SAY(&statement, holder_state_is_of_task(state) ? "the holder was " : "the lock was ");
	SAY(&statement, holder_states[state].phrase);
	phrase_cause(&statement, cause);
	if (cause && cause->text)
		SAY(&statement, " ({})", TEXT("limit_file", cause->text));
	/* None of these facts is an id, so no store is needed. */
	sentence_statement(out, &statement, NULL);
}

bool holding_text_state(struct state_line *line, const struct holding *holding, size_t rank)
{
	for (enum holder_state state = 0; holding && state < HOLDER_STATES; state++) {
		if (!holding->states[state] || rank_of(holding->states, state) != rank)
			continue;
		line->time = holding->states[state];
		line->share = share_of(line->time, holding->time);
		describe(line->text, state, holding->causes[state]);
		return true;
	}
	return false;
}

const char *holding_text_turn(char out[TEXT_MAX], const struct holding *holding)
{
	char time[FIGURE_MAX];

	if (!holding || !holding->turn)
		return NULL;
	snprintf(out, TEXT_MAX,
		 "While tasks queued, a turn took %s on average. The mean hold was no longer.",
		 text_time(time, holding->turn));
	return out;
}

const char *holding_text_untraced_spin(char out[TEXT_MAX], const struct holding *holding)
{
	char time[FIGURE_MAX];

	if (!holding || !holding->untraced_spin)
		return NULL;
	snprintf(
		out, TEXT_MAX,
		"The CPU profile shows an estimated %s of untraced spinning, which is in no total.",
		text_time(time, holding->untraced_spin));
	return out;
}
