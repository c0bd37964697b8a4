// SPDX-License-Identifier: MIT
#include "model/names/symbols.h"

#include <errno.h>
#include <stdio.h>
#include <sys/utsname.h>

#include "model/names/kallsyms.h"
#include "model/names/vmlinux.h"

#define KALLSYMS "/proc/kallsyms"

struct symbols {
	struct symtab table;
	const char *kallsyms, *vmlinux;
	struct error failure; /* of reading the usual kallsyms */
	char debug_file[256]; /* a vmlinux that was found in a usual place */
};

static void try_usual_vmlinux(struct symbols *symbols, struct symtab *table)
{
	static const struct {
		const char *before, *after;
	} places[] = {
		{ "/usr/lib/debug/boot/vmlinux-", "" },
		{ "/usr/lib/debug/lib/modules/", "/vmlinux" },
		{ "/boot/vmlinux-", "" },
		{ "/lib/modules/", "/build/vmlinux" },
	};
	struct utsname system;
	struct error ignored;

	uname(&system);
	for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
		snprintf(symbols->debug_file, sizeof(symbols->debug_file), "%s%s%s",
			 places[i].before, system.release, places[i].after);
		if (!vmlinux_read(table, symbols->debug_file, &ignored))
			return;
	}
	symbols->debug_file[0] = '\0';
}

static int load(struct symbols *symbols, struct symtab *table, struct error *error)
{
	int err = kallsyms_read(table, symbols->kallsyms ?: KALLSYMS, error);

	if (err && !symbols->kallsyms && err != -ENOMEM) {
		symbols->failure = *error;
		err = 0;
	}
	if (!err && symbols->vmlinux)
		err = vmlinux_read(table, symbols->vmlinux, error);
	else if (!err && table->functions && !table->objects)
		try_usual_vmlinux(symbols, table);
	symtab_sort(table);
	return err;
}

int symbols_open(struct symbols **result, const char *kallsyms, const char *vmlinux,
		 struct error *error)
{
	struct symbols *symbols = calloc(1, sizeof(*symbols));
	int err;

	*result = NULL;
	if (!symbols)
		return error_system(error, -ENOMEM, "cannot read symbols");
	symbols->kallsyms = kallsyms;
	symbols->vmlinux = vmlinux;
	err = load(symbols, &symbols->table, error);
	if (err)
		symbols_free(symbols);
	else
		*result = symbols;
	return err;
}

void symbols_free(struct symbols *symbols)
{
	if (symbols)
		symtab_free(&symbols->table);
	free(symbols);
}

void symbols_describe(const struct symbols *symbols, struct machine *machine)
{
	const char *source = symbols->kallsyms ?: KALLSYMS;
	const char *vmlinux = symbols->vmlinux ?: symbols->debug_file;
	const struct symtab *table = &symbols->table;

	if (symbols->failure.text[0])
		machine_feature(
			machine, "symbols", SUPPORT_MISSING,
			"Callers have no names: %s. Give a list of symbols with --kallsyms.",
			symbols->failure.text);
	else if (!table->functions)
		machine_feature(
			machine, "symbols", SUPPORT_MISSING,
			"Callers have no names: %s shows no addresses. That takes CAP_SYSLOG, and kernel.kptr_restrict below 2.",
			source);
	else if (!table->objects)
		machine_feature(
			machine, "symbols", SUPPORT_LIMITED,
			"Static locks have no names: %s has only functions. Give the kernel's ELF file with --vmlinux, or build it with CONFIG_KALLSYMS_ALL.",
			source);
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

	/* A file of the user's own has not changed, and may have been a pipe. */
	if (symbols->kallsyms)
		return 0;
	err = load(symbols, &table, &ignored);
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
