// SPDX-License-Identifier: MIT
/*
 * Too many keys cost the details that churn, and what remains is still true.
 */
#include <stdio.h>

#include "model/data/detail.h"
#include "model/query/table.h"
#include "tests/unit/scenes.h"
#include "tui/format/notes.h"

#define KEYS 2048
#define COMMANDS 5
#define HOT_TID 7

static const char *const commands[COMMANDS] = { "cc1", "as", "ld", "make", "sh" };
static const char *const cgroups[] = { "/build/a", "/build/b" };
static const char *const locks[] = { "inode.i_rwsem", "file.f_pos_lock", "mm_struct.mmap_lock" };
static const char *const stacks[] = { "write+0x1\nsys_write", "write+0x1\nsys_pwrite",
				      "seek+0x2\nsys_lseek", "fault+0x3\nexc_page_fault" };

/* One lasting thread on one lasting lock, with a tenth of the waiting. */
static const struct fixture_wait hot = { .comm = "db",
					 .tid = HOT_TID,
					 .cgroup = "/db",
					 .lock = "inode.i_rwsem",
					 .object = "/db/log",
					 .stack = "sync+0x4\nsys_fsync",
					 .type = TYPE_RWSEM_WRITE };

/* Processes of @threads threads each, which meet a new lock at every wait. */
static void churn(struct sample *sample, uint64_t *random, unsigned int waits, unsigned int threads)
{
	uint32_t serial = (uint32_t)((sample->start - FIXTURE_START) / SECOND) * waits;
	struct fixture_wait lasting = hot;

	for (unsigned int i = 0; i < waits; i++, serial++) {
		uint32_t pid = 1000 + serial / threads * (threads + 1);
		char object[32];

		snprintf(object, sizeof(object), "/tmp/%u", pid);
		fixture_fill(
			sample,
			FIXTURE_WAITS({ .comm = commands[serial / threads % COMMANDS],
					.pid = pid,
					.tid = pid + serial % threads,
					.holder = "holder",
					.holder_tid = pid + threads,
					.cgroup = cgroups[serial / threads % 2],
					.lock = locks[fixture_random(random, ARRAY_SIZE(locks))],
					.object = object,
					.address = 0xffff888000000000 + serial * UINT64_C(64),
					.stack = stacks[fixture_random(random, ARRAY_SIZE(stacks))],
					.type = TYPE_MUTEX,
					.cpu = (uint16_t)fixture_random(random, 8),
					.length = 1 + fixture_random(random, 2 * MICROSECOND) }));
	}
	lasting.length = waits * MICROSECOND / 9;
	fixture_fill(sample, &lasting, 1);
}

/* Both stores get the same waits, for which only @whole has room. */
static void fill(struct store *tight, struct store *whole, uint64_t random, unsigned int threads)
{
	store_init(tight, (struct store_limits){ KEYS, 1 << 20, 100, 0 });
	fixture_machine(&tight->machine);
	fixture_store(whole);
	for (unsigned int second = 0; second < 30; second++) {
		struct sample *sample = fixture_sample(second), *copy = fixture_sample(second);

		churn(sample, &random, 400, threads);
		assert_int_equal(sample_merge(copy, sample), 0);
		assert_int_equal(store_add(tight, sample), 0);
		assert_int_equal(store_add(whole, copy), 0);
		assert_true(tight->keys.count <= KEYS);
	}
}

static void select_all(struct selection *selection, const struct store *store, struct query query)
{
	query.span = SPAN_SINCE_START;
	assert_int_equal(selection_build(selection, store, &query), 0);
}

/* Every row of @tight that is not (other) is as in @whole. Returns the waiting in those. */
static uint64_t compare_rows(const struct store *tight, const struct store *whole,
			     enum grouping grouping)
{
	struct selection selections[2] = { 0 };
	struct table tables[2] = { 0 };
	uint64_t time = 0;

