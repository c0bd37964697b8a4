/* SPDX-License-Identifier: MIT */
/*
 * Divides the ended waits of one entry among several keys, where only a sample tells which wait
 * belongs to which. Counts stay whole numbers, and the shares add up to the entry exactly.
 */
#ifndef LOCKTOP_MODEL_DATA_ENTRY_SPLIT_H
#define LOCKTOP_MODEL_DATA_ENTRY_SPLIT_H

#include "model/data/sample.h"

/*
 * Fills in @count @shares, which have only their keys, in proportion to @weights above 0. A share
 * may get no wait. The caller frees their histograms, even after a failure.
 */
int entry_split(const struct sample_entry *entry, struct sample_entry *shares,
		const uint64_t *weights, size_t count);

#endif
