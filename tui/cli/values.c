// SPDX-License-Identifier: MIT
#include "tui/cli/values.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <strings.h>

#define BLANKS " \t\r\n"

static bool is_blank(const char *text)
{
	return !text[strspn(text, BLANKS)];
}

/* Returns whether @text starts with an unsigned integer, and sets @end to what follows it. */
static bool read_integer(const char *text, uint64_t *number, char **end)
{
	text += strspn(text, BLANKS);
	errno = 0;
	*number = strtoull(text, end, 10);
	return isdigit((unsigned char)*text) && !errno;
}

int value_number(const struct argument *argument, unsigned int least, unsigned int most,
		 unsigned int *number)
{
	uint64_t value;
	char *end;

	if (read_integer(argument->text, &value, &end) && is_blank(end) && value >= least &&
	    value <= most) {
		*number = (unsigned int)value;
		return 0;
	}
	return error_set(argument->error, -EINVAL,
			 "%s takes a whole number from %u to %u, not '%.100s'", argument->option,
			 least, most, argument->text);
}

int value_percent(const struct argument *argument, double least, double *percent)
{
	char *end;
	double value = strtod(argument->text, &end);

	end += strspn(end, BLANKS);
	if (is_blank(end + (*end == '%')) && value >= least && value <= 100 &&
	    !strpbrk(argument->text, "xX")) {
		*percent = value;
		return 0;
	}
	return error_set(argument->error, -EINVAL,
			 "%s takes a percentage from %g to 100, such as 2 or 0.5, not '%.100s'",
			 argument->option, least, argument->text);
}

/* Returns the nanoseconds in the unit that starts @text, or 0. Sets @end past the unit. */
static uint64_t read_unit(char *text, char **end)
{
	static const struct {
		const char *names; /* each between blanks */
		uint64_t ns;
	} units[] = {
		{ " us ", MICROSECOND },
		{ " ms ", MILLISECOND },
		{ " s sec secs second seconds ", SECOND },
		{ " m min mins minute minutes ", 60 * SECOND },
		{ " h hr hour hours ", 3600 * SECOND },
		{ " d day days ", 86400 * SECOND },
		{ " w week weeks ", 604800 * SECOND },
	};
	char word[VALUE_WORD_MAX];

	text += strspn(text, BLANKS);
	*end = text + strspn(text, "abcdefghijklmnopqrstuvwxyz");
	snprintf(word, sizeof(word), " %.*s ", (int)(*end - text), text);
	for (size_t i = 0; i < ARRAY_SIZE(units); i++)
		if (strstr(units[i].names, word))
			return units[i].ns;
	return 0;
}

/* Returns -1 for a bad time. Only a number that stands alone may lack a unit. */
static double read_nanoseconds(char *text)
{
	double total = 0;
	char *end;

	if (strpbrk(text, "xX"))
		return -1;
	for (char *at = text; !is_blank(at); at = end) {
		double number = strtod(at, &end);
		uint64_t unit;

		if (end == at || number < 0)
			return -1;
		unit = at == text && is_blank(end) ? SECOND : read_unit(end, &end);
		if (!unit)
			return -1;
		total += number * (double)unit;
	}
	return round(total);
}

int value_time(const struct argument *argument, uint64_t least, uint64_t most, uint64_t *ns)
{
	double value = read_nanoseconds(argument->text);

	if (value >= (double)least && value <= (double)most) {
		*ns = (uint64_t)value;
		return 0;
	}
	return error_set(
		argument->error, -EINVAL,
		"%s takes a time from %g to %.0f seconds, as a number of seconds or with a unit (ms, s, m, h or d), not '%.100s'",
		argument->option, (double)least / SECOND, (double)most / SECOND, argument->text);
}

uint64_t value_size(const char *text)
{
	static const char units[] = "KMGT";
	const char *unit;
	char *end;
	double number = strtod(text, &end);

	end += strspn(end, BLANKS);
	/* A bare "m" means minutes. */
	unit = *end && (*end != 'm' || toupper((unsigned char)end[1]) == 'B') ?
		       strchr(units, toupper((unsigned char)*end)) :
		       NULL;
	if (!unit || strpbrk(text, "xX"))
		return 0;
	end++;
	end += !strncasecmp(end, "iB", 2) ? 2 : !strncasecmp(end, "B", 1);
	number = ldexp(number, 10 * (int)(unit - units + 1));
	return is_blank(end) && number >= 1 && number < (double)INT64_MAX ? (uint64_t)number : 0;
}

