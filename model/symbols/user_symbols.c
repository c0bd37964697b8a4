// SPDX-License-Identifier: MIT
#include "model/symbols/user_symbols.h"

#include <inttypes.h>
#include <sys/stat.h>

#include "model/base/hash.h"

/* Beyond this many files, all are forgotten. */
#define PROGRAMS_MAX 64

static int add_function(const char *name, const GElf_Sym *symbol, void *table)
{
	unsigned int type = GELF_ST_TYPE(symbol->st_info);

	if ((type != STT_FUNC && type != STT_GNU_IFUNC) || !symbol->st_size)
		return 0;
	return symtab_add(table, SYMBOL_FUNCTION, symbol->st_value, symbol->st_size, name, NULL);
}

static bool read_debug_file(struct program *program, const char *root, const char *id)
{
	char path[PATH_MAX], own_id[BUILD_ID_TEXT];
	struct elf_file file;

	snprintf(path, sizeof(path), "%s/usr/lib/debug/.build-id/%.2s/%s.debug", root, id, id + 2);
	if (elf_file_open(&file, path))
		return false;
	elf_file_build_id(&file, own_id);
	if (!strcmp(id, own_id))
		elf_file_symbols(&file, SHT_SYMTAB, add_function, &program->functions);
	elf_file_close(&file);
	return program->functions.functions;
}

void program_read(struct program *program, const char *path, const char *root)
{
	char id[BUILD_ID_TEXT];
	struct elf_file file;
	GElf_Phdr header;

	if (elf_file_open(&file, path))
		return;
	for (int at = 0; gelf_getphdr(file.elf, at, &header); at++)
		if (header.p_type == PT_LOAD && header.p_flags & PF_X &&
		    array_push(&program->segments,
			       (struct program_segment){ header.p_offset, header.p_filesz,
							 header.p_vaddr }))
			break;
	elf_file_build_id(&file, id);
	elf_file_symbols(&file, SHT_SYMTAB, add_function, &program->functions);
	if (!program->functions.functions &&
	    !(id[0] && (read_debug_file(program, root, id) || read_debug_file(program, "", id))))
		elf_file_symbols(&file, SHT_DYNSYM, add_function, &program->functions);
	symtab_sort(&program->functions);
	elf_file_close(&file);
}

void program_free(struct program *program)
{
	symtab_free(&program->functions);
	array_free(&program->segments);
}

static void forget_mappings(struct user_symbols *seen)
{
	array_for_each(mapping, &seen->mappings)
		free(mapping->path);
	seen->mappings.count = 0;
}

static void forget_programs(struct user_symbols *seen)
{
	array_for_each(program, &seen->programs)
		program_free(program);
	seen->programs.count = 0;
}

void user_symbols_free(struct user_symbols *seen)
{
	forget_mappings(seen);
	forget_programs(seen);
	array_free(&seen->mappings);
	array_free(&seen->programs);
}

void user_symbols_read_mappings(struct user_symbols *seen, FILE *maps)
{
	char line[PATH_MAX + 128], access[5];

	while (fgets(line, sizeof(line), maps) && !array_reserve(&seen->mappings, 1)) {
		struct program_mapping mapping;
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
			seen->mappings.items[seen->mappings.count++] = mapping;
	}
}

void user_symbols_enter(struct user_symbols *seen, uint32_t pid)
{
	char path[64];
	FILE *maps;

	forget_mappings(seen);
	seen->pid = pid;
	snprintf(path, sizeof(path), "/proc/%" PRIu32 "/maps", pid);
	maps = fopen(path, "re");
	if (!maps)
		return;
	user_symbols_read_mappings(seen, maps);
	fclose(maps);
}

/*
 * The mapped file itself takes more privilege than its path does, but is also there once it has
 * been deleted. The kernel then adds a suffix to the path, so a file that replaced it is not read.
 */
static const struct program *program_of(struct user_symbols *seen,
					const struct program_mapping *mapping)
{
	char root[32], path[PATH_MAX + sizeof(root)];
	struct program *program;
	struct stat status;
	uint64_t identity;

	snprintf(root, sizeof(root), "/proc/%" PRIu32 "/root", seen->pid);
	snprintf(path, sizeof(path), "/proc/%" PRIu32 "/map_files/%" PRIx64 "-%" PRIx64, seen->pid,
		 mapping->start, mapping->end);
	if (stat(path, &status)) {
		snprintf(path, sizeof(path), "%s%s", root, mapping->path);
		if (stat(path, &status))
			return NULL;
	}
	identity = hash_add(hash_add(hash_add(hash_add(HASH_SEED, status.st_dev), status.st_ino),
				     (uint64_t)status.st_ctim.tv_sec),
			    (uint64_t)status.st_ctim.tv_nsec);
	array_for_each(known, &seen->programs)
		if (known->identity == identity)
			return known;

	if (seen->programs.count == PROGRAMS_MAX)
		forget_programs(seen);
	if (array_push(&seen->programs, (struct program){ .identity = identity }))
		return NULL;
	program = &seen->programs.items[seen->programs.count - 1];
	program_read(program, path, root);
	return program;
}

static bool find_function(const struct program *program, uint64_t offset, struct symbol *found)
{
	array_for_each(segment, &program->segments)
		if (offset - segment->offset < segment->size)
			return symtab_find(&program->functions, SYMBOL_FUNCTION,
					   offset - segment->offset + segment->address, found);
	return false;
}

bool user_symbols_name(struct user_symbols *seen, uint64_t address, bool returns, char *out,
		       size_t size)
{
	array_for_each(mapping, &seen->mappings) {
		uint64_t offset = address - mapping->start + mapping->offset;
		const char *file = strrchr(mapping->path, '/') + 1;
		const struct program *program;
		struct symbol symbol;

		if (address < mapping->start || address >= mapping->end)
			continue;
		program = program_of(seen, mapping);
		if (program && find_function(program, offset - returns, &symbol))
			snprintf(out, size, "%.160s+0x%" PRIx64 " (%s)", symbol.name,
				 symbol.offset + returns, file);
		else
			snprintf(out, size, "%.200s+0x%" PRIx64, file, offset);
		return true;
	}
	return false;
}
