// SPDX-License-Identifier: MIT
/*
 * A replay gives back what was recorded, and distinguishes a damaged file from one that is cut off.
 */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "model/record/format.h"
#include "model/record/recorder.h"
#include "model/record/replay.h"
#include "tests/unit/scenes.h"

static char folder[] = "/tmp/locktop-recording.XXXXXX", path[64];

static int make_folder(void **state UNUSED)
{
	memset(strchr(folder, '.') + 1, 'X', 6);
	return mkdtemp(folder) && snprintf(path, sizeof(path), "%s/recording", folder) ? 0 : -1;
}

static int remove_folder(void **state UNUSED)
{
	unlink(path);
	return rmdir(folder);
}

static void save(const struct store *store)
{
	struct recorder *recorder;
	struct error error;

	unlink(path);
	assert_int_equal(recorder_save(&recorder, path, store, &error), 0);
	assert_int_equal(recorder_close(recorder, store, &error), 0);
}

/* Returns whether all went well. Otherwise @message has the failure or the warning. */
static bool load_with(int (*add)(struct store *, struct sample *), struct store *store,
		      struct replay_pace pace, struct error *message)
{
	struct sample_queue *queue = sample_queue_new();
	struct replay *replay;
	struct sample *sample;

	store_init(store, STORE_LIMITS(0));
	if (!replay_open(&replay, path, &store->machine, message) &&
	    !replay_start(replay, pace, queue, message)) {
		while (!sample_queue_ended(queue, message)) {
			poll(&(struct pollfd){ sample_queue_fd(queue), POLLIN, 0 }, 1, -1);
			if ((sample = sample_queue_receive(queue)))
				assert_int_equal(add(store, sample), 0);
		}
		if (replay_warning(replay))
			error_set(message, 0, "%s", replay_warning(replay));
	}
	replay_free(replay);
	sample_queue_free(queue);
	return !message->text[0];
}

static bool load(struct store *store, struct replay_pace pace, struct error *message)
{
	return load_with(store_add, store, pace, message);
}

static void assert_loads_as(const struct store *original, struct replay_pace pace)
{
	static const char *const options[] = { "--view all -v --format json",
					       "--view all --per-socket --format csv" };
	struct error message;
	struct store copy;

	if (!load(&copy, pace, &message))
		fail_msg("%s", message.text);
	for (size_t i = 0; i < ARRAY_SIZE(options); i++) {
		char *expected = scene_report(original, options[i]),
		     *seen = scene_report(&copy, options[i]);

		assert_true(!strcmp(seen, expected));
		free(expected);
		free(seen);
	}
	store_free(&copy);
}

static void a_command_line_that_arrives_late_comes_back(void **state UNUSED)
{
	struct fixture_wait wait = { .comm = "db", .tid = 8, .pid = 7, .length = MILLISECOND };
	const struct name *task;
	struct store store, copy;
	struct error message;

	fixture_store(&store);
	fixture_add(&store, &wait, 1);
	wait.command = "db --data /srv/\xff";
	wait.ns_pid = 1;
	fixture_add(&store, &wait, 1);
	save(&store);
	assert_true(load(&copy, (struct replay_pace){ 0 }, &message));
	task = name_table_find(&copy.names, NAME_TASK, fixture_key(&wait).task);
	assert_string_equal(task->command, wait.command);
	assert_int_equal(task->ns_pid, 1);
	assert_int_equal(task->ns_tid, 2);
	store_free(&copy);
	store_free(&store);
}

static void any_history_comes_back_with_its_figures_and_names(void **state UNUSED)
{
	for (uint64_t seed = 0, random = 0; seed < 12; seed++) {
		struct store store;

		fixture_store(&store);
		assert_int_equal(machine_note(&store.machine, "A note."), 0);
		(seed % 2 ? scene_database : scene_hostile)(&store);
		for (int second = 0; second < 8; second++) {
			struct sample *sample = fixture_next(&store);

			scene_random(sample, &random, 200, 3 + 10 * (unsigned int)seed);
			sample->lost = (struct losses){ .waits = seed, .stacks = 2 };
			assert_int_equal(store_add(&store, sample), 0);
		}
		save(&store);
		assert_loads_as(&store, (struct replay_pace){ .delay = seed % 3 * 3 * SECOND });
		store_free(&store);
	}
}

