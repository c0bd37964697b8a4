// SPDX-License-Identifier: MIT
/*
 * The details page's section on how the locks were held: the waiting by the holder's state, and a
 * lock's turns and untraced spinning.
 */
#include "tui/screen/details.h"

#include <stdio.h>

#include "tui/format/holding_text.h"

#define STATE_INDENT 22

static void write_states(struct page *page, const struct holding *holding)
{
	char share[FIGURE_MAX], time[FIGURE_MAX], marked[FIGURE_MAX + 1], figures[3 * FIGURE_MAX];
	struct state_line state;

	for (size_t rank = 0; holding_text_state(&state, holding, rank); rank++) {
		snprintf(marked, sizeof(marked), "~%s", text_time(time, state.time));
		snprintf(figures, sizeof(figures), "%7s%11s", text_percent(share, state.share),
			 marked);
		page_wrap(page, figures, STATE_INDENT, rank ? STYLE_PLAIN : STYLE_STRONG,
			  state.text);
	}
}

int details_holding(struct details *details)
{
	const struct holding *holding = table_row(&details->total, 0)->holding;
	/* The lock's own figures cover all of its waits, so they suit no narrower page. */
	const struct holding *lock = details->subject.grouping == GROUPING_LOCK ? holding : NULL;
	char turn_text[TEXT_MAX], spin_text[TEXT_MAX];
	const char *turn = holding_text_turn(turn_text, lock);
	const char *spin = holding_text_untraced_spin(spin_text, lock);

	if (!holding->has_states && !turn && !spin)
		return 0;
	page_heading(details->page, "Why tasks waited");
	write_states(details->page, holding);
	if (turn)
		page_wrap(details->page, "›", 3, STYLE_PLAIN, turn);
	if (spin)
		page_wrap(details->page, "›", 3, STYLE_PLAIN, spin);
	return 0;
}
