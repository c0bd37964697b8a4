// SPDX-License-Identifier: MIT
#include "tests/unit/scenes.h"

#define IMAGE_START 0xffffffff81000000
#define IMAGE_END 0xffffffff84000000
#define IN_IMAGE 0xffffffff83001000

static void vmlinux_is_suggested_only_where_it_would_help(void **state UNUSED)
{
	static const struct {
		const char *options, *name;
		uint64_t address, unnamed_end, length;
		bool suggested;
	} cases[] = {
		{ "-l", NULL, IN_IMAGE, IMAGE_END, 10, true },
		{ "--format html", NULL, IN_IMAGE, IMAGE_END, 10, true },
		{ "-l", NULL, IN_IMAGE, IMAGE_END, 1, false },
		{ "-l", NULL, IN_IMAGE, 0, 10, false },
		{ "-l", "zone.lock", IN_IMAGE, IMAGE_END, 10, false },
		{ "-l", NULL, 0xffffffffc0001000, IMAGE_END, 10, false },
		{ "-l", NULL, 0xffff888000001000, IMAGE_END, 10, false },
		{ "-t", NULL, IN_IMAGE, IMAGE_END, 10, false },
		{ "-l --format json", NULL, IN_IMAGE, IMAGE_END, 10, false },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const struct fixture_wait waits[] = {
			{ .lock = "inode.i_lock", .length = 30 * MICROSECOND },
			{ .lock = cases[i].name,
			  .address = cases[i].address,
			  .length = cases[i].length * MICROSECOND },
		};
		struct store store;
		char *text;

		fixture_store(&store);
		store.machine.unnamed_start = cases[i].unnamed_end ? IMAGE_START : 0;
		store.machine.unnamed_end = cases[i].unnamed_end;
		fixture_add(&store, waits, ARRAY_SIZE(waits));
		text = scene_report(&store, cases[i].options);
		if (!!strstr(text, "--vmlinux") != cases[i].suggested)
			fail_msg("Case %zu gives:\n%s", i, text);
		if (cases[i].suggested)
			assert_contains(text, "Static locks without names have 25% of the waiting");
		free(text);
		store_free(&store);
	}
}

RUN_TESTS(cmocka_unit_test(vmlinux_is_suggested_only_where_it_would_help))
