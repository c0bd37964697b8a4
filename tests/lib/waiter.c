// SPDX-License-Identifier: MIT
/*
 * Waits for the file `lock` from a known stack. Tests compile it without optimization, and set
 * WAITER to tell apart programs or libraries that have the same addresses.
 *
 *	waiter wait [COMMAND...]	waits once, and then runs the command
 *	waiter jit			waits below code that only its perf map describes
 *	waiter paths COUNT		keeps waiting for itself, through that many call paths
 */
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

#ifndef WAITER
#define WAITER app_waits
#endif

#define CODE_BYTES 128

static void WAITER(void)
{
	flock(open("lock", O_RDONLY), LOCK_EX);
}

/* This refers to no address, and so works anywhere. */
static void call(void (*function)(void))
{
	function();
}

static void wait_in_compiled_code(void)
{
	char *code = mmap(NULL, CODE_BYTES, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	char path[32];

	memcpy(code, call, CODE_BYTES);
	__builtin___clear_cache(code, code + CODE_BYTES);
	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
	if (!getenv("NO_PERF_MAP"))
		dprintf(creat(path, 0600), "%jx %x JS:hotLoop\n", (uintmax_t)code, CODE_BYTES);
	((typeof(call) *)code)(WAITER);
}

static int holder, poller;

static void poll_own_lock(void)
{
	flock(holder, LOCK_EX);
	flock(poller, LOCK_EX | LOCK_NB);
	flock(poller, LOCK_EX | LOCK_NB);
	flock(holder, LOCK_UN);
	flock(poller, LOCK_EX | LOCK_NB);
	flock(poller, LOCK_UN);
}

static void branch(unsigned long path);

static void left(unsigned long path)
{
	branch(path);
}

static void right(unsigned long path)
{
	branch(path);
}

/* Each bit below the highest chooses a function. */
static void branch(unsigned long path)
{
	if (path == 1)
		poll_own_lock();
	else
		(path % 2 ? right : left)(path / 2);
}

int main(int argc, char **argv)
{
	if (argc > 2 && !strcmp(argv[1], "paths")) {
		holder = creat("own", 0600);
		poller = creat("own", 0600);
		for (unsigned long round = 0;; round++) {
			branch(1 + round % strtoul(argv[2], NULL, 10));
			/* At full speed, new stacks would overflow the ring that carries them. */
			if (round % 32 == 0)
				usleep(15000);
		}
	}
	if (argc > 1 && !strcmp(argv[1], "jit"))
		wait_in_compiled_code();
	else
		WAITER();
	return argc > 2 ? execvp(argv[2], argv + 2) : 0;
}
