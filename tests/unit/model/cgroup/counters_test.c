// SPDX-License-Identifier: MIT
/*
 * Labels, trees and CPU usage of cgroups.
 */
#include "model/base/hash.h"
#include "model/cgroup/counters.h"
#include "model/cgroup/label.h"
#include "model/cgroup/usage_helper.h"
#include "model/query/table.h"
#include "tests/unit/scenes.h"

#define ID "3f2a1c9e5b7d4e6f8a0b1c2d3e4f5a6b7c8d9e0f1a2b3c4d5e6f7a8b9c0d1e2f"

static void managers_paths_get_short_labels(void **state UNUSED)
{
	static const char *const cases[][2] = {
		{ "/system.slice/nginx.service", "nginx.service" },
		{ "/system.slice/system-getty.slice/getty@tty1.service", "getty@tty1.service" },
		{ "/system.slice/mnt-my\\x2ddisk.mount", "mnt-my-disk.mount" },
		{ "/user.slice/user-1000.slice/session-3.scope", "session-3.scope" },
		{ "/docker/" ID, "docker:3f2a1c9e" },
		{ "/system.slice/docker-" ID ".scope", "docker:3f2a1c9e" },
		{ "/system.slice/docker-" ID ".scope/system.slice/cron.service",
		  "docker:3f2a1c9e/system.slice/cron.service" },
		{ "/machine.slice/libpod-" ID ".scope/container", "podman:3f2a1c9e/container" },
		{ "/system.slice/web.service/libpod-payload-" ID, "podman:3f2a1c9e" },
		{ "/system.slice/crun-" ID ".scope/container", "crun:3f2a1c9e/container" },
		{ "/system.slice/runc-" ID ".scope", "runc:3f2a1c9e" },
		{ "/system.slice/nerdctl-" ID ".scope", "containerd:3f2a1c9e" },
		{ "/system.slice/crio-" ID ".scope", "cri-o:3f2a1c9e" },
		{ "/lxc.payload.web1", "lxc:web1" },
		{ "/lxc/web1/init.scope", "lxc:web1/init.scope" },
		{ "/kubepods/burstable/pod7c1e0d52-aaaa-bbbb-cccc-0123456789ab", "pod 7c1e…" },
		{ "/kubepods/burstable/pod7c1e0d52-aaaa-bbbb-cccc-0123456789ab/" ID,
		  "pod 7c1e…/3f2a1c9e" },
		{ "/kubepods.slice/kubepods-besteffort.slice/kubepods-besteffort-pod7c1e0d52_aaaa_bbbb_cccc_0123456789ab.slice/cri-containerd-" ID
		  ".scope",
		  "pod 7c1e…/3f2a1c9e" },
	};
	static const char *const plain[] = { "/",	  "/batch/job7",   "/docker/buildkit",
					     "/podcasts", "/system.slice", ("/" ID) };
	char label[512];

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		assert_true(cgroup_label(label, sizeof(label), cases[i][0]));
		assert_string_equal(label, cases[i][1]);
	}
	for (size_t i = 0; i < ARRAY_SIZE(plain); i++) {
		assert_false(cgroup_label(label, sizeof(label), plain[i]));
		assert_string_equal(label, plain[i]);
	}
}

static void a_shared_counter_is_scaled_and_one_that_never_ran_adds_zero(void **state UNUSED)
{
	const struct counter_reading zero = { 0 }, before = { 1000, 100, 100 };

	assert_int_equal(cgroup_counters_delta(&zero, &zero), 0);
	assert_int_equal(cgroup_counters_delta(&before, &before), 0);
	assert_int_equal(
		cgroup_counters_delta(&before, &(struct counter_reading){ 1500, 200, 200 }), 500);
	assert_int_equal(
		cgroup_counters_delta(&before, &(struct counter_reading){ 1500, 200, 125 }), 2000);
}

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

/* Returns the reading that the helper process tells, or one that is all zeros. */
static struct usage ask_usage(struct helper_process *helper, enum usage_topic topic, uint64_t since,
			      const char *list)
{
	static struct usage_message message;
	struct usage usage = { 0 };

	message = (struct usage_message){ topic, (uint32_t)strlen(list) + 1, .start = 1,
					  .since = since };
	memcpy(message.text, list, message.size);
	assert_true(helper_process_ask(helper, &message, usage_message_size(&message)));
	do {
		assert_true(helper_process_receive(helper, &message, sizeof(message),
						   clock_now() + 60 * SECOND));
		if (message.topic == USAGE_ENTRIES)
			usage = message.entries[0];
	} while (message.topic != USAGE_DONE);
	return usage;
}

static void a_cgroup_that_is_watched_again_goes_on_from_its_last_reading(void **state UNUSED)
{
	const uint64_t later = 2 * STORE_HORIZON;
	struct usage first, again;
	struct helper_process helper = { 0 };
	uint64_t before_drop;

	assert_int_equal(usage_helper_start(&helper), 0);
	ask_usage(&helper, USAGE_START, 1, "");
	first = ask_usage(&helper, USAGE_READ, 1, "1 /\n");
	before_drop = clock_now();
	ask_usage(&helper, USAGE_READ, later, "");
	assert_false(ask_usage(&helper, USAGE_READ, later, "").known);
	again = ask_usage(&helper, USAGE_READ, later, "1 /\n");
	helper_process_stop(&helper);
	/* Only the root of a v2 hierarchy is sure to have that id and path. */
	if (!first.known)
		skip();
	assert_int_equal(first.since, 1);
	assert_in_range(again.since, before_drop, clock_now());
	assert_in_range(again.span, 1, clock_now() - before_drop);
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

RUN_TESTS(cmocka_unit_test(managers_paths_get_short_labels),
	  cmocka_unit_test(a_shared_counter_is_scaled_and_one_that_never_ran_adds_zero),
	  cmocka_unit_test(a_socket_adds_up_its_cpus_also_where_the_cgroup_never_ran),
	  cmocka_unit_test(a_counter_that_could_not_be_opened_is_unknown_and_not_zero),
	  cmocka_unit_test(a_parents_share_counts_the_spinning_of_its_descendants),
	  cmocka_unit_test(usage_that_covers_part_of_the_window_is_marked),
	  cmocka_unit_test(a_cgroup_that_is_watched_again_goes_on_from_its_last_reading),
	  cmocka_unit_test(a_cpu_that_goes_offline_keeps_its_socket_and_a_gap_has_none))
