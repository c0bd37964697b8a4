// SPDX-License-Identifier: MIT
/* The reader's queue and helpers, with a handler that blocks or crashes when told to. */
#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#include "model/programs/reader.h"
#include "model/programs/reader_pool.h"
#include "model/programs/reader_queue.h"
#include "tests/unit/fixture.h"

#define PATIENCE (60 * SECOND)
#define REPLIES_MAX 4096
#define IMPOSTOR 666

enum order {
	ECHO,
	BLOCK,
	CRASH,
	TELL_HELPER,
};

/* The helpers share this with the test. */
static struct {
	_Atomic bool unblocked;
	_Atomic unsigned int blocked;
} * shared;

static struct reader *reader;
static struct reader_message replies[REPLIES_MAX];
static int first_words[REPLIES_MAX];
static size_t reply_count;

static size_t obey(struct address_space *space UNUSED, const void *payload, size_t size,
		   void *reply)
{
	enum order order = *(const enum order *)payload;

	memcpy(reply, payload, size);
	if (order == CRASH)
		kill(getpid(), SIGKILL);
	if (order == TELL_HELPER)
		*(pid_t *)reply = getpid();
	shared->blocked += order == BLOCK;
	/* One long sleep, since a helper that polls would not count as blocked. */
	if (order == BLOCK && !shared->unblocked)
		pause();
	return size;
}

/* This takes the place of the table in reader_kinds.c. */
reader_handler *const reader_handlers[READER_KINDS] = { [READ_FRAME_NAMES] = obey };

static bool is_instance(void *context UNUSED, uint32_t pid UNUSED, uint64_t instance)
{
	return instance != IMPOSTOR;
}

static void keep_reply(void *context UNUSED, const struct reader_message *reply)
{
	assert_in_range(reply_count, 0, REPLIES_MAX - 1);
	first_words[reply_count] = reply->size ? *(const int *)reply->payload : -1;
	replies[reply_count++] = *reply;
}

static int open_reader(void **state UNUSED)
{
	shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1,
		      0);
	reply_count = 0;
	if (reader_open(&reader, is_instance, NULL))
		return -1;
	reader_listen(reader, READ_FRAME_NAMES, keep_reply, NULL);
	return 0;
}

static int close_reader(void **state UNUSED)
{
	reader_close(reader);
	return munmap(shared, sizeof(*shared));
}

static bool ask_about(pid_t pid, uint64_t instance, uint64_t id, enum order order, size_t size)
{
	static enum order payload[READER_PAYLOAD_MAX / sizeof(order)];

	payload[0] = order;
	return reader_ask(reader, &(struct reader_message){ .kind = READ_FRAME_NAMES,
							    .pid = (uint32_t)pid,
							    .instance = instance,
							    .id = id,
							    .payload = payload,
							    .size = size });
}

/* All instances are this process, which is_instance() does not mind. */
static void ask(uint64_t instance, uint64_t id, enum order order)
{
	assert_true(ask_about(getpid(), instance, id, order, sizeof(order)));
}

#define WORK_UNTIL(condition)                                                          \
	for (uint64_t deadline = clock_now() + PATIENCE; !(condition); usleep(1000)) { \
		assert_true(clock_now() < deadline);                                   \
		reader_work(reader, clock_now() + 10 * MILLISECOND);                   \
	}

static void a_burst_of_requests_is_answered_whole_and_in_order(void **state UNUSED)
{
	for (uint64_t id = 0; id < 1500; id++)
		assert_true(ask_about(getpid(), 1, id, ECHO, id % 10 ? 512 : READER_PAYLOAD_MAX));
	WORK_UNTIL(reply_count == 1500);
	for (uint64_t id = 0; id < 1500; id++) {
		assert_int_equal(replies[id].id, id);
		assert_int_equal(replies[id].size, id % 10 ? 512 : READER_PAYLOAD_MAX);
	}
}

static void another_instance_or_a_missing_process_gives_an_error(void **state UNUSED)
{
	ask(IMPOSTOR, 0, ECHO);
	ask(IMPOSTOR, 1, ECHO);
	assert_true(ask_about(INT32_MAX, 1, 2, ECHO, sizeof(enum order)));
	assert_true(ask_about(0, 2, 3, ECHO, sizeof(enum order)));
	WORK_UNTIL(reply_count == 4);
	for (size_t at = 0; at < 4; at++) {
		assert_int_equal(replies[at].err, -ESRCH);
		assert_int_equal(replies[at].size, 0);
	}
}