static void holder_samples_turns_and_untraced_spins_come_back(void **state UNUSED)
{
	const struct fixture_wait wait = { .lock = "inode.i_rwsem",
					   .type = TYPE_RWSEM_WRITE,
					   .holder = "batch",
					   .holder_tid = 9,
					   .holder_stack = "copy",
					   .length = SECOND };
	const struct name cause = { .id = 5,
				    .kind = NAME_CAUSE,
				    .text = "cpu.max",
				    .object = "/batch",
				    .quota_us = 10000,
				    .period_us = 100000,
				    .weight = 20 };
	const struct wait_key key = fixture_key(&wait);
	const struct holder_sample seen = { key.lock, key.holder, key.holder_stack, cause.id,
					    7,	      8,	  HOLDER_THROTTLED };
	const struct interval *interval;
	const struct name *name;
	struct store store, copy;
	struct sample *sample;
	struct error message;

	fixture_store(&store);
	sample = fixture_next(&store);
	fixture_fill(sample, &wait, 1);
	assert_int_equal(name_table_set(&sample->names, &cause), 0);
	assert_int_equal(array_push(&sample->holders, seen), 0);
	assert_int_equal(array_push(&sample->turns, (struct turns){ key.lock, 3, 4 }), 0);
	assert_int_equal(array_push(&sample->hot, (struct hotspot){ ID_OTHER, 6, true, key.lock }),
			 0);
	assert_int_equal(store_add(&store, sample), 0);
	save(&store);
	assert_true(load(&copy, (struct replay_pace){ 0 }, &message));

	interval = store_newest(&copy);
	assert_int_equal(interval->holders.count + interval->turns.count + interval->hot.count, 3);
	assert_memory_equal(interval->holders.items, &seen, offsetof(struct holder_sample, state));
	assert_int_equal(interval->holders.items[0].state, HOLDER_THROTTLED);
	assert_memory_equal(interval->turns.items, (&(struct turns){ key.lock, 3, 4 }),
			    sizeof(struct turns));
	assert_int_equal(interval->hot.items[0].lock, key.lock);
	name = name_table_find(&copy.names, NAME_CAUSE, cause.id);
	assert_string_equal(name->text, "cpu.max");
	assert_string_equal(name->object, "/batch");
	assert_int_equal(name->quota_us, 10000);
	assert_int_equal(name->period_us, 100000);
	assert_int_equal(name->weight, 20);
	store_free(&store);
	store_free(&copy);
}

static void bytes_that_are_no_utf8_come_back_as_they_were(void **state UNUSED)
{
	const struct fixture_wait task = { .comm = SCENE_HOSTILE, .tid = 7 };
	struct store store, copy;
	struct error message;

	fixture_store(&store);
	scene_hostile(&store);
	save(&store);
	assert_true(load(&copy, (struct replay_pace){ 0 }, &message));
	assert_string_equal(name_table_find(&copy.names, NAME_TASK, fixture_key(&task).task)->text,
			    SCENE_HOSTILE);
	store_free(&store);
	store_free(&copy);
}

