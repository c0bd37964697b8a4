// SPDX-License-Identifier: MIT
#include "model/programs/reader.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/param.h>
#include <sys/socket.h>

#include "model/programs/reader_pool.h"
#include "model/programs/reader_queue.h"

/* A helper gets up to this many requests at once, all about one process. */
#define BATCH_MAX 32

/* A process that was never read goes first by this much, since it may be about to exit. */
#define NEWCOMER_LEAD (200 * MILLISECOND)

/* A process is given up after this many helpers have died on it. */
#define CRASHES_MAX 3

/* After each stall a process waits twice as long for its next helper, up to 64 s. */
#define STALL_DOUBLINGS_MAX 6

/* When the queue is full, the requests of a process that has been silent this long make room. */
#define STUCK_AFTER (3 * SECOND)

struct reader {
	struct reader_pool pool;
	struct reader_queue queue;
	reader_check *check;
	void *check_context;
	struct {
		reader_listener *call;
		void *context;
	} listeners[READER_KINDS];
	uint64_t crashes;
	struct helper_message message;
};

int reader_open(struct reader **result, reader_check *check, void *context)
{
	struct reader *reader = calloc(1, sizeof(*reader));
	int err = reader ? reader_pool_open(&reader->pool) : -ENOMEM;

	*result = err ? NULL : reader;
	if (err) {
		free(reader);
		return err;
	}
	reader_queue_init(&reader->queue);
	reader->check = check;
	reader->check_context = context;
	return 0;
}

void reader_close(struct reader *reader)
{
	if (!reader)
		return;
	reader_pool_close(&reader->pool);
	reader_queue_free(&reader->queue);
	free(reader);
}

void reader_listen(struct reader *reader, enum reader_kind kind, reader_listener *listener,
		   void *context)
{
	if (!reader)
		return;
	reader->listeners[kind].call = listener;
	reader->listeners[kind].context = context;
}

bool reader_ask(struct reader *reader, const struct reader_message *request)
{
	return reader && request->size <= READER_PAYLOAD_MAX &&
	       reader_queue_add(&reader->queue, request);
}

/* Answers the oldest request of @target with @err, or with @size bytes of the last message. */
static void reply_to(struct reader *reader, struct target *target, int err, size_t size)
{
	struct reader_message reply = reader_queue_take(&reader->queue, target);

	reply.err = err;
	reply.payload = err ? NULL : reader->message.payload;
	reply.size = err ? 0 : size;
	if (reader->listeners[reply.kind].call)
		reader->listeners[reply.kind].call(reader->listeners[reply.kind].context, &reply);
}

static void release_target(struct pool_helper *helper)
{
	helper->target->busy = false;
	helper->target = NULL;
}

static void take_reply(struct reader *reader, struct pool_helper *helper, size_t size)
{
	struct target *target = helper->target;
	int err = reader->message.err;

	if (err == -ESRCH || err == -EACCES)
		target->err = err;
	target->stalls = 0;
	if (!--helper->owed)
		release_target(helper);
	if (helper->abandoned)
		helper->abandoned--;
	else
		reply_to(reader, target, target->err ?: err, size);
}

static void take_message(struct reader *reader, struct pool_helper *helper, size_t size)
{
	struct target *target = helper->target;
	enum helper_news news = reader->message.news;

	helper->active_at = clock_now();
	if (helper->state == HELPER_STARTING) {
		helper->process.pid = reader->message.pid;
		helper->state = HELPER_ALIVE;
	} else if (target && news == HELPER_OPENED) {
		if (!reader->check(reader->check_context, target->pid, target->instance))
			target->err = -ESRCH;
	} else if (target && news == HELPER_REPLIED) {
		take_reply(reader, helper, size);
	}
}

/* The requests that a dead helper owed stay queued, and go to the next. */
static void take_hang_up(struct reader *reader, struct pool_helper *helper)
{
	struct target *target = helper->target;

	if (target && helper->state == HELPER_DISMISSED) {
		target->retry_at =
			clock_now() + (SECOND << MIN(target->stalls, STALL_DOUBLINGS_MAX));
		target->stalls++;
	} else if (target && (++target->crashes == CRASHES_MAX || helper->state == HELPER_FAILED)) {
		target->err = -EIO;
		reader->crashes++;
	}
	if (target)
		release_target(helper);
	reader_pool_reap(&reader->pool, helper);
}

static void receive(struct reader *reader, struct pool_helper *helper)
{
	const ssize_t header = offsetof(struct helper_message, payload);
	ssize_t size;

	while ((size = recv(helper->process.fd, &reader->message, sizeof(reader->message),
			    MSG_DONTWAIT)) >= header ||
	       /* A helper that dies with unread requests causes this error before its replies. */
	       (size < 0 && errno == ECONNRESET))
		if (size >= header)
			take_message(reader, helper, (size_t)(size - header));
	if (!size)
		take_hang_up(reader, helper);
}

/* Whether @target had better wait for the other helper that has its address space. */
static bool belongs_elsewhere(const struct reader *reader, const struct target *target,
			      const struct pool_helper *free_helper, uint64_t now)
{
	for_each_helper(helper, &reader->pool)
		if (helper->state == HELPER_ALIVE && helper->process.pid == target->helper)
			return helper != free_helper && !reader_pool_is_slow(helper, now);
	return false;
}

