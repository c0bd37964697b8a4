// SPDX-License-Identifier: MIT
/*
 * The ways in which people spell the values of options.
 */
#include <errno.h>

#include "tests/unit/scenes.h"
#include "tui/cli/command_line.h"

static struct options options;
static struct error error;

static int free_options(void **state UNUSED)
{
	options_free(&options);
	return 0;
}

/* Parses a command line whose words are separated by '|', so that they can hold blanks. */
static int parse(const char *words)
{
	static char text[256], *argv[16];
	char *rest = text;
	int argc = 0;

	options_free(&options);
	snprintf(text, sizeof(text), "locktop|%s", words);
	while ((argv[argc] = strsep(&rest, "|")))
		argc++;
	return command_line_parse(&options, argc, argv, &error);
}

static void times_take_units(void **state UNUSED)
{
	static const struct {
		const char *text;
		uint64_t ms;
	} times[] = {
		{ "2.5", 2500 },   { "500ms", 500 },	{ "250000us", 250 }, { " 3 s ", 3000 },
		{ "10m", 600000 }, { "1.5min", 90000 }, { "1h", 3600000 },   { "1m30s", 90000 },
	};
	char words[64];

	for (size_t i = 0; i < ARRAY_SIZE(times); i++) {
		snprintf(words, sizeof(words), "-d|%s|--duration|%s", times[i].text, times[i].text);
		assert_int_equal(parse(words), 0);
		assert_int_equal(options.delay, times[i].ms * MILLISECOND);
		assert_int_equal(options.duration, times[i].ms * MILLISECOND);
	}
	assert_int_equal(parse("--duration|7d"), 0);
	assert_int_equal(options.duration, SECOND * 7 * 24 * 3600);
}

static void an_unclear_time_is_refused_with_the_units(void **state UNUSED)
{
	static const char *const lines[] = { "-d|1m30", "-d|1 2",  "-d|0,5",  "-d|1:30",
					     "-d|ms",	"-d|50ms", "-d|2h",   "-d|1m-30s",
					     "-d|0x1",	"-d|1M",   "-d|nans", "--duration|367d" };

	for (size_t i = 0; i < ARRAY_SIZE(lines); i++) {
		assert_int_equal(parse(lines[i]), -EINVAL);
		assert_contains(error.text, "ms, s, m, h or d");
	}
}

static void views_and_types_may_be_plural(void **state UNUSED)
{
	static const enum view_id order[] = { VIEW_LOCK, VIEW_TASK, VIEW_HOLDER, VIEW_CGROUP,
					      VIEW_CALLER };
	type_set types;

	assert_int_equal(
		parse("--view|locks,Tasks holders, cgroups callers addresses address threads"), 0);
	assert_int_equal(options.view_count, ARRAY_SIZE(order));
	assert_memory_equal(options.views, order, sizeof(order));
	assert_int_equal(parse("--view|lockss"), -EINVAL);

	assert_int_equal(parse("-Y|mutex,spinlock,semaphore,rwsem"), 0);
	types = options.filter.types;
	assert_int_equal(parse("-Y|mutexes spinlocks semaphores rwsems"), 0);
	assert_int_equal(options.filter.types, types);
}

static void ids_may_be_separated_by_blanks_or_be_words_of_their_own(void **state UNUSED)
{
	static const char *const lines[] = { "-p|1 2 3|make|4", "-p|1\n2\n3\n|make|4",
					     "-p|1|2|3|make|4", "--pid=1, 2|3|--|make|4" };
	static const uint32_t ids[] = { 1, 2, 3 };

	for (size_t i = 0; i < ARRAY_SIZE(lines); i++) {
		assert_int_equal(parse(lines[i]), 0);
		assert_int_equal(options.filter.pids.count, ARRAY_SIZE(ids));
		assert_memory_equal(options.filter.pids.items, ids, sizeof(ids));
		assert_string_equal(options.command[0], "make");
	}
}

static void names_keep_their_blanks_backslashes_and_escaped_commas(void **state UNUSED)
{
	assert_int_equal(parse("-G|/a\\,b,/my service,/c\\x2dd"), 0);
	assert_int_equal(options.filter.cgroups.count, 3);
	assert_string_equal(options.filter.cgroups.items[0].text, "/a,b");
	assert_string_equal(options.filter.cgroups.items[1].text, "/my service");
	assert_string_equal(options.filter.cgroups.items[2].text, "/c\\x2dd");
}

