// SPDX-License-Identifier: MIT
/*
 * switching_bench CYCLES LOOP[=ARGUMENT] TRACER...: times a loop of loops.c, while a tracer is
 * started and ended beside it. TRACER must end with `-- cat`, whose echo shows that tracing is on.
 *
 * A cycle is four slices: untraced, traced, untraced, and a control that is timed just after the
 * tracer has ended. The traced slice and the control are each compared with their two neighbours,
 * which cancels a steady drift of the machine's speed.
 */
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "model/base/clock.h"
#include "tests/bench/loops.h"
#include "tests/bench/synthetic.h"

/* This covers two drains of locktop's maps, and so the budgets that each renews. */
#define SLICE (200 * MILLISECOND)
#define SERVER_SLICE_SECONDS 1
#define OPERATIONS_PER_CLOCK_READ 64

struct tracer {
	char **command;
	cpu_set_t cpus;
	pid_t pid;
	int input, output;
};

static void start(struct tracer *tracer)
{
	int input[2], output[2];
	char byte = '\n';

	bench_check(pipe2(input, O_CLOEXEC));
	bench_check(pipe2(output, O_CLOEXEC));
	tracer->pid = fork();
	bench_check(tracer->pid < 0);
	if (!tracer->pid) {
		sched_setaffinity(0, sizeof(tracer->cpus), &tracer->cpus);
		dup2(input[0], STDIN_FILENO);
		dup2(output[1], STDOUT_FILENO);
		execvp(tracer->command[0], tracer->command);
		_exit(127);
	}
	close(input[0]);
	close(output[1]);
	tracer->input = input[1];
	tracer->output = output[0];
	bench_check(write(tracer->input, &byte, 1) != 1 || read(tracer->output, &byte, 1) != 1);
}

static void stop(const struct tracer *tracer)
{
	int status;

	close(tracer->input);
	bench_check(waitpid(tracer->pid, &status, 0) < 0 || status);
	close(tracer->output);
}

static double time_server(const struct loop *loop)
{
	uint64_t before = loop->progress(), begin = clock_now(), operations;

	sleep(SERVER_SLICE_SECONDS);
	operations = loop->progress() - before;
	bench_check(!operations);
	return (double)(clock_now() - begin) / (double)operations;
}

/* Returns the nanoseconds that one operation takes. */
static double time_slice(const struct loop *loop)
{
	uint64_t begin = clock_now(), elapsed, operations = 0;

	if (loop->progress)
		return time_server(loop);
	do {
		for (int i = 0; i < OPERATIONS_PER_CLOCK_READ; i++, operations++)
			loop->operate();
		elapsed = clock_now() - begin;
	} while (elapsed < SLICE);
	return (double)elapsed / (double)operations;
}

/* Prints by how many percent the loop is slower between two untraced slices than in them. */
static double compare(const struct loop *loop, struct tracer *tracer, bool traced, double before)
{
	double middle, after;

	start(tracer);
	if (!traced)
		stop(tracer);
	if (loop->warms_up)
		time_slice(loop);
	middle = time_slice(loop);
	if (traced)
		stop(tracer);
	after = time_slice(loop);
	printf("%s-%s %.2f\n", loop->name, traced ? "slowdown" : "control",
	       100 * (2 * middle / (before + after) - 1));
	if (traced)
		printf("%s-off %.0f\n%s-on %.0f\n", loop->name, (before + after) / 2, loop->name,
		       middle);
	return after;
}

int main(int argc, char **argv)
{
	struct tracer tracer = { .command = argv + 3 };
	const struct loop *loop = loops;
	const char *name;
	double untraced;
	cpu_set_t one;

	bench_check(argc < 4 || sched_getaffinity(0, sizeof(tracer.cpus), &tracer.cpus));
	CPU_ZERO(&one);
	CPU_SET((size_t)sched_getcpu(), &one);
	bench_check(sched_setaffinity(0, sizeof(one), &one));

	name = strsep(&argv[2], "=");
	while (strcmp(loop->name, name) != 0)
		bench_check(++loop == loops + loop_count);
	if (loop->prepare)
		loop->prepare(argv[2]);
	untraced = time_slice(loop);
	for (long cycles = strtol(argv[1], NULL, 10); cycles > 0; cycles--) {
		untraced = compare(loop, &tracer, true, untraced);
		untraced = compare(loop, &tracer, false, untraced);
	}
	return 0;
}
