// SPDX-License-Identifier: MIT
/*
 * Each rule, with waits for which it fires and nearly the same waits for which it stays silent.
 */
#include "model/insights/advice.h"
#include "model/insights/insight.h"
#include "model/symbols/frames.h"
#include "tests/unit/scenes.h"
#include "tui/format/sentence.h"

static const char *tried[INSIGHTS_MAX * 16];
static size_t tried_count;

/* What the next check's sample has besides its waits. */
static struct {
	uint64_t in_lock, lost;
	uint64_t cpu;			    /* if it is known */
	class_set classes;		    /* of the query */
	const struct fixture_wait *earlier; /* two waits in the second before it */
	unsigned int idle_seconds;	    /* that follow it */
} extras;

/* @sentence is NULL where the rule must stay silent. */
static void check(const char *rule, const char *sentence, const struct fixture_wait *waits,
		  size_t count)
{
	struct selection selection = { 0 };
	struct insights insights = { 0 };
	struct sample *sample = fixture_sample(extras.earlier != NULL);
	struct store store;
	char text[TEXT_MAX] = "";

	fixture_store(&store);
	store.machine.frequency = 11;
	if (extras.earlier)
		fixture_add(&store, extras.earlier, 2);
	fixture_fill(sample, waits, count);
	sample->lost.waits = extras.lost;
	sample->activity.cpu = (struct time_spent){ extras.cpu, extras.cpu ? SECOND : 0 };
	assert_int_equal(array_push(&sample->hot,
				    (struct hotspot){ ID_OTHER, extras.in_lock, true, ID_NONE }),
			 0);
	assert_int_equal(store_add(&store, sample), 0);
	for (; extras.idle_seconds; extras.idle_seconds--)
		fixture_add(&store, NULL, 0);
	assert_int_equal(selection_build(&selection, &store,
					 &(struct query){ .span = SPAN_SINCE_START,
							  .classes = extras.classes }),
			 0);
	memset(&extras, 0, sizeof(extras));
	assert_int_equal(insights_find(&insights, &selection), 0);
	for (size_t i = 0; i < insights.total; i++)
		if (!strcmp(insights.items[i].rule, rule))
			sentence_of(text, &insights.items[i], &store);
	selection_free(&selection);
	store_free(&store);
	assert_string_equal(text, sentence ?: "");
	tried[tried_count++] = rule;
}

#define FIRES(rule, sentence, ...) check(rule, sentence, FIXTURE_WAITS(__VA_ARGS__))
#define SILENT(rule, ...) check(rule, NULL, FIXTURE_WAITS(__VA_ARGS__))

#define SLEEPS(who, id, what, ms) \
	.comm = (who), .tid = (id), .lock = (what), .type = TYPE_MUTEX, .length = (ms)*MILLISECOND
#define HELD_BY(who, id) .holder = (who), .holder_tid = (id)
#define SPINS(what, on, ms) \
	.comm = "spinner", .tid = 9, .lock = (what), .cpu = (on), .length = (ms)*MILLISECOND

#define WAITS(kind, who, id, what, ms) \
	.type = (kind), .comm = (who), .tid = (id), .object = (what), .length = (ms)*MILLISECOND
#define FLOCKS(who, id, file, ms) WAITS(TYPE_FLOCK_WRITE, who, id, file, ms)

static void a_cycle_of_old_waits_is_a_deadlock(void **state UNUSED)
{
	FIRES("deadlock",
	      "Deadlock: 2 tasks wait for each other. a[1] has waited 3.00 s for x, which b[2] holds.",
	      { SLEEPS("a", 1, "x", 3000), HELD_BY("b", 2), .open = true },
	      { SLEEPS("b", 2, "y", 3000), HELD_BY("a", 1), .open = true });
	SILENT("deadlock", { SLEEPS("a", 1, "x", 3000), HELD_BY("b", 2), .open = true },
	       { SLEEPS("b", 2, "y", 3000), HELD_BY("c", 3), .open = true });
	SILENT("deadlock", { SLEEPS("a", 1, "x", 3000), HELD_BY("b", 2), .open = true },
	       { SLEEPS("b", 2, "y", 1), HELD_BY("a", 1), .open = true });
	SILENT("deadlock", { SLEEPS("a", 1, "x", 3000), HELD_BY("b", 2), .open = true },
	       { SLEEPS("b", 2, "y", 3000), HELD_BY("a", 1), .open = true,
		 .flags = WAIT_UNCERTAIN });
}

