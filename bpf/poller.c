// SPDX-License-Identifier: MIT
#include "bpf/poller.h"

#include <errno.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "bpf/sample/health.h"
#include "bpf/sources/contention.h"
#include "bpf/waits/stale.h"
#include "model/base/clock.h"
#include "model/base/thread.h"

#define DRAIN_PERIOD (100 * MILLISECOND)
#define EXTRA_DRAINS_MAX 8

/* While this many samples have not been received, intervals are merged. */
#define BACKLOG_MAX 16

/* For names that the last sample needs. */
#define NAME_PATIENCE (500 * MILLISECOND)

/* For the CPU usage of any other sample. It ends before the next drain is due. */
#define USAGE_PATIENCE (80 * MILLISECOND)

static void take_row(void *harvest, const struct wait_labels *labels,
		     const struct sample_entry *waits, uint64_t weight)
{
	harvest_add(harvest, labels, waits, weight);
}

int poller_drain(struct poller *poller, uint64_t *now)
{
	struct harvest *harvest = &poller->harvest;
	int err;

	tables_switch(&poller->tables);
	*now = clock_now();
	lock_names_age(&harvest->locks);
	err = stack_names_read(&harvest->stacks, &poller->tables);
	harvest_receive_names(harvest, 0);
	releases_read(&harvest->releases);
	err = err ?: sampler_drain(&poller->sampler);
	err = err ?: meter_follow(&poller->meter, harvest);
	err = err ?: watch_scan(&poller->watch, *now);
	err = err ?: tables_drain(&poller->tables, take_row, harvest);
	audit_waits(&poller->watch, *now);
	blocked_keep(&poller->blocked);
	return err ?: harvest->err;
}

/* A table that a slow hook kept from its drain has its next turn two generations later. */
static int drain_rest(struct poller *poller, uint64_t *now)
{
	const bool *skipped = poller->tables.skipped;
	int err = 0;

	for (int extra = 0; !err && extra < EXTRA_DRAINS_MAX && (skipped[0] || skipped[1]); extra++)
		err = poller_drain(poller, now);
	return err;
}

static void account(struct poller *poller, struct sample *sample)
{
	const struct harvest *harvest = &poller->harvest;
	uint64_t cpu = clock_read(CLOCK_PROCESS_CPUTIME_ID) +
		       scout_cpu_time(&harvest->cgroups.scout) +
		       scout_cpu_time(&harvest->users.scout) + scout_cpu_time(&poller->meter.scout);
	struct losses lost = tables_losses(&poller->tables);

	lost.waits += hooks_missed(&poller->tracer) + poller->watch.abandoned;
	sample->lost.waits = lost.waits - poller->sent_lost.waits;
	sample->lost.stacks = lost.stacks - poller->sent_lost.stacks;
	sample->own_cpu = cpu > poller->sent_cpu ? cpu - poller->sent_cpu : 0;
	poller->sent_lost = lost;
	poller->sent_cpu = cpu;
}

static int send_sample(struct poller *poller, uint64_t now, bool last)
{
	struct sample *sample;
	int err;

	watch_report(&poller->watch, now);
	blocked_report(&poller->blocked, now);
	if (last)
		harvest_receive_names(&poller->harvest, now + NAME_PATIENCE);
	err = meter_read(&poller->meter, &poller->harvest, now,
			 now + (last ? NAME_PATIENCE : USAGE_PATIENCE));
	err = err ?: lock_names_tell(&poller->harvest.locks, &poller->harvest.sample->names, last);
	if (err)
		return err;
	health_check(&poller->harvest, &poller->meter);
	sample = harvest_take(&poller->harvest);
	if (!sample)
		return poller->harvest.err;
	sample->start = poller->sent_until;
	sample->end = poller->sent_until = now;
	sample->wall = clock_read(CLOCK_REALTIME) - (clock_now() - now);
	account(poller, sample);
	return channel_send(poller->channel, sample);
}

