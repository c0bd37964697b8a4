// SPDX-License-Identifier: MIT
/*
 * hooks_bench COMMAND...: runs it with the kernel's BPF run-time accounting on, and prints what the
 * tracing programs cost for each wait. The accounting lasts only as long as this process.
 */
#include <bpf/bpf.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "model/base/clock.h"
#include "tests/bench/synthetic.h"

struct costs {
	double all, waits;
};

static struct costs read_costs(void)
{
	struct costs costs = { 0 };

	for (uint32_t id = 0; !bpf_prog_get_next_id(id, &id);) {
		struct bpf_prog_info info = { 0 };
		uint32_t size = sizeof(info);
		int fd = bpf_prog_get_fd_by_id(id);

		if (fd < 0)
			continue;
		bench_check(bpf_obj_get_info_by_fd(fd, &info, &size));
		close(fd);
		if (info.type == BPF_PROG_TYPE_TRACING)
			costs.all += (double)info.run_time_ns;
		if (!strcmp(info.name, "on_lock_end") || !strcmp(info.name, "contention_end"))
			costs.waits += (double)info.run_cnt;
	}
	return costs;
}

int main(int argc, char **argv)
{
	struct costs before, after;
	uint64_t start;
	int status;

	bench_check(argc < 2 || bpf_enable_stats(BPF_STATS_RUN_TIME) < 0);
	before = read_costs();
	start = clock_now();
	if (!fork()) {
		execvp(argv[1], argv + 1);
		_exit(127);
	}
	bench_check(wait(&status) < 0 || status);
	after = read_costs();
	after.waits -= before.waits;
	printf("{\"event\":\"hooks\",\"ms\":%.1f,\"waits\":%.0f,\"all\":%.0f}\n",
	       bench_ms_since(start), after.waits, after.all - before.all);
	return 0;
}
