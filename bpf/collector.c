// SPDX-License-Identifier: MIT
#include "bpf/collector.h"

#include <errno.h>
#include <malloc.h>

#include "bpf/core/hooks.h"
#include "bpf/core/scope.h"
#include "bpf/core/source.h"
#include "bpf/kernel/memory.h"
#include "bpf/poller.h"
#include "model/base/clock.h"
#include "model/symbols/vmlinux_search.h"

struct collector {
	struct poller poller;
};

/* Reading the symbols takes about as long as loading the programs, so the two overlap. */
struct symbol_job {
	const struct collector_config *config;
	struct helper_process searcher;
	struct symbols *symbols;
	struct error error;
	int err;
};

static void *read_symbols(void *context)
{
	struct symbol_job *job = context;

	job->err = symbols_open(&job->symbols, job->config->kallsyms, job->config->vmlinux,
				&job->searcher, &job->error);
	return NULL;
}

static int try_load(struct poller *poller, const struct collector_config *config,
		    struct error *error)
{
	struct tracer *tracer = &poller->tracer;
	int err = tracer_open(tracer, error) ?:
			  wait_maps_configure(&poller->maps, tracer, config->max_sleepers,
					      config->map_entries, error);

	if (err)
		return err;
	hooks_configure(tracer, config);
	scope_configure(tracer, config);
	for_each_used_source(source, tracer)
		sources[source]->configure(tracer);
	kernel_memory_configure(tracer);
	usage_client_configure(tracer);
	lock_names_configure(&poller->builder.locks);
	releases_configure(tracer, config->release_stacks);
	stack_names_configure(&poller->builder.stacks);
	task_names_configure(tracer);
	cgroup_names_configure(&poller->builder.cgroups);
	tracer_want(tracer, tracer->programs->progs.snapshot_task);
	/* The CPU profiler has a perf event for each CPU, a map and an epoll instance. */
	tracer->other_descriptors = config->frequency ? tracer->cpus + 2 : 0;
	spin_locator_configure(tracer, config->frequency);
	holder_sampler_configure(tracer);
	futex_sites_configure(tracer);
	return tracer_load(tracer, error);
}

static int load_programs(struct poller *poller, const struct collector_config *config,
			 struct machine *machine, struct error *error)
{
	int err;

	tracer_probe(&poller->tracer, machine);
	if (poller->tracer.types.btf)
		for_each_used_source(source, &poller->tracer)
			if (sources[source]->probe)
				sources[source]->probe(&poller->tracer, machine);
	err = tracer_check_features(&poller->tracer, machine, error);
	err = err ?: cgroup_names_await_mounts(&poller->builder.cgroups, config->filter, error);
	if (err)
		return err;
	do
		err = try_load(poller, config, error);
	while (err == -EAGAIN);
	if (poller->tracer.refused)
		machine_feature(machine, "programs", SUPPORT_LIMITED, "%s",
				poller->tracer.refusal.text);
	return err;
}

static int load(struct poller *poller, const struct collector_config *config,
		struct machine *machine, struct error *error)
{
	struct symbol_job job = { .config = config };
	pthread_t reader;
	int err = vmlinux_search_start(&job.searcher);

	if (err)
		return error_system(error, err,
				    "cannot start the process that looks for a vmlinux");
	err = -pthread_create(&reader, NULL, read_symbols, &job);
	if (err) {
		helper_process_stop(&job.searcher);
		return error_system(error, err, "cannot start a thread");
	}
	err = load_programs(poller, config, machine, error);
	pthread_join(reader, NULL);
	helper_process_stop(&job.searcher);
	poller->tracer.symbols = job.symbols;
	if (job.symbols)
		symbols_describe(job.symbols, machine);
	if (err || !job.err)
		return err;
	*error = job.error;
	return -EIO;
}

static int start_helpers(struct poller *poller, const struct collector_config *config,
			 struct error *error)
{
	struct sample_builder *builder = &poller->builder;
	int err = 0;

