// SPDX-License-Identifier: MIT
/*
 * Each rule, with waits for which it fires and nearly the same waits for which it stays silent.
 */
#include "model/insights/insight.h"
#include "model/symbols/frames.h"
#include "tests/unit/scenes.h"
#include "tui/format/sentence.h"

static const char *tried[INSIGHTS_MAX * 16];
static size_t tried_count;

/* What the next check's sample has besides its waits. */
static struct {
	uint64_t in_lock, lost;
	bool of_first_lock; /* the time in lock code was spinning on the first wait's lock */
	uint64_t cpu;	    /* if it is known */
	class_set classes;  /* of the query */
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
	assert_int_equal(
		array_push(&sample->hot,
			   (struct hotspot){ ID_OTHER, extras.in_lock, true,
					     extras.of_first_lock ? fixture_key(waits).lock :
								    ID_NONE }),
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
#define SEEN(how) .state = (how), .ticks = 50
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
	      "a[1] has been stuck for 5.00 s on x, held by b[2], which waits for y. The chain ends at c[3].",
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

#define LOCKS(who, id, what, ms)                                             \
	.comm = (who), .tid = (id), .lock = (what), .type = TYPE_USER_MUTEX, \
	.length = (ms)*MILLISECOND, .open = true

static void a_user_lock_can_be_part_of_a_deadlock(void **state UNUSED)
{
	FIRES("deadlock",
	      "Deadlock: 2 tasks wait for each other. a[1] has waited 3.00 s for x, which b[2] holds.",
	      { LOCKS("a", 1, "x", 3000), HELD_BY("b", 2) },
	      { FLOCKS("b", 2, "/y", 3000), HELD_BY("a", 1), .open = true });
	FIRES("deadlock",
	      "Deadlock: 1 task waits for itself. a[1] has waited 3.00 s for x, which a[1] holds.",
	      { LOCKS("a", 1, "x", 3000), HELD_BY("a", 1) });
}

static void an_owner_that_is_gone_is_no_mere_stuck_task(void **state UNUSED)
{
	FIRES("dead_owner",
	      "a[1] has been stuck for 900.00 ms on x. Its owner is gone: it exited without unlocking, or the process forked while it was locked.",
	      { LOCKS("a", 1, "x", 900), .holder_gone = true });
	SILENT("dead_owner", { LOCKS("a", 1, "x", 200), .holder_gone = true });
	SILENT("dead_owner", { LOCKS("a", 1, "x", 5000) });
	SILENT("stuck_task", { LOCKS("a", 1, "x", 5000), .holder_gone = true });
	FIRES("stuck_task",
	      "a[1] has been stuck for 5.00 s on x, held by b[2], which waits for y. The chain ends at a lock whose owner is gone.",
	      { LOCKS("a", 1, "x", 5000), HELD_BY("b", 2) },
	      { LOCKS("b", 2, "y", 3000), .holder_gone = true });
}

static void a_chain_crosses_the_classes_that_are_asked_for(void **state UNUSED)
{
	extras.classes = CLASS_BIT(CLASS_FILE);
	FIRES("stuck_task", "a[1] has been stuck for 5.00 s on the flock on /x, held by b[2].",
	      { FLOCKS("a", 1, "/x", 5000), HELD_BY("b", 2), .open = true },
	      { SLEEPS("b", 2, "y", 900), HELD_BY("c", 3), .open = true });
	FIRES("stuck_task",
	      "a[1] has been stuck for 5.00 s on the flock on /x, held by b[2], which waits for inode.i_rwsem of /y. The chain ends at c[3], which waits for a page of /y.",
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
	      "a[1] has been stuck for 5.00 s on x, held by b[2], which waits for y. The chain ends in a deadlock.",
	      { SLEEPS("a", 1, "x", 5000), HELD_BY("b", 2), .open = true },
	      { SLEEPS("b", 2, "y", 3000), HELD_BY("c", 3), .open = true },
	      { SLEEPS("c", 3, "x", 3000), HELD_BY("b", 2), .open = true });
	SILENT("stuck_task", { WAITS(TYPE_PAGE, "c", 3, "/y", 5000), .open = true });
}

static void one_file_lock_can_dominate(void **state UNUSED)
{
	FIRES("dominant_file_lock",
	      "100% of the waiting is for the flock on /x, held by b[2]. 2 tasks wait for it now.",
	      { FLOCKS("a", 1, "/x", 900), HELD_BY("b", 2), .open = true },
	      { FLOCKS("c", 3, "/x", 600), HELD_BY("b", 2), .open = true });
	FIRES("dominant_file_lock",
	      "100% of the waiting is for the posix-lock on /db (bytes 0-9), held by b[2]. Its waiters poll, so they may sleep on after it is released.",
	      { WAITS(TYPE_POSIX_LOCK_WRITE, "a", 1, "/db", 900), .lock = "bytes 0-9",
		HELD_BY("b", 2), .flags = WAIT_POLLED });
	FIRES("dominant_file_lock",
	      "100% of the waiting for file locks is for the flock on /x, mostly held by b[2]. 1 task waits for it now, and d[4] holds it.",
	      { FLOCKS("a", 1, "/x", 900), HELD_BY("b", 2) },
	      { FLOCKS("c", 3, "/x", 300), HELD_BY("d", 4), .open = true },
	      { SLEEPS("e", 5, "y", 900) });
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
	      "a[1] has been blocked for 9.00 s on a page of /db. 2 tasks are stuck.",
	      { WAITS(TYPE_PAGE, "a", 1, "/db", 9000), .open = true },
	      { WAITS(TYPE_IO, "b", 2, "sda", 3000), .open = true });
	SILENT("blocked_tasks", { WAITS(TYPE_PAGE, "a", 1, "/db", 1900), .open = true });
}

static void findings_need_waiting_that_matters(void **state UNUSED)
{
	extras.cpu = SECOND;
	FIRES("dominant_lock", "100% of the waiting is for x.", { SLEEPS("a", 1, "x", 200) });
	extras.cpu = 8 * SECOND;
	SILENT("dominant_lock", { SLEEPS("a", 1, "x", 200) });
	SILENT("no_problem", { FLOCKS("a", 1, "/x", 900) });
	SILENT("no_problem", { WAITS(TYPE_PAGE, "a", 1, "/db", 900) });
}

static void rules_about_addresses_ignore_other_classes(void **state UNUSED)
{
	SILENT("shared_line", { SPINS("x", 0, 600), .address = 0x1000 },
	       { FLOCKS("a", 1, "/y", 400), .address = 0x103c });
	SILENT("known_lock", { SPINS("x", 0, 900) },
	       { FLOCKS("a", 1, "/y", 900), .lock = "inode.i_rwsem", SEEN(HOLDER_RUNNING) });
}

static void a_stall_that_is_over_counts_however_long_the_run(void **state UNUSED)
{
	extras.idle_seconds = 300;
	FIRES("past_stall", "a[1] was stuck for 3.00 s on x, held longest by b[2].",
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
	FIRES("blocked_tasks", "a[1] has been blocked for at least 9.00 s. The cause is unknown.",
	      { SLEEPS("a", 1, NULL, 9000), .open = true, .flags = WAIT_LOCK_UNKNOWN });
	SILENT("blocked_tasks", { SLEEPS("a", 1, "x", 9000), .open = true });
}

static void a_holder_in_another_cgroup_stalls_it(void **state UNUSED)
{
	FIRES("cgroup_stall", "Cgroup /backup stalls /db, which is 100% of the waiting.",
	      { SLEEPS("a", 1, "x", 900), .cgroup = "/db", HELD_BY("b", 2),
		.holder_cgroup = "/backup" });
	SILENT("cgroup_stall", { SLEEPS("a", 1, "x", 900), .cgroup = "/db", HELD_BY("b", 2),
				 .holder_cgroup = "/db" });
	SILENT("cgroup_stall", { SLEEPS("a", 1, "x", 900), .cgroup = "/db", HELD_BY("b", 2),
				 .holder_cgroup = "/backup", .flags = WAIT_UNCERTAIN });
}

static void one_lock_can_dominate(void **state UNUSED)
{
	FIRES("dominant_lock", "75% of the waiting is for x of /log, held by b[2].",
	      { SLEEPS("a", 1, "x", 900), .object = "/log", HELD_BY("b", 2) },
	      { SLEEPS("a", 1, "y", 300) });
	FIRES("dominant_lock", "100% of the waiting is for x, mostly held by b[2].",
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
	check("dominant_lock", "50% of the waiting is for x.", waits, ARRAY_SIZE(waits));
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

#define WRITES(ms) SLEEPS("a", 1, "inode.i_rwsem", ms), .object = "/f"
#define BEHIND_B(ms, how) WRITES(ms), HELD_BY("b", 2), SEEN(how)
#define LIMITED(us) .cause = "/system.slice/batch.service", .quota_us = (us)
#define IN_WRITES "100% of the waiting is for inode.i_rwsem of /f"

static void well_known_locks_get_advice_only_if_they_are_in_demand(void **state UNUSED)
{
	FIRES("known_lock",
	      "Running tasks compete for inode.i_rwsem. It usually helps to spread writes over more files and files over more folders, or write in larger pieces.",
	      { BEHIND_B(300, HOLDER_RUNNING) }, { BEHIND_B(200, HOLDER_HANDOFF) },
	      { WRITES(400), HELD_BY("c", 3), SEEN(HOLDER_RUNNING) });
	FIRES("known_lock",
	      "Running tasks compete for tasklist_lock. It usually helps to start and end fewer processes, by keeping a pool.",
	      { SPINS("tasklist_lock", 0, 900) });
	SILENT("known_lock", { SPINS("tasklist_lock", 0, 100) }, { SPINS("x", 0, 900) });
	SILENT("known_lock", { WRITES(500), HELD_BY("b", 2) }, { WRITES(400), HELD_BY("c", 3) });
	SILENT("known_lock", { BEHIND_B(900, HOLDER_RUNNING) });
	SILENT("known_lock", { BEHIND_B(300, HOLDER_RUNNING) }, { BEHIND_B(250, HOLDER_HANDOFF) },
	       { WRITES(400), HELD_BY("c", 3), SEEN(HOLDER_IO) });
	for (enum holder_state how = HOLDER_RUNNABLE; how <= HOLDER_READERS; how++)
		SILENT("known_lock", { BEHIND_B(500, how) },
		       { WRITES(400), HELD_BY("c", 3), SEEN(how) });
}

#define IN_APP(kind, at, ms) WAITS(kind, "a", 1, "app[1]", ms), .address = (at)
#define ON_HEAP(at, ms, frames) IN_APP(TYPE_USER_MUTEX, at, ms), .stack = (frames)
#define IN_PUT "db::Mutex::Lock+0x9 (app)\nMap<K, V>::put+0x1a map.h:3 (app)"

static void one_user_lock_or_the_locks_of_one_site_can_dominate(void **state UNUSED)
{
	FIRES("dominant_user_lock",
	      "100% of the waiting is for cache_lock of app[1], held by b[2], which is running.",
	      { IN_APP(TYPE_USER_MUTEX, 64, 900), .lock = "cache_lock", HELD_BY("b", 2),
		SEEN(HOLDER_RUNNING) });
	FIRES("dominant_user_lock",
	      "100% of the waiting is for the lock taken in app+0x1200 (app[1]).",
	      { ON_HEAP(64, 900, "app+0x1200") });
	FIRES("dominant_user_lock",
	      "100% of the waiting is for the lock taken in Mutex::Lock (app[1]).",
	      { ON_HEAP(64, 900, "Mutex::Lock+0x9 (app)\n[truncated]") });
	FIRES("dominant_user_lock", "100% of the waiting is for the unnamed user-mutex (app[1]).",
	      { ON_HEAP(64, 900, "__lll_lock_wait+0x2b (libc.so.6)\n[truncated]") });
	FIRES("dominant_user_lock",
	      "100% of the waiting is for the lock taken in (anonymous namespace)::f (app[1]).",
	      { ON_HEAP(64, 900, "(anonymous namespace)::f+0x2b (app)") });
	FIRES("dominant_user_lock",
	      "100% of the waiting is for the probable lock taken in f (app[1]).",
	      { IN_APP(TYPE_FUTEX, 64, 900), .stack = "f+0x1 (app)" });
	FIRES("dominant_user_lock",
	      "75% of the waiting is for 3 locks taken in Map<K, V>::put (app[1]), mostly held by b[2].",
	      { ON_HEAP(64, 200, IN_PUT), HELD_BY("b", 2) },
	      { ON_HEAP(128, 200, IN_PUT), HELD_BY("b", 2) }, { ON_HEAP(192, 200, IN_PUT) },
	      { ON_HEAP(256, 200, "get+0x1 (app)") });
	FIRES("dominant_user_lock", "100% of the waiting is for 3 locks named GIL.",
	      { WAITS(TYPE_USER_MUTEX, "a", 1, "py[1]", 300), .lock = "GIL" },
	      { WAITS(TYPE_USER_MUTEX, "a", 2, "py[2]", 300), .lock = "GIL" },
	      { WAITS(TYPE_USER_MUTEX, "a", 3, "py[3]", 300), .lock = "GIL" });
	SILENT("dominant_user_lock", { ON_HEAP(64, 300, "f+0x1 (app)") },
	       { ON_HEAP(128, 300, "g+0x1 (app)") }, { ON_HEAP(192, 300, "h+0x1 (app)") });
	SILENT("dominant_user_lock", { ON_HEAP(64, 300, NULL) }, { ON_HEAP(128, 300, NULL) },
	       { ON_HEAP(192, 300, NULL) });
}

static void user_locks_get_their_own_advice(void **state UNUSED)
{
	FIRES("known_user_lock",
	      "Running tasks compete for GIL. It usually helps to run Python code in several processes, rather than in threads.",
	      { IN_APP(TYPE_USER_MUTEX, 64, 900), .lock = "GIL" });
	SILENT("known_user_lock", { IN_APP(TYPE_USER_MUTEX, 64, 900), .lock = "GIL",
				    HELD_BY("b", 2), SEEN(HOLDER_THROTTLED) });
	FIRES("slow_holder", "Have b[2] unlock before any call that sleeps.",
	      { IN_APP(TYPE_USER_MUTEX, 64, 900), .lock = "x", HELD_BY("b", 2),
		SEEN(HOLDER_SLEEPING) });
	for (const char *const *rule =
		     (const char *const[]){ "known_lock", "known_user_lock", "shared_line", NULL };
	     *rule; rule++)
		SILENT(*rule, { SPINS("x", 0, 900) },
		       { IN_APP(TYPE_USER_MUTEX, 0x1000, 900), .lock = "tasklist_lock" },
		       { IN_APP(TYPE_USER_MUTEX, 0x1028, 900), .lock = "y" });
}

static void a_finding_gives_the_holders_main_state(void **state UNUSED)
{
	FIRES("dominant_lock", IN_WRITES ", held by b[2], which is running.",
	      { BEHIND_B(900, HOLDER_RUNNING) });
	FIRES("dominant_lock",
	      IN_WRITES ", held by b[2], which is waiting for I/O on sdb 75% of the time.",
	      { BEHIND_B(600, HOLDER_IO), .cause = "sdb" }, { BEHIND_B(200, HOLDER_RUNNING) });
	FIRES("dominant_lock",
	      IN_WRITES
	      ", held by b[2], which is runnable without a CPU: batch.service is limited to 10% of a CPU.",
	      { BEHIND_B(900, HOLDER_RUNNABLE), LIMITED(10000), .cgroup = "/db",
		.holder_cgroup = "/system.slice/batch.service" });
	FIRES("dominant_lock", IN_WRITES ", held by b[2] of /backup, which is asleep.",
	      { BEHIND_B(900, HOLDER_SLEEPING), .cgroup = "/db", .holder_cgroup = "/backup" });
	FIRES("dominant_lock", IN_WRITES ". Its holders are running.",
	      { BEHIND_B(400, HOLDER_RUNNING) },
	      { WRITES(400), HELD_BY("c", 3), SEEN(HOLDER_RUNNING) });
	FIRES("dominant_lock", IN_WRITES ". The lock is in hand-off.",
	      { WRITES(900), SEEN(HOLDER_HANDOFF) });
	FIRES("dominant_lock", IN_WRITES ", held by readers.",
	      { WRITES(900), .holder = "(readers)", SEEN(HOLDER_READERS) });
	FIRES("dominant_lock", IN_WRITES ", held by b[2].",
	      { WRITES(900), HELD_BY("b", 2), .state = HOLDER_IO, .ticks = 3 });
}

static void a_stuck_task_is_told_with_the_state_at_the_end_of_its_chain(void **state UNUSED)
{
	FIRES("stuck_task",
	      "a[1] has been stuck for 5.00 s on x, held by b[2], which waits for I/O to /y (on sdb).",
	      { SLEEPS("a", 1, "x", 5000), HELD_BY("b", 2), .open = true, SEEN(HOLDER_IO),
		.cause = "sdb" },
	      { WAITS(TYPE_IO, "b", 2, "/y (on sdb)", 800), .open = true });
	FIRES("stuck_task",
	      "a[1] has been stuck for 5.00 s on the flock on /x, held by b[2], which is throttled by its cgroup: batch.service is limited to 2.5 CPUs.",
	      { FLOCKS("a", 1, "/x", 5000), HELD_BY("b", 2), .open = true, SEEN(HOLDER_THROTTLED),
		LIMITED(250000) });
	FIRES("stuck_task",
	      "a[1] has been stuck for 5.00 s on x, held by b[2], which waits for y. The chain ends at c[3], which is frozen.",
	      { SLEEPS("a", 1, "x", 5000), HELD_BY("b", 2), .open = true, SEEN(HOLDER_LOCK) },
	      { SLEEPS("b", 2, "y", 3000), HELD_BY("c", 3), .open = true, SEEN(HOLDER_FROZEN) });
	FIRES("stuck_task",
	      "a[1] has been stuck for 5.00 s on x, held by b[2], which waits for a page of /y on sdb.",
	      { SLEEPS("a", 1, "x", 5000), HELD_BY("b", 2), .open = true, SEEN(HOLDER_IO),
		.cause = "sdb" },
	      { WAITS(TYPE_PAGE, "b", 2, "/y", 800), .open = true });
}

static void a_guessed_holder_is_marked(void **state UNUSED)
{
	FIRES("dominant_lock", IN_WRITES ", held by b[2] (a guess), which is running.",
	      { BEHIND_B(900, HOLDER_RUNNING), .flags = WAIT_UNCERTAIN });
	FIRES("stuck_task", "a[1] has been stuck for 5.00 s on x, held by b[2] (a guess).",
	      { SLEEPS("a", 1, "x", 5000), HELD_BY("b", 2), .open = true,
		.flags = WAIT_UNCERTAIN });
	FIRES("stuck_task",
	      "a[1] has been stuck for 5.00 s on x, held by b[2] (a guess), which waits for y. The chain ends at c[3].",
	      { SLEEPS("a", 1, "x", 5000), HELD_BY("b", 2), .open = true, .flags = WAIT_UNCERTAIN },
	      { SLEEPS("b", 2, "y", 3000), HELD_BY("c", 3), .open = true });
	FIRES("stuck_task",
	      "a[1] has been stuck for 5.00 s on x, held by b[2], which waits for y. The chain ends at c[3]. A holder in this chain is a guess.",
	      { SLEEPS("a", 1, "x", 5000), HELD_BY("b", 2), .open = true },
	      { SLEEPS("b", 2, "y", 3000), HELD_BY("c", 3), .open = true,
		.flags = WAIT_UNCERTAIN });
}

static void a_lock_without_a_name_is_told_by_its_label(void **state UNUSED)
{
	FIRES("dominant_lock", "100% of the waiting is for the lock taken in tty_open.",
	      { SLEEPS("a", 1, "kmalloc-256+0x58", 900), .stack = "tty_open+0x1a" });
	FIRES("stuck_task", "a[1] has been stuck for 5.00 s on the unnamed mutex.",
	      { SLEEPS("a", 1, NULL, 5000), .address = 0xffffffff83000000, .open = true });
}

#define MAPS(process) SLEEPS("a", 1, "mm_struct.mmap_lock", 300), .object = (process)
#define MONITORED(process, frames)                                                       \
	MAPS(process), HELD_BY("top", 7), .flags = WAIT_UNCERTAIN, SEEN(HOLDER_RUNNING), \
					  .running_stack = (frames)
#define IN_SMAPS "vm_normal_page+0x1\nsmaps_pte_range+0x2\nshow_smap+0x3"

static void one_holder_of_many_locks_can_dominate(void **state UNUSED)
{
	FIRES("dominant_holder",
	      "100% of the waiting is for locks such as mm_struct.mmap_lock of p, held by top[7] (a guess), which is running, reading /proc/PID/smaps.",
	      { MONITORED("p", IN_SMAPS) }, { MONITORED("q", IN_SMAPS) },
	      { MONITORED("r", IN_SMAPS) });
	SILENT("dominant_holder", { MONITORED("p", IN_SMAPS) });
	SILENT("dominant_holder", { MAPS("p"), HELD_BY("b", 2) }, { MAPS("q"), HELD_BY("c", 3) },
	       { MAPS("r"), HELD_BY("d", 4) });
}

static void a_holder_that_lacks_cpu_is_told_its_limit(void **state UNUSED)
{
	FIRES("slow_holder",
	      "Give b[2] more CPU: raise cpu.max of cgroup /system.slice/batch.service.",
	      { BEHIND_B(900, HOLDER_THROTTLED), LIMITED(10000) });
	FIRES("slow_holder",
	      "Give b[2] more CPU: raise cpu.max or the weight of cgroup /system.slice/batch.service, or move other work to other CPUs.",
	      { BEHIND_B(400, HOLDER_RUNNABLE), LIMITED(10000) },
	      { BEHIND_B(200, HOLDER_THROTTLED), LIMITED(10000) },
	      { BEHIND_B(300, HOLDER_RUNNING) });
	FIRES("slow_holder",
	      "Give b[2] more CPU: raise the priority or the cgroup's weight, or move other work to other CPUs.",
	      { BEHIND_B(900, HOLDER_RUNNABLE) });
	FIRES("slow_holder",
	      "Give b[2] more CPU: raise cpu.weight of cgroup /batch, or move other work to other CPUs.",
	      { BEHIND_B(900, HOLDER_RUNNABLE), .cause = "/batch", .weight = 2 });
	FIRES("dominant_lock",
	      IN_WRITES
	      ", held by b[2], which is runnable without a CPU: /batch has a low CPU weight of 2.",
	      { BEHIND_B(900, HOLDER_RUNNABLE), .cause = "/batch", .weight = 2 });
	SILENT("slow_holder", { BEHIND_B(400, HOLDER_RUNNABLE) }, { BEHIND_B(300, HOLDER_RUNNING) },
	       { BEHIND_B(200, HOLDER_SLEEPING) });
}

static void a_holder_in_io_is_told_its_device(void **state UNUSED)
{
	FIRES("slow_holder", "See whether sdb is slow or busy, or a cgroup limits the I/O of b[2].",
	      { BEHIND_B(900, HOLDER_IO), .cause = "sdb" });
	/* The most urgent finding is about another lock. */
	FIRES("slow_holder",
	      "For inode.i_rwsem of /f: See whether the storage is slow or busy, or a cgroup limits the I/O of b[2].",
	      { BEHIND_B(900, HOLDER_IO) },
	      { FLOCKS("c", 3, "/x", 5000), HELD_BY("d", 4), .open = true, SEEN(HOLDER_SLEEPING) });
	SILENT("slow_holder", { BEHIND_B(200, HOLDER_IO), .cause = "sdb" },
	       { BEHIND_B(700, HOLDER_RUNNING) });
}

static void a_monitor_is_told_to_read_less_often(void **state UNUSED)
{
	FIRES("slow_holder", "Have top[7] (a guess) read /proc/PID/smaps less often.",
	      { MONITORED("p", IN_SMAPS) });
	FIRES("slow_holder", "Have top[7] (a guess) write /proc/PID/clear_refs less often.",
	      { MONITORED("p", "clear_refs_pte_range+0x1") });
	FIRES("slow_holder",
	      "Have top[7] (a guess) read /proc/PID/smaps or smaps_rollup less often. Give top[7] (a guess) more CPU: raise cpu.max of cgroup /system.slice/batch.service.",
	      { MONITORED("p", "smaps_pte_range+0x2") },
	      { MAPS("p"), HELD_BY("top", 7), .flags = WAIT_UNCERTAIN, .count = 2,
		SEEN(HOLDER_THROTTLED), LIMITED(10000) });
	SILENT("slow_holder", { MONITORED("p", "handle_mm_fault+0x1") });
	SILENT("known_lock", { MONITORED("p", IN_SMAPS) },
	       { SLEEPS("a", 1, "mm_struct.mmap_lock", 150), .object = "p", HELD_BY("c", 3),
		 SEEN(HOLDER_RUNNING) });
}

static void a_stopped_holder_is_to_be_resumed_while_tasks_wait(void **state UNUSED)
{
	FIRES("slow_holder",
	      "Resume b[2] from its debugger, if it has one, or with: kill -CONT 123456",
	      { FLOCKS("a", 1, "/x", 5000), HELD_BY("b", 2), .holder_pid = 123456, .open = true,
		SEEN(HOLDER_STOPPED) });
	SILENT("slow_holder", { FLOCKS("a", 1, "/x", 900), HELD_BY("b", 2), SEEN(HOLDER_STOPPED) });
}

static void without_evidence_there_is_no_advice(void **state UNUSED)
{
	SILENT("slow_holder", { WRITES(900), HELD_BY("b", 2) });
	SILENT("slow_holder",
	       { WRITES(900), HELD_BY("b", 2), .state = HOLDER_THROTTLED, .ticks = 3 });
	SILENT("slow_holder", { BEHIND_B(900, HOLDER_SLEEPING) });
	SILENT("slow_holder", { BEHIND_B(1, HOLDER_THROTTLED), LIMITED(10000) });
}

static void untraced_spinning_on_one_lock_is_told_apart(void **state UNUSED)
{
	extras.in_lock = SECOND / 2;
	extras.of_first_lock = true;
	FIRES("untraced_lock_spinning",
	      "Tasks spin on x for an estimated 500.00 ms that is not traced, on top of its 8.00 ms of waiting.",
	      { SLEEPS("a", 1, "x", 8) });
	extras.in_lock = SECOND / 2;
	extras.of_first_lock = true;
	SILENT("no_problem", { SLEEPS("a", 1, "x", 8) });
	/* Two samples could be chance. */
	extras.in_lock = SECOND / 5;
	extras.of_first_lock = true;
	SILENT("untraced_lock_spinning", { SLEEPS("a", 1, "x", 8) });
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
	  cmocka_unit_test(a_user_lock_can_be_part_of_a_deadlock),
	  cmocka_unit_test(an_owner_that_is_gone_is_no_mere_stuck_task),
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
	  cmocka_unit_test(well_known_locks_get_advice_only_if_they_are_in_demand),
	  cmocka_unit_test(one_user_lock_or_the_locks_of_one_site_can_dominate),
	  cmocka_unit_test(user_locks_get_their_own_advice),
	  cmocka_unit_test(a_finding_gives_the_holders_main_state),
	  cmocka_unit_test(a_stuck_task_is_told_with_the_state_at_the_end_of_its_chain),
	  cmocka_unit_test(a_guessed_holder_is_marked),
	  cmocka_unit_test(a_lock_without_a_name_is_told_by_its_label),
	  cmocka_unit_test(one_holder_of_many_locks_can_dominate),
	  cmocka_unit_test(a_holder_that_lacks_cpu_is_told_its_limit),
	  cmocka_unit_test(a_holder_in_io_is_told_its_device),
	  cmocka_unit_test(a_monitor_is_told_to_read_less_often),
	  cmocka_unit_test(a_stopped_holder_is_to_be_resumed_while_tasks_wait),
	  cmocka_unit_test(without_evidence_there_is_no_advice),
	  cmocka_unit_test(untraced_spinning_on_one_lock_is_told_apart),
	  cmocka_unit_test(samples_reveal_spinning_that_is_not_traced),
	  cmocka_unit_test(little_waiting_is_no_problem), cmocka_unit_test(no_rule_lacks_a_test))
