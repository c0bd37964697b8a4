// SPDX-License-Identifier: MIT
#include "model/symbols/symtab.h"

#include <errno.h>

/* A longer gap to the next symbol means that symbols are missing, so it is not taken as a size. */
#define FUNCTION_BYTES_MAX (256U << 10)
#define OBJECT_BYTES_MAX (16U << 20)

#define SIZE_FIELD_MAX ((1U << 28) - 1)
#define SMALLEST_PAGE 4096

static int add_text(struct symtab *table, const char *text)
{
	size_t bytes = strlen(text) + 1;

	return table->text.count + bytes > UINT32_MAX ? -ENOMEM :
							array_append(&table->text, text, bytes);
}

int symtab_add(struct symtab *table, enum symbol_kind kind, uint64_t address, uint64_t size,
	       const char *name, const char *module)
{
	struct symtab_entry entry = {
		.address = address,
		.name = (uint32_t)table->text.count,
		.size = (size < SIZE_FIELD_MAX ? size : SIZE_FIELD_MAX) & SIZE_FIELD_MAX,
		.kind = kind & 3,
		.in_module = module != NULL,
		.sized = size != 0,
	};

	if (add_text(table, name) || (module && add_text(table, module)))
		return -ENOMEM;
	table->functions += kind == SYMBOL_FUNCTION;
	table->objects += kind == SYMBOL_OBJECT && !module;
	return array_push(&table->entries, entry);
}

static const char *name_of(const struct symtab *table, const struct symtab_entry *entry)
{
	return table->text.items + entry->name;
}

static const char *module_of(const struct symtab *table, const struct symtab_entry *entry)
{
	return entry->in_module ? strchr(name_of(table, entry), '\0') + 1 : NULL;
}

/* Of several names for one address, the best sorts last, since symtab_find() takes the last. */
static int compare(const void *left, const void *right, void *table)
{
	const struct symtab_entry *a = left, *b = right;
	const char *a_name = name_of(table, a), *b_name = name_of(table, b);

	if (a->address != b->address)
		return a->address < b->address ? -1 : 1;
	if (a->kind != b->kind)
		return b->kind - a->kind;
	if (a->sized != b->sized)
		return a->sized - b->sized;
	return (int)strspn(b_name, "_") - (int)strspn(a_name, "_") ?: strcmp(b_name, a_name);
}

static uint64_t infer_size(const struct symtab *table, const struct symtab_entry *entry,
			   const struct symtab_entry *next)
{
	uint64_t gap = next ? next->address - entry->address : UINT64_MAX;
	uint64_t rest_of_page = SMALLEST_PAGE - entry->address % SMALLEST_PAGE;

	if (entry->kind == SYMBOL_FUNCTION && gap <= FUNCTION_BYTES_MAX)
		return gap;
	/* If code follows a variable, the rest of the variable's section is not listed. */
	if (gap <= OBJECT_BYTES_MAX && entry->kind == SYMBOL_OBJECT &&
	    (next->kind == SYMBOL_OBJECT || next->kind == SYMBOL_MARKER) &&
	    !strcmp(module_of(table, entry) ?: "", module_of(table, next) ?: ""))
		return gap;
	/* A module owns whole pages, so the rest of this page belongs to no one else. */
	if (entry->in_module)
		return gap < rest_of_page ? gap : rest_of_page;
	return 1;
}

void symtab_sort(struct symtab *table)
{
	struct symtab_entry *entries = table->entries.items;
	size_t count = table->entries.count;

	if (count)
		qsort_r(entries, count, sizeof(*entries), compare, table);
	for (size_t i = 0; i < count; i++)
		if (!entries[i].sized)
			entries[i].size = infer_size(table, &entries[i],
						     i + 1 < count ? &entries[i + 1] : NULL) &
					  SIZE_FIELD_MAX;
}

void symtab_free(struct symtab *table)
{
	array_free(&table->entries);
	array_free(&table->text);
	table->functions = table->objects = 0;
}

bool symtab_find(const struct symtab *table, enum symbol_kind kind, uint64_t address,
		 struct symbol *found)
{
	size_t low = 0, high = table->entries.count;
	const struct symtab_entry *entry;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (table->entries.items[middle].address <= address)
			low = middle + 1;
		else
			high = middle;
	}
	if (!low)
		return false;
	entry = &table->entries.items[low - 1];
	*found = (struct symbol){ name_of(table, entry), module_of(table, entry),
				  address - entry->address, entry->size };
	return entry->kind == kind && found->offset < found->size;
}

uint64_t symtab_address(const struct symtab *table, const char *name)
{
	array_for_each(entry, &table->entries)
		if (!entry->in_module && !strcmp(name_of(table, entry), name))
			return entry->address;
	return 0;
}
