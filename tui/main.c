// SPDX-License-Identifier: MIT
/*
 * Starts a source of samples, which is the collector or a replay, and hands it to the screen or to
 * batch mode.
 */
#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <sys/resource.h>
#include <unistd.h>

#include "bpf/collector.h"
#include "bpf/kernel/load_log.h"
#include "tui/batch.h"
#include "tui/check.h"
#include "tui/cli/command_line.h"
#include "tui/cli/coverage.h"
#include "tui/format/text.h"
#include "tui/run/printer.h"
#include "tui/run/process_names.h"
#include "tui/run/recordings.h"
#include "tui/run/signals.h"
#include "tui/run/start_guard.h"
#include "tui/screen/screen.h"

enum {
	STATUS_FAILURE = 1,
	STATUS_USAGE = 2
};

static void set_collector_delay(void *collector, uint64_t delay)
{
	collector_set_delay(collector, delay);
}

static void finish_collector(void *collector)
{
	collector_finish(collector);
}

static int check_cpus(const struct filter *filter, const struct machine *machine,
		      struct error *error)
{
	array_for_each(cpu, &filter->cpus)
		if (*cpu >= machine->cpus.count)
			return error_set(error, -EINVAL,
					 "there is no CPU %u; the CPUs are 0 to %zu", *cpu,
					 machine->cpus.count - 1);
	return 0;
}

static int start_collector(struct session *session, struct collector **collector,
			   struct error *error)
{
	struct options *options = session->options;
	struct machine *machine = &session->store.machine;
	const struct collector_config config = {
		.delay = options->delay,
		.duration = options->duration,
		.iterations = options->iterations,
		.classes = options->traced_classes,
		.filter = &options->filter,
		.command = options_scope_is_command(options) ? session->command.pid : 0,
		.max_stack = options->max_stack,
		.map_entries = options->map_entries,
		.max_sleepers = options->max_sleepers,
		.max_overhead = options->max_overhead,
		.all_stacks = options->all_stacks,
		.user_stacks = options->user_stacks,
		.frequency = options->frequency,
		.release_stacks = options->release_stacks,
		.cpu_counters = options->split || options->sort == COLUMN_CYCLES ||
				column_is_among(COLUMN_CYCLES, options->fields),
		.without_commands = options->batch && !options->record &&
				    !options->format->has_commands && !options->baseline,
		.early_sample = !options->batch,
		.vmlinux = options->vmlinux,
		.kallsyms = options->kallsyms,
	};
	int err = machine_read(machine) ?: coverage_describe_scope(machine, options);

	if (err)
		return error_system(error, err, "cannot describe the machine");
	load_log_set_debug(options->debug ? stderr : NULL);
	err = check_cpus(&options->filter, machine, error) ?:
		      collector_start(collector, &config, session->queue, machine, error);
	if (options->debug)
		check_print(stderr, machine);
	/* Later messages would garble the screen. */
	if (!options->batch && isatty(STDERR_FILENO))
		load_log_set_debug(NULL);
	options->filter.scope_applied = true;
	session->collector = *collector;
	session->set_delay = set_collector_delay;
	session->finish = finish_collector;
	return err;
}

static int start_replay(struct session *session, struct error *error)
{
	const struct options *options = session->options;
	const struct replay_pace pace = { options->delay_given ? options->delay : 0,
					  options->duration, options->iterations };

	return check_cpus(&options->filter, &session->store.machine, error) ?:
		       replay_start(session->replay, pace, session->queue, error);
}

/* Returns a hint for a list that may not have been split as the user meant, or "". */
static const char *list_hint(const filter_names *names, const char *name)
{
	if (strchr(name, ' '))
		return "; put commas between names";
	return names->count > 1 ? "; write a comma within a name as '\\,'" : "";
}

static void warn_unmatched(const filter_names *names, const char *option)
{
	array_for_each(name, names)
		if (!name->matched)
			text_complain("%s %s matched no wait%s", option, name->text,
				      list_hint(names, name->text));
}

/* A recording names only the cgroups and tasks that waited, so an unknown one is no error. */
static void warn_unmatched_scope(const struct filter *filter)
{
	warn_unmatched(&filter->cgroups, "-G");
	warn_unmatched(&filter->processes, "-p");
	if (filter->task_matched)
		return;
	array_for_each(pid, &filter->pids)
		text_complain("-p %u matched no wait", *pid);
	array_for_each(tid, &filter->tids)
		text_complain("--tid %u matched no wait", *tid);
}

static void print_start_notes(const struct options *options, const struct machine *machine)
{
	char missing[TEXT_MAX];

	array_for_each(note, &machine->notes)
		text_complain("%s", *note);
	if (!options->silent && *coverage_of_missing(missing, options, machine))
		text_complain("%s", missing);
}

