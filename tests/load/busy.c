// SPDX-License-Identifier: MIT
#include "tests/load/busy.h"

#include <err.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <sched.h>
#include <semaphore.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/uio.h>
#include <unistd.h>

#include "tests/load/clocks.h"
#include "tests/load/flags.h"
#include "tests/load/gate.h"
#include "tests/load/task.h"

/* One system call copies the buffer many times. Only what it writes takes memory. */
#define BUFFER_BYTES (2 << 20)
#define BUFFERS_READ_MAX (IOV_MAX - 1)
#define BUFFERS_WRITTEN_MAX 64
#define BLOCK_BYTES 4096

/* Real-time priorities. A holder that lingers must keep the waiter from its CPU. */
#define WAITER_PRIORITY 1
#define LINGERING_PRIORITY 2

static struct {
	const char *lock, *name, *cgroup, *limited, *read;
	double ms, run_ms, sleep_ms, linger_ms, poll_ms;
} options = { .lock = "mutex", .name = "busy", .ms = 3000 };

/* A thread that acts once for each post to `go`, and then posts to `finished`. */
struct actor {
	sem_t go;
	pid_t tid;
	int file;
	struct clocks clocks;
};

static struct actor holder, waiter;
static sem_t finished;
static struct gate gate;
static bool is_flock, is_rwsem;
static char buffer[BUFFER_BYTES] __attribute__((aligned(BLOCK_BYTES)));

/* What the threads note in one round. */
static struct round {
	_Atomic bool asking;	 /* the waiter's next sleep is for the lock */
	struct times asked;	 /* the waiter's clocks by then */
	struct times opened;	 /* the holder's, as the gate opened */
	struct times wait, hold; /* the waiter's and the holder's, from then until the wait ended */
	int64_t slept, read;	 /* the holder's time off the run queue in those two steps */
	int64_t released;
} this_round;

static struct {
	int64_t running, runnable, throttled, io, sleeping, handoff, waiter_runnable;
} states;
static int64_t waited;

static void await_post(sem_t *semaphore)
{
	while (sem_wait(semaphore))
		;
}

static void next_round(struct actor *actor)
{
	sem_post(&finished);
	await_post(&actor->go);
}

/* Where this is refused, the clocks still tell what happened. */
static void set_priority(int priority)
{
	sched_setscheduler(0, SCHED_FIFO | SCHED_RESET_ON_FORK,
			   &(struct sched_param){ .sched_priority = priority });
}

static void run_for(double ms)
{
	struct times start = clocks_read(&holder.clocks);

	while ((double)clocks_since(&holder.clocks, start).cpu < ms * NS_PER_MS)
		;
}

static int64_t time_off_queue(struct times start)
{
	struct times spent = clocks_since(&holder.clocks, start);

	return spent.wall - spent.cpu - spent.queued;
}

static void hold_flock(int slow_file)
{
	struct times start;

	must(flock(holder.file, LOCK_EX));
	(void)*(volatile char *)gate.memory;
	run_for(options.run_ms);

	start = clocks_read(&holder.clocks);
	task_sleep(options.sleep_ms);
	this_round.slept = time_off_queue(start);

	if (slow_file >= 0) {
		start = clocks_read(&holder.clocks);
		must(pread(slow_file, buffer, BLOCK_BYTES, 0));
		this_round.read = time_off_queue(start);
	}
	this_round.released = (int64_t)task_clock();
	must(flock(holder.file, LOCK_UN));
}

/*
 * The file's f_pos_lock is held by reading a hole, and its i_rwsem by writing. Returns how many
 * buffers the next round should copy, to take the CPU time that is wanted.
 */
static int hold_kernel_lock(int buffers)
{
	static struct iovec parts[IOV_MAX];
	struct times start = clocks_read(&holder.clocks);
	double scale;

	parts[0] = (struct iovec){ gate.memory, 1 };
	for (int i = 1; i <= buffers; i++)
		parts[i] = (struct iovec){ buffer, sizeof(buffer) };
	must(is_rwsem ? pwritev(holder.file, parts, buffers + 1, 0) :
			readv(holder.file, parts, buffers + 1));
	this_round.released = (int64_t)task_clock();
	scale = options.run_ms * NS_PER_MS / (double)clocks_since(&holder.clocks, start).cpu;
	return (int)MIN(buffers * scale + 1, is_rwsem ? BUFFERS_WRITTEN_MAX : BUFFERS_READ_MAX);
}

static void *run_holder(void *argument __attribute__((unused)))
{
	int slow_file = options.read ? must(open(options.read, O_RDONLY | O_DIRECT)) : -1;
	int buffers = 1;

	task_name(options.name);
	holder.clocks = clocks_open(options.limited);
	if (options.cgroup)
		task_move_thread(options.cgroup);
	if (options.linger_ms > 0)
		set_priority(LINGERING_PRIORITY);
	for (;;) {
		next_round(&holder);
		if (is_flock)
			hold_flock(slow_file);
		else
			buffers = hold_kernel_lock(buffers);
		run_for(options.linger_ms);
	}
	return NULL;
}

static void take_flock(void)
{
	if (options.poll_ms > 0) {
		for (unsigned int gaps = 1; flock(waiter.file, LOCK_EX | LOCK_NB); gaps *= 2)
			task_sleep(gaps * options.poll_ms);
	} else {
		must(flock(waiter.file, LOCK_EX));
	}
	must(flock(waiter.file, LOCK_UN));
}

