// SPDX-License-Identifier: MIT
#include "model/cgroup/usage_helper.h"

#include <errno.h>
#include <stdio.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include "model/base/clock.h"
#include "model/base/hash.h"
#include "model/cgroup/counters.h"
#include "model/cgroup/cpu_files.h"
#include "model/cgroup/scope_cpu.h"
#include "model/store/store.h"

/* This many cgroups are read at the start, in case they later have waits. */
#define BASELINES_MAX 2048
/* The limit once the last readings of cgroups that are no longer watched are added. */
#define BASELINES_KEPT_MAX ((size_t)2 * BASELINES_MAX)

/* A reading of a cgroup's totals, from which its later usage is measured. */
struct baseline {
	uint64_t id, time;
	struct usage totals;
};

struct watched_cgroup {
	char *path;
	struct baseline last; /* its time is 0 before the first reading */
	bool first_reading;   /* no usage has been sent since it became watched */
	uint64_t last_wanted; /* when it last had waits */
};

struct reader {
	int fd;
	struct cgroup_mounts mounts;
	cpu_places cpus;
	char online[4096];
	bool cpus_changed; /* since the list of CPUs was last sent */
	uint64_t started, hotplug_steps;
	ARRAY(struct baseline) baselines;
	bool baselines_complete; /* every cgroup that existed at the start has one */
	/* A ring of the last readings of v1 cgroups that left their paths, perhaps by a rename. */
	struct baseline vanished[USAGE_WATCHED_MAX];
	size_t vanished_count;
	ARRAY(struct watched_cgroup) watched;
	ARRAY(struct cgroup_counters) counted;
	struct scope_cpu scope; /* it is read once USAGE_SCOPE has come */
	usages entries;
	struct usage_message request, reply;
};

static void send_reply(struct reader *reader, enum usage_topic topic, const void *data, size_t size)
{
	reader->reply.topic = topic;
	reader->reply.size = (uint32_t)size;
	memcpy(reader->reply.text, data, size);
	send(reader->fd, &reader->reply, usage_message_size(&reader->reply), MSG_NOSIGNAL);
	reader->reply.scope_cpu = (struct time_spent){ 0 };
}

/* The id of the cgroup at @path, in the hierarchy that @tag is tagged with, or ID_NONE. */
static uint64_t id_of(const struct reader *reader, uint64_t tag, const char *path)
{
	char folder[PATH_MAX];
	uint64_t id;

	cgroup_mounts_folder(&reader->mounts, tag, path, folder);
	id = cgroup_mounts_id_at(folder);
	return id > 1 ? id | (tag & ID_CGROUP_V1) : id;
}

static bool add_v2_baseline(uint64_t id, const char *path, void *context)
{
	struct reader *reader = context;
	struct baseline baseline = { .id = id, .time = reader->started };

	cgroup_cpu_files_read(&reader->mounts, id, path, &baseline.totals);
	return reader->baselines.count < BASELINES_MAX && !array_push(&reader->baselines, baseline);
}

static bool add_v1_baseline(uint64_t id, const char *path, void *context)
{
	return add_v2_baseline(id > 1 ? id | ID_CGROUP_V1 : id, path, context);
}

static struct baseline *find_baseline(const struct reader *reader, uint64_t id)
{
	array_for_each(baseline, &reader->baselines)
		if (baseline->id == id)
			return baseline;
	return NULL;
}

/* Keeps the last reading, so that no usage is sent twice if the cgroup is watched again. */
static void keep_baseline(struct reader *reader, const struct baseline *last)
{
	struct baseline *old = find_baseline(reader, last->id);

	if (old)
		*old = *last;
	else if (reader->baselines.count == BASELINES_KEPT_MAX ||
		 array_push(&reader->baselines, *last))
		reader->baselines_complete = false;
}

/* A cgroup that a complete walk did not find was created later, so its usage started at zero. */
static struct baseline baseline_of(const struct reader *reader, uint64_t id)
{
	const struct baseline *baseline = find_baseline(reader, id);

	for (const struct baseline *last = reader->vanished;
	     last < reader->vanished + USAGE_WATCHED_MAX; last++)
		if (last->id == id && (!baseline || last->time > baseline->time))
			baseline = last;
	if (baseline)
		return *baseline;
	return (struct baseline){ .id = id,
				  .time = reader->baselines_complete ? reader->started : 0 };
}

static struct watched_cgroup *find_watched(const struct reader *reader, uint64_t id)
{
	array_for_each(cgroup, &reader->watched)
		if (cgroup->last.id == id)
			return cgroup;
	return NULL;
}

static void watch(struct reader *reader, uint64_t id, const char *path)
{
	struct watched_cgroup *cgroup = find_watched(reader, id);
	char *copy;

	if (!cgroup && (!id || reader->watched.count == USAGE_WATCHED_MAX ||
			array_reserve(&reader->watched, 1)))
		return;
	copy = strdup(path);
	if (!copy)
		return;
	if (!cgroup) {
		cgroup = &reader->watched.items[reader->watched.count++];
		*cgroup = (struct watched_cgroup){ .last = baseline_of(reader, id),
						   .first_reading = true };
	}
	free(cgroup->path);
	cgroup->path = copy;
	cgroup->last_wanted = reader->request.since;
}

