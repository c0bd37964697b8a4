// SPDX-License-Identifier: MIT
#include "model/programs/binary.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "model/programs/call_frames.h"
#include "model/programs/debug_file.h"
#include "model/programs/demangle.h"

#define SEGMENTS_MAX 32
#define CODE_BYTES_MAX (16U << 20)
/* Without a section for it, libdw reads the whole file to get at .eh_frame. */
#define SECTIONLESS_BYTES_MAX (32U << 20)

struct segment {
	uint64_t offset, file_size, address, memory_size;
	bool executable;
	unsigned char *code; /* its bytes, if it is executable and they were kept */
};

struct binary {
	struct binary_file own, debug;
	unsigned int machine;
	const char *soname;
	struct segment segments[SEGMENTS_MAX];
	size_t segment_count, code_bytes;
	struct binary_symbols symbols;
	Dwarf_CFI *eh_frame;
	Dwarf *own_dwarf, *debug_dwarf;
	struct source_lines *lines;
};

static void read_code(struct binary *binary, struct segment *segment)
{
	if (!segment->file_size || segment->file_size > CODE_BYTES_MAX - binary->code_bytes)
		return;
	segment->code = malloc(segment->file_size);
	if (segment->code && pread(binary->own.file.fd, segment->code, segment->file_size,
				   (off_t)segment->offset) == (ssize_t)segment->file_size) {
		binary->code_bytes += segment->file_size;
		return;
	}
	free(segment->code);
	segment->code = NULL;
}

static void read_segments(struct binary *binary)
{
	GElf_Phdr header;

	for (int at = 0; gelf_getphdr(binary->own.file.elf, at, &header); at++) {
		struct segment *segment;

		if (header.p_type != PT_LOAD || binary->segment_count == SEGMENTS_MAX)
			continue;
		segment = &binary->segments[binary->segment_count++];
		*segment = (struct segment){ header.p_offset, header.p_filesz,	     header.p_vaddr,
					     header.p_memsz,  header.p_flags & PF_X, NULL };
		if (segment->executable)
			read_code(binary, segment);
	}
}

static const char *read_soname(const struct elf_file *file)
{
	GElf_Shdr header;
	Elf_Data *entries = elf_file_section(file, SHT_DYNAMIC, &header);
	GElf_Dyn entry;

	for (int at = 0; gelf_getdyn(entries, at, &entry) && entry.d_tag != DT_NULL; at++)
		if (entry.d_tag == DT_SONAME)
			return elf_strptr(file->elf, header.sh_link, entry.d_un.d_val);
	return NULL;
}

static void read_eh_frame(struct binary *binary)
{
	struct binary_file *own = &binary->own;

	if (!binary_file_section(own, ".eh_frame")) {
		/* libelf would then leak any section that it has read before. */
		if (elf_nextscn(own->file.elf, NULL) || own->size > SECTIONLESS_BYTES_MAX)
			return;
		own->bytes += own->size;
	}
	binary->eh_frame = dwarf_getcfi_elf(own->file.elf);
}

static Dwarf *read_dwarf(const struct binary_file *file)
{
	return file->file.elf ? dwarf_begin_elf(file->file.elf, DWARF_C_READ, NULL) : NULL;
}

static void read_debug_information(struct binary *binary, const struct binary_location *location)
{
	if (!binary->own.has_lines &&
	    !debug_file_find(&binary->debug, &binary->own, location->root, location->path_in_root))
		debug_file_unpack(&binary->debug, &binary->own);
	binary->own_dwarf = read_dwarf(&binary->own);
	binary->debug_dwarf = read_dwarf(&binary->debug);
	binary->lines = source_lines_new(&binary->own, binary->own_dwarf) ?:
				source_lines_new(&binary->debug, binary->debug_dwarf);
}

struct binary *binary_open(const struct binary_location *location)
{
	struct binary *binary = calloc(1, sizeof(*binary));

	if (!binary || !binary_file_open(&binary->own, NULL, location->path)) {
		free(binary);
		return NULL;
	}
	binary->machine = elf64_getehdr(binary->own.file.elf)->e_machine;
	binary->soname = read_soname(&binary->own.file) ?: "";
	read_segments(binary);
	read_eh_frame(binary);
	read_debug_information(binary, location);
	binary_symbols_add(&binary->symbols, &binary->own);
	binary_symbols_add(&binary->symbols, &binary->debug);
	binary_file_finish_reading(&binary->own);
	binary_file_finish_reading(&binary->debug);
	binary_symbols_sort(&binary->symbols);
	return binary;
}