static void a_name_that_comes_after_the_last_interval_is_kept(void **state UNUSED)
{
	struct name gone = { .kind = NAME_CGROUP, .text = "/renamed", .gone = true };
	struct sample *late = sample_new();
	struct recorder *recorder;
	struct error error;
	struct store store;

	fixture_store(&store);
	assert_int_equal(recorder_open(&recorder, path, &error), 0);
	assert_int_equal(recorder_start(recorder, &store, &error), 0);
	for (int second = 0; second < 3; second++) {
		FIXTURE_ADD(&store, { .cgroup = second ? "/other" : "/first", .length = 5 });
		assert_int_equal(recorder_add(recorder, &store, &error), 0);
	}
	gone.id = fixture_key(&(struct fixture_wait){ .cgroup = "/first" }).cgroup;
	assert_int_equal(name_table_set(&late->names, &gone), 0);
	assert_int_equal(store_add(&store, late), 0);
	assert_int_equal(recorder_close(recorder, &store, &error), 0);
	assert_loads_as(&store, (struct replay_pace){ 0 });
	store_free(&store);
}

static void add_note(struct store *store, struct sample *sample, const char *text)
{
	assert_int_equal(note_list_add(&sample->notes, text), 0);
	assert_int_equal(store_add(store, sample), 0);
}

static void notes_of_the_run_are_kept_once_with_their_latest_count(void **state UNUSED)
{
	static const char *const texts[] = { "Lost 9 samples.", "/a1 went.", "/a2 went.",
					     "Lost 1,200 samples.", "/a1 went." };
	struct recorder *recorder;
	struct error error;
	struct store store;
	char *report;

	fixture_store(&store);
	assert_int_equal(machine_note(&store.machine, "From the start."), 0);
	assert_int_equal(recorder_open(&recorder, path, &error), 0);
	assert_int_equal(recorder_start(recorder, &store, &error), 0);
	for (size_t i = 0; i < ARRAY_SIZE(texts); i++) {
		add_note(&store, fixture_next(&store), texts[i]);
		assert_int_equal(recorder_add(recorder, &store, &error), 0);
	}
	add_note(&store, sample_new(), "At the end.");
	assert_int_equal(recorder_close(recorder, &store, &error), 0);
	report = scene_report(&store, "-b");
	assert_non_null(strstr(
		report, "\n! Lost 1,200 samples.\n! /a1 went.\n! /a2 went.\n! At the end.\n"));
	assert_loads_as(&store, (struct replay_pace){ 0 });
	save(&store);
	assert_loads_as(&store, (struct replay_pace){ .delay = 3 * SECOND });
	free(report);
	store_free(&store);
}

static void more_keys_than_a_reader_remembers_come_back(void **state UNUSED)
{
	struct store store, copy;
	struct error message;
	uint64_t time = 0;

	fixture_store(&store);
	store.limits.keys = (size_t)2 * RECORD_KEYS_MAX;
	for (uint64_t second = 0; second < 3; second++) {
		struct sample *sample = fixture_next(&store);

		for (uint64_t i = 0; i < RECORD_KEYS_MAX / 3 + 9; i++) {
			const struct wait_key key = { .task = 1 + i % 500,
						      .lock = 1 + second * 500 + i / 500 };

			assert_int_equal(sample_add_wait(sample, &key, 1, sample->end, 1, 0), 0);
		}
		assert_int_equal(store_add(&store, sample), 0);
	}
	save(&store);
	assert_true(load(&copy, (struct replay_pace){ 0 }, &message));
	array_for_each(interval, &copy.intervals)
		time += interval->totals[CLASS_KERNEL].time;
	assert_int_equal(time, 3 * (RECORD_KEYS_MAX / 3 + 9));
	store_free(&store);
	store_free(&copy);
}

/* Empties the store first, as printing every interval does, so that no old key keeps a name. */
static int add_alone(struct store *store, struct sample *sample)
{
	int err;

	store_reset(store);
	err = store_add(store, sample);
	array_for_each(key, &store->keys)
		assert_non_null(name_table_find(&store->names, NAME_LOCK, key->lock));
	return err;
}

