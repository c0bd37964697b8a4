// SPDX-License-Identifier: MIT
#include "model/data/machine.h"

#include <errno.h>
#include <glob.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#define CPU_DIR "/sys/devices/system/cpu/"

/* The last number in a file that holds one number or a list of ranges, or @missing. */
static int last_number(const char *path, int missing)
{
	FILE *file = fopen(path, "re");
	char text[4096] = "", *last = text;

	if (!file)
		return missing;
	if (fgets(text, sizeof(text), file))
		for (char *at = text; *at; at++)
			if (at > text && (*at == '-' || *at == ','))
				last = at + 1;
	fclose(file);
	return *last ? (int)strtol(last, NULL, 10) : missing;
}

static int node_of(int cpu)
{
	char pattern[64];
	glob_t found;
	int node = 0; /* a kernel without NUMA has no links, and one node */

	snprintf(pattern, sizeof(pattern), CPU_DIR "cpu%d/node[0-9]*", cpu);
	if (!glob(pattern, 0, NULL, &found))
		node = (int)strtol(strrchr(found.gl_pathv[0], '/') + strlen("/node"), NULL, 10);
	globfree(&found);
	return node;
}

static struct cpu_place place_of(int cpu)
{
	char path[96];
	int socket;

	/* Only a CPU that is online has a topology. */
	snprintf(path, sizeof(path), CPU_DIR "cpu%d/topology/physical_package_id", cpu);
	socket = last_number(path, -2);
	if (socket == -2)
		return (struct cpu_place){ -1, -1, false };
	return (struct cpu_place){ socket < 0 ? 0 : socket, node_of(cpu), true };
}

int machine_read_cpus(cpu_places *cpus)
{
	int last = last_number(CPU_DIR "possible", (int)sysconf(_SC_NPROCESSORS_CONF) - 1);

	cpus->count = 0;
	for (int cpu = 0; cpu <= last && cpu < MACHINE_CPUS_MAX; cpu++)
		if (array_push(cpus, place_of(cpu)))
			return -ENOMEM;
	return 0;
}

int machine_update_cpus(struct machine *machine, const cpu_places *cpus)
{
	machine->online_cpus = 0;
	for (size_t cpu = 0; cpu < cpus->count; cpu++) {
		const struct cpu_place *place = &cpus->items[cpu];

		if (cpu == machine->cpus.count && array_push(&machine->cpus, *place))
			return -ENOMEM;
		if (place->socket >= 0)
			machine->cpus.items[cpu] = *place;
		machine->cpus.items[cpu].online = place->online;
		machine->online_cpus += place->online;
	}
	return 0;
}

int machine_read(struct machine *machine)
{
	struct utsname system;

	uname(&system);
	snprintf(machine->host, sizeof(machine->host), "%s", system.nodename);
	snprintf(machine->release, sizeof(machine->release), "%s", system.release);
	snprintf(machine->arch, sizeof(machine->arch), "%s", system.machine);
	machine->online_cpus = (unsigned int)sysconf(_SC_NPROCESSORS_ONLN);
	return machine_read_cpus(&machine->cpus);
}

int machine_note(struct machine *machine, const char *note)
{
	int err = note_list_add(&machine->notes, note);

	machine->start_notes = machine->notes.count;
	return err;
}

void machine_feature(struct machine *machine, const char *topic, enum support support,
		     const char *format, ...)
{
	struct feature feature = { topic, support, NULL };
	va_list args;
	int length;

	if (array_reserve(&machine->features, 1))
		return;
	va_start(args, format);
	length = vasprintf(&feature.text, format, args);
	va_end(args);
	if (length < 0)
		return;
	machine->features.items[machine->features.count++] = feature;
	if (support == SUPPORT_MISSING)
		machine_note(machine, feature.text);
}

void machine_free(struct machine *machine)
{
	note_list_free(&machine->notes);
	free(machine->scope);
	machine->scope = NULL;
	array_for_each(feature, &machine->features)
		free(feature->text);
	array_free(&machine->features);
	array_free(&machine->cpus);
}
