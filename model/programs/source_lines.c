// SPDX-License-Identifier: MIT
#include "model/programs/source_lines.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <limits.h>

#include "model/base/array.h"
#include "model/base/hash.h"
#include "model/programs/binary_file.h"

#define UNITS_MAX (1U << 16)
#define RANGES_MAX (1U << 20)
#define DEPTH_MAX 32
#define CACHE_SLOTS 1024

/* libdw reads a unit's line table whole, and each byte of that can be a row. */
#define TABLE_BYTES_MAX (2U << 20)
#define ROWS_MAX (2U << 20)

/* Roughly what libdw keeps for a compilation unit, and for a row of a line table. */
#define UNIT_BYTES 1024
#define ROW_BYTES 64

/* Some of the code of a compilation unit. */
struct range {
	uint64_t start, end;
	size_t unit;
};

struct unit {
	Dwarf_Die die;
	enum {
		TABLE_UNREAD,
		TABLE_READ,
		TABLE_REFUSED
	} table;
};

struct source_lines {
	Dwarf *dwarf;
	const Elf_Data *tables;
	bool is_indexed;
	ARRAY(struct unit) units;
	ARRAY(struct range) ranges;
	size_t rows; /* of the line tables that libdw has read */
	struct cached_line {
		uint64_t address;
		struct source_line line; /* without a file if there is none */
	} cache[CACHE_SLOTS];
};

struct source_lines *source_lines_new(const struct binary_file *file, Dwarf *dwarf)
{
	const Elf_Data *tables = dwarf ? binary_file_section(file, ".debug_line") : NULL;
	struct source_lines *lines;

	/* Debian 12's libdw would follow an unterminated name past the end of its section. */
	if (!tables || !binary_file_ends_strings(file, ".debug_str") ||
	    !binary_file_ends_strings(file, ".debug_line_str"))
		return NULL;
	lines = calloc(1, sizeof(*lines));
	if (lines) {
		lines->dwarf = dwarf;
		lines->tables = tables;
	}
	return lines;
}

void source_lines_free(struct source_lines *lines)
{
	if (!lines)
		return;
	array_free(&lines->units);
	array_free(&lines->ranges);
	free(lines);
}

size_t source_lines_bytes(const struct source_lines *lines)
{
	return sizeof(*lines) + lines->units.count * UNIT_BYTES +
	       lines->ranges.capacity * sizeof(struct range) + lines->rows * ROW_BYTES;
}

static int compare_ranges(const void *left, const void *right)
{
	const struct range *a = left, *b = right;

	return (a->start > b->start) - (a->start < b->start);
}

/* dwarf_addrdie() would need .debug_aranges, which Clang does not write. */
static void index_units(struct source_lines *lines)
{
	size_t budget = RANGES_MAX;
	struct unit unit = { 0 };
	Dwarf_CU *at = NULL;

	lines->is_indexed = true;
	/* Asking for a unit's second DIE would make libdw open the .dwo file that it names. */
	while (budget && lines->units.count < UNITS_MAX &&
	       !dwarf_get_units(lines->dwarf, at, &at, NULL, NULL, &unit.die, NULL) &&
	       !array_push(&lines->units, unit)) {
		struct range range = { .unit = lines->units.count - 1 };
		Dwarf_Addr base;

		for (ptrdiff_t next = 0;
		     unit.die.addr && budget &&
		     (next = dwarf_ranges(&unit.die, next, &base, &range.start, &range.end)) > 0;
		     budget--)
			/* The linker moves the functions that it discards to address 0 or 1. */
			if (range.start > 1 && range.start < range.end &&
			    array_push(&lines->ranges, range))
				break;
	}
	if (lines->ranges.count)
		qsort(lines->ranges.items, lines->ranges.count, sizeof(struct range),
		      compare_ranges);
}

static int compare_address(const void *address, const void *item)
{
	const struct range *range = item;

	return *(const uint64_t *)address < range->start ? -1 :
							   *(const uint64_t *)address >= range->end;
}

static struct unit *find_unit(struct source_lines *lines, uint64_t address)
{
	const struct range *range;

