// SPDX-License-Identifier: MIT
#include "tui/cli/option_table.h"

#include <errno.h>
#include <strings.h>

#include "model/data/limits.h"

#define COUNT_MAX 1000000000
#define TASK_ID_MAX (1U << 22)

#define APPLY(name)                                                              \
	static int name(struct options *options,                                 \
			const struct argument *argument __attribute__((unused)), \
			size_t which __attribute__((unused)))

APPLY(set_action)
{
	options->action = (enum action)which;
	return 0;
}

APPLY(set_delay)
{
	options->each_interval = options->delay_given = true;
	return value_time(argument, DELAY_MIN, DELAY_MAX, &options->delay);
}

APPLY(set_iterations)
{
	options->each_interval = true;
	return value_number(argument, 1, COUNT_MAX, &options->iterations);
}

APPLY(set_duration)
{
	return value_time(argument, DURATION_MIN, DURATION_MAX, &options->duration);
}

APPLY(add_view)
{
	if (!options_have_view(options, (enum view_id)which))
		options->views[options->view_count++] = (enum view_id)which;
	return 0;
}

APPLY(add_holders)
{
	options->releases = true;
	return add_view(options, argument, VIEW_HOLDER);
}

static const char *view_name(size_t index)
{
	return index < VIEWS ? views[index].name : index == VIEWS ? "all" : NULL;
}

static int read_view(const struct argument *item, void *options)
{
	char singular[VALUE_WORD_MAX];
	enum view_id view = view_find(value_singular(singular, item->text));

	if (view < VIEWS)
		return add_view(options, item, view);
	if (strcasecmp(item->text, "all") != 0)
		return value_refuse(item, view_name);
	for (view = 0; view < VIEWS; view++)
		add_view(options, item, view);
	return 0;
}

APPLY(add_views)
{
	return value_list(argument, read_view, options);
}

static const char *sort_name(size_t index)
{
	return index >= COLUMNS				 ? NULL :
	       column_is_sortable((enum column_id)index) ? columns[index].name :
							   "";
}

static int read_key(const struct argument *item, void *sort)
{
	enum column_id id = column_find(item->text);

	if (*(enum column_id *)sort != COLUMN_END)
		return error_set(item->error, -EINVAL,
				 "%s takes one field, and '%.60s' is a second", item->option,
				 item->text);
	*(enum column_id *)sort = id;
	return column_is_sortable(id) ? 0 : value_refuse(item, sort_name);
}

APPLY(set_key)
{
	options->sort = COLUMN_END;
	return value_list(argument, read_key, &options->sort);
}

static const char *field_name(size_t index)
{
	return index >= COLUMNS			       ? NULL :
	       column_is_figure((enum column_id)index) ? columns[index].name :
							 "";
}

static int read_field(const struct argument *item, void *context)
{
	enum column_id id = column_find(item->text), *field = context;

	if (!column_is_figure(id))
		return value_refuse(item, field_name);
	while (*field && *field != id)
		field++;
	*field = id;
	return 0;
}

APPLY(add_fields)
{
	return value_list(argument, read_field, options->fields);
}

APPLY(set_entries)
{
	return value_number(argument, 0, COUNT_MAX, &options->entries);
}

APPLY(set_split)
{
	if (options->split && options->split != which)
		return error_set(argument->error, -EINVAL,
				 "%s cannot be combined with another --per- option",
				 argument->option);
	options->split = (enum grouping)which;
	return 0;
}

APPLY(add_cpus)
{
	return value_numbers(argument, 0, MACHINE_CPUS_MAX - 1, true, &options->filter.cpus);
}

APPLY(add_tasks)
{
	return value_numbers(argument, 1, TASK_ID_MAX, false,
			     which ? &options->filter.tids : &options->filter.pids);
}

static const char *type_name(size_t index)
{
	return index < TYPE_UNKNOWN  ? wait_types[index].name :
	       index == TYPE_UNKNOWN ? "mutex-spin, and each without :R or :W" :
				       NULL;
}

static int read_type(const struct argument *item, void *types)
{
	char singular[VALUE_WORD_MAX];
	type_set set = wait_type_parse(value_singular(singular, item->text));

	*(type_set *)types |= set;
	return set ? 0 : value_refuse(item, type_name);
}

APPLY(add_types)
{
	return value_list(argument, read_type, &options->filter.types);
}

static int read_name(const struct argument *item, void *context)
{
	filter_names *names = context;

	if (names->count == FILTER_ITEMS_MAX)
		return error_set(item->error, -EINVAL, "%s takes up to %d items", item->option,
				 FILTER_ITEMS_MAX);
	if (array_push(names, (struct filter_name){ item->text, false }))
		return error_system(item->error, -ENOMEM, "cannot read %s", item->option);
	return 0;
}

static int read_cgroup(const struct argument *item, void *names)
{
	char *end = strchr(item->text, '\0');

	while (end > item->text + 1 && end[-1] == '/')
		*--end = '\0';
	return read_name(item, names);
}

APPLY(add_locks)
{
	return value_names(argument, read_name, &options->filter.locks);
}

APPLY(add_functions)
{
	options->all_stacks = true;
	return value_names(argument, read_name, &options->filter.functions);
}

APPLY(add_cgroups)
{
	return value_names(argument, read_cgroup, &options->filter.cgroups);
}

static int read_small(const struct argument *argument, unsigned int least, unsigned int most,
		      unsigned int *small)
{
	uint64_t number;
	int err = value_number(argument, least, most, &number);

	*small = (unsigned int)number;
	return err;
}

APPLY(set_max_stack)
{
	return read_small(argument, 1, STACK_DEPTH_MAX, &options->max_stack);
}