static void more_stuck_processes_than_helpers_do_not_stop_the_rest(void **state UNUSED)
{
	for (uint64_t instance = 1; instance <= POOL_ALIVE_MAX + 1; instance++)
		ask(instance, 0, BLOCK);
	WORK_UNTIL(shared->blocked > POOL_ALIVE_MAX);
	ask(100, 7, ECHO);
	WORK_UNTIL(reply_count);
	assert_int_equal(replies[0].id, 7);
	assert_int_equal(replies[0].err, 0);

	/* Those whose helpers were killed for the sake of others get their turn again. */
	shared->unblocked = true;
	WORK_UNTIL(reply_count >= 2);
	assert_int_equal(replies[1].err, 0);
	assert_int_equal(reader_health(reader).crashes, 0);
}

static void a_process_that_crashes_helpers_costs_only_its_own_replies(void **state UNUSED)
{
	ask(1, 0, ECHO);
	ask(1, 1, CRASH);
	ask(1, 2, ECHO);
	WORK_UNTIL(reply_count == 3);
	ask(2, 3, ECHO);
	WORK_UNTIL(reply_count == 4);
	for (size_t at = 0; at < 4; at++)
		assert_int_equal(replies[at].err, at == 1 || at == 2 ? -EIO : 0);
	assert_int_equal(reader_health(reader).crashes, 1);
}

static void a_helper_that_is_killed_is_replaced_and_still_counts_as_ours(void **state UNUSED)
{
	ask(1, 0, TELL_HELPER);
	WORK_UNTIL(reply_count == 1);
	assert_true(reader_owns(reader, first_words[0]));
	assert_false(reader_owns(reader, getpid()));
	assert_int_equal(kill(first_words[0], SIGKILL), 0);
	ask(1, 1, TELL_HELPER);
	WORK_UNTIL(kill(first_words[0], 0));
	assert_true(reader_owns(reader, first_words[0]));
	WORK_UNTIL(reply_count == 2);
	assert_int_equal(replies[1].err, 0);
	assert_int_not_equal(first_words[1], first_words[0]);
}

static void a_full_queue_refuses_and_then_gives_up_on_a_stuck_process(void **state UNUSED)
{
	size_t accepted = 0;

	while (ask_about(getpid(), 1, accepted, BLOCK, READER_PAYLOAD_MAX))
		assert_in_range(++accepted, 1, QUEUE_KIND_BYTES_MAX / READER_PAYLOAD_MAX);
	WORK_UNTIL(ask_about(getpid(), 2, 0, ECHO, READER_PAYLOAD_MAX));
	WORK_UNTIL(reply_count == accepted + 1);
	for (size_t at = 0; at <= accepted; at++)
		assert_int_equal(replies[at].err, at < accepted ? -ETIMEDOUT : 0);
}

static size_t count_descriptors(pid_t pid)
{
	size_t count = 0;
	char path[64];

	for (int fd = 0; fd < 4 * HELPER_DESCRIPTORS_MAX; fd++) {
		snprintf(path, sizeof(path), "/proc/%d/fd/%d", pid, fd);
		count += readlink(path, &(char){ 0 }, 1) > 0;
	}
	return count;
}

static void a_thousand_processes_leave_a_bounded_number_of_descriptors(void **state UNUSED)
{
	for (uint64_t instance = 1000; instance < 2000; instance++)
		ask(instance, 0, TELL_HELPER);
	WORK_UNTIL(reply_count == 1000);
	for (size_t at = 0; at < 1000; at++)
		assert_int_equal(replies[at].err, 0);
	/* Only root may look at a helper. */
	if (!geteuid())
		assert_in_range(count_descriptors(first_words[0]), 1, HELPER_DESCRIPTORS_MAX + 50);
}

#define READER_TEST(test) cmocka_unit_test_setup_teardown(test, open_reader, close_reader)

RUN_TESTS(READER_TEST(a_burst_of_requests_is_answered_whole_and_in_order),
	  READER_TEST(another_instance_or_a_missing_process_gives_an_error),
	  READER_TEST(more_stuck_processes_than_helpers_do_not_stop_the_rest),
	  READER_TEST(a_process_that_crashes_helpers_costs_only_its_own_replies),
	  READER_TEST(a_helper_that_is_killed_is_replaced_and_still_counts_as_ours),
	  READER_TEST(a_full_queue_refuses_and_then_gives_up_on_a_stuck_process),
	  READER_TEST(a_thousand_processes_leave_a_bounded_number_of_descriptors))