/* Returns the target whose turn it is, or NULL. @helper may be NULL, for one that is yet to start.
 */
static struct target *next_target(struct reader *reader, const struct pool_helper *helper,
				  uint64_t now)
{
	struct target *target, *next = NULL;
	uint64_t earliest = UINT64_MAX;

	TAILQ_FOREACH(target, &reader->queue.waiting, link) {
		uint64_t due = MAX(target->served_at, target->retry_at) +
			       (target->helper ? NEWCOMER_LEAD : 0);

		if (due < earliest && !target->busy && !target->err && now >= target->retry_at &&
		    !belongs_elsewhere(reader, target, helper, now)) {
			earliest = due;
			next = target;
		}
	}
	return next;
}

static void send_batch(struct pool_helper *helper, struct target *target, uint64_t now)
{
	struct queued_request *request;

	helper->target = target;
	helper->active_at = now;
	target->helper = helper->process.pid;
	target->busy = true;
	STAILQ_FOREACH(request, &target->requests, link) {
		if (helper->owed == BATCH_MAX ||
		    !helper_process_ask(&helper->process, request->message,
					sizeof(*request->message) + request->size))
			break;
		helper->owed++;
	}
	/* It has died, or there is no memory. Its hang-up frees the target. */
	if (!helper->owed)
		kill(helper->process.pid, SIGKILL);
}

static void send_requests(struct reader *reader, uint64_t now)
{
	struct target *target;

	for_each_helper(helper, &reader->pool)
		if (helper->state == HELPER_ALIVE && !helper->target &&
		    (target = next_target(reader, helper, now)))
			send_batch(helper, target, now);
	reader_pool_adjust(&reader->pool, next_target(reader, NULL, now), now);
}

static bool is_stuck(const struct reader *reader, const struct target *target, uint64_t now)
{
	for_each_helper(helper, &reader->pool)
		if (helper->target == target && now > helper->active_at + STUCK_AFTER)
			return true;
	return target->stalls;
}

/* A helper that is still working on some of the requests will have its replies discarded. */
static void fail_requests(struct reader *reader, struct target *target, int err)
{
	struct queued_request *request;
	size_t count = 0;

	for_each_helper(helper, &reader->pool)
		if (helper->target == target)
			helper->abandoned = helper->owed;
	/* A listener may add more. */
	STAILQ_FOREACH(request, &target->requests, link)
		count++;
	while (count--)
		reply_to(reader, target, err, 0);
}

static bool has_no_helpers(const struct reader *reader)
{
	for_each_helper(helper, &reader->pool)
		if (helper->state != HELPER_NONE)
			return false;
	return helper_process_has_died(&reader->pool.launcher);
}

static void fail_hopeless_requests(struct reader *reader, uint64_t now)
{
	struct target *target = TAILQ_FIRST(&reader->queue.waiting), *next;
	struct target *last = TAILQ_LAST(&reader->queue.waiting, target_list);
	bool full = reader->queue.refused, helpless = target && has_no_helpers(reader);

	reader->queue.refused = false;
	for (; target; target = next) {
		next = target == last ? NULL : TAILQ_NEXT(target, link);
		if (target->err || helpless)
			fail_requests(reader, target, target->err ?: -EIO);
		else if (full && is_stuck(reader, target, now))
			fail_requests(reader, target, -ETIMEDOUT);
	}
}

static bool expects_reply(const struct reader *reader, uint64_t now)
{
	const struct target *target;

	TAILQ_FOREACH(target, &reader->queue.waiting, link)
		if (!is_stuck(reader, target, now))
			return true;
	return false;
}

void reader_work(struct reader *reader, uint64_t deadline)
{
	while (reader) {
		uint64_t now;

		for_each_helper(helper, &reader->pool)
			if (helper->state != HELPER_NONE)
				receive(reader, helper);
		now = clock_now();
		fail_hopeless_requests(reader, now);
		send_requests(reader, now);
		reader_queue_sweep(&reader->queue, now);
		if (now >= deadline || !expects_reply(reader, now))
			return;
		poll(&(struct pollfd){ reader->pool.epoll, POLLIN, 0 }, 1,
		     clock_timeout(MIN(deadline, now + POOL_SLOW / 2)));
	}
}

int reader_fd(const struct reader *reader)
{
	return reader ? reader->pool.epoll : -1;
}

bool reader_owns(const struct reader *reader, pid_t pid)
{
	return reader && pid && reader_pool_owns(&reader->pool, pid);
}

struct reader_health reader_health(const struct reader *reader)
{
	struct reader_health health = { 0 };
	uint64_t now = clock_now();

	if (!reader)
		return health;
	for_each_helper(helper, &reader->pool)
		if (helper->target || helper->state == HELPER_STARTING)
			health.silence = MAX(health.silence, now - helper->active_at);
	health.cpu_time = reader_pool_cpu_time(&reader->pool);
	health.crashes = reader->crashes;
	health.has_died = helper_process_has_died(&reader->pool.launcher);
	return health;
}
