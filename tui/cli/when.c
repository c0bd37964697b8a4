// SPDX-License-Identifier: MIT
#include "tui/cli/when.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <strings.h>

#define DAY_SECONDS 86400
#define DAY (DAY_SECONDS * SECOND)
#define NIGHT_MAX (DAY * 3 / 4)
#define YEAR_MAX 2200

/* The take_*() functions advance @at past what they read. */

static bool take_word(const char **at, const char *word)
{
	if (strncasecmp(*at, word, strlen(word)) != 0)
		return false;
	*at += strlen(word);
	return true;
}

static void take_blanks(const char **at)
{
	*at += strspn(*at, " \t\r\n");
}

static bool take_digits(const char **at, int least, int most, int *number)
{
	int digits = 0;

	for (*number = 0; digits < most && isdigit((unsigned char)**at); digits++)
		*number = *number * 10 + *(*at)++ - '0';
	return digits >= least;
}

/* Takes "2026-12-25", or with @compact "20261225". */
static bool take_date(const char **at, bool compact, struct tm *date)
{
	const char *dash = compact ? "" : "-";
	struct tm normal;

	if (!take_digits(at, 4, 4, &date->tm_year) || !take_word(at, dash) ||
	    !take_digits(at, 1, 2, &date->tm_mon) || !take_word(at, dash) ||
	    !take_digits(at, 1, 2, &date->tm_mday) || date->tm_year < 1970 ||
	    date->tm_year > YEAR_MAX)
		return false;
	date->tm_year -= 1900;
	date->tm_mon--;
	normal = *date;
	timegm(&normal);
	return normal.tm_mon == date->tm_mon && normal.tm_mday == date->tm_mday;
}

static uint64_t take_fraction(const char **at)
{
	uint64_t ns = 0;

	if (take_word(at, ".") || take_word(at, ","))
		for (uint64_t unit = SECOND / 10; isdigit((unsigned char)**at); unit /= 10)
			ns += unit * (uint64_t)(*(*at)++ - '0');
	return ns;
}

/* Takes "03:10", "03:10:05.5", "3:10 am" or "3am", or with @compact "0310" or "031005". */
static bool take_time(const char **at, bool compact, uint64_t *ns)
{
	int hour, minute = 0, second = 0;
	bool has_minute, afternoon;

	*ns = 0;
	if (!take_digits(at, 1, 2, &hour))
		return false;
	has_minute = take_word(at, ":") || compact;
	if (has_minute && !take_digits(at, 2, 2, &minute))
		return false;
	if (take_word(at, ":") || (compact && isdigit((unsigned char)**at))) {
		if (!take_digits(at, 2, 2, &second))
			return false;
		*ns = take_fraction(at);
	}
	take_blanks(at);
	afternoon = take_word(at, "pm");
	if (afternoon || take_word(at, "am")) {
		if (hour < 1 || hour > 12)
			return false;
		hour = hour % 12 + 12 * afternoon;
	} else if (!has_minute) {
		return false;
	}
	*ns += (uint64_t)(hour * 3600 + minute * 60 + second) * SECOND;
	return minute < 60 && second < 60 && *ns <= DAY;
}

/* Takes "Z", "UTC", "+02", "+0200" or "-03:30", if there is one. */
static bool take_zone(const char **at, struct when *when)
{
	int hours, minutes = 0, sign;

	take_blanks(at);
	when->has_zone = take_word(at, "Z") || take_word(at, "UTC") || take_word(at, "GMT");
	sign = take_word(at, "+") ? 1 : take_word(at, "-") ? -1 : 0;
	if (!sign)
		return true;
	if (!take_digits(at, 1, 2, &hours) ||
	    ((take_word(at, ":") || isdigit((unsigned char)**at)) &&
	     !take_digits(at, 2, 2, &minutes)))
		return false;
	when->has_zone = true;
	when->zone = sign * (hours * 3600L + minutes * 60L);
	return hours <= 14 && minutes < 60;
}

/* The moment at which the clock of @when's zone shows @time_of_day on @date. */
static uint64_t moment_on(struct tm date, uint64_t time_of_day, const struct when *when)
{
	int second = (int)(time_of_day / SECOND);
	time_t seconds;

	date.tm_hour = second / 3600;
	date.tm_min = second / 60 % 60;
	date.tm_sec = second % 60;
	date.tm_isdst = -1;
	seconds = when->has_zone ? timegm(&date) - when->zone : mktime(&date);
	return seconds < 0 ? 0 : (uint64_t)seconds * SECOND + time_of_day % SECOND;
}

/* Takes "today" or "yesterday", which go by the present date and not by the recording. */
static bool take_day_name(const char **at, struct tm *date)
{
	bool yesterday = take_word(at, "yesterday");
	time_t now = time(NULL);

	if (!yesterday && !take_word(at, "today"))
		return false;
	localtime_r(&now, date);
	date->tm_mday -= yesterday;
	return true;
}