static void a_long_open_wait_is_a_stuck_task(void **state UNUSED)
{
	FIRES("stuck_task",
	      "a[1] has been stuck for 5.00 s on x, held by b[2], which waits for y; the chain of waits ends at c[3].",
	      { SLEEPS("a", 1, "x", 5000), HELD_BY("b", 2), .open = true },
	      { SLEEPS("b", 2, "y", 3000), HELD_BY("c", 3), .open = true });
	FIRES("stuck_task", "a[1] has been stuck for at least 5.00 s on x.",
	      { SLEEPS("a", 1, "x", 5000), .open = true, .flags = WAIT_AT_LEAST });
	SILENT("stuck_task", { SLEEPS("a", 1, "x", 1900), .open = true });
	SILENT("stuck_task", { SLEEPS("a", 1, "x", 5000) });
}

#define AWAITS_THAW(id, mount, ms) \
	WAITS(TYPE_PCPU_SEM_READ, "cp", id, mount, ms), .lock = FROZEN_FILE_SYSTEM, .open = true

static void a_frozen_file_system_is_no_mere_stuck_task(void **state UNUSED)
{
	FIRES("frozen_file_system",
	      "/srv is frozen: 2 tasks wait, the first for at least 5.00 s. Other frozen file systems have stopped 1 more. To thaw it: fsfreeze --unfreeze /srv",
	      { AWAITS_THAW(1, "/srv", 5000), .flags = WAIT_AT_LEAST },
	      { AWAITS_THAW(2, "/srv", 100) }, { AWAITS_THAW(3, "/home", 3000) });
	FIRES("frozen_file_system", "xfs:/ (unreachable) is frozen: 1 task has waited 5.00 s.",
	      { AWAITS_THAW(1, "xfs:/ (unreachable)", 5000) });
	FIRES("stuck_task", "a[2] has been stuck for 3.00 s on x.",
	      { AWAITS_THAW(1, "/srv", 5000) }, { SLEEPS("a", 2, "x", 3000), .open = true });
	SILENT("frozen_file_system",
	       { WAITS(TYPE_PCPU_SEM_READ, "cp", 1, "/srv", 5000), .lock = FROZEN_FILE_SYSTEM });
	SILENT("frozen_file_system", { WAITS(TYPE_PCPU_SEM_READ, "cp", 1, "/srv", 5000),
				       .lock = FREEZING_FILE_SYSTEM, .open = true });
}

static void a_deadlock_can_cross_classes(void **state UNUSED)
{
	FIRES("deadlock",
	      "Deadlock: 2 tasks wait for each other. b[2] has waited 3.00 s for y, which a[1] holds.",
	      { SLEEPS("b", 2, "y", 3000), HELD_BY("a", 1), .open = true },
	      { FLOCKS("a", 1, "/x", 3000), HELD_BY("b", 2), .open = true });
	/* A report of one class is the same whether or not the others were traced. */
	extras.classes = CLASS_BIT(CLASS_KERNEL);
	SILENT("deadlock", { SLEEPS("b", 2, "y", 3000), HELD_BY("a", 1), .open = true },
	       { FLOCKS("a", 1, "/x", 3000), HELD_BY("b", 2), .open = true });
	/* The brief inner wait is only a step in the outer one. */
	FIRES("deadlock",
	      "Deadlock: 2 tasks wait for each other. a[1] has waited 3.00 s for the flock on /x, which b[2] holds.",
	      { FLOCKS("a", 1, "/x", 3000), HELD_BY("b", 2), .open = true },
	      { SLEEPS("b", 2, "z", 1), HELD_BY("c", 3), .open = true },
	      { FLOCKS("b", 2, "/y", 3000), HELD_BY("a", 1), .open = true });
	SILENT("deadlock", { FLOCKS("a", 1, "/x", 3000), HELD_BY("b", 2), .open = true },
	       { FLOCKS("b", 2, "/y", 3000), HELD_BY("a", 1), .open = true, .flags = WAIT_POLLED });
}

