// SPDX-License-Identifier: MIT
/*
 * record_bench FILE HOURS: records 200 keys a second. Every ten seconds, a tenth of them are new.
 */
#include <poll.h>
#include <stdlib.h>

#include "model/record/recorder.h"
#include "tests/bench/synthetic.h"

#define KEYS 200

int main(int argc, char **argv)
{
	struct recorder *recorder;
	struct error error;
	struct store store;

	bench_check(argc != 3);
	synthetic_store(&store, 0);
	bench_check(recorder_open(&recorder, argv[1], &error));
	bench_check(recorder_start(recorder, &store, &error));
	for (unsigned int second = 0; second < 3600 * strtoul(argv[2], NULL, 10); second++) {
		store_reset(&store);
		bench_check(store_add(
			&store,
			synthetic_sample(second, (uint64_t)(second / 10) * KEYS / 10, KEYS, 8)));
		bench_check(recorder_add(recorder, &store, &error));
		for (int fd; (fd = recorder_room_fd(recorder)) >= 0;)
			poll(&(struct pollfd){ fd, POLLIN, 0 }, 1, -1);
	}
	bench_check(recorder_close(recorder, &store, &error));
	return 0;
}
