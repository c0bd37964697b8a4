// SPDX-License-Identifier: MIT
#include "model/symbols/symtab.h"

#include <errno.h>

/* After a longer gap than these, symbols are missing and the one before has no known end. */
#define FUNCTION_BYTES_MAX (256U << 10)
#define OBJECT_BYTES_MAX (16U << 20)

#define SIZE_MAX_KEPT ((1U << 28) - 1)
#define SMALLEST_PAGE 4096

static int add_text(struct symtab *table, const char *text)
{
	size_t bytes = strlen(text) + 1;

	if (table->text.count + bytes > UINT32_MAX || array_reserve(&table->text, bytes))
		return -ENOMEM;
	memcpy(table->text.items + table->text.count, text, bytes);
	table->text.count += bytes;
	return 0;
}

int symtab_add(struct symtab *table, enum symbol_kind kind, uint64_t address, uint64_t size,
	       const char *name, const char *module)
{
	struct symtab_entry entry = {
		.address = address,
		.name = (uint32_t)table->text.count,
		.size = (size < SIZE_MAX_KEPT ? size : SIZE_MAX_KEPT) & SIZE_MAX_KEPT,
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

/* Among aliases the best name comes last, where a search ends. */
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

/* The kernel lists its own symbols in order but for aliases, and so most of the table needs no
 * sort. */
static void put_in_order(struct symtab *table)
{
	struct symtab_entry *entries = table->entries.items;
	size_t count = table->entries.count, ordered = 0;
	uint64_t lowest = UINT64_MAX;

	while (ordered < count &&
	       (!ordered || entries[ordered - 1].address <= entries[ordered].address))
		ordered++;
	for (size_t i = ordered; i < count; i++)
		if (entries[i].address < lowest)
			lowest = entries[i].address;
	for (size_t first = 0, end; first < count; first = end) {
		end = entries[first].address >= lowest ? count : first + 1;
		while (end < count && entries[end].address == entries[first].address)
			end++;
		if (end - first > 1)
			qsort_r(entries + first, end - first, sizeof(*entries), compare, table);
	}
}

static uint64_t size_before(const struct symtab *table, const struct symtab_entry *entry,
			    const struct symtab_entry *next)
{
	uint64_t gap = next ? next->address - entry->address : UINT64_MAX;
	uint64_t rest_of_page = SMALLEST_PAGE - entry->address % SMALLEST_PAGE;

	if (entry->kind == SYMBOL_FUNCTION && gap <= FUNCTION_BYTES_MAX)
		return gap;
	/* Data ends at more data. Code next to it means that the rest of its section is not listed.
	 */
	if (gap <= OBJECT_BYTES_MAX && entry->kind == SYMBOL_OBJECT &&
	    (next->kind == SYMBOL_OBJECT || next->kind == SYMBOL_MARKER) &&
	    !strcmp(module_of(table, entry) ?: "", module_of(table, next) ?: ""))
		return gap;
	/* A module has whole pages to itself. */
	if (entry->in_module)
		return gap < rest_of_page ? gap : rest_of_page;
	return 1;
}

void symtab_sort(struct symtab *table)
{
	const struct symtab_entry *last =
		table->entries.count ? &table->entries.items[table->entries.count - 1] : NULL;

	put_in_order(table);
	array_for_each(entry, &table->entries)
		if (!entry->sized)
			entry->size = size_before(table, entry, entry == last ? NULL : entry + 1) &
				      SIZE_MAX_KEPT;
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
