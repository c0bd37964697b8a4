// SPDX-License-Identifier: MIT
/*
 * Replays the input, and shows whatever the reader accepts in every format and on the screen.
 */
#include <poll.h>
#include <stdlib.h>

#include "tests/fuzz/input.h"
#include "tui/cli/command_line.h"
#include "tui/report/writers.h"
#include "tui/screen/draw.h"
#include "tui/screen/keys.h"

static void load(struct store *store, const char *path)
{
	struct sample_queue *queue = sample_queue_new();
	struct replay *replay;
	struct sample *sample;
	struct error error;

	if (!replay_open(&replay, path, &store->machine, &error) &&
	    !replay_start(replay, (struct replay_pace){ 0 }, queue, &error)) {
		while (!sample_queue_ended(queue, &error)) {
			poll(&(struct pollfd){ sample_queue_fd(queue), POLLIN, 0 }, 1, -1);
			if ((sample = sample_queue_receive(queue)) && store_add(store, sample))
				abort();
		}
	}
	replay_free(replay);
	sample_queue_free(queue);
}

static void print(const struct session *session)
{
	struct report report = { .options = session->options,
				 .store = &session->store,
				 .out = fopen("/dev/null", "w") };

	if (report_build(&report, &session->options->filter, SPAN_SINCE_START))
		abort();
	for (enum output_format_id id = 0; id < OUTPUT_SEPARATED; id++)
		if (writers_find(&output_formats[id])(&report))
			abort();
	fclose(report.out);
	report_free(&report);
}

static void browse(struct session *session)
{
	static struct browser browser;
	static struct canvas canvas;

	browser_init(&browser, session);
	browser.columns = 120;
	browser.rows = 30;
	browser.ended = true;
	for (const char *key = "2T\n3T\n\x1b\x1b\x1b"
			       "4\n5[niq";
	     *key; key++) {
		if (draw_screen(&browser, &canvas))
			abort();
		keys_handle(&browser, &(struct input){ .key = *key }, &canvas);
	}
	browser_free(&browser);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	char *words[] = {
		"locktop", "--view", (char[]){ "all" }, "-v", size % 2 ? "--per-socket" : "-b", NULL
	};
	struct options options;
	struct session session = { .options = &options };
	struct error error;

	if (command_line_parse(&options, ARRAY_SIZE(words) - 1, words, &error))
		abort();
	store_init(&session.store, STORE_LIMITS(0));
	load(&session.store, input_file(bytes, size));
	if (session.store.intervals.count) {
		print(&session);
		browse(&session);
	}
	store_free(&session.store);
	options_free(&options);
	return 0;
}
