// SPDX-License-Identifier: MIT
/*
 * What must hold for any waits at all. Each property is tried on histories from fixed seeds.
 */
#include "model/query/table.h"
#include "tests/unit/scenes.h"

#define SEEDS 20
#define SECONDS 30

/* Returns the sum of what went in. */
static struct tally fill(struct store *store, uint64_t seed, unsigned int most,
			 unsigned int variety)
{
	struct tally total = { 0 };

	seed *= 1000003;
	for (unsigned int second = 0; second < SECONDS; second++) {
		struct sample *sample = fixture_next(store);

		scene_random(sample, &seed, most, variety);
		array_for_each(entry, &sample->entries)
			tally_merge(&total, &entry->tally);
		assert_int_equal(store_add(store, sample), 0);
	}
	return total;
}

static void for_each_history(void (*check)(const struct selection *selection))
{
	for (uint64_t seed = 0; seed < SEEDS; seed++) {
		struct selection selection = { 0 };
		struct store store;

		fixture_store(&store);
		fill(&store, seed, 40, 20);
		assert_int_equal(selection_build(&selection, &store,
						 &(struct query){ .span = (5 + seed) * SECOND }),
				 0);
		assert_true(selection.total.tally.count > 0);
		check(&selection);
		selection_free(&selection);
		store_free(&store);
	}
}

static void assert_same(const struct figures *seen, const struct figures *expected)
{
	assert_int_equal(seen->tally.count, expected->tally.count);
	assert_int_equal(seen->tally.time, expected->tally.time);
	assert_int_equal(seen->tally.spin, expected->tally.spin);
	assert_int_equal(seen->tally.max, expected->tally.max);
	assert_int_equal(seen->waiting, expected->waiting);
}

static const enum grouping view_groupings[] = { GROUPING_CALLER, GROUPING_TASK, GROUPING_LOCK,
						GROUPING_CGROUP, GROUPING_HOLDER };

static void check_totals(const struct selection *selection)
{
	static const enum grouping splits[] = { GROUPING_NONE, GROUPING_CPU, GROUPING_NODE,
						GROUPING_SOCKET };
	struct table table = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(view_groupings) * ARRAY_SIZE(splits); i++) {
		const struct table_spec spec = { .grouping = view_groupings[i / ARRAY_SIZE(splits)],
						 .split = splits[i % ARRAY_SIZE(splits)] };
		struct figures sum = { 0 };

		assert_int_equal(table_build(&table, selection, &spec), 0);
		for (size_t at = 0; at < table.order.count; at++)
			figures_merge(&sum, &table_row(&table, at)->figures);
		assert_same(&sum, &selection->total);
	}
	table_free(&table);
}

static void every_view_and_split_has_the_same_totals(void **state UNUSED)
{
	for_each_history(check_totals);
}

static void check_trees(const struct selection *selection)
{
	static const struct table_spec layouts[] = {
		{ .grouping = GROUPING_TASK, .tree = GROUPING_PROCESS },
		{ .grouping = GROUPING_TASK, .tree = GROUPING_COMM },
		{ .grouping = GROUPING_LOCK, .tree = GROUPING_LOCK_NAME },
		{ .grouping = GROUPING_CGROUP, .tree = GROUPING_SUBTREE },
		{ .grouping = GROUPING_CGROUP, .tree = GROUPING_SUBTREE, .split = GROUPING_SOCKET },
	};
	struct table table = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(layouts); i++) {
		struct figures tops = { 0 };

		assert_int_equal(table_build(&table, selection, &layouts[i]), 0);
		for (size_t at = 0; at < table.order.count; at++) {
			const struct row *row = table_row(&table, at);
			struct figures children = { 0 };

			for (size_t next = at + 1; next < table.order.count &&
						   table_row(&table, next)->depth > row->depth;
			     next++)
				if (table_row(&table, next)->depth == row->depth + 1)
					figures_merge(&children, &table_row(&table, next)->figures);
			assert_int_not_equal(row->children, 1);
			if (row->children)
				assert_same(&children, &row->figures);
			if (!row->depth)
				figures_merge(&tops, &row->figures);
		}
		assert_same(&tops, &selection->total);
	}
	table_free(&table);
}

static void a_parent_is_the_sum_of_its_children(void **state UNUSED)
{
	for_each_history(check_trees);
}

static void check_narrowing(const struct selection *selection)
{
	struct selection filtered = { 0 };
	struct table table = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(view_groupings); i++) {
		const struct table_spec spec = { .grouping = view_groupings[i],
						 .tree = view_groupings[i] == GROUPING_CGROUP ?
								 GROUPING_SUBTREE :
								 GROUPING_NONE };

		assert_int_equal(table_build(&table, selection, &spec), 0);
		for (size_t at = 0; at < table.order.count; at += 3) {
			const struct row *row = table_row(&table, at);
			const struct query query = { .span = selection->duration,
						     .steps = &row->value,
						     .step_count = 1 };

			assert_int_equal(selection_build(&filtered, selection->store, &query), 0);
			assert_same(&filtered.total, &row->figures);
		}
	}
	selection_free(&filtered);
	table_free(&table);
}

static void narrowing_to_a_row_gives_its_figures(void **state UNUSED)
{
	for_each_history(check_narrowing);
}

