// SPDX-License-Identifier: MIT
/*
 * The verdict's level and words for one second on the fixture's machine, and its steadiness over
 * many.
 */
#include "model/insights/insight.h"
#include "tests/unit/scenes.h"
#include "tui/format/sentence.h"

#define PROGRAMS " Some locks in programs, such as a database's row locks, cannot be seen."
#define NO_PROGRAMS " Locks inside programs, such as a database's row locks, are not traced."

/* Everything about a second but its waits. */
struct setting {
	unsigned int cpu_ms; /* 0 if it is not known */
	unsigned int asleep_ms, db_cpu_ms, lost;
	bool scoped, spinlocks_silent;
	class_set asked, traced; /* 0 for all */
	unseen_set unseen;
	struct filter filter;
};

#define WAITS(kind, id, ms) .type = (kind), .comm = "a", .tid = (id), .length = (ms)*MILLISECOND
#define MUTEX(id, ms) WAITS(TYPE_MUTEX, id, ms), .lock = "x"
#define FLOCK(id, ms) WAITS(TYPE_FLOCK_WRITE, id, ms), .object = "/x"
#define PAGE(id, ms) WAITS(TYPE_PAGE, id, ms), .object = "/db"

static struct insights insights;
static char text[TEXT_MAX];

static void add_second(struct store *store, const struct setting *setting,
		       const struct fixture_wait *waits, size_t count)
{
	struct sample *sample = fixture_next(store);
	struct usage db = { .cgroup = fixture_key(&(struct fixture_wait){ .cgroup = "/db" }).cgroup,
			    .since = sample->start,
			    .span = SECOND,
			    .time = setting->db_cpu_ms * MILLISECOND,
			    .cpu = USAGE_ALL_CPUS,
			    .known = USAGE_TIME };

	fixture_fill(sample, waits, count);
	sample->lost.waits = setting->lost;
	if (setting->cpu_ms)
		sample->activity = (struct activity){ { setting->cpu_ms * MILLISECOND, SECOND },
						      { setting->asleep_ms * MILLISECOND, SECOND },
						      setting->unseen };
	assert_int_equal(array_push(&sample->usage, db), 0);
	assert_int_equal(store_add(store, sample), 0);
}

static void find(const struct store *store, const struct query *query)
{
	struct selection selection = { 0 };

	assert_int_equal(selection_build(&selection, store, query), 0);
	assert_int_equal(insights_find(&insights, &selection), 0);
	assert_in_range(strlen(sentence_statement(text, &insights.verdict.headline, store)), 1, 80);
	sentence_verdict(text, &insights.verdict, store);
	selection_free(&selection);
}

static void judge(struct setting setting, const struct fixture_wait *waits, size_t count)
{
	struct store store;

	fixture_store(&store);
	store.machine.filtered = setting.scoped;
	store.machine.spinlocks_silent = setting.spinlocks_silent;
	store.machine.classes = setting.traced ?: CLASS_SET_ALL;
	add_second(&store, &setting, waits, count);
	insights = (struct insights){ 0 };
	find(&store, &(struct query){ .classes = setting.asked, .filter = &setting.filter });
	store_free(&store);
}

#define WITH(...) ((struct setting){ __VA_ARGS__ })
#define JUDGE(setting, ...) judge(setting, FIXTURE_WAITS(__VA_ARGS__))
#define ASSERT_VERDICT(expected, words)                             \
	do {                                                        \
		assert_string_equal(text, words);                   \
		assert_int_equal(insights.verdict.level, expected); \
	} while (0)

static void waiting_is_set_against_active_time(void **state UNUSED)
{
	JUDGE(WITH(.cpu_ms = 7920, .scoped = true), { MUTEX(1, 80) });
	ASSERT_VERDICT(
		VERDICT_CALM,
		"Locks take 1.0% of these tasks' active time: they are not the problem." PROGRAMS);
	JUDGE(WITH(.cpu_ms = 720), { MUTEX(1, 80) });
	ASSERT_VERDICT(VERDICT_NOTABLE, "Locks take 10% of all active time.");
	JUDGE(WITH(.cpu_ms = 2000), { MUTEX(1, 1000) }, { FLOCK(2, 1000) });
	ASSERT_VERDICT(VERDICT_SEVERE,
		       "Locks take 50% of all active time: 2.0 tasks wait on average.");
	/* Spinning is part of the CPU time. */
	JUDGE(WITH(.cpu_ms = 1000), { WAITS(TYPE_SPINLOCK, 1, 250), .lock = "x" });
	ASSERT_VERDICT(VERDICT_NOTABLE, "Locks take 25% of all active time.");
}

