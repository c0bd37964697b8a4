// SPDX-License-Identifier: MIT
#include "tests/load/wait.h"

#include <err.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "tests/load/flags.h"
#include "tests/load/locks.h"
#include "tests/load/task.h"

#define START_SIGNAL SIGUSR1
#define RELEASE_SIGNAL SIGUSR2

/* Descriptors needed besides the one that each waiter may open. */
#define OWN_DESCRIPTORS 64

struct tally {
	uint64_t count, total, max;
};

/* The holder or a waiter. It acts once for each post to `go`, and then posts to `finished`. */
struct actor {
	struct scene *scene;
	pthread_t thread;
	pid_t tid;
	sem_t go;
	unsigned int queue_index;
	struct tally tally;
};

struct scene {
	const struct wait_plan *plan;
	const struct lock_kind *kind;
	struct lock lock;
	struct actor holder, *waiters;
	unsigned int threads;
	sem_t finished;
	bool over;
};

const struct wait_plan wait_defaults = {
	.lock = "mutex",
	.name = "waiter",
	.holder_name = "holder",
	.waiters = 1,
	.repeat = 1,
	.ms = 200,
};

static void await_post(sem_t *semaphore)
{
	while (sem_wait(semaphore))
		;
}

static void await_actors(struct scene *scene, unsigned int count)
{
	while (count--)
		await_post(&scene->finished);
}

static void await_signal(int number)
{
	sigset_t wanted;

	sigemptyset(&wanted);
	sigaddset(&wanted, number);
	sigwait(&wanted, &number);
}

static void tally_add(struct tally *sum, struct tally part)
{
	sum->count += part.count;
	sum->total += part.total;
	sum->max = MAX(sum->max, part.max);
}

static void enter(struct actor *actor, const char *name, const char *cgroup)
{
	actor->tid = gettid();
	task_name(name);
	if (cgroup)
		task_move_thread(cgroup);
}

/* Reports the last step as finished, and waits for the next. */
static bool next_round(struct actor *actor)
{
	sem_post(&actor->scene->finished);
	await_post(&actor->go);
	return !actor->scene->over;
}

static void *run_holder(void *argument)
{
	struct actor *holder = argument;
	struct scene *scene = holder->scene;

	enter(holder, scene->plan->holder_name, scene->plan->holder_cgroup);
	while (next_round(holder))
		scene->kind->hold(&scene->lock);
	return NULL;
}

static void *run_waiter(void *argument)
{
	struct sched_param priority = { .sched_priority = 1 };
	struct actor *waiter = argument;
	struct scene *scene = waiter->scene;

	if (scene->plan->waiter_mounts) {
		must(unshare(CLONE_FS));
		must(setns(must(open(scene->plan->waiter_mounts, O_RDONLY)), CLONE_NEWNS));
	}
	enter(waiter, scene->plan->name, scene->plan->waiter_cgroup);
	/* Where it is allowed, this keeps other tasks from running between the clock and the lock.
	 */
	sched_setscheduler(0, SCHED_FIFO | SCHED_RESET_ON_FORK, &priority);
	while (next_round(waiter)) {
		uint64_t start = task_clock(), length;

		scene->kind->take(&scene->lock, waiter->queue_index);
		length = task_clock() - start;
		tally_add(&waiter->tally, (struct tally){ 1, length, length });
		if (scene->plan->later_name)
			task_name(scene->plan->later_name);
	}
	return NULL;
}

/*
 * A mapping keeps the old file, and so its lock's address, in use without a descriptor. A named
 * file is closed, so that its successor is likely to get the same address.
 */
static void replace_lock(struct scene *scene)
{
	if (!scene->lock.path)
		must(mmap(NULL, 1, PROT_NONE, MAP_SHARED, scene->lock.fd, 0));
	scene->lock.successor++;
	close(scene->lock.fd);
	scene->lock.fd = scene->kind->open(&scene->lock);
}

static void play_round(struct scene *scene, unsigned int round)
{
	const struct wait_plan *plan = scene->plan;
	const struct gate *gate = &scene->lock.gate;

	gate->shut(gate, gate->memory);
	sem_post(&scene->holder.go);
	gate->await(gate);

	for (unsigned int queue_index = 0; queue_index < plan->waiters; queue_index++) {
		size_t turn = (size_t)round * plan->waiters + queue_index;
		struct actor *waiter = &scene->waiters[turn % scene->threads];

		waiter->queue_index = queue_index;
		sem_post(&waiter->go);
		task_await_blocked(waiter->tid);
	}

	if (plan->hold) {
		puts("{\"event\":\"blocked\"}");
		await_signal(RELEASE_SIGNAL);
	} else {
		task_sleep(plan->outlier_ms > 0 && round == plan->repeat / 2 ? plan->outlier_ms :
									       plan->ms);
	}
	gate->open(gate, gate->memory);
	await_actors(scene, plan->waiters + 1);
}

static void print_ready(const struct scene *scene)
{
	printf("{\"event\":\"ready\",\"pid\":%d,\"holder\":%d,\"waiters\":[", getpid(),
	       scene->holder.tid);
	for (unsigned int i = 0; i < scene->threads; i++)
		printf("%s%d", i ? "," : "", scene->waiters[i].tid);
	puts("]}");
}

