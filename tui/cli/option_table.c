// SPDX-License-Identifier: MIT
#include "tui/cli/option_table.h"

#include <errno.h>
#include <strings.h>

#include "model/data/limits.h"
#include "tui/format/text.h"

#define COUNT_MAX 1000000000
#define TASK_ID_MAX (1U << 22)

#define APPLY(name)                                                              \
	static int name(struct options *options,                                 \
			const struct argument *argument __attribute__((unused)), \
			const struct option_entry *entry __attribute__((unused)))

/* The member of the options at the offset that an entry gives. */
#define MEMBER(type) ((type *)((char *)options + entry->operand))

APPLY(set_flag)
{
	*MEMBER(bool) = true;
	return 0;
}

APPLY(set_string)
{
	*MEMBER(const char *) = argument->text;
	if (*argument->text)
		return 0;
	return error_set(argument->error, -EINVAL, "%s needs a %s that is not empty",
			 argument->option, entry->value);
}

APPLY(set_number)
{
	return value_number(argument, entry->least, entry->most, MEMBER(unsigned int));
}

APPLY(set_action)
{
	options->action = (enum action)entry->operand;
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

static int append_view(struct options *options, enum view_id view)
{
	if (!options_have_view(options, view))
		options->views[options->view_count++] = view;
	return 0;
}

APPLY(add_view)
{
	/* Unlike --view holder, -o also traces releases. */
	options->release_stacks |= entry->operand == VIEW_HOLDER;
	return append_view(options, (enum view_id)entry->operand);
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
		return append_view(options, view);
	if (strcasecmp(item->text, "all") != 0)
		return value_refuse(item, view_name);
	for (view = 0; view < VIEWS; view++)
		append_view(options, view);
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

static int read_sort_field(const struct argument *item, void *sort)
{
	enum column_id id = column_find(item->text);

	if (*(enum column_id *)sort != COLUMN_END)
		return error_set(item->error, -EINVAL,
				 "%s takes one field, and '%.60s' is a second", item->option,
				 item->text);
	*(enum column_id *)sort = id;
	return column_is_sortable(id) ? 0 : value_refuse(item, sort_name);
}

APPLY(set_sort)
{
	options->sort = COLUMN_END;
	return value_list(argument, read_sort_field, &options->sort);
}

static const char *field_name(size_t index)
{
	return index >= COLUMNS			       ? NULL :
	       column_is_figure((enum column_id)index) ? columns[index].name :
							 "";
}

static int read_field(const struct argument *item, void *fields)
{
	enum column_id id = column_find(item->text);

	if (!column_is_figure(id))
		return value_refuse(item, field_name);
	column_add(fields, id);
	return 0;
}

APPLY(add_fields)
{
	return value_list(argument, read_field, options->fields);
}

APPLY(set_split)
{
	if (options->split && options->split != entry->operand)
		return error_set(argument->error, -EINVAL,
				 "%s cannot be combined with another --per- option",
				 argument->option);
	options->split = (enum grouping)entry->operand;
	return 0;
}

APPLY(add_cpus)
{
	return value_numbers(argument, 0, MACHINE_CPUS_MAX - 1, true, &options->filter.cpus);
}

APPLY(add_threads)
{
	return value_numbers(argument, 1, TASK_ID_MAX, false, &options->filter.tids);
}

/* Leaves out the types that stand for what a newer kernel or a newer locktop has added. */
static const char *type_name(size_t index)
{
	if (index >= WAIT_TYPES)
		return index == WAIT_TYPES ? "mutex-spin, and each without :R or :W" : NULL;
	return index == TYPE_UNKNOWN || index == TYPE_FILE_LOCK ? "" : wait_types[index].name;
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

static const char *class_name(size_t index)
{
	static const char *const groups[] = { "locks", "all", NULL };

	return index < WAIT_CLASSES ? wait_classes[index].name : groups[index - WAIT_CLASSES];
}

static int read_class(const struct argument *item, void *context)
{
	class_set *classes = context, named = wait_class_parse(item->text);

	*classes |= named;
	return named ? 0 : value_refuse(item, class_name);
}

APPLY(add_classes)
{
	options->classes_given = true;
	return value_list(argument, read_class, &options->classes);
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

static int read_process(const struct argument *item, void *context)
{
	struct options *options = context;

	if (item->text[strspn(item->text, "0123456789+- \t\r\n")])
		return read_name(item, &options->filter.processes);
	return value_numbers(item, 1, TASK_ID_MAX, false, &options->filter.pids);
}

APPLY(add_processes)
{
	return value_names(argument, read_process, options);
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

APPLY(set_max_overhead)
{
	return value_percent(argument, OVERHEAD_MIN, &options->max_overhead);
}

APPLY(set_frequency)
{
	options->frequency_given = true;
	return value_number(argument, 0, FREQUENCY_MAX, &options->frequency);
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
	return set_string(options, argument, entry);
}

/* Returns what follows the digits that @text starts with. */
static const char *after_digits(const char *text)
{
	return text + strspn(text, "0123456789");
}

APPLY(set_when)
{
	const char *text = argument->text;
	int err = when_parse(argument, MEMBER(struct when));

	if (err || *after_digits(text))
		return err;
	if (strtoul(text, NULL, 10) <= 24)
		text_complain("%s %s means %s s before the end; for a time of day, write %s:00",
			      argument->option, text, text, text);
	else if (strlen(text) >= strlen("2310"))
		text_complain(
			"%s %s means %s s before the end; for a moment, write 23:10 or 2026-12-25",
			argument->option, text, text);
	return 0;
}

APPLY(set_segment)
{
	return value_time(argument, SEGMENT_MIN, SEGMENT_MAX, &options->folder.segment);
}

/* Somebody who meant a count of segments, or megabytes, would lose recordings. */
static void warn_of_unclear_keep(const char *text)
{
	if (!*after_digits(text))
		text_complain("--keep %s means %s seconds; write a unit, as in 1d or 500M", text,
			      text);
	else if (!strcmp(after_digits(text), "m") && strtoul(text, NULL, 10) >= 100)
		text_complain("--keep %s means minutes; for a size, write a capital M", text);
}

/* A time and a size are separate limits, so the option can be given once with each. */
APPLY(set_keep)
{
	uint64_t bytes = value_size(argument->text);

	if (bytes >= KEEP_BYTES_MIN) {
		options->folder.keep_bytes = bytes;
		return 0;
	}
	if (!value_time(argument, SEGMENT_MIN, KEEP_TIME_MAX, &options->folder.keep_time)) {
		warn_of_unclear_keep(argument->text);
		return 0;
	}
	return error_set(
		argument->error, -EINVAL,
		"%s takes a time of 1s or more (s, m, h or d) or a size of 16K or more (K, M or G), not '%.100s'",
		argument->option, argument->text);
}

#define CALL(function, value) .apply = (function), .operand = (value)
#define FLAG(member) CALL(set_flag, offsetof(struct options, member))
#define STRING(member) CALL(set_string, offsetof(struct options, member))
#define NUMBER(member, least, most) CALL(set_number, offsetof(struct options, member)), least, most

/* clang-format off */
const struct option_entry option_table[OPTION_ENTRIES_MAX] = {
	{ .help = "When" },
	{ 'd', "delay", "TIME", "refresh or report this often (1s)", CALL(set_delay, 0) },
	{ 'n', "iterations", "N", "stop after N intervals", CALL(set_iterations, 0) },
	{ 0, "duration", "TIME", "stop after this long, such as 90, 10m or 2h", CALL(set_duration, 0) },

	{ .help = "What to show" },
	{ 0, "view", "LIST", "caller, task, lock, cgroup, holder or all", CALL(add_views, 0) },
	{ 't', "threads", NULL, "the task view", CALL(add_view, VIEW_TASK) },
	{ 'l', "lock-addr", NULL, "the lock view", CALL(add_view, VIEW_LOCK) },
	{ 0, "lock-cgroup", NULL, "the cgroup view", CALL(add_view, VIEW_CGROUP) },
	{ 'o', "lock-owner", NULL, "the holder view, also tracing releases", CALL(add_view, VIEW_HOLDER) },
	{ 'k', "key", "FIELD", "sort by total, max, min, avg, count, p99, ...", CALL(set_sort, 0) },
	{ 'F', "field", "LIST", "show these fields", CALL(add_fields, 0) },
	{ 'E', "entries", "N", "print only N rows of each view", NUMBER(entries, 0, COUNT_MAX) },
	{ 'v', "verbose", NULL, "print call stacks", FLAG(stacks) },
	{ 'q', "quiet", NULL, "print no headings", FLAG(quiet) },
	{ 0, "per-socket", NULL, "split each row by socket", CALL(set_split, GROUPING_SOCKET) },
	{ 0, "per-node", NULL, "split each row by NUMA node", CALL(set_split, GROUPING_NODE) },
	{ 0, "per-cpu", NULL, "split each row by CPU", CALL(set_split, GROUPING_CPU) },
	{ 0, "baseline", "FILE", "show the change since this recording", STRING(baseline), .added_later = true },

	{ .help = "Which waits" },
	{ 'a', "all-cpus", NULL, "the whole machine, also with a command", FLAG(whole_machine) },
	{ 'C', "cpu", "LIST", "on these CPUs, such as 0,4-7", CALL(add_cpus, 0) },
	{ 'p', "pid", OPTION_IDS, "of these processes (ids or names) and descendants", CALL(add_processes, 0) },
	{ 0, "tid", OPTION_IDS, "of these threads", CALL(add_threads, 0) },
	{ 'G', "cgroup-filter", "LIST", "in these cgroups and below", CALL(add_cgroups, 0) },
	{ 0, "class", "LIST", "of kernel, file, user, blocked, locks or all", CALL(add_classes, 0), .added_later = true },
	{ 'Y', "type-filter", "LIST", "on these types, such as spinlock,rwsem:W,flock", CALL(add_types, 0) },
	{ 'L', "lock-filter", "LIST", "on these locks, by address, name, file or object", CALL(add_locks, 0) },
	{ 'S', "callstack-filter", "LIST", "with one of these functions in the stack", CALL(add_functions, 0) },

	{ .help = "How to collect" },
	{ 0, "max-stack", "N", "frames in a stack (32)", NUMBER(max_stack, 1, STACK_DEPTH_MAX) },
	{ 0, "all-stacks", NULL, "take the stack of every wait, not of a sample", FLAG(all_stacks) },
	{ 0, "user-stacks", NULL, "add the application's frames to kernel stacks", FLAG(user_stacks) },
	{ 'M', "map-nr-entries", "N", "rows for each CPU: 16 to 262144 (usually 1024)", NUMBER(map_entries, MAP_ENTRIES_MIN, MAP_ENTRIES_MAX) },
	{ 0, "max-sleepers", "N", "room for tasks asleep on locks (usually 32768)", NUMBER(max_sleepers, 1, SLEEPERS_MAX), .added_later = true },
	{ 0, "max-overhead", "PERCENT", "time only some spins, to cost this much CPU", CALL(set_max_overhead, 0), .added_later = true },
	{ 0, "frequency", "HZ", "also sample what the CPUs run, for hotspots", CALL(set_frequency, 0) },
	{ 0, "vmlinux", "FILE", "the kernel's ELF file, for data symbols", STRING(vmlinux) },
	{ 0, "kallsyms", "FILE", "the kernel's symbols (/proc/kallsyms)", STRING(kallsyms) },

	{ .help = "Where to" },
	{ 'b', "batch", NULL, "print instead of opening the screen", FLAG(batch) },
	{ 0, "format", "FORMAT", "text, json, csv, folded, html or openmetrics", CALL(set_format, 0) },
	{ 'x', "field-separator", "SEP", "print perf's columns with SEP between them", STRING(separator) },
	{ 0, "output", "FILE", "print to FILE", STRING(output) },
	{ 0, "record", "FILE", "also record, to FILE, DIR/ or - (standard output)", STRING(record) },
	{ 0, "segment", "TIME", "the length of each recording in DIR/ (10m)", CALL(set_segment, 0), .added_later = true },
	{ 0, "keep", "TIME|SIZE", "delete the oldest in DIR/ beyond 1d, 500M, ...", CALL(set_keep, 0), .added_later = true },

	{ .help = "Other" },
	{ 0, "replay", "FILE", "read a recording: FILE, DIR or - (standard input)", CALL(set_replay, offsetof(struct options, replay)) },
	{ 0, "since", "WHEN", "replay from 03:10, a date, or 15m before the end", CALL(set_when, offsetof(struct options, since)), .added_later = true },
	{ 0, "until", "WHEN", "replay up to then", CALL(set_when, offsetof(struct options, until)), .added_later = true },
	{ 0, "check", NULL, "say what this machine supports", CALL(set_action, ACTION_CHECK) },
	{ 0, "debug", NULL, "log the loading of BPF to standard error", FLAG(debug), .added_later = true },
	{ 'h', "help", NULL, "print this", CALL(set_action, ACTION_HELP) },
	{ 'V', "version", NULL, "print the version", CALL(set_action, ACTION_VERSION) },
};
/* clang-format on */
