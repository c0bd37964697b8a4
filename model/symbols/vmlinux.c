// SPDX-License-Identifier: MIT
#include "model/symbols/vmlinux.h"

#include <errno.h>
#include <stdio.h>

#include "model/symbols/elf_file.h"

#define KERNEL_NOTES "/sys/kernel/notes"

struct relocation {
	struct symtab *table;
	const struct kernel_start *start;
	uint64_t linked, running; /* the start of the code, in the file and in memory */
};

static int check_build(const struct elf_file *file, const char *path, struct error *error)
{
	char notes[4096], running[BUILD_ID_TEXT_BYTES], given[BUILD_ID_TEXT_BYTES];
	FILE *source = fopen(KERNEL_NOTES, "re");

	elf_file_parse_build_id(notes, source ? fread(notes, 1, sizeof(notes), source) : 0,
				running);
	if (source)
		fclose(source);
	elf_file_build_id(file, given);
	if (!running[0])
		return error_set(error, -ENODATA,
				 "cannot check %s: " KERNEL_NOTES " has no build id", path);
	if (strcmp(running, given) != 0)
		return error_set(
			error, -ESTALE,
			"%s is not the running kernel: its build id is %s, and the kernel's is %s",
			path, given[0] ? given : "missing", running);
	return 0;
}

static int find_start(const char *name, const GElf_Sym *symbol, void *context)
{
	struct relocation *relocation = context;

	if (strcmp(name, "_text") != 0 && strcmp(name, "_stext") != 0)
		return 0;
	relocation->linked = symbol->st_value;
	relocation->running =
		strcmp(name, "_text") != 0 ? relocation->start->stext : relocation->start->text;
	return relocation->running != 0;
}

/* Symbols below the code are per-CPU variables, which KASLR does not move with it. */
static int add_object(const char *name, const GElf_Sym *symbol, void *context)
{
	const struct relocation *relocation = context;

	if (GELF_ST_TYPE(symbol->st_info) != STT_OBJECT || !symbol->st_size ||
	    symbol->st_value < relocation->linked)
		return 0;
	return symtab_add(relocation->table, SYMBOL_OBJECT,
			  symbol->st_value - relocation->linked + relocation->running,
			  symbol->st_size, name, NULL);
}

static int add_symbols(struct symtab *table, const struct kernel_start *start,
		       const struct elf_file *file, const char *path, struct error *error)
{
	struct relocation relocation = { .table = table, .start = start };
	int err;

	if (!elf_file_symbols(file, SHT_SYMTAB, find_start, &relocation))
		return error_set(error, -ENODATA, "cannot use %s: %s", path,
				 relocation.linked ?
					 "kallsyms does not tell where the kernel starts" :
					 "it has been stripped of its symbols");
	err = elf_file_symbols(file, SHT_SYMTAB, add_object, &relocation);
	return err ? error_system(error, err, "cannot read %s", path) : 0;
}

int vmlinux_read(struct symtab *objects, const struct kernel_start *start, const char *path,
		 struct error *error)
{
	struct elf_file file;
	int err = elf_file_open(&file, path);

	if (err == -ENOEXEC)
		return error_set(error, err,
				 "%s is not an ELF file; a compressed vmlinuz will not do", path);
	if (err)
		return error_system(error, err, "cannot read %s", path);
	err = check_build(&file, path, error) ?: add_symbols(objects, start, &file, path, error);
	elf_file_close(&file);
	return err;
}
