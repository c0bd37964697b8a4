// SPDX-License-Identifier: MIT
/*
 * switching_bench FIGURE WARM_UP SECONDS LOOP[=ARGUMENT] NAME=[COMMAND]...: measures how much
 * throughput a loop of loops.c loses under each tracer, once that has run for WARM_UP seconds. A
 * NAME without a COMMAND stands for empty hooks on the tracepoints of the tracer before it.
 *
 * A round has a slice for each tracer and two untraced ones, in random order. One of those two is
 * what all others are compared with. The other is the control, whose true loss is 0. Rounds go on
 * until every loss is known well enough, or for SECONDS.
 */
#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "model/base/clock.h"
#include "tests/bench/loops.h"
#include "tests/bench/synthetic.h"
#include "tests/bench/tracers.h"

/* In microseconds. A slice covers one drain of locktop's maps, and the budgets that it renews. */
#define SLICE 100000
#define SETTLING 10000

#define ROUNDS_MIN 12
#define ROUNDS_MAX 1024
#define TREATMENTS_MAX 12

/* In percent: half the width of a 95% confidence interval that is narrow enough. */
#define MARGIN_WANTED 1.5

struct treatment {
	const char *name;
	struct switched_tracer tracer;
	double rates[ROUNDS_MAX]; /* operations a nanosecond */
};

struct trial {
	const struct loop *loop;
	struct treatment treatments[TREATMENTS_MAX]; /* the first is the reference */
	size_t count, rounds;
};

struct loss {
	double percent, margin;
};

static double time_slice(const struct loop *loop, struct switched_tracer *tracer,
			 unsigned int settling)
{
	uint64_t before, begin;
	double rate;

	switched_on(tracer);
	usleep(settling);
	before = loop_progress(loop);
	begin = clock_now();
	usleep(SLICE);
	rate = (double)(loop_progress(loop) - before);
	rate /= (double)(clock_now() - begin);
	switched_off(tracer);
	return rate;
}

static void run_round(struct trial *trial)
{
	size_t order[TREATMENTS_MAX] = { 0 };

	for (size_t i = 0; i < trial->count; i++) {
		size_t other = arc4random_uniform((uint32_t)i + 1);

		order[i] = order[other];
		order[other] = i;
	}
	for (size_t i = 0; i < trial->count; i++) {
		struct treatment *treatment = &trial->treatments[order[i]];

		treatment->rates[trial->rounds] =
			time_slice(trial->loop, &treatment->tracer, SETTLING);
	}
	trial->rounds++;
}

static double mean_rate(const struct trial *trial, size_t treatment)
{
	double sum = 0;

	for (size_t round = 0; round < trial->rounds; round++)
		sum += trial->treatments[treatment].rates[round];
	bench_check(sum <= 0);
	return sum / (double)trial->rounds;
}

/* The error comes from the differences within rounds, in which the machine's drift cancels. */
static struct loss loss_of(const struct trial *trial, size_t treatment)
{
	double untraced = mean_rate(trial, 0), ratio = mean_rate(trial, treatment) / untraced;
	double squares = 0, rounds = (double)trial->rounds;
	double students_t = 1.96 + 2.7 / (rounds - 1);

	for (size_t round = 0; round < trial->rounds; round++)
		squares += pow(trial->treatments[treatment].rates[round] -
				       ratio * trial->treatments[0].rates[round],
			       2);
	return (struct loss){ 100 * (1 - ratio),
			      100 * students_t * sqrt(squares / (rounds - 1) / rounds) / untraced };
}

static bool is_resolved(const struct trial *trial)
{
	for (size_t i = 1; i < trial->count; i++)
		if (loss_of(trial, i).margin > MARGIN_WANTED)
			return false;
	return true;
}

static void print(const struct trial *trial, const char *figure)
{
	printf("%s-ns %.0f\n%s-rounds %zu\n", figure, 1 / mean_rate(trial, 0), figure,
	       trial->rounds);
	for (size_t i = 1; i < trial->count; i++) {
		const char *name = trial->treatments[i].name;
		struct loss loss = loss_of(trial, i);

		printf("%s-%s-loss %.1f\n", figure, name, loss.percent);
		printf("%s-%s-margin %.1f\n", figure, name, loss.margin);
		printf("%s-%s %.1f ± %.1f\n", figure, name, loss.percent, loss.margin);
	}
}

/* A tracer first has to learn the loop's locks and stacks, which is not timed. */
static void add_tracer(struct trial *trial, char *argument, unsigned int warm_up)
{
	struct treatment *treatment = &trial->treatments[trial->count++];

	treatment->name = strsep(&argument, "=");
	bench_check(!argument);
	if (*argument) {
		switched_open(&treatment->tracer, argument);
		time_slice(trial->loop, &treatment->tracer, warm_up);
	} else {
		switched_open_empty(&treatment->tracer, &treatment[-1].tracer);
	}
}

int main(int argc, char **argv)
{
	static struct trial trial = { .treatments[1].name = "control", .count = 2 };
	uint64_t end;

	bench_check(argc < 6 || argc - 5 > TREATMENTS_MAX - 2);
	trial.loop = loop_start(argv[4]);
	for (int i = 5; i < argc; i++)
		add_tracer(&trial, argv[i], (unsigned int)(strtod(argv[2], NULL) * 1e6));
	/* A busy machine must not stretch the slices. */
	bench_check(sched_setscheduler(0, SCHED_FIFO | SCHED_RESET_ON_FORK,
				       &(struct sched_param){ .sched_priority = 1 }));

	end = clock_now() + strtoul(argv[3], NULL, 10) * SECOND;
	while (trial.rounds < ROUNDS_MIN ||
	       (trial.rounds < ROUNDS_MAX && clock_now() < end && !is_resolved(&trial)))
		run_round(&trial);
	print(&trial, argv[1]);
	for (size_t i = 0; i < trial.count; i++)
		switched_close(&trial.treatments[i].tracer);
	return 0;
}
