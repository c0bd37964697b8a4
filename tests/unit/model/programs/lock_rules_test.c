// SPDX-License-Identifier: MIT
/* The verdicts on this program's own threads as they sleep, and the names of their locks. */
#include "model/programs/lock_rules.h"

#include <execinfo.h>
#include <linux/futex.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "model/programs/lock_places.h"
#include "tests/unit/fixture.h"

#define FRAMES_MAX 32
#define ATTEMPTS 20000

static struct sleeper {
	void (*sleep)(void *object);
	void *object;
	pthread_t thread;
	_Atomic pid_t tid;
	_Atomic int frame_count;
	void *frames[FRAMES_MAX];
	struct futex_call call;
} sleeper;

static struct address_space *space;

static void *run_sleeper(void *argument UNUSED)
{
	sleeper.tid = gettid();
	sleeper.sleep(sleeper.object);
	return NULL;
}

/* The thread is in a system call, and holds nothing that this could need. */
static void take_stack(int signal UNUSED)
{
	/* NOLINTNEXTLINE(bugprone-signal-handler) */
	sleeper.frame_count = backtrace(sleeper.frames, FRAMES_MAX);
}

/* The file has the system call's number, six arguments, the stack pointer and the next address. */
static bool read_call(struct futex_call *call)
{
	char path[64], line[256] = "", *next = line;
	uint64_t fields[9];
	FILE *file;

	snprintf(path, sizeof(path), "/proc/self/task/%d/syscall", sleeper.tid);
	file = fopen(path, "re");
	if (!file)
		return false;
	next = fgets(line, sizeof(line), file) ?: line;
	fclose(file);
	for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
		fields[i] = strtoull(next, &next, 0);
	*call = (struct futex_call){ fields[1], (uint32_t)fields[2], (uint32_t)fields[3],
				     .frames = { fields[8] }, .frame_count = 1 };
	return fields[0] == SYS_futex;
}

/* Starts a thread that sleeps somewhere in the @size bytes of @object, and judges that sleep. */
static struct lock_verdict judge(void (*sleep)(void *), void *object, size_t size)
{
	struct futex_call *call = &sleeper.call;
	int at = 0;

	sleeper = (struct sleeper){ sleep, .object = object };
	backtrace(sleeper.frames, 1); /* The first call loads a library. */
	signal(SIGUSR1, take_stack);
	assert_int_equal(pthread_create(&sleeper.thread, NULL, run_sleeper, NULL), 0);
	for (int i = 0; !read_call(call) || call->address - (uintptr_t)object >= size; i++) {
		assert_true(i < ATTEMPTS);
		usleep(500);
	}
	pthread_kill(sleeper.thread, SIGUSR1);
	for (int i = 0; !sleeper.frame_count; i++) {
		assert_true(i < ATTEMPTS);
		usleep(500);
	}
	/* The kernel steps back by one instruction, to restart the call. */
	while (at < sleeper.frame_count && call->frames[0] - (uintptr_t)sleeper.frames[at] > 4)
		at++;
	while (++at < sleeper.frame_count && call->frame_count < SITE_FRAMES)
		call->frames[call->frame_count++] = (uintptr_t)sleeper.frames[at];
	address_space_close(space);
	assert_int_equal(address_space_open(&space, (uint32_t)getpid()), 0);
	return lock_rules_judge(space, call);
}

#define JUDGE(sleep, object) judge(sleep, object, sizeof(*(object)))

static void assert_lock(struct lock_verdict verdict, enum user_lock_kind kind, const void *lock,
			pid_t owner)
{
	assert_int_equal(verdict.kind, kind);
	assert_int_equal((sleeper.call.address & verdict.path.mask) + verdict.path.add,
			 (uintptr_t)lock);
	assert_int_equal(verdict.has_owner ? ((const uint32_t *)lock)[verdict.owner_offset / 4] &
						     OWNER_TID_MASK :
					     0,
			 owner);
}

