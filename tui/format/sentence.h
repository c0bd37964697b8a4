/* SPDX-License-Identifier: MIT */
/*
 * Puts insights into words, for the screen and for every report.
 */
#ifndef LOCKTOP_TUI_FORMAT_SENTENCE_H
#define LOCKTOP_TUI_FORMAT_SENTENCE_H

#include "model/insights/insight.h"
#include "tui/format/text.h"

/* Names are as the machine gave them, so the result needs text_clean() or its like. */
const char *sentence_of(char out[TEXT_MAX], const struct insight *insight,
			const struct store *store);

/* A task, lock or cgroup as it stands in a sentence. The id may be a fixed one. */
const char *sentence_name(char out[TEXT_MAX], const struct store *store, enum name_kind kind,
			  uint64_t id);

/* One fact as it stands in the sentence. */
const char *sentence_fact(char out[TEXT_MAX], const struct fact *fact, const struct store *store);

#endif