static void check_order(const struct selection *selection)
{
	struct table table = { 0 };

	for (unsigned int i = 0; i < 2 * (FIELD_P99 + 1); i++) {
		const struct table_spec spec = { .grouping = GROUPING_LOCK,
						 .sort = (enum field)(i / 2),
						 .reverse = i % 2 };
		uint64_t before = 0, value, min, average, max;

		assert_int_equal(table_build(&table, selection, &spec), 0);
		for (size_t at = 0;
		     at < table.order.count && row_value(table_row(&table, at), spec.sort, &value);
		     at++) {
			const struct row *row = table_row(&table, at);

			assert_true(!at || (spec.reverse ? before <= value : before >= value));
			assert_true(!at || before != value ||
				    table_row(&table, at - 1)->figures.tally.time >=
					    row->figures.tally.time);
			before = value;
			if (row_value(row, FIELD_WAIT_MIN, &min) &&
			    row_value(row, FIELD_AVG_WAIT, &average) &&
			    row_value(row, FIELD_WAIT_MAX, &max))
				assert_in_range(average, min, max);
		}
		assert_true(row_value(table_row(&table, 0), spec.sort, &value));
	}
	table_free(&table);
}

static void rows_are_sorted_by_any_field_either_way(void **state UNUSED)
{
	for_each_history(check_order);
}

static void check_windows(const struct selection *selection)
{
	struct selection part = { 0 };
	uint64_t time = 0, ended = 0;

	for (const struct interval *interval = selection->first; interval <= selection->last;
	     interval++) {
		assert_int_equal(selection_build(&part, selection->store,
						 &(struct query){ .end = interval->end,
								  .span = SPAN_LAST_INTERVAL }),
				 0);
		time += part.total.tally.time;
		ended += part.total.tally.count - part.total.waiting;
	}
	assert_int_equal(time, selection->total.tally.time);
	assert_int_equal(ended, selection->total.tally.count - selection->total.waiting);
	selection_free(&part);
}

static void consecutive_windows_add_up(void **state UNUSED)
{
	for_each_history(check_windows);
}

static void tight_limits_cost_detail_but_never_totals(void **state UNUSED)
{
	for (uint64_t seed = 0; seed < SEEDS; seed++) {
		struct selection selection = { 0 };
		struct store store;
		struct tally total;

		store_init(&store, (struct store_limits){ 1024, 2048, 6, seed % 2 * 10 * SECOND });
		fixture_machine(&store.machine);
		total = fill(&store, seed, 200, 5000);
		assert_int_equal(selection_build(&selection, &store,
						 &(struct query){ .span = SPAN_SINCE_START }),
				 0);
		assert_int_equal(selection.total.tally.time, total.time);
		assert_int_equal(selection.total.tally.count - selection.total.waiting,
				 total.count);
		assert_int_equal(selection.duration, SECONDS * SECOND);
		assert_true(store.keys.count <= 1024 && store.intervals.count <= 6 &&
			    selection.lost.detail > 0);
		check_totals(&selection);
		selection_free(&selection);
		store_free(&store);
	}
}

static void rows_have_the_same_lengths_however_many_are_measured(void **state UNUSED)
{
	const struct table_spec spec = { .grouping = GROUPING_LOCK, .tree = GROUPING_LOCK_NAME };
	struct table at_once = { 0 }, by_screen = { 0 };
	struct selection selection = { 0 };
	struct store store;

	fixture_store(&store);
	fill(&store, 1, 500, 2000);
	assert_int_equal(
		selection_build(&selection, &store, &(struct query){ .span = SPAN_SINCE_START }),
		0);
	assert_int_equal(table_build(&at_once, &selection, &spec), 0);
	assert_int_equal(table_build(&by_screen, &selection, &spec), 0);
	assert_true(at_once.order.count > 1000);
	assert_int_equal(table_fill_histograms(&at_once, 0, at_once.order.count), 0);
	for (size_t at = 0; at < at_once.order.count; at++) {
		const struct histogram *all = &table_row(&at_once, at)->lengths;
		const struct histogram *few = &table_row(&by_screen, at)->lengths;
		uint64_t waits = 0;

		assert_int_equal(table_fill_histograms(&by_screen, at - at % 40, 40), 0);
		assert_int_equal(few->count, all->count);
		assert_memory_equal(histogram_bins(few), histogram_bins(all),
				    all->count * sizeof(struct bin));
		for (size_t i = 0; i < all->count; i++)
			waits += histogram_bins(all)[i].count;
		assert_int_equal(waits, table_row(&at_once, at)->figures.tally.count);
	}
	table_free(&at_once);
	table_free(&by_screen);
	selection_free(&selection);
	store_free(&store);
}

RUN_TESTS(cmocka_unit_test(every_view_and_split_has_the_same_totals),
	  cmocka_unit_test(a_parent_is_the_sum_of_its_children),
	  cmocka_unit_test(narrowing_to_a_row_gives_its_figures),
	  cmocka_unit_test(rows_are_sorted_by_any_field_either_way),
	  cmocka_unit_test(consecutive_windows_add_up),
	  cmocka_unit_test(tight_limits_cost_detail_but_never_totals),
	  cmocka_unit_test(rows_have_the_same_lengths_however_many_are_measured))