static void abbreviations_keep_their_meaning_when_options_are_added(void **state UNUSED)
{
	static const char *const lines[] = { "--de|2|--max|4", "--de=2|--max-=4",
					     "--max-s|4|-bq|--del|2" };

	for (size_t i = 0; i < ARRAY_SIZE(lines); i++) {
		assert_int_equal(parse(lines[i]), 0);
		assert_int_equal(options.delay, 2 * SECOND);
		assert_int_equal(options.max_stack, 4);
		assert_false(options.debug || options.max_sleepers);
	}
	assert_int_equal(parse("--deb|-bq|--max-sl|5|make"), 0);
	assert_true(options.debug && options.quiet);
	assert_int_equal(options.max_sleepers, 5);
	assert_string_equal(options.command[0], "make");

	assert_int_equal(parse("--d|1"), -EINVAL);
	assert_int_equal(parse("--ma|16"), -EINVAL);
	assert_int_equal(parse("--max-sleepers"), -EINVAL);
	assert_contains(error.text, "--max-sleepers needs a value");
}

static void an_overhead_is_a_percentage(void **state UNUSED)
{
	static const char *const halves[] = { "--max-overhead|0.5", "--max-overhead=.5%",
					      "--max-o| 0.5 % " };
	static const char *const wrong[] = { "0",   "0.01", "101", "-1", "0,5",
					     "1%%", "nan",  "0x1", "%" };
	char line[64];

	for (size_t i = 0; i < ARRAY_SIZE(halves); i++) {
		assert_int_equal(parse(halves[i]), 0);
		assert_true(options.max_overhead == 0.5);
	}
	for (size_t i = 0; i < ARRAY_SIZE(wrong); i++) {
		snprintf(line, sizeof(line), "--max-overhead|%s", wrong[i]);
		assert_int_equal(parse(line), -EINVAL);
		assert_contains(error.text, "takes a percentage from 0.1 to 100");
	}
	assert_int_equal(parse("--max-overhead|1|--replay|file"), -EINVAL);
	assert_contains(error.text, "--max-overhead");
}

#define KERNEL CLASS_BIT(CLASS_KERNEL)
#define FILES CLASS_BIT(CLASS_FILE)
#define USER CLASS_BIT(CLASS_USER)
#define BLOCKED CLASS_BIT(CLASS_BLOCKED)

static void people_get_all_classes_and_programs_what_they_ask_for(void **state UNUSED)
{
	static const struct {
		const char *words;
		class_set shown, traced;
	} cases[] = {
		{ "-b", CLASS_SET_ALL, CLASS_SET_ALL },
		{ "--format|html", CLASS_SET_ALL, CLASS_SET_ALL },
		{ "--format|json", KERNEL, KERNEL },
		{ "--format|csv", KERNEL, KERNEL },
		{ "--format|folded", KERNEL, KERNEL },
		{ "--format|openmetrics", KERNEL, KERNEL },
		{ "-x,", KERNEL, KERNEL },
		{ "-bq", KERNEL, KERNEL },
		{ "-bq|--check", KERNEL, CLASS_SET_ALL },
		{ "--format|json|--record|run", KERNEL, CLASS_SET_ALL },
		{ "--class|File|--record|run", FILES, FILES },
		{ "--class|locks|-x,", KERNEL | FILES | USER, KERNEL | FILES | USER },
		{ "--class|user|-x,", USER, USER },
		{ "-x,|-Y|user-mutex,futex", USER, USER },
		{ "-x,|-Y|mutex", KERNEL, KERNEL },
		{ "--class|blocked|--class|kernel", KERNEL | BLOCKED, KERNEL | BLOCKED },
		{ "-b|-Y|mutex-spin", KERNEL, KERNEL },
		{ "-x,|-Y|flocks,pages", FILES | BLOCKED, FILES | BLOCKED },
		{ "--class|all|-Y|lease:R", FILES, FILES },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		assert_int_equal(parse(cases[i].words), 0);
		if (options.classes != cases[i].shown || options.traced_classes != cases[i].traced)
			fail_msg("%s gives other classes", cases[i].words);
	}
}

