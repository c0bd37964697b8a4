// SPDX-License-Identifier: MIT
#include "model/store/labels.h"

#include <stdio.h>

#include "model/query/grouping.h"
#include "tests/unit/fixture.h"

#define STATIC_LOCK 0xffffffff8315a4c8

static const char *label_of(const struct store *store, const struct fixture_wait *wait)
{
	return label_of_lock(name_table_find(&store->names, NAME_LOCK, fixture_key(wait).lock));
}

static void a_lock_without_a_name_is_described_by_a_telling_caller(void **state UNUSED)
{
	static const struct {
		const char *arch, *name;
		uint64_t address;
		const char *stack, *label;
	} cases[] = {
		{ "x86_64", "inode.i_lock", 0, "iput+0x1", "inode.i_lock" },
		{ "x86_64", "table+0x40", STATIC_LOCK, "find+0x1", "table+0x40" },
		{ "aarch64", "table+0x40", 0xffffb00082000040, "find+0x1", "table+0x40" },
		{ "aarch64", "xfs_buf+0x8", 0xffff000002000008, "get+0x1", "lock taken in get" },
		{ "x86_64", NULL, STATIC_LOCK, "get.isra.0+0x1\nmain+0x2", "lock taken in get" },
		{ "x86_64", "file_lock_ctx+0x0", 0, "get+0x1", "lock taken in get" },
		{ "x86_64", "merged-192+0x8", 0, "__wake_up+0x1\ncomplete+0x2\nnvme_irq+0x3",
		  "lock taken in nvme_irq" },
		{ "x86_64", "kmalloc-256+0x58", 0, "finish_wait+0x1\n(other)", "unnamed mutex" },
		{ "x86_64", NULL, STATIC_LOCK, "finish_wait+0x1", "unnamed mutex" },
		{ "x86_64", NULL, STATIC_LOCK,
		  "_raw_spin_lock+0x1\nrelease_sock+0x2\ntcp_sendmsg+0x3",
		  "lock taken in tcp_sendmsg" },
		{ "x86_64", "kmalloc-256+0x58", 0, NULL, "unnamed mutex" },
		{ "x86_64", NULL, STATIC_LOCK, "(no symbols)\nffffffff81000010", "unnamed mutex" },
		{ "x86_64", NULL, STATIC_LOCK, "ffffffffc0000010\nmain+0x2", "unnamed mutex" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const struct fixture_wait wait = { .lock = cases[i].name,
						   .address = cases[i].address,
						   .stack = cases[i].stack,
						   .type = TYPE_MUTEX,
						   .length = MILLISECOND };
		struct store store;

		fixture_store(&store);
		snprintf(store.machine.arch, sizeof(store.machine.arch), "%s", cases[i].arch);
		fixture_add(&store, &wait, 1);
		assert_string_equal(label_of(&store, &wait), cases[i].label);
		store_free(&store);
	}
}

/* Adds a second in which two callers wait for the same lock, and returns its label. */
static const char *add_second(struct store *store, unsigned int send_ms, unsigned int receive_ms)
{
	const struct fixture_wait waits[] = {
		{ .address = STATIC_LOCK, .stack = "send+0x1", .length = send_ms * MILLISECOND },
		{ .address = STATIC_LOCK, .stack = "recv+0x1", .length = receive_ms * MILLISECOND },
		{ .address = STATIC_LOCK, .length = 900 * MILLISECOND },
	};

	fixture_add(store, waits, ARRAY_SIZE(waits));
	return label_of(store, waits);
}

static void a_label_changes_only_for_a_much_heavier_or_a_lasting_caller(void **state UNUSED)
{
	struct store store;

	fixture_store(&store);
	assert_string_equal(add_second(&store, 10, 11), "lock taken in recv");
	assert_string_equal(add_second(&store, 20, 1), "lock taken in recv");
	assert_string_equal(add_second(&store, 100, 1), "lock taken in send");
	for (int second = 1; second < 60; second++)
		assert_string_equal(add_second(&store, 1, 5), "lock taken in send");
	assert_string_equal(add_second(&store, 1, 5), "lock taken in recv");
	store_free(&store);
}

static void a_name_that_arrives_later_replaces_the_description(void **state UNUSED)
{
	const struct fixture_wait wait = { .address = STATIC_LOCK };
	const struct name name = { fixture_key(&wait).lock, NAME_LOCK, .text = "queue_lock" };
	struct store store;

	fixture_store(&store);
	add_second(&store, 1, 2);
	assert_int_equal(name_table_set(&store.names, &name), 0);
	assert_string_equal(label_of(&store, &wait), "queue_lock");
	store_free(&store);
}

static void a_lock_that_gets_only_an_offset_later_is_described_again(void **state UNUSED)
{
	const struct fixture_wait wait = { .address = STATIC_LOCK,
					   .stack = "send+0x1",
					   .length = 1 };
	struct sample *sample;
	struct store store;

	fixture_store(&store);
	add_second(&store, 1, 2);
	sample = fixture_next(&store);
	fixture_fill(sample, &wait, 1);
	assert_int_equal(
		name_table_set(&sample->names, &(struct name){ fixture_key(&wait).lock, NAME_LOCK,
							       .text = "kmalloc-64+0x8" }),
		0);
	assert_int_equal(store_add(&store, sample), 0);
	assert_string_equal(label_of(&store, &wait), "lock taken in send");
	store_free(&store);
}

static void locks_at_one_offset_of_a_cache_are_grouped_by_their_labels(void **state UNUSED)
{
	const struct fixture_wait waits[] = {
		{ .lock = "kmalloc-64+0x8", .address = 0x1008, .stack = "send+0x1", .length = 1 },
		{ .lock = "kmalloc-64+0x8", .address = 0x2008, .stack = "send+0x2", .length = 1 },
		{ .lock = "kmalloc-64+0x8", .address = 0x3008, .stack = "mount+0x1", .length = 1 },
	};
	uint64_t groups[ARRAY_SIZE(waits)];
	struct store store;

	fixture_store(&store);
	fixture_add(&store, waits, ARRAY_SIZE(waits));
	for (size_t i = 0; i < ARRAY_SIZE(waits); i++) {
		const struct wait_key key = fixture_key(&waits[i]);

		groups[i] = grouping_of(&store, &key, GROUPING_LOCK_NAME);
	}
	assert_int_equal(groups[0], groups[1]);
	assert_int_not_equal(groups[0], groups[2]);
	store_free(&store);
}

RUN_TESTS(cmocka_unit_test(locks_at_one_offset_of_a_cache_are_grouped_by_their_labels),
	  cmocka_unit_test(a_lock_without_a_name_is_described_by_a_telling_caller),
	  cmocka_unit_test(a_label_changes_only_for_a_much_heavier_or_a_lasting_caller),
	  cmocka_unit_test(a_lock_that_gets_only_an_offset_later_is_described_again),
	  cmocka_unit_test(a_name_that_arrives_later_replaces_the_description))
