// SPDX-License-Identifier: MIT
#include "model/cgroup/scope_cpu.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <sys/param.h>
#include <unistd.h>

#include "model/base/clock.h"
#include "model/base/str.h"
#include "model/cgroup/cpu_files.h"

/* The first columns of a CPU's line in /proc/stat. */
enum {
	STAT_USER,
	STAT_NICE,
	STAT_SYSTEM,
	STAT_IDLE,
	STAT_IOWAIT,
	STAT_IRQ,
	STAT_SOFTIRQ,
	STAT_COLUMNS
};

int scope_cpu_add_cgroup(struct scope_cpu *scope, const char *path)
{
	char *copy;

	array_for_each(cgroup, &scope->cgroups)
		if (!strcmp(cgroup->path, path))
			return 0;
	copy = array_reserve(&scope->cgroups, 1) ? NULL : strdup(path);
	if (!copy)
		return -ENOMEM;
	scope->cgroups.items[scope->cgroups.count++] = (struct scope_cgroup){ .path = copy };
	return 0;
}

/* A cgroup's usage includes that of its descendants. */
static bool is_below_another(const struct scope_cpu *scope, const struct scope_cgroup *cgroup)
{
	array_for_each(other, &scope->cgroups) {
		const char *rest = str_after_prefix(cgroup->path, other->path);

		if (other != cgroup && rest && (*rest == '/' || !other->path[1]))
			return true;
	}
	return false;
}

/* Where both hierarchies have the path, the tasks may be in only one, so the larger time counts. */
static bool add_cgroup_time(struct scope_cgroup *cgroup, const struct cgroup_mounts *mounts,
			    uint64_t *time)
{
	bool exists = false, known = false;
	uint64_t most = 0;

	for (enum cgroup_version version = 0; version < CGROUP_VERSIONS; version++) {
		uint64_t tag = version == HIERARCHY_V1 ? ID_CGROUP_V1 : 0, id, before;
		char folder[PATH_MAX];
		struct usage totals;

		if (!mounts->trees[version].top)
			continue;
		cgroup_mounts_folder(mounts, tag, cgroup->path, folder);
		id = cgroup_mounts_id_at(folder);
		cgroup_cpu_files_read(mounts, tag, cgroup->path, &totals);
		exists |= id != ID_NONE;
		if (!id || !(totals.known & USAGE_TIME))
			continue;
		/* A cgroup that was made again, as when a service restarts, began at zero. */
		before = id == cgroup->ids[version] ? cgroup->times[version] : 0;
		most = MAX(most, time_increase(before, totals.time));
		cgroup->ids[version] = id;
		cgroup->times[version] = totals.time;
		known = true;
	}
	*time += most;
	return known || !exists;
}

static bool read_cgroups(struct scope_cpu *scope, const struct cgroup_mounts *mounts,
			 uint64_t *time)
{
	bool known = true;

	array_for_each(cgroup, &scope->cgroups)
		if (!is_below_another(scope, cgroup))
			known &= add_cgroup_time(cgroup, mounts, time);
	return known;
}

/* Takes what follows "cpu" on a line: a CPU's number, or none for the sum of all, and the ticks. */
static uint64_t busy_ticks(const struct scope_cpu *scope, char *line)
{
	bool wanted = !scope->cpus.count && !isdigit(*line);
	uint64_t ticks = 0;

	if (isdigit(*line)) {
		unsigned long number = strtoul(line, &line, 10);

		array_for_each(cpu, &scope->cpus)
			wanted |= *cpu == number;
	}
	for (int column = 0; wanted && column < STAT_COLUMNS; column++) {
		uint64_t value = strtoull(line, &line, 10);

		ticks += column == STAT_IDLE || column == STAT_IOWAIT ? 0 : value;
	}
	return ticks;
}

static bool read_cpus(struct scope_cpu *scope, uint64_t *time)
{
	FILE *file = fopen("/proc/stat", "re");
	uint64_t ticks = 0, before = scope->busy;
	size_t lines = 0;
	char line[512];

	if (!file)
		return false;
	for (; fgets(line, sizeof(line), file) && !strncmp(line, "cpu", 3); lines++)
		ticks += busy_ticks(scope, line + 3);
	fclose(file);
	scope->busy = ticks * (SECOND / (uint64_t)sysconf(_SC_CLK_TCK));
	*time = scope->busy - before;
	/* A CPU's line comes and goes with the CPU, and takes its whole past along. */
	return lines && scope->busy >= before &&
	       *time <= 2 * lines * (clock_now() - scope->read_at) + SECOND;
}

struct time_spent scope_cpu_read(struct scope_cpu *scope, const struct cgroup_mounts *mounts)
{
	uint64_t time = 0, since = scope->read_at;
	bool known =
		scope->cgroups.count ? read_cgroups(scope, mounts, &time) : read_cpus(scope, &time);

	scope->read_at = clock_now();
	return known && since ? (struct time_spent){ time, scope->read_at - since } :
				(struct time_spent){ 0 };
}
