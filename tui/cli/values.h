/* SPDX-License-Identifier: MIT */
/*
 * Parses the values of options, ignoring blanks around them. Each parser returns 0, or a negative
 * errno value with an error that quotes the bad value.
 */
#ifndef LOCKTOP_TUI_CLI_VALUES_H
#define LOCKTOP_TUI_CLI_VALUES_H

#include "model/base/error.h"
#include "model/query/filter.h"

struct argument {
	const char *option; /* for messages, such as "-d" or "--delay" */
	char *text;
	struct error *error;
};

int value_number(const struct argument *argument, unsigned int least, unsigned int most,
		 unsigned int *number);

/* Parses a number up to 100, such as "2" or "0.5%". */
int value_percent(const struct argument *argument, double least, double *percent);

/* Parses seconds, such as "2.5", or numbers with units, such as "500ms" and "1h30m". */
int value_time(const struct argument *argument, uint64_t least, uint64_t most, uint64_t *ns);

/* Returns the bytes in a size with a unit, such as "500M", "1.5G" or "2GiB", or else 0. */
uint64_t value_size(const char *text);

/* Splits a list at commas and blanks, in place, and calls @read for each item. */
typedef int item_reader(const struct argument *item, void *context);
int value_list(const struct argument *argument, item_reader *read, void *context);

/* As value_list(), but an item may contain blanks. In both, "\," is a comma within an item. */
int value_names(const struct argument *argument, item_reader *read, void *context);

/* Returns @word without the ending of a plural, if it has one. */
#define VALUE_WORD_MAX 32
const char *value_singular(char out[VALUE_WORD_MAX], const char *word);

/* Appends the numbers of a list to @numbers. With @ranges, an item may be like "2-5". */
int value_numbers(const struct argument *argument, uint32_t least, uint32_t most, bool ranges,
		  filter_numbers *numbers);

/* Sets an error that lists the choices which @name_of returns before NULL, except "". */
int value_refuse(const struct argument *argument, const char *(*name_of)(size_t index));

#endif