static void a_chain_crosses_the_classes_that_are_asked_for(void **state UNUSED)
{
	extras.classes = CLASS_BIT(CLASS_FILE);
	FIRES("stuck_task", "a[1] has been stuck for 5.00 s on the flock on /x, held by b[2].",
	      { FLOCKS("a", 1, "/x", 5000), HELD_BY("b", 2), .open = true },
	      { SLEEPS("b", 2, "y", 900), HELD_BY("c", 3), .open = true });
	FIRES("stuck_task",
	      "a[1] has been stuck for 5.00 s on the flock on /x, held by b[2], which waits for inode.i_rwsem of /y; the chain of waits ends at c[3], which waits for a page of /y.",
	      { FLOCKS("a", 1, "/x", 5000), HELD_BY("b", 2), .open = true },
	      { SLEEPS("b", 2, "inode.i_rwsem", 900), .object = "/y", HELD_BY("c", 3),
		.open = true },
	      { WAITS(TYPE_PAGE, "c", 3, "/y", 800), .open = true });
	/* The holder polls for another lock, but what stops it is the inner wait. */
	FIRES("stuck_task",
	      "a[1] has been stuck for 5.00 s on the flock on /x, held by b[2], which waits for the journal of sda.",
	      { FLOCKS("a", 1, "/x", 5000), HELD_BY("b", 2), .open = true },
	      { FLOCKS("b", 2, "/y", 1500), HELD_BY("c", 3), .open = true, .flags = WAIT_POLLED },
	      { WAITS(TYPE_JOURNAL, "b", 2, "sda", 800), .open = true });
	FIRES("stuck_task",
	      "a[1] has been stuck for 5.00 s on x, held by b[2], which waits for y; the chain of waits ends in a deadlock.",
	      { SLEEPS("a", 1, "x", 5000), HELD_BY("b", 2), .open = true },
	      { SLEEPS("b", 2, "y", 3000), HELD_BY("c", 3), .open = true },
	      { SLEEPS("c", 3, "x", 3000), HELD_BY("b", 2), .open = true });
	SILENT("stuck_task", { WAITS(TYPE_PAGE, "c", 3, "/y", 5000), .open = true });
}

static void one_file_lock_can_dominate(void **state UNUSED)
{
	FIRES("dominant_file_lock",
	      "100% of the waiting for file locks (1.50 s) is for the flock on /x. 2 tasks wait for it now, and b[2] holds it.",
	      { FLOCKS("a", 1, "/x", 900), HELD_BY("b", 2), .open = true },
	      { FLOCKS("c", 3, "/x", 600), HELD_BY("b", 2), .open = true });
	FIRES("dominant_file_lock",
	      "100% of the waiting for file locks (900.00 ms) is for the posix-lock on /db (bytes 0-9). Tasks found it held by b[2]. Its waiters poll, so they may sleep on after it is released.",
	      { WAITS(TYPE_POSIX_LOCK_WRITE, "a", 1, "/db", 900), .lock = "bytes 0-9",
		HELD_BY("b", 2), .flags = WAIT_POLLED });
	SILENT("dominant_file_lock", { FLOCKS("a", 1, "/x", 1) }, { SLEEPS("b", 2, "y", 900) });
	SILENT("dominant_lock", { FLOCKS("a", 1, "/x", 900) }, { SLEEPS("b", 2, "y", 1) });
}

