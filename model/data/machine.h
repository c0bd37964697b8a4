/* SPDX-License-Identifier: MIT */
/*
 * The machine that was traced, and what could not be seen on it. It is filled in before the first
 * sample. From then on the store owns it, and the main thread changes only its CPUs and notes.
 */
#ifndef LOCKTOP_MODEL_DATA_MACHINE_H
#define LOCKTOP_MODEL_DATA_MACHINE_H

#include <stdbool.h>
#include <stdint.h>

#include "model/data/note_list.h"
#include "model/data/wait_type.h"

#define MACHINE_CPUS_MAX 8192

struct cpu_place {
	int socket, node; /* -1 where unknown, as for a CPU that is offline */
	bool online;
};

/* Indexed by CPU number, for every possible CPU. */
typedef ARRAY(struct cpu_place) cpu_places;

enum support {
	SUPPORT_FULL,
	SUPPORT_LIMITED, /* a detail is missing, which only --check mentions */
	SUPPORT_MISSING, /* figures or names suffer, so that every report has a note */
	SUPPORT_FATAL,
};

/* One line of --check. */
struct feature {
	const char *topic;
	enum support support;
	char *text; /* includes the remedy if something is missing */
};

struct machine {
	char host[65], release[65], arch[65];
	unsigned int online_cpus;
	cpu_places cpus;
	class_set classes;	/* those that were traced */
	unsigned int frequency; /* of the CPU profiler in Hz, or 0 if it is off */
	bool spinlocks_silent;	/* the kernel's spinlocks fire no tracepoint here */
	bool filtered;		/* a scope or a filter in the kernel let only some waits through */
	char *scope;	    /* describes the filter, as in "process 7; type mutex"; may be NULL */
	uint64_t map_bytes; /* kernel memory that tracing takes */
	/* The addresses that a vmlinux would give names to. There are none in a replay. */
	uint64_t unnamed_start, unnamed_end;
	note_list notes;
	size_t start_notes; /* how many of the notes were known at the start; those come first */
	ARRAY(struct feature) features;
};

/* Describes the machine that this runs on. */
int machine_read(struct machine *machine);

int machine_read_cpus(cpu_places *cpus);

/* A CPU that has gone offline keeps its socket and node, which its earlier waits need. */
int machine_update_cpus(struct machine *machine, const cpu_places *cpus);

/* Adds a note before the first sample. Later notes arrive in samples. */
int machine_note(struct machine *machine, const char *note);
void machine_feature(struct machine *machine, const char *topic, enum support support,
		     const char *format, ...) __attribute__((format(printf, 4, 5)));
void machine_free(struct machine *machine);

#endif
