// SPDX-License-Identifier: MIT
/*
 * A folder of segments stays within its limits, and replays as one recording, whatever happened to
 * the machine and its clock.
 */
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <glob.h>
#include <poll.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "model/record/recorder.h"
#include "model/record/replay.h"
#include "tests/unit/scenes.h"
#include "tui/cli/options.h"

#define YEAR (365 * 86400L)

static char folder[] = "/tmp/locktop-folder.XXXXXX";
static struct store replayed;
static struct error error;
static glob_t files;

/* One run of a recorder, with a wait in each second. Times are seconds from the fixture's start. */
struct run {
	unsigned int first, seconds;
	long clock;	      /* how far the wall clock is ahead */
	unsigned int step_at; /* the second at which it steps... */
	long step;	      /* ...by this much */
	bool other_boot;
	const char *comm, *cgroup; /* these change the names, but not the ids */
	const char *scope;
	uint64_t keep_time, keep_bytes;
};

static int set_up(void **state UNUSED)
{
	memset(strchr(folder, '.') + 1, 'X', 6);
	return mkdtemp(folder) ? chdir(folder) : -1;
}

static int remove_entry(const char *path, const struct stat *status UNUSED, int type UNUSED,
			struct FTW *walk UNUSED)
{
	return remove(path);
}