static void blocked_tasks_are_told_by_type_and_object(void **state UNUSED)
{
	FIRES("blocked_on", "On average 1.0 tasks are blocked, mostly on pages of /db.",
	      { WAITS(TYPE_PAGE, "a", 1, "/db", 900) }, { WAITS(TYPE_IO, "b", 2, "sda", 100) });
	FIRES("blocked_on", "On average 1.0 tasks are blocked, mostly on pages of /a and others.",
	      { WAITS(TYPE_PAGE, "a", 1, "/a", 400) }, { WAITS(TYPE_PAGE, "b", 2, "/b", 300) },
	      { WAITS(TYPE_PAGE, "c", 3, "/c", 300) });
	FIRES("blocked_on", "On average 0.9 tasks are blocked, mostly in kernel_clone.",
	      { WAITS(TYPE_SLEEP, "a", 1, NULL, 900), .stack = "kernel_clone\nsys_vfork" });
	SILENT("blocked_on", { WAITS(TYPE_PAGE, "a", 1, "/db", 100) });
	extras.classes = CLASS_BIT(CLASS_KERNEL);
	FIRES("blocked_tasks",
	      "a[1] has been blocked for 9.00 s on a page of /db; 2 tasks are stuck in all.",
	      { WAITS(TYPE_PAGE, "a", 1, "/db", 9000), .open = true },
	      { WAITS(TYPE_IO, "b", 2, "sda", 3000), .open = true });
	SILENT("blocked_tasks", { WAITS(TYPE_PAGE, "a", 1, "/db", 1900), .open = true });
}

static void findings_need_waiting_that_matters(void **state UNUSED)
{
	extras.cpu = SECOND;
	FIRES("dominant_lock", "100% of the waiting (200.00 ms) is for x.",
	      { SLEEPS("a", 1, "x", 200) });
	extras.cpu = 8 * SECOND;
	SILENT("dominant_lock", { SLEEPS("a", 1, "x", 200) });
	SILENT("no_problem", { FLOCKS("a", 1, "/x", 900) });
	SILENT("no_problem", { WAITS(TYPE_PAGE, "a", 1, "/db", 900) });
}

static void rules_about_addresses_ignore_other_classes(void **state UNUSED)
{
	SILENT("shared_line", { SPINS("x", 0, 600), .address = 0x1000 },
	       { FLOCKS("a", 1, "/y", 400), .address = 0x103c });
	SILENT("known_lock", { SLEEPS("a", 1, "x", 900) },
	       { FLOCKS("a", 1, "/y", 900), .lock = "inode.i_rwsem" });
}

static void a_stall_that_is_over_counts_however_long_the_run(void **state UNUSED)
{
	extras.idle_seconds = 300;
	FIRES("past_stall", "a[1] was stuck for 3.00 s on x, held at first by b[2].",
	      { SLEEPS("c", 3, "y", 5) }, { SLEEPS("a", 1, "x", 3000), HELD_BY("b", 2) });
	extras.idle_seconds = 300;
	SILENT("no_problem", { SLEEPS("a", 1, "x", 3000) });
	FIRES("past_stall", "a[1] was stuck for 3.00 s on x.",
	      { SLEEPS("a", 1, "x", 3000), HELD_BY("b", 2), .flags = WAIT_UNCERTAIN });
	FIRES("past_stall", "A wait in (other) lasted at least 3.00 s.",
	      { SLEEPS("(other)", 0, "(other)", 3000), HELD_BY("(other)", 0) });
	SILENT("past_stall", { SLEEPS("a", 1, "x", 1900) });
	SILENT("past_stall", { SLEEPS("a", 1, "x", 3000), .open = true });
}

static void a_deadlock_that_timed_out_is_still_told(void **state UNUSED)
{
	struct fixture_wait earlier[] = {
		{ FLOCKS("a", 1, "/x", 2500), HELD_BY("b", 2), .open = true },
		{ FLOCKS("b", 2, "/y", 2500), HELD_BY("a", 1), .open = true },
	};

	extras.earlier = earlier;
	FIRES("past_stall",
	      "a[1] was stuck for 3.00 s on the flock on /x, in a deadlock of 2 tasks.",
	      { FLOCKS("a", 1, "/x", 3000) });
	earlier[1].holder_tid = 3;
	extras.earlier = earlier;
	FIRES("past_stall", "a[1] was stuck for 3.00 s on the flock on /x.",
	      { FLOCKS("a", 1, "/x", 3000) });
}

