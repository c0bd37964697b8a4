// SPDX-License-Identifier: MIT
/*
 * scale_bench KEYS: takes in that many distinct keys, at most 100,000 a sample, and makes each
 * view.
 */
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/resource.h>

#include "bpf/core/wait_maps.h"
#include "model/base/clock.h"
#include "model/query/table.h"
#include "tests/bench/synthetic.h"
#include "tui/format/views.h"

#define SAMPLE_KEYS 100000

int main(int argc, char **argv)
{
	size_t keys = argc > 1 ? strtoul(argv[1], NULL, 10) : SAMPLE_KEYS;
	struct map_sizes sizes = wait_maps_sizes(SYNTHETIC_CPUS, CLASS_SET_ALL, 0, 0);
	struct selection selection = { 0 };
	double intake = 0, slowest = 0;
	struct table table = { 0 };
	struct rusage usage;
	struct store store;
	uint64_t start;

	synthetic_store(&store, STORE_HORIZON);
	for (size_t done = 0; done < keys; done += SAMPLE_KEYS) {
		struct sample *sample = synthetic_sample((unsigned int)(done / SAMPLE_KEYS), done,
							 MIN(keys - done, SAMPLE_KEYS), 3);

		start = clock_now();
		bench_check(store_add(&store, sample));
		intake += bench_ms_since(start);
		slowest = MAX(slowest, bench_ms_since(start));
	}
	start = clock_now();
	bench_check(
		selection_build(&selection, &store, &(struct query){ .span = SPAN_SINCE_START }));
	for (enum view_id view = 0; view < VIEWS; view++)
		bench_check(table_build(&table, &selection,
					&(struct table_spec){ .grouping = views[view].grouping,
							      .sort = FIELD_WAIT_TOTAL }));
	printf("views-%zu %.2f\n", keys, bench_ms_since(start));
	getrusage(RUSAGE_SELF, &usage);
	printf("intake-%zu %.2f\nslowest-intake-%zu %.2f\n", keys, intake, keys, slowest);
	printf("memory-%zu %.1f\n", keys, (double)usage.ru_maxrss / 1024);
	printf("maps-512 %.1f\n", (double)wait_maps_bytes(&sizes) / (1 << 20));
	return 0;
}
