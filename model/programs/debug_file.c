// SPDX-License-Identifier: MIT
#include "model/programs/debug_file.h"

#include <elfutils/libdwelf.h>
#include <limits.h>
#include <lzma.h>
#include <stdio.h>
#include <unistd.h>
#include <zlib.h>

#define DEBUG_FOLDER "/usr/lib/debug"

#define CHECKSUM_BYTES_MAX (1U << 30)
#define UNPACKED_BYTES_MAX (64U << 20)
/* Enough for the dictionary of xz -9. */
#define DECODER_BYTES_MAX (80U << 20)

struct search {
	char build_id[BUILD_ID_TEXT_BYTES];
	const char *link;
	GElf_Word checksum;
	const char *path; /* of the stripped file */
};

static bool has_checksum(const struct binary_file *file, GElf_Word wanted)
{
	unsigned char block[65536];
	unsigned long sum = 0;
	ssize_t size;

	if (file->size > CHECKSUM_BYTES_MAX)
		return false;
	for (off_t at = 0; (uint64_t)at < file->size; at += size) {
		size = pread(file->file.fd, block, sizeof(block), at);
		if (size <= 0)
			return false;
		/* In a static build, the name crc32 can lead to an internal function of libelf. */
		sum = crc32_z(sum, block, (size_t)size);
	}
	return sum == wanted;
}

static bool try_path(struct binary_file *debug, const struct search *search, const char *root,
		     const char *path)
{
	char id[BUILD_ID_TEXT_BYTES] = "";

	if (!binary_file_open(debug, root, path))
		return false;
	/* A link may have the stripped file's own name, and so lead back to it. */
	if (debug->has_lines || binary_file_section(debug, ".symtab")) {
		elf_file_build_id(&debug->file, id);
		if (search->build_id[0] ? !strcmp(id, search->build_id) :
					  has_checksum(debug, search->checksum))
			return true;
	}
	binary_file_close(debug);
	return false;
}

static bool try_root(struct binary_file *debug, const struct search *search, const char *root)
{
	/* The stripped file's folder goes between the two parts, and the link after them. */
	static const char *const patterns[][2] = {
		{ "", "/" },
		{ "", "/.debug/" },
		{ DEBUG_FOLDER, "/" },
	};
	const char *slash = search->path ? strrchr(search->path, '/') : NULL;
	char path[PATH_MAX];

	if (search->build_id[0]) {
		snprintf(path, sizeof(path), DEBUG_FOLDER "/.build-id/%.2s/%s.debug",
			 search->build_id, search->build_id + 2);
		if (try_path(debug, search, root, path))
			return true;
	}
	if (!slash || !search->link || strchr(search->link, '/'))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(patterns); i++) {
		snprintf(path, sizeof(path), "%s%.*s%s%s", patterns[i][0],
			 (int)(slash - search->path), search->path, patterns[i][1], search->link);
		if (try_path(debug, search, root, path))
			return true;
	}
	return false;
}

bool debug_file_find(struct binary_file *debug, const struct binary_file *stripped,
		     const char *root, const char *path_in_root)
{
	struct search search = { .path = path_in_root };

	elf_file_build_id(&stripped->file, search.build_id);
	if (binary_file_section(stripped, ".gnu_debuglink"))
		search.link = dwelf_elf_gnu_debuglink(stripped->file.elf, &search.checksum);
	return (root && try_root(debug, &search, root)) || try_root(debug, &search, "/");
}

bool debug_file_unpack(struct binary_file *debug, const struct binary_file *stripped)
{
	const Elf_Data *packed = binary_file_section(stripped, ".gnu_debugdata");
	uint64_t decoder_bytes = DECODER_BYTES_MAX;
	size_t used = 0, size = 0;
	uint8_t *image;

	if (!packed)
		return false;
	/* Only the pages that are written take memory. */
	image = malloc(UNPACKED_BYTES_MAX);
	if (!image ||
	    lzma_stream_buffer_decode(&decoder_bytes, 0, NULL, packed->d_buf, &used, packed->d_size,
				      image, &size, UNPACKED_BYTES_MAX) != LZMA_OK ||
	    !size) {
		free(image);
		return false;
	}
	return binary_file_open_image(debug, realloc(image, size) ?: image, size);
}
