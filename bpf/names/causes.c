// SPDX-License-Identifier: MIT
#include "bpf/names/causes.h"

#include <string.h>
#include <sys/param.h>

#include "bpf/kernel/memory.h"
#include "bpf/kernel/sleep_layout.h"
#include "model/base/clock.h"

/* How long a reading serves. Whether a limit is being hit changes sooner than anything else. */
#define READING_LIFETIME SECOND
#define LIMIT_READING_LIFETIME (50 * MILLISECOND)

/* A limit is being hit if it throttled something this recently. A period is at most a second. */
#define HIT_LIFETIME (2 * SECOND)

#define KNOWN_MAX 4096
#define DEPTH_MAX 64
#define NO_QUOTA UINT64_MAX

/* The default of task_group.shares on a 64-bit kernel. Half of that or less is a low weight. */
#define DEFAULT_SHARES (UINT64_C(1024) << 10)
#define LOW_SHARES (DEFAULT_SHARES / 2)

static const struct cpu_controller {
	const char *limit_file, *weight_file; /* in a cgroup's folder */
	uint64_t default_weight;
} v1_controller = { "cpu.cfs_quota_us", "cpu.shares", 1024 },
  v2_controller = { "cpu.max", "cpu.weight", 100 };

/* The last reading of a block_device or a task_group. */
struct cause {
	uint64_t address, time;
	uint64_t id; /* ID_NONE for a group without a limit, or a struct that was freed */
	union {
		char device[32];
		struct {
			uint64_t parent, cgroup_id, shares, quota, period;
			uint64_t hit; /* when the limit was last seen to throttle, or 0 */
			uint32_t nr_throttled;
		};
	};
};

static bool find_limit_offsets(struct cause_names *names)
{
	typeof(names->offsets) *offsets = &names->offsets;

	return MEMBER_OFFSETS(
		&names->tracer->types, AT(offsets->parent, "task_group", "parent"),
		AT(offsets->cgroup, "task_group", "css.cgroup"),
		AT(offsets->shares, "task_group", "shares"),
		AT(offsets->quota, "task_group", "cfs_bandwidth.quota"),
		AT(offsets->period, "task_group", "cfs_bandwidth.period"),
		AT(offsets->throttled_queues, "task_group", "cfs_bandwidth.throttled_cfs_rq"),
		AT(offsets->nr_throttled, "task_group", "cfs_bandwidth.nr_throttled"),
		AT(offsets->kn, "cgroup", "kn"), AT(offsets->kn_id, "kernfs_node", "id"),
		AT(offsets->kn_name, "kernfs_node", "name"));
}

void cause_names_start(struct cause_names *names, struct tracer *tracer,
		       const struct cgroup_mounts *mounts)
{
	typeof(tracer->programs->bss) bss = tracer->programs->bss;
	typeof(names->offsets) *offsets = &names->offsets;

	names->tracer = tracer;
	names->top = mounts->v1_cpu.top ?: mounts->trees[HIERARCHY_V2].top;
	names->controller = mounts->v1_cpu.top ? &v1_controller : &v2_controller;
	sleep_layout_describe(tracer);
	MEMBER_OFFSETS(&tracer->types, AT(bss->cause_i_sb, "inode", "i_sb"),
		       AT(bss->cause_s_bdev, "super_block", "s_bdev"),
		       AT(offsets->bd_disk, "block_device", "bd_disk"),
		       AT(offsets->part0, "gendisk", "part0"),
		       AT(offsets->device_name, "block_device", "bd_device.kobj.name"));
	if (names->top && find_limit_offsets(names))
		MEMBER_OFFSETS(&tracer->types, AT(bss->cause_prio, "task_struct", "prio"),
			       AT(bss->cause_task_group, "task_struct", "sched_task_group"));
}

void cause_names_free(struct cause_names *names)
{
	array_free(&names->known);
	idmap_free(&names->index);
}

static uint64_t read_word(const struct cause_names *names, uint64_t address, uint32_t offset)
{
	return address ? kernel_memory_word(names->tracer, address + offset) : 0;
}

/* Returns NULL for lack of memory. The result lasts until the next call. */
static struct cause *find(struct cause_names *names, uint64_t address)
{
	uint32_t at;

	if (names->known.count == KNOWN_MAX) {
		names->known.count = 0;
		idmap_clear(&names->index);
	}
	at = array_reserve(&names->known, 1) ?
		     IDMAP_NONE :
		     idmap_intern(&names->index, hash_add(HASH_SEED, address), names->known.count);
	if (at == names->known.count)
		names->known.items[names->known.count++] = (struct cause){ .address = address };
	return at == IDMAP_NONE ? NULL : &names->known.items[at];
}

static uint64_t add_name(struct name_table *into, struct name name)
{
	name.kind = NAME_CAUSE;
	return name_table_set(into, &name) ? ID_NONE : name.id;
}

static void read_device(const struct cause_names *names, struct cause *cause)
{
	const typeof(names->offsets) *offsets = &names->offsets;
	uint64_t disk = read_word(names, cause->address, offsets->bd_disk);
	uint64_t whole = read_word(names, disk, offsets->part0);
	uint64_t name = read_word(names, cause->address, offsets->device_name);
	bool exists = disk && read_word(names, whole, offsets->bd_disk) == disk &&
		      kernel_memory_text(names->tracer, name, cause->device, sizeof(cause->device));

	cause->id = exists ? hash_text(cause->device, strlen(cause->device)) : ID_NONE;
}

static uint64_t use_device(struct cause_names *names, uint64_t address, struct name_table *into)
{
	struct cause *cause = find(names, address);
	uint64_t now = clock_now();

	if (!cause)
		return ID_NONE;
	if (now - cause->time > READING_LIFETIME) {
		read_device(names, cause);
		cause->time = now;
	}
	if (cause->id == ID_NONE || name_table_find(into, NAME_CAUSE, cause->id))
		return cause->id;
	return add_name(into, (struct name){ .id = cause->id, .object = cause->device });
}

