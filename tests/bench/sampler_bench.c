// SPDX-License-Identifier: MIT
/*
 * sampler_bench NAME LOCKTOP...: prints what the holder sampler costs, in percent of a CPU. It runs
 * locktop twice on its own CPU, the second time without perf events and so without the sampler.
 */
#include <bpf/bpf.h>
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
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
	double ticks, process;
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

static struct bpf_prog_info program_info(int program)
{
	struct bpf_prog_info info = { 0 };
	uint32_t size = sizeof(info);

	bench_check(bpf_obj_get_info_by_fd(program, &info, &size));
	return info;
}

/* The newest program of that name, which is that of the locktop under test. */
static int open_sampler(void)
{
	uint32_t newest = 0;

	for (uint32_t id = 0; !bpf_prog_get_next_id(id, &id);) {
		int program = bpf_prog_get_fd_by_id(id);

		if (program < 0)
			continue;
		if (!strcmp(program_info(program).name, "sample_holders"))
			newest = id;
		close(program);
	}
	bench_check(!newest);
	return bpf_prog_get_fd_by_id(newest);
}

/* The mean length of the interrupts in which the sampler ran, times the number of its runs. */
static double time_in_ticks(void)
{
	int program = open_sampler();
	uint64_t first = program_info(program).run_cnt, runs = first;
	uint64_t start = clock_now(), last = start, sum = 0, count = 0;

	while (last - start < LENGTH) {
		uint64_t gap = clock_now() - last, before = runs;

		last += gap;
		if (gap < INTERRUPT_MIN)
			continue;
		runs = program_info(program).run_cnt;
		if (runs == before + 1 && gap < INTERRUPT_MAX) {
			sum += gap;
			count++;
		}
		last = clock_now();
	}
	close(program);
	return count ? (double)sum / (double)count * (double)(runs - first) : 0;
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
	cost.ticks = 100 * time_in_ticks() / LENGTH;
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
	bench_check(bpf_enable_stats(BPF_STATS_RUN_TIME) < 0);
	with = measure(argv + 2, true);
	without = measure(argv + 2, false);
	bench_check(with.ticks == 0 || without.ticks > 0);
	printf("%s-ticks %.3f\n", argv[1], with.ticks);
	printf("%s-all %.3f\n", argv[1], with.ticks + with.process - without.process);
	return 0;
}
