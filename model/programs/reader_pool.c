// SPDX-License-Identifier: MIT
#include "model/programs/reader_pool.h"

#include <errno.h>
#include <signal.h>
#include <sys/epoll.h>
#include <unistd.h>

/* A helper that owes a reply and has used no CPU for this long is taken to be blocked. */
#define BLOCKED_AFTER (250 * MILLISECOND)
/* No helper is added while this many are slow but not blocked, unless they take unusually long. */
#define PARSING_MAX 2
#define PARSING_USUAL (2 * SECOND)
/* The CPU time after which a request is taken never to end. */
#define RUNAWAY_AFTER (20 * SECOND)
/* An idle helper is ended after this long, which frees all that it has read. */
#define IDLE_AFTER (60 * SECOND)
#define LAUNCH_RETRY SECOND
/* How long the waits that a helper has caused may take to reach the poller. */
#define FORMER_LIFETIME (2 * SECOND)

int reader_pool_open(struct reader_pool *pool)
{
	int err;

	*pool = (struct reader_pool){ .epoll = epoll_create1(EPOLL_CLOEXEC) };
	if (pool->epoll < 0)
		return -errno;
	err = reader_helper_start_launcher(&pool->launcher);
	if (err)
		close(pool->epoll);
	return err;
}

void reader_pool_close(struct reader_pool *pool)
{
	helper_process_stop(&pool->launcher);
	for_each_helper(helper, pool)
		if (helper->state == HELPER_ALIVE)
			reader_pool_kill(helper, HELPER_DISMISSED);
	for_each_helper(helper, pool)
		if (helper->state != HELPER_NONE)
			reader_pool_reap(pool, helper);
	close(pool->epoll);
}

void reader_pool_kill(struct pool_helper *helper, enum helper_state why)
{
	kill(helper->process.pid, SIGKILL);
	helper->state = why;
}

void reader_pool_reap(struct reader_pool *pool, struct pool_helper *helper)
{
	size_t at = pool->ended++ % POOL_FORMER_MAX;

	pool->former[at].pid = helper->process.pid;
	pool->former[at].ended = clock_now();
	pool->former_cpu_time += helper_process_cpu_time(&helper->process);
	epoll_ctl(pool->epoll, EPOLL_CTL_DEL, helper->process.fd, NULL);
	if (helper->state == HELPER_STARTING) {
		pool->launch_after = clock_now() + LAUNCH_RETRY;
		close(helper->process.fd);
	}
	helper_process_stop(&helper->process);
	*helper = (struct pool_helper){ 0 };
}

static void launch(struct reader_pool *pool, struct pool_helper *helper, uint64_t now)
{
	int fd;

	if (now < pool->launch_after)
		return;
	fd = reader_helper_launch(&pool->launcher);
	if (fd < 0) {
		pool->launch_after = now + LAUNCH_RETRY;
		return;
	}
	*helper = (struct pool_helper){ .process.fd = fd,
					.state = HELPER_STARTING,
					.active_at = now };
	if (epoll_ctl(pool->epoll, EPOLL_CTL_ADD, fd, &(struct epoll_event){ .events = EPOLLIN }))
		reader_pool_reap(pool, helper);
}

/* The CPU time of a slow helper tells one that is blocked from one that reads a large file. */
static void watch(struct pool_helper *helper, uint64_t now)
{
	uint64_t cpu_time;

	if (!helper->target && now > helper->active_at + IDLE_AFTER)
		reader_pool_kill(helper, HELPER_DISMISSED);
	if (!reader_pool_is_slow(helper, now))
		return;
	cpu_time = helper_process_cpu_time(&helper->process);
	if (helper->ran_at <= helper->active_at)
		helper->first_cpu_time = cpu_time;
	if (helper->ran_at <= helper->active_at || cpu_time != helper->cpu_time)
		helper->ran_at = now;
	helper->cpu_time = cpu_time;
	if (cpu_time > helper->first_cpu_time + RUNAWAY_AFTER)
		reader_pool_kill(helper, HELPER_FAILED);
}

void reader_pool_adjust(struct reader_pool *pool, bool needed, uint64_t now)
{
	struct pool_helper *unused = NULL, *blocked = NULL;
	unsigned int alive = 0, parsing = 0;

	for_each_helper(helper, pool) {
		if (helper->state == HELPER_ALIVE)
			watch(helper, now);
		if (helper->state == HELPER_NONE)
			unused = unused ?: helper;
		if (helper->state != HELPER_STARTING && helper->state != HELPER_ALIVE)
			continue;
		alive++;
		if (!reader_pool_is_slow(helper, now))
			needed = false;
		else if (now <= helper->ran_at + BLOCKED_AFTER)
			parsing += now < helper->active_at + PARSING_USUAL;
		else if (!blocked || helper->ran_at < blocked->ran_at)
			blocked = helper;
	}
	/* On a busy machine, more helpers would only parse the same libraries, and more slowly. */
	if (parsing >= PARSING_MAX)
		return;
	if (needed && alive == POOL_ALIVE_MAX && blocked) {
		reader_pool_kill(blocked, HELPER_DISMISSED);
		alive--;
	}
	if (needed && alive < POOL_ALIVE_MAX && unused)
		launch(pool, unused, now);
}

bool reader_pool_owns(const struct reader_pool *pool, pid_t pid)
{
	for_each_helper(helper, pool)
		if (helper->process.pid == pid)
			return true;
	for (size_t at = 0; at < pool->ended && at < POOL_FORMER_MAX; at++)
		if (pool->former[at].pid == pid &&
		    clock_now() < pool->former[at].ended + FORMER_LIFETIME)
			return true;
	return pid == pool->launcher.pid;
}

uint64_t reader_pool_cpu_time(const struct reader_pool *pool)
{
	uint64_t time = pool->former_cpu_time + helper_process_cpu_time(&pool->launcher);

	for_each_helper(helper, pool)
		time += helper_process_cpu_time(&helper->process);
	return time;
}