static void a_long_window_does_not_average_a_burst_away(void **state UNUSED)
{
	const struct fixture_wait queue[] = { { FLOCK(1, 1000) },
					      { FLOCK(2, 1000) },
					      { FLOCK(3, 1000) } };
	struct store store;

	fixture_store(&store);
	for (int second = 0; second < 600; second++)
		add_second(&store, &WITH(.cpu_ms = 2000), queue,
			   (second >= 60 && second < 65) || second == 500 ? ARRAY_SIZE(queue) : 0);
	insights = (struct insights){ 0 };
	find(&store, &(struct query){ .span = SPAN_SINCE_START });
	assert_contains(text, "Locks held up 3.0 tasks for 5.00 s from 2026-01-02 03:05:05. ");
	assert_null(strstr(text, "not the problem"));
	assert_int_equal(insights.verdict.level, VERDICT_NOTABLE);
	assert_int_equal(insights.verdict.noted, CLASS_BIT(CLASS_FILE));

	/* One busy second is no burst, and neither is waiting that was not asked for. */
	find(&store, &(struct query){ .span = 500 * SECOND });
	assert_int_equal(insights.verdict.level, VERDICT_CALM);
	find(&store,
	     &(struct query){ .span = SPAN_SINCE_START, .classes = CLASS_BIT(CLASS_KERNEL) });
	assert_int_equal(insights.verdict.level, VERDICT_CALM);
	store_free(&store);
}

static void a_few_milliseconds_are_calm_whatever_their_share(void **state UNUSED)
{
	JUDGE(WITH(.cpu_ms = 1), { MUTEX(1, 4) }, { PAGE(2, 9) });
	ASSERT_VERDICT(
		VERDICT_CALM,
		"Tasks waited 4.00 ms for locks in 1.00 s, so those are not the problem." PROGRAMS);
	assert_int_equal(insights.verdict.noted, 0);
	assert_int_equal(insights.count, 0);
	judge(WITH(.cpu_ms = 1), NULL, 0);
	ASSERT_VERDICT(
		VERDICT_CALM,
		"No task waited for locks in 1.00 s, so those are not the problem." PROGRAMS);
}

static void stuck_tasks_are_never_calm(void **state UNUSED)
{
	JUDGE(WITH(.cpu_ms = 900000),
	      { FLOCK(1, 200), .holder = "a", .holder_tid = 2, .open = true },
	      { FLOCK(2, 200), .holder = "a", .holder_tid = 1, .open = true });
	assert_non_null(strstr(text, "Tasks are deadlocked until one of them times out"));
	assert_int_equal(insights.verdict.level, VERDICT_SEVERE);
	assert_true(verdict_notes_class(&insights.verdict, CLASS_FILE));

	JUDGE(WITH(.cpu_ms = 900000),
	      { MUTEX(1, 3000), .holder = "a", .holder_tid = 2, .open = true },
	      { MUTEX(2, 3000), .holder = "a", .holder_tid = 1, .open = true });
	assert_non_null(strstr(text, "Tasks are deadlocked."));

	JUDGE(WITH(.cpu_ms = 8000), { WAITS(TYPE_PCPU_SEM_READ, 1, 20), .lock = FROZEN_FILE_SYSTEM,
				      .object = "/mnt", .open = true });
	assert_non_null(strstr(text, "A frozen file system has stopped a task."));
	assert_int_equal(insights.verdict.level, VERDICT_SEVERE);

	JUDGE(WITH(.cpu_ms = 8000, .asked = CLASS_BIT(CLASS_KERNEL)),
	      { PAGE(1, 3000), .open = true });
	ASSERT_VERDICT(
		VERDICT_NOTABLE,
		"A task is stuck in uninterruptible sleep. No task waited for kernel locks in 1.00 s. Left out of this report: file locks, user locks and blocked tasks." NO_PROGRAMS);
	JUDGE(WITH(.cpu_ms = 900000), { MUTEX(1, 60000), .open = true });
	assert_int_equal(insights.verdict.level, VERDICT_SEVERE);
}

