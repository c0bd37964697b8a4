// SPDX-License-Identifier: MIT
#include "model/symbols/user_symbols.h"

#include <inttypes.h>
#include <sys/stat.h>

#include "model/base/hash.h"

/* The cache of binaries is emptied when it holds this many. */
#define BINARIES_MAX 64

static int add_function(const char *name, const GElf_Sym *symbol, void *table)
{
	unsigned int type = GELF_ST_TYPE(symbol->st_info);

	if ((type != STT_FUNC && type != STT_GNU_IFUNC) || !symbol->st_size)
		return 0;
	return symtab_add(table, SYMBOL_FUNCTION, symbol->st_value, symbol->st_size, name, NULL);
}

static bool read_debug_file(struct user_binary *binary, const char *root, const char *id)
{
	char path[PATH_MAX], own_id[BUILD_ID_TEXT_BYTES];
	struct elf_file file;

	snprintf(path, sizeof(path), "%s/usr/lib/debug/.build-id/%.2s/%s.debug", root, id, id + 2);
	if (elf_file_open(&file, path))
		return false;
	elf_file_build_id(&file, own_id);
	if (!strcmp(id, own_id))
		elf_file_symbols(&file, SHT_SYMTAB, add_function, &binary->functions);
	elf_file_close(&file);
	return binary->functions.functions;
}

void user_symbols_read_binary(struct user_binary *binary, const char *path, const char *root)
{
	char id[BUILD_ID_TEXT_BYTES];
	struct elf_file file;
	GElf_Phdr header;

	if (elf_file_open(&file, path))
		return;
	for (int at = 0; gelf_getphdr(file.elf, at, &header); at++)
		if (header.p_type == PT_LOAD && header.p_flags & PF_X &&
		    array_push(&binary->segments,
			       (struct user_segment){ header.p_offset, header.p_filesz,
						      header.p_vaddr }))
			break;
	elf_file_build_id(&file, id);
	elf_file_symbols(&file, SHT_SYMTAB, add_function, &binary->functions);
	if (!binary->functions.functions &&
	    !(id[0] && (read_debug_file(binary, root, id) || read_debug_file(binary, "", id))))
		elf_file_symbols(&file, SHT_DYNSYM, add_function, &binary->functions);
	symtab_sort(&binary->functions);
	elf_file_close(&file);
}

void user_symbols_free_binary(struct user_binary *binary)
{
	symtab_free(&binary->functions);
	array_free(&binary->segments);
}

static void forget_mappings(struct user_symbols *symbols)
{
	array_for_each(mapping, &symbols->mappings)
		free(mapping->path);
	symbols->mappings.count = 0;
}

static void forget_binaries(struct user_symbols *symbols)
{
	array_for_each(binary, &symbols->binaries)
		user_symbols_free_binary(binary);
	symbols->binaries.count = 0;
}

void user_symbols_free(struct user_symbols *symbols)
{
	forget_mappings(symbols);
	forget_binaries(symbols);
	array_free(&symbols->mappings);
	array_free(&symbols->binaries);
}

void user_symbols_read_mappings(struct user_symbols *symbols, FILE *maps)
{
	char line[PATH_MAX + 128], access[5];

	while (fgets(line, sizeof(line), maps) && !array_reserve(&symbols->mappings, 1)) {
		struct user_mapping mapping;
		int path = 0;

		line[strcspn(line, "\n")] = '\0';
		/* NOLINTNEXTLINE(cert-err34-c): the kernel wrote these numbers */
		if (sscanf(line, "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64 " %*s %" SCNu64 " %n",
			   &mapping.start, &mapping.end, access, &mapping.offset, &mapping.inode,
			   &path) != 5 ||
		    !strchr(access, 'x') || line[path] != '/')
			continue;
		mapping.path = strdup(line + path);
		if (mapping.path)
			symbols->mappings.items[symbols->mappings.count++] = mapping;
	}
}

void user_symbols_select_process(struct user_symbols *symbols, uint32_t pid)
{
	char path[64];
	FILE *maps;

	forget_mappings(symbols);
	symbols->pid = pid;
	snprintf(path, sizeof(path), "/proc/%" PRIu32 "/maps", pid);
	maps = fopen(path, "re");
	if (!maps)
		return;
	user_symbols_read_mappings(symbols, maps);
	fclose(maps);
}

/*
 * map_files needs more privilege than the path, but also works for a deleted file. The kernel
 * appends " (deleted)" to such a file's path, so the fallback never reads a replacement.
 */
static const struct user_binary *binary_of(struct user_symbols *symbols,
					   const struct user_mapping *mapping)
{
	char root[32], path[PATH_MAX + sizeof(root)];
	struct user_binary *binary;
	struct stat status;
	uint64_t identity;

	snprintf(root, sizeof(root), "/proc/%" PRIu32 "/root", symbols->pid);
	snprintf(path, sizeof(path), "/proc/%" PRIu32 "/map_files/%" PRIx64 "-%" PRIx64,
		 symbols->pid, mapping->start, mapping->end);
	if (stat(path, &status)) {
		snprintf(path, sizeof(path), "%s%s", root, mapping->path);
		if (stat(path, &status))
			return NULL;
	}
	identity = hash_add(
		hash_add(hash_pair(status.st_dev, status.st_ino), (uint64_t)status.st_ctim.tv_sec),
		(uint64_t)status.st_ctim.tv_nsec);
	array_for_each(known, &symbols->binaries)
		if (known->identity == identity)
			return known;

	if (symbols->binaries.count == BINARIES_MAX)
		forget_binaries(symbols);
	if (array_push(&symbols->binaries, (struct user_binary){ .identity = identity }))
		return NULL;
	binary = &symbols->binaries.items[symbols->binaries.count - 1];
	user_symbols_read_binary(binary, path, root);
	return binary;
}

static bool find_function(const struct user_binary *binary, uint64_t offset, struct symbol *found)
{
	array_for_each(segment, &binary->segments)
		if (offset - segment->offset < segment->size)
			return symtab_find(&binary->functions, SYMBOL_FUNCTION,
					   offset - segment->offset + segment->address, found);
	return false;
}

bool user_symbols_name(struct user_symbols *symbols, uint64_t address, bool is_return, char *out,
		       size_t size)
{
	array_for_each(mapping, &symbols->mappings) {
		uint64_t offset = address - mapping->start + mapping->offset;
		const char *file = strrchr(mapping->path, '/') + 1;
		const struct user_binary *binary;
		struct symbol symbol;

		if (address < mapping->start || address >= mapping->end)
			continue;
		binary = binary_of(symbols, mapping);
		if (binary && find_function(binary, offset - is_return, &symbol))
			snprintf(out, size, "%.160s+0x%" PRIx64 " (%s)", symbol.name,
				 symbol.offset + is_return, file);
		else
			snprintf(out, size, "%.200s+0x%" PRIx64, file, offset);
		return true;
	}
	return false;
}
