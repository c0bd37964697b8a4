// SPDX-License-Identifier: MIT
#include "tests/bench/loops.h"

#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

#include "model/base/array.h"
#include "tests/bench/synthetic.h"

#define BLOCK_BYTES 4096

static int flock_file, posix_file, there[2], back[2], disk;
static sem_t work, done;
static const char *counter;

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

static void prepare_counter(const char *command)
{
	counter = command;
}

static uint64_t read_counter(void)
{
	FILE *output = popen(counter, "re"); /* NOLINT(cert-env33-c): the benchmark's own command */
	char text[32];

	bench_check(!output || !fgets(text, sizeof(text), output) || pclose(output));
	return strtoull(text, NULL, 10);
}

const struct loop loops[] = {
	{ "flock", prepare_flock, .operate = flock_and_unlock },
	{ "posix", prepare_posix, .operate = posix_lock_and_unlock },
	{ "switch", prepare_switch, .operate = switch_there_and_back },
	{ "direct", prepare_direct, .operate = read_directly },
	{ "syscall", .operate = call_kernel },
	{ "idle", prepare_idle, hand_over_and_back, .warms_up = true },
	{ "counter", prepare_counter, .progress = read_counter, .warms_up = true },
};

const size_t loop_count = ARRAY_SIZE(loops);
