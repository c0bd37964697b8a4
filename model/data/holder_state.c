// SPDX-License-Identifier: MIT
#include "model/data/holder_state.h"

const struct holder_state_info holder_states[HOLDER_STATES] = {
	[HOLDER_RUNNING] = { "running", "running", "running" },
	[HOLDER_RUNNABLE] = { "runnable", "without CPU", "runnable without a CPU" },
	[HOLDER_THROTTLED] = { "throttled", "throttled", "throttled by its cgroup" },
	[HOLDER_IO] = { "io", "in I/O", "waiting for I/O" },
	[HOLDER_LOCK] = { "lock", "in lock wait", "waiting for another lock" },
	[HOLDER_SLEEPING] = { "sleeping", "asleep", "asleep" },
	[HOLDER_STOPPED] = { "stopped", "stopped", "stopped" },
	[HOLDER_FROZEN] = { "frozen", "frozen", "frozen" },
	[HOLDER_READERS] = { "readers", "readers", "with readers" },
	[HOLDER_HANDOFF] = { "handoff", "hand-off", "in hand-off" },
	[HOLDER_WAITER_RUNNABLE] = { "waiter_runnable", "waiter no CPU",
				     "free for a waiter without a CPU" },
};
