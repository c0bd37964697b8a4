// SPDX-License-Identifier: MIT
#include "bpf/poller.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "bpf/core/source.h"
#include "bpf/waits/holder_stacks.h"
#include "bpf/waits/stale.h"
#include "bpf/waits/user_owners.h"
#include "model/base/clock.h"
#include "model/base/thread.h"

#define EXTRA_DRAINS_MAX 8

/* While this many samples are waiting in the queue, the current interval is extended. */
#define BACKLOG_MAX 16

/* How long the last sample waits for names and CPU usage from the helper processes. */
#define LAST_SAMPLE_TIMEOUT (500 * MILLISECOND)

/* How long any other sample waits for CPU usage. This ends before the next drain is due. */
#define USAGE_TIMEOUT (80 * MILLISECOND)

/* How long any other sample waits for the command lines of the tasks that have just appeared. */
#define COMMAND_TIMEOUT (20 * MILLISECOND)

/* A helper process that owes an answer for this long is reported as stuck. */
#define ANSWER_TIMEOUT (3 * SECOND)

int poller_drain(struct poller *poller, uint64_t *now)
{
	struct sample_builder *builder = &poller->builder;
	int err;

	wait_maps_next_generation(&poller->maps);
	*now = clock_now();
	lock_names_age(&builder->locks);
	err = stack_names_read(&builder->stacks, &poller->maps);
	builder_receive_names(builder, 0);
	releases_read(&builder->releases, &poller->maps);
	err = err   ?:
		      task_names_read(&builder->tasks, wait_maps_hook_time(&poller->maps, *now),
				      &builder->sample->names);
	err = err ?: cpu_profiler_drain(&poller->profiler);
	err = err ?: usage_client_follow(&poller->usage_client, builder);
	err = err ?: holder_sampler_read(&poller->sampler, *now);
	err = err   ?:
		      blame_read(&poller->tracker.blame, poller->sampler.ticks.items,
				 poller->sampler.ticks.count);
	futex_sites_ask(&poller->tracker.sites);
	err = err ?: tracker_scan(&poller->tracker, *now);
	err = err ?: wait_maps_drain_rows(&poller->maps, tracker_add_waits, &poller->tracker);
	futex_sites_release(&poller->tracker.sites);
	err = err ?: turn_meter_read(&poller->turns, &poller->tracker, *now);
	user_owners_check(&poller->tracker, *now);
	holder_stacks_take(&poller->tracker, *now);
	stale_waits_drop(&poller->tracker, *now);
	holder_sampler_finish(&poller->sampler, *now);
	preexisting_keep(&poller->preexisting);
	futex_sleepers_ask(&poller->sleepers);
	unseen_programs_look(&poller->unseen, *now);
	command_names_look(&builder->commands);
	/* Send what this drain has asked. */
	reader_work(builder->reader, 0);
	return err ?: builder->err;
}

/* Before the last sample, drains again until no table is left that a slow hook was using. */
static int drain_rest(struct poller *poller, uint64_t *now)
{
	const bool *skipped = poller->maps.skipped;
	int err = 0;

	for (int extra = 0; !err && extra < EXTRA_DRAINS_MAX && (skipped[0] || skipped[1]); extra++)
		err = poller_drain(poller, now);
	return err;
}

/* Before the last sample, gives the waits up to @now that are held back a chance of a verdict. */
static int await_verdicts(struct poller *poller, uint64_t now)
{
	struct tracker *tracker = &poller->tracker;
	int err = 0;

	if (tracker->put_off || tracker->sites.held.count) {
		futex_sites_await(&tracker->sites);
		err = blame_read(&tracker->blame, NULL, 0) ?: tracker_scan(tracker, now);
	}
	futex_sites_release(&tracker->sites);
	return err;
}

static uint64_t own_cpu_time(const struct poller *poller)
{
	return clock_read(CLOCK_PROCESS_CPUTIME_ID) +
	       helper_process_cpu_time(&poller->builder.cgroups.helper) +
	       reader_health(poller->builder.reader).cpu_time +
	       reader_health(poller->builder.commands.reader).cpu_time +
	       helper_process_cpu_time(&poller->usage_client.helper);
}

/* Adds the losses and locktop's own CPU time since the sample before. */
static void add_own_figures(struct poller *poller, struct sample *sample)
{
	uint64_t cpu = own_cpu_time(poller);
	struct losses lost = wait_maps_losses(&poller->maps);

	lost.waits += poller->tracker.abandoned;
	for_each_used_source(source, &poller->tracer)
		if (sources[source]->missed)
			losses_add(&lost, wait_source_class(source),
				   sources[source]->missed(&poller->tracer), 0);
	for_each_class(class, CLASS_SET_ALL)
		losses_add(&sample->lost, class,
			   lost.of_class[class].waits - poller->sent_lost.of_class[class].waits,
			   lost.of_class[class].stacks - poller->sent_lost.of_class[class].stacks);
	sample->lost.waits = lost.waits - poller->sent_lost.waits;
	sample->lost.stacks = lost.stacks - poller->sent_lost.stacks;
	sample->lost.untimed = lost.untimed - poller->sent_lost.untimed;
	sample->own_cpu = cpu > poller->sent_cpu ? cpu - poller->sent_cpu : 0;
	poller->sent_lost = lost;
	poller->sent_cpu = cpu;
}

