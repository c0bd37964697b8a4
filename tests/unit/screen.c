// SPDX-License-Identifier: MIT
#include "tests/unit/screen.h"

#include <stdio.h>

#include "tui/screen/draw.h"
#include "tui/screen/keys.h"

struct test_screen screen;

static void set_delay(void *source UNUSED, uint64_t delay UNUSED)
{
}

void open_screen(void (*scene)(struct store *), const char *options, int width, int rows)
{
	struct error error;

	assert_int_equal(scene_options(&screen.options, options, &error), 0);
	screen.session = (struct session){ .options = &screen.options, .set_delay = set_delay };
	fixture_store(&screen.session.store);
	scene(&screen.session.store);
	browser_init(&screen.browser, &screen.session);
	screen.browser.columns = width;
	screen.browser.rows = rows;
}

int close_screen(void **state UNUSED)
{
	browser_free(&screen.browser);
	canvas_free(&screen.canvas);
	store_free(&screen.session.store);
	options_free(&screen.options);
	return 0;
}

const char *look(void)
{
	char *end = screen.text;

	screen.browser.last_sample_at = clock_now();
	assert_int_equal(draw_screen(&screen.browser, &screen.canvas), 0);
	for (int y = 0; y < screen.canvas.rows; y++) {
		const struct line *line = canvas_line(&screen.canvas, y);
		char clean[TEXT_MAX];

		assert_in_range(text_clean(clean, sizeof(clean), line->text), 0,
				screen.browser.columns);
		assert_string_equal(clean, line->text);
		for (end = stpcpy(end, line->text); end > screen.text && end[-1] == ' ';)
			end--;
		end = stpcpy(end, "\n");
	}
	return screen.text;
}

void act(struct input input)
{
	look();
	keys_handle(&screen.browser, &input, &screen.canvas);
}

const char *press(const char *keys)
{
	for (; *keys; keys++)
		act((struct input){ .key = *keys <= *RIGHT ? PRESS_UP + *keys - *UP : *keys });
	return look();
}

void click_on(const char *text)
{
	look();
	for (int y = screen.canvas.rows - 1; y >= 0; y--) {
		char before[LINE_BYTES_MAX + 1], *found;

		snprintf(before, sizeof(before), "%s", canvas_line(&screen.canvas, y)->text);
		if ((found = strstr(before, text))) {
			*found = '\0';
			act((struct input){ PRESS_CLICK, text_width(before), y });
			return;
		}
	}
	fail_msg("there is no '%s' to click on", text);
}

const char *selected_line(void)
{
	look();
	for (int y = 0; y < screen.canvas.rows; y++) {
		const struct line *line = canvas_line(&screen.canvas, y);

		if (line->bytes && line->styles[0] == STYLE_SELECTED &&
		    line->styles[line->bytes - 1] == STYLE_SELECTED)
			return line->text;
	}
	return "";
}

void assert_screen(const char *name, const char *seen)
{
	static char expected[sizeof(screen.text)];
	char path[128];
	FILE *file;

	snprintf(path, sizeof(path), "tests/screen/expected/%s.txt", name);
	file = fopen(path, getenv("UPDATE_SCREENS") ? "w+" : "r");
	assert_non_null(file);
	if (getenv("UPDATE_SCREENS") && fputs(seen, file) >= 0)
		rewind(file);
	expected[fread(expected, 1, sizeof(expected) - 1, file)] = '\0';
	fclose(file);
	if (strcmp(seen, expected) != 0)
		fail_msg("%s differs from:\n%s", path, seen);
}

const char *line_with(const char *text)
{
	look();
	for (int y = screen.canvas.rows - 1; y >= 0; y--)
		if (strstr(canvas_line(&screen.canvas, y)->text, text))
			return canvas_line(&screen.canvas, y)->text;
	fail_msg("there is no '%s' in:\n%s", text, screen.text);
	return NULL;
}

enum style style_of(const char *text)
{
	const char *found = line_with(text);

	for (int y = 0; y < screen.canvas.rows; y++)
		if (canvas_line(&screen.canvas, y)->text == found)
			return canvas_line(&screen.canvas, y)->styles[strstr(found, text) - found];
	return STYLES;
}
