/* SPDX-License-Identifier: MIT */
/*
 * The ways in which a lock can get its name. Private to bpf/names/.
 */
#ifndef LOCKTOP_BPF_NAMES_NAMERS_H
#define LOCKTOP_BPF_NAMES_NAMERS_H

#include "bpf/names/locks.h"

struct naming {
	struct lock_names *names;
	const struct wait_labels *labels;
	const struct lock_label *lock; /* of those */
	enum wait_type type;
	char text[256];
	char object[PATH_MAX];
};

/* Sets the text to @prefix and the way to the lock at @offset in @type, if one is there. */
bool naming_try(struct naming *naming, const char *prefix, __u32 type, uint64_t offset);

/* These know locks that live as long as the machine, or are proven by their address alone. */
bool name_per_cpu(struct naming *naming);
bool name_zone(struct naming *naming);
bool name_lru(struct naming *naming);
bool name_page_table(struct naming *naming);
bool name_futex(struct naming *naming);

#endif
