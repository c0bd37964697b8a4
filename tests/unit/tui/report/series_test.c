// SPDX-License-Identifier: MIT
/* Which rows get a series of their own in the metrics. */
#include <inttypes.h>
#include <stdio.h>

#include "tests/unit/fixture.h"
#include "tui/report/series.h"

/* One report with room for two series, from rows such as "a=100". Checks the times that it has. */
static void check_series(struct series_set *set, const char *rows, const char *expected)
{
	struct series_list *list = &set->views[0][0];
	char text[64], *end;

	for (const char *row = rows; *row; row = end + strspn(end, " ")) {
		const struct figures figures = { .tally.time = strtoull(row + 2, &end, 10) };

		assert_int_equal(series_add(list, (const char[]){ *row, '\0' }, &figures), 0);
	}
	series_commit(list, 2);
	end = text;
	array_for_each(series, &list->kept)
		end += sprintf(end, "%s=%" PRIu64 " ", series->labels,
			       series->total.values[COUNTER_TIME]);
	sprintf(end, "other=%" PRIu64, list->other.values[COUNTER_TIME]);
	assert_string_equal(text, expected);
}

static void a_full_set_of_series_makes_room_only_for_far_more_waiting(void **state UNUSED)
{
	struct series_set set = { 0 };

	check_series(&set, "a=1000 b=100", "a=1000 b=100 other=0");
	check_series(&set, "c=150 a=100", "a=1100 b=100 other=150");
	check_series(&set, "d=1000 b=7", "a=1100 d=1000 other=157");
	series_free(&set);
}

static void a_series_keeps_its_count_when_a_busier_row_comes_before_its_own(void **state UNUSED)
{
	struct series_set set = { 0 };

	check_series(&set, "b=150 a=100", "b=150 a=100 other=0");
	check_series(&set, "c=900 a=500", "a=600 c=900 other=0");
	series_free(&set);
}

static void many_small_rows_with_one_label_earn_a_series_together(void **state UNUSED)
{
	struct series_set set = { 0 };

	check_series(&set, "a=300 b=200 c=100 c=100 c=100 c=100", "c=400 a=300 other=200");
	series_free(&set);
}

RUN_TESTS(cmocka_unit_test(a_full_set_of_series_makes_room_only_for_far_more_waiting),
	  cmocka_unit_test(a_series_keeps_its_count_when_a_busier_row_comes_before_its_own),
	  cmocka_unit_test(many_small_rows_with_one_label_earn_a_series_together))
