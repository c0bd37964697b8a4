// SPDX-License-Identifier: MIT
#include "tui/format/change_text.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#include "model/insights/judgement.h"
#include "model/insights/phrases.h"
#include "tui/format/sentence.h"

/* The share of the baseline's waits from which their lack of detail is worth a warning. */
#define FOLDED_SHARE 0.01

__attribute__((format(printf, 2, 3))) static void add(char out[TEXT_MAX], const char *format, ...)
{
	size_t used = strlen(out);
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(out + used, TEXT_MAX - used, format, arguments);
	va_end(arguments);
}

const char *change_text_rate(char out[FIGURE_MAX], double rate)
{
	static const char *const units[] = { "ns", "us", "ms", "s" };
	double amount = fabs(rate) * SECOND;
	size_t unit = 0;

	for (; amount >= 999.5 && unit + 1 < ARRAY_SIZE(units); unit++)
		amount /= 1000;
	if (amount < 0.5)
		snprintf(out, FIGURE_MAX, "0");
	else
		snprintf(out, FIGURE_MAX, "%.*f %s/s",
			 unit ? (amount < 99.95) + (amount < 9.995) : 0, amount, units[unit]);
	return out;
}

const char *change_text_of_row(char out[FIGURE_MAX], const struct row *row)
{
	char rate[FIGURE_MAX];
	bool none = !strcmp(change_text_rate(rate, row_change(row)), "0");

	snprintf(out, FIGURE_MAX, "%s%s%.20s",
		 row->change.kind == CHANGE_NEW ? "new " :
		 row_has_vanished(row)		? "gone " :
						  "",
		 none		     ? "" :
		 row_change(row) < 0 ? "-" :
				       "+",
		 rate);
	return out;
}

static void add_rates(char out[TEXT_MAX], double before, double now)
{
	char rates[2][FIGURE_MAX];

	add(out, "from %s to %s", change_text_rate(rates[0], before),
	    change_text_rate(rates[1], now));
}

static void add_classes(char out[TEXT_MAX], class_set classes, bool as_nouns)
{
	for_each_class(class, classes) {
		classes &= ~CLASS_BIT(class);
		add(out, "%s%s", as_nouns ? wait_classes[class].noun : wait_classes[class].name,
		    !classes		    ? "" :
		    classes & (classes - 1) ? ", " :
					      " and ");
	}
}

/* Adds "waiting for file locks fell from 2.00 s/s to 0". */
static void add_move(char out[TEXT_MAX], const struct comparison *comparison, class_set classes,
		     const char *verb)
{
	class_set locks = classes & CLASS_SET_LOCKS;

	if (classes == comparison->classes && classes & (classes - 1)) {
		add(out, "waiting");
	} else {
		add(out, "%s", locks ? "waiting for " : "");
		add_classes(out, locks, false);
		add(out, "%s", locks ? " locks" : "");
		if (locks != classes)
			add(out, locks ? " and time blocked" : "time blocked");
	}
	add(out, " %s ", verb);
	add_rates(out, comparison_rate_before(comparison, classes),
		  comparison_rate_now(comparison, classes));
}

static void add_totals(char out[TEXT_MAX], const struct comparison *comparison)
{
	double before = comparison_rate_before(comparison, CLASS_SET_ALL),
	       now = comparison_rate_now(comparison, CLASS_SET_ALL);

	add(out, before + now > 0 ? "waiting went " : "no waiting then or now");
	if (before + now > 0)
		add_rates(out, before, now);
}

static bool missed_many(const struct selection *selection)
{
	return selection->lost.waits > judgement_few_lost(selection->total.tally.count);
}

/* Whether @side has waiting worth a word in a class that the other side did not trace. */
static bool has_uncompared_waiting(const struct comparison *comparison,
				   const struct selection *side)
{
	uint64_t time = 0;

	for_each_class(class, side->classes & ~comparison->classes)
		time += side->totals[class].tally.time;
	return trend_between(0, comparison_rate(side, time)) != DIRECTION_SAME;
}

/* Why the two sides may differ for another reason than a change in the waiting, or NULL. */
static const char *doubt_of(const struct comparison *comparison)
{
	if (comparison_scopes_differ(comparison))
		return "the scopes differ";
	if (comparison->lacks_tasks)
		return "it lacks these tasks";
	if (comparison->classes & CLASS_BIT(CLASS_KERNEL) &&
	    comparison->before.store->machine.spinlocks_silent !=
		    comparison->now->store->machine.spinlocks_silent)
		return "only one side saw spinlocks";
	if (missed_many(comparison->now))
		return "this run missed many waits";
	if (missed_many(&comparison->before))
		return "it missed many waits";
	if (has_uncompared_waiting(comparison, comparison->now) ||
	    has_uncompared_waiting(comparison, &comparison->before))
		return "not all classes can be compared";
	return NULL;
}

const char *change_text_headline(char out[TEXT_MAX], const struct trend *trend)
{
	static const char *const openings[] = { [DIRECTION_SAME] = "About the same as",
						[DIRECTION_BETTER] = "Better than",
						[DIRECTION_WORSE] = "Worse than",
						[DIRECTION_MIXED] = "Both better and worse than" };
	const struct comparison *comparison = trend->comparison;

	*out = '\0';
	if (!comparison || !comparison->now->duration)
		return out;
	if (!trend->direction) {
		add(out,
		    "Nothing can be compared, since no class was traced both now and in the baseline.");
		return out;
	}
	add(out, "%s the baseline", openings[trend->direction]);
	if (doubt_of(comparison))
		add(out, ", but %s", doubt_of(comparison));
	add(out, ": ");
	if (trend->direction == DIRECTION_SAME)
		add_totals(out, comparison);
	if (trend->direction == DIRECTION_SAME && trend->most_worsened.key)
		add(out, ", though for at least one lock it rose");
	if (trend->worse)
		add_move(out, comparison, trend->worse, "rose");
	if (trend->direction == DIRECTION_MIXED)
		add(out, ", and ");
	if (trend->better)
		add_move(out, comparison, trend->better, "fell");
	add(out, ".");
	return out;
}

