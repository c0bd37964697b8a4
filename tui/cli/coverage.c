// SPDX-License-Identifier: MIT
#include "tui/cli/coverage.h"

#include <errno.h>
#include <stdio.h>

/* These limits keep the longest sentence within TEXT_MAX. */
#define ITEMS_SHOWN 8
#define ITEM_BYTES 80

struct scope_text {
	char *end;
	const char *noun; /* of the list being written, such as "CPU" */
	size_t items;
};

static void add_item(struct scope_text *scope, const char *noun, const char *item)
{
	if (!scope->noun || strcmp(scope->noun, noun) != 0) {
		scope->end += sprintf(scope->end, "%s%s", scope->noun ? "; " : "", noun);
		scope->noun = noun;
		scope->items = 0;
	}
	if (scope->items < ITEMS_SHOWN)
		scope->end += sprintf(scope->end, "%s %.*s%s", scope->items ? "," : "", ITEM_BYTES,
				      item, strlen(item) > ITEM_BYTES ? "..." : "");
	else if (scope->items == ITEMS_SHOWN)
		scope->end = stpcpy(scope->end, " and more");
	scope->items++;
}

static void add_numbers(struct scope_text *scope, const char *noun, const filter_numbers *numbers)
{
	char text[FIGURE_MAX];

	array_for_each(number, numbers) {
		snprintf(text, sizeof(text), "%u", *number);
		add_item(scope, noun, text);
	}
}

static void add_names(struct scope_text *scope, const char *noun, const filter_names *names)
{
	array_for_each(name, names)
		add_item(scope, noun, name->text);
}

/* Lists the filters that the BPF programs apply. */
static void add_kernel_filters(struct scope_text *scope, const struct options *options,
			       type_set types)
{
	const struct filter *filter = &options->filter;

	if (options_scope_is_command(options))
		add_item(scope, "command", options->command[0]);
	/* The ids that a live run finds for the names follow those that the user gave. */
	add_numbers(scope, "process",
		    &(filter_numbers){ filter->pids.items, options->pids_given, 0 });
	add_names(scope, "process", &filter->processes);
	add_numbers(scope, filter->pids.count || filter->processes.count ? "or thread" : "thread",
		    &filter->tids);
	add_numbers(scope, "CPU", &filter->cpus);
	add_names(scope, "cgroup", &filter->cgroups);
	for (enum wait_type type = 0; type < WAIT_TYPES; type++)
		if (types & TYPE_BIT(type))
			add_item(scope, "type", wait_types[type].name);
}

static void add_classes(struct scope_text *scope, class_set classes)
{
	for_each_class(class, classes)
		add_item(scope, "class", wait_classes[class].name);
}

int coverage_describe_scope(struct machine *machine, const struct options *options)
{
	type_set types = options->filter.types;
	char text[TEXT_MAX];
	struct scope_text scope = { .end = text };

	/* All mutex waits are traced, since only the end of one shows whether it just spun. */
	add_kernel_filters(&scope, options,
			   types & TYPE_SET_MUTEX_SPIN ? types | TYPE_BIT(TYPE_MUTEX) : types);
	if (!scope.noun)
		return 0;
	machine->scope = strdup(text);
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

const char *coverage_of_missing(char out[TEXT_MAX], const struct options *options,
				const struct machine *machine)
{
	struct scope_text scope = { .end = stpcpy(out, "Not traced") };

	scope.end = stpcpy(scope.end, options->replay ? " in this recording: " : ": ");
	/* By default, people are told in the verdict. */
	if (options->classes != CLASS_SET_ALL || options_choose_classes(options))
		add_classes(&scope, options->classes & ~machine->classes);
	if (scope.noun)
		stpcpy(scope.end, ". Those waits are unknown, not zero.");
	else
		*out = '\0';
	return out;
}

const char *coverage_of(char out[TEXT_MAX], const struct options *options,
			const struct machine *machine)
{
	const struct filter *filter = &options->filter;
	struct scope_text scope = { .end = stpcpy(out, "Limited to ") };
	char *end;

	if (options->classes != CLASS_SET_ALL && options->classes_given && !filter->types)
		add_classes(&scope, options->classes);
	add_kernel_filters(&scope, options, filter->types);
	if (filter->types & TYPE_SET_MUTEX_SPIN)
		add_item(&scope, "type", "mutex-spin");
	add_names(&scope, "lock", &filter->locks);
	add_names(&scope, "function", &filter->functions);
	end = scope.noun ? stpcpy(scope.end, ". ") : out;
	if (!*coverage_of_recording(end, TEXT_MAX - (size_t)(end - out), options, machine) &&
	    end > out)
		end[-1] = '\0';
	return out;
}
