// SPDX-License-Identifier: MIT
/*
 * Scenes in which a thread called `waiter` is stuck on a mutex until it is killed. They differ in
 * who owns that mutex. Each prints the event `stuck` once all its threads are where they will stay.
 */
#include "tests/load/owners.h"

#include <err.h>
#include <fcntl.h>
#include <sched.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/load/flags.h"
#include "tests/load/task.h"
#include "tests/load/user_locks.h"

#define POLL_MS 1

struct actor {
	const char *name;
	union user_lock *holds, *wants;
	void (*then)(void);
	_Atomic pid_t tid; /* set once it has what it holds */
};

union user_lock owners_lock, owners_inner_lock;

static const struct user_lock_kind *kind;
static const char *file = "lock";

static __attribute__((noinline, noreturn)) void owners_doze(void)
{
	for (;;)
		pause();
}

static void *act(void *argument)
{
	struct actor *actor = argument;

	task_name(actor->name);
	if (actor->holds)
		user_lock_take(kind, actor->holds, false);
	actor->tid = gettid();
	if (actor->wants)
		user_lock_take(kind, actor->wants, false);
	if (actor->then)
		actor->then();
	return NULL;
}

static struct actor *cast(const char *name, union user_lock *holds, union user_lock *wants,
			  void (*then)(void))
{
	struct actor *actor = user_shared_memory(NULL, sizeof(*actor));

	*actor = (struct actor){ .name = name, .holds = holds, .wants = wants, .then = then };
	return actor;
}

static pid_t await_entrance(const struct actor *actor)
{
	while (!actor->tid)
		task_sleep(POLL_MS);
	return actor->tid;
}

/* Returns once the actor is asleep. */
static void enter(struct actor *actor)
{
	task_spawn(act, actor);
	task_await_state(await_entrance(actor), 'S');
}

static pid_t enter_as_process(struct actor *actor)
{
	pid_t child = task_fork();

	if (!child) {
		act(actor);
		_exit(0);
	}
	await_entrance(actor);
	return child;
}

static void enter_waiter(union user_lock *lock)
{
	enter(cast("waiter", NULL, lock, NULL));
}

static union user_lock *shared_lock(void)
{
	union user_lock *lock = user_shared_memory(file, sizeof(*lock));

	user_lock_init(kind, lock, true);
	return lock;
}

static void play_relock(void)
{
	enter(cast("waiter", &owners_lock, &owners_lock, NULL));
}

static void play_chain(void)
{
	enter(cast("sleeper", &owners_inner_lock, NULL, owners_doze));
	enter(cast("holder", &owners_lock, &owners_inner_lock, NULL));
	enter_waiter(&owners_lock);
}

static void lock_file(void)
{
	must(flock(must(open(file, O_RDWR | O_CREAT, 0600)), LOCK_EX));
}

/* These are processes, since an flock does not record which thread took it. */
static void play_flock(void)
{
	union user_lock *lock = user_shared_memory(NULL, sizeof(*lock));
	struct actor *holder = cast("holder", lock, NULL, lock_file);
	struct actor *filer = cast("waiter", NULL, NULL, NULL);

	user_lock_init(kind, lock, true);
	if (!task_fork()) {
		lock_file();
		act(filer);
		await_entrance(holder);
		user_lock_take(kind, lock, false);
		_exit(1);
	}
	await_entrance(filer);
	enter_as_process(holder);
	/* Only a waiter makes the word of a glibc mutex 2. */
	while (lock->word != 2)
		task_sleep(POLL_MS);
}

static void play_fork(void)
{
	enter(cast("holder", &owners_lock, NULL, owners_doze));
	if (task_fork())
		owners_doze();
	enter_waiter(&owners_lock);
}

static void play_stopped(void)
{
	union user_lock *lock = shared_lock();
	pid_t holder = enter_as_process(cast("holder", lock, NULL, owners_doze));

	must(kill(holder, SIGSTOP));
	must(waitpid(holder, NULL, WUNTRACED));
	enter_waiter(lock);
}