static void a_stalled_service_on_a_busy_machine_is_notable(void **state UNUSED)
{
	const struct setting busy = { .cpu_ms = 200000, .db_cpu_ms = 400 };

	JUDGE(busy, { MUTEX(1, 800) });
	ASSERT_VERDICT(VERDICT_NOTABLE,
		       "Locks take 0.4% of all active time, but a[1] waits 80% of the time.");
	assert_string_equal(insights.items[0].rule, "dominant_lock");
	JUDGE(busy, { MUTEX(1, 300), .cgroup = "/db" }, { MUTEX(2, 300), .cgroup = "/db" });
	ASSERT_VERDICT(VERDICT_NOTABLE,
		       "Locks take 0.3% of all active time, but 60% in cgroup /db.");
	JUDGE(busy, { FLOCK(1, 400) }, { FLOCK(2, 400) }, { FLOCK(3, 400) });
	ASSERT_VERDICT(VERDICT_NOTABLE,
		       "Locks take 0.6% of all active time, but 1.2 tasks queue in one place.");
	JUDGE(busy, { FLOCK(1, 400) }, { MUTEX(2, 400) });
	assert_int_equal(insights.verdict.level, VERDICT_CALM);
}

static void it_turns_to_blocked_tasks(void **state UNUSED)
{
	JUDGE(WITH(.cpu_ms = 490, .scoped = true), { PAGE(1, 900), .count = 5 }, { MUTEX(2, 10) });
	ASSERT_VERDICT(
		VERDICT_SEVERE,
		"On average 4.5 tasks are blocked, mostly on pages of /db. That is 90% of these tasks' active time. Locks take 0.2%." PROGRAMS);
	assert_int_equal(insights.verdict.noted, CLASS_BIT(CLASS_BLOCKED));
	/* The finding would say the same, so only programs get it. */
	assert_int_equal(insights.count, 0);
	assert_string_equal(insights.items[0].rule, "blocked_on");

	JUDGE(WITH(.cpu_ms = 100), { PAGE(1, 900) }, { MUTEX(2, 1000), .count = 2 });
	ASSERT_VERDICT(VERDICT_SEVERE,
		       "Locks take 67% of all active time: 2.0 tasks wait on average.");
	assert_int_equal(insights.count, 2);
	assert_string_equal(insights.items[1].rule, "blocked_on");
}

static void a_build_is_not_blocked_by_starting_its_jobs(void **state UNUSED)
{
	JUDGE(WITH(.cpu_ms = 999, .scoped = true), { WAITS(TYPE_VFORK, 1, 30), .count = 30 },
	      { MUTEX(2, 1) });
	ASSERT_VERDICT(
		VERDICT_CALM,
		"Locks take 0.1% of these tasks' active time: they are not the problem." PROGRAMS);
	assert_int_equal(insights.verdict.noted, 0);
	JUDGE(WITH(.cpu_ms = 999), { WAITS(TYPE_VFORK, 1, 3000), .open = true });
	assert_int_equal(insights.verdict.level, VERDICT_NOTABLE);
	assert_string_equal(insights.items[0].rule, "blocked_tasks");
}

static void it_names_what_was_not_seen(void **state UNUSED)
{
	JUDGE(WITH(.cpu_ms = 1000, .asleep_ms = 47000, .scoped = true), { MUTEX(1, 2) });
	ASSERT_VERDICT(
		VERDICT_CALM,
		"These tasks mostly sleep in ways that are not traced: 47 of them on average. They may be idle, or wait for locks that cannot be seen, such as a database's row locks. Locks take 0.2% of these tasks' active time.");
	JUDGE(WITH(.cpu_ms = 1000, .asleep_ms = 3000, .scoped = true), { MUTEX(1, 2) });
	assert_null(strstr(text, "sleep"));

	JUDGE(WITH(.cpu_ms = 1000, .traced = CLASS_BIT(CLASS_KERNEL)), { MUTEX(1, 2) });
	ASSERT_VERDICT(
		VERDICT_CALM,
		"Kernel locks take 0.2% of all active time: they are not the problem. Not traced in this run: file locks, user locks and blocked tasks." NO_PROGRAMS);
	JUDGE(WITH(.cpu_ms = 1000, .spinlocks_silent = true), { MUTEX(1, 2) });
	ASSERT_VERDICT(
		VERDICT_CALM,
		"Sleeping locks take 0.2% of all active time: they are not the problem. Spinlocks cannot be seen here." PROGRAMS);
	JUDGE(WITH(.cpu_ms = 1000, .lost = 500), { MUTEX(1, 2) });
	ASSERT_VERDICT(
		VERDICT_NOTABLE,
		"Locks may matter more than the traced waits show. Locks take 0.2% of all active time. 500 waits were lost." PROGRAMS);
	judge(WITH(.traced = CLASS_BIT(CLASS_KERNEL), .asked = CLASS_BIT(CLASS_FILE)), NULL, 0);
	assert_non_null(strstr(text, "There is no verdict"));
	assert_int_equal(insights.verdict.level, VERDICT_NOTABLE);
}

