/* SPDX-License-Identifier: MIT */
/*
 * A poller whose kernel is made up. The calls of libbpf that would reach the kernel are replaced,
 * and answer from the memory and the tasks that a test has put here.
 */
#ifndef LOCKTOP_TESTS_UNIT_FAKE_KERNEL_H
#define LOCKTOP_TESTS_UNIT_FAKE_KERNEL_H

#include "bpf/kernel/task_iterator.h"
#include "bpf/poller.h"

#define FAKE_CPUS 2
#define FAKE_MEMORY UINT64_C(0xffff888000000000)
#define FAKE_WORDS (1 << 19)

/* Return addresses in schedule(), __mutex_lock(), down_read() and pipe_read(). */
#define IN_SCHEDULE UINT64_C(0xffff800080001010)
#define IN_MUTEX_LOCK UINT64_C(0xffff800080002010)
#define IN_DOWN_READ UINT64_C(0xffff800080003010)
#define IN_PIPE_READ UINT64_C(0xffff800080004010)

struct fake_kernel {
	struct poller poller;
	uint64_t memory[FAKE_WORDS];
	size_t reads; /* of that memory */
	ARRAY(struct task_snapshot) tasks;
	bool iterator_ignores_tid; /* as before Linux 6.1 */
	uint64_t holder;	   /* of every lock */
};

extern struct fake_kernel kernel;

/* The word of the fake memory at @address. */
#define WORD_AT(address) kernel.memory[((address)-FAKE_MEMORY) / sizeof(uint64_t)]

int fake_kernel_start(void **state);
int fake_kernel_stop(void **state);

#define WITH_FAKE_KERNEL(test) \
	cmocka_unit_test_setup_teardown(test, fake_kernel_start, fake_kernel_stop)

#endif
