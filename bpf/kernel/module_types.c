// SPDX-License-Identifier: MIT
#include "bpf/kernel/module_types.h"

#include <stdlib.h>
#include <string.h>

struct module_entry {
	struct module_entry *next;
	struct kernel_types types;
	bool usable;
	char name[];
};

const struct kernel_types *module_types_of(struct module_types *modules, const char *module)
{
	struct module_entry *entry = modules->first;
	size_t bytes = strlen(module) + 1;

	while (entry && strcmp(entry->name, module) != 0)
		entry = entry->next;
	if (!entry && (entry = malloc(sizeof(*entry) + bytes))) {
		memcpy(entry->name, module, bytes);
		entry->usable = !kernel_types_open_module(&entry->types, modules->kernel, module);
		entry->next = modules->first;
		modules->first = entry;
	}
	return entry && entry->usable ? &entry->types : modules->kernel;
}

void module_types_forget(struct module_types *modules)
{
	while (modules->first) {
		struct module_entry *entry = modules->first;

		modules->first = entry->next;
		kernel_types_close(&entry->types);
		free(entry);
	}
}
