// SPDX-License-Identifier: MIT
/* Which tasks get a command line. The process is real, and the kernel's answers are made up. */
#include <unistd.h>

#include "bpf/names/commands.h"
#include "model/programs/command_line.h"
#include "tests/unit/fixture.h"

#define INSTANCE 100
#define THREAD 101
#define THREAD_TID (pid + 1)
#define PATIENCE (60 * SECOND)

static uint32_t pid;
static struct task_identity leader, thread;
static unsigned int lookups;

static struct command_names commands;
static struct task_names tasks;
static struct name_table sample;

static bool find(void *context UNUSED, uint32_t tid, struct task_identity *task)
{
	lookups++;
	*task = tid == pid ? leader : tid == THREAD_TID ? thread : (struct task_identity){ 0 };
	return task->id;
}

static int set_up(void **state UNUSED)
{
	pid = (uint32_t)getpid();
	leader = (struct task_identity){ INSTANCE, INSTANCE, 1, true };
	thread = (struct task_identity){ THREAD, INSTANCE, 2, true };
	lookups = 0;
	commands = (struct command_names){ 0 };
	tasks = (struct task_names){ 0 };
	return command_names_open(&commands, find, NULL);
}

static int tear_down(void **state UNUSED)
{
	command_names_free(&commands);
	task_names_free(&tasks);
	name_table_free(&sample);
	return 0;
}

static void use(uint64_t id, uint32_t tid, uint64_t alive_at)
{
	const struct task_label label = { tid, pid, "test" };

	command_names_use(&commands, id, &label, alive_at);
	assert_int_equal(task_names_use(&tasks, id, &label, 1, &sample), 0);
}

static void report(void)
{
	assert_int_equal(command_names_report(&commands, &tasks, &sample), 0);
}

static void await_replies(void)
{
	uint64_t deadline = clock_now() + PATIENCE;

	array_for_each(process, &commands.processes) {
		while (!process->settled) {
			assert_true(clock_now() < deadline);
			reader_work(commands.reader, clock_now() + 10 * MILLISECOND);
		}
	}
}

static void look_and_report(void)
{
	command_names_look(&commands);
	await_replies();
	report();
}

static const struct name *name_of(uint64_t id)
{
	const struct name *name = name_table_find(&sample, NAME_TASK, id);

	assert_non_null(name);
	return name;
}

static void assert_has_command(uint64_t id, uint32_t ns_tid)
{
	assert_non_null(strstr(name_of(id)->command ?: "", "commands_test"));
	assert_int_equal(name_of(id)->ns_pid, 1);
	assert_int_equal(name_of(id)->ns_tid, ns_tid);
}

static void assert_unknown(uint64_t id)
{
	assert_null(name_of(id)->command);
	assert_int_equal(name_of(id)->ns_pid, 0);
}

static void threads_share_the_command_line_and_have_their_own_ids(void **state UNUSED)
{
	use(THREAD, THREAD_TID, 0);
	use(INSTANCE, pid, 0);
	look_and_report();
	assert_has_command(INSTANCE, 1);
	assert_has_command(THREAD, 2);
}

static void a_late_command_line_reaches_a_task_that_waits_no_more(void **state UNUSED)
{
	use(INSTANCE, pid, 0);
	command_names_look(&commands);
	report();
	assert_null(name_of(INSTANCE)->command);
	name_table_free(&sample);
	look_and_report();
	assert_has_command(INSTANCE, 1);
	name_table_free(&sample);
	look_and_report();
	assert_int_equal(sample.names.count, 0);
}

static void a_later_program_with_the_same_ids_lends_nothing(void **state UNUSED)
{
	use(INSTANCE + 10, pid, clock_now());
	use(THREAD + 10, THREAD_TID, clock_now());
	look_and_report();
	assert_unknown(INSTANCE + 10);
	assert_unknown(THREAD + 10);
}

static void an_exec_before_the_read_leaves_the_command_line_unknown(void **state UNUSED)
{
	use(INSTANCE, pid, 0);
	command_names_look(&commands);
	leader.id = leader.instance = INSTANCE + 10;
	look_and_report();
	assert_null(name_of(INSTANCE)->command);
}

static void an_exited_thread_needs_a_process_that_was_known_before_it(void **state UNUSED)
{
	uint64_t before = clock_now();

	use(INSTANCE, pid, 0);
	look_and_report();
	use(201, pid + 2, before);
	use(202, pid + 3, clock_now());
	look_and_report();
	assert_unknown(201);
	assert_has_command(202, 0);
}

static void a_flood_of_tasks_is_rationed_and_starves_no_lasting_one(void **state UNUSED)
{
	for (int look = 0; look < 2; look++) {
		for (uint32_t n = 0; n < 5000; n++)
			use(1000 + n + 5000 * (uint64_t)look, pid + 2 + n, 0);
		use(THREAD, THREAD_TID, 0);
		command_names_look(&commands);
		assert_true(look || lookups <= COMMAND_LOOKUPS_BURST / 2 + 1);
	}
	look_and_report();
	assert_has_command(THREAD, 2);
}

static void arguments_are_joined_unpadded_and_cut_between_characters(void **state UNUSED)
{
	char arguments[NAME_COMMAND_MAX + 2], text[NAME_COMMAND_MAX];

	assert_int_equal(command_line_join("db\0\0-x  \0\0", 10, text), 6);
	assert_string_equal(text, "db  -x");
	assert_int_equal(command_line_join("", 0, text), 0);

	memset(arguments, 'a', sizeof(arguments));
	assert_int_equal(command_line_join(arguments, sizeof(text) - 1, text), sizeof(text) - 1);
	assert_null(strchr(text, '.'));
	memcpy(arguments + sizeof(text) - 5, (const char[]){ '\xc3', '\xa9' }, 2);
	assert_int_equal(command_line_join(arguments, sizeof(arguments), text), sizeof(text) - 2);
	assert_string_equal(text + sizeof(text) - 6, "a...");
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

RUN_TESTS(TEST(threads_share_the_command_line_and_have_their_own_ids),
	  TEST(a_late_command_line_reaches_a_task_that_waits_no_more),
	  TEST(a_later_program_with_the_same_ids_lends_nothing),
	  TEST(an_exec_before_the_read_leaves_the_command_line_unknown),
	  TEST(an_exited_thread_needs_a_process_that_was_known_before_it),
	  TEST(a_flood_of_tasks_is_rationed_and_starves_no_lasting_one),
	  cmocka_unit_test(arguments_are_joined_unpadded_and_cut_between_characters))