	for (int i = 0; i < 2; i++) {
		select_all(&selections[i], i ? whole : tight, (struct query){ 0 });
		assert_int_equal(table_build(&tables[i], &selections[i],
					     &(struct table_spec){ .grouping = grouping }),
				 0);
	}
	array_for_each(row, &tables[0].rows) {
		uint32_t at = idmap_get(&tables[1].index, row_identity(row));

		if (row->kind == ROW_OTHER)
			continue;
		assert_int_not_equal(at, ROW_NONE);
		assert_memory_equal(&row->figures.tally, &tables[1].rows.items[at].figures.tally,
				    sizeof(struct tally));
		time += row->figures.tally.time;
	}
	for (int i = 0; i < 2; i++) {
		table_free(&tables[i]);
		selection_free(&selections[i]);
	}
	return time;
}

static void assert_subjects_are_whole(const struct store *tight, const struct store *whole)
{
	static const enum grouping groupings[] = { GROUPING_CALLER, GROUPING_LOCK_NAME,
						   GROUPING_COMM, GROUPING_CGROUP };

	for (size_t i = 0; i < ARRAY_SIZE(groupings); i++)
		assert_int_equal(compare_rows(tight, whole, groupings[i]),
				 compare_rows(whole, whole, GROUPING_NONE));
}

static void churn_leaves_callers_lock_names_commands_and_cgroups_right(void **state UNUSED)
{
	for (uint64_t seed = 0; seed < 6; seed++) {
		struct store tight, whole;

		fill(&tight, &whole, seed * 1000003, seed % 2 ? 1 : 8);
		assert_subjects_are_whole(&tight, &whole);
		/* The lasting thread and lock keep their rows. */
		assert_true(compare_rows(&tight, &whole, GROUPING_TASK) > MICROSECOND * 30 * 44);
		assert_true(compare_rows(&tight, &whole, GROUPING_LOCK) > MICROSECOND * 30 * 44);
		store_free(&tight);
		store_free(&whole);
	}
}

static void a_full_sample_gives_up_detail_in_the_same_way(void **state UNUSED)
{
	struct sample *joined = fixture_sample(0);
	struct selection selection = { 0 };
	struct store tight, whole;
	struct notes notes;
	uint64_t random = 0;

	fixture_store(&tight);
	store_init(&whole, (struct store_limits){ 1 << 20, 1 << 20, 100, 0 });
	for (unsigned int second = 0; second < 4; second++) {
		struct sample *sample = fixture_sample(second);

		churn(sample, &random, SAMPLE_KEYS_MAX / 3, 8);
		assert_int_equal(sample_merge(joined, sample), 0);
		assert_int_equal(store_add(&whole, sample), 0);
	}
	assert_true(joined->entries.count <= SAMPLE_KEYS_MAX);
	assert_int_equal(store_add(&tight, joined), 0);
	assert_subjects_are_whole(&tight, &whole);

	select_all(&selection, &tight, (struct query){ 0 });
	notes_find(&notes, &selection);
	assert_int_equal(notes.count, 1);
	assert_non_null(strstr(notes.texts[0], "A shorter -d helps"));
	selection_free(&selection);
	store_free(&tight);
	store_free(&whole);
}

static void assert_reports(const struct store *store, const char *options, const char *text,
			   bool present)
{
	char *report = scene_report(store, options);

	if (!strstr(report, text) == present)
		fail_msg("%s %s '%s':\n%.2000s", options, present ? "lacks" : "has", text, report);
	free(report);
}

static void what_was_given_up_is_null_and_the_note_names_the_history(void **state UNUSED)
{
	struct store tight, whole;

	fill(&tight, &whole, 1, 8);
	assert_reports(&tight, "-t --format json", "\"tid\":null,\"pid\":null,\"comm\":\"cc1\"",
		       true);
	assert_reports(&tight, "-l --format json",
		       "\"address\":null,\"type\":\"mutex\",\"name\":\"file.f_pos_lock\"", true);
	assert_reports(&tight, "-l", "0000000000000000", false);
	assert_reports(&tight, "-t", "cc1 (other)", true);
	assert_reports(&tight, "-t", "the history holds", true);
	assert_reports(&tight, "-t", "-M", false);
	assert_reports(&tight, "--view task --format openmetrics", "{comm=\"(other)\"} 0\n", true);
	store_free(&tight);
	store_free(&whole);
}

