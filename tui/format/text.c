// SPDX-License-Identifier: MIT
#include "tui/format/text.h"

#include <inttypes.h>
#include <langinfo.h>
#include <locale.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

#include "model/base/array.h"
#include "model/base/clock.h"
#include "model/data/frame.h"

/* These characters have no width, but change the direction of the text that follows. */
static bool is_bidi_control(wchar_t c)
{
	return c == 0x061c || c == 0x200e || c == 0x200f || (c >= 0x202a && c <= 0x202e) ||
	       (c >= 0x2066 && c <= 0x2069);
}

static bool is_safe_to_print(wchar_t c)
{
	return iswprint((wint_t)c) && wcwidth(c) >= 0 && !is_bidi_control(c);
}

/* ASCII replacements for the symbols that locktop draws with, for locales other than UTF-8. */
static const struct symbol_fallback {
	const char *utf8, *ascii;
} symbols[] = {
	{ "…", ".." }, { "›", ">" }, { "‹", "<" }, { "▸", "+" }, { "▾", "-" }, { "▼", "v" },
	{ "▲", "^" },  { "│", "|" }, { "├", "|" }, { "└", "`" }, { "─", "-" }, { "▁", "_" },
	{ "▂", "." },  { "▃", "," }, { "▄", "-" }, { "▅", "=" }, { "▆", "+" }, { "▇", "*" },
	{ "█", "#" },  { "▏", "." }, { "▎", "." }, { "▍", "." }, { "▌", "|" }, { "▋", "|" },
	{ "▊", "|" },  { "▉", "|" },
};

/* How the first character of a text is printed. */
struct rendering {
	const char *text;
	size_t consumed, bytes;
	int width;
};

static struct rendering render(const char *text, size_t left)
{
	mbstate_t state = { 0 };
	size_t bytes;
	wchar_t c;

	if (*text >= ' ' && *text <= '~')
		return (struct rendering){ text, 1, 1, 1 };
	if (strcmp(nl_langinfo(CODESET), "UTF-8") != 0)
		for (const struct symbol_fallback *symbol = symbols;
		     symbol < symbols + ARRAY_SIZE(symbols); symbol++)
			if (!strncmp(text, symbol->utf8, strlen(symbol->utf8)))
				return (struct rendering){ symbol->ascii, strlen(symbol->utf8),
							   strlen(symbol->ascii),
							   (int)strlen(symbol->ascii) };
	bytes = mbrtowc(&c, text, left, &state);
	if (bytes <= left && is_safe_to_print(c))
		return (struct rendering){ text, bytes, bytes, wcwidth(c) };
	return (struct rendering){ "?", bytes <= left ? bytes : 1, 1, 1 };
}

int text_clean(char *out, size_t size, const char *text)
{
	size_t left = strlen(text), used = 0;
	int width = 0;

	while (left) {
		struct rendering next = render(text, left);

		if (used + next.bytes >= size)
			break;
		memcpy(out + used, next.text, next.bytes);
		used += next.bytes;
		width += next.width;
		text += next.consumed;
		left -= next.consumed;
	}
	out[used] = '\0';
	return width;
}

void text_clean_utf8(char *out, size_t size, const char *text)
{
	static locale_t utf8;
	locale_t before;

	if (!utf8)
		utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
	before = uselocale(utf8);
	text_clean(out, size, text);
	uselocale(before);
}

void text_complain(const char *format, ...)
{
	char raw[TEXT_MAX], clean[TEXT_MAX];
	va_list args;

	va_start(args, format);
	vsnprintf(raw, sizeof(raw), format, args);
	va_end(args);
	text_clean(clean, sizeof(clean), raw);
	fprintf(stderr, "locktop: %s\n", clean);
}

size_t text_fit(const char *clean, int width)
{
	size_t used = 0, left = strlen(clean), bytes;
	mbstate_t state = { 0 };
	wchar_t c;

	while (left && (bytes = mbrtowc(&c, clean + used, left, &state)) <= left &&
	       (width -= wcwidth(c)) >= 0) {
		used += bytes;
		left -= bytes;
	}
	return used;
}

int text_width(const char *text)
{
	char clean[TEXT_MAX];

	return text_clean(clean, sizeof(clean), text);
}

/* Whether @space stands between a figure and its unit of time. */
static bool joins_figure(const char *space)
{
	static const char *const units[] = { "ns", "us", "ms", "s", "min", "h", "d" };
	size_t length = strcspn(space + 1, " /.,:;)");

	for (size_t i = 0; space[-1] >= '0' && space[-1] <= '9' && i < ARRAY_SIZE(units); i++)
		if (length == strlen(units[i]) && !strncmp(space + 1, units[i], length))
			return true;
	return false;
}

