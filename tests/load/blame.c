// SPDX-License-Identifier: MIT
#include "tests/load/blame.h"

#include <err.h>
#include <fcntl.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/load/flags.h"
#include "tests/load/locks.h"
#include "tests/load/task.h"

/* The monitor walks the page tables of this much memory. All of it is the zero page. */
#define WATCHED_BYTES (UINT64_C(256) << 20)

/* Listing this many takes longer than a writer spins. */
#define LISTED_FILES 1000
#define SHORT_WAITS 100

/* What the lock "readers" does for each place in the queue. */
enum {
	WRITE,
	READ
};

/* A thread that plays one part. */
struct part {
	const char *name;
	void (*play)(struct part *part);
	const struct lock_kind *kind;
	struct lock lock;
	pthread_t thread;
	pid_t tid;
	sem_t ready, cue;
	atomic_bool over;
};

static void *run_part(void *argument)
{
	struct part *part = argument;

	part->tid = gettid();
	task_name(part->name);
	sem_post(&part->ready);
	part->play(part);
	return NULL;
}

static void start(struct part *part, const char *name, void (*play)(struct part *),
		  const struct lock_kind *kind, const struct lock *lock)
{
	*part = (struct part){ .name = name, .play = play, .kind = kind, .lock = *lock };
	sem_init(&part->ready, 0, 0);
	sem_init(&part->cue, 0, 0);
	part->thread = task_spawn(run_part, part);
	sem_wait(&part->ready);
}

static void finish(struct part *part)
{
	part->over = true;
	sem_post(&part->cue);
	pthread_join(part->thread, NULL);
}

static void hold(struct part *part)
{
	part->kind->hold(&part->lock);
}

static void take(struct part *part)
{
	part->kind->take(&part->lock, WRITE);
}

/* The victim waits for a mutex while "first" has it for @ms, and then "second" for twice that. */
static void relay(double ms)
{
	const struct lock_kind *kind = lock_kind_find("mutex");
	struct lock lock = { .gate = gate_userfault(2) }, later;
	const struct gate *gate = &lock.gate;
	struct part first, second, victim;

	lock.fd = kind->open(&lock);
	later = lock;
	later.gate.memory += gate->page_size;
	start(&first, "first", hold, kind, &lock);
	gate->await(gate);
	start(&second, "second", hold, kind, &later);
	task_await_blocked(second.tid);
	start(&victim, "victim", take, kind, &lock);
	task_await_blocked(victim.tid);
	task_sleep(ms);
	gate->open(gate, gate->memory);
	gate->await(gate);
	task_sleep(2 * ms);
	gate->open(gate, later.gate.memory);
	finish(&first);
	finish(&second);
	finish(&victim);
}

static void read_and_sleep(struct part *part)
{
	part->kind->take(&part->lock, READ);
	sem_post(&part->ready);
	while (!part->over)
		sem_wait(&part->cue);
}

static void read_and_compute(struct part *part)
{
	part->kind->take(&part->lock, READ);
	sem_post(&part->ready);
	while (!part->over)
		;
}

static void read_and_return(struct part *part)
{
	part->kind->take(&part->lock, READ);
	sem_post(&part->ready);
	sem_wait(&part->cue);
	part->kind->take(&part->lock, READ);
}

/*
 * One reader stays, and the innocent one comes and goes before the victim writes. It then sleeps,
 * computes, or joins the queue, in one round each.
 */
static void visits(double ms)
{
	static void (*const visitors[])(struct part *) = { read_and_sleep, read_and_compute,
							   read_and_return, NULL };
	const struct lock_kind *kind = lock_kind_find("readers");
	struct lock lock = { .gate = kind->gate() };
	const struct gate *gate = &lock.gate;
	struct part reader, innocent, victim;

	lock.fd = kind->open(&lock);
	for (size_t round = 0; visitors[round]; round++) {
		gate->shut(gate, gate->memory);
		start(&reader, "reader", hold, kind, &lock);
		gate->await(gate);
		start(&innocent, "innocent", visitors[round], kind, &lock);
		sem_wait(&innocent.ready);
		start(&victim, "victim", take, kind, &lock);
		task_await_blocked(victim.tid);
		sem_post(&innocent.cue);
		task_sleep(ms);
		gate->open(gate, gate->memory);
		finish(&reader);
		finish(&victim);
		finish(&innocent);
	}
}

