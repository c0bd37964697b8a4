// SPDX-License-Identifier: MIT
#include "model/programs/binary_file.h"

#include <endian.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define HEADERS_MAX 4096

/* These limit the sum of a file's sections, after decompression. */
#define TABLE_BYTES_MAX (128U << 20)
#define LINE_BYTES_MAX (96U << 20)

enum section_use {
	USE_NONE,
	USE_TABLE, /* symbols, unwinding rules, and the way to debug files */
	USE_LINES,
};

static const struct {
	const char *name;
	enum section_use use;
} named_sections[] = {
	{ ".eh_frame", USE_TABLE },	 { ".eh_frame_hdr", USE_TABLE },
	{ ".debug_frame", USE_TABLE },	 { ".gnu_debuglink", USE_TABLE },
	{ ".gnu_debugdata", USE_TABLE }, { ".debug_abbrev", USE_LINES },
	{ ".debug_addr", USE_LINES },	 { ".debug_info", USE_LINES },
	{ ".debug_line", USE_LINES },	 { ".debug_line_str", USE_LINES },
	{ ".debug_ranges", USE_LINES },	 { ".debug_rnglists", USE_LINES },
	{ ".debug_str", USE_LINES },	 { ".debug_str_offsets", USE_LINES },
};

/* Counts that overflow into the first section's header could be in the billions. */
static bool is_acceptable(const Elf64_Ehdr *header)
{
	return !memcmp(header->e_ident, ELFMAG, SELFMAG) &&
	       header->e_ident[EI_CLASS] == ELFCLASS64 &&
	       header->e_ident[EI_DATA] ==
		       (BYTE_ORDER == LITTLE_ENDIAN ? ELFDATA2LSB : ELFDATA2MSB) &&
	       header->e_phnum <= HEADERS_MAX && header->e_shnum <= HEADERS_MAX &&
	       (header->e_shnum || !header->e_shoff) && header->e_shstrndx != SHN_XINDEX;
}

static const char *name_of(Elf *elf, const GElf_Shdr *header)
{
	return elf_strptr(elf, elf64_getehdr(elf)->e_shstrndx, header->sh_name) ?: "";
}

static enum section_use use_of(Elf *elf, const GElf_Shdr *header)
{
	const char *name = name_of(elf, header);

	if (header->sh_type == SHT_NOBITS)
		return USE_NONE;
	for (size_t i = 0; i < ARRAY_SIZE(named_sections); i++)
		if (!strcmp(name, named_sections[i].name))
			return named_sections[i].use;
	/* libdw goes by a section's name, whatever its type. */
	if (memmem(name, strnlen(name, 32), "debug", strlen("debug")))
		return USE_NONE;
	switch (header->sh_type) {
	case SHT_SYMTAB:
	case SHT_DYNSYM:
	case SHT_STRTAB:
	case SHT_DYNAMIC:
	case SHT_NOTE:
		return USE_TABLE;
	default:
		return USE_NONE;
	}
}

/* A compressed section takes both its sizes. Any result fits in 34 bits, so sums cannot wrap. */
static uint64_t bytes_of(const struct binary_file *file, const GElf_Shdr *header)
{
	Elf64_Chdr packed = { 0 };

	/* gelf_getchdr() would read the whole section. */
	if (header->sh_flags & SHF_COMPRESSED && pread(file->file.fd, &packed, sizeof(packed),
						       (off_t)header->sh_offset) != sizeof(packed))
		return UINT32_MAX;
	return (header->sh_size | packed.ch_size) > UINT32_MAX ? UINT32_MAX :
								 header->sh_size + packed.ch_size;
}

/* This changes only libelf's copy of the header. */
static void hide(Elf_Scn *section, GElf_Shdr *header)
{
	header->sh_type = SHT_NOBITS;
	header->sh_flags = header->sh_size = 0;
	gelf_update_shdr(section, header);
}

/* Source lines need all of their sections, so those stay or go together. */
static bool limit_sections(struct binary_file *file)
{
	Elf *elf = file->file.elf;
	uint64_t line_bytes = 0;
	Elf_Scn *section;
	GElf_Shdr header;

	if (!elf64_getehdr(elf))
		return false;
	section = elf_getscn(elf, elf64_getehdr(elf)->e_shstrndx);
	if (gelf_getshdr(section, &header) && bytes_of(file, &header) > TABLE_BYTES_MAX)
		return false;

	for (section = NULL; (section = elf_nextscn(elf, section));) {
		enum section_use use;
		uint64_t bytes;

		if (!gelf_getshdr(section, &header))
			return false;
		use = use_of(elf, &header);
		bytes = bytes_of(file, &header);
		if (use == USE_LINES)
			line_bytes += bytes;
		else if (use == USE_TABLE && file->bytes + bytes <= TABLE_BYTES_MAX)
			file->bytes += bytes;
		else
			hide(section, &header);
	}
	file->has_lines = line_bytes && line_bytes <= LINE_BYTES_MAX;
	if (file->has_lines)
		file->bytes += line_bytes;
	while (!file->has_lines && (section = elf_nextscn(elf, section)))
		if (gelf_getshdr(section, &header) && use_of(elf, &header) == USE_LINES)
			hide(section, &header);
	return true;
}