void binary_close(struct binary *binary)
{
	if (!binary)
		return;
	source_lines_free(binary->lines);
	dwarf_end(binary->own_dwarf);
	dwarf_end(binary->debug_dwarf);
	dwarf_cfi_end(binary->eh_frame);
	binary_symbols_free(&binary->symbols);
	for (size_t i = 0; i < binary->segment_count; i++)
		free(binary->segments[i].code);
	binary_file_close(&binary->own);
	binary_file_close(&binary->debug);
	free(binary);
}

unsigned int binary_machine(const struct binary *binary)
{
	return binary->machine;
}

const char *binary_soname(const struct binary *binary)
{
	return binary->soname;
}

bool binary_has_section(const struct binary *binary, const char *name)
{
	return binary_file_has_section(&binary->own, name);
}

size_t binary_bytes(const struct binary *binary)
{
	return sizeof(*binary) + binary->own.bytes + binary->debug.bytes + binary->code_bytes +
	       binary->symbols.entries.count * sizeof(*binary->symbols.entries.items) +
	       (binary->lines ? source_lines_bytes(binary->lines) : 0);
}

bool binary_address_at(const struct binary *binary, uint64_t offset, uint64_t *address)
{
	for (size_t i = 0; i < binary->segment_count; i++) {
		const struct segment *segment = &binary->segments[i];

		if (offset - segment->offset < segment->file_size) {
			*address = offset - segment->offset + segment->address;
			return true;
		}
	}
	return false;
}

bool binary_code_mapped_at(const struct binary *binary, uint64_t offset, uint64_t *address)
{
	for (size_t i = 0; i < binary->segment_count; i++) {
		const struct segment *segment = &binary->segments[i];
		uint64_t before = segment->offset % (uint64_t)getpagesize();

		if (segment->executable &&
		    offset - (segment->offset - before) < before + segment->file_size) {
			*address = offset - segment->offset + segment->address;
			return true;
		}
	}
	return false;
}

static const struct segment *segment_at(const struct binary *binary, uint64_t address)
{
	for (size_t i = 0; i < binary->segment_count; i++)
		if (address - binary->segments[i].address < binary->segments[i].memory_size)
			return &binary->segments[i];
	return NULL;
}

bool binary_contains(const struct binary *binary, uint64_t address)
{
	return segment_at(binary, address);
}

bool binary_function_at(const struct binary *binary, uint64_t address, struct binary_symbol *found)
{
	return binary_symbols_at(&binary->symbols, STT_FUNC, address, found);
}

bool binary_variable_at(const struct binary *binary, uint64_t address, struct binary_symbol *found)
{
	return binary_symbols_at(&binary->symbols, STT_OBJECT, address, found);
}

bool binary_symbol_named(const struct binary *binary, const char *name, struct binary_symbol *found)
{
	return binary_symbols_named(&binary->symbols, name, found);
}

bool binary_read_code(const struct binary *binary, uint64_t address, void *out, size_t size)
{
	const struct segment *segment = segment_at(binary, address);

	if (!segment || !segment->code || size > segment->file_size ||
	    address - segment->address > segment->file_size - size)
		return false;
	memcpy(out, segment->code + (address - segment->address), size);
	return true;
}

bool binary_source_line(struct binary *binary, uint64_t address, struct source_line *found)
{
	return binary->lines && source_lines_find(binary->lines, address, found);
}

struct unwind_rule binary_unwind_rule(struct binary *binary, uint64_t address)
{
	Dwarf_CFI *tables[] = { binary->eh_frame, dwarf_getcfi(binary->own_dwarf),
				dwarf_getcfi(binary->debug_dwarf) };
	struct unwind_rule rule = { .kind = UNWIND_UNKNOWN };

	for (size_t i = 0; i < ARRAY_SIZE(tables); i++)
		if (call_frames_find_rule(tables[i], binary->machine, address, &rule))
			break;
	return rule;
}

bool binary_describe_code(struct binary *binary, uint64_t address, bool is_return, const char *file,
			  char *out, size_t size)
{
	char name[DEMANGLED_BYTES], place[64] = "";
	struct binary_symbol function;
	struct source_line line;

	if (!binary_function_at(binary, address - is_return, &function))
		return false;
	if (binary_source_line(binary, address - is_return, &line))
		snprintf(place, sizeof(place), " %.48s:%u", line.file, line.number);
	snprintf(out, size, "%s+0x%" PRIx64 "%s (%.72s)",
		 demangle_with_parameters(function.name, name), address - function.start, place,
		 file);
	return true;
}
