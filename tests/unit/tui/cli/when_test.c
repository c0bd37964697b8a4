// SPDX-License-Identifier: MIT
/*
 * The ways in which people name a moment in a recording.
 */
#include <errno.h>
#include <stdio.h>

#include "tests/unit/scenes.h"
#include "tui/cli/when.h"

/* Central Europe, spelled out so that it needs no time zone files. */
#define ZONE "CET-1CEST,M3.5.0,M10.5.0/3"

static struct error error;

static uint64_t utc(const char *text)
{
	struct tm date = { 0 };

	assert_non_null(strptime(text, "%F %T", &date));
	return (uint64_t)timegm(&date) * SECOND;
}

static int parse(const char *text, struct when *when)
{
	char copy[128];

	setenv("TZ", ZONE, true);
	tzset();
	snprintf(copy, sizeof(copy), "%s", text);
	return when_parse(&(struct argument){ "--since", copy, &error }, when);
}

static void every_form_names_its_moment(void **state UNUSED)
{
	static const char *const cases[][2] = {
		{ "03:10", "2026-12-25 02:10:00" },
		{ " 3:10:05 ", "2026-12-25 02:10:05" },
		{ "3am", "2026-12-25 02:00:00" },
		{ "12:30 AM", "2026-12-24 23:30:00" },
		{ "11:15pm", "2026-12-24 22:15:00" },
		{ "14:00", "2026-12-24 13:00:00" },
		{ "03:10Z", "2026-12-25 03:10:00" },
		{ "22:10-05:00", "2026-12-25 03:10:00" },
		{ "2026-12-25", "2026-12-24 23:00:00" },
		{ "2026-12-25 03:10", "2026-12-25 02:10:00" },
		{ "2026-07-01 03:10", "2026-07-01 01:10:00" },
		{ "2026-12-25T03:10:07.000Z", "2026-12-25 03:10:07" },
		{ "2026-12-25T03:10:07+05:30", "2026-12-24 21:40:07" },
		{ "2026-12-25 03:10:07 -0800", "2026-12-25 11:10:07" },
		{ "2026-12-25 03:10 UTC", "2026-12-25 03:10:00" },
		{ "20261225T031007Z", "2026-12-25 03:10:07" },
		{ "15m", "2026-12-25 07:45:00" },
		{ "-1h30m", "2026-12-25 06:30:00" },
		{ "15 min ago", "2026-12-25 07:45:00" },
		{ "10 minutes ago", "2026-12-25 07:50:00" },
		{ "now", "2026-12-25 08:00:00" },
		{ "90", "2026-12-25 07:58:30" },
	};
	uint64_t first = utc("2026-12-20 08:00:00"), last = utc("2026-12-25 08:00:00");
	struct when when;

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		if (parse(cases[i][0], &when) ||
		    when_resolve(&when, first, last) != utc(cases[i][1]))
			fail_msg("%s is not %s", cases[i][0], cases[i][1]);
}

static void yesterday_goes_by_the_present_date(void **state UNUSED)
{
	uint64_t before = clock_read(CLOCK_REALTIME), hour = 3600 * SECOND;
	struct when when;

	assert_int_equal(parse("yesterday 03:00Z", &when), 0);
	assert_int_equal(when.kind, WHEN_DATE);
	assert_int_equal(when.ns % (24 * hour), 3 * hour);
	assert_in_range(before - when.ns, 18 * hour, 46 * hour);
}

static void what_is_unclear_is_refused_with_the_forms(void **state UNUSED)
{
	static const char *const texts[] = {
		"",	      "25:00",	    "03:60",	   "3:1",	"0310",	    "13pm",
		"2026-02-30", "12/25/2026", "2026-12-25T", "03:10 EST", "03:10+25", "9999-01-01",
		"soon",	      "23.50",	    "3.10",	   "15x"
	};
	struct when when;

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++) {
		if (parse(texts[i], &when) != -EINVAL)
			fail_msg("'%s' was accepted", texts[i]);
		assert_contains(error.text, "--since takes 03:10");
	}
}

static void a_range_of_times_of_day_keeps_its_ends_together(void **state UNUSED)
{
	static const char *const cases[][4] = {
		{ "23:50Z", "00:10Z", "2026-12-24 23:50:00", "2026-12-25 00:10:00" },
		{ "18:00Z", "08:00Z", "2026-12-24 18:00:00", "2026-12-25 08:00:00" },
		{ "03:10Z", "03:20Z", "2026-12-25 03:10:00", "2026-12-25 03:20:00" },
		{ "03:12Z", "03:10Z", "2026-12-25 03:12:00", "2026-12-25 03:10:00" },
		{ "2026-12-21 03:10Z", "03:20Z", "2026-12-21 03:10:00", "2026-12-21 03:20:00" },
		{ "03:10Z", "2026-12-21 03:20Z", "2026-12-21 03:10:00", "2026-12-21 03:20:00" },
	};
	uint64_t first = utc("2026-12-20 08:00:00"), last = utc("2026-12-25 03:15:00"), from, to;
	struct when since, until;

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		assert_int_equal(parse(cases[i][0], &since) ?: parse(cases[i][1], &until), 0);
		when_resolve_range(&since, &until, first, last, &from, &to);
		assert_int_equal(from, utc(cases[i][2]));
		assert_int_equal(to, utc(cases[i][3]));
	}
}

static void a_time_of_day_outside_a_recording_is_the_nearest(void **state UNUSED)
{
	uint64_t first = utc("2026-12-25 14:00:00"), last = utc("2026-12-25 14:10:00");
	struct when when;

	assert_int_equal(parse("14:20Z", &when), 0);
	assert_int_equal(when_resolve(&when, first, last), utc("2026-12-25 14:20:00"));
	assert_int_equal(parse("13:50Z", &when), 0);
	assert_int_equal(when_resolve(&when, first, last), utc("2026-12-25 13:50:00"));
}

RUN_TESTS(cmocka_unit_test(yesterday_goes_by_the_present_date),
	  cmocka_unit_test(every_form_names_its_moment),
	  cmocka_unit_test(what_is_unclear_is_refused_with_the_forms),
	  cmocka_unit_test(a_range_of_times_of_day_keeps_its_ends_together),
	  cmocka_unit_test(a_time_of_day_outside_a_recording_is_the_nearest))