/* O_PATH finds a file without opening it, which for a device could have effects. */
static int find_file(const char *root, const char *path)
{
	struct open_how how = { .flags = O_PATH | O_CLOEXEC,
				.resolve = RESOLVE_IN_ROOT | RESOLVE_NO_MAGICLINKS };
	int folder, found;

	if (!root)
		return open(path, O_PATH | O_CLOEXEC);
	folder = open(root, O_PATH | O_DIRECTORY | O_CLOEXEC);
	if (folder < 0)
		return -1;
	found = (int)syscall(SYS_openat2, folder, path, &how, sizeof(how));
	close(folder);
	return found;
}

static int open_regular_file(const char *root, const char *path, uint64_t *size)
{
	int found = find_file(root, path), fd = -1;
	struct stat status;
	char link[32];

	if (found < 0)
		return -1;
	/* Most files of /proc, some of which lose what is read from them, claim to be empty. */
	if (!fstat(found, &status) && S_ISREG(status.st_mode) && status.st_size) {
		snprintf(link, sizeof(link), "/proc/self/fd/%d", found);
		fd = open(link, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
		*size = (uint64_t)status.st_size;
	}
	close(found);
	return fd;
}

static bool finish_opening(struct binary_file *file)
{
	if (file->file.elf && limit_sections(file))
		return true;
	binary_file_close(file);
	return false;
}

bool binary_file_open(struct binary_file *file, const char *root, const char *path)
{
	Elf64_Ehdr header;
	int fd;

	*file = (struct binary_file){ 0 };
	fd = open_regular_file(root, path, &file->size);
	if (fd < 0)
		return false;
	elf_version(EV_CURRENT);
	/* The file is read, since a mapping would raise SIGBUS if it were truncated. */
	if (pread(fd, &header, sizeof(header), 0) == sizeof(header) && is_acceptable(&header))
		file->file.elf = elf_begin(fd, ELF_C_READ, NULL);
	if (!file->file.elf) {
		close(fd);
		return false;
	}
	file->file.fd = fd;
	return finish_opening(file);
}

bool binary_file_open_image(struct binary_file *file, void *image, size_t size)
{
	*file = (struct binary_file){ .file.fd = -1, .image = image, .size = size };
	elf_version(EV_CURRENT);
	if (size >= sizeof(Elf64_Ehdr) && is_acceptable(image))
		file->file.elf = elf_memory(image, size);
	if (!finish_opening(file))
		return false;
	file->bytes = size;
	return true;
}

/* Searches after @section, or from the start if that is NULL. */
static Elf_Scn *find_section(Elf *elf, Elf_Scn *section, const char *name)
{
	GElf_Shdr header;

	while ((section = elf_nextscn(elf, section)))
		if (gelf_getshdr(section, &header) && !strcmp(name_of(elf, &header), name))
			break;
	return section;
}

bool binary_file_has_section(const struct binary_file *file, const char *name)
{
	return find_section(file->file.elf, NULL, name);
}

Elf_Data *binary_file_section(const struct binary_file *file, const char *name)
{
	Elf_Data *data = elf_getdata(find_section(file->file.elf, NULL, name), NULL);

	return data && data->d_buf ? data : NULL;
}

bool binary_file_ends_strings(const struct binary_file *file, const char *name)
{
	for (Elf_Scn *section = NULL; (section = find_section(file->file.elf, section, name));) {
		const Elf_Data *data = elf_getdata(section, NULL);

		if (data && data->d_buf && data->d_size &&
		    ((const char *)data->d_buf)[data->d_size - 1])
			return false;
	}
	return true;
}

void binary_file_finish_reading(struct binary_file *file)
{
	if (!file->file.elf || file->file.fd < 0)
		return;
	elf_cntl(file->file.elf, ELF_C_FDDONE);
	close(file->file.fd);
	file->file.fd = -1;
}

void binary_file_close(struct binary_file *file)
{
	binary_file_finish_reading(file);
	elf_end(file->file.elf);
	free(file->image);
	*file = (struct binary_file){ 0 };
}
