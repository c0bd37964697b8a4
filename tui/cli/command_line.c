// SPDX-License-Identifier: MIT
#include "tui/cli/command_line.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "model/base/str.h"
#include "model/record/replay.h"
#include "tui/cli/option_table.h"
#include "tui/format/text.h"

#define DEFAULT_STACK_DEPTH 32

/* For an option without a letter, getopt_long() returns this plus its index in the table. */
#define LONG_OPTION_BASE 256

struct getopt_tables {
	char letters[2 * OPTION_ENTRIES_MAX + 3];
	struct option names[OPTION_ENTRIES_MAX], original_names[OPTION_ENTRIES_MAX];
};

static int code_of(const struct option_entry *entry)
{
	return entry->letter ?: LONG_OPTION_BASE + (int)(entry - option_table);
}

static bool is_long_option(const char *word)
{
	return !strncmp(word, "--", 2);
}

static void build_getopt_tables(struct getopt_tables *tables)
{
	/* '+' stops parsing at the command; ':' gives a missing value an error code of its own. */
	char *letter = stpcpy(tables->letters, "+:");
	struct option *name = tables->names, *original = tables->original_names;

	for (const struct option_entry *entry = option_table; entry->help; entry++) {
		if (entry->letter) {
			*letter++ = entry->letter;
			letter = stpcpy(letter, entry->value ? ":" : "");
		}
		if (entry->name)
			*name++ = (struct option){ entry->name,
						   entry->value ? required_argument : no_argument,
						   NULL, code_of(entry) };
		if (entry->name && !entry->added_later)
			*original++ = name[-1];
	}
}

/* The original options are tried first, so that a later one makes no abbreviation ambiguous. */
static int next_option(const struct getopt_tables *tables, int argc, char **argv, int word)
{
	int code = getopt_long(argc, argv, tables->letters, tables->original_names, NULL);

	if (code != '?' || !is_long_option(argv[word]))
		return code;
	optind = word;
	return getopt_long(argc, argv, tables->letters, tables->names, NULL);
}

/*
 * Repeating an option overrides it, which shell aliases rely on. But a user who names two files,
 * formats or sort fields may expect both to be used, and is warned.
 */
static void warn_of_repeat(const struct option_entry *entry, const char *earlier,
			   const struct argument *later)
{
	if (earlier && strcmp(earlier, later->text) != 0 &&
	    (!strcmp(entry->value, "FILE") || !strcmp(entry->value, "FORMAT") ||
	     !strcmp(entry->value, "FIELD")))
		text_complain("%s takes one %s, so '%s' is used and '%s' is not", later->option,
			      entry->value, later->text, earlier);
}

static bool is_number(const char *word)
{
	return word && *word && !word[strspn(word, "0123456789")];
}

/* Applies the option that getopt_long() has just found. @given holds each entry's last value. */
static int apply_option(struct options *options, int code, bool by_name, char **argv,
			const char **given, struct error *error)
{
	const struct option_entry *entry = option_table;
	char name[32];
	struct argument argument = { name, optarg, error };
	int err;

	while (code_of(entry) != code)
		entry++;
	if (by_name)
		snprintf(name, sizeof(name), "--%s", entry->name);
	else
		snprintf(name, sizeof(name), "-%c", entry->letter);
	err = entry->apply(options, &argument, entry);
	if (err || !entry->value)
		return err;
	warn_of_repeat(entry, given[entry - option_table], &argument);
	given[entry - option_table] = argument.text;
	while (!err && !strcmp(entry->value, OPTION_IDS) && is_number(argv[optind])) {
		argument.text = argv[optind++];
		err = entry->apply(options, &argument, entry);
	}
	return err;
}

static int refuse_option(int code, const char *word, struct error *error)
{
	const char letter[] = { '-', (char)optopt, '\0' };
	const char *option = is_long_option(word) ? word : letter;

	if (code == ':')
		return error_set(error, -EINVAL, "%.100s needs a value", option);
	return error_set(error, -EINVAL,
			 "'%.100s' is not an option, or not a whole one; locktop --help lists them",
			 option);
}

static int resolve_format(struct options *options, struct error *error)
{
	if (options->separator && options->format)
		return error_set(error, -EINVAL, "-x cannot be combined with --format %s",
				 options->format->name);
	if (options->separator && strpbrk(options->separator, "\n:+"))
		return error_set(
			error, -EINVAL,
			"-x cannot take '%.20s', since ':' and '+' occur in fields and lines end rows",
			options->separator);
	if (options->output && !strcmp(options->output, "-"))
		options->output = NULL;
	options->batch |= options->command || options->format || options->separator ||
			  options->output || !isatty(STDOUT_FILENO);
	if (!options->format)
		options->format =
			&output_formats[options->separator ? OUTPUT_SEPARATED : OUTPUT_TEXT];
	options->data_on_stdout |= !options->output && !options->format->for_people;
	return 0;
}