static void take_mutex(void *mutex)
{
	pthread_mutex_lock(mutex);
	pthread_mutex_unlock(mutex);
}

static void take_timed_mutex(void *mutex)
{
	pthread_mutex_timedlock(mutex, &(struct timespec){ .tv_sec = time(NULL) + 3600 });
	pthread_mutex_unlock(mutex);
}

static void mutexes_of_every_kind_are_locks_with_owners(void **state UNUSED)
{
	static const struct {
		int (*set)(pthread_mutexattr_t *attributes, int value);
		int value;
	} kinds[] = {
		{ pthread_mutexattr_settype, PTHREAD_MUTEX_NORMAL },
		{ pthread_mutexattr_settype, PTHREAD_MUTEX_RECURSIVE },
		{ pthread_mutexattr_settype, PTHREAD_MUTEX_ERRORCHECK },
		{ pthread_mutexattr_settype, PTHREAD_MUTEX_ADAPTIVE_NP },
		{ pthread_mutexattr_setrobust, PTHREAD_MUTEX_ROBUST },
		{ pthread_mutexattr_setprotocol, PTHREAD_PRIO_INHERIT },
		{ pthread_mutexattr_setpshared, PTHREAD_PROCESS_SHARED },
	};
	static pthread_mutex_t mutex;

	for (size_t i = 0; i < 2 * ARRAY_SIZE(kinds); i++) {
		pthread_mutexattr_t attributes;

		pthread_mutexattr_init(&attributes);
		kinds[i / 2].set(&attributes, kinds[i / 2].value);
		pthread_mutex_init(&mutex, &attributes);
		pthread_mutex_lock(&mutex);
		assert_lock(JUDGE(i % 2 ? take_timed_mutex : take_mutex, &mutex), USER_LOCK_MUTEX,
			    &mutex, getpid());
		pthread_mutex_unlock(&mutex);
		pthread_join(sleeper.thread, NULL);
	}
}

static void take_to_read(void *lock)
{
	pthread_rwlock_rdlock(lock);
	pthread_rwlock_unlock(lock);
}

static void take_to_write(void *lock)
{
	pthread_rwlock_wrlock(lock);
	pthread_rwlock_unlock(lock);
}

static void each_futex_of_a_rwlock_leads_to_its_start(void **state UNUSED)
{
	static pthread_rwlock_t lock;

	for (int scene = 0; scene < 3; scene++) {
		bool holder_reads = scene == 0, waiter_reads = scene == 1;

		(holder_reads ? pthread_rwlock_rdlock : pthread_rwlock_wrlock)(&lock);
		assert_lock(JUDGE(waiter_reads ? take_to_read : take_to_write, &lock),
			    waiter_reads ? USER_LOCK_READ : USER_LOCK_WRITE, &lock,
			    holder_reads ? 0 : getpid());
		pthread_rwlock_unlock(&lock);
		pthread_join(sleeper.thread, NULL);
	}
}

static pthread_mutex_t condition_mutex;
static _Atomic bool is_signalled;

static void await_condition(void *condition)
{
	pthread_mutex_lock(&condition_mutex);
	while (!is_signalled)
		pthread_cond_wait(condition, &condition_mutex);
	pthread_mutex_unlock(&condition_mutex);
}

static void await_semaphore(void *semaphore)
{
	while (sem_wait(semaphore))
		;
}

static void await_barrier(void *barrier)
{
	pthread_barrier_wait(barrier);
}

/* Some versions of glibc let these wait on the values that locks do, so each value is tried. */
static void assert_idle(struct lock_verdict verdict)
{
	assert_int_equal(verdict.kind, USER_LOCK_NONE);
	for (sleeper.call.expected = 0; sleeper.call.expected <= 3; sleeper.call.expected++)
		assert_int_equal(lock_rules_judge(space, &sleeper.call).kind, USER_LOCK_NONE);
}