static void take_lock(void)
{
	if (is_flock)
		take_flock();
	else if (is_rwsem)
		must(pwrite(waiter.file, buffer, 1, 0));
	else
		must(lseek(waiter.file, 0, SEEK_SET));
}

static void *run_waiter(void *argument __attribute__((unused)))
{
	task_name("waiter");
	waiter.tid = gettid();
	waiter.clocks = clocks_open(NULL);
	set_priority(WAITER_PRIORITY);
	for (;;) {
		next_round(&waiter);
		this_round.asked = clocks_read(&waiter.clocks);
		this_round.asking = true;
		take_lock();
		this_round.wait = clocks_since(&waiter.clocks, this_round.wait);
		this_round.hold = clocks_since(&holder.clocks, this_round.opened);
	}
	return NULL;
}

/*
 * A kernel lock's holder learns of its release only once it runs again, which can be after the
 * wait. And it counts as running whenever it is not known to be doing anything else, since its CPU
 * time leaves out what a hypervisor took.
 */
static void add_round(const struct round *round)
{
	int64_t end = round->opened.wall + round->hold.wall;
	int64_t released = MIN(round->released, end - round->wait.queued);
	int64_t held = released - round->opened.wall;
	int64_t awake = held - round->slept - round->read;
	int64_t throttled = MAX(MIN(round->hold.throttled, awake - round->hold.cpu), 0);
	int64_t unthrottled = awake - throttled;
	int64_t runnable = MAX(MIN(round->hold.queued, unthrottled - round->hold.cpu), 0);

	waited += end - round->asked.wall;
	states.running += unthrottled - runnable;
	states.runnable += runnable;
	states.throttled += throttled;
	states.io += round->read;
	states.sleeping += round->opened.wall - round->asked.wall + round->slept;
	states.handoff += end - released - round->wait.queued;
	states.waiter_runnable += round->wait.queued;
}

static void play_round(void)
{
	this_round = (struct round){ 0 };
	gate.shut(&gate, gate.memory);
	sem_post(&holder.go);
	gate.await(&gate);

	sem_post(&waiter.go);
	while (!this_round.asking)
		task_sleep(0.01);
	task_await_state(waiter.tid, is_flock ? 'S' : 'D');

	this_round.wait = clocks_read(&waiter.clocks);
	this_round.opened = clocks_read(&holder.clocks);
	gate.open(&gate, gate.memory);
	await_post(&finished);
	await_post(&finished);
	add_round(&this_round);
}

/* Only a file that came from open() has its position locked. */
static void open_files(void)
{
	int memory = must(memfd_create(options.name, 0));
	char path[32];

	must(ftruncate(memory, (off_t)IOV_MAX * BUFFER_BYTES));
	snprintf(path, sizeof(path), "/proc/self/fd/%d", memory);
	holder.file = must(open(path, O_RDWR));
	waiter.file = is_flock ? memory : holder.file;
}

static void print_done(void)
{
	printf("{\"event\":\"done\",\"name\":\"%s\",\"states\":{\"running\":%" PRId64
	       ",\"runnable\":%" PRId64 ",\"throttled\":%" PRId64 ",\"io\":%" PRId64
	       ",\"sleeping\":%" PRId64 ",\"handoff\":%" PRId64 ",\"waiter_runnable\":%" PRId64
	       "}}\n",
	       options.name, states.running, states.runnable, states.throttled, states.io,
	       states.sleeping, states.handoff, states.waiter_runnable);
}

int busy_main(int argc, char **argv)
{
	const struct flag flags[] = {
		{ "lock", "mutex, rwsem or flock (mutex)", .text = &options.lock },
		{ "name", "of the holder and of the lock's file (busy)", .text = &options.name },
		{ "ms", "the waiting after which to start no more rounds (3000)",
		  .number = &options.ms },
		{ "run-ms", "the CPU time that the holder uses", .number = &options.run_ms },
		{ "sleep-ms", "how long a flock's holder then sleeps",
		  .number = &options.sleep_ms },
		{ "read", "a file of which it then reads a block directly", .text = &options.read },
		{ "linger-ms", "how long the holder keeps its CPU after the release",
		  .number = &options.linger_ms },
		{ "poll-ms", "try the flock again after this long, and then ever twice as long",
		  .number = &options.poll_ms },
		{ "cgroup", "the directory of a threaded cgroup for the holder",
		  .text = &options.cgroup },
		{ "limited", "that of the cgroup with its CPU limit", .text = &options.limited },
		{ 0 },
	};

	flags_parse(argc, argv, flags);
	is_flock = !strcmp(options.lock, "flock");
	is_rwsem = !strcmp(options.lock, "rwsem");
	if (!is_flock && !is_rwsem && strcmp(options.lock, "mutex") != 0)
		errx(2, "--lock: there is no '%s'", options.lock);
	open_files();
	gate = gate_userfault(1);
	memset(buffer, 1, sizeof(buffer));
	sem_init(&finished, 0, 0);
	sem_init(&holder.go, 0, 0);
	sem_init(&waiter.go, 0, 0);
	task_spawn(run_holder, NULL);
	task_spawn(run_waiter, NULL);
	await_post(&finished);
	await_post(&finished);
	set_priority(WAITER_PRIORITY);

	printf("{\"event\":\"ready\",\"pid\":%d}\n", getpid());
	while ((double)waited < options.ms * NS_PER_MS)
		play_round();
	print_done();
	return 0;
}