static void a_lock_that_returns_after_any_pause_has_its_name(void **state UNUSED)
{
	uint64_t random = 0, locks = 0;
	struct store store, copy;
	struct error message;

	fixture_store(&store);
	for (int second = 0; second < 90; second++) {
		struct sample *sample = fixture_next(&store);

		/* Slow seconds test STORE_GRACE_NAMES, and bursts test STORE_GRACE_SAMPLES. */
		for (int left = second % 30 < 27 ? 500 : 6000; left; left--) {
			uint64_t number = left % 8 ? locks++ : fixture_random(&random, locks + 1);
			char lock[24];

			snprintf(lock, sizeof(lock), "lock%" PRIu64, number);
			fixture_fill(sample, FIXTURE_WAITS({ .lock = lock, .length = 5 }));
		}
		assert_int_equal(store_add(&store, sample), 0);
	}
	save(&store);
	assert_true(load_with(add_alone, &copy, (struct replay_pace){ 0 }, &message));
	assert_true(copy.names.names.count < locks / 2);
	store_free(&store);
	store_free(&copy);
}

static off_t save_database(void)
{
	struct stat status;
	struct store store;

	fixture_store(&store);
	scene_database(&store);
	save(&store);
	store_free(&store);
	assert_int_equal(stat(path, &status), 0);
	assert_int_equal(status.st_mode & 0777, 0600);
	return status.st_size;
}

/* Counts the intervals, and checks that each has the longest wait of the scene. */
static size_t whole_intervals(const struct store *store)
{
	array_for_each(interval, &store->intervals)
		assert_int_equal(interval->totals[CLASS_KERNEL].max, 150 * MILLISECOND);
	return store->intervals.count;
}

static void a_file_cut_anywhere_opens_up_to_its_last_whole_interval(void **state UNUSED)
{
	size_t before = 12;

	for (off_t size = save_database() - 1; size >= 0; size -= 7) {
		struct error message;
		struct store store;
		size_t intervals;

		assert_int_equal(truncate(path, size), 0);
		assert_false(load(&store, (struct replay_pace){ 0 }, &message));
		intervals = whole_intervals(&store);
		assert_in_range(before - intervals, 0, 1);
		if (intervals)
			assert_contains(message.text, "is cut off after");
		before = intervals;
		store_free(&store);
	}
	assert_int_equal(before, 0);
}

static void zeros_are_a_cut_only_at_the_end(void **state UNUSED)
{
	off_t size = save_database();
	FILE *file = fopen(path, "r+");
	struct error message;
	struct store store;
	char *bytes = malloc((size_t)size), *frame;

	assert_int_equal(pread(fileno(file), bytes, (size_t)size, 0), size);
	frame = memmem(bytes + size / 2, (size_t)size / 2, bytes, 4);
	assert_int_equal(pwrite(fileno(file), "", 1, frame - bytes), 1);
	assert_false(load(&store, (struct replay_pace){ 0 }, &message));
	assert_contains(message.text, "is damaged");
	store_free(&store);
	assert_int_equal(pwrite(fileno(file), bytes, 1, frame - bytes), 1);

	for (off_t cut = size - 4; cut > size / 2; cut -= 13) {
		assert_int_equal(truncate(path, cut) || truncate(path, size + 4096), 0);
		assert_false(load(&store, (struct replay_pace){ 0 }, &message));
		assert_contains(message.text, "is cut off after");
		assert_int_not_equal(whole_intervals(&store), 0);
		store_free(&store);
	}
	free(bytes);
	fclose(file);
}

static void a_changed_byte_never_gives_wrong_figures(void **state UNUSED)
{
	off_t size = save_database();
	FILE *file = fopen(path, "r+");
	size_t noticed = 0, tried = 0;
	struct store original;

	fixture_store(&original);
	scene_database(&original);
	for (off_t at = 0; at < size; at += 11, tried++) {
		struct error message;
		struct store store;
		unsigned char byte;

		assert_int_equal(pread(fileno(file), &byte, 1, at), 1);
		assert_int_equal(pwrite(fileno(file), &(unsigned char){ byte ^ 0x10 }, 1, at), 1);
		noticed += !load(&store, (struct replay_pace){ 0 }, &message);
		for (size_t i = 0; i < store.intervals.count; i++)
			assert_memory_equal(&store.intervals.items[i].totals[CLASS_KERNEL],
					    &original.intervals.items[i].totals[CLASS_KERNEL],
					    sizeof(struct tally));
		store_free(&store);
		assert_int_equal(pwrite(fileno(file), &byte, 1, at), 1);
	}
	/* A frame's header has a few bits that mean nothing. */
	assert_true(noticed * 10 >= tried * 9);
	store_free(&original);
	fclose(file);
}

