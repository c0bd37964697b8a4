// SPDX-License-Identifier: MIT
#include "bpf/lock_names.h"

#include <inttypes.h>
#include <stdio.h>

struct lock_names {
	struct tracer *tracer;
	const struct symbols *symbols;
};

struct lock_names *lock_names_new(struct tracer *tracer)
{
	struct lock_names *names = calloc(1, sizeof(*names));

	if (names)
		names->tracer = tracer;
	return names;
}

void lock_names_free(struct lock_names *names)
{
	free(names);
}

void lock_names_configure(struct lock_names *names)
{
	(void)names;
}

void lock_names_start(struct lock_names *names, const struct symbols *symbols)
{
	names->symbols = symbols;
}

int lock_names_add(struct lock_names *names, struct catalog *into, uint64_t id, uint64_t address,
		   uint64_t tag, enum lock_type type)
{
	struct name name = { .id = id, .kind = NAME_LOCK, .address = address };
	struct symbol symbol;
	char text[256];

	(void)tag, (void)type;
	if (symbols_data(names->symbols, address, &symbol)) {
		snprintf(text, sizeof(text), symbol.offset ? "%s+%#" PRIx64 : "%s", symbol.name,
			 symbol.offset);
		name.text = text;
	}
	return catalog_set(into, &name);
}
