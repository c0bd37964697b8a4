// SPDX-License-Identifier: MIT
#include "model/programs/address_space.h"

#include <elf.h>
#include <errno.h>
#include <inttypes.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

#include "model/base/clock.h"
#include "model/programs/binary_cache.h"
#include "model/programs/jit_map.h"

/* A refresh opens this many files. Any others are opened when needed, if they are still there. */
#define OPEN_FILES_MAX 256

/* A binary's data lies within this many mappings of its code. */
#define CODE_DISTANCE_MAX 8

/* How much earlier than its request an address may have been noted. */
#define NOTING_DELAY (500 * MILLISECOND)

/* What is known about a mapping of code from a file. */
struct code {
	const struct space_mapping *mapping;
	uint64_t binary;      /* its id in the cache, or 0 */
	int fd;		      /* or -1 */
	bool missing;	      /* since the last refresh, the file was sought in vain */
	bool checked;	      /* since the last refresh, it was found */
	uint64_t replaced_at; /* when other code was last found to have been here, or 0 */
};

struct code_list {
	ARRAY(struct code) list; /* in the order of their addresses */
};

struct address_space {
	struct process process;
	uint32_t pid;
	struct mappings mappings;
	struct code_list codes;
	uint64_t read_at;  /* when the mappings were read, or 0 once their files are closed */
	uint64_t noted_at; /* the time of the addresses that are being looked up */

	int root, jit_file; /* or -1 */
	struct jit_map jit;
	bool jit_is_current;
};

static struct binary_cache binaries;

int address_space_open(struct address_space **result, uint32_t pid)
{
	struct address_space *space = malloc(sizeof(*space));
	int err;

	*result = NULL;
	if (!space)
		return -ENOMEM;
	*space = (struct address_space){ .pid = pid, .root = -1, .jit_file = -1 };
	err = process_open(&space->process, pid);
	if (err)
		free(space);
	else
		*result = space;
	return err;
}

static void close_files(struct code_list *codes)
{
	array_for_each(code, &codes->list)
		process_close_descriptor(&code->fd);
}

void address_space_release(struct address_space *space)
{
	close_files(&space->codes);
	process_close_descriptor(&space->root);
	process_close_descriptor(&space->jit_file);
	space->read_at = 0;
}

void address_space_close(struct address_space *space)
{
	if (!space)
		return;
	address_space_release(space);
	array_free(&space->codes.list);
	mappings_free(&space->mappings);
	jit_map_free(&space->jit);
	process_close(&space->process);
	free(space);
}

static int compare_code(const void *key, const void *item)
{
	const struct space_mapping *sought = key, *mapping = ((const struct code *)item)->mapping;

	return sought->end <= mapping->start ? -1 : sought->start >= mapping->end;
}

/* Returns code that overlaps @mapping, or NULL. */
static struct code *find_code(const struct code_list *codes, const struct space_mapping *mapping)
{
	if (!codes->list.count)
		return NULL;
	return bsearch(mapping, codes->list.items, codes->list.count, sizeof(struct code),
		       compare_code);
}

/* Takes over what the last refresh knew about the same code. */
static struct code follow_code(struct address_space *space, const struct space_mapping *mapping)
{
	struct code code = { .mapping = mapping, .fd = -1 };
	struct code *old = find_code(&space->codes, mapping);

	if (!old)
		return code;
	if (mappings_share_file(old->mapping, mapping) &&
	    old->mapping->start - old->mapping->offset == mapping->start - mapping->offset) {
		code.binary = old->binary;
		code.replaced_at = old->replaced_at;
		code.fd = old->fd;
		old->fd = -1;
	} else {
		code.replaced_at = clock_now();
	}
	return code;
}

static void find_file(struct address_space *space, struct code *code)
{
	if (code->fd < 0 && !code->missing)
		code->fd = process_find_mapped_file(&space->process, space->root, code->mapping);
	code->missing = code->fd < 0;
}

/* Some runtimes keep their code in shared memory, which has a file. */
static bool may_be_compiled_code(const struct space_mapping *mapping)
{
	return mapping->executable && (mapping->shared || !mapping_has_file(mapping)) &&
	       strcmp(mapping->path, "[vdso]") != 0 && strcmp(mapping->path, "[vsyscall]") != 0;
}

