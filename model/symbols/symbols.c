// SPDX-License-Identifier: MIT
#include "model/symbols/symbols.h"

#include <errno.h>
#include <stdio.h>
#include <sys/param.h>

#include "model/symbols/kallsyms.h"
#include "model/symbols/vmlinux_search.h"

#define KALLSYMS "/proc/kallsyms"

struct symbols {
	struct symtab table;
	struct symtab objects; /* variables from the vmlinux, kept for reloads */
	const char *kallsyms, *vmlinux;
	struct error kallsyms_error;		/* why /proc/kallsyms could not be read */
	char found_vmlinux[VMLINUX_PATH_BYTES]; /* the path that the search ended at */
	int search_err;				/* what vmlinux_search() returned */
};

static int read_objects(struct symbols *symbols, struct helper_process *searcher,
			struct error *error)
{
	const struct symtab *table = &symbols->table;
	const struct kernel_start start = { symtab_address(table, "_text"),
					    symtab_address(table, "_stext") };
	int err;

	if (symbols->vmlinux)
		return vmlinux_read(&symbols->objects, &start, symbols->vmlinux, error);
	if (!searcher || !table->functions || table->objects)
		return 0;
	err = vmlinux_search(searcher, &start, &symbols->objects, symbols->found_vmlinux);
	symbols->search_err = err;
	if (err)
		symtab_free(&symbols->objects);
	if (err == -ENOENT)
		symbols->found_vmlinux[0] = '\0';
	return err == -ENOMEM ? error_system(error, err, "cannot read %s", symbols->found_vmlinux) :
				0;
}

static int add_objects_and_sort(struct symtab *table, const struct symtab *objects)
{
	array_for_each(entry, &objects->entries)
		if (symtab_add(table, SYMBOL_OBJECT, entry->address, entry->size,
			       objects->text.items + entry->name, NULL))
			return -ENOMEM;
	symtab_sort(table);
	return 0;
}

int symbols_open(struct symbols **result, const char *kallsyms, const char *vmlinux,
		 struct helper_process *searcher, struct error *error)
{
	struct symbols *symbols = calloc(1, sizeof(*symbols));
	int err;

	*result = NULL;
	if (!symbols)
		return error_system(error, -ENOMEM, "cannot read symbols");
	symbols->kallsyms = kallsyms;
	symbols->vmlinux = vmlinux;
	err = kallsyms_read(&symbols->table, kallsyms ?: KALLSYMS, error);
	if (err && !kallsyms && !error_is_shortage(err)) {
		symbols->kallsyms_error = *error;
		err = 0;
	}
	err = err ?: read_objects(symbols, searcher, error);
	if (!err && add_objects_and_sort(&symbols->table, &symbols->objects))
		err = error_system(error, -ENOMEM, "cannot read symbols");
	if (err)
		symbols_free(symbols);
	else
		*result = symbols;
	return err;
}

void symbols_free(struct symbols *symbols)
{
	if (!symbols)
		return;
	symtab_free(&symbols->table);
	symtab_free(&symbols->objects);
	free(symbols);
}

/* A missing vmlinux is normal, but a failed search deserves a note in every report. */
static void describe_failed_search(const char *what, const char *problem, struct machine *machine)
{
	char text[VMLINUX_PATH_BYTES + 128];

	snprintf(text, sizeof(text),
		 "Static locks have no names: %s %s. Give the kernel's ELF file with --vmlinux.",
		 what, problem);
	machine_feature(machine, "symbols", SUPPORT_LIMITED, "%s", text);
	machine_note(machine, text);
}

/* Returns the size of the kernel's image, or 0 without the privilege to see physical addresses. */
static uint64_t image_bytes(void)
{
	FILE *file = fopen("/proc/iomem", "re");
	uint64_t start = 0, end = 0;
	char line[128], *rest;

	while (file && fgets(line, sizeof(line), file)) {
		uint64_t first = strtoull(line, &rest, 16);

		if (*rest != '-' || !strstr(rest, " : Kernel "))
			continue;
		start = start ?: first;
		end = strtoull(rest + 1, NULL, 16);
	}
	if (file)
		fclose(file);
	return end - start;
}

/* Such a kernel has no symbol for its own end. Its zeroed variables follow the last that it has. */
static void describe_lack_of_objects(const struct symbols *symbols, struct machine *machine)
{
	uint64_t start = symbols_address(symbols, "_stext");

	machine_feature(
		machine, "symbols", SUPPORT_LIMITED,
		"Static locks have no names: %s has only functions. Give the kernel's ELF file with --vmlinux, or build it with CONFIG_KALLSYMS_ALL.",
		symbols->kallsyms ?: KALLSYMS);
	if (!start)
		return;
	machine->unnamed_start = start;
	machine->unnamed_end = MAX(start + image_bytes(), symbols_address(symbols, "_einittext"));
}

void symbols_describe(const struct symbols *symbols, struct machine *machine)
{
	const char *source = symbols->kallsyms ?: KALLSYMS;
	const char *vmlinux = symbols->vmlinux ?: symbols->found_vmlinux;
	const struct symtab *table = &symbols->table;

	if (symbols->kallsyms_error.text[0])
		machine_feature(
			machine, "symbols", SUPPORT_MISSING,
			"Callers have no names: %s. Give a list of symbols with --kallsyms.",
			symbols->kallsyms_error.text);
	else if (!table->functions)
		machine_feature(
			machine, "symbols", SUPPORT_MISSING,
			"Callers have no names: %s shows no addresses. That takes CAP_SYSLOG, and kernel.kptr_restrict below 2.",
			source);
	else if (symbols->search_err == -ETIMEDOUT)
		describe_failed_search(symbols->found_vmlinux, "does not answer", machine);
	else if (symbols->search_err == -EPIPE)
		describe_failed_search("the process that looks for a vmlinux", "has died", machine);
	else if (!table->objects)
		describe_lack_of_objects(symbols, machine);
	else
		machine_feature(machine, "symbols", SUPPORT_FULL,
				"Functions and data, from %s%s%s.", source, *vmlinux ? " and " : "",
				vmlinux);
}

int symbols_reload(struct symbols *symbols)
{
	struct symtab table = { 0 };
	struct error ignored;
	int err;

	/* A file given with --kallsyms has not changed, and may have been a pipe. */
	if (symbols->kallsyms)
		return 0;
	err = kallsyms_read(&table, KALLSYMS, &ignored) ?:
		      add_objects_and_sort(&table, &symbols->objects);
	symtab_free(err ? &table : &symbols->table);
	if (!err)
		symbols->table = table;
	return err;
}

bool symbols_function(const struct symbols *symbols, uint64_t address, struct symbol *found)
{
	return symtab_find(&symbols->table, SYMBOL_FUNCTION, address, found);
}

bool symbols_data(const struct symbols *symbols, uint64_t address, struct symbol *found)
{
	return symtab_find(&symbols->table, SYMBOL_OBJECT, address, found);
}

uint64_t symbols_address(const struct symbols *symbols, const char *name)
{
	return symtab_address(&symbols->table, name);
}