static void note_helper(struct sample_builder *builder, bool has_died, uint64_t silence,
			const char *subject, const char *consequence)
{
	if (has_died)
		builder_note(
			builder,
			"The helper process that reads %s has died, so %s. Start locktop again.",
			subject, consequence);
	else if (silence > ANSWER_TIMEOUT)
		builder_note(builder,
			     "The helper process that reads %s gave no answer for %" PRIu64
			     " s, so %s. It may have been stuck on a lock.",
			     subject, (uint64_t)(silence / SECOND), consequence);
}

static void check_helper(struct sample_builder *builder, const struct helper_process *helper,
			 bool owes_answer, const char *subject, const char *consequence)
{
	note_helper(builder, helper_process_has_died(helper),
		    owes_answer ? helper_process_silence(helper) : 0, subject, consequence);
}

static void check_reader(struct sample_builder *builder)
{
	struct reader_health health = reader_health(builder->reader);

	note_helper(builder, health.has_died, health.silence, "user stacks",
		    "some frames have only addresses");
	if (health.crashes)
		builder_note(builder,
			     "Processes whose files could not be parsed: %" PRIu64
			     ". Their frames have only addresses.",
			     health.crashes);
}

/* Adds a note if a helper process has died or is stuck, or if paths of cgroups may be wrong. */
static void check_helpers(struct sample_builder *builder, const struct usage_client *usage_client)
{
	const struct cgroup_names *cgroups = &builder->cgroups;

	check_helper(builder, &cgroups->helper, cgroups->walking, "cgroups",
		     "some cgroups may lack their paths");
	check_helper(builder, &usage_client->helper, usage_client->asked, "CPU usage",
		     "the CPU time of cgroups is incomplete");
	check_reader(builder);
	note_helper(builder, reader_health(builder->commands.reader).has_died, 0, "command lines",
		    "new tasks lack theirs");
	if (cgroups->events_lost)
		builder_note(
			builder,
			"Cgroups came and went too fast: %" PRIu64
			" changes were missed, so removed cgroups may lack their path or their mark.",
			cgroups->events_lost);
	if (*cgroups->collision_note)
		builder_note(builder, "%s", cgroups->collision_note);
}

static void check_cpus(struct poller *poller)
{
	unsigned int cpu = wait_maps_take_untraced_cpu(&poller->maps);

	if (cpu)
		builder_note(
			&poller->builder,
			"CPU %u came online after the start, and only CPUs 0 to %u are traced, so waits are missing. Start locktop again.",
			cpu, poller->maps.sizes.buckets.cpus - 1);
}

static int send_sample(struct poller *poller, uint64_t now, bool last)
{
	struct sample_builder *builder = &poller->builder;
	struct sample *sample;
	int err;

	tracker_report(&poller->tracker, now);
	preexisting_report(&poller->preexisting, now);
	command_names_look(&builder->commands);
	if (last)
		builder_receive_names(builder, now + LAST_SAMPLE_TIMEOUT);
	err = usage_client_read(&poller->usage_client, builder, now,
				now + (last ? LAST_SAMPLE_TIMEOUT : USAGE_TIMEOUT));
	reader_work(builder->commands.reader, now + (last ? LAST_SAMPLE_TIMEOUT : COMMAND_TIMEOUT));
	err = err ?: turn_meter_report(&poller->turns, builder->sample);
	err = err ?: lock_names_add_changed(&builder->locks, &builder->sample->names, last);
	if (err)
		return err;
	check_helpers(builder, &poller->usage_client);
	check_cpus(poller);
	sample = builder_take(builder);
	if (!sample)
		return builder->err;
	sample->start = poller->sent_until;
	sample->end = poller->sent_until = now;
	sample->wall = clock_read(CLOCK_REALTIME) - (clock_now() - now);
	task_times_report(&poller->task_times, sample, last);
	sample->activity.unseen = unseen_programs_take(&poller->unseen);
	add_own_figures(poller, sample);
	return sample_queue_send(poller->queue, sample);
}

/* Sleeps until @deadline, and returns false if it is woken to look at the settings. */
static bool sleep_until(struct poller *poller, uint64_t deadline)
{
	const struct cgroup_names *cgroups = &poller->builder.cgroups;
	uint64_t now;
	eventfd_t wakes;

	while ((now = clock_now()) < deadline) {
		/* Drain the helper's socket while sleeping; a cgroup scan can fill it. */
		struct pollfd fds[] = { { poller->wake_fd, POLLIN, 0 },
					{ cgroups->walking ? cgroups->helper.fd : -1, POLLIN, 0 },
					{ reader_fd(poller->builder.reader), POLLIN, 0 },
					{ reader_fd(poller->builder.commands.reader), POLLIN, 0 },
					{ unwinding_fd(&poller->builder.stacks.unwinding), POLLIN,
					  0 } };
		struct timespec left = clock_timespec(deadline - now);

		if (ppoll(fds, ARRAY_SIZE(fds), &left, NULL) <= 0)
			continue;
		if (fds[0].revents)
			return eventfd_read(poller->wake_fd, &wakes) != 0;
		builder_receive_names(&poller->builder, 0);
		futex_sites_ask(&poller->tracker.sites);
		if (fds[1].revents & POLLHUP)
			poller->builder.cgroups.walking = false;
	}
	return true;
}