/* Returns an option that was given but only affects live tracing, or NULL. */
static const char *live_only_option(const struct options *options)
{
	const struct {
		bool given;
		const char *name;
	} live[] = {
		{ options->command, "a command" },
		{ options->action == ACTION_CHECK, "--check" },
		{ options->max_stack != DEFAULT_STACK_DEPTH, "--max-stack" },
		{ options->map_entries, "-M" },
		{ options->max_sleepers, "--max-sleepers" },
		{ options->max_overhead > 0, "--max-overhead" },
		{ options->user_stacks, "--user-stacks" },
		{ options->frequency, "--frequency" },
		{ options->vmlinux, "--vmlinux" },
		{ options->kallsyms, "--kallsyms" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(live); i++)
		if (live[i].given)
			return live[i].name;
	return NULL;
}

static bool output_overwrites(const struct options *options, const char *recording)
{
	struct stat output;

	return options->output && recording && !stat(options->output, &output) &&
	       replay_includes(recording, &output);
}

static bool is_same_file(const struct stat *status, const char *path)
{
	struct stat other;

	return path && !stat(path, &other) && other.st_dev == status->st_dev &&
	       other.st_ino == status->st_ino;
}

static int resolve_folder(struct options *options, struct error *error)
{
	struct folder_config *folder = &options->folder;
	const char *path =
		options->record && strcmp(options->record, "-") != 0 ? options->record : "";
	struct stat status;
	bool exists = !stat(path, &status) && S_ISDIR(status.st_mode);

	options->record_is_folder = exists || str_has_suffix(path, "/");
	if (!options->record_is_folder &&
	    (folder->segment || folder->keep_time || folder->keep_bytes))
		return error_set(error, -EINVAL,
				 "%s needs --record with a folder, as in --record %.200s/",
				 folder->segment ? "--segment" : "--keep", *path ? path : "DIR");
	if (exists && is_same_file(&status, options->replay))
		return error_set(error, -EINVAL, "--record and --replay cannot both use %.200s",
				 path);
	/* Only whole segments are deleted, so a short limit needs short ones. */
	if (!folder->segment && folder->keep_time)
		folder->segment = MAX(MIN(folder->keep_time / 4, SEGMENT_DEFAULT), SEGMENT_MIN);
	folder->segment = folder->segment ?: SEGMENT_DEFAULT;
	folder->live = !options->replay;
	return 0;
}

/* A flight recorder without a terminal would fill a log with reports that nobody asked for. */
static bool only_records(const struct options *options)
{
	return options->record_is_folder && !isatty(STDOUT_FILENO) && !options->batch &&
	       !options->format && !options->separator && !options->output && !options->command &&
	       !options->duration && !options->iterations && !options->replay && !options->baseline;
}

/* Whether the shell has split a date from its time, which then looks like a command. */
static bool lacks_quotes(const struct options *options)
{
	return options->command && isdigit((unsigned char)**options->command) &&
	       (options->since.kind == WHEN_DATE || options->until.kind == WHEN_DATE);
}

static int resolve_recording(struct options *options, struct error *error)
{
	if (options->replay && lacks_quotes(options))
		return error_set(
			error, -EINVAL,
			"'%.40s' is a word of its own; put quotes around a date and its time, as in --since '2026-12-25 03:10'",
			*options->command);
	if (options->replay && live_only_option(options))
		return error_set(error, -EINVAL,
				 "--replay cannot be combined with %s, which needs a live run",
				 live_only_option(options));
	if (!options->replay && (options->since.kind || options->until.kind))
		return error_set(error, -EINVAL,
				 "%s needs --replay, with a recording to take a part of",
				 options->since.kind ? "--since" : "--until");
	if (resolve_folder(options, error))
		return -EINVAL;
	if (output_overwrites(options, options->replay) ||
	    output_overwrites(options, options->baseline) ||
	    (options->record_is_folder && output_overwrites(options, options->record)))
		return error_set(error, -EINVAL, "--output %.200s would overwrite the recording",
				 options->output);
	if (!options->record)
		return 0;
	options->silent = only_records(options);
	if (options->output && !strcmp(options->output, options->record))
		return error_set(error, -EINVAL,
				 "--record and --output cannot both write to %.200s",
				 options->record);
	if (strcmp(options->record, "-") != 0)
		return 0;
	if (isatty(STDOUT_FILENO))
		return error_set(
			error, -EINVAL,
			"--record - would write compressed data to the terminal; redirect it");
	options->silent = !options->output;
	options->data_on_stdout = true;
	return 0;
}

static int check_baseline(const struct options *options, struct error *error)
{
	enum column_id asked = options->sort;

	for (const enum column_id *id = options->fields; *id && !column_compares(asked); id++)
		asked = *id;
	if (!options->baseline)
		return column_compares(asked) ?
			       error_set(error, -EINVAL, "the field %s needs --baseline FILE",
					 columns[asked].name) :
			       0;
	if (options->silent)
		return error_set(
			error, -EINVAL,
			"--baseline needs --output, since --record - takes standard output");
	if (!options->format->compares)
		return error_set(
			error, -EINVAL,
			"--baseline works on the screen and in text, json, csv and html, but not with %s%s",
			options->separator ? "-x" : "--format ",
			options->separator ? "" : options->format->name);
	if (options->replay && !strcmp(options->replay, "-") && !strcmp(options->baseline, "-"))
		return error_set(error, -EINVAL,
				 "--replay and --baseline cannot both read standard input");
	return 0;
}

static void resolve_cadence(struct options *options)
{
	enum cadence cadence = options->format->cadence;

	options->each_interval |= !options->command && !options->duration && !options->replay;
	if (cadence == CADENCE_ONCE || (cadence == CADENCE_ON_REQUEST && !options->delay_given))
		options->each_interval = false;
	if (cadence == CADENCE_ONCE && options->delay_given)
		text_complain(
			"--format %s writes one report for the whole run; -d only sets the intervals within it",
			options->format->name);
}

/* -Y selects the classes of its types. A type outside the classes of --class is a mistake. */
static int select_classes_by_type(struct options *options, struct error *error)
{
	class_set classes = wait_classes_of(options->filter.types);

	for_each_class(class, options->classes_given ? classes & ~options->classes : 0)
		return error_set(error, -EINVAL,
				 "-Y names a type of the class %s, which --class leaves out",
				 wait_classes[class].name);
	options->classes = classes ?: options->classes;
	return 0;
}

/* People get every class. Programs get kernel locks alone unless they ask for more. */
static void resolve_classes(struct options *options)
{
	bool for_people = !options->batch || (options->format->all_classes && !options->quiet);
	bool traces_all = for_people || options->record || options->action == ACTION_CHECK;

	options->traced_classes =
		options->classes ?: (traces_all ? CLASS_SET_ALL : CLASS_BIT(CLASS_KERNEL));
	if (!options->classes)
		options->classes = for_people ? CLASS_SET_ALL : CLASS_BIT(CLASS_KERNEL);
}

/* Checks the options against each other, and fills in the defaults that depend on others. */
static int resolve(struct options *options, struct error *error)
{
	int err = resolve_recording(options, error) ?: resolve_format(options, error);

	err = err ?: select_classes_by_type(options, error) ?: check_baseline(options, error);
	if (err)
		return err;
	if (options->whole_machine && filter_names_tasks(&options->filter))
		return error_set(error, -EINVAL,
				 "-a means every process, and cannot be combined with -p or --tid");
	if (!options->frequency_given && !options->replay)
		options->frequency = options->format->frequency;
	if (!options->sort)
		options->sort = options->baseline ? COLUMN_CHANGE : COLUMN_WAIT_TOTAL;
	options->pids_given = options->filter.pids.count;
	resolve_cadence(options);
	resolve_classes(options);
	if (options->format->one_view && options->view_count > 1)
		return error_set(error, -EINVAL, "--format %s takes one view, and %s is a second",
				 options->format->name, views[options->views[1]].name);
	options->views_given = options->view_count;
	if (!options->views_given)
		for (enum view_id view = 0; view < (options->format->all_views ? VIEWS : 1); view++)
			options->views[options->view_count++] = view;
	return 0;
}

int command_line_parse(struct options *options, int argc, char **argv, struct error *error)
{
	const char *given[OPTION_ENTRIES_MAX] = { 0 };
	struct getopt_tables tables = { 0 };

	*options = (struct options){ .delay = SECOND, .max_stack = DEFAULT_STACK_DEPTH };
	build_getopt_tables(&tables);
	opterr = optind = 0;
	for (;;) {
		int word = optind ?: 1, code = next_option(&tables, argc, argv, word), err;

		if (code == -1)
			break;
		err = code == '?' || code == ':' ?
			      refuse_option(code, argv[word], error) :
			      apply_option(options, code, is_long_option(argv[word]), argv, given,
					   error);
		if (err)
			return err;
	}
	if (optind < argc)
		options->command = argv + optind;
	return resolve(options, error);
}

void command_line_print_help(FILE *out)
{
	fputs("Usage: locktop [options] [--] [command]\n\n"
	      "Shows which kernel, file and user-space locks are contended, who waits for them\n"
	      "and who holds them, and what blocked tasks wait for.\n"
	      "With a command, it traces that and prints one report.\n",
	      out);
	for (const struct option_entry *entry = option_table; entry->help; entry++) {
		char letter[8] = "", usage[48];

		if (!entry->name) {
			fprintf(out, "\n%s:\n", entry->help);
			continue;
		}
		if (entry->letter)
			snprintf(letter, sizeof(letter), "-%c,", entry->letter);
		snprintf(usage, sizeof(usage), "%-4s--%s %s", letter, entry->name,
			 entry->value ?: "");
		fprintf(out, "  %-28s %s\n", usage, entry->help);
	}
	fputs("\nThe screen, text and HTML show all classes. The other formats, -x and -q report\n"
	      "kernel locks alone, unless --class or -Y asks for more.\n"
	      "Defaults are in parentheses. In a LIST, write a comma within a name as '\\,'.\n"
	      "Press ? on the screen for its keys, and see locktop(8) for the rest.\n",
	      out);
}