static bool read_clock_time(const char *at, struct when *when)
{
	struct tm date = { 0 };
	bool compact, has_date;
	size_t digits;

	take_blanks(&at);
	digits = strspn(at, "0123456789");
	compact = digits == 8 && toupper((unsigned char)at[digits]) == 'T';
	has_date = compact || (digits == 4 && at[digits] == '-');
	if (has_date && !take_date(&at, compact, &date))
		return false;
	has_date = has_date || take_day_name(&at, &date);
	take_blanks(&at);
	if (!has_date || take_word(&at, "T") || *at)
		if (!take_time(&at, compact, &when->ns) || !take_zone(&at, when))
			return false;
	when->kind = has_date ? WHEN_DATE : WHEN_TIME_OF_DAY;
	if (has_date)
		when->ns = moment_on(date, when->ns, when);
	take_blanks(&at);
	return !*at;
}

/* "0310" and "23.50" are more likely times of day than numbers of seconds. */
static bool resembles_time_of_day(const char *at)
{
	int number;

	if (*at == '0' && isdigit((unsigned char)at[1]))
		return true;
	if (!take_digits(&at, 1, 2, &number) || !take_word(&at, ".") ||
	    !take_digits(&at, 2, 2, &number))
		return false;
	take_blanks(&at);
	return !*at;
}

/* Reads "15m", and also "-15m", "15m ago" and "now", as journalctl spells them. */
static bool read_time_before_end(const char *text, struct when *when)
{
	struct error unused;
	char copy[64], *ago;

	take_blanks(&text);
	take_word(&text, "-");
	if (snprintf(copy, sizeof(copy), "%s", text) >= (int)sizeof(copy))
		return false;
	ago = strstr(copy, " ago");
	if (ago)
		memset(ago, ' ', strlen(" ago"));
	*when = (struct when){ .kind = WHEN_BEFORE_END };
	if (!strcasecmp(copy, "now"))
		return true;
	return isdigit((unsigned char)*copy) && !resembles_time_of_day(copy) &&
	       !value_time(&(struct argument){ "", copy, &unused }, 0, 3660 * DAY, &when->ns);
}

int when_parse(const struct argument *argument, struct when *when)
{
	*when = (struct when){ 0 };
	if (read_clock_time(argument->text, when) || read_time_before_end(argument->text, when))
		return 0;
	return error_set(
		argument->error, -EINVAL,
		"%s takes 03:10, 2026-12-25 03:10, ISO 8601, or 15m before the end, not '%.100s'",
		argument->option, argument->text);
}

/* The time of day @when, @days after the day of @wall. */
static uint64_t on_day_of(const struct when *when, uint64_t wall, int days)
{
	time_t seconds = (time_t)(wall / SECOND) + when->zone;
	struct tm date;

	if (when->has_zone)
		gmtime_r(&seconds, &date);
	else
		localtime_r(&seconds, &date);
	date.tm_mday += days;
	return moment_on(date, when->ns, when);
}

static uint64_t latest_by(const struct when *when, uint64_t wall)
{
	uint64_t same_day = on_day_of(when, wall, 0);

	return same_day <= wall ? same_day : on_day_of(when, wall, -1);
}

static uint64_t first_after(const struct when *when, uint64_t wall)
{
	uint64_t same_day = on_day_of(when, wall, 0);

	return same_day > wall ? same_day : on_day_of(when, wall, 1);
}

uint64_t when_resolve(const struct when *when, uint64_t first, uint64_t last)
{
	uint64_t before, after;

	if (when->kind == WHEN_BEFORE_END)
		return last > when->ns ? last - when->ns : 0;
	if (when->kind != WHEN_TIME_OF_DAY)
		return when->ns;
	before = latest_by(when, last);
	after = first_after(when, last);
	return before >= first || first - before <= after - last ? before : after;
}

void when_resolve_range(const struct when *since, const struct when *until, uint64_t first,
			uint64_t last, uint64_t *from, uint64_t *to)
{
	*from = since->kind ? when_resolve(since, first, last) : 0;
	*to = until->kind ? when_resolve(until, first, last) : UINT64_MAX;
	if (since->kind && until->kind == WHEN_TIME_OF_DAY) {
		*to = first_after(until, *from);
		/* 18:00 to 08:00 crosses midnight, but 03:20 to 03:10 is taken for a mistake. */
		if (*to - *from > NIGHT_MAX && *to > last)
			*to = on_day_of(until, *from, 0);
	} else if (since->kind == WHEN_TIME_OF_DAY && until->kind) {
		*from = latest_by(since, *to);
	}
}
