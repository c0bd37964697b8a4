// SPDX-License-Identifier: MIT
/* The answers about real threads of this process, which sleep on a mutex and on a semaphore. */
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "model/programs/futex_sleeper.h"
#include "model/programs/reader_kinds.h"
#include "tests/unit/fixture.h"

#ifdef __aarch64__
#define MACHINE UNWIND_ARM64
#else
#define MACHINE UNWIND_X86_64
#endif

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static sem_t semaphore;
static _Atomic pid_t sleeper_id;

static void *lock_mutex(void *argument)
{
	sleeper_id = gettid();
	pthread_mutex_lock(&mutex);
	pthread_mutex_unlock(&mutex);
	return argument;
}

static void *await_semaphore(void *argument)
{
	sleeper_id = gettid();
	sem_wait(&semaphore);
	return argument;
}

/* The file has the call's number, its six arguments, the stack pointer and the pc. */
static bool read_call(uint64_t words[9])
{
	char path[64], line[256] = "", *next = line;
	FILE *file;

	snprintf(path, sizeof(path), "/proc/self/task/%d/syscall", sleeper_id);
	file = fopen(path, "re");
	if (!file)
		return false;
	assert_non_null(fgets(line, sizeof(line), file));
	fclose(file);
	for (int at = 0; at < 9; at++)
		words[at] = strtoull(next, &next, 0);
	return words[0] == SYS_futex;
}

static struct futex_sleeper start_sleeper(pthread_t *thread, void *(*run)(void *), void *futex)
{
	uint64_t words[9];

	sleeper_id = 0;
	assert_int_equal(pthread_create(thread, NULL, run, NULL), 0);
	while (!read_call(words) || words[1] != (uint64_t)futex)
		usleep(1000);
	return (struct futex_sleeper){
		.address = words[1],
		.operation = (uint32_t)words[2],
		.expected = (uint32_t)words[3],
		.registers = { .sp = words[7],
			       .pc = words[8],
			       .code_mask = UINT64_MAX,
			       .machine = MACHINE },
	};
}

static size_t ask(reader_handler *handler, const void *payload, size_t size, void *reply)
{
	struct address_space *space;

	assert_int_equal(address_space_open(&space, (uint32_t)getpid()), 0);
	size = handler(space, payload, size, reply);
	address_space_close(space);
	return size;
}

static void a_sleeper_on_a_mutex_leads_to_its_owner(void **state UNUSED)
{
	struct futex_sleeper sleeper;
	struct sleeper_lock lock;
	pthread_t thread;
	uint64_t field;
	uint32_t owner;

	pthread_mutex_lock(&mutex);
	sleeper = start_sleeper(&thread, lock_mutex, &mutex);
	assert_int_equal(ask(futex_sleeper_judge, &sleeper, sizeof(sleeper), &lock), sizeof(lock));
	assert_true(lock.verdict.kind == USER_LOCK_MUTEX && lock.verdict.has_owner);
	assert_int_equal(lock.address, (uint64_t)&mutex);
	field = lock.address + lock.verdict.owner_offset;
	assert_int_equal(ask(futex_sleeper_read_owner, &field, sizeof(field), &owner),
			 sizeof(owner));
	assert_int_equal(owner, gettid());
	pthread_mutex_unlock(&mutex);
	pthread_join(thread, NULL);
}

static void an_idle_thread_ends_the_search_of_a_process_without_a_runtime(void **state UNUSED)
{
	struct futex_sleeper sleeper;
	struct sleeper_lock lock;
	pthread_t thread;

	sem_init(&semaphore, 0, 0);
	sleeper = start_sleeper(&thread, await_semaphore, &semaphore);
	assert_int_equal(ask(futex_sleeper_judge, &sleeper, sizeof(sleeper), &lock), 0);
	sem_post(&semaphore);
	pthread_join(thread, NULL);
}

static void an_unmapped_field_has_no_owner(void **state UNUSED)
{
	uint64_t field = 8;
	uint32_t owner;

	assert_int_equal(ask(futex_sleeper_read_owner, &field, sizeof(field), &owner), 0);
}

RUN_TESTS(cmocka_unit_test(a_sleeper_on_a_mutex_leads_to_its_owner),
	  cmocka_unit_test(an_idle_thread_ends_the_search_of_a_process_without_a_runtime),
	  cmocka_unit_test(an_unmapped_field_has_no_owner))
