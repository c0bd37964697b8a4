/* SPDX-License-Identifier: MIT */
/*
 * Empties the tables in which the hooks add up waits. It runs on the poller's thread.
 */
#ifndef LOCKTOP_BPF_CORE_ROW_TABLES_H
#define LOCKTOP_BPF_CORE_ROW_TABLES_H

#include "bpf/core/wait_maps.h"

/* The arguments last only for the call. @labels is NULL for waits that found no row. */
typedef void row_receiver(void *context, const struct wait_labels *labels,
			  const struct sample_entry *waits, uint64_t weight);

/* After wait_maps_next_generation(): hands over and clears the rows of the generation before. */
int row_tables_drain(struct wait_maps *maps, row_receiver *receive, void *context);

#endif