/* An ancestor's usage is not the sum of the watched cgroups, since others below it use CPU too. */
static void watch_with_ancestors(struct reader *reader, uint64_t id, char *path)
{
	char *slash;

	watch(reader, id, path);
	while (path[1] && (slash = strrchr(path, '/'))) {
		slash[slash == path] = '\0';
		watch(reader, id_of(reader, id, path), path);
	}
}

static void add_counters(struct reader *reader, uint64_t tag, char *path)
{
	struct cgroup_counters counters = { .id = tag };

	/* The same path in the other hierarchy stands for the same tasks. */
	array_for_each(other, &reader->counted)
		if (!strcmp(other->path, path))
			return;
	counters.path = strdup(path);
	if (counters.path && array_push(&reader->counted, counters))
		free(counters.path);
}

/* Calls @visit for each cgroup that the request lists. */
static void for_each_listed(struct reader *reader,
			    void (*visit)(struct reader *, uint64_t id, char *path))
{
	char *rest = reader->request.text, *line, *path;

	while ((line = strsep(&rest, "\n")) && rest) {
		uint64_t id = strtoull(line, &path, 16);

		if (*path == ' ')
			visit(reader, id, path + 1);
	}
}

static void add_to_scope(struct reader *reader, uint64_t id, char *path)
{
	if (*path ? scope_cpu_add_cgroup(&reader->scope, path) :
		    array_push(&reader->scope.cpus, id))
		_exit(1);
}

/* Returns true if a CPU has gone online or offline, if only for a moment. */
static bool refresh_cpus(struct reader *reader)
{
	FILE *file = fopen("/sys/devices/system/cpu/online", "re");
	char online[sizeof(reader->online)] = "";
	bool changed = file && fgets(online, sizeof(online), file) &&
		       (strcmp(online, reader->online) != 0 ||
			reader->hotplug_steps != reader->request.hotplug_steps);

	if (file)
		fclose(file);
	if (!changed || machine_read_cpus(&reader->cpus))
		return false;
	memcpy(reader->online, online, sizeof(online));
	reader->hotplug_steps = reader->request.hotplug_steps;
	reader->cpus_changed = true;
	return true;
}

/*
 * Reopens counters if their path now has another cgroup or the CPUs have changed. It also retries
 * after a failure, since a service manager enables controllers only after it creates the cgroup.
 */
static void refresh_counters(struct reader *reader)
{
	bool new_cpus = refresh_cpus(reader);

	array_for_each(counters, &reader->counted) {
		uint64_t id = id_of(reader, counters->id, counters->path);

		if (id != counters->id || new_cpus || counters->time_err) {
			cgroup_counters_read(counters, reader->request.since, &reader->entries);
			cgroup_counters_close(counters);
		}
		if (id && !counters->cpus.count)
			cgroup_counters_open(counters, &reader->mounts, id, &reader->cpus);
		watch(reader, id, counters->path);
	}
}

static void explain_counters(const struct reader *reader, char *text, size_t size)
{
	*text = '\0';
	array_for_each(counters, &reader->counted) {
		int err = counters->time_err;

		if (err) {
			snprintf(
				text, size,
				"CPU time on each CPU cannot be counted for %.200s: %s.",
				counters->path,
				err == -ENOENT || err == -EBADF ?
					"it needs a controller in its parent's cgroup.subtree_control, or under v1 the same path in the perf_event hierarchy" :
					strerror(-err));
			return;
		}
		err = counters->cycles_err;
		if (err)
			snprintf(text, size, "Cycles cannot be counted: %s.",
				 err == -ENOENT || err == -EOPNOTSUPP ?
					 "this machine has no hardware counter for them" :
					 strerror(-err));
	}
}

static void send_done(struct reader *reader)
{
	char text[512];

	explain_counters(reader, text, sizeof(text));
	send_reply(reader, USAGE_DONE, text, strlen(text) + 1);
}

static void start(struct reader *reader)
{
	for_each_listed(reader, add_counters);
	refresh_counters(reader);
	reader->cpus_changed = false;
	reader->started = clock_now();
	array_for_each(cgroup, &reader->watched) {
		cgroup->last.time = reader->started;
		cgroup_cpu_files_read(&reader->mounts, cgroup->last.id, cgroup->path,
				      &cgroup->last.totals);
	}
	send_done(reader);
	reader->baselines_complete =
		cgroup_mounts_walk(&reader->mounts.trees[HIERARCHY_V2], add_v2_baseline, reader) &&
		cgroup_mounts_walk(&reader->mounts.trees[HIERARCHY_V1], add_v1_baseline, reader);
}

