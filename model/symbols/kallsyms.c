// SPDX-License-Identifier: MIT
#include "model/symbols/kallsyms.h"

#include <errno.h>
#include <stdio.h>

#include "model/base/str.h"

/* A symbol's name has up to 512 bytes. */
#define LINE_BYTES 1024
#define BLANKS " \t\r\n"

/* True for the linker's section boundaries, which even a kernel without data symbols lists. */
static bool is_marker(const char *name, bool code)
{
	static const char *const boundaries[] = {
		"_text",      "_stext", "_etext", "_sinittext",
		"_einittext", "_sdata", "_edata", "__per_cpu_load"
	};

	if (name[0] != '_')
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(boundaries); i++)
		if (!strcmp(name, boundaries[i]))
			return true;
	if (code)
		return str_has_suffix(name, "_text_start") || str_has_suffix(name, "_text_end");
	return str_has_prefix(name, "__start_") || str_has_prefix(name, "__stop_") ||
	       str_has_prefix(name, "__end_") || str_has_suffix(name, "_start") ||
	       str_has_suffix(name, "_stop") || str_has_suffix(name, "_begin") ||
	       str_has_suffix(name, "_end");
}

/* True for the padding before a function, a local label, or an Arm mapping symbol. */
static bool is_noise(const char *name)
{
	return str_has_prefix(name, "__pfx_") || str_has_prefix(name, "__cfi_") ||
	       str_has_prefix(name, ".L") || name[0] == '$';
}

static int add_line(struct symtab *table, char *line)
{
	char *rest, *end, *number = strtok_r(line, BLANKS, &rest);
	char *type = strtok_r(NULL, BLANKS, &rest);
	char *name = strtok_r(NULL, BLANKS, &rest), *module = strtok_r(NULL, BLANKS "[]", &rest);
	enum symbol_kind kind = SYMBOL_MARKER;
	uint64_t address;
	bool code;

	if (!name || type[1] || strlen(number) > 16 || is_noise(name))
		return 0;
	address = strtoull(number, &end, 16);
	if (!address || *end)
		return 0;
	code = strchr("TtWw", *type);
	if (code)
		kind = is_marker(name, code) ? SYMBOL_CODE_MARKER : SYMBOL_FUNCTION;
	else if (strchr("DdBbVv", *type) && !is_marker(name, code))
		kind = SYMBOL_OBJECT;
	return symtab_add(table, kind, address, 0, name, module);
}

static int read_lines(struct symtab *table, FILE *file)
{
	char line[LINE_BYTES];
	bool overlong = false;
	size_t total = 0;
	int err = 0;

	while (!err) {
		bool continued = overlong;

		line[sizeof(line) - 1] = '\n';
		if (!fgets_unlocked(line, sizeof(line), file))
			return ferror(file) ? -errno : 0;
		overlong = !line[sizeof(line) - 1] && line[sizeof(line) - 2] != '\n';
		total += overlong ? sizeof(line) : strlen(line) + 1;
		if (total > KALLSYMS_BYTES_MAX)
			return -EFBIG;
		if (!overlong && !continued)
			err = add_line(table, line);
	}
	return err;
}

int kallsyms_read(struct symtab *table, const char *path, struct error *error)
{
	FILE *file = fopen(path, "re");
	int err = file ? read_lines(table, file) : -errno;

	if (file)
		fclose(file);
	if (err == -EFBIG)
		return error_set(error, err, "%s has more than %u MiB of symbols", path,
				 KALLSYMS_BYTES_MAX >> 20);
	return err ? error_system(error, err, "cannot read symbols from %s", path) : 0;
}