static void a_pace_joins_intervals_and_stops_early(void **state UNUSED)
{
	struct error message;
	struct store store;

	save_database();
	assert_true(load(&store, (struct replay_pace){ .delay = 5 * SECOND }, &message));
	assert_int_equal(store.intervals.count, 3);
	store_free(&store);
	assert_true(load(&store, (struct replay_pace){ .delay = 2 * SECOND, .iterations = 2 },
			 &message));
	assert_int_equal(store.intervals.items[store.intervals.count - 1].end,
			 FIXTURE_START + 4 * SECOND);
	store_free(&store);
	assert_true(load(&store, (struct replay_pace){ .duration = 7 * SECOND }, &message));
	assert_int_equal(store.intervals.count, 7);
	store_free(&store);
}

/* Replaces standard output with a small pipe that is not read until the test ends. */
struct stall {
	int real_output, ends[2];
	struct recorder *recorder;
	struct store store;
	struct error error;
};

static void begin_stall(struct stall *stall)
{
	fixture_store(&stall->store);
	assert_int_equal(recorder_open(&stall->recorder, "-", &stall->error), 0);
	assert_int_equal(pipe(stall->ends), 0);
	fcntl(stall->ends[1], F_SETPIPE_SZ, 4096);
	stall->real_output = dup(STDOUT_FILENO);
	dup2(stall->ends[1], STDOUT_FILENO);
	close(stall->ends[1]);
	signal(SIGPIPE, SIG_IGN);
	assert_int_equal(recorder_start(stall->recorder, &stall->store, &stall->error), 0);
}

/* Records a second in which @locks new locks have one wait each. */
static int record_second(struct stall *stall, unsigned int second, uint64_t locks)
{
	struct sample *sample = fixture_sample(second);
	int err = 0;

	for (uint64_t id = second * locks + 1; !err && locks; id++, locks--)
		err = sample_add_wait(sample, &(struct wait_key){ .lock = id }, 1, sample->end, 1, 0) ?:
			      name_table_set(&sample->names,
					     &(struct name){ .id = id, .kind = NAME_LOCK });
	store_reset(&stall->store);
	return store_add(&stall->store, sample) ?:
		       err			?:
		       recorder_add(stall->recorder, &stall->store, &stall->error);
}

static void *copy_to_file(void *context)
{
	const struct stall *stall = context;
	int file = creat(path, 0600);

	while (splice(stall->ends[0], NULL, file, NULL, 4096, 0) > 0)
		continue;
	close(file);
	close(stall->ends[0]);
	return NULL;
}

static void *hang_up(void *context)
{
	const struct stall *stall = context;

	close(stall->ends[0]);
	return NULL;
}

/* Closes the recorder while @reader runs on the pipe, and returns the result. */
static int end_stall(struct stall *stall, void *(*reader)(void *))
{
	struct error unused;
	pthread_t thread;
	int err = pthread_create(&thread, NULL, reader, stall);
	int closed = recorder_close(stall->recorder, &stall->store, &unused);

	dup2(stall->real_output, STDOUT_FILENO);
	close(stall->real_output);
	assert_int_equal(err ?: pthread_join(thread, NULL), 0);
	store_free(&stall->store);
	return closed;
}

