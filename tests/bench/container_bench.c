// SPDX-License-Identifier: MIT
/*
 * The model's hash table beside uthash: groups 100,000 ids, as making one table does.
 */
#include <stdio.h>
#include <stdlib.h>
#include <uthash.h>

#include "model/base/clock.h"
#include "model/base/hash.h"
#include "tests/bench/synthetic.h"

#define IDS 100000

static struct item {
	uint64_t id;
	UT_hash_handle hh;
} items[IDS];

static double group_with_uthash(void)
{
	uint64_t start = clock_now();
	struct item *table = NULL, *found;

	for (struct item *item = items; item < items + IDS; item++) {
		HASH_FIND(hh, table, &item->id, sizeof(item->id), found);
		if (!found)
			HASH_ADD(hh, table, id, sizeof(item->id), item);
	}
	HASH_CLEAR(hh, table);
	return bench_ms_since(start);
}

static double group_with_idmap(struct idmap *map)
{
	uint64_t start = clock_now();

	idmap_clear(map);
	for (size_t i = 0; i < IDS; i++)
		idmap_intern(map, items[i].id, i);
	return bench_ms_since(start);
}

int main(void)
{
	struct idmap map = { 0 };

	for (size_t i = 0; i < IDS; i++)
		items[i].id = hash_add(HASH_SEED, i);
	/* A table is made again and again, so it is the second time that counts. */
	group_with_uthash();
	printf("uthash %.2f\n", group_with_uthash());
	group_with_idmap(&map);
	printf("idmap %.2f\n", group_with_idmap(&map));
	return 0;
}
