// SPDX-License-Identifier: MIT
#include "bpf/waits/holder_clock.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "bpf/core/wait_maps.h"
#include "model/base/clock.h"

#define LINGER_MIN (3 * SECOND)
#define LINGER_MAX (60 * SECOND)

/* How long the clock stays on a CPU before it may move to a more useful one. */
#define STAY_MIN (250 * MILLISECOND)

/* A clock that is silent for this long has stopped, as it does when its CPU goes offline. */
#define SILENCE_MAX (8 * SECOND / HOLDER_CLOCK_RATE)

static uint64_t *last_tick(const struct holder_clock *clock)
{
	return &clock->tracer->programs->bss->tick_ring.last_tick;
}

static int move_to(struct holder_clock *clock, int cpu, uint64_t now)
{
	/* Unlike a counter of cycles, this event has a timer, which wakes an idle CPU. */
	struct perf_event_attr event = { .type = PERF_TYPE_SOFTWARE,
					 .size = sizeof(event),
					 .config = PERF_COUNT_SW_CPU_CLOCK,
					 .sample_period = SECOND / HOLDER_CLOCK_RATE };
	int program = bpf_program__fd(clock->tracer->programs->progs.sample_holders), err;

	if (!clock->running)
		*last_tick(clock) = now;
	/* The program must not run on two CPUs at once. */
	holder_clock_stop(clock);
	clock->fd = (int)syscall(SYS_perf_event_open, &event, -1, cpu, -1, PERF_FLAG_FD_CLOEXEC);
	if (clock->fd < 0)
		return -errno;
	clock->running = true;
	clock->cpu = cpu;
	clock->set_at = now;
	err = ioctl(clock->fd, PERF_EVENT_IOC_SET_BPF, program) ? -errno : 0;
	if (err)
		holder_clock_stop(clock);
	return err;
}

int holder_clock_start(struct holder_clock *clock, const struct tracer *tracer, uint64_t now)
{
	*clock = (struct holder_clock){ .tracer = tracer, .busy_at = now, .linger = LINGER_MIN };
	return move_to(clock, sched_getcpu(), now);
}

/* CPUs that are isolated, or that the user keeps locktop away from, get no interrupts from it. */
static bool may_use(int cpu)
{
	cpu_set_t allowed[MACHINE_CPUS_MAX / CPU_SETSIZE];

	return !sched_getaffinity(0, sizeof(allowed), allowed) &&
	       CPU_ISSET_S((size_t)cpu, sizeof(allowed), allowed);
}

/* Short bursts that each come after the clock has stopped would never be sampled. */
static void note_waiting(struct holder_clock *clock, uint64_t now)
{
	uint64_t gap = now - clock->busy_at;

	if (gap > clock->linger)
		clock->linger = 2 * gap <= LINGER_MAX ? 2 * gap : LINGER_MIN;
	clock->busy_at = now;
}

int holder_clock_steer(struct holder_clock *clock, bool busy, int cpu, uint64_t now)
{
	int err = 0;

	if (busy)
		note_waiting(clock, now);
	if (now - clock->busy_at > clock->linger)
		holder_clock_stop(clock);
	else if (!clock->running ||
		 MAX(shared_load(last_tick(clock)), clock->set_at) + SILENCE_MAX < now)
		err = move_to(clock, sched_getcpu(), now);
	else if (cpu != clock->cpu && now - clock->set_at >= STAY_MIN && may_use(cpu))
		err = move_to(clock, cpu, now);
	/* That CPU has just gone offline. */
	return err == -ENODEV ? 0 : err;
}

void holder_clock_stop(struct holder_clock *clock)
{
	if (!clock->running)
		return;
	/* Closing is not enough while another process has the descriptor open. */
	ioctl(clock->fd, PERF_EVENT_IOC_DISABLE, 0);
	close(clock->fd);
	clock->running = false;
}
