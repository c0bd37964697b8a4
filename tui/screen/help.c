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
	page_heading(page, "Classes");
	explain(page, "kernel", "waits for spinlocks, mutexes and the kernel's other locks");
	explain(page, "file", "waits for flock, POSIX and OFD locks and for leases");
	explain(page, "user", "sleeps on locks in programs; not spinning, nor idle threads");
	explain(page, "locks", "these classes together");
	explain(page, "blocked", "other uninterruptible sleeps: on pages, I/O, the journal");
	page_heading(page, "Figures");
	explain(page, "Tasks waiting", "in each class, on average over the window");
	explain(page, "Now", "open waits in all classes, and the age of the oldest");
	explain(page, "Waits", "waits a second in the class that is shown");
	explain(page, "Spinning", "CPUs that waiting burns, on average, and their part of all");
	explain(page, "Wait", "tasks waiting in that class over time; the window is bright");
	explain(page, "Lost", "waits that were missed altogether");
	for (enum column_id id = 0; id < COLUMNS; id++)
		if (column_is_figure(id))
			explain(page, columns[id].heading, columns[id].help);
	page_heading(page, "Holders");
	for (const enum column_id *id = views[VIEW_LOCK].holding; *id; id++)
		explain(page, columns[*id].heading, columns[*id].help);
	for (enum holder_state state = 0; state < HOLDER_STATES; state++)
		explain(page, holder_states[state].word, state_meanings[state]);
	page_heading(page, "Marks");
	explain(page, "~", "an estimate, from samples of stacks (see --all-stacks) or of holders");
	explain(page, ">", "at least: it began before locktop did");
	explain(page, "?", "the holder is a guess, as is the task that woke a blocked one");
	explain(page, "?futex", "probably a lock, of a program's own making");
	explain(page, "-", "not known");
	return 0;
}