static void find_jit_file(struct address_space *space)
{
	array_for_each(mapping, &space->mappings.list) {
		int fd;

		if (!may_be_compiled_code(mapping))
			continue;
		fd = jit_map_find_file(&space->process, space->root);
		if (fd >= 0) {
			process_close_descriptor(&space->jit_file);
			space->jit_file = fd;
		}
		break;
	}
	space->jit_is_current = false;
}

static void find_files(struct address_space *space)
{
	size_t opened = 0;

	if (space->root < 0)
		space->root = process_find_root(&space->process);
	array_for_each(code, &space->codes.list)
		if (!code->binary && opened++ < OPEN_FILES_MAX)
			find_file(space, code);
	find_jit_file(space);
}

void address_space_refresh(struct address_space *space, uint64_t time)
{
	struct mappings mappings = { 0 };
	struct code_list codes = { 0 };
	uint64_t now = clock_now();

	space->noted_at = time;
	if (time < space->read_at || !process_read_mappings(&space->process, &mappings))
		return;
	array_for_each(mapping, &mappings.list)
		if (mapping_is_file_code(mapping) && !array_reserve(&codes.list, 1))
			codes.list.items[codes.list.count++] = follow_code(space, mapping);
	close_files(&space->codes);
	array_free(&space->codes.list);
	mappings_free(&space->mappings);
	space->mappings = mappings;
	space->codes = codes;
	space->read_at = now;
	find_files(space);
}

/* A caller that never refreshes gets the mappings as they are when it first needs them. */
static void read_once(struct address_space *space)
{
	if (!space->noted_at)
		address_space_refresh(space, clock_now());
}

size_t address_space_bytes(const struct address_space *space)
{
	return sizeof(*space) + mappings_bytes(&space->mappings) + jit_map_bytes(&space->jit) +
	       space->codes.list.count * sizeof(struct code);
}

size_t address_space_descriptors(const struct address_space *space)
{
	const int own[] = { space->process.folder, space->process.maps, space->process.memory,
			    space->root, space->jit_file };
	size_t count = 0;

	for (size_t at = 0; at < ARRAY_SIZE(own); at++)
		count += own[at] >= 0;
	array_for_each(code, &space->codes.list)
		count += code->fd >= 0;
	return count;
}

void address_space_trim_binaries(void)
{
	binary_cache_trim(&binaries, clock_now());
}

uint32_t address_space_pid(const struct address_space *space)
{
	return space->pid;
}

const struct space_mapping *address_space_mappings(const struct address_space *space, size_t *count)
{
	*count = space->mappings.list.count;
	return space->mappings.list.items;
}

/* A library that is built and loaded again can have its old path and inode, but not its old id. */
static void read_binary(struct address_space *space, struct code *code)
{
	struct descriptor_path file, root = process_descriptor_path(space->root);
	struct binary_location location = { .root = space->root < 0 ? NULL : root.text,
					    .path_in_root = code->mapping->path };
	uint64_t id;

	find_file(space, code);
	if (code->missing)
		return;
	file = process_descriptor_path(code->fd);
	location.path = file.text;
	code->missing = !binary_cache_open(&binaries, &location, &id);
	process_close_descriptor(&code->fd);
	if (code->binary && id != code->binary)
		code->replaced_at = clock_now();
	code->binary = id;
	code->checked = true;
}

static struct binary *binary_of(struct address_space *space, struct code *code)
{
	if (!code->checked || !binary_cache_find(&binaries, code->binary))
		read_binary(space, code);
	return code->binary ? binary_cache_find(&binaries, code->binary) : NULL;
}

/*
 * Returns the code of the binary that @mapping may belong to. The loader puts a binary's segments
 * side by side, and the part of .bss that does not fit in the last page follows without a file.
 */
static struct code *code_beside(struct address_space *space, const struct space_mapping *mapping)
{
	const struct space_mapping *first = space->mappings.list.items;
	const struct space_mapping *last = first + space->mappings.list.count - 1;