/* The lock's owner field is 1, which outside the holder's namespace is the id of init. */
static void play_container(void)
{
	union user_lock *lock = shared_lock();
	struct actor *holder = cast("holder", lock, NULL, owners_doze);

	if (!task_fork()) {
		must(unshare(CLONE_NEWPID));
		if (!must(fork()))
			act(holder);
		owners_doze();
	}
	await_entrance(holder);
	enter_waiter(lock);
}

/* Makes @id that of the next task in our PID namespace, which must be our own. */
static void reuse_id(pid_t id)
{
	int last;

	if (getpid() != 1)
		errx(2, "this scene needs a PID namespace of its own");
	while (!kill(id, 0))
		task_sleep(POLL_MS);
	last = must(open("/proc/sys/kernel/ns_last_pid", O_WRONLY));
	must(dprintf(last, "%d", id - 1));
	close(last);
}

static void expect_id(const struct actor *stranger, pid_t id)
{
	if (stranger->tid != id)
		errx(1, "the stranger got the id %d instead of %d", stranger->tid, id);
}

static void play_reused_thread(void)
{
	struct actor *holder = cast("holder", &owners_lock, NULL, NULL);
	struct actor *stranger = cast("stranger", NULL, NULL, owners_doze);

	pthread_join(task_spawn(act, holder), NULL);
	enter_waiter(&owners_lock);
	/* The age of a wait that is older than locktop is known only to within a few ticks. */
	task_sleep(200);
	reuse_id(holder->tid);
	enter(stranger);
	expect_id(stranger, holder->tid);
}

static void play_reused_process(void)
{
	union user_lock *lock = shared_lock();
	struct actor *stranger = cast("stranger", NULL, NULL, owners_doze);
	pid_t holder = enter_as_process(cast("holder", lock, NULL, NULL));

	must(waitpid(holder, NULL, 0));
	must(madvise(lock, sizeof(*lock), MADV_DONTFORK));
	reuse_id(holder);
	enter_as_process(stranger);
	expect_id(stranger, holder);
	enter_waiter(lock);
}

static void *idle(void *semaphore)
{
	task_name("idle");
	while (sem_wait(semaphore))
		;
	return NULL;
}

static const struct scene {
	const char *name;
	void (*play)(void);
} scenes[] = {
	{ "relock", play_relock },
	{ "chain", play_chain },
	{ "flock", play_flock },
	{ "fork", play_fork },
	{ "stopped", play_stopped },
	{ "container", play_container },
	{ "reused-thread", play_reused_thread },
	{ "reused-process", play_reused_process },
	{ 0 },
};

int owners_main(int argc, char **argv)
{
	static sem_t work;
	const char *lock = "mutex", *name = "chain";
	unsigned int idlers = 0;
	const struct flag flags[] = {
		{ "scene",
		  "relock, chain, flock, fork, stopped, container, reused-thread or reused-process",
		  .text = &name },
		{ "lock", USER_LOCK_KINDS, .text = &lock },
		{ "file", "the file of a shared mutex or of the flock", .text = &file },
		{ "idle", "threads that first go to sleep on a semaphore", .count = &idlers },
		{ 0 },
	};
	const struct scene *scene = scenes;
	char **rest = flags_parse(argc, argv, flags);

	while (scene->name && strcmp(scene->name, name) != 0)
		scene++;
	if (*rest || !scene->name)
		errx(2, "bad usage; see --help");
	kind = user_lock_kind(lock);
	user_lock_init(kind, &owners_lock, false);
	user_lock_init(kind, &owners_inner_lock, false);
	sem_init(&work, 0, 0);
	while (idlers--)
		task_spawn(idle, &work);
	scene->play();
	puts("{\"event\":\"stuck\"}");
	owners_doze();
}
