// SPDX-License-Identifier: MIT
#include "model/symbols/elf_file.h"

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
		for (size_t i = 0; i < note.n_descsz; i++)
			snprintf(id + 2 * i, 3, "%02x", bytes[value + i]);
		return;
	}
}

/* Advances *@section, which starts as NULL, to the next section of @type, and returns its data. */
static Elf_Data *next_section(Elf *elf, Elf_Scn **section, GElf_Word type, GElf_Shdr *header)
{
	while ((*section = elf_nextscn(elf, *section))) {
		Elf_Data *data = NULL;

		if (gelf_getshdr(*section, header) && header->sh_type == type)
			data = elf_getdata(*section, NULL);
		if (data && data->d_buf)
			return data;
	}
	return NULL;
}

void elf_file_build_id(const struct elf_file *file, char id[BUILD_ID_TEXT_BYTES])
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	Elf_Data *data;

	id[0] = '\0';
	while (!id[0] && (data = next_section(file->elf, &section, SHT_NOTE, &header)))
		elf_file_parse_build_id(data->d_buf, data->d_size, id);
}

int elf_file_symbols(const struct elf_file *file, GElf_Word type, elf_visitor *visit, void *context)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	GElf_Sym symbol;
	Elf_Data *data = next_section(file->elf, &section, type, &header);
	int result = 0;

	for (int at = 0; !result && data && gelf_getsym(data, at, &symbol); at++) {
		const char *name = elf_strptr(file->elf, header.sh_link, symbol.st_name);

		if (name && *name && symbol.st_shndx != SHN_UNDEF)
			result = visit(name, &symbol, context);
	}
	return result;
}
