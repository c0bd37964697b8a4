// SPDX-License-Identifier: MIT
#include "tests/bench/loops.h"

#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

#include "model/base/array.h"
#include "tests/bench/synthetic.h"

#define BLOCK_BYTES 4096

struct loop {
	const char *name;
	void (*prepare)(const char *argument); /* called once, unless it is NULL */
	void (*operate)(void);
	uint64_t (*count)(void); /* instead, reads another program's progress */
};

static int flock_file, posix_file, there[2], back[2], disk;
static sem_t work, done;
static const char *loop_argument;
static _Atomic uint64_t operations;

static int open_file(void)
{
	int fd = memfd_create("loop", MFD_CLOEXEC);

	bench_check(fd < 0);
	return fd;
}

static void prepare_flock(const char *argument __attribute__((unused)))
{
	flock_file = open_file();
}

static void flock_and_unlock(void)
{
	bench_check(flock(flock_file, LOCK_EX) || flock(flock_file, LOCK_UN));
}

static void prepare_posix(const char *argument __attribute__((unused)))
{
	posix_file = open_file();
}

static void posix_lock_and_unlock(void)
{
	bench_check(fcntl(posix_file, F_SETLKW, &(struct flock){ .l_type = F_WRLCK }) ||
		    fcntl(posix_file, F_SETLK, &(struct flock){ .l_type = F_UNLCK }));
}

static void *echo(void *unused)
{
	char byte;

	while (read(there[0], &byte, 1) == 1)
		bench_check(write(back[1], &byte, 1) != 1);
	return unused;
}

/* The thread inherits our one CPU, so a round trip is two context switches. */
static void prepare_switch(const char *argument __attribute__((unused)))
{
	pthread_t thread;

	bench_check(pipe2(there, O_CLOEXEC) || pipe2(back, O_CLOEXEC) ||
		    pthread_create(&thread, NULL, echo, NULL));
}

static void switch_there_and_back(void)
{
	char byte = 0;

	bench_check(write(there[1], &byte, 1) != 1 || read(back[0], &byte, 1) != 1);
}

static void prepare_direct(const char *device)
{
	disk = open(device, O_RDONLY | O_DIRECT | O_CLOEXEC);
	bench_check(disk < 0);
}

static void read_directly(void)
{
	static char block[BLOCK_BYTES] __attribute__((aligned(BLOCK_BYTES)));

	bench_check(pread(disk, block, sizeof(block), 0) != sizeof(block));
}

static void call_kernel(void)
{
	getppid();
}

static void *serve(void *unused)
{
	while (!sem_wait(&work))
		bench_check(sem_post(&done));
	return unused;
}

static void prepare_idle(const char *argument __attribute__((unused)))
{
	pthread_t thread;

	bench_check(sem_init(&work, 0, 0) || sem_init(&done, 0, 0) ||
		    pthread_create(&thread, NULL, serve, NULL));
}

/* Each thread sleeps on a futex that is no lock, as in a thread pool. */
static void hand_over_and_back(void)
{
	bench_check(sem_post(&work) || sem_wait(&done));
}

/* The number after @skipped others that follow @label in the file at @path. */
static uint64_t read_number(const char *path, const char *label, int skipped)
{
	static char text[16384];
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	ssize_t length = read(fd, text, sizeof(text) - 1);
	uint64_t number = 0;
	char *at;

	bench_check(length <= 0 || close(fd));
	text[length] = '\0';
	at = strstr(text, label);
	bench_check(!at);
	for (at += strlen(label); skipped >= 0; skipped--)
		number = strtoull(at, &at, 10);
	return number;
}

/* A request and its reply are a packet each. */
static uint64_t count_requests(void)
{
	return read_number("/proc/net/dev", "lo:", 1) / 2;
}

static uint64_t count_reads_and_writes(void)
{
	return read_number(loop_argument, "syscr:", 0) + read_number(loop_argument, "syscw:", 0);
}

static uint64_t count_page_faults(void)
{
	return read_number("/proc/vmstat", "pgfault", 0);
}

static uint64_t count_lines(void)
{
	static uint64_t lines;
	static FILE *log;

	log = log ?: fopen(loop_argument, "re");
	bench_check(!log);
	for (int byte; (byte = getc_unlocked(log)) != EOF;)
		lines += byte == '\n';
	clearerr(log);
	return lines;
}

/* The file of `lockload storm --progress`. */
static uint64_t count_strikes(void)
{
	FILE *file = fopen(loop_argument, "re");
	uint64_t sum = 0;

	bench_check(!file);
	for (uint64_t word; fread(&word, sizeof(word), 1, file) == 1;)
		sum += word;
	fclose(file);
	return sum;
}

static const struct loop loops[] = {
	{ "flock", prepare_flock, .operate = flock_and_unlock },
	{ "posix", prepare_posix, .operate = posix_lock_and_unlock },
	{ "switch", prepare_switch, .operate = switch_there_and_back },
	{ "direct", prepare_direct, .operate = read_directly },
	{ "syscall", .operate = call_kernel },
	{ "idle", prepare_idle, .operate = hand_over_and_back },
	{ "requests", .count = count_requests },
	{ "calls", .count = count_reads_and_writes },
	{ "faults", .count = count_page_faults },
	{ "lines", .count = count_lines },
	{ "strikes", .count = count_strikes },
};

static void *repeat(void *argument)
{
	const struct loop *loop = argument;
	cpu_set_t one;

	CPU_ZERO(&one);
	CPU_SET((size_t)sched_getcpu(), &one);
	bench_check(sched_setaffinity(0, sizeof(one), &one));
	if (loop->prepare)
		loop->prepare(loop_argument);
	for (uint64_t count = 1;; count++) {
		loop->operate();
		atomic_store_explicit(&operations, count, memory_order_relaxed);
	}
	return NULL;
}

const struct loop *loop_start(char *text)
{
	const char *name = strsep(&text, "=");
	const struct loop *loop = loops;
	pthread_t thread;

	while (strcmp(loop->name, name) != 0)
		bench_check(++loop == loops + ARRAY_SIZE(loops));
	loop_argument = text;
	if (loop->operate)
		bench_check(pthread_create(&thread, NULL, repeat, (void *)loop));
	return loop;
}

uint64_t loop_progress(const struct loop *loop)
{
	return loop->count ? loop->count() : operations;
}