static void keep_reading(struct part *part)
{
	while (!part->over)
		hold(part);
}

static void read_now_and_then(struct part *part)
{
	for (; !part->over; task_sleep(1))
		part->kind->take(&part->lock, READ);
}

static long own_sleeps(void)
{
	struct rusage usage;

	must(getrusage(RUSAGE_THREAD, &usage));
	return usage.ru_nvcsw;
}

static void write_until_delayed(struct part *part)
{
	for (int waits = 0; waits < SHORT_WAITS; task_sleep(0.1)) {
		long before = own_sleeps();

		take(part);
		waits += own_sleeps() != before;
	}
}

static void short_readers(double ms __attribute__((unused)))
{
	static char listing[LISTED_FILES * 32];
	const struct lock_kind *kind = lock_kind_find("readers");
	struct lock lock = { .gate = { .memory = listing, .page_size = sizeof(listing) } };
	struct part readers[2], innocent, victim;
	char name[16];

	lock.fd = kind->open(&lock);
	for (int file = 0; file < LISTED_FILES; file++) {
		snprintf(name, sizeof(name), "%d", file);
		must(mkdirat(lock.fd, name, 0700));
	}
	start(&readers[0], "reader", keep_reading, kind, &lock);
	start(&readers[1], "reader", keep_reading, kind, &lock);
	start(&innocent, "innocent", read_now_and_then, kind, &lock);
	start(&victim, "victim", write_until_delayed, kind, &lock);
	finish(&victim);
	finish(&innocent);
	finish(&readers[0]);
	finish(&readers[1]);
}

static void read_smaps(pid_t pid)
{
	char path[32], text[4096];

	task_name("monitor");
	snprintf(path, sizeof(path), "/proc/%d/smaps_rollup", pid);
	for (;;) {
		int file = must(open(path, O_RDONLY));

		must(read(file, text, sizeof(text)));
		close(file);
	}
}

/* The victim changes its mappings until that has taken @ms, however rarely the two meet. */
static void monitor(double ms)
{
	pid_t victim = getpid(), child = task_fork();
	uint64_t stalled = 0;
	char *memory;

	if (!child)
		read_smaps(victim);
	task_name("victim");
	must(memory = mmap(NULL, WATCHED_BYTES, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
	madvise(memory, WATCHED_BYTES, MADV_NOHUGEPAGE);
	must(madvise(memory, WATCHED_BYTES, MADV_POPULATE_READ));
	for (; (double)stalled < ms * NS_PER_MS; task_sleep(0.5)) {
		uint64_t start = task_clock();

		must(mprotect(memory, 1, PROT_READ));
		stalled += task_clock() - start;
	}
	kill(child, SIGKILL);
	waitpid(child, NULL, 0);
}

static const struct scene {
	const char *name;
	void (*play)(double ms);
} scenes[] = {
	{ "relay", relay },
	{ "visits", visits },
	{ "short-readers", short_readers },
	{ "monitor", monitor },
	{ 0 },
};

int blame_main(int argc, char **argv)
{
	const char *name = "relay";
	double ms = 300;
	const struct flag flags[] = {
		{ "scene", "relay, visits, short-readers or monitor", .text = &name },
		{ "ms", "the length of each step (300)", .number = &ms },
		{ 0 },
	};
	const struct scene *scene = scenes;

	flags_parse(argc, argv, flags);
	while (scene->name && strcmp(scene->name, name) != 0)
		scene++;
	if (!scene->name)
		errx(2, "unknown scene '%s'; see --help", name);
	scene->play(ms);
	return 0;
}
