// SPDX-License-Identifier: MIT
#include "model/insights/advice.h"

#include "model/base/array.h"

static const struct {
	const char *lock, *advice;
} remedies[] = {
	{ "mm_struct.mmap_lock",
	  "map and unmap less often, by having the allocator keep freed memory, or use more processes and fewer threads" },
	{ "inode.i_rwsem",
	  "spread writes over more files and files over more folders, or write in larger pieces" },
	{ "file.f_pos_lock", "use pread and pwrite, or have each thread open the file itself" },
	{ "files_struct.file_lock",
	  "keep descriptors open, rather than open and close them from many threads" },
	{ "zone.lock",
	  "free and allocate pages less often, use huge pages, or raise vm.percpu_pagelist_high_fraction" },
	{ "lruvec.lru_lock",
	  "ease memory pressure, use direct I/O for streaming, or split the work over more memory cgroups" },
	{ "futex_hash_bucket.lock",
	  "find the user-space lock behind it with --user-stacks, and split that or use fewer threads" },
	{ "ptdesc.ptl",
	  "fault memory in ahead of time, or give each thread its own 2 MiB regions" },
	{ "page.ptl", "fault memory in ahead of time, or give each thread its own 2 MiB regions" },
	{ "runqueues.__lock",
	  "wake threads less often, by handing over work in batches, or run fewer of them" },
	{ "tasklist_lock", "start and end fewer processes, by keeping a pool" },
};

const char *advice_for(const char *lock)
{
	for (size_t i = 0; lock && i < ARRAY_SIZE(remedies); i++)
		if (!strcmp(lock, remedies[i].lock))
			return remedies[i].advice;
	return NULL;
}