static void a_stalled_output_costs_intervals_but_no_waits(void **state UNUSED)
{
	uint64_t waits = 0;
	struct stall stall;
	struct store copy;
	int err = 0;

	begin_stall(&stall);
	for (unsigned int second = 0; second < 300; second++)
		err = err ?: record_second(&stall, second, 100);
	assert_int_equal(end_stall(&stall, copy_to_file), 0);
	assert_int_equal(err, 0);
	assert_true(load(&copy, (struct replay_pace){ 0 }, &stall.error));
	assert_in_range(copy.intervals.count, 64, 299);
	array_for_each(interval, &copy.intervals)
		waits += interval->totals[CLASS_KERNEL].count;
	assert_int_equal(waits, 300 * 100);
	store_free(&copy);
}

static void a_stalled_output_cannot_gather_names_for_ever(void **state UNUSED)
{
	unsigned int second = 0;
	struct stall stall;
	int err = 0;

	begin_stall(&stall);
	while (!err && second < 20)
		err = record_second(&stall, second++, 100000);
	assert_int_equal(end_stall(&stall, hang_up), -EPIPE);
	assert_int_equal(err, -ENOBUFS);
	assert_contains(stall.error.text, "standard output has fallen too far behind");
	/* Three fill the backlog, and the names of eleven more pass the limit. */
	assert_int_equal(second, 3 + 11);
}

static void add_new_locks(struct store *store, uint64_t count)
{
	struct sample *sample = fixture_next(store);

	for (uint64_t i = 0; i < count; i++)
		fixture_fill(sample, FIXTURE_WAITS({ .comm = "cc1",
						     .tid = 7,
						     .lock = "inode.i_rwsem",
						     .address = sample->end + i,
						     .length = 5 }));
	assert_int_equal(store_add(store, sample), 0);
}

static void a_full_history_costs_a_recording_nothing_and_a_saved_one_says_so(void **state UNUSED)
{
	struct recorder *recorder;
	struct store store, copy;
	struct error error;

	store_init(&store, (struct store_limits){ 1024, 1 << 20, 100, 0 });
	fixture_machine(&store.machine);
	assert_int_equal(recorder_open(&recorder, path, &error), 0);
	assert_int_equal(recorder_start(recorder, &store, &error), 0);
	for (int second = 0; second < 5; second++) {
		add_new_locks(&store, 700);
		assert_int_equal(recorder_add(recorder, &store, &error), 0);
	}
	assert_int_equal(recorder_close(recorder, &store, &error), 0);
	assert_true(store.intervals.items[0].lost.detail > 0);
	assert_true(load(&copy, (struct replay_pace){ 0 }, &error));
	assert_int_equal(copy.keys.count, 5 * 700);
	store_free(&copy);

	save(&store);
	assert_loads_as(&store, (struct replay_pace){ 0 });
	store_free(&store);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, make_folder, remove_folder)

RUN_TESTS(TEST(any_history_comes_back_with_its_figures_and_names),
	  TEST(holder_samples_turns_and_untraced_spins_come_back),
	  TEST(a_command_line_that_arrives_late_comes_back),
	  TEST(bytes_that_are_no_utf8_come_back_as_they_were),
	  TEST(a_name_that_comes_after_the_last_interval_is_kept),
	  TEST(notes_of_the_run_are_kept_once_with_their_latest_count),
	  TEST(more_keys_than_a_reader_remembers_come_back),
	  TEST(a_full_history_costs_a_recording_nothing_and_a_saved_one_says_so),
	  TEST(a_lock_that_returns_after_any_pause_has_its_name),
	  TEST(a_file_cut_anywhere_opens_up_to_its_last_whole_interval),
	  TEST(zeros_are_a_cut_only_at_the_end), TEST(a_changed_byte_never_gives_wrong_figures),
	  TEST(a_pace_joins_intervals_and_stops_early),
	  TEST(a_stalled_output_costs_intervals_but_no_waits),
	  TEST(a_stalled_output_cannot_gather_names_for_ever))
