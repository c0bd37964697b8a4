// SPDX-License-Identifier: MIT
#include "model/cgroup/counters.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "model/base/clock.h"
#include "model/base/hash.h"

static int open_event(int folder, int cpu, uint32_t type, uint64_t config)
{
	struct perf_event_attr event = {
		.type = type,
		.size = sizeof(event),
		.config = config,
		.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
	};
	long fd;

	if (folder < 0)
		return -ENOENT;
	fd = syscall(SYS_perf_event_open, &event, folder, cpu, -1, PERF_FLAG_PID_CGROUP);
	return fd < 0 ? -errno : (int)fd;
}

/* A hybrid processor has a PMU for each type of core, which counts on those cores alone. */
static int open_cycles(int folder, int cpu)
{
	static const char *const pmus[] = { "/sys/bus/event_source/devices/cpu_core/type",
					    "/sys/bus/event_source/devices/cpu_atom/type" };
	int fd = open_event(folder, cpu, PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES);

	for (size_t i = 0; fd < 0 && i < ARRAY_SIZE(pmus); i++) {
		FILE *file = fopen(pmus[i], "re");
		uint64_t pmu;

		if (file && fscanf(file, "%" SCNu64, &pmu) == 1)
			fd = open_event(folder, cpu, PERF_TYPE_HARDWARE,
					pmu << PERF_PMU_TYPE_SHIFT | PERF_COUNT_HW_CPU_CYCLES);
		if (file)
			fclose(file);
	}
	return fd;
}

/* The root cgroup's cpu-clock event would include idle time, so its time comes from /proc/stat. */
static void read_root_times(struct cgroup_counters *counters, struct counter_reading *readings)
{
	FILE *file = fopen("/proc/stat", "re");
	uint64_t tick = SECOND / (uint64_t)sysconf(_SC_CLK_TCK), user, nice, system, irq, softirq;
	char line[512];
	size_t cpu;

	while (file && fgets(line, sizeof(line), file) && !strncmp(line, "cpu", 3))
		if (line[3] != ' ' &&
		    sscanf(line,
			   "cpu%zu %" SCNu64 " %" SCNu64 " %" SCNu64 " %*u %*u %" SCNu64
			   " %" SCNu64,
			   &cpu, &user, &nice, &system, &irq, &softirq) == 6 &&
		    cpu < counters->cpus.count)
			readings[cpu].value = (user + nice + system + irq + softirq) * tick;
	if (file)
		fclose(file);
}

void cgroup_counters_close(struct cgroup_counters *counters)
{
	array_for_each(on_cpu, &counters->cpus) {
		if (on_cpu->time.fd >= 0)
			close(on_cpu->time.fd);
		if (on_cpu->cycles.fd >= 0)
			close(on_cpu->cycles.fd);
	}
	counters->cpus.count = 0;
	counters->time_err = counters->cycles_err = 0;
}

static struct cpu_counters open_on_cpu(struct cgroup_counters *counters, int folder, int cpu,
				       bool online)
{
	struct cpu_counters on_cpu = { .time.fd = -1, .cycles.fd = -1, .online = online };

	if (!online)
		return on_cpu;
	on_cpu.cycles.fd = open_cycles(folder, cpu);
	if (on_cpu.cycles.fd < 0)
		counters->cycles_err = on_cpu.cycles.fd;
	if (counters->is_root)
		return on_cpu;
	on_cpu.time.fd = open_event(folder, cpu, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK);
	if (on_cpu.time.fd < 0)
		counters->time_err = on_cpu.time.fd;
	return on_cpu;
}

void cgroup_counters_open(struct cgroup_counters *counters, const struct cgroup_mounts *mounts,
			  uint64_t id, const cpu_places *cpus)
{
	char path[PATH_MAX];
	int folder;

	/* A v1 hierarchy that has the perf_event controller takes it away from v2. */
	if (mounts->v1_perf_event.top)
		snprintf(path, sizeof(path), "%s%s", mounts->v1_perf_event.path, counters->path);
	else
		cgroup_mounts_folder(mounts, id, counters->path, path);
	folder = open(path, O_RDONLY | O_DIRECTORY);
	counters->id = id;
	counters->is_root = cgroup_mounts_id_at(path) == 1;
	if (!array_reserve(&counters->cpus, cpus->count))
		for (size_t cpu = 0; cpu < cpus->count; cpu++)
			counters->cpus.items[counters->cpus.count++] =
				open_on_cpu(counters, folder, (int)cpu, cpus->items[cpu].online);
	if (folder >= 0)
		close(folder);
	cgroup_counters_read(counters, 0, NULL);
}

uint64_t cgroup_counters_delta(const struct counter_reading *before,
			       const struct counter_reading *after)
{
	uint64_t enabled = after->enabled - before->enabled,
		 running = after->running - before->running;
	uint64_t delta = after->value - before->value;

	/* On a CPU where the cgroup did not run, all three differences are 0, and that is exact. */
	if (!running || running >= enabled)
		return delta;
	return (uint64_t)((double)delta * (double)enabled / (double)running);
}

static bool read_delta(struct counter *counter, uint64_t *delta)
{
	struct counter_reading now;

	if (counter->fd < 0 || read(counter->fd, &now, sizeof(now)) != sizeof(now))
		return false;
	*delta = cgroup_counters_delta(&counter->last, &now);
	counter->last = now;
	return true;
}

int cgroup_counters_read(struct cgroup_counters *counters, uint64_t since, usages *list)
{
	const uint64_t now = clock_now();
	const struct usage common = { .cgroup = counters->id,
				      .subtree = hash_text(counters->path, strlen(counters->path)),
				      .since = since,
				      .span = now - counters->read_at };
	struct counter_reading *root = calloc(counters->cpus.count + 1, sizeof(*root));
	int err = root ? 0 : -ENOMEM;

	counters->read_at = now;
	if (root && counters->is_root)
		read_root_times(counters, root);
	for (size_t cpu = 0; !err && cpu < counters->cpus.count; cpu++) {
		struct cpu_counters *on_cpu = &counters->cpus.items[cpu];
		struct usage usage = common;

		usage.cpu = (uint16_t)cpu;
		if (root[cpu].value) {
			usage.time = on_cpu->time.last.value ?
					     root[cpu].value - on_cpu->time.last.value :
					     0;
			on_cpu->time.last = root[cpu];
		}
		if (root[cpu].value || read_delta(&on_cpu->time, &usage.time))
			usage.known |= USAGE_TIME;
		if (read_delta(&on_cpu->cycles, &usage.cycles))
			usage.known |= USAGE_CYCLES;
		if (on_cpu->online && list && list->count < USAGES_MAX)
			err = array_push(list, usage);
	}
	free(root);
	return err;
}