static void add_lock(char out[TEXT_MAX], const char *title, const struct trend_lock *lock)
{
	struct statement awaited = { 0 };
	char name[TEXT_MAX];

	if (!lock->key)
		return;
	phrase_awaited(&awaited, lock->store, lock->key, "");
	add(out, " %s: %.900s, ", title, sentence_statement(name, &awaited, lock->store));
	add_rates(out, lock->rate_before, lock->rate);
	add(out, ".");
}

static void add_untraced(char out[TEXT_MAX], class_set classes, const char *side)
{
	if (!classes)
		return;
	add(out, " Not compared, since %s did not trace them: ", side);
	add_classes(out, classes, true);
	add(out, ".");
}

const char *change_text_verdict(char out[TEXT_MAX], const struct trend *trend)
{
	const struct selection *now;

	if (!*change_text_headline(out, trend))
		return out;
	now = trend->comparison->now;
	add_lock(out, "The largest rise", &trend->most_worsened);
	add_lock(out, "The largest fall", &trend->most_improved);
	add_untraced(out, now->classes & now->store->machine.classes & ~trend->comparison->classes,
		     "the baseline");
	add_untraced(out,
		     now->classes & ~now->store->machine.classes &
			     trend->comparison->before.store->machine.classes,
		     "this run");
	return out;
}

const char *change_text_source(char out[TEXT_MAX], const struct trend *trend)
{
	const struct selection *before;
	char figures[2][FIGURE_MAX];

	*out = '\0';
	if (!trend->comparison)
		return out;
	before = &trend->comparison->before;
	add(out, "Baseline %.1000s: %s, Linux %s, %u CPUs: %s up to %s",
	    trend->comparison->baseline->name, before->store->machine.host,
	    before->store->machine.release, before->store->machine.online_cpus,
	    text_time(figures[0], before->duration),
	    text_timestamp(figures[1], before->last->wall));
	return out;
}

static const char *scope_of(const struct machine *machine)
{
	if (!machine->filtered)
		return "the whole machine";
	return machine->scope ?: "only some tasks, CPUs or lock types";
}

static void warn_of_scopes(char out[TEXT_MAX], const struct comparison *comparison)
{
	if (comparison_scopes_differ(comparison))
		add(out,
		    "The scopes differ, which may explain a change: the baseline covers %.1800s, and this run covers %.1800s.",
		    scope_of(&comparison->before.store->machine),
		    scope_of(&comparison->now->store->machine));
}

static void warn_of_tasks(char out[TEXT_MAX], const struct comparison *comparison)
{
	if (comparison->lacks_tasks)
		add(out,
		    "No task in the baseline has the id or the name of one that -p or --tid selects.");
}

static void warn_of_spinlocks(char out[TEXT_MAX], const struct comparison *comparison)
{
	bool silent_now = comparison->now->store->machine.spinlocks_silent;

	if (comparison->classes & CLASS_BIT(CLASS_KERNEL) &&
	    comparison->before.store->machine.spinlocks_silent != silent_now)
		add(out, "%s could not see spinlocks, so their rows only seem to %s.",
		    silent_now ? "This run" : "The baseline", silent_now ? "have gone" : "be new");
}

static void warn_of_missed_waits(char out[TEXT_MAX], const struct comparison *comparison)
{
	char count[FIGURE_MAX];

	if (comparison->before.lost.waits)
		add(out, "The baseline missed %s of its waits, so its figures are too low.",
		    text_count(count, comparison->before.lost.waits));
}

static void warn_of_sampled_spins(char out[TEXT_MAX], const struct comparison *comparison)
{
	if (comparison->before.lost.untimed)
		add(out,
		    "The baseline timed only a sample of its spins, so its figures are estimates.");
}

static void warn_of_folded_waits(char out[TEXT_MAX], const struct comparison *comparison)
{
	const struct selection *before = &comparison->before;
	char count[FIGURE_MAX];

	if ((double)before->lost.detail > FOLDED_SHARE * (double)before->total.tally.count)
		add(out, "In the baseline, %s waits lack detail, so rows may only seem to be new.",
		    text_count(count, before->lost.detail));
}

static void warn_of_damage(char out[TEXT_MAX], const struct comparison *comparison)
{
	if (*comparison->baseline->warning.text)
		add(out, "The baseline is incomplete: %s.", comparison->baseline->warning.text);
}

bool change_text_warning(char out[TEXT_MAX], const struct trend *trend, size_t index)
{
	static void (*const warnings[])(char[TEXT_MAX], const struct comparison *) = {
		warn_of_scopes,	      warn_of_tasks,	     warn_of_spinlocks,
		warn_of_missed_waits, warn_of_sampled_spins, warn_of_folded_waits,
		warn_of_damage,
	};

	for (size_t i = 0; trend->comparison && i < ARRAY_SIZE(warnings); i++) {
		*out = '\0';
		warnings[i](out, trend->comparison);
		if (*out && !index--)
			return true;
	}
	return false;
}