	if (mapping_is_file_code(mapping))
		return find_code(&space->codes, mapping);
	if (mapping->shared || mapping->executable)
		return NULL;
	for (int steps = 0; !mapping_has_file(mapping); steps++, mapping--)
		if (steps == CODE_DISTANCE_MAX || mapping == first ||
		    mapping[-1].end != mapping->start)
			return NULL;
	for (int steps = 1; steps <= CODE_DISTANCE_MAX; steps++) {
		if (steps <= mapping - first && mapping[-steps].executable &&
		    mappings_share_file(mapping, mapping - steps))
			return find_code(&space->codes, mapping - steps);
		if (steps <= last - mapping && mapping[steps].executable &&
		    mappings_share_file(mapping, mapping + steps))
			return find_code(&space->codes, mapping + steps);
	}
	return NULL;
}

/* The vDSO has no file, but all 64-bit programs have the same one. */
static struct binary *vdso_binary(void)
{
	const Elf64_Ehdr *image = (void *)getauxval(AT_SYSINFO_EHDR);
	static struct binary *vdso;
	int fd = vdso || !image ? -1 : memfd_create("vdso", MFD_CLOEXEC);

	if (fd >= 0 && write(fd, image, image->e_shoff + image->e_shnum * sizeof(Elf64_Shdr)) > 0) {
		struct descriptor_path file = process_descriptor_path(fd);

		vdso = binary_open(&(struct binary_location){ .path = file.text });
	}
	process_close_descriptor(&fd);
	return vdso;
}

static const char *file_name_of(const struct space_mapping *mapping)
{
	return mapping_has_file(mapping) ? strrchr(mapping->path, '/') + 1 : NULL;
}

bool address_space_locate(struct address_space *space, uint64_t address, struct location *found)
{
	const struct space_mapping *mapping;
	struct binary *binary;
	struct code *code;
	uint64_t start;

	read_once(space);
	mapping = mappings_find(&space->mappings, address);
	code = mapping ? code_beside(space, mapping) : NULL;
	binary = code ? binary_of(space, code) : NULL;
	/* After dlclose() and dlopen(), an address that was noted earlier may be of either library.
	 */
	if (!mapping ||
	    (code && code->replaced_at && space->noted_at < code->replaced_at + NOTING_DELAY))
		return false;
	*found = (struct location){ .mapping = mapping,
				    .file_name = file_name_of(mapping),
				    .offset = address - mapping->start + mapping->offset };
	if (!strcmp(mapping->path, "[vdso]")) {
		found->file_name = mapping->path;
		/* That of a 32-bit program differs from ours. */
		found->binary = address > UINT32_MAX ? vdso_binary() : NULL;
		found->address = found->offset;
	} else if (binary && binary_code_mapped_at(binary, code->mapping->offset, &start) &&
		   binary_contains(binary, address - code->mapping->start + start)) {
		found->binary = binary;
		found->address = address - code->mapping->start + start;
		found->file_name = file_name_of(code->mapping);
	}
	return true;
}

bool address_space_read(struct address_space *space, uint64_t address, void *bytes, size_t size)
{
	return pread(space->process.memory, bytes, size, (off_t)address) == (ssize_t)size;
}

static bool name_compiled_code(struct address_space *space, uint64_t address, bool is_return,
			       char *name, size_t size)
{
	const char *function;
	uint64_t start;

	if (!space->jit_is_current && space->jit_file >= 0)
		jit_map_update(&space->jit, process_descriptor_path(space->jit_file).text);
	space->jit_is_current = true;
	function = jit_map_name(&space->jit, address - is_return, &start);
	if (function)
		snprintf(name, size, "%s+0x%" PRIx64 " (JIT)", function, address - start);
	return function;
}

static bool name_code(struct address_space *space, uint64_t address, bool is_return, char *name,
		      size_t size)
{
	struct location at;

	if (!address_space_locate(space, address - is_return, &at) || !at.mapping->executable)
		return false;
	if (at.binary && binary_describe_code(at.binary, at.address + is_return, is_return,
					      at.file_name, name, size))
		return true;
	if (may_be_compiled_code(at.mapping) &&
	    name_compiled_code(space, address, is_return, name, size))
		return true;
	if (!at.file_name)
		return false;
	snprintf(name, size, "%.200s+0x%" PRIx64, at.file_name, at.offset + is_return);
	return true;
}

bool address_space_name_frame(struct address_space *space, uint64_t address, bool is_return,
			      char *name, size_t size)
{
	bool named = name_code(space, address, is_return, name, size);

	if (!named)
		snprintf(name, size, "%" PRIx64, address);
	name[strcspn(name, "\n")] = '\0';
	return named;
}