/*
 * As strsep(), but "\," is a comma within the item. Other backslashes are kept, because the names
 * of systemd's units contain them.
 */
static char *next_item(char **rest, const char *separators)
{
	char *item = *rest, *from = item, *to = item;

	if (!item)
		return NULL;
	while (!strchr(separators, *from)) {
		from += from[0] == '\\' && from[1] == ',';
		*to++ = *from++;
	}
	*rest = *from ? from + 1 : NULL;
	*to = '\0';
	return item;
}

static int read_list(const struct argument *argument, const char *separators, item_reader *read,
		     void *context)
{
	struct argument item = *argument;
	char *rest = argument->text;
	size_t count = 0;
	int err = 0;

	while (!err && (item.text = next_item(&rest, separators))) {
		char *end = strchr(item.text, '\0');

		item.text += strspn(item.text, BLANKS);
		while (end > item.text && strchr(BLANKS, end[-1]))
			*--end = '\0';
		if (!*item.text)
			continue;
		if (++count > FILTER_ITEMS_MAX)
			return error_set(item.error, -EINVAL, "%s takes up to %d items",
					 item.option, FILTER_ITEMS_MAX);
		err = read(&item, context);
	}
	if (!count)
		return error_set(item.error, -EINVAL, "%s needs at least one item", item.option);
	return err;
}

int value_list(const struct argument *argument, item_reader *read, void *context)
{
	return read_list(argument, "," BLANKS, read, context);
}

int value_names(const struct argument *argument, item_reader *read, void *context)
{
	return read_list(argument, ",", read, context);
}

const char *value_singular(char out[VALUE_WORD_MAX], const char *word)
{
	size_t length = strnlen(word, VALUE_WORD_MAX);

	if (length > 4 && !strcasecmp(word + length - 2, "es") && strchr("sSxX", word[length - 3]))
		length -= 2;
	else if (length > 2 && strchr("sS", word[length - 1]) && !strchr("sS", word[length - 2]))
		length--;
	snprintf(out, VALUE_WORD_MAX, "%.*s", (int)length, word);
	return out;
}

struct number_list {
	uint32_t least, most;
	bool ranges;
	filter_numbers *numbers;
};

static int add_numbers(const struct argument *item, void *context)
{
	const struct number_list *list = context;
	size_t room = list->ranges ? (size_t)list->most + 1 : FILTER_ITEMS_MAX;
	uint64_t first, last;
	char *end;
	bool valid = read_integer(item->text, &first, &end);

	last = first;
	if (valid && list->ranges && *end == '-')
		valid = read_integer(end + 1, &last, &end);
	if (!valid || *end || first < list->least || last < first || last > list->most)
		return error_set(item->error, -EINVAL,
				 "%s takes %s from %" PRIu32 " to %" PRIu32 ", not '%.100s'",
				 item->option,
				 list->ranges ? "numbers and rising ranges" : "numbers",
				 list->least, list->most, item->text);
	if (list->numbers->count + (last - first) >= room)
		return error_set(item->error, -EINVAL, "%s takes up to %zu numbers", item->option,
				 room);
	for (; first <= last; first++)
		if (array_push(list->numbers, (uint32_t)first))
			return error_system(item->error, -ENOMEM, "cannot read %s", item->option);
	return 0;
}

int value_numbers(const struct argument *argument, uint32_t least, uint32_t most, bool ranges,
		  filter_numbers *numbers)
{
	return value_list(argument, add_numbers,
			  &(struct number_list){ least, most, ranges, numbers });
}

int value_refuse(const struct argument *argument, const char *(*name_of)(size_t index))
{
	char choices[400] = "";
	const char *name;

	for (size_t i = 0; (name = name_of(i)); i++) {
		size_t used = strlen(choices);

		if (*name)
			snprintf(choices + used, sizeof(choices) - used, "%s%s", used ? ", " : "",
				 name);
	}
	return error_set(argument->error, -EINVAL, "%s does not know '%.60s'; it takes %s",
			 argument->option, argument->text, choices);
}