static void a_task_blocked_on_no_lock_is_mentioned(void **state UNUSED)
{
	FIRES("blocked_tasks",
	      "a[1] has been blocked for at least 9.00 s, on no lock that can be proven.",
	      { SLEEPS("a", 1, NULL, 9000), .open = true, .flags = WAIT_LOCK_UNKNOWN });
	SILENT("blocked_tasks", { SLEEPS("a", 1, "x", 9000), .open = true });
}

static void a_holder_in_another_cgroup_stalls_it(void **state UNUSED)
{
	FIRES("cgroup_stall",
	      "Cgroup /backup stalls /db: it held the locks for 900.00 ms of that one's waiting, 100% of all.",
	      { SLEEPS("a", 1, "x", 900), .cgroup = "/db", HELD_BY("b", 2),
		.holder_cgroup = "/backup" });
	SILENT("cgroup_stall", { SLEEPS("a", 1, "x", 900), .cgroup = "/db", HELD_BY("b", 2),
				 .holder_cgroup = "/db" });
	SILENT("cgroup_stall", { SLEEPS("a", 1, "x", 900), .cgroup = "/db", HELD_BY("b", 2),
				 .holder_cgroup = "/backup", .flags = WAIT_UNCERTAIN });
}

static void one_lock_can_dominate(void **state UNUSED)
{
	FIRES("dominant_lock", "75% of the waiting (900.00 ms) is for x of /log, held by b[2].",
	      { SLEEPS("a", 1, "x", 900), .object = "/log", HELD_BY("b", 2) },
	      { SLEEPS("a", 1, "y", 300) });
	FIRES("dominant_lock", "100% of the waiting (900.00 ms) is for x, mostly held by b[2].",
	      { SLEEPS("a", 1, "x", 600), HELD_BY("b", 2) },
	      { SLEEPS("a", 1, "x", 300), HELD_BY("c", 3) });
	SILENT("dominant_lock", { SLEEPS("a", 1, "x", 300) }, { SLEEPS("a", 1, "y", 300) },
	       { SLEEPS("a", 1, "z", 300) });
	SILENT("dominant_lock", { SLEEPS("a", 1, "x", 1) });
}

static void a_dominant_lock_is_found_among_thousands(void **state UNUSED)
{
	static struct fixture_wait waits[5001];

	for (size_t i = 0; i < ARRAY_SIZE(waits); i++)
		waits[i] = (struct fixture_wait){ SLEEPS("a", 1, "small", 1),
						  .address = 4096 * (i + 1) };
	waits[2500] = (struct fixture_wait){ SLEEPS("a", 1, "x", 500), .count = 10 };
	check("dominant_lock", "50% of the waiting (5.00 s) is for x.", waits, ARRAY_SIZE(waits));
}

static void spinning_can_spread_over_sockets(void **state UNUSED)
{
	FIRES("across_sockets",
	      "x is fought over between sockets: 40% of its waiting is outside socket 0. Keep its users on one.",
	      { SPINS("x", 0, 600) }, { SPINS("x", 4, 400) });
	SILENT("across_sockets", { SPINS("x", 0, 600) }, { SPINS("x", 3, 400) });
}

static void locks_can_share_a_cache_line(void **state UNUSED)
{
	FIRES("shared_line",
	      "x and y share a cache line, and slow each other down; they have 100% of the waiting.",
	      { SPINS("x", 0, 600), .address = 0x1000 }, { SPINS("y", 1, 400), .address = 0x103c });
	SILENT("shared_line", { SPINS("x", 0, 600), .address = 0x103c },
	       { SPINS("y", 1, 400), .address = 0x1040 });
	SILENT("shared_line", { SPINS("x", 0, 600), .address = 0x1000 },
	       { SPINS("x.wait_lock", 1, 400), .address = 0x1008 });
}