static int show_results(struct session *session, struct output *output, struct error *error)
{
	const struct options *options = session->options;
	int err;

	if (start_guard_end())
		session_finish(session);
	if (printer_start(options->silent ? -1 : output->fd, error))
		return -EIO;
	if (session->recorder && recorder_start(session->recorder, &session->store, error))
		return -EIO;
	if (options->batch)
		print_start_notes(options, &session->store.machine);
	command_release(&session->command);
	err = options->batch ? batch_run(session, options->silent ? NULL : output, error) :
			       screen_run(session, error);
	if (!err && !options->silent) {
		warn_unmatched(&options->filter.locks, "-L");
		warn_unmatched(&options->filter.functions, "-S");
		if (session->replay)
			warn_unmatched_scope(&options->filter);
	}
	return err;
}

static int run_source(struct session *session, struct output *output, struct error *error)
{
	struct collector *collector = NULL;
	int err = session->replay ? start_replay(session, error) :
				    start_collector(session, &collector, error);

	if (session->options->action == ACTION_CHECK)
		check_print(stdout, &session->store.machine);
	else if (!err)
		err = show_results(session, output, error) ? -EIO : 0;
	/* A collector thread that is stuck still uses the queue, which must then never be freed. */
	if (!collector_free(collector))
		session->queue = NULL;
	return err;
}

/* Each BPF map, program and CPU needs descriptors. Returns the previous limit. */
static struct rlimit raise_descriptor_limit(void)
{
	struct rlimit inherited;

	getrlimit(RLIMIT_NOFILE, &inherited);
	setrlimit(RLIMIT_NOFILE, &(struct rlimit){ inherited.rlim_max, inherited.rlim_max });
	return inherited;
}

static int start_watching_signals(const struct options *options, struct error *error)
{
	/* An almost empty report is harmless on standard output, but must not end up in a file. */
	bool may_finish =
		!options->command && !options->output && !options->record && !options->replay;

	return signals_open(!options->batch, error) ?: start_guard_begin(may_finish, error);
}

static int open_files(struct session *session, struct output *output, struct error *error)
{
	const struct options *options = session->options;
	const char *record = options->record;
	int err = recordings_open(session, error);

	if (err)
		return err;
	start_guard_before_opening(options->output,
				   record && strcmp(record, "-") != 0 ? record : NULL);
	err = output_open(output, options, error);
	if (!err && options->record_is_folder)
		err = recorder_open_folder(&session->recorder, record, &options->folder, error);
	else if (!err && record)
		err = recorder_open(&session->recorder, record, error);
	start_guard_after_opening();
	return err ? -EIO : 0;
}

static int run(struct session *session, struct error *error)
{
	struct options *options = session->options;
	const struct rlimit inherited = raise_descriptor_limit();
	struct output output;
	struct error ignored;
	int err = 0, close_err;

	if (!options->replay)
		err = process_names_find(&options->filter.processes, &options->filter.pids, error);
	if (err)
		return err;
	if (options->command)
		err = command_prepare(&session->command, options->command, options->data_on_stdout,
				      error);
	if (session->command.pid && prlimit(session->command.pid, RLIMIT_NOFILE, &inherited, NULL))
		err = error_system(error, -errno, "cannot restore the command's descriptor limit");
	if (err || start_watching_signals(options, error))
		return -EIO;
	err = open_files(session, &output, error);
	if (err)
		return err;
	err = run_source(session, &output, error);
	close_err = recorder_close(session->recorder, &session->store, err ? &ignored : error);
	if (!err && close_err && close_err != -EPIPE)
		err = -EIO;
	close_err = output_close(&output, err ? &ignored : error);
	return err ?: close_err;
}

static int run_session(struct options *options, struct error *error)
{
	struct session session = { .options = options, .queue = sample_queue_new() };
	bool from_file = options->replay && strcmp(options->replay, "-") != 0;
	int err;

	/* Only the screen of a live run or a pipe drops old history. */
	store_init(&session.store, STORE_LIMITS(options->batch || from_file ? 0 : STORE_HORIZON));
	err = session.queue ? run(&session, error) : error_system(error, -errno, "cannot start");
	command_dismiss(&session.command);
	if (recordings_close(&session))
		sample_queue_free(session.queue);
	store_free(&session.store);
	return err ?: session.command.status;
}

/* Returns an exit status, or a negative errno value. */
static int perform_action(struct options *options, struct error *error)
{
	int status = 0;

	if (options->action == ACTION_HELP)
		command_line_print_help(stdout);
	else if (options->action == ACTION_VERSION)
		puts("locktop " LOCKTOP_VERSION);
	else
		status = run_session(options, error);
	if (fflush(stdout) && errno != EPIPE && status >= 0)
		return error_system(error, -EIO, "cannot write to standard output");
	return status;
}

/* If the caller closed a standard stream, the next file opened would take its descriptor. */
static void open_standard_streams(void)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0)
			open("/dev/null", O_RDONLY);
}

int main(int argc, char **argv)
{
	struct options options;
	struct error error;
	int status;

	open_standard_streams();
	setlocale(LC_CTYPE, "");
	array_map_large();
	status = command_line_parse(&options, argc, argv, &error) ?:
								    perform_action(&options, &error);
	options_free(&options);
	if (status < 0)
		text_complain("%s", error.text);
	printer_flush_all();
	if (status >= 0)
		return status;
	return status == -EINVAL ? STATUS_USAGE : STATUS_FAILURE;
}
