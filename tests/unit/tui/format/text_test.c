// SPDX-License-Identifier: MIT
/* How figures and names are turned into text. */
#include "tests/unit/scenes.h"
#include "tui/format/text.h"

static void figures_are_rounded_into_the_next_unit(void **state UNUSED)
{
	char out[FIGURE_MAX];

	assert_string_equal(text_time(out, 999), "999 ns");
	assert_string_equal(text_time(out, 41200000), "41.20 ms");
	assert_string_equal(text_time(out, 999999999), "1.00 s");
	assert_string_equal(text_count(out, 9999), "9999");
	assert_string_equal(text_count(out, 31200), "31.2k");
	assert_string_equal(text_count(out, 999999), "1.0M");
	assert_string_equal(text_percent(out, 0.00001), "<0.1%");
	assert_string_equal(text_fine_percent(out, 0), "0%");
	assert_string_equal(text_fine_percent(out, 0.000009), "<0.001%");
	assert_string_equal(text_fine_percent(out, 0.00001), "0.001%");
	assert_string_equal(text_fine_percent(out, 0.00021), "0.02%");
	assert_string_equal(text_fine_percent(out, 0.00099), "0.1%");
	assert_string_equal(text_fine_percent(out, 0.68), "68%");
	assert_string_equal(text_timestamp(out, FIXTURE_WALL + 250 * MILLISECOND),
			    "2026-01-02T03:04:05.250Z");
}

static void cleaning_leaves_only_what_a_terminal_prints(void **state UNUSED)
{
	char out[64];

	assert_int_equal(text_clean(out, sizeof(out), SCENE_HOSTILE), 19);
	assert_string_equal(out, "=?[2J??\"'<b>,;??\\日");
	assert_int_equal(text_clean(out, 6, "日本語"), 2);
	assert_string_equal(out, "日");
}

static void a_frame_loses_its_source_line_with_its_offset(void **state UNUSED)
{
	static const char *const frames[][2] = {
		{ "server+0x41a", "server+0x41a" },
		{ "run(void (*)(int))+0x1a (server)", "run(void (*)(int)) (server)" },
		{ "main+0x1a (server)", "main (server)" },
		{ "(anonymous namespace)::operator++0x1a my file.cc:12 (server)",
		  "(anonymous namespace)::operator+ (server)" },
	};
	char frame[TEXT_MAX];

	for (size_t i = 0; i < ARRAY_SIZE(frames); i++) {
		text_next_frame(frame, sizeof(frame), frames[i][0]);
		text_drop_offset(frame, true);
		assert_string_equal(frame, frames[i][1]);
	}
	text_next_frame(frame, sizeof(frame), "fdget_pos+0x6f");
	text_drop_offset(frame, false);
	assert_string_equal(frame, "fdget_pos");
}

static void a_figure_stays_with_its_unit_when_wrapped(void **state UNUSED)
{
	assert_int_equal(text_wrap("fell to 78.4 ms/s.", 14), strlen("fell to"));
	assert_int_equal(text_wrap("fell to 78.4 some", 14), strlen("fell to 78.4"));
	assert_int_equal(text_wrap("78.4 ms", 5), strlen("78.4"));
}

RUN_TESTS(cmocka_unit_test(a_figure_stays_with_its_unit_when_wrapped),
	  cmocka_unit_test(a_frame_loses_its_source_line_with_its_offset),
	  cmocka_unit_test(figures_are_rounded_into_the_next_unit),
	  cmocka_unit_test(cleaning_leaves_only_what_a_terminal_prints))