static void a_filter_says_when_it_needs_what_was_given_up(void **state UNUSED)
{
	static const char *const undecided = "may belong here";
	struct store tight, whole;

	fill(&tight, &whole, 2, 8);
	assert_reports(&tight, "-L f_pos_lock", undecided, false);
	assert_reports(&tight, "-G /build/a", undecided, false);
	assert_reports(&tight, "-L /tmp/1000", undecided, true);
	assert_reports(&tight, "-L ffff888000000040", undecided, true);
	assert_reports(&tight, "--tid 1001", undecided, true);
	assert_reports(&tight, "--tid 7 -G /db", undecided, false);
	assert_reports(&tight, "-L 0 -t", "cc1", false);
	store_free(&tight);
	store_free(&whole);
}

static void a_drill_down_accounts_for_every_wait_that_it_may_lack(void **state UNUSED)
{
	static const enum grouping groupings[] = { GROUPING_TASK, GROUPING_PROCESS, GROUPING_LOCK,
						   GROUPING_HOLDER, GROUPING_CPU };
	struct selection seen = { 0 }, all = { 0 };
	struct store tight, whole;

	fill(&tight, &whole, 3, 8);
	for (size_t at = 0; at < whole.keys.count; at += 397) {
		enum grouping grouping = groupings[at % ARRAY_SIZE(groupings)];
		struct grouping_value step = { grouping, grouping_of(&whole, &whole.keys.items[at],
								     grouping) };
		const struct query query = { .steps = &step, .step_count = 1 };

		select_all(&seen, &tight, query);
		select_all(&all, &whole, query);
		assert_in_range(all.totals[CLASS_KERNEL].tally.count,
				seen.totals[CLASS_KERNEL].tally.count,
				seen.totals[CLASS_KERNEL].tally.count + seen.undecided);
	}
	selection_free(&seen);
	selection_free(&all);
	store_free(&tight);
	store_free(&whole);
}

static void a_file_lock_gives_up_its_range_before_its_file(void **state UNUSED)
{
	struct sample *sample = fixture_sample(0);
	struct weighted_key keys[2];
	const struct name *kept;

	fixture_fill(
		sample,
		FIXTURE_WAITS({ .type = TYPE_OFD_LOCK_READ, .lock = "byte 1", .object = "/a" },
			      { .type = TYPE_OFD_LOCK_READ, .lock = "byte 2", .object = "/a" }));
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		keys[i] = (struct weighted_key){ &sample->entries.items[i].key, 1 };
	assert_int_equal(detail_reduce(keys, ARRAY_SIZE(keys), 1, &sample->names), 0);
	kept = name_table_find(&sample->names, NAME_LOCK, keys[0].key->lock);
	assert_non_null(kept);
	assert_null(kept->text);
	assert_string_equal(kept->object, "/a");
	sample_free(sample);
}

/* A damaged recording can give a partial name without saying that it is one. */
static void a_name_that_widens_to_itself_is_dropped(void **state UNUSED)
{
	struct name task = { .id = 1, .kind = NAME_TASK, .text = (char[]){ "db" } };
	struct name_table names = { 0 };
	struct wait_key key = { .task = task.id };

	assert_int_equal(name_table_set(&names, &task), 0);
	assert_int_equal(detail_keep_text(&key, PART_TASK, &names), 0);
	task.id = key.task;
	assert_int_equal(name_table_set(&names, &task), 0);
	assert_int_equal(detail_reduce(&(struct weighted_key){ &key, 1 }, 1, 0, &names), 0);
	assert_int_equal(key.task, ID_OTHER);
	name_table_free(&names);
}

RUN_TESTS(cmocka_unit_test(a_file_lock_gives_up_its_range_before_its_file),
	  cmocka_unit_test(churn_leaves_callers_lock_names_commands_and_cgroups_right),
	  cmocka_unit_test(a_full_sample_gives_up_detail_in_the_same_way),
	  cmocka_unit_test(what_was_given_up_is_null_and_the_note_names_the_history),
	  cmocka_unit_test(a_name_that_widens_to_itself_is_dropped),
	  cmocka_unit_test(a_filter_says_when_it_needs_what_was_given_up),
	  cmocka_unit_test(a_drill_down_accounts_for_every_wait_that_it_may_lack))
