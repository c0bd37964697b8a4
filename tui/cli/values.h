/* SPDX-License-Identifier: MIT */
/*
 * Reads the values of options. Blanks around a value do not count. Each call returns 0, or a
 * negative errno value with a reason that names the value at fault.
 */
#ifndef LOCKTOP_TUI_CLI_VALUES_H
#define LOCKTOP_TUI_CLI_VALUES_H

#include "model/base/error.h"
#include "model/query/filter.h"

struct argument {
	const char *option; /* as the user knows it, such as "--delay" */
	char *text;
	struct error *error;
};

int value_number(const struct argument *argument, unsigned int least, unsigned int most,
		 unsigned int *number);

/* Seconds, such as "2.5", or numbers with units, such as "500ms" and "1h30m". */
int value_time(const struct argument *argument, uint64_t least, uint64_t most, uint64_t *ns);

/* Splits a list at commas and blanks, in place, and passes on each item. */
typedef int item_reader(const struct argument *item, void *context);
int value_list(const struct argument *argument, item_reader *read, void *context);

/* The same for names, which may hold blanks, and commas that are written as "\,". */
int value_names(const struct argument *argument, item_reader *read, void *context);

/* Returns @word without the ending of a plural, if it has one. */
#define VALUE_WORD_MAX 32
const char *value_singular(char out[VALUE_WORD_MAX], const char *word);

/* Adds the numbers of a list. With @ranges, an item may be like "2-5". */
int value_numbers(const struct argument *argument, uint32_t least, uint32_t most, bool ranges,
		  filter_numbers *numbers);

/* Fails, and lists the choices that @name_of gives until it returns NULL. "" is left out. */
int value_refuse(const struct argument *argument, const char *(*name_of)(size_t index));

#endif