size_t text_wrap(const char *clean, int width)
{
	size_t fitting = text_fit(clean, width > 2 ? width : 2);
	const char *space = memrchr(clean, ' ', fitting + 1);

	if (space && space > clean && joins_figure(space))
		space = memrchr(clean, ' ', (size_t)(space - clean)) ?: space;
	return clean[fitting] && space && space > clean ? (size_t)(space - clean) : fitting;
}

const char *text_time(char out[FIGURE_MAX], uint64_t ns)
{
	/* From a limit on, rounding would reach 1000 or 120, so the next unit is used. */
	static const struct {
		double ns, limit;
		const char *name;
	} units[] = {
		{ 1e3, 999.995, "us" },	  { 1e6, 999.995, "ms" },   { 1e9, 999.995, "s" },
		{ 60e9, 119.995, "min" }, { 3600e9, 999.995, "h" }, { 86400e9, 0, "d" },
	};
	size_t unit = 0;

	if (ns < MICROSECOND) {
		snprintf(out, FIGURE_MAX, "%" PRIu64 " ns", ns);
		return out;
	}
	while (unit + 1 < ARRAY_SIZE(units) && (double)ns / units[unit].ns >= units[unit].limit)
		unit++;
	snprintf(out, FIGURE_MAX, "%.2f %s", (double)ns / units[unit].ns, units[unit].name);
	return out;
}

const char *text_count(char out[FIGURE_MAX], uint64_t count)
{
	const char *prefix = "kMGTPE";
	double scaled = (double)count / 1000;

	if (count < 10000) {
		snprintf(out, FIGURE_MAX, "%" PRIu64, count);
		return out;
	}
	for (; scaled >= 999.95; prefix++)
		scaled /= 1000;
	snprintf(out, FIGURE_MAX, "%.1f%c", scaled, *prefix);
	return out;
}

const char *text_percent(char out[FIGURE_MAX], double share)
{
	if (share > 0 && share < 0.001)
		snprintf(out, FIGURE_MAX, "<0.1%%");
	else
		snprintf(out, FIGURE_MAX, "%.*f%%", share > 0 && share < 0.0995, share * 100);
	return out;
}

const char *text_fine_percent(char out[FIGURE_MAX], double share)
{
	if (share <= 0 || share >= 0.001)
		return text_percent(out, share);
	if (share < 0.00001)
		snprintf(out, FIGURE_MAX, "<0.001%%");
	else
		snprintf(out, FIGURE_MAX, "%.1g%%", share * 100);
	return out;
}

const char *text_timestamp(char out[FIGURE_MAX], uint64_t wall)
{
	time_t seconds = (time_t)(wall / SECOND);
	struct tm utc;
	size_t length = strftime(out, FIGURE_MAX, "%FT%T", gmtime_r(&seconds, &utc));

	snprintf(out + length, FIGURE_MAX - length, ".%03" PRIu64 "Z", wall % SECOND / MILLISECOND);
	return out;
}

const char *text_seconds(char out[FIGURE_MAX], uint64_t ns)
{
	double seconds = (double)ns / SECOND;

	if (seconds < 99.5)
		snprintf(out, FIGURE_MAX, "%.2g s", seconds);
	else if (seconds < 99.5 * 60)
		snprintf(out, FIGURE_MAX, "%.2g min", seconds / 60);
	else
		snprintf(out, FIGURE_MAX, "%.1f h", seconds / 3600);
	return out;
}

const char *text_amount(char out[FIGURE_MAX], double amount)
{
	if (amount >= 99.95)
		return text_count(out, (uint64_t)(amount + 0.5));
	if (amount > 0 && amount < 0.005)
		snprintf(out, FIGURE_MAX, "<0.01");
	else
		snprintf(out, FIGURE_MAX, "%.*f", amount >= 0.995 ? 1 : amount > 0 ? 2 : 0, amount);
	return out;
}

const char *text_local_time(char out[FIGURE_MAX], const char *format, uint64_t wall)
{
	time_t seconds = (time_t)(wall / SECOND);
	struct tm local;

	strftime(out, FIGURE_MAX, format, localtime_r(&seconds, &local));
	return out;
}

const char *text_clock(char out[FIGURE_MAX], uint64_t wall)
{
	return text_local_time(out, "%T", wall);
}

const char *text_next_frame(char *out, size_t size, const char *frames)
{
	size_t length = strcspn(frames, "\n");

	snprintf(out, size, "%.*s", (int)length, frames);
	return frames[length] ? frames + length + 1 : NULL;
}

void text_drop_offset(char *frame, bool in_program)
{
	struct frame_parts parts = frame_split(frame);
	const char *rest = strstr(frame + parts.name, " (") ?: "";

	if (!in_program || !parts.in_file)
		memmove(frame + parts.name, rest, strlen(rest) + 1);
}
