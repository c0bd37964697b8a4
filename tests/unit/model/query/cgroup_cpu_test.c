// SPDX-License-Identifier: MIT
/* How cgroups' CPU usage is added to the rows of a table. */
#include "model/base/hash.h"
#include "tests/unit/scenes.h"

static void add_usage(struct sample *sample, const char *path, uint16_t cpu, struct usage usage)
{
	struct name name = { .id = fixture_key(&(struct fixture_wait){ .cgroup = path }).cgroup,
			     .kind = NAME_CGROUP,
			     .text = (char *)path };

	usage.cgroup = name.id;
	usage.subtree = hash_text(path, strlen(path));
	usage.since = usage.since ?: sample->start;
	usage.span = sample->end - usage.since;
	usage.cpu = cpu;
	assert_int_equal(name_table_set(&sample->names, &name), 0);
	assert_int_equal(array_push(&sample->usage, usage), 0);
}

static void assert_report(struct store *store, const char *options, const char *expected)
{
	char *text = scene_report(store, options);

	assert_string_equal(text, expected);
	free(text);
}

static void a_socket_adds_up_its_cpus_also_where_the_cgroup_never_ran(void **state UNUSED)
{
	struct sample *sample;
	struct store store;

	fixture_store(&store);
	sample = fixture_next(&store);
	fixture_fill(sample, FIXTURE_WAITS({ .cgroup = "/a", .cpu = 5, .length = 100 }));
	for (uint16_t cpu = 0; cpu < 8; cpu++)
		add_usage(sample, "/a", cpu,
			  (struct usage){ .time = cpu > 5 ? 200 : 0,
					  .cycles = cpu > 5 ? cpu : 0,
					  .known = USAGE_TIME | USAGE_CYCLES });
	assert_int_equal(store_add(&store, sample), 0);
	assert_report(&store,
		      "--lock-cgroup --per-socket -q -x, -F count,cpu_total,spin_share,cycles",
		      "1, 400, 0.2500, 13, 1, /a\n0, 0, , 0, 0, /a\n");
	store_free(&store);
}

static void a_counter_that_could_not_be_opened_is_unknown_and_not_zero(void **state UNUSED)
{
	struct sample *sample;
	struct store store;

	fixture_store(&store);
	sample = fixture_next(&store);
	add_usage(sample, "/a", 0, (struct usage){ .time = 70, .known = USAGE_TIME });
	add_usage(sample, "/a", 4, (struct usage){ 0 });
	assert_int_equal(store_add(&store, sample), 0);
	assert_report(&store, "--lock-cgroup --per-node -q -x, -F cpu_total,cycles",
		      "70, , 0, /a\n, , 1, /a\n");
	store_free(&store);
}

static void a_parents_share_counts_the_spinning_of_its_descendants(void **state UNUSED)
{
	struct sample *sample;
	struct store store;

	fixture_store(&store);
	sample = fixture_next(&store);
	fixture_fill(sample, FIXTURE_WAITS({ .cgroup = "/a/b", .length = 300 },
					   { .cgroup = "/a", .length = 200 },
					   { .cgroup = "/ab", .length = 100 }));
	add_usage(sample, "/a/b", USAGE_ALL_CPUS,
		  (struct usage){ .time = 400, .known = USAGE_TIME });
	add_usage(sample, "/a", USAGE_ALL_CPUS,
		  (struct usage){ .time = 1000, .known = USAGE_TIME });
	assert_int_equal(store_add(&store, sample), 0);
	assert_report(&store, "--lock-cgroup -q -x, -F spin_share",
		      "0.7500, /a/b\n0.5000, /a\n, /ab\n");
	store_free(&store);
}

static void usage_that_covers_part_of_the_window_is_marked(void **state UNUSED)
{
	struct sample *sample;
	struct store store;
	char *text;

	fixture_store(&store);
	FIXTURE_ADD(&store, { .cgroup = "/a", .length = MILLISECOND });
	sample = fixture_next(&store);
	add_usage(sample, "/a", USAGE_ALL_CPUS,
		  (struct usage){ .time = SECOND / 2, .known = USAGE_TIME });
	for (uint16_t cpu = 0; cpu < 4; cpu++)
		add_usage(sample, "/a", cpu,
			  (struct usage){ .time = SECOND / 10, .known = USAGE_TIME });
	assert_int_equal(store_add(&store, sample), 0);
	text = scene_report(&store, "--lock-cgroup");
	assert_contains(text, ">500.00 ms");
	assert_contains(text, "~0.2%");
	free(text);
	text = scene_report(&store, "--lock-cgroup --per-socket");
	assert_contains(text, ">400.00 ms");
	free(text);
	store_free(&store);
}

static void a_cpu_that_goes_offline_keeps_its_socket_and_a_gap_has_none(void **state UNUSED)
{
	struct sample *sample;
	struct store store;

	fixture_store(&store);
	sample = fixture_next(&store);
	fixture_fill(sample, FIXTURE_WAITS({ .cgroup = "/a", .cpu = 7, .length = 3 },
					   { .cgroup = "/a", .cpu = 9, .length = 2 },
					   { .cgroup = "/a", .cpu = 8, .length = 1 }));
	for (int cpu = 0; cpu < 10; cpu++)
		assert_int_equal(array_push(&sample->cpus,
					    cpu == 7 || cpu == 8 ?
						    (struct cpu_place){ -1, -1, false } :
						    (struct cpu_place){ cpu / 4, cpu / 4, true }),
				 0);
	assert_int_equal(store_add(&store, sample), 0);
	assert_int_equal(store.machine.online_cpus, 8);
	assert_report(&store, "--lock-cgroup --per-socket -q -x, -F total",
		      "3, 1, /a\n2, 2, /a\n1, , /a\n");
	store_free(&store);
}

RUN_TESTS(cmocka_unit_test(a_socket_adds_up_its_cpus_also_where_the_cgroup_never_ran),
	  cmocka_unit_test(a_counter_that_could_not_be_opened_is_unknown_and_not_zero),
	  cmocka_unit_test(a_parents_share_counts_the_spinning_of_its_descendants),
	  cmocka_unit_test(usage_that_covers_part_of_the_window_is_marked),
	  cmocka_unit_test(a_cpu_that_goes_offline_keeps_its_socket_and_a_gap_has_none))
