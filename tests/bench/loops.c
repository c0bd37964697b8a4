// SPDX-License-Identifier: MIT
#include "tests/bench/loops.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

#include "model/base/array.h"
#include "tests/bench/synthetic.h"

#define BLOCK_BYTES 4096

static int flock_file, posix_file, there[2], back[2], disk;

static int open_file(void)
{
	int fd = memfd_create("loop", MFD_CLOEXEC);

	bench_check(fd < 0);
	return fd;
}

static void prepare_flock(const char *device __attribute__((unused)))
{
	flock_file = open_file();
}

static void flock_and_unlock(void)
{
	bench_check(flock(flock_file, LOCK_EX) || flock(flock_file, LOCK_UN));
}

static void prepare_posix(const char *device __attribute__((unused)))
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
static void prepare_switch(const char *device __attribute__((unused)))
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

const struct loop loops[] = {
	{ "flock", prepare_flock, flock_and_unlock },
	{ "posix", prepare_posix, posix_lock_and_unlock },
	{ "switch", prepare_switch, switch_there_and_back },
	{ "direct", prepare_direct, read_directly },
};

const size_t loop_count = ARRAY_SIZE(loops);
