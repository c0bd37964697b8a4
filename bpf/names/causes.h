/* SPDX-License-Identifier: MIT */
/*
 * Names the cause of a holder's state: the device of its I/O, or the cgroup whose CPU limit or low
 * weight holds it back. Everything is read from kernel memory, since cgroupfs may itself be stuck.
 * After the start it runs on the poller's thread.
 */
#ifndef LOCKTOP_BPF_NAMES_CAUSES_H
#define LOCKTOP_BPF_NAMES_CAUSES_H

#include "bpf/kernel/tracer.h"
#include "model/cgroup/mounts.h"
#include "model/data/holder_state.h"
#include "model/data/name.h"

struct cause_names {
	struct tracer *tracer;
	uint64_t top; /* the id of the cgroup where the cpu controller is mounted, or 0 */
	const struct cpu_controller *controller;
	ARRAY(struct cause) known;
	struct idmap index; /* by address */
	struct {
		uint32_t bd_disk, part0, device_name;
		uint32_t parent, cgroup, shares, quota, period, throttled_queues, nr_throttled;
		uint32_t kn, kn_id, kn_name;
	} offsets;
};

/* Call it once the programs are loaded, and before any of them calls cause_find(). */
void cause_names_start(struct cause_names *names, struct tracer *tracer,
		       const struct cgroup_mounts *mounts);
void cause_names_free(struct cause_names *names);

/*
 * Returns the id of the cause, whose name it adds to @into, or ID_NONE if none is certain.
 * @address is what cause_find() gave for a holder in @state a moment ago, and may be 0.
 */
uint64_t cause_names_use(struct cause_names *names, enum holder_state state, uint64_t address,
			 struct name_table *into);

#endif