	if (config->user_stacks || config->classes & CLASS_BIT(CLASS_USER))
		err = user_stack_names_open_reader(&builder->stacks.users, &builder->reader,
						   &poller->tracer);
	if (err)
		return error_system(error, err, "cannot start the process that reads user stacks");
	if (!config->without_commands)
		err = command_names_open(&builder->commands, task_identities_find,
					 &poller->identities);
	if (err)
		return error_system(error, err,
				    "cannot start the process that reads command lines");
	err = usage_helper_start(&poller->usage_client.helper);
	if (err)
		return error_system(error, err, "cannot start the process that reads CPU usage");
	return cgroup_names_open(&builder->cgroups, config->filter, error);
}

static int attach(struct poller *poller, const struct collector_config *config,
		  struct machine *machine, struct error *error)
{
	struct tracer *tracer = &poller->tracer;
	struct sample_builder *builder = &poller->builder;
	int err;

	/* Return to the system libbpf's copy of the kernel's BTF, which it has just freed. */
	malloc_trim(0);
	if (!tracer_run(tracer->programs->progs.read_own_task))
		return error_set(error, -EOPNOTSUPP, "cannot run a BPF program: %s",
				 error_cause(-errno));
	err = wait_maps_map(&poller->maps, tracer, error) ?: scope_start(tracer, config, error);
	err = err ?: cgroup_names_start(&builder->cgroups, machine, error);
	if (err)
		return err;
	err = task_names_start(&builder->tasks, tracer);
	if (err)
		return error_system(error, err, "cannot listen for renamed tasks");
	err = stack_names_start(&builder->stacks, machine);
	if (err)
		return error_system(error, err, "cannot start to unwind user stacks");
	err = lock_names_start(&builder->locks, builder->reader, machine) ?:
		      futex_sites_start(&poller->tracker.sites, builder);
	if (err)
		return error_system(error, err, "cannot start");

	task_identities_start(&poller->identities, tracer);
	releases_start(&builder->releases, &builder->stacks, machine);
	usage_client_start(&poller->usage_client, builder, config, machine);
	cpu_profiler_start(&poller->profiler, builder, config->frequency, machine);

	task_times_start(&poller->task_times, tracer, config);
	unseen_programs_start(&poller->unseen, tracer, builder->reader, config);
	poller->tracker.start = clock_now();
	for_each_used_source(source, tracer)
		err = err ?: sources[source]->attach(tracer, machine, error);
	if (err)
		return err;
	holder_sampler_start(&poller->sampler, &poller->tracker, machine);
	machine->map_bytes = tracer_map_bytes(tracer);
	machine->filtered = config->command || filter_limits_tracing(config->filter);
	err = preexisting_find(&poller->preexisting, machine) ?: poller_start(poller);
	return err ? error_system(error, err, "cannot start") : 0;
}

int collector_start(struct collector **result, const struct collector_config *config,
		    struct sample_queue *queue, struct machine *machine, struct error *error)
{
	struct collector *collector = calloc(1, sizeof(*collector));
	int err;

	*result = NULL;
	if (!collector || poller_init(&collector->poller, config, queue)) {
		free(collector);
		return error_system(error, -ENOMEM, "cannot start");
	}
	err = start_helpers(&collector->poller, config, error);
	err = err ?: load(&collector->poller, config, machine, error);
	err = err ?: attach(&collector->poller, config, machine, error);
	err = tracer_check_resources(&collector->poller.tracer, error) ?: err;
	if (err)
		collector_free(collector);
	else
		*result = collector;
	return err;
}

void collector_set_delay(struct collector *collector, uint64_t delay)
{
	collector->poller.delay = delay;
	poller_wake(&collector->poller);
}

void collector_finish(struct collector *collector)
{
	collector->poller.finishing = true;
	poller_wake(&collector->poller);
}

bool collector_free(struct collector *collector)
{
	if (collector && !poller_free(&collector->poller))
		return false;
	free(collector);
	return true;
}
