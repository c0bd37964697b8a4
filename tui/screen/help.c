// SPDX-License-Identifier: MIT
#include "tui/screen/help.h"

#include <stdio.h>

#include "tui/format/text.h"
#include "tui/screen/keys.h"

#define INDENT 16

static void write_cost(struct page *page, const struct selection *whole)
{
	char text[TEXT_MAX], share[FIGURE_MAX] = "-";
	uint64_t cpu = 0;

	for (const struct interval *interval = whole->first; interval && interval <= whole->last;
	     interval++)
		cpu += interval->own_cpu;
	if (whole->duration)
		text_percent(share, (double)cpu / (double)whole->duration);
	snprintf(text, sizeof(text), "%s of a CPU besides its hooks, and %.1f MiB of kernel memory",
		 share, (double)whole->store->machine.map_bytes / (1 << 20));
	page_wrap(page, "locktop takes", INDENT, STYLE_PLAIN, text);
}

int help_write(struct browser *browser)
{
	struct page *page = &browser->page;

	write_cost(page, &browser->whole.selection);
	for (const struct binding *binding = bindings; binding->help; binding++) {
		if (binding->label)
			page_wrap(page, binding->label, INDENT, STYLE_PLAIN, binding->help);
		else
			page_heading(page, binding->help);
	}
	page_heading(page, "Figures");
	page_wrap(page, "Spinning", INDENT, STYLE_PLAIN,
		  "CPUs that waiting burns, on average, and their part of all");
	page_wrap(page, "Asleep", INDENT, STYLE_PLAIN, "tasks asleep on a lock, on average");
	page_wrap(page, "Wait", INDENT, STYLE_PLAIN,
		  "tasks waiting over time; the window is bright");
	page_wrap(page, "Lost", INDENT, STYLE_PLAIN, "waits that were missed altogether");
	for (enum column_id id = 0; id < COLUMNS; id++)
		if (column_is_figure(id))
			page_wrap(page, columns[id].heading, INDENT, STYLE_PLAIN, columns[id].help);
	page_heading(page, "Marks");
	page_wrap(page, "~", INDENT, STYLE_PLAIN,
		  "an estimate, from a sample of the stacks; see --all-stacks");
	page_wrap(page, ">", INDENT, STYLE_PLAIN, "at least: it began before locktop did");
	page_wrap(page, "?", INDENT, STYLE_PLAIN, "the holder is a guess");
	page_wrap(page, "-", INDENT, STYLE_PLAIN, "not known");
	return 0;
}
