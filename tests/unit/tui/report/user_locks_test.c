// SPDX-License-Identifier: MIT
/*
 * User locks in each format and on the screen, with the frames of C++, Rust and a stripped program.
 */
#include "tests/unit/screen.h"

static void check(const char *words, const char *const *parts, const char *absent)
{
	struct store store;
	char *text;

	fixture_store(&store);
	scene_user_locks(&store);
	text = scene_report(&store, words);
	for (; *parts; parts++)
		assert_contains(text, *parts);
	if (strstr(text, absent))
		fail_msg("'%s' is in:\n%s", absent, text);
	free(text);
	store_free(&store);
}

#define HAS(...) ((const char *const[]){ __VA_ARGS__, NULL })

static void programs_get_them_only_on_request(void **state UNUSED)
{
	check("--format json -l", HAS("\"rows\":[]"), "table_lock");
	check("--format json -l -Y futex",
	      HAS("\"type\":\"futex\"", "\"name\":null", "\"object\":\"db[90]\"",
		  "\"label\":\"lock taken in db+0x4a21a\"", "\"class\":\"user\""),
	      "table_lock");
}

static void text_lists_locks_callers_and_holders(void **state UNUSED)
{
	check("-b",
	      HAS("User locks:    1760 waits took 5.00 s",
		  "72% of the waiting is for kv::table_lock of kv[70], held by flusher[72], which is asleep.",
		  "lock taken in <[u8; 4] as api::Key>::find", "?futex", "User locks: Holders"),
	      "not traced");
	check("-b -Y futex -l", HAS("lock taken in db+0x4a21a   db[90]"), "api");
}

static void frames_stay_whole(void **state UNUSED)
{
	check("--class user --format folded -q",
	      HAS("(anonymous namespace)::serve (kv);kv::Table<int, long>::operator+ (kv);[user-mutex] 3600000000\n",
		  "<[u8: 4] as api::Key>::find (api);", "db+0x1200;db+0x4a21a;[futex] 200000000\n"),
	      "u8;");
	check("--class user --format csv",
	      HAS("\"kv::Table<int, long>::operator++0x1a table.cc:12 (kv)\""), "?futex");
	check("--class user --format openmetrics --view caller,lock",
	      HAS("caller=\"kv::Table<int, long>::operator+ (kv)\"", "caller=\"db+0x4a21a\"",
		  "class=\"user\",lock=\"kv::table_lock\""),
	      "55d0c0de4040");
	check("--format html", HAS("<h2 id=user>", "kv::Table&#60;int, long&#62;::operator+ "),
	      "<int");
	check("--class user -L table_lock -S operator+ -lq", HAS("kv::table_lock"), "api[80]");
}

static void the_screen_shows_them_beside_other_locks(void **state UNUSED)
{
	open_screen(scene_user_locks, "", 80, 24);
	assert_screen("user-callers", press("1"));
	assert_screen("user-locks", press("3"));
	assert_contains(press("Tc"), "1.20 s       1200");
}

static void details_have_the_holders_stack(void **state UNUSED)
{
	open_screen(scene_user_locks, "-l", 160, 50);
	assert_screen("user-details", press("\n"));
}

/* Frames are named in a helper process, which may answer after a lock's last wait. */
static void a_late_stack_still_labels_its_lock(void **state UNUSED)
{
	const struct fixture_wait wait = { .comm = "a",
					   .tid = 1,
					   .object = "a[1]",
					   .address = 64,
					   .type = TYPE_USER_MUTEX,
					   .stack = "put+0x1 (a)",
					   .length = MILLISECOND };
	struct name stack = { .id = fixture_key(&wait).stack, .kind = NAME_STACK };
	struct store store;
	struct sample *sample = fixture_sample(0);

	fixture_store(&store);
	fixture_fill(sample, &wait, 1);
	assert_int_equal(name_table_set(&sample->names, &stack), 0);
	assert_int_equal(store_add(&store, sample), 0);
	assert_string_equal(store_lock_name(&store, store.keys.items)->description,
			    "unnamed user-mutex");
	sample = fixture_next(&store);
	stack.text = (char *)wait.stack;
	assert_int_equal(name_table_set(&sample->names, &stack), 0);
	assert_int_equal(store_add(&store, sample), 0);
	assert_string_equal(store_lock_name(&store, store.keys.items)->description,
			    "lock taken in put");
	store_free(&store);
}

RUN_TESTS(cmocka_unit_test(programs_get_them_only_on_request),
	  cmocka_unit_test(text_lists_locks_callers_and_holders),
	  cmocka_unit_test(frames_stay_whole), TEST(the_screen_shows_them_beside_other_locks),
	  TEST(details_have_the_holders_stack),
	  cmocka_unit_test(a_late_stack_still_labels_its_lock))
