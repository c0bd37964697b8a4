// SPDX-License-Identifier: MIT
#include "model/programs/binary_symbols.h"

#include <errno.h>
#include <sys/param.h>

#include "model/programs/binary_file.h"

#define SYMBOLS_MAX (2U << 20)

/* Any number of symbols may share one huge name, so only its start is examined. */
#define EXAMINED_BYTES 255

/*
 * An exported name beats a local one, then fewer leading underscores win, and then a shorter name.
 * So "free" beats "cfree", "__libc_free" and "__GI___libc_free".
 */
static uint16_t obscurity_of(const char *name, const GElf_Sym *symbol)
{
	size_t is_local = GELF_ST_BIND(symbol->st_info) == STB_LOCAL, underscores = 0;

	while (underscores < 3 && name[underscores] == '_')
		underscores++;
	return (uint16_t)(is_local << 10 | underscores << 8 | strnlen(name, EXAMINED_BYTES));
}

static int add_symbol(const char *name, const GElf_Sym *symbol, void *context)
{
	struct binary_symbols *symbols = context;
	uint8_t type = GELF_ST_TYPE(symbol->st_info);
	char *version;

	if (type == STT_GNU_IFUNC)
		type = STT_FUNC;
	if ((type != STT_FUNC && type != STT_OBJECT) || symbol->st_shndx == SHN_ABS ||
	    !symbol->st_size)
		return 0;
	if (symbols->entries.count == SYMBOLS_MAX)
		return -E2BIG;
	/* The names are libelf's copy of the file's, so they can be changed. */
	version = memchr((char *)name + 1, '@', strnlen(name + 1, EXAMINED_BYTES));
	if (version)
		*version = '\0';
	return array_push(&symbols->entries,
			  (struct binary_symbols_entry){
				  .start = symbol->st_value,
				  .name = name,
				  .size = (uint32_t)MIN(symbol->st_size, UINT32_MAX),
				  .obscurity = obscurity_of(name, symbol),
				  .type = type,
			  });
}

void binary_symbols_add(struct binary_symbols *symbols, const struct binary_file *file)
{
	elf_file_symbols(&file->file, SHT_DYNSYM, add_symbol, symbols);
	elf_file_symbols(&file->file, SHT_SYMTAB, add_symbol, symbols);
}

/* Of several symbols at one address, the best sorts last, since a search takes the last. */
static int compare(const void *left, const void *right)
{
	const struct binary_symbols_entry *a = left, *b = right;

	if (a->start != b->start)
		return a->start < b->start ? -1 : 1;
	if (a->size != b->size)
		return a->size < b->size ? -1 : 1;
	return b->obscurity - a->obscurity ?: strncmp(b->name, a->name, EXAMINED_BYTES);
}

void binary_symbols_sort(struct binary_symbols *symbols)
{
	if (symbols->entries.count)
		qsort(symbols->entries.items, symbols->entries.count,
		      sizeof(*symbols->entries.items), compare);
}

void binary_symbols_free(struct binary_symbols *symbols)
{
	array_free(&symbols->entries);
}

bool binary_symbols_at(const struct binary_symbols *symbols, unsigned int type, uint64_t address,
		       struct binary_symbol *found)
{
	size_t low = 0, high = symbols->entries.count;
	const struct binary_symbols_entry *entry;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (symbols->entries.items[middle].start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	if (!low)
		return false;
	entry = &symbols->entries.items[low - 1];
	if (entry->type != type || address - entry->start >= entry->size)
		return false;
	*found = (struct binary_symbol){ entry->name, entry->start, entry->size };
	return true;
}

/* Several source files may each have a local symbol of the name, so an exported one wins. */
bool binary_symbols_named(const struct binary_symbols *symbols, const char *name,
			  struct binary_symbol *found)
{
	const struct binary_symbols_entry *best = NULL;

	array_for_each(entry, &symbols->entries)
		if (!strcmp(entry->name, name) && (!best || entry->obscurity < best->obscurity))
			best = entry;
	if (best)
		*found = (struct binary_symbol){ best->name, best->start, best->size };
	return best;
}
