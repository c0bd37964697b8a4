// SPDX-License-Identifier: MIT
#include "tui/screen/help.h"

#include <stdio.h>

#include "tui/screen/keys.h"

#define INDENT 16

static const char *const state_meanings[HOLDER_STATES] = {
	[HOLDER_RUNNING] = "on a CPU; the details show where",
	[HOLDER_RUNNABLE] = "ready to run, but other tasks have the CPUs",
	[HOLDER_THROTTLED] = "held back by its cgroup's CPU limit",
	[HOLDER_IO] = "waiting for I/O; the details name the device",
	[HOLDER_LOCK] = "waiting for another lock",
	[HOLDER_SLEEPING] = "in any other sleep",
	[HOLDER_STOPPED] = "by a signal or a debugger",
	[HOLDER_FROZEN] = "by its cgroup's freezer",
	[HOLDER_READERS] = "readers had the lock, and none could be named",
	[HOLDER_HANDOFF] = "the lock was on its way from one holder to the next",
	[HOLDER_WAITER_RUNNABLE] = "the lock was free, but its waiter had no CPU",
};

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

static void write_marks(struct page *page)
{
	page_heading(page, "Marks");
	explain(page, "~", "an estimate from samples, as are the row's other figures");
	explain(page, ">", "at least: the wait began before locktop did");
	explain(page, "?", "a guessed holder or waker; ?futex is probably a lock");
	explain(page, "-", "not known");
	explain(page, "(readers)", "readers held the lock, and the kernel does not say which");
	explain(page, "(unknown)", "no holder is known, as for most spinlocks");
	explain(page, "(other)", "waits that lost their detail for lack of room; i says more");
	explain(page, "(no stack)", "waits that were counted without a stack; see --all-stacks");
	explain(page, "a dim row", "too little waiting to matter");
}

static void write_header_figures(struct page *page)
{
	page_heading(page, "The header");
	explain(page, "Tasks waiting", "in each class, on average over the window");
	explain(page, "Now", "tasks waiting at this moment, and the longest wait so far");
	explain(page, "Waits", "waits a second in the class that is shown");
	explain(page, "Spinning", "CPUs that waiting burns, on average, and their part of all");
	explain(page, "Lost", "waits that locktop missed, and that are in no figure");
	explain(page, "Wait",
		"tasks waiting in that class over time. The window is bright, a gap is blank, and ▲ marks a pause.");
	explain(page, "log scale", "the graph's upper half is compressed, to fit a spike");
}

static void write_columns(struct page *page, bool compares)
{
	page_heading(page, "Columns");
	for (enum column_id id = 0; id < COLUMNS; id++)
		if (column_is_figure(id) && (compares || !column_compares(id)))
			explain(page, columns[id].heading, columns[id].help);
	if (compares)
		explain(page, "new, gone",
			"the baseline lacks the row, or only the baseline has it");
	explain(page, columns[COLUMN_NS_PID].heading, columns[COLUMN_NS_PID].help);
	page_heading(page, "Holders");
	for (const enum column_id *id = views[VIEW_LOCK].holding; *id; id++)
		explain(page, columns[*id].heading, columns[*id].help);
	for (enum holder_state state = 0; state < HOLDER_STATES; state++)
		explain(page, holder_states[state].word, state_meanings[state]);
}

static void write_classes(struct page *page)
{
	page_heading(page, "Classes");
	explain(page, "kernel", "waits for spinlocks, mutexes and the kernel's other locks");
	explain(page, "file", "waits for flock, POSIX and OFD locks and for leases");
	explain(page, "user", "sleeps on locks in programs; not spinning, nor idle threads");
	explain(page, "locks", "these classes together");
	explain(page, "blocked", "other uninterruptible sleeps: on pages, I/O, the journal");
}

int help_write(struct browser *browser)
{
	struct page *page = &browser->page;

	write_marks(page);
	for (const struct binding *binding = bindings; binding->help; binding++) {
		if (binding->label)
			explain(page, binding->label, binding->help);
		else
			page_heading(page, binding->help);
	}
	write_header_figures(page);
	write_columns(page, browser->session->baseline);
	write_classes(page);
	page_heading(page, "Overhead");
	write_cost(page, &browser->all_waits.selection);
	return 0;
}