APPLY(set_max_sleepers)
{
	return read_small(argument, 1, SLEEPERS_MAX, &options->max_sleepers);
}

APPLY(set_map_entries)
{
	return read_small(argument, MAP_ENTRIES_MIN, MAP_ENTRIES_MAX, &options->map_entries);
}

APPLY(set_frequency)
{
	options->frequency_given = true;
	return read_small(argument, 0, FREQUENCY_MAX, &options->frequency);
}

static const char *format_name(size_t index)
{
	return index < OUTPUT_SEPARATED ? output_formats[index].name : NULL;
}

APPLY(set_format)
{
	for (size_t i = 0; format_name(i); i++) {
		if (!strcasecmp(argument->text, format_name(i))) {
			options->format = &output_formats[i];
			return 0;
		}
	}
	return value_refuse(argument, format_name);
}

APPLY(set_replay)
{
	if (options->replay)
		return error_set(
			argument->error, -EINVAL,
			"--replay takes one recording, and '%.200s' is a second; run locktop once for each",
			argument->text);
	if (!*argument->text)
		return error_set(argument->error, -EINVAL,
				 "--replay needs a FILE that is not empty");
	options->replay = argument->text;
	return 0;
}

#define SETS(member) NULL, offsetof(struct options, member)
#define GROUP(heading)            \
	{                         \
		.help = (heading) \
	}

/* clang-format off */
const struct option_entry option_table[OPTION_ENTRIES_MAX] = {
	GROUP("When"),
	{ 'd', "delay", "TIME", "refresh or report this often (1s)", set_delay, 0 },
	{ 'n', "iterations", "N", "stop after N intervals", set_iterations, 0 },
	{ 0, "duration", "TIME", "stop after this long, such as 90, 10m or 2h", set_duration, 0 },

	GROUP("What to show"),
	{ 0, "view", "LIST", "caller, task, lock, cgroup, holder or all", add_views, 0 },
	{ 't', "threads", NULL, "the task view", add_view, VIEW_TASK },
	{ 'l', "lock-addr", NULL, "the lock view", add_view, VIEW_LOCK },
	{ 0, "lock-cgroup", NULL, "the cgroup view", add_view, VIEW_CGROUP },
	{ 'o', "lock-owner", NULL, "the holder view, also tracing releases", add_holders, 0 },
	{ 'k', "key", "FIELD", "sort by total, max, min, avg, count, p99, ...", set_key, 0 },
	{ 'F', "field", "LIST", "show these fields", add_fields, 0 },
	{ 'E', "entries", "N", "print only N rows of each view", set_entries, 0 },
	{ 'v', "verbose", NULL, "print call stacks", SETS(stacks) },
	{ 'q', "quiet", NULL, "print no headings", SETS(quiet) },
	{ 0, "per-socket", NULL, "split each row by socket", set_split, GROUPING_SOCKET },
	{ 0, "per-node", NULL, "split each row by NUMA node", set_split, GROUPING_NODE },
	{ 0, "per-cpu", NULL, "split each row by CPU", set_split, GROUPING_CPU },

	GROUP("Which waits"),
	{ 'a', "all-cpus", NULL, "the whole machine, also with a command", SETS(whole_machine) },
	{ 'C', "cpu", "LIST", "on these CPUs, such as 0,4-7", add_cpus, 0 },
	{ 'p', "pid", OPTION_IDS, "of these processes and their descendants", add_tasks, false },
	{ 0, "tid", OPTION_IDS, "of these threads", add_tasks, true },
	{ 'G', "cgroup-filter", "LIST", "in these cgroups and below", add_cgroups, 0 },
	{ 'Y', "type-filter", "LIST", "on these types, such as spinlock,rwsem:W", add_types, 0 },
	{ 'L', "lock-filter", "LIST", "on these locks, by address, name or object", add_locks, 0 },
	{ 'S', "callstack-filter", "LIST", "with one of these functions in the stack", add_functions, 0 },

	GROUP("How to collect"),
	{ 0, "max-stack", "N", "frames in a stack (32)", set_max_stack, 0 },
	{ 0, "all-stacks", NULL, "unwind every spin, so that nothing is estimated", SETS(all_stacks) },
	{ 0, "user-stacks", NULL, "add the application's frames", SETS(user_stacks) },
	{ 'M', "map-nr-entries", "N", "rows for each CPU: 16 to 262144 (usually 1024)", set_map_entries, 0 },
	{ 0, "max-sleepers", "N", "room for this many tasks asleep on locks (32768)", set_max_sleepers, 0 },
	{ 0, "frequency", "HZ", "also sample what the CPUs run, for hotspots", set_frequency, 0 },
	{ 0, "vmlinux", "FILE", "the kernel's ELF file, for data symbols", SETS(vmlinux) },
	{ 0, "kallsyms", "FILE", "the kernel's symbols (/proc/kallsyms)", SETS(kallsyms) },

	GROUP("Where to"),
	{ 'b', "batch", NULL, "print instead of opening the screen", SETS(batch) },
	{ 0, "format", "FORMAT", "text, json, csv, folded, html or openmetrics", set_format, 0 },
	{ 'x', "field-separator", "SEP", "print perf's columns with SEP between them", SETS(separator) },
	{ 0, "output", "FILE", "print to FILE", SETS(output) },

	{ 0, "record", "FILE", "also write a recording; - is standard output", SETS(record) },

	GROUP("Other"),
	{ 0, "replay", "FILE", "read a recording; - is standard input", set_replay, 0 },
	{ 0, "check", NULL, "say what this machine supports", set_action, ACTION_CHECK },
	{ 'h', "help", NULL, "print this", set_action, ACTION_HELP },
	{ 'V', "version", NULL, "print the version", set_action, ACTION_VERSION },
};
/* clang-format on */
