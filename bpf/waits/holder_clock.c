// SPDX-License-Identifier: MIT
#include "bpf/waits/holder_clock.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "model/base/clock.h"

int holder_clock_set(struct holder_clock *clock, const struct tracer *tracer, int cpu)
{
	/* Unlike a counter of cycles, this event has a timer, which wakes an idle CPU. */
	struct perf_event_attr event = { .type = PERF_TYPE_SOFTWARE,
					 .size = sizeof(event),
					 .config = PERF_COUNT_SW_CPU_CLOCK,
					 .sample_period = SECOND / HOLDER_CLOCK_RATE };
	int program = bpf_program__fd(tracer->programs->progs.sample_holders), fd, err;

	/* The program must not run on two CPUs at once. */
	holder_clock_stop(clock);
	fd = (int)syscall(SYS_perf_event_open, &event, -1, cpu, -1, PERF_FLAG_FD_CLOEXEC);
	if (fd < 0)
		return -errno;
	if (ioctl(fd, PERF_EVENT_IOC_SET_BPF, program)) {
		err = -errno;
		close(fd);
		return err;
	}
	*clock = (struct holder_clock){ .running = true, .fd = fd, .cpu = cpu };
	return 0;
}

void holder_clock_stop(struct holder_clock *clock)
{
	if (clock->running)
		close(clock->fd);
	clock->running = false;
}
