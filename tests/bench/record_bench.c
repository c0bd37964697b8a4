// SPDX-License-Identifier: MIT
/*
 * record_bench FILE HOURS: records 200 keys a second. Every ten seconds, a tenth of them are new.
 * record_bench DIR/ HOURS: the same in segments. To save time and space, only the two hours in the
 * middle have an interval for each second, and the rest one for each minute.
 */
#include <poll.h>
#include <stdlib.h>

#include "model/base/str.h"
#include "model/record/recorder.h"
#include "tests/bench/synthetic.h"

#define KEYS 200
#define HOUR 3600

static void record(struct recorder *recorder, struct store *store, unsigned int second,
		   unsigned int length)
{
	struct sample *sample =
		synthetic_sample(second + length - 1, (uint64_t)(second / 10) * KEYS / 10, KEYS, 8);
	struct error error;

	sample->start = sample->end - length * SECOND;
	store_reset(store);
	bench_check(store_add(store, sample));
	bench_check(recorder_add(recorder, store, &error));
	for (int fd; (fd = recorder_room_fd(recorder)) >= 0;)
		poll(&(struct pollfd){ fd, POLLIN, 0 }, 1, -1);
}

int main(int argc, char **argv)
{
	const struct folder_config config = { .segment = 600 * SECOND };
	unsigned int seconds, length;
	struct recorder *recorder;
	struct error error;
	struct store store;
	bool folder;

	bench_check(argc != 3);
	folder = str_has_suffix(argv[1], "/");
	seconds = HOUR * (unsigned int)strtoul(argv[2], NULL, 10);
	synthetic_store(&store, 0);
	bench_check(folder ? recorder_open_folder(&recorder, argv[1], &config, &error) :
			     recorder_open(&recorder, argv[1], &error));
	bench_check(recorder_start(recorder, &store, &error));
	for (unsigned int second = 0; second < seconds; second += length) {
		bool in_middle = second + HOUR >= seconds / 2 && second < seconds / 2 + HOUR;

		length = folder && !in_middle ? 60 : 1;
		record(recorder, &store, second, length);
	}
	bench_check(recorder_close(recorder, &store, &error));
	return 0;
}
