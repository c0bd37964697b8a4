// SPDX-License-Identifier: MIT
/*
 * sampler_bench NAME LOCKTOP...: prints what the holder sampler costs, in percent of a CPU. It runs
 * locktop twice on its own CPU, the second time without perf events and so without the sampler.
 */
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "model/base/clock.h"
#include "tests/bench/synthetic.h"

#define WARM_UP_SECONDS 2
#define LENGTH (5 * SECOND)

/* A gap between two readings of the clock is an interrupt. A longer one is another task's turn. */
#define INTERRUPT_MIN MICROSECOND
#define INTERRUPT_MAX (200 * MICROSECOND)

struct cost {
	double interrupts, process;
};

static void forbid_perf_events(void)
{
	struct sock_filter code[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	struct sock_fprog program = { ARRAY_SIZE(code), code };

	bench_check(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program));
}

static uint64_t time_in_interrupts(void)
{
	uint64_t start = clock_now(), last = start, sum = 0;

	while (last - start < LENGTH) {
		uint64_t gap = clock_now() - last;

		if (gap >= INTERRUPT_MIN && gap < INTERRUPT_MAX)
			sum += gap;
		last += gap;
	}
	return sum;
}

static struct cost measure(char **locktop, bool sampled)
{
	pid_t child = fork();
	struct cost cost;
	uint64_t before;
	clockid_t clock;
	int status;

	bench_check(child < 0);
	if (!child) {
		if (!sampled)
			forbid_perf_events();
		execvp(locktop[0], locktop);
		_exit(127);
	}
	sleep(WARM_UP_SECONDS);
	bench_check(clock_getcpuclockid(child, &clock));
	before = clock_read(clock);
	cost.interrupts = 100 * (double)time_in_interrupts() / LENGTH;
	cost.process = 100 * (double)(clock_read(clock) - before) / LENGTH;
	bench_check(kill(child, SIGTERM) || wait(&status) < 0 || status);
	return cost;
}

int main(int argc, char **argv)
{
	struct cost with, without;
	cpu_set_t own = { 0 };

	CPU_SET((size_t)sched_getcpu(), &own);
	bench_check(argc < 3 || sched_setaffinity(0, sizeof(own), &own));
	with = measure(argv + 2, true);
	without = measure(argv + 2, false);
	printf("%s-ticks %.3f\n", argv[1], with.interrupts - without.interrupts);
	printf("%s-all %.3f\n", argv[1],
	       with.interrupts - without.interrupts + with.process - without.process);
	return 0;
}
