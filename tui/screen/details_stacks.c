// SPDX-License-Identifier: MIT
/*
 * The call stacks of the details page: the holders', the waiters' and those of the longest waits.
 * Each is a block that collapses into one line.
 */
#include "tui/screen/details.h"

#include <stdio.h>

#include "model/base/hash.h"
#include "model/data/frame.h"
#include "tui/format/sentence.h"
#include "tui/format/stacks.h"

/* How many stacks show before and after the user expands the line "N more". */
#define STACKS_FEW 5
#define STACKS_MAX 200
#define LONGEST_WAITS 5
#define FRAME_INDENT 7

static uint64_t hash_frames(uint64_t seed, struct frame_walk walk)
{
	char frame[TEXT_MAX];

	while (stacks_next_frame(&walk, frame, sizeof(frame)))
		seed = hash_add(seed, hash_text(frame, strlen(frame)));
	return seed;
}

/* Adds the first line of a collapsible block, with its arrow. The caller adds the rest. */
static struct page_entry *add_block(struct details *details, uint64_t block, bool by_default)
{
	struct page_entry *entry = page_add(details->page);

	entry->identity = entry->block = block;
	entry->expanded = browser_is_expanded(details->browser, block, by_default);
	line_add(&entry->line, STYLE_LABEL, entry->expanded ? " ▾" : " ▸");
	return entry;
}

static void write_frames(struct page *page, uint64_t block, struct frame_walk walk)
{
	char frame[TEXT_MAX];
	size_t first = page->entries.count;

	for (bool caller = true; stacks_next_frame(&walk, frame, sizeof(frame)); caller = false)
		page_wrap(page, "", FRAME_INDENT, caller ? STYLE_STRONG : STYLE_PLAIN, frame);
	for (size_t at = first; at < page->entries.count; at++) {
		page->entries.items[at].identity = hash_add(block, at - first + 1);
		page->entries.items[at].block = block;
		page->entries.items[at].expanded = true;
	}
}

/* Adds a collapsed stack to @line: as many functions as fit, without their offsets. */
static void write_summary(struct line *line, struct frame_walk walk, bool in_program)
{
	char frame[TEXT_MAX], summary[TEXT_MAX] = "";

	for (size_t used = 0;
	     used < LINE_COLUMNS_MAX && stacks_next_frame(&walk, frame, sizeof(frame));
	     used = strlen(summary))
		snprintf(summary + used, sizeof(summary) - used, "%s%.*s", used ? " ‹ " : "",
			 (int)(in_program ? frame_site_length(frame) : frame_split(frame).name),
			 frame);
	line_fit(line, STYLE_PLAIN, summary, line_room(line) - 1, CUT_END);
}

static void write_stack(struct details *details, uint64_t section, const struct row_stack *stack,
			bool first)
{
	uint64_t block = hash_frames(section, FRAME_WALK(stack));
	struct page_entry *entry = add_block(details, block, first);

	details_add_share(details, &entry->line, &stack->figures);
	if (stack->figures.flags & WAIT_UNCERTAIN)
		line_add(&entry->line, STYLE_WARNING, "? ");
	if (entry->expanded)
		write_frames(details->page, block, FRAME_WALK(stack));
	else
		write_summary(&entry->line, FRAME_WALK(stack),
			      stack->figures.classes == CLASS_BIT(CLASS_USER));
}

static void write_stacks(struct details *details, const struct stacks *stacks, const char *heading)
{
	const struct row_stack *found;
	size_t count = stacks_of(stacks, table_row(&details->total, 0), &found);
	uint64_t section = hash_text(heading, strlen(heading));

	if (count)
		page_heading(details->page, heading);
	for (size_t at = 0; at < count && at < STACKS_MAX; at++) {
		if (at == STACKS_FEW) {
			struct page_entry *rest = add_block(details, section, false);

			line_print(&rest->line, STYLE_FAINT, " %zu more", count - at);
			if (!rest->expanded)
				break;
		}
		write_stack(details, section, &found[at], !at);
	}
}

int details_stacks(struct details *details)
{
	struct stacks running = { 0 }, holders = { 0 }, waiters = { 0 };
	int err = stacks_build_running(&running, &details->total);

	err = err ?: stacks_build(&holders, &details->total, GROUPING_HOLDER_STACK);
	err = err ?: stacks_build(&waiters, &details->total, GROUPING_STACK);
	if (!err) {
		write_stacks(details, &running, "Where the holder ran");
		write_stacks(details, &holders, "Holder's stacks");
		write_stacks(details, &waiters, "Waiters' stacks");
	}
	stacks_free(&running);
	stacks_free(&holders);
	stacks_free(&waiters);
	return err;
}

int details_longest(struct details *details)
{
	struct long_wait waits[LONGEST_WAITS];
	size_t count = selection_longest(details->selection, waits, LONGEST_WAITS);
	char figure[FIGURE_MAX], length[2 * FIGURE_MAX], task[TEXT_MAX];

	if (count)
		page_heading(details->page, "Longest waits");
	for (const struct long_wait *wait = waits; wait < waits + count; wait++) {
		struct frame_walk walk = { stacks_frames(details->store, wait->key->stack),
					   stacks_frames(details->store, wait->key->user_stack) };
		uint64_t block = hash_add(wait_key_id(wait->key), wait->open ? 0 : wait->wall);
		struct page_entry *entry = add_block(details, block, false);

		snprintf(length, sizeof(length), "%s%s",
			 wait->key->flags & WAIT_AT_LEAST ? ">" : "",
			 text_time(figure, wait->length));
		line_right(&entry->line, STYLE_STRONG, length, 13);
		line_print(&entry->line, STYLE_FAINT, "  %-8s  ",
			   wait->open ? "now" : text_clock(figure, wait->wall));
		line_print(&entry->line, STYLE_PLAIN, "%s  %s",
			   sentence_name(task, details->store, NAME_TASK, wait->key->task),
			   wait->key->flags & WAIT_ESTIMATED && walk.next ? "~" : "");
		if (entry->expanded)
			write_frames(details->page, block, walk);
		else
			write_summary(&entry->line, walk, wait_key_class(wait->key) == CLASS_USER);
	}
	return 0;
}
