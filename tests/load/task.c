// SPDX-License-Identifier: MIT
#include "tests/load/task.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

#define STACK_SIZE (128UL * 1024)
#define BLOCK_DEADLINE (30 * (uint64_t)NS_PER_SECOND)
#define BLOCK_POLL_MS 0.01

int task_must(long result, const char *call)
{
	if (result == -1)
		err(1, "%s", call);
	return (int)result;
}

uint64_t task_clock(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * (uint64_t)NS_PER_SECOND + (uint64_t)now.tv_nsec;
}

void task_sleep(double ms)
{
	long ns = (long)(ms * NS_PER_MS);
	struct timespec left = { ns / (long)NS_PER_SECOND, ns % (long)NS_PER_SECOND };

	while (ns && nanosleep(&left, &left) && errno == EINTR)
		;
}

void task_pin(unsigned int nth)
{
	cpu_set_t allowed, one;

	must(sched_getaffinity(0, sizeof(allowed), &allowed));
	nth %= (unsigned int)CPU_COUNT(&allowed);
	CPU_ZERO(&one);
	for (size_t cpu = 0; !CPU_COUNT(&one); cpu++)
		if (CPU_ISSET(cpu, &allowed) && !nth--)
			CPU_SET(cpu, &one);
	must(sched_setaffinity(0, sizeof(one), &one));
}

void task_name(const char *name)
{
	must(prctl(PR_SET_NAME, name));
}

pthread_t task_spawn(void *(*run)(void *), void *argument)
{
	pthread_attr_t attributes;
	pthread_t thread;

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, STACK_SIZE);
	errno = pthread_create(&thread, &attributes, run, argument);
	if (errno)
		err(1, "cannot start a thread");
	pthread_attr_destroy(&attributes);
	return thread;
}

pid_t task_fork(void)
{
	pid_t parent = getpid();
	pid_t child = must(fork());

	if (!child) {
		must(prctl(PR_SET_PDEATHSIG, SIGKILL));
		if (getppid() != parent)
			_exit(1);
	}
	return child;
}

static void join_cgroup(const char *cgroup, const char *v2_file, const char *v1_file)
{
	int directory = must(open(cgroup, O_PATH));
	int members = openat(directory, v2_file, O_WRONLY);

	if (members < 0)
		members = openat(directory, v1_file, O_WRONLY);
	if (members < 0 || write(members, "0", 1) != 1)
		err(1, "cannot join the cgroup %s", cgroup);
	close(members);
	close(directory);
}

void task_move_process(const char *cgroup)
{
	join_cgroup(cgroup, "cgroup.procs", "cgroup.procs");
}

void task_move_thread(const char *cgroup)
{
	join_cgroup(cgroup, "cgroup.threads", "tasks");
}

void task_await_state(pid_t tid, char state)
{
	uint64_t deadline = task_clock() + BLOCK_DEADLINE;
	char text[128];
	int stat;

	snprintf(text, sizeof(text), "/proc/self/task/%d/stat", tid);
	stat = must(open(text, O_RDONLY));
	for (;;) {
		const char *name_end;

		text[must(pread(stat, text, sizeof(text) - 1, 0))] = '\0';
		name_end = strrchr(text, ')');
		if (name_end && name_end[2] == state)
			break;
		if (task_clock() > deadline)
			errx(1, "thread %d never blocked", tid);
		task_sleep(BLOCK_POLL_MS);
	}
	close(stat);
}