static void a_wrong_class_or_type_is_refused_with_the_choices(void **state UNUSED)
{
	static const char *const cases[][2] = {
		{ "--class|disk", "kernel, file, user, blocked, locks, all" },
		{ "--class|user|-Y|mutex", "the class kernel, which --class leaves out" },
		{ "--class|file|-Y|flock,mutex", "the class kernel, which --class leaves out" },
		{ "-Y|futon", "flock:R, flock:W, posix-lock:R" },
		{ "-Y|futon", "sleep, mutex-spin, and each without :R or :W" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		assert_int_equal(parse(cases[i][0]), -EINVAL);
		assert_contains(error.text, cases[i][1]);
	}
}

static void a_process_is_an_id_or_a_name(void **state UNUSED)
{
	assert_int_equal(parse("-p|7,Web Content,8 9|10|-p|7z"), 0);
	assert_int_equal(options.filter.pids.count, 4);
	assert_int_equal(options.filter.processes.count, 2);
	assert_string_equal(options.filter.processes.items[0].text, "Web Content");
	assert_int_equal(parse("-a|-p|nginx"), -EINVAL);
}

static void what_to_keep_is_a_time_or_a_size(void **state UNUSED)
{
	static const struct {
		const char *text;
		uint64_t seconds, kibibytes;
	} limits[] = {
		{ "90", 90, 0 },	 { "10m", 600, 0 },	 { "1w", 604800, 0 },
		{ "10M", 0, 10240 },	 { "10mb", 0, 10240 },	 { "64k", 0, 64 },
		{ "2 GiB", 0, 2 << 20 }, { "1.5G", 0, 3 << 19 },
	};
	char words[64];

	for (size_t i = 0; i < ARRAY_SIZE(limits); i++) {
		snprintf(words, sizeof(words), "--record|flight/|--keep|%s", limits[i].text);
		assert_int_equal(parse(words), 0);
		assert_int_equal(options.folder.keep_time, limits[i].seconds * SECOND);
		assert_int_equal(options.folder.keep_bytes, limits[i].kibibytes << 10);
	}
	assert_int_equal(parse("--record|flight/|--keep|1d|--keep|1G"), 0);
	assert_true(options.folder.keep_time && options.folder.keep_bytes);
	assert_int_equal(options.folder.segment, 600 * SECOND);
}

static void options_for_recordings_say_what_they_lack(void **state UNUSED)
{
	static const char *const cases[][2] = {
		{ "--record|flight/|--keep|1K", "16K or more" },
		{ "--record|flight/|--keep|10%", "a time" },
		{ "--record|flight/|--keep|-1G", "a size" },
		{ "--record|absent|--keep|1d", "as in --record absent/" },
		{ "--segment|1m", "--segment needs --record" },
		{ "--until|03:10", "--until needs --replay" },
		{ "--replay|old|--since|2026-12-25|03:10", "put quotes around" },
		{ "--replay|/|--record|/", "cannot both use" },
		{ "--baseline|before|--format|folded", "not with --format folded" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		assert_int_equal(parse(cases[i][0]), -EINVAL);
		assert_contains(error.text, cases[i][1]);
	}
}

#define TEST(name) cmocka_unit_test_teardown(name, free_options)

RUN_TESTS(TEST(an_overhead_is_a_percentage), TEST(a_process_is_an_id_or_a_name),
	  TEST(what_to_keep_is_a_time_or_a_size), TEST(options_for_recordings_say_what_they_lack),
	  TEST(people_get_all_classes_and_programs_what_they_ask_for),
	  TEST(a_wrong_class_or_type_is_refused_with_the_choices), TEST(times_take_units),
	  TEST(an_unclear_time_is_refused_with_the_units), TEST(views_and_types_may_be_plural),
	  TEST(ids_may_be_separated_by_blanks_or_be_words_of_their_own),
	  TEST(names_keep_their_blanks_backslashes_and_escaped_commas),
	  TEST(abbreviations_keep_their_meaning_when_options_are_added))
