// SPDX-License-Identifier: MIT
#include "tui/screen/time_jumps.h"

#include "model/query/spikes.h"
#include "tui/cli/when.h"
#include "tui/screen/classes.h"
#include "tui/screen/view_cache.h"

#define DATE_FORMAT "%b %d %T"

void time_jumps_go_to(struct browser *browser, uint64_t time)
{
	struct store *store = browser->store;

	if (!store->intervals.count)
		return;
	store->pin = store->intervals.items[store_interval_at(store, time)].end;
	if (store->pin > browser->paused_at)
		browser->paused_at = store_newest(store)->end;
	/* A window that reaches back to the start would bury the moment. */
	if (browser->window == WINDOW_SINCE_START)
		browser->window = WINDOW_SHORT;
}

void time_jumps_ask(struct browser *browser, int unused __attribute__((unused)))
{
	browser->prompt = PROMPT_TIME;
	browser->typed_time[0] = '\0';
}

static uint64_t start_wall(const struct interval *interval)
{
	return interval->wall - (interval->end - interval->start);
}

static uint64_t distance(const struct interval *interval, uint64_t wall)
{
	if (wall > interval->wall)
		return wall - interval->wall;
	return wall < start_wall(interval) ? start_wall(interval) - wall : 0;
}

/* The clock may have been stepped, so the intervals are not sorted by their time of day. */
static const struct interval *nearest_interval(const struct store *store, uint64_t wall)
{
	const struct interval *nearest = store->intervals.items;

	array_for_each(interval, &store->intervals)
		if (distance(interval, wall) < distance(nearest, wall))
			nearest = interval;
	return nearest;
}

void time_jumps_go_to_text(struct browser *browser, char *text)
{
	const struct store *store = browser->store;
	const struct interval *nearest;
	char times[2][FIGURE_MAX];
	uint64_t first, last, wall;
	struct error error;
	struct when when;

	if (when_parse(&(struct argument){ "The time", text, &error }, &when)) {
		browser_say(
			browser,
			"Give a time such as 03:10 or 2026-12-25 03:10, or 15m before the end.");
		return;
	}
	if (!store->intervals.count) {
		browser_say(browser, "There is no history yet.");
		return;
	}
	first = start_wall(store->intervals.items);
	last = store_newest(store)->wall;
	wall = when_resolve(&when, first, last);
	nearest = nearest_interval(store, wall);
	/* Times are typed in whole seconds, and intervals end in between. */
	if (distance(nearest, wall) >= SECOND && (wall < first || wall > last)) {
		browser_say(browser, "The history runs only from %s to %s.",
			    text_local_time(times[0], "%F %T", first),
			    text_local_time(times[1], "%F %T", last));
		return;
	}
	time_jumps_go_to(browser, nearest->end);
	if (distance(nearest, wall) >= SECOND)
		browser_say(browser, "Nothing was recorded at %s; this is the nearest moment.",
			    text_local_time(times[0], DATE_FORMAT, wall));
}

/* The spike after or before the moment that is shown, or NULL. */
static const struct spike *next_spike(const struct browser *browser, const struct spike *spikes,
				      size_t count, int direction)
{
	/* Until a moment is chosen, the search can start from either end. */
	uint64_t shown = browser->store->pin ?: direction > 0 ? 0 : UINT64_MAX;

	for (size_t i = 0; i < count; i++) {
		const struct spike *spike = &spikes[direction > 0 ? i : count - 1 - i];

		if (direction > 0 ? spike->end > shown : spike->end < shown)
			return spike;
	}
	return NULL;
}

/* A stall that fills most of the history is no spike, but it is still the place to look. */
static void go_to_busiest(struct browser *browser, const struct spikes *spikes, const char *where)
{
	if (!spikes->busiest.end) {
		browser_say(browser, "There is no spike, since no task waited in this class.%s",
			    where);
		return;
	}
	time_jumps_go_to(browser, spikes->busiest.end);
	browser_say(browser, "No spike stands out; this is the busiest moment.%s", where);
}

static bool has_spikes_elsewhere(struct browser *browser, const struct selection *history)
{
	class_set others = browser->session->options->classes & ~browser_level(browser)->classes;
	struct spikes spikes;

	return others && !spikes_find(&spikes, browser->store, history, others) && spikes.count;
}

void time_jumps_spike(struct browser *browser, int direction)
{
	const struct selection *history;
	const struct spike *spike;
	char figure[FIGURE_MAX];
	struct spikes spikes;
	const char *elsewhere;

	if (view_cache_history(browser, 0, &history) ||
	    spikes_find(&spikes, browser->store, history, browser_level(browser)->classes)) {
		browser_say(browser, "There is no memory to look for spikes.");
		return;
	}
	elsewhere = has_spikes_elsewhere(browser, history) ? " C: another class has some." : "";
	if (!spikes.count) {
		go_to_busiest(browser, &spikes, elsewhere);
		return;
	}
	spike = next_spike(browser, spikes.items, spikes.count, direction);
	if (!spike) {
		browser_say(browser, "There is no %s spike%s.%s",
			    direction > 0 ? "later" : "earlier",
			    spikes.total > spikes.count ? " among the highest" : "", elsewhere);
		return;
	}
	time_jumps_go_to(browser, spike->end);
	browser_say(browser, "Spike %td of %s%zu%s: %s tasks %s.", spike - spikes.items + 1,
		    spikes.total > spikes.count ? "the " : "", spikes.count,
		    spikes.total > spikes.count ? " highest" : "",
		    text_amount(figure, spike->waiters),
		    classes_activity(browser_level(browser)->classes));
}