static void well_known_locks_come_with_advice(void **state UNUSED)
{
	static const char *const names[] = { "mm_struct.mmap_lock", "inode.i_rwsem", "zone.lock",
					     "lruvec.lru_lock", "futex_hash_bucket.lock" };

	FIRES("known_lock",
	      "For file.f_pos_lock (100% of the waiting), it usually helps to use pread and pwrite, or have each thread open the file itself.",
	      { SLEEPS("a", 1, "file.f_pos_lock", 900) });
	SILENT("known_lock", { SLEEPS("a", 1, "file.f_pos_lock", 100) },
	       { SLEEPS("a", 1, "x", 900) });
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		assert_non_null(advice_for(names[i]));
}

static void little_waiting_is_no_problem(void **state UNUSED)
{
	FIRES("no_problem",
	      "Kernel locks are not a problem here: spinning took 0.1% of all CPU time, and tasks slept 2.00 ms in 1.00 s.",
	      { SPINS("x", 0, 8) }, { SLEEPS("a", 1, "y", 2) });
	SILENT("no_problem", { SPINS("x", 0, 900) });
	SILENT("no_problem", { SLEEPS("a", 1, "y", 900) });
	extras.lost = 5000;
	SILENT("no_problem", { SPINS("x", 0, 8) });
	extras.in_lock = 4 * SECOND;
	SILENT("no_problem", { SPINS("x", 0, 8) });
}

static void samples_reveal_spinning_that_is_not_traced(void **state UNUSED)
{
	assert_true(frames_is_lock_work("_raw_spin_lock_irqsave"));
	assert_true(frames_is_lock_work("mutex_unlock"));
	assert_false(frames_is_lock_work("_raw_spin_unlock_irqrestore"));
	assert_false(frames_is_lock_work("_raw_write_unlock_irq"));
	extras.in_lock = 4 * SECOND;
	FIRES("untraced_spinning",
	      "Lock code takes 50% of all CPU time, though traced spins take 0.1%. The hotspots show where.",
	      { SPINS("x", 0, 8) });
	extras.in_lock = SECOND;
	SILENT("untraced_spinning", { SPINS("x", 0, 900) });
	extras.in_lock = SECOND / 2;
	SILENT("untraced_spinning", { SPINS("x", 0, 8) });
}

static void no_rule_lacks_a_test(void **state UNUSED)
{
	for (size_t rule = 0; insight_rule_name(rule); rule++) {
		size_t tries = 0;

		for (size_t i = 0; i < tried_count; i++)
			tries += !strcmp(tried[i], insight_rule_name(rule));
		if (tries < 2)
			fail_msg("%s needs a case that fires and one that is silent",
				 insight_rule_name(rule));
	}
}

RUN_TESTS(cmocka_unit_test(a_cycle_of_old_waits_is_a_deadlock),
	  cmocka_unit_test(a_long_open_wait_is_a_stuck_task),
	  cmocka_unit_test(a_frozen_file_system_is_no_mere_stuck_task),
	  cmocka_unit_test(a_deadlock_can_cross_classes),
	  cmocka_unit_test(a_chain_crosses_the_classes_that_are_asked_for),
	  cmocka_unit_test(one_file_lock_can_dominate),
	  cmocka_unit_test(blocked_tasks_are_told_by_type_and_object),
	  cmocka_unit_test(findings_need_waiting_that_matters),
	  cmocka_unit_test(rules_about_addresses_ignore_other_classes),
	  cmocka_unit_test(a_stall_that_is_over_counts_however_long_the_run),
	  cmocka_unit_test(a_deadlock_that_timed_out_is_still_told),
	  cmocka_unit_test(a_task_blocked_on_no_lock_is_mentioned),
	  cmocka_unit_test(a_holder_in_another_cgroup_stalls_it),
	  cmocka_unit_test(one_lock_can_dominate),
	  cmocka_unit_test(a_dominant_lock_is_found_among_thousands),
	  cmocka_unit_test(spinning_can_spread_over_sockets),
	  cmocka_unit_test(locks_can_share_a_cache_line),
	  cmocka_unit_test(well_known_locks_come_with_advice),
	  cmocka_unit_test(samples_reveal_spinning_that_is_not_traced),
	  cmocka_unit_test(little_waiting_is_no_problem), cmocka_unit_test(no_rule_lacks_a_test))
