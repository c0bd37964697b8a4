/* SPDX-License-Identifier: MIT */
/*
 * What a row is called where no columns tell of it: in a breadcrumb, a heading or a short list.
 */
#ifndef LOCKTOP_TUI_FORMAT_TITLE_H
#define LOCKTOP_TUI_FORMAT_TITLE_H

#include "model/query/table.h"
#include "tui/format/text.h"

/* As in "postgres[811]". The text is as the machine gave it. */
const char *title_of(char out[TEXT_MAX], const struct table *table, const struct row *row);

/* As in "task". */
const char *title_noun(enum grouping grouping);

#endif
