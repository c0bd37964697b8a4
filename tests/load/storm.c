// SPDX-License-Identifier: MIT
#include "tests/load/storm.h"

#include <err.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "tests/load/flags.h"
#include "tests/load/locks.h"
#include "tests/load/task.h"

/* Native queued spinlocks do not report their first waiter, so two threads are a bare minimum. */
#define MIN_THREADS 2
#define MAX_DEFAULT_THREADS 4
#define SPARE_DESCRIPTOR 100
#define WRITES_PER_READ 3
#define LOCKED_RANGES 4000

/* The threads' counts of operations are this far apart, so that they share no cache line. */
#define COUNT_WORDS 16

struct contender {
	struct storm *storm;
	pthread_t thread;
	unsigned int index;
	pid_t tid;
	volatile uint64_t *operations;
};

struct storm_kind {
	const char *name;
	void (*strike)(const struct contender *contender);
	void (*prepare)(struct storm *storm, unsigned int threads);
};

struct storm {
	const struct storm_plan *plan;
	const struct storm_kind *kind;
	pthread_barrier_t start;
	struct gate gate;
	int file, counter;
	atomic_bool over;
};

static void duplicate_descriptor(const struct contender *contender)
{
	close(must(dup(contender->storm->file)));
}

static void lock_ranges(struct storm *storm, unsigned int threads __attribute__((unused)))
{
	struct flock range = { .l_type = F_WRLCK, .l_len = 1 };

	for (int i = LOCKED_RANGES; i > 0; i--) {
		range.l_start = 2L * i;
		must(fcntl(storm->file, F_SETLK, &range));
	}
}

/* This walks all the ranges under flc_lock, which takes longer than the slowest system call. */
static void search_ranges(const struct contender *contender)
{
	struct flock range = { .l_type = F_WRLCK, .l_len = 1 };

	must(fcntl(contender->storm->file, F_GETLK, &range));
}

static void seek_file(const struct contender *contender)
{
	must(lseek(contender->storm->file, 0, SEEK_SET));
}

static void write_file(const struct contender *contender)
{
	static const char block[4096];

	must(pwrite(contender->storm->file, block, sizeof(block), 0));
}

static void map_page(const struct contender *contender __attribute__((unused)))
{
	char *page;

	must(page = mmap(NULL, 1, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0));
	must(munmap(page, 1));
}

/* This takes tasklist_lock, a static lock, and then fails to find the process. */
static void lock_task_list(const struct contender *contender __attribute__((unused)))
{
	setpgid(INT_MAX, 1);
}

/* The sender takes the target's siglock even for a signal that is ignored. */
static void send_signal(const struct contender *contender)
{
	kill((pid_t)contender->storm->plan->target ?: getpid(), SIGURG);
}

/* eventfd_write and eventfd_read take the same spinlock. A read may find the counter empty. */
static void use_counter(const struct contender *contender)
{
	eventfd_t value;

	for (int i = 0; i < WRITES_PER_READ; i++)
		must(eventfd_write(contender->storm->counter, 1));
	eventfd_read(contender->storm->counter, &value);
}

static void *keep_gate(void *argument)
{
	const struct gate *gate = argument;

	task_name("gatekeeper");
	for (;;)
		gate->open(gate, gate->await(gate));
	return NULL;
}

static void start_gate(struct storm *storm, unsigned int threads)
{
	storm->gate = gate_userfault(threads);
	task_spawn(keep_gate, &storm->gate);
}

/* The holder of f_pos_lock sleeps in a page fault, so its waiters cannot spin. */
static void read_into_gate(const struct contender *contender)
{
	const struct gate *gate = &contender->storm->gate;
	char *page = gate->memory + contender->index * gate->page_size;

	gate->shut(gate, page);
	if (!must(read(contender->storm->file, page, 1)))
		seek_file(contender);
}