	if (!lines->is_indexed)
		index_units(lines);
	if (!lines->ranges.count)
		return NULL;
	range = bsearch(&address, lines->ranges.items, lines->ranges.count, sizeof(*range),
			compare_address);
	return range ? &lines->units.items[range->unit] : NULL;
}

/* NOLINTNEXTLINE(misc-no-recursion): the depth is limited */
static bool find_inlined_call(Dwarf_Die *parent, uint64_t address, int depth, Dwarf_Die *call)
{
	Dwarf_Die die;

	if (depth == DEPTH_MAX || dwarf_child(parent, &die))
		return false;
	do {
		int tag = dwarf_tag(&die);

		if (tag == DW_TAG_namespace && find_inlined_call(&die, address, depth + 1, call))
			return true;
		if ((tag != DW_TAG_subprogram && tag != DW_TAG_lexical_block &&
		     tag != DW_TAG_inlined_subroutine) ||
		    dwarf_haspc(&die, address) != 1)
			continue;
		*call = die;
		return tag == DW_TAG_inlined_subroutine ||
		       find_inlined_call(&die, address, depth + 1, call);
	} while (!dwarf_siblingof(&die, &die));
	return false;
}

static const char *line_of_call(Dwarf_Die *unit, Dwarf_Die *call, Dwarf_Word *number)
{
	Dwarf_Attribute attribute;
	Dwarf_Files *files;
	Dwarf_Word file;

	if (dwarf_formudata(dwarf_attr(call, DW_AT_call_line, &attribute), number) ||
	    dwarf_formudata(dwarf_attr(call, DW_AT_call_file, &attribute), &file) ||
	    dwarf_getsrcfiles(unit, &files, NULL))
		return NULL;
	return dwarf_filesrc(files, file, NULL, NULL);
}

static const char *line_in_table(Dwarf_Die *unit, uint64_t address, Dwarf_Word *number)
{
	Dwarf_Line *row = dwarf_getsrc_die(unit, address);
	int line;

	if (!row || dwarf_lineno(row, &line))
		return NULL;
	*number = (Dwarf_Word)line;
	return dwarf_linesrc(row, NULL, NULL);
}

/* A table starts with its length. In the rare 64-bit format, that looks too long. */
static bool is_table_small(const Elf_Data *tables, Dwarf_Die *unit)
{
	Dwarf_Attribute attribute;
	Dwarf_Word offset;
	uint32_t length;

	if (dwarf_formudata(dwarf_attr(unit, DW_AT_stmt_list, &attribute), &offset) ||
	    offset > tables->d_size || tables->d_size - offset < sizeof(length))
		return false;
	memcpy(&length, (const char *)tables->d_buf + offset, sizeof(length));
	return length <= TABLE_BYTES_MAX;
}

static bool read_table(struct source_lines *lines, struct unit *unit)
{
	Dwarf_Lines *table;
	size_t rows;

	if (unit->table != TABLE_UNREAD)
		return unit->table == TABLE_READ;
	unit->table = TABLE_REFUSED;
	if (lines->rows >= ROWS_MAX || !is_table_small(lines->tables, &unit->die) ||
	    dwarf_getsrclines(&unit->die, &table, &rows))
		return false;
	lines->rows += rows;
	unit->table = TABLE_READ;
	return true;
}

static struct source_line look_up(struct source_lines *lines, uint64_t address)
{
	struct unit *unit = find_unit(lines, address);
	Dwarf_Word number = 0;
	const char *path;
	Dwarf_Die call;

	if (!unit || !read_table(lines, unit))
		return (struct source_line){ 0 };
	path = find_inlined_call(&unit->die, address, 0, &call) ?
		       line_of_call(&unit->die, &call, &number) :
		       line_in_table(&unit->die, address, &number);
	if (!path || !number || number > INT_MAX)
		return (struct source_line){ 0 };
	return (struct source_line){ basename(path), (unsigned int)number };
}

bool source_lines_find(struct source_lines *lines, uint64_t address, struct source_line *found)
{
	struct cached_line *slot = &lines->cache[hash_add(HASH_SEED, address) % CACHE_SLOTS];

	if (slot->address != address)
		*slot = (struct cached_line){ address, look_up(lines, address) };
	*found = slot->line;
	return found->file;
}