static void print_tally(struct tally tally)
{
	printf("\"count\":%" PRIu64 ",\"total\":%" PRIu64 ",\"max\":%" PRIu64, tally.count,
	       tally.total, tally.max);
}

static void print_done(const struct scene *scene)
{
	struct tally sum = { 0 };

	printf("{\"event\":\"done\",\"waiters\":[");
	for (unsigned int i = 0; i < scene->threads; i++) {
		printf("%s{\"tid\":%d,", i ? "," : "", scene->waiters[i].tid);
		print_tally(scene->waiters[i].tally);
		putchar('}');
		tally_add(&sum, scene->waiters[i].tally);
	}
	printf("],");
	print_tally(sum);
	puts("}");
}

static void *direct(void *argument)
{
	struct scene *scene = argument;
	const struct wait_plan *plan = scene->plan;

	await_actors(scene, scene->threads + 1);
	scene->lock.fd = scene->kind->open(&scene->lock);
	if (!plan->quiet)
		print_ready(scene);
	if (plan->gated)
		await_signal(START_SIGNAL);

	for (unsigned int round = 0; round < plan->repeat; round++) {
		if (round && plan->distinct)
			replace_lock(scene);
		play_round(scene, round);
		task_sleep(plan->gap_ms);
	}

	/* One at a time, since threads that end together wait for each other's locks. */
	scene->over = true;
	sem_post(&scene->holder.go);
	pthread_join(scene->holder.thread, NULL);
	for (unsigned int i = scene->threads; i--;) {
		sem_post(&scene->waiters[i].go);
		if (i || !plan->lead)
			pthread_join(scene->waiters[i].thread, NULL);
	}
	return NULL;
}

static void cast(struct scene *scene, struct actor *actor, void *(*role)(void *))
{
	actor->scene = scene;
	sem_init(&actor->go, 0, 0);
	if (role)
		actor->thread = task_spawn(role, actor);
}

void wait_run(const struct wait_plan *plan)
{
	struct scene scene = { .plan = plan,
			       .kind = lock_kind_find(plan->lock),
			       .lock.path = plan->path,
			       .threads = MAX(MAX(plan->threads, plan->waiters), 1) };
	sigset_t signals;

	sigemptyset(&signals);
	sigaddset(&signals, START_SIGNAL);
	sigaddset(&signals, RELEASE_SIGNAL);
	pthread_sigmask(SIG_BLOCK, &signals, NULL);
	must(prctl(PR_SET_TIMERSLACK, 1));
	/* A thread that grows a shared descriptor table sleeps, and would pass for blocked. */
	close(must(fcntl(STDERR_FILENO, F_DUPFD, plan->waiters + OWN_DESCRIPTORS)));

	scene.lock.gate = scene.kind->gate();
	scene.waiters = calloc(scene.threads, sizeof(*scene.waiters));
	if (!scene.waiters)
		err(1, "%u threads", scene.threads);
	sem_init(&scene.finished, 0, 0);
	cast(&scene, &scene.holder, run_holder);
	for (unsigned int i = 0; i < scene.threads; i++)
		cast(&scene, &scene.waiters[i], i || !plan->lead ? run_waiter : NULL);

	if (plan->lead) {
		pthread_t director = task_spawn(direct, &scene);

		run_waiter(&scene.waiters[0]);
		pthread_join(director, NULL);
	} else {
		direct(&scene);
	}
	if (!plan->quiet)
		print_done(&scene);
	free(scene.waiters);
}

int wait_main(int argc, char **argv)
{
	struct wait_plan plan = wait_defaults;
	const struct flag flags[] = {
		{ "lock",
		  "mutex, rwsem, directory, readers, mmap, socket, page, pipe, epoll or unix",
		  .text = &plan.lock },
		{ "file", "the file of a mutex or rwsem (one in memory)", .text = &plan.path },
		{ "ms", "how long each round holds the lock (200)", .number = &plan.ms },
		{ "outlier-ms", "how long the middle round does", .number = &plan.outlier_ms },
		{ "gap-ms", "the pause after each round (0)", .number = &plan.gap_ms },
		{ "repeat", "rounds (1)", .count = &plan.repeat },
		{ "waiters", "waiters in each round (1)", .count = &plan.waiters },
		{ "threads", "threads that take turns as waiters", .count = &plan.threads },
		{ "distinct", "use a new mutex or rwsem in each round", .on = &plan.distinct },
		{ "lead", "make the main thread the first waiter", .on = &plan.lead },
		{ "name", "the waiters' name (waiter)", .text = &plan.name },
		{ "later-name", "their name after the first wait", .text = &plan.later_name },
		{ "holder-name", "the holder's name (holder)", .text = &plan.holder_name },
		{ "waiter-cgroup", "a threaded cgroup's directory", .text = &plan.waiter_cgroup },
		{ "holder-cgroup", "the same, for the holder", .text = &plan.holder_cgroup },
		{ "waiter-mounts", "the waiters' mount namespace", .text = &plan.waiter_mounts },
		{ "gated", "start at SIGUSR1", .on = &plan.gated },
		{ "hold", "hold the lock until SIGUSR2", .on = &plan.hold },
		{ "quiet", "print nothing", .on = &plan.quiet },
		{ 0 },
	};
	char **command = flags_parse(argc, argv, flags);

	wait_run(&plan);
	if (*command)
		must(execvp(*command, command));
	return 0;
}