/* The kernfs_node of a task_group's cgroup. */
static uint64_t node_of(const struct cause_names *names, uint64_t group)
{
	return read_word(names, read_word(names, group, names->offsets.cgroup), names->offsets.kn);
}

static void read_group(const struct cause_names *names, struct cause *cause, uint64_t now)
{
	const typeof(names->offsets) *offsets = &names->offsets;
	uint64_t group = cause->address, queues = group + offsets->throttled_queues;
	const struct cause earlier = *cause;

	*cause = (struct cause){ .address = group, .time = now };
	cause->parent = read_word(names, group, offsets->parent);
	cause->cgroup_id = read_word(names, node_of(names, group), offsets->kn_id);
	cause->shares = read_word(names, group, offsets->shares);
	cause->quota = read_word(names, group, offsets->quota);
	if (!cause->quota || cause->quota == NO_QUOTA)
		return;
	cause->period = read_word(names, group, offsets->period);
	if (!cause->cgroup_id ||
	    kernel_memory_read(names->tracer, group + offsets->nr_throttled, &cause->nr_throttled,
			       sizeof(cause->nr_throttled)))
		return;
	cause->id = hash_add(hash_pair(cause->cgroup_id, cause->quota), cause->period);
	if (cause->id == earlier.id)
		cause->hit =
			cause->nr_throttled == earlier.nr_throttled ? earlier.hit : earlier.time;
	if (read_word(names, queues, 0) != queues)
		cause->hit = now;
}

/*
 * Of the limits of @group and its ancestors, finds the one that was hit last. A throttled holder is
 * itself the proof that a lone limit was hit.
 */
static bool find_limit(struct cause_names *names, uint64_t group, bool throttled,
		       struct cause *limit)
{
	uint64_t now = clock_now();
	unsigned int limits = 0;

	for (unsigned int depth = 0; group; depth++) {
		struct cause *cause = find(names, group);

		if (!cause || depth == DEPTH_MAX)
			return false;
		if (now - cause->time > (cause->id ? LIMIT_READING_LIFETIME : READING_LIFETIME))
			read_group(names, cause, now);
		if (cause->id && (!limits++ || cause->hit > limit->hit))
			*limit = *cause;
		group = cause->parent;
	}
	return (throttled && limits == 1) || (limits && now - limit->hit < HIT_LIFETIME);
}

/*
 * Finds the lowest weight on the way up from @group, which find_limit() has just read, if it is
 * low. That of the mount point is left out, since all tasks that we can see share it.
 */
static bool find_low_weight(struct cause_names *names, uint64_t group, struct cause *lowest)
{
	*lowest = (struct cause){ .shares = LOW_SHARES + 1 };
	for (unsigned int depth = 0; group && depth < DEPTH_MAX; depth++) {
		const struct cause *cause = find(names, group);

		if (!cause || cause->cgroup_id == names->top)
			break;
		if (cause->cgroup_id && cause->shares && cause->shares < lowest->shares)
			*lowest = *cause;
		group = cause->parent;
	}
	return lowest->address;
}

/* Builds the path at the end of @buffer. Returns NULL unless @group is below the mount point. */
static char *build_path(const struct cause_names *names, uint64_t group, char buffer[PATH_MAX])
{
	char *end = buffer + PATH_MAX - 1, *path = end, name[NAME_MAX + 1];

	*end = '\0';
	for (; group; group = read_word(names, group, names->offsets.parent)) {
		uint64_t node = node_of(names, group);
		size_t length;

		if (read_word(names, node, names->offsets.kn_id) == names->top) {
			if (path == end)
				*--path = '/';
			return path;
		}
		if (!kernel_memory_text(names->tracer,
					read_word(names, node, names->offsets.kn_name), name,
					sizeof(name)))
			break;
		length = strlen(name);
		if (length >= (size_t)(path - buffer))
			break;
		path = memcpy(path - length, name, length);
		*--path = '/';
	}
	return NULL;
}

static uint64_t use_group(struct cause_names *names, uint64_t group, bool throttled,
			  struct name_table *into)
{
	const struct cpu_controller *controller = names->controller;
	struct cause found = { 0 };
	char buffer[PATH_MAX];
	struct name name;

	if (find_limit(names, group, throttled, &found) &&
	    found.quota / MICROSECOND <= UINT32_MAX) {
		name = (struct name){ .id = found.id,
				      .text = (char *)controller->limit_file,
				      .quota_us = (uint32_t)(found.quota / MICROSECOND),
				      .period_us = (uint32_t)(found.period / MICROSECOND) };
	} else if (!throttled && find_low_weight(names, group, &found)) {
		uint64_t weight = (found.shares * controller->default_weight + DEFAULT_SHARES / 2) /
				  DEFAULT_SHARES;

		name = (struct name){ .id = hash_pair(found.cgroup_id, found.shares),
				      .text = (char *)controller->weight_file,
				      .weight = (uint16_t)MAX(weight, 1) };
	} else {
		return ID_NONE;
	}
	if (name_table_find(into, NAME_CAUSE, name.id))
		return name.id;
	name.object = build_path(names, found.address, buffer);
	return name.object ? add_name(into, name) : ID_NONE;
}

uint64_t cause_names_use(struct cause_names *names, enum holder_state state, uint64_t address,
			 struct name_table *into)
{
	if (!address)
		return ID_NONE;
	return state == HOLDER_IO ? use_device(names, address, into) :
				    use_group(names, address, state == HOLDER_THROTTLED, into);
}