static void conditions_semaphores_and_barriers_are_idle_on_any_value(void **state UNUSED)
{
	static pthread_barrier_t barrier;
	static pthread_cond_t condition;
	static sem_t semaphore;

	assert_idle(JUDGE(await_condition, &condition));
	is_signalled = true;
	take_mutex(&condition_mutex);
	pthread_cond_signal(&condition);
	pthread_join(sleeper.thread, NULL);

	sem_init(&semaphore, 0, 0);
	assert_idle(JUDGE(await_semaphore, &semaphore));
	sem_post(&semaphore);
	pthread_join(sleeper.thread, NULL);

	pthread_barrier_init(&barrier, NULL, 2);
	assert_idle(JUDGE(await_barrier, &barrier));
	pthread_barrier_wait(&barrier);
	pthread_join(sleeper.thread, NULL);
}

static _Atomic uint32_t word;

static void take_home_made(void *value)
{
	for (uint32_t seen; (seen = word) != UINT32_MAX;)
		syscall(SYS_futex, value, FUTEX_WAIT_PRIVATE, seen, NULL);
}

static void a_raw_wait_may_be_a_lock_unless_it_is_on_zero(void **state UNUSED)
{
	for (uint32_t value = 0; value <= 2; value++) {
		word = value;
		assert_int_equal(JUDGE(take_home_made, &word).kind,
				 value ? USER_LOCK_RAW : USER_LOCK_NONE);
		assert_int_equal(lock_rules_library_frames(space, sleeper.call.frames,
							   sleeper.call.frame_count),
				 1);
		word = UINT32_MAX;
		syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, 1);
		pthread_join(sleeper.thread, NULL);
	}
}

static const struct lock_place *place_of(const void *lock, bool is_shared)
{
	struct lock_place_request request = { (uintptr_t)lock, USER_LOCK_MUTEX, is_shared, "db" };
	static struct lock_place place;

	address_space_close(space);
	assert_int_equal(address_space_open(&space, (uint32_t)getpid()), 0);
	lock_places_find(space, &request, sizeof(request), &place);
	return &place;
}

/* Most of it lies in the part of .bss that no file backs. */
char large_table[1 << 20];

static void globals_are_named_by_symbol_and_heap_locks_are_not(void **state UNUSED)
{
	void *heap = calloc(1, sizeof(pthread_mutex_t));

	assert_string_equal(place_of(&condition_mutex, false)->name, "condition_mutex");
	assert_string_equal(place_of(large_table + 0xf0000, false)->name, "large_table+0xf0000");
	assert_string_equal(place_of(heap, false)->name, "");
	assert_string_equal(place_of(heap, false)->object, "");
	free(heap);
}

static void a_shared_lock_belongs_to_its_file_or_else_its_program(void **state UNUSED)
{
	char path[] = "/tmp/locks.XXXXXX", name[64];
	size_t size = (size_t)getpagesize();
	int file = mkstemp(path);
	char *in_file = mmap(NULL, size, PROT_READ, MAP_SHARED, file, 0);
	char *anonymous = mmap(NULL, size, PROT_READ, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	unlink(path);
	close(file);
	snprintf(name, sizeof(name), "%s+0x40", basename(path));
	assert_string_equal(place_of(in_file + 0x40, true)->name, name);
	assert_true(strstr(place_of(in_file + 0x40, true)->object, path));
	assert_string_equal(place_of(anonymous, true)->name, "");
	assert_string_equal(place_of(anonymous, true)->object, "db");
}

RUN_TESTS(cmocka_unit_test(mutexes_of_every_kind_are_locks_with_owners),
	  cmocka_unit_test(each_futex_of_a_rwlock_leads_to_its_start),
	  cmocka_unit_test(conditions_semaphores_and_barriers_are_idle_on_any_value),
	  cmocka_unit_test(a_raw_wait_may_be_a_lock_unless_it_is_on_zero),
	  cmocka_unit_test(globals_are_named_by_symbol_and_heap_locks_are_not),
	  cmocka_unit_test(a_shared_lock_belongs_to_its_file_or_else_its_program))
