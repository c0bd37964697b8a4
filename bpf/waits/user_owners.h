/* SPDX-License-Identifier: MIT */
/*
 * Has a helper process read the owner field of each user lock whose waits last, and corrects the
 * table of bpf/progs/shared/owner_table.h. That supplies the owners which no hook saw, as for a
 * site's first wait or one that is older than locktop. It runs on the poller's thread.
 */
#ifndef LOCKTOP_BPF_WAITS_USER_OWNERS_H
#define LOCKTOP_BPF_WAITS_USER_OWNERS_H

#include "bpf/waits/tracker.h"

/* Call the first once, and the second after each scan of the tracker. */
void user_owners_start(struct tracker *tracker);
void user_owners_check(struct tracker *tracker, uint64_t now);

#endif
