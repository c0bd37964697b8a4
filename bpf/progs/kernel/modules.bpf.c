// SPDX-License-Identifier: MIT
#include "bpf/progs/kernel/common.h"

/* Tells the poller when to read the kernel's symbols again. */
uint64_t module_changes;

SEC("?tp_btf/module_load")
int on_module_load(void *context __attribute__((unused)))
{
	__sync_fetch_and_add(&module_changes, 1);
	return 0;
}

SEC("?tp_btf/module_free")
int on_module_free(void *context __attribute__((unused)))
{
	__sync_fetch_and_add(&module_changes, 1);
	return 0;
}
