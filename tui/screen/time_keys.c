// SPDX-License-Identifier: MIT
#include "tui/screen/time_keys.h"

#include <time.h>

#include "tui/format/text.h"

void time_keys_pause(struct browser *browser, int unused __attribute__((unused)))
{
	struct store *store = browser->store;

	browser->paused_at = store->pin =
		store->pin || !store->intervals.count ? 0 : store_newest(store)->end;
}

void time_keys_step(struct browser *browser, int intervals)
{
	struct store *store = browser->store;
	long last = (long)store->intervals.count - 1, at;

	if (last < 0 || (!store->pin && intervals > 0))
		return;
	if (!store->pin)
		time_keys_pause(browser, 0);
	at = (long)store_interval_at(store, store->pin);
	if (at == last && intervals > 0) {
		time_keys_pause(browser, 0);
		return;
	}
	if (!at && intervals < 0)
		browser_say(browser, "This is the oldest moment that is held.");
	at += intervals;
	store->pin = store->intervals.items[at < 0 ? 0 : at > last ? last : at].end;
	if (store->pin > browser->paused_at)
		browser->paused_at = store->pin;
}

void time_keys_next_window(struct browser *browser, int unused __attribute__((unused)))
{
	browser->window = windows[browser->window + 1].name ? browser->window + 1 : 0;
}

void time_keys_change_delay(struct browser *browser, int longer)
{
	static const uint64_t tenths[] = { 1, 2, 5, 10, 20, 50, 100, 300, 600 };
	struct session *session = browser->session;

	if (!session->set_delay) {
		browser_say(browser, "A recording keeps the delay that it was made with.");
		return;
	}
	for (size_t i = 0; i < ARRAY_SIZE(tenths); i++) {
		uint64_t delay = tenths[longer ? i : ARRAY_SIZE(tenths) - 1 - i] * SECOND / 10;

		if (longer ? delay > browser->delay : delay < browser->delay) {
			browser->delay = delay;
			browser->last_sample_at = clock_now();
			session->set_delay(session->collector, delay);
			return;
		}
	}
}

void time_keys_reset(struct browser *browser, int unused __attribute__((unused)))
{
	if (browser->ended) {
		browser_say(browser, "Nothing would follow: the recording has ended.");
		return;
	}
	store_reset(browser->store);
	browser->paused_at = 0;
	browser->version++;
}

void time_keys_save(struct browser *browser, int unused __attribute__((unused)))
{
	time_t now = time(NULL);
	struct error error;
	struct tm local;

	if (browser->saving || !browser->store->intervals.count) {
		browser_say(browser, browser->saving ? "A save is still under way." :
						       "There is nothing to save yet.");
		return;
	}
	strftime(browser->saved_as, sizeof(browser->saved_as), "locktop-%Y%m%d-%H%M%S.jsonl.zst",
		 localtime_r(&now, &local));
	if (recorder_save(&browser->saving, browser->saved_as, browser->store, &error))
		browser_say(browser, "%s", error.text);
	else
		browser_say(browser, "Saving %s…", browser->saved_as);
}

int time_keys_end_save(struct browser *browser, struct error *error)
{
	int err = recorder_close(browser->saving, browser->store, error);

	browser->saving = NULL;
	if (err)
		browser_say(browser, "%s", error->text);
	else
		browser_say(browser, "Saved %s; --replay opens it.", browser->saved_as);
	return err;
}
