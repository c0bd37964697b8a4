// SPDX-License-Identifier: MIT
/*
 * record_bench FILE HOURS: records 200 keys a second. Every ten seconds, a tenth of them are new.
 */
#include <stdlib.h>
#include <unistd.h>

#include "model/record/recorder.h"
#include "tests/bench/synthetic.h"

#define KEYS 200
/* So that the recorder keeps up, and merges no intervals. */
#define PAUSE_US 500

int main(int argc, char **argv)
{
	struct recorder *recorder;
	struct error error;
	struct store store;

	bench_check(argc != 3);
	synthetic_store(&store, 0);
	bench_check(recorder_open(&recorder, argv[1], &error));
	for (unsigned int second = 0; second < 3600 * strtoul(argv[2], NULL, 10); second++) {
		store_reset(&store);
		bench_check(store_add(
			&store,
			synthetic_sample(second, (uint64_t)(second / 10) * KEYS / 10, KEYS, 8)));
		bench_check(recorder_add(recorder, &store, &error));
		usleep(PAUSE_US);
	}
	bench_check(recorder_close(recorder, &store, &error));
	return 0;
}
