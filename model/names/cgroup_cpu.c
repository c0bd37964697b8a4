// SPDX-License-Identifier: MIT
#include "model/names/cgroup_cpu.h"

#include <inttypes.h>
#include <libcgroup.h>

#include "model/clock.h"

void cgroup_folder(char folder[PATH_MAX], const struct cgroup_layout *layout, uint64_t id,
		   const char *path)
{
	/* The root has a v2 id even where there is only v1. */
	bool v1 = id & ID_CGROUP_V1 || !layout->trees[CGROUP_TREE_V2].top;

	snprintf(folder, PATH_MAX, "%s%s",
		 layout->trees[v1 ? CGROUP_TREE_V1 : CGROUP_TREE_V2].mount, path);
}

/* The first line of a controller's file, or "". */
static const char *read_value(char value[64], const char *controller, const char *path,
			      const char *file)
{
	void *handle = NULL;

	if (cgroup_read_value_begin(controller, path, (char *)file, &handle, value, 64))
		*value = '\0';
	if (handle)
		cgroup_read_value_end(&handle);
	return value;
}

/* Every v2 cgroup has this, also without the cpu controller, where libcgroup cannot find it. */
static bool read_v2_time(const char *folder, uint64_t *time)
{
	char path[PATH_MAX + 16];
	bool found;
	FILE *file;

	snprintf(path, sizeof(path), "%s/cpu.stat", folder);
	file = fopen(path, "re");
	if (!file)
		return false;
	found = fscanf(file, "usage_usec %" SCNu64, time) == 1;
	fclose(file);
	*time *= MICROSECOND;
	return found;
}

static bool read_limit(const char *path, uint64_t *limit)
{
	char quota[64], period[64];
	const char *microseconds;

	if (*read_value(quota, "cpu", path, "cpu.max"))
		microseconds = strchrnul(quota, ' ');
	else if (*read_value(quota, "cpu", path, "cpu.cfs_quota_us"))
		microseconds = read_value(period, "cpu", path, "cpu.cfs_period_us");
	else
		return false;
	/* No limit is "max" in v2 and -1 in v1. */
	if (strtod(quota, NULL) > 0 && strtod(microseconds, NULL) > 0)
		*limit = (uint64_t)(strtod(quota, NULL) / strtod(microseconds, NULL) * SECOND);
	return true;
}

static void read_throttling(const char *path, struct usage *totals)
{
	struct cgroup_stat line;
	void *handle = NULL;

	for (int err = cgroup_read_stats_begin("cpu", path, &handle, &line); !err;
	     err = cgroup_read_stats_next(&handle, &line)) {
		uint64_t value = strtoull(line.value, NULL, 10);

		if (!strcmp(line.name, "nr_throttled"))
			totals->throttles = value;
		else if (!strcmp(line.name, "throttled_usec"))
			totals->throttled = value * MICROSECOND;
		else if (!strcmp(line.name, "throttled_time"))
			totals->throttled = value;
	}
	if (handle)
		cgroup_read_stats_end(&handle);
}

void cgroup_cpu_read(const struct cgroup_layout *layout, uint64_t id, const char *path,
		     struct usage *totals)
{
	char folder[PATH_MAX], value[64];

	*totals = (struct usage){ 0 };
	cgroup_folder(folder, layout, id, path);
	/* In v1 these are other hierarchies, in which a service or container has the same path. */
	if (read_v2_time(folder, &totals->time)) {
		totals->known |= USAGE_TIME;
	} else if (*read_value(value, "cpuacct", path, "cpuacct.usage")) {
		totals->time = strtoull(value, NULL, 10);
		totals->known |= USAGE_TIME;
	}
	if (read_limit(path, &totals->limit)) {
		read_throttling(path, totals);
		totals->known |= USAGE_LIMIT;
	}
}
