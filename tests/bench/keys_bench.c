// SPDX-License-Identifier: MIT
/*
 * Times key presses up to the finished screen, on a pseudo-terminal, with 100,000 distinct keys in
 * as many intervals as the history holds. With an argument it lists every press.
 */
#include <locale.h>
#include <pthread.h>
#include <pty.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "model/base/clock.h"
#include "tests/bench/synthetic.h"
#include "tui/cli/command_line.h"
#include "tui/screen/draw.h"
#include "tui/screen/keys.h"
#include "tui/screen/terminal.h"

#define KEYS 100000
#define INTERVALS 5
/* In each view: every sort, class, window and tree, a filter, a step back, and the details. */
#define PRESSES "mac>>>>>>>>>>>>trrCCCCwwwwTTTjG/zq\x1bnn[ g\n\x1b"

static struct browser browser;
static struct canvas canvas;

static double press(int key)
{
	uint64_t start = clock_now();

	keys_handle(&browser, &(struct input){ .key = key }, &canvas);
	terminal_size(&browser.columns, &browser.rows);
	bench_check(draw_screen(&browser, &canvas));
	terminal_show(&canvas);
	return bench_ms_since(start);
}

static void *swallow(void *far_end)
{
	char output[4096];

	while (read(*(int *)far_end, output, sizeof(output)) > 0)
		;
	return NULL;
}

static void open_terminal(void)
{
	static int far_end, near_end;
	struct error error;
	pthread_t reader;

	bench_check(openpty(&far_end, &near_end, NULL, NULL, &(struct winsize){ 50, 200, 0, 0 }));
	bench_check(pthread_create(&reader, NULL, swallow, &far_end));
	dup2(near_end, STDIN_FILENO);
	dup2(near_end, STDOUT_FILENO);
	setenv("TERM", "xterm-256color", true);
	setlocale(LC_CTYPE, "C.UTF-8");
	bench_check(terminal_open(&error) < 0);
}

int main(int argc, char **argv)
{
	FILE *out = fdopen(dup(STDOUT_FILENO), "w");
	int presses = 0;
	struct options options;
	struct session session = { .options = &options };
	double slowest = 0, sum = 0;
	struct error error;

	open_terminal();
	bench_check(command_line_parse(&options, 1, argv, &error));
	synthetic_store(&session.store, STORE_HORIZON);
	for (unsigned int second = 0; second < INTERVALS; second++)
		bench_check(store_add(&session.store, synthetic_sample(second, 0, KEYS, 3)));
	browser_init(&browser, &session);
	press(PRESS_OTHER);
	for (int view = '1'; view < '1' + VIEWS; view++) {
		for (const char *key = "#" PRESSES; *key; key++, presses++) {
			double took = press(*key == '#' ? view : *key);

			if (argc > 1)
				fprintf(out, "view %c, key %c: %.1f\n", view,
					*key <= ' ' ? '^' : *key, took);
			slowest = MAX(slowest, took);
			sum += took;
		}
	}
	fprintf(out, "slowest-key %.1f\naverage-key %.1f\n", slowest, sum / presses);
	return fclose(out);
}
