// SPDX-License-Identifier: MIT
#include "model/symbols/elf_file.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

int elf_file_open(struct elf_file *file, const char *path)
{
	struct stat status;

	*file = (struct elf_file){ .fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) };
	if (file->fd < 0)
		return -errno;
	elf_version(EV_CURRENT);
	/* The file is read, since a mapping would raise SIGBUS if it were truncated. */
	if (!fstat(file->fd, &status) && S_ISREG(status.st_mode))
		file->elf = elf_begin(file->fd, ELF_C_READ, NULL);
	if (elf_kind(file->elf) == ELF_K_ELF)
		return 0;
	elf_file_close(file);
	return -ENOEXEC;
}

void elf_file_close(struct elf_file *file)
{
	elf_end(file->elf);
	close(file->fd);
}

static void write_build_id(const unsigned char *bytes, size_t size, char id[BUILD_ID_TEXT_BYTES])
{
	id[0] = '\0';
	for (size_t i = 0; i < size; i++)
		snprintf(id + 2 * i, 3, "%02x", bytes[i]);
}

void elf_file_parse_build_id(const void *notes, size_t size, char id[BUILD_ID_TEXT_BYTES])
{
	const unsigned char *bytes = notes;
	Elf64_Nhdr note;

	id[0] = '\0';
	for (size_t at = 0; at + sizeof(note) <= size;) {
		size_t name = at + sizeof(note), value;

		memcpy(&note, bytes + at, sizeof(note));
		value = name + ((size_t)note.n_namesz + 3) / 4 * 4;
		at = value + ((size_t)note.n_descsz + 3) / 4 * 4;
		if (value + note.n_descsz > size || note.n_type != NT_GNU_BUILD_ID ||
		    note.n_descsz > BUILD_ID_MAX || note.n_namesz != sizeof(ELF_NOTE_GNU) ||
		    memcmp(bytes + name, ELF_NOTE_GNU, sizeof(ELF_NOTE_GNU)) != 0)
			continue;
		write_build_id(bytes + value, note.n_descsz, id);
		return;
	}
}

void elf_file_build_id(const struct elf_file *file, char id[BUILD_ID_TEXT_BYTES])
{
	const void *bytes = NULL;
	/* Without sections, libdw would read every segment of notes, however large. */
	ssize_t size = elf_nextscn(file->elf, NULL) ? dwelf_elf_gnu_build_id(file->elf, &bytes) : 0;

	write_build_id(bytes, size > 0 && size <= BUILD_ID_MAX ? (size_t)size : 0, id);
}

Elf_Data *elf_file_section(const struct elf_file *file, GElf_Word type, GElf_Shdr *header)
{
	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));)
		if (gelf_getshdr(section, header) && header->sh_type == type)
			return elf_getdata(section, NULL);
	return NULL;
}

int elf_file_symbols(const struct elf_file *file, GElf_Word type, elf_visitor *visit, void *context)
{
	GElf_Shdr header;
	GElf_Sym symbol;
	Elf_Data *data = elf_file_section(file, type, &header);
	int result = 0;

	for (int at = 0; !result && data && gelf_getsym(data, at, &symbol); at++) {
		const char *name = elf_strptr(file->elf, header.sh_link, symbol.st_name);

		if (name && *name && symbol.st_shndx != SHN_UNDEF)
			result = visit(name, &symbol, context);
	}
	return result;
}