/* Sleeps until @deadline, and returns false if it is woken to look at the settings. */
static bool sleep_until(struct poller *poller, uint64_t deadline)
{
	const struct cgroup_names *cgroups = &poller->harvest.cgroups;
	uint64_t now;
	eventfd_t wakes;

	while ((now = clock_now()) < deadline) {
		/* A walk tells more than its socket holds. */
		struct pollfd fds[] = { { poller->wake_fd, POLLIN, 0 },
					{ cgroups->walking ? cgroups->scout.fd : -1, POLLIN, 0 } };
		struct timespec left = clock_timespec(deadline - now);

		if (ppoll(fds, ARRAY_SIZE(fds), &left, NULL) <= 0)
			continue;
		if (fds[0].revents)
			return eventfd_read(poller->wake_fd, &wakes) != 0;
		harvest_receive_names(&poller->harvest, 0);
		if (fds[1].revents & POLLHUP)
			poller->harvest.cgroups.walking = false;
	}
	return true;
}

/* Drains are spread evenly, since the stack budget goes by the generation before. */
static uint64_t next_drain(uint64_t drained, uint64_t due)
{
	uint64_t left = due > drained ? due - drained : 0;

	return left < DRAIN_PERIOD * 3 / 2 ? due : drained + DRAIN_PERIOD;
}

static int run(struct poller *poller)
{
	uint64_t stop = poller->duration ? poller->sent_until + poller->duration : UINT64_MAX;
	uint64_t beat = poller->sent_until, now = beat, sent = 0;
	bool early = poller->early_sample;

	while (!poller->dropping) {
		uint64_t delay = poller->delay, due = beat + (early ? DRAIN_PERIOD : delay);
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

		/* After a stall the beat starts anew, rather than catch up. */
		beat = now - due < delay / 2 ? due : now;
		if (!last && channel_backlog(poller->channel) >= BACKLOG_MAX)
			continue;
		last |= !early && ++sent == poller->iterations;
		early = false;
		err = last ? drain_rest(poller, &now) : 0;
		err = err ?: send_sample(poller, now, last);
		if (err || last)
			return err;
	}
	return 0;
}

static void *poll_tables(void *context)
{
	struct poller *poller = context;
	struct error error;
	int err;

	pthread_setname_np(pthread_self(), "locktop-poll");
	err = run(poller);
	if (err)
		error_system(&error, err, "cannot gather a sample");
	channel_close(poller->channel, err ? &error : NULL);
	return NULL;
}

int poller_init(struct poller *poller, const struct collector_config *config,
		struct channel *channel)
{
	struct tracer *tracer = &poller->tracer;
	struct harvest *harvest = &poller->harvest;

	harvest->stacks = (struct stack_names){ .tracer = tracer,
						.users = &harvest->users,
						.depth = config->max_stack };
	harvest->locks = (struct lock_names){ .tracer = tracer, .tables = &poller->tables };
	harvest->cgroups.tracer = tracer;
	poller->watch =
		(struct watch){ .tracer = tracer, .tables = &poller->tables, .harvest = harvest };
	poller->blocked =
		(struct blocked){ .tracer = tracer, .tables = &poller->tables, .harvest = harvest };
	poller->channel = channel;
	poller->delay = config->delay;
	poller->duration = config->duration;
	poller->iterations = config->iterations;
	poller->early_sample = config->early_sample;
	harvest->sample = sample_new();
	return harvest->sample ? 0 : -ENOMEM;
}

int poller_start(struct poller *poller)
{
	struct sample start;
	int err;

	poller->sent_until = poller->meter.start = poller->watch.start;
	account(poller, &start);
	poller->sent_lost = (struct losses){ 0 };
	poller->wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	if (poller->wake_fd < 0)
		return -errno;
	err = pthread_create(&poller->thread, NULL, poll_tables, poller);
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
		poller->dropping = true;
		poller_wake(poller);
		if (!thread_join_briefly(poller->thread))
			return false;
		close(poller->wake_fd);
	}
	scout_stop(&poller->meter.scout);
	sampler_free(&poller->sampler);
	blocked_free(&poller->blocked);
	watch_free(&poller->watch);
	harvest_free(&poller->harvest);
	tables_free(&poller->tables);
	tracer_close(&poller->tracer);
	return true;
}
