// SPDX-License-Identifier: MIT
#include "tests/bench/synthetic.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "model/base/clock.h"
#include "model/base/hash.h"
#include "model/data/histogram_bin.h"
#include "model/data/wait_type.h"

#define TASKS 20000
#define STACKS 2000
#define CGROUPS 1000
#define CPUS_PER_SOCKET 64

double bench_ms_since(uint64_t start)
{
	return (double)(clock_now() - start) / MILLISECOND;
}

void synthetic_store(struct store *store, uint64_t horizon)
{
	array_map_large();
	store_init(store, STORE_LIMITS(horizon));
	for (int cpu = 0; cpu < SYNTHETIC_CPUS; cpu++)
		bench_check(array_push(
			&store->machine.cpus,
			(struct cpu_place){ cpu / CPUS_PER_SOCKET, cpu / CPUS_PER_SOCKET, true }));
	store->machine.online_cpus = SYNTHETIC_CPUS;
}

static uint64_t add_name(struct sample *sample, enum name_kind kind, uint64_t number)
{
	struct name name = { .id = hash_add(HASH_SEED + kind, number), .kind = kind };
	char text[256], object[64];

	if (name_table_find(&sample->names, kind, name.id))
		return name.id;
	name.text = text;
	if (kind == NAME_TASK) {
		snprintf(text, sizeof(text), "worker-%" PRIu64, number % 100);
		name.tid = (uint32_t)number + 1;
		name.pid = (uint32_t)number / 8 * 8 + 1;
	} else if (kind == NAME_LOCK) {
		snprintf(text, sizeof(text), "struct%" PRIu64 ".lock", number % 40);
		snprintf(object, sizeof(object), "/srv/data/%" PRIu64, number);
		name.object = object;
		name.address = 0xffff888000000000 + number * 640;
	} else if (kind == NAME_CGROUP) {
		snprintf(text, sizeof(text), "/tenant%" PRIu64 ".slice/job%" PRIu64 ".service",
			 number % 30, number);
	} else {
		snprintf(text, sizeof(text),
			 "caller%" PRIu64 "+0x1a\nouter%" PRIu64
			 "+0x2b\nvfs_write+0x2a1\nksys_write+0x6f\n"
			 "do_syscall_64+0x82\nentry_SYSCALL_64_after_hwframe+0x76",
			 number / 4, number);
	}
	bench_check(name_table_set(&sample->names, &name));
	return name.id;
}

static struct wait_key add_key(struct sample *sample, uint64_t number)
{
	uint64_t mixed = hash_add(HASH_SEED, number), task = mixed % TASKS;
	struct wait_key key = { .lock = add_name(sample, NAME_LOCK, number),
				.task = add_name(sample, NAME_TASK, task),
				.cgroup = add_name(sample, NAME_CGROUP, task % CGROUPS),
				.stack = add_name(sample, NAME_STACK, (mixed >> 20) % STACKS),
				.cpu = (uint16_t)((mixed >> 40) % SYNTHETIC_CPUS) };

	if (number % 2) {
		key.type = TYPE_MUTEX;
		key.flags = WAIT_SLEPT;
		key.holder = add_name(sample, NAME_TASK, (task + 1) % TASKS);
		key.holder_cgroup = add_name(sample, NAME_CGROUP, (task + 1) % CGROUPS);
	}
	return key;
}

struct sample *synthetic_sample(unsigned int second, uint64_t first, size_t count,
				unsigned int most)
{
	struct sample *sample = sample_new();

	bench_check(!sample);
	sample->start = (1000 + second) * SECOND;
	sample->end = sample->wall = sample->start + SECOND;
	for (uint64_t number = first; number < first + count; number++) {
		struct wait_key key = add_key(sample, number);

		for (long left = 1 + random() % most; left; left--) {
			uint64_t length = (200 + (uint64_t)random() % 2000)
					  << (key.flags ? 6 + random() % 4 : 0);

			bench_check(sample_add_wait(sample, &key, length,
						    sample->end - (uint64_t)random() % SECOND,
						    length, key.flags ? 0 : length));
		}
	}
	return sample;
}
