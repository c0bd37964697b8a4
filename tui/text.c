// SPDX-License-Identifier: MIT
#include "tui/text.h"

#include <inttypes.h>
#include <locale.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

#include "model/array.h"
#include "model/clock.h"

/* These have no width, but turn the direction of the line that follows. */
static bool is_bidi_control(wchar_t c)
{
	return c == 0x061c || c == 0x200e || c == 0x200f || (c >= 0x202a && c <= 0x202e) ||
	       (c >= 0x2066 && c <= 0x2069);
}

static bool is_inert(wchar_t c)
{
	return iswprint((wint_t)c) && wcwidth(c) >= 0 && !is_bidi_control(c);
}

int text_clean(char *out, size_t size, const char *text)
{
	size_t left = strlen(text), used = 0;
	int width = 0;

	while (left) {
		mbstate_t state = { 0 };
		wchar_t c;
		size_t bytes = mbrtowc(&c, text, left, &state);
		bool valid = bytes <= left, kept = valid && is_inert(c);
		size_t written = kept ? bytes : 1;

		if (used + written >= size)
			break;
		memcpy(out + used, kept ? text : "?", written);
		used += written;
		width += kept ? wcwidth(c) : 1;
		text += valid ? bytes : 1;
		left -= valid ? bytes : 1;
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

size_t text_wrap(const char *clean, int width)
{
	size_t fitting = text_fit(clean, width > 2 ? width : 2);
	const char *space = memrchr(clean, ' ', fitting + 1);

	return clean[fitting] && space && space > clean ? (size_t)(space - clean) : fitting;
}

const char *text_time(char out[FIGURE_MAX], uint64_t ns)
{
	/* Each limit is where rounding would add a digit. */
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

const char *text_timestamp(char out[FIGURE_MAX], uint64_t wall)
{
	time_t seconds = (time_t)(wall / SECOND);
	struct tm utc;
	size_t length = strftime(out, FIGURE_MAX, "%FT%T", gmtime_r(&seconds, &utc));

	snprintf(out + length, FIGURE_MAX - length, ".%03" PRIu64 "Z", wall % SECOND / MILLISECOND);
	return out;
}

const char *text_next_frame(char *out, size_t size, const char *frames)
{
	size_t length = strcspn(frames, "\n");

	snprintf(out, size, "%.*s", (int)length, frames);
	return frames[length] ? frames + length + 1 : NULL;
}
