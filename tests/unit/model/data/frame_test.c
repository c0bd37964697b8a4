// SPDX-License-Identifier: MIT
#include "model/data/frame.h"
#include "tests/unit/fixture.h"

static void a_site_is_a_function_or_a_place_in_a_file(void **state UNUSED)
{
	static const char *const frames[][2] = {
		{ "flush+0x1a store.cc:12 (server)", "flush" },
		{ "Big::operator++0x1a (libstdc++.so.6)", "Big::operator+" },
		{ "It::operator+++0x4 (a)\nmain+0x1 (a)", "It::operator++" },
		{ "<[u8; 4] as Add<a+0xg>>::add+0x3c (api)", "<[u8; 4] as Add<a+0xg>>::add" },
		{ "libstdc++.so.6+0xd44a3\nmain+0x1 (a)", "libstdc++.so.6+0xd44a3" },
		{ "JS:*run /app/a b.js:3\nmain+0x1 (a)", "JS:*run /app/a b.js:3" },
		{ "", "" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(frames); i++)
		assert_int_equal(frame_site_length(frames[i][0]), strlen(frames[i][1]));
}

static void only_an_address_is_bare(void **state UNUSED)
{
	assert_true(frame_split("7f3a5c21\nmain+0x1 (a)").bare);
	assert_false(frame_split("add+0x1 (a)").bare);
	assert_false(frame_split("dd+0x1200").bare);
}

RUN_TESTS(cmocka_unit_test(a_site_is_a_function_or_a_place_in_a_file),
	  cmocka_unit_test(only_an_address_is_bare))
