// SPDX-License-Identifier: MIT
#include "model/programs/jit_map.h"

#include <ctype.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "model/base/clock.h"
#include "model/base/hash.h"

/* One update reads at most this much, from the end of the file. */
#define UPDATE_BYTES_MAX ((uint64_t)64 << 20)
#define CHUNK_BYTES 65536
#define TAIL_BYTES 256

/* The times of files and of a process's start both come from coarse clocks. */
#define CLOCK_SLACK (20 * MILLISECOND)

/* Nobody removes these files, and anybody may create one. */
static bool was_written_by(const struct stat *file, const struct process *process)
{
	uint64_t written =
		(uint64_t)file->st_mtim.tv_sec * SECOND + (uint64_t)file->st_mtim.tv_nsec;

	return S_ISREG(file->st_mode) && (file->st_uid == process->user || !file->st_uid) &&
	       written + CLOCK_SLACK >= process->started;
}

int jit_map_find_file(const struct process *process, int root)
{
	struct stat file;
	char path[32];
	int fd;

	snprintf(path, sizeof(path), "/tmp/perf-%" PRIu32 ".map", process->own_pid);
	fd = process_find_file(root, path);
	if (fd >= 0 && (fstat(fd, &file) || !was_written_by(&file, process)))
		process_close_descriptor(&fd);
	return fd;
}

size_t jit_map_bytes(const struct jit_map *map)
{
	return map->functions.count * sizeof(*map->functions.items) + map->text.count;
}

static void drop_older_half(struct jit_map *map)
{
	size_t dropped = map->functions.count / 2;
	uint32_t text = map->functions.items[dropped].name;

	array_remove(&map->functions, 0, dropped);
	array_remove(&map->text, 0, text);
	array_for_each(function, &map->functions)
		function->name -= text;
}

/* Reads a number and the spaces after it, and advances *@text. */
static bool parse_hex(char **text, uint64_t *number)
{
	if (!isxdigit((unsigned char)**text))
		return false;
	*number = strtoull(*text, text, 16);
	if (**text != ' ')
		return false;
	*text += strspn(*text, " ");
	return true;
}

static void add_line(struct jit_map *map, char *line)
{
	uint64_t start, size;
	size_t length;

	if (!parse_hex(&line, &start) || !parse_hex(&line, &size) || !*line || size > UINT32_MAX ||
	    start + size <= start)
		return;
	if (jit_map_bytes(map) > JIT_MAP_BYTES_MAX)
		drop_older_half(map);
	length = strnlen(line, JIT_NAME_MAX);
	line[length] = '\0';
	if (!array_append(&map->text, line, length + 1))
		array_push(&map->functions,
			   (struct jit_function){ start, (uint32_t)size,
						  (uint32_t)(map->text.count - length - 1) });
}

/* A line that is longer than a chunk is skipped, as is one whose start was not read. */
static void read_lines(struct jit_map *map, int fd, uint64_t end)
{
	char chunk[CHUNK_BYTES], before = '\n';

	if (map->position && pread(fd, &before, 1, (off_t)map->position - 1) != 1)
		return;
	for (bool whole = before == '\n'; map->position < end;) {
		ssize_t size = pread(fd, chunk, sizeof(chunk), (off_t)map->position);
		char *line = chunk, *newline;

		if (size <= 0)
			return;
		while ((newline = memchr(line, '\n', (size_t)(chunk + size - line)))) {
			*newline = '\0';
			if (whole)
				add_line(map, line);
			whole = true;
			line = newline + 1;
		}
		if (line == chunk && size < CHUNK_BYTES)
			return;
		whole = line > chunk;
		map->position += whole ? (uint64_t)(line - chunk) : CHUNK_BYTES;
	}
}

static uint64_t hash_tail(int fd, uint64_t position)
{
	size_t size = MIN(position, TAIL_BYTES);
	char tail[TAIL_BYTES];

	if (pread(fd, tail, size, (off_t)(position - size)) != (ssize_t)size)
		return 0;
	return hash_text(tail, size);
}

void jit_map_update(struct jit_map *map, const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	struct stat file;

	if (fd >= 0 && !fstat(fd, &file)) {
		uint64_t size = (uint64_t)file.st_size;

		if (size < map->position || hash_tail(fd, map->position) != map->tail)
			jit_map_free(map);
		/* The lines that are passed over may have replaced those that we know. */
		if (size - map->position > UPDATE_BYTES_MAX) {
			jit_map_free(map);
			map->position = size - UPDATE_BYTES_MAX;
		}
		read_lines(map, fd, size);
		map->tail = hash_tail(fd, map->position);
	}
	process_close_descriptor(&fd);
}

void jit_map_free(struct jit_map *map)
{
	array_free(&map->functions);
	array_free(&map->text);
	map->position = map->tail = 0;
}

/* Runtimes reuse the memory of code that they have dropped, so the last line counts. */
const char *jit_map_name(const struct jit_map *map, uint64_t address, uint64_t *start)
{
	for (size_t at = map->functions.count; at--;) {
		const struct jit_function *function = &map->functions.items[at];

		if (address - function->start < function->size) {
			*start = function->start;
			return map->text.items + function->name;
		}
	}
	return NULL;
}
