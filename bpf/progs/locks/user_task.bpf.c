// SPDX-License-Identifier: MIT
#include "bpf/progs/shared/user_task.h"

#include "bpf/progs/core/user_stacks.h"
#include "bpf/progs/kernel/futex.h"

struct user_task user_task CACHE_ALIGNED;

SEC("?raw_tp")
int read_user_task(void *context __attribute__((unused)))
{
	if (!user_registers_of(user_task.task, &user_task.registers))
		return 0;
	user_task.instance = process_instance_id((void *)user_task.task, TASK_BARE);
	if (futex_read_call(user_task.task, &user_task.call) &&
	    futex_may_lock(user_task.call.operation))
		futex_describe(&user_task.futex, user_task.task, &user_task.call);
	else
		user_task.call.address = 0;
	return 0;
}
