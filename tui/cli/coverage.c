// SPDX-License-Identifier: MIT
#include "tui/cli/coverage.h"

#include <errno.h>
#include <stdio.h>

/* With these, the longest sentence fits. */
#define ITEMS_SHOWN 8
#define ITEM_BYTES 80

struct listing {
	char *end;
	const char *noun; /* of the list in hand */
	size_t items;
};

static void add_item(struct listing *listing, const char *noun, const char *item)
{
	if (!listing->noun || strcmp(listing->noun, noun) != 0) {
		listing->end += sprintf(listing->end, "%s%s", listing->noun ? "; " : "", noun);
		listing->noun = noun;
		listing->items = 0;
	}
	if (listing->items < ITEMS_SHOWN)
		listing->end += sprintf(listing->end, "%s %.*s%s", listing->items ? "," : "",
					ITEM_BYTES, item, strlen(item) > ITEM_BYTES ? "..." : "");
	else if (listing->items == ITEMS_SHOWN)
		listing->end = stpcpy(listing->end, " and more");
	listing->items++;
}

static void add_numbers(struct listing *listing, const char *noun, const filter_numbers *numbers)
{
	char text[FIGURE_MAX];

	array_for_each(number, numbers) {
		snprintf(text, sizeof(text), "%u", *number);
		add_item(listing, noun, text);
	}
}

static void add_names(struct listing *listing, const char *noun, const filter_names *names)
{
	array_for_each(name, names)
		add_item(listing, noun, name->text);
}

/* Lists the limits that the kernel applies. */
static void add_scope(struct listing *listing, const struct options *options, type_set types)
{
	const struct filter *filter = &options->filter;

	if (options_scope_is_command(options))
		add_item(listing, "command", options->command[0]);
	add_numbers(listing, "process", &filter->pids);
	add_numbers(listing, filter->pids.count ? "or thread" : "thread", &filter->tids);
	add_numbers(listing, "CPU", &filter->cpus);
	add_names(listing, "cgroup", &filter->cgroups);
	for (enum wait_type type = 0; type < WAIT_TYPES; type++)
		if (types & TYPE_BIT(type))
			add_item(listing, "type", wait_types[type].name);
}

int coverage_describe_scope(struct machine *machine, const struct options *options)
{
	type_set types = options->filter.types;
	char scope[TEXT_MAX];
	struct listing listing = { .end = scope };

	/* Whether a mutex wait only spins is known at its end, so all of them are traced. */
	add_scope(&listing, options,
		  types & TYPE_SET_MUTEX_SPIN ? types | TYPE_BIT(TYPE_MUTEX) : types);
	if (!listing.noun)
		return 0;
	machine->scope = strdup(scope);
	return machine->scope ? 0 : -ENOMEM;
}

const char *coverage_of_recording(char *out, size_t size, const struct options *options,
				  const struct machine *machine)
{
	*out = '\0';
	if (options->replay && machine->filtered)
		snprintf(out, size,
			 "The recording was made of only some tasks, CPUs or lock types%s%s.",
			 machine->scope ? ": " : "", machine->scope ?: "");
	return out;
}

const char *coverage_of(char out[TEXT_MAX], const struct options *options,
			const struct machine *machine)
{
	const struct filter *filter = &options->filter;
	struct listing listing = { .end = stpcpy(out, "Limited to ") };
	char *end;

	add_scope(&listing, options, filter->types);
	if (filter->types & TYPE_SET_MUTEX_SPIN)
		add_item(&listing, "type", "mutex-spin");
	add_names(&listing, "lock", &filter->locks);
	add_names(&listing, "function", &filter->functions);
	end = listing.noun ? stpcpy(listing.end, ". ") : out;
	if (!*coverage_of_recording(end, TEXT_MAX - (size_t)(end - out), options, machine) &&
	    end > out)
		end[-1] = '\0';
	return out;
}