static void user_locks_count_and_unseen_ones_forbid_an_all_clear(void **state UNUSED)
{
	const unseen_set two = UNSEEN_BIT(UNSEEN_JAVA) | UNSEEN_BIT(UNSEEN_DATABASE);

	JUDGE(WITH(.cpu_ms = 720), { WAITS(TYPE_USER_MUTEX, 1, 80), .lock = "x" });
	ASSERT_VERDICT(VERDICT_NOTABLE, "Locks take 10% of all active time.");
	assert_int_equal(insights.verdict.noted, CLASS_BIT(CLASS_USER));
	JUDGE(WITH(.cpu_ms = 1000, .scoped = true, .unseen = UNSEEN_BIT(UNSEEN_GO)),
	      { MUTEX(1, 2) });
	ASSERT_VERDICT(
		VERDICT_CALM,
		"Locks take 0.2% of these tasks' active time. Spinning in user space and Go's mutexes cannot be seen.");
	JUDGE(WITH(.cpu_ms = 720, .scoped = true, .unseen = two), { MUTEX(1, 80) });
	ASSERT_VERDICT(
		VERDICT_NOTABLE,
		"Locks take 10% of these tasks' active time. Spinning in user space, Java's ReentrantLock and a database's row and table locks cannot be seen.");
}

static void without_active_time_it_counts_tasks(void **state UNUSED)
{
	uint32_t pid = 1;

	JUDGE(WITH(.cpu_ms = 0), { MUTEX(1, 500) });
	ASSERT_VERDICT(VERDICT_NOTABLE, "On average 0.5 tasks wait for locks.");
	JUDGE(WITH(.cpu_ms = 1000, .filter.types = TYPE_BIT(TYPE_MUTEX)), { MUTEX(1, 2) },
	      { FLOCK(2, 900) });
	ASSERT_VERDICT(
		VERDICT_CALM,
		"Tasks waited 2.00 ms for the selected locks in 1.00 s. Other waits were not looked at.");
	/* A scope that is applied only in a replay has no CPU time of its own. */
	JUDGE(WITH(.cpu_ms = 90000, .filter.pids = { .items = &pid, .count = 1 }),
	      { MUTEX(1, 300) });
	ASSERT_VERDICT(VERDICT_NOTABLE,
		       "On average 0.3 tasks wait for locks. Other waits were not looked at.");
}

static void active_time_survives_merging(void **state UNUSED)
{
	struct store store;

	fixture_store(&store);
	store.limits.intervals = 4;
	/* One reading in ten is missing. */
	for (unsigned int second = 0; second < 100; second++)
		add_second(&store, &WITH(.cpu_ms = second % 10 ? 900 : 0),
			   FIXTURE_WAITS({ MUTEX(1, 100) }));
	assert_in_range(store.intervals.count, 1, 4);
	find(&store, &(struct query){ .span = SPAN_SINCE_START });
	ASSERT_VERDICT(VERDICT_NOTABLE, "Locks take 10% of all active time.");
	store_free(&store);
}

/* Counts the changes of level or findings in 200 reports, whose waits vary by a fifth either way.
 */
