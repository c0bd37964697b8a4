// SPDX-License-Identifier: MIT
/*
 * An application's file, a vmlinux, and the kernel's notes.
 */
#include "model/programs/binary.h"
#include "model/symbols/elf_file.h"
#include "model/symbols/vmlinux.h"
#include "tests/fuzz/input.h"

static void look_at(struct binary *binary, uint64_t address)
{
	char frame[BINARY_FRAME_BYTES], code[16];
	struct binary_symbol symbol;

	binary_describe_code(binary, address, false, binary_soname(binary), frame, sizeof(frame));
	binary_variable_at(binary, address, &symbol);
	binary_read_code(binary, address, code, sizeof(code));
	binary_unwind_rule(binary, address);
}

static void read_binary(const char *path, size_t size)
{
	struct binary *binary = binary_open(&(struct binary_location){ path, NULL, path });
	struct binary_symbol take;
	uint64_t address;

	if (!binary)
		return;
	for (size_t offset = 0; offset < size; offset += 256)
		if (binary_address_at(binary, offset, &address))
			look_at(binary, address);
	if (binary_symbol_named(binary, "take", &take))
		for (uint64_t offset = 0; offset < 16; offset += 3)
			look_at(binary, take.start + offset);
	binary_close(binary);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	const char *path = input_file(bytes, size);
	struct symtab table = { 0 };
	char id[BUILD_ID_TEXT_BYTES];
	struct error error;

	read_binary(path, size);
	vmlinux_read(&table, &(struct kernel_start){ 0x1000, 0x1000 }, path, &error);
	symtab_free(&table);
	elf_file_parse_build_id(bytes, size, id);
	return 0;
}
