// SPDX-License-Identifier: MIT
#include "model/query/lasting.h"

#include "model/base/hash.h"
#include "model/base/str.h"
#include "model/data/frame.h"
#include "model/store/labels.h"

#define DIGITS "0123456789"

/* The top bits of every lasting id, which spare other steps the work of looking for one. */
#define TAG UINT64_C(0x1a50000000000000)
#define TAG_MASK UINT64_C(0xfff0000000000000)

/* Linux gives a client a port from here on, unless it is configured otherwise. */
#define EPHEMERAL_PORT_MIN 32768

static uint64_t tagged(uint64_t hash)
{
	return (hash & ~TAG_MASK) | TAG;
}

static uint64_t add_text(uint64_t hash, const char *text, size_t length)
{
	return hash_pair(hash, hash_text(text, length));
}

static uint64_t add_string(uint64_t hash, const char *text)
{
	return add_text(hash, text, strlen(text));
}

/* Shortens @length to end before @mark, if that is in the text. */
static size_t length_before(const char *text, size_t length, const char *mark)
{
	const char *found = memmem(text, length, mark, strlen(mark));

	return found ? (size_t)(found - text) : length;
}

/* The length of a function's name without what compilers append to their copies of it. */
static size_t function_length(const char *name, size_t length)
{
	static const char *const suffixes[] = { ".isra", ".constprop", ".part.",
						".cold", ".lto_priv",  ".llvm." };

	for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++)
		length = length_before(name, length, suffixes[i]);
	return length;
}

/* A bare address says nothing that lasts, so all such frames are alike. */
static uint64_t add_frame(uint64_t hash, const char *frame, bool in_program)
{
	struct frame_parts parts = frame_split(frame);
	size_t length = in_program ? frame_site_length(frame) : parts.name;

	return add_text(hash, frame, parts.bare ? 0 : function_length(frame, length));
}

static uint64_t add_frames(uint64_t hash, const struct name *stack, bool in_program)
{
	for (const char *frame = stack ? stack->text : NULL; frame && *frame;) {
		hash = add_frame(hash, frame, in_program);
		frame = strchrnul(frame, '\n');
		frame += *frame != '\0';
	}
	return hash;
}

/* Of "TCP 10.0.0.1:80 to port 4711", only the server's port lasts. */
static uint64_t add_socket(uint64_t hash, const char *object, const char *peer)
{
	const char *port = memrchr(object, ':', (size_t)(peer - object));

	if (port && strtoul(port + 1, NULL, 10) >= EPHEMERAL_PORT_MIN)
		return add_string(add_text(hash, object, (size_t)(port - object)), peer);
	return add_text(hash, object, (size_t)(peer - object));
}

/* Leaves out a process id below /proc, "(deleted)" and the device, whose name can change. */
static uint64_t add_path(uint64_t hash, const char *path)
{
	const char *in_proc = str_after_prefix(path, "/proc/");
	size_t length;

	if (in_proc && strspn(in_proc, DIGITS)) {
		hash = add_string(hash, "/proc/");
		path = in_proc + strspn(in_proc, DIGITS);
	}
	length = strlen(path);
	if (str_has_suffix(path, ")"))
		length = length_before(path, length_before(path, length, " (on "), " (deleted)");
	return add_text(hash, path, length);
}

/* Leaves out the number of "nginx[812]", "nginx[812]:/log", "nginx[812] fd 5" and "pipefs:[7]". */
static uint64_t add_object(uint64_t hash, const char *object)
{
	const char *peer = strstr(object, " to port "), *path = strstr(object, ":/");

	if (*object == '/')
		return add_path(hash, object);
	if (peer && !path)
		return add_socket(hash, object, peer);
	for (const char *open = object; (open = strchr(open, '[')) && (!path || open < path);
	     open++) {
		const char *rest = str_after_prefix(open + 1 + strspn(open + 1, DIGITS), "]");

		if (!rest || (*rest && *rest != ':' && *rest != ' '))
			continue;
		hash = add_text(hash, object, (size_t)(open - object));
		return *rest == ':' ? add_path(hash, rest + 1) : hash;
	}
	return add_path(hash, object);
}

static uint64_t id_of_lock(const struct name *lock, const struct wait_key *key)
{
	uint64_t hash = hash_pair(NAME_LOCK, wait_key_class(key));

	/* A name says it all, and stays where a real-time kernel gives the lock another type. */
	if (!lock || !wait_key_names_lock(key) || !label_is_name(lock))
		hash = add_string(hash, wait_types[key->type].family);
	if (!lock)
		return hash;
	hash = add_string(hash, label_of_lock(lock));
	return lock->object ? add_object(hash, lock->object) : hash;
}

/* The kernel's workers come and go, under names such as "kworker/u16:3". */
uint64_t lasting_id_of_comm(const char *comm)
{
	return tagged(add_string(NAME_TASK, str_has_prefix(comm, "kworker/") ? "kworker/" : comm));
}

bool lasting_differs(enum grouping grouping)
{
	return grouping != GROUPING_NONE && grouping != GROUPING_SUBTREE &&
	       grouping != GROUPING_LOCK_NAME && grouping < GROUPING_CPU;
}

uint64_t lasting_id(const struct store *store, const struct wait_key *key, enum grouping grouping)
{
	const struct name *name = grouping_name(store, key, grouping);
	uint64_t subject = grouping_subject(key, grouping);
	/* What has no name is like all else that has none. */
	uint64_t hash = hash_pair(id_is_fixed(subject) ? subject : ID_NONE, 0);
	bool in_program = wait_key_class(key) == CLASS_USER;
	const char *text = name ? name->text : NULL;

	if (!lasting_differs(grouping))
		return grouping_of(store, key, grouping);
	switch (grouping) {
	case GROUPING_CALLER:
		return tagged(hash_add(text ? add_frame(hash, text, in_program) : hash, key->type));
	case GROUPING_STACK:
	case GROUPING_HOLDER_STACK:
		hash = add_frames(hash, name, in_program);
		name = name_table_find(&store->names, NAME_STACK, key->user_stack);
		return tagged(grouping == GROUPING_STACK ? add_frames(hash, name, true) : hash);
	case GROUPING_LOCK:
		return tagged(subject == ID_OTHER ? hash : id_of_lock(name, key));
	case GROUPING_CGROUP:
		return tagged(text ? add_string(hash, text) : hash);
	default:
		return text ? lasting_id_of_comm(text) : tagged(hash);
	}
}

bool lasting_matches(const struct store *store, const struct wait_key *key,
		     struct grouping_value step)
{
	return grouping_matches(store, key, step) ||
	       ((step.id & TAG_MASK) == TAG && lasting_id(store, key, step.grouping) == step.id);
}
