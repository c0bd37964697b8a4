// SPDX-License-Identifier: MIT
/*
 * A vmlinux is read once, at the start, and in a usual place only by the helper process.
 */
#include <elf.h>
#include <errno.h>
#include <sched.h>
#include <stdio.h>
#include <sys/mount.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "model/symbols/symbols.h"
#include "model/symbols/vmlinux_search.h"
#include "tests/unit/fixture.h"

#define LINKED_TEXT 0x1000
#define LOCK_OFFSET 0x30000000

struct image {
	Elf64_Ehdr header;
	Elf64_Shdr sections[4];
	Elf64_Sym symbols[3];
	char names[24];
	char notes[4096];
};

#define SECTION(type, member)                                           \
	.sh_type = (type), .sh_offset = offsetof(struct image, member), \
	.sh_size = sizeof(image.member)

static char path[VMLINUX_PATH_BYTES];

/* Writes a vmlinux with the running kernel's build id and one variable, in a /boot of our own. */
static void install_vmlinux(void)
{
	struct image image = {
		.header = { .e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64,
					 ELFDATA2LSB, EV_CURRENT },
			    .e_version = EV_CURRENT,
			    .e_shoff = offsetof(struct image, sections),
			    .e_shentsize = sizeof(Elf64_Shdr),
			    .e_shnum = ARRAY_SIZE(image.sections) },
		.sections = { [1] = { SECTION(SHT_SYMTAB, symbols), .sh_link = 2 },
			      [2] = { SECTION(SHT_STRTAB, names) },
			      [3] = { SECTION(SHT_NOTE, notes) } },
		.symbols = { [1] = { .st_name = 1, .st_shndx = SHN_ABS, .st_value = LINKED_TEXT },
			     [2] = { .st_name = 8,
				     .st_info = STT_OBJECT,
				     .st_shndx = SHN_ABS,
				     .st_value = LINKED_TEXT + LOCK_OFFSET,
				     .st_size = 32 } },
		.names = "\0_stext\0the_lock",
	};
	struct utsname system;
	FILE *file;

	if (geteuid() || access("/boot", F_OK))
		skip();
	assert_int_equal(unshare(CLONE_NEWNS), 0);
	assert_int_equal(mount("none", "/", NULL, MS_REC | MS_PRIVATE, NULL), 0);
	assert_int_equal(mount("none", "/boot", "tmpfs", 0, NULL), 0);
	assert_non_null(file = fopen("/sys/kernel/notes", "re"));
	assert_true(fread(image.notes, 1, sizeof(image.notes), file));
	fclose(file);
	uname(&system);
	snprintf(path, sizeof(path), "/boot/vmlinux-%s", system.release);
	assert_non_null(file = fopen(path, "we"));
	fwrite(&image, sizeof(image), 1, file);
	assert_int_equal(fclose(file), 0);
}

static void assert_names_the_lock(const struct symbols *symbols)
{
	uint64_t address = symbols_address(symbols, "_stext") + LOCK_OFFSET;
	struct symbol found;

	assert_true(symbols_data(symbols, address + 8, &found));
	assert_string_equal(found.name, "the_lock");
}

static void a_reload_keeps_the_variables_without_opening_the_vmlinux(void **state UNUSED)
{
	struct symbols *symbols;
	struct error error;

	install_vmlinux();
	assert_int_equal(symbols_open(&symbols, NULL, path, NULL, &error), 0);
	assert_int_equal(unlink(path), 0);
	assert_int_equal(symbols_reload(symbols), 0);
	assert_names_the_lock(symbols);
	symbols_free(symbols);
}

static void the_helper_finds_a_vmlinux_in_a_usual_place(void **state UNUSED)
{
	struct symbols *symbols;
	struct helper_process searcher;
	struct error error;
	FILE *functions;

	install_vmlinux();
	/* A real vmlinux there would be found first. */
	assert_int_equal(mount("none", "/usr/lib/debug", "tmpfs", 0, NULL) && errno != ENOENT, 0);
	assert_non_null(functions = fopen("/boot/functions", "we"));
	fputs("ffffffff81000000 T _stext\nffffffff81000040 T start\nffffffff82000000 T _etext\n",
	      functions);
	assert_int_equal(fclose(functions), 0);
	assert_int_equal(vmlinux_search_start(&searcher), 0);
	assert_int_equal(symbols_open(&symbols, "/boot/functions", NULL, &searcher, &error), 0);
	helper_process_stop(&searcher);
	assert_names_the_lock(symbols);
	symbols_free(symbols);
}

RUN_TESTS(cmocka_unit_test(a_reload_keeps_the_variables_without_opening_the_vmlinux),
	  cmocka_unit_test(the_helper_finds_a_vmlinux_in_a_usual_place))
