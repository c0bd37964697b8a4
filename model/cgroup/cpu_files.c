// SPDX-License-Identifier: MIT
#include "model/cgroup/cpu_files.h"

#include <stdio.h>

#include "model/base/clock.h"

/* Sets @text to the start of a cgroup's file. Returns false if there is no such file. */
static bool read_file(char text[1024], const struct cgroup_mount *mount, const char *path,
		      const char *name)
{
	char full_path[2 * PATH_MAX];
	FILE *file;

	snprintf(full_path, sizeof(full_path), "%s%s/%s", mount->path, path, name);
	file = mount->top ? fopen(full_path, "re") : NULL;
	*text = '\0';
	if (file) {
		text[fread(text, 1, 1023, file)] = '\0';
		fclose(file);
	}
	return *text;
}

/* The number that follows @key in the text of cpu.stat, or 0. */
static uint64_t stat_value(const char *text, const char *key)
{
	const char *line = strstr(text, key);

	return line ? strtoull(line + strlen(key), NULL, 10) : 0;
}

static bool read_time(const struct cgroup_mounts *mounts, uint64_t id, const char *path,
		      uint64_t *time)
{
	char text[1024];

	/* Every v2 cgroup has cpu.stat, even without the cpu controller. */
	if (!(id & ID_CGROUP_V1) && read_file(text, &mounts->trees[HIERARCHY_V2], path, "cpu.stat"))
		*time = stat_value(text, "usage_usec ") * MICROSECOND;
	else if (read_file(text, &mounts->v1_cpuacct, path, "cpuacct.usage"))
		*time = strtoull(text, NULL, 10);
	else
		return false;
	return true;
}

static bool read_limit(const struct cgroup_mount *mount, const char *path, struct usage *totals)
{
	char quota[1024], text[1024];
	double period;

	if (read_file(quota, mount, path, "cpu.max"))
		period = strtod(strchrnul(quota, ' '), NULL);
	else if (read_file(quota, mount, path, "cpu.cfs_quota_us") &&
		 read_file(text, mount, path, "cpu.cfs_period_us"))
		period = strtod(text, NULL);
	else
		return false;
	/* An unlimited quota reads "max" in v2 and -1 in v1. */
	if (strtod(quota, NULL) > 0 && period > 0)
		totals->limit = (uint64_t)(strtod(quota, NULL) / period * SECOND);
	read_file(text, mount, path, "cpu.stat");
	totals->throttles = stat_value(text, "nr_throttled ");
	totals->throttled = stat_value(text, "throttled_usec ") * MICROSECOND ?:
				    stat_value(text, "throttled_time ");
	return true;
}

/* In v1, cpu and cpuacct may be other hierarchies. A service has the same path in each. */
void cgroup_cpu_files_read(const struct cgroup_mounts *mounts, uint64_t id, const char *path,
			   struct usage *totals)
{
	*totals = (struct usage){ 0 };
	if (read_time(mounts, id, path, &totals->time))
		totals->known |= USAGE_TIME;
	if (read_limit(mounts->v1_cpu.top ? &mounts->v1_cpu : &mounts->trees[HIERARCHY_V2], path,
		       totals))
		totals->known |= USAGE_LIMIT;
}
