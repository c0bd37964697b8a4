// SPDX-License-Identifier: MIT
#include "tui/screen/classes.h"

#include <stdio.h>

#include "tui/format/class_style.h"

/* A table is negligible beside a class with this many times its waiting. */
#define NEGLIGIBLE_RATIO 10

class_set classes_next(class_set shown, class_set offered)
{
	/* Blocked tasks come second, since they are all that the first step leaves out. */
	class_set steps[1 + WAIT_CLASSES] = { offered & CLASS_SET_LOCKS,
					      offered & ~CLASS_SET_LOCKS };
	size_t count = 2, at = 0;

	for_each_class(class, steps[0])
		if (CLASS_BIT(class) != steps[0])
			steps[count++] = CLASS_BIT(class);
	while (at < count && steps[at] != shown)
		at++;
	do
		at = (at + 1) % count;
	while (!steps[at]);
	return steps[at];
}

const char *classes_name(class_set shown)
{
	for_each_class(class, CLASS_SET_ALL)
		if (shown == CLASS_BIT(class))
			return wait_classes[class].name;
	return "locks";
}

const char *classes_view_title(class_set shown, enum view_id view)
{
	return shown & CLASS_SET_LOCKS ? views[view].title : class_view_title(CLASS_BLOCKED, view);
}

bool classes_have_column(class_set classes, enum column_id id)
{
	static const enum column_id kernel_only[] = { COLUMN_SPIN_TOTAL, COLUMN_SLEEP_TOTAL,
						      COLUMN_SPIN_SHARE, COLUMN_END };

	if (column_is_among(id, views[VIEW_LOCK].holding))
		return classes & CLASS_SET_LOCKS;
	if (id == COLUMN_ADDRESS)
		return classes & (CLASS_BIT(CLASS_KERNEL) | CLASS_BIT(CLASS_USER));
	return classes & CLASS_BIT(CLASS_KERNEL) || !column_is_among(id, kernel_only);
}

const char *classes_activity(class_set classes)
{
	for_each_class(class, CLASS_SET_ALL)
		if (classes == CLASS_BIT(class))
			return wait_classes[class].activity;
	return "waiting for a lock";
}

const char *classes_why_unseen(const struct browser *browser, class_set classes)
{
	const struct options *options = browser->session->options;
	class_set traced = classes & browser->store->machine.classes;

	if (!traced)
		return options->replay ? "not recorded" : "not traced";
	return traced & options->classes ? NULL : "not shown";
}

struct figures classes_unknown_waits(const struct browser *browser)
{
	const struct selection *all = &browser->all_waits.selection;
	struct figures unknown = { 0 };

	array_for_each(wait, &all->last->open)
		if (wait->key.flags & WAIT_LOCK_UNKNOWN &&
		    filter_accepts(&browser->session->options->filter, browser->store, &wait->key))
			figures_merge(&unknown,
				      &(struct figures){ .oldest = wait->age,
							 .waiting = 1,
							 .flags = FIGURE_OLDEST_AT_LEAST });
	return unknown;
}

/* The waiting time of a class, as far as a table would show any of it. */
static uint64_t time_to_show(const struct browser *browser, enum wait_class class)
{
	const struct figures *total = &browser->all_waits.selection.totals[class];

	return browser->only_waiting && !total->waiting ? 0 : total->tally.time;
}

/* The class beside which the waiting in @shown is negligible, or WAIT_CLASSES. */
static enum wait_class find_busier_class(const struct browser *browser, class_set shown)
{
	enum wait_class busiest = WAIT_CLASSES;
	uint64_t here = 0, most;

	for_each_class(class, shown)
		here += time_to_show(browser, class);
	most = here * NEGLIGIBLE_RATIO;
	for_each_class(class, here ? browser->insights.verdict.noted & ~shown : ~shown) {
		if (time_to_show(browser, class) > most) {
			most = time_to_show(browser, class);
			busiest = class;
		}
	}
	return busiest;
}

static int count_tasks(char out[TEXT_MAX], uint32_t tasks, enum wait_class class)
{
	char count[FIGURE_MAX];

	return sprintf(out, "%s %s %s now", text_count(count, tasks),
		       tasks == 1 ? "task is" : "tasks are", wait_classes[class].activity);
}

bool classes_point_elsewhere(struct browser *browser, char out[TEXT_MAX])
{
	const struct selection *all = &browser->all_waits.selection;
	const struct level *level = browser_level(browser);
	enum wait_class busier = find_busier_class(browser, level->classes);
	char time[FIGURE_MAX];
	uint32_t unknown;

	if (!all->last || level->steps)
		return false;
	if (busier < WAIT_CLASSES) {
		const struct figures *total = &all->totals[busier];

		out += total->waiting ?
			       count_tasks(out, total->waiting, busier) :
			       sprintf(out, "Tasks spent %s %s", text_time(time, total->tally.time),
				       wait_classes[busier].activity);
		sprintf(out, ". %c steps to the class \"%s\".", CLASS_KEY,
			wait_classes[busier].name);
		return true;
	}
	unknown = browser->only_waiting || !(level->classes & CLASS_BIT(CLASS_KERNEL)) ?
			  0 :
			  classes_unknown_waits(browser).waiting;
	if (unknown)
		sprintf(out + count_tasks(out, unknown, CLASS_BLOCKED),
			", cause unknown. n shows which.");
	return unknown;
}
