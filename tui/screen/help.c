// SPDX-License-Identifier: MIT
#include "tui/screen/help.h"

#include <stdio.h>

#include "tui/screen/keys.h"

#define INDENT 16

static void explain(struct page *page, const char *term, const char *meaning)
{
	page_wrap(page, term, INDENT, STYLE_PLAIN, meaning);
}

static void write_cost(struct page *page, const struct selection *all)
{
	char text[TEXT_MAX], share[FIGURE_MAX] = "-";
	uint64_t cpu = 0;

	for (const struct interval *interval = all->first; interval && interval <= all->last;
	     interval++)
		cpu += interval->own_cpu;
	if (all->duration)
		text_percent(share, (double)cpu / (double)all->duration);
	snprintf(text, sizeof(text), "%s of a CPU besides its hooks, and %.1f MiB of kernel memory",
		 share, (double)all->store->machine.map_bytes / (1 << 20));
	explain(page, "locktop takes", text);
}

int help_write(struct browser *browser)
{
	struct page *page = &browser->page;

	write_cost(page, &browser->all_waits.selection);
	for (const struct binding *binding = bindings; binding->help; binding++) {
		if (binding->label)
			explain(page, binding->label, binding->help);
		else
			page_heading(page, binding->help);
	}
	page_heading(page, "Figures");
	explain(page, "Spinning", "CPUs that waiting burns, on average, and their part of all");
	explain(page, "Asleep", "tasks asleep on a lock, on average");
	explain(page, "Wait", "tasks waiting over time; the window is bright");
	explain(page, "Lost", "waits that were missed altogether");
	for (enum column_id id = 0; id < COLUMNS; id++)
		if (column_is_figure(id))
			explain(page, columns[id].heading, columns[id].help);
	page_heading(page, "Marks");
	explain(page, "~", "an estimate, from a sample of the stacks; see --all-stacks");
	explain(page, ">", "at least: it began before locktop did");
	explain(page, "?", "the holder is a guess");
	explain(page, "-", "not known");
	return 0;
}
