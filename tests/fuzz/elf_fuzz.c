// SPDX-License-Identifier: MIT
/*
 * An application's file, a vmlinux, and the kernel's notes.
 */
#include "model/symbols/elf_file.h"
#include "model/symbols/user_symbols.h"
#include "model/symbols/vmlinux.h"
#include "tests/fuzz/input.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	const char *path = input_file(bytes, size);
	struct user_binary binary = { 0 };
	struct symtab table = { 0 };
	char id[BUILD_ID_TEXT_BYTES];
	struct symbol found;
	struct error error;

	user_symbols_read_binary(&binary, path, "");
	symtab_find(&binary.functions, SYMBOL_FUNCTION, 0x1000, &found);
	user_symbols_free_binary(&binary);
	vmlinux_read(&table, &(struct kernel_start){ 0x1000, 0x1000 }, path, &error);
	symtab_free(&table);
	elf_file_parse_build_id(bytes, size, id);
	return 0;
}