static unsigned int count_changes(unsigned int x_ms, unsigned int other_ms, bool remember)
{
	uint64_t seed = x_ms, before = 0;
	unsigned int changes = 0;
	struct store store;

	fixture_store(&store);
	insights = (struct insights){ 0 };
	for (int second = 0; second < 200; second++) {
		uint64_t ms = x_ms * (80 + fixture_random(&seed, 41)) / 100, now;

		add_second(&store, &WITH(.cpu_ms = 1900),
			   FIXTURE_WAITS({ MUTEX(1, ms / 4), .count = 4 },
					 { WAITS(TYPE_MUTEX, 2, other_ms), .lock = "(other)" }));
		if (!remember)
			insights = (struct insights){ 0 };
		find(&store, &(struct query){ .span = SPAN_LAST_INTERVAL });
		now = (uint64_t)insights.fired << 32 | insights.verdict.noted << 2 |
		      insights.verdict.level;
		changes += second && now != before;
		before = now;
	}
	store_free(&store);
	return changes;
}

static void nothing_flickers_around_a_threshold(void **state UNUSED)
{
	/* At the thresholds of: a class that is noted, notable, severe, and a dominant lock. */
	static const unsigned int loads[][2] = { { 50, 0 }, { 100, 0 }, { 1500, 0 }, { 400, 600 } };

	for (size_t i = 0; i < ARRAY_SIZE(loads); i++) {
		assert_in_range(count_changes(loads[i][0], loads[i][1], false), 50, 200);
		assert_in_range(count_changes(loads[i][0], loads[i][1], true), 0, 1);
	}
}

static void a_named_holder_stays_until_it_has_little_blame(void **state UNUSED)
{
	static const struct {
		unsigned int ms;
		const char *ending;
	} steps[] = { { 550, "x." },
		      { 650, "x, mostly held by b[2]." },
		      { 450, "x, often held by b[2]." },
		      { 300, "x." } };
	struct store store;

	fixture_store(&store);
	insights = (struct insights){ 0 };
	for (size_t i = 0; i < ARRAY_SIZE(steps); i++) {
		add_second(&store, &WITH(.cpu_ms = 1000),
			   FIXTURE_WAITS({ MUTEX(1, steps[i].ms), .holder = "b", .holder_tid = 2 },
					 { MUTEX(1, 1000 - steps[i].ms) }));
		find(&store, &(struct query){ 0 });
		assert_string_equal(strrchr(sentence_of(text, insights.items, &store), 'x'),
				    steps[i].ending);
	}
	store_free(&store);
}

static void a_verdict_ends_with_its_cause_and_does_not_travel_in_time(void **state UNUSED)
{
	static const unsigned int lengths[] = { 80, 80, 200, 80, 20 };
	struct store store;

	fixture_store(&store);
	insights = (struct insights){ 0 };
	for (size_t i = 0; i < ARRAY_SIZE(lengths); i++)
		add_second(&store, &WITH(.cpu_ms = 1900), FIXTURE_WAITS({ MUTEX(1, lengths[i]) }));
	for (size_t i = 0; i < ARRAY_SIZE(lengths); i++) {
		find(&store, &(struct query){ .end = store.intervals.items[i].end });
		assert_int_equal(insights.verdict.level,
				 i == 2 || i == 3 ? VERDICT_NOTABLE : VERDICT_CALM);
	}
	find(&store, &(struct query){ .end = store.intervals.items[2].end });
	find(&store, &(struct query){ .end = store.intervals.items[1].end });
	assert_int_equal(insights.verdict.level, VERDICT_CALM);
	store_free(&store);
}

RUN_TESTS(cmocka_unit_test(a_long_window_does_not_average_a_burst_away),
	  cmocka_unit_test(waiting_is_set_against_active_time),
	  cmocka_unit_test(a_few_milliseconds_are_calm_whatever_their_share),
	  cmocka_unit_test(stuck_tasks_are_never_calm),
	  cmocka_unit_test(a_stalled_service_on_a_busy_machine_is_notable),
	  cmocka_unit_test(it_turns_to_blocked_tasks),
	  cmocka_unit_test(a_build_is_not_blocked_by_starting_its_jobs),
	  cmocka_unit_test(it_names_what_was_not_seen),
	  cmocka_unit_test(user_locks_count_and_unseen_ones_forbid_an_all_clear),
	  cmocka_unit_test(without_active_time_it_counts_tasks),
	  cmocka_unit_test(active_time_survives_merging),
	  cmocka_unit_test(nothing_flickers_around_a_threshold),
	  cmocka_unit_test(a_named_holder_stays_until_it_has_little_blame),
	  cmocka_unit_test(a_verdict_ends_with_its_cause_and_does_not_travel_in_time))
