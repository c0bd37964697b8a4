/* SPDX-License-Identifier: MIT */
/*
 * Computes the histograms of a table's rows. That takes a pass over the whole window, so it is done
 * on demand. Only table.c calls this, and the rows own the histograms.
 */
#ifndef LOCKTOP_MODEL_QUERY_ROW_HISTOGRAMS_H
#define LOCKTOP_MODEL_QUERY_ROW_HISTOGRAMS_H

#include "model/query/row.h"

/* Fills in the histograms that the @count rows listed in @wanted still lack. */
int row_histograms_fill(row_array *rows, const uint32_t *wanted, size_t count,
			const struct selection *selection, const row_indexes *row_of_item);

#endif
