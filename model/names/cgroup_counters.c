// SPDX-License-Identifier: MIT
#include "model/names/cgroup_counters.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libcgroup.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "model/clock.h"
#include "model/names/cgroup_cpu.h"

void cgroup_counters_open(struct cgroup_counters *counters, const struct cgroup_layout *layout,
			  uint64_t id, const char *path)
{
	char folder[PATH_MAX], *mount = NULL;

	/* A v1 hierarchy that has the perf_event controller takes it away from v2. */
	if (cgroup_get_subsys_mount_point("perf_event", &mount))
		cgroup_folder(folder, layout, id, path);
	else
		snprintf(folder, sizeof(folder), "%s%s", mount, path);
	free(mount);
	*counters = (struct cgroup_counters){ .folder = open(folder, O_RDONLY | O_DIRECTORY),
					      .is_root = cgroup_id_at(folder) == 1 };
	if (counters->folder < 0)
		counters->folder = -ENOENT;
}

static int open_event(int folder, int cpu, uint32_t type, uint64_t config)
{
	struct perf_event_attr event = {
		.type = type,
		.size = sizeof(event),
		.config = config,
		.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
	};
	long fd = folder < 0 ? folder :
			       syscall(SYS_perf_event_open, &event, folder, cpu, -1,
				       PERF_FLAG_PID_CGROUP);

	return fd < 0 && folder >= 0 ? -errno : (int)fd;
}

/* A hybrid processor has a unit for each type of core, which counts on those cores alone. */
static int open_cycles(int folder, int cpu)
{
	static const char *const units[] = { "/sys/bus/event_source/devices/cpu_core/type",
					     "/sys/bus/event_source/devices/cpu_atom/type" };
	int fd = open_event(folder, cpu, PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES);

	for (size_t i = 0; fd < 0 && i < ARRAY_SIZE(units); i++) {
		FILE *file = fopen(units[i], "re");
		uint64_t unit;

		if (file && fscanf(file, "%" SCNu64, &unit) == 1)
			fd = open_event(folder, cpu, PERF_TYPE_HARDWARE,
					unit << PERF_PMU_TYPE_SHIFT | PERF_COUNT_HW_CPU_CYCLES);
		if (file)
			fclose(file);
	}
	return fd;
}

static void replace(struct counter *counter, int fd)
{
	if (counter->fd >= 0)
		close(counter->fd);
	*counter = (struct counter){ .fd = fd < 0 ? -1 : fd };
}

/* The root's clock would count idle time too, so its time comes from the scheduler's accounts. */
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

void cgroup_counters_follow(struct cgroup_counters *counters, const cpu_places *cpus)
{
	for (size_t cpu = 0; cpu < cpus->count; cpu++) {
		struct cpu_counters *own;
		int time, cycles;

		if (cpu == counters->cpus.count &&
		    array_push(&counters->cpus,
			       (struct cpu_counters){ .time.fd = -1, .cycles.fd = -1 }))
			return;
		own = &counters->cpus.items[cpu];
		if (own->online == cpus->items[cpu].online)
			continue;
		own->online = !own->online;
		time = own->online && !counters->is_root ?
			       open_event(counters->folder, (int)cpu, PERF_TYPE_SOFTWARE,
					  PERF_COUNT_SW_CPU_CLOCK) :
			       -1;
		cycles = own->online ? open_cycles(counters->folder, (int)cpu) : -1;
		if (own->online && !counters->is_root && time < 0)
			counters->time_err = time;
		if (own->online && cycles < 0)
			counters->cycles_err = cycles;
		replace(&own->time, time);
		replace(&own->cycles, cycles);
	}
}

uint64_t counter_gain(const struct counter_reading *before, const struct counter_reading *after)
{
	uint64_t enabled = after->enabled - before->enabled,
		 running = after->running - before->running;
	uint64_t gain = after->value - before->value;

	/* All three stand still on a CPU where the cgroup does not run, which is a true zero. */
	return running && running < enabled ?
		       (uint64_t)((double)gain * (double)enabled / (double)running) :
		       gain;
}

static bool advance(struct counter *counter, uint64_t *gain)
{
	struct counter_reading now;

	if (counter->fd < 0 || read(counter->fd, &now, sizeof(now)) != sizeof(now))
		return false;
	*gain = counter_gain(&counter->last, &now);
	counter->last = now;
	return true;
}

int cgroup_counters_read(struct cgroup_counters *counters, struct usage pattern, usages *list)
{
	struct counter_reading *root = calloc(counters->cpus.count + 1, sizeof(*root));
	int err = root ? 0 : -ENOMEM;

	if (root && counters->is_root)
		read_root_times(counters, root);
	for (size_t cpu = 0; !err && cpu < counters->cpus.count; cpu++) {
		struct cpu_counters *own = &counters->cpus.items[cpu];
		struct usage usage = pattern;

		usage.cpu = (uint16_t)cpu;
		if (root[cpu].value) {
			usage.time =
				own->time.last.value ? root[cpu].value - own->time.last.value : 0;
			own->time.last = root[cpu];
		}
		if (root[cpu].value || advance(&own->time, &usage.time))
			usage.known |= USAGE_TIME;
		if (advance(&own->cycles, &usage.cycles))
			usage.known |= USAGE_CYCLES;
		if (own->online)
			err = array_push(list, usage);
	}
	free(root);
	return err;
}