/* The time of a cgroup's previous reading, aligned with the start of an interval where possible. */
static uint64_t previous_reading_time(const struct reader *reader,
				      const struct watched_cgroup *cgroup)
{
	if (!cgroup->first_reading)
		return reader->request.since;
	return cgroup->last.time == reader->started ? reader->request.start : cgroup->last.time;
}

static void read_cgroup(struct reader *reader, struct watched_cgroup *cgroup)
{
	struct baseline now = { .id = cgroup->last.id, .time = clock_now() };
	const struct usage *before = &cgroup->last.totals, *after = &now.totals;
	struct usage usage = {
		.cgroup = now.id,
		.subtree = hash_text(cgroup->path, strlen(cgroup->path)),
		.since = previous_reading_time(reader, cgroup),
		.span = now.time - cgroup->last.time,
		.cpu = USAGE_ALL_CPUS,
	};

	cgroup_cpu_files_read(&reader->mounts, now.id, cgroup->path, &now.totals);
	/* Under v1 the files are in other hierarchies, which may not have been renamed yet. */
	if (!(after->known & USAGE_TIME))
		now.totals.time = before->time;
	if (!(after->known & USAGE_LIMIT)) {
		now.totals.throttled = before->throttled;
		now.totals.throttles = before->throttles;
	}
	usage.time = time_increase(before->time, after->time);
	usage.throttled = time_increase(before->throttled, after->throttled);
	usage.throttles = time_increase(before->throttles, after->throttles);
	usage.limit = after->limit;
	usage.known = after->known;
	if (cgroup->last.time && usage.known)
		(void)array_push(&reader->entries, usage);
	cgroup->last = now;
	cgroup->first_reading = false;
}

/* A cgroup without recent waits is no longer watched, and sooner if the list is full. */
static bool is_still_wanted(const struct reader *reader, const struct watched_cgroup *cgroup)
{
	uint64_t lifetime =
		reader->watched.count < USAGE_WATCHED_MAX ? STORE_HORIZON : STORE_WINDOW_MAX;

	return cgroup->last_wanted + lifetime > reader->request.since;
}

static void read_all(struct reader *reader)
{
	size_t kept = 0;

	if (reader->scope.read_at)
		reader->reply.scope_cpu = scope_cpu_read(&reader->scope, &reader->mounts);
	array_for_each(counters, &reader->counted)
		cgroup_counters_read(counters, reader->request.since, &reader->entries);
	refresh_counters(reader);
	for_each_listed(reader, watch_with_ancestors);
	array_for_each(cgroup, &reader->watched) {
		bool exists = id_of(reader, cgroup->last.id, cgroup->path) == cgroup->last.id;

		if (exists)
			read_cgroup(reader, cgroup);
		if (exists && is_still_wanted(reader, cgroup)) {
			reader->watched.items[kept++] = *cgroup;
			continue;
		}
		if (exists)
			keep_baseline(reader, &cgroup->last);
		else if (cgroup->last.id & ID_CGROUP_V1)
			reader->vanished[reader->vanished_count++ % USAGE_WATCHED_MAX] =
				cgroup->last;
		free(cgroup->path);
	}
	reader->watched.count = kept;
}

static void send_entries(struct reader *reader)
{
	const size_t per_message = ARRAY_SIZE(reader->reply.entries);

	for (size_t at = 0; at < reader->entries.count; at += per_message)
		send_reply(reader, USAGE_ENTRIES, reader->entries.items + at,
			   MIN(reader->entries.count - at, per_message) * sizeof(struct usage));
	reader->entries.count = 0;
	if (reader->cpus_changed)
		send_reply(reader, USAGE_CPUS, reader->cpus.items,
			   reader->cpus.count * sizeof(struct cpu_place));
	reader->cpus_changed = false;
	send_done(reader);
}

static void serve(int fd, const void *unused __attribute__((unused)))
{
	static struct reader reader;
	struct rlimit files;

	/* Each CPU takes two descriptors for each cgroup that is counted. */
	getrlimit(RLIMIT_NOFILE, &files);
	files.rlim_cur = files.rlim_max;
	setrlimit(RLIMIT_NOFILE, &files);

	reader.fd = fd;
	cgroup_mounts_find(&reader.mounts);
	while (recv(fd, &reader.request, sizeof(reader.request), 0) > 0) {
		if (reader.request.topic == USAGE_START) {
			start(&reader);
		} else if (reader.request.topic == USAGE_SCOPE) {
			for_each_listed(&reader, add_to_scope);
			scope_cpu_read(&reader.scope, &reader.mounts);
		} else if (reader.request.topic == USAGE_READ) {
			read_all(&reader);
			send_entries(&reader);
		} else {
			refresh_counters(&reader);
			send_reply(&reader, USAGE_DONE, "", 1);
		}
	}
}

int usage_helper_start(struct helper_process *helper)
{
	return helper_process_start(helper, serve, NULL);
}