/* Generations should be equally long, since each one's stack budget follows from the last. */
static uint64_t next_drain(uint64_t drained, uint64_t due)
{
	uint64_t left = due > drained ? due - drained : 0;

	return left < DRAIN_PERIOD * 3 / 2 ? due : drained + DRAIN_PERIOD;
}

static int run(struct poller *poller)
{
	uint64_t stop = poller->duration ? poller->sent_until + poller->duration : UINT64_MAX;
	uint64_t tick = poller->sent_until, now = tick, sent = 0;
	bool early = poller->early_sample;

	while (!poller->stopping) {
		uint64_t delay = poller->delay, due = tick + (early ? DRAIN_PERIOD : delay);
		bool last;
		int err;

		if (due > stop || stop - due < MILLISECOND)
			due = stop;
		if (!poller->finishing && !sleep_until(poller, next_drain(now, due)))
			continue;
		last = poller->finishing;
		err = poller_drain(poller, &now);
		if (err)
			return err;
		last |= now >= stop;
		if (!last && now < due)
			continue;

		/* After a stall, count intervals from now instead of catching up. */
		tick = now - due < delay / 2 ? due : now;
		if (!last && sample_queue_backlog(poller->queue) >= BACKLOG_MAX)
			continue;
		last |= !early && ++sent == poller->iterations;
		early = false;
		err = last ? drain_rest(poller, &now) ?: await_verdicts(poller, now) : 0;
		err = err ?: send_sample(poller, now, last);
		if (err || last)
			return err;
	}
	return 0;
}

static void *poll_maps(void *context)
{
	struct poller *poller = context;
	struct error error;
	int err;

	pthread_setname_np(pthread_self(), "locktop-poll");
	user_owners_start(&poller->tracker);
	err = futex_sleepers_find(&poller->sleepers, &poller->preexisting, &poller->tracker);
	err = err ?: run(poller);
	if (err)
		error_system(&error, err, "cannot gather a sample");
	sample_queue_close(poller->queue, err ? &error : NULL);
	return NULL;
}

int poller_init(struct poller *poller, const struct collector_config *config,
		struct sample_queue *queue)
{
	struct tracer *tracer = &poller->tracer;
	struct sample_builder *builder = &poller->builder;

	tracer->classes = config->classes;
	builder->stacks = (struct stack_names){ .tracer = tracer,
						.users.known = &builder->stacks.known,
						.depth = config->max_stack };
	builder->locks = (struct lock_names){ .tracer = tracer, .maps = &poller->maps };
	builder->cgroups.tracer = tracer;
	builder->pid = getpid();
	builder->usage_helper = &poller->usage_client.helper;
	builder->types = config->filter->types;
	poller->tracker =
		(struct tracker){ .tracer = tracer, .maps = &poller->maps, .builder = builder };
	poller->preexisting =
		(struct preexisting){ .tracer = tracer, .maps = &poller->maps, .builder = builder };
	poller->queue = queue;
	poller->delay = config->delay;
	poller->duration = config->duration;
	poller->iterations = config->iterations;
	poller->early_sample = config->early_sample;
	builder->sample = sample_new();
	return builder->sample ? 0 : -ENOMEM;
}

int poller_start(struct poller *poller)
{
	int err;

	poller->sent_until = poller->usage_client.start = poller->tracker.start;
	poller->sent_cpu = own_cpu_time(poller);
	poller->wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	if (poller->wake_fd < 0)
		return -errno;
	err = pthread_create(&poller->thread, NULL, poll_maps, poller);
	if (err)
		close(poller->wake_fd);
	poller->running = !err;
	return -err;
}

void poller_wake(struct poller *poller)
{
	eventfd_write(poller->wake_fd, 1);
}

bool poller_free(struct poller *poller)
{
	if (poller->running) {
		poller->stopping = true;
		poller_wake(poller);
		if (!thread_join_briefly(poller->thread))
			return false;
		close(poller->wake_fd);
	}
	helper_process_stop(&poller->usage_client.helper);
	task_times_free(&poller->task_times);
	cpu_profiler_free(&poller->profiler);
	holder_sampler_free(&poller->sampler);
	turn_meter_free(&poller->turns);
	futex_sleepers_free(&poller->sleepers);
	preexisting_free(&poller->preexisting);
	tracker_free(&poller->tracker);
	builder_free(&poller->builder);
	wait_maps_free(&poller->maps);
	tracer_close(&poller->tracer);
	return true;
}