static int tear_down(void **state UNUSED)
{
	store_free(&replayed);
	globfree(&files);
	files = (glob_t){ 0 };
	return chdir("/") ?: nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

static void rename_id(struct sample *sample, enum name_kind kind, uint64_t id, const char *text)
{
	struct name *name = name_table_edit(&sample->names, kind, id);

	if (!text)
		return;
	free(name->text);
	name->text = strdup(text);
}

static struct sample *sample_of(const struct run *run, unsigned int second)
{
	const struct fixture_wait wait = { .comm = "db",
					   .tid = 7,
					   .cgroup = "/db",
					   .lock = "inode.i_rwsem",
					   .stack = "vfs_write",
					   .type = TYPE_MUTEX,
					   .length = 500 * MILLISECOND };
	struct sample *sample = fixture_sample(second);

	fixture_fill(sample, &wait, 1);
	rename_id(sample, NAME_TASK, fixture_key(&wait).task, run->comm);
	rename_id(sample, NAME_CGROUP, fixture_key(&wait).cgroup, run->cgroup);
	sample->wall += (uint64_t)(run->clock + (second >= run->step_at ? run->step : 0)) * SECOND;
	return sample;
}

static void record_run(const struct run *run)
{
	const struct folder_config config = { 10 * SECOND, run->keep_time, run->keep_bytes,
					      !run->other_boot };
	struct recorder *recorder;
	struct store store;

	fixture_store(&store);
	store.machine.filtered = run->scope;
	store.machine.scope = run->scope ? strdup(run->scope) : NULL;
	assert_int_equal(recorder_open_folder(&recorder, ".", &config, &error), 0);
	assert_int_equal(recorder_start(recorder, &store, &error), 0);
	for (unsigned int second = run->first; second < run->first + run->seconds; second++) {
		assert_int_equal(store_add(&store, sample_of(run, second)), 0);
		assert_int_equal(recorder_add(recorder, &store, &error), 0);
		for (int fd; (fd = recorder_room_fd(recorder)) >= 0;)
			poll(&(struct pollfd){ fd, POLLIN, 0 }, 1, -1);
	}
	assert_int_equal(recorder_close(recorder, &store, &error), 0);
	store_free(&store);
	globfree(&files);
	assert_int_equal(glob("locktop-*", 0, NULL, &files), 0);
}

#define RECORD(...) record_run(&(struct run){ __VA_ARGS__ })

static int choose(void *context, const struct span *recorded UNUSED, struct span *range,
		  struct error *unused UNUSED)
{
	*range = *(struct span *)context;
	return 0;
}

/* Returns the number of intervals, with any failure in @error. */
static size_t replay_span(const char *path, struct span range, uint64_t delay)
{
	struct sample_queue *queue = sample_queue_new();
	struct replay *replay;
	struct sample *sample;

	store_free(&replayed);
	store_init(&replayed, STORE_LIMITS(0));
	if (!replay_open_part(&replay, path, &(struct replay_chooser){ choose, &range },
			      &replayed.machine, &error) &&
	    !replay_start(replay, (struct replay_pace){ .delay = delay }, queue, &error)) {
		while (!sample_queue_ended(queue, &error)) {
			poll(&(struct pollfd){ sample_queue_fd(queue), POLLIN, 0 }, 1, -1);
			if ((sample = sample_queue_receive(queue)))
				assert_int_equal(store_add(&replayed, sample), 0);
		}
	}
	replay_free(replay);
	sample_queue_free(queue);
	return replayed.intervals.count;
}

static size_t replay_all(void)
{
	return replay_span(".", SPAN_ALL, 0);
}

static size_t replay_part(const char *path, uint64_t from, uint64_t to)
{
	return replay_span(
		path, (struct span){ FIXTURE_WALL + from * SECOND, FIXTURE_WALL + to * SECOND }, 0);
}

static uint64_t gap_before(size_t index)
{
	return replayed.intervals.items[index].start - replayed.intervals.items[index - 1].end;
}

static bool has_note(const char *part)
{
	array_for_each(note, &replayed.machine.notes)
		if (strstr(*note, part))
			return true;
	return false;
}

static void assert_report_has(const char *options, const char *part)
{
	char *report = scene_report(&replayed, options);

	assert_contains(report, part);
	free(report);
}

static off_t size_of(const char *path)
{
	struct stat status;

	assert_int_equal(stat(path, &status), 0);
	return status.st_size;
}

static void overwrite(const char *path, off_t offset)
{
	int fd = open(path, O_WRONLY | O_CREAT, 0600);

	assert_int_equal(pwrite(fd, "precious", 8, offset), 8);
	close(fd);
}

static void segments_are_whole_recordings_and_join_without_a_seam(void **state UNUSED)
{
	RECORD(.seconds = 35);
	assert_int_equal(files.gl_pathc, 4);
	assert_string_equal(files.gl_pathv[1], "locktop-000002-20260102T030415Z-10s.zst");
	assert_int_equal(replay_span(files.gl_pathv[1], SPAN_ALL, 0), 10);
	assert_report_has("-l", "inode.i_rwsem");
	assert_int_equal(replay_all(), 35);
	assert_int_equal(replayed.keys.count, 1);
	assert_int_equal(gap_before(10), 0);
	assert_int_equal(replayed.machine.notes.count, 0);
}

static void a_restart_leaves_a_gap_that_nothing_merges_or_counts(void **state UNUSED)
{
	RECORD(.seconds = 5);
	RECORD(.first = 12, .seconds = 5);
	assert_int_equal(replay_all(), 10);
	assert_int_equal(gap_before(5), 7 * SECOND);
	assert_true(has_note("Nothing was recorded for 7.0 s (gaps: 1)"));
	assert_int_equal(replay_span(".", SPAN_ALL, 60 * SECOND), 2);
	assert_int_equal(gap_before(1), 7 * SECOND);
	assert_report_has("-b", "10.00 s up to");
}

static void a_reboot_reuses_neither_times_nor_ids(void **state UNUSED)
{
	RECORD(.first = 100, .seconds = 5);
	RECORD(.seconds = 5, .clock = 165, .other_boot = true, .comm = "web", .cgroup = "/web");
	RECORD(.seconds = 5, .clock = -YEAR, .other_boot = true, .comm = "cron");
	assert_int_equal(replay_all(), 15);
	assert_int_equal(gap_before(5), 60 * SECOND);
	assert_true(gap_before(10) > 0 && gap_before(10) < 60 * SECOND);
	assert_int_equal(replayed.intervals.items[5].wall, FIXTURE_WALL + 166 * SECOND);
	assert_true(has_note("another boot"));
	assert_report_has("-t", " db");
	assert_report_has("-t", " web");
	assert_report_has("-t", " cron");
	assert_report_has("--view cgroup", "/db");
	assert_report_has("--view cgroup", "/web");
}

static void a_scope_that_changes_is_not_passed_off_as_the_whole_recordings(void **state UNUSED)
{
	RECORD(.seconds = 5);
	RECORD(.first = 10, .seconds = 5, .scope = "process 7");
	assert_int_equal(replay_all(), 10);
	assert_true(has_note("one part has process 7, and another the whole machine"));
	assert_string_equal(replayed.machine.scope, "the scope varies");
	assert_int_equal(replay_part(".", 0, 5), 5);
	assert_false(replayed.machine.filtered);
}

static void a_range_reads_only_its_segments(void **state UNUSED)
{
	RECORD(.seconds = 60);
	overwrite(files.gl_pathv[0], 0);
	overwrite(files.gl_pathv[4], 0);
	assert_int_equal(replay_part(".", 25, 33), 8);
	assert_int_equal(replayed.intervals.items[0].wall, FIXTURE_WALL + 26 * SECOND);
	assert_int_equal(replayed.machine.notes.count, 0);
	assert_report_has("-l", "inode.i_rwsem");
}

static void a_range_of_one_file_has_the_names_from_before_it(void **state UNUSED)
{
	RECORD(.seconds = 10);
	assert_int_equal(replay_part(files.gl_pathv[0], 6, 8), 2);
	assert_string_equal(error.text, "");
	assert_report_has("-l", "inode.i_rwsem");
}

static void an_empty_range_names_what_there_is(void **state UNUSED)
{
	RECORD(.seconds = 5);
	RECORD(.first = 50, .seconds = 5);
	assert_int_equal(replay_part(".", 100, 200), 0);
	assert_contains(error.text, "runs from 2026-01-02 03:04:05 to 2026-01-02 03:05:00");
	assert_int_equal(replay_part(".", 7, 9), 0);
	assert_contains(error.text, "with a gap there");
	assert_int_equal(replay_part(files.gl_pathv[0], 7, 9), 0);
	assert_contains(error.text, "runs from 2026-01-02 03:04:05 to 2026-01-02 03:04:10");
}

static void a_range_that_was_recorded_only_in_part_says_so(void **state UNUSED)
{
	RECORD(.seconds = 5);
	RECORD(.first = 50, .seconds = 5);
	assert_int_equal(replay_part(".", 2, 40), 3);
	assert_int_equal(replayed.machine.notes.count, 1);
	assert_true(has_note(
		"The end of the range was not recorded: from 2026-01-02 03:04:10 to 2026-01-02 03:04:45."));
	assert_int_equal(replay_part(files.gl_pathv[1], 20, 56), 5);
	assert_int_equal(replayed.machine.notes.count, 1);
	assert_true(has_note("The start of the range was not recorded: from 2026-01-02 03:04:25"));
}

static void damage_costs_only_its_segment(void **state UNUSED)
{
	RECORD(.seconds = 50);
	overwrite(files.gl_pathv[0], 20);
	overwrite(files.gl_pathv[2], size_of(files.gl_pathv[2]) - 60);
	assert_int_equal(truncate(files.gl_pathv[3], 0), 0);
	assert_int_equal(truncate(files.gl_pathv[4], size_of(files.gl_pathv[4]) - 60), 0);
	assert_int_equal(replay_all(), 10 + 9 + 9);
	assert_string_equal(error.text, "");
	for (size_t i = 0; i < files.gl_pathc; i++)
		assert_int_equal(has_note(files.gl_pathv[i]), i != 1);
	assert_int_equal(gap_before(19), 11 * SECOND);
}

static void a_step_of_the_clock_hides_no_interval(void **state UNUSED)
{
	RECORD(.seconds = 20, .step_at = 8, .step = -5);
	assert_int_equal(replay_all(), 20);
	assert_int_equal(gap_before(8), 0);
	assert_true(has_note("jumped back by 5 s"));
	/* The clock showed these two seconds twice. */
	assert_int_equal(replay_part(".", 5, 7), 4);
}

static void the_time_to_keep_is_recorded_time(void **state UNUSED)
{
	RECORD(.seconds = 40, .step_at = 30, .step = YEAR, .keep_time = 25 * SECOND);
	assert_int_equal(replay_all(), 30);
	/* A recorder that keeps being restarted writes short segments. */
	for (unsigned int first = 100; first < 108; first += 2)
		RECORD(.first = first, .seconds = 1, .clock = -YEAR, .keep_time = 25 * SECOND);
	assert_int_equal(replay_all(), 34);
	RECORD(.first = 200, .seconds = 1, .keep_time = 25 * SECOND);
	assert_int_equal(replay_all(), 25);
}

static void the_size_is_kept_across_runs(void **state UNUSED)
{
	off_t total = 0;

	RECORD(.seconds = 100);
	RECORD(.first = 100, .seconds = 30, .keep_bytes = 16384);
	for (size_t i = 0; i < files.gl_pathc; i++)
		total += size_of(files.gl_pathv[i]);
	assert_in_range(total, 10000, 16384);
	assert_true(replay_all());
	assert_int_equal(store_newest(&replayed)->wall, FIXTURE_WALL + 130 * SECOND);
}

static void only_its_own_files_are_deleted(void **state UNUSED)
{
	static const char *const others[] = {
		"notes.txt",
		"locktop-000000-20200101T000000Z-10s.zst",
		"locktop-000000-20200101T000001Z-10s.zst",
		"locktop-000000-20200101T000002Z-10s.zst",
		"locktop-000001-20260102T030405Z-10s.zst.saved",
		"locktop-000002-20260102T030415Z-10s.zst",
	};
	struct stat status;

	RECORD(.seconds = 20);
	overwrite(others[0], 0);
	overwrite(others[1], 0);
	assert_int_equal(link(files.gl_pathv[0], others[2]), 0);
	assert_int_equal(mkfifo(others[3], 0600), 0);
	assert_int_equal(link(files.gl_pathv[0], others[4]), 0);
	assert_int_equal(rename(others[5], "moved") ?: symlink("moved", others[5]), 0);
	RECORD(.first = 20, .seconds = 30, .keep_time = SECOND);
	for (size_t i = 0; i < ARRAY_SIZE(others); i++)
		assert_int_equal(lstat(others[i], &status), 0);
	assert_int_equal(files.gl_pathc, ARRAY_SIZE(others));
	replay_all();
	assert_true(has_note("not a regular file"));
}

static void a_damaged_header_does_not_keep_a_segment_for_ever(void **state UNUSED)
{
	static const char copy[] = "locktop-000000-20200101T000000Z-10s.zst";
	char unreadable[NAME_MAX];

	RECORD(.seconds = 30);
	overwrite(files.gl_pathv[0], 0);
	overwrite(files.gl_pathv[1], 20);
	assert_int_equal(link(files.gl_pathv[0], copy), 0);
	snprintf(unreadable, sizeof(unreadable), "%s", files.gl_pathv[2]);
	assert_int_equal(truncate(unreadable, 0), 0);
	overwrite(unreadable, 0);
	RECORD(.first = 30, .seconds = 5, .keep_time = SECOND);
	assert_int_equal(files.gl_pathc, 3);
	assert_string_equal(files.gl_pathv[0], copy);
	assert_string_equal(files.gl_pathv[1], unreadable);
}

static void a_report_never_overwrites_a_segment(void **state UNUSED)
{
	static const char *const uses[] = { "--replay", "--baseline", "--record" };
	struct options options;
	char words[128];

	RECORD(.seconds = 15);
	overwrite("report", 0);
	for (size_t i = 0; i < ARRAY_SIZE(uses); i++) {
		snprintf(words, sizeof(words), "%s . --output %s", uses[i], files.gl_pathv[1]);
		assert_int_equal(scene_options(&options, words, &error), -EINVAL);
		assert_contains(error.text, "would overwrite the recording");
		options_free(&options);
		snprintf(words, sizeof(words), "%s . --output report", uses[i]);
		assert_int_equal(scene_options(&options, words, &error), 0);
		options_free(&options);
	}
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

RUN_TESTS(TEST(segments_are_whole_recordings_and_join_without_a_seam),
	  TEST(a_restart_leaves_a_gap_that_nothing_merges_or_counts),
	  TEST(a_reboot_reuses_neither_times_nor_ids),
	  TEST(a_scope_that_changes_is_not_passed_off_as_the_whole_recordings),
	  TEST(a_range_reads_only_its_segments),
	  TEST(a_range_of_one_file_has_the_names_from_before_it),
	  TEST(an_empty_range_names_what_there_is),
	  TEST(a_range_that_was_recorded_only_in_part_says_so), TEST(damage_costs_only_its_segment),
	  TEST(a_step_of_the_clock_hides_no_interval), TEST(the_time_to_keep_is_recorded_time),
	  TEST(the_size_is_kept_across_runs), TEST(only_its_own_files_are_deleted),
	  TEST(a_report_never_overwrites_a_segment),
	  TEST(a_damaged_header_does_not_keep_a_segment_for_ever))
