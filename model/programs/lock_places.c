// SPDX-License-Identifier: MIT
#include "model/programs/lock_places.h"

#include <inttypes.h>
#include <stdio.h>

#include "model/base/str.h"
#include "model/programs/binary.h"
#include "model/programs/demangle.h"
#include "model/programs/lwlocks.h"

/* The kernel gives shared memory without a file one of these paths. */
static bool is_anonymous(const char *path)
{
	return path[0] != '/' || !strcmp(path, "/dev/zero") || str_has_prefix(path, "/SYSV") ||
	       !strcmp(path, "/anon_hugepage");
}

static void name_global(const struct location *location, char *name, size_t size)
{
	char readable[DEMANGLED_BYTES];
	struct binary_symbol symbol;

	if (!binary_variable_at(location->binary, location->address, &symbol))
		snprintf(name, size, "%s+%#" PRIx64, location->file_name, location->address);
	else if (location->address == symbol.start)
		snprintf(name, size, "%s", demangle(symbol.name, readable));
	else
		snprintf(name, size, "%s+%#" PRIx64, demangle(symbol.name, readable),
			 location->address - symbol.start);
}

static void find_place(struct address_space *space, uint64_t address, struct lock_place *place)
{
	struct location location;

	if (!address_space_locate(space, address, &location) || !location.file_name)
		return;
	if (!location.mapping->shared) {
		if (location.binary)
			name_global(&location, place->name, sizeof(place->name));
	} else if (!is_anonymous(location.mapping->path)) {
		snprintf(place->name, sizeof(place->name), "%s+0x%" PRIx64, location.file_name,
			 location.offset);
		snprintf(place->object, sizeof(place->object), "%s", location.mapping->path);
	}
}

size_t lock_places_find(struct address_space *space, const void *request, size_t size, void *reply)
{
	const struct lock_place_request *lock = request;
	struct lock_place *place = reply;

	if (size != sizeof(*lock))
		return 0;
	memset(place, 0, sizeof(*place));
	if (lock->kind == USER_LOCK_LWLOCK)
		lwlocks_name(space, lock->address, place->name, sizeof(place->name));
	else
		find_place(space, lock->address, place);
	if (lock->is_shared && !*place->object)
		memcpy(place->object, lock->comm, sizeof(lock->comm));
	return offsetof(struct lock_place, object) + strlen(place->object) + 1;
}
