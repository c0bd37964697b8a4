// SPDX-License-Identifier: MIT
#include "bpf/kernel/sleep_layout.h"

#include <sys/syscall.h>

/* Calls such as sendfile() are left out, since a wait in them can concern either of two files. */
static const int file_calls[] = {
	SYS_read,
	SYS_pread64,
	SYS_readv,
	SYS_preadv,
	SYS_preadv2,
	SYS_write,
	SYS_pwrite64,
	SYS_writev,
	SYS_pwritev,
	SYS_pwritev2,
	SYS_fsync,
	SYS_fdatasync,
	SYS_fallocate,
	SYS_ftruncate,
	SYS_getdents64,
	SYS_readahead,
#ifdef SYS_sync_file_range
	SYS_sync_file_range,
#endif
};

bool sleep_layout_describe(struct tracer *tracer)
{
	struct sleep_layout *layout = &tracer->programs->bss->sleep_layout;

	if (layout->stack_pointer)
		return true;
	layout->wake_page = symbols_address(tracer->symbols, "wake_page_function");
	layout->wake_bit = symbols_address(tracer->symbols, "wake_bit_function");
	layout->wake_plain = symbols_address(tracer->symbols, "autoremove_wake_function");
	for (size_t i = 0; i < ARRAY_SIZE(file_calls); i++)
		if (file_calls[i] < FILE_CALLS_MAX)
			layout->file_calls[file_calls[i] / 8] |= (uint8_t)(1 << file_calls[i] % 8);
	return tracer->can_read && layout->wake_page &&
	       MEMBER_OFFSETS(&tracer->types, AT_STACK_POINTER(layout->stack_pointer));
}