static void open_parent(struct storm *storm, unsigned int threads __attribute__((unused)))
{
	char path[PATH_MAX];

	if (!storm->plan->file)
		errx(2, "this lock needs --file, in whose directory they fight");
	snprintf(path, sizeof(path), "%s", storm->plan->file);
	storm->file = must(open(dirname(path), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
}

static void open_socket(struct storm *storm, unsigned int threads __attribute__((unused)))
{
	storm->file = lock_kind_find("socket")->open(NULL);
}

/* In tmpfs, the dentry of a missing name joins its parent's list and leaves it again at once. */
static void look_up_missing(const struct contender *contender)
{
	char name[32];

	snprintf(name, sizeof(name), "missing%u", contender->index);
	faccessat(contender->storm->file, name, F_OK, 0);
}

static void lock_and_unlock(const struct contender *contender)
{
	must(flock(contender->storm->file, LOCK_SH));
	must(flock(contender->storm->file, LOCK_UN));
}

static void lock_file(struct storm *storm, unsigned int threads __attribute__((unused)))
{
	must(fcntl(storm->file, F_OFD_SETLK, &(struct flock){ .l_type = F_RDLCK }));
}

/* It looks for locks to release. By then, none of its arguments is an open descriptor. */
static void close_locked_file(const struct contender *contender)
{
	must(syscall(SYS_close,
		     must(dup2(contender->storm->file, SPARE_DESCRIPTOR + (int)contender->index)),
		     -1, -1));
}

static void ask_socket(const struct contender *contender)
{
	int bytes;

	must(ioctl(contender->storm->file, FIONREAD, &bytes));
}

/* A reader of attributes takes a lock of the file system's own inode, but not i_rwsem. */
static void use_attribute(const struct contender *contender)
{
	uint64_t value = task_clock();

	if (contender->index % 2)
		fgetxattr(contender->storm->file, "user.lockload", &value, sizeof(value));
	else
		must(fsetxattr(contender->storm->file, "user.lockload", &value, sizeof(value), 0));
}

/* This takes no lock of the directory, so the threads meet in the allocator and the journal. */
static void commit_new_file(const struct contender *contender)
{
	int file = must(openat(contender->storm->file, ".", O_TMPFILE | O_RDWR, 0600));

	must(fsync(file));
	close(file);
}

static const struct storm_kind kinds[] = {
	{ "spinlock", duplicate_descriptor, NULL },
	{ "long-spinlock", search_ranges, lock_ranges },
	{ "mutex", seek_file, NULL },
	{ "rwsem", write_file, NULL },
	{ "mmap", map_page, NULL },
	{ "rwlock", lock_task_list, NULL },
	{ "signal", send_signal, NULL },
	{ "two-callers", use_counter, NULL },
	{ "sleeping", read_into_gate, start_gate },
	{ "dentry", look_up_missing, open_parent },
	{ "lock-list", lock_and_unlock, NULL },
	{ "closes", close_locked_file, lock_file },
	{ "socket", ask_socket, open_socket },
	{ "attributes", use_attribute, NULL },
	{ "commits", commit_new_file, open_parent },
	{ 0 },
};

static const struct storm_kind *find_kind(const char *name)
{
	for (const struct storm_kind *kind = kinds; kind->name; kind++)
		if (!strcmp(kind->name, name))
			return kind;
	errx(2, "unknown lock '%s'; see --help", name);
}

static void *fight(void *argument)
{
	struct contender *contender = argument;
	struct storm *storm = contender->storm;

	contender->tid = gettid();
	task_name(storm->plan->name);
	task_pin(contender->index);
	pthread_barrier_wait(&storm->start);
	for (; !storm->over; ++*contender->operations)
		storm->kind->strike(contender);
	return NULL;
}

static void print_done(const struct contender *contenders, unsigned int count, double seconds)
{
	uint64_t operations = 0;

	printf("{\"event\":\"done\",\"pid\":%d,\"tids\":[", getpid());
	for (unsigned int i = 0; i < count; i++) {
		printf("%s%d", i ? "," : "", contenders[i].tid);
		operations += *contenders[i].operations;
	}
	printf("],\"operations\":%" PRIu64 ",\"seconds\":%.6f,\"per_second\":%.0f}\n", operations,
	       seconds, (double)operations / seconds);
}

static uint64_t *map_counts(const char *path, unsigned int threads)
{
	size_t bytes = sizeof(uint64_t) * COUNT_WORDS * threads;
	int file = must(path ? open(path, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0600) :
			       memfd_create("counts", MFD_CLOEXEC));
	uint64_t *counts;

	must(ftruncate(file, (off_t)bytes));
	must(counts =
		     mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE, file, 0));
	close(file);
	return counts;
}

/* Releases the contenders, and returns the seconds that passed until all had stopped. */
static double rage(struct storm *storm, struct contender *contenders, unsigned int count)
{
	double seconds = storm->plan->seconds;
	struct timespec length = { .tv_sec = (time_t)seconds };
	uint64_t *counts = map_counts(storm->plan->progress, count);
	sigset_t stop;
	uint64_t start;

	length.tv_nsec = (long)((seconds - (double)length.tv_sec) * NS_PER_SECOND);
	sigemptyset(&stop);
	sigaddset(&stop, SIGTERM);
	pthread_sigmask(SIG_BLOCK, &stop, NULL);

	if (storm->kind->prepare)
		storm->kind->prepare(storm, count);
	pthread_barrier_init(&storm->start, NULL, count + 1);
	for (unsigned int i = 0; i < count; i++) {
		contenders[i] = (struct contender){
			.storm = storm, .index = i, .operations = counts + (size_t)i * COUNT_WORDS
		};
		contenders[i].thread = task_spawn(fight, &contenders[i]);
	}

	start = task_clock();
	pthread_barrier_wait(&storm->start);
	sigtimedwait(&stop, NULL, &length);
	storm->over = true;
	for (unsigned int i = 0; i < count; i++)
		pthread_join(contenders[i].thread, NULL);
	return (double)(task_clock() - start) / NS_PER_SECOND;
}

void storm_run(const struct storm_plan *plan)
{
	/* The gatekeeper uses it until the process ends. */
	static struct storm storm;
	unsigned int count = plan->threads;
	struct contender *contenders;
	cpu_set_t cpus;
	double seconds;

	storm.plan = plan;
	storm.kind = find_kind(plan->lock);
	storm.file = plan->file ? must(open(plan->file, O_RDWR | O_CREAT | O_CLOEXEC, 0600)) :
				  lock_open_file();
	storm.counter = must(eventfd(0, EFD_NONBLOCK));
	must(sched_getaffinity(0, sizeof(cpus), &cpus));
	if (!count)
		count = (unsigned int)MAX(MIN(CPU_COUNT(&cpus), MAX_DEFAULT_THREADS), MIN_THREADS);
	contenders = calloc(count, sizeof(*contenders));
	if (!contenders)
		err(1, "%u threads", count);

	seconds = rage(&storm, contenders, count);
	if (!plan->quiet)
		print_done(contenders, count, seconds);
	free(contenders);
}

int storm_main(int argc, char **argv)
{
	static struct storm_plan plan = { .lock = "spinlock", .name = "storm", .seconds = 1 };
	bool twin = false;
	const struct flag flags[] = {
		{ "lock",
		  "spinlock, long-spinlock, mutex, rwsem, mmap, rwlock, signal, two-callers, "
		  "sleeping, dentry, lock-list, closes, socket, attributes or commits",
		  .text = &plan.lock },
		{ "seconds", "how long it lasts, unless SIGTERM comes (1)",
		  .number = &plan.seconds },
		{ "threads", "how many fight (one a CPU, from 2 to 4)", .count = &plan.threads },
		{ "name", "their name (storm)", .text = &plan.name },
		{ "file", "the file whose locks they fight over (one in memory)",
		  .text = &plan.file },
		{ "target", "the process to signal (this one)", .count = &plan.target },
		{ "progress", "a file whose 64-bit words add up to the operations so far",
		  .text = &plan.progress },
		{ "twin", "also in a child that shares the descriptor table", .on = &twin },
		{ "quiet", "print nothing", .on = &plan.quiet },
		{ 0 },
	};
	char **rest = flags_parse(argc, argv, flags);

	if (*rest)
		errx(2, "unexpected argument '%s'", *rest);
	if (twin && !must(syscall(SYS_clone, CLONE_FILES | SIGCHLD, 0, 0, 0, 0)))
		plan.quiet = true;
	storm_run(&plan);
	wait(NULL);
	return 0;
}
