// SPDX-License-Identifier: MIT
/* The helper process that reads cgroups' CPU usage. */
#include "model/cgroup/usage_helper.h"
#include "tests/unit/fixture.h"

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

RUN_TESTS(cmocka_unit_test(a_cgroup_that_is_watched_again_goes_on_from_its_last_reading))
