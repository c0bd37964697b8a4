/* SPDX-License-Identifier: MIT */
/*
 * Puts insights into words, for the screen and for every report. Each function fills and returns
 * the caller's buffer. Names are as the machine gave them, so the text needs cleaning.
 */
#ifndef LOCKTOP_TUI_FORMAT_SENTENCE_H
#define LOCKTOP_TUI_FORMAT_SENTENCE_H

#include "model/insights/insight.h"
#include "tui/format/text.h"

const char *sentence_of(char out[TEXT_MAX], const struct insight *insight,
			const struct store *store);

const char *sentence_statement(char out[TEXT_MAX], const struct statement *statement,
			       const struct store *store);

/* The whole verdict: its headline, and then its detail. */
const char *sentence_verdict(char out[TEXT_MAX], const struct verdict *verdict,
			     const struct store *store);

/* Names a task, lock or cgroup within a sentence. @id may be a fixed id, such as ID_IRQ. */
const char *sentence_name(char out[TEXT_MAX], const struct store *store, enum name_kind kind,
			  uint64_t id);

const char *sentence_fact(char out[TEXT_MAX], const struct fact *fact, const struct store *store);

#endif
