// SPDX-License-Identifier: MIT
/*
 * A library that is preloaded into a tracer. Only closing its last descriptor detaches a program
 * from a tracepoint, so this closes those that the benchmark asks for, and the benchmark then
 * attaches the programs itself.
 */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "tests/bench/tracers.h"

/* The number stays in use, since the tracer will close it in the end. */
static void *serve(void *unused)
{
	int null = open("/dev/null", O_RDONLY | O_CLOEXEC), link;

	while (read(RELEASE_SOCKET, &link, sizeof(link)) == sizeof(link) &&
	       dup3(null, link, O_CLOEXEC) == link &&
	       write(RELEASE_SOCKET, &link, sizeof(link)) == sizeof(link))
		continue;
	return unused;
}

__attribute__((constructor)) static void start_serving(void)
{
	sigset_t all, before;
	pthread_t thread;

	unsetenv("LD_PRELOAD");
	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &before);
	if (pthread_create(&thread, NULL, serve, NULL))
		abort();
	pthread_sigmask(SIG_SETMASK, &before, NULL);
}
