// SPDX-License-Identifier: MIT
#include "bpf/progs/kernel/common.h"

/*
 * Tells the poller when to open perf events again. A CPU's events stop for good when it goes
 * offline, however soon it returns.
 */
uint64_t hotplug_steps;

SEC("?tp_btf/cpuhp_exit")
int on_cpu_hotplug(void *context __attribute__((unused)))
{
	__sync_fetch_and_add(&hotplug_steps, 1);
	return 0;
}
